"""What the calls that Go code makes to one assembly function have in common."""

from __future__ import annotations

from itertools import permutations, product
from math import gcd
from operator import itemgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
    from typing import Any

    Call = tuple[dict[str, int], dict[str, int]]  # Its lengths, such as `len(p)`, and its integers.

_FEW_VALUES = 4
_TELLING_COUNTS = 3
_MOST_DIMENSIONS = 9
#: The elements that a sliding window needs, a matrix, and rows with a stride; each with the number of its dimensions.
_EXTENTS: tuple[tuple[Callable[..., int], int], ...] = (
    (lambda outputs, width: outputs + width - 1, 2),
    (lambda rows, columns: rows * columns, 2),
    (lambda rows, stride, columns: (rows - 1) * stride + columns, 3),
)


class Passed:
    """The range and the step of each length and integer, and what each length is never less than."""

    def __init__(self, calls: Iterable[Call], pieces: Collection[tuple[str, int]]) -> None:
        """`pieces` are the lengths, each with its value, into which all callers cut a slice that is longer."""
        self._pieces = pieces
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
        #: Each length with another variable, and the factor by which it is at least that.
        self._bounds = [(a, b, 1) for a, b in pairs if all(row[a] >= row[b] for row in rows)]
        counted = product(self._lengths, kept[0][1] if kept else ())
        self._bounds += [(a, b, size) for a, b in counted if (size := _block_size(rows, a, b))]
        self._extents = [(name, *each) for name in self._lengths for each in _extents_of(rows, name)]

    def includes(self, variables: Mapping[str, Any]) -> bool:
        """Whether callers are likely to pass such lengths and integers. A length may go on, unless it is cut."""
        for name, values in self._ranges.items():
            value = variables.get(name, values.start)
            if name in self._choices and value not in self._choices[name]:
                return False
            is_longer = name in self._lengths and value > values[-1] and (name, values[-1]) not in self._pieces
            if value not in values and not (is_longer and not (value - values.start) % values.step):
                return False
        for name, extent, dimensions in self._extents:
            if variables.get(name, 0) < extent(*(variables.get(each, 0) for each in dimensions)):
                return False
        return all(variables.get(a, 0) >= factor * variables.get(b, 0) for a, b, factor in self._bounds)


def _extents_of(rows: Sequence[Mapping[str, int]], length: str) -> Iterator[tuple[Callable[..., int], Sequence[str]]]:
    """The formulas, each with its variables, that a length is never below, and that it equals for several shapes."""
    others = [name for name in rows[0] if name != length][:_MOST_DIMENSIONS]
    for extent, count in _EXTENTS:
        for names in permutations(others, count):
            shape_of = itemgetter(*names)
            if all(row[length] >= extent(*shape_of(row)) for row in rows):
                filling = {shape_of(row) for row in rows if row[length] == extent(*shape_of(row))}
                if sum(min(shape) > 1 for shape in filling) >= _TELLING_COUNTS:
                    yield extent, names


def _block_size(rows: Iterable[Mapping[str, int]], length: str, count: str) -> int:
    """If an integer counts blocks of a slice, how many elements each takes at least. Otherwise 0.

    The slice always has room for so many, and for several different counts it has no more.
    """
    sizes = {(row[length] // row[count], row[count]) for row in rows if row[count] > 0}
    least = min((size for size, _ in sizes), default=0)
    return least if sum(size == least for size, _ in sizes) >= _TELLING_COUNTS else 0
