"""The direct calls of a function: the sweep, the search for rare inputs, and the batches."""

from __future__ import annotations

from time import process_time

from gotool.analysis.verify.callers.aliasing import allowed_pairs
from gotool.analysis.verify.inputs.code import constant_runs, lengths_read, numbers_in
from gotool.analysis.verify.inputs.placements import placements_for
from gotool.analysis.verify.inputs.plans import Plans
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.sweep import EVERY_ALIGNMENT, LEAST_ROWS, Sweep
from gotool.analysis.verify.oracles.choice import WorkingTwins, oracles_for
from gotool.analysis.verify.oracles.twin import Twin
from gotool.analysis.verify.overlaps import alike_pairs, in_place, outputs_with_inputs, try_in_place
from gotool.analysis.verify.preconditions import Preconditions
from gotool.analysis.verify.totals import try_totals
from gotool.analysis.verify.tracing.search import explore
from gotool.analysis.verify.trial import Trial
from gotool.packages.observations import cannot_repeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence

    from gotool.analysis.verify.functions import AssemblyFunction
    from gotool.analysis.verify.harness import Harness, Outcome
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.settings import Settings


_SAMPLED = 50  # One in so many is called alone too, since only then does each input get placements of its own.


def call_directly(functions: Sequence[AssemblyFunction], settings: Settings) -> None:
    """Give the functions of one name their trials. Those that are declared alike get each input at the same time."""
    groups: dict[Hashable, dict[AssemblyFunction, Harness]] = {}
    for function in functions:
        if harness := function.harness:
            key = harness.outline, *harness.parameters.names, *map(str, harness.hints.given)
            groups.setdefault(key, {})[function] = harness
    everyone = [harness for group in groups.values() for harness in group.values()]
    for group in groups.values():
        try:
            _Group(group, everyone, settings).run()
        except NotRun as obstacle:
            for function in group:
                function.obstacle = obstacle.with_traceback(None)


class _Group:
    """Functions that share a sweep. Raises `NotRun`."""

    def __init__(self, group: dict[AssemblyFunction, Harness], everyone: Sequence[Harness], settings: Settings) -> None:
        first = next(iter(group.values()))
        constants = sorted({number for function in group for number in numbers_in(function.symbols)})
        reads = [lengths_read(each.process.backend, each.symbols, each.function.signature) for each in group.values()]
        independent = {name for read in reads for name in read or ()}
        self._settings = settings
        sweep = Sweep(first.parameters, first.hints, constants, settings.seed, independent, may_scan=first.may_scan)
        self._sweep = sweep
        self._inputs = Plans(sweep).inputs()
        reference = settings.references.get(first.function.name) or settings.references.get("")
        self._has_reference = bool(reference)
        self._deadline = process_time() + settings.budget * len(group)
        self._guesses_overlaps = bool(settings.in_place and reference and not first.hints.overlaps)
        self._trials: dict[AssemblyFunction, Trial] = {}
        twins = WorkingTwins(self._inputs)
        for function, harness in group.items():
            twin = None if reference else twins.among(function.build.twins.of(harness))
            oracles = oracles_for(harness, reference, twin, [each for each in everyone if each is not harness])
            function.sweep = sweep
            function.trial = self._trials[function] = Trial(harness, oracles, Preconditions(harness, sweep))

    def run(self) -> None:
        self._recording(self._sweep_all)
        for function, trial in self._trials.items():
            self._explore(function, trial)
        if any(function.rare_inputs for function in self._trials):
            self._recording(self._attempt_rare_inputs)
        self._recording(self._try_batches)
        if self._settings.in_place:
            self._recording(self._try_in_place)

    def _try_in_place(self) -> None:
        """Other packages may do what the documentation of an exported function allows. Hints take its place."""
        for function, trial in self._trials.items():
            declaration, twin = function.declaration, trial.batch_oracle
            if declaration and declaration.is_exported and isinstance(twin, Twin) and not trial.harness.hints.overlaps:
                try_in_place(
                    trial, twin.harness, allowed_pairs(function.name, trial.harness.function.signature, declaration)
                )

    def _explore(self, function: AssemblyFunction, trial: Trial) -> None:
        """Search for inputs that reach more of a function, unless it has failed already."""
        if not (trial.is_over or trial.failures):
            seeds = list(dict.fromkeys(given for given, _ in trial.returned))
            found = explore(
                trial.harness, function.symbols, function.decisions, function.reached, seeds, self._settings.calls
            )
            function.rare_inputs = found

    def _attempt_rare_inputs(self) -> None:
        swept = set(self._inputs)
        for given in (given for function in self._trials for given in function.rare_inputs if given not in swept):
            self._attempt(given)

    def _recording(self, calls: Callable[[], None]) -> None:
        recorders = {function: function.process.start_coverage() for function in self._trials}
        try:
            calls()
        finally:
            for function, reached in recorders.items():
                function.reached |= reached

    def _sweep_all(self) -> None:
        """Try every input of the sweep. A sample goes first, since that soon shows a function that needs a hint."""
        rows = [given for given in self._inputs if given.fits_a_row]
        if len(rows) < LEAST_ROWS or not self._can_screen_sweep():
            self._attempt_all(self._inputs)
            return
        aligned = [given for given in rows if given.effort == EVERY_ALIGNMENT]
        sample = {*rows[::_SAMPLED], *aligned[-1:]}
        self._attempt_all([given for given in rows if given in sample])
        if trials := [trial for trial in self._trials.values() if not trial.is_over]:
            from gotool.analysis.verify.screening import screen_inputs

            for trial, given, placements in screen_inputs(trials, [given for given in rows if given not in sample]):
                self._check_budget()
                trial.attempt(given, [*placements_for(given), *placements])
        self._attempt_all([given for given in self._inputs if not given.fits_a_row])

    def _can_screen_sweep(self) -> bool:
        """Whether nothing needs to see the calls one by one."""
        hints, settings = self._sweep.hints, self._settings
        is_watched = settings.cover or hints.secrets or any(trial.watches_stack for trial in self._trials.values())
        can_batch = all(map(self._can_batch, self._trials.values()))
        return can_batch and not (is_watched or hints.overlaps or hints.alignments)

    def _can_batch(self, trial: Trial) -> bool:
        return trial.harness.is_tabular and not (self._settings.setup or self._has_reference)

    def _attempt_all(self, inputs: Iterable[Input]) -> None:
        for given in inputs:
            if all(trial.is_over for trial in self._trials.values()):
                return
            self._check_budget()
            self._attempt(given)
            given.forget()

    def _check_budget(self) -> None:
        if process_time() > self._deadline:
            cannot_repeat()
            raise NotRun(f"its inputs do not all fit into the budget of {self._settings.budget:g} s")

    def _try_batches(self) -> None:
        """Compare many inputs that are rich in carries. They are of no use without an oracle."""
        trials = [
            trial for trial in self._trials.values() if trial.agreed and trial.is_repeatable and not trial.is_over
        ]
        if not (trials and self._settings.calls and self._sweep.parameters.names):
            return
        from gotool.analysis.verify.screening import try_batches, try_boundaries

        parents = [given for function in self._trials for given in function.rare_inputs]
        harnesses = (trial.harness for trial in self._trials.values())
        runs = [run for each in harnesses for run in constant_runs(each.package, each.symbols)]
        try_batches(trials, self._sweep, self._settings.calls, parents, runs, self._can_batch)
        try_boundaries(trials, [symbol for trial in trials for symbol in trial.harness.symbols], self._can_batch)
        for trial in trials:
            try_totals(trial)

    def _attempt(self, given: Input) -> None:
        placements = placements_for(given)
        outcomes = [(trial, trial.attempt(given, placements)) for trial in self._trials.values()]
        if given.length > self._sweep.top or given.nil:
            return
        for trial, outcome in outcomes:
            for pair in self._overlaps(given, outcome) if outcome else ():
                trial.attempt(shared := in_place(given, pair), placements_for(shared))

    def _overlaps(self, given: Input, outcome: Outcome) -> list[tuple[str, str]]:
        """Each output, with an input that can be the same buffer."""
        pairs = outputs_with_inputs(given, outcome) if self._guesses_overlaps else self._sweep.hints.overlaps
        return alike_pairs(given, pairs) if pairs else []
