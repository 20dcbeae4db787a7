"""Makes sampled calls again in the runner, where they can have what the test program cannot give them.

Each is first made as it was, with its buffers' ends at the guards. That gives the answer that must not change when the
buffers' starts are at the guards, when they have another alignment, or when there is other junk in what is unset.
"""

from __future__ import annotations

from copy import deepcopy

from gotool.analysis.codes import CODES, dynamic
from gotool.analysis.findings import finding
from gotool.runner.conditions import Conditions
from gotool.runner.faults import CANNOT_RUN, ArgumentError, Fault, FaultKind
from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from gotool.analysis.codes import Code
    from gotool.analysis.findings import Finding
    from gotool.analysis.taint.sources import Repeat
    from gotool.analysis.test.assembly import AssemblyFunction
    from gotool.analysis.test.samples import Sample
    from gotool.obj.origin import Origin
    from gotool.runner.package import Package

    #: The results and the arguments after a call, by name.
    Outcome = dict[str, Any]

_AS_IT_WAS = Conditions(guard="end", time_limit=float("inf"), block_limit=20_000_000, undo=True)
_AT_THE_START = _AS_IT_WAS.changed(guard="start", junk=1)
_WITH_JUNK = _AS_IT_WAS.changed(junk=1)
_BUDGET_BLOCKS = 30_000_000  # For each function.
_WIDEST_ALIGNMENT = 16  # The tests' buffers may all have this by chance, or by design.
_OF_BUFFERS = (FaultKind.OUT_OF_BOUNDS, FaultKind.READ_ONLY, FaultKind.CALLER_FRAME, FaultKind.STACK_POINTER)


class Replays:
    """The replays of one function's samples."""

    def __init__(self, function: AssemblyFunction, package: Package, cpu: str | None) -> None:
        self._function, self._cpu = function, cpu
        self._callable = package.function(function.symbol.name)
        self.count = 0  #: The samples that could be made again.
        self.usable: list[Sample] = []
        self._found: dict[tuple[str, int], Finding] = {}
        self._is_always_aligned = True

    def check(self, samples: Sequence[Sample]) -> list[Finding]:
        process = self._callable.process
        limit = process.blocks + _BUDGET_BLOCKS
        addresses = (address for sample in samples for address in sample.addresses.values())
        self._is_always_aligned = not any(address % _WIDEST_ALIGNMENT for address in addresses)
        for number, sample in enumerate(samples):
            if process.blocks < limit and sample.is_exact:
                self._replay(sample, number)
        if self._function.hints.secrets:
            self._follow_secrets()
        return list(self._found.values())

    def _follow_secrets(self) -> None:
        """Look for leaks of secrets. That is slow, so it takes only the calls that reach something new."""
        from gotool.analysis.taint.secrets import SecretTracker

        process, followed = self._callable.process, set[int]()
        for sample in sorted(self.usable, key=lambda sample: sample.size):
            conditions = self._aligned(sample, _AS_IT_WAS, keeps_remainder=True)
            reached = process.start_coverage()
            self.call(sample, conditions)
            if not followed >= reached:
                followed |= reached
                tracker = SecretTracker(self._callable, self._function.hints.secrets)
                self.call(sample, conditions.changed(observer=tracker))
                for (code, pc), text in tracker.leaks.items():
                    found = process.locate(pc)
                    self.report(
                        sample, conditions, found[1].origin if found else self._function.symbol.origin, code, text
                    )

    def _replay(self, sample: Sample, number: int) -> None:
        usual = self._aligned(sample, _AS_IT_WAS, keeps_remainder=True)
        expected = self.call(sample, usual)
        if isinstance(expected, Fault):
            if expected.kind in _OF_BUFFERS and not sample.guessed:
                self._report_fault(sample, usual, expected)
            return
        self.count += 1
        self.usable.append(sample)
        for conditions in self._variations(sample, number):
            outcome = self.call(sample, conditions)
            if isinstance(outcome, Fault):
                if outcome.kind not in CANNOT_RUN and outcome.argument not in sample.guessed:
                    self._report_fault(sample, conditions, outcome)
            elif outcome != expected and self.call(sample, usual) == expected:  # or else it reads a clock
                self._report_change(sample, usual, conditions, expected, outcome)

    def _variations(self, sample: Sample, number: int) -> Iterator[Conditions]:
        yield self._aligned(sample, _AT_THE_START)
        steps = {each.name: each.element.alignment for each in self._function.buffers if each.element}
        gaps = {
            name: step * (1 + number % 7)
            for name, step in steps.items()
            if isinstance(sample.arguments.get(name), bytearray)
        }
        if gaps:
            yield self._aligned(sample, _AT_THE_START.changed(gaps=gaps))

    def _aligned(self, sample: Sample, conditions: Conditions, keeps_remainder: bool = False) -> Conditions:
        """The conditions with the gaps that the `align` hints need."""
        alignments = {
            name: size for name, size in self._function.hints.alignments.items() if sample.arguments.get(name)
        }
        if not alignments:
            return conditions
        gaps = {name: -len(sample.arguments[name]) % size * keeps_remainder for name, size in alignments.items()}
        return conditions.changed(gaps={name: gap for name, gap in {**conditions.gaps, **gaps}.items() if gap})

    def call(self, sample: Sample, conditions: Conditions) -> Outcome | Fault:
        arguments = self.arguments_of(sample)
        try:
            returned = self._callable.call(list(arguments.values()), conditions)
        except Fault as fault:
            return fault.with_traceback(None)
        except ArgumentError as error:
            return Fault(FaultKind.UNSUPPORTED, str(error), "", [])
        results = self._callable.convention.results.parameters
        values = [returned] if len(results) == 1 else returned or ()
        numbers = [
            (each, value) for each, value in zip(results, values, strict=True) if not _may_be_address(each.layout)
        ]
        # Floats are compared as text, since a NaN equals nothing.
        texts = {name: value if isinstance(value, bytearray) else repr(value) for name, value in arguments.items()}
        return {each.name: repr(value) for each, value in numbers} | texts

    def arguments_of(self, sample: Sample) -> dict[str, Any]:
        """A copy that the call may change."""
        values = {id(value): value for value in sample.arguments.values()}  # Buffers that are one object stay so.
        copies = {key: value[:] if type(value) is bytearray else deepcopy(value) for key, value in values.items()}
        arguments = {name: copies[id(value)] for name, value in sample.arguments.items()}
        for name in self._function.hints.read_only:
            is_alone = sum(value is arguments[name] for value in arguments.values()) == 1
            if type(arguments[name]) is bytearray and is_alone:
                arguments[name] = bytes(arguments[name])
        return arguments

    def _report_fault(self, sample: Sample, conditions: Conditions, fault: Fault) -> None:
        code = CODES.get(fault.kind, dynamic.TIME_LIMIT)
        origin = fault.backtrace[0].origin if fault.backtrace else self._function.symbol.origin
        found = self.report(sample, conditions, origin, code, fault.message, *filter(None, [fault.instruction]))
        if conditions.gaps and self._is_always_aligned:
            self._doubt(found, conditions)

    def _report_change(
        self, sample: Sample, usual: Conditions, conditions: Conditions, expected: Outcome, outcome: Outcome
    ) -> None:
        from gotool.analysis.taint import sources

        junked = self.call(sample, with_junk := usual.changed(junk=conditions.junk))
        if junked != expected and not isinstance(junked, Fault):
            name = next(name for name in expected if junked[name] != expected[name])
            steps = self._first_difference(name, expected[name], junked[name])
            origin, what = sources.unset_source(self._callable, self._repeater(sample, with_junk), steps)
            self.report(sample, with_junk, origin, dynamic.UNINITIALISED, f"{name} depends on {what}")
            return
        name = next(name for name in expected if outcome[name] != expected[name])
        text = f"{name} depends on where the buffers lie"
        steps = self._first_difference(name, expected[name], outcome[name])
        origin, _ = sources.last_write(self._callable, self._repeater(sample, conditions), steps)
        found = self.report(sample, conditions, origin, dynamic.ALIGNMENT, text)
        if found and name not in sample.arguments and not self._is_always_aligned:
            reason = "the tests pass with several alignments, so that may be meant, as in a count of the bytes done"
            self._found[found.code, found.line] = found.unconfirmed(reason)
        elif self._is_always_aligned:
            self._doubt(found, conditions)

    def _repeater(self, sample: Sample, conditions: Conditions) -> Repeat:
        return lambda observer: self.call(sample, conditions.changed(observer=observer))

    def _first_difference(self, name: str, a: Any, b: Any) -> list[str | int]:
        """The path to where two values differ: for buffers of numbers, that goes on to the first such element."""
        buffer = next((each for each in self._function.buffers if each.name == name), None)
        if not (buffer and buffer.element and buffer.element.is_scalar and isinstance(a, bytearray)):
            return [name]
        return [name, next(n for n, (x, y) in enumerate(zip(a, b, strict=True)) if x != y) // buffer.element_size]

    def _doubt(self, found: Finding | None, conditions: Conditions) -> None:
        if found:
            names = ",".join(conditions.gaps or [each.name for each in self._function.buffers])
            reason = (
                f"in the tests every buffer starts at a multiple of {_WIDEST_ALIGNMENT}, which its callers may ensure"
            )
            self._found[found.code, found.line] = found.unconfirmed(
                reason, [f"//gotool:align {names} {_WIDEST_ALIGNMENT}"]
            )

    def report(
        self, sample: Sample, conditions: Conditions, origin: Origin, code: Code, text: str, *details: str
    ) -> Finding | None:
        """Add a finding and return it, unless its code has one at its line already."""
        name, key = self._function.name, (code, origin.position().line)
        if key in self._found:
            return None
        notes = (
            *details,
            *sample.origin.notes(self._callable.process.backend.arch),
            *sample.command(self._cpu, conditions),
        )
        self._found[key] = finding(origin, code, f"{name}: {text}", notes, name)
        return self._found[key]


def _may_be_address(layout: Any) -> bool:
    return bool(layout.has_pointers or layout.type.underlying is model.UINTPTR)
