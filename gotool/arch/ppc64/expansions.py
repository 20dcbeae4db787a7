"""The mnemonics that need more than their rows, and the few of them that belong to no larger group."""

from __future__ import annotations

from gotool.arch.ppc64 import branches, constants, directives, moves, rotates
from gotool.arch.ppc64.builder import R31, SHORT_OFFSETS, Builder, Operands, is_general, is_zero
from gotool.arch.ppc64.registers import R0
from gotool.obj.addr import CONSTANT, MEMORY, memory
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_R0 = R0.operand
_SYSTEM_CALL_NUMBERS = range(32761)
_REMAINDERS = {
    "REM": ("divw", "mullw"),
    "REMU": ("divwu", "mullw"),
    "REMD": ("divd", "mulld"),
    "REMDU": ("divdu", "mulld"),
}


def _remainder(code: Builder, mnemonic: str, operands: Operands) -> None:
    """The dividend less the quotient times the divisor."""
    registers = (_R0, *operands[1:]) if operands and is_zero(operands[0]) else operands
    if len(registers) not in (2, 3) or not all(map(is_general, registers)):
        raise AsmError(f"{mnemonic} takes two or three general registers")
    divisor, dividend, destination = registers[0], registers[1], registers[-1]
    divide, multiply = _REMAINDERS[mnemonic]
    code.emit(divide, divisor, dividend, R31)
    code.emit(multiply, divisor, R31, R31)
    if mnemonic == "REMU":
        code.emit("MOVWZ", R31, R31)
    code.emit("SUB", R31, dividend, destination)
    if R31 in (divisor, dividend):
        code.surprise = "Go keeps the quotient in R31, and so overwrites this operand too early"


def _system_call(code: Builder, mnemonic: str, operands: Operands) -> None:
    """The number goes in R0, which is then cleared again."""
    if len(operands) == 1 and (is_general(operands[0]) or operands[0].kind == CONSTANT):
        if operands[0].offset not in _SYSTEM_CALL_NUMBERS:
            raise code.out_of_range(mnemonic, operands[0], _SYSTEM_CALL_NUMBERS)
        code.emit("MOVD", operands[0], _R0)
        code.emit(mnemonic)
        code.emit("XOR", _R0, _R0)
    else:
        code.select(mnemonic, *operands)


def _trap(code: Builder, mnemonic: str, operands: Operands) -> None:
    """A comparison with $0 is one with R0."""
    code.select(mnemonic, *((*operands[:2], _R0) if len(operands) == 3 and is_zero(operands[2]) else operands))


def _cache(code: Builder, mnemonic: str, operands: Operands) -> None:
    """These have no room for an offset, but Go takes one."""
    if operands and operands[0].kind == MEMORY and operands[0].reg and (operands[0].offset or operands[0].space):
        place = operands[0]
        assert place.reg
        code.select(mnemonic, memory(place.reg, 0, place.index), *operands[1:])
        if place.offset not in SHORT_OFFSETS and not place.index:
            raise code.out_of_range(mnemonic, place, "no offset")
        if place.offset:
            code.surprise = f"Go ignores the offset in {place}"
    else:
        code.select(mnemonic, *operands)


def _with_cc(mnemonics: str) -> str:
    return " ".join(f"{mnemonic} {mnemonic}CC" for mnemonic in mnemonics.split())


_GROUPS: dict[Callable[[Builder, str, Operands], None], str] = {
    moves.move: "MOVB MOVBU MOVBZ MOVH MOVHZ MOVW MOVWU MOVWZ MOVD FMOVS FMOVSU FMOVD FMOVDU FMOVDCC",
    constants.arithmetic: "ADD ADDC ADDCCC SUB SUBC SUBCCC MULLW MULLD",
    constants.logical: "ANDCC OR XOR",
    rotates.shift: _with_cc("SLW SRW SRAW SLD SRD SRAD EXTSWSLI") + " ROTL ROTLW",
    rotates.rotate_with_mask: _with_cc("RLDC RLDCL RLDCR RLDMI"),
    rotates.rotate_immediate: _with_cc("RLDIC RLDICL RLDICR"),
    rotates.clear_and_shift: "CLRLSLWI CLRLSLDI",
    branches.jump: "JMP CALL",
    branches.conditional_branch: " ".join(branches.CONDITIONAL_BRANCHES),
    directives.align: "PCALIGN",
    _remainder: " ".join(_REMAINDERS),
    _system_call: "SYSCALL RFI RFCI RFID HRFID",
    _trap: "TW TD",
    _cache: "DCBF DCBI DCBST DCBT DCBTST DCBZ ICBI",
    directives.nothing: "NOP",
    directives.word: "WORD",
    directives.doubleword: "DWORD",
}
EXPANSIONS = {mnemonic: expansion for expansion, mnemonics in _GROUPS.items() for mnemonic in mnemonics.split()}
