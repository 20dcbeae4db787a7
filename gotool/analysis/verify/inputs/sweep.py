"""Which inputs a function gets. The same code and hints always give the same ones."""

from __future__ import annotations

from functools import cached_property, partial
from itertools import count, cycle, islice, product
from random import Random
from struct import pack_into
from zlib import crc32

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.contents import Filler
from gotool.analysis.verify.inputs.outliers import Outliers
from gotool.analysis.verify.inputs.parameters import MAX_BUFFERS
from gotool.analysis.verify.inputs.paths import length_of
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.shapes import Extent, Reslice, mutable_copy
from gotool.analysis.verify.inputs.solver import Solver
from gotool.runner.conditions import Conditions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from gotool.analysis.verify.inputs.conditions import Condition
    from gotool.analysis.verify.inputs.expressions import Expression
    from gotool.analysis.verify.inputs.hints import Hints
    from gotool.analysis.verify.inputs.parameters import Parameters
    from gotool.analysis.verify.inputs.rules import Rules
    from gotool.analysis.verify.inputs.shapes import Memory

    Call = tuple["Input", Conditions]
    Values = Iterable[tuple[str, Any]]  # Some variables' names, each with its value.
    Plan = tuple[int, Callable[[], "Input | None"]]  # What is equal for inputs of like lengths, and how to make one.

# How many placements an input gets.
BOTH_GUARDS, SHIFTED, EVERY_ALIGNMENT = range(3)

LEAST_ROWS = 100  #: Fewer inputs are quicker to call one at a time than in a table.
JUNK_SEEDS = range(1, 9)  #: These are enough for each flag to be found both set and clear.

_NARROWEST_LOOP, _WIDEST_LOOP = 32, 512
_LEAST_TOP = 260  # past what a byte can count
_LARGE = (511, 1025, 4096, 4131, 32799, 65603)
_ALWAYS_SAMPLED = (128, 192, 4131)  # Whole blocks and usual sizes of numbers, and one past most thresholds.
_PRECISE_LENGTHS = (7, 31, 127)  # Each has every tail of the loops that are narrower.
_PRECISE_KINDS = (-101, -102, -103)
_MOST_CONSTANTS = 32
_WHOLE_BLOCKS, _PATTERN_LENGTH = 64, 5
_LARGEST_CONSTANT = 1 << 20
_ALIGNED_LENGTHS = (1, 2, 3, 5, 8, 9, 15, 16, 17, 31, 33)
_UNEQUAL_LENGTHS = (0, 1, 3, 8, 16, 17, 32, 33, 64, 67, 130)
_MOST_UNEQUAL = 400
_RATIOS, _SHORTER_LENGTHS = (2, 4, 8), (35, 64)
_FIRST_RATIO_KIND, _FIRST_OUTLIER_KIND = -200, -300
_UNEQUAL_KINDS = 64  # In a sample, they count as this many lengths.
_ATTEMPTS = 8  # at contents that meet the compiled conditions
_LEAST_INPUTS = 200
_HEAVIEST_ROW = 1 << 15  # bytes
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
_RETRIED = (contents.RANDOM, contents.RANDOM, contents.EXTREMES, contents.TEXT, contents.CONSTANTS, contents.EQUAL)


class Input:
    """The arguments of one call, apart from byte order and placement."""

    def __init__(self, sweep: Sweep, length: int, variables: dict[str, Any], pattern: str, seed: int) -> None:
        self.sweep = sweep
        self.length = length  #: The one that the sweep asked for.
        self.variables = variables
        self.weight = sweep.weight_of(variables)  #: The bytes of the buffers whose length varies.
        self.pattern = pattern
        self.seed = seed
        self.effort = BOTH_GUARDS
        self.constants = sweep.constants  #: The numbers that the pattern of constants draws from.
        self.contents: Mapping[str, bytes] = {}  #: Little-endian contents that replace the pattern, by buffer.
        self.zeroed: frozenset[str] = frozenset()  #: The buffers that hold zeros, whatever the pattern.
        self.nil = False  #: Whether empty slices are nil.
        self.copy: tuple[str, str] | None = None  #: A parameter, and the one whose contents it has.
        self.in_place = False  #: Whether those two are one buffer.
        self._built: dict[bool, _Builder] = {}

    def changed(self, **attributes: Any) -> Input:
        other = Input.__new__(Input)
        vars(other).update(vars(self), _built={}, **attributes)
        other.weight = other.sweep.weight_of(other.variables)
        return other

    def with_variables(self, variables: dict[str, Any]) -> Input:
        return self.changed(variables=self.variables | variables)

    def arguments(self, big_endian: bool) -> list[Any]:
        """The values to pass. They must not be changed, so a call takes a copy."""
        return self._builder(big_endian).arguments

    def arguments_of(self, condition: Condition) -> list[Any]:
        """A copy of the arguments that a compiled condition takes."""
        arguments = dict(zip(self.sweep.parameters.names, self.arguments(condition.function.big_endian), strict=True))
        return [mutable_copy(arguments[name]) for name in condition.parameters]

    def forget(self) -> None:
        """Free the buffers, which can be built again."""
        self._built = {}

    @property
    def sizes(self) -> dict[str, int]:
        """The bytes of each buffer, under the runner's name for it."""
        return self._builder(next(iter(self._built), False)).sizes

    @property
    def memories(self) -> dict[str, tuple[Memory, bytes]]:
        """The shape and the little-endian contents of each buffer, and of each array that is passed by value."""
        return self._builder(False).memories

    @property
    def is_random(self) -> bool:
        """Whether chance alone made its contents. Those from a batch or the search were picked for what they do."""
        return self.pattern == contents.RANDOM and not self.contents

    @property
    def fits_a_row(self) -> bool:
        """Whether it can be one of a table's inputs, which are all as wide as the widest."""
        return self.weight <= _HEAVIEST_ROW and not self.nil

    @property
    def shape(self) -> Hashable:
        """What is equal for inputs that differ only in the contents of their buffers."""
        return tuple(self.variables.values()), self.copy

    @property
    def own_lengths(self) -> dict[str, int]:
        """The slices that do not have the length that they usually share."""
        return {name: self.variables[name] for name in self.sweep.solver.common if self.variables[name] != self.length}

    @property
    def unequal(self) -> bool:
        """Whether slices differ in length though no hint says that they may, so that callers may rule this out."""
        return len({self.variables[name] for name in self.sweep.solver.common}) > 1

    def _builder(self, big_endian: bool) -> _Builder:
        if big_endian not in self._built:
            self._built[big_endian] = _Builder(self, big_endian)
        return self._built[big_endian]


class _Builder:
    """Builds the arguments of one input in one byte order."""

    def __init__(self, given: Input, big_endian: bool) -> None:
        sweep, parameters = given.sweep, given.sweep.parameters
        self.variables: Mapping[str, Any] = given.variables
        self.sizes: dict[str, int] = {}
        self.memories: dict[str, tuple[Memory, bytes]] = {}
        self._given, self._big_endian = given, big_endian
        needle = given.variables[sweep.needle] if sweep.needle else given.seed % 256
        self._filler = Filler(given.pattern, needle, given.constants)
        built = {name: shape.build(self, name) for name, shape in zip(parameters.names, parameters.shapes, strict=True)}
        if given.nil:
            built |= {name: None for name in parameters.slices if name in built and not built[name]}
        if given.copy:
            built[given.copy[0]] = built[given.copy[1]]
        self.arguments = list(built.values())
        del self._given  # The input holds this builder, and a cycle would keep large buffers alive.

    def memory(self, shape: Memory, name: str) -> bytes:
        size = shape.size(self.variables)
        data = self._contents(shape, name, size)
        if shape.fields or shape.elementwise or shape.moduli:
            data = self._conformed(bytearray(data), shape, is_given=name in self._given.contents)
        self.memories[name] = shape, data
        if shape.is_buffer:
            self.sizes[name] = size
        data = bytes(shape.element.swapped(data)) if self._big_endian else data
        if not (shape.length and size > (length := self.variables[shape.length.name]) * shape.layout.size):
            return data
        resliced = Reslice(data)
        resliced.length = length
        return resliced

    def _contents(self, shape: Memory, name: str, size: int) -> bytes:
        given = self._given
        if name in given.zeroed:
            return bytes(size)
        if name in given.contents:
            return given.contents[name][:size].ljust(size, b"\0")
        return shape.element.fill(size, self._filler, given.seed, crc32(name.encode(), given.seed))

    def _conformed(self, data: bytearray, shape: Memory, *, is_given: bool) -> bytes:
        """A buffer's bytes with the variables that lie in it, and changed as far as the hints need."""
        sweep = self._given.sweep
        for place, variable in shape.fields:
            if place.count_in(len(data)) and not (is_given and variable.name in sweep.solver.free):
                pack_into(f"<{contents.format_of(place.layout)}", data, place.offset, self.variables[variable.name])
        if data and (shape.elementwise or shape.moduli):
            import numpy as np

            sweep.rules.apply(np.frombuffer(data, np.uint8)[None], shape, self.variables)
        return bytes(data)


class Sweep:
    def __init__(
        self,
        parameters: Parameters,
        hints: Hints,
        constants: Sequence[int],
        seed: int,
        independent: Collection[str] | None = (),
        *,
        may_scan: bool = False,
    ) -> None:
        """`constants` are the numbers in the function's code, on all of its targets.

        `independent` are the lengths that the function reads, such as `len(dst)`, or None for all. Those also get
        values of their own. A function that `may_scan` its buffers also gets long ones with one outlier.
        """
        self.may_scan = may_scan
        self.parameters = parameters
        self.hints = hints
        self.constants = constants
        self.seed = seed
        bounds = {name for each in hints.elementwise.values() for condition in each for name in condition.names}
        self.solver = Solver(parameters, hints.requirements, constants, bounds)
        self.lengths = [each for each in parameters.variables.values() if each.is_length]
        self.independent = [name for name in self.solver.common if independent is None or name in independent]
        integers = [each for each in parameters.variables.values() if each.is_integer]
        #: The scalar that a search is most likely to look for.
        self.needle = min(integers, key=lambda variable: variable.size).name if integers else None
        needle = self.needle if self.needle in self.solver.free else None
        self._outliers = Outliers(parameters, needle) if may_scan and self.solver.has_length else None
        strides = [abs(number) for number in constants if not number % 8 and abs(number) <= _WIDEST_LOOP]
        self.dense = 2 * max(_NARROWEST_LOOP, *strides, 0) + 2  #: Two rounds of the widest loop, with each tail.
        self.top = max(2 * self.dense, _LEAST_TOP)  #: Every length up to this is tried.
        self.landmarks = self._lengths_in_code()  #: The lengths next to a number in the code.
        self._allowed: dict[int, bool] = {}
        self._has_items = any(each.kind is Extent.ITEMS for each in self.lengths)
        self._narrowed = [each for each in parameters.memories.values() if each.elementwise]

    @cached_property
    def rules(self) -> Rules:
        from gotool.analysis.verify.inputs.rules import Rules

        return Rules(self.hints, self.seed)

    def assumptions(self) -> list[str]:
        """What all inputs have in common that neither the signature nor a hint asks for."""
        common, varied = self.solver.common, self.independent if len(self.independent) > 1 else []
        found = [" == ".join(common)] if len(common) > 1 and not varied else []
        found += [f"{name} == max({', '.join(varied)})" for name in common if varied and name not in varied]
        nested = (
            path.partition("[]")[0] for path, each in self.parameters.memories.items() if "[]" in path and each.length
        )
        found += [f"one length for all in {path}" for path in dict.fromkeys(nested)]
        found += [f"{length_of(path)} == 1" for path in self.parameters.unsized]
        return found + [f"{path} == nil" for path in self.parameters.left_nil]

    def weight_of(self, variables: Mapping[str, Any]) -> int:
        return sum([variables[each.name] * each.size for each in self.lengths])

    def admits(self, given: Input) -> bool:
        """Whether an input that has been changed still meets the hints."""
        return self.solver.admits(given.variables) and self._can_build(given.variables) and self._passes(given)

    def _can_build(self, variables: dict[str, Any]) -> bool:
        if self._has_items and not self.parameters.fits(variables):
            return False
        return all(self.rules.can_hold(memory, variables) for memory in self._narrowed)

    def _passes(self, given: Input) -> bool:
        """Whether an input meets the compiled conditions."""
        for condition in self.hints.conditions:
            if not condition.function.call(given.arguments_of(condition)):
                condition.has_refused = True
                return False
        return True

    def input(
        self,
        length: int,
        pattern: str,
        variant: int = 0,
        effort: int = BOTH_GUARDS,
        own: Mapping[str, int] | None = None,
    ) -> Input | None:
        """An input of a length, or None if the hints rule that out. `own` has slices that are to have other lengths."""
        for attempt in range(_ATTEMPTS + 1 if self.hints.conditions else 1):
            seed = hash((self.seed, length, variant + (attempt << 32))) & 0xFFFF_FFFF
            variables = self.solver.solve(length, seed, not variant and not attempt, own)
            if variables is None or not self._can_build(variables):
                return None
            other = contents.ASCENDING if attempt == _ATTEMPTS else _RETRIED[seed % len(_RETRIED)]
            made = Input(self, length, variables, pattern if attempt < 2 else other, seed)
            made.effort = effort
            if self._passes(made):
                return made
        return None

    def resized(self, given: Input, length: int, own: Mapping[str, int] | None = None) -> Input | None:
        """The same input at another length. Unless `own` says otherwise, slices differ from it by as much as before."""
        if own is None:
            own = {name: max(value + length - given.length, 0) for name, value in given.own_lengths.items()}
        variables = self.solver.solve(length, given.seed, True, own)
        if variables is None:
            return None
        variables |= {name: given.variables[name] for name in self.solver.free}
        made = given.changed(length=length, variables=variables)
        return made if self._can_build(variables) and self._passes(made) else None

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
        ranked, has_indexes = [], self.has_indexes
        for index, (kind, make) in enumerate(self._plans()):
            before = seen[kind] = seen.get(kind, -1) + 1
            rank = -1 if not before and kind in (*_ALWAYS_SAMPLED, *_PRECISE_KINDS) else 0 if has_indexes else before
            ranked.append((rank, index * 0x9E3779B9 % (1 << 32), make))  # The product spreads them, and no two tie.
        ranked.sort()
        return self._in_order(list(islice(filter(None, (make() for _, _, make in ranked)), most)))

    @cached_property
    def has_indexes(self) -> bool:
        """Whether the inputs have integers that must keep within bounds."""
        unrelated = {*self.solver.free, *self.solver.listed}
        return any(each.is_integer and name not in unrelated for name, each in self.parameters.variables.items())

    def _in_order(self, inputs: list[Input]) -> list[Input]:
        if not inputs:
            raise NotRun(self._explain_emptiness())
        inputs.sort(key=lambda each: (each.unequal, each.weight))
        first = inputs[0]
        if self.parameters.slices and not first.length and self._passes(nil := first.changed(nil=True)):
            inputs.insert(1, nil)
        return inputs

    def _plans(self) -> Iterator[Plan]:
        lengths = list(islice(filter(self._allows, self._lengths), 8)) if self.solver.has_length else []
        yield from self._by_length() if self.solver.has_length else ()
        yield from self._by_scalars(lengths or [0])
        yield from self._by_constants(lengths or [0])
        yield from self._by_unequal_lengths()
        yield from self._by_ratios()
        yield from self._by_precision()
        yield from self._by_outliers()

    def _allows(self, length: int) -> bool:
        if length not in self._allowed:
            patterns = enumerate((contents.RANDOM, contents.ZEROS, contents.ONES))
            self._allowed[length] = any(self.input(length, pattern, variant) for variant, pattern in patterns)
        return self._allowed[length]

    @cached_property
    def _special(self) -> set[int]:
        return self.landmarks | self.lengths_in_hints()

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted({*range(self.top + 1), *_LARGE, *self._special})

    def _explain_emptiness(self) -> str:
        """Name the first hint that no input meets, together with those before it."""
        requirements: list[Expression] = []
        for hint, stated in self.hints.stated.items():
            ours = [each for each in stated if each in self.hints.requirements]
            requirements += ours
            if not self._is_solvable(requirements):
                others = " together with the hints before it" if self._is_solvable(ours) else ""
                return f"no input that verify tried meets {hint}{others}"
        if refusing := [each for each in self.hints.conditions if each.has_refused]:
            return f"no input that verify tried meets {refusing[-1].title}"  # Some input has met all before it.
        elementwise = (hint for hint, stated in self.hints.stated.items() if {*stated} - {*self.hints.requirements})
        if hints := " and ".join(map(str, elementwise)):
            return f"no element that verify tried meets {hints}"
        return f"the inputs that its hints allow take more than the limit of {MAX_BUFFERS} buffers"

    def _is_solvable(self, requirements: list[Expression]) -> bool:
        solver = Solver(self.parameters, requirements, self.constants)
        lengths = {*range(self.top + 1), *self.lengths_in_hints()}
        return any(solver.solve(length, length, equal) is not None for length in lengths for equal in (True, False))

    def _by_unequal_lengths(self) -> Iterator[Plan]:
        """Each slice whose length the function reads is made shorter and longer than the others."""
        if len(self.independent) < 2:
            return
        lengths = sorted(set(map(self._nearest_allowed, _UNEQUAL_LENGTHS)))
        pairs = [(usual, other) for usual in lengths for other in lengths if usual != other]
        # Of two slices, it is enough to vary one.
        varied = self.independent[:1] if len(self.independent) == 2 else self.independent
        trials = [(name, *pair) for pair in pairs for name in varied]
        sample = Random(self.seed).sample(trials, min(len(trials), _MOST_UNEQUAL))
        patterns = cycle((contents.RANDOM, contents.EQUAL, contents.ZEROS, contents.ONES, contents.TWO_LETTERS))
        for variant, (name, usual, other) in enumerate(sample):
            own, length = dict.fromkeys(self.independent, usual) | {name: other}, max(usual, other)
            yield -1 - variant % _UNEQUAL_KINDS, partial(self.input, length, next(patterns), variant, own=own)

    def _by_ratios(self) -> Iterator[Plan]:
        """One slice that is a multiple of the others, as for code that packs bits or spells bytes in hex."""
        trials = product(self.independent[:2] if len(self.independent) > 1 else (), _RATIOS, _SHORTER_LENGTHS)
        for number, (name, ratio, length) in enumerate(trials):
            own = dict.fromkeys(self.independent, length) | {name: ratio * length}
            yield _FIRST_RATIO_KIND - number, partial(self.input, ratio * length, contents.RANDOM, own=own)

    def _nearest_allowed(self, length: int) -> int:
        if self._allows(length):
            return length
        return next(filter(self._allows, sorted(self._lengths, key=lambda each: abs(each - length))), 0)

    def _by_length(self) -> Iterator[Plan]:
        special = self._special
        aligned = {*_ALIGNED_LENGTHS, self.dense - 1, *sorted(length for length in special if length <= self.top)[-6:]}
        patterns = cycle(_ROTATING)
        for length in self._lengths:
            effort = BOTH_GUARDS
            if length <= self.dense or (length in special and length <= _LARGE[1]):
                effort = EVERY_ALIGNMENT if length in aligned else SHIFTED
                wanted = [contents.RANDOM, contents.ZEROS, contents.ONES if length % 3 == 1 else next(patterns)]
            elif length <= self.top:
                wanted = [(contents.RANDOM, contents.ZEROS, contents.ONES)[length % 3]]
            else:
                wanted = [contents.RANDOM, contents.ONES]
            for variant, pattern in enumerate(wanted):
                make = self._all_matching if pattern == contents.ONES and length > self.top else self.input
                yield length, partial(make, length, pattern, variant, BOTH_GUARDS if variant else effort)

    def _all_matching(self, length: int, pattern: str, variant: int, effort: int) -> Input | None:
        """An input of ones in which each element is what a function counts, so that narrow counters overflow."""
        sought = self._outliers.sought(0) if self._outliers else {}
        return self._with_scalars(sought.items(), length, pattern, variant, effort)

    def _by_outliers(self) -> Iterator[Plan]:
        for number, place in enumerate(self._outliers.places(self.dense) if self._outliers else ()):
            yield _FIRST_OUTLIER_KIND - number, partial(self._with_outlier, *place)
        if self._outliers and len(self.independent) == 2:
            yield _FIRST_OUTLIER_KIND + 1, self._with_pattern_at_end

    def _with_pattern_at_end(self) -> Input | None:
        """A long text that ends with a short one, which it has nowhere else."""
        own = {self.independent[1]: _PATTERN_LENGTH}
        if not (self._outliers and (made := self.input(_LARGE[1], contents.NEEDLE, own=own))):
            return None
        made = made.changed(contents=self._outliers.contents(made.variables, -1, 0, in_each=True))
        return made if self._passes(made) else None

    def _with_outlier(self, length: int, index: int, choice: int) -> Input | None:
        """Hints may ask for whole blocks, so the length may be rounded down to some."""
        made = self.input(length, contents.NEEDLE) or self.input(length & -_WHOLE_BLOCKS, contents.NEEDLE)
        if not (made and self._outliers):
            return None
        made = made.changed(contents=self._outliers.contents(made.variables, index, choice))
        return made if self._passes(made := made.with_variables(self._outliers.sought(choice))) else None

    def _lengths_in_code(self) -> set[int]:
        sizes = {1, *(each.size or 1 for each in self.parameters.variables.values() if each.is_length)}
        numbers = {abs(number) // size for number in self.constants for size in sizes if not number % size}
        numbers = {number for number in numbers if 2 < number <= _LARGEST_CONSTANT}
        chosen = sorted(numbers, key=lambda number: (number <= self.dense, number))[:_MOST_CONSTANTS]
        return {number + step for number in chosen for step in ((-1, 0, 1) if number > self.dense else (0,))}

    def lengths_in_hints(self) -> set[int]:
        """The lengths that the requirements are likely to allow."""
        lengths: set[int] = set()
        for number in self.solver.constants:
            if isinstance(number, int) and 1 < number <= _LARGEST_CONSTANT:
                lengths.update(range(number, min(9 * number, _LARGEST_CONSTANT) + 1, number), (number - 1, number + 1))
                lengths.update(large + -large % number for large in _LARGE)
        return lengths

    def _by_scalars(self, lengths: list[int]) -> Iterator[Plan]:
        """Each edge value of each scalar, then their combinations, then more until there are enough inputs."""
        solver = self.solver
        alone = ([(name, edge)] for name in solver.free for edge in solver.edges[name])
        wanted: list[Values] = list(islice(alone, 2 * _MOST_COMBINATIONS))
        if len(solver.free) > 1:
            width = max(int(_MOST_COMBINATIONS ** (1 / len(solver.free))), 2)
            combinations = product(*(solver.edges[name][:width] for name in solver.free))
            wanted[:0] = [zip(solver.free, each, strict=True) for each in islice(combinations, _MOST_COMBINATIONS)]
        if self.hints.states_preconditions or not solver.has_length:
            wanted += [()] * (_LEAST_INPUTS if self.parameters.names else len(JUNK_SEEDS))
        patterns = cycle((contents.RANDOM, contents.ZEROS, contents.ONES, contents.RANDOM, *_ROTATING))
        for variant, scalars, length in zip(count(3), wanted, cycle(lengths[1:] or lengths)):
            effort = EVERY_ALIGNMENT if variant == 3 else SHIFTED if not variant % 4 else BOTH_GUARDS
            yield length, partial(self._with_scalars, scalars, length, next(patterns), variant, effort)

    def _with_scalars(self, values: Values, length: int, pattern: str, variant: int, effort: int) -> Input | None:
        made, scalars = self.input(length, pattern, variant, effort), dict(values)
        return changed if made and scalars and self._passes(changed := made.with_variables(scalars)) else made

    def _by_constants(self, lengths: list[int]) -> Iterator[Plan]:
        """Buffers full of a number that the code may compare their elements with, by subtracting or adding it."""
        numbers = sorted({sign * number for number in self.constants for sign in (1, -1) if abs(number) > 1}, key=abs)
        for length in {*lengths[:2][-1:], self.dense - 1 if self.solver.has_length else 0}:
            if (made := self.input(length, contents.CONSTANTS)) and made.sizes:
                yield from ((length, partial(self._filled, made, each)) for each in numbers[: 2 * _MOST_CONSTANTS])

    def _by_precision(self) -> Iterator[Plan]:
        """The other floats are so round that nothing shows a loss of their last digits. A sample has these too."""
        kinds = (kind for each in self.parameters.memories.values() for _, kind, _ in each.element.not_integers)
        for place, length in enumerate(_PRECISE_LENGTHS if Kind.FLOAT in kinds else ()):
            allowed = self._nearest_allowed(length) if self.solver.has_length else 0
            yield _PRECISE_KINDS[place], partial(self.input, allowed, contents.PRECISE, place if not allowed else 0)

    def _filled(self, given: Input, number: int) -> Input | None:
        return filled if self._passes(filled := given.changed(constants=[number])) else None
