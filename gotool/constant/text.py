"""Numeric literals, and constants as Go's diagnostics print them."""

from __future__ import annotations

from math import inf, log10

from gotool.constant.values import (
    FLOAT_BITS,
    RATIO_BITS,
    Complex,
    Ratio,
    Rope,
    float64,
    from_big,
    make_complex,
    make_ratio,
    to_big,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.bigfloat import Float
    from gotool.constant.values import Value

_SHOWN_CHARACTERS = 72
_PLAIN_DIGITS = 100
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v", '"': '"', "\\": "\\"}


def int_literal(text: str) -> int:
    if text[0] == "0" and text[1:2] not in "xXoObB":
        return int(text, 8)
    if len(text) <= _PLAIN_DIGITS or text[0] == "0":
        return int(text, 0)
    from gotool.bigfloat.text import from_decimal

    return from_decimal(text.replace("_", ""))


def float_literal(text: str) -> Ratio | Float | None:
    """None if the exponent is out of range."""
    whole, _, fraction = text.partition(".")
    if len(text) <= _PLAIN_DIGITS and (whole + fraction).isdigit():
        return make_ratio(int(whole + fraction), 10 ** len(fraction))
    from gotool.bigfloat import MAX_EXPONENT, Float
    from gotool.bigfloat.text import scan

    magnitude, twos, tens = scan(text)
    if not magnitude:
        return Ratio(0)
    if abs(magnitude.bit_length() + twos + tens) > MAX_EXPONENT:
        return None
    rounded = Float(text, FLOAT_BITS)
    if rounded.infinite or not rounded or abs(rounded.exponent) >= RATIO_BITS:
        return from_big(rounded)
    return make_ratio(magnitude * 10 ** max(tens, 0) << max(twos, 0), 10 ** max(-tens, 0) << max(-twos, 0))


def imaginary_literal(text: str) -> Complex | None:
    return make_complex(0, float_literal(text[:-1]))


def describe(value: Value | None) -> str:
    """The short form for messages: six digits of a float, and the start of a long string."""
    if isinstance(value, (bytes, Rope)):
        quoted = quote(value[:400] if isinstance(value, bytes) else value.prefix(400))
        return quoted if len(quoted) <= _SHOWN_CHARACTERS else quoted[: _SHOWN_CHARACTERS - 3] + "..."
    if isinstance(value, Complex):
        return f"({describe(value.real)} + {describe(value.imag)}i)"
    if value is None or isinstance(value, int):
        return exact(value)
    number, big = float64(value), to_big(value)
    if abs(number) == inf or (number == 0 and big):
        return _beyond_float64(big)
    short = f"{number:.6g}"
    # A fraction must not look like a whole number.
    return short if "." in short or big.is_integer() else to_big(value, 53).text("g")


def _beyond_float64(value: Float) -> str:
    """Go estimates the power of ten from the binary exponent, which can leave a tiny value with a leading `0.`."""
    digits, _, power = value.text("g", 6).partition("e")
    if int(power) < int(value.exponent * log10(2)) - 1:
        return f"{float(digits) / 10:.6g}e{int(power) + 1:+}"
    return f"{digits}e{power}"


def exact(value: Value | None) -> str:
    """The whole value, with a float as a fraction."""
    if value is None:
        return "unknown"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        if value.bit_length() <= FLOAT_BITS:
            return str(value)
        from gotool.bigfloat.text import to_decimal

        return to_decimal(value)
    if isinstance(value, (bytes, Rope)):
        return quote(bytes(value))
    if isinstance(value, Ratio):
        return exact(value.numerator) + (f"/{exact(value.denominator)}" if value.denominator != 1 else "")
    if isinstance(value, Complex):
        return f"({exact(value.real)} + {exact(value.imag)}i)"
    return value.text("p")


def quote(data: bytes) -> str:
    """As a Go string literal."""
    return '"' + "".join(map(_escape, data.decode(errors="surrogateescape"))) + '"'


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return "\\" + _ESCAPES[character]
    if character.isprintable():
        return character
    code = ord(character)
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
