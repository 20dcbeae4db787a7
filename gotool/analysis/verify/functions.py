"""An assembly function that is being checked, and the direct calls of it."""

from __future__ import annotations

from functools import cached_property
from itertools import permutations
from time import process_time

from gotool.analysis.coverage.profile import line_counts
from gotool.analysis.results import Verdict
from gotool.analysis.verify.inputs.code import lengths_read, numbers_in
from gotool.analysis.verify.inputs.shapes import Memory, NotRun
from gotool.analysis.verify.inputs.sweep import BOTH_GUARDS, Sweep
from gotool.analysis.verify.oracles.choice import oracles_for, working_twin
from gotool.analysis.verify.preconditions import Preconditions
from gotool.analysis.verify.tracing.decisions import DecisionWatch
from gotool.analysis.verify.tracing.search import explore
from gotool.analysis.verify.trial import Trial
from gotool.runner.faults import unqualified

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence

    from gotool.analysis.verify.callers.replays import Replays
    from gotool.analysis.verify.callers.runs import EntryRun
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.loading import LoadedBuild
    from gotool.analysis.verify.outcomes import Outcome
    from gotool.analysis.verify.settings import Settings


class AssemblyFunction:
    """One function, in one build, on one CPU."""

    def __init__(self, build: LoadedBuild, name: str, cpu: str) -> None:
        """`cpu` is "" for the usual one."""
        self.build = build
        self.name = name
        self.cpu = cpu
        self.process = build.on(cpu).package.process
        symbol = next(each for each in self.process.functions if unqualified(each.name) == name)
        self.symbols = self.process.functions_reached(symbol)
        self.declaration = build.graph.declarations.get(name)
        source, variant = build.build.source, build.build.variant
        self.verdict = Verdict(source.folder.path, name, self.process.backend.arch, symbol.origin.position(), variant)
        self.verdict.cpu = cpu
        self.reached: set[int] = set()  #: The addresses of the instructions that ran, in the end on any CPU.
        self.harness: Harness | None = None
        self.obstacle: NotRun | None = None  #: Why it has no trial.
        self.trial: Trial | None = None  #: That of the inputs which are made from its signature.
        self.sweep: Sweep | None = None
        self.rare_inputs: list[Input] = []  #: Those that the search has kept, as parents for further ones.
        self.replays: Replays | None = None  #: That of the calls which its callers have made.
        try:
            self.harness = build.harness(name, cpu)
        except NotRun as obstacle:
            self.obstacle = obstacle.with_traceback(None)

    @cached_property
    def decisions(self) -> DecisionWatch:
        """The ways that its carries and selects have gone, while they were watched."""
        return DecisionWatch(self.process, self.symbols)

    @property
    def trials(self) -> list[Trial]:
        return [trial for trial in (self.trial, self.replays) if trial]

    @property
    def is_left_to_go(self) -> bool:
        """Whether this is an older CPU, on which the function only calls on Go code."""
        has_run = any(trial.returned or trial.failures for trial in self.trials)
        return bool(self.cpu) and not has_run

    @cached_property
    def features(self) -> frozenset[str]:
        """What it and the assembly that it calls need of a CPU."""
        backend = self.process.backend
        code = ((symbol, prog) for symbol in self.symbols for prog in symbol.text if not prog.inserted)
        words = {
            backend.fetch(symbol.data, pc) for symbol, prog in code for pc in range(prog.pc, prog.pc + prog.size, 4)
        }
        instructions = filter(None, (backend.table.decode(word) or backend.outline(word) for word in words))
        return frozenset(each.row.cpu for each in instructions if each.row.cpu)

    @property
    def other_vector_lengths(self) -> list[str]:
        """The CPUs whose scalable vectors have other lengths than the usual one's, if it uses such vectors."""
        lengths = {} if self.build.cpus.chosen else self.process.backend.vector_lengths
        return [cpu for feature, cpus in lengths.items() if feature in self.features for cpu in cpus]

    def cpus(self) -> list[str]:
        """The CPUs on which Go code may choose this function: the usual one, and then the oldest that can run it."""
        backend = self.process.backend
        if self.build.cpus.chosen:
            return [""]
        able = [
            cpu for cpu, has in backend.cpus.items() if self.features <= has and self.build.build.oldest_cpu(cpu) == cpu
        ]
        return ["", *(cpu for cpu in able[:1] if cpu != self.build.cpus.usual.cpu)]

    def lines(self, reached: Container[int]) -> tuple[int, int]:
        """How many of its lines are among those at some addresses, and how many it has."""
        return line_counts({symbol: self.process.address_of(symbol) for symbol in self.symbols}, reached)

    def is_covered_by(self, runs: Iterable[EntryRun]) -> bool:
        reached, total = self.lines({pc for run in runs for pc in run.reached})
        return bool(reached) and 100 * reached >= self.build.settings.min_cover * total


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
        self._sweep = sweep = Sweep(first.parameters, first.hints, constants, settings.seed, independent)
        self._inputs = sweep.inputs()
        reference = settings.references.get(first.function.name) or settings.references.get("")
        self._guesses_overlaps = bool(settings.in_place and reference and not first.hints.overlaps)
        self._trials: dict[AssemblyFunction, Trial] = {}
        for function, harness in group.items():
            twin = None if reference else working_twin(function.build.twins_of(harness), self._inputs)
            oracles = oracles_for(harness, reference, twin, [each for each in everyone if each is not harness])
            function.sweep = sweep
            function.trial = self._trials[function] = Trial(harness, oracles, Preconditions(harness, sweep))

    def run(self) -> None:
        self._recording(self._sweep_all)
        for function, trial in self._trials.items():
            self._explore(function, trial)
        if any(function.rare_inputs for function in self._trials):
            self._recording(self._attempt_rare_inputs)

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
        deadline = process_time() + self._settings.budget * len(self._trials)
        for done, given in enumerate(self._inputs):
            if process_time() > deadline:
                budget = self._settings.budget
                raise NotRun(f"only {done} of its {len(self._inputs)} inputs fit into the budget of {budget:g} s")
            self._attempt(given)
            given.forget()
            if all(trial.is_over for trial in self._trials.values()):
                break

    def _attempt(self, given: Input) -> None:
        placements = self._sweep.placements(given)
        outcomes = [(trial, trial.attempt(given, placements)) for trial in self._trials.values()]
        if given.length > self._sweep.top or given.nil:
            return
        for trial, outcome in outcomes:
            for pair in self._overlaps(given, outcome) if outcome else ():
                in_place = given.changed(copy=pair, in_place=True, effort=BOTH_GUARDS)
                trial.attempt(in_place, self._sweep.placements(in_place))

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
