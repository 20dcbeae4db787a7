"""Tells a fault that shows a bug from one that only shows a precondition which nobody has written down.

A Go signature says how long a slice is. It does not say how many elements lie behind a `*byte`, or that an `int` is
an index or a count. A fault that goes back to one of those is no finding: the function is not run, and the hint that
it needs is worked out here by trying it.
"""

from __future__ import annotations

from bisect import bisect_left
from functools import cached_property
from math import gcd

from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.shapes import NotRun
from gotool.emu.memory import PAGE
from gotool.obj.addr import MEMORY
from gotool.runner.conditions import USUAL
from gotool.runner.faults import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input, Sweep

#: Faults that say what gotool cannot do, and nothing about the code.
_BEYOND_US = ("unsupported", "missing-symbol", "system-call", "unset-variable")
_STRAY = ("out-of-bounds", "wild-pointer", "nil-pointer", "time-limit", "caller-frame", "stack-overflow", "bad-jump")

_ROOMY = 256  # elements of a slice, so that a small index is within it
_MOST_ELEMENTS = 1 << 14  # behind a pointer
_SMALL_VALUES = (64, 1, 0, 16, _ROOMY)
_MOST_TRIALS = 24
PROBE_SECONDS = 0.15
_WORD = 8


def is_refusal(fault: Fault) -> bool:
    """Whether the function checked its arguments, and called on Go to panic."""
    callee = fault.message.partition(",")[0].lower()
    return fault.kind == "missing-symbol" and callee.startswith("calls") and ("panic" in callee or "throw" in callee)


class Excuses:
    def __init__(self, harness: Harness, sweep: Sweep) -> None:
        self._harness = harness
        self._sweep = sweep
        self._parameters = parameters = sweep.parameters
        self._integers = [name for name in sweep.solver.free if parameters.variables[name].is_integer]

    def check(self, fault: Fault, given: Input) -> None:
        """Raises `NotRun` if the fault is not the function's own."""
        parameters = self._parameters
        if fault.kind in _BEYOND_US:
            advice = " (--set NAME=VALUE)" if fault.kind == "unset-variable" else ""
            raise NotRun(f"{fault.file}:{fault.line}: {fault.message}{advice}")
        # A pointer that is taken for one byte has a byte's alignment.
        as_byte = fault.kind == "misaligned" and any(length.size == 1 for length in parameters.unsized.values())
        if fault.kind not in _STRAY and not as_byte:
            return
        if fault.kind == "nil-pointer" and parameters.left_nil and not given.nil:
            raise NotRun(f"it needs {' or '.join(parameters.left_nil)}, which verify cannot make")
        if fault.kind == "nil-pointer" and self._is_through_context(fault):
            raise NotRun("it takes a closure's context")
        for name in parameters.addresses:
            if not fault.argument and fault.address is not None and abs(fault.address - given.variables[name]) < PAGE:
                raise NotRun(f"it uses the uintptr {name} as an address")
        unsized = fault.argument in parameters.unsized and self._is_first_of_many(fault, given)
        if unsized or as_byte or (parameters.unsized and self.extents):
            hints = list(self._buffer_hints())
            hints += [self._range_hint(name) for name in self.extents if not any(name in h.split()[-1] for h in hints)]
            raise NotRun("nothing says how many elements its pointers point to", hints)
        if self.extents:
            hints = [self._range_hint(name) for name in self.extents]
            raise NotRun(f"nothing says which values {' and '.join(self.extents)} may have", hints)

    def _is_through_context(self, fault: Fault) -> bool:
        progs = (prog for prog in self._harness.function.symbol.text if prog.origin is fault.backtrace[0].origin)
        bases = {each.reg.name for prog in progs for each in prog.operands if each.kind == MEMORY and each.reg}
        return self._harness.machine.target.closure in bases

    def _is_first_of_many(self, fault: Fault, given: Input) -> bool:
        """It is not, if the function only moves a `*uint32` with an instruction that is too wide."""
        assert fault.argument
        length = self._parameters.unsized[fault.argument]
        if not 1 < length.size < _WORD or fault.offset or (fault.size or 0) > _WORD:
            return True
        return not self._passes(given.with_variables({length.name: _WORD // length.size}))

    def _passes(self, given: Input) -> bool:
        outcome = self._harness.call_within(PROBE_SECONDS, given, USUAL)
        return not isinstance(outcome, Fault) or is_refusal(outcome)

    @cached_property
    def _harmless(self) -> Input | None:
        """An input that passes, with plenty of room in each buffer and small integers."""
        sweep, unsized = self._sweep, self._parameters.unsized.values()
        lengths = (*range(_ROOMY, sweep.top + 1), *range(_ROOMY - 1, -1, -1))
        roomy = next(filter(None, (sweep.input(length, contents.ZEROS) for length in lengths)), None)
        if not roomy:
            return None
        roomy = roomy.with_variables({length.name: _MOST_ELEMENTS for length in unsized})
        smalls = [*_SMALL_VALUES, *(number for number in sweep.constants if 1 < number < _ROOMY)][:_MOST_TRIALS]
        trials = (roomy.with_variables(self._capped(dict.fromkeys(self._integers, small))) for small in smalls)
        return next(filter(self._passes, trials), None)

    def _capped(self, values: Mapping[str, int]) -> dict[str, int]:
        return {name: min(value, self._parameters.variables[name].high) for name, value in values.items()}

    @cached_property
    def extents(self) -> list[str]:
        """The integers that are an index or a count: small values pass, and large ones do not."""
        harmless = self._harmless if self._integers else None
        if not harmless:
            return []

        def is_extent(name: str) -> bool:
            high = self._parameters.variables[name].high
            large = (high // 3, high // 7 + 2)
            return not any(self._passes(harmless.with_variables({name: value})) for value in large)

        return [name for name in self._integers if is_extent(name)]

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
                    return f"//gotool:require {lower}{name} {op} {solver.common[0]}"
        return f"//gotool:require {lower}{name} <= {max(harmless.variables[name], 1)}"

    def _buffer_hints(self) -> Iterator[str]:
        by_length: dict[str, list[str]] = {}
        for path, length in self._parameters.unsized.items():
            by_length.setdefault(self._measure(length.name), []).append(path)
        by_length.pop("1", None)
        return (f"//gotool:buffer {','.join(paths)} {length}" for length, paths in by_length.items())

    def _measure(self, name: str) -> str:
        """How many elements a pointer needs, as a constant, or as it grows with a scalar or a slice."""
        harmless, solver = self._harmless, self._sweep.solver
        if not harmless:
            return "LENGTH"

        def needed(given: Input) -> int:
            def suffices(count: int) -> bool:
                return self._passes(given.with_variables({name: count}))

            # Whole words first, since a length in between may misalign the buffer.
            enough = _WORD * bisect_left(range(0, _MOST_ELEMENTS, _WORD), True, key=suffices)
            return next(filter(suffices, range(max(enough - _WORD + 1, 0), enough)), enough)

        base = needed(harmless)
        for other in (*self._integers, *solver.common[:1]):
            value = harmless.variables[other]
            moved = self._capped(dict.fromkeys(solver.common if other in solver.common else [other], 2 * value or 1))
            step, growth = moved[other] - value, needed(harmless.with_variables(moved)) - base
            if base + growth == _MOST_ELEMENTS:
                continue  # no length helps, so that value is not allowed
            if growth and step:
                slope, rest = divmod(growth, step)
                if slope < 1 or rest or base < slope * value:
                    return "LENGTH"
                offset = base - slope * value
                return (other if slope == 1 else f"{slope}*{other}") + (f"{offset:+}" if offset else "")
        return str(base or 1)


def likely_precondition(name: str, passed: Collection[int], failed: Collection[int]) -> str | None:
    """A simple condition on a length that holds for all that passed and none that failed, if there is one."""
    if len(passed) < 3 or not failed:
        return None
    step, least, most = gcd(*passed), min(passed), max(passed)
    clauses = {
        f"{name}%{step} == 0": {length for length in failed if length % step},
        f"{name} >= {least}": {length for length in failed if length < least and not length % step},
        f"{name} <= {most}": {length for length in failed if length > most and not length % step},
    }
    if set().union(*clauses.values()) == set(failed):
        return " && ".join(clause for clause, explained in clauses.items() if explained)
    only_short = 0 in failed and len(failed) > max(failed) // 2 and 2 * max(failed) < len(passed)
    return f"{name} > {max(failed)}" if only_short else None
