"""Where the standard library is."""

from __future__ import annotations

from functools import cached_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.context import BuildContext
    from gotool.packages.folders import Folder
    from gotool.packages.shipped import ShippedLibrary
    from gotool.packages.toolchains import Toolchain


def may_be_standard(path: str) -> bool:
    return "." not in path.partition("/")[0]


def is_plain(path: str) -> bool:
    """Whether a path stays below the folder that it is joined to."""
    return {"", ".", ".."}.isdisjoint(path.split("/")) and not any(odd in path for odd in "\\:\0")


def has_go_files(folder: Folder) -> bool:
    return any(name.endswith(".go") for name in folder.file_names())


class Library:
    """The standard library for one target: a Go tree's `src` folder, or else the shipped data. Modules share it."""

    def __init__(self, context: BuildContext, toolchain: Toolchain) -> None:
        self.context = context
        self.source = toolchain.source
        if toolchain.newer_source and not self.shipped.spans:  # for this target there is nothing better
            self.source = toolchain.newer_source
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
