"""`gotool verify`."""

from __future__ import annotations

import gc
from contextlib import suppress

from gotool.analysis.verify.api import BUDGET, TIME_LIMIT, Settings, Verification
from gotool.analysis.verify.inputs.hints import KINDS, Hint
from gotool.analysis.verify.report.results import NOT_RUN
from gotool.cli import output, report
from gotool.cli.literals import Reader
from gotool.cli.progress import Progress
from gotool.errors import UsageError
from gotool.files import write_atomically
from gotool.runner.faults import UnknownName

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable, Iterator

    from gotool.analysis.coverage.lines import Coverage
    from gotool.analysis.verify.report.results import Verdict, VerifyResult
    from gotool.runner.package import Package

EXAMPLE = """gotool verify ./...
  gotool verify --require 'Sum: len(p) > 0' --secret 'Sum: p' --html cover.html testdata/bytesum"""

_HINT_HELP = {
    "require": "call it only with arguments that meet this Go condition",
    "buffer": "these pointers point to that many elements",
    "align": "these buffers start at a multiple of that",
    "readonly": "it must not write to these",
    "overlap": "it must also work with the two as one buffer",
    "secret": "no branch and no address may depend on these",
    "ignore": "leave out these findings of the calls",
    "skip": "do not call it",
}
_PROGRESS_STEPS = 10_000


def configure(parser: ArgumentParser) -> None:
    report.add_options(parser)
    add = parser.add_argument
    add("--function", action="append", default=[], metavar="NAME", help="call only this function")
    add("--strict", action="store_true", help="also exit with 1 if a function was not run")
    add("--cover", action="store_true", help="print which share of the lines and branch directions was reached")
    add("--lcov", metavar="FILE", help="write that coverage as LCOV")
    add("--html", metavar="FILE", help="write that coverage as a page of annotated source")
    add("--set", action="append", default=[], metavar="VAR=VALUE", help="set a Go variable before the calls")
    add("--seed", type=int, default=0, help="choose other contents and scalars")
    add("--time-limit", type=float, default=TIME_LIMIT, metavar="SECONDS", help="for a call (default: %(default)g)")
    add(
        "--budget",
        type=float,
        default=BUDGET,
        metavar="SECONDS",
        help="for a function on a target (default: %(default)g)",
    )
    hints = parser.add_argument_group("hints", "Each is like its //gotool: comment. 'FUNC: ...' is for one function.")
    for kind, form in KINDS.items():
        hints.add_argument(f"--{kind}", action="append", default=[], metavar=f"'{form}'", help=_HINT_HELP[kind])


def run(args: Namespace) -> int:
    gc.enable()  # calls leave cycles behind, and each package a CPU
    settings = _settings(args)
    assignments = _Assignments(args.set, settings)
    settings.setup = assignments.apply
    with Progress("verify", _PROGRESS_STEPS) as progress:
        settings.progress = _advancing(progress)
        result = Verification(settings).run(args.paths or ["."], args.arch)
    if result.functions:
        assignments.check_all_used()
    more: dict[str, object] = {"functions": [verdict.as_dict() for verdict in result.functions]}
    if coverage := result.coverage:
        more["coverage"] = coverage.as_dict()
        for path, render in (args.lcov, coverage.lcov), (args.html, coverage.html):
            if path:
                write_atomically(path, render().encode(errors="backslashreplace"))
    status = report.report(args, result.findings, more)
    if not args.json and args.sarif != "-":
        output.print_lines(_summary(result))
    return 1 if args.strict and result.not_run else status


def _advancing(progress: Progress) -> Callable[[float, str], None]:
    shown = 0

    def reach(share: float, name: str) -> None:
        nonlocal shown
        progress.advance(step := int(share * _PROGRESS_STEPS) - shown, name)
        shown += step

    return reach


def _settings(args: Namespace) -> Settings:
    settings = Settings()
    settings.cpu, settings.tags, settings.functions = args.cpu, args.tags.replace(",", " ").split(), args.function
    settings.hints = [Hint(kind, text) for kind in KINDS for text in getattr(args, kind)]
    settings.cover = bool(args.cover or args.lcov or args.html)
    settings.seed, settings.time_limit, settings.budget = args.seed, args.time_limit, args.budget
    return settings


class _Assignments:
    """`--set`. Each applies to the packages and targets that have the variable."""

    def __init__(self, texts: list[str], settings: Settings) -> None:
        self._texts = texts
        self._settings = settings
        self._unused = dict.fromkeys(texts)
        if not all("=" in text[1:] for text in texts):
            raise UsageError("--set takes VAR=VALUE")

    def apply(self, package: Package) -> None:
        options = self._settings.run_options[package.arch] = []
        for text in self._texts:
            name, _, value = text.partition("=")
            with suppress(UnknownName):
                package[name] = Reader(package.go).read(value, package.codec_of(name), name)
                options += "--set", text
                self._unused.pop(text, None)

    def check_all_used(self) -> None:
        for text in self._unused:
            raise UsageError(f"--set {text}: no package has that variable")


def _summary(result: VerifyResult) -> Iterator[str]:
    """A line for each function, and one more where its targets did not fare alike."""
    rows: dict[tuple[str, ...], list[Verdict]] = {}
    for each in sorted(result.functions, key=lambda verdict: (verdict.package, verdict.name)):
        rows.setdefault((each.package, each.name, each.status, each.reason, *each.hints), []).append(each)
    several = len({verdict.package for verdict in result.functions}) > 1
    width = max((len(verdict.name) for verdict in result.functions), default=0)
    package = None
    for verdicts in rows.values():
        first = verdicts[0]
        if several and first.package != package:
            yield f"# {(package := first.package)}"
        targets = " ".join(verdict.machine for verdict in verdicts)
        yield f"{first.status:8} {first.name:{width}}  {targets}: {_details(verdicts)}"
        yield from (f"\tadd {hint}" for hint in first.hints)
    if result.coverage:
        yield from _coverage_summary(result.coverage)
    if result.functions:
        yield result.summary()


def _details(verdicts: list[Verdict]) -> str:
    first = verdicts[0]
    if first.reason:
        return first.reason if first.status == NOT_RUN else f"also not run: {first.reason}"
    longest = min(verdict.longest or 0 for verdict in verdicts)
    return f"{sum(verdict.calls for verdict in verdicts):,} calls" + f", lengths up to {longest:,}" * bool(longest)


def _coverage_summary(coverage: Coverage) -> Iterator[str]:
    for file in coverage.sorted_files():
        counts = (("lines", *file.line_counts), ("branch directions", *file.direction_counts))
        shares = [
            f"{reached} of {total} {what} ({100 * reached // total}%)" for what, reached, total in counts if total
        ]
        yield f"coverage {file.name}: {', '.join(shares)}"
