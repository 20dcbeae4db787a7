"""`gotool verify`."""

from __future__ import annotations

import gc
import os

from gotool.analysis.verify.driver import verify_packages
from gotool.analysis.verify.inputs.hints import FLAGS, KINDS, Hint
from gotool.analysis.verify.settings import BUDGET, CALLS, TIME_LIMIT, Settings
from gotool.cli import report
from gotool.cli.progress import Progress
from gotool.collector import Seldom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable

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
    add("--calls", type=int, default=CALLS, metavar="N", help="inputs of the deeper search (default: %(default)d)")
    add("--jobs", type=int, metavar="N", help="processes to use (default: one for each core)")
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
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or numpy starts threads that only spin
    with Progress("verify", _PROGRESS_STEPS) as progress, Seldom():
        gc.enable()  # calls leave cycles behind, and each package a CPU
        result = verify_packages(args.paths or ["."], args.arch, _settings(args), _advancing(progress))
        gc.disable()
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
    settings.assignments, settings.min_cover = args.set, args.min_cover
    settings.calls, settings.jobs = args.calls, args.jobs
    return settings
