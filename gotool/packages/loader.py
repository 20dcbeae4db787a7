"""Connects packages to what they import."""

from __future__ import annotations

from functools import cached_property

from gotool.checker import ImportFailure
from gotool.packages.failures import BrokenImport, Consequence
from gotool.source import Diagnostic
from gotool.syntax import header

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.context import BuildContext
    from gotool.packages.exports import Export, Exports, Importer
    from gotool.packages.library import Library
    from gotool.packages.selection import SourcePackage
    from gotool.source import FileSet, SourceFile
    from gotool.types.objects import Package


class Loader:
    """Shares work between the packages of one run. It does not notice edits: make a new one after those."""

    def __init__(self, context: BuildContext, fileset: FileSet | None = None) -> None:
        self.context = context
        self.fileset = fileset  #: for all the packages that are checked; with none, each has its own and can be freed
        self._libraries: dict[tuple[str, int | None], tuple[Library, dict[str, Export | ImportFailure]]] = {}
        self._exports: dict[tuple[str, int | None], Exports] = {}

    @cached_property
    def with_cgo(self) -> Loader:
        return Loader(self.context.with_cgo(), self.fileset)

    def exports(self, package: SourcePackage) -> Exports:
        """All that a package can import."""
        from gotool.packages.exports import Exports
        from gotool.packages.library import Library
        from gotool.packages.resolver import Resolver

        module, release = package.main_module, package.context.release
        key = module.folder.key if module else "", release
        if key not in self._exports:
            context = self.context.for_release(release) if release else self.context
            fresh = Library(context, package.toolchain)
            library_key = fresh.source.key if fresh.source else "", release
            library, standard = self._libraries.setdefault(library_key, (fresh, {}))
            self._exports[key] = Exports(Resolver(module, library), standard)
        return self._exports[key]


class PackageImporter:
    """The importer for one package. It loads nothing, not even its own code, until something is imported."""

    def __init__(
        self,
        loader: Loader,
        package: SourcePackage,
        *,
        find_cycles: bool = False,
        shared: dict[str, Package] | None = None,
    ) -> None:
        """`shared` is as for `Importer`."""
        self._loader = loader
        self._package = package
        self._find_cycles = find_cycles
        self._shared = shared
        self._is_checked = False
        self._importer: Importer | None = None

    def __call__(self, path: str) -> Package:
        if self._find_cycles and (cycle := self._cycle(path)):
            raise ImportFailure(f"import cycle not allowed: {' imports '.join([cycle[-1], *cycle])}")
        return self._ready()(path)

    def provide(self, checked: Package) -> None:
        """Hand over the package once it is checked. From now on an import of it gives this, and so is no cycle."""
        self._ready().packages[checked.path] = checked
        self._is_checked = True

    @property
    def failures(self) -> dict[str, ImportFailure]:
        return self._importer.failures if self._importer else {}

    def digests(self) -> dict[str, bytes | None]:
        """The digest of each import that has been consulted so far, in the order of loading."""
        return {path: self._digest(path) for path in self._importer.asked} if self._importer else {}

    def still_gives(self, digests: dict[str, bytes | None]) -> bool:
        """Whether the imports are the same as when `digests` was asked."""
        return all(self._digest(path) == expected for path, expected in digests.items())

    def _digest(self, path: str) -> bytes | None:
        return self._loader.exports(self._package).digest_of(path, self._package.folder)

    def opaque_uses(self) -> dict[str, list[str]]:
        return self._importer.opaque_uses() if self._importer else {}

    def broken_dependencies(self, files: list[SourceFile]) -> list[Diagnostic]:
        """An error for each import that succeeded, but that leads to one that fails. Go builds no such package."""
        if self._importer is None:
            return []
        exports, found = self._loader.exports(self._package), dict[str, Diagnostic]()
        for file in files:
            for offset, path in header.imports(file.text):
                is_open = path not in found and path not in self.failures and path != "unsafe"
                if is_open and (fault := exports.fault_below(path, self._package.folder)):
                    cause = BrokenImport(fault)
                    error = Diagnostic(file.position(offset), f"could not import {path} ({cause})")
                    found[path] = Consequence(error, cause.causes)
        return list(found.values())

    def _cycle(self, path: str) -> list[str]:
        graph, folder = self._loader.exports(self._package).graph, self._package.folder
        may_lead_back = self._is_checked or self._package.location.named
        return ([] if may_lead_back else graph.route_back(path, folder)) or graph.cycle_below(path, folder)

    def _ready(self) -> Importer:
        if self._importer is None:
            from gotool.packages.exports import Importer

            self._importer = Importer(self._loader.exports(self._package), self._package.folder, self._shared)
        return self._importer
