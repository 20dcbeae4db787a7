"""The standard library's export data, which comes with gotool for users who have no Go.

The file holds a checksum, the length of an index, the index, and compressed packages. Targets share the packages that
are the same for them. `python -m gotool.packages.ship` writes it.
"""

from __future__ import annotations

import marshal
import os
import zlib

from gotool.errors import Error
from gotool.packages.export import MALFORMED, MARSHAL_VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

PATH = os.path.join(os.path.dirname(__file__), "std.bin")
TARGETS = (
    *(f"{goos}/{goarch}" for goos in ("darwin", "linux", "windows") for goarch in ("amd64", "arm64")),
    *("linux/loong64", "linux/ppc64", "linux/ppc64le"),
)
_WORD = 4


class ShippedLibrary:
    """The packages of one target."""

    def __init__(self, target: str, path: str = PATH) -> None:
        self._path = path
        with open(path, "rb") as file:
            checksum, size = file.read(_WORD), int.from_bytes(file.read(_WORD))
            index = file.read(min(size, os.path.getsize(path)))
            self._start = file.tell()
        if checksum != zlib.crc32(index).to_bytes(_WORD):
            raise self._damaged()
        try:
            version, targets = marshal.loads(index)
            self.version: str = version
            self.spans: dict[str, tuple[int, int]] = dict(marshal.loads(targets[target])) if target in targets else {}
        except MALFORMED:
            raise self._damaged() from None

    def read(self, import_path: str) -> bytes:
        span = self.spans[import_path]
        with open(self._path, "rb") as file:
            try:
                offset, size = span
                file.seek(self._start + offset)
                return zlib.decompress(file.read(size))  # which verifies a checksum of its own
            except (zlib.error, *MALFORMED):
                raise self._damaged() from None

    def _damaged(self) -> Error:
        return Error(f"{self._path} is damaged: install gotool again")


def pack(version: str, targets: Mapping[str, Mapping[str, bytes]]) -> bytes:
    """The file's contents, given each target's export data by import path."""
    body = bytearray()
    spans: dict[bytes, tuple[int, int]] = {}
    for data in dict.fromkeys(data for packages in targets.values() for data in packages.values()):
        compressed = zlib.compress(data, 9)
        spans[data] = len(body), len(compressed)
        body += compressed
    tables = {
        target: marshal.dumps({path: spans[data] for path, data in packages.items()}, MARSHAL_VERSION)
        for target, packages in targets.items()
    }
    index = marshal.dumps((version, tables), MARSHAL_VERSION)
    return zlib.crc32(index).to_bytes(_WORD) + len(index).to_bytes(_WORD) + index + body
