"""`gotool test`."""

from __future__ import annotations

import gc
import sys

from gotool.analysis.test.driver import Listener, test_packages
from gotool.analysis.test.flags import GoFlags
from gotool.analysis.test.reports import Ending
from gotool.analysis.test.settings import Settings
from gotool.cli import output, report
from gotool.cli.progress import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from gotool.analysis.test.reports import Report

EXAMPLE = """gotool test ./... -- -short
  gotool test --arch arm64 --mutate --html mutants.html ."""

_COLLECTED_AFTER = 50_000  # new objects
_HINTS = {
    "buffer": ("POINTER[,POINTER] LENGTH", "these pointers point to that many elements"),
    "align": ("BUFFER[,BUFFER] BYTES", "these buffers start at a multiple of that"),
    "readonly": ("BUFFER[,BUFFER]", "it must not write to these"),
    "secret": ("NAME[,NAME]", "no branch and no address may depend on these"),
    "ignore": ("CODE[,CODE]", "accept these findings of the calls"),
    "skip": ("REASON", "do not guard it"),
}


def configure(parser: ArgumentParser) -> None:
    parser.description = f"{parser.description}. Flags after -- are for go test."
    report.add_options(parser)
    report.add_coverage_options(parser)
    add = parser.add_argument
    add("--mutate", action="store_true", help="change instructions one by one, and show the changes that no test sees")
    add("--function", action="append", default=[], metavar="NAME", help="mutate only these; it may have * and ?")
    add("--jobs", type=int, metavar="N", help="processes to use (default: one for each core)")
    hints = parser.add_argument_group("hints", "Each is like its //gotool: comment. 'FUNC: ...' is for one function.")
    for kind, (form, text) in _HINTS.items():
        hints.add_argument(f"--{kind}", action="append", default=[], metavar=f"'{form}'", help=text)


def run(args: Namespace) -> int:
    report.check_options(args)
    settings = _settings(args)
    gc.set_threshold(_COLLECTED_AFTER)
    gc.enable()
    with _Printer(report.prints_text(args), settings.go_flags.shows_output) as printer:
        result = test_packages(settings, printer)
    if report.prints_text(args) and result.mutants is not None:
        from gotool.analysis.test.mutation.mutants import survivor_lines

        output.print_lines(survivor_lines(result.mutants))
    return report.report(args, result)


def _settings(args: Namespace) -> Settings:
    settings = Settings()
    settings.paths, settings.arch, settings.cpu = args.paths or ["."], args.arch, args.cpu
    settings.go_flags = GoFlags([*[f"-tags={args.tags}"] * bool(args.tags), *args.passed_on])
    for kind in _HINTS:
        for text in getattr(args, kind):
            settings.add_hint(kind, text)
    settings.cover, settings.min_cover, settings.strict = report.wants_coverage(args), args.min_cover, args.strict
    settings.mutate, settings.functions, settings.jobs = args.mutate, args.function, args.jobs
    return settings


class _Printer(Listener):
    """Prints what `go test` would, as early as it would, and has a progress bar for each phase in turn."""

    def __init__(self, prints_text: bool, shows_output: bool) -> None:
        self._prints_text, self._shows_output = prints_text, shows_output
        self._has_echoed = False  # Whether the next report's output has been shown already.
        self._bar, self._label, self._done = Progress("", 0), "", 0

    def progress(self, label: str, done: int, total: int) -> None:
        if label != self._label:
            self._bar.clear()
            self._bar, self._label, self._done = Progress(label, total), label, 0
        self._bar.advance(done - self._done, f"{done:,} of {total:,}")
        self._done = done

    def line(self, text: str) -> None:
        if self._shows_output:
            self._has_echoed = True
            self._print([text])

    def report(self, report: Report) -> None:
        if (self._shows_output or report.ending is not Ending.PASSED) and not self._has_echoed:
            self._print(report.output.splitlines())
        self._has_echoed = False
        remark = " [no tests to run]" if "testing: warning: no tests to run" in report.output else ""
        self._print([f"{report.ending:4}\t{report.package}\t{report.target}\t{report.seconds:.3f}s{remark}"])

    def _print(self, lines: list[str]) -> None:
        if self._prints_text:
            self._bar.clear()
            output.print_lines(lines)
            sys.stdout.flush()

    def __enter__(self) -> _Printer:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.clear()
