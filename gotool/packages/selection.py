"""The files of one package, as a target sees them."""

from __future__ import annotations

import re
from functools import cached_property

from gotool.errors import Error
from gotool.packages.context import BuildContext
from gotool.packages.locations import ASSEMBLY, GO
from gotool.source import SourceError, SourceFile
from gotool.syntax import header

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.packages.locations import Location
    from gotool.packages.modules import Module
    from gotool.packages.toolchains import Toolchain

NEEDS_CGO = "needs cgo, which is off in this build"
_IGNORED = "documentation"  #: Go leaves out the files of a package of this name
_TEST = "_test.go"


class SourcePackage:
    """A package's source. Each attribute reads only the files that it needs, when it is first used."""

    def __init__(self, location: Location, context: BuildContext) -> None:
        self.location = location
        self.folder = location.folder
        self._given_context = context

    @cached_property
    def context(self) -> BuildContext:
        """With the release tags of the Go that would build the package."""
        given = self._given_context
        return given if given.release else given.for_release(self.toolchain.release)

    @cached_property
    def toolchain(self) -> Toolchain:
        from gotool.packages.toolchains import find_toolchain

        try:
            return find_toolchain(self.main_module)
        except Error:  # a malformed go.mod or go.work is reported by the work that needs it
            return find_toolchain(None)

    @cached_property
    def assembly_files(self) -> list[SourceFile]:
        return self._named(ASSEMBLY) or self._select(name for name in self._names if name.endswith(ASSEMBLY))

    @cached_property
    def go_files(self) -> list[SourceFile]:
        """The Go files of the build. That leaves out tests that were not named, and without cgo the files that import
        "C".
        """
        taken = self._named(GO) or filter(self.context.takes_source, self._go_candidates)
        usable = (each for each in taken if self.context.cgo or cgo_import(each) is None)
        return [each for each in usable if header.package_name(each.text) != _IGNORED]

    @cached_property
    def cgo_files(self) -> list[SourceFile]:
        """The files that are left out for lack of cgo: they import "C", or ask for the `cgo` tag."""
        if self.context.cgo:
            return []
        if GO in self.location.named:
            return [source for source in self._named(GO) if cgo_import(source) is not None]
        with_cgo = self.context.with_cgo()
        left_out = (source for source in self._go_candidates if source not in self.go_files)
        return [each for each in left_out if with_cgo.takes_source(each) and header.package_name(each.text) != _IGNORED]

    @cached_property
    def test_files(self) -> list[SourceFile]:
        """The test files, both of the package itself and of its external test package."""
        return [] if GO in self.location.named else self._select(name for name in self._names if name.endswith(_TEST))

    @cached_property
    def name(self) -> str:
        """The name in the package clause, or "" if there are no Go files."""
        return next(filter(None, (header.package_name(source.text) for source in self.go_files or self.cgo_files)), "")

    @cached_property
    def module(self) -> Module | None:
        from gotool.packages.modules import find_module

        return find_module(self.folder, main=self.location.main is None)

    @property
    def main_module(self) -> Module | None:
        """The module whose requirements decide what the imports mean."""
        return self.location.main or self.module

    @cached_property
    def import_path(self) -> str:
        """The package's import path. Outside any module that is its name, or "main" if it has none."""
        inside = self.module.import_path(self.folder) if self.module else ""
        return inside or self._clause_name() or "main"

    @property
    def link_path(self) -> str:
        """What Go passes to its assembler as `-p`: the import path, but "main" for a command."""
        return "main" if self._clause_name() == "main" else self.import_path

    def _clause_name(self) -> str:
        """Like `name`, but a fault elsewhere in the Go files does not matter, since assembling may need no more."""
        names = self.location.named.get(GO)
        for name in names or self.go_names:
            try:
                source = self.folder.source(name, errors="replace")
                found = header.package_name(source.text)
                if found not in ("", _IGNORED) and (names or self.context.takes_source(source)):
                    return found
            except (Error, OSError):
                continue
        return ""

    @property
    def imports(self) -> list[str]:
        return sorted({path for source in self.go_files for _, path in header.imports(source.text)})

    @cached_property
    def link_names(self) -> dict[str, str]:
        """Each name that has a `//go:linkname`, with the symbol that it stands for, or "" if the line names none."""
        texts = [source.text for source in self.go_files if "//go:linkname" in source.text]
        return dict(pair for text in texts for pair in re.findall(r"(?m)^//go:linkname +(\S+)(?: +(\S+))?", text))

    def explain_emptiness(self) -> str:
        """Why there are no `go_files`."""
        names = [name for name in self._names if name.endswith(GO)]
        if not names:
            return f"no Go files in {self.folder.path}"
        if all(name.endswith(_TEST) for name in names):
            return f"no non-test Go files in {self.folder.path} (--tests takes the others)"
        if self.cgo_files:
            return f"the package in {self.folder.path} {NEEDS_CGO}"
        return f"build constraints exclude all Go files in {self.folder.path} for {self.context}"

    @cached_property
    def go_names(self) -> list[str]:
        """The Go files that are in the build unless their contents say otherwise."""
        names = [name for name in self._names if name.endswith(GO) and not name.endswith(_TEST)]
        return [name for name in names if self.context.takes_name(name)]

    @cached_property
    def _names(self) -> list[str]:
        return self.folder.file_names()

    @cached_property
    def _go_candidates(self) -> list[SourceFile]:
        return self._read(self.go_names)

    def _named(self, kind: str) -> list[SourceFile]:
        return [self.folder.source(name) for name in self.location.named.get(kind, ())]

    def _select(self, names: Iterable[str]) -> list[SourceFile]:
        return list(filter(self.context.takes_source, self._read(filter(self.context.takes_name, names))))

    def _read(self, names: Iterable[str]) -> list[SourceFile]:
        sources = []
        for name in names:
            path, data = self.folder.path_of(name), self.folder.read(name)
            try:
                sources.append(SourceFile.decode(path, data))
            except SourceError:  # which does not matter in a file that is left out
                if self.context.takes_source(SourceFile(path, data[: 1 << 16].decode(errors="replace"))):
                    raise
        return sources

    def __repr__(self) -> str:
        return f"<SourcePackage {self.folder.path} for {self.context}>"


def cgo_import(source: SourceFile) -> int | None:
    """The offset of a file's `import "C"`."""
    if '"C"' not in source.text and "`C`" not in source.text:
        return None
    return next((offset for offset, path in header.imports(source.text) if path == "C"), None)


def assembly_architectures(
    location: Location, candidates: Iterable[str], goos: str = "linux", tags: str | Iterable[str] = ()
) -> list[str]:
    """The candidates for which the package has assembly, judging named files too by their names and constraints."""
    names = location.named.get(ASSEMBLY) or [name for name in location.folder.file_names() if name.endswith(ASSEMBLY)]
    packages = [SourcePackage(location, BuildContext(goos, goarch, tags)) for goarch in candidates]
    return [package.context.goarch for package in packages if package._select(names)]
