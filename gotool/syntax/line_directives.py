"""`//line file:line[:column]` and `/*line …*/`, by which generated code points to where it came from."""

from __future__ import annotations

import os
import re
from bisect import bisect_right

from gotool.source import Position, SourceFile
from gotool.syntax.scanner import COMMENT_PATTERN, QUOTED_PATTERN

_DIRECTIVE = r"/[/*]line (.*?):([1-9][0-9]{0,8})(?::([1-9][0-9]{0,8}))?(?:\*/|\r?)"


class RedirectedFile(SourceFile):
    """A file whose positions follow its line directives. Where one gives no column, the real column is kept."""

    __slots__ = ("_directives",)

    def __init__(self, source: SourceFile) -> None:
        super().__init__(source.name, source.text)
        #: The offset and real position from which each applies, and the file, line and column (or 0) it gives there.
        self._directives: list[tuple[int, Position, str, int, int]] = []

    def position(self, offset: int) -> Position:
        real = super().position(offset)
        self._directives = self._directives or self._find_directives()
        _, origin, name, line, column = self._directives[bisect_right(self._directives, offset, key=lambda d: d[0]) - 1]
        if column and real.line == origin.line:
            return Position(name, line, column + real.column - origin.column)
        return Position(name, line + real.line - origin.line, real.column, real.text)

    def _find_directives(self) -> list[tuple[int, Position, str, int, int]]:
        found = [(0, super().position(0), self.name, 1, 0)]
        for lexeme in re.finditer(f"{COMMENT_PATTERN}|{QUOTED_PATTERN}", self.text):
            whole_line = lexeme[0].startswith("//")
            if whole_line and self.text[lexeme.start() - 1 : lexeme.start()] not in ("", "\n"):
                continue
            if directive := re.fullmatch(_DIRECTIVE, lexeme[0]):
                written, line, column = directive.groups()
                name = os.path.normpath(os.path.join(os.path.dirname(self.name), written)) if written else found[-1][2]
                start = lexeme.end() + whole_line
                found.append((start, super().position(start), name, int(line), int(column or 0)))
        return found
