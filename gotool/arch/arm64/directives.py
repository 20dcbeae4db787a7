"""Statements that are not instructions: data, padding and placeholders."""

from __future__ import annotations

from gotool.arch.arm64.constants import narrow, plan
from gotool.arch.arm64.registers import RSP
from gotool.arch.emitter import Align
from gotool.isa.mismatch import out_of_range
from gotool.obj.addr import CONSTANT, MEMORY, REGISTER
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Addr

_NO_OP = 0xD503201F
_BOUNDARIES = [1 << power for power in range(3, 12)]


def _constants(mnemonic: str, operands: tuple[Addr, ...], count: int) -> list[int]:
    if [operand.kind for operand in operands] != [CONSTANT] * count:
        raise AsmError(
            f"{mnemonic} does not take these operands", [f"accepted: {mnemonic} {', '.join(['$n'] * count)}"]
        )
    return [operand.offset for operand in operands]


def _check_word(mnemonic: str, operand: Addr) -> None:
    """Beyond 32 bits, Go only takes what one instruction could load, and drops the rest."""
    if not -1 << 31 <= operand.offset < 1 << 32 and len(plan(operand.offset & 0xFFFFFFFFFFFFFFFF, 64)) > 1:
        raise out_of_range(mnemonic, operand, "a 32-bit number")


def word(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    _constants(mnemonic, operands, 1)
    _check_word(mnemonic, operands[0])
    code.words.append(narrow(code, operands[0], 32))


def double_word(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    value = 0
    if len(operands) == 1 and operands[0].kind == MEMORY and operands[0].space == "SB":
        code.relocate("R_ADDR", 8, operands[0])
    else:
        (value,) = _constants(mnemonic, operands, 1)
    code.words += value & 0xFFFFFFFF, value >> 32 & 0xFFFFFFFF
    code.is_data = True


def align(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """`PCALIGN $boundary` and `PCALIGNMAX $boundary, $most`."""
    boundary, *most = _constants(mnemonic, operands, 1 if mnemonic == "PCALIGN" else 2)
    if boundary not in _BOUNDARIES:
        raise out_of_range(mnemonic, operands[0], "a power of two from 8 to 2048")
    if most and not 0 <= most[0] < boundary:
        raise out_of_range(mnemonic, operands[1], f"0 to {boundary - 1}")
    code.fixup = Align(boundary, _NO_OP, *most)


def placeholder(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """NOP takes no space. Its operand tells `go vet` that a register was changed behind its back."""
    for operand in operands:
        if operand.kind == CONSTANT and len(operands) == 1:
            _check_word(mnemonic, operand)
        elif len(operands) > 1 or operand.kind != REGISTER or not operand.reg or operand.reg.bank == "F":
            raise AsmError("NOP takes no operand, or one register or constant", ["the hardware's no-op is NOOP"])
        elif operand.reg is RSP:
            raise AsmError("NOP cannot take RSP")
