"""Finds the folder that an import path means. Nothing is downloaded."""

from __future__ import annotations

from functools import cached_property

from gotool.checker.config import ImportFailure
from gotool.packages import observations
from gotool.packages.failures import BrokenImport
from gotool.packages.folders import DiskFolder, zip_folder
from gotool.packages.gomod import ModuleFile, module_source, parse_module_file
from gotool.packages.library import has_go_files, is_plain, may_be_standard
from gotool.packages.modules import Module, escape_capitals, gopath_modules, read_module
from gotool.packages.settings import go_flags, module_cache
from gotool.packages.versions import lists_all_requirements, select_versions
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.packages.folders import Folder
    from gotool.packages.library import Library
    from gotool.packages.modules import Workspace
    from gotool.source import SourceFile


class Resolver:
    """Resolves imports for the packages of one main module, and for all that they depend on."""

    def __init__(self, module: Module | None, library: Library) -> None:
        self.library = library
        self._module = module
        self._found: dict[tuple[str, str], tuple[str, Folder]] = {}
        self._local: dict[str, bool] = {}
        self._dependencies: dict[tuple[str, str], Folder] = {}

    def find(self, path: str, importer: Folder) -> tuple[str, Folder | None]:
        """The package's own path (which for a vendored one may be longer), and its folder unless it is shipped.

        Raises `ImportFailure`, saying where it looked.
        """
        library = self.library
        if standard := library.own_path(path, importer):
            return standard, library.source and library.source.child(standard)
        if not is_plain(path):
            kind = "absolute" if path.startswith("/") else "relative" if path.startswith(".") else "malformed"
            raise ImportFailure(f'import "{path}": cannot import {kind} path')
        key = path, "" if self._module and self._module.file.path else importer.key  # only GOPATH nests `vendor`
        try:
            return self._found.get(key) or self._found.setdefault(key, self._search(path, importer))
        except SourceError as error:
            raise BrokenImport(error.diagnostics[0]) from None

    def _search(self, path: str, importer: Folder) -> tuple[str, Folder]:
        tried = []
        for own_path, folder in self._candidates(path, importer):
            if has_go_files(folder):
                self._require_provider(path, folder)
                return own_path, folder
            tried.append(folder.path)
        reasons = [self.library.explain_absence(path)] if may_be_standard(path) else []
        if tried:
            reasons.append(f"no Go files in {' or '.join(tried)}")
        if tried or not reasons:
            reasons += self._advice(path)
        raise ImportFailure("; ".join(reasons))

    def _require_provider(self, path: str, folder: Folder) -> None:
        """Raises `ImportFailure` if the package was found through a replacement that Go would not use."""
        if not self._module or not _holders(path, (old for old, _ in self._replacements)):
            return
        if any(folder.key == own.key for own in self._own_folders(path)):
            return
        for provider, root in self._providers(path):
            if root.child(path[len(provider) + 1 :] or ".").key != folder.key:
                continue
            version = self._listed_versions(path).get(provider, "")
            if not version and go_flags().get("mod") != "mod":
                raise ImportFailure(f"module {provider} is replaced but not required; run `go get {provider}`")
            if not isinstance(self._replaced(provider, version), tuple) and not root.has("go.mod"):
                raise ImportFailure(f"module {provider} is replaced by {root.path}, which has no go.mod")
            return

    def roots(self, prefix: str, importer: Folder) -> list[Folder]:
        """The folders below which lie the packages that the pattern `prefix/...` means."""
        source = self.library.source
        known = [module.file.path for module in self._main_modules]
        known += [path for module in self._main_modules for path in module.file.requirements]
        roots = []
        for path in dict.fromkeys([prefix, *sorted(each for each in known if each.startswith(f"{prefix}/"))]):
            folders = [source.child(path)] if source and may_be_standard(path) else []
            folders += [folder for _, folder in self._candidates(path, importer)]
            roots += [folder for folder in folders if folder.file_names() or folder.folder_names()][:1]
        return roots

    def is_local(self, path: str, importer: Folder) -> bool:
        """Whether an import is of the user's own code, and not of Go's or of a published module's."""
        if path not in self._local:
            try:
                _, folder = (path, None) if self.library.own_path(path, importer) else self.find(path, importer)
            except ImportFailure:
                folder = None
            self._local[path] = folder is not None and not self._module_cache.holds(folder)
        return self._local[path]

    def _candidates(self, path: str, importer: Folder) -> Iterator[tuple[str, Folder]]:
        module = self._module
        if module is None or not module.file.path:
            yield from self._gopath_candidates(path, importer)
            return
        yield from ((path, folder) for folder in self._own_folders(path))
        vendor = (self._workspace or module).folder.child("vendor")
        own_path = f"cmd/vendor/{path}" if module.in_goroot and module.file.path == "cmd" else path
        vendored = [(own_path, vendor.child(path))] if vendor.has("modules.txt") else []
        if vendored and self._prefers(vendor, module):
            yield vendored.pop()
        for provider, root in self._providers(path):
            yield path, root.child(path[len(provider) + 1 :] or ".")
        yield from vendored

    def _own_folders(self, path: str) -> Iterator[Folder]:
        """Where the main modules would keep a package."""
        for module in sorted(self._main_modules, key=lambda each: -len(each.file.path)):
            if (folder := module.folder_of(path)) and not _in_nested_module(folder, module):
                yield folder

    def _prefers(self, vendor: Folder, module: Module) -> bool:
        """Whether Go would build from the `vendor` folder. If not, it is only the last resort."""
        if module.in_goroot:
            return True
        if mode := go_flags().get("mod"):
            return mode == "vendor"
        if self._workspace:
            return vendor.read("modules.txt").startswith(b"## workspace")
        return not module.file.go_version or module.file.is_at_least("1.14")

    def _gopath_candidates(self, path: str, importer: Folder) -> Iterator[tuple[str, Folder]]:
        modules = gopath_modules()
        home = next((each for each in modules if each.folder.holds(importer)), None)
        folder: Folder | None = importer
        while home and folder and folder.key != home.folder.key:
            if "vendor" in folder.folder_names():
                vendored = folder.child(f"vendor/{path}")
                yield home.import_path(vendored), vendored
            folder = folder.parent()
        yield from ((path, each.folder.child(path)) for each in modules)

    def _providers(self, path: str) -> Iterator[tuple[str, Folder]]:
        """The required modules that could hold a package, with their roots, likeliest first."""
        versions = self._listed_versions(path)
        for provider in _holders(path, {*versions, *(replaced for replaced, _ in self._replacements)}):
            yield provider, self._dependency(provider, versions.get(provider, ""))

    def _listed_versions(self, path: str) -> dict[str, str]:
        """The versions of the required modules. The graph is not walked if go.mod itself settles this package's."""
        main = [module.file for module in self._main_modules]
        listed = len(main) == 1 and lists_all_requirements(main[0]) and _holders(path, main[0].requirements)
        return main[0].requirements if listed else self._versions

    def _advice(self, path: str) -> list[str]:
        module = self._module
        if module is None or not module.file.path:
            return [] if module else ["no go.mod was found here or above"]
        roots = [root for _, root in self._providers(path)]
        if not roots and not any(each.folder_of(path) for each in self._main_modules):
            return [f"no module in {module.folder.path_of('go.mod')} provides it"]
        missing = any(self._module_cache.holds(root) and not root.file_names() for root in roots)
        return ["gotool downloads nothing: run `go mod download`"] if missing else []

    @property
    def _workspace(self) -> Workspace | None:
        return self._module.workspace if self._module else None

    @cached_property
    def _main_modules(self) -> list[Module]:
        own = self._module
        if own is None or own.workspace is None:
            return [own] if own else []
        members = {**own.workspace.members, own.folder.identity: own.folder}
        return [read_module(folder) for folder in members.values() if folder.has("go.mod")]

    @cached_property
    def _replacements(self) -> dict[tuple[str, str], Folder | tuple[str, str]]:
        """What each replaced module stands for: a folder, or another path and version.

        A workspace's replacements win over its modules', even one for any version over one for just one.
        """
        overridden = self._workspace.file.replacements if self._workspace else {}
        owners: list[Module | Workspace] = [*self._main_modules, *filter(None, [self._workspace])]
        return {
            old: (path, version) if version else owner.folder.child(path.replace("\\", "/"))
            for owner in owners
            for old, (path, version) in owner.file.replacements.items()
            if owner is self._workspace or (old[0], "") not in overridden
        }

    @cached_property
    def _versions(self) -> dict[str, str]:
        return select_versions([module.file for module in self._main_modules], self._dependency_file)

    def _replaced(self, path: str, version: str) -> Folder | tuple[str, str]:
        return self._replacements.get((path, version)) or self._replacements.get((path, "")) or (path, version)

    def _dependency_file(self, path: str, version: str) -> ModuleFile:
        source: SourceFile | None = None
        if isinstance(replaced := self._replaced(path, version), tuple):
            downloads, name = self._downloads(replaced[0]), f"{escape_capitals(replaced[1])}.mod"
            source = module_source(downloads, name) if downloads.has(name) else None
        if source is None and (root := self._dependency(path, version)).has("go.mod"):
            source = module_source(root, "go.mod")
        return parse_module_file(source, strict=False) if source else ModuleFile()

    def _dependency(self, path: str, version: str) -> Folder:
        """A required module's root: a replacement, or in the module cache, unpacked or still in its zip."""
        replaced = self._replaced(path, version)
        if not isinstance(replaced, tuple):
            return replaced
        if replaced not in self._dependencies:
            path, version = replaced
            root = self._module_cache.child(f"{escape_capitals(path)}@{escape_capitals(version)}")
            downloads, name = self._downloads(path), f"{escape_capitals(version)}.zip"
            if not observations.is_folder(root.path) and downloads.has(name):
                root = zip_folder(downloads.path_of(name))
            self._dependencies[replaced] = root
        return self._dependencies[replaced]

    def _downloads(self, path: str) -> Folder:
        return self._module_cache.child(f"cache/download/{escape_capitals(path)}/@v")

    @cached_property
    def _module_cache(self) -> Folder:
        return DiskFolder(module_cache())


def _holders(path: str, modules: Iterable[str]) -> list[str]:
    """The modules that a package's path lies in, longest first."""
    return sorted((each for each in modules if f"{path}/".startswith(f"{each}/")), key=len, reverse=True)


def _in_nested_module(start: Folder, module: Module) -> bool:
    folder: Folder | None = start
    while folder and folder.key != module.folder.key:
        if folder.has("go.mod"):
            return True
        folder = folder.parent()
    return False
