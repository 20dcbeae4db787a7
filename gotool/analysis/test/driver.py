"""`gotool test`: runs a job for each package and target, and gives each function its verdict."""

from __future__ import annotations

import gc
import os
from functools import cached_property
from tempfile import TemporaryDirectory

from gotool.analysis.codes import undecided
from gotool.analysis.coverage.profile import Profile, line_counts
from gotool.analysis.results import Result, Verdict
from gotool.analysis.test.building import find_go
from gotool.analysis.test.job import Job
from gotool.analysis.test.plan import Plan
from gotool.analysis.test.reports import Evidence
from gotool.analysis.workers import Pool
from gotool.cores import cores
from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.test.assembly import Assembly, AssemblyFunction
    from gotool.analysis.test.mutation.mutants import Mutant
    from gotool.analysis.test.reports import Report
    from gotool.analysis.test.settings import Settings
    from gotool.obj.symbol import Function


class TestResult(Result):
    def __init__(self, *, strict: bool = False) -> None:
        super().__init__(strict=strict)
        self.reports: list[Report] = []  #: One for each package with tests, on each target.
        self.mutants: list[Mutant] | None = None

    def as_dict(self) -> dict[str, object]:
        mutants = {} if self.mutants is None else {"mutants": [each.as_dict() for each in self.mutants]}
        return super().as_dict() | {"tests": [each.as_dict() for each in self.reports]} | mutants


class Listener:
    """Is told of the work as it goes on. This one does nothing."""

    def progress(self, label: str, done: int, total: int) -> None:
        """So many things of some kind are done."""

    def line(self, text: str) -> None:
        """The tests whose report comes next have printed this. Those that another process runs are not heard."""

    def report(self, report: Report) -> None:
        """Each comes once, in order."""


class Jobs:
    """Does the job that has a number. Another process gets only the settings, and makes its own plan."""

    def __init__(self, settings: Settings, folder: str, listener: Listener | None = None) -> None:
        self._settings, self._folder, self._listener = settings, folder, listener
        self.told = 0  #: How many reports the listener has had.

    @cached_property
    def plan(self) -> Plan:
        return Plan(self._settings)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._settings, self._folder)

    def __call__(self, number: int) -> Report:
        arch, build = self.plan.runs[number]
        if number:
            gc.collect()  # An earlier run's memory is large, and is held by few objects.
        os.makedirs(folder := os.path.join(self._folder, str(number)), exist_ok=True)
        listener = self._listener if number == self.told else None
        program = os.path.join(folder, f"{build.source.name or 'main'}.test")
        report = Job(self.plan, arch, build, program, listener.line if listener else None).run()
        if listener:
            listener.report(report)
            self.told += 1
        return report


def test_packages(settings: Settings, listener: Listener | None = None) -> TestResult:
    listener = listener or Listener()
    settings.check()
    find_go()
    result = TestResult(strict=settings.strict)
    with TemporaryDirectory(prefix="gotool-") as folder:
        jobs = Jobs(settings, folder, listener)
        plan, count = jobs.plan, len(jobs.plan.runs)
        _check_flags(plan)
        pool = Pool(jobs, count, settings.jobs or cores())
        result.reports = pool.run(lambda done: listener.progress("test", done, count))
        for report in result.reports[jobs.told :]:
            listener.report(report)
        _judge(plan, result)
        if settings.mutate:
            from gotool.analysis.test.mutation.driver import Mutation

            mutation = Mutation(plan, result.reports, listener.progress)
            result.mutants = mutation.run()
            mutation.add_to(result)
    return result


def _check_flags(plan: Plan) -> None:
    packages = [package for arch in plan.builds for package in plan.assembly(arch)] if plan.settings.hints else []
    applied = {
        hint for package in packages for each in package.functions if each.hints for hint in package.hints.applied
    }
    for hint in plan.settings.hints:
        if hint not in applied:
            raise UsageError(f"{hint} suits no function here")


def _judge(plan: Plan, result: TestResult) -> None:
    for arch, builds in plan.builds.items():
        reports = [each for each in result.reports if each.target == arch]
        for package in plan.assembly(arch):
            _Judge(package, reports, plan.settings).add_to(result)
        for source in (build.source for build in builds):
            result.scope.add(source.folder.path)
            result.sources.update(each.name for each in (*source.assembly_files, *source.go_files, *source.test_files))
    result.add(
        [*plan.problems, *plan.untested_files, *(found for report in result.reports for found in report.findings)]
    )


class _Judge:
    """Puts together what all of a target's jobs have shown of one package."""

    def __init__(self, package: Assembly, reports: Sequence[Report], settings: Settings) -> None:
        self._package, self._reports, self._settings = package, reports, settings
        #: The functions lie at other addresses in each program, so here they get new ones.
        self._addresses: dict[Function, int] = {}
        self._profile, self._differing, address = Profile(), set(), 4
        for index, symbol in enumerate(package.symbols):
            self._addresses[symbol] = address
            for report in reports:
                self._profile.reached.update(address + each for each in report.reached.get((package.folder, index), ()))
                if (package.folder, index) in report.differing:
                    self._differing.add(symbol)
                for offset, is_taken in report.directions.get((package.folder, index), ()):
                    self._profile.steps[address + offset, 0 if is_taken else address + offset + 4] = 1
            address += symbol.size + 4

    def add_to(self, result: TestResult) -> None:
        result.functions += map(self._verdict, self._package.functions)
        result.add(self._package.hints.stray)
        if self._settings.cover:
            from gotool.analysis.coverage.lines import Coverage

            result.coverage = result.coverage or Coverage()
            result.coverage.add(self._package.build.backend, self._addresses, self._profile)
            result.coverage.has_counts = False  # The steps say only whether each direction was taken.

    def _verdict(self, function: AssemblyFunction) -> Verdict:
        arch, evidence = self._package.build.backend.arch, Evidence()
        verdict = Verdict(self._package.folder, function.name, arch, function.symbol.origin.position())
        for report in self._reports:
            evidence.update(report.evidence.get(function.key) or Evidence())
        verdict.calls, verdict.findings = evidence.calls, [*function.hints.problems, *evidence.findings]
        verdict.compared_with = ["the tests"]
        verdict.assumptions = [
            f"{name} is used within its bounds (unguarded in {count:,} call{'s' * (count != 1)})"
            for name, count in sorted((+evidence.unguarded).items())
        ]
        if function.hints.skip:
            verdict.skip(function.hints.skip)
        elif reason := self._obstacle(function, evidence):
            verdict.leave_undecided(undecided.NOT_RUN, reason)
        elif function.hints.secrets and not evidence.replays:
            verdict.leave_undecided(
                undecided.NOT_CHECKED, "none of its calls could be made again to follow its secrets"
            )
        lines = line_counts({each: self._addresses[each] for each in function.symbols}, self._profile.reached)
        verdict.record_coverage(*lines, self._settings.min_cover)
        return verdict

    def _obstacle(self, function: AssemblyFunction, evidence: Evidence) -> str:
        if self._differing.intersection(function.symbols):
            return "this Go assembles it into other code than gotool does, so it has not been guarded"
        if self._addresses[function.symbol] not in self._profile.reached:
            return "no test reaches it"
        callers = (each for each in self._package.functions if function.symbol in each.symbols[1:])
        if not evidence.calls and not any(callers):
            why = "none is direct" if function.convention else "it has no usable Go declaration"
            return f"its calls are not guarded, as {why}"
        return ""
