"""Which inputs a function gets, and in which placements. The same code and hints always give the same ones."""

from __future__ import annotations

from itertools import count, cycle, islice, product
from random import Random

from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.contents import Filler
from gotool.analysis.verify.inputs.shapes import Builder, NotRun
from gotool.analysis.verify.inputs.solver import Solver
from gotool.runner.conditions import USUAL, Conditions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from gotool.analysis.verify.inputs.hints import Hints
    from gotool.analysis.verify.inputs.shapes import Parameters

    Call = tuple["Input", Conditions]

# How many placements an input gets.
BOTH_GUARDS, SHIFTED, EVERY_ALIGNMENT = range(3)

JUNK_SEEDS = range(1, 9)  #: enough that each flag is found both set and clear

_NARROWEST_LOOP, _WIDEST_LOOP = 32, 512
_LEAST_TOP = 260  # past what a byte can count
_LARGE = (511, 1025, 4096, 4131, 32799, 65603)
_MOST_CONSTANTS = 32
_LARGEST_CONSTANT = 1 << 20
_ALIGNED_LENGTHS = (1, 2, 3, 5, 8, 9, 15, 16, 17, 31, 33)
_MOST_SPARE_BYTES = 2048  # a gap is less than a page
_LEAST_INPUTS = 200
_MOST_COMBINATIONS = 250
_ROTATING = (
    contents.EXTREMES,
    contents.NEEDLE,
    contents.NEARLY_EQUAL,
    contents.TEXT,
    contents.EXTREMES,
    contents.CONSTANTS,
    contents.TWO_LETTERS,
    contents.EQUAL,
    contents.NEEDLE,
)


class Input:
    """The arguments of one call, apart from byte order and placement."""

    def __init__(self, sweep: Sweep, length: int, variables: dict[str, Any], pattern: str, seed: int) -> None:
        self.sweep = sweep
        self.length = length  #: the one that the sweep asked for
        self.variables = variables
        self.pattern = pattern
        self.seed = seed
        self.effort = BOTH_GUARDS
        self.constants = sweep.constants  #: what that pattern draws from
        self.zeroed: frozenset[str] = frozenset()  #: buffers that hold zeros, whatever the pattern
        self.nil = False  #: whether empty slices are nil
        self.copy: tuple[str, str] | None = None  #: a parameter, and the one whose contents it has
        self.in_place = False  #: whether those two are one buffer
        self._built: dict[bool, list[Any]] = {}
        self._sizes: dict[str, int] = {}

    def changed(self, **attributes: Any) -> Input:
        other = Input(self.sweep, self.length, self.variables, self.pattern, self.seed)
        vars(other).update(vars(self), _built={}, **attributes)
        return other

    def with_variables(self, variables: dict[str, Any]) -> Input:
        return self.changed(variables=self.variables | variables)

    def arguments(self, big_endian: bool) -> list[Any]:
        """Not to be changed: a call takes a copy."""
        if big_endian not in self._built:
            self._built[big_endian] = self._build(big_endian)
        return self._built[big_endian]

    def forget(self) -> None:
        """Free the buffers, which can be built again."""
        self._built = {}

    @property
    def sizes(self) -> dict[str, int]:
        """The bytes of each buffer."""
        if not self._built:
            self.arguments(False)
        return self._sizes

    @property
    def weight(self) -> int:
        """The bytes of the buffers whose length varies."""
        variables = self.sweep.parameters.variables
        return sum(value * variables[name].size for name, value in self.variables.items() if variables[name].is_length)

    def _build(self, big_endian: bool) -> list[Any]:
        sweep, parameters = self.sweep, self.sweep.parameters
        needle = self.variables[sweep.needle] if sweep.needle else self.seed % 256
        filler = Filler(self.pattern, needle, self.constants)
        builder = Builder(self.variables, filler, self.seed, self.zeroed, big_endian)
        built = {
            name: shape.build(builder, name) for name, shape in zip(parameters.names, parameters.shapes, strict=True)
        }
        if self.nil:
            built |= {name: None for name in parameters.slices if name in built and not built[name]}
        if self.copy:
            built[self.copy[0]] = built[self.copy[1]]
        self._sizes = builder.sizes
        return list(built.values())


class Sweep:
    def __init__(self, parameters: Parameters, hints: Hints, constants: Sequence[int], seed: int) -> None:
        """`constants` are the numbers in the function's code, on all of its targets."""
        self.parameters = parameters
        self.hints = hints
        self.constants = constants
        self.solver = Solver(parameters, hints.requirements, constants)
        integers = [each for each in parameters.variables.values() if each.is_integer]
        #: The scalar that a search is most likely to look for.
        self.needle = min(integers, key=lambda variable: variable.size).name if integers else None
        strides = [abs(number) for number in constants if not number % 8 and abs(number) <= _WIDEST_LOOP]
        self._dense = 2 * max(_NARROWEST_LOOP, *strides, 0) + 2  # two rounds of the widest loop, with each tail
        self.top = max(2 * self._dense, _LEAST_TOP)  #: every length up to this is tried
        self._seed = seed
        self.landmarks = self._lengths_in_code()  #: those next to a number in the code

    def input(self, length: int, pattern: str, variant: int = 0, effort: int = BOTH_GUARDS) -> Input | None:
        """None if the requirements rule the length out."""
        seed = hash((self._seed, length, variant)) & 0xFFFF_FFFF
        variables = self.solver.solve(length, Random(seed), equal=not variant)
        if variables is None:
            return None
        made = Input(self, length, variables, pattern, seed)
        made.effort = effort
        return made

    def resized(self, given: Input, length: int) -> Input | None:
        """The same input at another length."""
        variables = self.solver.solve(length, Random(given.seed), equal=True)
        if variables is None:
            return None
        return given.changed(
            length=length, variables=variables | {name: given.variables[name] for name in self.solver.free}
        )

    def inputs(self) -> list[Input]:
        """The smallest first. Raises `NotRun`."""
        found = [each for each in (self._by_length() if self.solver.has_length else ()) if each]
        lengths = sorted({each.length for each in found})[:8] or [0]
        found += self._by_scalars(lengths)
        found += self._by_constants(lengths)
        if not found:
            raise NotRun("no input that verify tried meets its requirements")
        if self.parameters.slices and not found[0].length:
            found.append(found[0].changed(nil=True))
        return sorted(found, key=lambda each: each.weight)

    def _by_length(self) -> Iterator[Input | None]:
        special = sorted(self.landmarks | self._lengths_in_hints())
        aligned = {*_ALIGNED_LENGTHS, self._dense - 1, *[length for length in special if length <= self.top][-6:]}
        patterns = cycle(_ROTATING)
        for length in sorted({*range(self.top + 1), *_LARGE, *special}):
            if length <= self._dense or (length in special and length <= _LARGE[1]):
                yield self.input(length, contents.RANDOM, 0, EVERY_ALIGNMENT if length in aligned else SHIFTED)
                yield self.input(length, contents.ZEROS, 1)
                yield self.input(length, contents.ONES if length % 3 == 1 else next(patterns), 2)
            elif length <= self.top:
                yield self.input(length, (contents.RANDOM, contents.ZEROS, contents.ONES)[length % 3])
            else:
                yield self.input(length, contents.RANDOM)
                yield self.input(length, contents.ONES, 1)

    def _lengths_in_code(self) -> set[int]:
        sizes = {1, *(each.size or 1 for each in self.parameters.variables.values() if each.is_length)}
        numbers = {abs(number) // size for number in self.constants for size in sizes if not number % size}
        numbers = {number for number in numbers if 2 < number <= _LARGEST_CONSTANT}
        chosen = sorted(numbers, key=lambda number: (number <= self._dense, number))[:_MOST_CONSTANTS]
        return {number + step for number in chosen for step in ((-1, 0, 1) if number > self._dense else (0,))}

    def _lengths_in_hints(self) -> set[int]:
        """Those that the requirements are likely to allow."""
        lengths: set[int] = set()
        for number in self.solver.constants:
            if isinstance(number, int) and 1 < number <= _LARGEST_CONSTANT:
                lengths.update(range(number, min(9 * number, _LARGEST_CONSTANT) + 1, number), (number - 1, number + 1))
                lengths.update(large + -large % number for large in _LARGE)
        return lengths

    def _by_scalars(self, lengths: list[int]) -> Iterator[Input]:
        """Each edge value of each scalar, then their combinations, then more until there are enough inputs."""
        solver = self.solver
        wanted = [{name: edge} for name in solver.free for edge in solver.edges[name]][: 2 * _MOST_COMBINATIONS]
        if len(solver.free) > 1:
            width = max(int(_MOST_COMBINATIONS ** (1 / len(solver.free))), 2)
            combinations = product(*(solver.edges[name][:width] for name in solver.free))
            wanted[:0] = [
                dict(zip(solver.free, each, strict=True)) for each in islice(combinations, _MOST_COMBINATIONS)
            ]
        if self.hints.requirements or not solver.has_length:
            wanted += [{}] * (_LEAST_INPUTS if self.parameters.names else len(JUNK_SEEDS))
        patterns = cycle((contents.RANDOM, contents.ZEROS, contents.ONES, contents.RANDOM, *_ROTATING))
        for variant, scalars, length in zip(count(3), wanted, cycle(lengths[1:] or lengths)):
            effort = EVERY_ALIGNMENT if variant == 3 else SHIFTED if not variant % 4 else BOTH_GUARDS
            if made := self.input(length, next(patterns), variant, effort):
                made.variables.update(scalars)
                yield made

    def _by_constants(self, lengths: list[int]) -> Iterator[Input]:
        """Buffers full of a number that the code may compare their elements with, by subtracting or adding it."""
        numbers = sorted({sign * number for number in self.constants for sign in (1, -1) if abs(number) > 1}, key=abs)
        for length in {*lengths[:2][-1:], self._dense - 1 if self.solver.has_length else 0}:
            if (made := self.input(length, contents.CONSTANTS)) and made.sizes:
                yield from (made.changed(constants=[number]) for number in numbers[: 2 * _MOST_CONSTANTS])

    def placements(self, given: Input) -> list[Conditions]:
        """The first is the usual one, with which the others are compared."""
        names = list(given.sizes)
        junk = [JUNK_SEEDS[(given.seed + n) % len(JUNK_SEEDS)] for n in range(2)]
        found = [USUAL, Conditions(guard="start" if names else "end", junk=junk[0])]
        if given.effort == BOTH_GUARDS or not names:
            return found
        random = Random(given.seed)
        # One of several buffers stays at its guard, while the others' alignment changes.
        flush = names[given.length % len(names)] if len(names) > 1 else None
        gaps = {name: random.randrange(1, 64) for name in names if name != flush}
        found.append(Conditions(guard=random.choice(("end", "end", "start")), gaps=gaps, junk=junk[1]))
        if given.effort == EVERY_ALIGNMENT:
            found += self._alignments(given, names)
        return found

    def _alignments(self, given: Input, names: list[str]) -> Iterator[Conditions]:
        variables = self.parameters.variables.values()
        step = min((each.size & -each.size or 1 for each in variables if each.is_length), default=1)
        junk = cycle(JUNK_SEEDS)
        for gap in range(step, 64 if given.length == self._dense - 1 else 16, step):
            moved = names if gap % 3 or given.length % 2 else names[gap % len(names) :][:1]
            yield Conditions(guard="start", gaps=dict.fromkeys(moved, gap), junk=next(junk))
        if self.parameters.slices and not self.hints.mentions_capacity:
            room = max(each.size for each in variables if each.is_length)
            if room <= _MOST_SPARE_BYTES:
                yield Conditions(gaps=dict.fromkeys(names, room), spare=1)
