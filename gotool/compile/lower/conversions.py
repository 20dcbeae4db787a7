"""Conversions of values, both written and implied."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.compile.definitions import width_of
from gotool.compile.ir import Label
from gotool.compile.lower import interfaces, memory
from gotool.compile.lower.arithmetic import float_op, float_width, resize_float
from gotool.compile.lower.context import Value
from gotool.obj.addr import float_bits
from gotool.types.model import UNTYPED_NIL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.abi.layout import Layout
    from gotool.compile.ir import Operand
    from gotool.compile.lower.context import Context

_INTEGERS = (Kind.INT, Kind.UINT)
_SIGN = -1 << 63
_SHORT_SLICE = "cannot convert slice with length {} to array or pointer to array with length {}"


def convert(cx: Context, value: Value, target: Layout) -> Value:
    source = value.layout
    if source is target:
        return value
    if source.type is UNTYPED_NIL:
        return memory.zero(cx, target)
    if target.kind is Kind.INTERFACE and source.kind is not Kind.INTERFACE:
        return interfaces.box(cx, value, target)
    if source.kind is target.kind and source.size == target.size:
        return value.retyped(target)
    value = cx.load(value)
    if Kind.STRING in (source.kind, target.kind):
        return _text(cx, value, target)
    if source.kind is Kind.SLICE:
        return _slice_to_array(cx, value, target)
    if Kind.POINTER in (source.kind, target.kind):
        return value.retyped(target)
    return Value(target, [_number(cx, part, source, target) for part in value.parts])


def _number(cx: Context, x: Operand, source: Layout, target: Layout) -> Operand:
    if source.kind in _INTEGERS and target.kind in _INTEGERS:
        is_unchanged = source.size < target.size and (source.kind is Kind.UINT or target.kind is Kind.INT)
        return x if is_unchanged else cx.out.extend(x, width_of(target))
    if source.kind in _INTEGERS:
        return _to_float(cx, x, width_of(source), float_width(target))
    if target.kind in _INTEGERS:
        return _to_integer(cx, x, float_width(source), width_of(target))
    return resize_float(cx, x, float_width(source), float_width(target))


def _to_float(cx: Context, x: Operand, old: str, new: str) -> Operand:
    out = cx.out
    if old != "u64" or f"to.u64.{new}" in cx.selector.templates:
        return float_op(cx, "to.u64" if old == "u64" else "to.i64", new, x)
    result, done = out.variable(float_op(cx, "to.i64", new, x)), Label()
    out.branch("ge", x, 0, done)
    # Halve it, keeping the lowest bit so that it still rounds the same way.
    half = float_op(cx, "to.i64", new, out.op("or", out.op("shr", x, 1), out.op("and", x, 1)))
    out.assign(result, float_op(cx, "add", new, half, half))
    out.place(done)
    return out.freeze(result)


def _to_integer(cx: Context, x: Operand, old: str, new: str) -> Operand:
    """Convert a float. Where the value does not fit, the result is what the target's instruction gives, as in Go."""
    out = cx.out
    if f"to.{old}.{new}" in cx.selector.templates or new != "u64":
        through = new if f"to.{old}.{new}" in cx.selector.templates else "i64" if new == "u32" else "i32"
        return out.extend(out.compute(f"to.{old}.{through}", x), new)
    size = int(old[1:]) // 8
    limit = cx.float_constant(float_bits(2.0**63, size), size)
    result, done = out.variable(out.compute(f"to.{old}.i64", x)), Label()
    out.branch("ne", out.compute(f"lt.{old}", x, limit), 0, done)
    out.assign(result, out.op("xor", out.compute(f"to.{old}.i64", float_op(cx, "sub", old, x, limit)), _SIGN))
    out.place(done)
    return out.freeze(result)


def _text(cx: Context, value: Value, target: Layout) -> Value:
    """Convert between strings and slices of bytes or runes, or from an integer to a string."""
    cx.allocates = True
    elements = (value.layout if target.kind is Kind.STRING else target).element
    if elements is None:
        return Value(target, cx.runtime("encodeRune", value.parts[0], results="ii"))
    function = "clone" if elements.size == 1 else "encodeRunes" if target.kind is Kind.STRING else "decodeRunes"
    pointer, length = cx.runtime(function, *value.parts[:2], results="ii")
    return Value(target, [pointer, length] if target.kind is Kind.STRING else [pointer, length, length])


def _slice_to_array(cx: Context, value: Value, target: Layout) -> Value:
    array = target if target.kind is Kind.ARRAY else target.element
    assert array
    pointer, length, _ = value.parts
    cx.fail_if("ltu", length, array.length, _SHORT_SLICE, length, array.length)
    return Value(target, address=cx.out.at(pointer)) if target is array else Value(target, [pointer])
