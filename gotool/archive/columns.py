"""A large central directory, read with numpy. Anything unusual is left to the plain reader."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gotool.archive.directory import Directory
from gotool.archive.records import CENTRAL, UNICODE_PATH, UTF8_NAME

_BLOCK = 1 << 19  # small enough to stay in the processor's cache


def _at_every_byte(buffer: bytes | NDArray[np.uint8], code: str, offset: int = 0) -> NDArray[Any]:
    """A view whose item i is the value at byte `offset + i`, so that indexing gathers unaligned fields."""
    dtype = np.dtype(code)
    count = len(buffer) - offset - dtype.itemsize + 1
    return np.ndarray((count,), dtype, buffer, offset, (1,))


class ArrayDirectory(Directory):
    """`data` must be at least one record long."""

    _starts: NDArray[np.intp]

    def _field(self, name: str) -> NDArray[Any]:
        return _at_every_byte(self.data, "<" + CENTRAL.codes[name], CENTRAL.offsets[name])[self._starts]

    def _find_starts(self) -> Sequence[int]:
        """Find every signature, then prove the chain by the length fields, since a name may hold a signature too."""
        seconds = np.frombuffer(self.data, np.uint8)[1 : len(self.data) - CENTRAL.size + 2]
        words, signature = _at_every_byte(self.data, "<I"), int.from_bytes(CENTRAL.signature, "little")
        blocks = []
        for at in range(0, len(seconds), _BLOCK):
            candidates = np.flatnonzero(seconds[at : at + _BLOCK] == CENTRAL.signature[1]) + at
            blocks.append(candidates[words[candidates] == signature])
        if not self._adopt(np.concatenate(blocks)):
            self._adopt(np.array(super()._find_starts(), np.intp))
        return self._starts.data

    def _adopt(self, starts: NDArray[np.intp]) -> bool:
        """Take these for the records, and say whether each begins where the last one ended."""
        self._starts = starts
        # The three lengths lie side by side, and each pass over the records costs as much whatever it fetches.
        lengths = _at_every_byte(self.data, "V8", CENTRAL.offsets["name_length"])[starts].view("<u2")
        self._name_lengths, self._extra_lengths, comment_lengths = lengths[0::4], lengths[1::4], lengths[2::4]
        ends = starts + CENTRAL.size
        for each in (self._name_lengths, self._extra_lengths, comment_lengths):
            ends += each
        return bool(len(starts) and starts[0] == 0 and ends[-1] <= len(self.data) and (ends[:-1] == starts[1:]).all())

    def _raw_column(self, field: str) -> list[int]:
        values: list[int] = self._field(field).tolist()
        return values

    def _names(self, batch: slice) -> list[str]:
        names = self._utf8_names(self._starts[batch] + CENTRAL.size, self._name_lengths[batch])
        if names is None:
            return super()._names(batch)
        for index in self._with_unicode_path(batch):
            names[index] = self.entry(batch.start + index).name
        return names

    def _utf8_names(self, starts: NDArray[np.intp], lengths: NDArray[np.uint16]) -> list[str] | None:
        """Copy the names, all of one length at a time, into one text with NULs between them, and split that."""
        ends = np.cumsum(lengths, dtype=np.intp) + np.arange(len(lengths))
        joined = np.zeros(ends[-1], np.uint8)
        order = np.argsort(lengths, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
            if length := int(lengths[group[0]]):
                code = f"V{length}"
                _at_every_byte(joined, code)[ends[group] - length] = _at_every_byte(self.data, code)[starts[group]]
        try:
            names = str(joined.data, "utf-8").split("\0")
        except UnicodeDecodeError:
            return None
        return names if len(names) == len(lengths) else None

    def _with_unicode_path(self, batch: slice) -> list[int]:
        """The places in a batch of the entries with that block. All their extra fields are walked in step."""
        starts, extra_lengths = self._starts[batch], self._extra_lengths[batch]
        if not extra_lengths.any():
            return []
        halfwords, found = _at_every_byte(self.data, "<H"), []
        indices = np.flatnonzero(halfwords[starts + CENTRAL.offsets["flags"]] & UTF8_NAME == 0)
        at = (starts + CENTRAL.size + self._name_lengths[batch])[indices]
        ends = at + extra_lengths[indices]
        while (more := at + 4 <= ends).any():
            if not more.all():
                indices, at, ends = indices[more], at[more], ends[more]
            found += indices[halfwords[at] == UNICODE_PATH].tolist()
            at += halfwords[at + 2]
            at += 4
        return found
