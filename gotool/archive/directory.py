"""The central directory, kept as its own bytes and the start of each record. Fields are read as columns."""

from __future__ import annotations

from bisect import bisect_left

from gotool.archive.entry import Entry, decode_name
from gotool.archive.records import CENTRAL, DIGITAL_SIGNATURE, SEE_ZIP64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

_SEARCHES_BEFORE_INDEX = 8
_NAMES_AT_ONCE = 1 << 13
_read_lengths = CENTRAL.pick("name_length", "extra_length", "comment_length").unpack_from


class Directory:
    """The run of whole records that `data` starts with."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.starts = self._find_starts()
        self._index: dict[str, int] | None = None
        self._repeats: dict[str, list[int]] = {}
        self._searches = 0

    def entry(self, index: int) -> Entry:
        return Entry(self.data, self.starts[index])

    def names(self) -> list[str]:
        names: list[str] = []
        for batch in self.name_batches():
            names += batch
        return names

    def name_batches(self) -> Iterator[list[str]]:
        """The names in order, so few at a time that each batch can reuse the memory of the one before."""
        return (self._names(slice(at, at + _NAMES_AT_ONCE)) for at in range(0, len(self.starts), _NAMES_AT_ONCE))

    def _names(self, batch: slice) -> list[str]:
        unpack, data, names = CENTRAL.pick("flags", "name_length", "extra_length").unpack_from, self.data, []
        for start in self.starts[batch]:
            flags, name_length, extra_length = unpack(data, start)
            end = start + CENTRAL.size + name_length
            names.append(decode_name(data[end - name_length : end], flags, data[end : end + extra_length]))
        return names

    def has_leftover(self) -> bool:
        """Whether bytes follow the last record, other than a digital signature."""
        end = self.starts[-1] + CENTRAL.size + sum(_read_lengths(self.data, self.starts[-1])) if self.starts else 0
        return end < len(self.data) and not self.data.startswith(DIGITAL_SIGNATURE, end)

    def column(self, field: str) -> list[int]:
        """`size`, `compressed_size` or `offset`, of every entry."""
        values = self._raw_column(field)
        if SEE_ZIP64 not in values:
            return values
        return [getattr(self.entry(at), field) if value == SEE_ZIP64 else value for at, value in enumerate(values)]

    def find(self, name: str) -> list[int]:
        """The index of each entry with this name."""
        self._searches += 1
        if self._searches <= _SEARCHES_BEFORE_INDEX and name and name.isascii() and (found := self._search(name)):
            return found
        if self._index is None:
            names = self.names()
            index = dict(zip(names, range(len(names)), strict=True))
            for at, each in enumerate(names if len(index) < len(names) else ()):
                if index[each] != at:
                    self._repeats.setdefault(each, []).append(at)
            self._index = index
        return [*self._repeats.get(name, ()), self._index[name]] if name in self._index else []

    def _search(self, name: str) -> list[int]:
        """Look for the name's bytes, which spares decoding all the others."""
        found, raw, at = [], name.encode(), 0
        while (at := self.data.find(raw, at + 1)) >= 0:
            index = bisect_left(self.starts, at - CENTRAL.size)
            if index == len(self.starts):
                break
            if self.starts[index] == at - CENTRAL.size and self.entry(index).name == name:
                found.append(index)
            at = max(at, self.starts[index] + CENTRAL.size - 1)
        return found

    def _find_starts(self) -> Sequence[int]:
        data, fixed, signature = self.data, CENTRAL.size, CENTRAL.signature
        starts, at, last = [], 0, len(data) - fixed
        while at <= last and data.startswith(signature, at):
            starts.append(at)
            name, extra, comment = _read_lengths(data, at)
            at += fixed + name + extra + comment
        return starts if at <= len(data) else starts[:-1]

    def _raw_column(self, field: str) -> list[int]:
        unpack, data = CENTRAL.pick(field).unpack_from, self.data
        return [unpack(data, start)[0] for start in self.starts]
