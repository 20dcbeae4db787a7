"""Explicit conversions, `T(x)`."""

from __future__ import annotations

from gotool import constant
from gotool.checker.assignability import assignability_cause, assignable, term_of, with_cause
from gotool.checker.codes import Code
from gotool.checker.operand import CONSTANT, INVALID, NIL, VALUE, Conversion, Operand, invalid
from gotool.checker.untyped import give_default_type, settle
from gotool.types import model
from gotool.types.identity import identical
from gotool.types.model import COMPLEX, CONSTANT_TYPE, FLOAT, INTEGER, STRING, UNTYPED, Basic, Pointer, TypeParam
from gotool.types.predicates import is_interface
from gotool.types.representable import representable
from gotool.types.typeset import specific_types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.constant import Value
    from gotool.syntax.nodes import Call
    from gotool.types.model import Type


def convert(cx: Context, e: Call, x: Operand, target: Type) -> Operand:
    if x.mode is INVALID:
        return invalid(e)
    if x.mode is CONSTANT and target.underlying.flags & CONSTANT_TYPE:
        return _convert_constant(cx, e, x, target)
    if x.mode is CONSTANT and isinstance(target.actual, TypeParam):
        cause = _constant_to_type_param_cause(cx, x, target)
        if cause:
            return _refuse(cx, e, Operand(VALUE, x.expr, x.type), target, cause)
    elif not _convertible(cx, x, target):
        return _refuse(cx, e, x, target, _convertibility_cause(cx, x, target))
    if x.type.flags & UNTYPED and x.mode is not NIL:
        # So Go refuses `P(1 << 63)` even where each type of the parameter P could hold that.
        if x.mode is CONSTANT or is_interface(target):
            give_default_type(cx, x)
        else:
            settle(cx, x, target)
    return Conversion(VALUE, e, target)


def _refuse(cx: Context, e: Call, x: Operand, target: Type, cause: str = "") -> Operand:
    cx.error(x.pos, Code.INVALID_CONVERSION, "cannot convert %s to type %s%s", x, target, cause and f": {cause}")
    return invalid(e)


def _convert_constant(cx: Context, e: Call, x: Operand, target: Type) -> Operand:
    value = _constant_as(cx, x, target)
    if value is None and x.value is not None:
        if x.type.underlying.flags & target.underlying.flags & INTEGER:
            cx.error(x.pos, Code.INVALID_CONVERSION, "constant %s overflows %s", constant.describe(x.value), target)
            return invalid(e)
        if target.underlying.flags & INTEGER:
            x.value = constant.to_int(x.value) or x.value  # the message spells out a whole number
        return _refuse(cx, e, x, target)
    if x.type.flags & UNTYPED and not (x.type.flags & INTEGER and target.underlying.flags & STRING):
        x.type, x.value = target, value
    return Conversion(CONSTANT, e, target, value)


def _constant_as(cx: Context, x: Operand, target: Type) -> Value | None:
    underlying = target.underlying
    if x.value is None or not isinstance(underlying, Basic):
        return None
    if underlying.flags & STRING and x.type.underlying.flags & INTEGER and type(x.value) is int:
        return constant.rune_string(x.value)
    return representable(x.value, underlying, cx.sizes)


def _constant_to_type_param_cause(cx: Context, x: Operand, target: Type) -> str:
    """Empty if the constant converts to each type of the set. The result is not constant."""
    types = specific_types(target)
    if not types:
        return cx.format("%s does not contain specific types", target)
    for t in (t.underlying for t in types):
        if x.value is None or (x.type.underlying.flags & STRING and _holds_text(t)):
            continue
        if _constant_as(cx, x, t) is None:
            if x.type.underlying.flags & t.flags & INTEGER:
                return cx.format("constant %s overflows %s (in %s)", constant.describe(x.value), t, target)
            return cx.format("cannot convert %s to type %s (in %s)", x, t, target)
    return ""


def _convertible(cx: Context, x: Operand, target: Type) -> bool:
    source, target = x.type.actual, target.actual
    have, want = source.underlying, target.underlying
    if have.flags & (INTEGER | FLOAT) and want.flags & (INTEGER | FLOAT):
        return True
    if assignable(cx, x, target):
        return True
    if isinstance(source, TypeParam) or isinstance(target, TypeParam):
        pairs = _specific_pairs(x, target)
        return bool(pairs) and all(_convertible(cx, *pair) for pair in pairs)
    if identical(have, want, ignore_tags=True):
        return True
    if isinstance(source, Pointer) and isinstance(target, Pointer):
        bases = source.element.actual, target.element.actual
        if not any(isinstance(base, TypeParam) for base in bases):
            return identical(bases[0].underlying, bases[1].underlying, ignore_tags=True)
    return (
        bool(have.flags & want.flags & COMPLEX)
        or bool(want.flags & STRING and (have.flags & INTEGER or _holds_text(have)))
        or bool(have.flags & STRING and _holds_text(want))
        or (want is model.UNSAFE_POINTER and _is_address(have))
        or (have is model.UNSAFE_POINTER and _is_address(want))
        or 0 < _slice_to_array_version(have, want) <= cx.file.version
    )


def _convertibility_cause(cx: Context, x: Operand, target: Type) -> str:
    cause = assignability_cause(cx, x, target)
    if minor := _slice_to_array_version(x.type.underlying, target.underlying):
        pointer = " pointer" if isinstance(target.underlying, Pointer) else ""
        return f"conversion of slice to array{pointer} requires go1.{minor} or later"
    if isinstance(x.type.actual, TypeParam) or isinstance(target.actual, TypeParam):
        for y, t in _specific_pairs(x, target):
            if not _convertible(cx, y, t):
                sides = term_of(cx, y.type, x.type), term_of(cx, t, target)
                inner = _convertibility_cause(cx, y, t) or cause
                return with_cause(cx.format("cannot convert %s to type %s", *sides), inner)
    return cause


def _specific_pairs(x: Operand, target: Type) -> list[tuple[Operand, Type]]:
    sources = [Operand(VALUE, x.expr, t) for t in specific_types(x.type)] if x.mode is not NIL else [x]
    return [(source, t) for source in sources for t in specific_types(target)]


def _holds_text(t: Type) -> bool:
    """Whether it is a slice of bytes or of runes."""
    element = t.element.underlying if isinstance(t, model.Slice) else None
    return isinstance(element, Basic) and element.kind in (model.UINT8, model.INT32)


def _is_address(t: Type) -> bool:
    return isinstance(t, Pointer) or t is model.UINTPTR


def _slice_to_array_version(have: Type, want: Type) -> int:
    """The minor version of Go that first converts this slice to this array or array pointer; 0 if none does."""
    array, minor = (want.element.underlying, 17) if isinstance(want, Pointer) else (want, 20)
    if isinstance(have, model.Slice) and isinstance(array, model.Array) and identical(have.element, array.element):
        return minor
    return 0
