"""What following a call can show."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.codes import Code
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.conditions import Conditions


class Violation:
    """An instruction that breaks a rule though the call returns, with a call in which it does."""

    __slots__ = ("code", "conditions", "given", "message", "pc")

    def __init__(self, pc: int, code: Code, message: str, given: Input, conditions: Conditions) -> None:
        self.pc = pc
        self.code = code
        self.message = message
        self.given = given
        self.conditions = conditions
