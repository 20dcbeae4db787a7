"""Writes members to disk.

Nothing is written outside the target, because a path has no `..` and no root, and no symbolic link is ever followed:
each folder on the way is checked to be a real one, and a file or link gets its name by a rename.
"""

from __future__ import annotations

import os
import shutil
import stat
from contextlib import suppress

from gotool.archive.errors import ZipError, about_member
from gotool.archive.portable import windows_problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gotool.archive.entry import Entry

    Parts = tuple[str, ...]

MAX_DEPTH = 1000
_LONGEST_LINK = 4096
_SHOWN_PROBLEMS = 20
_JUNCTION = 0xA0000003  # its reparse tag, which `stat` has on Windows only


class _RefusedError(Exception):
    """Why one member is not written."""


def _parts(entry: Entry) -> Parts:
    """Where a member goes, below the target."""
    windows = os.name == "nt"
    name = entry.name if entry.from_unix and not windows else entry.name.replace("\\", "/")
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    drive = name[:1].isalpha() and name[1:3] == ":/"
    if (name.startswith("/") and parts) or drive:
        raise _RefusedError("its path is absolute")
    if ".." in parts:
        raise _RefusedError("its path has a .. in it")
    if "\0" in name or not (parts or entry.is_dir):
        raise _RefusedError("no file can have this name")
    if len(parts) > MAX_DEPTH:
        raise _RefusedError(f"its path is deeper than the limit of {MAX_DEPTH} folders")
    for part in parts if windows else ():
        if problem := windows_problem(part):
            raise _RefusedError(problem)
    return parts


def _mode_on_disk(path: str) -> int | None:
    try:
        status = os.lstat(path)
    except OSError:  # if it is not simply absent, writing will say why
        return None
    # A Windows junction leads elsewhere as a link does.
    return stat.S_IFLNK if getattr(status, "st_reparse_tag", 0) == _JUNCTION else status.st_mode


class Extraction:
    """One run of `extract`: a plan, which refuses all that it can foresee, and then the writing."""

    def __init__(
        self,
        archive_name: str,
        target: str | os.PathLike[str],
        overwrite: bool,
        chunks: Callable[[Entry], Iterator[bytes]],
    ) -> None:
        self._archive_name = archive_name
        self._target = os.fspath(target) or "."
        self._overwrite = overwrite
        self._chunks = chunks
        self._problems: list[str] = []
        self._folders: dict[Parts, bool] = {(): False}  # those known to be real, and whether we made them
        self._temporary_name = f".gotool-{os.urandom(6).hex()}.part"

    def run(self, entries: list[Entry]) -> None:
        plan = self._plan(entries)
        self._check_paths(plan)
        self._raise_problems("nothing was extracted")
        os.makedirs(self._target, exist_ok=True)
        needed, free = sum(entry.size for entry in plan.values()), shutil.disk_usage(self._target).free
        if 0 < free < needed:  # some file systems always report 0
            raise ZipError(f"{self._archive_name}: expands to {needed} bytes, but {self._target} has {free} free")
        for parts, entry in plan.items():
            self._attempt(self._write, parts, entry)
        # Last, and deepest first, since writing into a folder changes its time and needs its permission.
        for parts in sorted((parts for parts, made in self._folders.items() if made and parts in plan), reverse=True):
            self._attempt(self._finish_folder, parts, plan[parts])
        self._raise_problems("the other members were extracted")

    def _plan(self, entries: list[Entry]) -> dict[Parts, Entry]:
        """The member that goes to each path."""
        plan: dict[Parts, Entry] = {}
        for entry in entries:
            try:
                parts = _parts(entry)
                earlier = plan.get(parts, entry)
                if earlier.is_dir != entry.is_dir:
                    raise _RefusedError("the archive has both a file and a folder of this name")
                if not earlier.looks_like(entry) and not self._overwrite:
                    raise _RefusedError("the archive has another member of this name; --overwrite keeps the last")
                plan[parts] = entry
            except _RefusedError as refusal:
                self._note(entry, refusal)
        return plan

    def _check_paths(self, plan: dict[Parts, Entry]) -> None:
        """Nothing but real folders may lie on the way to a member, in the archive or on disk."""
        checked: set[Parts] = {()}
        for parts, entry in plan.items():
            try:
                for folder in _unseen(parts if entry.is_dir else parts[:-1], checked):
                    if folder in plan and not plan[folder].is_dir:
                        kind = "symbolic link" if plan[folder].is_symlink else "file"
                        raise _RefusedError(f"it lies under {plan[folder].name}, which is a {kind}")
                    self._folder_exists(folder)
                    checked.add(folder)
                if not entry.is_dir:
                    self._check_vacant(self._path(parts))
            except _RefusedError as refusal:
                self._note(entry, refusal)

    def _path(self, parts: Parts) -> str:
        return os.path.join(self._target, os.sep.join(parts))

    def _folder_exists(self, parts: Parts) -> bool:
        path = self._path(parts)
        mode = _mode_on_disk(path)
        if mode is not None and not stat.S_ISDIR(mode):
            raise _RefusedError(f"{path} is a {'symbolic link' if stat.S_ISLNK(mode) else 'file'}, not a folder")
        return mode is not None

    def _check_vacant(self, path: str) -> None:
        mode = _mode_on_disk(path)
        if mode is not None and stat.S_ISDIR(mode):
            raise _RefusedError(f"{path} is a folder")
        if mode is not None and not self._overwrite:
            raise _RefusedError(f"{path} exists; --overwrite replaces it")

    def _write(self, parts: Parts, entry: Entry) -> None:
        # The plan's checks are made again here, where the file system may take two spellings for one name.
        for folder in _unseen(parts if entry.is_dir else parts[:-1], self._folders):
            missing = not self._folder_exists(folder)
            if missing:
                os.mkdir(self._path(folder))
            self._folders[folder] = missing
        if entry.is_dir:
            return
        path, temporary = self._path(parts), self._path((*parts[:-1], self._temporary_name))
        try:
            (self._write_link if entry.is_symlink else self._write_file)(temporary, entry)
            self._check_vacant(path)
            os.replace(temporary, path)
        except BaseException:
            with suppress(OSError):
                os.unlink(temporary)
            raise

    def _write_file(self, path: str, entry: Entry) -> None:
        permissions = (entry.mode or 0) & 0o777 or 0o666  # the umask applies, and set-user-id never does
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, permissions)) as file:
            file.writelines(self._chunks(entry))
        _set_time(path, entry)

    def _write_link(self, path: str, entry: Entry) -> None:
        target = b"".join(self._chunks(entry)) if entry.size <= _LONGEST_LINK else b""
        if not target or b"\0" in target:
            raise _RefusedError("no symbolic link can have its target")
        os.symlink(os.fsdecode(target), path)

    def _finish_folder(self, parts: Parts, entry: Entry) -> None:
        path = self._path(parts)
        _set_time(path, entry)
        # Some writers give folders a file's permissions, which would lock their contents away.
        if entry.mode and entry.mode & stat.S_IXUSR:
            os.chmod(path, stat.S_IMODE(os.stat(path).st_mode) & (entry.mode | ~0o777))

    def _attempt(self, action: Callable[[Parts, Entry], None], parts: Parts, entry: Entry) -> None:
        try:
            action(parts, entry)
        except ZipError as error:
            self._problems.append(str(error))
        except OSError as error:
            self._note(entry, error.strerror)
        except (_RefusedError, UnicodeError) as refusal:
            self._note(entry, refusal)

    def _note(self, entry: Entry, problem: object) -> None:
        self._problems.append(about_member(self._archive_name, entry.name, problem))

    def _raise_problems(self, outcome: str) -> None:
        if self._problems:
            hidden = len(self._problems) - _SHOWN_PROBLEMS
            lines = [*self._problems[:_SHOWN_PROBLEMS], f"and {hidden} more; {outcome}" if hidden > 0 else outcome]
            raise ZipError("\n".join(lines))


def _unseen(folder: Parts, seen: set[Parts] | dict[Parts, bool]) -> list[Parts]:
    """The folder and those above it that are not yet seen, from the top down."""
    unseen = []
    while folder not in seen:
        unseen.append(folder)
        folder = folder[:-1]
    return unseen[::-1]


def _set_time(path: str, entry: Entry) -> None:
    modified = entry.modified
    if modified:
        with suppress(OverflowError, OSError):  # the file system may not reach that date
            os.utime(path, (modified.timestamp(),) * 2)
