"""`gotool check`: type-check Go packages, or describe one expression."""

from __future__ import annotations

from gotool.cli import output
from gotool.errors import UsageError
from gotool.packages.batch import check_all
from gotool.packages.context import BuildContext
from gotool.packages.locations import find_location, find_locations
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

EXAMPLE = "gotool check --arch arm64 --tests ./...\n  gotool check -c '1 << 62'"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a file, folder, folder/..., module zip, or -")
    parser.add_argument("--arch", help="any GOARCH (default: $GOARCH, or this machine's)")
    parser.add_argument("--os", help="any GOOS (default: $GOOS, or this machine's)")
    parser.add_argument("--tags", default="", help="further build tags, separated by commas")
    parser.add_argument("--tests", action="store_true", help="check _test.go files too")
    parser.add_argument(
        "-c", dest="expression", metavar="EXPR", help="describe an expression, in PATH's scope if given"
    )
    parser.add_argument("-e", dest="all_errors", action="store_true", help="show all errors, not only the first ten")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: Namespace) -> int:
    context = BuildContext(args.os, args.arch, args.tags)
    report: dict[str, object] = {}
    diagnostics = []
    if args.expression is None:
        diagnostics = check_all(context, find_locations(args.paths or ["."]), tests=args.tests)
    else:
        try:
            report = _describe(args.expression, args.paths, context)
        except SourceError as error:
            diagnostics = error.diagnostics
    if args.json:
        output.print_json({**report, "diagnostics": [each.as_dict() for each in diagnostics]})
    elif report:
        print(output.printable(str(report["description"])))
    else:
        output.print_diagnostics(diagnostics, show_all=args.all_errors)
    return 1 if diagnostics else 0


def _describe(text: str, paths: list[str], context: BuildContext) -> dict[str, object]:
    from gotool import constant
    from gotool.packages.expression import evaluate_alone

    if len(paths) > 1:
        raise UsageError("-c takes at most one PATH")
    operand = evaluate_alone(text, context, find_location(paths[0]) if paths else None)
    value = None if operand.value is None else constant.exact(operand.value)
    return {"description": str(operand), "mode": str(operand.mode), "type": str(operand.type), "value": value}
