"""The instructions that use the carry or a bit of the condition register, and do not branch."""

from __future__ import annotations

from gotool.arch.decisions import Decision, DecisionKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

_SELECTS = ("isel", "setbc", "setbcr", "setnbc", "setnbcr")
#: The sums that take in a carry, each with the lowest bit of its result if its operands and the carry are zero.
_SUMS = {"adde": 0, "addex": 0, "addze": 0, "addme": 1, "subfe": 1, "subfze": 1, "subfme": 0}


def decision_of(instruction: Instruction) -> Decision | None:
    """XER cannot be read while code runs. But a carry shows in the lowest bits of a sum and of its operands."""
    if (bit := _SUMS.get(instruction.row.name.removesuffix(".").removesuffix("o"))) is not None:
        *sources, result = (f"R{each.reg.number}" for each in instruction.operands if each.reg)
        return Decision(
            DecisionKind.CARRY, lambda read: sum(map(read, sources), bit) & 1, lambda read: read(result) & 1
        )
    if instruction.row.name in _SELECTS and (condition := instruction.operands[0].reg):
        return Decision(DecisionKind.SELECT, lambda read: read("CR") >> 31 - condition.number & 1)
    return None
