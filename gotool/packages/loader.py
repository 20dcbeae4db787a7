"""Connects packages to what they import."""

from __future__ import annotations

from gotool.checker import ImportFailure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.packages.context import BuildContext
    from gotool.packages.exports import Export, Exports, Importer
    from gotool.packages.library import Library
    from gotool.packages.selection import SourcePackage
    from gotool.types.objects import Package


class Loader:
    """Shares work between the packages of one run. It does not notice edits: make a new one after those."""

    def __init__(self, context: BuildContext) -> None:
        self.context = context
        self._libraries: dict[tuple[str, int | None], tuple[Library, dict[str, Export | str]]] = {}
        self._exports: dict[tuple[str, int | None], Exports] = {}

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

    def __init__(self, loader: Loader, package: SourcePackage, *, find_cycles: bool = False) -> None:
        self._loader = loader
        self._package = package
        self._find_cycles = find_cycles
        self._importer: Importer | None = None

    def __call__(self, path: str) -> Package:
        package = self._package
        if self._find_cycles and (route := self._loader.exports(package).graph.route_back(path, package.folder)):
            raise ImportFailure(f"import cycle not allowed: {' imports '.join([route[-1], *route])}")
        return self._ready()(path)

    def for_external_tests(self, tested: Package) -> Callable[[str], Package]:
        """An importer for the `_test` twin: there, every package sees the tested one with its test files."""
        importer = self._ready()
        importer.packages[tested.path] = tested
        return importer

    def _ready(self) -> Importer:
        if self._importer is None:
            from gotool.packages.exports import Importer

            self._importer = Importer(self._loader.exports(self._package), self._package.folder)
        return self._importer
