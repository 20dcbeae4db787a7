"""The memory that a call's pointers, slices and strings lead to, as the caller holds it."""

from __future__ import annotations

import ctypes

from gotool.emu.memory import AccessError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from gotool.emu.memory import Memory

MAX_BUFFERS = 500  #: of one call
MAX_BUFFER_BYTES = 8 << 30

BUFFER_SPACING = 1 << 34
#: Where the guest's copies lie. unicorn aborts the process when it has too many regions, so there are only so many.
BUFFER_ADDRESSES = range(1 << 40, (1 << 40) + 3 * MAX_BUFFERS * BUFFER_SPACING)


class Buffer:
    """Bytes that a pointer among the arguments points to."""

    __slots__ = (
        *("_original", "address", "alignment", "convert", "data", "lead", "name", "owner", "pointer", "size"),
        *("counts", "source", "unit", "writable"),
    )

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
        self.source: Any = None  #: the caller's object, if it has the buffer protocol
        self.lead = 0  #: how far into the buffer the pointer points
        self.counts = 0  #: how many words after the pointer give its length: 1 for a string, 2 for a slice
        self.unit = 1  #: the size of what they count
        self.address = 0
        self._original: Original | None = None

    def settle(self, address: int) -> None:
        """Give the buffer an address in the guest, and make its pointer lead there."""
        self.address = address
        scalars, index = self.pointer
        scalars[index] = address + self.lead

    def origin(self) -> tuple[int, int]:
        """An address space, which is 0 for the process's own, and where the caller's copy is in it."""
        return (0, _host_address(self.data)) if self.size else (id(self), 0)

    def contents(self) -> memoryview | bytes:
        """What the guest should see. Every buffer of the call has its address by now."""
        return self.convert(self.data) if self.convert else self.data

    def update(self, contents: memoryview) -> None:
        """Copy what the guest has left in this buffer to the caller's object."""
        self.data[:] = self.convert(contents) if self.convert else contents

    def current_contents(self, memory: Memory) -> bytes:
        """What the caller's object holds now, after the call."""
        return self.original(memory).read(self.address, self.size)

    def original(self, memory: Memory) -> Original:
        """What a pointer into this buffer leads to once the call is over. A list or a dict leaves only a copy."""
        if not self._original:
            source = memory.read(self.address, self.size) if self.source is None else self.source
            self._original = Original(self.address, source, self.alignment, self.convert)
        return self._original


class Original:
    """The caller's own object, by the addresses that its copy had in one call."""

    __slots__ = ("_alignment", "_convert", "_source", "_start")

    def __init__(self, start: int, source: Any, alignment: int, convert: Callable[[memoryview], bytes] | None) -> None:
        self._start = start
        self._source = source
        self._alignment = alignment
        self._convert = convert

    def as_buffer(self, name: str, address: int, pointer: tuple[list[Any], int]) -> Buffer:
        """The object as the argument of another call, which gets the same place in it."""
        view = memoryview(self._source)
        buffer = Buffer(name, view.cast("B") if view.nbytes else memoryview(b""), self._alignment, pointer)
        buffer.source, buffer.convert, buffer.lead = self._source, self._convert, address - self._start
        return buffer

    def read(self, address: int, size: int) -> bytes:
        buffer = self._holding(address, size, is_write=False)
        return bytes(buffer.contents()[buffer.lead : buffer.lead + size])

    def write(self, address: int, data: bytes) -> None:
        buffer = self._holding(address, len(data), is_write=True)
        contents = memoryview(bytearray(buffer.contents())) if buffer.convert else buffer.data
        contents[buffer.lead : buffer.lead + len(data)] = data
        if buffer.convert:
            buffer.update(contents)

    def _holding(self, address: int, size: int, is_write: bool) -> Buffer:
        buffer = self.as_buffer("", address, ([], 0))
        if not 0 <= buffer.lead <= buffer.lead + size <= buffer.size or (is_write and not buffer.writable):
            raise AccessError(address, size, is_write)
        return buffer


class Text(Buffer):
    """The bytes of a string."""

    __slots__ = ()


def nearest(buffers: Iterable[Buffer], address: int) -> Buffer | None:
    """The buffer that an access at this address was most likely meant for."""

    def distance(buffer: Buffer) -> tuple[int, bool]:
        return max(buffer.address - address, address - (buffer.address + buffer.size) + 1, 0), not buffer.writable

    buffer = min(buffers, key=distance, default=None)
    return buffer if buffer and distance(buffer)[0] < BUFFER_SPACING // 2 else None


def _host_address(data: memoryview) -> int:
    """Where a buffer is in this process. Python tells that of a read-only one only through its C API."""
    if not data.readonly:
        return ctypes.addressof(ctypes.c_char.from_buffer(data))
    record = (ctypes.c_void_p * 16)()  # room for a Py_buffer, whose first field is the address
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(data), record, 0)
    address = record[0] or 0
    ctypes.pythonapi.PyBuffer_Release(record)
    return address
