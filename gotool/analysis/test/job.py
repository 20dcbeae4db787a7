"""Builds and runs one package's tests for one target, and says what that has shown."""

from __future__ import annotations

import re
import time
from collections import Counter
from enum import StrEnum

from gotool.analysis.codes import Level, dynamic, tests
from gotool.analysis.findings import Acceptance, finding_at
from gotool.analysis.test.building import BuildFailure, build_tests
from gotool.analysis.test.guards.supervisor import Guards
from gotool.analysis.test.observer import Observer
from gotool.analysis.test.runs import Run
from gotool.errors import Error
from gotool.link.executable import Executable
from gotool.process.process import Unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.codes import Code
    from gotool.analysis.findings import Finding
    from gotool.analysis.test.assembly import Assembly
    from gotool.analysis.test.guards.doors import Guarded
    from gotool.analysis.test.plan import Plan
    from gotool.asm.package import AssemblyPackage
    from gotool.runner.package import Package

    #: Stands for a function: its package's folder, and its index there.
    Key = tuple[str, int]

_MOST_RESTARTS = 20


class Ending(StrEnum):
    """How a package's tests have ended, as their line of output starts."""

    PASSED = "ok"
    FAILED = "FAIL"
    UNDECIDED = "?"


class Evidence:
    """What the runs have shown of one function."""

    def __init__(self) -> None:
        self.calls = 0
        self.unguarded: Counter[str] = Counter()  #: The calls in which each pointer was left as it was.
        self.replays = 0
        self.findings: list[Finding] = []

    def update(self, other: Evidence) -> None:
        self.calls += other.calls
        self.unguarded += other.unguarded
        self.replays += other.replays
        self.findings += other.findings


class Report:
    """What one job has shown, as plain data."""

    def __init__(self, package: str, folder: str, target: str) -> None:
        self.package, self.folder, self.target = package, folder, target
        self.ending = Ending.PASSED
        self.output = ""
        self.seconds = 0.0
        self.findings: list[Finding] = []  #: Those that are about the tests, and no function.
        self.evidence: dict[Key, Evidence] = {}
        self.reached: dict[Key, set[int]] = {}  #: The offsets in each function of the instructions that ran.
        self.differing: set[Key] = set()  #: The functions that Go has assembled into other code.
        self.program = ""  #: The path of the test program, for as long as the command runs.
        self.skipped: list[str] = []  #: The tests that need what the process lacks.

    def as_dict(self) -> dict[str, object]:
        status = self.ending.name.lower()
        return {"package": self.package, "target": self.target, "status": status, "output": self.output}


class Job:
    def __init__(self, plan: Plan, arch: str, build: AssemblyPackage, program: str) -> None:
        self._plan, self._arch, self._source, self._program = plan, arch, build.source, program
        self._flags, self._cpu = plan.settings.go_flags, plan.cpus.get(arch)
        self._packages = plan.assembly(arch)
        self._loaded: dict[Assembly, Package] = {}
        self.report = Report(build.source.import_path, build.source.folder.path, arch)

    def run(self) -> Report:
        report = self.report
        try:
            if self._build(with_notes=True):
                started = time.monotonic()
                self._test()
                report.seconds = time.monotonic() - started
        except BuildFailure as failure:
            report.output = str(failure)
            self._conclude(Ending.FAILED, tests.TEST_FAILED, "the tests do not build")
        except Unsupported as error:
            self._conclude(Ending.UNDECIDED, tests.TEST_UNDECIDED, str(error))
        return report

    def _build(self, with_notes: bool) -> bool:
        """A package whose notes do not compile, as where `len` is a variable, is built without them."""
        overlay = {path: text for each in self._packages for path, text in each.extents.overlay.items() if with_notes}
        self._has_notes = bool(overlay)
        try:
            has_tests = build_tests(self._source.folder.path, self._arch, self._flags.building, overlay, self._program)
        except BuildFailure:
            if not overlay:
                raise
            return self._build(with_notes=False)
        if has_tests:
            self._executable, self.report.program = Executable(self._program), self._program
        return has_tests

    def _new_run(self) -> Run:
        arguments = self._flags.arguments(self.report.skipped)
        return Run(self._executable, self._cpu, self._source.folder.path, arguments, self._packages)

    def _run_guarded(self, moves: bool = True) -> tuple[Run, Guards]:
        run = self._new_run()
        functions = [each for package in self._packages for each in package.functions if each.convention]
        guards = Guards(run.process, run.linked, [each for each in functions if not each.hints.skip], moves)
        run.process.supervisor = guards
        run.machine.cpu.record(run.linked.addresses)
        try:
            run.process.run()
        finally:
            run.machine.cpu.save_cache()
            if moves:
                self.report.output += run.text
                self._gather(run, guards)
        return run, guards

    def _test(self) -> None:
        for _ in range(_MOST_RESTARTS):
            run, guards = self._run_guarded()
            if run.process.status == 0:
                return
            if not self._excuse(run, guards):
                self._explain_failure(run, guards)
                return
            if run.process.status == 1:  # It has run all the other tests. After a panic, it has not.
                return

    def _excuse(self, run: Run, observer: Observer) -> bool:
        """Whether every test that has failed has been refused the network or a process."""
        failed = run.failed_tests or [observer.latest_test]
        if not all(name in observer.refusals and name not in self.report.skipped for name in failed):
            return False
        for name in failed:
            text = f"{name or 'the test program'} needs {observer.refusals[name]}, which it cannot have here"
            self._conclude(Ending.UNDECIDED, tests.TEST_UNDECIDED, text, name)
        self.report.skipped += failed
        return True

    def _explain_failure(self, run: Run, guards: Guards) -> None:
        """The guards must not be blamed on the tests, so those run again without them."""
        if guards.is_stuck:
            self.report.ending = Ending.FAILED
            return
        if self._has_notes:
            self._build(with_notes=False)
        plain = self._new_run()
        plain.process.supervisor = observer = Observer(plain.linked)
        if plain.process.run() != 0:
            self.report.output = plain.text
            for name in guards.signalled.keys() & (plain.failed_tests or [observer.latest_test]):
                self._add(*guards.signalled[name])
            self._fail(plain, observer)
        elif any(each.level is Level.ERROR for evidence in self.report.evidence.values() for each in evidence.findings):
            self.report.ending = Ending.FAILED
        else:
            self._blame_guards(run.failed_tests or [guards.latest_test])

    def _fail(self, run: Run, observer: Observer) -> None:
        for name in run.failed_tests or [observer.latest_test]:
            if name in observer.refusals:
                text = f"{name or 'the test program'} needs {observer.refusals[name]}, which it cannot have here"
                self._conclude(Ending.UNDECIDED, tests.TEST_UNDECIDED, text, name)
            else:
                how = "waits for ever" if run.process.status is None else "fails"
                self._conclude(Ending.FAILED, tests.TEST_FAILED, f"{name or 'the test program'} {how}", name)

    def _blame_guards(self, failed: list[str]) -> None:
        name = failed[0]
        if self._run_guarded(moves=False)[0].process.status == 0:
            text = f"{name or 'the test program'} passes, but not with the assembly's buffers moved to the guards"
            self._conclude(Ending.UNDECIDED, tests.TEST_UNDECIDED, text, name)
        else:
            text = f"{name or 'the test program'} fails when the assembly finds junk in what its caller does not set"
            self._conclude(Ending.FAILED, dynamic.UNINITIALISED, text, name)

    def _conclude(self, ending: Ending, code: Code, text: str, test: str = "") -> None:
        """Add a finding at a test, or else at the start of the first file of tests."""
        if self.report.ending is not Ending.FAILED:
            self.report.ending = ending
        files = self._source.test_files
        places = ((file, re.search(rf"^func {re.escape(test)}\(", file.text, re.MULTILINE)) for file in files)
        position = next((file.position(match.start()) for file, match in places if match), files[0].position(0))
        self.report.findings.append(finding_at(position, code, text, [f"on {self._arch}"], test))

    def _gather(self, run: Run, guards: Guards) -> None:
        for package in self._packages:
            for index, symbol in enumerate(package.symbols):
                if symbol in run.linked.differing:
                    self.report.differing.add((package.folder, index))
                elif symbol in run.linked.entries:
                    offsets = run.linked.offsets_in(symbol, run.machine.cpu.reached)
                    self.report.reached.setdefault((package.folder, index), set()).update(offsets)
        for guarded in guards.doors.all:
            evidence = self.report.evidence.setdefault(guarded.function.key, Evidence())
            calls, by_shortcut = guards.doors.calls_of(guarded)
            evidence.calls += calls
            evidence.unguarded += guarded.unguarded
            if guarded.shortcut:
                left = (each.name for each in guarded.function.buffers if each not in guarded.shortcut.buffers)
                evidence.unguarded.update({name: by_shortcut for name in left if name in guarded.unguarded})
            for found in _most_exact([*guarded.findings.values(), *self._replay(guarded, evidence)], guarded):
                self._add(guarded, found)

    def _add(self, guarded: Guarded, found: Finding) -> None:
        if found.code in guarded.function.hints.ignored:
            found.accepted = Acceptance.IGNORE
        self.report.evidence[guarded.function.key].findings.append(found)

    def _replay(self, guarded: Guarded, evidence: Evidence) -> list[Finding]:
        from gotool.analysis.test.replays import Replays
        from gotool.runner.package import Package

        function, package = guarded.function, guarded.function.package
        if not guarded.samples:
            return []
        try:
            if package not in self._loaded:
                self._loaded[package] = Package(package.build, self._cpu)
            replays = Replays(function, self._loaded[package], self._cpu)
        except Error:  # The runner has limits that Go's linker has not.
            return []
        found = replays.check(guarded.samples)
        evidence.replays += replays.count
        return found


def _most_exact(findings: list[Finding], guarded: Guarded) -> list[Finding]:
    """One for each code and line. One that names only the function gives way to one that names an instruction."""
    start = guarded.function.symbol.origin
    exact = {each.code for each in findings if each.origin is not start}
    distinct = {
        (each.code, each.line): each
        for each in reversed(findings)
        if each.origin is not start or each.code not in exact
    }
    return list(distinct.values())[::-1]
