"""Operations on bits and lanes. As in the Power ISA, lane 0 is the most significant."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

WIDTHS = {"b": 8, "h": 16, "w": 32, "d": 64, "q": 128}


def ones(width: int) -> int:
    return (1 << width) - 1


def split(value: int, width: int, total: int = 128) -> list[int]:
    return [value >> shift & ones(width) for shift in range(total - width, -1, -width)]


def join(lanes: Iterable[int], width: int) -> int:
    value = 0
    for lane in lanes:
        value = value << width | lane & ones(width)
    return value


def lanewise(operation: Callable[..., int], width: int) -> Callable[..., int]:
    """The operation on vectors that applies one on numbers to each lane."""
    return lambda *vectors: join(map(operation, *(split(each, width) for each in vectors)), width)


def quotient(dividend: int, divisor: int) -> int:
    """Rounded toward zero."""
    magnitude = abs(dividend) // abs(divisor)
    return -magnitude if (dividend < 0) != (divisor < 0) else magnitude


def _places(mask: int) -> list[int]:
    return [place for place in range(64) if mask >> place & 1]


def extract(value: int, mask: int) -> int:
    """The bits under a mask, packed to the right."""
    return sum((value >> place & 1) << at for at, place in enumerate(_places(mask)))


def deposit(value: int, mask: int) -> int:
    return sum((value >> at & 1) << place for at, place in enumerate(_places(mask)))


def centrifuge(value: int, mask: int) -> int:
    return extract(value, ~mask) << mask.bit_count() | extract(value, mask)


def leading_zeros_under(value: int, mask: int) -> int:
    return mask.bit_count() - extract(value, mask).bit_length()


def trailing_zeros_under(value: int, mask: int) -> int:
    packed = extract(value, mask) | 1 << mask.bit_count()
    return (packed & -packed).bit_length() - 1
