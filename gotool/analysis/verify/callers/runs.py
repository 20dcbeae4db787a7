"""Runs an entry beside its twin, and notes which assembly functions each input reaches."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property, partial
from itertools import pairwise

from gotool.analysis.verify.callers.attribution import EntryExplainer
from gotool.analysis.verify.callers.calls import CallLog
from gotool.analysis.verify.callers.drivers import is_comparable
from gotool.analysis.verify.callers.entries import Effort, Role
from gotool.analysis.verify.callers.probing import Probe
from gotool.analysis.verify.failures import Cause
from gotool.analysis.verify.harness import Ending, Outcome, ending_of, has_huge_integer
from gotool.analysis.verify.inputs.code import data_words, numbers_in
from gotool.analysis.verify.inputs.contents import RANDOM
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.sweep import EVERY_ALIGNMENT, Sweep
from gotool.analysis.verify.oracles.twin import Twin
from gotool.analysis.verify.report.explanations import Explainer
from gotool.analysis.verify.settings import CALLS
from gotool.analysis.verify.tracing.decisions import DecisionWatch
from gotool.analysis.verify.tracing.search import explore
from gotool.analysis.verify.trial import Trial
from gotool.runner.faults import Fault, unqualified
from gotool.types.objects import Const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.callers.entries import Entry
    from gotool.analysis.verify.failures import Failure
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.loading import LoadedBuild
    from gotool.runner.conditions import Conditions

_BLOCKS_A_CALL = 10_000  # for the part of a call, or of a call into assembly, that is made in Python
_BLOCKS_A_PROBE = 1000  # for noting a call into assembly
_OVERRUN = 2  # Inputs are left out once they have taken this many times the blocks that were planned.
_PROBING_BLOCKS = 10_000_000
_MANY_CALLS = 200  # An entry that makes so many is looping in Go.
_LEAST_INPUTS, _FEWEST_INPUTS = 24, 4  # The second is for an entry as slow as a key generation.
_SHARE_OF_LIMIT = 25  # Each call into assembly goes through Python, so an entry gets only this part of the limit.
_NEARBY = 8  # declarations, whose constants are worth trying


class EntryRun:
    """One entry on one CPU. It serves all the assembly functions that it reaches."""

    def __init__(self, build: LoadedBuild, entry: Entry, cpu: str, effort: Effort, like: Sequence[Input] = ()) -> None:
        """Make the run.

        `like` are inputs of a function that the entry calls. With those, it only gets their lengths and patterns.
        """
        self._like = like
        self._least = _LEAST_INPUTS
        self._effort = effort
        self._blocks, self._spent = effort.value * max(build.settings.calls // CALLS, 1), 0
        self.build = build
        self.entry = entry
        self.cpu = cpu
        self.is_wrapper = entry.role is Role.WRAPPER
        self.obstacle: NotRun | None = None  #: Why it could not be run, or not on all of its inputs.
        self.reached: set[int] = set()  #: The addresses of the instructions that its calls have run.
        self.log = CallLog(build, cpu)
        self.trial: _EntryTrial | None = None
        self._twin: Harness | None = None
        self._twins: Iterator[Harness] = iter(())
        self._has_returned = self._has_reached = False
        self._suspects: dict[Failure, dict[str, Input]] = {}
        self._has_preconditions = False
        try:
            with self.log.listening():
                self._run()
        except NotRun as obstacle:
            self.obstacle = obstacle.with_traceback(None)

    @property
    def is_public(self) -> bool:
        """Whether the program may really make each of its calls."""
        if self.entry.role is Role.EXPORTED:
            return self._has_preconditions or not self.build.is_internal
        return self._has_preconditions or not self.is_wrapper

    @property
    def twin_names(self) -> list[str]:
        return [self._twin.title] if self._twin else []

    def reaches(self, name: str) -> bool:
        return bool(self.calls_through(name))

    def calls_through(self, name: str) -> int:
        return self.trial.calls_through[name] if self.trial else 0

    def agreed_through(self, name: str) -> int:
        """How many inputs reached a function, and gave the twin's answer."""
        return self._agreed[name]

    def failures_of(self, name: str) -> list[Failure]:
        """The failures that an assembly function may be the cause of."""
        trial = self.trial
        for failure in trial.failures.values() if trial else ():
            if trial and failure not in self._suspects:
                self._suspects[failure] = self._find_suspects(trial, failure)
        return [failure for failure, names in self._suspects.items() if name in names]

    def _find_suspects(self, trial: _EntryTrial, failure: Failure) -> dict[str, Input]:
        """Each with an input that it may have failed. One failure may be bugs in several functions."""
        firsts: dict[frozenset[str], Input] = {}
        for given in failure.inputs:
            firsts.setdefault(trial.through[given], given)
        found: dict[str, Input] = {}
        with self.log.listening():
            for reached, given in firsts.items():
                if reached and reached.isdisjoint(found):
                    found |= dict.fromkeys(trial.explainer.suspects(failure, given, reached), given)
        return found

    def is_conclusive(self, failure: Failure) -> bool:
        """Whether a failure is an error. In `internal/`, a wrong answer to every ordinary input is one too."""
        assert self.trial
        if failure.cause is Cause.ROUNDING or (
            failure.oracle and (self.trial.differs_in_go or _has_empty_range(failure))
        ):
            return False
        if self.is_public or self.is_wrapper or failure.cause is not Cause.DISAGREEMENT:
            return self.is_public
        through = self.trial.through
        return not any(given.pattern == RANDOM and through.get(given) for given in self.trial.agreed)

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

    def _run(self) -> None:
        harness, settings = self._harness(), self.build.settings
        self._has_preconditions = harness.hints.states_preconditions
        self._twins = self.build.twins_of(harness)
        self._twin = next(self._twins, None)
        requirements = self._probe(harness)
        if requirements is None:
            return
        cost = self._spent + _BLOCKS_A_CALL * (2 + len(self.log.names))
        symbols = [each for each in harness.process.functions if unqualified(each.name) in self.log.names]
        harness = self._harness(requirements) if requirements else harness
        constants = sorted({*numbers_in(symbols), *self._constants})
        sweep = Sweep(harness.parameters, harness.hints, constants, settings.seed, independent=None)
        if self._effort is Effort.PARTIAL and _has_indexes(sweep):
            self._blocks *= Effort.FULL.value // Effort.PARTIAL.value  # It refuses many of its inputs.
        self.trial = trial = _EntryTrial(self, harness, self._twin)
        self._least = max(min(_LEAST_INPUTS, Effort.PARTIAL.value // cost), _FEWEST_INPUTS)
        most = max(self._blocks // cost, self._least)
        alike = (sweep.input(each.length, each.pattern, n, EVERY_ALIGNMENT) for each in self._like for n in range(2))
        self._attempt(trial, list(filter(None, alike)) if self._like else _thinned(sweep.inputs(), most))
        if self._effort is Effort.DRIVER and not trial.failures:
            self._search(trial, min(most, settings.calls))
        self.obstacle = trial.obstacle
        harness.release()

    def _attempt(self, trial: Trial, inputs: Iterable[Input]) -> None:
        reached = trial.harness.process.start_coverage()
        for done, given in enumerate(inputs):
            if done >= self._least and self._spent > _OVERRUN * self._blocks:
                break
            placements = given.sweep.placements(given)
            trial.attempt(given, placements if self._like else placements[:3:2])
            self._spend(trial.harness)
            given.forget()
        self.reached |= reached

    def _spend(self, harness: Harness) -> None:
        """Count the latest input. One with a large count in it can cost far more than the example did."""
        self._spent += harness.cost + (self._twin.cost if self._twin else 0) + _BLOCKS_A_PROBE * self.log.names.total()

    def _search(self, trial: _EntryTrial, calls: int) -> None:
        """Look for inputs that reach more of the assembly, and try those too."""
        process, seeds = trial.harness.process, dict.fromkeys(given for given, _ in trial.returned)
        functions = [each for each in process.functions if unqualified(each.name) in trial.calls_through]
        symbols = list(dict.fromkeys(each for function in functions for each in process.functions_reached(function)))
        found = explore(trial.harness, symbols, DecisionWatch(process, symbols), self.reached, list(seeds), calls)
        self._attempt(trial, [given for given in found if given not in seeds])
        if seeds and trial.harness.is_tabular and not self.build.settings.setup:
            from gotool.analysis.verify.screening import try_batches

            words = data_words(self.build.build, symbols)
            try_batches([trial], next(iter(seeds)).sweep, self.build.settings.calls, found, words, lambda each: True)

    def _harness(self, requirements: Sequence[str] = ()) -> Harness:
        harness = self.build.harness(self.entry.name, self.cpu, requirements)
        harness.limit = max(harness.limit // _SHARE_OF_LIMIT, 1)
        harness.title, harness.is_generated = self.entry.title, self.entry.role is Role.CONSTRUCTED
        return harness

    def _probe(self, harness: Harness) -> list[str] | None:
        """What inputs must meet to reach the assembly, or None if none does. Raises `NotRun` if none even returns."""
        sweep = Sweep(harness.parameters, harness.hints, self._constants, self.build.settings.seed)
        probe = Probe(sweep, self._constants, partial(self._works, harness), lambda: self._has_returned)
        requirements = probe.requirements()
        if requirements is None and self._has_reached:
            self._twin = None  # It refuses whatever the assembly gets, so it is only a stub.
            requirements = probe.requirements()
        self._spent = 0
        if probe.example:
            self._works(harness, probe.example)  # The cost and the log of this call stand for those of the others.
        elif not self._has_returned:
            raise NotRun("it refused every input that verify tried")
        return requirements

    def _works(self, harness: Harness, given: Input) -> bool:
        if self._spent > _PROBING_BLOCKS:
            return False
        self.log.clear()
        outcome = harness.usual(given := given.changed())
        self._spend(harness)
        if isinstance(outcome, Fault) and ending_of(outcome) is Ending.UNSUPPORTED and not self._has_reached:
            raise Explainer(harness).obstacle(outcome)
        if isinstance(outcome, Fault) and not self._is_suspect(outcome, given):
            return False
        if isinstance(outcome, Outcome) and outcome.has_error():
            return False
        self._has_returned, self._has_reached = True, self._has_reached or bool(self.log.names)
        return bool(self.log.names) and not self._twin_refuses(given)

    def _twin_refuses(self, given: Input) -> bool:
        """Whether the twin takes an input for invalid. A twin that cannot be run gives way to the next."""
        while self._twin and isinstance(answer := self._twin.usual(given), Fault):
            if ending_of(answer) is not Ending.UNSUPPORTED:
                break
            self._twin = next(self._twins, None)
        return bool(self._twin and self._twin.refuses(given))

    def _is_suspect(self, fault: Fault, given: Input) -> bool:
        """Whether the assembly may be why a call did not return, so that such inputs are worth a closer look."""
        ending, calls = ending_of(fault), self.log.names.total()
        if ending is Ending.ENDLESS:
            return calls < _MANY_CALLS and not has_huge_integer(given)
        return ending is Ending.FAULT or (ending is Ending.REFUSED and bool(calls))

    @cached_property
    def _constants(self) -> list[int]:
        """The integers that the Go code near the entry mentions, the nearest first."""
        graph, declarations, found = self.build.graph, self.build.build.declarations, list[object]()
        nearby = [each for start in self.entry.calls for each in graph.below(start)[:_NEARBY] if each.has_body]
        for declaration in nearby:
            for word in sorted(declaration.globals - graph.declarations.keys()):
                if isinstance(declared := declarations.package.scope.lookup(word), Const):
                    found.append(declared.value)
            found += map(int, re.findall(r"(?<![\w.])[1-9]\d{0,5}(?![\w.])", declaration.code))
        return [number for number in dict.fromkeys(found) if type(number) is int and 0 < number < 1 << 64]


class _EntryTrial(Trial):
    explainer: EntryExplainer

    def __init__(self, run: EntryRun, harness: Harness, twin: Harness | None) -> None:
        super().__init__(harness, [Twin(twin)] if twin else [])
        self.explainer = EntryExplainer(harness, twin, run.log)
        self.through: dict[Input, frozenset[str]] = {}  #: The assembly functions that each input has reached.
        self.calls_through: Counter[str] = Counter()
        #: Whether a comparison has had anything to compare. A constructor only gives a pointer.
        self.has_output = any(is_comparable(layout.type) for layout in harness.result_layouts)
        self._run = run
        self._twin = twin

    @property
    def differs_in_go(self) -> bool:
        """Whether the twin also gives other answers where no assembly runs, so that it is not meant to be the same."""
        return any(not self.through[given] for each in self.failed_by(Cause.DISAGREEMENT) for given in each.inputs)

    def attempt(self, given: Input, placements: Sequence[Conditions]) -> Outcome | None:
        log, calls = self._run.log, self.calls
        log.clear()
        known = {name: len(recorded) for name, recorded in log.recorded.items()}
        with log.keeping():
            outcome = super().attempt(given, placements)
        if log.names and self.harness.refuses(given):
            for call in (each for name in log.names for each in log.recorded[name][known.get(name, 0) :]):
                call.is_discarded = True
        self.through[given] = frozenset(log.names)
        self.calls_through.update(dict.fromkeys(log.names, self.calls - calls))
        self.has_output |= bool(outcome and outcome.arguments != given.arguments(self.harness.big_endian))
        return outcome

    def is_own(self, fault: Fault, given: Input) -> bool:
        """Whether the assembly is to blame for a fault. A loop in Go that calls it may reach its limit at any line.

        A loop in Go that calls the assembly very often has only been given too large a count.
        """
        if ending_of(fault) is not Ending.ENDLESS:
            return True
        if (log := self._run.log).names.total() < _MANY_CALLS:
            log.stalled += log.calls_of(self.harness, given)[-1:]
            self.give_up(NotRun("a call of it takes too long"))
        return False

    def take_refusal(self, fault: Fault, given: Input) -> None:
        """A panic after the assembly has run is a failure if the twin does not panic, or if it is a driver's own."""
        is_own = self._run.entry.role is Role.DRIVER and len(fault.backtrace) == 1
        if self._run.log.names and (isinstance(self._twin.usual(given), Outcome) if self._twin else is_own):
            self.record("panic", Cause.DISAGREEMENT, given, self.explainer.panic)


def _has_empty_range(failure: Failure) -> bool:
    """Whether one float is above the next in every failing input, as when the bounds of a clamp are swapped."""
    floats = [name for name, value in failure.inputs[0].variables.items() if type(value) is float]
    return any(
        all(each.variables[low] > each.variables[high] for each in failure.inputs) for low, high in pairwise(floats)
    )


def _has_indexes(sweep: Sweep) -> bool:
    """Whether the inputs have integers that must keep within bounds."""
    return any(each.is_integer and name not in sweep.solver.free for name, each in sweep.parameters.variables.items())


def _thinned(inputs: list[Input], most: int) -> list[Input]:
    """At most so many of the inputs, in their order. As many different lengths as possible are among them.

    That would leave each index equal to the length, as it is in a length's first input. So then any are taken.
    """
    seen: Counter[object] = Counter()
    ranks, has_indexes = {}, _has_indexes(inputs[0].sweep)
    for index, given in enumerate(inputs):
        seen[kind := (given.length, given.unequal)] += 1
        ranks[given] = 0 if has_indexes else seen[kind], index * 0x9E3779B9 % (1 << 32)  # This spreads them evenly.
    kept = set(sorted(inputs, key=ranks.__getitem__)[:most])
    return [given for given in inputs if given in kept]
