"""Which package imports which. It takes only the heads of files, and no checking."""

from __future__ import annotations

from gotool import cache
from gotool.errors import Error
from gotool.packages.export.reader import decode_outline
from gotool.packages.folders import memory_folder
from gotool.packages.locations import Location
from gotool.packages.selection import SourcePackage
from gotool.packages.stamps import cache_key
from gotool.types.objects import Package
from gotool.types.universe import UNIVERSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.folders import Folder
    from gotool.packages.resolver import Resolver


class Outline:
    """A package's name, and the paths that it imports."""

    __slots__ = ("folder", "imports", "name", "path", "shipped")

    def __init__(self, path: str, folder: Folder | None, name: str, imports: list[str]) -> None:
        self.path = path
        self.shipped = folder is None
        self.folder = folder or memory_folder({})
        self.name = name
        self.imports = imports


class ImportGraph:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._edges: dict[tuple[str, str], Outline | None] = {}
        self._outlines: dict[str, Outline] = {}

    def outline(self, path: str, importer: Folder) -> Outline | None:
        """None for a package that cannot be found or read: importing it is what reports that."""
        edge = path, importer.key
        if edge not in self._edges:
            try:
                path, folder = self._resolver.find(path, importer)
                if path not in self._outlines:
                    self._outlines[path] = Outline(path, folder, *self._read(path, folder))
                self._edges[edge] = self._outlines[path]
            except (Error, OSError):
                self._edges[edge] = None
        return self._edges[edge]

    def _read(self, path: str, folder: Folder | None) -> tuple[str, list[str]]:
        library = self._resolver.library
        if folder is None:
            return decode_outline(library.shipped.read(path), path)
        package = SourcePackage(Location(folder), library.context)
        name, key = cache_key(package)
        match cache.load("outlines", name, key):
            case str(package_name), list(imports) if all(isinstance(each, str) for each in imports):
                return package_name, imports
        outline = package.name, package.imports
        cache.store("outlines", name, key, outline)
        return outline

    def route_back(self, path: str, start: Folder) -> list[str]:
        """The chain of imports by which `path`, imported from `start`, leads back there. Empty if it does not.

        Only the user's own packages are followed, since published ones were built without them.
        """
        pending = [([path], start)]
        seen = set()
        while pending:
            chain, importer = pending.pop()
            outline = self.outline(chain[-1], importer) if self._resolver.is_local(chain[-1], importer) else None
            if outline and outline.folder.key == start.key:
                return chain
            if outline and outline not in seen:
                seen.add(outline)
                pending += [([*chain, each], outline.folder) for each in outline.imports]
        return []


class LinkedPackage(Package):
    """An imported package that finds its own imports when asked, which messages do to tell two `sync`s apart.

    Those have a path, a name and imports, but no objects.
    """

    __slots__ = ("_graph", "_importer", "_imports")

    def __init__(self, path: str, graph: ImportGraph, importer: Folder, name: str = "") -> None:
        super().__init__(path, name, UNIVERSE)
        self._imports: list[Package] = []
        self._graph = graph
        self._importer = importer

    @property
    def imports(self) -> list[Package]:
        if not self._imports and (own := self._graph.outline(self.path, self._importer)):
            outlines = filter(None, (self._graph.outline(path, own.folder) for path in own.imports))
            self._imports = [LinkedPackage(each.path, self._graph, own.folder, each.name) for each in outlines]
        return self._imports

    @imports.setter
    def imports(self, imports: list[Package]) -> None:
        self._imports = imports
