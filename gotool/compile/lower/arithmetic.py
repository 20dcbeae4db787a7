"""The arithmetic operators, on values."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.compile.definitions import width_of
from gotool.compile.ir import Label
from gotool.compile.lower.context import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.abi.layout import Layout
    from gotool.compile.ir import Operand, Register
    from gotool.compile.lower.context import Context

_OPERATIONS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "div",
    "%": "rem",
    "&": "and",
    "|": "or",
    "^": "xor",
    "&^": "andn",
}


def operate(cx: Context, operator: str, x: Value, y: Value) -> Value:
    """Any binary operator but a shift, a comparison or a logical one. Both values are in registers."""
    layout, op = x.layout, _OPERATIONS[operator]
    if layout.kind is Kind.STRING:
        cx.allocates = True
        return Value(layout, cx.runtime("concatenate", *x.parts, *y.parts, results="ii"))
    if layout.kind is Kind.COMPLEX:
        return Value(layout, _complex(cx, op, x.parts, y.parts, float_width(layout)))
    if layout.kind is Kind.FLOAT:
        return Value(layout, [float_op(cx, op, width_of(layout), *x.parts, *y.parts)])
    a, b, out = x.parts[0], y.parts[0], cx.out
    if op in ("div", "rem"):
        return Value(layout, [_divide(cx, op, a, b, layout)])
    if op in ("add", "sub", "mul"):
        result = out.op(op, out.low_bytes(a, layout.size), out.low_bytes(b, layout.size))
        return Value(layout, [out.extend(result, width_of(layout))])
    return Value(layout, [out.op(op, a, b)])


def float_width(layout: Layout) -> str:
    """The IR's name for the width of a float, or of each half of a complex number."""
    return f"f{layout.size * (4 if layout.kind is Kind.COMPLEX else 8)}"


def float_op(cx: Context, op: str, width: str, *arguments: Operand) -> Register:
    return cx.out.compute(f"{op}.{width}", *arguments, is_float=True)


def resize_float(cx: Context, value: Operand, old: str, new: str) -> Operand:
    return value if old == new else float_op(cx, f"to.{old}", new, value)


def _complex(cx: Context, op: str, x: Sequence[Operand], y: Sequence[Operand], width: str) -> Sequence[Operand]:
    if op in ("add", "sub"):
        return [float_op(cx, op, width, a, b) for a, b in zip(x, y, strict=True)]
    # Go multiplies and divides complex64 values in double precision.
    a, b, c, d = (resize_float(cx, each, width, "f64") for each in (*x, *y))
    parts = cx.runtime("multiplyComplex" if op == "mul" else "divideComplex", a, b, c, d, results="ff")
    return [resize_float(cx, each, "f64", width) for each in parts]


def _divide(cx: Context, op: str, a: Operand, b: Operand, layout: Layout) -> Operand:
    out = cx.out
    cx.fail_if("eq", b, 0, "integer divide by zero")
    if layout.kind is Kind.UINT:
        if isinstance(b, int) and b > 0 and not b & b - 1:
            return out.op("shr", a, b.bit_length() - 1) if op == "div" else out.op("and", a, b - 1)
        return out.op(op + "u", a, b)
    if layout.size < 8 or (isinstance(b, int) and b != -1):
        return out.extend(out.op(op, a, b), width_of(layout))
    # The least number divided by -1 wraps round in Go, and is undefined on ppc64.
    result, done = out.variable(out.op("sub", 0, a) if op == "div" else 0), Label()
    out.branch("eq", b, -1, done)
    out.assign(result, out.op(op, a, b))
    out.place(done)
    return out.freeze(result)


def shift(cx: Context, operator: str, x: Value, count: Operand, *, may_be_negative: bool) -> Value:
    """Compile `<<` or `>>`.

    In Go a count of 64 or more shifts all bits out, whereas the hardware takes it modulo 64 or 128.
    """
    out, layout, a = cx.out, x.layout, x.parts[0]
    op = "shl" if operator == "<<" else "sar" if layout.kind is Kind.INT else "shr"
    if may_be_negative:
        cx.fail_if("lt", count, 0, "negative shift amount")
    is_small = out.compare("ltu", count, 64)
    if op == "sar":
        saturated = out.op("or", count, out.op("sub", is_small, 1))  # A large count becomes all ones, and so 63.
        return Value(layout, [out.op(op, a, out.op("and", saturated, 63))])
    shifted = out.op(op, out.low_bytes(a, layout.size) if op == "shl" else a, out.op("and", count, 63))
    result = out.op("and", shifted, out.op("sub", 0, is_small))
    return Value(layout, [out.extend(result, width_of(layout)) if op == "shl" else result])


def unary(cx: Context, operator: str, x: Value) -> Value:
    layout, out = x.layout, cx.out
    if operator == "+":
        return x
    if layout.kind in (Kind.FLOAT, Kind.COMPLEX):
        return Value(layout, [float_op(cx, "neg", float_width(layout), part) for part in x.parts])
    if operator == "!":
        return Value(layout, [out.op("xor", x.parts[0], 1)])
    a = out.low_bytes(x.parts[0], layout.size)
    result = out.op("sub", 0, a) if operator == "-" else out.op("xor", a, -1)
    return Value(layout, [out.extend(result, width_of(layout))])


def rotate_left(cx: Context, value: Operand, count: Operand, bits: int) -> Operand:
    """Rotate a value of 32 or 64 bits, by any count."""
    out, op = cx.out, f"rotl{bits}"
    if op not in cx.selector.templates:
        op, count = f"rotr{bits}", out.op("sub", 0, count)
    count = out.op("and", count, bits - 1)
    return value if count == 0 else out.compute(op, out.low_bytes(value, bits // 8), count)
