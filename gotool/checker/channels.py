"""Sends and receives."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.evaluate import core_type
from gotool.types.model import RECEIVE, Chan, TypeParam
from gotool.types.typeset import specific_types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.checker.operand import Operand
    from gotool.types.model import Type


def channel_element(cx: Context, pos: int, x: Operand, direction: int) -> Type | None:
    """The type of what is sent to `x` or received from it. None, and an error, if `x` does not allow that."""

    def objection(t: Type) -> str:
        channel = t.underlying
        if not isinstance(channel, Chan):
            return cx.format("non-channel %s", t)
        if not channel.direction & direction:
            return cx.format("%s-only channel %s", "send" if direction == RECEIVE else "receive", t)
        return ""

    core, cause = core_type(cx, x.type, objection)
    if isinstance(core, Chan):
        return core.element
    code, verb = (Code.INVALID_RECEIVE, "receive from") if direction == RECEIVE else (Code.INVALID_SEND, "send to")
    if isinstance(x.type.actual, TypeParam):
        cause = cause if specific_types(x.type) else "no specific channel type"
        cx.error(pos, code, "invalid operation: cannot %s %s: %s", verb, x, cause)
    else:
        cx.error(pos, code, "invalid operation: cannot %s %s %s", verb, cause, x)
    return None
