"""The module that a folder belongs to, and so its import path and language version."""

from __future__ import annotations

import os
import re
from functools import cached_property

from gotool.errors import UsageError
from gotool.packages.folders import DiskFolder
from gotool.packages.gomod import ModuleFile, module_source, parse_go_mod, parse_module_file
from gotool.packages.settings import go_flags, go_setting, gopath, module_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.folders import Folder

_VERSION_WITHOUT_GO_LINE = "1.16"
_UNSAFE_FROM = {"std": "unsafe/unsafe.go", "cmd": "../unsafe/unsafe.go"}


class Module:
    """A tree of packages under one import path. A GOPATH's `src` folder is a module whose path is ""."""

    def __init__(self, folder: Folder, file: ModuleFile) -> None:
        self.folder = folder
        self.file = file
        # Anyone may call a module "std" or "cmd".
        self.in_goroot = file.path in _UNSAFE_FROM and folder.has(_UNSAFE_FROM[file.path])

    @property
    def go_version(self) -> str:
        """The language version, such as "go1.21", or "" for the latest."""
        if self.in_goroot or not self.folder.has("go.mod"):
            return ""
        return "go" + (self.file.go_version or _VERSION_WITHOUT_GO_LINE)

    @cached_property
    def workspace(self) -> Workspace | None:
        """The `go.work` that applies, if it has this module among its own. Raises `SourceError` if it is malformed."""
        found = None if self.in_goroot or not self.file.path else find_workspace(self.folder)
        return found if found and self.folder.identity in found.members else None

    def import_path(self, folder: Folder) -> str:
        """The path of a folder inside this module."""
        inner = folder.key[len(self.folder.key) :].strip("/")
        inner = inner.encode(errors="surrogateescape").decode(errors="backslashreplace")  # it goes into symbols' names
        if inner.startswith("vendor/") and not self.in_goroot:
            return inner.removeprefix("vendor/")
        is_library = self.in_goroot and self.file.path == "std"
        return "/".join(filter(None, ("" if is_library else self.file.path, inner)))

    def ignores(self, folder: Folder) -> bool:
        """Whether an `ignore` directive names the folder: from the module's root if it starts with `./`."""
        inner = folder.key[len(self.folder.key) :]
        patterns = [pattern.rstrip("/") for pattern in self.file.ignored]
        return any(inner == each[1:] if each.startswith("./") else inner.endswith(f"/{each}") for each in patterns)

    def folder_of(self, import_path: str) -> Folder | None:
        """Where this module would keep a package, if the path is one of its own."""
        path = self.file.path
        if path and import_path != path and not import_path.startswith(path + "/"):
            return None
        return self.folder.child(import_path[len(path) :].lstrip("/") or ".")


class Workspace:
    """A `go.work` file."""

    def __init__(self, folder: Folder, name: str) -> None:
        self.folder = folder
        self.name = name
        self.file = parse_module_file(module_source(folder, name))
        #: The folders of its modules, by their identities.
        self.members = {member.identity: member for member in map(folder.child, self.file.uses)}


def find_workspace(start: Folder) -> Workspace | None:
    """The workspace that GOWORK names, or else the nearest one above a folder."""
    chosen = go_setting("GOWORK")
    if chosen == "off":
        return None
    if chosen not in ("", "auto") and isinstance(start, DiskFolder):
        return Workspace(*_named_file(chosen, "GOWORK"))
    folder: Folder | None = start
    while folder and not folder.has("go.work"):
        folder = folder.parent()
    return Workspace(folder, "go.work") if folder else None


def find_module(start: Folder, *, main: bool = True) -> Module | None:
    """The nearest module above, or else the GOPATH entry that holds the folder.

    A `-modfile` in GOFLAGS stands for the go.mod of a main module.
    """
    folder = None if go_setting("GO111MODULE") == "off" else start
    while folder:
        if folder.has("go.mod"):
            module = read_module(folder)
            other = go_flags().get("modfile") if main and isinstance(folder, DiskFolder) else None
            if other and not module.in_goroot:
                return Module(folder, parse_go_mod(module_source(*_named_file(other, "-modfile in GOFLAGS"))))
            return module
        if path := _path_of_download(folder):
            return Module(folder, ModuleFile(path))
        folder = folder.parent()
    return next((module for module in gopath_modules() if module.folder.holds(start)), None)


def read_module(folder: Folder) -> Module:
    """The module whose go.mod is in a folder. Raises `SourceError` if that is malformed."""
    return Module(folder, parse_go_mod(module_source(folder, "go.mod")))


def _named_file(path: str, setting: str) -> tuple[Folder, str]:
    above, name = os.path.split(path)
    if not (folder := DiskFolder(above)).has(name):
        raise UsageError(f"{setting} names {path}, which is no file")
    return folder, name


def _path_of_download(folder: Folder) -> str:
    """The path of a downloaded module that has no go.mod, from the name of its `module@version` folder. Else ""."""
    if "@" not in folder.key.rpartition("/")[2]:
        return ""
    if not isinstance(folder, DiskFolder):
        return folder.key.rpartition(".zip/")[2].rpartition("@")[0]
    cache = DiskFolder(module_cache())
    escaped = folder.key[len(cache.key) + 1 :].rpartition("@")[0] if cache.holds(folder) else ""
    return unescape_capitals(escaped)


def escape_capitals(text: str) -> str:
    """A path or a version as the module cache spells it, for file systems that ignore case: `!a` for `A`."""
    return "".join(f"!{letter.lower()}" if letter.isupper() else letter for letter in text)


def unescape_capitals(text: str) -> str:
    return re.sub("!(.)", lambda letter: letter[1].upper(), text)


def gopath_modules() -> list[Module]:
    return [Module(DiskFolder(os.path.join(entry, "src")), ModuleFile()) for entry in gopath()]
