"""Writes members to disk.

Nothing is written outside the target, because a path has no `..` and no root, and no symbolic link is ever followed:
each folder on the way is checked to be a real one, and a file or link gets its name by a rename.
Nor is a link made that leads outside, since whatever reads or writes the folder next would follow it.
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
    from gotool.archive.storage import Storage

    Parts = tuple[str, ...]

MAX_DEPTH = 1000
MAX_TOTAL_DEPTH = 10_000_000  #: the sum of the depths of all folders, which time and memory grow with
_LONGEST_LINK = 4096
_SHOWN_PROBLEMS = 20
_LEADS_OUTSIDE = "the link may lead out of the folder; --outside-links makes it all the same"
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


class Contents:
    """The ways in which an extraction reads members."""

    def __init__(
        self,
        chunks: Callable[[Entry], Iterator[bytes]],
        peek: Callable[[Entry], bytes],
        are_alike: Callable[[list[Entry]], bool],
    ) -> None:
        self.chunks = chunks
        self.peek = peek  #: reads a whole member, which does not count as progress
        self.are_alike = are_alike


class Extraction:
    """One run of `extract`: a plan, which refuses all that it can foresee, and then the writing."""

    def __init__(
        self,
        storage: Storage,
        contents: Contents,
        target: str | os.PathLike[str],
        *,
        overwrite: bool,
        outside_links: bool,
    ) -> None:
        self._storage = storage
        self._archive_name = storage.name
        self._contents = contents
        self._target = os.fspath(target) or "."
        self._overwrite = overwrite
        self._outside_links = outside_links
        self._planned_folders: set[Parts] = {()}
        self._problems: list[str] = []
        self._folders: dict[Parts, bool] = {(): False}  # those known to be real, and whether we made them
        self._links_made: set[Parts] = set()
        self._temporary_name = f".gotool-{os.urandom(6).hex()}.part"

    def run(self, entries: list[Entry]) -> None:
        plan = self._plan(entries)
        self._check_paths(plan)
        links = {} if self._outside_links else {parts: entry for parts, entry in plan.items() if entry.is_symlink}
        for parts, entry in links.items():
            self._attempt(self._check_link, parts, entry)
        self._raise_problems("nothing was extracted")
        os.makedirs(self._target, exist_ok=True)
        needed, free = sum(entry.size for entry in plan.values()), shutil.disk_usage(self._target).free
        if 0 < free < needed:  # some file systems always report 0
            raise ZipError(f"{self._archive_name}: expands to {needed} bytes, but {self._target} has {free} free")
        for parts, entry in plan.items():
            self._attempt(self._write, parts, entry)
        for parts, entry in links.items():
            self._attempt(self._confirm_link, parts, entry)
        # Last, and deepest first, since writing into a folder changes its time and needs its permission.
        for parts in sorted((parts for parts, made in self._folders.items() if made and parts in plan), reverse=True):
            self._attempt(self._finish_folder, parts, plan[parts])
        self._raise_problems("the other members were extracted")

    def _plan(self, entries: list[Entry]) -> dict[Parts, Entry]:
        """The member that goes to each path."""
        members: dict[Parts, list[Entry]] = {}
        for entry in entries:
            try:
                members.setdefault(_parts(entry), []).append(entry)
            except _RefusedError as refusal:
                self._note(entry, refusal)
        for rivals in members.values():
            if len({entry.is_dir for entry in rivals}) > 1:
                self._note(rivals[-1], "the archive has both a file and a folder of this name")
            elif not (self._overwrite or self._contents.are_alike(rivals)):
                self._note(rivals[-1], "the archive has another member of this name; --overwrite keeps the last")
        return {parts: rivals[-1] for parts, rivals in members.items()}

    def _check_paths(self, plan: dict[Parts, Entry]) -> None:
        """Nothing but real folders may lie on the way to a member, in the archive or on disk."""
        checked, total_depth = self._planned_folders, 0
        for parts, entry in plan.items():
            try:
                for folder in _unseen(parts if entry.is_dir else parts[:-1], checked):
                    if folder in plan and not plan[folder].is_dir:
                        kind = "symbolic link" if plan[folder].is_symlink else "file"
                        raise _RefusedError(f"it lies under {plan[folder].name}, which is a {kind}")
                    self._folder_exists(folder)
                    checked.add(folder)
                    total_depth += len(folder)
                if not entry.is_dir:
                    self._check_vacant(self._path(parts))
            except _RefusedError as refusal:
                self._note(entry, refusal)
            if total_depth > MAX_TOTAL_DEPTH:
                raise ZipError(
                    f"{self._archive_name}: its folders' depths add up to over {MAX_TOTAL_DEPTH:,}, the limit"
                )

    def _check_link(self, parts: Parts, entry: Entry) -> None:
        """A link must stay inside, whatever the links that it passes through, provided that those do too.

        So `..` may only leave a real folder: after a link, such as one to `.`, it would climb higher than it seems to.
        """
        destination = self._link_target(entry).replace(os.sep, "/")
        if destination.startswith("/") or os.path.splitdrive(destination)[0]:
            raise _RefusedError(_LEADS_OUTSIDE)
        place = parts[:-1]
        for step in destination.split("/"):
            if step == ".." and not (place and self._is_real_folder(place)):
                raise _RefusedError(_LEADS_OUTSIDE)
            place = place[:-1] if step == ".." else place if step in ("", ".") else (*place, step)
        if self._lies_outside(place):  # by way of a link that was there before
            raise _RefusedError(_LEADS_OUTSIDE)

    def _confirm_link(self, parts: Parts, entry: Entry) -> None:
        """Only now can a chain be followed in which new links lead to one that was there before."""
        path = self._path(parts)
        if parts in self._links_made and self._lies_outside(parts):
            os.unlink(path)
            raise _RefusedError(_LEADS_OUTSIDE)

    def _is_real_folder(self, parts: Parts) -> bool:
        unplanned = _unseen(parts, self._planned_folders)
        return all(stat.S_ISDIR(_mode_on_disk(self._path(folder)) or 0) for folder in unplanned)

    def _lies_outside(self, parts: Parts) -> bool:
        root, place = (os.path.join(os.path.realpath(self._path(each)), "") for each in ((), parts))
        return not place.startswith(root)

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
        if mode is not None and self._storage.is_file(os.lstat(path)):
            raise _RefusedError(f"{path} is the archive itself")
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
        if entry.is_symlink:
            self._links_made.add(parts)

    def _write_file(self, path: str, entry: Entry) -> None:
        permissions = (entry.mode or 0) & 0o777 or 0o666  # the umask applies, and set-user-id never does
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, permissions)) as file:
            file.writelines(self._contents.chunks(entry))
        _set_time(path, entry)

    def _write_link(self, path: str, entry: Entry) -> None:
        os.symlink(self._link_target(entry), path)

    def _link_target(self, entry: Entry) -> str:
        target = self._contents.peek(entry) if entry.size <= _LONGEST_LINK else b""
        if not target or b"\0" in target:
            raise _RefusedError("no symbolic link can have its target")
        return os.fsdecode(target)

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
