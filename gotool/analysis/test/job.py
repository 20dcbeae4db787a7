"""Builds one package's tests for one target, and has them run."""

from __future__ import annotations

import time
from functools import cached_property

from gotool.analysis.codes import tests
from gotool.analysis.test.building import BuildFailure, build_tests
from gotool.analysis.test.reports import Ending, Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.test.plan import Plan
    from gotool.analysis.test.runs import Echo
    from gotool.analysis.test.session import Session
    from gotool.asm.package import AssemblyPackage


class Job:
    def __init__(self, plan: Plan, arch: str, build: AssemblyPackage, program: str, echo: Echo | None) -> None:
        """`program` is the path for the test program. `echo` gets each line that it prints."""
        self._echo = echo
        self._plan, self._arch, self._source, self._program = plan, arch, build.source, program
        self._overlay = {path: text for each in plan.extents(arch).values() for path, text in each.overlay.items()}
        self._report = Report(build.source.import_path, build.source.folder.path, arch)

    @cached_property
    def _session(self) -> Session:
        from gotool.analysis.test.session import Session

        return Session(self._plan, self._source, self._report, self._build_without_notes, self._echo)

    def run(self) -> Report:
        try:
            if self._build():
                self._report.program, started = self._program, time.monotonic()
                self._session.run()
                self._report.seconds = time.monotonic() - started
        except BuildFailure as failure:
            self._report.output = str(failure)
            self._session.conclude(Ending.FAILED, tests.TEST_FAILED, "the tests do not build")
        return self._report

    def _build(self) -> bool:
        """Build the tests, and return whether there are any. The assembling and the imports are done while Go works."""
        flags, folder = self._plan.settings.go_flags.building, self._source.folder.path
        try:
            return build_tests(folder, self._arch, flags, self._overlay, self._program, self._prepare)
        except BuildFailure:  # The notes may be to blame, as where the package has one of their names.
            if not self._overlay:
                raise
            self._overlay = {}
            return self._build()

    def _prepare(self) -> None:
        self._session.prepare(self._program)
        _ = self._plan.untested_files

    def _build_without_notes(self) -> None:
        if self._overlay:
            self._overlay = {}
            self._build()
