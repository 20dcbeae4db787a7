"""Folders of source files: on disk, in a zip archive that is read in place, or in memory."""

from __future__ import annotations

import errno
import os
import posixpath
import time

from gotool.source import MAX_SOURCE_BYTES, SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

# A file system's clock may tick this slowly, so a file that changed within it can change again unnoticed.
_CLOCK_TICK_NS = 2_000_000_000
# On Windows `st_ctime` is when a file was created, so an edit that restores the modification time leaves no trace.
_HAS_CHANGE_TIME = os.name != "nt"


class Folder:
    """A folder, which need not exist. A `name` in it may have slashes and `..`, as in `#include`."""

    __slots__ = ("key", "path")

    def __init__(self, path: str, key: str) -> None:
        self.path = path  #: as the user would write it
        self.key = key  #: absolute, with forward slashes

    def file_names(self) -> list[str]:
        """Sorted; empty if the folder is missing."""
        raise NotImplementedError

    def folder_names(self) -> list[str]:
        """Sorted, and without symbolic links, which could lead in circles."""
        raise NotImplementedError

    def has(self, name: str) -> bool:
        """Whether there is a file of this name."""
        raise NotImplementedError

    def read(self, name: str) -> bytes:
        """Raises OSError. It may stop just past the limit on a source file's size."""
        raise NotImplementedError

    def child(self, name: str) -> Folder:
        raise NotImplementedError

    def parent(self) -> Folder | None:
        raise NotImplementedError

    def stamp(self, names: Iterable[str]) -> object:
        """Plain data that changes whenever one of these files does."""
        return [(name, digest(self.read(name))) for name in names]

    def path_of(self, name: str) -> str:
        return name if self.path == "." else os.path.join(self.path, name)

    def holds(self, other: Folder) -> bool:
        """Whether `other` is this folder, or is below it."""
        return f"{other.key}/".startswith(f"{self.key}/")

    def source(self, name: str, errors: str = "strict") -> SourceFile:
        return SourceFile.decode(self.path_of(name), self.read(name), errors)

    def __repr__(self) -> str:
        return f"<Folder {self.path}>"


def digest(data: bytes) -> bytes:
    from hashlib import blake2b

    return blake2b(data, digest_size=16).digest()


class DiskFolder(Folder):
    """`extra` holds files that only seem to be here, such as standard input. Listings leave them out."""

    __slots__ = ("_extra",)

    def __init__(self, path: str, extra: Mapping[str, bytes] | None = None) -> None:
        super().__init__(path or ".", os.path.abspath(path).replace(os.sep, "/"))
        self._extra = extra or {}

    def _entries(self) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(self.path) as entries:
                return list(entries)
        except (FileNotFoundError, NotADirectoryError):
            return []

    def file_names(self) -> list[str]:
        return sorted([entry.name for entry in self._entries() if _is_file(entry)])

    def folder_names(self) -> list[str]:
        return sorted(entry.name for entry in self._entries() if entry.is_dir(follow_symlinks=False))

    def has(self, name: str) -> bool:
        return name in self._extra or os.path.isfile(self.path_of(name))

    def read(self, name: str) -> bytes:
        if name in self._extra:
            return self._extra[name]
        with open(self.path_of(name), "rb") as file:
            size = os.fstat(file.fileno()).st_size  # a pipe or a device has none
            return file.read(-1 if 0 < size <= MAX_SOURCE_BYTES else MAX_SOURCE_BYTES + 1)

    def child(self, name: str) -> Folder:
        return DiskFolder(os.path.normpath(os.path.join(self.path, name)))

    def parent(self) -> Folder | None:
        above = self.child("..")
        return None if above.key == self.key else above

    def stamp(self, names: Iterable[str]) -> object:
        settled = time.time_ns() - _CLOCK_TICK_NS
        prefix = os.path.join(self.path, "")
        stamps = []
        for name in names:
            status = os.stat(prefix + name)
            modified, changed = status.st_mtime_ns, status.st_ctime_ns
            times_tell = _HAS_CHANGE_TIME and modified <= settled and changed <= settled
            content = None if times_tell else digest(self.read(name))
            stamps.append((name, status.st_size, modified, changed, status.st_ino, content))
        return stamps


def _is_file(entry: os.DirEntry[str]) -> bool:
    """A broken link counts, so that it is an error if it is needed, and only then."""
    return not os.path.isdir(entry) if entry.is_symlink() else entry.is_file()


class VirtualTree:
    """Files that are not on disk: their slash-separated paths, and a way to read one."""

    __slots__ = ("files", "folders", "key", "label", "read")

    def __init__(self, label: str, key: str, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self.label = label
        self.key = key
        self.read = read
        self.files: dict[str, set[str]] = {}  #: the names in each folder; the root is ""
        self.folders: dict[str, set[str]] = {}
        for path in paths:
            if path.endswith("/") or not {"", ".", ".."}.isdisjoint(path.split("/")):
                continue
            folder, _, name = path.rpartition("/")
            self.files.setdefault(folder, set()).add(name)
            while folder:
                folder, _, name = folder.rpartition("/")
                if name in self.folders.setdefault(folder, set()):
                    break
                self.folders[folder].add(name)


class VirtualFolder(Folder):
    __slots__ = ("inner", "tree")

    def __init__(self, tree: VirtualTree, inner: str = "") -> None:
        super().__init__("/".join(filter(None, (tree.label, inner))) or ".", f"{tree.key}/{inner}".rstrip("/"))
        self.tree = tree
        self.inner = inner  #: its path in the tree

    def _locate(self, name: str) -> str:
        path = posixpath.normpath(posixpath.join(self.inner, name))
        if path.startswith("/"):
            return ".." + path  # outside the tree, where nothing exists
        return "" if path == "." else path

    def file_names(self) -> list[str]:
        return sorted(self.tree.files.get(self.inner, ()))

    def folder_names(self) -> list[str]:
        return sorted(self.tree.folders.get(self.inner, ()))

    def has(self, name: str) -> bool:
        folder, _, name = self._locate(name).rpartition("/")
        return name in self.tree.files.get(folder, ())

    def read(self, name: str) -> bytes:
        if not self.has(name):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), self.path_of(name))
        return self.tree.read(self._locate(name))

    def child(self, name: str) -> Folder:
        return VirtualFolder(self.tree, self._locate(name))

    def parent(self) -> Folder | None:
        return self.child("..") if self.inner else None


def memory_folder(files: Mapping[str, str | bytes]) -> Folder:
    """A tree of the given texts, by slash-separated path."""

    def read(path: str) -> bytes:
        text = files[path]
        # A lone surrogate passes, so that decoding the file reports it with its position.
        return text.encode(errors="surrogatepass") if isinstance(text, str) else text

    return VirtualFolder(VirtualTree("", "<memory>", files, read))


def zip_folder(path: str) -> Folder:
    """The root of an archive, or in a module zip the `module@version` folder that every name starts with."""
    from gotool.archive.module import find_module
    from gotool.archive.reader import open_zip

    archive = open_zip(path)

    def read(name: str) -> bytes:
        with archive.open(name) as member:
            return member.read(MAX_SOURCE_BYTES + 1)

    root = VirtualFolder(VirtualTree(path, DiskFolder(path).key, archive.names(), read))
    module = find_module(archive)
    return root.child(module.prefix) if module else root
