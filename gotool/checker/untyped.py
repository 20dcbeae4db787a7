"""How untyped constants and values take a type from their context, and when a constant overflows."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.operand import CONSTANT, INVALID, INVALID_TYPE, NIL
from gotool.types.identity import type_set
from gotool.types.model import BOOLEAN, INTEGER, NUMERIC, STRING, UNTYPED, Basic, Interface, TypeParam
from gotool.types.predicates import all_have, default_type, has_nil, larger_untyped
from gotool.types.representable import representable
from gotool.types.typeset import specific_types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.checker.operand import Operand
    from gotool.types.model import Type

#: As in Go's compiler. It stops a few lines of constants from growing without bound.
MAX_CONSTANT_BITS = 512

LOSS_CODES = {"truncated": Code.TRUNCATED_FLOAT, "overflows": Code.NUMERIC_OVERFLOW}


def fits(cx: Context, x: Operand, target: Type) -> bool:
    """Whether an untyped operand can be used as a value of the target type."""
    if target.flags & UNTYPED:
        return larger_untyped(x.type, target) is not None
    if x.mode is NIL:
        return has_nil(target)
    if isinstance(target.actual, TypeParam):
        types = specific_types(target)
        return bool(types) and all(fits(cx, x, t) for t in types)
    underlying = target.underlying
    if not isinstance(underlying, Basic):
        return isinstance(underlying, Interface) and type_set(underlying).is_all
    if x.mode is CONSTANT:
        return x.value is None or representable(x.value, underlying, cx.sizes) is not None
    return any(x.type.flags & kind and underlying.flags & kind for kind in (BOOLEAN, NUMERIC, STRING))


def give_type(cx: Context, x: Operand, target: Type) -> bool:
    """Give an untyped operand the target type, if it fits. `nil` stays untyped."""
    underlying = target.underlying
    if x.value is not None and type(underlying) is Basic and underlying.flags and not underlying.flags & UNTYPED:
        rounded = representable(x.value, underlying, cx.sizes)
        if rounded is None:
            return False
        x.value = rounded
        x.type = target
        return True
    if target.actual is INVALID_TYPE:
        return True
    if not fits(cx, x, target):
        return False
    if target.flags & UNTYPED:
        settle(cx, x, larger_untyped(x.type, target) or target)
    elif isinstance(underlying, Interface) and not isinstance(target.actual, TypeParam):
        give_default_type(cx, x)
    elif x.mode is not NIL:
        settle(cx, x, target)
    return True


def convert_untyped(cx: Context, x: Operand, target: Type) -> bool:
    """An implicit conversion outside an assignment. Reports a failure."""
    if not x.type.flags & UNTYPED or x.mode is INVALID or give_type(cx, x, target):
        return True
    report_unfit(cx, x, target)
    return False


def give_default_type(cx: Context, x: Operand) -> None:
    if x.mode is not NIL:
        convert_untyped(cx, x, default_type(x.type))


def settle(cx: Context, x: Operand, t: Type) -> None:
    """Set the type of an untyped operand, and of the operands in it that were waiting for one.

    The spec: the untyped constant on the left of a non-constant shift "is first implicitly converted to the type it
    would assume if the shift expression were replaced by its left operand alone".
    """
    x.type = t
    pending = list(x.parts)
    while pending:
        part, shifted = pending.pop()
        if shifted and not t.flags & UNTYPED and not all_have(t, INTEGER):
            template = "invalid operation: shifted operand %s (type %s) must be integer"
            cx.error(part.pos, Code.INVALID_SHIFT_OPERAND, template, part.expr, t)
        elif part.mode is CONSTANT:
            convert_untyped(cx, part, t)
        else:
            part.type = t
            pending += part.parts


def loss(x: Operand, target: Type) -> str:
    """How a constant number fails to fit a numeric type: "truncated" or "overflows". Empty for other misfits."""
    source, flags = x.type.underlying.flags, target.underlying.flags
    if x.mode is not CONSTANT or not (source & NUMERIC and flags & NUMERIC):
        return ""
    return "truncated" if flags & INTEGER and not source & INTEGER else "overflows"


def report_unfit(cx: Context, x: Operand, target: Type) -> None:
    templates = {"truncated": "%s truncated to %s", "overflows": "%s overflows %s", "": "cannot convert %s to type %s"}
    shown = target if isinstance(target.actual, TypeParam) else target.underlying
    how, is_basic = loss(x, target), x.mode is CONSTANT and isinstance(shown, Basic)
    code = LOSS_CODES.get(how, Code.INVALID_CONST_VAL if is_basic else Code.INVALID_UNTYPED_CONVERSION)
    cx.error(x.pos, code, templates[how], x, shown)


def bound_constant(cx: Context, x: Operand, pos: int, operation: str = "") -> Operand:
    """Check a constant that was just computed: a typed one is rounded to its type, an untyped one must stay small."""
    value = x.value
    underlying = x.type.underlying
    if value is None:
        cx.error(pos, Code.INVALID_CONST_VAL, "constant result is not representable")
    elif underlying.flags & UNTYPED:
        if type(value) is int and value.bit_length() > MAX_CONSTANT_BITS:
            message = f"constant {operation} overflow" if operation else "constant overflow"
            cx.error(pos, Code.INVALID_CONST_VAL, message)
            x.value = None
    elif isinstance(underlying, Basic):
        rounded = representable(value, underlying, cx.sizes)
        if rounded is None:
            report_unfit(cx, x, underlying)
            x.mode = INVALID
        else:
            x.value = rounded
    return x
