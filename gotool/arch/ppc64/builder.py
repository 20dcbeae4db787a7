"""Chooses the row for an instruction, with the liberties that Go takes with operands."""

from __future__ import annotations

from gotool.arch.emitter import Emitter
from gotool.arch.ppc64.fields import Indexed, Truncated
from gotool.arch.ppc64.registers import GENERAL, R0, TEMPORARY
from gotool.arch.ppc64.table import TABLE, is_prefix
from gotool.isa.fields import Memory
from gotool.obj.addr import ADDRESS, CONSTANT, MEMORY, NAME, REGISTER, Addr, Register, constant, memory
from gotool.obj.origin import AsmError
from gotool.obj.prog import Code, Fixup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from gotool.isa.fields import Field
    from gotool.isa.row import Row
    from gotool.obj.prog import Prog

Operands = tuple[Addr, ...]

NO_OP = 0x60000000
#: The offsets that Go puts in a single word: a little less than the field would hold.
SHORT_OFFSETS = range(-32760, 32760)
R31 = TEMPORARY.operand
_FETCH_BLOCK = 64
#: Mnemonics that take no constant, each with the nearest that does.
_WITH_CONSTANT = {"AND": "ANDCC", "ADDCC": "ADDCCC", "SUBCC": "SUBCCC", "MULLDCC": "MULLD", "MULLWCC": "MULLW"}


class Prefixed(Fixup):
    """A prefixed instruction may not cross a 64-byte boundary, so a no-op goes before one that would."""

    __slots__ = ()

    def size(self, prog: Prog) -> int:
        return 4 * len(prog.code.words) + (4 if prog.pc % _FETCH_BLOCK == _FETCH_BLOCK - 4 else 0)

    def words(self, prog: Prog) -> list[int]:
        return [NO_OP] * (self.padding(prog) // 4) + prog.code.words

    @staticmethod
    def padding(prog: Prog) -> int:
        return prog.size - 4 * len(prog.code.words)

    @classmethod
    def alignment_needed(cls, prog: Prog) -> int:
        """What the function must be aligned to, beyond the usual 16, for this Prog to stay within a block."""
        if cls.padding(prog) or prog.pc % 32 == 28:
            return 64
        return 32 if prog.pc % 16 == 12 else 0


class Builder(Emitter):
    """An emitter that knows the target's variant."""

    __slots__ = ("byte_order", "prefixes", "uses_toc")

    def __init__(self, byte_order: Literal["little", "big"], prefixes: bool, uses_toc: bool) -> None:
        Code.__init__(self)
        self.table = TABLE
        self.byte_order = byte_order
        self.prefixes = prefixes  #: whether expansions may use POWER10's prefixed instructions
        self.uses_toc = uses_toc  #: whether addresses come from the table of contents, as on AIX

    def select(self, mnemonic: str, *operands: Addr) -> None:
        """Add the one instruction that Go makes of a line, or explain why there is none."""
        for row in self.table.candidates(mnemonic, operands):
            if (word := row.encode(operands)) is not None:
                self._add(row, word, operands, "")
                return
        for row in self.table.choices(mnemonic):
            if written := row.complete(operands):
                taken, reason = _as_go_takes(row, written)
                if (word := row.encode(taken)) is not None:
                    self._add(row, word, taken, reason)
                    return
        raise self.mismatch(mnemonic, *operands)

    def mismatch(self, mnemonic: str, *operands: Addr) -> AsmError:
        error = super().mismatch(mnemonic, *operands)
        if advice := _advice(mnemonic, operands):
            error.notes = (advice, *error.notes)
        return error

    def _add(self, row: Row, word: int, operands: Operands, surprise: str) -> None:
        if row.size == 8:
            self.words += word >> 32, word & 0xFFFFFFFF
        else:
            for operand in operands:
                if operand.kind == MEMORY and operand.offset not in SHORT_OFFSETS:
                    raise self.out_of_range(row.mnemonics[0], operand, "an offset of -32760 to 32759")
            self.words.append(word)
        if "misread" in row.traits:
            surprise = f"Go assembles this as {self.table.decode(word) or 'an illegal instruction'}"
        self.surprise = surprise or self.surprise

    def with_general_bases(self, operands: Operands) -> Operands:
        """In an address, Go takes any register for the general one with the same number."""
        for place in operands:
            if place.kind not in (MEMORY, ADDRESS) or not place.reg:
                continue
            base, index = place.reg, place.index.reg if place.index and place.index.kind == REGISTER else None
            if base.bank != "R" or (index and index.bank != "R"):
                general = Addr(place.kind, _general(base), place.offset, "", _general(index).operand if index else None)
                self.surprise = f"Go reads {place} as {general}"
                return tuple([general if operand is place else operand for operand in operands])
        return operands

    def finish(self) -> None:
        """Call this last. No expansion has a prefixed instruction anywhere but first."""
        if self.words and is_prefix(self.words[0]):
            self.fixup = Prefixed()

    @staticmethod
    def out_of_range(mnemonic: str, operand: Addr, accepted: str | range) -> AsmError:
        from gotool.isa.mismatch import out_of_range

        text = accepted if isinstance(accepted, str) else f"{accepted[0]} to {accepted[-1]}"
        return out_of_range(mnemonic, operand, text)


def _advice(mnemonic: str, operands: Operands) -> str:
    """What was probably meant, for the slips that people bring from other assemblers."""
    kinds = [operand.kind for operand in operands]
    if any(operand.kind == NAME and operand.suffix == "R30" for operand in operands):
        return "R30 holds the current goroutine, and is written g"
    if mnemonic in _WITH_CONSTANT and kinds[:1] == [CONSTANT]:
        return f"with a constant, use {_WITH_CONSTANT[mnemonic]}"
    if mnemonic.startswith("MOV") and kinds == [CONSTANT, MEMORY]:
        return "no constant but $0 can be stored: move it to a register first"
    if mnemonic in ("JMP", "CALL") and operands and operands[0].reg and operands[0].reg.bank == "R":
        return f"to go to a register's address: MOVD {operands[0].reg}, CTR; {mnemonic} (CTR)"
    return ""


def _general(register: Register) -> Register:
    if register.bank not in ("R", "F", "V", "VS", "SPR"):
        raise AsmError(f"{register} cannot be part of an address")
    return GENERAL[register.number & 31]


def is_general(operand: Addr) -> bool:
    return is_register(operand, "R")


def is_register(operand: Addr, bank: str) -> bool:
    return operand.kind == REGISTER and operand.reg is not None and operand.reg.bank == bank


def is_zero(operand: Addr) -> bool:
    return operand.kind == CONSTANT and not operand.offset


def _as_go_takes(row: Row, operands: Operands) -> tuple[Operands, str]:
    """The operands that Go would put in a row's fields, and how any of them differs from what was meant."""
    taken, surprise = [], ""
    takes_zero = not row.name.startswith(("copy", "paste", "madd"))
    for place, (field, operand) in enumerate(zip(row.fields, operands, strict=True)):
        # R0 holds zero, so $0 may stand for it, except as the result or as the middle one of three.
        if is_zero(operand) and field.kind == REGISTER and place not in (1, len(operands) - 1) and takes_zero:
            if row.optional == 0 and not row.name.startswith("slb"):
                operand, surprise = operands[-1], f"Go reads $0 as {operands[-1]} here"
            else:
                operand = R0.operand
        else:
            operand, reason = _fit(field, operand)
            if reason and not _means_the_same(row, field, operands[place], operand):
                surprise = reason
        taken.append(operand)
    return tuple(taken), surprise


def _means_the_same(row: Row, field: Field, written: Addr, taken: Addr) -> bool:
    """Whether what Go keeps of an operand is as good as the whole, as -1 is for a byte of 0xFF."""
    if row.name.startswith("vspltis"):
        period = 1 << {"b": 8, "h": 16, "w": 32}[row.name[-1]]
    elif row.name.startswith("rl") and field is row.fields[0]:
        period = 32 if row.name.startswith("rlw") else 64
    else:
        return False
    return not (written.offset - taken.offset) % period


def _fit(field: Field, operand: Addr) -> tuple[Addr, str]:
    if isinstance(field, Truncated) and operand.kind == CONSTANT:
        kept = field.truncate(operand.offset)
        return constant(kept), "" if kept == operand.offset else f"Go truncates {operand} to ${kept}"
    if isinstance(field, Indexed) and operand.reg and is_general(operand):
        return memory(operand.reg), f"Go reads {operand} as ({operand}), an address"
    if not isinstance(field, Memory) or operand.kind != MEMORY or operand.space == "SB":
        return operand, ""
    place = operand if operand.reg else operand.based(R0, operand.offset)
    if isinstance(field, Indexed) and place.index and place.offset:
        return place.based(place.reg, 0), f"Go ignores the offset in {operand}"
    if isinstance(field.offset, Truncated) and (kept := field.offset.truncate(place.offset)) != place.offset:
        return place.based(place.reg, kept), f"Go truncates the offset in {operand} to {kept}"
    return place, ""
