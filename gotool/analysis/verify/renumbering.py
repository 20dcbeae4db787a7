"""Gives an earlier verdict the numbers that its lines have now, after an edit above them."""

from __future__ import annotations

import re

from gotool.analysis.findings import Finding
from gotool.obj.origin import Origin
from gotool.source import Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from gotool.analysis.results import Verdict

    Line = tuple[str, int]  #: A file's name, and a number.


class _Gone(Exception):
    """A line is in no symbol that has stayed the same."""


class Renumbering:
    def __init__(self, files: Collection[str], lines: Mapping[Line, Origin]) -> None:
        """`lines` says where some earlier lines of the files are now. Those of other files have not moved."""
        self._files = files
        self._lines = lines
        self._mention = re.compile(rf"(?<!\S)({'|'.join(map(re.escape, files))}):(\d+)")

    def apply(self, verdict: Verdict) -> bool:
        """Change a verdict. If that gives False, it is of no further use."""
        try:
            verdict.position = self._position(verdict.position)
            for each in verdict.findings:
                if not isinstance(each, Finding):
                    raise _Gone
                each.position, each.origin = self._position(each.position), self._origin(each.origin)
                each.text, each.details = self._text(each.text), tuple(map(self._text, each.details))
        except _Gone:
            return False
        return True

    def _now(self, file: str, line: int) -> Origin:
        if (file, line) not in self._lines:
            raise _Gone
        return self._lines[file, line]

    def _position(self, old: Position) -> Position:
        line = self._now(old.file, old.line).line if old.file in self._files else old.line
        return Position(old.file, line, old.column, old.text)

    def _origin(self, old: Origin | None) -> Origin | None:
        if not old or old.source.name not in self._files:
            return old
        new = self._now(old.source.name, old.line)
        return Origin(new.source, new.line, old.macro, self._origin(old.parent))

    def _text(self, text: str) -> str:
        return self._mention.sub(lambda match: str(self._now(match[1], int(match[2]))), text)
