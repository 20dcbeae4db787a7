"""The effects of instructions that depend on their operands' values, and so cannot be traits."""

from __future__ import annotations

from gotool.arch.arm64.registers import LINK
from gotool.isa.instruction import Access, Effects, Flow
from gotool.obj.addr import MEMORY, Addr

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

_ZEROED_BLOCK = {"store": "64", "align": "64"}  # of DC ZVA, on nearly every CPU


def effects_of(instruction: Instruction) -> Effects:
    effects = Effects(instruction)
    if instruction.row.name == "br" and instruction["target"].reg is LINK:
        effects.flow = Flow.RETURN
    elif instruction.row.name == "dc" and instruction.operands[0].suffix == "ZVA":
        effects.access = Access(Addr(MEMORY, instruction["rd"].reg), _ZEROED_BLOCK)
        effects.reads.clear()
    return effects
