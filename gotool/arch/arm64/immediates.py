"""Which numbers arm64's instructions can hold. Values here are unsigned, and `width` is 32 or 64."""

from __future__ import annotations

import math


def fits_addition(value: int) -> bool:
    """ADD and SUB hold twelve bits, as they are or shifted left by twelve."""
    return not value & ~0xFFF or not value & ~0xFFF000


def halfwords(value: int, width: int) -> list[int]:
    """The 16-bit parts, lowest first."""
    return [value >> shift & 0xFFFF for shift in range(0, width, 16)]


def halfword_shift(value: int, width: int) -> int | None:
    """Where the one halfword that holds all the set bits starts, if there is such a halfword."""
    return next((shift for shift in range(0, width, 16) if not value & ~(0xFFFF << shift)), None)


def _rotate_right(value: int, count: int, width: int) -> int:
    return (value >> count | value << width - count) & (1 << width) - 1


def encode_bitmask(value: int, width: int) -> int | None:
    """N:immr:imms of a logical instruction. It holds a rotated run of ones, repeated every 2, 4, ... or 64 bits."""
    period = width
    while period > 2 and value >> period // 2 == value & (1 << period // 2) - 1:
        period //= 2
        value >>= period
    run_starts = value & ~_rotate_right(value, period - 1, period)
    if run_starts.bit_count() != 1:
        return None
    rotation = -(run_starts.bit_length() - 1) % period
    return (period == 64) << 12 | rotation << 6 | (-2 * period & 0x3F) | value.bit_count() - 1


def decode_bitmask(encoding: int, width: int) -> int | None:
    period = 1 << (encoding >> 6 & 0x40 | ~encoding & 0x3F).bit_length() >> 1
    if not 2 <= period <= width:
        return None
    pattern = _rotate_right((2 << encoding % period) - 1, (encoding >> 6) % period, period)
    return sum(pattern << shift for shift in range(0, width, period))


def is_bitmask(value: int, width: int) -> bool:
    return encode_bitmask(value, width) is not None


def encode_float(value: float) -> int | None:
    """FMOV's eight bits, which hold 16 to 31 sixteenths times 2**-3 to 2**4, with a sign."""
    if not 0.125 <= abs(value) <= 31:
        return None
    fraction, exponent = math.frexp(abs(value))
    sixteenths = fraction * 32
    return (value < 0) << 7 | (exponent - 2) % 8 << 4 | int(sixteenths) - 16 if sixteenths.is_integer() else None


def decode_float(encoding: int) -> float:
    magnitude = math.ldexp(16 + (encoding & 15), (encoding >> 4 & 7 ^ 4) - 7)
    return -magnitude if encoding & 0x80 else magnitude
