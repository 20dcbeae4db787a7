"""An assembly function that is being checked."""

from __future__ import annotations

from functools import cached_property
from itertools import starmap

from gotool.analysis.coverage.profile import line_counts, statements
from gotool.analysis.results import Verdict
from gotool.analysis.verify.failures import Cause
from gotool.analysis.verify.harness import Outcome
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.sweep import Sweep
from gotool.analysis.verify.tracing.decisions import DecisionWatch
from gotool.analysis.verify.trial import Trial
from gotool.runner.faults import unqualified

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable

    from gotool.analysis.verify.callers.replays import Replays, Variations
    from gotool.analysis.verify.callers.runs import EntryRun
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.loading import LoadedBuild
    from gotool.analysis.verify.oracles.oracle import Oracle

_LOOKED_AT = 64  # calls of each trial, to tell whether the function writes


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
        self.reached_by_callers: set[int] = set()  #: Those that its callers led to, once they have run on every CPU.
        self.harness: Harness | None = None
        self.obstacle: NotRun | None = None  #: Why it has no trial.
        self.trial: Trial | None = None  #: That of the inputs which are made from its signature.
        self.sweep: Sweep | None = None
        self.rare_inputs: list[Input] = []  #: Those that the search has kept, as parents for further ones.
        self.replays: Replays | None = None  #: That of the calls which its callers have made.
        self.variations: Variations | None = None  #: That of those calls with other contents.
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
        return [trial for trial in (self.trial, self.variations, self.replays) if trial]

    @property
    def is_settled(self) -> bool:
        """Whether its direct calls have all agreed with an oracle, so that callers can only add overlap to those.

        That is not so if the twin has refused most inputs, since those that are left may be all zeros. Nor is it if the
        oracle is only the same source on other targets or CPUs, which has the same slips.
        """
        trial = self.trial
        has_agreed = trial and len(trial.agreed) > trial.refused and any(each.is_independent for each in trial.answers)
        return bool(trial and has_agreed and not (trial.failures or trial.obstacle or self.obstacle))

    @property
    def needs_callers(self) -> bool:
        """Whether it can only pass if its callers keep to some of the inputs that its signature allows."""
        return bool(not self.trial or self.trial.obstacle or self.trial.failures)

    @property
    def may_overrun(self) -> bool:
        """Whether that is so of lengths, and not only of contents."""
        return bool(not self.trial or self.trial.obstacle or self.trial.failed_by(Cause.FAULT))

    @property
    def agreeing_oracles(self) -> set[Oracle]:
        """Those with other code than its own that have answered, in the trials in which some answer was right."""
        return {oracle for trial in self.trials if trial.agreed for oracle in +trial.answers if oracle.is_independent}

    @property
    def computes_an_answer(self) -> bool:
        """Whether it makes something of its arguments. A clock, a prefetch and a read of a system register do not."""
        harness = self.harness
        if not (harness and harness.parameters.names and all(trial.is_repeatable for trial in self.trials)):
            return False
        calls = ((trial.harness, given) for trial in self.trials for given, _ in trial.returned[-_LOOKED_AT:])
        return bool(harness.result_layouts) or any(starmap(_writes, calls))

    def release(self) -> None:
        """Free what the runner keeps for further calls."""
        if self.harness:
            self.harness.release()

    @property
    def is_left_to_go(self) -> bool:
        """Whether this is an older CPU, on which the function only calls on Go code."""
        has_run = any(trial.returned or trial.failures for trial in self.trials)
        return bool(self.cpu) and not has_run

    @cached_property
    def features(self) -> frozenset[str]:
        """What it and the assembly that it calls need of a CPU."""
        return self.features_at(range(1 << 62))

    def features_at(self, addresses: Container[int]) -> frozenset[str]:
        """What its instructions at some addresses need of a CPU."""
        backend, starts = self.process.backend, {symbol: self.process.address_of(symbol) for symbol in self.symbols}
        code = ((symbol, prog) for symbol in self.symbols for prog in symbol.text if not prog.inserted)
        places = ((symbol, pc) for symbol, prog in code for pc in range(prog.pc, prog.pc + prog.size, 4))
        words = {backend.fetch(symbol.data, pc) for symbol, pc in places if starts[symbol] + pc in addresses}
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

    @property
    def possible_cpus(self) -> dict[str, frozenset[str]]:
        """Those that its build is for, each with its features."""
        backend = self.process.backend
        return {cpu: has for cpu, has in backend.cpus.items() if has >= backend.promised_features()}

    def lacking_one_feature(self) -> list[str]:
        """The CPUs that lack one of its features, and have as many others as any."""
        optional = sorted(self.features - self.process.backend.promised_features())
        return list(dict.fromkeys(cpu for each in optional for cpu in _richest_without(each, self.possible_cpus)))

    def lines(self, reached: Container[int]) -> tuple[int, int]:
        """How many of its lines are among those at some addresses, and how many it has."""
        return line_counts({symbol: self.process.address_of(symbol) for symbol in self.symbols}, reached)

    def lines_reached_by(self, runs: Iterable[EntryRun]) -> tuple[int, int]:
        """Like `lines`, for some runs. If they reach it at all, what callers reach on other CPUs counts too."""
        own = {pc for run in runs for pc in run.reached}
        reached, total = self.lines(own)
        return self.lines(own | self.reached_by_callers) if reached and self.reached_by_callers else (reached, total)

    def left_out_by(self, runs: Iterable[EntryRun]) -> set[int]:
        """The addresses of its instructions that neither some runs have reached, nor its callers on other CPUs."""
        starts = {symbol: self.process.address_of(symbol) for symbol in self.symbols}
        own = {start + prog.pc for symbol, start in starts.items() for prog in statements(symbol)}
        return own.difference(self.reached_by_callers, *(run.reached for run in runs))

    def is_covered_by(self, runs: Iterable[EntryRun]) -> bool:
        """Whether some runs reach enough of it."""
        reached, total = self.lines_reached_by(runs)
        return bool(reached) and 100 * reached >= self.build.settings.min_cover * total


def _writes(harness: Harness, given: Input) -> bool:
    outcome = harness.usual(given)
    return isinstance(outcome, Outcome) and outcome.arguments != given.arguments(harness.big_endian)


def _richest_without(feature: str, cpus: dict[str, frozenset[str]]) -> list[str]:
    """The CPUs that lack a feature, and whose other features no such CPU has more of."""
    lacking = {cpu: has for cpu, has in cpus.items() if feature not in has}
    richest = {has: cpu for cpu, has in lacking.items() if not any(has < other for other in lacking.values())}
    return list(richest.values())
