"""The instructions that use the carry or a bit of the condition register, and do not branch."""

from __future__ import annotations

from gotool.arch.decisions import Decision, DecisionKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

_SELECTS = ("isel", "setbc", "setbcr", "setnbc", "setnbcr")
#: The bit of XER that holds each carry. ADDEX carries through the overflow flag.
_CARRY_BITS = {"CA": 29, "OV": 30}


def decision_of(instruction: Instruction) -> Decision | None:
    if bit := _CARRY_BITS.get(instruction.row.traits.get("reads", "")):
        return Decision(DecisionKind.CARRY, lambda read: read("XER") >> bit & 1)
    if instruction.row.name in _SELECTS and (condition := instruction.operands[0].reg):
        return Decision(DecisionKind.SELECT, lambda read: read("CR") >> 31 - condition.number & 1)
    return None
