"""The options of one call."""

from __future__ import annotations

from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

GUARDS = ("both", "end", "start")


class Conditions:
    """The circumstances of a call, which a correct function's results do not depend on; its limits; and who watches."""

    def __init__(
        self,
        *,
        guard: str = "both",
        gaps: Mapping[str, int] | None = None,
        junk: int = 0,
        spare: int = 0,
        time_limit: float | None = None,
        block_limit: int | None = None,
        largest_object: int | None = None,
        undo: bool = False,
        observer: Callable[[int], object] | None = None,
        stepper: Callable[[int], object] | None = None,
        stops: Mapping[int, Callable[[int], object]] | None = None,
    ) -> None:
        if guard not in GUARDS or not 0 <= spare < 1 << 62:
            raise UsageError('the guard is "both", "end" or "start", and the spare capacity cannot be negative')
        for limit in time_limit, block_limit, largest_object:
            if limit is not None and not limit > 0:
                raise UsageError("a limit must be a positive number")
        #: Which side of each buffer touches unmapped memory. With "both" the code runs once for each.
        self.guard = guard
        self.gaps = gaps or {}  #: bytes between a buffer and its guard, by name; they change its alignment
        #: Unless 0, the seed of what fills unset registers, the stack, the result slots and the bytes around buffers.
        self.junk = junk
        self.spare = spare  #: how much larger than its length each slice's capacity is said to be
        self.time_limit = time_limit  #: in seconds, in place of the package's; `math.inf` for none
        #: How many straight runs of instructions it may take. Unlike a time limit, this ends every run at one place.
        self.block_limit = block_limit
        #: Go code panics if it allocates more bytes than this at once. Up to 2 KB always pass, and so do initialisers.
        self.largest_object = largest_object
        self.undo = undo  #: whether the package's variables are put back after the call, as they are after a fault
        self.observer = observer  #: gets the address of each instruction before it runs
        #: Like an observer and ten times slower, but the CPU is stopped, so that it can read any register and memory.
        #: It also gets 0 when the run has ended, and where it passes through a guard.
        self.stepper = stepper
        self.stops = stops  #: like a stepper for single instructions, by their addresses; the rest runs at full speed

    def changed(self, **changes: Any) -> Conditions:
        """A copy with other values for some options."""
        return Conditions(**vars(self) | changes)


class Guarding:
    """How the calls that guest code makes into assembly are guarded during one run."""

    __slots__ = ("at_start", "is_inverted", "junk")

    def __init__(self, at_start: bool, is_inverted: bool, junk: int) -> None:
        self.at_start = at_start
        self.is_inverted = is_inverted  #: whether the canary has the opposite bits
        self.junk = junk


DEFAULT = Conditions()
#: One run, with each buffer's end at its guard. It suits a caller that goes on to try other placements itself.
USUAL = Conditions(guard="end")
