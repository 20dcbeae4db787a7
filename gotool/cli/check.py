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

    from gotool.source import Diagnostic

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
    output.add_diagnostic_options(parser)


def run(args: Namespace) -> int:
    context = BuildContext(args.os, args.arch, args.tags)
    return _check(args, context) if args.expression is None else _describe(args, context)


def _check(args: Namespace, context: BuildContext) -> int:
    try:
        outcome = check_all(context, find_locations(args.paths or ["."]), tests=args.tests)
    except SourceError as error:
        return _report(args, error.diagnostics)
    if not (outcome.checked or outcome.failures or outcome.cgo_files):
        outcome.failures.append(f"no package there has Go files to check for {context}")
    status = _report(args, outcome.diagnostics, failures=outcome.failures, cgo_files=outcome.cgo_files)
    if not args.json:
        if outcome.cgo_files:
            first, *others = outcome.cgo_files
            output.print_error(
                f"not checked, for lack of cgo: {first}" + (f" and {len(others)} more" if others else "")
            )
        for failure in outcome.failures:
            output.print_error(failure)
    return 2 if outcome.failures else status


def _describe(args: Namespace, context: BuildContext) -> int:
    from gotool import constant
    from gotool.packages.expression import evaluate_alone

    if len(args.paths) > 1:
        raise UsageError("-c takes at most one PATH")
    try:
        operand = evaluate_alone(args.expression, context, find_location(args.paths[0]) if args.paths else None)
    except SourceError as error:
        return _report(args, error.diagnostics)
    if not args.json:
        print(output.printable(str(operand)))
        return 0
    value = None if operand.value is None else constant.exact(operand.value)
    return _report(args, [], description=str(operand), mode=str(operand.mode), type=str(operand.type), value=value)


def _report(args: Namespace, diagnostics: list[Diagnostic], **json_fields: object) -> int:
    if args.json:
        output.print_json({"diagnostics": [each.as_dict() for each in diagnostics], **json_fields})
    else:
        output.print_diagnostics(diagnostics, show_all=args.all_errors)
    return 1 if diagnostics else 0
