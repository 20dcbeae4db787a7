"""Source files, positions in them, and diagnostics."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_SOURCE_BYTES = 256 << 20
SAVE_AS_UTF8 = "save the file as UTF-8, not UTF-16 or Latin-1"


class Position:
    """A place in a file. Lines and columns count from 1; a column counts UTF-8 bytes, as Go's do."""

    __slots__ = ("column", "file", "line", "text")

    def __init__(self, file: str, line: int, column: int, text: str = "") -> None:
        self.file = file
        self.line = line
        self.column = column
        self.text = text  #: the source line, for showing a caret under it

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def __repr__(self) -> str:
        return f"<Position {self}>"


class Diagnostic:
    """One message about one place."""

    __slots__ = ("code", "message", "notes", "position")

    def __init__(self, position: Position, message: str, notes: Iterable[str] = (), code: str = "") -> None:
        self.position = position
        self.message = message
        self.notes = tuple(notes)  #: continuation lines
        self.code = code  #: a stable name for this kind of finding, where it has one

    @property
    def file(self) -> str:
        return self.position.file

    @property
    def line(self) -> int:
        return self.position.line

    @property
    def column(self) -> int:
        return self.position.column

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        place = {"file": self.file, "line": self.line, "column": self.column}
        return {**place, "message": self.message, "notes": list(self.notes), "code": self.code}

    def __str__(self) -> str:
        return "\n\t".join([f"{self.position}: {self.message}", *self.notes])

    def __repr__(self) -> str:
        return f"<Diagnostic {self.position}: {self.message}>"


class SourceError(Error):
    """Source text that cannot be used, with every diagnostic found."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class SourceFile:
    """A named text. Offsets into it count characters."""

    __slots__ = ("_last", "_line_starts", "_lines", "name", "text")

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self._line_starts: list[int] = []
        self._lines: dict[int, str] = {}  # Many diagnostics on one long line share its text.
        self._last = 0, Position(name, 0, 0)

    @classmethod
    def decode(cls, name: str, data: bytes, errors: str = "strict") -> SourceFile:
        """Go source and assembly are UTF-8, with an optional byte order mark. `errors` is as for `bytes.decode`."""
        if len(data) > MAX_SOURCE_BYTES:
            problem = f"file is larger than the limit of {MAX_SOURCE_BYTES >> 20} MB"
            raise SourceError([Diagnostic(Position(name, 1, 1), problem)])
        try:
            return cls(name, data.decode("utf-8-sig", errors))
        except UnicodeDecodeError as error:
            before = error.object[: error.start]
            position = Position(name, before.count(b"\n") + 1, len(before) - before.rfind(b"\n"))
            raise SourceError([Diagnostic(position, "illegal UTF-8 encoding", [SAVE_AS_UTF8])]) from None

    def advice_on_saving(self) -> list[str]:
        """For a file that did not parse: a note, if the cause is its line ends or its encoding."""
        if "\r" in self.text.rstrip() and "\n" not in self.text.rstrip():
            return ["lines here end in a bare carriage return; save the file with LF or CRLF"]
        return [SAVE_AS_UTF8] if "\0" * 4 in (self.text[1:8:2], self.text[:8:2]) else []

    def _starts(self) -> list[int]:
        if not self._line_starts:
            self._line_starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
        return self._line_starts

    def line(self, number: int) -> str:
        """A line's text, or nothing if the file has no such line."""
        starts = self._starts()
        if number not in self._lines and 0 < number < len(starts):
            self._lines[number] = self.text[starts[number - 1] : starts[number] - 1].rstrip("\r")
        return self._lines.get(number, "")

    def position(self, offset: int) -> Position:
        starts = self._starts()
        line = min(bisect_right(starts, offset), len(starts) - 1)
        # Going on from the last position keeps many diagnostics on one long line from costing its length each.
        start, last = self._last
        if line != last.line:
            start, last = starts[line - 1], Position(self.name, line, 1, self.line(line))
        distance = len(self.text[min(start, offset) : max(start, offset)].encode(errors="replace"))
        found = Position(self.name, line, last.column + (distance if offset > start else -distance), last.text)
        self._last = offset, found
        return found


class FileSet:
    """Gives each character of several files its own integer, so that a syntax node's position is one number.

    A file's characters are numbered from its base, in order. 0 is no position.
    """

    __slots__ = ("_bases", "_files", "_next_base")

    def __init__(self) -> None:
        self._bases: list[int] = []
        self._files: list[SourceFile] = []
        self._next_base = 1

    def add(self, file: SourceFile) -> int:
        """Returns the file's base."""
        base = self._next_base
        self._bases.append(base)
        self._files.append(file)
        self._next_base += len(file.text) + 2  # the end of the file has a position too
        return base

    def position(self, pos: int) -> Position:
        index = bisect_right(self._bases, pos) - 1
        if index < 0:
            return Position("-", 0, 0)
        return self._files[index].position(pos - self._bases[index])

    def text(self, start: int, end: int) -> str:
        """The characters between two positions of one file."""
        index = bisect_right(self._bases, start) - 1
        base = self._bases[index]
        return self._files[index].text[start - base : end - base]
