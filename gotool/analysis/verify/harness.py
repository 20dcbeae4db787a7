"""One function on one target, as `verify` calls it."""

from __future__ import annotations

from time import process_time

from gotool.analysis.verify.inputs.shapes import Memory, mutable_copy
from gotool.analysis.verify.outcomes import ADDRESS, Outcome
from gotool.emu.memory import HEAP_START
from gotool.link.relocations import CALLS
from gotool.obj.addr import CONSTANT, MEMORY
from gotool.obj.symbol import Function as FunctionSymbol
from gotool.runner.conditions import Conditions
from gotool.runner.faults import Fault
from gotool.runner.values.codecs import Array, Record, Reference
from gotool.types.model import UINTPTR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gotool.analysis.verify.inputs.hints import Hints
    from gotool.analysis.verify.inputs.shapes import Parameters
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.package import Function, Package
    from gotool.runner.values.codecs import Codec

# Floats may differ this much, as they do where only one target fuses a multiplication with an addition.
_TOLERANCE_32, _TOLERANCE_64 = 1e-5, 1e-12
_STARVED = 0.02  # a call that had less than this share of its time on a CPU has not had its chance
_ADDRESSES = range(HEAP_START, 1 << 46)  # of the stack and the buffers
_SMALL = 4096  # bytes: an input of this size is always tried


class Harness:
    def __init__(self, package: Package, function: Function, parameters: Parameters, hints: Hints) -> None:
        self.package = package
        self.function = function
        self.parameters = parameters
        self.hints = hints
        self.machine = function.machine
        self.machine.hooks_stores = False  # a sweep puts the guard at each end in turn, which is quicker
        self.target = package.arch
        self.big_endian = self.machine.target.byte_order == "big"
        self.result_names = function.convention.results.names
        self.time_limit = package.time_limit or 0.0
        codecs = [*function.convention.arguments.codecs, *function.convention.results.codecs]
        self.tolerance = _TOLERANCE_32 if _has_float32(codecs) else _TOLERANCE_64
        self._gives_uintptr = any(each.type.underlying is UINTPTR for each in function.signature.results)
        self._read_only = [parameters.names.index(name) for name in sorted(hints.read_only)]

    def call(self, given: Input, conditions: Conditions) -> Outcome | Fault:
        """The package's variables stay as they were, so each call can be repeated alone."""
        arguments = [mutable_copy(value) for value in given.arguments(self.big_endian)]
        for index in self._read_only:
            if type(arguments[index]) is bytearray:
                arguments[index] = bytes(arguments[index])
        if given.in_place and given.copy:
            output, source = map(self.parameters.names.index, given.copy)
            arguments[source] = arguments[output]
        variables = self.machine.variables
        saved, started = variables.save(), process_time()
        try:
            returned = self.function.call(arguments, self.aligned(given, conditions))
        except Fault as fault:
            if fault.kind == "time-limit" and process_time() - started < _STARVED * (self.machine.time_limit or 0):
                return self.call(given, conditions)
            return fault.with_traceback(None)  # which would keep the buffers alive
        variables.restore(saved)
        results = [returned] if len(self.result_names) == 1 else returned or ()
        return Outcome(self, [self._comparable(result) for result in results], arguments)

    def call_within(self, seconds: float, given: Input, conditions: Conditions) -> Outcome | Fault:
        """With another time limit."""
        self.machine.time_limit = seconds
        try:
            return self.call(given, conditions)
        finally:
            self.machine.time_limit = self.time_limit

    def aligned(self, given: Input, conditions: Conditions) -> Conditions:
        """With the gaps widened as far as the `align` hints need."""
        if not self.hints.alignments:
            return conditions
        gaps = dict(conditions.gaps)
        for name, alignment in self.hints.alignments.items():
            size = given.sizes.get(name, 0) if conditions.guard == "end" else 0
            gaps[name] = gaps.get(name, 0) + -(gaps.get(name, 0) + size) % alignment
        return varied(conditions, gaps=gaps)

    def decode(self, arguments: list[Any]) -> dict[str, Any]:
        """By name, in a form that is the same on every target."""
        parts = zip(self.parameters.names, self.parameters.shapes, arguments, strict=True)
        return {name: shape.decode(value, self.big_endian) for name, shape, value in parts}

    def swapped(self, arguments: list[Any]) -> list[Any]:
        """With the buffers in the other byte order. Those inside other arguments are left as they are."""
        return [
            shape.element.swapped(value) if type(shape) is Memory and value else value
            for shape, value in zip(self.parameters.shapes, arguments, strict=True)
        ]

    def _comparable(self, result: Any) -> Any:
        if isinstance(result, str):
            return result.encode(errors="surrogateescape")
        return ADDRESS if type(result) is int and self._gives_uintptr and result in _ADDRESSES else result

    def constants(self) -> set[int]:
        """The numbers in the function's code, and in that of the functions that it calls."""
        numbers = set()
        for symbol in self.reached():
            for prog in symbol.text:
                for operand in prog.written[1] if prog.written and prog is not symbol.text else ():
                    if operand.kind == CONSTANT or (operand.kind == MEMORY and not operand.space):
                        numbers.add(operand.offset)
        return numbers

    def reached(self) -> list[FunctionSymbol]:
        """The function, and the package's others that it calls, directly or not."""
        symbols = [each for each in self.machine.program.text.symbols if isinstance(each, FunctionSymbol)]
        found = [self.function.symbol]
        for symbol in found:
            names = {each.symbol.name for each in symbol.relocations if each.symbol and each.kind in CALLS}
            found += [each for each in symbols if each.name in names and each not in found]
        return found


def _has_float32(codecs: list[Codec]) -> bool:
    """In the types, or in what they hold or point to."""
    found = list(codecs)
    for codec in found:
        inner = [field for _, _, field in codec.fields] if isinstance(codec, Record) else []
        inner += [codec.element] if isinstance(codec, Array | Reference) else []
        found += [each for each in inner if each not in found]
    return any((codec.number_kind, codec.size) in (("f", 4), ("c", 8)) for codec in found)


def varied(conditions: Conditions, **changes: Any) -> Conditions:
    return Conditions(**{name: getattr(conditions, name) for name in Conditions.__slots__} | changes)


class Pace:
    """Leaves out the large inputs that would take too long, to judge by the time of smaller ones."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._seconds_per_byte = 0.0
        self._started = 0.0

    def start(self, weight: int) -> bool:
        """Whether to go ahead with an input of this many bytes. If so, `stop` follows."""
        self._started = process_time()
        return weight <= _SMALL or weight * self._seconds_per_byte <= self._seconds

    def stop(self, weight: int) -> None:
        self._seconds_per_byte = (process_time() - self._started) / (weight or 1)
