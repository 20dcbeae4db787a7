"""Disassembly: each machine instruction in Go's syntax, from our tables, and in the CPU's own, from capstone."""

from __future__ import annotations

import functools

from gotool.arch.disassembler import disassembler
from gotool.obj.addr import BRANCH, branch, format_instruction
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.arch.base import Backend
    from gotool.isa.instruction import Instruction
    from gotool.obj.origin import Origin
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function

_MOST_REMEMBERED = 1 << 16


@functools.lru_cache(maxsize=_MOST_REMEMBERED)
def go_syntax(backend: Backend, word: int) -> str:
    """A statement that assembles to this instruction where there is no frame: WORD, if Go has no other."""
    if word == backend.return_word:
        return "RET"
    for instruction in backend.table.readings(word):
        for mnemonic in instruction.row.mnemonics:
            if _assembles_back(backend, mnemonic, instruction):
                in_words = [branch(o.offset // 4) if o.kind == BRANCH else o for o in instruction.operands]
                return format_instruction(mnemonic, tuple(in_words))
    return "; ".join(f"WORD ${each:#010x}" for each in _words(word))


def _words(word: int) -> list[int]:
    return [word >> 32, word & 0xFFFFFFFF] if word >> 32 else [word]


def _assembles_back(backend: Backend, mnemonic: str, instruction: Instruction) -> bool:
    """An expansion, or an earlier row, may give these operands other bits."""
    operands = instruction.operands
    if targets := [operand for operand in operands if operand.kind == BRANCH]:
        return not targets[0].offset % 4 and backend.table.encode(mnemonic, operands) == instruction.word
    try:
        return backend.encode(mnemonic, operands).words == _words(instruction.word)
    except AsmError:
        return False


def native_syntax(backend: Backend, data: bytes, address: int = 0) -> str:
    """One instruction as capstone shows it; nothing if it does not know it."""
    return disassembler(backend).text(data, address)


class Line:
    """One machine instruction, or one word of data."""

    __slots__ = ("address", "callee", "data", "function", "go", "inserted", "native", "origin", "place", "relocation")

    def __init__(self, function: str, address: int, data: bytes, go: str, native: str) -> None:
        self.function = function
        self.address = address  #: in an executable, the true one; elsewhere, from the start of the function
        self.data = data
        self.go = go
        self.native = native
        self.origin: Origin | None = None  #: the source line, if there is source
        self.inserted = False  #: whether the assembler added it: a prologue, padding, or part of an expansion
        self.relocation = ""  #: the symbol whose address the linker puts here
        self.place: tuple[str, int] | None = None  #: in an executable, the file and the line that it came from
        self.callee = ""  #: in an executable, the function that it calls or jumps to

    def as_dict(self) -> dict[str, object]:
        use = self.origin and self.origin.outermost()
        file, line = (use.source.name, use.line) if use else self.place or (None, None)
        return {
            "function": self.function,
            "address": self.address,
            "bytes": self.data.hex(),
            "go": self.go,
            "native": self.native,
            "inserted": self.inserted,
            "relocation": self.relocation,
            "callee": self.callee,
            "file": file,
            "line": line,
        }

    def __str__(self) -> str:
        if self.place:
            place = _place_column(self.place)
        else:
            place = f"{self.origin.outermost().line:>5} {'+' if self.inserted else ' '} " if self.origin else ""
        start = f"{place}{self.address:#06x}  {self.data.hex()}  "
        remark = f"{self.native}  {self.relocation}".lstrip() if self.relocation else self.native
        return f"{start}{self.go:<36} // {remark}" if remark else start + self.go


@functools.lru_cache(maxsize=256)
def _place_column(place: tuple[str, int]) -> str:
    return f"  {place[0].rpartition('/')[2]}:{place[1]}".ljust(27) + " "


class Listing(list[Line]):
    """Lines in address order. Printed, each function has a heading, and `+` marks what the assembler added."""

    @classmethod
    def of_code(cls, backend: Backend, data: bytes, function: str = "") -> Listing:
        return cls(code_lines(backend, function, data))

    @classmethod
    def of_functions(cls, backend: Backend, functions: Iterable[Function]) -> Listing:
        return cls(line for f in functions for prog in f.text if prog.size for line in _prog_lines(backend, f, prog))

    def __str__(self) -> str:
        return "\n".join(with_headings(self))


def with_headings(lines: Iterable[Line]) -> Iterator[str]:
    function, address, is_first = "", -1, True
    for line in lines:
        if line.function != function or (function and line.address < address):
            function = line.function
            home = line.origin.outermost().source.name if line.origin else line.place[0] if line.place else ""
            if not is_first:
                yield ""
            yield f"TEXT {function}(SB) {home}".rstrip()
        address, is_first = line.address, False
        yield str(line)


def code_lines(backend: Backend, function: str, code: bytes, address: int = 0) -> Iterator[Line]:
    """The instructions of some machine code, which starts at an address."""
    at, known, native = 0, _known_texts(backend), disassembler(backend).text
    while at < len(code):
        data = code[at : at + 4]
        texts = known.get(data)
        if not texts:
            word = backend.fetch(code, at)
            data = code[at : at + (8 if word >> 32 else 4)]
            texts = go_syntax(backend, word), native(data, address + at)
            # The text of a branch depends on where it is, and that of a prefix on what follows.
            if not (texts[0].startswith("WORD") or "(PC)" in texts[0]) and len(known) < _MOST_REMEMBERED:
                known[data] = texts
        yield Line(function, address + at, data, *texts)
        at += len(data)


@functools.cache
def _known_texts(backend: Backend) -> dict[bytes, tuple[str, str]]:
    """Both texts of each instruction that has been listed. Most of a program's words occur many times."""
    return {}


def _prog_lines(backend: Backend, function: Function, prog: Prog) -> list[Line]:
    lines = list(code_lines(backend, function.name, bytes(function.data[prog.pc : prog.pc + prog.size]), prog.pc))
    for line in lines:
        line.origin = prog.origin
        line.inserted = prog.inserted or line is not lines[-1] or prog.mnemonic.startswith("PCALIGN")
        if prog.code.is_data:
            line.go, line.native = f"WORD ${int.from_bytes(line.data[:4], backend.byte_order):#010x}", ""
            line.inserted = prog.inserted
        for relocation in prog.code.relocations:
            if relocation.symbol and 0 <= line.address - prog.pc - relocation.offset < relocation.size:
                line.relocation = f"{relocation.kind} {relocation.symbol}{relocation.addend:+}".removesuffix("+0")
    return lines
