"""Operators on constants, spelled as Go spells them. The checker has made sure that each suits its operands."""

from __future__ import annotations

import operator

from gotool.constant.values import (
    Complex,
    Ratio,
    Rope,
    from_big,
    is_real,
    make_complex,
    make_ratio,
    real_sign,
    string_bytes,
    string_length,
    to_big,
    to_complex,
    to_int,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gotool.constant.values import Real, Value

_SHORT_STRING = 256


def _truncated_quotient(x: int, y: int) -> int:
    return x // y if (x < 0) == (y < 0) else -(-x // y)


#: Go's operators on integers and booleans. Integer division is spelt `//`.
INTEGER_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": _truncated_quotient,
    "%": lambda x, y: x - y * _truncated_quotient(x, y),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "&^": lambda x, y: x & ~y,
    "&&": operator.and_,
    "||": operator.or_,
}
_FLOAT: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def sign(value: Value | None) -> int:
    """-1, 0 or 1. A complex number gives 0 only if it is zero, and an unknown value gives 1."""
    if isinstance(value, Complex):
        return real_sign(value.real) | real_sign(value.imag)
    return real_sign(value) if is_real(value) else 1


def is_zero(value: Value | None) -> bool:
    return sign(value) == 0


def unary(op: str, x: Value | None, bits: int = 0) -> Value | None:
    """`bits` is the width of an unsigned operand of ^."""
    if x is None or op == "+":
        return x
    if op == "!":
        return not x
    if op == "^":
        return (~x & (1 << bits) - 1 if bits else ~x) if isinstance(x, int) else None
    return binary("-", 0, x)


def binary(op: str, x: Value | None, y: Value | None) -> Value | None:
    """`/` divides exactly and `//` truncates. A zero divisor gives the unknown value."""
    if op in ("/", "//", "%") and is_zero(y):
        return None
    if isinstance(x, int) and isinstance(y, int) and op != "/":
        return INTEGER_OPERATORS[op](x, y)
    if isinstance(x, (bytes, Rope)) and isinstance(y, (bytes, Rope)):
        if isinstance(x, bytes) and isinstance(y, bytes) and len(x) + len(y) <= _SHORT_STRING:
            return x + y
        return Rope(x, y)
    if op not in _FLOAT:
        whole_x, whole_y = to_int(x), to_int(y)
        return None if whole_x is None or whole_y is None else INTEGER_OPERATORS[op](whole_x, whole_y)
    if is_real(x) and is_real(y):
        return _real_binary(op, x, y)
    x, y = to_complex(x), to_complex(y)
    return None if x is None or y is None else _complex_binary(op, x, y)


def _real_binary(op: str, x: Real, y: Real) -> Real | None:
    if not (isinstance(x, (int, Ratio)) and isinstance(y, (int, Ratio))):
        return from_big(_FLOAT[op](to_big(x), to_big(y)))
    if op == "/":
        return make_ratio(x.numerator * y.denominator, x.denominator * y.numerator)
    if op == "*":
        return make_ratio(x.numerator * y.numerator, x.denominator * y.denominator)
    numerator = _FLOAT[op](x.numerator * y.denominator, y.numerator * x.denominator)
    return make_ratio(numerator, x.denominator * y.denominator)


def _complex_binary(op: str, x: Complex, y: Complex) -> Complex | None:
    if op in ("+", "-"):
        return make_complex(binary(op, x.real, y.real), binary(op, x.imag, y.imag))
    if op == "*":
        return make_complex(
            binary("-", binary("*", x.real, y.real), binary("*", x.imag, y.imag)),
            binary("+", binary("*", x.imag, y.real), binary("*", x.real, y.imag)),
        )
    conjugate = make_complex(y.real, unary("-", y.imag))
    scaled, norm = to_complex(binary("*", x, conjugate)), to_complex(binary("*", y, conjugate))
    if scaled is None or norm is None:
        return None
    return make_complex(binary("/", scaled.real, norm.real), binary("/", scaled.imag, norm.real))


def shift(op: str, x: Value | None, count: int) -> int | None:
    whole = to_int(x)
    if whole is None:
        return None
    return whole << count if op == "<<" else whole >> count


def compare(op: str, x: Value | None, y: Value | None) -> bool:
    """False if either value is unknown."""
    holds = COMPARISONS[op]
    if isinstance(x, (int, Ratio)) and isinstance(y, (int, Ratio)):
        return holds(x.numerator * y.denominator, y.numerator * x.denominator)
    if isinstance(x, (bytes, Rope)) and isinstance(y, (bytes, Rope)):
        if op in ("==", "!=") and string_length(x) != string_length(y):
            return op == "!="
        return holds(string_bytes(x), string_bytes(y))
    if is_real(x) and is_real(y):
        return holds(to_big(x), to_big(y))
    x, y = to_complex(x), to_complex(y)
    if x is None or y is None:
        return False
    return holds(compare("==", x.real, y.real) and compare("==", x.imag, y.imag), True)
