"""Traces a failure at an entry back to an assembly function, and to a line of that."""

from __future__ import annotations

from gotool.analysis.codes import dynamic
from gotool.analysis.verify.callers.domains import gives_error
from gotool.analysis.verify.differences import first_difference
from gotool.analysis.verify.failures import Unrepeatable
from gotool.analysis.verify.harness import Ending, Outcome, ending_of
from gotool.analysis.verify.inputs.shrinking import shrink_input
from gotool.analysis.verify.report.command import run_command
from gotool.analysis.verify.report.explanations import Explainer
from gotool.analysis.verify.tracing import blame
from gotool.runner.conditions import DEFAULT, USUAL
from gotool.runner.faults import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from gotool.analysis.codes import Code
    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.callers.calls import CallLog, RecordedCall
    from gotool.analysis.verify.differences import Difference
    from gotool.analysis.verify.failures import Failure
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.obj.origin import Origin
    from gotool.runner.conditions import Conditions


class EntryExplainer(Explainer):
    """Makes the findings of an entry, each for one of the assembly functions that it calls."""

    def __init__(self, harness: Harness, log: CallLog, is_invalid: Callable[[Input], bool]) -> None:
        super().__init__(harness)
        self.suspect = ""  #: The function that the next finding is for.
        self.is_relevant = self._reaches_suspect
        self._is_invalid = is_invalid
        self._log = log

    def suspects(self, failure: Failure, given: Input, reached: Collection[str]) -> tuple[list[str], set[str]]:
        """The likeliest causes among the functions that a failing input has reached, and those that nothing clears.

        Each of their calls is repeated beside the function's own twin. One that differs is the likeliest, though it may
        only keep its numbers in another form. One whose calls all agree is cleared.
        """
        if failure.faults and (faulted := [f.function for f in failure.faults[0].backtrace if f.function in reached]):
            return faulted[-1:], set()
        if len(reached) < 2:
            return list(reached), set()
        wrong, unknown = set(), set(reached)
        calls = self._log.calls_of(self.harness, given)
        for name in reached:
            verdicts = [call.agrees() for call in calls if call.name == name]
            if False in verdicts:
                wrong.add(name)
            elif verdicts and all(verdicts):
                unknown.discard(name)
        return sorted(wrong or unknown or reached), unknown - wrong

    def panic(self, given: Input) -> Finding:
        def panics(each: Input) -> bool:
            outcome = self.harness.usual(each)
            return isinstance(outcome, Fault) and ending_of(outcome) in (Ending.REFUSED, Ending.ENDLESS)

        given = shrink_input(given, lambda each: panics(each) and self.is_relevant(each))
        fault = self.harness.usual(given)
        if not isinstance(fault, Fault):
            raise Unrepeatable
        origin, notes = self._line_of_suspect(given)
        notes = [f"it ends at {fault.file}:{fault.line}", *self.commands(given, USUAL), *notes]
        return self.finding(origin, dynamic.WRONG_RESULT, fault.message, notes)

    def no_error(self, twin: Harness, given: Input) -> Finding:
        def is_accepted(each: Input) -> bool:
            outcome = self.harness.usual(each)
            return isinstance(outcome, Outcome) and not outcome.has_error() and gives_error(twin, each)

        given = shrink_input(given, lambda each: is_accepted(each) and self.is_relevant(each))
        if not is_accepted(given):
            raise Unrepeatable
        origin, notes = self._line_of_suspect(given)
        commands = [*self.commands(given, USUAL), *run_command(twin, given, DEFAULT)]
        message = f"the input is accepted, but the twin {twin.title} gives an error"
        return self.finding(origin, dynamic.WRONG_RESULT, message, dict.fromkeys([*commands, *notes]))

    def place_of(self, given: Input, conditions: Conditions, difference: Difference) -> tuple[Origin, list[str]]:
        return self._line_of_suspect(given)

    def unset_source(self, given: Input, junk: Conditions, difference: Difference) -> tuple[Origin, str]:
        return self._line_of_suspect(given)[0], "what the caller left in registers or in memory"

    def finding(self, origin: Origin, code: Code, message: str, notes: Iterable[str]) -> Finding:
        callee = self._log.callee(self.suspect or next(reversed(self._log.names), ""))
        owner = callee.harness if callee else self.harness
        return self.finding_of(owner, origin, code, f"through {self.harness.title}, {message}", notes)

    def _reaches_suspect(self, given: Input) -> bool:
        self._log.clear()
        self.harness.call(given, USUAL)
        return self.suspect in self._log.names and not self._is_invalid(given)

    def _line_of_suspect(self, given: Input) -> tuple[Origin, list[str]]:
        """Where the suspect first differs from its own twin, or else where its last call wrote its first output."""
        calls = [call for call in self._log.calls_of(self.harness, given) if call.name == self.suspect]
        call = next((each for each in calls if each.agrees() is False), calls[-1] if calls else None)
        if not call or not (difference := call.difference() or _first_output(call)):
            return self._log.symbol(self.suspect).origin, []
        harness = call.callee.harness
        origin, _ = blame.last_write(harness, call.given, USUAL, difference.steps)
        return origin, [f"it calls {self.suspect} as in: {each}" for each in run_command(harness, call.given, DEFAULT)]


def _first_output(call: RecordedCall) -> Difference | None:
    harness = call.callee.harness
    outcome = harness.usual(call.given)
    if not isinstance(outcome, Outcome):
        return None
    before = dict.fromkeys(harness.result_names) | harness.decode(call.given.arguments(False), False)
    return first_difference(outcome.values(), before, 0.0)
