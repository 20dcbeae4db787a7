"""`gotool.verify`."""

from __future__ import annotations

from collections import defaultdict
from functools import partial

from gotool.analysis.codes import undecided
from gotool.analysis.coverage.lines import Coverage
from gotool.analysis.coverage.profile import Profile
from gotool.analysis.findings import is_accepted
from gotool.analysis.results import Result, Verdict
from gotool.analysis.selection import cpus_by_target, select
from gotool.analysis.verify.examination import Examination, Trial
from gotool.analysis.verify.inputs.code import lengths_read
from gotool.analysis.verify.inputs.cpus import Cpus
from gotool.analysis.verify.inputs.hints import Hint
from gotool.analysis.verify.inputs.shapes import NotRun
from gotool.analysis.verify.inputs.sweep import Sweep
from gotool.analysis.verify.oracles.reference import Reference
from gotool.analysis.verify.preparation import Flags, entry_points, prepare
from gotool.analysis.verify.tracing.profile import watch_calls
from gotool.analysis.verify.tracing.secrets import find_leaks
from gotool.analysis.vet.driver import vet_package
from gotool.errors import ReadingPaths, UsageError
from gotool.runner.reports.inspection import unqualified
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from os import PathLike
    from typing import Any

    from gotool.analysis.builds import PackageBuild
    from gotool.analysis.verify.harness import Harness
    from gotool.runner.package import Package
    from gotool.source import Diagnostic, Position

    Texts = str | Iterable[str]
    Groups = dict[object, dict[Harness, Verdict]]

TIME_LIMIT = 2.0  #: seconds for one call
BUDGET = 20.0  #: seconds for one function on one target

#: Where vet has reported a line, these findings would say the same again.
_ALSO_STATIC = (
    "runtime-state",
    "uninitialised",
    "caller-frame",
    "saved-slot",
    "outside-frame",
    "stack-pointer",
    "no-return",
    "illegal-instruction",
)


class Settings:
    """All that `verify` takes, but for the packages."""

    def __init__(self) -> None:
        self.cpu: str | None = None
        self.tags: list[str] = []
        self.functions: list[str] = []  #: all, if empty
        self.hints: list[Hint] = []
        self.references: dict[str, Callable[..., Any]] = {}
        self.in_place = True
        self.cover = False
        self.strict = False
        self.seed = 0
        self.time_limit = TIME_LIMIT
        self.budget = BUDGET
        self.setup: Callable[[Package], object] | None = None
        self.run_options: dict[str, list[str]] = {}  #: by target, those of `gotool run` that do what `setup` did last
        self.progress: Callable[[float, str], object] = lambda share, name: None


def verify(
    *paths: str | PathLike[str],
    arch: str | None = None,
    cpu: str | None = None,
    tags: Texts = (),
    functions: Texts = (),
    reference: Callable[..., Any] | Mapping[str, Callable[..., Any]] | None = None,
    in_place: bool = True,
    hints: Texts = (),
    secret: Texts = (),
    cover: bool = False,
    setup: Callable[[Package], object] | None = None,
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
    budget: float = BUDGET,
) -> Result:
    """Vet packages, then call their functions under guards: by default, for every target that has assembly.

    `reference` has a Python function to compare with, by name; a lone one is for all `functions`. Unless `in_place`
    is false, the two are also compared with an output and an input as one buffer. Each of `hints` is like a comment,
    and may name its function: `"require block: len(p)%64 == 0"`. `setup` gets each package once it is loaded, to set
    its variables and its stand-ins. `time_limit` is in seconds for a call, and `budget` for a function on a target.
    """
    settings = Settings()
    settings.cpu, settings.tags, settings.functions = cpu, _texts(tags), _texts(functions)
    settings.hints = [Hint(*text.removeprefix("//gotool:").partition(" ")[::2]) for text in _texts(hints)]
    settings.hints += [Hint("secret", text) for text in _texts(secret)]
    settings.references = {"": reference} if callable(reference) else dict(reference or {})
    settings.in_place, settings.cover, settings.setup, settings.seed = in_place, cover, setup, seed
    settings.time_limit, settings.budget = time_limit, budget
    with ReadingPaths():
        return Verification(settings).run(paths or ["."], arch)


def _texts(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) and texts else list(texts)


class Verification:
    def __init__(self, settings: Settings) -> None:
        if not (settings.time_limit > 0 and settings.budget > 0):
            raise UsageError("the time limit and the budget must be positive numbers of seconds")
        self._settings = settings
        self._flags = Flags(settings.hints)
        self._result = Result(strict=settings.strict)
        self._result.coverage = Coverage() if settings.cover else None
        self._cpus: dict[str, str] = {}
        self._all_loaded = True

    def run(self, paths: Sequence[str | PathLike[str]], arch: str | None) -> Result:
        settings, result = self._settings, self._result
        packages = select(paths, arch, settings.tags, result)
        self._cpus, total = cpus_by_target(packages, settings.cpu), len(packages)
        for done in range(total):  # each is freed when it is done
            self._verify_package(packages.pop(0), _part_of(settings.progress, done, total))
        if self._all_loaded:
            self._flags.check_all_used()
            known = {"", *(verdict.name for verdict in result.functions)}
            for name in {*settings.functions, *settings.references} - known:
                raise UsageError(f"no assembly function {name} was selected")
        return result

    def _verify_package(self, builds: list[PackageBuild], progress: Callable[[float, str], object]) -> None:
        static: dict[str, list[Diagnostic]] = {}
        groups: Groups = {}
        loaded = [cpus for build in builds if (cpus := self._load(build, static))]
        for cpus in loaded:
            self._result.add(cpus.comments.stray)
            for name in entry_points(cpus.usual):
                if cpus.build.repeats(name) or (self._settings.functions and name not in self._settings.functions):
                    continue
                harness = self._enlist(cpus.usual, name, "", cpus, groups)
                for cpu in cpus.others_for(harness.reached()) if harness else ():
                    self._enlist(cpus.load(cpu), name, cpu, cpus, groups)
        if "" in self._settings.references and len({verdict.name for verdict in self._result.functions}) > 1:
            raise UsageError("the reference must say which function it is for, as in reference={'Sum': sum}")
        jumps: dict[Package, Profile] = defaultdict(Profile, {cpus.usual: Profile() for cpus in loaded})
        for done, group in enumerate(groups.values()):
            for trial in self._examine(group, _part_of(progress, done, len(groups))):
                jumps[trial.harness.package].update(self._watch(trial))
                trial.conclude()
                _add_static_findings(trial, static[trial.verdict.target + trial.verdict.variant])
                if trial.verdict.cpu and not trial.returned and trial.verdict.status != "failed":
                    self._result.functions.remove(trial.verdict)  # on that CPU it leaves the work to Go code
        if self._result.coverage:
            for package, counted in jumps.items():
                program = package.machine.program
                self._result.coverage.add(
                    package.machine.backend, {each: program.address_of[each] for each in program.text.symbols}, counted
                )

    def _load(self, build: PackageBuild, static: dict[str, list[Diagnostic]]) -> Cpus | None:
        """What vet finds goes into `static`, by target."""
        target = build.backend.arch
        try:
            static[target + build.variant] = list(vet_package(build, self._cpus.get(target)).everything())
            self._result.add(static[target + build.variant])
            return Cpus(build, self._cpus.get(target), self._set_up)
        except SourceError as error:
            self._result.add(error.diagnostics)
            self._all_loaded = False
            return None

    def _set_up(self, package: Package) -> None:
        package.time_limit = self._settings.time_limit
        if self._settings.setup:
            self._settings.setup(package)

    def _enlist(self, package: Package, name: str, cpu: str, cpus: Cpus, groups: Groups) -> Harness | None:
        """Put a function with those of its name on other targets, if they take the same inputs."""
        verdict = Verdict(
            package.go.source.folder.path, name, package.arch, _position(package, name), cpus.build.variant
        )
        verdict.cpu = cpu
        self._result.functions.append(verdict)
        try:
            harness = prepare(package, name, cpus.comments, self._flags, verdict)
        except NotRun as refusal:
            if not verdict.undecided:
                verdict.leave_undecided(undecided.NOT_RUN, refusal.reason)
            return None
        results = harness.function.convention.results
        outline = harness.parameters.outline(), *harness.parameters.names, *results.names, *map(str, results.codecs)
        groups.setdefault((name, outline, *map(str, harness.hints.given)), {})[harness] = verdict
        return harness

    def _examine(self, group: dict[Harness, Verdict], progress: Callable[[float, str], object]) -> list[Trial]:
        settings, first = self._settings, next(iter(group))
        name, constants = first.function.name, sorted({number for each in group for number in each.constants()})
        read = lengths_read(first.machine.backend, first.reached(), first.function.signature)
        sweep = Sweep(first.parameters, first.hints, constants, settings.seed, read or ())
        trials = [Trial(each, verdict, sweep, self._run_options(verdict)) for each, verdict in group.items()]
        reference = settings.references.get(name) or settings.references.get("")
        examination = Examination(sweep, trials, Reference(reference) if reference else None, settings.in_place)
        examination.run(settings.budget, lambda share: progress(share, name))
        return trials

    def _run_options(self, verdict: Verdict) -> list[str]:
        given = {"--cpu": verdict.cpu or self._cpus.get(verdict.target), "--tags": ",".join(self._settings.tags)}
        options = [word for option, value in given.items() if value for word in (option, value)]
        return [*options, *self._settings.run_options.get(verdict.target, ())]

    def _watch(self, trial: Trial) -> Profile:
        """Repeat the calls under observation, if coverage or secrets need that."""
        harness = trial.harness
        if not (self._settings.cover or harness.hints.secrets):
            return Profile()
        jumps, firsts = watch_calls(harness, trial.returned)
        for leak in find_leaks(harness, firsts) if harness.hints.secrets else ():
            trial.note((leak.code, leak.pc), partial(trial.inquiry.leak, leak))
        return jumps


def _position(package: Package, name: str) -> Position:
    symbols = package.machine.program.text.symbols
    return next(each for each in symbols if unqualified(each.name) == name).origin.position()


def _part_of(progress: Callable[[float, str], object], done: int, total: int) -> Callable[[float, str], object]:
    return lambda share, name: progress((done + share) / total, name)


def _add_static_findings(trial: Trial, static: list[Diagnostic]) -> None:
    """A function fails by vet's findings too, in its own lines and in those of what it calls."""
    origins = (prog.origin.outermost() for symbol in trial.harness.reached() for prog in symbol.text)
    lines = {(origin.source.name, origin.line) for origin in origins} if static else set()
    ours = [each for each in static if (each.file, each.line) in lines]
    reported = {(each.file, each.line) for each in ours if not is_accepted(each)}
    verdict = trial.verdict
    verdict.findings = ours + [
        each for each in verdict.findings if each.code not in _ALSO_STATIC or (each.file, each.line) not in reported
    ]
