"""What can be varied about a call."""

from __future__ import annotations

from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping


class Conditions:
    """The circumstances of a call, which a correct function's results do not depend on, and who watches it."""

    __slots__ = ("gaps", "guard", "junk", "observer", "spare", "stepper")

    def __init__(
        self,
        *,
        guard: str = "end",
        gaps: Mapping[str, int] | None = None,
        junk: int = 0,
        spare: int = 0,
        observer: Callable[[int], object] | None = None,
        stepper: Callable[[int], object] | None = None,
    ) -> None:
        if guard not in ("end", "start") or not 0 <= spare < 1 << 62:
            raise UsageError('the guard is at the "end" or the "start", and the spare capacity cannot be negative')
        self.guard = guard  #: which side of each buffer touches unmapped memory: "end" or "start"
        self.gaps = gaps or {}  #: bytes between a buffer and its guard, by name; they change its alignment
        #: Unless 0, the seed of what fills unset registers, the stack, the result slots and the bytes around buffers.
        self.junk = junk
        self.spare = spare  #: how much larger than its length each slice's capacity is said to be
        self.observer = observer  #: gets the address of each instruction before it runs
        #: The same, ten times slower, but with the CPU stopped, so that it can read any register and memory.
        #: It also gets 0 when the run has ended.
        self.stepper = stepper


USUAL = Conditions()
