"""The mnemonics that need more than their rows: the list of them, and those that are not moves or arithmetic."""

from __future__ import annotations

from gotool.arch.emitter import Align, Branch, emit_branch
from gotool.arch.loong64 import constants, moves
from gotool.arch.loong64.constants import require
from gotool.arch.loong64.registers import ZERO
from gotool.isa.table import expand_family
from gotool.obj.addr import BRANCH, CONSTANT, MEMORY, REGISTER, branch, constant, format_instruction, memory, signed
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.base import Expansion
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Prog

_NO_OP = 0x03400000
_INTEGER_BRANCHES = ("BEQ", "BNE", "BLT", "BGE", "BLTU", "BGEU", "BLTZ", "BGEZ", "BLEZ", "BGTZ")
CONDITIONAL_BRANCHES = (*_INTEGER_BRANCHES, "BFPT", "BFPF")
#: Go 1.26 gives these the opcode of the next larger element.
_MISTAKEN_FOR = {"XVSADDHU": "XVSADDWU", "VADDWEVWHU": "VADDWEVVWU"}


def _expect(mnemonic: str, operands: tuple[Addr, ...], kinds: tuple[str, ...], form: str) -> None:
    if tuple(operand.kind for operand in operands) != kinds:
        raise AsmError(f"{format_instruction(mnemonic, operands)}: want {mnemonic} {form}")


class ConditionalBranch(Branch):
    """Too far from its target, it goes by way of a JMP, over which a second JMP leads when it is not taken."""

    __slots__ = ()

    def relax(self, prog: Prog) -> bool:
        # Go allows beqz and bnez only the reach of beq and bne, although theirs is longer.
        reach = 1 << (17 if self.mnemonic in _INTEGER_BRANCHES else 22)
        if -reach <= self.distance(prog) < reach:
            return False
        prog.target = prog.append("JMP", branch(), target=prog.link).append("JMP", branch(), target=prog.target)
        return True


def _branch_if(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    emit_branch(code, mnemonic, operands, ConditionalBranch)


def _jump(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """JMP and CALL."""
    if len(operands) == 1 and operands[0].kind == MEMORY and operands[0].space == "SB":
        code.relocate("R_CALLLOONG64", 4, operands[0])
        code.emit(mnemonic, branch())
    elif operands and operands[-1].kind == BRANCH:
        emit_branch(code, mnemonic, operands)
    else:
        code.emit(mnemonic, *operands)


def _trap_if(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """TEQ and TNE: a branch on the opposite condition, over a BREAK."""
    if len(operands) == 2:
        operands = (operands[0], ZERO.operand, operands[1])
    _expect(mnemonic, operands, (CONSTANT, REGISTER, REGISTER), "$code, Rn or $code, Rn, Rn")
    reason, left, right = operands
    require(mnemonic, reason, range(-2048, 2048))
    # By name, the row with two registers: Go does not use beqz here.
    if not code.try_emit("bne" if mnemonic == "TEQ" else "beq", left, right, branch(8)):
        raise AsmError(f"{mnemonic} compares general registers")
    code.emit("BREAK", constant(reason.offset & 0x7FFF))


def _atomic(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    code.emit(mnemonic, *operands)
    value, place, result = operands
    moves.require_register_base(mnemonic, place)
    if result.reg in (value.reg, place.reg):
        raise AsmError(f"{mnemonic}: the result {result} must differ from the value and the address registers")


def _bit_string(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    code.emit(mnemonic, *operands)
    highest, _, lowest, _ = operands
    require(mnemonic, lowest, range(highest.offset + 1))


def _prefetch_blocks(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """PRELDX. Go packs its description of the blocks in one way, and the hardware in another."""
    _expect(mnemonic, operands, (MEMORY, CONSTANT, CONSTANT), "offset(Rn), $blocks, $hint")
    place, blocks, hint = operands
    if place.index:
        raise AsmError(f"{mnemonic} cannot take {place} here: want offset(Rn)")
    moves.require_register_base(mnemonic, place)
    require(mnemonic, place, moves.OFFSET_16)
    require(mnemonic, hint, range(32))
    descending, size = blocks.offset & 1, blocks.offset >> 1 & 0x7FF
    count, stride = blocks.offset >> 12 & 0x1FF, blocks.offset >> 21 & 0xFFFF
    if size > 1024 or count > 256:
        raise AsmError(f"{mnemonic}: {blocks} is out of range: want at most 256 blocks of at most 1024 bytes")
    packed = (place.offset & 0xFFFF) + (descending << 16) + (size // 16 - 1 << 20) + (count - 1 << 32) + (stride << 44)
    temporary = constants.claim_temporary(code, place)
    constants.load_64_bits(code, packed, temporary)
    code.emit("preldx", memory(place.reg or ZERO, index=temporary), hint)


def _compare_less(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """VSLT. Go takes -16 to 31 for the signed and the unsigned forms alike, and keeps five bits."""
    if operands and operands[0].kind == CONSTANT and -16 <= operands[0].offset < 32:
        said = operands[0].offset
        kept = said & 31 if mnemonic.endswith("U") else signed(said, 5)
        operands = (constant(kept), *operands[1:])
        if kept != said:
            code.surprise = f"Go assembles ${said} as ${kept}: {mnemonic} has five bits for it"
    code.emit(mnemonic, *operands)


def _mistaken(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    code.emit(mnemonic, *operands)
    code.words.clear()
    code.emit(_MISTAKEN_FOR[mnemonic], *operands)
    code.surprise = f"Go assembles {mnemonic} as {_MISTAKEN_FOR[mnemonic]}"


def _formless(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    raise AsmError(f"Go has the name {mnemonic}, but assembles no form of it", ["write the instruction as a WORD"])


def _word(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    _expect(mnemonic, operands, (CONSTANT,), "$n")
    value = operands[0].offset
    code.words.append(value & 0xFFFFFFFF)
    if not -(1 << 31) <= value < 1 << 32:
        code.surprise = f"Go keeps only the low 32 bits of {value:#x}"


def _nothing(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """NOP takes no space. Its operand only tells `go vet` that a register has changed."""
    for operand in operands:
        is_scalar = operand.kind == REGISTER and operand.reg and operand.reg.bank in ("R", "F")
        if len(operands) > 1 or not (is_scalar or operand.kind == CONSTANT):
            raise AsmError("NOP takes at most one R or F register, or a constant")


def _align(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    _expect(mnemonic, operands, (CONSTANT,), "$n")
    boundary = operands[0].offset
    if not 8 <= boundary <= 2048 or boundary & boundary - 1:
        raise AsmError(f"PCALIGN: {boundary} is out of range: want a power of two from 8 to 2048")
    code.fixup = Align(boundary, _NO_OP)


def _names(pattern: str) -> list[str]:
    return [mnemonic for family in pattern.split() for mnemonic in expand_family(family)]


_MNEMONICS: dict[Expansion, str] = {
    moves.move: "MOV{B,BU,H,HU,W,WU,V,F,D}",
    moves.move_short: "VMOVQ XVMOVQ PRELD",
    moves.move_aligned: "MOVWP MOVVP LL LLV SC SCV",
    constants.operate: " ".join(constants.CONSTANT_BITS),
    constants.subtract: " ".join(constants.SUBTRACTIONS),
    _branch_if: " ".join(CONDITIONAL_BRANCHES),
    _jump: "JMP CALL",
    _trap_if: "TEQ TNE",
    _atomic: "AM[SWAP,SWAPDB,CAS,CASDB]{B,H,W,V} AM[MAX,MAXDB,MIN,MINDB]{W,V,WU,VU} AM[ADD,AND,OR,XOR]{W,V,DBW,DBV}",
    _bit_string: "BSTR[INS,PICK]{W,V}",
    _prefetch_blocks: "PRELDX",
    _compare_less: "[V,XV]SLT{B,H,W,V,BU,HU,WU,VU}",
    _mistaken: " ".join(_MISTAKEN_FOR),
    _formless: "LU12IW LU32ID LU52ID PCALAU12I PCADDU12I JIRL LUI RFE",
    _word: "WORD",
    _nothing: "NOP",
    _align: "PCALIGN",
}
EXPANSIONS = {mnemonic: expansion for expansion, pattern in _MNEMONICS.items() for mnemonic in _names(pattern)}
