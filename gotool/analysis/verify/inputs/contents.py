"""What fills a buffer. Memory is made little-endian, and turned round for a big-endian target."""

from __future__ import annotations

import math
from array import array
from functools import cached_property
from random import Random
from struct import pack_into, unpack_from

from gotool.abi.layout import Kind
from gotool.emu.memory import round_up
from gotool.runner.values.codecs import truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from gotool.abi.layout import Layout

RANDOM = "random"
ZEROS = "zeros"  #: a search or a comparison does not end early, so it reaches its tail
ONES = "ones"  #: the same, and every sum carries
EXTREMES = "extremes"  #: words that start, pass on and stop a carry; infinities and NaNs
EQUAL = "equal"  #: random, but the same in every buffer
NEARLY_EQUAL = "nearly equal"  #: the same, but for one byte
NEEDLE = "needle"  #: one byte throughout, but for one that a scalar argument has
TEXT = "text"
TWO_LETTERS = "two letters"  #: short strings occur in long ones
CONSTANTS = "constants"  #: the numbers that the code itself mentions

#: A longer buffer repeats after this many elements, so that a command line can spell it. No stride divides it.
PERIOD = 251
_LONGEST_PERIOD = 4096  # bytes

SPECIAL_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.5, 2.0, math.inf, -math.inf, math.nan)
_UNSIGNED = {1: "B", 2: "H", 4: "I", 8: "Q"}


class Filler:
    """The choices that all buffers of one call share."""

    __slots__ = ("constants", "needle", "pattern")

    def __init__(self, pattern: str, needle: int, constants: Sequence[int]) -> None:
        self.pattern = pattern
        self.needle = needle
        self.constants = constants or (0,)


class Element:
    """The innermost type of an array, or any other type that holds no pointer. A buffer has any number of them."""

    def __init__(self, layout: Layout) -> None:
        while layout.kind is Kind.ARRAY and layout.element:
            layout = layout.element
        self.layout = layout
        self.size = layout.size
        #: The offset, the kind and the size of each scalar.
        self.scalars = tuple((offset, scalar.kind, scalar.size) for offset, scalar in layout.scalars())
        self.widths = {size for _, _, size in self.scalars}
        self.not_integers = [scalar for scalar in self.scalars if scalar[1] in (Kind.BOOL, Kind.FLOAT)]

    def fill(self, size: int, filler: Filler, shared_seed: int, own_seed: int) -> bytes:
        """Contents in the filler's pattern. One seed is the same for each buffer of the call, and the other is not."""
        if not size or filler.pattern == ZEROS:
            return bytes(size)
        period = min(size, self.size * max(min(PERIOD, _LONGEST_PERIOD // self.size | 1), 1))
        random = Random(shared_seed if filler.pattern in (EQUAL, NEARLY_EQUAL) else own_seed)
        width = max(self.widths, default=1)
        data = bytearray(_INTEGERS[filler.pattern](period, width, filler, random)[:period])
        if filler.pattern == NEARLY_EQUAL:
            data[random.choice((0, -1, random.randrange(period)))] = own_seed % 256
        for offset, kind, width in self.not_integers:
            for at in range(offset, period, self.size):
                if kind is Kind.BOOL:
                    data[at] &= 1
                else:
                    pack_into("<f" if width == 4 else "<d", data, at, exact_float(filler.pattern, width, random))
        return bytes((data * (size // period + 1))[:size])

    def swapped(self, data: bytes | bytearray) -> bytes | bytearray:
        """In the other byte order."""
        if self.widths <= {1}:
            return data
        if len(self.widths) == 1:
            words = array(_UNSIGNED[min(self.widths)], data)
            words.byteswap()
            return words.tobytes()
        swapped = bytearray(len(data))
        for to, source in enumerate(self.swapped_order):
            swapped[to :: self.size] = data[source :: self.size]
        return swapped

    @cached_property
    def swapped_order(self) -> list[int]:
        """For each byte of an element, its offset in the other byte order."""
        order = list(range(self.size))
        for offset, _, size in self.scalars:
            order[offset : offset + size] = reversed(order[offset : offset + size])
        return order


def format_of(scalar: Layout) -> str:
    """The code that `struct` and numpy have for a scalar. A bool is a byte."""
    if scalar.kind is Kind.FLOAT:
        return "f" if scalar.size == 4 else "d"
    return _UNSIGNED[scalar.size].lower() if scalar.kind is Kind.INT else _UNSIGNED[scalar.size]


def values_in(data: bytes | bytearray, layout: Layout) -> Any:
    """The little-endian values of one type in a buffer: a `bytearray` for bytes, and otherwise a list."""
    count = len(data) // (layout.size or 1)
    if layout.kind is Kind.UINT and layout.size == 1:
        return bytearray(data)
    if layout.is_scalar:
        numbers = unpack_from(f"<{count}{format_of(layout)}", data)
        return list(map(truth, numbers) if layout.kind is Kind.BOOL else numbers)
    return [_value(data[n * layout.size : (n + 1) * layout.size], layout) for n in range(count)]


def _value(data: bytes | bytearray, layout: Layout) -> Any:
    if layout.kind is Kind.ARRAY and layout.element:
        return values_in(data, layout.element)
    if layout.is_scalar:
        return values_in(data, layout)[0]
    fields = {name: _value(data[at : at + field.size], field) for name, at, field in layout.fields if name != "_"}
    return complex(*fields.values()) if layout.kind is Kind.COMPLEX else fields


def float_grid(width: int) -> tuple[int, int]:
    """The greatest numerator, and the denominator, of the floats in a buffer.

    Sums of these and of their products are exact, so the order in which a target adds them up does not show.
    """
    return (16, 4) if width == 4 else (1 << 17, 1024)


def exact_float(pattern: str, width: int, random: Random) -> float:
    if pattern == EXTREMES:
        return random.choice(SPECIAL_FLOATS)
    most, unit = float_grid(width)
    return 1.0 if pattern == ONES else random.randint(-most, most) / unit


def _words(size: int, width: int, choices: Sequence[int], random: Random) -> bytes:
    words = random.choices(choices, k=round_up(size, width) // width)
    return b"".join((word % (1 << 8 * width)).to_bytes(width, "little") for word in words)


def _extremes(size: int, width: int, _: Filler, random: Random) -> bytes:
    width = width if width > 1 else random.choice((1, 4, 8))  # bytes are often read as words
    sign = 1 << 8 * width - 1
    return _words(size, width, (0, 0, -1, -1, -1, 1, -2, sign, sign - 1), random)


def _needle(size: int, width: int, filler: Filler, random: Random) -> bytes:
    other = random.choice((filler.needle ^ 1, filler.needle ^ 0x80, 0 if filler.needle else 1))
    words = [other] * (round_up(size, width) // width)
    words[random.choice((-1, random.randrange(len(words))))] = filler.needle
    return b"".join((word % (1 << 8 * width)).to_bytes(width, "little") for word in words)


def _random(size: int, _width: int, _filler: Filler, random: Random) -> bytes:
    return random.randbytes(size)


#: Each takes the bytes wanted and the width of an integer, and may give more.
_INTEGERS: dict[str, Callable[[int, int, Filler, Random], bytes]] = {
    RANDOM: _random,
    EQUAL: _random,
    NEARLY_EQUAL: _random,
    ONES: lambda size, *_: b"\xff" * size,
    EXTREMES: _extremes,
    NEEDLE: _needle,
    TEXT: lambda size, _width, _filler, random: bytes(random.choices(range(32, 127), k=size)),
    TWO_LETTERS: lambda size, _width, _filler, random: bytes(random.choices(b"ab", k=size)),
    CONSTANTS: lambda size, width, filler, random: _words(size, width, filler.constants, random),
}
