"""A process's memory: what `mmap` has handed out, and how system calls reach it.

Go reserves far more addresses than it uses. So a reservation is only noted, and host memory comes in aligned *chunks*,
when some page of one first becomes accessible.
"""

from __future__ import annotations

import struct
from bisect import bisect_left, bisect_right

from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import HEAP_START, PAGE, AccessError, round_up
from gotool.process.numbers import Errno

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gotool.emu.memory import Memory, Region

END = 1 << 47  #: A process can map only addresses below this.
MAX_MAPPING_BYTES = 16 << 30  #: One call may make no more than this accessible.

_CHUNK = 64 << 20
_FIRST_CHOICE = 0x7F00_0000_0000  # where mappings go that ask for no address
_USED = 8  # beside a page's permissions: it has been accessible, and may not be zero
_ZEROS = bytes(64 << 10)
_DONT_NEED, _KNOWN_ADVICE = 4, (0, 1, 2, 3, 14, 15)
_PATH_MAX = 4096


class AddressSpace:
    def __init__(self, memory: Memory, order: str) -> None:
        self._memory = memory
        self.order = order  #: the byte order, as `struct` spells it
        self._bounds: list[int] = []  # the start and the end of each reserved stretch, in order
        self._chunks: dict[int, Region] = {}

    def read(self, address: int, size: int) -> bytes:
        """Read the guest's bytes. Like the other accesses, this raises `AccessError`."""
        if address % _CHUNK + size <= _CHUNK:
            return self._memory.read(address, size)
        return b"".join([self._memory.view(*piece) for piece in _pieces(address, size)])

    def write(self, address: int, data: bytes) -> None:
        if address % _CHUNK + len(data) <= _CHUNK:
            self._memory.write(address, data)
            return
        for start, size in _pieces(address, len(data)):
            self._memory.write(start, data[start - address : start - address + size])

    def load(self, layout: str, address: int) -> tuple[Any, ...]:
        layout = self.order + layout
        return struct.unpack(layout, self.read(address, struct.calcsize(layout)))

    def store(self, layout: str, address: int, *values: object) -> None:
        self.write(address, struct.pack(self.order + layout, *values))

    def string(self, address: int) -> bytes:
        """A path, which ends at a zero byte."""
        text = b""
        while b"\0" not in text and len(text) < _PATH_MAX:
            text += self.read(address + len(text), PAGE - (address + len(text)) % PAGE)
        if not 0 <= text.find(b"\0") < _PATH_MAX:
            raise Errno("ENAMETOOLONG")
        return text[: text.index(b"\0")]

    def map(self, hint: int, size: int, permissions: int, is_fixed: bool = False) -> int:
        """Map zeros, at the hint if that is free or `is_fixed`."""
        size = round_up(size, PAGE)
        if not size or (is_fixed and hint % PAGE):
            raise Errno("EINVAL")
        start = hint & -PAGE
        if not is_fixed and not (HEAP_START <= start <= END - size and self._is_free(start, size)):
            start = self._find_room(size)
        if not HEAP_START <= start <= END - size or (permissions and size > MAX_MAPPING_BYTES):
            raise Errno("ENOMEM")
        self._clear(start, size)
        self.protect(start, size, permissions)
        self._mark(start, start + size, is_reserved=True)
        return start

    def _is_free(self, start: int, size: int) -> bool:
        index = bisect_right(self._bounds, start)
        return not index % 2 and bisect_left(self._bounds, start + size) == index

    def _check_reserved(self, start: int, size: int) -> None:
        index = bisect_right(self._bounds, start)
        if start % PAGE:
            raise Errno("EINVAL")
        if size and not (index % 2 and start + size <= self._bounds[index]):
            raise Errno("ENOMEM")

    def _find_room(self, size: int) -> int:
        ends = [end for end in self._bounds[1::2] if end > _FIRST_CHOICE]
        return next(start for start in (_FIRST_CHOICE, *ends) if self._is_free(start, size))

    def _mark(self, start: int, end: int, is_reserved: bool) -> None:
        """Make a stretch reserved or free. An odd number of bounds below an address means that it is reserved."""
        first, last = bisect_left(self._bounds, start), bisect_right(self._bounds, end)
        self._bounds[first:last] = [start] * (first % 2 != is_reserved) + [end] * (last % 2 != is_reserved)

    def _parts(self, start: int, size: int) -> Iterator[tuple[bytearray, slice, Region]]:
        """The pages of a stretch in each chunk that exists."""
        for base, chunk in self._chunks.items():
            if start < base + _CHUNK and base < start + size:
                assert chunk.pages is not None
                yield chunk.pages, slice(max(start - base, 0) // PAGE, min(start + size - base, _CHUNK) // PAGE), chunk

    def protect(self, start: int, size: int, permissions: int) -> None:
        permissions = READ | WRITE if permissions & WRITE else READ if permissions else 0
        for base in range(start & -_CHUNK, start + size, _CHUNK) if permissions else ():
            if base not in self._chunks:
                self._chunks[base] = self._memory.map("the heap", base, _CHUNK, READ | WRITE)
                self._chunks[base].pages = bytearray(_CHUNK // PAGE)
        change = bytes(permissions | (_USED if permissions else each & _USED) for each in range(16)) * 16
        for pages, part, _ in self._parts(start, size):
            before = pages[part]
            pages[part] = before.translate(change)
            if any(each & ~_USED & ~permissions for each in set(before)):
                self._memory.flush_tlb()

    def _clear(self, start: int, size: int) -> None:
        """Fill with zeros, and leave alone what is zero already, which the host may not have had to provide yet."""
        for pages, part, chunk in self._parts(start, size):
            if any(before := pages[part]):
                pages[part] = bytes([READ | WRITE]) * len(before)
                for offset in range(part.start * PAGE, part.stop * PAGE, len(_ZEROS)):
                    zeros = _ZEROS[: part.stop * PAGE - offset]
                    if chunk.data[offset : offset + len(zeros)] != zeros:
                        self._memory.write(chunk.start + offset, zeros)
                pages[part] = before

    def permissions(self) -> dict[int, bytes]:
        """The permissions of every page, for `set_permissions`."""
        return {base: bytes(chunk.pages or b"") for base, chunk in self._chunks.items()}

    def set_permissions(self, saved: dict[int, bytes], later: AddressSpace) -> None:
        """Go back to saved permissions, from a later state of this address space, whose chunks are used again."""
        self._chunks = later._chunks
        for base, chunk in self._chunks.items():
            if chunk.pages != (pages := bytearray(saved.get(base) or _CHUNK // PAGE)):
                chunk.pages = pages
                self._memory.flush_tlb()

    def sys_munmap(self, start: int, size: int) -> None:
        if start % PAGE or not size:
            raise Errno("EINVAL")
        self.protect(start, round_up(size, PAGE), 0)
        self._mark(start, start + round_up(size, PAGE), is_reserved=False)

    def sys_mprotect(self, start: int, size: int, permissions: int) -> None:
        self._check_reserved(start, size)
        if permissions and size > MAX_MAPPING_BYTES:
            raise Errno("ENOMEM")
        self.protect(start, round_up(size, PAGE), permissions)

    def sys_madvise(self, start: int, size: int, advice: int) -> None:
        self._check_reserved(start, size)
        if advice == _DONT_NEED:
            self._clear(start, round_up(size, PAGE))
        elif advice not in _KNOWN_ADVICE:
            raise Errno("EINVAL")


def _pieces(address: int, size: int) -> list[tuple[int, int]]:
    """The address and size of what a stretch has in each chunk."""
    if address < HEAP_START:
        return [(address, size)]
    if size > MAX_MAPPING_BYTES:
        raise AccessError(address, size, False)
    bounds = [address, *range(address + _CHUNK & -_CHUNK, address + size, _CHUNK), address + size]
    return [(start, end - start) for start, end in zip(bounds, bounds[1:], strict=False)]  # noqa: RUF007
