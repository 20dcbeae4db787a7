"""`gotool vet`."""

from __future__ import annotations

from gotool.analysis.vet.driver import vet
from gotool.cli import output, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

EXAMPLE = "gotool vet ./...\n  gotool vet --cpu v8.0,power8 ./..."


def configure(parser: ArgumentParser) -> None:
    report.add_options(parser)
    parser.add_argument("--minimum-cpu", action="store_true", help="list the oldest CPU that runs each function")


def run(args: Namespace) -> int:
    report.check_options(args)
    result = vet(*args.paths, arch=args.arch, cpu=args.cpu, tags=args.tags, strict=args.strict)
    if args.minimum_cpu and report.prints_text(args):
        needs = result.minimum_cpus
        output.print_lines(f"{arch}\t{name}\t{cpu}" for arch in needs for name, cpu in needs[arch].items())
    return report.report(args, result, {"minimum_cpus": result.minimum_cpus})
