"""`gotool verify`."""

from __future__ import annotations

import gc
from contextlib import suppress

from gotool.analysis.verify.api import BUDGET, TIME_LIMIT, Settings, Verification
from gotool.analysis.verify.inputs.hints import FLAGS, KINDS, Hint
from gotool.cli import report
from gotool.cli.literals import Reader
from gotool.cli.progress import Progress
from gotool.errors import UsageError
from gotool.runner.faults import UnknownName

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable

    from gotool.runner.package import Package

EXAMPLE = """gotool verify ./...
  gotool verify --arch arm64 --html cover.html crypto/md5"""

_PROGRESS_STEPS = 10_000


def configure(parser: ArgumentParser) -> None:
    report.add_options(parser)
    add = parser.add_argument
    add("--function", action="append", default=[], metavar="NAME", help="call only this function")
    report.add_coverage_options(parser)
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
    for kind, text in FLAGS.items():
        hints.add_argument(f"--{kind}", action="append", default=[], metavar=f"'{KINDS[kind]}'", help=text)


def run(args: Namespace) -> int:
    report.check_options(args)
    gc.enable()  # calls leave cycles behind, and each package a CPU
    settings = _settings(args)
    assignments = _Assignments(args.set, settings)
    settings.setup = assignments.apply
    with Progress("verify", _PROGRESS_STEPS) as progress:
        settings.progress = _advancing(progress)
        result = Verification(settings).run(args.paths or ["."], args.arch)
    if result.functions:
        assignments.check_all_used()
    return report.report(args, result)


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
    settings.hints = [Hint(kind, text) for kind in FLAGS for text in getattr(args, kind)]
    settings.cover, settings.strict = report.wants_coverage(args), args.strict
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
