"""The built-in functions that compute: `complex`, `real`, `imag`, `min` and `max`."""

from __future__ import annotations

from gotool import constant
from gotool.checker.assignability import assign
from gotool.checker.codes import Code
from gotool.checker.comparisons import match_operands
from gotool.checker.operand import CONSTANT, VALUE, Operand
from gotool.checker.untyped import convert_untyped
from gotool.types import model
from gotool.types.identity import identical
from gotool.types.model import NUMERIC, ORDERED, UNTYPED, TypeParam
from gotool.types.predicates import all_have
from gotool.types.typeset import all_underlying

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.checker.context import Context
    from gotool.constant import Value
    from gotool.syntax.nodes import Call
    from gotool.types.model import Type

_COMPLEX_OF: dict[Type, Type] = {
    model.FLOAT32: model.COMPLEX64,
    model.FLOAT64: model.COMPLEX128,
    model.UNTYPED_FLOAT: model.UNTYPED_COMPLEX,
}
_PART_OF = {whole: part for part, whole in _COMPLEX_OF.items()}
_CODES = {"complex": Code.INVALID_COMPLEX, "real": Code.INVALID_REAL, "imag": Code.INVALID_IMAG}


def complex_of(cx: Context, e: Call, x: Operand, y: Operand) -> Operand | None:
    both_constant = x.mode is CONSTANT and y.mode is CONSTANT
    if not x.type.flags & y.type.flags & UNTYPED:
        converted = convert_untyped(cx, x, y.type) and convert_untyped(cx, y, x.type)
    elif both_constant:
        converted = True
        x, y = _as_float(x), _as_float(y)
    else:
        converted = all([convert_untyped(cx, part, model.FLOAT64) for part in (x, y)])  # noqa: C419 (report both)
    if not converted:
        return None
    if not identical(x.type, y.type):
        cx.error(x.pos, Code.INVALID_COMPLEX, "invalid operation: %s (mismatched types %s and %s)", e, x.type, y.type)
        return None
    t = _result_type(cx, x, "complex", _COMPLEX_OF, "arguments have type %s, expected floating-point")
    if t is None:
        return None
    if both_constant:
        return Operand(CONSTANT, e, t, constant.make_complex(constant.to_float(x.value), constant.to_float(y.value)))
    return Operand(VALUE, e, t)


def _as_float(x: Operand) -> Operand:
    """An untyped constant counts as a float if it is a number with no imaginary part."""
    is_real = x.type.flags & NUMERIC and (x.value is None or constant.is_zero(constant.imag(x.value)))
    return Operand(CONSTANT, x.expr, model.UNTYPED_FLOAT, x.value) if is_real else x


def real_part(cx: Context, e: Call, x: Operand) -> Operand | None:
    return _part(cx, e, x, "real", constant.real)


def imaginary_part(cx: Context, e: Call, x: Operand) -> Operand | None:
    return _part(cx, e, x, "imag", constant.imag)


def _part(cx: Context, e: Call, x: Operand, id: str, take: Callable[[Value | None], Value | None]) -> Operand | None:
    if x.mode is not CONSTANT:
        if not convert_untyped(cx, x, model.COMPLEX128):
            return None
    elif x.type.flags & UNTYPED and x.type.flags & NUMERIC:
        x = Operand(CONSTANT, x.expr, model.UNTYPED_COMPLEX, x.value)
    t = _result_type(cx, x, id, _PART_OF, "argument has type %s, expected complex type")
    if t is None:
        return None
    return Operand(CONSTANT, e, t, take(x.value)) if x.mode is CONSTANT else Operand(VALUE, e, t)


def _result_type(cx: Context, x: Operand, id: str, results: dict[Type, Type], problem: str) -> Type | None:
    code = _CODES[id]
    if not all_underlying(x.type, results.__contains__):
        cx.error(x.pos, code, "invalid argument: " + problem, x.type)
    elif isinstance(x.type.actual, TypeParam):
        cx.error(x.pos, code, "%s not supported as argument to built-in %s for go1.18 (see go.dev/issue/50937)", x, id)
    return results.get(x.type.underlying)


def minimum(cx: Context, e: Call, *args: Operand) -> Operand | None:
    return _extreme(cx, e, args, "<", "min")


def maximum(cx: Context, e: Call, *args: Operand) -> Operand | None:
    return _extreme(cx, e, args, ">", "max")


def _extreme(cx: Context, e: Call, args: Sequence[Operand], op: str, id: str) -> Operand | None:
    best = Operand(CONSTANT if args[0].mode is CONSTANT else VALUE, args[0].expr, args[0].type, args[0].value)
    for x in args:
        if not all_have(x.type, ORDERED):
            cx.error(x.pos, Code.INVALID_MIN_MAX_OPERAND, "invalid argument: %s cannot be ordered", x)
            return None
        if not match_operands(cx, best, x):
            return None
        if not identical(best.type, x.type):
            template = "invalid argument: mismatched types %s (previous argument) and %s (type of %s)"
            cx.error(x.pos, Code.MISMATCHED_TYPES, template, best.type, x.type, x.text)
            return None
        if best.mode is not CONSTANT or x.mode is not CONSTANT:
            best.mode, best.value = VALUE, None
        elif best.value is None or x.value is None:
            best.value = None
        elif constant.compare(op, x.value, best.value):
            best.expr, best.value = x.expr, x.value
    if best.mode is VALUE and not assign(cx, best, None, f"argument to built-in {id}"):
        return None
    for x in args:
        convert_untyped(cx, x, best.type)
    return best
