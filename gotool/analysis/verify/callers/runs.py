"""Runs an entry beside its twin, and notes which assembly functions each input reaches."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cached_property
from itertools import chain, pairwise

from gotool.analysis.verify.callers.calls import CallLog
from gotool.analysis.verify.callers.choices import around, with_patterns, with_selectors, with_wrapping_counters
from gotool.analysis.verify.callers.domains import (
    Domains,
    cost_of,
    entry_harness,
    twin_at,
)
from gotool.analysis.verify.callers.entries import BLOCKS_A_CALL, Effort, Role
from gotool.analysis.verify.callers.moduli import likely_moduli
from gotool.analysis.verify.callers.rare_calls import call_in_place, other_shapes
from gotool.analysis.verify.callers.spoiling import overlooks
from gotool.analysis.verify.callers.trials import EntryTrial
from gotool.analysis.verify.failures import Cause
from gotool.analysis.verify.inputs.code import constant_runs, numbers_in
from gotool.analysis.verify.inputs.contents import RANDOM
from gotool.analysis.verify.inputs.hints import Hint
from gotool.analysis.verify.inputs.placements import placements_for
from gotool.analysis.verify.inputs.plans import Plans
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.sweep import LEAST_ROWS, SHIFTED, Sweep
from gotool.analysis.verify.settings import CALLS
from gotool.analysis.verify.totals import try_totals
from gotool.analysis.verify.tracing.decisions import DecisionWatch
from gotool.analysis.verify.tracing.search import explore
from gotool.analysis.verify.trial import Trial
from gotool.runner.conditions import USUAL
from gotool.runner.faults import unqualified

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.callers.domains import Domain
    from gotool.analysis.verify.callers.entries import Entry
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.failures import Failure
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.loading import LoadedBuild
    from gotool.obj.symbol import Function

    Choice = Callable[[Sweep], Iterable[Input]]

MOST_PUBLIC = 16  #: The most groups of public entries that are run for one function.

_KEPT_RUNS = 128
_MOST_COST = 60_000_000  # blocks, for one input of each public entry above a function
_SLOW = 2_000_000  # blocks of one input, with which the full effort would add only a few more
_OVERRUN = 2  # Inputs are left out once they have taken this many times the blocks that were planned.
_MOST_SPOILT, _TELLING_LENGTH = 3, 256  # The inputs on which an entry must overlook a function, and their best length.
_GLANCED_CONTENTS = 12  # inputs of a glance, if they can differ only in their contents
_MANY_INPUTS = 200  # A sample of so many is followed by one input of each rarer pattern.
_MANY_FAULTS, _STRIDE = 24, 7  # After so many in a row, only one input in so many is tried, until one returns.
_FIRST_ALONE = 48  # inputs of a sample, which show whether batches can take the rest
_SHARE_OF_CALLS = 2  # An entry gets this part of the further inputs that a function or a driver does.
_SELDOM = 4  # inputs for each that reaches a function
_LEAST_INPUTS, _FEWEST_INPUTS = 24, 4  # The second is for an entry as slow as a key generation.


class Runs:
    """The runs of one build's entries. The latest are kept, since neighbouring functions often share their callers."""

    def __init__(self, build: LoadedBuild) -> None:
        self.build = build
        self.domains = Domains(build)
        self._kept: dict[tuple[Entry, Effort, str], EntryRun] = {}

    def affordable(self, function: Declaration, cpu: str) -> Iterator[list[Entry]]:
        """The groups of public entries above a function, until their inputs are too slow, as a pairing's are."""
        spent = 0
        for group in self.build.entries.public_above(function)[:MOST_PUBLIC]:
            if spent < _MOST_COST:
                yield group
                domains = (self.domains.of(entry, cpu, must_reach=False) for entry in group)
                spent += next((each.cost for each in domains if each.example), 0)

    def of(self, entry: Entry, effort: Effort, cpu: str) -> EntryRun:
        if effort is Effort.FULL and self.domains.of(entry, cpu, must_reach=True).cost > _SLOW:
            effort = Effort.PARTIAL
        key = entry, effort, cpu
        run = self._kept.pop(key) if key in self._kept else EntryRun(self, entry, cpu, effort)
        self._kept[key] = run
        if len(self._kept) > _KEPT_RUNS:
            del self._kept[next(iter(self._kept))]
        return run


class EntryRun:
    """One entry on one CPU. It serves all the assembly functions that it reaches."""

    def __init__(
        self,
        runs: Runs,
        entry: Entry,
        cpu: str,
        effort: Effort,
        choose: Choice | None = None,
        moduli: Collection[Hint] = (),
    ) -> None:
        """Make the run. Its inputs are a sample of the entry's sweep, unless `choose` gives others."""
        self._runs, self._assumed = runs, moduli
        self.build = build = runs.build
        self._choose = choose
        self._least, self._is_slow = _LEAST_INPUTS, False
        self._effort = effort
        self._blocks, self._spent = effort.value * max(build.settings.calls // CALLS, 1), 0
        self._long_calls = 0
        self.entry = entry
        self.cpu = cpu
        self.is_wrapper = entry.role is Role.WRAPPER
        self.is_made_up = entry.is_made_up
        self.obstacle: NotRun | None = None  #: Why it could not be run, or not on all of its inputs.
        self.reached: set[int] = set()  #: The addresses of the instructions that it has run, unless it is a glance.
        self.log = CallLog(build, cpu)
        self.trial: EntryTrial | None = None
        self._twin: Harness | None = None
        self._suspects: dict[Failure, dict[str, Input]] = {}
        self._uncleared: dict[Failure, set[str]] = defaultdict(set)
        self._is_blind_to: dict[str, bool] = {}
        self._has_preconditions = False
        try:
            self._run(runs.domains.of(entry, cpu, must_reach=effort is not Effort.GLANCE))
        except NotRun as obstacle:
            self.obstacle = obstacle.with_traceback(None)

    @property
    def is_public(self) -> bool:
        """Whether the program may really make each of its calls."""
        if self.entry.role is Role.EXPORTED:
            return self._has_preconditions or not self.build.is_internal
        return self._has_preconditions or not self.is_made_up

    @property
    def _trusts_its_callers(self) -> bool:
        """Whether it may rightly take for granted that a flag is 0 or 1, or that an index is in range."""
        return self.build.is_internal and self.entry.role is Role.CONSTRUCTED

    @property
    def is_quick(self) -> bool:
        """Whether it has been run, and could take many more inputs."""
        return bool(self.trial) and not (self._is_slow or self.obstacle)

    @property
    def only_rejects(self) -> bool:
        """Whether its twin has refused each input, as a decoder does with random bytes."""
        return bool(self.trial and self.trial.refused and not self.trial.agreed)

    @property
    def has_batched(self) -> bool:
        """Whether it has had whole batches, and not only the few rows that are called one at a time."""
        return bool(self.trial and self.trial.batched and self.trial.harness.is_tabular)

    @property
    def twin_names(self) -> list[str]:
        return [self._twin.title] if self._twin else []

    def reaches(self, name: str) -> bool:
        return bool(self.calls_through(name))

    def calls_through(self, name: str) -> int:
        return self.trial.calls_through[name] if self.trial else 0

    def inputs_through(self, name: str) -> list[Input]:
        return [given for given, names in self.trial.through.items() if name in names] if self.trial else []

    def seldom_reaches(self, name: str) -> bool:
        return bool(self.trial and len(self.inputs_through(name)) * _SELDOM <= len(self.trial.through))

    def agreed_through(self, name: str) -> int:
        """How many inputs reached a function and gave the twin's answer, unless a wrong function would have too."""
        if name not in self._is_blind_to:
            self._is_blind_to[name] = bool(self._agreed[name]) and self._overlooks(name)
        return 0 if self._is_blind_to[name] else self._agreed[name]

    def _overlooks(self, name: str) -> bool:
        trial, twin, callee = self.trial, self._twin, self.log.callee(name)
        if not (trial and twin and callee):
            return False
        agreed = [given for given in trial.agreed if name in trial.through[given]]
        agreed = [given for given in agreed if given in trial.changed] or agreed
        agreed.sort(key=lambda given: (given.pattern != RANDOM, abs(given.length - _TELLING_LENGTH)))
        if agreed[0].pattern != RANDOM and self.doubts_about(name):
            return True  # Nearly any function gives the right answer for zeros.
        return overlooks(trial.harness, twin, agreed[:_MOST_SPOILT], callee)

    def failures_of(self, name: str) -> list[Failure]:
        """The failures that an assembly function may be the cause of."""
        trial = self.trial
        for failure in trial.failures.values() if trial else ():
            if trial and failure not in self._suspects:
                self._suspects[failure] = self._find_suspects(trial, failure)
        return [failure for failure, names in self._suspects.items() if name in names]

    def _find_suspects(self, trial: EntryTrial, failure: Failure) -> dict[str, Input]:
        """Each with an input that it may have failed. One failure may be bugs in several functions."""
        firsts: dict[frozenset[str], Input] = {}
        for given in failure.inputs:
            firsts.setdefault(trial.through[given], given)
        found: dict[str, Input] = {}
        with self.log.listening():
            for reached, given in firsts.items():
                if reached and reached.isdisjoint(found):
                    suspects, uncleared = trial.explainer.suspects(failure, given, reached)
                    found |= dict.fromkeys(suspects, given)
                    self._uncleared[failure] |= uncleared
        return found

    def doubts_about(self, name: str) -> list[Failure]:
        """The failures that are blamed on other functions, though nothing has cleared this one."""
        own = self.failures_of(name)
        return [failure for failure, names in self._uncleared.items() if name in names and failure not in own]

    @cached_property
    def moduli(self) -> dict[str, Hint]:
        """If it has given a wrong answer, the likely moduli of its parameters, unless its hints rule on those."""
        trial = self.trial
        if not (trial and self.is_public and trial.failed_by(Cause.DISAGREEMENT)):
            return {}
        return {} if self._assumed or self._has_preconditions else likely_moduli(self.build, trial.harness)

    @cached_property
    def reduced(self) -> EntryRun | None:
        """The same run with numbers below those moduli, if there are any and it can be made."""
        hints = self.moduli.values()
        run = EntryRun(self._runs, self.entry, self.cpu, self._effort, self._choose, hints) if hints else None
        return run if run and run.trial and run.trial.calls_through and not run.obstacle else None

    def is_conclusive(self, failure: Failure) -> bool:
        """Whether a failure is an error. In `internal/`, a wrong answer to every ordinary input is one too."""
        assert self.trial
        if failure.cause is Cause.ROUNDING or failure.excuse:
            return False
        if failure.oracle and (self.trial.differs_in_go or _has_empty_range(failure) or self.reduced):
            return False
        if self._trusts_its_callers and _needs_odd_integer(failure):
            return False
        if self.is_public or self.is_made_up or failure.cause is not Cause.DISAGREEMENT:
            return self.is_public
        through = self.trial.through
        return not any(given.pattern == RANDOM and through.get(given) for given in self.trial.agreed)

    def calls_for(self, given: Input, name: str) -> list[Input]:
        """The calls of a function that one of its inputs leads to."""
        assert self.trial
        with self.log.listening():
            return [call.given for call in self.log.calls_of(self.trial.harness, given) if call.name == name]

    def explain(self, failure: Failure, name: str) -> Finding:
        """The finding of one of the failure's suspects. Raises `Unrepeatable`."""
        assert self.trial
        self.trial.explainer.suspect = name
        with self.log.listening():
            return failure.explain(self._suspects[failure][name])

    @cached_property
    def _agreed(self) -> Counter[str]:
        trial = self.trial
        if not (trial and trial.has_output):
            return Counter()
        return Counter(name for given in trial.agreed for name in trial.through[given])

    def _run(self, domain: Domain) -> None:
        build, entry, is_glance = self.build, self.entry, self._effort is Effort.GLANCE
        self._has_preconditions = domain.has_preconditions
        if not domain.example:
            self.obstacle = domain.obstacle
            return
        harness = entry_harness(
            build, domain, self.cpu, [*(Hint("require", each) for each in domain.requirements), *self._assumed]
        )
        harness.title = entry.title
        self._twin = twin_at(build, harness, domain.twin)
        cost = domain.cost + BLOCKS_A_CALL * (2 + len(domain.called))
        symbols = [each for each in harness.process.functions if unqualified(each.name) in domain.called]
        constants = sorted({*numbers_in(symbols), *domain.constants})
        sweep = Sweep(
            harness.parameters, harness.hints, constants, build.settings.seed, None, may_scan=harness.may_scan
        )
        if self._effort is Effort.PARTIAL and sweep.has_indexes:
            self._blocks *= Effort.FULL.value // Effort.PARTIAL.value  # It refuses many of its inputs.
        self.trial = trial = EntryTrial(entry, self.log, harness, self._twin, compares=not is_glance)
        trial.has_stated_inputs = domain.has_preconditions  # The harness also has what probing has found.
        self._least = max(min(_LEAST_INPUTS, Effort.PARTIAL.value // cost), 1 if is_glance else _FEWEST_INPUTS)
        most, self._is_slow = max(self._blocks // cost, self._least), self._least < _LEAST_INPUTS
        if is_glance and not (sweep.solver.has_length or sweep.solver.edges):
            most = min(most, _GLANCED_CONTENTS)
        example = domain.example.changed(sweep=sweep, constants=constants)
        with self.log.listening():
            self._attempt(trial, self._inputs(trial, example, most))
            if self._effort in (Effort.WIDE, Effort.DRIVER) and not trial.failures:
                self._search(trial, min(most, build.settings.calls))
            elif self._deserves_batches(harness) and self._is_exact(trial):
                self._try_batches(trial, sweep, symbols, build.settings.calls // _SHARE_OF_CALLS)
            is_sample = self._effort not in (Effort.GLANCE, Effort.WIDE) and not self._choose
            if self._twin and is_sample and not self._is_slow:
                self._try_rare_calls(trial, self._twin, domain, symbols)
        self.obstacle = trial.obstacle
        harness.release()

    def _inputs(self, trial: EntryTrial, example: Input, most: int) -> Iterable[Input]:
        """Those to call one at a time. Some are only chosen once the earlier ones have been called."""

        def cost() -> int:
            return (self._twin or trial.harness).cost

        if self._choose:
            return self._choose(example.sweep)
        if self._effort is Effort.WIDE:
            return around(example, cost)
        sample = Plans(example.sweep).sample(most - 1)
        if self._effort is Effort.GLANCE:
            return [example, *sample]
        selecting = with_selectors(example) if self._twin and self._effort is Effort.FULL else ()
        rarer = chain(with_patterns(example, cost), selecting) if most >= _MANY_INPUTS else ()
        wrapping = with_wrapping_counters(example) if self._twin and not self._is_slow else ()
        return chain([example], sample[:_FIRST_ALONE], wrapping, self._screened(trial, sample[_FIRST_ALONE:]), rarer)

    def _screened(self, trial: EntryTrial, inputs: list[Input]) -> Iterator[Input]:
        """The inputs, but for those that batches clear."""
        rows = [given for given in inputs if given.fits_a_row]
        is_accepting = trial.refused * _SELDOM <= len(trial.through)
        if len(rows) >= LEAST_ROWS and is_accepting and trial.harness.is_tabular and self._suits_batches(trial):
            from gotool.analysis.verify.screening import screen_inputs

            for given in rows:
                given.effort = min(given.effort, SHIFTED)  # Spare capacity rightly changes what `append` does.
            for _, given, placements in screen_inputs([trial], rows):
                if placements:
                    trial.attempt(given, [USUAL, *placements])
        yield from (given for given in inputs if given not in trial.through)

    def _suits_batches(self, trial: EntryTrial) -> bool:
        """Whether its calls so far have gone well, and half were so short that most of their time was Python's."""
        is_plain = not (trial.harness.hints.alignments or self.build.settings.setup)
        is_short = 2 * self._long_calls <= len(trial.through)
        return is_plain and is_short and not (trial.failures or trial.obstacle or trial.unanswered)

    def _deserves_batches(self, harness: Harness) -> bool:
        """A predicate gets them in any case, since a sample nearly always has the same answer from it."""
        if harness.is_predicate:
            return self._effort in (Effort.FULL, Effort.PARTIAL)
        return self._effort is Effort.FULL and (self.is_public or not self.is_made_up)

    def _is_exact(self, trial: EntryTrial) -> bool:
        """Whether a twin can settle a batch of extreme inputs. On floats, rounding would leave many undecided."""
        is_compared = bool(trial.agreed and trial.has_output and not self._choose)
        return is_compared and not trial.harness.has_floats and self._suits_batches(trial)

    def _attempt(self, trial: Trial, inputs: Iterable[Input]) -> None:
        reached = set() if self._effort is Effort.GLANCE else trial.harness.process.start_coverage()
        for done, given in enumerate(inputs):
            if done >= self._least and self._spent > _OVERRUN * self._blocks:
                break
            if trial.faults_in_a_row >= _MANY_FAULTS and done % _STRIDE:
                continue
            is_once = self._effort is Effort.GLANCE or (self._is_slow and done > 0)
            placements = [USUAL] if is_once else placements_for(given)
            trial.attempt(given, placements if self._choose and not self._is_slow else placements[:3:2])
            # A large count can cost far more than usual.
            self._spent += (cost := cost_of(trial.harness, self._twin, self.log.names))
            self._long_calls += cost > BLOCKS_A_CALL
            given.forget()
        self.reached |= reached

    def _try_rare_calls(self, trial: EntryTrial, twin: Harness, domain: Domain, symbols: list[Function]) -> None:
        """Other shapes get a budget of their own. They would not keep to the moduli that a run assumes."""
        blocks, self._spent = min(self._blocks, Effort.PARTIAL.value) if self.is_made_up else self._blocks, 0
        self._attempt(trial, () if self._assumed else other_shapes(trial, twin, self.log, domain, blocks))
        if not (trial.agreed and trial.has_output):
            return
        reached = trial.harness.process.start_coverage()
        if self.build.settings.in_place:
            call_in_place(trial, twin, self.entry, domain)
        self.reached |= reached
        if self.build.settings.calls:
            try_totals(trial)
        if self.build.settings.calls and self._suits_batches(trial):
            from gotool.analysis.verify.screening import try_boundaries

            try_boundaries([trial], symbols, lambda each: each.harness.is_tabular)

    def _search(self, trial: EntryTrial, calls: int) -> None:
        """Look for inputs that reach more of the assembly, and try those too."""
        process, seeds = trial.harness.process, dict.fromkeys(given for given, _ in trial.returned)
        functions = [each for each in process.functions if unqualified(each.name) in trial.calls_through]
        symbols = list(dict.fromkeys(each for function in functions for each in process.functions_reached(function)))
        found = explore(trial.harness, symbols, DecisionWatch(process, symbols), self.reached, list(seeds), calls)
        self._attempt(trial, [given for given in found if given not in seeds])
        if self._effort is Effort.DRIVER and seeds and trial.harness.is_tabular and not self.build.settings.setup:
            self._try_batches(trial, next(iter(seeds)).sweep, symbols, self.build.settings.calls, found)

    def _try_batches(
        self, trial: EntryTrial, sweep: Sweep, symbols: list[Function], calls: int, parents: Sequence[Input] = ()
    ) -> None:
        from gotool.analysis.verify.screening import try_batches

        runs = constant_runs(trial.harness.package, symbols)
        try_batches([trial], sweep, calls, parents, runs, lambda each: each.harness.is_tabular)


def _needs_odd_integer(failure: Failure) -> bool:
    """Whether every failing input has an integer above 1, or below 0, that is not one of a few which Go allows."""
    sweep = failure.inputs[0].sweep
    unchecked = [name for name, each in sweep.parameters.variables.items() if each.is_integer]
    unchecked = [name for name in unchecked if name not in sweep.solver.listed]
    return all(any(given.variables[name] not in (0, 1) for name in unchecked) for given in failure.inputs)


def _has_empty_range(failure: Failure) -> bool:
    """Whether one float is above the next in every failing input, as when the bounds of a clamp are swapped."""
    floats = [name for name, value in failure.inputs[0].variables.items() if type(value) is float]
    return any(
        all(each.variables[low] > each.variables[high] for each in failure.inputs) for low, high in pairwise(floats)
    )
