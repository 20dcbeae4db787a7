"""Checks several packages so that they share one set of objects.

A package is checked after those of the others that it imports, and they then see its own objects, not a copy from its
export data. Every other import is decoded once for them all.
"""

from __future__ import annotations

from gotool.packages.checking import Build, check_package
from gotool.source import SourceError
from gotool.syntax import header

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.packages.checked import CheckedPackage
    from gotool.packages.loader import Loader
    from gotool.packages.selection import SourcePackage
    from gotool.source import SourceFile
    from gotool.types.objects import Package


class _Member:
    """One of the packages being checked."""

    def __init__(self, build: Build) -> None:
        self.build = build
        self.importer = build.importer()
        self.needs: set[_Member] = set()  #: the members that it imports, directly or through other packages
        self.tests_need: set[_Member] = set()
        self.own: CheckedPackage | None = None
        #: Whether its test files are checked apart, because they import what has to come after the package.
        self.tests_apart = False


class Program:
    def __init__(self, loader: Loader, sources: list[SourcePackage], *, tests: bool, record: bool) -> None:
        self._loader = loader
        self._tests = tests
        self._record = record
        self._shared: dict[str, Package] = {}
        self._members = {source: member for source in sources if (member := self._admit(source))}
        self._importable = {
            source.folder.identity: member
            for source, member in self._members.items()
            if member.build.files and source.name != "main" and not source.location.named
        }
        #: The members whose objects could make an importer's verdict differ from what Go gives. They have errors, parts
        #: from C or the declarations of their test files, or they import such a member.
        self._misleading: set[_Member] = set()
        self._has_standard_members = any(source.module and source.module.in_goroot for source in self._members)
        homes = (member.build.workspace or source.main_module for source, member in self._members.items())
        # Modules that are in no workspace together may select different versions of one dependency.
        self._is_mixed = len({home and home.folder.key for home in homes}) > 1
        for member in self._members.values():
            member.needs = self._reached(member, member.build.files)
            member.tests_need = self._reached(member, member.build.own_tests)
        for member in self._in_order():
            self._check_own(member)

    def results(self, source: SourcePackage) -> list[CheckedPackage]:
        """As `check_package` gives them, and with the same verdicts."""
        member = self._members.get(source)
        if member is None or member.tests_apart:
            return check_package(self._loader, source, tests=self._tests, record=self._record)
        found = [each for each in (member.own, member.build.check_external(member.importer, member.own)) if each]
        if not self._tests and not self._is_mixed and member not in self._misleading:
            return found
        by_path = {each.package.path: each for each in found}
        verdicts = check_package(self._loader, source, tests=self._tests)
        for verdict in verdicts:
            if checked := by_path.get(verdict.package.path):
                checked.diagnostics, checked.undecided = verdict.diagnostics, verdict.undecided
        return [by_path.get(each.package.path, each) for each in verdicts]

    def _admit(self, source: SourcePackage) -> _Member | None:
        try:
            build = Build(self._loader, source, tests=self._tests, record=self._record, shared=self._shared)
        except SourceError:
            return None
        has_files = build.files or build.own_tests or build.external_tests
        return _Member(build) if has_files and not build.is_documentation else None

    def _reached(self, member: _Member, files: list[SourceFile]) -> set[_Member]:
        """The first members on each chain of imports from the files."""
        source = member.build.source
        graph = self._loader.exports(source).graph
        pending = [(path, source.folder) for file in files for _, path in header.imports(file.text)]
        seen, reached = set(), set()
        while pending:
            outline = graph.outline(*pending.pop())
            if outline and outline not in seen and (self._has_standard_members or not outline.is_standard):
                seen.add(outline)
                if outline.identity in self._importable:
                    reached.add(self._importable[outline.identity])
                else:
                    pending += [(path, outline.folder) for path in outline.imports]
        return reached - {member}

    def _in_order(self) -> Iterator[_Member]:
        """Each member after those that it needs. Go lets the tests of two packages import each other's package."""
        waiting = dict.fromkeys(self._members.values())
        while waiting:
            able = [each for each in waiting if waiting.keys().isdisjoint(each.needs)]
            ready = [each for each in able if waiting.keys().isdisjoint(each.tests_need)]
            if not ready:
                wanted = {other for each in waiting for other in each.needs | each.tests_need}
                ready = ([each for each in able if each in wanted] or list(waiting))[:1]
                ready[0].tests_apart = bool(ready[0].build.own_tests)
            for member in ready:
                del waiting[member]
                yield member

    def _check_own(self, member: _Member) -> None:
        build, source = member.build, member.build.source
        own = member.own = build.check_own(member.importer, [] if member.tests_apart else build.own_tests)
        if own and own.checker and self._importable.get(source.folder.identity) is member:
            self._shared[source.folder.identity] = own.package
        has_left_out_files = not source.context.cgo and source.cgo_files
        if not own or own.diagnostics or own.undecided or has_left_out_files or member.needs & self._misleading:
            self._misleading.add(member)
