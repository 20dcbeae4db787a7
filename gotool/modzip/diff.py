"""Compares the files of two archives or folders, and so explains why their hashes differ."""

from __future__ import annotations

import os
from collections import Counter
from contextlib import ExitStack

from gotool.archive.members import digest
from gotool.archive.module import find_module
from gotool.archive.parallel import map_by_size
from gotool.modzip.files import archive_files, files_below, folder_files
from gotool.modzip.packing import Packing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.archive.reader import Archive, Progress
    from gotool.modzip.files import File


class Comparison:
    """How two sides differ. Each is an archive, or the path of a folder.

    A module zip's names are taken without `module@version/`, so that it compares with a checkout or another version.
    """

    def __init__(self, first: Archive | str, second: Archive | str, progress: Progress | None = None) -> None:
        prefixes = [_module_prefix(side) for side in (first, second)]
        has_folder = isinstance(first, str) or isinstance(second, str)
        with ExitStack() as resources:
            left, right = (
                _folder_side(side, max(prefixes), resources)
                if isinstance(side, str)
                else _archive_side(side, prefix, progress, with_folders=bool(prefix) or not has_folder)
                for side, prefix in zip((first, second), prefixes, strict=True)
            )
            names = sorted(left.files.keys() | right.files.keys())
            sizes = [(left.files.get(name) or right.files[name]).size for name in names]
            found = map_by_size(lambda index: _difference(names[index], left, right), sizes)
        #: Each name that differs, and how.
        self.differences = [(name, how) for name, how in zip(names, found, strict=True) if how]
        self.notes = [*left.notes, *right.notes]  #: what else has a part in the hashes
        if prefixes[0] != prefixes[1] and not has_folder:
            one, other = (prefix or "no module@version/" for prefix in prefixes)
            self.notes.append(f"the hashes differ in any case: names start with {one} in one, and {other} in the other")


class _Side:
    def __init__(
        self, name: str, files: list[File], packing: Packing | None = None, *, is_archive: bool = False
    ) -> None:
        self.name = name
        self.is_archive = is_archive
        self.packing = packing
        self.notes = [f"{name}: {note}" for note in packing.notes] if packing else []
        self.files: dict[str, File] = {}
        copies = Counter[str]()
        for file in files:  # A second member of one name must not hide behind the first.
            key = label = file.name or "./"
            while key in self.files:
                copies[label] += 1
                key = f"{label} (copy {copies[label] + 1})"
            self.files[key] = file


def _module_prefix(side: Archive | str) -> str:
    module = None if isinstance(side, str) else find_module(side)
    return module.prefix if module else ""


def _archive_side(archive: Archive, prefix: str, progress: Progress | None, *, with_folders: bool) -> _Side:
    members = archive_files(archive, progress)
    if not with_folders:
        members = [file for file, entry in zip(members, archive, strict=True) if not entry.is_dir]
    strays = [each for each in members if not each.raw_name.startswith(prefix.encode())]
    for stray in strays:
        stray.name += f" (outside {prefix})"
    return _Side(archive.name, files_below(members, prefix) + strays, is_archive=True)


def _folder_side(folder: str, prefix: str, resources: ExitStack) -> _Side:
    """The files of a folder that take part in the comparison.

    Beside a module zip, a checkout counts as Go would pack it. An unpacked copy counts whole, as in Go's cache.
    """
    if not prefix or "@v" in os.path.basename(os.path.realpath(folder)):
        return _Side(folder, folder_files(folder))
    if os.path.isdir(unpacked := os.path.join(folder, prefix)):
        return _Side(folder, folder_files(unpacked))
    packing = Packing(folder, resources)
    return _Side(folder, packing.files, packing)


def _difference(name: str, left: _Side, right: _Side) -> str:
    one, other = left.files.get(name), right.files.get(name)
    if one is None or other is None:
        return _absence(name, left, right) if one else _absence(name, right, left)
    if digest(one.chunks()) == digest(other.chunks()):  # Equal CRCs prove nothing about a forged file.
        is_recoded = left.is_archive and right.is_archive and one.raw_name != other.raw_name
        return "the name is encoded differently" if is_recoded else ""
    same_lines = digest(_with_unix_lines(one.chunks())) == digest(_with_unix_lines(other.chunks()))
    return "line endings differ" if same_lines else "contents differ"


def _absence(name: str, having: _Side, lacking: _Side) -> str:
    if name.endswith("/"):
        return f"a directory entry, only in {having.name}"
    reason = lacking.packing.reason_for(name) if lacking.packing else ""
    return f"only in {having.name}" + (f"; Go leaves it out of {lacking.name}, since {reason}" if reason else "")


def _with_unix_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    held = b""  # a carriage return whose newline may start the next chunk
    for chunk in chunks:
        text = (held + chunk).replace(b"\r\n", b"\n")
        held = b"\r" if text.endswith(b"\r") else b""
        yield text.removesuffix(held)
    yield held
