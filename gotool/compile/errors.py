"""What the compiler refuses."""

from __future__ import annotations

from gotool.source import Diagnostic, SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.source import Position

IS_OUTSIDE = "is outside the Go subset"


class OutsideSubset(SourceError):
    """A run reached Go code that gotool cannot compile. That says nothing about whether the code is right."""


class Unsupported(Exception):
    """Raised while a statement is lowered. The statement becomes a trap, so it is refused only if it is reached."""

    def __init__(self, what: str, pos: int = 0, notes: Iterable[str] = (), cause: str = "") -> None:
        """`what` is a noun phrase, such as "a map". A `cause` is in the message, since a verdict quotes no notes."""
        super().__init__(f"{what} {IS_OUTSIDE}{cause and f': {cause}'}")
        self.pos = pos  #: 0 stands for the start of the statement
        self.notes = tuple(notes)

    def diagnostic(self, position: Position) -> Diagnostic:
        return Diagnostic(position, str(self), self.notes)
