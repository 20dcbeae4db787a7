"""A result as the workflow commands that make GitHub Actions annotate the lines of a pull request."""

from __future__ import annotations

from gotool.analysis.codes import Level
from gotool.analysis.findings import level_of
from gotool.analysis.reports.repository import path_in_repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.results import Result

_MOST = 10  # GitHub shows no more errors than this for a step, and no more warnings.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def workflow_commands(result: Result) -> Iterator[str]:
    for each in (*result.errors[:_MOST], *[*result.undecided, *result.warnings][:_MOST]):
        properties = {
            "file": path_in_repository(each.file) or each.file,
            "line": str(max(each.line, 1)),
            "title": f"gotool {each.code}".strip(),
        }
        place = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in properties.items())
        text = "\n".join([each.message, *each.notes]).translate(_IN_MESSAGE)
        yield f"::{'error' if level_of(each) is Level.ERROR else 'warning'} {place}::{text}"
