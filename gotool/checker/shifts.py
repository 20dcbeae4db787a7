"""The shift operators, whose two sides need not have one type."""

from __future__ import annotations

from gotool import constant
from gotool.checker.codes import Code
from gotool.checker.operand import CONSTANT, VALUE, Operand, UntypedValue, invalid
from gotool.checker.untyped import bound_constant, convert_untyped, fits, report_unfit
from gotool.types.model import INTEGER, UINT, UNSIGNED, UNTYPED, UNTYPED_INT
from gotool.types.predicates import all_have

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.syntax.nodes import Expr

#: Enough to write the smallest float64 as 1.0 / (1 << n).
MAX_CONSTANT_SHIFT = 1074


def shift(cx: Context, e: Expr, x: Operand, op: str, y: Operand, op_pos: int) -> Operand:
    untyped = x.type.flags & UNTYPED
    integer = constant.to_int(x.value)
    if not (all_have(x.type, INTEGER) or (untyped and integer is not None)):
        cx.error(x.pos, Code.INVALID_SHIFT_OPERAND, "invalid operation: shifted operand %s must be integer", x)
        return invalid(e)
    if not _valid_count(cx, y):
        return invalid(e)
    if x.mode is not CONSTANT or y.mode is not CONSTANT:
        return UntypedValue(e, x.type, [(x, x.mode is CONSTANT)]) if untyped else Operand(VALUE, e, x.type)
    result = Operand(CONSTANT, e, x.type if x.type.underlying.flags & INTEGER else UNTYPED_INT)
    if x.value is None or y.value is None:
        return result
    count = constant.to_int(y.value)
    if type(count) is not int or count > MAX_CONSTANT_SHIFT:
        cx.error(y.pos, Code.INVALID_SHIFT_COUNT, "invalid operation: invalid shift count %s", y)
        return invalid(e)
    result.value = constant.shift(op, integer, count)
    return bound_constant(cx, result, op_pos, "shift" if op == "<<" else "")


def _valid_count(cx: Context, y: Operand) -> bool:
    untyped = y.type.flags & UNTYPED
    if y.mode is CONSTANT:
        count = constant.to_int(y.value)
        if type(count) is int and count < 0:
            cx.error(y.pos, Code.INVALID_SHIFT_COUNT, "invalid operation: negative shift count %s", y)
            return False
        if untyped and not fits(cx, y, UINT):
            report_unfit(cx, y, UINT)
            return False
        return True
    if all_have(y.type, INTEGER):
        if cx.file.version < 13 and not all_have(y.type, UNSIGNED):
            return cx.requires(13, y.pos, "invalid operation: signed shift count %s", y)
        return True
    if untyped:
        return convert_untyped(cx, y, UINT)
    cx.error(y.pos, Code.INVALID_SHIFT_COUNT, "invalid operation: shift count %s must be integer", y)
    return False
