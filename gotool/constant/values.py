"""The forms that a constant takes, and conversions between them.

A floating-point constant is an exact Ratio while both of its parts stay under RATIO_BITS, and a 512-bit Float after.
Few programs get that far, so bigfloat is imported where it is used.
"""

from __future__ import annotations

from math import gcd, inf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable
    from typing import Any, TypeAlias, TypeGuard

    from gotool.bigfloat import Float

    Real: TypeAlias = "int | Ratio | Float"
    Value: TypeAlias = "bool | Real | Complex | bytes | Rope"
else:
    Real = Value = object

RATIO_BITS = 4096
FLOAT_BITS = 512


class Ratio:
    """A fraction in lowest terms, with a positive denominator."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int = 1) -> None:
        self.numerator = numerator
        self.denominator = denominator

    def __float__(self) -> float:
        return float64(self)

    def __eq__(self, other: object) -> bool:
        """Exact, against a Ratio, an int, a float or a Fraction."""
        if isinstance(other, float):
            other = from_float(other)
        if not hasattr(other, "numerator") or not hasattr(other, "denominator"):
            return NotImplemented
        return bool(self.numerator == other.numerator and self.denominator == other.denominator)

    def __hash__(self) -> int:
        from fractions import Fraction

        return hash(Fraction(self.numerator, self.denominator))

    def __repr__(self) -> str:
        return f"Ratio({self.numerator}, {self.denominator})"


class Complex:
    __slots__ = ("imag", "real")

    def __init__(self, real: Real, imag: Real) -> None:
        self.real = real
        self.imag = imag

    def __complex__(self) -> complex:
        return complex(float64(self.real), float64(self.imag))

    def __repr__(self) -> str:
        return f"Complex({self.real!r}, {self.imag!r})"


class Rope:
    """Two strings, joined on demand. Each step of a long chain of + has a value, and copies would be quadratic."""

    __slots__ = ("left", "length", "right")

    def __init__(self, left: bytes | Rope, right: bytes | Rope) -> None:
        self.left = left
        self.right = right
        self.length = string_length(left) + string_length(right)

    def prefix(self, length: int) -> bytes:
        text = bytearray()
        starts: dict[Rope, int] = {}
        stack: list[bytes | Rope] = [self]
        while stack and len(text) < length:
            part = stack.pop()
            if isinstance(part, bytes):
                text += part
            elif part in starts:  # so that repeated doubling costs a step a level
                text += text[starts[part] : starts[part] + part.length]
            else:
                starts[part] = len(text)
                stack += (part.right, part.left)
        return bytes(text[:length])

    def __bytes__(self) -> bytes:
        return self.prefix(self.length)


_KINDS = {type(None): "unknown", bool: "bool", int: "int", bytes: "string", Rope: "string", Complex: "complex"}


def kind(value: Value | None) -> str:
    """One of unknown, bool, string, int, float and complex."""
    return _KINDS.get(type(value), "float")


def is_real(value: Value | None) -> TypeGuard[Real]:
    return _KINDS.get(type(value), "int") == "int"


def make_ratio(numerator: int, denominator: int) -> Ratio | Float:
    common = gcd(numerator, denominator) * (-1 if denominator < 0 else 1)
    ratio = Ratio(numerator // common, denominator // common)
    if max(ratio.numerator.bit_length(), ratio.denominator.bit_length()) < RATIO_BITS:
        return ratio
    return to_big(ratio)


def to_big(value: Real, precision: int = FLOAT_BITS) -> Float:
    from gotool.bigfloat import Float

    if isinstance(value, Ratio):
        return Float(value.numerator).divide(value.denominator, precision)
    return Float(value, precision)


def from_big(value: Float) -> Ratio | Float | None:
    return None if value.infinite else value or Ratio(0)


def from_float(value: float) -> Ratio | None:
    return None if value - value != 0 else Ratio(*value.as_integer_ratio())


def to_int(value: Value | None) -> int | None:
    """The value as an integer, if it is one."""
    if type(value) is int:
        return value
    number = to_float(value)
    if isinstance(number, Ratio):
        return number.numerator if number.denominator == 1 else None
    if number is None or abs(number.exponent) >= RATIO_BITS:
        return None
    # Rounding may have left an error in the last few bits of what would have been a whole number.
    from gotool.bigfloat import Float, Mode

    candidates = (number, *(Float(number, FLOAT_BITS - 4, mode) for mode in (Mode.TO_ZERO, Mode.AWAY_FROM_ZERO)))
    return next((int(candidate) for candidate in candidates if candidate.is_integer()), None)


def to_float(value: Value | None) -> Ratio | Float | None:
    if isinstance(value, Complex):
        return to_float(value.real) if real_sign(value.imag) == 0 else None
    if not is_real(value):
        return None
    return make_ratio(value, 1) if isinstance(value, int) else value


def to_complex(value: Value | None) -> Complex | None:
    return value if isinstance(value, Complex) else make_complex(value, 0)


def make_complex(real: Value | None, imag: Value | None) -> Complex | None:
    return Complex(real, imag) if is_real(real) and is_real(imag) else None


def real(value: Value | None) -> Real | None:
    return value.real if isinstance(value, Complex) else value if is_real(value) else None


def imag(value: Value | None) -> Real | None:
    return value.imag if isinstance(value, Complex) else 0 if is_real(value) else None


def real_sign(value: Real) -> int:
    if isinstance(value, (int, Ratio)):
        return (value.numerator > 0) - (value.numerator < 0)
    return value.sign


def float64(value: Value | None) -> float:
    """The nearest float64, which may be infinite; 0 for what is not a real number."""
    if not is_real(value):
        return 0.0
    if not isinstance(value, (int, Ratio)):
        return float(value)
    try:
        return value.numerator / value.denominator
    except OverflowError:
        return real_sign(value) * inf


def float32(value: Value | None) -> float:
    """The nearest float32, rounded once."""
    if not is_real(value):
        return 0.0
    if isinstance(value, int) and value.bit_length() <= 24:
        return float(value)
    # A ratio of parts this wide cannot come closer to a tie than this precision shows, without being one.
    return to_big(value, 2 * RATIO_BITS + 256 if isinstance(value, (int, Ratio)) else FLOAT_BITS).float32()[0]


def string_bytes(value: Value | None) -> bytes:
    return bytes(value) if isinstance(value, (bytes, Rope)) else b""


def string_length(value: Value | None) -> int:
    return len(value) if isinstance(value, bytes) else value.length if isinstance(value, Rope) else 0


def rune_string(code: int) -> bytes:
    """What `string(code)` is."""
    valid = 0 <= code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF
    return chr(code if valid else 0xFFFD).encode()


def key(value: Value | None) -> Hashable:
    """Equal for equal constants, whatever their forms."""
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, Rope):
        return bytes(value)
    if isinstance(value, Ratio):
        return value.numerator if value.denominator == 1 else (value.numerator, value.denominator)
    if isinstance(value, Complex):
        return (key(value.real), key(value.imag), "i") if real_sign(value.imag) else key(value.real)
    return value


def encode(value: Value | None) -> object:
    """As plain data: None, a bool, an int, bytes, a str, or a tuple or list of those."""
    if value is None or isinstance(value, (int, bytes)):
        return value
    if isinstance(value, Rope):
        return bytes(value)
    if isinstance(value, Ratio):
        return (value.numerator, value.denominator)
    if isinstance(value, Complex):
        return [encode(value.real), encode(value.imag)]
    return value.text("p")


def decode(data: Any) -> Value | None:
    if data is None or isinstance(data, (int, bytes)):
        return data
    if isinstance(data, tuple):
        numerator, denominator = data
        if not (isinstance(numerator, int) and isinstance(denominator, int) and denominator > 0):
            raise ValueError(f"not a fraction: {data!r}")
        return Ratio(numerator, denominator)
    if isinstance(data, list):
        return make_complex(*map(decode, data))
    from gotool.bigfloat import Float

    return Float(data, FLOAT_BITS)
