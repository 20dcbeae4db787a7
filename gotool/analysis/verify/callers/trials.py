"""The trial of an entry: which of its faults, panics and errors are the doing of the assembly that it calls."""

from __future__ import annotations

from collections import Counter
from contextlib import nullcontext
from functools import partial

from gotool.analysis.verify.callers.attribution import EntryExplainer
from gotool.analysis.verify.callers.bodies import ENTRY_ERROR
from gotool.analysis.verify.callers.domains import gives_error, returns_in_place_of
from gotool.analysis.verify.callers.entries import Role
from gotool.analysis.verify.callers.recipes import is_comparable
from gotool.analysis.verify.failures import Cause
from gotool.analysis.verify.harness import HUGE, Ending, Outcome
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.oracles.twin import Twin
from gotool.analysis.verify.trial import Trial
from gotool.runner.conditions import USUAL
from gotool.runner.faults import Fault, FaultKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.analysis.verify.callers.calls import CallLog
    from gotool.analysis.verify.callers.entries import Entry
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.conditions import Conditions


class EntryTrial(Trial):
    explainer: EntryExplainer

    def __init__(self, entry: Entry, log: CallLog, harness: Harness, twin: Harness | None, *, compares: bool) -> None:
        """Unless it `compares`, the twin is only asked whether an input that has faulted is valid."""
        super().__init__(harness, [Twin(twin)] if twin and compares else [])
        self.explainer = EntryExplainer(harness, log, self._is_invalid)
        self.through: dict[Input, frozenset[str]] = {}  #: The assembly functions that each input has reached.
        self.calls_through: Counter[str] = Counter()
        #: Whether a comparison has had anything to compare. A constructor only gives a pointer.
        self.has_output = any(is_comparable(layout.type) for layout in harness.result_layouts)
        self.changed: set[Input] = set()  #: The inputs for which it has written to what its arguments point to.
        self._entry = entry
        self._log = log
        self._twin = twin
        self._compares = compares
        self._screened: dict[Input, frozenset[str]] = {}  # Like `through`, for the rows of the latest batch.

    @property
    def differs_in_go(self) -> bool:
        """Whether the twin also gives other answers where no assembly runs, so that it is not meant to be the same."""
        return any(not self.through[given] for each in self.failed_by(Cause.DISAGREEMENT) for given in each.inputs)

    def attempt(self, given: Input, placements: Sequence[Conditions]) -> Outcome | None:
        log, calls, refused = self._log, self.calls, self.refused
        log.clear()
        with log.keeping() if self._compares else nullcontext():
            outcome = super().attempt(given, placements)
            if self.refused > refused and self._is_corrupt(given):
                self._attempt_corrupt(given, placements)
        names = self.through[given] = frozenset(log.names)
        if names and self.harness.refuses(given):
            log.probed.discard()
        self.calls_through.update(dict.fromkeys(names, self.calls - calls))
        if outcome and outcome.arguments != given.arguments(self.harness.big_endian):
            self.has_output = True
            self.changed.add(given)
        return outcome

    def watch_batch(self, inputs: Sequence[Input], run: Callable[[], Sequence[bool]]) -> None:
        with self._log.keeping_rows() as rows:
            is_refused = run()
        for number, row in rows.items():
            if is_refused[number]:
                row.discard()
        self._screened = {given: frozenset(rows[number].names) for number, given in enumerate(inputs)}

    def credit(self, inputs: Sequence[Input], calls: Sequence[int]) -> None:
        super().credit(inputs, calls)
        for given, count in zip(inputs, calls, strict=True):
            self.through[given] = self._screened[given]
            self.calls_through.update(dict.fromkeys(self.through[given], count))

    def takes_others_like(self, template: Input) -> bool:
        """A parser gives an error for the random contents of the template, but not for all the rows."""
        is_taken = super().takes_others_like(template)
        return is_taken or (not self.failures and self._is_corrupt(template) and self._returns(template))

    def _returns(self, given: Input) -> bool:
        return isinstance(self.harness.usual(given), Outcome)

    def _attempt_corrupt(self, given: Input, placements: Sequence[Conditions]) -> None:
        """The entry must give an error too, without a fault. What it has written by then is not compared."""
        for conditions in placements:
            outcome = self.harness.usual(given) if conditions is USUAL else self.harness.call(given, conditions)
            self.calls += 1
            if isinstance(outcome, Fault) and ENTRY_ERROR not in outcome.instruction:
                self._take_fault(outcome, given, conditions)
                return
            if isinstance(outcome, Outcome) and not outcome.has_error():
                assert self._twin
                self.record("no error", Cause.DISAGREEMENT, given, partial(self.explainer.no_error, self._twin))
                return

    def ending_of(self, fault: Fault) -> Ending:
        return self._log.ending_of(fault)

    def is_own(self, fault: Fault, given: Input) -> bool:
        """Whether the assembly is to blame for a fault."""
        ending, log = self.ending_of(fault), self._log
        if ending is Ending.REFUSED:
            return True  # `take_refusal` asks the twin, if it has to.
        if self._is_invalid(given):
            return False
        if ending is Ending.ENDLESS:
            # Without a twin, nothing says that a huge count should not take that long.
            log.stalled += log.calls_of(self.harness, given if self._twin else self._modest(given))[-1:]
            self.give_up(NotRun("a call of it takes too long"))
        return ending is not Ending.ENDLESS

    def _modest(self, given: Input) -> Input:
        """The input with 1 for each huge count, if its hints allow that."""
        huge = [name for name, value in given.variables.items() if type(value) is int and value >= HUGE]
        modest = given.with_variables(dict.fromkeys(huge, 1))
        return modest if huge and given.sweep.admits(modest) else given

    def _is_corrupt(self, given: Input) -> bool:
        """Whether the right answer is an error: the twin gives one, and other packages may pass the input."""
        return bool(self._twin and not self._entry.is_made_up and gives_error(self._twin, given))

    def _is_invalid(self, given: Input) -> bool:
        return bool(self._twin and self._twin.refuses(given) and not self._is_corrupt(given))

    def take_refusal(self, fault: Fault, given: Input) -> None:
        """A panic or a long loop after the assembly has run fails if the twin returns. So does a driver's panic."""
        is_in_driver = self._entry.role is Role.DRIVER and len(fault.backtrace) == 1
        is_own = is_in_driver and fault.kind is not FaultKind.BLOCK_LIMIT
        if not self._log.names:
            return
        is_failure = returns_in_place_of(fault, self.harness, self._twin, given) if self._twin else is_own
        if is_failure and not self._is_invalid(given):
            self.record("panic", Cause.DISAGREEMENT, given, self.explainer.panic)
