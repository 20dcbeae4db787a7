"""`gotool.parse`."""

from __future__ import annotations

import os

from gotool.collector import Paused
from gotool.errors import ReadingPaths, UsageError
from gotool.source import MAX_SOURCE_BYTES, FileSet, SourceError, SourceFile
from gotool.syntax.located import Located
from gotool.syntax.parser import DamagedFile, empty_file, parse_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.source import Diagnostic


class ParseResult(Located):
    """The tree of one file, in `file`, and its syntax errors, in `diagnostics`."""

    def __init__(self, name: str, data: bytes) -> None:
        self.fileset = FileSet()
        self.diagnostics: list[Diagnostic] = []
        try:
            self.file = parse_file(self.fileset, SourceFile.decode(name, data))
        except DamagedFile as damage:
            self.file, self.diagnostics = damage.file, damage.diagnostics
        except SourceError as error:  # the file is too large, or is not UTF-8
            source = SourceFile(name, "")
            self.file, self.diagnostics = empty_file(source, self.fileset.add(source)), error.diagnostics

    def __repr__(self) -> str:
        return f"<ParseResult of {self.file.source.name}: {len(self.diagnostics)} diagnostics>"


def parse(path: str | os.PathLike[str] | None = None, *, source: str | bytes | None = None) -> ParseResult:
    """Parse one Go file, without checking types or reading its imports. Syntax errors are returned as diagnostics.

    `source` is the file's text. With it, `path` is only the name that positions have.
    """
    name = "source.go" if path is None else os.fspath(path)
    if source is None:
        if path is None or name.lstrip().startswith("package "):
            raise UsageError("give the path of a Go file, or its text as source=")
        with ReadingPaths(), open(name, "rb") as file:
            source = file.read(MAX_SOURCE_BYTES + 1)
    with Paused():
        return ParseResult(name, source.encode(errors="surrogatepass") if isinstance(source, str) else source)
