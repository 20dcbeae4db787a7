"""Remembers which packages passed, so that after an edit `./...` checks only those that it can affect.

A pass is used only if the package's Go files, its import path and language version, the build, and gotool's own code
are as they were, and each import gives export data with the same digest and leads to the same faults. So a change to
a function's body has no importer checked again.
"""

from __future__ import annotations

from gotool import cache
from gotool.checker import ImportFailure
from gotool.packages.locations import GO
from gotool.packages.prerequisites import require_prerequisites
from gotool.packages.settings import go_setting
from gotool.packages.stamps import cache_key
from gotool.syntax import header

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.loader import Loader
    from gotool.packages.selection import SourcePackage


class PassRecord:
    """The cache's entry for the package in one folder. Make it before the check reads any file."""

    def __init__(self, loader: Loader, source: SourcePackage, *, tests: bool) -> None:
        """Work out the entry's key. Raises `Error` or `OSError` where the check is going to fail too."""
        require_prerequisites(source)
        self._loader = loader
        self._source = source
        self._tests = tests
        names = [name for name in source.folder.file_names() if name.endswith(GO)]
        name, files = cache_key(source, names)
        self._name = f"{name} {tests} {source.location.matched}"
        module, main = source.module, source.main_module
        in_workspace = bool(main and main.workspace)
        self._key = files, source.import_path, module and module.go_version, in_workspace, go_setting("CGO_ENABLED")

    def recall(self) -> int | None:
        """How many packages passed in the folder, counting an external test package. None if no pass still holds."""
        match cache.load("passes", self._name, self._key):
            case int(count), dict(imports) if all(self._effect(path) == was for path, was in imports.items()):
                return count
        return None

    def keep(self, count: int) -> None:
        files = self._source.go_files + (self._source.test_files if self._tests else [])
        paths = {path for file in files for _, path in header.imports(file.text)} - {"unsafe"}
        cache.store("passes", self._name, self._key, (count, {path: self._effect(path) for path in sorted(paths)}))

    def _effect(self, path: str) -> object:
        """All that the check of an importer can learn from an import."""
        exports, folder = self._loader.exports(self._source), self._source.folder
        try:
            digest = exports.load(path, folder).digest
        except ImportFailure:
            digest = None
        graph = exports.graph
        is_whole = graph.unusable_below(path, folder) is None
        return digest, graph.route_back(path, folder), graph.cycle_below(path, folder), is_whole
