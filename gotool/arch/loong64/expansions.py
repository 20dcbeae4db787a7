"""The mnemonics that need more than their rows: the list of them, and those that belong to no larger group."""

from __future__ import annotations

from gotool.arch.loong64 import branches, constants, directives, moves
from gotool.arch.loong64.constants import expect, require
from gotool.arch.loong64.registers import ZERO
from gotool.isa.table import expand_family
from gotool.obj.addr import CONSTANT, MEMORY, memory
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.base import Expansion
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Addr

#: Go 1.26 gives these the opcode of the next larger element.
_MISTAKEN_FOR = {"XVSADDHU": "XVSADDWU", "VADDWEVWHU": "VADDWEVVWU"}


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
    expect(mnemonic, operands, (MEMORY, CONSTANT, CONSTANT), "offset(Rn), $blocks, $hint")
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


def _mistaken(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    code.emit(mnemonic, *operands)
    code.surprise = f"Go 1.26 assembles {mnemonic} as {_MISTAKEN_FOR[mnemonic]}, which 1.27 mends"
    code.mended_in = "1.27"


def _formless(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    raise AsmError(f"Go has the name {mnemonic}, but assembles no form of it", ["write the instruction as a WORD"])


def _names(pattern: str) -> list[str]:
    return [mnemonic for family in pattern.split() for mnemonic in expand_family(family)]


_MNEMONICS: dict[Expansion, str] = {
    moves.move: "MOV{B,BU,H,HU,W,WU,V,F,D}",
    moves.move_short: "VMOVQ XVMOVQ PRELD",
    moves.move_aligned: "MOVWP MOVVP LL LLW LLV SC SCW SCV",
    constants.operate: " ".join(constants.CONSTANT_BITS),
    constants.subtract: " ".join(constants.SUBTRACTIONS),
    branches.branch_if: " ".join(branches.CONDITIONAL_BRANCHES),
    branches.jump: "JMP CALL",
    branches.trap_if: "TEQ TNE",
    _atomic: "AM[SWAP,SWAPDB,CAS,CASDB]{B,H,W,V} AM[MAX,MAXDB,MIN,MINDB]{W,V,WU,VU} AM[ADD,AND,OR,XOR]{W,V,DBW,DBV}",
    _bit_string: "BSTR[INS,PICK]{W,V}",
    _prefetch_blocks: "PRELDX",
    _mistaken: " ".join(_MISTAKEN_FOR),
    _formless: "LU12IW LU32ID LU52ID PCALAU12I PCADDU12I JIRL LUI RFE",
    directives.word: "WORD",
    directives.nothing: "NOP",
    directives.align: "PCALIGN",
}
EXPANSIONS = {mnemonic: expansion for expansion, pattern in _MNEMONICS.items() for mnemonic in _names(pattern)}
