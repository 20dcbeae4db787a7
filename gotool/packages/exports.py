"""Gives the export data of imported packages: from the cache, from their source, or as shipped with gotool.

A cached entry is never stale, because it is used only if all of these are as they were when it was made:

- gotool's own code, the build tags, and the package's import path;
- the names of its Go files, and each one's size, times and inode (or contents, if it changed only just now);
- the digest of each package that was consulted for it. A digest covers the data, and those packages' digests in turn.
"""

from __future__ import annotations

import os
from functools import cached_property

import gotool
from gotool import cache
from gotool.checker import Checker, Config, ImportFailure
from gotool.packages.export.reader import decode_package
from gotool.packages.folders import DiskFolder, digest
from gotool.packages.locations import Location
from gotool.packages.resolver import has_go_files, may_be_standard
from gotool.packages.selection import NEEDS_CGO, SourcePackage
from gotool.source import FileSet, SourceError
from gotool.types.sizes import Sizes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.context import BuildContext
    from gotool.packages.folders import Folder
    from gotool.packages.resolver import Resolver
    from gotool.packages.shipped import ShippedLibrary
    from gotool.source import Diagnostic
    from gotool.types.objects import Package

_CODE_FOLDERS = ("bigfloat", "checker", "constant", "packages", "packages/export", "syntax", "syntax/grammar", "types")


class Export:
    __slots__ = ("data", "digest", "path")

    def __init__(self, path: str, data: bytes, digest: bytes) -> None:
        self.path = path
        self.data = data
        self.digest = digest


class Library:
    """The standard library for one target: a Go tree's `src` folder, or else the shipped data. Modules share it."""

    def __init__(self, context: BuildContext, source: Folder | None) -> None:
        self.context = context
        self.source = source
        self.loaded: dict[str, Export | str] = {}  #: by import path; a string says why there is none
        self._present: dict[str, bool] = {}

    def own_path(self, path: str, importer: Folder) -> str | None:
        """The path under which the library has an import, if it has."""
        if not may_be_standard(path):
            if not self.source or not self.source.holds(importer) or self.source.child("cmd").holds(importer):
                return None
            path = f"vendor/{path}"
        if path not in self._present:
            self._present[path] = _is_plain(path) and (
                has_go_files(self.source.child(path)) if self.source else path in self.shipped.spans
            )
        return path if self._present[path] else None

    def explain_absence(self, path: str) -> str:
        if self.source:
            return f"package {path} is not in std ({self.source.child(path).path})"
        if self.shipped.spans:
            return f"package {path} is not in std ({self.shipped.version} for {self.context}, as shipped with gotool)"
        return f"gotool does not ship the standard library for {self.context}: install Go, or set GOROOT"

    @cached_property
    def shipped(self) -> ShippedLibrary:
        from gotool.packages.shipped import ShippedLibrary

        return ShippedLibrary(str(self.context))

    @cached_property
    def environment(self) -> object:
        """All that export data depends on, besides source."""
        code = [DiskFolder(os.path.join(os.path.dirname(gotool.__file__), name)) for name in _CODE_FOLDERS]
        return gotool.__version__, sorted(self.context.tags), [folder.stamp(folder.file_names()) for folder in code]


class Exports:
    """The export data of all that one main module can import."""

    def __init__(self, library: Library, resolver: Resolver) -> None:
        self.library = library
        self.resolver = resolver
        self._loaded: dict[str, Export | str] = {}
        self._imports: dict[str, list[str]] = {}

    def load(self, path: str, importer: Folder) -> Export:
        """Raises `ImportFailure`."""
        own_path, folder = self._find(path, importer)
        loaded = self.library.loaded if self.library.own_path(path, importer) else self._loaded
        if own_path not in loaded:
            loaded[own_path] = "import cycle not allowed"  # which stands only if making it leads back here
            try:
                loaded[own_path] = self._from_source(own_path, folder) if folder else self._as_shipped(own_path)
            except ImportFailure as failure:
                loaded[own_path] = str(failure)
        if isinstance(export := loaded[own_path], str):
            raise ImportFailure(export)
        return export

    def _find(self, path: str, importer: Folder) -> tuple[str, Folder | None]:
        library = self.library
        if own_path := library.own_path(path, importer):
            return own_path, library.source and library.source.child(own_path)
        if not _is_plain(path):
            kind = "absolute" if path.startswith("/") else "relative" if path.startswith(".") else "malformed"
            raise ImportFailure(f'import "{path}": cannot import {kind} path')
        try:
            return self.resolver.find(path, importer, library.explain_absence(path) if may_be_standard(path) else "")
        except SourceError as error:
            raise ImportFailure(_summary(error.diagnostics)) from None

    def _as_shipped(self, path: str) -> Export:
        return Export(path, self.library.shipped.read(path), b"shipped")

    def _from_source(self, path: str, folder: Folder) -> Export:
        package = SourcePackage(Location(folder), self.library.context)
        name, key = self._cache_key(package)
        if entry := cache.load("exports", name, (path, key)):
            data, checksum, consulted = entry
            if all(self._digest(each, folder) == expected for each, expected in consulted):
                return Export(path, data, checksum)
        importer = Importer(self, folder)
        data = _export(path, package, importer)
        consulted = [(each, self._digest(each, folder)) for each in sorted(importer.packages)]
        checksum = digest(data + repr(consulted).encode())
        cache.store("exports", name, (path, key), (data, checksum, consulted))
        return Export(path, data, checksum)

    def _cache_key(self, package: SourcePackage) -> tuple[str, object]:
        """Take it before reading the files: an edit in between then only causes a miss."""
        name = f"{package.folder.key} {package.context}"
        return name, (self.library.environment, package.folder.stamp(package.go_names))

    def _digest(self, path: str, importer: Folder) -> bytes | None:
        try:
            return self.load(path, importer).digest
        except ImportFailure:
            return None

    def route(self, path: str, start: Folder) -> list[str]:
        """The chain of imports by which `path`, imported from `start`, leads back there. Empty if it does not."""
        pending = [([path], start)]
        seen = set()
        while pending:
            chain, importer = pending.pop()
            folder = self._local_folder(chain[-1], importer)
            if folder and folder.key == start.key:
                return chain
            if folder and folder.key not in seen:
                seen.add(folder.key)
                pending += [([*chain, each], folder) for each in self._local_imports(folder)]
        return []

    def _local_folder(self, path: str, importer: Folder) -> Folder | None:
        if self.library.own_path(path, importer):
            return None
        try:
            _, folder = self._find(path, importer)
        except ImportFailure:
            return None
        return folder if folder and self.resolver.is_local(folder) else None

    def _local_imports(self, folder: Folder) -> list[str]:
        if folder.key not in self._imports:
            package = SourcePackage(Location(folder), self.library.context)
            name, key = self._cache_key(package)
            paths = cache.load("imports", name, key)
            if paths is None:
                try:
                    paths = package.imports
                except SourceError:
                    paths = []  # importing it reports that
                cache.store("imports", name, key, paths)
            self._imports[folder.key] = [path for path in paths if self._local_folder(path, folder)]
        return self._imports[folder.key]


class Importer:
    """Makes the packages that one folder's code imports. Each check has its own, and so its own objects."""

    def __init__(self, exports: Exports, folder: Folder) -> None:
        self._exports = exports
        self._folder = folder
        self.packages: dict[str, Package] = {}  #: by their own paths

    def __call__(self, path: str) -> Package:
        if path in self.packages:
            return self.packages[path]
        export = self._exports.load(path, self._folder)
        if export.path not in self.packages:
            self.packages[export.path] = decode_package(export.path, export.data, self)
        return self.packages[export.path]


def _export(path: str, package: SourcePackage, importer: Importer) -> bytes:
    """Check what a package exports, and no more of it than that takes."""
    from gotool.packages.export.writer import TooComplex, encode_package
    from gotool.syntax.parser import parse_file

    fileset = FileSet()
    try:
        if not package.go_files:
            raise ImportFailure(package.explain_emptiness())
        if package.name == "main":
            raise ImportFailure("it is a program, not an importable package")
        files = [parse_file(fileset, source, skip_bodies=True) for source in package.go_files]
        checker = Checker(path, fileset, files, Config(importer, Sizes(package.context.goarch), bodies=False))
        data = encode_package(checker.declare())
    except SourceError as error:
        raise ImportFailure(_summary(error.diagnostics)) from None
    except TooComplex as error:
        raise ImportFailure(str(error)) from None
    if checker.diagnostics:
        raise ImportFailure((f"it {NEEDS_CGO}: " if package.cgo_files else "") + _summary(checker.diagnostics))
    return data


def _is_plain(path: str) -> bool:
    """Whether a path stays below the folder that it is joined to."""
    return {"", ".", ".."}.isdisjoint(path.split("/")) and not any(odd in path for odd in "\\:\0")


def _summary(diagnostics: list[Diagnostic]) -> str:
    return f"{diagnostics[0].position}: {diagnostics[0].message}"
