"""Turns the PATH arguments of a command into the places where packages are."""

from __future__ import annotations

import os
import sys

from gotool.errors import UsageError
from gotool.packages.folders import DiskFolder, zip_folder
from gotool.source import MAX_SOURCE_BYTES, SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.packages.folders import Folder
    from gotool.packages.modules import Module

GO, ASSEMBLY = ".go", ".s"
STDIN = "<stdin>"


class Location:
    """Where one package is, whatever the target."""

    __slots__ = ("folder", "matched", "named")

    def __init__(self, folder: Folder, named: dict[str, list[str]] | None = None, *, matched: bool = False) -> None:
        self.folder = folder
        #: For GO and ASSEMBLY, the files that were named. They are taken whatever their constraints say.
        #: A kind that is missing here comes from the folder.
        self.named = named or {}
        self.matched = matched  #: found by `dir/...` or in a zip, so it is no error if a target has no use for it

    def __repr__(self) -> str:
        return f"<Location {self.folder.path}>"


def find_locations(paths: Iterable[str | os.PathLike[str]], kind: str = GO) -> list[Location]:
    """Files named together are one package, and each folder is its own.

    A path is a file, a folder, `folder/...`, a module zip (all of its packages), a folder or file in one, or `-`.
    Standard input, and a file that is neither `.go` nor `.s`, are taken to be of the given kind.
    """
    locations: dict[str, Location] = {}
    files: list[tuple[Folder, str]] = []
    arguments = [os.fspath(path) for path in paths]
    for path in arguments:
        if path == "-":
            files.append((DiskFolder(".", {STDIN: sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1)}), STDIN))
            continue
        above, name = os.path.split(path)
        if name == "..." or _is_zip(path):
            found = list(packages_below(_open_folder(above if name == "..." else path)))
        elif not os.path.isdir(path) and (os.path.exists(path) or _open_folder(above, path).has(name)):
            files.append((_open_folder(above), name))
            continue
        else:
            found = [Location(_open_folder(path))]
        for location in found:
            locations.setdefault(location.folder.key, location)
    if arguments and not files and not locations:
        raise UsageError(f"{' '.join(arguments)}: matched no packages")
    return [*([_group(files, kind)] if files else []), *locations.values()]


def find_location(path: str | os.PathLike[str], kind: str = GO) -> Location:
    """The one package at a path. Of several, that is the only one with files of the given kind."""
    locations = find_locations([path], kind)
    if len(locations) > 1:
        locations = [each for each in locations if any(name.endswith(kind) for name in each.folder.file_names())]
    if len(locations) != 1:
        choices = "".join(f"\n\t{each.folder.path}" for each in locations)
        problem = f"holds several packages; name one:{choices}" if choices else f"has no {kind} files"
        raise UsageError(f"{os.fspath(path)} {problem}")
    return locations[0]


def _is_zip(path: str) -> bool:
    return path.lower().endswith(".zip") and os.path.isfile(path)


def _open_folder(path: str, argument: str = "") -> Folder:
    """A folder on disk, or in a zip: `m.zip/sub` and `m.zip/module@version/sub` are the same."""
    if os.path.isdir(path or "."):
        return DiskFolder(os.path.normpath(path))
    archive = path
    while not os.path.exists(archive) and archive != os.path.dirname(archive):
        archive = os.path.dirname(archive)
    if _is_zip(archive):
        top = root = zip_folder(archive)
        while above := top.parent():
            top = above
        inner = os.path.relpath(path, archive).replace(os.sep, "/")
        for folder in root.child(inner), top.child(inner):
            if folder.file_names() or folder.folder_names():
                return folder
    problem = "permission denied" if os.path.isdir(archive) and not os.access(archive, os.X_OK) else ""
    raise UsageError(f"{argument or path}: {problem or 'no such file or directory'}")


def packages_below(root: Folder) -> Iterator[Location]:
    """The folders that `root/...` means to Go: not hidden or ignored ones, `testdata`, vendored ones or other modules.

    From a workspace its modules are meant too, and from a folder outside any module all those below.
    """
    from gotool.packages.gomod import module_source, parse_module_file

    if not root.has("go.work") or os.environ.get("GOWORK") == "off":
        return _walk(root)
    used = {each.key: each for each in map(root.child, parse_module_file(module_source(root, "go.work")).uses)}
    tops = [root] if root.has("go.mod") else []
    tops += [folder for key, folder in sorted(used.items()) if key != root.key and root.holds(folder)]
    return (location for top in tops for location in _walk(top))


def _walk(root: Folder) -> Iterator[Location]:
    pending = [(root, _module_of(root))]
    while pending:
        folder, module = pending.pop()
        names = folder.file_names()
        if folder is not root:
            if module and module.file.path and ("go.mod" in names or module.ignores(folder)):
                continue
            module = _module_of(folder) if "go.mod" in names else module
        if any(name.endswith((GO, ASSEMBLY)) for name in names):
            yield Location(folder, matched=True)
        if folder is root or not folder.key.endswith("/vendor"):
            below = [name for name in folder.folder_names() if name[0] not in "._" and name != "testdata"]
            pending += [(folder.child(name), module) for name in reversed(below)]


def _module_of(folder: Folder) -> Module | None:
    from gotool.packages.modules import find_module

    try:
        return find_module(folder)
    except SourceError:  # which is reported for the module's packages
        return None


def _group(files: list[tuple[Folder, str]], default_kind: str) -> Location:
    home = next((folder for folder, name in files if name == STDIN), files[0][0])
    named: dict[str, list[str]] = {}
    for folder, name in files:
        kind = next((kind for kind in (GO, ASSEMBLY) if name.endswith(kind)), default_kind)
        if folder.key != home.key:
            name = os.path.relpath(folder.path_of(name), home.path)
        if name not in named.setdefault(kind, []):
            named[kind].append(name)
    return Location(home, named)
