"""Fixed-point instructions that run in Python."""

from __future__ import annotations

import functools
import os
import time

from gotool.emu.cpu import ILLEGAL, UNSUPPORTED, Stop
from gotool.emu.ppc64 import bits
from gotool.emu.ppc64.step import Step, ordering, pure
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SUMMARY_OVERFLOW, _OVERFLOW = 1 << 31, 1 << 30 | 1 << 19  # in XER: SO, then OV and OV32
_TIME_BASE, _TIME_BASE_UPPER, _TICKS_A_MICROSECOND = 268, 269, 512
_PRIVILEGED_SPR = 16


def _reverse_bytes(width: int, value: int) -> int:
    lanes = bits.split(value, width, 64)
    return bits.join((int.from_bytes(lane.to_bytes(width // 8, "little")) for lane in lanes), width)


def _divide_extended(width: int, is_signed: bool, sets_overflow: bool, step: Step) -> None:
    """The dividend is shifted left by its width. Where the quotient does not fit, it is undefined."""
    divisor, dividend = (signed(value, width) if is_signed else value & bits.ones(width) for value in step.sources())
    result = bits.quotient(dividend << width, divisor) if divisor else 0
    overflows = not divisor or result != (signed(result, width) if is_signed else result & bits.ones(width))
    if overflows and (width == 32 or abs(result) >> 64):
        result = 0
    step.set_result(result)
    if sets_overflow:
        xer = step.cpu.read("XER")
        step.cpu.write("XER", xer | _OVERFLOW | _SUMMARY_OVERFLOW if overflows else xer & ~_OVERFLOW)
    if step.name.endswith("."):
        step.set_condition(0, ordering(signed(result), 0) | bool(step.cpu.read("XER") & _SUMMARY_OVERFLOW))


def _add_prefixed(step: Step) -> Stop | None:
    base = step.instruction["ra0"].reg
    if step["relative"] and base and base.number:
        return Stop(ILLEGAL, step.pc)
    step.set_result((step.pc if step["relative"] else step["ra0"]) + step["si34"])
    return None


def _random_number(step: Step) -> Stop | None:
    (kind,) = step.sources()
    if kind > 2:
        return Stop(ILLEGAL, step.pc)
    step.set_result(int.from_bytes(os.urandom(8 if kind else 4)))
    return None


def _special_register(step: Step) -> Stop | None:
    """Only the time base, beyond those that unicorn handles."""
    register = step.instruction["spr"].reg
    assert register
    if step.name != "mfspr" or register.number not in (_TIME_BASE, _TIME_BASE_UPPER):
        return Stop(ILLEGAL if register.number & _PRIVILEGED_SPR else UNSUPPORTED, step.pc, register.name)
    ticks = (step.cpu.now or time.monotonic_ns)() * _TICKS_A_MICROSECOND // 1000
    step.set_result(ticks >> 32 if register.number == _TIME_BASE_UPPER else ticks)
    return None


SEMANTICS: dict[str, Callable[[Step], Stop | None]] = {
    **{f"br{size}": pure(functools.partial(_reverse_bytes, bits.WIDTHS[size])) for size in "hwd"},
    **{
        f"div{size}e{sign}{overflow}{dot}": functools.partial(
            _divide_extended, bits.WIDTHS[size], not sign, bool(overflow)
        )
        for size in "wd"
        for sign in ("", "u")
        for overflow in ("", "o")
        for dot in ("", ".")
    },
    "cfuged": pure(bits.centrifuge),
    "pdepd": pure(bits.deposit),
    "pextd": pure(bits.extract),
    "cntlzdm": pure(bits.leading_zeros_under),
    "cnttzdm": pure(bits.trailing_zeros_under),
    "setbc": pure(lambda bit: bit),
    "setbcr": pure(lambda bit: 1 - bit),
    "setnbc": pure(lambda bit: -bit),
    "setnbcr": pure(lambda bit: bit - 1),
    "paddi": _add_prefixed,
    "pnop": lambda step: None,
    "darn": _random_number,
    "mfspr": _special_register,
    "mtspr": _special_register,
}
