"""Turns the PATH arguments of a command into the places where packages are."""

from __future__ import annotations

import os
import sys

from gotool.errors import UsageError
from gotool.packages import observations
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

    __slots__ = ("folder", "main", "matched", "named")

    def __init__(self, folder: Folder, named: dict[str, list[str]] | None = None, *, matched: bool = False) -> None:
        self.folder = folder
        #: For GO and ASSEMBLY, the files that were named. They are taken whatever their constraints say.
        #: A kind that is missing here comes from the folder.
        self.named = named or {}
        self.matched = matched  #: found by `dir/...` or in a zip, so it is no error if a target has no use for it
        self.main: Module | None = None  #: for a package named by its import path, the module that imports it

    def __repr__(self) -> str:
        return f"<Location {self.folder.path}>"


def find_locations(paths: Iterable[str | os.PathLike[str]], kind: str = GO) -> list[Location]:
    """The packages that some paths name. Files named together are one package, and each folder is its own.

    A path is a file, a folder, `folder/...`, a module zip (all of its packages), a folder or file in one, or `-`.
    One that is none of these may be an import path. Standard input, and a file that is neither `.go` nor `.s`, are
    taken to be of the given kind.
    """
    locations: dict[str, Location] = {}
    files: list[tuple[Folder, str]] = []
    arguments = [os.fspath(path) for path in paths]
    for path in arguments:
        if path == "-":
            observations.cannot_repeat()
            files.append((DiskFolder(".", {STDIN: sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1)}), STDIN))
            continue
        found = _on_disk(path)
        if isinstance(found, tuple):
            files.append(found)
            continue
        found = _by_import_path(path) if found is None else found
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


def _on_disk(path: str) -> list[Location] | tuple[Folder, str] | None:
    """The packages at a path, or the folder and name of a file. None if there is no such thing."""
    above, name = os.path.split(path)
    if name == "..." or _is_zip(path):
        root = _open_folder(above if name == "..." else path)
        return list(packages_below(root)) if root else None
    if not observations.is_folder(path):
        home = _open_folder(above)
        if home and (observations.exists(path) or home.has(name)):
            return home, name
    folder = _open_folder(path)
    return [Location(folder)] if folder else None


def _by_import_path(path: str) -> list[Location]:
    """The packages that an import path or a pattern names. Raises `UsageError` if there are none."""
    locations: list[Location] = []
    if not path.startswith((".", "/")) and not path.endswith((ASSEMBLY, ".zip")):
        from gotool.packages.import_paths import find_by_import_path

        for folder, main in find_by_import_path(path):
            is_pattern = path == "std" or path.endswith("/...")
            for location in _walk(folder) if is_pattern else [Location(folder)]:
                location.main = main
                locations.append(location)
    if not locations:
        nearest = _nearest_existing(path)
        denied = observations.is_folder(nearest) and not os.access(nearest, os.X_OK)
        problem = "permission denied" if denied else "no such file or directory"
        raise UsageError(f"{path.removesuffix('/...')}: {problem}")
    return locations


def _is_zip(path: str) -> bool:
    return path.lower().endswith(".zip") and observations.is_file(path)


def _nearest_existing(path: str) -> str:
    while not observations.exists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def _open_folder(path: str) -> Folder | None:
    """A folder on disk, or in a zip: `m.zip/sub` and `m.zip/module@version/sub` are the same."""
    if observations.is_folder(path or "."):
        return DiskFolder(os.path.normpath(path))
    if not _is_zip(archive := _nearest_existing(path)):
        return None
    top = root = zip_folder(archive)
    while above := top.parent():
        top = above
    inner = os.path.relpath(path, archive).replace(os.sep, "/")
    candidates = root.child(inner), top.child(inner)
    return next((each for each in candidates if each.file_names() or each.folder_names()), None)


def packages_below(root: Folder) -> Iterator[Location]:
    """The folders that `root/...` means to Go: not hidden or ignored ones, `testdata`, vendored ones or other modules.

    From a workspace its modules are meant too, and from a folder outside any module all those below.
    """
    from gotool.packages.modules import find_workspace

    workspace = find_workspace(root)
    if workspace is None or (workspace.folder.identity != root.identity and _module_of(root)):
        return _walk(root)
    top = os.path.join(root.identity, "")
    tops = [root] if root.has("go.mod") else []
    tops += [root.child(member.removeprefix(top)) for member in sorted(workspace.members) if member.startswith(top)]
    tops = tops or [root]
    return (location for each in tops for location in _walk(each))


def _walk(root: Folder) -> Iterator[Location]:
    pending = [(root, _module_of(root))]
    while pending:
        folder, module = pending.pop()
        names = folder.file_names()
        if folder is not root:
            if module and module.file.path and ("go.mod" in names or module.ignores(folder)):
                continue
            module = _module_of(folder) if "go.mod" in names else module
        # Within a module, assembly with no Go beside it is in no build. It is a template, or a C compiler's output.
        kinds = (GO,) if module and module.file.path and folder is not root else (GO, ASSEMBLY)
        if any(name.endswith(kinds) for name in names):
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
        if default_kind != GO and name.lower().endswith(GO) and not name.endswith(GO):
            raise UsageError(f"{folder.path_of(name)}: the name of a Go file must end in .go, in lower case")
        kind = next((kind for kind in (GO, ASSEMBLY) if name.endswith(kind)), default_kind)
        if folder.key != home.key:
            name = os.path.relpath(folder.path_of(name), home.path)
        if name not in named.setdefault(kind, []):
            named[kind].append(name)
    return Location(home, named)
