"""An input, and the sweep that makes those which a function's hints allow. `plans.py` says which it gets."""

from __future__ import annotations

from functools import cached_property
from struct import pack_into
from zlib import crc32

from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.contents import Filler
from gotool.analysis.verify.inputs.paths import length_of
from gotool.analysis.verify.inputs.shapes import Extent, Reslice, mutable_copy
from gotool.analysis.verify.inputs.solver import Solver
from gotool.runner.conditions import Conditions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Hashable, Mapping, Sequence
    from typing import Any

    from gotool.analysis.verify.inputs.conditions import Condition
    from gotool.analysis.verify.inputs.hints import Hints
    from gotool.analysis.verify.inputs.parameters import Parameters
    from gotool.analysis.verify.inputs.rules import Rules
    from gotool.analysis.verify.inputs.shapes import Memory

    Call = tuple["Input", Conditions]

# How many placements an input gets.
BOTH_GUARDS, SHIFTED, EVERY_ALIGNMENT = range(3)

LEAST_ROWS = 100  #: Fewer inputs are quicker to call one at a time than in a table.
JUNK_SEEDS = range(1, 9)  #: These are enough for each flag to be found both set and clear.

_NARROWEST_LOOP, _WIDEST_LOOP = 32, 512
_LEAST_TOP = 260  # past what a byte can count
LARGE = (511, 1025, 4096, 4131, 32799, 65603)  #: The lengths that are tried beyond the dense ones.
MOST_CONSTANTS = 32  #: of the code, that are tried as lengths or as contents
_LARGEST_CONSTANT = 1 << 20
_ATTEMPTS = 8  # at contents that meet the compiled conditions
_HEAVIEST_ROW = 1 << 15  # bytes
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
        self.fills: Mapping[str, bytes] = {}  #: The same, but as one element that is repeated.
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
        return self.pattern == contents.RANDOM and not (self.contents or self.fills)

    @property
    def is_blank(self) -> bool:
        """Whether it has buffers or arrays, and they hold nothing but zeros."""
        return bool(self.memories) and not any(any(data) for _, data in self.memories.values())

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
        if name in given.fills:
            return given.fills[name] * (size // shape.element.size)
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
        strides = [abs(number) for number in constants if not number % 8 and abs(number) <= _WIDEST_LOOP]
        self.dense = 2 * max(_NARROWEST_LOOP, *strides, 0) + 2  #: Two rounds of the widest loop, with each tail.
        self.top = max(2 * self.dense, _LEAST_TOP)  #: Every length up to this is tried.
        self.landmarks = self._lengths_in_code()  #: The lengths next to a number in the code.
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
        return self.solver.admits(given.variables) and self._can_build(given.variables) and self.passes(given)

    def _can_build(self, variables: dict[str, Any]) -> bool:
        if self._has_items and not self.parameters.fits(variables):
            return False
        return all(self.rules.can_hold(memory, variables) for memory in self._narrowed)

    def passes(self, given: Input) -> bool:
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
            if self.passes(made):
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
        return made if self._can_build(variables) and self.passes(made) else None

    @cached_property
    def has_indexes(self) -> bool:
        """Whether the inputs have integers that must keep within bounds."""
        unrelated = {*self.solver.free, *self.solver.listed}
        return any(each.is_integer and name not in unrelated for name, each in self.parameters.variables.items())

    def _lengths_in_code(self) -> set[int]:
        sizes = {1, *(each.size or 1 for each in self.parameters.variables.values() if each.is_length)}
        numbers = {abs(number) // size for number in self.constants for size in sizes if not number % size}
        numbers = {number for number in numbers if 2 < number <= _LARGEST_CONSTANT}
        chosen = sorted(numbers, key=lambda number: (number <= self.dense, number))[:MOST_CONSTANTS]
        return {number + step for number in chosen for step in ((-1, 0, 1) if number > self.dense else (0,))}

    def lengths_in_hints(self) -> set[int]:
        """The lengths that the requirements are likely to allow."""
        lengths: set[int] = set()
        for number in self.solver.constants:
            if isinstance(number, int) and 1 < number <= _LARGEST_CONSTANT:
                lengths.update(range(number, min(9 * number, _LARGEST_CONSTANT) + 1, number), (number - 1, number + 1))
                lengths.update(large + -large % number for large in LARGE)
        return lengths
