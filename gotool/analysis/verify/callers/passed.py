"""What the calls that Go code makes to one assembly function have in common."""

from __future__ import annotations

from itertools import permutations
from math import gcd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    Call = tuple[dict[str, int], dict[str, int]]  # Its lengths, such as `len(p)`, and its integers.

_FEW_VALUES = 4


class Passed:
    """The range and the step of each length and integer, and which lengths are never less than others."""

    def __init__(self, calls: Iterable[Call]) -> None:
        kept = list(calls)
        rows = [lengths | integers for lengths, integers in kept]
        self._ranges: dict[str, range] = {}
        self._choices: dict[str, set[int]] = {}  # For those that have only a few values.
        for name in rows[0] if rows else ():
            values = {row[name] for row in rows}
            if len(values) <= _FEW_VALUES:
                self._choices[name] = values
            least = min(values)
            self._ranges[name] = range(least, max(values) + 1, gcd(*(value - least for value in values)) or 1)
        self._lengths = list(kept[0][0]) if kept else []
        pairs = permutations(self._lengths, 2)
        self._ordered = [(a, b) for a, b in pairs if all(row[a] >= row[b] for row in rows)]

    def includes(self, variables: Mapping[str, Any]) -> bool:
        """Whether callers are likely to pass such lengths and integers. A length that varies is taken to go on."""
        for name, values in self._ranges.items():
            value = variables.get(name, values.start)
            if name in self._choices and value not in self._choices[name]:
                return False
            is_longer = name in self._lengths and value > values[-1]
            if value not in values and not (is_longer and not (value - values.start) % values.step):
                return False
        return all(variables.get(a, 0) >= variables.get(b, 0) for a, b in self._ordered)
