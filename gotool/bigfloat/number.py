"""The Float class."""

from __future__ import annotations

import math
import operator
import sys

from gotool.bigfloat import text
from gotool.bigfloat.rounding import Accuracy, Mode, accuracy_of, drop_bits, log2_of_five, sticky_quotient, sticky_scale
from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from fractions import Fraction
    from typing import TypeAlias

    Number: TypeAlias = "Float | int | float"

#: The range of e in 0.5 <= |x| / 2**e < 1. Beyond it a result is zero or infinite.
MIN_EXPONENT, MAX_EXPONENT = -(1 << 31), (1 << 31) - 1
MAX_PRECISION = 1 << 24
#: The most bits that a value is expanded to, as an integer, a ratio or fixed-point digits.
MAX_EXPANSION = 1 << 26


class NaNError(Error, ArithmeticError):
    """IEEE 754 would give NaN here, and a Float cannot hold one."""


def _operator(
    method: Callable[[Float, Number], Float],
) -> tuple[Callable[[Float, Number], Float], Callable[[Float, Number], Float]]:
    """An arithmetic method as an operator and its reflection."""

    def forward(left: Float, right: Number) -> Float:
        return method(left, right) if isinstance(right, (Float, int, float)) else NotImplemented

    def reflected(right: Float, left: Number) -> Float:
        return method(right._operand(left), right) if isinstance(left, (int, float)) else NotImplemented

    return forward, reflected


def _comparison(*outcomes: int) -> Callable[[Float, object], bool]:
    def compare(left: Float, right: object) -> bool:
        if not isinstance(right, (Float, int, float)):
            if not hasattr(right, "numerator") or not hasattr(right, "denominator"):
                return NotImplemented  # type: ignore[no-any-return]
            denominator = int(right.denominator)  # of a fraction, which no Float need equal
            scaled = left.multiply(denominator, left.precision + denominator.bit_length())
            return scaled.compare(int(right.numerator)) in outcomes
        return not (isinstance(right, float) and math.isnan(right)) and left.compare(right) in outcomes

    return compare


class Float:
    """An immutable binary floating-point number that has its own precision and rounding mode.

    Arithmetic is exact, then rounded once. Each method takes the result's `precision` and `mode`; the defaults, which
    the operators use, are the larger of the operands' precisions and the left operand's mode.
    """

    __slots__ = ("_accuracy", "_exponent", "_infinite", "_mantissa", "_mode", "_negative", "_precision")

    # The magnitude is _mantissa * 2**_exponent. The mantissa is odd, or 0 for zeros and infinities.
    _mantissa: int
    _exponent: int

    def __init__(
        self, value: Number | str | Fraction = 0, precision: int | None = None, mode: Mode | None = None
    ) -> None:
        """Round a number, or text in Go's notation. By default an int, float or Float is kept exactly."""
        if isinstance(value, Float):
            self._start(value._precision if precision is None else precision, mode or value._mode)
            self._copy(value, value._negative)
        elif isinstance(value, float):
            if math.isnan(value):
                raise NaNError("a Float cannot be NaN")
            self._start(53 if precision is None else precision, mode)
            negative = math.copysign(1, value) < 0
            if math.isinf(value):
                self._set_special(negative, infinite=True)
            else:
                fraction, exponent = math.frexp(abs(value))
                self._set(negative, int(math.ldexp(fraction, 53)), exponent - 53)
        elif isinstance(value, str):
            self._start(64 if precision is None else precision, mode)
            self._parse(value)
        elif hasattr(value, "denominator"):
            numerator, denominator = int(value.numerator), int(value.denominator)
            widest = max(numerator.bit_length(), denominator.bit_length(), 64)
            self._start(widest if precision is None else precision, mode)
            self._set_quotient(numerator < 0, abs(numerator), denominator, 0)
        else:
            raise TypeError(f"cannot make a Float from {type(value).__name__}")

    @property
    def precision(self) -> int:
        """The most bits that the mantissa may have."""
        return self._precision

    @property
    def mode(self) -> Mode:
        return self._mode

    @property
    def accuracy(self) -> Accuracy:
        """How this value was rounded by the operation that made it."""
        return self._accuracy

    @property
    def negative(self) -> bool:
        """The sign bit, which -0 also has."""
        return self._negative

    @property
    def infinite(self) -> bool:
        return self._infinite

    @property
    def sign(self) -> int:
        return 0 if not self else -1 if self._negative else 1

    @property
    def exponent(self) -> int:
        """The e for which 0.5 <= |x| / 2**e < 1, and 0 for zeros and infinities."""
        return self._exponent + self._mantissa.bit_length()

    @property
    def min_precision(self) -> int:
        """The fewest bits that hold this value exactly."""
        return self._mantissa.bit_length()

    def is_integer(self) -> bool:
        return not self._infinite and self._exponent >= 0

    # Arithmetic

    def add(self, other: Number, precision: int | None = None, mode: Mode | None = None) -> Float:
        x, y = self, self._operand(other)
        result = self._result(y, precision, mode)
        if x._infinite and y._infinite and x._negative != y._negative:
            raise NaNError("addition of infinities with opposite signs")
        cancelled_is_negative = result._mode is Mode.TO_NEGATIVE_INFINITY
        if not x and not y:
            return result._set_special(x._negative if x._negative == y._negative else cancelled_is_negative)
        if x._rank() < y._rank():
            x, y = y, x
        if x._infinite or not y:
            return result._copy(x, x._negative)
        # An addend far below the last place only decides the rounding, and any other that small would do the same.
        negligible = min(x._exponent, x.exponent - result._precision) - 3
        small, small_exponent = (1, negligible) if y.exponent <= negligible else (y._mantissa, y._exponent)
        exponent = min(x._exponent, small_exponent)
        total = (x.sign * x._mantissa << x._exponent - exponent) + (y.sign * small << small_exponent - exponent)
        return result._set(total < 0 if total else cancelled_is_negative, abs(total), exponent)

    def subtract(self, other: Number, precision: int | None = None, mode: Mode | None = None) -> Float:
        return self.add(-self._operand(other), precision, mode)

    def multiply(self, other: Number, precision: int | None = None, mode: Mode | None = None) -> Float:
        x, y = self, self._operand(other)
        result, negative = self._result(y, precision, mode), x._negative != y._negative
        if x._infinite or y._infinite:
            if not x or not y:
                raise NaNError("multiplication of zero by infinity")
            return result._set_special(negative, infinite=True)
        return result._set(negative, x._mantissa * y._mantissa, x._exponent + y._exponent)

    def divide(self, other: Number, precision: int | None = None, mode: Mode | None = None) -> Float:
        x, y = self, self._operand(other)
        result, negative = self._result(y, precision, mode), x._negative != y._negative
        if (x._infinite and y._infinite) or (not x and not y):
            raise NaNError("division of zero by zero or infinity by infinity")
        if x._infinite or not y._mantissa:
            return result._set_special(negative, infinite=not y._infinite)
        return result._set_quotient(negative, x._mantissa, y._mantissa, x._exponent - y._exponent)

    def sqrt(self, precision: int | None = None, mode: Mode | None = None) -> Float:
        result = self._result(self, precision, mode)
        if self.sign < 0:
            raise NaNError("square root of a negative number")
        if not self._mantissa:
            return result._copy(self, self._negative)
        shift = 2 * result._precision + 4 + self._exponent % 2
        square = self._mantissa << shift
        root = math.isqrt(square)
        return result._set(False, root << 1 | (root * root != square), (self._exponent - shift) // 2 - 1)

    def ldexp(self, exponent: int) -> Float:
        """This value times 2**exponent."""
        result = self._result(self, None, None)
        if self._infinite:
            return result._copy(self, self._negative)
        return result._set(self._negative, self._mantissa, self._exponent + exponent)

    def compare(self, other: Number) -> int:
        """-1, 0 or 1. The two zeros are equal."""
        x, y = self, self._operand(other)
        if x.sign != y.sign:
            return 1 if x.sign > y.sign else -1
        if x._rank() != y._rank():
            return x.sign if x._rank() > y._rank() else -x.sign
        difference = (x._mantissa << y.min_precision) - (y._mantissa << x.min_precision)
        return x.sign * ((difference > 0) - (difference < 0))

    __add__, __radd__ = _operator(add)
    __sub__, __rsub__ = _operator(subtract)
    __mul__, __rmul__ = _operator(multiply)
    __truediv__, __rtruediv__ = _operator(divide)
    __lt__, __le__, __eq__ = _comparison(-1), _comparison(-1, 0), _comparison(0)
    __gt__, __ge__ = _comparison(1), _comparison(1, 0)

    def __neg__(self) -> Float:
        return self._result(self, None, None)._copy(self, not self._negative)

    def __pos__(self) -> Float:
        return self

    def __abs__(self) -> Float:
        return self._result(self, None, None)._copy(self, False)

    def __bool__(self) -> bool:
        return self._infinite or self._mantissa != 0

    def __hash__(self) -> int:
        if self._infinite:
            return hash(self.sign * math.inf)
        return hash(self.sign * self._mantissa * pow(2, self._exponent, sys.hash_info.modulus))

    # Conversion

    def float64(self) -> tuple[float, Accuracy]:
        """The nearest float64, whatever the mode."""
        return self._to_ieee(53, 1024)

    def float32(self) -> tuple[float, Accuracy]:
        """The nearest float32, whatever the mode."""
        return self._to_ieee(24, 128)

    def __float__(self) -> float:
        return self.float64()[0]

    def __int__(self) -> int:
        return self._to_integer(Mode.TO_ZERO)

    __trunc__ = __int__

    def __floor__(self) -> int:
        return self._to_integer(Mode.TO_NEGATIVE_INFINITY)

    def __ceil__(self) -> int:
        return self._to_integer(Mode.TO_POSITIVE_INFINITY)

    def __round__(self) -> int:
        return self._to_integer(Mode.NEAREST_EVEN)

    def as_integer_ratio(self) -> tuple[int, int]:
        if self._infinite:
            raise OverflowError("cannot convert an infinity to integers")
        self._check_expansion()
        return self.sign * self._mantissa << max(self._exponent, 0), 1 << max(-self._exponent, 0)

    def text(self, style: str = "g", digits: int | None = None) -> str:
        """Print as math/big's `Text` does: in style e, E, f, g, G, x, p or b.

        Without `digits`, it uses the fewest that read back as this value at this precision.
        """
        if self._infinite:
            return "-Inf" if self._negative else "+Inf"
        if style == "f":
            self._check_expansion()
        if digits is not None and digits < 0:
            digits = None
        magnitude = text.format_magnitude(self._mantissa, self._exponent, self._precision, style, digits)
        return f"-{magnitude}" if self._negative else magnitude

    def __str__(self) -> str:
        return self.text()

    def __format__(self, spec: str) -> str:
        """`.3f`, `.10e` and the like, as `text` prints them; or a string's alignment, such as `>20`."""
        digits, style = spec[:-1], spec[-1:]
        if style.isalpha() and (not digits or (digits[0] == "." and digits[1:].isdecimal())):
            return self.text(style, int(digits[1:]) if digits else None)
        if "." in spec or style.isalpha():
            raise ValueError(f"unknown format {spec!r}: use digits and a style, such as .3f, or an alignment")
        return format(str(self), spec)

    def __repr__(self) -> str:
        if self._mode is Mode.NEAREST_EVEN:
            return f"Float('{self}', {self._precision})"
        return f"Float('{self.text('x')}', {self._precision}, {self._mode})"  # decimal would round another way

    def _check_expansion(self) -> None:
        if abs(self._exponent) > MAX_EXPANSION:
            raise OverflowError(f"writing this value out in full needs more than the limit of {MAX_EXPANSION} bits")

    def _to_integer(self, mode: Mode) -> int:
        if self._exponent >= 0:
            return self.as_integer_ratio()[0]
        return self.sign * drop_bits(self._mantissa, -self._exponent, self._negative, mode)[0]

    def _to_ieee(self, bits: int, max_exponent: int) -> tuple[float, Accuracy]:
        mantissa, exponent, accuracy = self._mantissa, self._exponent, Accuracy.EXACT
        last_place = max(self.exponent, 3 - max_exponent) - bits  # subnormal numbers have fewer bits
        if exponent < last_place:
            mantissa, accuracy = drop_bits(mantissa, last_place - exponent, self._negative)
            exponent = last_place
        if exponent + mantissa.bit_length() > max_exponent:
            magnitude, accuracy = math.inf, accuracy_of(self._negative, True)
        else:
            magnitude = math.inf if self._infinite else math.ldexp(mantissa, exponent)
        return -magnitude if self._negative else magnitude, accuracy

    # Making results. The methods that set a value are used only on one that nobody has seen yet.

    def _rank(self) -> float:
        """Orders magnitudes, to within a factor of two."""
        return math.inf if self._infinite else self.exponent if self._mantissa else -math.inf

    def _operand(self, other: Number) -> Float:
        return other if isinstance(other, Float) else Float(other, None, self._mode)

    def _result(self, other: Float, precision: int | None, mode: Mode | None) -> Float:
        result = Float.__new__(Float)
        result._start(max(self._precision, other._precision) if precision is None else precision, mode or self._mode)
        return result

    def _start(self, precision: int, mode: Mode | None) -> None:
        if not 1 <= operator.index(precision) <= MAX_PRECISION:
            raise ValueError(f"precision must be from 1 to {MAX_PRECISION} bits")
        self._precision = precision
        self._mode = Mode(mode or Mode.NEAREST_EVEN)

    def _set_special(self, negative: bool, infinite: bool = False, accuracy: Accuracy = Accuracy.EXACT) -> Float:
        self._negative, self._infinite, self._accuracy = negative, infinite, accuracy
        self._mantissa = self._exponent = 0
        return self

    def _set(self, negative: bool, mantissa: int, exponent: int) -> Float:
        self._set_special(negative)
        if not mantissa:
            return self
        if exponent + mantissa.bit_length() < MIN_EXPONENT:
            return self._set_special(negative, False, accuracy_of(negative, False))
        excess = mantissa.bit_length() - self._precision
        if excess > 0:
            mantissa, self._accuracy = drop_bits(mantissa, excess, negative, self._mode)
            exponent += excess
        if exponent + mantissa.bit_length() > MAX_EXPONENT:
            return self._set_special(negative, True, accuracy_of(negative, True))
        zeros = (mantissa & -mantissa).bit_length() - 1
        self._mantissa, self._exponent = mantissa >> zeros, exponent + zeros
        return self

    def _copy(self, source: Float, negative: bool) -> Float:
        if source._infinite:
            return self._set_special(negative, infinite=True)
        return self._set(negative, source._mantissa, source._exponent)

    def _set_quotient(self, negative: bool, numerator: int, denominator: int, exponent: int) -> Float:
        shift = self._precision + 2 + denominator.bit_length() - numerator.bit_length()
        return self._set(negative, sticky_quotient(numerator, denominator, shift), exponent - shift - 1)

    def _parse(self, literal: str) -> Float:
        negative = literal.startswith("-")
        unsigned = literal[1:] if literal.startswith(("+", "-")) else literal
        if unsigned in ("Inf", "inf"):
            return self._set_special(negative, infinite=True)
        magnitude, twos, tens = text.scan(unsigned)
        scale = magnitude.bit_length() + tens + log2_of_five(tens)
        if not magnitude or abs(scale + twos) > 2 * MAX_EXPONENT:
            return self._set(negative, magnitude, scale + twos - magnitude.bit_length())
        if abs(tens) > 1 << 40:
            raise ValueError(f"exponent is too large: {literal!r}")
        shift = self._precision + 6 - scale
        return self._set(negative, sticky_scale(magnitude, shift, tens), twos - shift - 1)
