"""Chooses values for an input's variables that meet the hints' requirements.

Slices share one length, which the sweep gives, unless a requirement sets one of them apart. The other variables
that requirements mention are found by a short search among likely values: those at which a comparison tips over.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from random import Random
from struct import pack, unpack

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs.parameters import USUAL_ITEMS
from gotool.analysis.verify.inputs.shapes import MAX_BYTES, Extent, Variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping, Sequence
    from typing import Any

    from gotool.analysis.verify.inputs.expressions import Comparison, Expression
    from gotool.analysis.verify.inputs.parameters import Parameters

_MOST_STEPS = 400  # of one search
_SAMPLED_LENGTHS = 1025
_POWERS = (3, 4, 5, 6, 7, 8, 15, 16, 31, 32, 52, 53, 62, 63)
_FLOATS = (0.0, 1.0, -1.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 0.49999999999999994, math.inf, -math.inf, math.nan)
_FLOAT_EXPONENTS = {4: (-149, -126, 23, 24, 31, 32, 63, 64, 127), 8: (-1074, -1022, 31, 32, 52, 53, 63, 64, 1023)}


def edge_values(variable: Variable, constants: Sequence[int]) -> list[Any]:
    """The values at which a scalar's code is most likely to go wrong, the likeliest first."""
    if variable.kind is Kind.BOOL:
        return [False, True]
    if variable.kind is Kind.COMPLEX:
        parts = edge_values(Variable(variable.name, Kind.FLOAT, variable.size // 2), constants)
        pairs = (pair for part in parts for pair in ((part, 0.0), (1.0, part), (part, part)))
        return [0j, 1 + 0j, 1j, -1.5 + 2j, 3 - 0.25j, *(complex(*pair) for pair in pairs)]
    if variable.kind is Kind.FLOAT:
        powers = [sign * 2.0**exponent for exponent in _FLOAT_EXPONENTS[variable.size] for sign in (1, -1)]
        return [_rounded(number, variable) for number in (*_FLOATS, *powers)]
    low, high = variable.low, variable.high
    span = high - low + 1
    first = [0, 1, -1, span // 2, span // 2 - 1, 2, -2]
    numbers = (*constants, *(-number for number in constants if number < 0), *(1 << power for power in _POWERS))
    near = [number + step for number in numbers for step in (0, -1, 1)]
    return list(dict.fromkeys((number - low) % span + low for number in (*first, *near)))


def random_value(variable: Variable, random: Random) -> Any:
    if variable.kind is Kind.BOOL:
        return random.random() < 0.5
    if variable.kind is Kind.COMPLEX:
        return complex(random.randrange(-99, 100) / 4, random.randrange(-99, 100) / 4)
    if variable.kind is Kind.FLOAT:
        return _rounded(random.uniform(-1, 1) * 2.0 ** random.choice((0, 3, 10, random.randrange(-60, 60))), variable)
    bits = 8 * variable.size
    return (random.getrandbits(random.choice((bits, bits, 7))) - variable.low) % (1 << bits) + variable.low


def _rounded(number: float, variable: Variable) -> float:
    """What a float32 can hold."""
    return float(unpack("f", pack("f", number))[0]) if variable.size == 4 else number


class Solver:
    def __init__(
        self,
        parameters: Parameters,
        requirements: Sequence[Expression],
        constants: Sequence[int],
        bounds: Collection[str] = (),
    ) -> None:
        """`constants` are those of the function's code. `bounds` are variables that other conditions depend on."""
        variables = self._variables = parameters.variables
        self._requirements = requirements
        self.bounds = set(bounds)
        self._numbers: dict[str, list[int]] = {}
        self._comparisons = [each for requirement in requirements for each in requirement.comparisons]
        #: The numbers in the requirements.
        self.constants = sorted({number for requirement in requirements for number in requirement.constants})
        self.edges = {name: edge_values(each, constants) for name, each in variables.items() if not each.is_length}
        self._enumerated = {name: values for name, (_, values) in parameters.enumerations.items()}
        self.edges |= {name: [*dict.fromkeys(each + self.edges[name])] for name, each in self._enumerated.items()}
        mentioned = {name for requirement in requirements for name in requirement.names}
        apart = {name for comparison in self._comparisons if (name := self._set_apart(comparison))}
        #: Lengths, and the scalars that are compared with one.
        self._sizes = {
            name
            for comparison in self._comparisons
            if any(variables[name].is_length for name in comparison.names)
            for name in comparison.names
        }
        #: The variables that have the sweep's length.
        self.common = [name for name, each in variables.items() if each.kind is Extent.SLICE and name not in apart]
        self.common = self.common or self._leader()
        #: The scalars that may have any value.
        self.free = [name for name in self.edges if name not in mentioned and name not in bounds]
        self._single = [
            name for name, each in variables.items() if each.kind is Extent.POINTER and name not in mentioned
        ]
        self._items = [name for name, each in variables.items() if each.kind is Extent.ITEMS and name not in mentioned]
        #: The variables that must have one of a few values, whatever the others have.
        self.listed = {name: values for name in variables if name not in self.common and (values := self._listed(name))}
        given = {*self.common, *self.free, *self._single, *self._items, *self.listed}
        self._order = self._in_solving_order([name for name in variables if name not in given], given)
        self._due = [self._decided_by({*given, *self._order[:n]}) for n in range(len(self._order) + 1)]

    @property
    def has_length(self) -> bool:
        """Whether the sweep's length makes any difference."""
        return bool(self.common or self._items)

    def solve(self, length: int, seed: int, equal: bool, own: Mapping[str, int] | None = None) -> dict[str, Any] | None:
        """Values that meet the requirements, or None if the search finds none.

        With `equal`, other lengths and counts are the common length too, where they may be. `own` has the variables of
        `common` that are to have another length.
        """
        values: dict[str, Any] = dict.fromkeys(self.common, length) | dict.fromkeys(self._single, 1)
        values |= own or {}
        if any(values[name] > self._variables[name].high for name in self.common):
            return None
        for name in self._items:
            values[name] = length % (self._variables[name].high + 1)
        if not (self.free or self.listed or self._order):  # Seeding a generator takes longer than all the rest.
            return values if all(requirement.holds(values) for requirement in self._requirements) else None
        random = Random(seed)
        for name in self.free:
            values[name] = self._any_value(name, random)
        for name, choices in self.listed.items():
            values[name] = length if equal and length in choices else random.choice(choices)
        steps = iter(range(_MOST_STEPS))
        return values if self._search(0, values, length, random, equal, steps) else None

    def admits(self, values: dict[str, Any]) -> bool:
        sizes_fit = all(0 <= values[name] <= MAX_BYTES for name in self._sizes)
        return sizes_fit and all(requirement.holds(values) for requirement in self._requirements)

    def _any_value(self, name: str, random: Random) -> Any:
        edges, draw = self.edges[name], random.random()
        if draw > 0.1 and name in self._enumerated:
            return random.choice(self._enumerated[name])
        if draw < 0.4:
            return random_value(self._variables[name], random)
        return random.choice(edges[:5] if draw < 0.7 else edges)

    def _listed(self, name: str) -> list[int]:
        """The values of a variable, if all that mentions it is like `len(key) == 16 || len(key) == 32`."""
        variable, ours = self._variables[name], [each for each in self._requirements if name in each.names]
        tests = [each for requirement in ours for each in requirement.comparisons]
        is_list = all(each.op == "==" and each.left.is_variable and not each.right.names for each in tests)
        is_alone = sum(len(each.names) for each in ours) == len(tests) and all({*each.names} == {name} for each in ours)
        if not (tests and is_list and is_alone and (variable.is_integer or variable.is_length)):
            return []
        numbers = sorted({int(each.right.evaluate({})) for each in tests})
        allowed = [each for each in (*numbers, numbers[-1] + 1) if all(one.holds({name: each}) for one in ours)]
        return [] if numbers[-1] + 1 in allowed else [each for each in allowed if variable.low <= each <= variable.high]

    def _set_apart(self, comparison: Comparison) -> str | None:
        """The slice to which a comparison gives a length of its own: `len(key) == 32`, `len(dst) >= len(src)`."""
        slices = [name for name in comparison.names if self._variables[name].kind is Extent.SLICE]
        if len(slices) > 1:
            return slices[0]
        sides = (side.names[0] for side in (comparison.left, comparison.right) if side.is_variable)
        return slices[0] if slices and comparison.op == "==" and slices[0] in sides else None

    def _leader(self) -> list[str]:
        """The size that follows the sweep's length when no slice does: the one that may have the most values."""
        pinned = {name for each in self._comparisons if each.op == "==" for name in each.left.names[:1]}
        sizes = [each for name, each in self._variables.items() if name in self._sizes]
        names = [
            each.name for each in sizes if each.is_integer or (each.kind is Extent.SLICE and each.name not in pinned)
        ]

        def freedom(name: str) -> int:
            requirements = self._decided_by({name})
            return sum(all(each.holds({name: value}) for each in requirements) for value in range(_SAMPLED_LENGTHS))

        return [max(names, key=freedom)] if names else []

    def _in_solving_order(self, pending: list[str], given: set[str]) -> list[str]:
        order: list[str] = []

        def difficulty(name: str) -> tuple[bool, bool, bool]:
            known = {name, *given, *order}
            ours = [(each.op, known.issuperset(each.names)) for each in self._comparisons if name in each.names]
            return ("==", True) not in ours, not all(ready for _, ready in ours), self._variables[name].is_length

        while pending:
            order.append(min(pending, key=difficulty))
            pending.remove(order[-1])
        return order

    def _decided_by(self, names: set[str]) -> list[Expression]:
        return [requirement for requirement in self._requirements if names.issuperset(requirement.names)]

    def _search(
        self, depth: int, values: dict[str, Any], length: int, random: Random, equal: bool, steps: Iterator[int]
    ) -> bool:
        if not all(requirement.holds(values) for requirement in self._due[depth]):
            return False
        if depth == len(self._order):
            return True
        variable = self._variables[self._order[depth]]
        for value in self._candidates(variable, values, length, random, equal):
            if next(steps, None) is None:
                break
            values[variable.name] = value
            if self._search(depth + 1, values, length, random, equal, steps):
                return True
        values.pop(variable.name, None)
        return False

    def _candidates(
        self, variable: Variable, values: dict[str, Any], length: int, random: Random, equal: bool
    ) -> Iterator[Any]:
        name = variable.name
        if variable.kind in (Kind.BOOL, Kind.COMPLEX, Kind.FLOAT):
            finite = [number for number in self.constants if variable.kind is Kind.FLOAT and abs(number) < 1e38]
            bounds = finite or [0.0]
            between = [_rounded(random.uniform(bounds[0], bounds[-1]), variable), random.choice(bounds)]
            others = [self._any_value(name, random) for _ in range(12)]
            yield from [*others[:1], *between, *others[1:]] if variable.kind is Kind.FLOAT else others
            return
        is_size = name in self._sizes
        low, high = (0, min(variable.high, MAX_BYTES)) if is_size else (variable.low, variable.high)
        is_count = variable.kind is Extent.ITEMS  # Each of those elements takes a buffer of its own.
        length = length % (USUAL_ITEMS + 1) if is_count else length
        if is_size and equal and length <= high:
            yield length
        numbers = self._numbers_beside(name)
        tipping = [point for each in self._comparisons for point in tipping_points(each, name, values)]
        near = [number + step for number in (*tipping, *numbers) for step in (0, -1, 1)]
        spread = [random.randint(numbers[0], numbers[-1]) for _ in range(4)]
        if is_size:
            spread += [random.randint(0, length), length + random.randrange(4 if is_count else 64)]
            spread += [length + -length % number for number in numbers if number > 0]
        else:
            spread += [self._any_value(name, random) for _ in range(6)]
            spread += [random.randrange(64) * number for number in numbers]
            spread += [random.randint(min(numbers[0], 0), max(numbers[-1], 0)) for _ in range(3)]
        likely = [number for number in dict.fromkeys(near + spread) if low <= number <= high]
        random.shuffle(likely)
        exact = [point for point in tipping if low <= point <= high] if variable.is_length and equal else []
        yield from dict.fromkeys(exact + likely)

    def _numbers_beside(self, name: str) -> list[int]:
        """The constants of the requirements that mention a variable, in ascending order."""
        if name not in self._numbers:
            ours = {number for each in self._requirements if name in each.names for number in each.constants}
            self._numbers[name] = sorted(int(number) for number in ours if math.isfinite(number)) or [0]
        return self._numbers[name]


def tipping_points(comparison: Comparison, name: str, values: dict[str, Any]) -> list[int]:
    """Where the two sides meet as one variable grows, if the others have their values."""
    if name not in comparison.names or any(other not in values for other in comparison.names if other != name):
        return []
    left, right, trial = comparison.left, comparison.right, dict(values)

    def excess(value: int) -> Any:
        trial[name] = value
        return left.evaluate(trial) - right.evaluate(trial)

    try:
        if left.is_variable and left.names == [name] and name not in right.names:
            return [int(right.evaluate(values))]
        if right.is_variable and right.names == [name] and name not in left.names:
            return [int(left.evaluate(values))]
        sign = 1 if excess(MAX_BYTES) >= excess(0) else -1
        return [bisect_left(range(MAX_BYTES), 0, key=lambda value: sign * excess(value))]
    except (ArithmeticError, ValueError):
        return []
