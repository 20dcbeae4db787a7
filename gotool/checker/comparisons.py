"""Comparison operators, and how the two sides of any binary operator come to one type."""

from __future__ import annotations

from gotool import constant
from gotool.checker.assignability import assignable
from gotool.checker.codes import Code
from gotool.checker.operand import CONSTANT, INVALID_TYPE, NIL, VALUE, Operand, composite_kind, invalid
from gotool.checker.untyped import convert_untyped, give_default_type
from gotool.types.model import BOOLEAN, NUMERIC, ORDERED, STRING, UNTYPED, UNTYPED_BOOL, Pointer, TypeParam
from gotool.types.predicates import all_have, comparable, has_nil, incomparable_cause, is_interface

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.syntax.nodes import Expr
    from gotool.types.model import Type


def match_operands(cx: Context, x: Operand, y: Operand) -> bool:
    """Give an untyped side the other's type. Sides of different kinds are left for the caller to call mismatched."""
    if not (x.type.flags | y.type.flags) & UNTYPED or not _same_kind(x, y):
        return True
    return convert_untyped(cx, x, y.type) and convert_untyped(cx, y, x.type)


def _same_kind(x: Operand, y: Operand) -> bool:
    left, right = x.type, y.type
    if left.underlying.flags & NUMERIC and right.underlying.flags & NUMERIC:
        return True
    if all_have(left, NUMERIC) != all_have(right, NUMERIC):
        return False
    if x.mode is NIL or y.mode is NIL:
        return has_nil(right if x.mode is NIL else left)
    if is_interface(left) or is_interface(right):
        return True
    if any(all_have(left, kind) != all_have(right, kind) for kind in (BOOLEAN, STRING)):
        return False
    return not isinstance(left.underlying, Pointer) and not isinstance(right.underlying, Pointer)


def compare(cx: Context, e: Expr, x: Operand, op: str, y: Operand, in_switch: bool = False) -> Operand:
    """In a switch, `x` is the case and `y` the tag."""
    left, right = x.type, y.type
    if left.actual is INVALID_TYPE or right.actual is INVALID_TYPE:
        return invalid(e)
    # Most comparisons are of two numbers or strings of one type, which need no closer look.
    fault = None if left is right and left.underlying.flags & ORDERED else _fault(cx, x, op, y)
    if fault is not None:
        culprit, code, cause = fault
        if in_switch:
            cx.error(x.pos, code, "invalid case %s in switch on %s (%s)", x.expr, y.expr, cause)
        else:
            cx.error(culprit.pos, code, "invalid operation: %s %s %s (%s)", x.expr, op, y.expr, cause)
        return invalid(e)
    if x.mode is CONSTANT and y.mode is CONSTANT:
        known = x.value is not None and y.value is not None
        return Operand(CONSTANT, e, UNTYPED_BOOL, known and constant.compare(op, x.value, y.value))
    if (left.flags | right.flags) & UNTYPED:
        give_default_type(cx, x)
        give_default_type(cx, y)
    return Operand(VALUE, e, UNTYPED_BOOL)


def _fault(cx: Context, x: Operand, op: str, y: Operand) -> tuple[Operand, Code, str] | None:
    """The operand to blame, and why."""
    if not (assignable(cx, y, x.type) or assignable(cx, x, y.type)):
        return y, Code.MISMATCHED_TYPES, cx.format("mismatched types %s and %s", x.type, y.type)
    if op not in ("==", "!="):
        culprit = next((side for side in (x, y) if not all_have(side.type, ORDERED)), None)
    elif x.mode is NIL or y.mode is NIL:
        culprit = None if has_nil(y.type if x.mode is NIL else x.type) else y
    else:
        for side in (x, y):
            if not comparable(side.type, None if cx.unit.incomplete_types else cx.unit.known.comparable):
                return side, Code.UNDEFINED_OP, _incomparable(cx, side.type)
        return None
    if culprit is None:
        return None
    for side in (x, y):
        if isinstance(side.type.actual, TypeParam):
            return side, Code.UNDEFINED_OP, cx.format("type parameter %s cannot use operator %s", side.type, op)
    kind = composite_kind(culprit.type.underlying) or culprit.type
    return culprit, Code.UNDEFINED_OP, cx.format("operator %s not defined on %s", op, kind)


def _incomparable(cx: Context, t: Type) -> str:
    kind = composite_kind(t.underlying)
    if kind in ("slice", "func", "map"):
        return f"{kind} can only be compared to nil"
    return incomparable_cause(t, cx.unit.reporter.show)
