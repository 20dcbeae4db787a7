"""Reads the table by which a Go program's runtime finds functions, frames and lines: its *pclntab*.

This is the layout since Go 1.20. A header gives the offsets of five parts: the functions' names, a list of files for
each compilation unit, the files' names, the value tables, and the functions. A value table gives a number for each
address in a function, as pairs of varints: the change in the value, and the instructions for which it then holds.
"""

from __future__ import annotations

import struct
from bisect import bisect_right
from functools import partial
from itertools import accumulate, compress, count
from operator import add

from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

_MAGIC = 0xFFFF_FFF1
_FLAG_OFFSET, _ASSEMBLY = 41, 4
_RECORD_BYTES = 44


def _text_at(texts: bytes, offset: int) -> str:
    return texts[offset : texts.find(b"\0", offset)].decode(errors="replace")


class LinkedFunction:
    __slots__ = ("_files", "_frames", "_lines", "_table", "_unit", "end", "entry", "name")

    def __init__(self, table: FunctionTable, entry: int, end: int, record: tuple[int, ...]) -> None:
        self._table = table
        self.entry = entry
        self.end = end  #: where the next one starts, so after any padding
        name, self._frames, self._files, self._lines, self._unit = record
        self.name = _text_at(table.names, name)  #: with its package's path, such as `crypto/md5.block`

    @property
    def size(self) -> int:
        """The length of its code in bytes, without padding."""
        return max((end for end, _ in self._table.values(self._lines)), default=self.end - self.entry)

    def line_at(self, pc: int) -> tuple[str, int]:
        """The file and the line of an instruction. For inlined code, they are those of the inlined function."""
        return self._table.file(self._unit, self._value_at(self._files, pc)), self._value_at(self._lines, pc)

    def lines(self) -> Iterator[tuple[int, str, int]]:
        """The address at which each stretch of one line starts, with its file and line."""
        files, start, index = self._table.values(self._files), 0, 0
        names = {number: self._table.file(self._unit, number) for _, number in files}
        for end, line in self._table.values(self._lines):
            while start < end:
                while index < len(files) and files[index][0] <= start:
                    index += 1
                file_end, number = files[index] if index < len(files) else (end, -1)
                yield self.entry + start, names.get(number, "?"), line
                start = min(end, file_end)

    def frame_size_at(self, pc: int) -> int:
        """How far the stack pointer is below where it was on entry."""
        return self._value_at(self._frames, pc)

    def _value_at(self, table: int, pc: int) -> int:
        values = self._table.values(table)
        index = bisect_right(values, (pc - self.entry, 1 << 63))
        return values[index][1] if index < len(values) else -1

    def __repr__(self) -> str:
        return f"<LinkedFunction {self.name} at {self.entry:#x}>"


class FunctionTable:
    """The functions in order of address."""

    def __init__(self, data: memoryview, order: str, text_start: int, path: str) -> None:
        self._data, self._order, self._path = data, order, path
        magic, self._quantum, length, stated_start, *offsets = self._unpack("I2xBxQ8x6Q", 0)
        if magic != _MAGIC:
            raise Error(f"{path}: gotool cannot read this program's table of functions; build it with Go 1.20 or later")
        self._start = stated_start or text_start  # Go 1.26 no longer states it
        names_at, self._units_at, files_at, self._values_at, self._functions_at = offsets
        self.names, self._files = bytes(data[names_at : self._units_at]), bytes(data[files_at : self._values_at])
        pairs = self._unpack(f"{2 * min(length, len(data)) + 1}I", self._functions_at)
        self._entries, self._records = pairs[::2], pairs[1::2]
        self._values: dict[int, list[tuple[int, int]]] = {}
        if self._functions_at + max(self._records, default=0) + _RECORD_BYTES > len(data):
            raise self._damage()

    def _damage(self) -> Error:
        return Error(f"{self._path}: the table of functions is damaged")

    def _unpack(self, layout: str, offset: int) -> tuple[int, ...]:
        try:
            return struct.unpack_from(self._order + layout, self._data, offset)
        except (struct.error, OverflowError):
            raise self._damage() from None

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[LinkedFunction]:
        return map(self._function, range(len(self)))

    def _function(self, index: int) -> LinkedFunction:
        record = self._unpack("4xI8x3I4xI", self._functions_at + self._records[index])
        return LinkedFunction(self, self._start + self._entries[index], self._start + self._entries[index + 1], record)

    def at(self, pc: int) -> LinkedFunction | None:
        index = bisect_right(self._entries, pc - self._start) - 1
        return self._function(index) if 0 <= index < len(self) else None

    @property
    def span(self) -> range:
        """The addresses of all the functions."""
        return range(self._start + self._entries[0], self._start + self._entries[-1])

    def matching(self, accepts: Callable[[str], object]) -> list[LinkedFunction]:
        """The functions whose names pass a test. This is much quicker than going through all."""
        names = self.names.split(b"\0")
        starts = map(add, accumulate(map(len, names), initial=0), count())
        return self._with_names_at(compress(starts, map(accepts, self.names.decode(errors="replace").split("\0"))))

    def assembly(self) -> list[LinkedFunction]:
        """The functions that were written in assembly. This is much quicker than going through all."""
        flags, data = self._functions_at + _FLAG_OFFSET, self._data
        return [self._function(index) for index, at in enumerate(self._records) if data[flags + at] & _ASSEMBLY]

    def named(self, name: str) -> list[LinkedFunction]:
        """A function, and any wrapper of it for the other calling convention."""
        offsets, wanted = [], name.encode() + b"\0"
        at = self.names.find(wanted)
        while at >= 0:
            offsets.append(at)
            at = self.names.find(wanted, at + 1)
        return self._with_names_at(offsets)

    def _with_names_at(self, offsets: Iterable[int]) -> list[LinkedFunction]:
        places = {(offset,) for offset in offsets}
        name_of = partial(struct.Struct(self._order + "4xI").unpack_from, self._data[self._functions_at :])
        return list(map(self._function, compress(count(), map(places.__contains__, map(name_of, self._records)))))

    def file(self, unit: int, number: int) -> str:
        if number < 0:
            return "?"
        return _text_at(self._files, self._unpack("I", self._units_at + 4 * (unit + number))[0])

    def values(self, table: int) -> list[tuple[int, int]]:
        """A value table, as the offset in the function up to which each value holds, and that value."""
        if table not in self._values:
            found: list[tuple[int, int]] = []
            numbers, end, value = self._varints(self._values_at + table), 0, -1
            while table and ((change := next(numbers, 0)) or not found):
                value += -(change & 1) ^ (change >> 1)  # zigzag encoding: the lowest bit is the sign
                end += next(numbers, 0) * self._quantum
                found.append((end, value))
            self._values[table] = found
        return self._values[table]

    def _varints(self, offset: int) -> Iterator[int]:
        number = shift = 0
        for byte in self._data[offset:]:
            number |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80 or shift > 32:
                yield number
                number = shift = 0
