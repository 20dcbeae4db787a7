"""The files of an archive or a folder, in one form."""

from __future__ import annotations

import os
import stat
from functools import partial

from gotool.archive.codecs import CHUNK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterator

    from gotool.archive.reader import Archive, Progress


class File:
    """A file, a symbolic link (whose contents are its target), or a directory entry (whose name ends in a slash)."""

    __slots__ = ("chunks", "is_link", "name", "raw_name", "size")

    def __init__(
        self, name: str, raw_name: bytes, size: int, is_link: bool, chunks: Callable[[], Iterator[bytes]]
    ) -> None:
        self.name = name  #: with forward slashes
        self.raw_name = raw_name  #: the bytes that Go hashes
        self.size = size
        self.is_link = is_link
        self.chunks = chunks


def archive_files(archive: Archive, progress: Progress | None = None) -> list[File]:
    archive.check_expansion(archive.total_size())
    return [
        File(entry.name, entry.raw_name, entry.size, entry.is_symlink, partial(archive.chunks, entry, progress))
        for entry in archive
    ]


def files_below(files: list[File], prefix: str) -> list[File]:
    """The files whose names start with a prefix, named without it."""
    raw = os.fsencode(prefix)
    return [
        File(each.name.removeprefix(prefix), each.raw_name[len(raw) :], each.size, each.is_link, each.chunks)
        for each in files
        if each.raw_name.startswith(raw)
    ]


def folder_files(root: str, skipped: Container[str] = ()) -> list[File]:
    """The regular files and the links below a folder, except in the folders with the `skipped` names."""
    files, folders = [], [(root, "")]
    while folders:
        folder, prefix = folders.pop()
        with os.scandir(folder) as items:
            for item in items:
                name, status = prefix + item.name, item.stat(follow_symlinks=False)
                is_link = stat.S_ISLNK(status.st_mode)
                if is_link or stat.S_ISREG(status.st_mode):
                    chunks = partial(_link_target if is_link else _file_chunks, item.path)
                    files.append(File(name, os.fsencode(name), status.st_size, is_link, chunks))
                elif stat.S_ISDIR(status.st_mode) and item.name not in skipped:
                    folders.append((item.path, f"{name}/"))
    return files


def _link_target(path: str) -> Iterator[bytes]:
    yield os.fsencode(os.readlink(path))


def _file_chunks(path: str) -> Iterator[bytes]:
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(CHUNK):
            yield chunk
