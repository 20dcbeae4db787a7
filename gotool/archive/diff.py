"""Compares the files of two archives, or of an archive and a folder."""

from __future__ import annotations

import os
from functools import partial

from gotool.archive.codecs import CHUNK
from gotool.archive.members import digest
from gotool.archive.module import find_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gotool.archive.reader import Archive, Progress

    Contents = Callable[[], Iterator[bytes]]
    Files = dict[str, Contents]

ONLY_FIRST, ONLY_SECOND, CONTENTS, LINE_ENDINGS = "only in first", "only in second", "contents", "line endings"
_VERSION_CONTROL = (".bzr", ".git", ".hg", ".svn")


def differences(first: Archive | str, second: Archive | str, progress: Progress | None = None) -> list[tuple[str, str]]:
    """(name, how it differs), by name. A str is a folder's path.

    A module zip's names are taken without `module@version/`, so that it compares with a checkout or another version.
    """
    prefixes = [_module_prefix(side) for side in (first, second)]
    left, right = (
        _folder_files(side, max(prefixes)) if isinstance(side, str) else _archive_files(side, prefix, progress)
        for side, prefix in zip((first, second), prefixes, strict=True)
    )
    found = []
    for name in sorted(left.keys() | right.keys()):
        if name not in left or name not in right:
            found.append((name, ONLY_FIRST if name in left else ONLY_SECOND))
        elif digest(left[name]()) != digest(right[name]()):  # equal CRCs prove nothing about a forged file
            same_lines = digest(_with_unix_lines(left[name]())) == digest(_with_unix_lines(right[name]()))
            found.append((name, LINE_ENDINGS if same_lines else CONTENTS))
    return found


def _module_prefix(side: Archive | str) -> str:
    module = None if isinstance(side, str) else find_module(side)
    return module.prefix if module else ""


def _archive_files(archive: Archive, prefix: str, progress: Progress | None) -> Files:
    archive.check_expansion(archive.total_size())
    files: Files = {}
    for entry in archive:
        if not entry.is_dir:
            name = entry.name.removeprefix(prefix)
            while name in files:  # a second member of one name must not hide behind the first
                name += " (again)"
            files[name] = partial(archive.chunks, entry, progress)
    return files


def _folder_files(root: str, module_prefix: str) -> Files:
    if module_prefix and os.path.isdir(os.path.join(root, module_prefix)):
        root = os.path.join(root, module_prefix)  # where extracting the module put it
    files: Files = {}
    folders = [(root, "")]
    while folders:
        folder, prefix = folders.pop()
        with os.scandir(folder) as items:
            for item in items:
                if item.is_symlink():
                    files[prefix + item.name] = partial(_link_target, item.path)
                elif item.is_file():
                    files[prefix + item.name] = partial(_file_chunks, item.path)
                elif item.is_dir() and not (module_prefix and item.name in _VERSION_CONTROL):
                    folders.append((item.path, f"{prefix}{item.name}/"))
    return files


def _link_target(path: str) -> Iterator[bytes]:
    yield os.fsencode(os.readlink(path))


def _file_chunks(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while chunk := file.read(CHUNK):
            yield chunk


def _with_unix_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    held = b""  # a carriage return whose newline may start the next chunk
    for chunk in chunks:
        text = (held + chunk).replace(b"\r\n", b"\n")
        held = b"\r" if text.endswith(b"\r") else b""
        yield text.removesuffix(held)
    yield held
