"""Makes the contents of buffers meet the hints that speak of all their elements: `modulus`, and `a[i] < 7`.

Drawing contents until they happen to comply would seldom end, so what does not comply is replaced. What does comply is
left alone, which keeps the patterns, and lets a shrunk or a varied input pass through here again. A buffer is a row of
little-endian bytes, and a batch has many rows.
"""

from __future__ import annotations

from random import Random

import numpy as np

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.solver import edge_values, random_value, tipping_points

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from numpy.typing import NDArray

    from gotool.analysis.verify.inputs.expressions import Expression
    from gotool.analysis.verify.inputs.hints import Hints, Modulus
    from gotool.analysis.verify.inputs.shapes import Memory, Place, Variable

    Rows = NDArray[np.uint8]

_SAMPLES = 150
_FEWEST_FLOATS = 4


def cells(rows: Rows, place: Place) -> Rows:
    """A view of the bytes at a place, by row and by value."""
    shape = len(rows), place.count_in(rows.shape[1]), place.layout.size
    return np.lib.stride_tricks.as_strided(rows[:, place.offset :], shape, (rows.strides[0], place.stride, 1))


def limbs_of(modulus: Modulus, width: int) -> list[int]:
    """The words of a modulus, the least significant first. A number of several words fills whole 64-bit ones."""
    size = -(-(modulus.value - 1).bit_length() // 8)
    unit = 8 if size > 8 and not modulus.big_endian else width
    return [modulus.value >> 8 * at & (1 << 8 * width) - 1 for at in range(0, size + -size % unit, width)]


class Rules:
    def __init__(self, hints: Hints, seed: int) -> None:
        self._conditions = hints.elementwise
        self._seed = seed
        self._allowed: dict[object, tuple[NDArray[Any], NDArray[Any]]] = {}

    def can_hold(self, memory: Memory, variables: Mapping[str, Any]) -> bool:
        """Whether any contents comply, given the other variables."""
        size = memory.size(variables)
        needed = ((place, each) for place, each in memory.elementwise if place.count_in(size))
        return all(len(self._values(place, each, variables)[1]) for place, each in needed)

    def apply(self, rows: Rows, memory: Memory, variables: Mapping[str, Any]) -> None:
        for place, variable in memory.elementwise:
            kept, substitutes = self._values(place, variable, variables)
            if (view := cells(rows, place)).size and len(substitutes):
                bits = view.copy().view(kept.dtype)
                chosen = np.where(bits == np.iinfo(kept.dtype).max, -1, _spread(bits) % len(substitutes))
                view[:] = np.where(np.isin(bits, kept), bits, substitutes[chosen]).view(np.uint8)
        for place, modulus in memory.moduli:
            _reduce_place(rows, place, modulus)

    def _values(
        self, place: Place, variable: Variable, variables: Mapping[str, Any]
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """The bits of some values that comply, and of those among them to put in for others, in ascending order."""
        conditions = self._conditions[variable.name]
        others = {name: variables[name] for each in conditions for name in each.names if name != variable.name}
        if (key := (variable.name, *others.values())) not in self._allowed:

            def complying(values: Iterable[Any]) -> NDArray[Any]:
                passed = [v for v in values if all(each.holds(others | {variable.name: v}) for each in conditions)]
                numbers = np.array(passed, f"<{contents.format_of(place.layout)}")
                return np.unique(numbers).view(f"<u{variable.size}")

            random = Random(self._seed)
            kept = substitutes = complying(_likely_values(variable, conditions, others, random))
            if variable.kind is Kind.FLOAT:
                grid = complying(contents.exact_float(contents.RANDOM, variable.size, random) for _ in range(_SAMPLES))
                kept, substitutes = np.concatenate([kept, grid]), grid if len(grid) >= _FEWEST_FLOATS else kept
            self._allowed[key] = kept, substitutes
        return self._allowed[key]


def _spread(bits: NDArray[Any]) -> NDArray[np.int64]:
    """A hash of each value, which depends on all of its bits."""
    return (bits.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)).astype(np.int64)


def _likely_values(
    variable: Variable, conditions: Sequence[Expression], others: dict[str, Any], random: Random
) -> Iterable[Any]:
    if variable.is_integer and variable.size <= (1 if others else 2):
        return range(variable.low, variable.high + 1)
    numbers = [number for each in conditions for number in each.constants]
    comparisons = [comparison for each in conditions for comparison in each.comparisons]
    numbers += [point for each in comparisons for point in tipping_points(each, variable.name, others)]
    values = [*edge_values(variable, ()), *(random_value(variable, random) for _ in range(_SAMPLES))]
    if variable.kind is Kind.FLOAT:
        ends = [number for number in (0, *numbers, *others.values()) if abs(number) < 1e38]
        between = (random.uniform(random.choice(ends), random.choice(ends)) for _ in range(_SAMPLES))
        return [*values, *np.array([*ends, *between], f"f{variable.size}").tolist()]
    bounds = [0, *map(int, numbers)]
    values += [bound + step for bound in bounds for step in (-1, 0, 1)]
    values += [random.randint(*sorted(random.choices(bounds, k=2))) for _ in range(2 * _SAMPLES)]
    values += [value - value % bound for value in values[-_SAMPLES:] for bound in bounds[:4] if bound > 1]
    return [value for value in values if variable.low <= value <= (variable.high if variable.is_integer else 1)]


def _reduce_place(rows: Rows, place: Place, modulus: Modulus) -> None:
    width = min(contents.Element(place.layout).widths)
    limbs = limbs_of(modulus, width)
    is_contiguous = place.count is None and place.stride == place.layout.size
    view = rows[:, None, place.offset :] if is_contiguous else cells(rows, place)
    if not is_contiguous:  # A 521-bit number may have 66 bytes, with no room for the rest of its last word.
        limbs = limbs[: place.layout.size // width]
    view = view[:, :, : view.shape[2] - view.shape[2] % (width * len(limbs))]
    if view.size and modulus.value < 1 << 8 * width * len(limbs):
        numbers = view.copy().view(f"<u{width}").reshape(-1, len(limbs))
        _reduce(numbers[:, ::-1] if modulus.big_endian else numbers, np.array(limbs, numbers.dtype))
        view[:] = numbers.view(np.uint8).reshape(view.shape)


def _reduce(numbers: NDArray[Any], modulus: NDArray[Any]) -> None:
    """Bring each row below the modulus, changing as few words as that takes. All ones become the modulus less one."""
    top, most = int(np.flatnonzero(modulus)[-1]), np.iinfo(numbers.dtype).max
    numbers[:, top + 1 :] = 0
    if modulus[top] != most:  # Random words stay evenly spread, where the top word of the modulus is small.
        highest = numbers[:, top]
        highest[:] = np.where(highest == most, modulus[top], highest % (modulus[top] + 1))
    is_level = np.ones(len(numbers), bool)  # Whether a number equals the modulus in all words so far.
    lowest = int(np.flatnonzero(modulus)[0])
    for at in range(top, lowest - 1, -1):
        bound = modulus[at] - (at == lowest)
        numbers[is_level, at] = np.minimum(numbers[is_level, at], bound)
        is_level &= numbers[:, at] == bound
