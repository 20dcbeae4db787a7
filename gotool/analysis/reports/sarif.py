"""A result as SARIF 2.1, for code scanning."""

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import quote

from gotool import __version__
from gotool.analysis.codes import Code, Level
from gotool.analysis.findings import Finding, level_of
from gotool.analysis.reports.repository import path_in_repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.results import Result
    from gotool.source import Diagnostic, Position

_MOST_RELATED = 100  # GitHub shows no more.
_LEVELS = {Level.ERROR: "error", Level.UNDECIDED: "warning", Level.WARNING: "warning"}
#: The rule for the diagnostics that have no code of their own.
_SOURCE_ERROR = Code(
    "source-error",
    Level.ERROR,
    "A file cannot be parsed, type-checked or assembled",
    "Go refuses to build the package, and nothing else in it is checked",
    "Correct what the message names.",
)


def sarif_log(result: Result) -> dict[str, object]:
    """The SARIF log of a result.

    What is accepted is only a notification, since GitHub would show a suppressed result as an open alert.
    """
    pending = [*result.errors, *result.undecided, *result.warnings]
    codes = sorted({_code(each) for each in pending})
    accepted = [{"level": "note", **_described(each)} for each in result.accepted]
    run = {
        "tool": {"driver": {"name": "gotool", "version": __version__, "rules": list(map(_rule, codes))}},
        "invocations": [
            {"executionSuccessful": True, "exitCode": result.exit_status, "toolExecutionNotifications": accepted}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, codes.index(_code(each))) for each in pending],
        "properties": {"summary": result.summary()},
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _code(diagnostic: Diagnostic) -> Code:
    return diagnostic.code if isinstance(diagnostic, Finding) else _SOURCE_ERROR


def _rule(code: Code) -> dict[str, object]:
    return {
        "id": code,
        "shortDescription": {"text": code.summary},
        "fullDescription": {"text": f"{code.summary}: {code.why}."},
        "help": {"text": code.explanation()},
        "defaultConfiguration": {"level": _LEVELS[code.level]},
    }


def _result(diagnostic: Diagnostic, rule_index: int) -> dict[str, object]:
    level, others = level_of(diagnostic), diagnostic.others if isinstance(diagnostic, Finding) else ()
    result = {"ruleId": _code(diagnostic), "ruleIndex": rule_index, "level": _LEVELS[level], **_described(diagnostic)}
    related = [{"id": n, **_location(position)} for n, position in enumerate(others[:_MOST_RELATED], 1)]
    return result | {"relatedLocations": related, "occurrenceCount": 1 + len(others), "properties": {"level": level}}


def _described(diagnostic: Diagnostic) -> dict[str, object]:
    text = "\n".join([diagnostic.message, *diagnostic.notes]).encode(errors="backslashreplace").decode()
    return {"message": {"text": text}, "locations": [_location(diagnostic.position)]}


def _location(position: Position) -> dict[str, object]:
    if (path := path_in_repository(position.file)) is None:
        artifact = {"uri": Path(position.file).resolve().as_uri()}
    else:
        artifact = {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": max(position.line, 1), "startColumn": character_column(position)}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def character_column(position: Position) -> int:
    """A position's column in characters, where its own counts bytes."""
    before = max(position.column - 1, 0)
    return 1 + len(position.text[:before].encode(errors="replace")[:before].decode(errors="ignore"))
