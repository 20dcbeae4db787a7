"""One function, in assembly or in Go, as `verify` calls it, and what a call gave."""

from __future__ import annotations

from enum import Enum, auto
from functools import cached_property

from gotool.abi.layout import Kind
from gotool.analysis.verify.differences import ADDRESS, Difference, first_difference
from gotool.analysis.verify.inputs.contents import RANDOM
from gotool.analysis.verify.inputs.shapes import Memory, Scalar, mutable_copy
from gotool.emu.memory import HEAP_START
from gotool.runner.conditions import USUAL
from gotool.runner.faults import CANNOT_RUN, ArgumentError, Exited, Fault, FaultKind
from gotool.source import SourceError
from gotool.types.model import UINTPTR, Named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Mapping, Sequence
    from typing import Any

    from gotool.abi.layout import Layout
    from gotool.analysis.verify.answers import Answer, Answers
    from gotool.analysis.verify.inputs.hints import Hints
    from gotool.analysis.verify.inputs.parameters import Parameters
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.obj.symbol import Function as FunctionSymbol
    from gotool.runner.batch.driver import BatchResult
    from gotool.runner.conditions import Conditions
    from gotool.runner.package import Function, Package
    from gotool.types.model import Type

# Floats may differ this much, as they do where only one target fuses a multiplication with an addition.
_TOLERANCE_32, _TOLERANCE_64 = 1e-5, 1e-12
_ADDRESSES = range(HEAP_START, 1 << 46)  # of the stack and the buffers

# Limits are counted in blocks, which are straight runs of instructions, so
# that a busy machine reaches the same verdict. The clock is only a last resort.
_BLOCKS_A_SECOND = 50_000_000
_CLOCK_FACTOR = 30
_PROBE_BLOCKS, _PROBE_BLOCKS_A_BYTE = 500_000, 200
_USUAL_BLOCK, _HEAVIEST = 6, 32  # instructions, and as how many blocks a long one counts at most
_BLOCKS_AN_INNER_BYTE = 20
_WATCHED_BLOCKS = 1_000_000
_SHARE_OF_LIMIT = 4  # A large input is left out if it is likely to take more than this part of the limit.
_LARGEST_OBJECT = 32 << 20  # An input for which Go code allocates more at once is left out.
_SMALL = 4096  # An input of this many bytes is always tried.
HUGE = 1 << 20  #: An integer of this size, or a negative one, makes a loop that counts up to it look endless.


class Ending(Enum):
    """What it means that a call did not return."""

    FAULT = auto()
    ENDLESS = auto()  #: It reached the limit on its blocks.
    REFUSED = auto()  #: It checked its arguments, and panicked.
    UNSUPPORTED = auto()  #: It did something that gotool cannot run.
    OUT_OF_TIME = auto()  #: The machine was too slow for it to reach any other end.


_ENDINGS = {
    FaultKind.BLOCK_LIMIT: Ending.ENDLESS,
    FaultKind.PANIC: Ending.REFUSED,
    FaultKind.TIME_LIMIT: Ending.OUT_OF_TIME,
    **dict.fromkeys(CANNOT_RUN, Ending.UNSUPPORTED),
}


def as_options(**values: str | None) -> list[str]:
    """The command-line options for the values that are set."""
    return [word for name, value in values.items() if value for word in (f"--{name.replace('_', '-')}", value)]


def ending_of(fault: Fault) -> Ending:
    """What a fault means for its input.

    Go code that overruns through `unsafe`, or that loops for too long, has been given an invalid input.
    """
    ending = _ENDINGS.get(fault.kind, Ending.FAULT)
    return Ending.REFUSED if ending in (Ending.FAULT, Ending.ENDLESS) and fault.backtrace[0].is_go else ending


class Outcome:
    """The results of a call that returned, and its arguments afterwards."""

    __slots__ = ("arguments", "harness", "results")

    def __init__(self, harness: Harness, results: list[Any], arguments: list[Any]) -> None:
        self.harness = harness
        self.results = results
        self.arguments = arguments

    def values(self, named_as: Harness | None = None) -> dict[str, Any]:
        """All of it by name, in a form that is the same on every target. The names may be another declaration's."""
        harness = named_as or self.harness
        results = dict(zip(harness.result_names, self.results, strict=True))
        return results | harness.decode(self.arguments, self.harness.big_endian)

    def difference(self, other: Outcome, *, exactly: bool = False) -> Difference | None:
        # Nearly always they are the same, which their raw forms show far sooner. repr tells the two zeros apart.
        harness = self.harness
        theirs = other.arguments if harness.big_endian == other.harness.big_endian else harness.swapped(other.arguments)
        if self.arguments == theirs and repr(self.results) == repr(other.results):
            return None
        ours = self
        if harness.big_endian == other.harness.big_endian:  # Then what is equal need not be decoded.
            mine, theirs = _unequal_parts(self.arguments, other.arguments)
            ours, other = Outcome(harness, self.results, mine), Outcome(other.harness, other.results, theirs)
        return first_difference(ours.values(), other.values(harness), 0 if exactly else harness.tolerance)

    def bad_bool(self) -> Difference | None:
        """The first result that is a bool, and neither false nor true."""
        harness = self.harness
        for name, layout, value in zip(harness.result_names, harness.result_layouts, self.results, strict=True):
            if layout.kind is Kind.BOOL and not isinstance(value, bool):
                return Difference((name,), value, True)
        return None

    def has_error(self) -> bool:
        """Whether the last result is an error that is not nil."""
        return self.harness.gives_error and self.results[-1] is not None


def _unequal_parts(a: Any, b: Any) -> tuple[Any, Any]:
    """Two raw values, with None in place of each element and each field in which they are equal."""
    if type(a) is type(b) is list and len(a) == len(b) and not (a and type(a[0]) is type(a[-1]) is int):
        pairs = list(map(_unequal_parts, a, b))
        return [each for each, _ in pairs], [each for _, each in pairs]
    if type(a) is type(b) is dict and a.keys() == b.keys():
        fields = {name: _unequal_parts(a[name], b[name]) for name in a}
        return {name: each for name, (each, _) in fields.items()}, {name: each for name, (_, each) in fields.items()}
    return (None, None) if type(a) is type(b) is bytearray and a == b else (a, b)


def is_error(type: Type) -> bool:
    actual = type.actual
    return isinstance(actual, Named) and actual.object.package is None and actual.object.name == "error"


class Loaded:
    """A package on a CPU, with what a user must type to load it in the same way."""

    def __init__(self, package: Package, name: str, options: Sequence[str], environment: Mapping[str, str]) -> None:
        self.package = package
        self.name = name  #: What findings call the build and the CPU, such as `loong64/la364`.
        self.options = options  #: Those of `gotool run`, but for `--arch`.
        self.environment = environment
        self.answers: Answers | None = None  #: Only a build without assembly has them, as nothing watches its calls.


class Harness:
    def __init__(self, loaded: Loaded, function: Function, parameters: Parameters, hints: Hints) -> None:
        self.loaded = loaded
        self.package = loaded.package
        self.function = function
        self.process = function.process
        self.parameters = parameters
        self.hints = hints
        self.title = function.name  #: What reports call it.
        self.statements: Sequence[str] = ()  #: Those of a generated driver, which no command can call.
        self.is_trusted = False  #: Whether it is a twin in Go, which checks its own bounds.
        self.is_in_test = False  #: Whether it is in a `_test.go` file.
        self.big_endian = self.process.backend.byte_order == "big"
        self.result_names = function.convention.results.names
        self.result_layouts = [codec.type_layout for codec in function.convention.results.codecs]
        self.gives_error = any(is_error(layout.type) for layout in self.result_layouts[-1:])  #: As its last result.
        self._is_patient = False  # Whether a call that may look endless gets the whole limit.
        self.cost = 0  #: The blocks that the latest call took.
        self._seconds = self.package.time_limit or 0.0
        weight = 1 if function.routine.is_compiled else _weight_of_a_block(self.symbols)
        self.limit = max(int(self._seconds * _BLOCKS_A_SECOND) // weight, 1)  #: The blocks that a call may take.
        self._probe_blocks = _PROBE_BLOCKS // weight
        self._gives_uintptr = any(each.type.underlying is UINTPTR for each in function.signature.results)
        self._read_only = [parameters.names.index(name) for name in sorted(hints.read_only)]
        self._latest: tuple[Input, Outcome | Fault] | None = None
        self._blocks_a_byte = 0.0

    def call(self, given: Input, conditions: Conditions) -> Outcome | Fault:
        """Call the function. The package's variables stay as they were, so each call can be repeated alone."""
        if self._may_look_endless(given):
            return self.probe(given, conditions)
        return self._call(given, conditions, self.limit)

    def probe(self, given: Input, conditions: Conditions = USUAL, spare_bytes: int = 0) -> Outcome | Fault:
        """Like `call`, with a limit that is only as high as most functions need.

        `spare_bytes` of the input are only there as room, and so do not raise that.
        """
        limit = self._probe_blocks + _PROBE_BLOCKS_A_BYTE * (given.weight - spare_bytes)
        return self._call(given, conditions, min(self.limit, limit))

    def _may_look_endless(self, given: Input) -> bool:
        """Whether a count may be huge, or may be a zero that assembly counts down from. Such a call is cut short."""
        if self._is_patient:
            return False
        variables = given.sweep.parameters.variables
        for name in () if self.function.routine.is_compiled else given.sweep.solver.free:
            if variables[name].is_integer and not given.variables[name]:
                return True
        return has_huge_integer(given)

    def within(self, given: Input, blocks: int) -> Outcome | Fault:
        """The call in the usual conditions, with a limit of its own."""
        return self._call(given, USUAL, max(blocks, 1))

    def watch(self, given: Input, conditions: Conditions, observer: Callable[[int], object], blocks: int = 0) -> None:
        """Repeat a call for an observer of its instructions. That is slow, so it may be cut short."""
        self._call(given, conditions.changed(observer=observer), blocks or _WATCHED_BLOCKS)

    def call_batch(
        self, template: Input, columns: Mapping[str, Any], sizes: Mapping[str, Any], conditions: Conditions, faults: int
    ) -> BatchResult | None:
        """Call it for each row of some columns, until `faults` rows have faulted. None if that cannot be done."""
        limit = self._probe_blocks + _PROBE_BLOCKS_A_BYTE * template.weight
        conditions = self.aligned(template, conditions).changed(
            block_limit=limit, time_limit=self._seconds * _CLOCK_FACTOR, largest_object=_LARGEST_OBJECT
        )
        try:
            arguments = self._arguments(template)
            return self.function.batch(arguments, columns, sizes, conditions, faults, guarded=not self.is_trusted)
        except (SourceError, Exited, ArgumentError):
            return None

    def release(self) -> None:
        """Free the stacks and the registers that the runner keeps for each seed of junk, about a megabyte in all."""
        self.function.routine.starts.clear()
        self._latest = None

    def is_only_slow(self, given: Input, conditions: Conditions) -> bool:
        """Whether a call that was cut short does end, if it gets the whole limit. If so, all later ones get that."""
        if not self._may_look_endless(given):
            return False
        outcome = self._call(given, conditions, self.limit)
        self._is_patient = not (isinstance(outcome, Fault) and ending_of(outcome) is Ending.ENDLESS)
        return self._is_patient

    def usual(self, given: Input) -> Outcome | Fault:
        """The call in the usual conditions. The latest one is kept, since each target's oracle asks for it."""
        if not self._latest or self._latest[0] is not given:
            self._latest = given, self.call(given, USUAL)
            self._blocks_a_byte = self.cost / given.weight if given.weight else 0.0
        return self._latest[1]

    def refuses(self, given: Input) -> bool:
        """Whether the function says that the input is invalid: it panics, or it returns an error."""
        outcome = self.usual(given)
        return ending_of(outcome) is Ending.REFUSED if isinstance(outcome, Fault) else outcome.has_error()

    def admits(self, given: Input) -> bool:
        """Whether the hints allow an input that may have been made for another declaration of the function."""
        theirs = given.sweep
        if not self.hints.requirements or theirs.hints is self.hints:
            return True
        if len(theirs.parameters.variables) != len(self.parameters.variables):
            return False
        pairs = zip(self.parameters.variables, theirs.parameters.variables, strict=True)
        variables = {ours: given.variables[other] for ours, other in pairs}
        return all(requirement.holds(variables) for requirement in self.hints.requirements)

    def can_afford(self, given: Input) -> bool:
        """Whether a large input is likely to keep well within the limit, to judge by the one before it."""
        return given.weight <= _SMALL or given.weight * self._blocks_a_byte * _SHARE_OF_LIMIT <= self.limit

    def _call(self, given: Input, conditions: Conditions, limit: int) -> Outcome | Fault:
        if self.loaded.answers and conditions is USUAL:
            question = self.function.name, limit, given.arguments(self.big_endian), given.in_place and given.copy
            left, self.cost = self.loaded.answers.of(question, lambda: self._run(given, conditions, limit))
        else:
            left, self.cost = self._run(given, conditions, limit)
        return left if isinstance(left, Fault) else Outcome(self, *left)

    def _run(self, given: Input, conditions: Conditions, limit: int) -> Answer:
        arguments = self._arguments(given)
        seconds, before = self._seconds * _CLOCK_FACTOR, self.process.blocks
        conditions = self.aligned(given, conditions).changed(
            block_limit=limit, time_limit=seconds, undo=True, largest_object=_LARGEST_OBJECT
        )
        try:
            returned = self.function.call(arguments, conditions)
        except Fault as fault:
            return fault.with_traceback(None), self.process.blocks - before  # A traceback keeps the buffers alive.
        except (SourceError, Exited) as error:
            return _unsupported(error), self.process.blocks - before
        results = [returned] if len(self.result_names) == 1 else returned or ()
        return ([self._comparable(result) for result in results], arguments), self.process.blocks - before

    def _arguments(self, given: Input) -> list[Any]:
        """A copy of an input's arguments, which the call may change."""
        arguments = [mutable_copy(value) for value in given.arguments(self.big_endian)]
        for index in self._read_only:
            if type(arguments[index]) is bytearray:
                arguments[index] = bytes(arguments[index])
        if given.in_place and given.copy:
            output, source = map(given.sweep.parameters.names.index, given.copy)
            arguments[source] = arguments[output]
        return arguments

    def aligned(self, given: Input, conditions: Conditions) -> Conditions:
        """The conditions with their gaps widened as far as the `align` hints need."""
        if not self.hints.alignments:
            return conditions
        gaps = dict(conditions.gaps)
        for name, alignment in self.hints.alignments.items():
            size = given.sizes.get(name, 0) if conditions.guard == "end" else 0
            gaps[name] = gaps.get(name, 0) + -(gaps.get(name, 0) + size) % alignment
        return conditions.changed(gaps=gaps)

    def decode(self, arguments: list[Any], big_endian: bool) -> dict[str, Any]:
        """The arguments by name, in a form that is the same on every target."""
        parts = zip(self.parameters.names, self.parameters.shapes, arguments, strict=True)
        return {name: shape.decode(value, big_endian) for name, shape, value in parts}

    def swapped(self, arguments: list[Any]) -> list[Any]:
        """The arguments with their buffers in the other byte order."""
        return [shape.swapped(value) for shape, value in zip(self.parameters.shapes, arguments, strict=True)]

    def _comparable(self, result: Any) -> Any:
        if isinstance(result, str):
            return result.encode(errors="surrogateescape")
        return ADDRESS if type(result) is int and self._gives_uintptr and result in _ADDRESSES else result

    @cached_property
    def outline(self) -> Hashable:
        """A value that is equal for signatures with the same layout, whatever they name their parameters and types."""
        sides = self.parameters.layouts, self.result_layouts
        return tuple(tuple(_outline(layout, ()) for layout in layouts) for layouts in sides)

    @cached_property
    def is_tabular(self) -> bool:
        """Whether it takes and gives only numbers, buffers of them and an error, so that they fit into a batch."""
        shapes, results = self.parameters.shapes, self.result_layouts[: -1 if self.gives_error else None]
        is_plain = all(isinstance(each, Scalar) or (isinstance(each, Memory) and not each.capacity) for each in shapes)
        return bool(shapes) and is_plain and not any(layout.has_pointers for layout in results)

    @property
    def may_scan(self) -> bool:
        """Whether it gives a number or a bool, as a search, a comparison or a validator does."""
        return any(layout.is_scalar for layout in self.result_layouts)

    @property
    def is_predicate(self) -> bool:
        return [layout.kind for layout in self.result_layouts] == [Kind.BOOL]

    @cached_property
    def overhead(self) -> int:
        """How many blocks take as long as Python does to pass the arrays that lie in structs with pointers."""
        return _BLOCKS_AN_INNER_BYTE * sum(
            each.layout.size for each in self.parameters.memories.values() if not each.is_buffer
        )

    @cached_property
    def tolerance(self) -> float:
        """By what share two floats may differ."""
        if self.hints.tolerance is not None:
            return self.hints.tolerance
        return _TOLERANCE_32 if 4 in self._float_sizes else _TOLERANCE_64

    def may_be_rounding(self, given: Input, difference: Difference) -> bool:
        """Whether a difference is one that the order of operations, or an approximation, may explain.

        On infinities, NaNs and numbers of very different sizes, those can give any value at all. On ordinary inputs
        they only change the last digits.
        """
        if self.hints.tolerance is not None or not self._float_sizes:
            return False
        scalars = (abs(value) for value in given.variables.values() if isinstance(value, float | complex))
        is_ordinary = given.pattern == RANDOM and all(not each or 1 / HUGE < each < HUGE for each in scalars)
        return difference.is_inexact() or not is_ordinary

    @property
    def has_floats(self) -> bool:
        return bool(self._float_sizes)

    @cached_property
    def _float_sizes(self) -> set[int]:
        """The sizes of the floats in its signature, at any depth."""
        found = [*self.parameters.layouts, *self.result_layouts]
        for layout in found:
            found += [each for each in _inner(layout) if each not in found]
        return {each.size for each in found if each.kind is Kind.FLOAT}

    @cached_property
    def symbols(self) -> list[FunctionSymbol]:
        """The function, and the assembly functions that it calls, directly or not."""
        return self.process.functions_reached(self.function.symbol)


def _weight_of_a_block(functions: Sequence[FunctionSymbol]) -> int:
    """How many usual blocks take as long as one of some functions' own. Unrolled arithmetic has very long ones."""
    branches = sum(bool(prog.target) for each in functions for prog in each.text) + 2 * len(functions)
    return min(max(sum(len(each.data) for each in functions) // (4 * _USUAL_BLOCK * branches), 1), _HEAVIEST)


def _unsupported(error: SourceError | Exited) -> Fault:
    """A fault without a backtrace, for Go code that cannot be compiled or that ends the program."""
    first = error.diagnostics[0] if isinstance(error, SourceError) else None
    return Fault(FaultKind.UNSUPPORTED, f"{first.file}:{first.line}: {first.message}" if first else str(error), "", ())


def _inner(layout: Layout) -> list[Layout]:
    return [layout.element] if layout.element else [field for _, _, field in layout.fields]


def _outline(layout: Layout, outer: tuple[Layout, ...]) -> Hashable:
    if layout in outer:
        return outer.index(layout)
    fields = tuple(name for name, _, _ in layout.fields)
    return layout.kind, layout.size, fields, tuple(_outline(each, (*outer, layout)) for each in _inner(layout))


def has_huge_integer(given: Input) -> bool:
    return bool([value for value in given.variables.values() if type(value) is int and not 0 <= value < HUGE])
