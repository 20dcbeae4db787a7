"""Which packages are tested on which targets."""

from __future__ import annotations

import os
from functools import cached_property

from gotool.analysis.codes import undecided
from gotool.analysis.findings import finding_at
from gotool.analysis.test.extents import Extents
from gotool.arch import TARGETS, backend
from gotool.asm.package import AssemblyPackage, chosen_target
from gotool.errors import UsageError
from gotool.packages.folders import DiskFolder
from gotool.packages.locations import GO, Location, find_locations
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.findings import Finding
    from gotool.analysis.test.assembly import Assembly
    from gotool.analysis.test.settings import Settings
    from gotool.source import Diagnostic


class Plan:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        locations = [_whole_package(each) for each in find_locations(settings.paths, GO)]
        chosen = chosen_target(settings.arch)
        builds = {
            arch: [AssemblyPackage(each, arch, tags=settings.tags, goos="linux") for each in locations]
            for arch in ([chosen] if chosen else TARGETS)
        }
        self._candidates = list(zip(locations, zip(*builds.values(), strict=True), strict=True))
        #: By target, every package. A target for which none has assembly is here only if the user has named it.
        self.builds = {arch: all for arch, all in builds.items() if chosen or any(b.source.assembly_files for b in all)}
        if not self.builds:
            raise UsageError(f"{' '.join(settings.paths)}: no assembly for {', '.join(TARGETS)}; --arch runs the tests")
        self.cpus = self._cpus()
        self.problems: list[Diagnostic] = []  #: Why some packages do not assemble.
        self._extents: dict[str, dict[AssemblyPackage, Extents]] = {}
        self._assembly: dict[str, list[Assembly]] = {}

    def _cpus(self) -> dict[str, str]:
        chosen: dict[str, str] = {}
        for name in self.settings.cpu.split(",") if self.settings.cpu else ():
            if not (targets := {arch: key for arch in self.builds if (key := backend(arch).cpu_named(name))}):
                known = dict.fromkeys(known for arch in self.builds for known in backend(arch).cpus)
                raise UsageError(f"unknown CPU {name!r}: choose from {', '.join(known)}")
            chosen |= targets
        return chosen

    @property
    def runs(self) -> list[tuple[str, AssemblyPackage]]:
        """Each target, with each package that has tests for it."""
        return [(arch, build) for arch, builds in self.builds.items() for build in builds if build.source.test_files]

    @cached_property
    def untested_files(self) -> list[Finding]:
        return list(self._untested_files())

    def _untested_files(self) -> Iterator[Finding]:
        """A finding for each assembly file that only another system, level or set of tags would build."""
        from gotool.analysis.builds import Builds

        for location, builds in self._candidates:
            taken = {file.name for build in builds for file in build.source.assembly_files}
            finder = Builds(location, self.settings.tags)
            for other in (other for build in builds for other in finder.of(build.backend.arch) if other.variant):
                for file in other.source.assembly_files:
                    if file.name not in taken:
                        text = f"only the build for {other.variant} has this file, and the tests are not built so"
                        yield finding_at(file.position(0), undecided.NOT_CHECKED, text)

    def extents(self, arch: str) -> dict[AssemblyPackage, Extents]:
        """The extents of each package that has assembly."""
        if arch not in self._extents:
            self._extents[arch] = {
                each: Extents(each.source) for each in self.builds[arch] if each.source.assembly_files
            }
        return self._extents[arch]

    def assembly(self, arch: str) -> list[Assembly]:
        """The assembly of every package, since the tests of one may well call another's."""
        from gotool.analysis.test.assembly import Assembly

        if arch not in self._assembly:
            self._assembly[arch] = []
            for build, extents in self.extents(arch).items():
                try:
                    self._assembly[arch].append(Assembly(build, extents, self.settings.tags, self.settings.hints))
                except SourceError as error:
                    self.problems += error.diagnostics
        return self._assembly[arch]


def _whole_package(location: Location) -> Location:
    """Go builds tests from a folder, whichever of its files were named."""
    if not isinstance(location.folder, DiskFolder) or not os.path.isdir(location.folder.path):
        raise UsageError(f"{location.folder.path}: Go builds tests only from a folder on disk")
    whole = Location(location.folder, matched=location.matched)
    whole.main = location.main
    return whole
