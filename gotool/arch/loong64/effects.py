"""The effects of instructions that depend on their operands' values, and so cannot be traits."""

from __future__ import annotations

from gotool.isa.instruction import Effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

#: Shuffles that may not need both their registers: the immediate's bits that choose, and which value means the source.
_SELECTING_BITS = {"xvpermi.q": ((1, 5), 0), "vshuf4i.d": ((1, 3), 1), "xvshuf4i.d": ((1, 3), 1)}


def effects_of(instruction: Instruction) -> Effects:
    effects = Effects(instruction)
    if instruction.row.name in _SELECTING_BITS:
        bits, means_source = _SELECTING_BITS[instruction.row.name]
        choice, source, destination = instruction.operands
        picked = [source if choice.offset >> bit & 1 == means_source else destination for bit in bits]
        effects.reads = {unit for operand in picked for unit in operand.units()}
    return effects
