"""Copies of the program's buffers, each in a *slot* that ends at unmapped memory."""

from __future__ import annotations

from gotool.analysis.test.guards.addresses import SLOT_SPACING, SLOTS
from gotool.emu.canary import PATTERN
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import PAGE, AccessError, round_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.memory import Memory, Region
    from gotool.process.address_space import AddressSpace

LARGEST = 32 << 20  #: The bytes of the largest buffer that is guarded.
MOST_SLOTS = 256
CANARY = PATTERN[:64]  #: It lies before each copy.

_END = LARGEST + (1 << 20)  # The offset of the guard in a slot.
_OVERRUN = 1 << 20  # How far past it a call may be let go on.


def guard_of(slot: int) -> int:
    """The address at which a slot's copies end."""
    return SLOTS + slot * SLOT_SPACING + _END


class Copy:
    """A stretch of the program's memory, and its place in a slot."""

    __slots__ = ("address", "before", "original", "size", "slot")

    def __init__(self, slot: int, original: int, address: int, before: bytes) -> None:
        self.slot = slot
        self.original = original
        self.address = address
        self.size = len(before)
        self.before = before  #: What it held at first. It is longer than `size` where the guard is not at its end.

    def is_near(self, address: int) -> bool:
        """Whether an access at this address was meant for the copy."""
        return abs(address - self.address) < SLOT_SPACING // 2


class Slots:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._regions: list[Region] = []
        self._taken: set[int] = set()

    @property
    def free(self) -> int:
        return MOST_SLOTS - len(self._taken)

    def _region(self, slot: int) -> Region:
        while len(self._regions) <= slot:
            start = guard_of(len(self._regions)) - _END
            self._regions.append(self._memory.map("a guarded buffer", start, _END + _OVERRUN, READ | WRITE))
            self._regions[-1].high = start + _END
        return self._regions[slot]

    def take(self, original: int, data: bytes, alignment: int) -> Copy:
        """Copy a buffer to the lowest free slot, as near to the guard as its alignment allows."""
        slot = 0
        while slot in self._taken:
            slot += 1
        self._taken.add(slot)
        region, gap = self._region(slot), -(original + len(data)) % alignment
        offset = _END - gap - len(data)
        region.data[offset - len(CANARY) : _END] = CANARY + data + PATTERN[:gap]
        copy = Copy(slot, original, region.start + offset, data)
        copy.before += PATTERN[:gap]
        return copy

    def contents(self, copy: Copy) -> bytes:
        region = self._regions[copy.slot]
        return region.data[copy.address - region.start : copy.address - region.start + len(copy.before)]

    def damage(self, copy: Copy) -> int | None:
        """The offset from the copy of a changed byte among those before it."""
        region = self._regions[copy.slot]
        end = copy.address - region.start
        found = region.data[end - len(CANARY) : end]
        return None if found == CANARY else next(n for n in range(-len(CANARY), 0) if found[n] != CANARY[n])

    def extend(self, copy: Copy, end: int, space: AddressSpace) -> bool:
        """Move the guard past an address, so that a faulty call can go on as it would have without it."""
        region, guard = self._regions[copy.slot], round_up(end, PAGE)
        if not region.high < guard <= region.start + _END + _OVERRUN:
            return False
        start, more = copy.original + region.high - copy.address, b""
        while len(more) < guard - region.high:
            size = min(PAGE - (start + len(more)) % PAGE, guard - region.high - len(more))
            try:
                more += space.read(start + len(more), size)
            except AccessError:
                more += bytes(size)
        region.data[region.high - region.start : guard - region.start] = more
        copy.before += more
        region.high = guard
        return True

    def release(self, copy: Copy) -> None:
        self._taken.discard(copy.slot)
        region = self._regions[copy.slot]
        if region.high != region.start + _END:
            self._memory.protect(region, region.low, region.start + _END, region.permissions)
