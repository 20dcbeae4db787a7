"""Statements that are not instructions: data, padding and placeholders."""

from __future__ import annotations

from gotool.arch.emitter import Align
from gotool.arch.ppc64.builder import NO_OP, Builder, Operands, is_general, is_register
from gotool.arch.ppc64.fields import ANY_32
from gotool.obj.addr import ADDRESS, CONSTANT
from gotool.obj.origin import AsmError


def nothing(code: Builder, mnemonic: str, operands: Operands) -> None:
    """NOP takes no space. Its operand only tells `go vet` that a register is used."""
    if len(operands) == 1 and operands[0].kind == CONSTANT:
        if operands[0].offset not in ANY_32:
            raise code.out_of_range(mnemonic, operands[0], ANY_32)
    elif len(operands) > 1 or not all(is_general(each) or is_register(each, "F") for each in operands):
        raise AsmError("NOP takes at most a general register, a floating-point register or a constant")


def word(code: Builder, mnemonic: str, operands: Operands) -> None:
    if len(operands) != 1 or operands[0].kind != CONSTANT:
        raise AsmError("WORD takes one constant")
    if operands[0].offset not in ANY_32:
        raise code.out_of_range(mnemonic, operands[0], ANY_32)
    code.words.append(operands[0].offset & 0xFFFFFFFF)


def doubleword(code: Builder, mnemonic: str, operands: Operands) -> None:
    value = 0
    if len(operands) == 1 and operands[0].kind == ADDRESS and operands[0].space == "SB":
        code.relocate("R_ADDR", 8, operands[0])
    elif len(operands) == 1 and operands[0].kind == CONSTANT:
        value = operands[0].offset
    else:
        raise AsmError("DWORD takes one constant, or the address of a symbol")
    halves = [value >> 32 & 0xFFFFFFFF, value & 0xFFFFFFFF]
    code.words += halves if code.byte_order == "big" else reversed(halves)
    code.is_data = True


def align(code: Builder, mnemonic: str, operands: Operands) -> None:
    if len(operands) != 1 or operands[0].kind != CONSTANT:
        raise AsmError(f"{mnemonic} takes one constant")
    if operands[0].offset not in (8, 16, 32, 64):
        raise code.out_of_range(mnemonic, operands[0], "8, 16, 32 or 64")
    code.fixup = Align(operands[0].offset, NO_OP)
