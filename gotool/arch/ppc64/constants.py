"""Constants too large for one instruction: loading them, and computing with them.

Go shortens these where it can, but only in the lines that the programmer wrote. The functions named `in_full` give
the longer forms, which are also those of a prologue.
"""

from __future__ import annotations

from gotool.arch.ppc64.builder import NO_OP, R31, Builder, Operands, is_general, is_zero
from gotool.arch.ppc64.fields import ANY_32, SIGNED_16, UNSIGNED_16, high_adjusted, run_of_ones
from gotool.arch.ppc64.registers import R0
from gotool.obj.addr import CONSTANT, Addr, constant, signed
from gotool.obj.origin import AsmError

SIGNED_32, UNSIGNED_32, SIGNED_34 = range(-1 << 31, 1 << 31), range(1 << 32), range(-1 << 33, 1 << 33)
_R0, _ABSOLUTE = R0.operand, constant(0)
_NEGATED = {"SUB": "ADD", "SUBC": "ADDC", "SUBCCC": "ADDCCC"}


def _low(value: int) -> Addr:
    return constant(value & 0xFFFF)


def _load_high(code: Builder, value: int, destination: Addr) -> None:
    if value < 0:
        code.emit("addis", constant(value >> 16), _R0, destination)
    else:
        code.emit("oris", constant(value >> 16), _R0, destination)


def _merge_low(code: Builder, value: int) -> None:
    """OR the low half of a value into R31. With nothing to add, a no-op keeps the place."""
    if value & 0xFFFF:
        code.emit("ori", _low(value), R31, R31)
    else:
        code.words.append(NO_OP)


def load_in_full(code: Builder, value: int, destination: Addr) -> None:
    """Load a constant of 32 bits or, with prefixes, 34."""
    if value in SIGNED_16:
        code.emit("addi", constant(value), _R0, destination)
    elif value in UNSIGNED_16:
        code.emit("ori", constant(value), _R0, destination)
    elif code.prefixes:
        code.emit("paddi", _R0, constant(value), _ABSOLUTE, destination)
    else:
        _load_high(code, value, destination)
        code.emit("ori", _low(value), destination, destination)


def try_load(code: Builder, value: int, destination: Addr) -> bool:
    """Build a constant in a register, unless Go would fetch it from memory."""
    zeros = (value & -value).bit_length() - 1
    if value in SIGNED_32 and zeros >= 16:
        code.emit("addis", constant(value >> 16), _R0, destination)
    elif value in UNSIGNED_32 and zeros >= 16:
        _load_high(code, value, destination)
    elif value in (SIGNED_34 if code.prefixes else ANY_32):
        load_in_full(code, value, destination)
    elif abs(value >> zeros) in UNSIGNED_16:
        load_in_full(code, value >> zeros, destination)
        code.emit("SLD", constant(zeros), destination)
    elif run := run_of_ones(value, 64):
        load_in_full(code, -1, destination)
        code.emit("RLDIC", constant(63 - run[1]), destination, constant(run[0]), destination)
    else:
        return False
    return True


def _is_immediate_form(operands: Operands) -> bool:
    return len(operands) in (2, 3) and operands[0].kind == CONSTANT and all(map(is_general, operands[1:]))


def _keep_temporary_free(mnemonic: str, value: int, *registers: Addr) -> None:
    if R31 in registers:
        raise AsmError(f"{mnemonic}: ${value} has to be built in R31, so R31 cannot be an operand too")


def _through_temporary(code: Builder, mnemonic: str, value: int, source: Addr, destination: Addr) -> None:
    if value not in ANY_32:
        raise code.out_of_range(mnemonic, constant(value), ANY_32)
    _keep_temporary_free(mnemonic, value, source, destination)
    if value in SIGNED_16:
        load_in_full(code, value, R31)
    else:
        _load_high(code, value, R31)
        _merge_low(code, value)
    code.emit(mnemonic, source, R31, destination)


def add_in_full(code: Builder, value: int, source: Addr, destination: Addr) -> None:
    if value in SIGNED_16:
        code.emit("addi", constant(value), source, destination)
        return
    if value not in SIGNED_34:
        raise code.out_of_range("ADD", constant(value), SIGNED_34)
    if code.prefixes and value not in UNSIGNED_16:
        _keep_temporary_free("ADD", value, source, destination)  # Go insists, though this form needs no R31
        code.emit("paddi", source, constant(value), _ABSOLUTE, destination)
    elif value in ANY_32 and value not in UNSIGNED_16:
        _through_temporary(code, "ADD", value, source, destination)
    else:
        _keep_temporary_free("ADD", value, source, destination)
        if value in UNSIGNED_16:
            load_in_full(code, value, R31)
        else:
            code.emit("addis", constant(value >> 32), _R0, R31)
            _merge_low(code, value >> 16)
            code.emit("SLD", constant(16), R31)
            _merge_low(code, value)
        code.emit("ADD", source, R31, destination)


def add_in_halves(code: Builder, value: int, source: Addr, destination: Addr) -> None:
    code.emit("addis", high_adjusted(value), source, destination)
    code.emit("addi", constant(signed(value, 16)), destination, destination)
    if destination is _R0:
        code.surprise = "Go builds this in R0, which its second step reads as zero"


def last_addend(value: int, prefixes: bool) -> int:
    """What is left of a constant for an ADD, once Go has taken out what an ADDIS can add."""
    if value in SIGNED_32 and not value & 0xFFFF:
        return 0
    return signed(value, 16) if not prefixes and (-1 << 31 <= value < -0x8000 or 0xFFFF < value < 0x7FFF8000) else value


def _add(code: Builder, value: int, source: Addr, destination: Addr) -> None:
    rest = last_addend(value, code.prefixes)
    if not rest:
        code.emit("addis", constant(value >> 16), source, destination)
    elif rest != value:
        add_in_halves(code, value, source, destination)
    else:
        add_in_full(code, value, source, destination)


def arithmetic(code: Builder, mnemonic: str, operands: Operands) -> None:
    """ADD, SUB, their carrying forms, MULLW and MULLD."""
    if mnemonic == "SUBC" and len(operands) == 3 and _is_immediate_form((operands[1], operands[0], operands[2])):
        _subtract_from(code, *operands)
        return
    if not _is_immediate_form(operands):
        code.emit(mnemonic, *operands)
        return
    value, source, destination = operands[0].offset, operands[1], operands[-1]
    if mnemonic in _NEGATED:
        mnemonic, value = _NEGATED[mnemonic], signed(-value)
    if not value:
        code.emit(mnemonic, _R0, source, destination)
    elif mnemonic == "ADD":
        _add(code, value, source, destination)
    elif not code.try_emit(mnemonic, constant(value), source, destination):
        _through_temporary(code, mnemonic, value, source, destination)


def _subtract_from(code: Builder, source: Addr, minuend: Addr, destination: Addr) -> None:
    if code.try_emit("subfic", source, minuend, destination):
        return
    value = minuend.offset
    if value not in ANY_32:
        raise code.out_of_range("SUBC", minuend, ANY_32)
    _keep_temporary_free("SUBC", value, source, destination)
    code.emit("addis", constant(signed(value >> 16, 16)), _R0, R31)
    _merge_low(code, value)
    code.emit("SUBC", source, R31, destination)
    if value not in SIGNED_32:
        code.surprise = f"Go reads {minuend} as ${signed(value, 32)}"


def logical(code: Builder, mnemonic: str, operands: Operands) -> None:
    """ANDCC, OR and XOR, whose immediates are unsigned."""
    if not _is_immediate_form(operands):
        code.select(mnemonic, *operands)
        return
    value, source, destination = operands[0].offset, operands[1], operands[-1]
    high_half = {"ANDCC": "andis.", "OR": "oris", "XOR": "xoris"}[mnemonic]
    if is_zero(operands[0]) and mnemonic != "OR":
        code.emit(mnemonic, _R0, source, destination)
    elif value in UNSIGNED_16:
        code.emit(mnemonic, *operands)
    elif value in UNSIGNED_32 and (mnemonic != "ANDCC" or not value & 0xFFFF):
        code.emit(high_half, constant(value >> 16), source, destination)
        if value & 0xFFFF:
            code.emit(mnemonic, _low(value), destination)
    else:
        _through_temporary(code, mnemonic, value, source, destination)
