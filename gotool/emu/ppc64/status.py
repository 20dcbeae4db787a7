"""FPSCR, the floating-point status and control register."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.ppc64.step import Step

OVERFLOW, UNDERFLOW, DIVISION_BY_ZERO, INEXACT = 1 << 28, 1 << 27, 1 << 26, 1 << 25
# The kinds of invalid operation.
SIGNALLING_NAN, INFINITY_LESS_INFINITY, INFINITY_BY_INFINITY = 1 << 24, 1 << 23, 1 << 22
ZERO_BY_ZERO, INFINITY_TIMES_ZERO, INVALID_COMPARISON = 1 << 21, 1 << 20, 1 << 19

_ANY_EXCEPTION, _INVALID, _KINDS_OF_INVALID = 1 << 31, 1 << 29, 0x3F << 19
_LAST_INEXACT, _RESULT_SHIFT, _ENABLES = 1 << 17, 12, 0xF8


def rounding(step: Step) -> int:
    return step.cpu.read("FPSCR") & 3


def reverse_rounding(step: Step) -> None:
    """Exchange rounding up and rounding down."""
    if (fpscr := step.cpu.read("FPSCR")) & 2:
        step.cpu.write("FPSCR", fpscr ^ 1)


def any_enabled(step: Step) -> bool:
    return bool(step.cpu.read("FPSCR") & _ENABLES)


def _replace(step: Step, mask: int, value: int) -> None:
    step.cpu.write("FPSCR", step.cpu.read("FPSCR") & ~mask | value)


def signal(step: Step, exceptions: int) -> None:
    if exceptions:
        _replace(step, 0, exceptions | _ANY_EXCEPTION | (_INVALID if exceptions & _KINDS_OF_INVALID else 0))


def set_comparison(step: Step, condition: int) -> None:
    _replace(step, 15 << _RESULT_SHIFT, condition << _RESULT_SHIFT)


def set_class(step: Step, result_class: int, inexact: bool) -> None:
    """Describe the last result."""
    _replace(step, 31 << _RESULT_SHIFT | _LAST_INEXACT, result_class << _RESULT_SHIFT | inexact * _LAST_INEXACT)
