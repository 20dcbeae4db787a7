"""Reading and writing the digits of a magnitude, which is mantissa * 2**exponent."""

from __future__ import annotations

import re

from gotool.bigfloat.rounding import drop_bits, sticky_scale

# Python may refuse to convert longer runs of decimal digits in one step.
_SAFE_DIGITS = 600
_BITS_PER_DIGIT = {"x": 4, "o": 3, "b": 1}
_NUMBER = r"(?:0([xob])(?:_(?=\w))?)?({0})?(?:\.({0})?)?(?:([ep])([+-]?[0-9]+(?:_[0-9]+)*))?"


def from_decimal(digits: str) -> int:
    if len(digits) <= _SAFE_DIGITS:
        return int(digits)
    half = len(digits) // 2
    return from_decimal(digits[:-half]) * int(10**half) + from_decimal(digits[-half:])


def to_decimal(number: int) -> str:
    if number.bit_length() <= 3 * _SAFE_DIGITS:
        return str(number)
    half = number.bit_length() * 3 // 20
    high, low = divmod(abs(number), 10**half)
    return ("-" if number < 0 else "") + to_decimal(high) + to_decimal(low).zfill(half)


def scan(text: str) -> tuple[int, int, int]:
    """Read an unsigned number in Go's notation as (magnitude, twos, tens): magnitude * 2**twos * 10**tens."""
    lower = text.lower()
    digit = "[0-9a-f]" if lower.startswith("0x") else "[0-9]"
    match = re.fullmatch(_NUMBER.format(f"{digit}+(?:_{digit}+)*"), lower)
    if not match or not (match[2] or match[3]):
        raise ValueError(f"not a number: {text!r}")
    prefix, whole, fraction, marker, exponent = (part.replace("_", "") for part in match.groups(""))
    power = from_decimal(exponent.lstrip("+-") or "0") * (-1 if exponent.startswith("-") else 1)
    twos, tens = (power, 0) if marker == "p" else (0, power)
    if not prefix:
        return from_decimal(whole + fraction), twos, tens - len(fraction)
    width = _BITS_PER_DIGIT[prefix]
    return int(whole + fraction, 1 << width), twos - width * len(fraction), tens


def format_magnitude(mantissa: int, exponent: int, precision: int, style: str, digits: int | None) -> str:
    """See `Float.text`. The mantissa is odd or zero."""
    if style in ("x", "p", "b"):
        return _binary_form(mantissa, exponent, precision, style, digits)
    if style in ("E", "G"):
        return format_magnitude(mantissa, exponent, precision, style.lower(), digits).upper()
    if style not in ("e", "f", "g"):
        raise ValueError(f"unknown format {style!r}: use one of e, E, f, g, G, x, p, b")
    if not mantissa:
        text, point = "0", 1
    elif digits is None:
        text, point = _shortest(mantissa, exponent, precision)
    elif style == "f":
        text = to_decimal(_nearest(mantissa, exponent, digits))
        point = len(text) - digits
    else:
        text, point = _significant(mantissa, exponent, digits + 1 if style == "e" else max(digits, 1))
    if style == "g":
        widest = 6 if digits is None else max(digits, 1)
        style, digits = "f" if -4 < point <= widest else "e", None
    if digits is None:
        text = text.rstrip("0") or "0"
    if style == "e":
        return f"{_fixed(text, 1, digits)}e{point - 1:+03}"
    return _fixed(text, point, digits)


def _fixed(text: str, point: int, digits: int | None) -> str:
    whole = text[:point].ljust(point, "0") if point > 0 else "0"
    fraction = ("0" * -point + text[max(point, 0) :]).ljust(digits or 0, "0")
    return f"{whole}.{fraction}" if fraction else whole


def _nearest(mantissa: int, exponent: int, tens: int) -> int:
    return drop_bits(sticky_scale(mantissa, exponent + 1, tens), 2)[0]


def _decimal_point(mantissa: int, exponent: int) -> int:
    """The p for which 10**(p-1) <= magnitude < 10**p."""
    too_low = (mantissa.bit_length() + exponent) * 301029995663981195 // 10**18 - 3
    return too_low + len(str(sticky_scale(mantissa, exponent, -too_low) >> 1))


def _significant(mantissa: int, exponent: int, count: int) -> tuple[str, int]:
    """The first `count` digits, rounded, and the place of the decimal point among them."""
    point = _decimal_point(mantissa, exponent)
    text = to_decimal(_nearest(mantissa, exponent, count - point))
    return text[:count], point + len(text) - count


def _shortest(mantissa: int, exponent: int, precision: int) -> tuple[str, int]:
    """The fewest digits that read back as the same value, and of those the nearest."""
    spare = precision - mantissa.bit_length() + 2
    quarters = mantissa << spare  # in quarters of the last place
    below = 1 if mantissa == 1 else 2  # under a power of two, the places are half as wide
    tens = precision * 31 // 100 + 4 - _decimal_point(mantissa, exponent)
    low, middle, high = (sticky_scale(quarters + step, exponent - spare, tens) for step in (-below, 0, 2))
    if quarters & 4:  # ties go to the even neighbour, so the bounds themselves are out
        low, high = low + 1, high - 1
    # The bounds count halves. Find the coarsest power of ten with a multiple between them.
    fits, too_coarse = 0, high.bit_length() // 3 + 1
    while too_coarse - fits > 1:
        trial = (fits + too_coarse) // 2
        if high - high % (2 * 10**trial) >= low:
            fits = trial
        else:
            too_coarse = trial
    unit = 2 * 10**fits
    nearest, rest = divmod(middle, unit)
    nearest += 2 * rest + (nearest & 1) > unit
    text = to_decimal(min(max(nearest, -(-low // unit)), high // unit))
    return text, len(text) + fits - tens


def _binary_form(mantissa: int, exponent: int, precision: int, style: str, digits: int | None) -> str:
    length = mantissa.bit_length()
    if style == "p":
        return f"0x.{mantissa << -length % 4:x}p{exponent + length:+}" if mantissa else "0"
    if style == "b":
        return f"{to_decimal(mantissa << precision - length)}p{exponent + length - precision:+}" if mantissa else "0"
    if digits is None:
        digits = (length + 2) // 4
    if not mantissa:
        return f"0x{_fixed('0', 1, digits)}p+00"
    rounded, _ = drop_bits(mantissa << 4 * digits + 1, length)
    carry = rounded.bit_length() - (4 * digits + 1)
    return f"0x{_fixed(f'{rounded >> carry:x}', 1, digits)}p{exponent + length - 1 + carry:+03}"
