"""Folders of source files: on disk, in a zip archive that is read in place, or in memory."""

from __future__ import annotations

import errno
import os
import posixpath

from gotool.errors import Error
from gotool.packages import observations
from gotool.source import MAX_SOURCE_BYTES, SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

#: How long the paths of an archive's folders may be together. A deep name makes that grow with its length squared.
MAX_FOLDER_PATHS = 64 << 20


class Folder:
    """A folder, which need not exist. A `name` in it may have slashes and `..`, as in `#include`."""

    __slots__ = ("key", "path")

    def __init__(self, path: str, key: str) -> None:
        self.path = path  #: as the user would write it
        self.key = key  #: absolute, with forward slashes

    def file_names(self) -> list[str]:
        """The sorted names of its files. A missing folder has none."""
        raise NotImplementedError

    def folder_names(self) -> list[str]:
        """The sorted names of its folders, without symbolic links, which could lead in circles."""
        raise NotImplementedError

    def has(self, name: str) -> bool:
        """Whether there is a file of this name."""
        raise NotImplementedError

    def read(self, name: str) -> bytes:
        """A file's contents, which may stop just past the limit on a source file's size. Raises `OSError`."""
        raise NotImplementedError

    def child(self, name: str) -> Folder:
        raise NotImplementedError

    def parent(self) -> Folder | None:
        raise NotImplementedError

    def stamp(self, names: Iterable[str]) -> object:
        """Plain data that changes whenever one of these files does."""
        return [(name, observations.digest(self.read(name))) for name in names]

    @property
    def identity(self) -> str:
        """Like `key`, but the same by whichever links the folder is reached."""
        return self.key

    def path_of(self, name: str) -> str:
        return name if self.path == "." else os.path.join(self.path, name)

    def holds(self, other: Folder) -> bool:
        """Whether `other` is this folder, or is below it."""
        return f"{other.key}/".startswith(f"{self.key}/")

    def source(self, name: str, errors: str = "strict") -> SourceFile:
        return SourceFile.decode(self.path_of(name), self.read(name), errors)

    def __repr__(self) -> str:
        return f"<Folder {self.path}>"


class DiskFolder(Folder):
    """A folder on disk. `extra` holds files that only seem to be there, such as standard input; listings omit them."""

    __slots__ = ("_extra",)

    def __init__(self, path: str, extra: Mapping[str, bytes] | None = None) -> None:
        super().__init__(path or ".", os.path.abspath(path).replace(os.sep, "/"))
        self._extra = extra or {}

    @property
    def identity(self) -> str:
        return observations.real_path(self.path)

    def file_names(self) -> list[str]:
        return list(observations.listing(self.path)[0])

    def folder_names(self) -> list[str]:
        return list(observations.listing(self.path)[1])

    def has(self, name: str) -> bool:
        return name in self._extra or observations.is_file(self.path_of(name))

    def read(self, name: str) -> bytes:
        return self._extra[name] if name in self._extra else observations.read(self.path_of(name), MAX_SOURCE_BYTES)

    def child(self, name: str) -> Folder:
        return DiskFolder(os.path.normpath(os.path.join(self.path, name)))

    def parent(self) -> Folder | None:
        above = self.child("..")
        return None if above.key == self.key else above

    def stamp(self, names: Iterable[str]) -> object:
        return [(name, observations.stamp(self.path_of(name))) for name in names]


class VirtualTree:
    """Files that are not on disk: their slash-separated paths, and a way to read one."""

    __slots__ = ("files", "folders", "key", "label", "read")

    def __init__(self, label: str, key: str, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self.label = label
        self.key = key
        self.read = read
        self.files: dict[str, set[str]] = {}  #: the names in each folder; the root is ""
        self.folders: dict[str, set[str]] = {}
        room = MAX_FOLDER_PATHS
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
                if (room := room - len(folder)) < 0:
                    raise Error(
                        f"{label}: its folders' paths add up to more than {MAX_FOLDER_PATHS >> 20} MB, the limit"
                    )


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

    observations.depend_on(path)
    archive = open_zip(path)

    def read(name: str) -> bytes:
        with archive.open(name) as member:
            return member.read(MAX_SOURCE_BYTES + 1)

    root = VirtualFolder(VirtualTree(path, DiskFolder(path).key, archive.names(), read))
    module = find_module(archive)
    return root.child(module.prefix) if module else root
