"""Which inputs a function gets. The same code and hints always give the same ones."""

from __future__ import annotations

from functools import cached_property, partial
from itertools import count, cycle, islice, product
from random import Random

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.outliers import Outliers
from gotool.analysis.verify.inputs.parameters import MAX_BUFFERS
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.solver import Solver
from gotool.analysis.verify.inputs.sweep import BOTH_GUARDS, EVERY_ALIGNMENT, JUNK_SEEDS, LARGE, MOST_CONSTANTS, SHIFTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from gotool.analysis.verify.inputs.expressions import Expression
    from gotool.analysis.verify.inputs.sweep import Input, Sweep

    Values = Iterable[tuple[str, Any]]  # Some variables' names, each with its value.
    Plan = tuple[int, Callable[[], Input | None]]  # What is equal for inputs of like lengths, and how to make one.

_ALWAYS_SAMPLED = (128, 192, 4131)  # Whole blocks and usual sizes of numbers, and one past most thresholds.
_PRECISE_LENGTHS = (7, 31, 127)  # Each has every tail of the loops that are narrower.
_PRECISE_KINDS = (-101, -102, -103)
_MAGNITUDE_KINDS = (-111, -112, -113)
_MAGNITUDES = ((251, contents.MAGNITUDES), (251, contents.FULL_RANGE), (31, contents.MAGNITUDES))
_SAMPLED_FIRST = {*_ALWAYS_SAMPLED, *_PRECISE_KINDS, *_MAGNITUDE_KINDS}
_WHOLE_BLOCKS, _PATTERN_LENGTH = 64, 5
_ALIGNED_LENGTHS = (1, 2, 3, 5, 8, 9, 15, 16, 17, 31, 33)
_UNEQUAL_LENGTHS = (0, 1, 3, 8, 16, 17, 32, 33, 64, 67, 130)
_MOST_UNEQUAL = 400
_RATIOS, _SHORTER_LENGTHS = (2, 4, 8), (35, 64)
_FIRST_RATIO_KIND, _FIRST_OUTLIER_KIND = -200, -300
_UNEQUAL_KINDS = 64  # In a sample, they count as this many lengths.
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
    contents.UNICODE,
    contents.FLAWED,
    contents.RUNS,
    contents.DIGITS,
)


class Plans:
    """The inputs of one sweep. Each is only made if it is wanted."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep
        self._allowed: dict[int, bool] = {}
        needle = sweep.needle if sweep.needle in sweep.solver.free else None
        self._outliers = Outliers(sweep.parameters, needle) if sweep.may_scan and sweep.solver.has_length else None

    def inputs(self) -> list[Input]:
        """All inputs: the smallest first, but those with unequal lengths last. Raises `NotRun`."""
        return self._in_order([each for _, make in self._plans() if (each := make())])

    def sample(self, most: int) -> list[Input]:
        """At most so many of the inputs, of as many different lengths as possible. Only those are made.

        That would leave each index equal to the length, as it is in a length's first input. So then any are taken.
        """
        if not most:
            return []
        seen: dict[int, int] = {}
        ranked, has_indexes = [], self._sweep.has_indexes
        for index, (kind, make) in enumerate(self._plans()):
            before = seen[kind] = seen.get(kind, -1) + 1
            rank = -1 if not before and kind in _SAMPLED_FIRST else 0 if has_indexes else before
            ranked.append((rank, index * 0x9E3779B9 % (1 << 32), make))  # The product spreads them, and no two tie.
        ranked.sort()
        return self._in_order(list(islice(filter(None, (make() for _, _, make in ranked)), most)))

    def _in_order(self, inputs: list[Input]) -> list[Input]:
        if not inputs:
            raise NotRun(self._explain_emptiness())
        inputs.sort(key=lambda each: (each.unequal, each.weight))
        first = inputs[0]
        if self._sweep.parameters.slices and not first.length and self._sweep.passes(nil := first.changed(nil=True)):
            inputs.insert(1, nil)
        return inputs

    def _plans(self) -> Iterator[Plan]:
        lengths = list(islice(filter(self._allows, self._lengths), 8)) if self._sweep.solver.has_length else []
        yield from self._by_length() if self._sweep.solver.has_length else ()
        yield from self._by_scalars(lengths or [0])
        yield from self._by_constants(lengths or [0])
        yield from self._by_unequal_lengths()
        yield from self._by_ratios()
        yield from self._by_precision()
        yield from self._by_magnitudes()
        yield from self._by_outliers()

    def _allows(self, length: int) -> bool:
        if length not in self._allowed:
            patterns = enumerate((contents.RANDOM, contents.ZEROS, contents.ONES))
            self._allowed[length] = any(self._sweep.input(length, pattern, variant) for variant, pattern in patterns)
        return self._allowed[length]

    @cached_property
    def _special(self) -> set[int]:
        return self._sweep.landmarks | self._sweep.lengths_in_hints()

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted({*range(self._sweep.top + 1), *LARGE, *self._special})

    def _explain_emptiness(self) -> str:
        """Name the first hint that no input meets, together with those before it."""
        requirements: list[Expression] = []
        for hint, stated in self._sweep.hints.stated.items():
            ours = [each for each in stated if each in self._sweep.hints.requirements]
            requirements += ours
            if not self._is_solvable(requirements):
                others = " together with the hints before it" if self._is_solvable(ours) else ""
                return f"no input that verify tried meets {hint}{others}"
        if refusing := [each for each in self._sweep.hints.conditions if each.has_refused]:
            return f"no input that verify tried meets {refusing[-1].title}"  # Some input has met all before it.
        solved = {*self._sweep.hints.requirements}
        elementwise = (hint for hint, stated in self._sweep.hints.stated.items() if {*stated} - solved)
        if hints := " and ".join(map(str, elementwise)):
            return f"no element that verify tried meets {hints}"
        return f"the inputs that its hints allow take more than the limit of {MAX_BUFFERS} buffers"

    def _is_solvable(self, requirements: list[Expression]) -> bool:
        solver = Solver(self._sweep.parameters, requirements, self._sweep.constants)
        lengths = {*range(self._sweep.top + 1), *self._sweep.lengths_in_hints()}
        return any(solver.solve(length, length, equal) is not None for length in lengths for equal in (True, False))

    def _by_unequal_lengths(self) -> Iterator[Plan]:
        """Each slice whose length the function reads is made shorter and longer than the others."""
        if len(self._sweep.independent) < 2:
            return
        lengths = sorted(set(map(self._nearest_allowed, _UNEQUAL_LENGTHS)))
        pairs = [(usual, other) for usual in lengths for other in lengths if usual != other]
        # Of two slices, it is enough to vary one.
        varied = self._sweep.independent[:1] if len(self._sweep.independent) == 2 else self._sweep.independent
        trials = [(name, *pair) for pair in pairs for name in varied]
        sample = Random(self._sweep.seed).sample(trials, min(len(trials), _MOST_UNEQUAL))
        patterns = cycle((contents.RANDOM, contents.EQUAL, contents.ZEROS, contents.ONES, contents.TWO_LETTERS))
        for variant, (name, usual, other) in enumerate(sample):
            own, length = dict.fromkeys(self._sweep.independent, usual) | {name: other}, max(usual, other)
            yield -1 - variant % _UNEQUAL_KINDS, partial(self._sweep.input, length, next(patterns), variant, own=own)

    def _by_ratios(self) -> Iterator[Plan]:
        """One slice that is a multiple of the others, as for code that packs bits or spells bytes in hex."""
        independent = self._sweep.independent
        trials = product(independent[:2] if len(independent) > 1 else (), _RATIOS, _SHORTER_LENGTHS)
        for number, (name, ratio, length) in enumerate(trials):
            own = dict.fromkeys(independent, length) | {name: ratio * length}
            yield _FIRST_RATIO_KIND - number, partial(self._sweep.input, ratio * length, contents.RANDOM, own=own)

    def _nearest_allowed(self, length: int) -> int:
        if self._allows(length):
            return length
        return next(filter(self._allows, sorted(self._lengths, key=lambda each: abs(each - length))), 0)

    def _by_length(self) -> Iterator[Plan]:
        special, dense, top = self._special, self._sweep.dense, self._sweep.top
        aligned = {*_ALIGNED_LENGTHS, dense - 1, *sorted(length for length in special if length <= top)[-6:]}
        patterns = cycle(_ROTATING)
        for length in self._lengths:
            effort = BOTH_GUARDS
            if length <= dense or (length in special and length <= LARGE[1]):
                effort = EVERY_ALIGNMENT if length in aligned else SHIFTED
                wanted = [contents.RANDOM, contents.ZEROS, contents.ONES if length % 3 == 1 else next(patterns)]
            elif length <= top:
                wanted = [(contents.RANDOM, contents.ZEROS, contents.ONES)[length % 3]]
            else:
                wanted = [contents.RANDOM, contents.ONES]
            for variant, pattern in enumerate(wanted):
                make = self._all_matching if pattern == contents.ONES and length > top else self._sweep.input
                yield length, partial(make, length, pattern, variant, BOTH_GUARDS if variant else effort)

    def _all_matching(self, length: int, pattern: str, variant: int, effort: int) -> Input | None:
        """An input of ones in which each element is what a function counts, so that narrow counters overflow."""
        sought = self._outliers.sought(0) if self._outliers else {}
        return self._with_scalars(sought.items(), length, pattern, variant, effort)

    def _by_outliers(self) -> Iterator[Plan]:
        for number, place in enumerate(self._outliers.places(self._sweep.dense) if self._outliers else ()):
            yield _FIRST_OUTLIER_KIND - number, partial(self._with_outlier, *place)
        if self._outliers and len(self._sweep.independent) == 2:
            yield _FIRST_OUTLIER_KIND + 1, self._with_pattern_at_end

    def _with_pattern_at_end(self) -> Input | None:
        """A long text that ends with a short one, which it has nowhere else."""
        own = {self._sweep.independent[1]: _PATTERN_LENGTH}
        if not (self._outliers and (made := self._sweep.input(LARGE[1], contents.NEEDLE, own=own))):
            return None
        made = made.changed(contents=self._outliers.contents(made.variables, -1, 0, in_each=True))
        return made if self._sweep.passes(made) else None

    def _with_outlier(self, length: int, index: int, choice: int) -> Input | None:
        """Hints may ask for whole blocks, so the length may be rounded down to some."""
        made = self._sweep.input(length, contents.NEEDLE) or self._sweep.input(length & -_WHOLE_BLOCKS, contents.NEEDLE)
        if not (made and self._outliers):
            return None
        made = made.changed(contents=self._outliers.contents(made.variables, index, choice))
        return made if self._sweep.passes(made := made.with_variables(self._outliers.sought(choice))) else None

    def _by_scalars(self, lengths: list[int]) -> Iterator[Plan]:
        """Each edge value of each scalar, then their combinations, then more until there are enough inputs."""
        solver = self._sweep.solver
        alone = ([(name, edge)] for name in solver.free for edge in solver.edges[name])
        wanted: list[Values] = list(islice(alone, 2 * _MOST_COMBINATIONS))
        if len(solver.free) > 1:
            width = max(int(_MOST_COMBINATIONS ** (1 / len(solver.free))), 2)
            combinations = product(*(solver.edges[name][:width] for name in solver.free))
            wanted[:0] = [zip(solver.free, each, strict=True) for each in islice(combinations, _MOST_COMBINATIONS)]
        if self._sweep.hints.states_preconditions or not solver.has_length:
            wanted += [()] * (_LEAST_INPUTS if self._sweep.parameters.names else len(JUNK_SEEDS))
        patterns = cycle((contents.RANDOM, contents.ZEROS, contents.ONES, contents.RANDOM, *_ROTATING))
        for variant, scalars, length in zip(count(3), wanted, cycle(lengths[1:] or lengths)):
            effort = EVERY_ALIGNMENT if variant == 3 else SHIFTED if not variant % 4 else BOTH_GUARDS
            yield length, partial(self._with_scalars, scalars, length, next(patterns), variant, effort)

    def _with_scalars(self, values: Values, length: int, pattern: str, variant: int, effort: int) -> Input | None:
        made, scalars = self._sweep.input(length, pattern, variant, effort), dict(values)
        return changed if made and scalars and self._sweep.passes(changed := made.with_variables(scalars)) else made

    def _by_constants(self, lengths: list[int]) -> Iterator[Plan]:
        """Buffers full of a number that the code may compare their elements with, by subtracting or adding it."""
        sweep = self._sweep
        numbers = sorted({sign * number for number in sweep.constants for sign in (1, -1) if abs(number) > 1}, key=abs)
        for length in {*lengths[:2][-1:], sweep.dense - 1 if sweep.solver.has_length else 0}:
            if (made := sweep.input(length, contents.CONSTANTS)) and made.sizes:
                yield from ((length, partial(self._filled, made, each)) for each in numbers[: 2 * MOST_CONSTANTS])

    def _by_precision(self) -> Iterator[Plan]:
        """The other floats are so round that nothing shows a loss of their last digits. A sample has these too."""
        kinds = (kind for each in self._sweep.parameters.memories.values() for _, kind, _ in each.element.not_integers)
        for place, length in enumerate(_PRECISE_LENGTHS if Kind.FLOAT in kinds else ()):
            allowed = self._nearest_allowed(length) if self._sweep.solver.has_length else 0
            yield _PRECISE_KINDS[place], partial(self._sweep.input, allowed, contents.PRECISE, 0 if allowed else place)

    def _by_magnitudes(self) -> Iterator[Plan]:
        """Random integers nearly all have their type's width, and the other floats are all near 1."""
        sweep = self._sweep
        if any(each.element.widths - {1} for each in sweep.parameters.memories.values()):
            for kind, (length, pattern) in zip(_MAGNITUDE_KINDS, _MAGNITUDES, strict=True):
                allowed = self._nearest_allowed(length) if sweep.solver.has_length else 0
                yield kind, partial(sweep.input, allowed, pattern, 0 if allowed else -kind)

    def _filled(self, given: Input, number: int) -> Input | None:
        return filled if self._sweep.passes(filled := given.changed(constants=[number])) else None
