"""Tells a fault that shows a bug from one that only shows a precondition which nobody has written down.

A Go signature says how long a slice is. It does not say how many elements lie behind a `*byte`, or that an `int` is
an index or a count. A fault that goes back to one of those is no finding. The function is left to its callers, and if
those cannot be run, the hint that it needs is worked out here by trying it. A hint is only suggested if the line that
faulted still runs under it, since any fault goes away when its code is skipped.
"""

from __future__ import annotations

from bisect import bisect_left
from functools import cached_property
from math import gcd

from gotool.analysis.verify.harness import Ending, ending_of
from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.paths import length_of
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.emu.memory import PAGE
from gotool.obj.addr import MEMORY
from gotool.runner.conditions import USUAL
from gotool.runner.faults import Fault, FaultKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

    from gotool.analysis.verify.failures import Failure
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input, Sweep

#: The faults that a wrong index or count can cause.
_STRAY = (
    FaultKind.OUT_OF_BOUNDS,
    FaultKind.WILD_POINTER,
    FaultKind.NIL_POINTER,
    FaultKind.BLOCK_LIMIT,
    FaultKind.CALLER_FRAME,
    FaultKind.STACK_OVERFLOW,
    FaultKind.BAD_JUMP,
)
_ROOMY = 256  # elements of a slice, so that a small index is within it
_MOST_ELEMENTS = 1 << 14  # behind a pointer
_SMALL_VALUES = (64, 1, 0, 16, _ROOMY, 127)  # The last one runs the code for every size of tail.
_MOST_TRIALS = 24
_WORD = 8


class _Extent:
    """How many elements a pointer needs: `slope*variable + offset`, or just the offset."""

    def __init__(self, offset: int, slope: int = 0, variable: str = "") -> None:
        self.variable = variable
        self.is_one = not variable and offset == 1
        term = variable if slope == 1 else f"{slope}*{variable}"
        self.text = term + (f"{offset:+}" if offset else "") if variable else str(offset)


class Preconditions:
    def __init__(self, harness: Harness, sweep: Sweep) -> None:
        self._harness = harness
        self._sweep = sweep
        self._parameters = parameters = sweep.parameters
        self._integers = [name for name in sweep.solver.free if parameters.variables[name].is_integer]
        self._fault: Fault | None = None  # The one that a hint is needed for.

    def behind(self, fault: Fault, given: Input) -> NotRun | None:
        """What the signature leaves unsaid, if that is the cause of a fault."""
        parameters = self._parameters
        # A pointer that is taken for one byte has a byte's alignment.
        as_byte = fault.kind is FaultKind.MISALIGNED and any(each.size == 1 for each in parameters.unsized.values())
        if fault.kind not in _STRAY and not as_byte:
            return None
        if fault.kind is FaultKind.NIL_POINTER and parameters.left_nil and not given.nil:
            return NotRun(f"it needs {' or '.join(parameters.left_nil)}, which verify cannot make")
        if fault.kind is FaultKind.NIL_POINTER and self._is_through_context(fault):
            return NotRun("it takes a closure's context")
        for name in parameters.addresses:
            if not fault.argument and fault.address is not None and abs(fault.address - given.variables[name]) < PAGE:
                return NotRun(f"it uses the uintptr {name} as an address")
        self._fault = fault
        is_unsized = fault.argument in parameters.unsized and self._is_first_of_many(fault, given)
        if is_unsized or as_byte or (parameters.unsized and self._counts):
            return NotRun("nothing says how many elements its pointers point to")
        if self._counts:
            return NotRun(f"nothing says which values {' and '.join(self._counts)} may have")
        self._fault = None
        return None

    def suggestions(self) -> list[str]:
        """The hints that would settle what `behind` has found."""
        if not self._fault or (self._harmless and not runs_line(self._harness, self._harmless, self._fault)):
            return []
        extents = {path: self._measure(length.name) for path, length in self._parameters.unsized.items()}
        by_text: dict[str, list[str]] = {}
        for path, extent in extents.items():
            if not (extent and extent.is_one):
                by_text.setdefault(extent.text if extent else "LENGTH", []).append(path)
        hints = [f"//gotool:buffer {','.join(paths)} {text}" for text, paths in by_text.items()]
        bound = {extent.variable for extent in extents.values() if extent}
        return hints + [self._range_hint(name) for name in self._counts if name not in bound]

    def _is_through_context(self, fault: Fault) -> bool:
        progs = (prog for prog in self._harness.function.symbol.text if prog.origin is fault.backtrace[0].origin)
        bases = {each.reg.name for prog in progs for each in prog.operands if each.kind == MEMORY and each.reg}
        return self._harness.process.abi.closure in bases

    def _is_first_of_many(self, fault: Fault, given: Input) -> bool:
        """Whether a pointer that faulted stands for several elements.

        It does not if the function only moves a `*uint32` with an instruction that is too wide.
        """
        assert fault.argument
        length = self._parameters.unsized[fault.argument]
        if not 1 < length.size < _WORD or fault.offset or (fault.size or 0) > _WORD:
            return True
        return not self._passes(given.with_variables({length.name: _WORD // length.size}))

    def _passes(self, given: Input) -> bool:
        room = sum(given.variables[each.name] * each.size for each in self._parameters.unsized.values())
        outcome = self._harness.probe(given, spare_bytes=room)
        return not isinstance(outcome, Fault) or ending_of(outcome) is Ending.REFUSED

    @cached_property
    def _harmless(self) -> Input | None:
        """An input that passes, with roomy buffers and small integers. It runs the line that faulted, if any does."""
        sweep, unsized = self._sweep, self._parameters.unsized.values()
        lengths = (*range(_ROOMY, sweep.top + 1), *range(_ROOMY - 1, -1, -1))
        roomy = next(filter(None, (sweep.input(length, contents.ZEROS) for length in lengths)), None)
        if not roomy:
            return None
        roomy = roomy.with_variables({length.name: _MOST_ELEMENTS for length in unsized})
        smalls = [*_SMALL_VALUES, *(number for number in sweep.constants if 1 < number < _ROOMY)][:_MOST_TRIALS]
        trials = (roomy.with_variables(self._capped(dict.fromkeys(self._integers, small))) for small in smalls)
        first = None
        for given in filter(self._passes, trials):
            if not self._fault or runs_line(self._harness, given, self._fault):
                return given
            first = first or given
        return first

    def _capped(self, values: Mapping[str, int]) -> dict[str, int]:
        return {name: min(value, self._parameters.variables[name].high) for name, value in values.items()}

    @cached_property
    def _counts(self) -> list[str]:
        """The integers that are an index or a count: small values pass, and large ones do not."""
        harmless = self._harmless if self._integers else None
        if not harmless:
            return []

        def is_count(name: str) -> bool:
            high = self._parameters.variables[name].high
            large = (high // 3, high // 7 + 2)
            return not any(self._passes(harmless.with_variables({name: value})) for value in large)

        return [name for name in self._integers if is_count(name)]

    def _range_hint(self, name: str) -> str:
        harmless, solver = self._harmless, self._sweep.solver
        assert harmless

        def passes(value: int) -> bool:
            return self._passes(harmless.with_variables(self._capped({name: value})))

        lower = f"0 <= {name} && " if self._parameters.variables[name].low else ""
        lower = lower if passes(0) else f"0 < {name} && "
        if solver.common and not passes(4 * harmless.length + 1):
            for bound, op in ((harmless.length, "<="), (harmless.length - 1, "<")):
                if passes(bound):
                    return f"//gotool:require {lower}{name} {op} {self._indexed_by(name, harmless)}"
        return f"//gotool:require {lower}{name} <= {max(harmless.variables[name], 1)}"

    def _indexed_by(self, name: str, harmless: Input) -> str:
        """The length of the slice that an index which is too large runs out of."""
        fault = self._harness.probe(harmless.with_variables(self._capped({name: harmless.length + _WORD})))
        length = length_of(fault.argument or "") if isinstance(fault, Fault) else ""
        return length if length in self._sweep.solver.common else self._sweep.solver.common[0]

    def _measure(self, name: str) -> _Extent | None:
        """How many elements a pointer needs. None if that is neither constant nor grows evenly with one variable."""
        harmless, solver = self._harmless, self._sweep.solver
        if not harmless:
            return None
        base = self._needed(harmless, name)
        for other in (*self._integers, *solver.common[:1]):
            value = harmless.variables[other]
            moved = self._capped(dict.fromkeys(solver.common if other in solver.common else [other], 2 * value or 1))
            step, growth = moved[other] - value, self._needed(harmless.with_variables(moved), name) - base
            if base + growth == _MOST_ELEMENTS:
                continue  # No length helps, so that value is not allowed.
            if growth and step:
                slope, rest = divmod(growth, step)
                is_even = slope >= 1 and not rest and base >= slope * value
                return _Extent(base - slope * value, slope, other) if is_even else None
        return _Extent(base or 1)

    def _needed(self, given: Input, name: str) -> int:
        def suffices(count: int) -> bool:
            return self._passes(given.with_variables({name: count}))

        # Whole words are tried first, since a length in between may misalign the buffer.
        enough = _WORD * bisect_left(range(0, _MOST_ELEMENTS, _WORD), True, key=suffices)
        return next(filter(suffices, range(max(enough - _WORD + 1, 0), enough)), enough)


def runs_line(harness: Harness, given: Input, fault: Fault) -> bool:
    """Whether a call runs the instruction at which another faulted."""
    seen: set[int] = set()
    harness.probe(given, USUAL.changed(observer=seen.add))
    return fault.pc is None or fault.pc in seen


def length_conditions(failures: Sequence[Failure], passed: Sequence[Input], harness: Harness) -> str | None:
    """A condition on the lengths of the overrun slices that rules out all of some faults, if there is one."""
    failed: dict[str, set[int]] = {}
    for failure in failures:
        for given, fault in zip(failure.inputs, failure.faults, strict=True):
            common, overrun = given.sweep.solver.common, length_of(fault.argument or "")
            if given.unequal or not (overrun in common or len(common) == 1):
                return None
            failed.setdefault(overrun if overrun in common else common[0], set()).add(given.length)
    all_failed = set[int]().union(*failed.values())
    good = {given.length: given for given in passed if given.length not in all_failed and not given.unequal}
    samples = [good[length] for length in sorted(good)[:_MOST_TRIALS]]
    if not all(any(runs_line(harness, given, each.faults[0]) for given in samples) for each in failures):
        return None
    conditions = [_condition(name, good, lengths) for name, lengths in failed.items()]
    return " && ".join(filter(None, conditions)) if conditions and all(conditions) else None


def _condition(name: str, passed: Collection[int], failed: Collection[int]) -> str | None:
    """A simple condition on a length that holds for all that passed and none that failed, if there is one."""
    if len(passed) < 3:
        return None
    step, least, most = gcd(*passed), min(passed), max(passed)
    if len(failed) > max(failed) and 1 < len(failed) <= least:
        return f"{name} >= {len(failed)}"
    clauses = {
        f"{name}%{step} == 0": {length for length in failed if length % step},
        f"{name} >= {least}": {length for length in failed if length < least and not length % step},
        f"{name} <= {most}": {length for length in failed if length > most and not length % step},
    }
    if set().union(*clauses.values()) == set(failed):
        return " && ".join(clause for clause, explained in clauses.items() if explained)
    only_short = 0 in failed and len(failed) > max(failed) // 2 and 2 * max(failed) < len(passed)
    return f"{name} > {max(failed)}" if only_short else None
