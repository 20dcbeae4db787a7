"""Go's exact constants.

A value is a bool, an int, bytes or a Rope, a Ratio or a big Float, or a Complex. None is the unknown value that an
error leaves behind, and every operation passes it on.
"""

from gotool.constant.arithmetic import binary, compare, is_zero, shift, sign, unary
from gotool.constant.text import describe, exact, float_literal, imaginary_literal, int_literal, quote
from gotool.constant.values import (
    Complex,
    Ratio,
    Rope,
    Value,
    decode,
    encode,
    float32,
    float64,
    from_float,
    imag,
    key,
    kind,
    make_complex,
    real,
    rune_string,
    string_bytes,
    string_length,
    to_complex,
    to_float,
    to_int,
)

__all__ = [
    "Complex",
    "Ratio",
    "Rope",
    "Value",
    "binary",
    "compare",
    "decode",
    "describe",
    "encode",
    "exact",
    "float32",
    "float64",
    "float_literal",
    "from_float",
    "imag",
    "imaginary_literal",
    "int_literal",
    "is_zero",
    "key",
    "kind",
    "make_complex",
    "quote",
    "real",
    "rune_string",
    "shift",
    "sign",
    "string_bytes",
    "string_length",
    "to_complex",
    "to_float",
    "to_int",
    "unary",
]
