"""Runs a test program under the guards and, if it fails, finds out what is to blame."""

from __future__ import annotations

import re

from gotool.analysis.codes import Level, dynamic, tests
from gotool.analysis.findings import finding_at
from gotool.analysis.test.directions import Forks
from gotool.analysis.test.gathering import Gatherer
from gotool.analysis.test.guards.addresses import FORKS
from gotool.analysis.test.guards.supervisor import Guards
from gotool.analysis.test.observer import Observer
from gotool.analysis.test.reports import Ending
from gotool.analysis.test.runs import Run
from gotool.link.executable import Executable
from gotool.process.machine import cpu_for
from gotool.process.process import Unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.analysis.codes import Code
    from gotool.analysis.test.plan import Plan
    from gotool.analysis.test.reports import Report
    from gotool.analysis.test.runs import Echo
    from gotool.emu.cpu import Cpu
    from gotool.packages.selection import SourcePackage

_MOST_RESTARTS = 20


class Session:
    def __init__(
        self,
        plan: Plan,
        source: SourcePackage,
        report: Report,
        build_without_notes: Callable[[], None],
        echo: Echo | None,
    ) -> None:
        self._source, self._report, self._build_without_notes = source, report, build_without_notes
        self._flags, self._cpu = plan.settings.go_flags, plan.cpus.get(report.target)
        self._packages = plan.assembly(report.target)
        self._echo = echo
        self._wants_directions = plan.settings.cover
        self._gatherer = Gatherer(report, self._packages, self._cpu)
        self._ready: Cpu | None = None

    def prepare(self, program: str) -> None:
        """Do what does not need the program yet, for the package whose functions the tests are likeliest to call."""
        self._ready = cpu_for(self._report.target, program)
        for package in self._packages:
            if package.folder == self._report.folder:
                for function in package.functions:
                    function.work_out()
                self._gatherer.prepare(package)

    def run(self) -> None:
        try:
            self._test()
        except Unsupported as error:
            self.conclude(Ending.UNDECIDED, tests.TEST_UNDECIDED, str(error))

    def _new_run(self, **flags: str) -> Run:
        arguments = self._flags.arguments(self._report.skipped, **flags)
        executable, ready, self._ready = Executable(self._report.program), self._ready, None
        return Run(executable, self._cpu, self._source.folder.path, arguments, self._packages, ready=ready)

    def _run_guarded(self, moves: bool = True) -> tuple[Run, Guards]:
        run = self._new_run()
        run.echo = self._echo if moves else None
        functions = [each for package in self._packages for each in package.functions if each.convention]
        guards = Guards(run.process, run.linked, [each for each in functions if not each.hints.skip], moves)
        run.process.supervisor = guards
        forks = Forks(run.linked) if self._wants_directions else None
        run.machine.cpu.record(range(FORKS, run.linked.addresses.stop) if forks else run.linked.addresses)
        try:
            run.process.run()
        finally:
            run.machine.cpu.save_cache()
            if moves:
                run.flush()
                self._report.output += run.text
                self._gatherer.gather(run.linked, guards.doors)
                if forks:
                    self._gatherer.gather_directions(forks)
        return run, guards

    def _test(self) -> None:
        for _ in range(_MOST_RESTARTS):
            run, guards = self._run_guarded()
            if run.process.status == 0:
                return
            if not self._skip_refused_tests(run, guards):
                self._explain_failure(run, guards)
                return
            if run.process.status == 1:  # It has run all the other tests. After a panic, it has not.
                return

    def _skip_refused_tests(self, run: Run, observer: Observer) -> bool:
        """If every failed test was refused the network or a process, leave those out from now on, and say so."""
        failed = run.failed_tests or [observer.latest_test]
        if not all(name in observer.refusals and name not in self._report.skipped for name in failed):
            return False
        self._fail(run, observer)
        self._report.skipped += failed
        return True

    def _explain_failure(self, run: Run, guards: Guards) -> None:
        """Find out whether the tests or the guards are to blame, by running the tests again without guards."""
        if guards.is_stuck:
            self._report.ending = Ending.FAILED
            return
        self._build_without_notes()
        plain, observer = self._run_failed_alone(run) or self._run_plainly()
        if plain.process.status != 0:
            if plain.failed_tests != run.failed_tests or plain.process.status != run.process.status:
                self._report.output = plain.text
                if self._echo:
                    for line in ("without the guards:", *plain.text.splitlines()):
                        self._echo(line)
            for name in guards.signalled.keys() & (plain.failed_tests or [observer.latest_test]):
                self._gatherer.add(*guards.signalled[name])
            self._fail(plain, observer)
        elif any(
            each.level is Level.ERROR for evidence in self._report.evidence.values() for each in evidence.findings
        ):
            self._report.ending = Ending.FAILED
        else:
            self._blame_guards(run.failed_tests or [guards.latest_test])

    def _run_plainly(self, **flags: str) -> tuple[Run, Observer]:
        plain = self._new_run(**flags)
        plain.process.supervisor = observer = Observer(plain.linked)
        plain.process.run()
        return plain, observer

    def _run_failed_alone(self, run: Run) -> tuple[Run, Observer] | None:
        """A run of just the failed tests, without guards, if they all fail then too. That spares the other tests."""
        if run.process.status != 1 or not run.failed_tests or "/" in self._flags.testing.get("run", ""):
            return None
        plain, observer = self._run_plainly(run="|".join(f"^{re.escape(name)}$" for name in run.failed_tests))
        return (plain, observer) if (plain.process.status, plain.failed_tests) == (1, run.failed_tests) else None

    def _fail(self, run: Run, observer: Observer) -> None:
        for name in run.failed_tests or [observer.latest_test]:
            if name in observer.refusals:
                text = f"{name or 'the test program'} needs {observer.refusals[name]}, which it cannot have here"
                self.conclude(Ending.UNDECIDED, tests.TEST_UNDECIDED, text, name)
            else:
                how = "waits for ever" if run.process.status is None else "fails"
                self.conclude(Ending.FAILED, tests.TEST_FAILED, f"{name or 'the test program'} {how}", name)

    def _blame_guards(self, failed: list[str]) -> None:
        name = failed[0]
        if self._run_guarded(moves=False)[0].process.status == 0:
            text = f"{name or 'the test program'} passes, but not with the assembly's buffers moved to the guards"
            self.conclude(Ending.UNDECIDED, tests.TEST_UNDECIDED, text, name)
        else:
            text = f"{name or 'the test program'} fails when the assembly finds junk in what its caller does not set"
            self.conclude(Ending.FAILED, dynamic.UNINITIALISED, text, name)

    def conclude(self, ending: Ending, code: Code, text: str, test: str = "") -> None:
        """Add a finding at a test, or else at the start of the first file of tests."""
        if self._report.ending is not Ending.FAILED:
            self._report.ending = ending
        files = self._source.test_files
        places = ((file, re.search(rf"^func {re.escape(test)}\(", file.text, re.MULTILINE)) for file in files)
        position = next((file.position(match.start()) for file, match in places if match), files[0].position(0))
        self._report.findings.append(finding_at(position, code, text, [f"on {self._report.target}"], test))
