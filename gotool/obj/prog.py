"""Progs: the instructions of a function as Go's assembler sees them, and the machine code of each."""

from __future__ import annotations

from gotool.obj.addr import BRANCH, REGISTER, Addr, Register, SymbolRef, format_instruction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.obj.origin import Origin

_DESTINATION_ONLY = ("CALL", "JMP", "RET", "WORD", "DWORD")


class Relocation:
    """Bytes that the linker completes with a symbol's address. `kind` is Go's name, such as R_CALLARM64."""

    __slots__ = ("addend", "kind", "offset", "size", "symbol")

    def __init__(self, offset: int, size: int, kind: str, symbol: SymbolRef | None, addend: int = 0) -> None:
        self.offset = offset
        self.size = size
        self.kind = kind
        self.symbol = symbol
        self.addend = addend

    def as_dict(self) -> dict[str, object]:
        name = self.symbol and self.symbol.name
        return {"offset": self.offset, "size": self.size, "kind": self.kind, "symbol": name, "addend": self.addend}

    def __repr__(self) -> str:
        return f"<Relocation {self.kind} at {self.offset} to {self.symbol}{self.addend:+}>"


class Fixup:
    """Machine code that depends on where it lands. Each kind owns its range and its patching."""

    __slots__ = ()

    def size(self, prog: Prog) -> int:
        """The Prog's size in bytes, given `prog.pc`."""
        return 4 * len(prog.code.words)

    def relax(self, prog: Prog) -> bool:
        """With every `pc` assigned: change to a longer form if this one does not reach, and say so.

        It may insert Progs; they are encoded before the next round.
        """
        return False

    def words(self, prog: Prog) -> list[int]:
        """The final machine code."""
        raise NotImplementedError


class Code:
    """A Prog's machine code. Without a fix-up it is the same anywhere, and equal Progs share one."""

    __slots__ = ("constants", "fixup", "is_data", "mended_in", "relocations", "surprise", "words")

    def __init__(self) -> None:
        self.words: list[int] = []  #: 32 bits each
        self.relocations: tuple[Relocation, ...] = ()  #: with offsets from the Prog's start
        self.constants: tuple[tuple[str, bytes], ...] = ()  #: read-only symbols that it needs, such as floats
        self.fixup: Fixup | None = None
        self.is_data = False  #: not meant to be executed
        self.surprise = ""  #: set where Go assembles the line into something other than what it says
        self.mended_in = ""  #: if only older releases have that surprise, the first that does not, such as "1.27"


NOT_ENCODED = Code()


class Prog:
    """One instruction, in a linked list that starts at its function's TEXT."""

    __slots__ = ("code", "link", "mnemonic", "operands", "origin", "pc", "pool", "size", "target", "written")

    def __init__(self, mnemonic: str, operands: tuple[Addr, ...], origin: Origin) -> None:
        self.mnemonic = mnemonic  #: with its suffix, as in MOVD.P
        self.operands = operands  #: in Go's order: sources first
        self.origin = origin
        #: The mnemonic and operands in the source; None if the assembler inserted this Prog.
        self.written: tuple[str, tuple[Addr, ...]] | None = None
        self.link: Prog | None = None
        self.target: Prog | None = None  #: where its BRANCH operand leads
        self.pool: Prog | None = None  #: the literal pool entry that it loads
        self.code = NOT_ENCODED
        self.pc = 0  #: bytes from the start of the function
        self.size = 0

    @property
    def inserted(self) -> bool:
        """Whether the assembler added this Prog, or replaced what the source said."""
        return self.written is None or self.written[0] != self.mnemonic

    @property
    def to(self) -> Addr | None:
        """Go's To: the last operand, unless it is a lone source."""
        operands = self.operands
        if len(operands) == 1 and operands[0].kind != BRANCH and self.mnemonic not in _DESTINATION_ONLY:
            return None
        return operands[-1] if operands else None

    @property
    def from_(self) -> Addr | None:
        """Go's From: the first operand, unless it is a lone destination."""
        return self.operands[0] if len(self.operands) > (self.to is not None) else None

    @property
    def reg(self) -> Register | None:
        """Go's Reg: a plain register that follows From and is not To."""
        return self.operands[1].reg if len(self.operands) > 2 and self.operands[1].kind == REGISTER else None

    @property
    def rest_args(self) -> tuple[Addr, ...]:
        """Go's RestArgs: the operands that are not From, Reg or To."""
        return self.operands[2 if self.reg else 1 : -1]

    def append(self, mnemonic: str, *operands: Addr, target: Prog | None = None) -> Prog:
        """Insert a Prog after this one, from the same source line, and return it."""
        prog = Prog(mnemonic, operands, self.origin)
        prog.target = target
        prog.link, self.link = self.link, prog
        return prog

    def become(self, mnemonic: str, *operands: Addr, target: Prog | None = None) -> Prog:
        """Turn into another instruction in place, so that branches to this Prog still lead here."""
        self.mnemonic, self.operands, self.target, self.code = mnemonic, operands, target, NOT_ENCODED
        return self

    def __iter__(self) -> Iterator[Prog]:
        """This Prog and all after it, including any that are inserted on the way."""
        prog: Prog | None = self
        while prog:
            yield prog
            prog = prog.link

    def __str__(self) -> str:
        return format_instruction(self.mnemonic, self.operands)

    def __repr__(self) -> str:
        return f"<Prog {self.pc:#x} {self}>"
