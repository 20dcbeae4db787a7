"""Constants that do not fit one instruction: loading them, and operating with them through R30."""

from __future__ import annotations

from gotool.arch.loong64.registers import TEMPORARY, ZERO
from gotool.isa.mismatch import out_of_range
from gotool.obj.addr import CONSTANT, constant, format_instruction, signed
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Addr

INT32 = range(-(1 << 31), 1 << 31)

#: The mnemonics that take any constant of so many bits.
CONSTANT_BITS = {
    **dict.fromkeys(("ADD", "ADDW", "SGT", "SGTU"), 32),
    **dict.fromkeys(("ADDV", "ADDVU", "AND", "OR", "XOR"), 64),
}
#: Subtracting a constant is adding its negation.
SUBTRACTIONS = {"SUB": "ADD", "SUBV": "ADDV", "SUBVU": "ADDVU"}


def require(mnemonic: str, operand: Addr, allowed: range) -> None:
    """Refuse an operand whose number is not allowed."""
    if operand.offset not in allowed:
        steps = f", in steps of {allowed.step}" if allowed.step > 1 else ""
        what = "" if operand.kind == CONSTANT else "an offset of "
        raise out_of_range(mnemonic, operand, f"{what}{allowed[0]} to {allowed[-1]}{steps}")


def expect(mnemonic: str, operands: tuple[Addr, ...], kinds: tuple[str, ...], form: str) -> None:
    if tuple(operand.kind for operand in operands) != kinds:
        raise AsmError(f"{format_instruction(mnemonic, operands)}: want {mnemonic} {form}")


def claim_temporary(code: Emitter, *sources: Addr) -> Addr:
    """R30, which is about to be overwritten while the sources are still needed."""
    if any(source.reg is TEMPORARY for source in sources):
        code.surprise = "Go's expansion of this line overwrites R30 before the line reads it"
    return TEMPORARY.operand


def load_32_bits(code: Emitter, value: int, to: Addr) -> None:
    """Load the low half of a value, in two instructions whatever it is."""
    code.emit("lu12i.w", constant(signed(value, 32) & ~0xFFF), to)
    code.emit("ori", constant(value & 0xFFF), to, to)


def _load_bits_32_to_51(code: Emitter, value: int, to: Addr) -> None:
    code.emit("lu32i.d", constant(signed(value >> 32, 20)), to)


def _load_top_bits(code: Emitter, value: int, rest: Addr, to: Addr) -> None:
    code.emit("lu52i.d", constant(signed(value >> 52, 12)), rest, to)


def load_64_bits(code: Emitter, value: int, to: Addr) -> None:
    """Load a value, in four instructions whatever it is."""
    load_32_bits(code, value, to)
    _load_bits_32_to_51(code, value, to)
    _load_top_bits(code, value, to, to)


def load_constant(code: Emitter, value: int, to: Addr) -> None:
    """Load a value. Each step sign-extends, so a part that only repeats the sign below it takes no instruction."""
    low_32, low_52 = signed(value, 32), signed(value, 52)
    if value and not low_52:
        _load_top_bits(code, value, ZERO.operand, to)
        return
    if 0 < low_32 < 4096:
        code.emit("ori", constant(low_32), to)
    elif -2048 <= low_32 <= 0:
        # The two give the same result; this is the one that Go picks.
        code.emit("addi.d" if low_32 == low_52 != value else "addi.w", constant(low_32), ZERO.operand, to)
    elif value & 0xFFF:
        load_32_bits(code, value, to)
    else:
        code.emit("lu12i.w", constant(low_32), to)
    if low_52 != low_32:
        _load_bits_32_to_51(code, value, to)
    if value != low_52:
        _load_top_bits(code, value, to, to)


def operate(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """`ADDV $n, Rj, Rd` and the like."""
    if code.try_emit(mnemonic, *operands):
        return
    if not operands or operands[0].kind != CONSTANT:
        raise code.mismatch(mnemonic, *operands)
    value, *registers = operands
    if code.table.encode(mnemonic, (TEMPORARY.operand, *registers)) is None:
        raise code.mismatch(mnemonic, TEMPORARY.operand, *registers)
    if CONSTANT_BITS[mnemonic] == 32:
        require(mnemonic, value, INT32)
    temporary = claim_temporary(code, registers[0])
    load_constant(code, value.offset, temporary)
    code.emit(mnemonic, temporary, *registers)


def subtract(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    if not operands or operands[0].kind != CONSTANT:
        code.emit(mnemonic, *operands)
        return
    value, *registers = operands
    if code.table.encode(mnemonic, (TEMPORARY.operand, *registers)) is None:
        raise code.mismatch(mnemonic, TEMPORARY.operand, *registers)
    if mnemonic == "SUB":
        require(mnemonic, value, range(1 - INT32.stop, 1 - INT32.start))
    operate(code, SUBTRACTIONS[mnemonic], (constant(signed(-value.offset)), *registers))
