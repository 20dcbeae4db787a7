"""The sweep of one function over all of the targets that declare it alike."""

from __future__ import annotations

from functools import partial
from itertools import permutations
from time import monotonic

from gotool.analysis.codes import undecided
from gotool.analysis.verify.excuses import PROBE_SECONDS, Excuses, is_refusal, likely_precondition
from gotool.analysis.verify.harness import Pace
from gotool.analysis.verify.inputs.paths import length_of
from gotool.analysis.verify.inputs.shapes import Memory, NotRun
from gotool.analysis.verify.inputs.sweep import BOTH_GUARDS
from gotool.analysis.verify.inquiry import Inquiry, Unrepeatable, identity
from gotool.analysis.verify.outcomes import Outcome
from gotool.analysis.verify.tracing.stack import StackWatch
from gotool.runner.conditions import USUAL
from gotool.runner.faults import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterator, Sequence

    from gotool.analysis.findings import Finding
    from gotool.analysis.results import Verdict
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Call, Input, Sweep
    from gotool.analysis.verify.oracles.reference import Reference
    from gotool.runner.conditions import Conditions

_MOST_FAULTS = 8  # for a function on a target
_REPEATS = 3
_SHARE_OF_LIMIT = 4  # a large input is left out if its calls are likely to take more than this part of the limit


class Trial:
    """One target's part in an examination."""

    def __init__(self, harness: Harness, verdict: Verdict, sweep: Sweep, run_options: Sequence[str]) -> None:
        self.harness = harness
        self.verdict = verdict
        self.inquiry = Inquiry(harness, verdict.machine, run_options)
        self.is_over = False
        self.repeatable = True
        self.returned: list[Call] = []  #: the calls that did not fault
        self._sweep = sweep
        self._excuses = Excuses(harness, sweep)
        self._stack = StackWatch(harness)
        self._pace = Pace(harness.time_limit / _SHARE_OF_LIMIT)
        self._found: dict[Hashable, list[Finding]] = {}
        self._faults: dict[Hashable, Fault] = {}  # the first of each kind that is not silenced
        self._failed: set[int] = set()  # lengths

    def attempt(self, given: Input, placements: Sequence[Conditions]) -> Outcome | None:
        """Call it in each placement. Gives the outcome, if they all have the same."""
        if self.is_over or given.length in self._failed or not self._pace.start(weight := given.weight):
            return None
        usual: Outcome | None = None
        for conditions in placements:
            outcome = self._call(given, conditions)
            self.verdict.calls += 1
            if isinstance(outcome, Fault):
                if self._take_fault(outcome, given, conditions):
                    return None
                continue
            self.returned.append((given, conditions))
            for store in self._stack.check(given, conditions):
                self.note((store.code, store.pc), partial(self.inquiry.stray_store, store))
            if conditions is USUAL:
                usual = outcome
                if outcome.bad_bool():
                    self.note("bad-bool", partial(self.inquiry.bad_bool, given))
            elif usual and self.repeatable and (difference := outcome.difference(usual)):
                self._take_instability(difference.steps[0], usual, given, conditions)
                return None
        self._pace.stop(weight)
        return usual if self.repeatable else None

    def _call(self, given: Input, conditions: Conditions) -> Outcome | Fault:
        """Only a slow call with no excuse gets the whole time limit. Most that are slow count up to a huge integer."""
        harness = self.harness
        outcome = harness.call_within(min(harness.time_limit, PROBE_SECONDS), given, conditions)
        if isinstance(outcome, Fault) and outcome.kind == "time-limit" and not self._excuses.extents:
            return harness.call(given, conditions)
        return outcome

    def note(self, key: Hashable, inquire: Callable[[], list[Finding]]) -> None:
        """Only the first suspect of a kind is looked into, since that has the smallest input."""
        if key not in self._found:
            try:
                self._found[key] = inquire()
            except Unrepeatable:
                self.repeatable = False

    def _take_fault(self, fault: Fault, given: Input, conditions: Conditions) -> bool:
        """False if it is silenced."""
        if is_refusal(fault):
            return True
        key: Hashable = identity(fault)
        if key not in self._found and len(self._faults) == _MOST_FAULTS:
            key = next(iter(self._faults))
        try:
            if key not in self._found:
                self._excuses.check(fault, given)
        except NotRun as refusal:
            self.give_up(refusal)
            return True
        self.note(key, lambda: self.inquiry.fault(fault, given, conditions))
        counts = any(not each.accepted for each in self._found[key])
        if counts:
            self._faults.setdefault(key, fault)
            self._failed.add(given.length)
        if fault.kind == "time-limit":
            self.give_up(NotRun(f"its other inputs, since one takes more than {self.harness.time_limit:g} s"))
        return counts or self.is_over

    def _take_instability(self, output: str, usual: Outcome, given: Input, conditions: Conditions) -> None:
        key = ("unstable", output, conditions.spare)
        if key not in self._found:
            again = [self.harness.call(given, USUAL) for _ in range(_REPEATS)]
            self.repeatable = not any(isinstance(each, Fault) or each.difference(usual) for each in again)
        if self.repeatable:
            self.note(key, lambda: self.inquiry.unstable(given, conditions))

    def give_up(self, refusal: NotRun) -> None:
        self.is_over = True
        self.verdict.leave_undecided(undecided.NOT_RUN, refusal.reason, refusal.hints)
        if refusal.hints:  # what it did so far may have been just as far outside its preconditions
            self._found.clear()
            self.returned.clear()

    def conclude(self) -> None:
        verdict = self.verdict
        lengths = {given.length for given, _ in self.returned}
        if self._sweep.solver.has_length and lengths:
            verdict.longest = max(lengths)
        verdict.findings += self._fault_findings(lengths - self._failed)
        verdict.findings += [each for key, found in self._found.items() if key not in self._faults for each in found]
        if not (self.returned or verdict.findings):
            verdict.leave_undecided(undecided.NOT_RUN, "no call returned")

    def _fault_findings(self, passed: set[int]) -> list[Finding]:
        """Faults that one condition on the length would rule out are one finding, which names that condition."""
        found, common = [each for key in self._faults for each in self._found.get(key, ())], self._sweep.solver.common
        if not (found and common):
            return found
        length = length_of(next(iter(self._faults.values())).argument or "")
        condition = likely_precondition(length if length in common else common[0], passed, self._failed)
        if not condition:
            return found
        first, *others = found
        notes = [f"also at {each.file}:{each.line}" for each in others]
        notes.append(f"if callers rule this out, say so: //gotool:require {condition}")
        return [first.noting(*notes)]


def _credibility(camp: list[Trial]) -> tuple[int, bool]:
    """Targets that share their source are one opinion. In a tie, the usual slip is to forget big-endian."""
    sources = {trial.harness.function.symbol.origin.source.name for trial in camp}
    return len(sources), not all(trial.harness.big_endian for trial in camp)


class Examination:
    def __init__(self, sweep: Sweep, trials: Sequence[Trial], reference: Reference | None, overlap: bool) -> None:
        """With `overlap`, a reference is also compared in place, for buffers that no hint pairs up."""
        self._sweep = sweep
        self._trials = trials
        self._reference = reference
        self._guesses_overlaps = overlap and reference is not None and not sweep.hints.overlaps

    def run(self, budget: float, progress: Callable[[float], object]) -> None:
        """`budget` is in seconds for each target. `progress` gets the share that is done."""
        deadline = monotonic() + budget * len(self._trials)
        try:
            inputs = self._sweep.inputs()
            for done, given in enumerate(inputs):
                if all(trial.is_over for trial in self._trials):
                    break
                if monotonic() > deadline:
                    raise NotRun(f"only {done} of its {len(inputs)} inputs fit into the budget of {budget:g} s")
                self._examine(given)
                given.forget()
                progress(done / len(inputs))
        except NotRun as refusal:
            for trial in self._trials:
                if not trial.is_over:
                    trial.give_up(refusal)

    def _examine(self, given: Input) -> None:
        placements = self._sweep.placements(given)
        outcomes = {trial: outcome for trial in self._trials if (outcome := trial.attempt(given, placements))}
        if self._reference:
            outcomes = {trial: each for trial, each in outcomes.items() if self._matches_reference(trial, given, each)}
        else:
            self._compare_targets(given, outcomes)
        if given.length <= self._sweep.top and not given.nil:
            for trial, outcome in outcomes.items():
                for pair in self._overlaps(given, outcome):
                    self._examine_in_place(trial, given.changed(copy=pair, in_place=True, effort=BOTH_GUARDS))

    def _matches_reference(self, trial: Trial, given: Input, outcome: Outcome) -> bool:
        reference = self._reference
        assert reference
        if difference := reference.difference(given, outcome):
            key = ("reference", difference.steps[0], given.copy)
            trial.note(key, lambda: trial.inquiry.unlike_reference(given, reference))
        return not difference

    def _compare_targets(self, given: Input, outcomes: dict[Trial, Outcome]) -> None:
        camps: list[list[Trial]] = []
        for trial, outcome in outcomes.items():
            camp = next((each for each in camps if not outcome.difference(outcomes[each[0]])), None)
            if camp is None:
                camps.append(camp := [])
            camp.append(trial)
        camps.sort(key=_credibility, reverse=True)
        for camp in camps[1:]:
            for trial in camp:
                allies, others = ([each.inquiry for each in side] for side in (camp, camps[0]))
                trial.note("mismatch", partial(trial.inquiry.mismatch, given, allies, others))

    def _overlaps(self, given: Input, outcome: Outcome) -> Iterator[tuple[str, str]]:
        """Each output, with an input that can be the same buffer."""
        parameters, pairs = self._sweep.parameters, self._sweep.hints.overlaps
        if not pairs and not self._guesses_overlaps:
            return
        before = given.arguments(outcome.harness.big_endian)
        kinds = {
            name: (shape.element.scalars, len(value))
            for name, shape, value in zip(parameters.names, parameters.shapes, before, strict=True)
            if isinstance(shape, Memory) and shape.is_buffer and name not in parameters.strings and value
        }
        if self._guesses_overlaps:
            written = {name for name, a, b in zip(parameters.names, before, outcome.arguments, strict=True) if a != b}
            pairs = [(a, b) for a, b in permutations(kinds, 2) if a in written and b not in written]
        yield from ((a, b) for a, b in pairs if a in kinds and kinds[a] == kinds.get(b))

    def _examine_in_place(self, trial: Trial, given: Input) -> None:
        outcome = trial.attempt(given, self._sweep.placements(given))
        if outcome and self._reference:
            self._matches_reference(trial, given, outcome)
        elif outcome and trial.inquiry.in_place_difference(given):
            trial.note(("overlap", given.copy), lambda: trial.inquiry.unlike_apart(given))
