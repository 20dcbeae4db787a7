"""IEEE 754 arithmetic on bit patterns, with LoongArch's choices of NaN, of tininess and of invalid results.

Every half, single and double is exactly a Python float, so the host settles infinities and the signs of zeros.
Finite results are computed as fractions and rounded once.
"""

from __future__ import annotations

import math
import struct
from fractions import Fraction

# The values of FCSR's rounding field, and the bits of its three exception fields.
NEAREST_EVEN, TOWARD_ZERO, UPWARD, DOWNWARD = range(4)
INEXACT, UNDERFLOW, OVERFLOW, DIVISION_BY_ZERO, INVALID = (1 << bit for bit in range(5))

_TO_INTEGER = (round, math.trunc, math.ceil, math.floor)  # by rounding mode


class Format:
    """A binary interchange format."""

    def __init__(self, size: int, fraction_bits: int, code: str) -> None:
        self.size = size
        self.fraction_bits = fraction_bits
        self.code = "<" + code
        self.sign = 1 << 8 * size - 1
        self.infinity = self.sign - (1 << fraction_bits)
        self.quiet = 1 << fraction_bits - 1
        self.min_exponent = 1 - (self.infinity >> fraction_bits + 1)

    def value(self, bits: int) -> float:
        number: float = struct.unpack(self.code, bits.to_bytes(self.size, "little"))[0]
        return number

    def bits(self, value: float) -> int:
        """The pattern of a value that this format holds exactly."""
        return int.from_bytes(struct.pack(self.code, value), "little")

    def is_nan(self, bits: int) -> bool:
        return bits & ~self.sign > self.infinity

    def is_signalling(self, bits: int) -> bool:
        return self.is_nan(bits) and not bits & self.quiet


FORMATS = {2: Format(2, 10, "e"), 4: Format(4, 23, "f"), 8: Format(8, 52, "d")}  # by size


def _exponent(value: Fraction) -> int:
    """The floor of the binary logarithm of the magnitude."""
    estimate = value.numerator.bit_length() - value.denominator.bit_length()
    return estimate - (abs(value) < Fraction(2) ** estimate)


def _is_ordinary(value: float) -> bool:
    return math.isfinite(value) and value != 0


def _unit(value: float) -> float:
    """Stands for any finite, non-zero value of that sign, and cannot overflow or underflow."""
    return math.copysign(1, value) if _is_ordinary(value) else value


class Arithmetic:
    """Operations in one format and rounding mode. `raised` gathers the exceptions that they signal."""

    def __init__(self, size: int, rounding: int) -> None:
        self.format = FORMATS[size]
        self.rounding = rounding
        self.raised = 0

    def round(self, value: Fraction) -> int:
        """The pattern nearest to a non-zero value."""
        form, to_integer = self.format, _TO_INTEGER[self.rounding]
        exponent = _exponent(value)
        scale = max(exponent, form.min_exponent)
        scaled = value * Fraction(2) ** (form.fraction_bits - scale)
        significand = to_integer(scaled)
        if significand != scaled:
            self.raised |= INEXACT
            # Tininess is judged after rounding to full precision.
            carries = abs(to_integer(scaled * 2 ** (scale - exponent))) >> form.fraction_bits + 1
            if exponent + carries < form.min_exponent:
                self.raised |= UNDERFLOW
        magnitude = (scale - form.min_exponent << form.fraction_bits) + abs(significand)
        if magnitude >= form.infinity:
            self.raised |= OVERFLOW | INEXACT
            outward = self.rounding in (NEAREST_EVEN, UPWARD if value > 0 else DOWNWARD)
            magnitude = form.infinity if outward else form.infinity - 1
        return magnitude | (form.sign if value < 0 else 0)

    def _invalid(self) -> int:
        self.raised |= INVALID
        return self.format.infinity | self.format.quiet

    def _special(self, value: float) -> int:
        """The pattern of a zero or an infinity. The host's NaN means that the operation was invalid."""
        return self._invalid() if math.isnan(value) else self.format.bits(value)

    def _nan(self, *operands: int) -> int:
        """The first signalling NaN made quiet, else the first quiet one, else 0."""
        for bits in operands:
            if self.format.is_signalling(bits):
                self.raised |= INVALID
                return bits | self.format.quiet
        return next(filter(self.format.is_nan, operands), 0)

    def _sum(self, x: float, y: float, z: float) -> int:
        """x * y + z, rounded once."""
        product = _unit(x) * _unit(y)
        if not math.isfinite(product + z):
            return self._special(product + z)
        if exact := Fraction(x) * Fraction(y) + Fraction(z):
            return self.round(exact)
        if math.copysign(1, product) == math.copysign(1, z):
            return self.format.bits(z)
        return self.format.sign if self.rounding == DOWNWARD else 0

    def add(self, a: int, b: int) -> int:
        return self._nan(a, b) or self._sum(self.format.value(a), 1, self.format.value(b))

    def subtract(self, a: int, b: int) -> int:
        return self._nan(a, b) or self.add(a, b ^ self.format.sign)

    def multiply(self, a: int, b: int) -> int:
        zero = -0.0 if (a ^ b) & self.format.sign else 0.0
        return self._nan(a, b) or self._sum(self.format.value(a), self.format.value(b), zero)

    def fuse(self, a: int, b: int, c: int, *, subtract: bool = False, negate: bool = False) -> int:
        """±(a * b ± c). A NaN keeps its sign."""
        x, y, z = map(self.format.value, (a, b, c))
        if {abs(x), abs(y)} == {0, math.inf}:
            default = self._invalid()
            return self._nan(c) or default
        result = self._nan(c, a, b) or self._sum(x, y, -z if subtract else z)
        return result ^ self.format.sign if negate and not self.format.is_nan(result) else result

    def divide(self, a: int, b: int) -> int:
        if nan := self._nan(a, b):
            return nan
        x, y = self.format.value(a), self.format.value(b)
        if _is_ordinary(x) and _is_ordinary(y):
            return self.round(Fraction(x) / Fraction(y))
        if _is_ordinary(x) and y == 0:
            self.raised |= DIVISION_BY_ZERO
        return self._special(_unit(x) * (1 / _unit(y) if y else math.copysign(math.inf, y)))

    def reciprocal(self, a: int) -> int:
        return self.divide(self.format.bits(1), a)

    def square_root(self, a: int) -> int:
        x = self.format.value(a)
        if x < 0:
            return self._invalid()
        if not _is_ordinary(x):
            return self._nan(a) or a
        scale = 1 << 640  # its square makes the least double a whole number, with a root of ample precision
        square = int(Fraction(x) * scale * scale)
        root = math.isqrt(square)
        return self.round(Fraction(2 * root + (root * root != square), 2 * scale))

    def choose(self, a: int, b: int, *, greatest: bool, by_magnitude: bool = False) -> int:
        """maxNum, minNum and their magnitude forms: a number wins over a quiet NaN."""
        form = self.format
        numbers = [bits for bits in (a, b) if not form.is_nan(bits)]
        if not numbers or form.is_signalling(a) or form.is_signalling(b):
            return self._nan(a, b)

        def order(bits: int) -> tuple[float, ...]:
            return abs(form.value(bits)) if by_magnitude else 0, form.value(bits), not bits & form.sign

        return max(numbers, key=order) if greatest else min(numbers, key=order)

    def compare(self, a: int, b: int, *, signalling: bool) -> str:
        """The relation that holds: "<", "=", ">", or "?" for unordered."""
        if self._nan(a, b):
            self.raised |= INVALID if signalling else 0
            return "?"
        x, y = self.format.value(a), self.format.value(b)
        return "<" if x < y else ">" if x > y else "="

    def scale(self, a: int, power: int) -> int:
        x = self.format.value(a)
        if not _is_ordinary(x):
            return self._nan(a) or a
        return self.round(Fraction(x) * Fraction(2) ** max(-4096, min(power, 4096)))

    def logarithm(self, a: int) -> int:
        """The exponent, as a float. Unlike IEEE's logB, that of a negative number is invalid."""
        x = self.format.value(a)
        if x < 0:
            return self._invalid()
        if x == 0:
            self.raised |= DIVISION_BY_ZERO
            return self.format.bits(-math.inf)
        return self.format.bits(_exponent(Fraction(x))) if math.isfinite(x) else self._nan(a) or a

    def round_to_integral(self, a: int) -> int:
        x = self.format.value(a)
        if not math.isfinite(x):
            return self._nan(a) or a
        whole = _TO_INTEGER[self.rounding](x)
        self.raised |= INEXACT if whole != x else 0
        return self.format.bits(math.copysign(whole, x))

    def to_integer(self, a: int, least: int, greatest: int) -> int:
        """Saturates. A NaN gives 0."""
        x = self.format.value(a)
        whole = _TO_INTEGER[self.rounding](x) if math.isfinite(x) else x
        if not least <= whole <= greatest:
            self.raised |= INVALID
            return 0 if math.isnan(x) else least if x < 0 else greatest
        self.raised |= INEXACT if whole != x else 0
        return int(whole)

    def from_integer(self, number: int) -> int:
        return self.round(Fraction(number)) if number else 0

    def from_float(self, a: int, size: int) -> int:
        """Converts from the format of another size. A NaN keeps its sign and the top of its payload."""
        form, source = self.format, FORMATS[size]
        if source.is_nan(a):
            self.raised |= INVALID if source.is_signalling(a) else 0
            payload = a % source.quiet << form.fraction_bits >> source.fraction_bits
            return (form.sign if a & source.sign else 0) | form.infinity | form.quiet | payload
        x = source.value(a)
        return self.round(Fraction(x)) if _is_ordinary(x) else form.bits(x)
