"""ELF64 files: writes assembled symbols as a relocatable object, and reads the functions of any such file."""

from __future__ import annotations

import struct

from gotool.asm.assembler import function_alignment
from gotool.errors import Error
from gotool.obj.symbol import DUPOK, RODATA, TLSBSS, Function
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.asm.assembler import Object
    from gotool.obj.prog import Relocation
    from gotool.obj.symbol import Symbol

MAGIC = b"\x7fELF"
_HEADER, _SECTION, _SYMBOL, _RELA = "16sHHIQQQIHHHHHH", "IIQQQQIIQQ", "IBBHQQ", "QQq"
_PROGBITS, _SYMTAB, _STRTAB, _RELOCATIONS, _NOBITS = 1, 2, 3, 4, 8
_WRITE, _ALLOC, _EXECUTE, _INFO_LINK, _THREAD_LOCAL = 1, 2, 4, 0x40, 0x400
_LOCAL, _GLOBAL, _WEAK = 0, 1, 2
_OBJECT, _FUNC, _TLS = 1, 2, 6

#: Each target's machine number, flags and byte order.
_MACHINES = {"arm64": (183, 0, "<"), "ppc64": (21, 2, ">"), "ppc64le": (21, 2, "<"), "loong64": (258, 0x43, "<")}
_POINTER = {"arm64": 257, "ppc64": 38, "ppc64le": 38, "loong64": 2}
#: For each of Go's relocations, the processor supplement's types: one for each instruction word that it completes.
_TYPES = {
    "R_CALLARM64": (283,),
    "R_ADDRARM64": (275, 277),
    "R_ARM64_PCREL_LDST8": (275, 278),
    "R_ARM64_PCREL_LDST16": (275, 284),
    "R_ARM64_PCREL_LDST32": (275, 285),
    "R_ARM64_PCREL_LDST64": (275, 286),
    "R_ARM64_TLS_LE": (547,),
    "R_CALLPOWER": (10,),
    "R_ADDRPOWER": (6, 4),
    "R_ADDRPOWER_DS": (6, 57),
    "R_ADDRPOWER_D34": (128,),
    "R_ADDRPOWER_PCREL34": (132,),
    "R_POWER_TLS_LE": (72, 70),
    "R_POWER_TLS_LE_TPREL34": (146,),
    "R_CALLLOONG64": (66,),
    "R_JMPLOONG64": (66,),
    "R_LOONG64_ADDR_HI": (71,),
    "R_LOONG64_ADDR_LO": (72,),
    "R_LOONG64_TLS_LE_HI": (83,),
    "R_LOONG64_TLS_LE_LO": (84,),
}
_HALFWORD_TYPES = (4, 6, 57, 70, 72)  # on ppc64 these point at the immediate, not at its instruction


class _Section:
    def __init__(self, name: str, kind: int, flags: int = 0, data: bytes = b"", entry_size: int = 0) -> None:
        self.name, self.kind, self.flags, self.entry_size = name, kind, flags, entry_size
        self.data = bytearray(data)
        self.size = len(data)  #: beyond `data` only if the file holds no bytes for it
        self.alignment = 8
        self.link = self.info = 0

    def add(self, symbol: Symbol) -> int:
        alignment = function_alignment(symbol) if isinstance(symbol, Function) else symbol.natural_alignment
        self.alignment = max(self.alignment, alignment)
        offset = self.size + -self.size % alignment
        self.size = offset + max(symbol.size, len(symbol.data))
        if self.kind != _NOBITS:
            self.data += (bytes(offset - len(self.data)) + symbol.data).ljust(self.size - len(self.data), b"\0")
        return offset


def _home(symbol: Symbol) -> tuple[str, int, int]:
    if isinstance(symbol, Function):
        return ".text", _PROGBITS, _ALLOC | _EXECUTE
    if symbol.flags & RODATA:
        return ".rodata", _PROGBITS, _ALLOC
    if symbol.flags & TLSBSS:
        return ".tbss", _NOBITS, _ALLOC | _WRITE | _THREAD_LOCAL
    return (".data", _PROGBITS, _ALLOC | _WRITE) if symbol.data else (".bss", _NOBITS, _ALLOC | _WRITE)


class _Strings:
    def __init__(self) -> None:
        self.data = bytearray(1)

    def add(self, text: str) -> int:
        at = len(self.data)
        self.data += text.encode() + b"\0"
        return at


class _Writer:
    def __init__(self, objects: Sequence[Object]) -> None:
        self._arch = objects[0].arch
        self._order = _MACHINES[self._arch][2]
        self._sections: dict[str, _Section] = {"": _Section("", 0)}
        self._names = _Strings()
        self._entries = [bytes(struct.calcsize(_SYMBOL))]
        self._numbers: dict[tuple[Object | None, str], int] = {}  # a file's own symbols, and the shared ones
        defined = [(made, symbol) for made in objects for symbol in made.symbols]
        placed = [(made, symbol, self._define(made, symbol)) for made, symbol in defined if _is_local(symbol)]
        self._first_global = len(self._entries)
        placed += [(made, symbol, self._define(made, symbol)) for made, symbol in defined if not _is_local(symbol)]
        self._relocations: dict[str, bytearray] = {}
        for made, symbol, offset in placed:
            for relocation in symbol.relocations:
                if relocation.size:
                    self._relocate(made, symbol, offset, relocation)

    def _pack(self, layout: str, *values: object) -> bytes:
        return struct.pack(self._order + layout, *values)

    def _add_entry(self, owner: Object | None, name: str, info: int, section: int, offset: int, size: int) -> int:
        self._entries.append(self._pack(_SYMBOL, self._names.add(name), info, 0, section, offset, size))
        self._numbers[owner, name] = len(self._entries) - 1
        return len(self._entries) - 1

    def _define(self, made: Object, symbol: Symbol) -> int:
        home = _home(symbol)
        offset = self._sections.setdefault(home[0], _Section(*home)).add(symbol)
        binding = _LOCAL if _is_local(symbol) else _WEAK if symbol.flags & DUPOK else _GLOBAL
        if binding == _GLOBAL and (None, symbol.name) in self._numbers:
            raise SourceError([symbol.origin.diagnostic(f"symbol {symbol.name} redeclared")])
        kind = _FUNC if isinstance(symbol, Function) else _TLS if symbol.flags & TLSBSS else _OBJECT
        owner, section = made if binding == _LOCAL else None, list(self._sections).index(home[0])
        self._add_entry(owner, symbol.name, binding << 4 | kind, section, offset, symbol.size)
        return offset

    def _relocate(self, made: Object, symbol: Symbol, start: int, relocation: Relocation) -> None:
        types = (_POINTER[self._arch],) if relocation.kind == "R_ADDR" else _TYPES.get(relocation.kind)
        if not types or not relocation.symbol or (relocation.kind == "R_ADDR" and relocation.size != 8):
            origin = symbol.prog_at(relocation.offset).origin if isinstance(symbol, Function) else symbol.origin
            raise SourceError([origin.diagnostic(f"ELF has no relocation for Go's {relocation.kind} here")])
        name = relocation.symbol.name
        own = relocation.symbol.static or name.startswith("$")
        number = self._numbers.get((made if own else None, name)) or self._add_entry(None, name, _GLOBAL << 4, 0, 0, 0)
        table = self._relocations.setdefault(_home(symbol)[0], bytearray())
        for word, kind in enumerate(types):
            offset = start + relocation.offset + 4 * word + 2 * (self._arch == "ppc64" and kind in _HALFWORD_TYPES)
            table += self._pack(_RELA, offset, number << 32 | kind, relocation.addend)

    def finish(self) -> bytes:
        sections = list(self._sections.values())
        symbols = _Section(".symtab", _SYMTAB, 0, b"".join(self._entries), struct.calcsize(_SYMBOL))
        symbols.link, symbols.info = len(sections) + len(self._relocations) + 1, self._first_global
        for name, entries in self._relocations.items():
            sections.append(_Section(f".rela{name}", _RELOCATIONS, _INFO_LINK, bytes(entries), struct.calcsize(_RELA)))
            sections[-1].link, sections[-1].info = symbols.link - 1, list(self._sections).index(name)
        names = [self._names.add(section.name) for section in [*sections, symbols]] + [self._names.add(".strtab")]
        sections += [symbols, _Section(".strtab", _STRTAB, 0, bytes(self._names.data))]

        header_size, entry_size = struct.calcsize(_HEADER), struct.calcsize(_SECTION)
        image, table = bytearray(header_size), bytearray(entry_size)
        for name_at, section in list(zip(names, sections, strict=True))[1:]:
            image += bytes(-len(image) % section.alignment)
            place = len(image), section.size, section.link, section.info, section.alignment, section.entry_size
            table += self._pack(_SECTION, name_at, section.kind, section.flags, 0, *place)
            image += section.data
        image += bytes(-len(image) % 8)
        machine, flags, order = _MACHINES[self._arch]
        identity = MAGIC + bytes([2, 1 if order == "<" else 2, 1])
        sizes = header_size, 0, 0, entry_size, len(sections), len(sections) - 1
        image[:header_size] = self._pack(_HEADER, identity, 1, machine, 1, 0, 0, len(image), flags, *sizes)
        return bytes(image + table)


def _is_local(symbol: Symbol) -> bool:
    return symbol.ref.static or symbol.is_constant


def write_object(objects: Sequence[Object]) -> bytes:
    """One relocatable object with the symbols of several files, all for one target."""
    return _Writer(objects).finish()


def read_functions(name: str, image: bytes) -> tuple[str, list[tuple[str, bytes]]]:
    """A file's target, and each function's name and code. Without symbols, a section counts as a function."""
    try:
        return _read_functions(name, image)
    except (struct.error, IndexError, ValueError, OverflowError):
        raise Error(f"{name}: the file is cut short or damaged") from None


def _read_functions(name: str, image: bytes) -> tuple[str, list[tuple[str, bytes]]]:
    order = ">" if image[5] == 2 else "<"
    _, _, machine, _, _, _, table, *_, entry_size, count, _ = struct.unpack_from(order + _HEADER, image)
    arch = next((arch for arch, facts in _MACHINES.items() if facts[::2] == (machine, order)), None)
    if not arch or image[4] != 2:
        raise Error(f"{name}: the ELF file is not for {', '.join(_MACHINES)}")
    sections = [struct.unpack_from(order + _SECTION, image, table + i * entry_size) for i in range(count)]
    functions = []
    tables = [section for section in sections if section[1] == _SYMTAB]
    for _, _, _, _, offset, size, link, *_ in tables[:1]:  # ELF allows only one.
        entries = struct.iter_unpack(order + _SYMBOL, image[offset : offset + size])
        for name_at, info, _, section, address, length in entries:
            if info & 15 == _FUNC and 0 < section < count:
                text_at, start = sections[link][4] + name_at, sections[section][4] + address - sections[section][3]
                title = image[text_at : image.index(0, text_at)].decode(errors="replace")
                functions.append((start, title, image[start : start + length]))
    code = [(at, "", image[at : at + size]) for _, _, flags, _, at, size, *_ in sections if flags & _EXECUTE]
    return arch, [(title, data) for _, title, data in sorted(functions or code)]
