"""Decisions: the choices that straight-line code makes without a branch, by a carry or a conditional select.

Coverage of lines and branches cannot tell whether both sides of these have been tried.
"""

from __future__ import annotations

from enum import StrEnum

from gotool.arch import TARGETS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.isa.instruction import Instruction

    #: Gives a register's bits, by the name that a CPU has for it.
    Read = Callable[[str], int]


class DecisionKind(StrEnum):
    CARRY = "carry"
    SELECT = "select"


class Decision:
    __slots__ = ("holds", "is_inverted", "kind")

    def __init__(
        self, kind: DecisionKind, holds: Callable[[Read], object], is_inverted: Callable[[Read], object] | None = None
    ) -> None:
        self.kind = kind
        self.holds = holds  #: Whether the carry is set or the condition holds, just before the instruction runs.
        #: For one whose input cannot be read: whether the opposite of `holds` is true, just after it has run.
        self.is_inverted = is_inverted


def decision_of(arch: str, instruction: Instruction) -> Decision | None:
    module = __import__(f"gotool.arch.{TARGETS[arch]}.decisions", fromlist=["decision_of"])
    found: Decision | None = module.decision_of(instruction)
    return found
