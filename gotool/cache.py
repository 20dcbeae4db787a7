"""Keeps results between runs, in the user's cache folder.

An entry is plain data (what `marshal` can hold), stored with the key that it was computed from and a checksum. It
is replaced atomically, so concurrent runs are safe. An entry that is missing, damaged or has another key is a miss,
and a folder that cannot be written only costs time.
"""

from __future__ import annotations

import marshal
import os
import sys
from functools import cache as remembered
from zlib import crc32

from gotool.files import write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CHECKSUM_BYTES = 4


def folder() -> str:
    """`GOTOOL_CACHE`, or the platform's place for caches."""
    if chosen := os.environ.get("GOTOOL_CACHE"):
        return chosen
    if sys.platform == "win32":
        root = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    elif sys.platform == "darwin":
        root = os.path.expanduser("~/Library/Caches")
    else:
        root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    # With no home, the path is relative. Nothing can be written below the null device.
    return os.path.join(root if os.path.isabs(root) else os.devnull, "gotool")


@remembered
def version(*folders: str) -> object:
    """A part of a key, which changes with gotool's code in some folders of the package."""
    root = os.path.dirname(os.path.abspath(__file__))
    walked = [each for folder in folders for each in os.walk(os.path.join(root, folder))]
    paths = [os.path.join(folder, name) for folder, _, names in walked for name in names if name.endswith(".py")]
    return [(status.st_size, status.st_mtime_ns) for status in map(os.stat, sorted(paths))]


def _path(kind: str, name: str) -> str:
    # Names whose checksums collide share a file, and so merely evict each other.
    return os.path.join(folder(), kind, f"{crc32(name.encode(errors='replace')):08x}.{marshal.version}")


def load(kind: str, name: str, key: object) -> Any:
    """The value that was stored under this name with an equal key, or None."""
    try:
        with open(_path(kind, name), "rb") as file:
            checksum, data = file.read(_CHECKSUM_BYTES), file.read()
        if checksum != crc32(data).to_bytes(_CHECKSUM_BYTES):
            return None
        stored_name, stored_key, value = marshal.loads(data)
    except (OSError, EOFError, MemoryError, ValueError, TypeError):
        return None
    return value if stored_name == name and stored_key == key else None


def store(kind: str, name: str, key: Any, value: Any) -> None:
    """Replace the entry of this name. `kind` is a subfolder; `key` must cover all that the value depends on."""
    path = _path(kind, name)
    data = marshal.dumps((name, key, value))
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        write_atomically(path, crc32(data).to_bytes(_CHECKSUM_BYTES) + data)
    except OSError:
        pass
