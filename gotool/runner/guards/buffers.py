"""Copies of the caller's buffers in guest memory, between guards.

A buffer lies against an unmapped 64 KB boundary, by default at its end, so any access past that side faults at once.
The rest of its first or last page holds a canary, which shows a write on the other side once the call is over. Reads
there are let be: they cannot crash real hardware, and Go's own library makes them on purpose.

The guest works on copies, and they are copied back only after a clean return.
"""

from __future__ import annotations

import ctypes
import mmap
from contextlib import suppress

from gotool.emu.canary import PATTERN, PERIOD
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import PAGE, round_up
from gotool.runner.faults import ArgumentError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

    from gotool.emu.canary import Canary
    from gotool.emu.memory import Memory, Region

MAX_BUFFERS = 500  # unicorn aborts the process when it has too many regions
MAX_BUFFER_BYTES = 8 << 30
BOUNDARY = 64 << 10

_FIRST_SLOT, _SLOT_SPACING = 1 << 40, 1 << 34
_TLB_REACH = 1 << 20  # addresses this far apart evict each other from unicorn's TLB
_HUGE_BYTES = 4 << 20
_KEPT_BYTES = 64 << 20  # a larger mapping is given back after its call


class Buffer:
    """Bytes that a pointer among the arguments points to."""

    __slots__ = ("address", "alignment", "convert", "data", "name", "owner", "pointer", "size", "writable")

    def __init__(self, name: str, data: memoryview, alignment: int, pointer: tuple[list[Any], int]) -> None:
        self.name = name
        self.data = data  #: flat bytes
        self.size = len(data)
        self.writable = not data.readonly
        self.alignment = alignment
        self.pointer = pointer  #: the list of scalars, and the index in it, where the address is to go
        #: Turns the caller's byte order into the guest's and back, where they differ.
        self.convert: Callable[[memoryview], bytes] | None = None
        #: An object that no other shares memory with, if the buffer is all of one.
        self.owner: object = None
        self.address = 0

    def settle(self, address: int) -> None:
        self.address = address
        scalars, index = self.pointer
        scalars[index] = address

    def origin(self) -> tuple[int, int]:
        """An address space, which is 0 for the process's own, and where the caller's copy is in it."""
        return (0, _host_address(self.data)) if self.size else (id(self), 0)

    def contents(self) -> memoryview | bytes:
        """What the guest should see. Every buffer of the call has its address by now."""
        return self.convert(self.data) if self.convert else self.data

    def update(self, contents: memoryview) -> None:
        """Take what the guest left."""
        self.data[:] = self.convert(contents) if self.convert else contents


class Text(Buffer):
    """The bytes of a string."""

    __slots__ = ()


class _Slot:
    """A range of addresses for one buffer, or several that overlap. Its mapping is kept from call to call."""

    __slots__ = ("_first", "_layout", "_memory", "canaries", "index", "members", "region", "view")
    region: Region
    view: memoryview

    def __init__(self, memory: Memory, index: int, size: int) -> None:
        self.index = index
        self._memory = memory
        start = _FIRST_SLOT + index * _SLOT_SPACING + (1 + index % 14) * BOUNDARY
        self.region = memory.map("a buffer", start, round_up(size or 1, _TLB_REACH), 0)
        if size > _HUGE_BYTES and hasattr(mmap, "MADV_HUGEPAGE"):  # most of the time of filling it is page faults
            with suppress(OSError):
                self.region.data.madvise(mmap.MADV_HUGEPAGE)
        self.view = memoryview(self.region.data)
        self.members: Sequence[Buffer] = ()
        self.canaries: list[Canary] = []
        self._layout: tuple[object, ...] = ()  # the arguments of the last `_lay_out`, which the next call often repeats
        self._first = 0

    def take(
        self, members: Sequence[Buffer], offsets: Sequence[int], size: int, at_start: bool, gap: int, canary: bytes
    ) -> None:
        """Give addresses to buffers that lie at these offsets in `size` bytes."""
        alignment, lead, permissions = 1, 0, READ
        for buffer, offset in zip(members, offsets, strict=True):
            if buffer.alignment > alignment:
                alignment, lead = buffer.alignment, offset
            if buffer.writable:
                permissions = READ | WRITE
        layout = size, alignment, lead, permissions, at_start, gap, canary
        if layout == self._layout:
            for _, offset, pattern in self.canaries:
                self.view[offset : offset + len(pattern)] = pattern
        else:
            self._lay_out(*layout)
            self._layout = layout
        for buffer, offset in zip(members, offsets, strict=True):
            buffer.settle(self._first + offset)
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
        self._first, self.canaries = start + first, []
        # Each slot's canary is shifted, or copying from before one buffer to before another would change nothing.
        for begin, end in ((low, first), (first + size, high)):
            if begin < end:
                shift = (self.index * 7 + begin - end) % PERIOD
                self.view[begin:end] = pattern = canary[shift : shift + end - begin]
                if permissions & WRITE:
                    self.canaries.append((region, begin, pattern))

    def close(self) -> None:
        self._layout = ()
        self._memory.protect(self.region, 0, 0, 0)


class Heap:
    """The buffers of the call in progress."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._slots: list[_Slot] = []
        self._used: list[_Slot] = []
        self.buffers: list[Buffer] = []
        self.canaries: list[Canary] = []
        self.size = 0  #: of all the buffers

    def place(self, buffers: Sequence[Buffer], at_start: bool, gaps: Mapping[str, int], canary: bytes) -> None:
        """Give each buffer its address. `gaps` sets some apart from their boundary, by name."""
        before = self._used
        self._used, self.buffers, self.canaries, self.size = [], [], [], 0
        try:
            self.add(buffers, at_start, gaps, canary)
        finally:
            for slot in before[len(self._used) :]:
                slot.close()

    def add(
        self,
        buffers: Sequence[Buffer],
        at_start: bool = False,
        gaps: Mapping[str, int] | None = None,
        canary: bytes = PATTERN,
    ) -> None:
        """Place more buffers, beside those that the call has."""
        groups, first = _group(buffers), len(self._used)
        if first + len(groups) > MAX_BUFFERS:
            raise ArgumentError(f"{first + len(groups)} separate buffers are more than the limit of {MAX_BUFFERS}")
        self.buffers += buffers
        for index, (members, offsets, size) in enumerate(groups, first):
            gap = max(gaps.get(member.name, 0) for member in members) % PAGE if gaps else 0
            self.size += size
            slot = self._slot(index, members[0].name, size)
            slot.take(members, offsets, size, at_start, gap, canary)
            self._used.append(slot)
            self.canaries += slot.canaries
        for slot in self._used[first:]:
            start, view = slot.region.start, slot.view
            for buffer in slot.members:
                view[buffer.address - start : buffer.address - start + buffer.size] = buffer.contents()
            if len(slot.members) > 1 and slot.region.permissions & WRITE:
                for low, high in _read_only(slot):
                    self.canaries.append((slot.region, low - start, bytes(view[low - start : high - start])))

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
        self._slots[index : index + 1] = [_Slot(self._memory, index, size)]
        return self._slots[index]

    def copy_back(self) -> None:
        for slot in self._used:
            start = slot.region.start
            for buffer in slot.members:
                if buffer.writable:
                    buffer.update(slot.view[buffer.address - start : buffer.address - start + buffer.size])

    def release(self) -> None:
        """Let go of the caller's objects, which cannot be resized while we have a view of them."""
        for buffer in self.buffers:
            buffer.data.release()
        self.buffers, self.canaries = [], []
        for slot in self._used:
            slot.members = ()
            if len(slot.view) > _KEPT_BYTES:
                self._used[slot.index] = self._remap(slot.index, 0)


def nearest(buffers: Iterable[Buffer], address: int) -> Buffer | None:
    """The buffer that an access at this address was most likely meant for."""

    def distance(buffer: Buffer) -> tuple[int, bool]:
        return max(buffer.address - address, address - (buffer.address + buffer.size) + 1, 0), not buffer.writable

    buffer = min(buffers, key=distance, default=None)
    return buffer if buffer and distance(buffer)[0] < _SLOT_SPACING // 2 else None


def _group(buffers: Sequence[Buffer]) -> list[tuple[list[Buffer], list[int], int]]:
    """Buffers that share memory in the caller, each one's offset in that memory, and its size."""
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


def _read_only(slot: _Slot) -> list[tuple[int, int]]:
    """The stretches of a slot's buffers that no writable one covers."""
    stretches, reached = [], slot.members[0].address
    for buffer in slot.members:
        if buffer.writable:
            stretches.append((reached, buffer.address))
            reached = max(reached, buffer.address + buffer.size)
    stretches.append((reached, max(buffer.address + buffer.size for buffer in slot.members)))
    return [(low, high) for low, high in stretches if low < high]


def _host_address(data: memoryview) -> int:
    """Where a buffer is in this process. Python tells that of a read-only one only through its C API."""
    if not data.readonly:
        return ctypes.addressof(ctypes.c_char.from_buffer(data))
    record = (ctypes.c_void_p * 16)()  # room for a Py_buffer, whose first field is the address
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(data), record, 0)
    address = record[0] or 0
    ctypes.pythonapi.PyBuffer_Release(record)
    return address
