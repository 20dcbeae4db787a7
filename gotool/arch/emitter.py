"""What an expansion writes its machine code with, and the fix-ups that every architecture has."""

from __future__ import annotations

from gotool.obj.addr import BRANCH, Addr, branch, external
from gotool.obj.origin import AsmError
from gotool.obj.prog import Code, Fixup, Relocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from gotool.isa.table import Table
    from gotool.obj.prog import Prog


class Emitter(Code):
    """A Prog's machine code while it is being built. Mnemonics are Go's or, in lower case, the manual's."""

    __slots__ = ("table",)

    def __init__(self, table: Table) -> None:
        Code.__init__(self)
        self.table = table

    def try_emit(self, mnemonic: str, *operands: Addr) -> bool:
        """Add one machine instruction, if a row takes these operands."""
        word = self.table.encode(mnemonic, operands)
        if word is None:
            return False
        self.words += (word >> 32, word & 0xFFFFFFFF) if word >> 32 else (word,)
        return True

    def emit(self, mnemonic: str, *operands: Addr) -> None:
        """Add one machine instruction, or explain why there is none."""
        if not self.try_emit(mnemonic, *operands):
            raise self.mismatch(mnemonic, *operands)

    def mismatch(self, mnemonic: str, *operands: Addr) -> AsmError:
        from gotool.isa.mismatch import explain

        return explain(mnemonic, operands, self.table.choices(mnemonic))

    def relocate(self, kind: str, size: int, target: Addr | None = None) -> None:
        """Have the linker complete the words that come next with the address of `target`, an SB operand."""
        symbol, addend = (target.symbol, target.offset) if target else (None, 0)
        self.relocations += (Relocation(4 * len(self.words), size, kind, symbol, addend),)

    def constant(self, name: str, data: bytes) -> Addr:
        """`name(SB)`, a read-only symbol that holds `data`."""
        self.constants += ((name, data),)
        return external(name)

    def float_constant(self, bits: int, size: int, byte_order: Literal["little", "big"] = "little") -> Addr:
        """The read-only symbol that holds a float, under Go's name for it."""
        return self.constant(f"$f{8 * size}.{bits:0{2 * size}x}", bits.to_bytes(size, byte_order))


class Branch(Fixup):
    """One instruction whose BRANCH operand reaches `prog.target`. A subclass can `relax` it."""

    __slots__ = ("mnemonic", "operands", "table")

    def __init__(self, table: Table, mnemonic: str, operands: tuple[Addr, ...]) -> None:
        self.table, self.mnemonic, self.operands = table, mnemonic, operands

    @staticmethod
    def distance(prog: Prog) -> int:
        return prog.target.pc - prog.pc if prog.target else 0

    def encode(self, distance: int) -> int | None:
        operands = tuple([branch(distance) if operand.kind == BRANCH else operand for operand in self.operands])
        return self.table.encode(self.mnemonic, operands)

    def words(self, prog: Prog) -> list[int]:
        word = self.encode(self.distance(prog))
        if word is None:
            raise AsmError(f"{self.mnemonic}: the target is out of range, {self.distance(prog)} bytes away")
        return [word]


def emit_branch(code: Emitter, mnemonic: str, operands: tuple[Addr, ...], kind: type[Branch] = Branch) -> None:
    """Check the operands now, and leave the distance to the layout."""
    code.emit(mnemonic, *[branch() if operand.kind == BRANCH else operand for operand in operands])
    code.fixup = kind(code.table, mnemonic, operands)


class Align(Fixup):
    """No-ops up to the next multiple of `boundary`, unless that takes more than `most` bytes."""

    __slots__ = ("boundary", "most", "no_op")

    def __init__(self, boundary: int, no_op: int, most: int | None = None) -> None:
        self.boundary, self.no_op, self.most = boundary, no_op, boundary if most is None else most

    def size(self, prog: Prog) -> int:
        padding = -prog.pc % self.boundary
        return padding if padding <= self.most else 0

    def words(self, prog: Prog) -> list[int]:
        return [self.no_op] * (prog.size // 4)
