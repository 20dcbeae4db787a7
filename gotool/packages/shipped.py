"""The standard library's export data, which comes with gotool for users who have no Go.

The file holds a checksum, the length of an index, the index, and compressed packages. Targets share the packages that
are the same for them, and most other variants are stored as their difference from an earlier target's. The index gives
each target's packages as one span of the file, or as two: a base and a difference.

`python -m gotool.packages.ship` writes it.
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
    from typing import Any

    Span = tuple[int, int]  #: an offset after the index, and a size

PATH = os.path.join(os.path.dirname(__file__), "std.bin")
_PORTS = {
    "linux": "amd64 arm64 386 arm loong64 ppc64 ppc64le riscv64 s390x mips64le mips64",
    "darwin": "amd64 arm64",
    "windows": "amd64 arm64 386",
    "freebsd": "amd64 arm64 386 arm",
    "js": "wasm",
    "wasip1": "wasm",
}
TARGETS = tuple(f"{goos}/{goarch}" for goos, names in _PORTS.items() for goarch in names.split())

#: A difference must be smaller than this share of the whole, which otherwise makes the better base for others.
_WORTH_A_DIFFERENCE = 0.6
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
            table = marshal.loads(zlib.decompress(targets[target])) if target in targets else {}
            self.spans: dict[str, list[Span]] = dict(table)
        except (zlib.error, *MALFORMED):
            raise self._damaged() from None

    def read(self, import_path: str) -> bytes:
        spans, parts = self.spans[import_path], []
        with open(self._path, "rb") as file:
            try:
                for offset, size in spans:
                    file.seek(self._start + offset)
                    parts.append(zlib.decompress(file.read(size)))  # which verifies a checksum of its own
                return parts[0] if len(parts) == 1 else _apply(*parts)
            except (zlib.error, *MALFORMED):
                raise self._damaged() from None

    def _damaged(self) -> Error:
        return Error(f"{self._path} is damaged: install gotool again")


def pack(version: str, targets: Mapping[str, Mapping[str, bytes]]) -> bytes:
    """The file's contents, given each target's export data by import path."""
    body = _Body()
    tables = {
        target: zlib.compress(_dump({path: body.add(path, data) for path, data in packages.items()}), 9)
        for target, packages in targets.items()
    }
    index = _dump((version, tables))
    return zlib.crc32(index).to_bytes(_WORD) + len(index).to_bytes(_WORD) + index + body.contents


class _Body:
    """The compressed parts of the file."""

    def __init__(self) -> None:
        self.contents = bytearray()
        self._spans: dict[bytes, list[Span]] = {}
        self._whole: dict[str, list[bytes]] = {}  #: the variants of each package that are stored in full

    def add(self, path: str, data: bytes) -> list[Span]:
        if data not in self._spans:
            whole, bases = zlib.compress(data, 9), self._whole.setdefault(path, [])
            changes = [(zlib.compress(_difference(base, data), 9), base) for base in bases]
            part, base = min(changes, key=lambda change: len(change[0]), default=(whole, b""))
            if len(part) < len(whole) * _WORTH_A_DIFFERENCE:
                self._spans[data] = [*self._spans[base], self._append(part)]
            else:
                self._spans[data] = [self._append(whole)]
                bases.append(data)
        return self._spans[data]

    def _append(self, part: bytes) -> Span:
        self.contents += part
        return len(self.contents) - len(part), len(part)


def _difference(base: bytes, data: bytes) -> bytes:
    """Export data with only the records that changed (None if one went), and the other names that came or went."""
    _, _, old, old_others = marshal.loads(base)
    name, imports, new, others = marshal.loads(data)
    changed = {key: new.get(key) for key in sorted({*old, *new}) if old.get(key) != new.get(key)}
    return _dump((name, imports, changed, _toggled(old_others, others)))


def _apply(base: bytes, difference: bytes) -> bytes:
    _, _, old, old_others = marshal.loads(base)
    name, imports, changed, toggled = marshal.loads(difference)
    records = {key: record for key, record in sorted((old | changed).items()) if record is not None}
    return _dump((name, imports, records, _toggled(old_others, toggled)))


def _toggled(first: str, second: str) -> str:
    """The words that are in just one of two texts."""
    return " ".join(sorted(set(first.split()) ^ set(second.split())))


def _dump(value: Any) -> bytes:
    return marshal.dumps(value, MARSHAL_VERSION)
