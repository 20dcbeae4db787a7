"""`gotool check`: type-check Go packages, or describe one expression."""

from __future__ import annotations

from gotool.cli import output
from gotool.errors import UsageError
from gotool.packages.outcomes import CGO, remembered
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from gotool.packages.outcomes import Outcome
    from gotool.source import Diagnostic

EXAMPLE = "gotool check --arch arm64,ppc64le --tests ./...\n  gotool check -c '1 << 62'"

#: The arguments that do not change what is found, only how it is reported.
_PRESENTATION = ("all_errors", "json", "strict")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="a file, folder, folder/..., import path, module zip, or -"
    )
    parser.add_argument(
        "--arch", help="any GOARCH or GOOS/GOARCH, or several with commas (default: $GOARCH, or this machine's)"
    )
    parser.add_argument("--os", help="any GOOS, or several with commas (default: $GOOS, or this machine's)")
    parser.add_argument("--tags", default="", help="further build tags, separated by commas")
    parser.add_argument("--tests", action="store_true", help="check _test.go files too")
    parser.add_argument("--build", action="store_true", help="add what `go build` refuses and go/types does not")
    parser.add_argument("--strict", action="store_true", help="exit with 1, not 4, if something is undecided")
    parser.add_argument(
        "-c", dest="expression", metavar="EXPR", help="describe an expression or a type, in PATH's scope if given"
    )
    output.add_diagnostic_options(parser)


def run(args: Namespace) -> int:
    if args.expression is not None:
        return _describe(args)
    request = repr(sorted((name, value) for name, value in vars(args).items() if name not in _PRESENTATION))
    try:
        outcome = remembered(request, lambda: _check(args))
    except SourceError as error:
        return _report(args, error.diagnostics, undecided=[], failures=[], cgo_files=[])
    status = _report_outcome(args, outcome)
    for failure in () if args.json else outcome.failures:
        output.print_error(failure)
    return 2 if outcome.failures else status


def _check(args: Namespace) -> Outcome:
    from gotool.analysis.buildable import add_build_errors
    from gotool.packages.batch import check_all
    from gotool.packages.locations import find_locations
    from gotool.packages.targets import check_contexts

    contexts = check_contexts(args.os, args.arch, args.tags)
    build = add_build_errors if args.build else None
    return check_all(contexts, find_locations(args.paths or ["."]), tests=args.tests, build=build)


def _report_outcome(args: Namespace, outcome: Outcome) -> int:
    if not outcome.undecided:
        return _report(args, outcome.diagnostics, undecided=[], failures=outcome.failures, cgo_files=[])
    from gotool.analysis.codes.undecided import NOT_CHECKED
    from gotool.analysis.findings import Finding
    from gotool.analysis.results import Result

    undecided = [Finding(each.position, NOT_CHECKED, each.message, each.notes) for each in outcome.undecided]
    result = Result(strict=args.strict)
    result.add([*outcome.diagnostics, *undecided])
    files = list(dict.fromkeys(each.file for each in outcome.undecided if each.code == CGO))
    if args.json:
        listed = [each.as_dict() for each in undecided]
        _report(args, outcome.diagnostics, undecided=listed, failures=outcome.failures, cgo_files=files)
    else:
        _report(args, [*outcome.diagnostics, *undecided])
    if files and not args.json:
        output.print_error("C code is not read; CGO_ENABLED=0 checks the build that has no cgo")
    return result.exit_status


def _describe(args: Namespace) -> int:
    from gotool.packages.context import BuildContext
    from gotool.packages.expression import describe
    from gotool.packages.locations import find_location
    from gotool.packages.ports import list_targets

    if "," in f"{args.os}{args.arch}":
        raise UsageError("-c takes one target")
    context = BuildContext(*list_targets(args.os, args.arch)[0], args.tags)
    if len(args.paths) > 1:
        raise UsageError("-c takes at most one PATH")
    try:
        description = describe(args.expression, context, find_location(args.paths[0]) if args.paths else None)
    except SourceError as error:
        return _report(args, error.diagnostics)
    if not args.json:
        print(*map(output.printable, description.lines()), sep="\n")
        return 0
    return _report(args, [], **description.as_dict())


def _report(args: Namespace, diagnostics: list[Diagnostic], **json_fields: object) -> int:
    if args.json:
        output.print_json({"diagnostics": [each.as_dict() for each in diagnostics], **json_fields})
    else:
        output.print_diagnostics(diagnostics, show_all=args.all_errors)
    return 1 if diagnostics else 0
