"""A trial: one function is given inputs, and each call is held against the guards, its other calls and an oracle."""

from __future__ import annotations

from collections import Counter
from functools import partial

from gotool.analysis.verify import excuses
from gotool.analysis.verify.failures import Cause, Failure
from gotool.analysis.verify.harness import Ending, Outcome, ending_of
from gotool.analysis.verify.noise import beyond_noise
from gotool.analysis.verify.report.explanations import Explainer, identity
from gotool.analysis.verify.tracing.stack import StackWatch
from gotool.runner.conditions import USUAL
from gotool.runner.faults import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence

    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.refusals import NotRun
    from gotool.analysis.verify.inputs.sweep import Call, Input
    from gotool.analysis.verify.oracles.oracle import Oracle
    from gotool.analysis.verify.preconditions import Preconditions
    from gotool.runner.conditions import Conditions

_MOST_FAULTS = 8  # Faults at further lines are counted with the first.
_REPEATS = 3


class Trial:
    """Calls one function, and records what happens. What that means for the function is decided in `verdicts.py`."""

    def __init__(self, harness: Harness, oracles: Sequence[Oracle], preconditions: Preconditions | None = None) -> None:
        """The first of the oracles that has an answer for an input decides it."""
        self.harness = harness
        self.oracles = oracles
        self.explainer = Explainer(harness)
        self.failures: dict[Hashable, Failure] = {}
        self.returned: list[Call] = []  #: The calls that did not fault.
        self.agreed: list[Input] = []  #: The inputs that gave an oracle's answer.
        self.answers: Counter[Oracle] = Counter()  #: How many inputs each oracle decided, in batches too.
        self.batched = 0  #: How many further inputs agreed in batches.
        self.calls = 0
        self.faults_in_a_row = 0  #: How many inputs have faulted since a call last returned.
        self.refused = 0  #: How many inputs a twin has taken for invalid, outside of batches.
        self.obstacle: NotRun | None = None  #: Why some of the inputs could not be run.
        self.unanswered = ""  #: Why a twin could not be run on an input that nothing else decided.
        self.is_over = False
        self.is_repeatable = True
        self.rounds_alike = True  #: Whether its floats have had every digit of those of the oracle's functions.
        self.has_stated_inputs = harness.hints.states_preconditions  #: Whether the user's hints say which are valid.
        self.preconditions = preconditions
        self._stack = StackWatch(harness)
        self._faulted: set[object] = set()  # The shapes of the inputs that have faulted.

    def attempt(self, given: Input, placements: Sequence[Conditions]) -> Outcome | None:
        """Call the function in each placement. Gives the outcome if nothing was wrong with it."""
        if self.skips(given) or not self.harness.can_afford(given):
            return None
        if any(oracle.refuses(given) for oracle in self.oracles):
            self.refused += 1
            if self.preconditions and not self.obstacle:
                self._look_for_extents(self.preconditions, given)
            return None
        usual: Outcome | None = None
        for conditions in placements:
            outcome = self.harness.usual(given) if conditions is USUAL else self.harness.call(given, conditions)
            self.calls += 1
            if isinstance(outcome, Fault):
                if self._take_fault(outcome, given, conditions):
                    return None
                continue
            self._take_return(outcome, given, conditions)
            if conditions is USUAL:
                usual = outcome
            elif usual and not self._is_stable(given, conditions, outcome, usual):
                return None
        return usual if usual and self.is_repeatable and self._satisfies_oracle(given, usual) else None

    def skips(self, given: Input) -> bool:
        """Whether an input is of no further use."""
        return self.is_over or (self.has_faulted and given.shape in self._faulted)

    @property
    def has_faulted(self) -> bool:
        """Whether the inputs of some shape have been given up."""
        return bool(self._faulted)

    @property
    def has_only_faulted(self) -> bool:
        return bool(self.failed_by(Cause.FAULT)) and not self.returned

    @property
    def watches_stack(self) -> bool:
        """Whether each call must be looked at for stores to the stack that vet cannot see."""
        return self._stack.is_needed

    @property
    def batch_oracle(self) -> Oracle | None:
        """The oracle that batches are compared with."""
        return next((oracle for oracle in self.oracles if oracle.peers()), None)

    def plain_input(self) -> Input | None:
        """A random input that has agreed, and is about as long as it must be to reach each loop and each tail."""
        plain = (given for given in self.agreed if given.is_random and not (given.copy or given.nil))
        return min(plain, key=lambda each: (each.unequal, abs(each.length - each.sweep.dense // 2 + 2)), default=None)

    def attempt_lightly(self, given: Input) -> None:
        """Call it in the usual placement, and keep nothing of the input unless it fails."""
        returned, agreed = len(self.returned), len(self.agreed)
        self.attempt(given, [USUAL])
        self.batched += len(self.agreed) - agreed
        del self.returned[returned:], self.agreed[agreed:]

    def watch_batch(self, inputs: Sequence[Input], run: Callable[[], Sequence[bool]]) -> None:
        """`run` calls the function with each of some inputs in a batch, and tells which it has refused."""
        run()

    def credit(self, inputs: Sequence[Input], calls: Sequence[int]) -> None:
        """Take note of inputs that batches have cleared, each with the calls that it got."""
        self.calls += sum(calls)
        self.returned += [(given, USUAL) for given in inputs]
        if oracle := self.batch_oracle:
            self.answers[oracle] += len(inputs)
            self.agreed += inputs

    def takes_others_like(self, template: Input) -> bool:
        """Whether a batch of inputs with the lengths of one is of use. Where that one fails, so would each row."""
        return bool(self.attempt(template, [USUAL])) or not template.sweep.solver.has_length

    def record(
        self, key: Hashable, cause: Cause, given: Input, explain: Callable[[Input], Finding], excuse: str = ""
    ) -> Failure:
        """Add an input to the failure with a key. Failures with one key and one excuse are taken for one bug."""
        if not (excuse or cause is Cause.BROKEN_RULE or self.has_stated_inputs):
            excuse = excuses.for_input(given)
        failure = self.failures.setdefault((key, excuse) if excuse else key, Failure(cause, explain, excuse))
        failure.inputs.append(given)
        return failure

    def ending_of(self, fault: Fault) -> Ending:
        """What the latest call's fault means."""
        return ending_of(fault)

    def is_own(self, fault: Fault, given: Input) -> bool:
        """Whether a fault is the function's doing, and not that of the way in which the input was made."""
        return True

    def take_refusal(self, fault: Fault, given: Input) -> None:
        """Deal with a panic of the function. For assembly, that only says that the input is invalid."""

    def give_up(self, obstacle: NotRun) -> None:
        self.is_over = True
        self.obstacle = obstacle

    def failed_by(self, *causes: Cause) -> list[Failure]:
        return [failure for failure in self.failures.values() if failure.cause in causes]

    def _look_for_extents(self, preconditions: Preconditions, given: Input) -> None:
        """If a twin overruns a pointer that is taken for one element, the inputs that are left show too little."""
        if short := next((oracle for oracle in self.oracles if oracle.needs_more_elements(given)), None):
            outcome = self.harness.usual(given)
            self.obstacle = preconditions.behind(outcome, given) if isinstance(outcome, Fault) else None
            if not (self.obstacle or self.unanswered):
                self.unanswered = f"its twin {short.names[0]} needs more than one element behind a pointer"

    def _take_return(self, outcome: Outcome, given: Input, conditions: Conditions) -> None:
        self.returned.append((given, conditions))
        self.faults_in_a_row = 0
        for store in self._stack.check(given, conditions):
            self.record((store.code, store.pc), Cause.BROKEN_RULE, given, partial(self.explainer.violation, store))
        if conditions is USUAL and outcome.bad_bool():
            self.record("bad bool", Cause.UNSTABLE, given, self.explainer.bad_bool)

    def _take_fault(self, fault: Fault, given: Input, conditions: Conditions) -> bool:
        """Record a fault. Returns whether to give the input up, which is not needed if the user accepts such faults."""
        if not self.is_own(fault, given):
            return True
        ending = self.ending_of(fault)
        if ending is Ending.REFUSED:
            self.take_refusal(fault, given)
            return True
        if ending in (Ending.UNSUPPORTED, Ending.OUT_OF_TIME):
            self.obstacle = self.obstacle or self.explainer.obstacle(fault)
            self.is_over = ending is Ending.OUT_OF_TIME
            return True
        key: Hashable = identity(fault)
        if key not in self.failures:
            if self.preconditions and (unstated := self.preconditions.behind(fault, given)):
                self.give_up(unstated)
                self.failures.clear()  # The calls so far may have been just as far outside its preconditions.
                return True
            if ending is Ending.ENDLESS and self.harness.is_only_slow(given, conditions):
                return True
            if len(known := self.failed_by(Cause.FAULT)) >= _MOST_FAULTS:
                key = identity(known[0].faults[0])
        failure = self.record(key, Cause.FAULT, given, partial(self.explainer.fault, fault, conditions))
        failure.faults.append(fault)
        self.is_over = ending is Ending.ENDLESS  # Each further one would take as long.
        if self.explainer.is_accepted(fault):
            return self.is_over
        self.faults_in_a_row += 1
        if given.sweep.solver.has_length:  # It would only fault again with other contents.
            self._faulted.add(given.shape)
        return True

    def _is_stable(self, given: Input, conditions: Conditions, outcome: Outcome, usual: Outcome) -> bool:
        difference = beyond_noise(self.harness, given, outcome.difference(usual)) if self.is_repeatable else None
        if not difference:
            return True
        key = ("unstable", difference.steps[0], conditions.spare)
        if key not in self.failures:
            again = [self.harness.call(given, USUAL) for _ in range(_REPEATS)]
            self.is_repeatable = not any(isinstance(each, Fault) or each.difference(usual) for each in again)
        if self.is_repeatable:
            self.record(key, Cause.UNSTABLE, given, partial(self.explainer.unstable, conditions))
        return False

    def _satisfies_oracle(self, given: Input, outcome: Outcome) -> bool:
        oracle = next((each for each in self.oracles if each.has_answer(given)), None)
        if oracle is None:
            for each in self.oracles:
                if not self.unanswered and (fault := each.obstacle(given)):
                    reason = self.explainer.obstacle(fault).reason
                    self.unanswered = f"its twin {each.names[0]} could not be run: {reason}"
            return True
        self.answers[oracle] += 1
        if self.rounds_alike and self.harness.has_floats:
            theirs = (peer.usual(given) for peer in oracle.peers() if peer.admits(given))
            returned = (each for each in theirs if isinstance(each, Outcome))
            self.rounds_alike = not any(outcome.difference(each, exactly=True) for each in returned)
        difference = beyond_noise(self.harness, given, oracle.difference(given, outcome))
        if not difference:
            self.agreed.append(given)
            return True
        cause = Cause.ROUNDING if self.harness.may_be_rounding(given, difference) else Cause.DISAGREEMENT
        excuse = oracle.excuse(given, outcome)
        explain = partial(self.explainer.disagreement, oracle, cause, excuse)
        self.record((oracle, cause, given.copy), cause, given, explain, excuse).oracle = oracle
        self.agreed += [given] if excuse else []
        return False
