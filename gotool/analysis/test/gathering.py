"""Adds what a guarded run has shown of each function to a report, with what replays of its samples show."""

from __future__ import annotations

from contextlib import suppress

from gotool.analysis.findings import Acceptance
from gotool.analysis.test.replays import Replays
from gotool.analysis.test.reports import Evidence
from gotool.errors import Error
from gotool.runner.package import Package

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.findings import Finding
    from gotool.analysis.test.assembly import Assembly
    from gotool.analysis.test.directions import Forks
    from gotool.analysis.test.guards.doors import Doors, Guarded
    from gotool.analysis.test.linked import Linked
    from gotool.analysis.test.reports import Report


class Gatherer:
    def __init__(self, report: Report, packages: Sequence[Assembly], cpu: str | None) -> None:
        self._report, self._packages, self._cpu = report, packages, cpu
        self._loaded: dict[Assembly, Package | None] = {}

    def loaded(self, package: Assembly) -> Package | None:
        """The package in the runner, unless it is past one of the runner's limits."""
        if package not in self._loaded:
            try:
                self._loaded[package] = Package(package.build, self._cpu)
            except Error:
                self._loaded[package] = None
        return self._loaded[package]

    def prepare(self, package: Assembly) -> None:
        """Load the functions for their replays, with the variables that they use."""
        if loaded := self.loaded(package):
            for function in (each for each in package.functions if each.convention and not each.hints.skip):
                with suppress(Error):
                    loaded.function(function.symbol.name)

    def gather(self, linked: Linked, doors: Doors) -> None:
        for package in self._packages:
            for index, symbol in enumerate(package.symbols):
                if symbol in linked.differing:
                    self._report.differing.add((package.folder, index))
                elif symbol in linked.entries:
                    offsets = linked.offsets_in(symbol, linked.machine.cpu.reached)
                    self._report.reached.setdefault((package.folder, index), set()).update(offsets)
        for guarded in doors.all:
            self._gather_calls(guarded, *doors.shortcut_counts(guarded))

    def gather_directions(self, forks: Forks) -> None:
        keys = {symbol: (each.folder, index) for each in self._packages for index, symbol in enumerate(each.symbols)}
        for symbol, offset, is_taken in forks.directions():
            self._report.directions.setdefault(keys[symbol], set()).add((offset, is_taken))

    def _gather_calls(self, guarded: Guarded, by_shortcut: int, left_by_shortcut: int) -> None:
        evidence = self._report.evidence.setdefault(guarded.function.key, Evidence())
        evidence.calls += guarded.calls + by_shortcut
        evidence.unguarded += guarded.unguarded
        # A shortcut does not say which buffers it has left in place. They are likely those that Python has.
        buffers = {each.name: each for each in guarded.function.buffers}
        for name in guarded.unguarded or ["a buffer"]:
            evidence.unguarded[name] += (
                by_shortcut if name in buffers and not buffers[name].has_extent else left_by_shortcut
            )
        for found in _most_exact([*guarded.findings.values(), *self._replay(guarded, evidence)], guarded):
            self.add(guarded, found)

    def add(self, guarded: Guarded, found: Finding) -> None:
        if found.code in guarded.function.hints.ignored:
            found.accepted = Acceptance.IGNORE
        self._report.evidence[guarded.function.key].findings.append(found)

    def _replay(self, guarded: Guarded, evidence: Evidence) -> list[Finding]:
        if not (guarded.samples and (package := self.loaded(guarded.function.package))):
            return []
        try:
            replays = Replays(guarded.function, package, self._cpu)
        except Error:  # The runner cannot take its signature.
            return []
        found = replays.check(guarded.samples)
        evidence.replays += replays.count
        return found


def _most_exact(findings: list[Finding], guarded: Guarded) -> list[Finding]:
    """One finding for each code and line. One that names only the function gives way to one at an instruction."""
    start = guarded.function.symbol.origin
    exact = {each.code for each in findings if each.origin is not start}
    distinct = {
        (each.code, each.line): each
        for each in reversed(findings)
        if each.origin is not start or each.code not in exact
    }
    return list(distinct.values())[::-1]
