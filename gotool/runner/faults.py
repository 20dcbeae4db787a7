"""The exceptions of a call."""

from __future__ import annotations

from enum import StrEnum

from gotool.errors import Error, UsageError
from gotool.obj.origin import GoOrigin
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


class Exited(Error):
    """Go code called `os.Exit`."""

    def __init__(self, status: int) -> None:
        super().__init__(f"the program exited with status {status}")
        self.status = status


class Diverged(Exception):
    """A repeat calls other stand-ins than the first run did, or gives them other arguments."""


class FaultKind(StrEnum):
    """What went wrong. Each equals the short name that docs/run.md lists."""

    OUT_OF_BOUNDS = "out-of-bounds"
    READ_ONLY = "read-only"
    NIL_POINTER = "nil-pointer"
    WILD_POINTER = "wild-pointer"
    CALLER_FRAME = "caller-frame"
    RUNTIME_STATE = "runtime-state"
    STACK_OVERFLOW = "stack-overflow"
    STACK_POINTER = "stack-pointer"
    MISALIGNED = "misaligned"
    BAD_JUMP = "bad-jump"
    NO_RETURN = "no-return"
    ILLEGAL_INSTRUCTION = "illegal-instruction"
    TRAP = "trap"
    PANIC = "panic"
    BLOCK_LIMIT = "block-limit"
    TIME_LIMIT = "time-limit"
    MISSING_SYMBOL = "missing-symbol"
    UNSET_VARIABLE = "unset-variable"
    UNSUPPORTED = "unsupported"
    SYSTEM_CALL = "system-call"

    def __repr__(self) -> str:
        return repr(self.value)


#: These say what gotool cannot run, and nothing about whether the code is right.
CANNOT_RUN = frozenset(
    (FaultKind.MISSING_SYMBOL, FaultKind.UNSET_VARIABLE, FaultKind.UNSUPPORTED, FaultKind.SYSTEM_CALL)
)


class Breach(StrEnum):
    """Why a run that has returned is wrong all the same. It takes the place of the CPU's reason in a `Stop`."""

    DAMAGE = "damage"  #: a canary has changed, at `Stop.access`
    UNBALANCED = "unbalanced"  #: the stack pointer has moved, by `Stop.detail`
    BAD_RESULT = "bad result"  #: a result points to `Stop.access`


class Frame:
    """One line of a backtrace."""

    __slots__ = ("function", "origin")

    def __init__(self, function: str, origin: Origin) -> None:
        self.function = function
        self.origin = origin

    @property
    def position(self) -> Position:
        return self.origin.position()

    @property
    def is_go(self) -> bool:
        return isinstance(self.origin, GoOrigin)

    def __str__(self) -> str:
        return f"{self.function} at {self.position.file}:{self.position.line}"

    def __repr__(self) -> str:
        return f"<Frame {self}>"


def backtrace_notes(frames: Iterable[Frame]) -> list[str]:
    """A diagnostic's note for each frame, the innermost first."""
    return [f"{'called from' if depth else 'in'} {frame}" for depth, frame in enumerate(frames)]


class Fault(Error):
    """Guest code did something that it must not, or that cannot be run here. The caller's buffers are unchanged."""

    def __init__(self, kind: FaultKind, message: str, instruction: str, backtrace: Sequence[Frame]) -> None:
        super().__init__(kind, message, instruction, backtrace)
        self.kind = kind
        self.message = message
        self.instruction = instruction
        self.backtrace = list(backtrace)  #: the faulting function first
        #: For a load or store: its address and size, and the buffer that it is nearest to, with the offset in that.
        self.address: int | None = None
        self.size: int | None = None
        self.argument: str | None = None
        self.offset: int | None = None
        self.is_write = False
        self.pc: int | None = None  #: the address of the instruction, if it is known
        #: The full name of the function that was called, or of the variable that was read, if the fault is about one.
        self.symbol: str | None = None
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
        notes += backtrace_notes(self.backtrace)
        return Diagnostic(self.position, self.message, notes, self.kind.value)

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        details = ("kind", "message", "file", "line", "instruction", "address", "size", "argument", "offset")
        frames = [{"function": f.function, "file": f.position.file, "line": f.position.line} for f in self.backtrace]
        return {**{name: getattr(self, name) for name in details}, "backtrace": frames}

    def __str__(self) -> str:
        return str(self.diagnostic)


def unqualified(name: str) -> str:
    """A symbol's name without its package's path, as messages give it."""
    return name.rpartition(".")[2]
