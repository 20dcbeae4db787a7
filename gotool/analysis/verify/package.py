"""The phases of checking one package."""

from __future__ import annotations

from collections import defaultdict
from contextlib import ExitStack
from functools import partial

from gotool.analysis.coverage.lines import Coverage
from gotool.analysis.coverage.profile import Profile
from gotool.analysis.verify.callers.entries import Effort
from gotool.analysis.verify.direct import call_directly
from gotool.analysis.verify.failures import Cause
from gotool.analysis.verify.fingerprints import Fingerprints
from gotool.analysis.verify.flags import Flags
from gotool.analysis.verify.functions import AssemblyFunction
from gotool.analysis.verify.inputs.refusals import Skipped
from gotool.analysis.verify.loading import LoadedBuild
from gotool.analysis.verify.tracing.profile import watch_calls
from gotool.analysis.verify.tracing.secrets import find_leaks, unfollowed
from gotool.analysis.verify.twin_finder import SharedByBuilds
from gotool.analysis.verify.verdicts import Decision
from gotool.analysis.vet.driver import vet_package
from gotool.errors import UsageError
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gotool.analysis.builds import PackageBuild
    from gotool.analysis.results import Verdict
    from gotool.analysis.verify.callers.runs import Runs
    from gotool.analysis.verify.callers.survey import Survey
    from gotool.analysis.verify.settings import Settings
    from gotool.source import Diagnostic

_MOST_REPLAYS, _FEW_REPLAYS = 160, 24


class PackageCheck:
    """A package in all of its builds, vetted and loaded."""

    def __init__(self, builds: Sequence[PackageBuild], cpus: Mapping[str, str], settings: Settings) -> None:
        """`cpus` has the CPU that the user has chosen for each target."""
        self.flags = Flags(settings)
        self.diagnostics: list[Diagnostic] = []  #: All that is found without calling anything.
        self._settings = settings
        self._vetted: dict[LoadedBuild, list[Diagnostic]] = {}
        self.fingerprints: list[Fingerprints] = []  #: Those of each build.
        self._runs: dict[LoadedBuild, Runs] = {}
        self._profiles: dict[LoadedBuild, Profile] = defaultdict(Profile)
        shared = SharedByBuilds()
        for build in builds:
            self._load(build, cpus.get(build.backend.arch), shared)
        self.is_loaded = len(self._vetted) == len(builds)
        names = dict.fromkeys(name for build in self._vetted for name in build.names)
        self.names = [name for name in names if not settings.functions or name in settings.functions]
        if "" in settings.references and len(self.names) > 1:
            raise UsageError("the reference must say which function it is for, as in reference={'Sum': sum}")

    def verify(self, name: str) -> list[Verdict]:
        """Check the functions of one name, on every target and on each CPU that they have other code for."""
        by_build = [self._on_each_cpu(build, name) for build in self._vetted if name in build.names]
        functions = [each for group in by_build for each in group]
        with ExitStack() as watches:
            for function in functions if self._settings.cover else ():
                watches.enter_context(function.decisions)
            # An answer may rightly depend on the length of the vectors, so those runs are not held against the others.
            resized = [each for each in functions if each.cpu in each.other_vector_lengths]
            for group in [each for each in functions if each not in resized], *([each] for each in resized):
                call_directly(group, self._settings)
            surveys = [self._call_through_go(function) for function in functions]
        for function in functions:
            self._watch(function)
        for group in by_build:
            self._check_cpu_tests(group[0])
        pairs = list(zip(functions, surveys, strict=True))
        for function, survey in pairs:
            function.reached.update(*(each.reached for each in functions if each.build is function.build))
            alike = (other for each, other in pairs if other and each.build is function.build)
            function.reached_by_callers.update(*(run.reached for other in alike for run in other.real_runs))
            Decision(function, survey).make(self._vetted[function.build])
            function.release()
        return [each.verdict for each in functions if not each.is_left_to_go]

    def take_coverage(self) -> Coverage:
        """What the calls have reached since this was last asked."""
        coverage = Coverage()
        for build in self._vetted:
            process = build.cpus.usual.process
            addresses = {function: process.address_of(function) for function in process.functions}
            coverage.add(process.backend, addresses, self._profiles.pop(build, Profile()))
        return coverage

    def _load(self, build: PackageBuild, cpu: str | None, shared: SharedByBuilds) -> None:
        try:
            vetted = list(vet_package(build, cpu).everything())
            self.diagnostics += vetted
            loaded = LoadedBuild(build, cpu, self._settings, self.flags, shared)
            self.diagnostics += loaded.misplaced_hints()
            self._vetted[loaded] = vetted
            self.fingerprints.append(Fingerprints(loaded, vetted))
        except SourceError as error:
            self.diagnostics += build.refusals(error)

    def _on_each_cpu(self, build: LoadedBuild, name: str) -> list[AssemblyFunction]:
        """The function on the usual CPU and on those where it acts otherwise, but on none that its callers rule out."""
        usual = AssemblyFunction(build, name, "")
        lengths = usual.other_vector_lengths
        cpus = [*build.cpus.others_for(usual.symbols, usual.features), *lengths] if usual.harness else []
        functions = [usual, *(AssemblyFunction(build, name, cpu) for cpu in cpus)]
        if not cpus or not _has_callers(usual):
            return functions
        first = self._glance(usual)
        surveys = [first, *map(self._glance, functions[1:])] if first.runs or first.is_complete else []
        if not any(survey.runs for survey in surveys):  # Nothing then says which vector lengths the callers allow.
            return [each for each in functions if each.cpu not in lengths]
        is_allowed = (bool(survey.runs) or not (lengths or survey.is_complete) for survey in surveys)
        return [
            each for each, allowed in zip(functions, is_allowed, strict=True) if allowed or not (each.cpu or lengths)
        ]

    def _glance(self, function: AssemblyFunction) -> Survey:
        """A survey with few inputs, to see whether the callers lead to a function on its own CPU."""
        from gotool.analysis.verify.callers.survey import Survey

        assert function.declaration
        survey = Survey(function.declaration, self._runs_of(function.build), function.cpu, Effort.GLANCE)
        if not survey.is_complete:
            survey.add_wrappers()
        return survey

    def _check_cpu_tests(self, function: AssemblyFunction) -> None:
        if function.features and not function.build.cpus.chosen and not isinstance(function.obstacle, Skipped):
            from gotool.analysis.verify.callers.cpu_tests import CpuTests

            CpuTests(function, self._runs_of(function.build)).check()

    def _call_through_go(self, function: AssemblyFunction) -> Survey | None:
        """Run the function's callers, and then repeat the calls that they make. None if there are no callers."""
        build, declaration = function.build, function.declaration
        if not declaration or not _has_callers(function):
            return None
        from gotool.analysis.verify.callers.replays import Replays, Variations

        survey = self._survey(function)
        failures = function.trial.failures.values() if function.trial else ()
        survey.confirm(failures)
        function.reached.update(*(run.reached for run in survey.runs))
        if function.harness and survey.real_runs:
            most = _FEW_REPLAYS if function.is_settled else _MOST_REPLAYS
            oracles = function.trial.oracles if function.trial else []
            function.replays = Replays(function.harness, oracles, survey.real_runs, most)
            if function.trial and function.trial.obstacle:
                function.variations = Variations(function.replays, self._settings)
            if not (survey.is_compared or function.agreeing_oracles) and function.computes_an_answer:
                survey.add_wrappers_with_twins()
        is_driven = any(build.may_reach(run.entry, function.name) for run in survey.blocked_drivers)
        return survey if survey.runs or is_driven or build.graph.callers(declaration) else None

    def _runs_of(self, build: LoadedBuild) -> Runs:
        from gotool.analysis.verify.callers.runs import Runs

        if build not in self._runs:
            self._runs[build] = Runs(build)
        return self._runs[build]

    def _survey(self, function: AssemblyFunction) -> Survey:
        """The survey on the first CPU where a public entry reaches the function, or else where a wrapper does."""
        from gotool.analysis.verify.callers.survey import Survey

        assert function.declaration
        surveys = []
        effort = Effort.PARTIAL if function.is_settled else Effort.FULL
        for cpu in [function.cpu] if function.cpu else function.cpus():
            surveys.append(survey := Survey(function.declaration, self._runs_of(function.build), cpu, effort))
            if survey.runs:
                break
        else:
            (survey := surveys[0]).look_closer()
        if not function.is_settled:
            survey.widen(function.is_covered_by)
        if survey.runs:
            if not function.is_settled:
                survey.focus()
            for cpu in () if function.cpu or function.build.cpus.chosen else function.lacking_one_feature():
                if not (function.is_settled or function.is_covered_by(survey.real_runs)):
                    survey.add_cpu(cpu)
            is_enough = survey.is_complete and survey.is_well_compared and function.is_covered_by(survey.real_runs)
            if function.harness and function.harness.is_predicate:  # Its wrapper may be the only one to take batches.
                is_enough &= any(run.has_batched for run in survey.runs)
            if is_enough and function.needs_callers:
                is_enough = not survey.untaken_site(function.may_overrun)
            if not (is_enough or function.is_settled or survey.has_driver):
                survey.add_wrappers()
            return survey
        for survey in surveys:
            survey.add_wrappers()
            if survey.runs:
                return survey
        return surveys[0]

    def _watch(self, function: AssemblyFunction) -> None:
        """Repeat the calls under observation, if coverage or secrets need that."""
        total, followed = self._profiles[function.build], set[int]()
        for trial in function.trials:
            secrets = trial.harness.hints.secrets
            if self._settings.cover or secrets:
                profile, calls = watch_calls(
                    trial.harness, trial.returned, set() if trial.failures else function.reached
                )
                total.update(profile)
                followed |= profile.reached
                for leak in find_leaks(trial.harness, calls) if secrets else ():
                    explain = partial(trial.explainer.violation, leak)
                    trial.record((leak.code, leak.pc), Cause.BROKEN_RULE, leak.given, explain)
        if _has_secrets(function) and not any(trial.failed_by(Cause.FAULT) for trial in function.trials):
            function.verdict.findings += unfollowed(
                function.process, function.symbols, function.reached - followed, function.name
            )
        if self._settings.cover:
            total.update(Profile(function.reached, function.decisions.outcomes))


def _has_secrets(function: AssemblyFunction) -> bool:
    if function.harness:
        return bool(function.harness.hints.secrets)
    return any(hint.kind == "secret" for hint in function.build.comments.of(function.name))


def _has_callers(function: AssemblyFunction) -> bool:
    """Whether there is Go code through which to call a function."""
    build, declaration = function.build, function.declaration
    if isinstance(function.obstacle, Skipped) or not declaration:
        return False
    return bool(build.entries.written or build.graph.callers(declaration))
