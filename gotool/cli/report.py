"""The options and output that `vet`, `verify` and `test` share."""

from __future__ import annotations

import os

from gotool import __version__
from gotool.analysis.codes import CODES
from gotool.analysis.reports import summary
from gotool.analysis.results import MIN_COVER
from gotool.cli import output
from gotool.errors import UsageError
from gotool.files import write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Mapping, Sequence

    from gotool.analysis.results import Result
    from gotool.source import Diagnostic


def add_options(parser: ArgumentParser) -> None:
    """Add the options that choose what to check, and those of the reports."""
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a package, a .s file, folder/..., a module zip, or - (default: .)")
    output.add_target_option(parser, "all that the package has assembly for")
    add("--cpu", help="the oldest CPU to support, such as armv8.0, power8 or la64; one a target, with commas between")
    add("--tags", default="", help="build tags, separated by commas")
    add("--strict", action="store_true", help="exit with 1 for warnings and for the undecided too")
    output.add_diagnostic_options(parser)
    add("--sarif", metavar="FILE", help="also write SARIF 2.1, for code scanning; - is standard output")
    parser.set_defaults(cover=False, lcov=None, html=None)


def add_coverage_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--cover", action="store_true", help="print which share of the lines and branch directions was reached")
    add("--lcov", metavar="FILE", help="write that coverage as LCOV")
    add("--html", metavar="FILE", help="write that coverage as a page of annotated source")
    add(
        "--min-cover",
        type=float,
        default=MIN_COVER,
        metavar="PERCENT",
        help="a function is undecided if fewer of its lines are reached (default: %(default)g)",
    )


def wants_coverage(args: Namespace) -> bool:
    return bool(args.cover or args.lcov or args.html)


def check_options(args: Namespace) -> None:
    """Refuse options that cannot work. A command calls this before it starts on its work."""
    if args.json and args.sarif == "-":
        raise UsageError("--json and --sarif - both need standard output; give --sarif a file")


def report(args: Namespace, result: Result, more: Mapping[str, object] | None = None) -> int:
    """Print and write the result as the options ask, and give the exit status. `more` goes into the JSON."""
    if coverage := result.coverage:
        for path, render in (args.lcov, coverage.lcov), (args.html, coverage.html):
            if path:
                write_atomically(path, render().encode(errors="backslashreplace"))
    if args.sarif == "-":
        output.print_json(_sarif(result.findings))
    elif args.sarif:
        import json

        write_atomically(args.sarif, json.dumps(_sarif(result.findings), indent=1).encode())
    if args.json:
        output.print_json(result.as_dict() | dict(more or {}))
        return result.exit_status
    output.print_diagnostics(result.diagnostics, show_all=args.all_errors)
    if args.sarif != "-":
        output.print_lines(summary.lines(result))
    return result.exit_status


def _sarif(findings: Sequence[Diagnostic]) -> dict[str, object]:
    codes = sorted({each.code for each in findings} & CODES.keys())
    rules = [{"id": code, "shortDescription": {"text": CODES[code].summary}} for code in codes]
    run = {
        "tool": {"driver": {"name": "gotool", "version": __version__, "rules": rules}},
        "results": [_sarif_result(each) for each in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Diagnostic) -> dict[str, object]:
    from pathlib import Path
    from urllib.parse import quote

    path = Path(finding.file)
    if path.is_absolute() and path.is_relative_to(os.getcwd()):
        path = path.relative_to(os.getcwd())
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix())
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": max(finding.line, 1)}}
    return {
        "ruleId": finding.code or "error",
        "level": "error",
        "message": {"text": "\n".join([finding.message, *finding.notes])},
        "locations": [{"physicalLocation": place}],
    }
