"""Which package imports which. It takes only the heads of files, and no checking."""

from __future__ import annotations

from functools import cached_property

from gotool import cache
from gotool.errors import Error
from gotool.packages.export.reader import decode_outline
from gotool.packages.failures import C
from gotool.packages.folders import memory_folder
from gotool.packages.locations import Location
from gotool.packages.selection import SourcePackage
from gotool.packages.stamps import cache_key
from gotool.types.objects import Package
from gotool.types.universe import UNIVERSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.packages.folders import Folder
    from gotool.packages.resolver import Resolver


class Outline:
    """A package's name, and the paths that it imports."""

    def __init__(self, path: str, folder: Folder | None, name: str, imports: list[str], is_standard: bool) -> None:
        self.path = path
        self.shipped = folder is None
        self.folder = folder or memory_folder({})
        self.name = name
        self.imports = imports
        self.is_standard = is_standard

    @cached_property
    def identity(self) -> str:
        """What is equal for one package, whichever module imports it."""
        return self.path if self.shipped else self.folder.identity


class ImportGraph:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._edges: dict[tuple[str, str], Outline | None] = {}
        self._outlines: dict[str, Outline] = {}
        self._cycles: dict[Outline, list[str]] = {}  #: one that each package leads to, or none
        self._unusable: dict[Outline, tuple[Outline, str] | None] = {}

    def outline(self, path: str, importer: Folder) -> Outline | None:
        """The outline of an imported package. None if it cannot be found or read, which importing it reports."""
        edge = path, importer.key
        if edge not in self._edges:
            try:
                is_standard = self._resolver.library.own_path(path, importer) is not None
                path, folder = self._resolver.find(path, importer)
                if path not in self._outlines:
                    self._outlines[path] = Outline(path, folder, *self._read(path, folder), is_standard)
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
        """The chain of imports by which `path`, imported from `start`, leads back there. Empty if it does not."""
        pending = [([path], start)]
        seen = set()
        home = start.identity if self._local(path, start) else ""
        while pending:
            chain, importer = pending.pop()
            outline = self._local(chain[-1], importer)
            if outline and outline.identity == home:
                return chain
            if outline and outline not in seen:
                seen.add(outline)
                pending += [([*chain, each], outline.folder) for each in outline.imports]
        return []

    def cycle_below(self, path: str, importer: Folder) -> list[str]:
        """The paths of packages that import each other in a circle, if the import leads to such."""
        top = self._local(path, importer)
        stack = {top: iter(top.imports)} if top and top not in self._cycles else {}
        while stack:
            outline, imports = next(reversed(stack.items()))
            below = next(filter(None, (self._local(each, outline.folder) for each in imports)), None)
            if below is None:
                self._cycles[stack.popitem()[0]] = []
            elif below in stack or self._cycles.get(below):
                cycle = self._cycles.get(below) or [each.path for each in stack][list(stack).index(below) :]
                self._cycles |= dict.fromkeys(stack, cycle)
                break
            elif below not in self._cycles:
                stack[below] = iter(below.imports)
        return self._cycles[top] if top else []

    def unusable_below(self, path: str, importer: Folder) -> tuple[Outline, str] | None:
        """A package that the import leads to, and a path that it imports in vain. The standard library is trusted."""
        if self._resolver.library.own_path(path, importer) is not None or not (top := self.outline(path, importer)):
            return None
        if top not in self._unusable:
            self._unusable[top] = self._search_unusable(top)
        return self._unusable[top]

    def _search_unusable(self, top: Outline) -> tuple[Outline, str] | None:
        reached, seen = [top], {top}
        for outline in reached:
            for path in outline.imports:
                below = self.outline(path, outline.folder)
                if path not in (C, "unsafe") and (below is None or below.name in ("", "main")):
                    return outline, path
                if below and (known := self._unusable.get(below)):
                    return known
                if below and not below.is_standard and below not in seen and below not in self._unusable:
                    seen.add(below)
                    reached.append(below)
        self._unusable |= dict.fromkeys(reached)
        return None

    def _local(self, path: str, importer: Folder) -> Outline | None:
        """The outline of a package of the user's own. Cycles are sought only there, since published ones were built."""
        return self.outline(path, importer) if self._resolver.is_local(path, importer) else None


class LinkedPackage(Package):
    """An imported package that finds its own imports when asked, which messages do to tell two `sync`s apart.

    Those have a path, a name and imports, but no objects.
    """

    __slots__ = ("_graph", "_importer", "_imports", "opaque")

    def __init__(self, path: str, graph: ImportGraph, importer: Folder, name: str = "") -> None:
        super().__init__(path, name, UNIVERSE)
        self._imports: list[Package] = []
        self._graph = graph
        self._importer = importer
        self.opaque: Sequence[str] = ()  #: as in its `Export`

    @property
    def imports(self) -> list[Package]:
        if not self._imports and (own := self._graph.outline(self.path, self._importer)):
            outlines = filter(None, (self._graph.outline(path, own.folder) for path in own.imports))
            self._imports = [LinkedPackage(each.path, self._graph, own.folder, each.name) for each in outlines]
        return self._imports

    @imports.setter
    def imports(self, imports: list[Package]) -> None:
        self._imports = imports
