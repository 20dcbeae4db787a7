"""Loads a constant into a register, in as few instructions as Go finds."""

from __future__ import annotations

from gotool.arch.arm64.immediates import fits_addition, halfword_shift, halfwords, is_bitmask
from gotool.arch.arm64.registers import RSP, ZR
from gotool.isa.mismatch import out_of_range
from gotool.obj.addr import constant, signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Addr

    #: The instruction's name, its constant, and the position of that if it is a halfword.
    Step = tuple[str, int, int]


def narrow(code: Emitter, source: Addr, width: int) -> int:
    """A constant's low bits, unsigned. High bits that are all clear, all set or a copy of those are no loss."""
    value = source.offset & (1 << width) - 1
    if source.offset >> width not in (0, -1, signed(value, width)):
        code.surprise = f"Go uses only the low {width} bits of {source}"
    return value


def plan(value: int, width: int) -> list[Step]:
    """The steps that make an unsigned value."""
    is_mask = is_bitmask(value, width)
    step = None if is_mask and fits_addition(value) else _halfword_move(value, width)
    if step or is_mask:
        return [step or ("orr", value, 0)]
    return _plan_by_halfwords(value, width)


def plan_beside_zero_register(mnemonic: str, source: Addr, width: int) -> list[Step]:
    """In an instruction whose destination is ZR, Go overlooks that a constant is a bit mask, unless it is small."""
    value = source.offset & (1 << width) - 1
    if value <= 0xFFF or not is_bitmask(value, width):
        return plan(value, width)
    step = _halfword_move(value, width)
    if step and fits_addition(value):  # Go would make room for two steps, and can leave an illegal word in the gap
        raise out_of_range(mnemonic, source, "another constant or destination: Go garbles this bit mask with ZR")
    return [step] if step else _plan_by_halfwords(value, width)


def _halfword_move(value: int, width: int) -> Step | None:
    for name, stored in (("movz", value), ("movn", value ^ (1 << width) - 1)):
        if (shift := halfword_shift(stored, width)) is not None:
            return name, stored >> shift, shift
    return None


def _plan_by_halfwords(value: int, width: int) -> list[Step]:
    parts = halfwords(value, width)
    zeros, ones = parts.count(0), parts.count(0xFFFF)
    if width == 64 and max(zeros, ones) < 2:
        # A bit mask with one halfword corrected. Go tries, in its place, each of the two halfwords below it.
        for at, part in enumerate(parts):
            for stand_in in (parts[at - 2], parts[at - 1]):
                mask = value ^ (part ^ stand_in) << 16 * at
                if is_bitmask(mask, 64):
                    return [("orr", mask, 0), ("movk", part, 16 * at)]
    first, background = ("movn", 0xFFFF) if ones > zeros else ("movz", 0)
    steps = [("movk", part, 16 * at) for at, part in enumerate(parts) if part != background]
    steps[0] = first, steps[0][1] ^ background, steps[0][2]
    return steps


def emit_steps(code: Emitter, steps: list[Step], width: int, destination: Addr) -> None:
    for name, value, shift in steps:
        if name == "orr":
            code.emit("ORR" if width == 64 else "ORRW", constant(value), ZR.operand, destination)
        else:
            code.emit(f"{name}.{'x' if width == 64 else 'w'}", constant(value), constant(shift), destination)


def move_constant(code: Emitter, mnemonic: str, source: Addr, destination: Addr) -> None:
    """MOVD or MOVW. Register 31 is RSP to ORR and ZR to the others, and where Go mixes those up, we refuse."""
    width = 64 if mnemonic == "MOVD" else 32
    value = narrow(code, source, width)
    steps = plan(value, width)
    if destination.reg is RSP and [step[0] for step in steps] != ["orr"]:
        raise out_of_range(mnemonic, source, "a bit mask that only ORR can load, since the destination is RSP")
    if destination.reg is ZR:
        steps = [("movz", value, 0)] if value <= 0xFFF else plan_beside_zero_register(mnemonic, source, width)
        if steps[0][0] == "orr":
            raise out_of_range(mnemonic, source, "a constant that needs no ORR, since the destination is ZR")
    emit_steps(code, steps, width, destination)
