"""Batches of numbers at which a function's answer may jump: its thresholds, the ends of a format, and rounding ties.

Chance never gives a float that equals a constant, so nothing else tells `>` from `>=` there. Nor does the assembly
say which value its twin treats specially, if it has forgotten to.
"""

from __future__ import annotations

from itertools import product

import numpy as np

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.batches import Batch, dtype_of, meeting_conditions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from numpy.typing import NDArray

    from gotool.analysis.verify.inputs.code import Thresholds
    from gotool.analysis.verify.inputs.sweep import Input

    #: The bits of some numbers, as unsigned integers of their size. A table of one column stands for uniform rows.
    Bits = NDArray[np.unsignedinteger]
    #: Gives a table of numbers of a kind and a size. It may have a given number of columns.
    Source = Callable[[Kind, int, int], Bits]

#: Where rounding changes, and where the range of a narrower integer or of a 16-bit float ends.
_LANDMARKS = (0.5, 1.0, 127.5, 255.5, 32767.5, 65520.0, *(2.0**n for n in (-25, -14, 23, 31, 32, 52, 63, 64)))
_TIES = 128  # rows
_LARGEST_TIE = 8  # binary exponent
_CLOSEST = 12  # A near float differs from its threshold at least in this bit.
_LARGEST_NEAR = 2.0**23  # Beside larger floats, an answer of zero or infinity is put down to overflow.
_MOST_FIELDS = 16  # of an element that is varied
_NUMBERS = (Kind.INT, Kind.UINT, Kind.FLOAT)


class Boundaries:
    """Makes the batches that have the lengths of one input."""

    def __init__(self, template: Input, thresholds: Thresholds) -> None:
        self._template = template
        self._thresholds = thresholds
        self._random = np.random.default_rng(template.sweep.seed % 2**32)
        memories = template.memories.items()
        self._shapes = {name: shape for name, (shape, data) in memories if data and not shape.fields}
        variables, free = template.sweep.parameters.variables, template.sweep.solver.free
        self._scalars = [variables[name] for name in template.sweep.parameters.names if name in free]

    def near(self, count: int) -> Iterator[Batch]:
        """Floats that use all of their digits, and most of which are a little above or below a threshold."""

        def source(kind: Kind, size: int, columns: int) -> Bits:
            return self._near(size, (count if kind is Kind.FLOAT else 0, columns))

        template = self._template.changed(pattern=contents.MAGNITUDES)
        yield from self._batch(template, self._buffers(source), self._columns(source))

    def exact(self) -> Iterator[Batch]:
        """Each boundary and its two neighbours: in the buffers, and then in one scalar after the other."""
        template = self._template.changed(pattern=contents.BOUNDARIES)
        ones = {each.name: 1.0 for each in self._scalars if each.kind is Kind.FLOAT}  # A factor moves no threshold.
        yield from self._batch(template.with_variables(ones), self._buffers(self._exact), {})
        for name, column in self._columns(self._exact).items():
            yield from self._batch(template, {}, {name: column})

    def _buffers(self, source: Source) -> dict[str, list[tuple[int, Bits]]]:
        """For each buffer, the offset and the table of each number in an element.

        Each buffer is a row ahead of the one before it, so that a number meets its neighbour there.
        """
        found: dict[str, list[tuple[int, Bits]]] = {}
        for name, shape in self._shapes.items():
            element = shape.element
            count = shape.size(self._template.variables) // element.size
            for offset, kind, size in element.scalars if len(element.scalars) <= _MOST_FIELDS else ():
                if kind in _NUMBERS and len(table := source(kind, size, count)):
                    found.setdefault(name, []).append((offset, np.roll(table, len(found), axis=0)))
        return found

    def _columns(self, source: Source) -> dict[str, NDArray[np.generic]]:
        """The values of each scalar. A command can spell only one NaN, which the sweep has tried."""
        found = {}
        for each in self._scalars:
            if isinstance(each.kind, Kind) and each.kind in _NUMBERS and len(table := source(each.kind, each.size, 1)):
                found[each.name] = np.nan_to_num(table[:, 0].view(dtype_of(each)), posinf=np.inf, neginf=-np.inf)
        return found

    def _batch(
        self, template: Input, tables: dict[str, list[tuple[int, Bits]]], scalars: dict[str, NDArray[np.generic]]
    ) -> Iterator[Batch]:
        """The rows that meet the hints, if there are any. A shorter table is repeated."""
        lengths = [*(len(table) for each in tables.values() for _, table in each), *map(len, scalars.values())]
        if not (count := max(lengths, default=0)):
            return
        buffers = {}
        for name, (shape, data) in template.memories.items():
            rows = buffers[name] = np.tile(np.frombuffer(data, np.uint8), (count, 1))
            for offset, table in tables.get(name, ()):
                cells = np.resize(table, (count, table.shape[1]))[:, :, None].view(np.uint8)
                rows.reshape(count, -1, shape.element.size)[:, :, offset : offset + table.itemsize] = cells
            template.sweep.rules.apply(rows, shape, template.variables)
        if len(batch := meeting_conditions(Batch(template, count, buffers, scalars))):
            yield batch

    def _exact(self, kind: Kind, size: int, columns: int) -> Bits:
        if kind is not Kind.FLOAT:
            bits = 8 * size
            fitting = (each for each in self._thresholds.integers if -1 << bits - 1 <= each < 1 << bits)
            numbers = [(each + step) % (1 << bits) for each, step in product(fitting, (-1, 0, 1))]
            return np.array(numbers, f"<u{size}")[:, None]
        edges = np.concatenate([self._edges(size), self._nans(size)])
        return np.concatenate([edges[:, None].repeat(columns, axis=1), self._ties(size, columns)])

    def _centres(self, size: int) -> NDArray[np.floating]:
        """The thresholds that a float of some size can hold."""
        limits = np.finfo(f"<f{size}")
        fitting = (each for each in self._thresholds.floats if float(limits.tiny) <= each <= float(limits.max))
        return np.array(list(fitting), f"<f{size}")

    def _edges(self, size: int) -> Bits:
        limits = np.finfo(f"<f{size}")
        centres = np.array([*self._centres(size), *_LANDMARKS, limits.smallest_subnormal, limits.tiny, limits.max])
        bits = np.unique(centres.astype(f"<f{size}")).view(f"<u{size}")
        beside: Bits = np.stack([bits - 1, bits, bits + 1], axis=1).ravel()
        return np.concatenate([beside, beside | 1 << 8 * size - 1])

    def _nans(self, size: int) -> Bits:
        """The one that x86 makes, and two with every bit of the payload set.

        A 16-bit integer may be a float, and then code is free to keep those bits or to drop them.
        """
        has_halves = any(2 in each.element.widths for each in self._shapes.values())
        usual, sign = int(np.array(np.nan, f"<f{size}").view(f"<u{size}")), 1 << 8 * size - 1
        return np.array([] if has_halves else [usual | sign, sign - 1, 2 * sign - 1], f"<u{size}")

    def _ties(self, size: int, columns: int) -> Bits:
        """Floats whose last digit is a one at any place, so that some lie halfway for each coarser format or scale.

        A few are just above halfway. A row has one sign, so that its sum does not cancel.
        """
        random, shape = self._random, (_TIES, columns)
        digits = random.integers(1, np.finfo(f"<f{size}").nmant + 1, shape)
        odd = random.integers(1 << digits - 1, 1 << digits) | 1
        values = np.ldexp(odd, random.integers(-_LARGEST_TIE, _LARGEST_TIE + 1, shape) - digits)
        bits: Bits = (values * random.choice([1, -1], (_TIES, 1))).astype(f"<f{size}").view(f"<u{size}")
        return bits + (random.random(shape) < 1 / 8)

    def _near(self, size: int, shape: tuple[int, int]) -> Bits:
        if not shape[0]:
            return np.zeros(shape, f"<u{size}")
        random, centres = self._random, [each for each in self._centres(size) if each < _LARGEST_NEAR]
        steps = np.ldexp(random.uniform(-1, 1, shape), -random.integers(_CLOSEST, size=shape))
        values = random.choice([1.0, *centres], shape) * (1 + steps) * random.choice([1, -1], shape)
        bits: Bits = values.astype(f"<f{size}").view(f"<u{size}")
        bits |= 1  # A float whose last byte is zero would be taken for a round one.
        return bits
