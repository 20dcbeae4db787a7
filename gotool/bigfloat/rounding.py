"""Rounding of integers that stand for mantissas.

An inexact intermediate result is carried as a *sticky* integer: a truncated value with one more bit appended, which
is set if anything was cut off. With two bits to spare, that rounds in every mode as the exact value would.
"""

from __future__ import annotations

from enum import Enum, IntEnum


class Mode(Enum):
    """How a result that does not fit is rounded."""

    NEAREST_EVEN = 0
    NEAREST_AWAY = 1
    TO_ZERO = 2
    AWAY_FROM_ZERO = 3
    TO_NEGATIVE_INFINITY = 4
    TO_POSITIVE_INFINITY = 5


class Accuracy(IntEnum):
    """Where a value lies beside the exact result."""

    BELOW = -1
    EXACT = 0
    ABOVE = 1


def accuracy_of(negative: bool, grew: bool) -> Accuracy:
    """The accuracy of an inexact value whose magnitude grew or shrank."""
    return Accuracy.ABOVE if grew != negative else Accuracy.BELOW


def drop_bits(
    magnitude: int, count: int, negative: bool = False, mode: Mode = Mode.NEAREST_EVEN
) -> tuple[int, Accuracy]:
    """Round away the lowest `count` bits, of which there is at least one."""
    kept = magnitude >> count
    dropped = magnitude - (kept << count)
    if not dropped:
        return kept, Accuracy.EXACT
    half_or_more = dropped.bit_length() == count
    if mode is Mode.NEAREST_EVEN:
        grow = half_or_more and (dropped.bit_count() > 1 or kept & 1 == 1)
    elif mode is Mode.NEAREST_AWAY:
        grow = half_or_more
    else:
        away = Mode.TO_NEGATIVE_INFINITY if negative else Mode.TO_POSITIVE_INFINITY
        grow = mode in (Mode.AWAY_FROM_ZERO, away)
    return kept + grow, accuracy_of(negative, grow)


def sticky_quotient(numerator: int, denominator: int, shift: int) -> int:
    """numerator / denominator * 2**shift, with a sticky bit appended."""
    quotient, remainder = divmod(numerator << max(shift, 0), denominator << max(-shift, 0))
    return quotient << 1 | (remainder != 0)


def sticky_scale(magnitude: int, twos: int, tens: int) -> int:
    """magnitude * 2**twos * 10**tens, with a sticky bit appended. Quick for a small result of huge exponents."""
    twos += tens
    fives = abs(tens)
    bits = max(magnitude.bit_length() + twos + log2_of_five(tens), 0) + magnitude.bit_length() + 128
    # A power of five with far more bits than the result or the magnitude cannot leave the result whole.
    while fives > 4 * bits:
        low, high, shift = _bound_power_of_five(fives, bits)
        if tens > 0:
            bounds = {sticky_quotient(magnitude * power, 1, twos + shift) | 1 for power in (low, high)}
        else:
            bounds = {sticky_quotient(magnitude, power, twos - shift) | 1 for power in (low, high)}
        if len(bounds) == 1:
            return bounds.pop()
        bits *= 2
    power = 5**fives
    return sticky_quotient(magnitude * power, 1, twos) if tens > 0 else sticky_quotient(magnitude, power, twos)


def log2_of_five(exponent: int) -> int:
    """About log2(5**exponent)."""
    return exponent * 2321928094887362348 // 10**18


def _bound_power_of_five(exponent: int, bits: int) -> tuple[int, int, int]:
    """(low, high, shift) of about `bits` bits, such that low <= 5**exponent / 2**shift <= high."""
    low, high, shift = 1, 1, 0
    for digit in bin(exponent)[2:]:
        factor = 5 if digit == "1" else 1
        low, high = low * low * factor, high * high * factor
        excess = max(high.bit_length() - bits, 0)
        low, high, shift = low >> excess, -(-high >> excess), 2 * shift + excess
    return low, high, shift
