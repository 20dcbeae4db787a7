"""The module that a folder belongs to, and so its import path and language version."""

from __future__ import annotations

import os

from gotool.packages.folders import DiskFolder
from gotool.packages.gomod import ModuleFile, module_source, parse_module_file
from gotool.source import Diagnostic, SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.folders import Folder

_VERSION_WITHOUT_GO_LINE = "1.16"
_UNSAFE_FROM = {"std": "unsafe/unsafe.go", "cmd": "../unsafe/unsafe.go"}


class Module:
    """A tree of packages under one import path. A GOPATH's `src` folder is a module whose path is ""."""

    __slots__ = ("file", "folder", "in_goroot")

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

    def import_path(self, folder: Folder) -> str:
        """The path of a folder inside this module."""
        inner = folder.key[len(self.folder.key) :].strip("/")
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


def find_module(start: Folder) -> Module | None:
    """The nearest module above, or else the GOPATH entry that holds the folder."""
    folder: Folder | None = start
    while folder and os.environ.get("GO111MODULE") != "off":
        if folder.has("go.mod"):
            return read_module(folder)
        if path := _path_in_module_zip(folder):
            return Module(folder, ModuleFile(path))
        folder = folder.parent()
    return next((module for module in gopath_modules() if module.folder.holds(start)), None)


def read_module(folder: Folder) -> Module:
    """Raises `SourceError` for a malformed go.mod."""
    source = module_source(folder, "go.mod")
    file = parse_module_file(source)
    if not file.path:
        raise SourceError([Diagnostic(source.position(0), "missing module declaration", source.advice_on_saving())])
    return Module(folder, file)


def _path_in_module_zip(folder: Folder) -> str:
    """An old module has no go.mod, and only its zip's `module@version` folder names it."""
    if isinstance(folder, DiskFolder) or "@" not in folder.key.rpartition("/")[2]:
        return ""
    return folder.key.rpartition(".zip/")[2].rpartition("@")[0]


def gopath() -> list[str]:
    return (go_setting("GOPATH") or os.path.expanduser("~/go")).split(os.pathsep)


def gopath_modules() -> list[Module]:
    return [Module(DiskFolder(os.path.join(entry, "src")), ModuleFile()) for entry in gopath() if entry]


def go_setting(name: str) -> str:
    """A variable from the environment, or as `go env -w` saved it."""
    if value := os.environ.get(name):
        return value
    homes = os.environ.get("XDG_CONFIG_HOME"), os.environ.get("APPDATA"), "~/Library/Application Support", "~/.config"
    chosen = os.environ.get("GOENV")
    for path in [chosen] if chosen else [os.path.expanduser(f"{home}/go/env") for home in homes if home]:
        if os.path.isfile(path):
            with open(path, encoding="utf-8", errors="replace") as file:
                return next((line.partition("=")[2].strip() for line in file if line.startswith(name + "=")), "")
    return ""
