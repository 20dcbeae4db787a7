"""Runs one instruction that unicorn lacks or gets wrong, or says why it cannot be run."""

from __future__ import annotations

import functools

from gotool.arch.ppc64.table import TABLE, is_prefix
from gotool.emu.cpu import ILLEGAL, MISALIGNED, UNSUPPORTED, Stop
from gotool.emu.ppc64 import corrections, decimals, floating, rounding, scalar, transfers, vector
from gotool.emu.ppc64.low_halves import scalar_results
from gotool.emu.ppc64.step import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.emu.ppc64.host import Ppc64Host
    from gotool.isa.instruction import Instruction

#: What each instruction does, by the manual's name.
SEMANTICS: dict[str, Callable[[Step], Stop | None]] = {
    **scalar.SEMANTICS,
    **transfers.SEMANTICS,
    **vector.SEMANTICS,
    **floating.SEMANTICS,
    **decimals.SEMANTICS,
}

_DOUBLEWORD_LOADS = 58  # the one primary opcode whose rows are complete, and yet unicorn runs more
_decode = functools.lru_cache(maxsize=4096)(TABLE.decode)


def interpret(cpu: Ppc64Host, pc: int, words: Sequence[int], keeps_status: bool = False) -> Stop | int:
    """Run the instruction that `words` starts with. Returns the next address."""
    word = words[0] << 32 | words[1] if is_prefix(words[0]) and len(words) > 1 else words[0]
    instruction = _decode(word)
    if not instruction:
        is_defined = corrections.is_wrong(words[0]) and word >> 26 != _DOUBLEWORD_LOADS
        return Stop(UNSUPPORTED if is_defined else ILLEGAL, pc)
    if instruction.size == 8 and pc % 64 == 60:
        return Stop(MISALIGNED, pc, "a prefixed instruction may not cross a 64-byte boundary")
    step = Step(cpu, instruction, pc)
    semantics = SEMANTICS.get(step.name)
    if keeps_status and rounding.affects_status(step.name) and (semantics or not corrections.is_wrong(words[0])):
        stop = rounding.run_exactly(step, semantics or Step.run_natively)
    elif semantics:
        stop = semantics(step)
    else:
        stop = Stop(UNSUPPORTED if _is_for_programs(instruction) else ILLEGAL, pc)
    if stop:
        return stop
    for register in scalar_results(instruction):
        cpu.write(register, cpu.read(register) >> 64 << 64)
    return pc + instruction.size


def affects_status(word: int) -> bool:
    """Whether this must run here, in code that reads FPSCR."""
    instruction = _decode(word) if word >> 26 in (59, 60, 63) else None
    return bool(instruction and rounding.affects_status(instruction.row.name))


def _is_for_programs(instruction: Instruction) -> bool:
    """Whether hardware would run it. What else unicorn refuses is an invalid form, such as an update of R0."""
    row = instruction.row
    if "privileged" in row.traits or row.name in ("addex", "illegal"):
        return False
    return bool(row.cpu) or corrections.is_wrong(instruction.word) or row.name in ("addg6s", "cdtbcd", "cbcdtd")
