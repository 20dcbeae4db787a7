"""The options and output that `vet` and `verify` share."""

from __future__ import annotations

import os

from gotool import __version__
from gotool.analysis.findings import CODES
from gotool.cli import output
from gotool.files import write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Mapping, Sequence

    from gotool.source import Diagnostic


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a package, a .s file, folder/..., a module zip, or - (default: .)")
    output.add_target_option(parser, "all that the package has assembly for")
    add("--cpu", help="the oldest CPU to support, such as armv8.0, power8 or la64; one a target, with commas between")
    add("--tags", default="", help="build tags, separated by commas")
    output.add_diagnostic_options(parser)
    add(
        "--sarif", metavar="FILE", help="also write the findings as SARIF 2.1, for code scanning; - for standard output"
    )


def report(args: Namespace, findings: Sequence[Diagnostic], more: Mapping[str, object]) -> int:
    """Print the findings as asked, and give the exit status. `more` goes into the JSON."""
    if args.sarif == "-":
        output.print_json(_sarif(findings))
    elif args.sarif:
        import json

        write_atomically(args.sarif, json.dumps(_sarif(findings), indent=1).encode())
    if args.json:
        output.print_json({"diagnostics": [each.as_dict() for each in findings], **more})
    else:
        output.print_diagnostics(findings, show_all=args.all_errors)
    return 1 if findings else 0


def _sarif(findings: Sequence[Diagnostic]) -> dict[str, object]:
    codes = sorted({each.code for each in findings} & CODES.keys())
    rules = [{"id": code, "shortDescription": {"text": CODES[code]}} for code in codes]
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
