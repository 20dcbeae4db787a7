"""The rule that turns what the trials of a function have recorded into its verdict.

A failure is an error if a caller produces the input, if the function is exported outside `internal/`, if the hints
allow the input, or if no Go code calls the function at all. Any other failure is on an input that callers may rule out.
It is dismissed if they were all run and do not pass such an input, and it is undecided otherwise.
"""

from __future__ import annotations

from functools import cached_property, partial

from gotool.analysis.codes import Level, dynamic, static, undecided
from gotool.analysis.findings import Acceptance, is_accepted, level_of
from gotool.analysis.results import Status
from gotool.analysis.verify.failures import Cause, Unrepeatable
from gotool.analysis.verify.inputs.contents import ZEROS
from gotool.analysis.verify.inputs.hints import BadHints
from gotool.analysis.verify.inputs.refusals import Skipped
from gotool.analysis.verify.oracles.twin import Twin
from gotool.analysis.verify.preconditions import length_conditions
from gotool.analysis.verify.tracing.unproven import only_reached_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.callers.runs import EntryRun
    from gotool.analysis.verify.callers.survey import Survey
    from gotool.analysis.verify.failures import Failure
    from gotool.analysis.verify.functions import AssemblyFunction
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.oracles.oracle import Oracle
    from gotool.analysis.verify.trial import Trial
    from gotool.source import Diagnostic

_WRONG_ANSWERS = (Cause.DISAGREEMENT, Cause.ROUNDING)
_MOST_FOLLOWED = 8  # inputs of one failure of an entry, to the calls that they make
_HALF_FLOATS = "fp16"
_ROUNDING = "rounding, or the treatment of NaN and infinities, may explain this; //gotool:tolerance settles it"
_UNPROVEN = "its callers pass no such input, but line {} is there for those, and has run in no call that went well"
_BLANK = "every input was refused but for zeros; a function marked //gotool:verify can make valid ones"
_UNREDUCED = "no such failure shows below {}; if only those numbers occur, say //gotool:ignore unconfirmed-result"

#: Where vet has reported a line, these findings would say the same again.
_ALSO_STATIC = (
    static.RUNTIME_STATE,
    static.SAVED_SLOT,
    static.OUTSIDE_FRAME,
    static.STACK_POINTER,
    static.NO_RETURN,
    dynamic.UNINITIALISED,
    dynamic.CALLER_FRAME,
    dynamic.ILLEGAL_INSTRUCTION,
)


class Decision:
    """Fills in the verdict of one function."""

    def __init__(self, function: AssemblyFunction, survey: Survey | None) -> None:
        """There is no survey if no Go code of the package calls the function."""
        self._function = function
        self._verdict = function.verdict
        self._trial = function.trial
        self._survey = survey
        self._runs = survey.runs if survey else []
        self._discredited: set[Oracle | None] = set()
        self._unproven: dict[Failure, str] = {}

    def make(self, static_findings: Sequence[Diagnostic]) -> None:
        """`static_findings` are all that vet has found in the build."""
        verdict, build = self._verdict, self._function.build
        found = list(self._from_callers())
        for trial in reversed(self._function.trials):
            known = {(each.code, each.file, each.line, each.level) for each in found}
            found += [
                each for each in self._from_trial(trial) if (each.code, each.file, each.line, each.level) not in known
            ]
        errors = [each for each in found if each.level is Level.ERROR]
        if any(not each.accepted for each in errors):
            found = errors  # The same bug is the likeliest cause of what is undecided.
        verdict.findings += _with_static(self._function, build.build.noted(found), static_findings)
        self._record_obstacle()
        self._record_blocked_drivers()
        self._record_blocked_twins()
        self._record_doubts()
        self._record_blank_inputs()
        self._record_unused_fallback()
        self._record_evidence()
        verdict.record_coverage(*self._function.lines(self._function.reached), build.settings.min_cover)

    def _from_callers(self) -> Iterator[Finding]:
        """The findings of the entries. Of each cause, the first error stands for all."""
        name, survey, reported = self._function.name, self._survey, set()
        failures = [(run, failure) for run in self._runs for failure in run.failures_of(name)]
        for run, failure in sorted(failures, key=lambda pair: not pair[0].is_conclusive(pair[1])):
            assert survey
            is_conclusive = run.is_conclusive(failure) and not self._may_be_half_floats(failure)
            is_dismissed = run.is_made_up and self._is_vouched_for and self._callers_can_settle(failure)
            if not is_conclusive and run.is_wrapper and run.trial and self._only_rejects(run.trial, failure):
                continue
            key = failure.faults[0].line if failure.faults else failure.cause
            if key in reported or (is_dismissed and not (is_conclusive or self._may_be_bug(run, failure))):
                continue
            reported.add(key)
            if found := self._explained(failure, partial(run.explain, failure, name)):
                reason = self._unproven.get(failure) or f"the callers of {run.entry.title} may rule this input out"
                if run.reduced and failure.oracle:
                    reason = _UNREDUCED.format(" and ".join(run.moduli))
                elif failure.oracle and run.trial and run.trial.differs_in_go:
                    reason = f"{run.entry.title} also differs from its twin where no assembly runs"
                yield found if is_conclusive else self._unconfirmed(found, failure, reason)

    def _may_be_bug(self, run: EntryRun, failure: Failure) -> bool:
        """Whether the failure of an entry whose state is made up still counts, though the callers have gone well."""
        return self._may_be_rare_bug(run, failure) or bool(run.trial and self._has_unproven_code(run.trial, failure))

    def _has_unproven_code(self, trial: Trial, failure: Failure) -> bool:
        """Whether the function has code that its callers never reach, and that has only run in failing calls."""
        function, survey = self._function, self._survey
        if trial.harness.process is not function.process or not survey:
            return False
        if found := only_reached_by(failure, trial, function.left_out_by(survey.real_runs)):
            place = function.process.locate(min(found))
            assert place
            self._unproven[failure] = _UNPROVEN.format(place[1].origin.outermost().line)
        return bool(found)

    def _may_be_rare_bug(self, run: EntryRun, failure: Failure) -> bool:
        """Whether an entry is seldom wrong, and then calls the function as the program does."""
        name, trial, survey = self._function.name, run.trial, self._survey
        if not (failure.oracle and trial and survey):
            return False
        failed, agreed = (
            [each for each in inputs if name in trial.through[each]] for inputs in (failure.inputs, trial.agreed)
        )
        calls = (run.calls_for(given, name) for given in failed[:_MOST_FOLLOWED])
        return not _is_common(failed, agreed) and any(each and all(map(survey.may_pass, each)) for each in calls)

    def _from_trial(self, trial: Trial) -> Iterator[Finding]:
        faults: dict[Failure, Finding] = {}
        for failure in trial.failures.values():
            if found := self._judge(trial, failure):
                if failure.cause is Cause.FAULT and not found.accepted and trial is self._trial:
                    faults[failure] = found
                else:
                    yield found
        for level in (Level.ERROR, Level.UNDECIDED):
            yield from _merged({each: found for each, found in faults.items() if found.level is level}, trial)

    def _judge(self, trial: Trial, failure: Failure) -> Finding | None:
        """The finding for a failure of the direct calls, unless the callers rule that out."""
        certain = [given for given in failure.inputs if self._is_conclusive(failure, given)]
        likely = certain or [given for given in failure.inputs if self._survey and self._survey.may_pass(given)]
        if not certain and (self._only_rejects(trial, failure) or self._is_ruled_out(trial, failure, likely)):
            return None
        if self._survey and trial is self._trial:
            trial.explainer.is_relevant = self._survey.may_pass if likely and not certain else bool
        found = self._explained(failure, lambda: failure.explain((likely or failure.inputs)[0]))
        if certain or not found:
            return found
        reason = self._unproven.get(failure) or self._why_unsettled()
        return self._unconfirmed(found, failure, reason or "code that verify does not run may rule this input out")

    def _unconfirmed(self, found: Finding, failure: Failure, reason: str) -> Finding:
        """A wrong answer gets a code of its own, so that to accept it is not to accept a later error at its line."""
        found = found.unconfirmed(_ROUNDING if failure.cause is Cause.ROUNDING else failure.excuse or reason)
        harness = self._function.harness
        if failure.cause in _WRONG_ANSWERS:
            found.code = dynamic.UNCONFIRMED_RESULT
            if harness and found.code in harness.hints.ignored:
                found.accepted = Acceptance.IGNORE
        return found

    def _explained(self, failure: Failure, explain: Callable[[], Finding]) -> Finding | None:
        """A function may rightly differ from call to call. But then it cannot be held against a right answer."""
        try:
            return explain()
        except Unrepeatable:
            if failure.cause is not Cause.UNSTABLE:
                self._verdict.leave_undecided(undecided.NOT_RUN, "a call gave a wrong answer, but not when repeated")
            return None

    def _is_conclusive(self, failure: Failure, given: Input) -> bool:
        function, build = self._function, self._function.build
        if failure.cause in (Cause.BROKEN_RULE, Cause.ROUNDING) or failure.excuse or self._may_be_half_floats(failure):
            return failure.cause is Cause.BROKEN_RULE
        if function.replays and (run := function.replays.origins.get(given)):
            is_harmless = failure.cause in _WRONG_ANSWERS and self._survey and self._survey.is_compared
            return run.is_public and not is_harmless
        if (given.sweep.hints.states_preconditions and not given.unequal) or given.in_place:
            return True
        if function.declaration and function.declaration.is_exported:
            return not build.is_internal
        return not self._survey and not build.is_used_elsewhere(function.name)

    def _may_be_half_floats(self, failure: Failure) -> bool:
        """Go has no 16-bit float, so such values are compared as integers, and rounding cannot be told from a bug."""
        harness = self._function.harness
        is_exact = harness is not None and harness.hints.tolerance is not None
        is_named = harness is not None and "float16" in str(harness.function.signature).lower()
        return failure.oracle is not None and (is_named or _HALF_FLOATS in self._function.features) and not is_exact

    def _only_rejects(self, trial: Trial, failure: Failure) -> bool:
        """Whether a function differs from its twin only on inputs that both reject with a code, as decoders do."""
        replays, twin = self._function.replays, failure.oracle
        if not (replays and isinstance(twin, Twin) and self._is_vouched_for):
            return False
        outcomes = (each.usual(given) for given in failure.inputs for each in (trial.harness, twin.harness))
        return all(map(replays.is_rejection, outcomes))

    def _is_ruled_out(self, trial: Trial, failure: Failure, likely: Sequence[Input]) -> bool:
        """Whether the callers show that a failure cannot happen.

        `likely` are the failing inputs whose lengths and integers are like those that callers pass.
        """
        survey = self._survey
        if not (survey and self._is_vouched_for):
            return False
        replays = self._function.replays
        if trial is replays:
            return survey.is_compared if failure.cause in _WRONG_ANSWERS else False
        if not likely:
            is_settled = self._callers_can_settle(failure) or bool(replays and replays.agreed and not replays.is_idle)
            return is_settled and not self._has_unproven_code(trial, failure)
        # A bug that most random contents show would have shown through the callers too. So the function needs contents
        # that only they make, or its twin keeps its state in another form. A rare failure may well be a lost carry.
        good = trial.agreed if failure.oracle else {given for given, _ in trial.returned}.difference(failure.inputs)
        is_common = _is_common(likely, [given for given in good if survey.may_pass(given)])
        if (is_common or self._differs_on_real_calls(failure.oracle)) and self._callers_can_settle(failure):
            self._discredited.add(failure.oracle)
            return True
        return False

    def _differs_on_real_calls(self, oracle: Oracle | None) -> bool:
        """Whether an oracle disagrees on most of the calls that the callers make."""
        replays = self._function.replays
        return bool(oracle and replays and replays.answers[oracle] > 2 * len(replays.agreed))

    def _callers_can_settle(self, failure: Failure) -> bool:
        replays = self._function.replays
        if failure.cause in _WRONG_ANSWERS and replays and replays.are_nearly_blank:
            return False
        is_telling = replays and not (replays.failures or replays.is_idle)
        has_agreed = replays and is_telling and any(isinstance(each, Twin) for each in replays.answers)
        return bool(failure.cause not in _WRONG_ANSWERS or has_agreed or (self._survey and self._survey.is_compared))

    @cached_property
    def _is_vouched_for(self) -> bool:
        """Whether all of the callers were run, took each of their ways, and reached enough of the function."""
        survey = self._survey
        if not (survey and survey.is_complete and self._function.is_covered_by(survey.real_runs)):
            return False
        return not survey.untaken_site(self._function.may_overrun)

    def _why_unsettled(self) -> str:
        """Why the callers, if there are any, do not settle a failure."""
        survey, function = self._survey, self._function
        if survey and survey.is_complete and survey.real_runs and not self._is_vouched_for:
            if function.is_covered_by(survey.real_runs) and (site := survey.untaken_site(function.may_overrun)):
                return f"no input led to {site}; a function marked //gotool:verify can make it"
            reached, total = function.lines_reached_by(survey.real_runs)
            return f"its callers reached only {100 * reached // total}% of its lines"
        return survey.obstacle if survey else ""

    @property
    def _has_failed_through_caller(self) -> bool:
        failures = ((run, each) for run in self._runs for each in run.failures_of(self._function.name))
        has_error = any(level_of(each) is Level.ERROR and not is_accepted(each) for each in self._verdict.findings)
        return has_error and any(run.is_conclusive(failure) for run, failure in failures)

    def _record_obstacle(self) -> None:
        trial, verdict = self._trial, self._verdict
        obstacle = self._function.obstacle or (trial.obstacle if trial else None)
        if isinstance(obstacle, Skipped):
            verdict.skip(obstacle.reason)
        elif isinstance(obstacle, BadHints):
            verdict.findings += obstacle.findings
        elif obstacle and self._has_failed_through_caller:
            pass  # That failure is why its callers settle nothing, and no hint would help.
        elif obstacle and not self._is_vouched_for:
            reasons = filter(None, [obstacle.reason, self._why_unsettled()])
            hints = trial.preconditions.suggestions() if trial and trial.preconditions else []
            verdict.leave_undecided(undecided.NOT_RUN, ", and ".join(reasons), hints)
        elif not (self._runs or (trial and (trial.returned or trial.failures))):
            verdict.leave_undecided(undecided.NOT_RUN, "every input was refused")

    def _record_blocked_drivers(self) -> None:
        """What a driver was written to check has not been checked."""
        function = self._function
        for run in self._survey.blocked_drivers if self._survey else ():
            if (
                run.obstacle
                and not isinstance(run.obstacle, Skipped)
                and function.build.may_reach(run.entry, function.name)
            ):
                reason = f"its driver {run.entry.title} could not be run: {run.obstacle.reason}"
                self._verdict.leave_undecided(undecided.NOT_RUN, reason)
                self._verdict.findings += run.obstacle.findings if isinstance(run.obstacle, BadHints) else ()

    def _record_blocked_twins(self) -> None:
        """A comparison with gaps is not enough, unless there is also one without."""
        function = self._function
        trials = [*function.trials, *(run.trial for run in self._runs if run.trial)]
        whole = [each for each in function.trials if each.agreed]
        whole += [run.trial for run in self._runs if run.trial and run.agreed_through(function.name)]
        gaps = [each.unanswered for each in trials]
        names = (function.name, *(run.entry.name for run in self._runs))
        gaps += [function.build.twins.broken.get(name, "") for name in names]
        gap = next(filter(None, gaps), "")
        if gap and all(each.unanswered for each in whole):
            self._verdict.leave_undecided(undecided.NOT_RUN, gap)

    def _record_doubts(self) -> None:
        """A caller's wrong answer may have been blamed on the wrong function.

        Agreement on other inputs will do if that error is shown, but `--function` may leave it out.
        """
        function, survey = self._function, self._survey
        if not survey or function.is_settled or self._verdict.status is not Status.PASSED:
            return
        doubting = [run for run in self._runs if any(map(run.is_conclusive, run.doubts_about(function.name)))]
        if doubting and (function.build.settings.functions or not survey.is_compared):
            reason = f"its caller {doubting[0].entry.title} gives a wrong answer, and no twin shows that it is not why"
            self._verdict.leave_undecided(undecided.NOT_CHECKED, reason)
        elif not survey.is_compared and (stopped := survey.stopped_elsewhere):
            reason = f"its caller {stopped.entry.title} faults in other assembly, so it could not be compared"
            self._verdict.leave_undecided(undecided.NOT_CHECKED, reason)

    def _record_blank_inputs(self) -> None:
        """A hint, a twin or a caller may refuse all that `verify` can make but zeros, as a check of a point does."""
        trial, name = self._trial, self._function.name
        calls = [given for given, _ in trial.returned] if trial and not trial.obstacle else []
        for each in filter(None, (run.trial for run in self._runs)):
            calls += [given for given, _ in each.returned if name in each.through.get(given, ())]
        is_blank = all(given.is_blank for given in calls) and any(given.sizes for given in calls)
        if is_blank and self._verdict.status is Status.PASSED:
            self._verdict.leave_undecided(undecided.NOT_RUN, _BLANK)

    def _record_unused_fallback(self) -> None:
        """If the package has Go code for the same work, it is not enough that the assembly has no faults."""
        function, survey = self._function, self._survey
        if not (survey and function.declaration) or self._verdict.status is not Status.PASSED:
            return
        has_agreed = any(run.agreed_through(function.name) for run in self._runs)
        if has_agreed or function.agreeing_oracles - self._discredited or not function.computes_an_answer:
            return
        if caller := next(function.build.twins.callers_with_fallback(function.declaration), None):
            reason = f"{caller.name} has a fallback in Go, but nothing was compared with it; {survey.why_uncompared}"
            self._verdict.leave_undecided(undecided.NOT_CHECKED, reason)

    def _record_evidence(self) -> None:
        trial, verdict, name = self._trial, self._verdict, self._function.name
        for each in self._function.trials:
            names = [name for oracle in +each.answers if oracle not in self._discredited for name in oracle.names]
            verdict.calls += each.calls
            verdict.compared_with += [name for name in names if name not in verdict.compared_with]
            verdict.agreed += len(each.agreed) + each.batched if names else 0
        if trial:
            if trial.returned and (sweep := self._function.sweep) and not self._runs:
                verdict.assumptions += sweep.assumptions()
            if trial.returned and trial.returned[0][0].sweep.solver.has_length:
                verdict.longest = max(given.length for given, _ in trial.returned)
        for run in self._runs:
            verdict.calls += run.calls_through(name)
            verdict.agreed += run.agreed_through(name)
            names = run.twin_names if run.agreed_through(name) else []
            verdict.compared_with += [each for each in names if each not in verdict.compared_with]
        if self._survey and self._function.needs_callers and self._is_vouched_for:
            titles = dict.fromkeys(run.entry.title for run in self._survey.real_runs)
            verdict.assumptions.append(f"calls like those of {', '.join(titles)}")


def _is_common(failed: Sequence[Input], passed: Sequence[Input]) -> bool:
    """Whether most inputs with random contents fail. If there are none, all must fail that are not only zeros."""
    has_random = any(given.is_random for given in (*failed, *passed))
    bad, good = (
        sum(given.is_random if has_random else given.pattern != ZEROS for given in each) for each in (failed, passed)
    )
    return bad > good and (has_random or not good)


def _merged(faults: dict[Failure, Finding], trial: Trial) -> list[Finding]:
    """Faults that one condition on the lengths would rule out are one finding, which names that condition."""
    passed = [given for given, _ in trial.returned]
    condition = length_conditions(list(faults), passed, trial.harness) if faults else None
    if not condition:
        return list(faults.values())
    first, *others = faults.values()
    notes = [f"also at {each.file}:{each.line}" for each in others]
    return [first.noting(*notes, f"if callers rule this out, say so: //gotool:require {condition}")]


def _with_static(function: AssemblyFunction, found: list[Diagnostic], vetted: Sequence[Diagnostic]) -> list[Diagnostic]:
    """The findings with those of vet in the function's own lines and in what it calls, since it fails by those too."""
    origins = (prog.origin.outermost() for symbol in function.symbols for prog in symbol.text)
    lines = {(origin.source.name, origin.line) for origin in origins} if vetted else set()
    ours = [each for each in vetted if (each.file, each.line) in lines]
    errors = {(each.file, each.line) for each in ours if level_of(each) is Level.ERROR and not is_accepted(each)}
    return ours + [each for each in found if each.code not in _ALSO_STATIC or (each.file, each.line) not in errors]
