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
from gotool.packages.failures import BrokenImport, C, Consequence, trace_imports
from gotool.packages.graph import ImportGraph, LinkedPackage
from gotool.packages.locations import Location
from gotool.packages.observations import digest
from gotool.packages.selection import NEEDS_CGO, SourcePackage
from gotool.packages.stamps import cache_key
from gotool.source import Diagnostic, FileSet, SourceError
from gotool.syntax import header
from gotool.types.sizes import Sizes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.packages.folders import Folder
    from gotool.packages.resolver import Resolver
    from gotool.syntax.nodes import File
    from gotool.types.objects import Package


class Export:
    __slots__ = ("data", "digest", "opaque", "path")

    def __init__(self, path: str, data: bytes, digest: bytes, opaque: Sequence[str] = ()) -> None:
        self.path = path
        self.data = data
        self.digest = digest
        self.opaque = opaque  #: the objects whose declarations involve C, and so have invalid types in them


class Exports:
    """The export data of all that one main module can import."""

    def __init__(self, resolver: Resolver, standard: dict[str, Export | ImportFailure]) -> None:
        """`standard` keeps what has been loaded from the standard library, so that modules can share that."""
        self.graph = ImportGraph(resolver)
        self._resolver = resolver
        self._library = resolver.library
        self._standard = standard
        self._loaded: dict[str, Export | ImportFailure] = {}  #: by import path

    def load(self, path: str, importer: Folder) -> Export:
        """The export data of an import path, as the code in a folder sees it. Raises `ImportFailure`."""
        own_path, folder = self._resolver.find(path, importer)
        loaded = self._standard if self._library.own_path(path, importer) else self._loaded
        if own_path not in loaded:
            loaded[own_path] = ImportFailure("import cycle not allowed")  # which stands if making it leads back here
            try:
                loaded[own_path] = self._from_source(own_path, folder) if folder else self._as_shipped(own_path)
            except ImportFailure as failure:
                loaded[own_path] = failure
            except Error as failure:
                loaded[own_path] = ImportFailure(str(failure))
            except OSError as failure:
                loaded[own_path] = ImportFailure(describe_os_error(failure))
        if isinstance(export := loaded[own_path], ImportFailure):
            raise export.with_traceback(None)
        return export

    def fault_below(self, path: str, importer: Folder) -> Diagnostic | None:
        """An import that fails in a package that this import leads to, though no exported declaration may need it."""
        if not (unusable := self.graph.unusable_below(path, importer)):
            return None
        outline, wanted = unusable
        try:
            self.load(wanted, outline.folder)
        except ImportFailure as failure:
            for file in SourcePackage(Location(outline.folder), self._library.context).go_files:
                for offset in (offset for offset, each in header.imports(file.text) if each == wanted):
                    fault = Diagnostic(file.position(offset), f"could not import {wanted} ({failure})")
                    return Consequence(fault, failure.causes) if isinstance(failure, BrokenImport) else fault
        return None

    def _as_shipped(self, path: str) -> Export:
        return Export(path, self._library.shipped.read(path), b"shipped")

    def _from_source(self, path: str, folder: Folder) -> Export:
        package = SourcePackage(Location(folder), self._library.context)
        name, key = cache_key(package)
        match cache.load("exports", name, (path, key)):
            case bytes(data), checksum, consulted, list(opaque) if checksum == _checksum(path, data, consulted):
                if all(self.digest_of(each, folder) == expected for each, expected in consulted):
                    return Export(path, data, checksum, opaque)
        importer = Importer(self, folder)
        data, opaque = _export(path, package, importer)
        # In the order of loading, so that validation stops at a changed package before any that it no longer leads to.
        consulted = [(each, self.digest_of(each, folder)) for each in importer.asked]
        checksum = _checksum(path, data, consulted)
        cache.store("exports", name, (path, key), (data, checksum, consulted, opaque))
        return Export(path, data, checksum, opaque)

    def digest_of(self, path: str, importer: Folder) -> bytes | None:
        """The digest of an import's export data, or None if it has none."""
        try:
            return self.load(path, importer).digest
        except ImportFailure:
            return None


class Importer:
    """Makes the packages that one folder's code imports.

    Its objects are its own, unless it is given `shared`: the packages of several importers, by `Outline.identity`.
    """

    def __init__(self, exports: Exports, folder: Folder, shared: dict[str, Package] | None = None) -> None:
        self._exports = exports
        self._folder = folder
        self._shared = shared
        self.packages: dict[str, Package] = {}  #: by their own paths
        self.asked: list[str] = []  #: the paths as written, which a new `vendor` folder can give another meaning
        self.failures: dict[str, ImportFailure] = {}  #: by the paths as written

    def __call__(self, path: str) -> Package:
        if path in self.packages:
            return self.packages[path]
        try:
            if path == C:
                raise ImportFailure("use of cgo in test not supported")  # elsewhere, this failure is not shown
            return self._import(path)
        except ImportFailure as failure:
            self.failures[path] = failure
            raise

    def _import(self, path: str) -> Package:
        if self._shared is None or not (outline := self._exports.graph.outline(path, self._folder)):
            return self._decode(path)
        if outline.identity not in self._shared:
            self._shared[outline.identity] = self._decode(path)
        return self.packages.setdefault(outline.path, self._shared[outline.identity])

    def _decode(self, path: str) -> Package:
        export = self._exports.load(path, self._folder)
        if path not in self.asked:
            self.asked.append(path)
        if export.path not in self.packages:
            package = self.packages[export.path] = LinkedPackage(export.path, self._exports.graph, self._folder)
            package.opaque = export.opaque
            decode_package(export.data, package, self)
        return self.packages[export.path]

    def opaque_uses(self) -> dict[str, list[str]]:
        """The objects that have been needed so far and involve C, by the paths of their packages."""
        linked = (each for each in (self._shared or self.packages).values() if isinstance(each, LinkedPackage))
        used = {each.path: [name for name in each.opaque if name in each.scope.objects] for each in linked}
        return {path: names for path, names in used.items() if names}


def _checksum(path: str, data: bytes, consulted: object) -> bytes:
    return digest(data + repr((path, consulted)).encode())


def _export(path: str, package: SourcePackage, importer: Importer) -> tuple[bytes, list[str]]:
    """Check what a package exports, and no more of it than that takes. Gives its data and its opaque names."""
    from gotool.packages.export.writer import Unexportable, encode_package

    fileset = FileSet()
    files = _parse_importable(package, fileset)
    checker = Checker(path, fileset, files, Config(importer, Sizes(package.context.goarch), bodies=False))
    data, opaque, problem = b"", list[str](), ""
    try:
        data, opaque = encode_package(checker.declare(), package.imports)
    except Unexportable as error:
        problem = str(error)
    involves_c = C in importer.failures or bool(importer.opaque_uses())
    if errors := trace_imports(checker, fileset, files, importer.failures, involves_c):
        raise BrokenImport(errors[0], f"it {NEEDS_CGO}: " if package.cgo_files else "")
    if opaque and not involves_c:
        # A lazy check reports every other cause of an invalid type.
        problem = f"the declaration of {opaque[-1]} depends on an initialization cycle"
    if problem:
        raise ImportFailure(problem)
    return data, opaque


def _parse_importable(package: SourcePackage, fileset: FileSet) -> list[File]:
    from gotool.syntax.parser import parse_file

    try:
        if not package.go_files:
            raise ImportFailure(package.explain_emptiness())
        if package.name == "main":
            raise ImportFailure("it is a program, not an importable package")
        return [parse_file(fileset, source, skip_bodies=True) for source in package.go_files]
    except SourceError as error:
        raise BrokenImport(error.diagnostics[0]) from None
