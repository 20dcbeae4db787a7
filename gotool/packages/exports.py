"""Gives the export data of imported packages: from the cache, from their source, or as shipped with gotool.

A cached entry is never stale, because it is used only if all of these are as they were when it was made:

- gotool's own code, the build tags, and the package's import path;
- the names of its Go files, and each one's size, times and inode (and contents, where those may not tell);
- the digest of each package that was consulted for it. A digest covers the data, and those packages' digests in turn.
"""

from __future__ import annotations

from gotool import cache
from gotool.checker import Checker, Config, ImportFailure
from gotool.errors import Error, describe_os_error
from gotool.packages.export.reader import decode_package
from gotool.packages.graph import ImportGraph, LinkedPackage
from gotool.packages.locations import Location
from gotool.packages.observations import digest
from gotool.packages.resolver import summarize
from gotool.packages.selection import NEEDS_CGO, SourcePackage
from gotool.packages.stamps import cache_key
from gotool.source import FileSet, SourceError
from gotool.types.sizes import Sizes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.folders import Folder
    from gotool.packages.resolver import Resolver
    from gotool.types.objects import Package


class Export:
    __slots__ = ("data", "digest", "path")

    def __init__(self, path: str, data: bytes, digest: bytes) -> None:
        self.path = path
        self.data = data
        self.digest = digest


class Exports:
    """The export data of all that one main module can import."""

    def __init__(self, resolver: Resolver, standard: dict[str, Export | str]) -> None:
        """`standard` keeps what has been loaded from the standard library, so that modules can share that."""
        self.graph = ImportGraph(resolver)
        self._resolver = resolver
        self._library = resolver.library
        self._standard = standard
        self._loaded: dict[str, Export | str] = {}  #: by import path; a string says why there is none

    def load(self, path: str, importer: Folder) -> Export:
        """Raises `ImportFailure`."""
        own_path, folder = self._resolver.find(path, importer)
        loaded = self._standard if self._library.own_path(path, importer) else self._loaded
        if own_path not in loaded:
            loaded[own_path] = "import cycle not allowed"  # which stands only if making it leads back here
            try:
                loaded[own_path] = self._from_source(own_path, folder) if folder else self._as_shipped(own_path)
            except Error as failure:
                loaded[own_path] = str(failure)
            except OSError as failure:
                loaded[own_path] = describe_os_error(failure)
        if isinstance(export := loaded[own_path], str):
            raise ImportFailure(export)
        return export

    def _as_shipped(self, path: str) -> Export:
        return Export(path, self._library.shipped.read(path), b"shipped")

    def _from_source(self, path: str, folder: Folder) -> Export:
        package = SourcePackage(Location(folder), self._library.context)
        name, key = cache_key(package)
        match cache.load("exports", name, (path, key)):
            case bytes(data), checksum, consulted if checksum == _checksum(path, data, consulted):
                if all(self._digest(each, folder) == expected for each, expected in consulted):
                    return Export(path, data, checksum)
        importer = Importer(self, folder)
        data = _export(path, package, importer)
        # In the order of loading, so that validation stops at a changed package before any that it no longer leads to.
        consulted = [(each, self._digest(each, folder)) for each in importer.asked]
        checksum = _checksum(path, data, consulted)
        cache.store("exports", name, (path, key), (data, checksum, consulted))
        return Export(path, data, checksum)

    def _digest(self, path: str, importer: Folder) -> bytes | None:
        try:
            return self.load(path, importer).digest
        except ImportFailure:
            return None


class Importer:
    """Makes the packages that one folder's code imports. Each check has its own, and so its own objects."""

    def __init__(self, exports: Exports, folder: Folder) -> None:
        self._exports = exports
        self._folder = folder
        self.packages: dict[str, Package] = {}  #: by their own paths
        self.asked: list[str] = []  #: the paths as written, which a new `vendor` folder can give another meaning

    def __call__(self, path: str) -> Package:
        if path in self.packages:
            return self.packages[path]
        export = self._exports.load(path, self._folder)
        if path not in self.asked:
            self.asked.append(path)
        if export.path not in self.packages:
            package = self.packages[export.path] = LinkedPackage(export.path, self._exports.graph, self._folder)
            decode_package(export.data, package, self)
        return self.packages[export.path]


def _checksum(path: str, data: bytes, consulted: object) -> bytes:
    return digest(data + repr((path, consulted)).encode())


def _export(path: str, package: SourcePackage, importer: Importer) -> bytes:
    """Check what a package exports, and no more of it than that takes."""
    from gotool.packages.export.writer import Unexportable, encode_package
    from gotool.syntax.parser import parse_file

    fileset = FileSet()
    try:
        if not package.go_files:
            raise ImportFailure(package.explain_emptiness())
        if package.name == "main":
            raise ImportFailure("it is a program, not an importable package")
        files = [parse_file(fileset, source, skip_bodies=True) for source in package.go_files]
    except SourceError as error:
        raise ImportFailure(summarize(error.diagnostics)) from None
    checker = Checker(path, fileset, files, Config(importer, Sizes(package.context.goarch), bodies=False))
    try:
        data = encode_package(checker.declare(), package.imports)
        if not checker.diagnostics:
            return data
    except Unexportable as problem:
        if not checker.diagnostics:
            raise ImportFailure(str(problem)) from None
    raise ImportFailure((f"it {NEEDS_CGO}: " if package.cgo_files else "") + summarize(checker.diagnostics))
