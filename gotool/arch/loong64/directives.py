"""Statements that are not instructions: data, padding and placeholders."""

from __future__ import annotations

from gotool.arch.emitter import Align
from gotool.arch.loong64.constants import expect
from gotool.obj.addr import CONSTANT, REGISTER
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Addr

_NO_OP = 0x03400000


def word(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    expect(mnemonic, operands, (CONSTANT,), "$n")
    value = operands[0].offset
    code.words.append(value & 0xFFFFFFFF)
    if not -(1 << 31) <= value < 1 << 32:
        code.surprise = f"Go keeps only the low 32 bits of {value:#x}"


def nothing(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """NOP takes no space. Its operand only tells `go vet` that a register has changed."""
    for operand in operands:
        is_scalar = operand.kind == REGISTER and operand.reg and operand.reg.bank in ("R", "F")
        if len(operands) > 1 or not (is_scalar or operand.kind == CONSTANT):
            raise AsmError("NOP takes at most one R or F register, or a constant")


def align(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    expect(mnemonic, operands, (CONSTANT,), "$n")
    boundary = operands[0].offset
    if not 8 <= boundary <= 2048 or boundary & boundary - 1:
        raise AsmError(f"PCALIGN: {boundary} is out of range: want a power of two from 8 to 2048")
    code.fixup = Align(boundary, _NO_OP)
