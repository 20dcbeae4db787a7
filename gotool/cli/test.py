"""`gotool test`."""

from __future__ import annotations

import gc

from gotool.analysis.test.driver import test_packages
from gotool.analysis.test.flags import GoFlags
from gotool.analysis.test.reports import Ending
from gotool.analysis.test.settings import Settings
from gotool.cli import output, report
from gotool.cli.progress import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Iterator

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
    with _Bars() as bars:
        result = test_packages(settings, bars.show)
    if report.prints_text(args):
        for each in result.reports:
            output.print_lines(_lines(each, settings.go_flags.shows_output))
        if result.mutants is not None:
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


def _lines(tested: Report, shows_output: bool) -> Iterator[str]:
    """The lines that `go test` would print for a package, with the target added."""
    if shows_output or tested.ending is not Ending.PASSED:
        yield from tested.output.splitlines()
    is_empty = "testing: warning: no tests to run" in tested.output
    remark = " [no tests to run]" if is_empty else ""
    yield f"{tested.ending:4}\t{tested.package}\t{tested.target}\t{tested.seconds:.3f}s{remark}"


class _Bars:
    """A progress bar for each phase in turn."""

    def __init__(self) -> None:
        self._bar, self._label, self._done = Progress("", 0), "", 0

    def show(self, label: str, done: int, total: int) -> None:
        if label != self._label:
            self._bar.clear()
            self._bar, self._label, self._done = Progress(label, total), label, 0
        self._bar.advance(done - self._done, f"{done:,} of {total:,}")
        self._done = done

    def __enter__(self) -> _Bars:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.clear()
