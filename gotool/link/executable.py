"""Reads a linked ELF executable for one of the targets. Only the headers are parsed until more is asked for."""

from __future__ import annotations

import mmap
import os
import stat
from functools import cached_property
from struct import Struct, iter_unpack

from gotool.errors import Error, ReadingPaths, UsageError
from gotool.link.function_table import FunctionTable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

MAX_BYTES = 1 << 30
_LONGEST_NAME = 4096  # A name is cut here, since any number of symbols may share one text.

_TARGETS = {(183, "<"): "arm64", (21, ">"): "ppc64", (21, "<"): "ppc64le", (258, "<"): "loong64"}
_OTHER_MACHINES = {3: "386", 8: "mips", 22: "s390x", 40: "arm", 62: "amd64", 243: "riscv64"}
_OTHER_FORMATS = {b"\xcf\xfa\xed\xfe": "macOS", b"\xca\xfe\xba\xbe": "macOS", b"MZ": "Windows"}
_FIXED_ADDRESS, _POSITION_INDEPENDENT = 2, 3  # kinds of file
_LOAD, _INTERPRETER = 1, 3  # kinds of segment
_SYMBOLS, _NO_BITS = 2, 8  # kinds of section


class Segment:
    """What a loader maps. The bytes after `data` are zeros."""

    __slots__ = ("address", "data", "is_executable", "is_writable", "size")

    def __init__(self, address: int, size: int, data: memoryview, flags: int) -> None:
        self.address = address
        self.size = size
        self.data = data
        self.is_executable, self.is_writable = bool(flags & 1), bool(flags & 2)


class Section:
    __slots__ = ("address", "data", "kind", "link")

    def __init__(self, kind: int, address: int, data: memoryview, link: int) -> None:
        self.kind = kind
        self.address = address
        self.data = data
        self.link = link  #: for a symbol table, the index of the section that has its names


class Executable:
    """An ELF executable.

    It raises `Error` for a file that is for another system, and for a damaged one as soon as the damaged part is read.
    """

    def __init__(self, path: str | os.PathLike[str], *, is_mapped: bool = False) -> None:
        """A mapped file costs only what is read of it, but must not be cut short while this is in use."""
        self.path = os.fspath(path)
        self._file = memoryview(_read(self.path, is_mapped))
        self.order = self._identify()  #: the byte order, as `struct` spells it
        self.byte_order: Literal["little", "big"] = "little" if self.order == "<" else "big"
        header = self._records("16xHHIQQQIHHHHHH", 0, 1)[0]
        kind, machine, _, self.entry, headers, self._sections_at, self.flags = header[:7]
        if (machine, self.order) not in _TARGETS:
            name = _OTHER_MACHINES.get(machine, f"machine {machine}")
            raise self._refusal(f"it is for {name}, and gotool knows {', '.join(_TARGETS.values())}")
        if kind not in (_FIXED_ADDRESS, _POSITION_INDEPENDENT):
            raise self._refusal("it is not a linked executable")
        self.arch = _TARGETS[machine, self.order]
        self._section_count, self._names_index = header[11:]
        records = self._records("IIQQQQQQ", headers, header[9])
        #: Whether it runs at its own addresses, without a dynamic linker.
        self.is_static = kind == _FIXED_ADDRESS and all(record[0] != _INTERPRETER for record in records)
        self.segments = [
            Segment(address, max(size, stored), self._part(offset, stored), flags)
            for kind, flags, offset, address, _, stored, size, _ in records
            if kind == _LOAD
        ]

    def _identify(self) -> str:
        start = bytes(self._file[:6])
        if not start.startswith(b"\x7fELF"):
            system = next((name for magic, name in _OTHER_FORMATS.items() if start.startswith(magic)), None)
            raise self._refusal(f"it is for {system}; build with GOOS=linux" if system else "it is not an ELF file")
        if start[4:5] == b"\1":
            raise self._refusal(f"it is for a 32-bit machine, and gotool knows {', '.join(_TARGETS.values())}")
        return ">" if start[5:] == b"\2" else "<"

    def _refusal(self, cause: str) -> Error:
        return Error(f"{self.path}: {cause}")

    def _part(self, offset: int, size: int) -> memoryview:
        if offset + size > len(self._file):
            raise self._refusal("the file is cut short or damaged")
        return self._file[offset : offset + size]

    def _records(self, layout: str, offset: int, count: int) -> list[tuple[int, ...]]:
        record = Struct(self.order + layout)
        return list(record.iter_unpack(self._part(offset, count * record.size)))

    @cached_property
    def _all_sections(self) -> list[tuple[int, Section]]:
        """Each section, with the offset of its name."""
        records = self._records("IIQQQQIIQQ", self._sections_at, self._section_count)
        return [
            (name, Section(kind, address, self._part(0, 0) if kind == _NO_BITS else self._part(offset, size), link))
            for name, kind, _, address, offset, size, link, *_ in records
        ]

    def _names(self, index: int) -> bytes:
        return bytes(self._all_sections[index][1].data) if index < len(self._all_sections) else b""

    @cached_property
    def sections(self) -> dict[str, Section]:
        names = self._names(self._names_index)
        return {_name_at(names, offset): section for offset, section in self._all_sections}

    @cached_property
    def symbols(self) -> list[tuple[int, int, str]]:
        """The address, size and name of each function and variable, by address. A stripped file has none."""
        found = []
        if table := next((each for _, each in self._all_sections if each.kind == _SYMBOLS), None):  # ELF allows one.
            names, data = self._names(table.link), table.data[: len(table.data) // 24 * 24]
            for name, info, _, section, address, size in iter_unpack(self.order + "IBBHQQ", data):
                if section and info & 15 in (1, 2):
                    found.append((address, size, _name_at(names, name)))
        return sorted(found)

    @cached_property
    def functions(self) -> FunctionTable | None:
        """Go's table of functions and lines, which even a stripped Go program has."""
        table = self.sections.get(".gopclntab") or self.sections.get(".data.rel.ro.gopclntab")
        text = self.sections.get(".text")
        return FunctionTable(table.data, self.order, text.address, self.path) if table and text else None

    def read(self, address: int, size: int) -> bytes:
        """What the file has for these addresses. It is shorter where they leave a segment's data."""
        for segment in self.segments:
            if 0 <= (offset := address - segment.address) < len(segment.data):
                return bytes(segment.data[offset : offset + size])
        return b""


def _read(path: str, is_mapped: bool) -> bytes | mmap.mmap:
    with ReadingPaths():
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UsageError(f"{path}: not a regular file")
        if status.st_size > MAX_BYTES:
            raise Error(f"{path}: the file is larger than the limit of {MAX_BYTES >> 20} MB")
        with open(path, "rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_mapped and status.st_size else file.read()


def _name_at(names: bytes, offset: int) -> str:
    end = names.find(b"\0", offset, offset + _LONGEST_NAME)
    return names[offset : end if end >= 0 else offset + _LONGEST_NAME].decode(errors="replace")
