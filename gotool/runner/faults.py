"""The exceptions of a call."""

from __future__ import annotations

from gotool.errors import Error, UsageError
from gotool.source import Diagnostic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gotool.obj.origin import Origin
    from gotool.source import Position


class ArgumentError(UsageError, TypeError, ValueError):
    """A Python value does not fit its Go type, or a call has too many or too few."""


class UnknownName(UsageError, KeyError):
    """A package has no such function or variable."""

    def __str__(self) -> str:
        return str(self.args[0])


class Frame:
    """One line of a backtrace."""

    __slots__ = ("function", "origin", "position")

    def __init__(self, function: str, origin: Origin) -> None:
        self.function = function
        self.origin = origin
        self.position = origin.position()

    def __str__(self) -> str:
        return f"{self.function} at {self.position.file}:{self.position.line}"

    def __repr__(self) -> str:
        return f"<Frame {self}>"


class Fault(Error):
    """Guest code did something that it must not, or that cannot be run here. The caller's buffers are unchanged."""

    def __init__(self, kind: str, message: str, instruction: str, backtrace: Sequence[Frame]) -> None:
        super().__init__(kind, message, instruction, backtrace)
        self.kind = kind  #: one of the short names that docs/run.md lists
        self.message = message
        self.instruction = instruction
        self.backtrace = list(backtrace)  #: the faulting function first
        #: For a load or store: its address and size, and the buffer that it is nearest to, with the offset in that.
        self.address: int | None = None
        self.size: int | None = None
        self.argument: str | None = None
        self.offset: int | None = None
        self.trace: Iterable[object] | None = None  #: the `Trace` up to here, if the call was traced

    @property
    def position(self) -> Position:
        return self.backtrace[0].position

    @property
    def file(self) -> str:
        return self.position.file

    @property
    def line(self) -> int:
        return self.position.line

    @property
    def diagnostic(self) -> Diagnostic:
        notes = [self.instruction] if self.instruction else []
        notes += self.backtrace[0].origin.macro_notes()
        notes += [f"{'called from' if depth else 'in'} {frame}" for depth, frame in enumerate(self.backtrace)]
        return Diagnostic(self.position, self.message, notes, self.kind)

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        details = ("kind", "message", "file", "line", "instruction", "address", "size", "argument", "offset")
        frames = [{"function": f.function, "file": f.position.file, "line": f.position.line} for f in self.backtrace]
        return {**{name: getattr(self, name) for name in details}, "backtrace": frames}

    def __str__(self) -> str:
        return str(self.diagnostic)
