"""Where a statement came from, through any macros."""

from __future__ import annotations

from gotool.errors import Error
from gotool.source import Diagnostic, Position, SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_MACROS_SHOWN = 8
_LONGEST_EXCERPT = 400


class AsmError(Error):
    """One statement cannot be assembled. The code that knows its origin turns this into a diagnostic."""

    def __init__(self, message: str, notes: Iterable[str] = (), origin: Origin | None = None) -> None:
        super().__init__(message)
        self.notes = tuple(notes)
        self.origin = origin  #: only where it is not the statement being worked on

    def diagnostic(self, origin: Origin) -> Diagnostic:
        return (self.origin or origin).diagnostic(str(self), self.notes)


class Origin:
    """A line of a file. For a line of a macro's body, `parent` is where the macro was used."""

    __slots__ = ("line", "macro", "parent", "source")

    def __init__(self, source: SourceFile, line: int, macro: str = "", parent: Origin | None = None) -> None:
        self.source = source
        self.line = line
        self.macro = macro
        self.parent = parent

    def chain(self) -> list[Origin]:
        """From the line outside all macros, which is the one that Go reports, inwards to this one."""
        chain = [self]
        while parent := chain[-1].parent:
            chain.append(parent)
        return chain[::-1]

    def outermost(self) -> Origin:
        return self.parent.outermost() if self.parent else self

    @property
    def text(self) -> str:
        return self.source.line(self.line)

    @property
    def excerpt(self) -> str:
        """The line as a note quotes it: with plain spacing, and cut short if it is very long."""
        text = self.text
        excerpt = " ".join(text[:_LONGEST_EXCERPT].rstrip(" \t\\").split())
        return f"{excerpt}..." if len(text) > _LONGEST_EXCERPT else excerpt

    def position(self) -> Position:
        """The start of the outermost line's statement."""
        use = self.outermost()
        text = use.text
        indent = next((count for count, character in enumerate(text) if character not in " \t"), len(text))
        return Position(use.source.name, use.line, indent + 1, text)

    def macro_notes(self) -> list[str]:
        steps = self.chain()[1 : _MACROS_SHOWN + 1]
        return [f"in macro {step.macro}, at {step}: {step.excerpt}" for step in steps]

    def diagnostic(self, message: str, notes: Iterable[str] = (), code: str = "") -> Diagnostic:
        return Diagnostic(self.position(), message, [*notes, *self.macro_notes()], code)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}"


class GoOrigin(Origin):
    """A line of Go, which the compiler has turned into many instructions."""

    __slots__ = ()


#: The origin of compiled code that no line of the user's stands for, such as a wrapper. Backtraces leave it out.
NOWHERE = GoOrigin(SourceFile("<generated>", ""), 0)
