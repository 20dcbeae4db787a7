"""Copies of the caller's buffers in guest memory, between guards.

A buffer lies against an unmapped 64 KB boundary at its end or at its start, so any access past that side faults at
once. The rest of its first or last page, its *slack*, holds a canary, which shows a write on the other side once the
run is over. A read of the slack shows only in another placement: see `call.py`.

The guest works on copies, and they are copied back only after a clean return.
"""

from __future__ import annotations

import mmap

from gotool.emu.canary import PATTERN, PERIOD
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import PAGE, round_up
from gotool.runner.faults import ArgumentError
from gotool.runner.guards.buffers import BUFFER_ADDRESSES, BUFFER_SPACING, MAX_BUFFER_BYTES, MAX_BUFFERS
from gotool.runner.guards.kept import KeptBuffers, points_into

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Literal

    from gotool.emu.canary import Canary
    from gotool.emu.memory import Memory, Region
    from gotool.runner.guards.buffers import Buffer

    #: Buffers that share memory in the caller, each one's offset in that memory, and its size.
    Group = tuple[list[Buffer], list[int], int]

BOUNDARY = 64 << 10

_TLB_REACH = 1 << 20  # addresses this far apart evict each other from unicorn's TLB
_HUGE_BYTES = 4 << 20
_KEPT_BYTES = 64 << 20  # a larger mapping is given back after its call


class _Slot:
    """A range of addresses for one buffer, or several that overlap. Its pages stay open from call to call."""

    __slots__ = ("_layout", "_memory", "canaries", "first", "index", "members", "region", "view")
    region: Region
    view: memoryview

    def __init__(self, memory: Memory, index: int, start: int, size: int) -> None:
        self.index = index
        self._memory = memory
        self.region = memory.map("a buffer", start, round_up(size or 1, _TLB_REACH), 0)
        if size > _HUGE_BYTES and hasattr(mmap, "MADV_HUGEPAGE"):  # most of the time of filling it is page faults
            try:  # noqa: SIM105 (contextlib is slow to import)
                self.region.data.madvise(mmap.MADV_HUGEPAGE)
            except OSError:
                pass
        self.view = memoryview(self.region.data)
        self.members: Sequence[Buffer] = ()
        self.canaries: list[Canary] = []
        self._layout: tuple[object, ...] = ()  # the arguments of the last `_lay_out`, which the next call often repeats
        self.first = 0  #: the address of the first buffer

    def take(
        self, members: Sequence[Buffer], offsets: Sequence[int], size: int, at_start: bool, gap: int, canary: bytes
    ) -> None:
        """Give addresses to buffers that lie at these offsets in `size` bytes."""
        alignment, lead, permissions = 1, 0, READ
        for index, buffer in enumerate(members):
            if buffer.alignment > alignment:
                alignment, lead = buffer.alignment, offsets[index]
            if buffer.writable:
                permissions = READ | WRITE
        layout = size, alignment, lead, permissions, at_start, gap, canary
        if layout == self._layout:
            for _, offset, pattern in self.canaries:
                self.view[offset : offset + len(pattern)] = pattern
        else:
            self._lay_out(*layout)
            self._layout = layout
        for index, buffer in enumerate(members):
            buffer.settle(self.first + offsets[index])
        self.members = members

    def _lay_out(
        self, size: int, alignment: int, lead: int, permissions: int, at_start: bool, gap: int, canary: bytes
    ) -> None:
        """Open the pages for `size` bytes, of which the one at `lead` is aligned, and fill the rest with the canary."""
        if at_start:
            first = round_up(gap + lead, alignment) - lead
            low, high = 0, round_up(first + size, PAGE)
        else:
            high = len(self.view)
            first = high - size - gap
            first -= (first + lead) % alignment
            low = first - first % PAGE
        region, start = self.region, self.region.start
        if (region.low, region.high, region.permissions) != (start + low, start + high, permissions):
            self._memory.protect(region, start + low, start + high, permissions)
        self.first, self.canaries = start + first, []
        # Each slot's canary is shifted, or copying from before one buffer to before another would change nothing.
        for begin, end in ((low, first), (first + size, high)):
            if begin < end:
                shift = (self.index * 7 + begin - end) % PERIOD
                self.view[begin:end] = pattern = canary[shift : shift + end - begin]
                if permissions & WRITE:
                    self.canaries.append((region, begin, pattern))

    @property
    def addresses(self) -> range:
        """The addresses of its open pages, and the one just past them."""
        return range(self.region.low, self.region.high + 1)


class Placement:
    """Buffers at their addresses for one run. The same buffers can have several placements, which take turns."""

    __slots__ = ("_slots", "at_start", "buffers", "canaries", "gaps", "groups", "size")

    def __init__(self, groups: list[Group], slots: list[_Slot], at_start: bool, gaps: Mapping[str, int]) -> None:
        self.groups = groups
        self._slots = slots
        self.at_start = at_start
        self.gaps = gaps
        self.buffers = [buffer for members, _, _ in groups for buffer in members]
        self.size = sum([size for _, _, size in groups])
        self.canaries: list[Canary] = []

    def fill(self, canary: bytes = PATTERN) -> None:
        """Give each buffer its address here, copy the caller's bytes there, and fill the slack with a canary."""
        self.canaries = []
        for slot, (members, offsets, size) in zip(self._slots, self.groups, strict=True):
            gap = max(self.gaps.get(member.name, 0) for member in members) % PAGE if self.gaps else 0
            slot.take(members, offsets, size, self.at_start, gap, canary)
            self.canaries += slot.canaries
        for slot in self._slots:
            start, view = slot.region.start, slot.view
            for buffer in slot.members:
                view[buffer.address - start : buffer.address - start + buffer.size] = buffer.contents()
            if len(slot.members) > 1 and slot.region.permissions & WRITE:
                for low, high in _read_only_stretches(slot):
                    self.canaries.append((slot.region, low - start, bytes(view[low - start : high - start])))

    def settle(self) -> None:
        """Give each buffer its address here again, after another placement has had its turn."""
        for slot, (members, offsets, _) in zip(self._slots, self.groups, strict=True):
            for buffer, offset in zip(members, offsets, strict=True):
                buffer.settle(slot.first + offset)

    def outputs(self) -> list[memoryview]:
        """The guest's copy of each buffer that it may change."""
        return [
            slot.view[buffer.address - slot.region.start : buffer.address - slot.region.start + buffer.size]
            for slot in self._slots
            for buffer in slot.members
            if buffer.writable
        ]

    def put_back(self, outputs: Sequence[memoryview | bytes]) -> None:
        """Give the guest's copies the contents that were taken from `outputs`, if a later run may have changed them."""
        if outputs and isinstance(outputs[0], bytes):
            for view, output in zip(self.outputs(), outputs, strict=True):
                view[:] = output

    def copy_back(self, outputs: Sequence[memoryview | bytes]) -> None:
        """Update the caller's objects with what `outputs` gave."""
        for buffer, output in zip([each for each in self.buffers if each.writable], outputs, strict=True):
            buffer.update(memoryview(output))

    @property
    def has_slack(self) -> bool:
        return any(
            slot.region.high - slot.region.low != group[2] for slot, group in zip(self._slots, self.groups, strict=True)
        )

    def slack(self) -> list[range]:
        """The addresses outside the buffers that the guest can read."""
        stretches: list[range] = []
        for slot, (_, _, size) in zip(self._slots, self.groups, strict=True):
            stretches += range(slot.region.low, slot.first), range(slot.first + size, slot.region.high)
        return [stretch for stretch in stretches if stretch]


class Heap:
    """The placements of the calls in progress. They are released in the opposite order to that of their making."""

    def __init__(self, memory: Memory) -> None:
        self.placements: list[Placement] = []
        self._memory = memory
        self.kept = KeptBuffers(memory)
        self._slots: list[_Slot] = []
        self._shifts: dict[int, int] = {}  # how far a slot has moved to leave its addresses to kept buffers
        self._ends = [0]  # how many slots are taken by no placement, by the first, by the first two, and so on

    @property
    def buffers(self) -> list[Buffer]:
        return list(dict.fromkeys(buffer for placement in self.placements for buffer in placement.buffers))

    def place(
        self, buffers: Sequence[Buffer], at_start: bool = False, gaps: Mapping[str, int] | None = None
    ) -> Placement:
        """Find room for buffers. `gaps` sets some apart from their boundary, by name.

        Moving a slot's open pages empties the TLB. So those that start at their guard leave the first slots to others.
        """
        groups = group_buffers(buffers)
        return self._place(groups, at_start, gaps or {}, skipped=len(groups) if at_start and not self.placements else 0)

    def place_at_start(self, other: Placement) -> Placement:
        """Find more room for the buffers of a placement, with each starting at its guard."""
        return self._place(other.groups, True, other.gaps)

    def _place(self, groups: list[Group], at_start: bool, gaps: Mapping[str, int], skipped: int = 0) -> Placement:
        first = self._ends[-1] + skipped
        if len(groups) > MAX_BUFFERS or (first + len(groups)) * BUFFER_SPACING > len(BUFFER_ADDRESSES):
            count = len(groups) if len(groups) > MAX_BUFFERS else first + len(groups)
            raise ArgumentError(f"{count} separate buffers are more than the limit of {MAX_BUFFERS}")
        for index in range(len(self._slots), first):
            self._map(index, 0)
        slots = [self._slot(index, members[0].name, size) for index, (members, _, size) in enumerate(groups, first)]
        self.placements.append(Placement(groups, slots, at_start, gaps))
        self._ends.append(first + len(slots))
        return self.placements[-1]

    def release(self, kept: int) -> None:
        """Give up all placements but the first few, and let go of the caller's objects, so that it can resize them."""
        for placement in self.placements[kept:]:
            for buffer in placement.buffers:
                buffer.data.release()
        for slot in self._slots[self._ends[kept] : self._ends[-1]]:
            slot.members = ()
            if len(slot.view) > _KEPT_BYTES:
                self._remap(slot.index, 0)
        del self.placements[kept:], self._ends[kept + 1 :]

    def _slot(self, index: int, name: str, size: int) -> _Slot:
        needed = size + 2 * PAGE
        if index < len(self._slots) and needed <= len(self._slots[index].view):
            return self._slots[index]
        if size > MAX_BUFFER_BYTES:
            raise ArgumentError(f"{name} is larger than the limit of {MAX_BUFFER_BYTES >> 30} GB")
        return self._remap(index, needed)

    def _remap(self, index: int, size: int) -> _Slot:
        if index < len(self._slots):
            self._memory.unmap(self._slots[index].region)
        return self._map(index, size)

    def _map(self, index: int, size: int) -> _Slot:
        first = BUFFER_ADDRESSES.start + index * BUFFER_SPACING + (1 + index % 14) * BOUNDARY
        start = first + self._shifts.get(index, 0)
        while self.kept.overlap(range(start, start + size + _TLB_REACH)):
            start += _TLB_REACH
        self._slots[index : index + 1] = [_Slot(self._memory, index, start, size)]
        return self._slots[index]

    def keep(self, changed: Sequence[bytes], order: Literal["little", "big"]) -> None:
        """Set aside the buffers that a word in these images of memory points into, and those that they point into."""
        slots, images = self._slots[: self._ends[-1]], list(changed)
        while found := [each for each in slots if points_into(images, each.addresses, order)]:
            slots = [each for each in slots if each not in found]
            images = [bytes(each.view[each.region.low - each.region.start :][: len(each.addresses)]) for each in found]
            for slot in found:
                self.kept.add(slot.region, slot.members)
                shift = self._shifts.get(slot.index, 0) + len(slot.view) + _TLB_REACH
                self._shifts[slot.index] = shift % (BUFFER_SPACING // 4)
                self._map(slot.index, 0)


def group_buffers(buffers: Sequence[Buffer]) -> list[Group]:
    """Sort buffers by the memory that they share in the caller."""
    if len(buffers) < 2 or len({id(buffer.owner) for buffer in buffers if buffer.owner is not None}) == len(buffers):
        return [([buffer], [0], buffer.size) for buffer in buffers]
    runs: list[list[tuple[int, int]]] = []  # of each buffer's address in the caller, and its index
    last_space, end = None, 0
    for (space, address), index in sorted((buffer.origin(), index) for index, buffer in enumerate(buffers)):
        if space != last_space or address >= end:
            runs.append([])
            last_space, end = space, address
        runs[-1].append((address, index))
        end = max(end, address + buffers[index].size)
    groups = []
    # In the order of the arguments, not of the host's addresses, so that every run has the same guest addresses.
    for run in sorted(runs, key=lambda run: min(index for _, index in run)):
        members, offsets = [buffers[index] for _, index in run], [address - run[0][0] for address, _ in run]
        if odd := next((member for member in members if member.convert != members[0].convert), None):
            raise ArgumentError(f"{members[0].name} and {odd.name} overlap, but need different changes of byte order")
        groups.append((members, offsets, max(at + member.size for at, member in zip(offsets, members, strict=True))))
    return groups


def _read_only_stretches(slot: _Slot) -> list[tuple[int, int]]:
    """The stretches of a slot's buffers that no writable one covers."""
    stretches, reached = [], slot.members[0].address
    for buffer in slot.members:
        if buffer.writable:
            stretches.append((reached, buffer.address))
            reached = max(reached, buffer.address + buffer.size)
    stretches.append((reached, max(buffer.address + buffer.size for buffer in slot.members)))
    return [(low, high) for low, high in stretches if low < high]
