"""Finds the few words of some kinds in a large program, with no step of Python for the others."""

from __future__ import annotations

from functools import cached_property
from itertools import accumulate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    #: The words that have one of some values under a mask.
    Pattern = tuple[int, Collection[int]]

_MARKS = b"\0" + b"\1" * 255


class Sieve:
    """Passes each word that fits one of up to eight patterns, and those others whose bytes each fit the same one."""

    def __init__(self, *patterns: Pattern) -> None:
        self._patterns = patterns

    @classmethod
    def of_top_bytes(cls, top_bytes: Iterable[int]) -> Sieve:
        return cls((0xFF00_0000, [each << 24 for each in top_bytes]))

    @cached_property
    def _tables(self) -> dict[int, bytearray]:
        """For each byte of a word that matters, and each value of that, a bit for each pattern that allows it."""
        tables = {place: bytearray(256) for place in range(4) for mask, _ in self._patterns if mask >> 8 * place & 0xFF}
        for place, table in tables.items():
            for bit, (mask, values) in enumerate(self._patterns):
                part, allowed = mask >> 8 * place & 0xFF, {each >> 8 * place & 0xFF for each in values}
                for byte in [byte for byte in range(256) if byte & part in allowed]:
                    table[byte] |= 1 << bit
        return tables

    def indexes(self, words: bytes) -> Iterable[int]:
        """Those of the little-endian words that pass."""
        fitting = -1
        for place, table in self._tables.items():
            fitting &= int.from_bytes(words[place::4].translate(table))
        marks = fitting.to_bytes(len(words) // 4).translate(_MARKS)
        steps = map(len, marks.replace(b"\1", b"\0\1").split(b"\1")[:-1])
        return [count - 1 for count in accumulate(steps)]
