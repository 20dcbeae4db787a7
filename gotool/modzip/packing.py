"""Chooses the files of a folder that Go would put in its module's zip."""

from __future__ import annotations

import os
from contextlib import suppress

from gotool.archive.module import VERSION_CONTROL, fold
from gotool.modzip.files import folder_files
from gotool.modzip.manifest import find_go_mod, read_go_mod
from gotool.packages.gomod import ModuleFile
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import ExitStack

    from gotool.modzip.files import File

_VENDOR = b"/vendor/"
_NAMES_SHOWN = 3


class Packing:
    """A folder's files, sorted into those that Go packs and those that it leaves out."""

    def __init__(self, folder: str, resources: ExitStack) -> None:
        """Choose the files. They can be read until `resources` is closed."""
        self.files: list[File] = []
        self.links: list[File] = []  #: Go leaves these out too, but only after it has checked their names.
        self.omitted: dict[str, str] = {}  #: the reason for each name; that of a whole folder ends in a slash
        self.notes: list[str] = []  #: how the files differ from those of the last commit
        self.stored_go_mod: File | None = None  #: as git has it, if the folder is in a repository
        self._omitted_folders: dict[str, str] = {}
        candidates = sorted(self._candidates(folder, resources), key=lambda each: each.raw_name)
        self._nested = {_folder_of(each) for each in candidates if _is_go_mod(each)} - {""}
        self._is_modern = _declared(candidates).is_at_least("1.24")
        for file in candidates:
            if reason := self._reason_to_omit(file):
                self.omitted[file.name] = reason
            elif file.is_link:
                self.omitted[file.name] = "it is a symbolic link"
                self.links.append(file)
            else:
                self.files.append(file)

    def reason_for(self, name: str) -> str:
        """Why a file is left out, or "" if the folder does not have it."""
        folders = (reason for other, reason in self._omitted_folders.items() if name.startswith(other))
        return self.omitted.get(name) or next(folders, "")

    def _candidates(self, folder: str, resources: ExitStack) -> list[File]:
        if _is_in_work_tree(folder):
            from gotool.modzip.git import Commit, tracks_files

            if tracks_files(folder):
                commit = Commit(folder, resources)
                self.stored_go_mod = commit.go_mod
                self.omitted = dict.fromkeys(commit.untracked, "git does not track it")
                self._omitted_folders = {name: why for name, why in self.omitted.items() if name.endswith("/")}
                self._note("changes that are not yet committed count", commit.uncommitted)
                self._note("files that git does not track are left out", commit.untracked)
                return commit.files
        return [each for each in folder_files(folder, VERSION_CONTROL) if each.name.rpartition("/")[2] != ".git"]

    def _note(self, what: str, names: list[str]) -> None:
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        if names:
            self.notes.append(f"{what}: {', '.join(names[:_NAMES_SHOWN])}{more}")

    def _reason_to_omit(self, file: File) -> str:
        if _is_vendored(file.raw_name, self._is_modern):
            return "it is vendored"
        folder = _folder_of(file) if self._nested else ""
        while folder:
            if folder in self._nested:
                return f"{folder} is another module"
            folder = folder.rpartition("/")[0]
        return "Mercurial adds it to archives" if file.name == ".hg_archival.txt" else ""


def _is_in_work_tree(folder: str) -> bool:
    path = os.path.realpath(folder)
    while not any(os.path.isfile(os.path.join(path, name)) for name in (".git", ".git/HEAD")):
        if path == (path := os.path.dirname(path)):
            return False
    return True


def _folder_of(file: File) -> str:
    return file.name.rpartition("/")[0]


def _is_go_mod(file: File) -> bool:
    return fold(file.name.rpartition("/")[2]) == "go.mod" and not file.is_link


def _declared(files: list[File]) -> ModuleFile:
    """What go.mod says. One that is malformed is reported by the rules, and says nothing here."""
    with suppress(SourceError):
        if go_mod := find_go_mod(files):
            return read_go_mod(go_mod, go_mod.name)
    return ModuleFile()


def _is_vendored(name: bytes, is_modern: bool) -> bool:
    """Whether a file is in a package below a `vendor` folder. Hashes may not change, so old modules keep old rules.

    Before `go 1.24` in go.mod, `vendor/modules.txt` is packed, and so is no file of a `vendor` folder below the top.
    """
    before, vendor, after = (b"/" + name).partition(_VENDOR)
    if not vendor:
        return False
    if is_modern:
        return b"/" in after or name == b"vendor/modules.txt"
    return b"/" in after or bool(before)
