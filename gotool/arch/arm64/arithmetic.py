"""Integer instructions that need more than a row: wide constants, remainders and bit fields."""

from __future__ import annotations

from gotool.arch.arm64.constants import emit_steps, narrow, plan, plan_beside_zero_register
from gotool.arch.arm64.immediates import fits_addition, is_bitmask
from gotool.arch.arm64.registers import RSP, ZR
from gotool.arch.arm64.temporary import R27, note_temporary, refuse_temporary
from gotool.isa.mismatch import out_of_range
from gotool.obj.addr import CONSTANT, EXTEND, REGISTER, Addr, constant
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.arm64.constants import Step
    from gotool.arch.emitter import Emitter

_COMPARISONS = ("CMP", "CMN", "TST")
#: These have no form with a constant, so Go inverts the constant.
_UNINVERTED = {"BIC": "AND", "BICS": "ANDS", "ORN": "ORR", "EON": "EOR"}
_BIT_FIELD_MOVES = {"BFI": "BFM", "BFXIL": "BFM", "SBFIZ": "SBFM", "SBFX": "SBFM", "UBFIZ": "UBFM", "UBFX": "UBFM"}


def _split_width(mnemonic: str) -> tuple[str, str, int]:
    """ADDW is ADD, "W" and 32."""
    return (mnemonic[:-1], "W", 32) if mnemonic[-1] == "W" else (mnemonic, "", 64)


def _check_registers(code: Emitter, mnemonic: str, registers: tuple[Addr, ...]) -> None:
    """Blame a bad register on the user's own instruction, by trying that with a constant that fits."""
    if code.table.encode(mnemonic, (constant(0), *registers)) is None:
        if ZR.operand in registers:
            raise AsmError(f"{mnemonic} with a constant cannot take ZR: want Rn")
        raise code.mismatch(mnemonic, constant(0), *registers)


def _load_temporary(code: Emitter, mnemonic: str, registers: tuple[Addr, ...], steps: list[Step]) -> None:
    stem, _, width = _split_width(mnemonic)
    if len(registers) == 2 or stem in _COMPARISONS:
        refuse_temporary(mnemonic, registers[0])
    note_temporary(code, registers[0])
    emit_steps(code, steps, width, R27)


def add(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """ADD, SUB and their forms that set flags, CMP and CMN among them."""
    if code.try_emit(mnemonic, *operands):
        return
    if not operands or operands[0].kind != CONSTANT:
        raise code.mismatch(mnemonic, *operands)
    stem, _, width = _split_width(mnemonic)
    value, registers = narrow(code, operands[0], width), operands[1:]
    steps = plan(value, width)
    if stem in _COMPARISONS and registers == (ZR.operand,):
        if len(steps) == 1:
            raise out_of_range(mnemonic, operands[0], "a constant of several halfwords, to compare with ZR")
    else:
        _check_registers(code, mnemonic, registers)
    if fits_addition(value) and ZR.operand not in registers:
        code.emit(mnemonic, constant(value), *registers)
    elif len(steps) > 1 and value <= 0xFFFFFF and stem in ("ADD", "SUB"):
        code.emit(mnemonic, constant(value & 0xFFF), *registers)
        code.emit(mnemonic, constant(value & 0xFFF000), registers[-1])
    else:
        addend = R27
        if len(steps) > 1 and RSP.operand in registers:
            if stem in _COMPARISONS:
                raise out_of_range(mnemonic, operands[0], "a constant that one instruction loads, to compare with RSP")
            addend = Addr(EXTEND, R27.reg, 0, "UXTX")
        _load_temporary(code, mnemonic, registers, steps)
        code.emit(mnemonic, addend, *registers)


def logic(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """AND, ORR, EOR, TST, and their inverting and flag-setting forms."""
    if not operands or operands[0].kind != CONSTANT:
        code.emit(mnemonic, *operands)
        return
    stem, suffix, width = _split_width(mnemonic)
    value, registers = narrow(code, operands[0], width), operands[1:]
    mask = constant(value ^ (1 << width) - 1 if stem in _UNINVERTED else value)
    if code.try_emit(_UNINVERTED.get(stem, stem) + suffix, mask, *registers):
        return
    if code.table.encode(mnemonic, (R27, *registers)) is None:
        if registers and registers[-1].reg is RSP and not is_bitmask(value, width):
            raise out_of_range(mnemonic, operands[0], "a bit mask, since the destination is RSP")
        raise code.mismatch(mnemonic, R27, *registers)
    # A bit mask only gets this far if the destination is ZR, which the form with a constant cannot name.
    _load_temporary(code, mnemonic, registers, plan_beside_zero_register(mnemonic, operands[0], width))
    code.emit(mnemonic, R27, *registers)


def remainder(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    stem, suffix, _ = _split_width(mnemonic)
    divide = ("SDIV" if stem == "REM" else "UDIV") + suffix
    if code.table.encode(divide, operands) is None:
        raise AsmError(f"{mnemonic} takes two or three integer registers", [f"accepted: {mnemonic} Rn, Rn, Rn"])
    divisor, dividend = operands[:2]
    note_temporary(code, divisor, dividend)
    code.emit(divide, divisor, dividend, R27)
    code.emit("MSUB" + suffix, divisor, dividend, R27, operands[-1])


def bit_field(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """`BFI $lowest, Rn, $count, Rd` and the like, which the hardware states as a rotation and a last bit."""
    if [operand.kind for operand in operands] != [CONSTANT, REGISTER, CONSTANT, REGISTER]:
        raise AsmError(f"{mnemonic} does not take these operands", [f"accepted: {mnemonic} $lowest, Rn, $count, Rn"])
    stem, suffix, width = _split_width(mnemonic)
    lowest, source, count, destination = operands
    extracts = "X" in stem
    if not 0 <= lowest.offset < width:
        raise out_of_range(mnemonic, lowest, f"0 to {width - 1}")
    room = width - lowest.offset
    if not 1 <= count.offset <= (room if extracts else width):
        raise out_of_range(mnemonic, count, f"1 to {room}")
    if count.offset > room:
        code.surprise = f"the field runs past bit {width - 1}, so Go's instruction extracts bits instead of inserting"
    rotation, last = (lowest.offset, lowest.offset + count.offset - 1) if extracts else (room % width, count.offset - 1)
    code.emit(_BIT_FIELD_MOVES[stem] + suffix, constant(rotation), source, constant(last), destination)
