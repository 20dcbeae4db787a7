"""Where the standard library is."""

from __future__ import annotations

import os
from functools import cached_property

from gotool.checker.config import LATEST_MINOR, minor_version
from gotool.packages.folders import DiskFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.context import BuildContext
    from gotool.packages.folders import Folder
    from gotool.packages.modules import Module
    from gotool.packages.shipped import ShippedLibrary


def find_goroot(module: Module | None) -> Folder | None:
    """The `src` folder of the Go tree that holds the module, or of `GOROOT`, or of the `go` on PATH.

    A tree that is older than the module asks for is passed over, as the `go` command would pass over itself.
    """
    if module and module.in_goroot:
        return module.folder if module.file.path == "std" else module.folder.parent()
    roots = [os.environ.get("GOROOT", "")]
    for folder in os.get_exec_path():
        program = os.path.join(folder, "go.exe" if os.name == "nt" else "go")
        if os.path.isfile(program):
            roots.append(os.path.dirname(os.path.dirname(os.path.realpath(program))))
            break
    sources = (DiskFolder(os.path.join(root, "src")) for root in roots if root)
    needed = minor_version(module.go_version) if module else None
    return next((each for each in sources if each.has("unsafe/unsafe.go") and _is_new_enough(each, needed)), None)


def _is_new_enough(source: Folder, needed: int | None) -> bool:
    if needed is None or not source.has("../VERSION"):
        return True
    minor = minor_version(source.read("../VERSION").decode(errors="replace"))
    return minor is None or minor >= min(needed, LATEST_MINOR)


def may_be_standard(path: str) -> bool:
    return "." not in path.partition("/")[0]


def is_plain(path: str) -> bool:
    """Whether a path stays below the folder that it is joined to."""
    return {"", ".", ".."}.isdisjoint(path.split("/")) and not any(odd in path for odd in "\\:\0")


def has_go_files(folder: Folder) -> bool:
    return any(name.endswith(".go") for name in folder.file_names())


class Library:
    """The standard library for one target: a Go tree's `src` folder, or else the shipped data. Modules share it."""

    def __init__(self, context: BuildContext, source: Folder | None) -> None:
        self.context = context
        self.source = source
        self._present: dict[str, bool] = {}

    def own_path(self, path: str, importer: Folder) -> str | None:
        """The path under which the library has an import, if it has."""
        if not may_be_standard(path):
            if not self.source or not self.source.holds(importer) or self.source.child("cmd").holds(importer):
                return None
            path = f"vendor/{path}"
        if path not in self._present:
            self._present[path] = is_plain(path) and (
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
