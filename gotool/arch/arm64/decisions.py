"""The instructions that use the carry flag or a condition, and do not branch."""

from __future__ import annotations

from gotool.arch.decisions import Decision, DecisionKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.isa.instruction import Instruction

_CARRYING = ("adc", "adcs", "sbc", "sbcs", "ngc", "ngcs")
#: Each condition, from the flags N, Z, C and V.
_CONDITIONS: dict[str, Callable[[int, int, int, int], object]] = {
    "EQ": lambda n, z, c, v: z,
    "HS": lambda n, z, c, v: c,
    "MI": lambda n, z, c, v: n,
    "VS": lambda n, z, c, v: v,
    "HI": lambda n, z, c, v: c and not z,
    "GE": lambda n, z, c, v: n == v,
    "GT": lambda n, z, c, v: n == v and not z,
}
_OPPOSITES = {"NE": "EQ", "LO": "HS", "PL": "MI", "VC": "VS", "LS": "HI", "LT": "GE", "LE": "GT"}


def decision_of(instruction: Instruction) -> Decision | None:
    row = instruction.row
    if row.name in _CARRYING:
        return Decision(DecisionKind.CARRY, lambda read: read("NZCV") >> 29 & 1)
    is_select = row.field_names[:1] and row.field_names[0] in ("cond", "opposite") and "flow" not in row.traits
    name = instruction.operands[0].suffix if is_select else ""
    if not (test := _CONDITIONS.get(_OPPOSITES.get(name, name))):
        return None

    def holds(read: Callable[[str], int]) -> bool:
        flags = read("NZCV")
        return bool(test(flags >> 31 & 1, flags >> 30 & 1, flags >> 29 & 1, flags >> 28 & 1)) != (name in _OPPOSITES)

    return Decision(DecisionKind.SELECT, holds)
