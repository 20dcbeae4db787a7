"""FPSCR's bits for the last result, which unicorn does not keep: whether that was inexact (FI), and rounded up (FR).

Only code that reads FPSCR can tell. There each instruction that rounds is run twice, and first towards zero.
"""

from __future__ import annotations

import re

from gotool.emu.cpu import UNSUPPORTED, Stop
from gotool.emu.ppc64 import status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.ppc64.step import Step

_ROUNDS = re.compile(r"(f|xs)(add|sub|mul|div|sqrt|n?madd|n?msub|rsp|ri|rdpi|cti|cfid|cv(?!dpspn|spdpn))")
#: unicorn gets the kind of their invalid operations wrong, and the class of their results.
_WRONG_STATUS = re.compile(r"x[sv](sqrt|rsqrte|n?madd|n?msub)|xs(add|sub|mul|div|cv).*qp")
_ROUNDED_UP, _LAST_INEXACT, _TOWARDS_ZERO = 1 << 18, 1 << 17, 1


def affects_status(name: str) -> bool:
    return bool(_ROUNDS.match(name) or _WRONG_STATUS.match(name))


def run_exactly(step: Step, run: Callable[[Step], Stop | None]) -> Stop | None:
    cpu = step.cpu
    if _WRONG_STATUS.match(step.name) or status.any_enabled(step):
        return Stop(UNSUPPORTED, step.pc, "in code that reads FPSCR, or while exceptions are enabled")
    registers = cpu.save()
    cpu.write("FPSCR", _TOWARDS_ZERO)
    run(step)
    truncated, is_inexact = step.result(), bool(cpu.read("FPSCR") & status.INEXACT)
    cpu.restore(registers)
    if stop := run(step):
        return stop
    # A scalar result is in the high half of a vector register.
    shift = 0 if step.instruction.operands[-1].reg and step.instruction.operands[-1].reg.bank == "F" else 64
    is_rounded_up = is_inexact and step.result() >> shift != truncated >> shift
    bits = _LAST_INEXACT * is_inexact | _ROUNDED_UP * is_rounded_up
    cpu.write("FPSCR", cpu.read("FPSCR") & ~(_LAST_INEXACT | _ROUNDED_UP) | bits)
    return None
