"""What fills a buffer. Memory is made little-endian, and turned round for a big-endian target."""

from __future__ import annotations

import math
from array import array
from functools import cache, cached_property
from itertools import accumulate
from random import Random
from struct import pack, unpack_from
from weakref import WeakKeyDictionary

from gotool.abi.layout import Kind
from gotool.runner.values.codecs import truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from gotool.abi.layout import Layout

    Scalars = tuple[tuple[int, Kind, int], ...]

RANDOM = "random"
ZEROS = "zeros"  #: a search or a comparison does not end early, so it reaches its tail
ONES = "ones"  #: the same, and every sum carries
EXTREMES = "extremes"  #: words that start, pass on and stop a carry; infinities and NaNs
EQUAL = "equal"  #: random, but the same in every buffer
NEARLY_EQUAL = "nearly equal"  #: the same, but for one byte
NEEDLE = "needle"  #: one byte throughout, but for one that a scalar argument has
TEXT = "text"
UNICODE = "unicode"  #: valid UTF-8, with characters of every length
FLAWED = "flawed"  #: one of the kinds of text, but for one byte, which a validator or a decoder must notice
RUNS = "runs"  #: of blanks, digits and the like, which a scanner skips and a compressor shortens
DIGITS = "digits"
TWO_LETTERS = "two letters"  #: short strings occur in long ones
PRECISE = "precise"  #: random, with floats that use all of their digits
MAGNITUDES = "magnitudes"  #: integers of every width, and floats that are large or small but can be multiplied
FULL_RANGE = "full range"  #: the same, and floats with any exponent
ASCENDING = "ascending"  #: integers that rise by small steps, as in a set or a sorted list
CONSTANTS = "constants"  #: the numbers that the code itself mentions
BOUNDARIES = "boundaries"  #: the numbers of `boundaries.py`, whose last digits are meant

#: A longer buffer repeats after this many elements, so that a command line can spell it. No stride divides it.
PERIOD = 251
_LONGEST_PERIOD = 4096  # bytes
_RANDOM_PERIOD = 4093  # Random bytes repeat later, so that a compressor has long literals and distant matches.

_LONGEST_ASCENDING = 1 << 14  # bytes, all of which a command has to spell

_STOCK, _RANDOM_STOCK = 4096, 1 << 18  # words, and bytes
_MIXER = 0x9E3779B1  # Seeds that are close together must choose places that are not.
_CHOICES: dict[str, Sequence[int]] = {
    EXTREMES: (0, 0, -1, -1, -1, 1, -2),
    TEXT: range(32, 127),
    TWO_LETTERS: b"ab",
    DIGITS: b"0123456789",
}

#: The bytes next to the digits and the letters, and those at which a rule of UTF-8 changes.
FLAWS = b"\0 /:=@G[`g{\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xff"

_FOR_FLOATS = (EXTREMES, ONES, PRECISE, MAGNITUDES, FULL_RANGE)
_MODERATE = 36  # binary exponent
_PHRASE_LENGTHS = (1, 1, 1, 1, 1, 2, 3, 5, 11)
USUAL_BYTES = b'  \t\n01aA"\0\xff'
SPECIAL_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.5, 2.0, math.inf, -math.inf, math.nan)
_UNSIGNED = {1: "B", 2: "H", 4: "I", 8: "Q"}
_known_scalars: WeakKeyDictionary[Layout, tuple[Scalars, set[int], Scalars]] = WeakKeyDictionary()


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
        #: The offset, the kind and the size of each scalar; those sizes; and the scalars that are bools or floats.
        self.scalars, self.widths, self.not_integers = _scalars(layout)
        self._width = max(self.widths, default=1)
        self._period = self.size * max(min(PERIOD, _LONGEST_PERIOD // (self.size or 1) | 1), 1)

    def fill(self, size: int, filler: Filler, shared_seed: int, own_seed: int) -> bytes:
        """Contents in the filler's pattern. One seed is the same for each buffer of the call, and the other is not."""
        if not size or filler.pattern == ZEROS:
            return bytes(size)
        pattern = filler.pattern
        period = min(size, _RANDOM_PERIOD if pattern == RANDOM and self.size == 1 else self._period)
        period = size if pattern == ASCENDING and size <= _LONGEST_ASCENDING else period
        seed = (shared_seed if pattern in (EQUAL, NEARLY_EQUAL) else own_seed) * _MIXER >> 16
        if pattern == UNICODE and self._width == 1:  # The last repeat must end with a whole character too.
            data = _unicode(size % period, seed) + _unicode(period - size % period, seed >> 8)
        elif pattern == FLAWED and self._width == 1:
            data = self._flawed(size, Random(seed))[:period]
        else:
            data = self._integers(period, filler, seed)
        if pattern == NEARLY_EQUAL or self.not_integers:
            data = self._amended(bytearray(data), pattern, seed, own_seed)
        return data if size == period else (data * (size // period + 1))[:size]

    def _flawed(self, size: int, random: Random) -> bytes:
        filler = Filler(random.choice((UNICODE, UNICODE, TEXT, TWO_LETTERS, DIGITS)), 0, ())
        data = bytearray(self.fill(size, filler, 0, random.getrandbits(32)))
        data[random.randrange(min(size, self._period))] = random.choice(FLAWS)
        return bytes(data)

    def _integers(self, size: int, filler: Filler, seed: int) -> bytes:
        pattern, width = filler.pattern, self._width
        if pattern == ONES:
            return b"\xff" * size
        if pattern == NEEDLE:
            return _needle(size, width, filler.needle, seed)
        if pattern == CONSTANTS:
            return _words(size, width, filler.constants, Random(seed))[:size]
        if pattern == ASCENDING:
            return _ascending(size, width, Random(seed))
        if pattern in (MAGNITUDES, FULL_RANGE):
            return _window(_magnitude_stock(width), size, width, seed)
        if pattern == RUNS:
            return _window(_run_stock(), size, width, seed)
        if pattern == EXTREMES and width == 1:  # Bytes are often read as words.
            width = (1, 4, 8)[(seed >> 20) % 3]
        return _window(_integer_stock(pattern if pattern in _CHOICES else RANDOM, width), size, width, seed)

    def _amended(self, data: bytearray, pattern: str, seed: int, own_seed: int) -> bytes:
        """The bytes with valid floats and bools, and with the one difference that makes buffers only nearly equal."""
        count, odd = len(data) // self.size, (0, len(data) - 1, own_seed // 3 % len(data))[own_seed % 3]
        if pattern == NEARLY_EQUAL:
            data[odd] = own_seed % 256
        for offset, kind, width in self.not_integers:
            if kind is Kind.BOOL:
                data[offset :: self.size] = bytes(byte & 1 for byte in data[offset :: self.size])
                continue
            stock = _float_stock(pattern if pattern in _FOR_FLOATS else RANDOM, width)
            floats = bytearray(_window(stock, count * width, width, seed + offset * _MIXER))
            if pattern == NEARLY_EQUAL:
                floats[(at := odd // self.size * width) : at + width] = _window(stock, width, width, own_seed)
            for byte in range(width):
                data[offset + byte :: self.size] = floats[byte::width]
        return bytes(data)

    def swapped(self, data: bytes | bytearray) -> bytes | bytearray:
        """Some elements' bytes in the other byte order."""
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


def _scalars(layout: Layout) -> tuple[Scalars, set[int], Scalars]:
    """A key's struct may have a hundred thousand, and each of its methods asks."""
    if layout not in _known_scalars:
        scalars = tuple((offset, scalar.kind, scalar.size) for offset, scalar in layout.scalars())
        not_integers = tuple(scalar for scalar in scalars if scalar[1] in (Kind.BOOL, Kind.FLOAT))
        _known_scalars[layout] = scalars, {size for _, _, size in scalars}, not_integers
    return _known_scalars[layout]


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
    encoded = [(word % (1 << 8 * width)).to_bytes(width, "little") for word in choices]
    return b"".join(random.choices(encoded, k=-(-size // width)))


def _ascending(size: int, width: int, random: Random) -> bytes:
    """The steps are so small that two such buffers share many elements, and that the sign stays clear if it can."""
    count = -(-size // width)
    steps = range(1, 1 + max(min(random.choice((2, 4, 64)), (1 << 8 * width - 1) // (count + 1)), 1))
    words = accumulate(random.choices(steps, k=count))
    return b"".join((word % (1 << 8 * width)).to_bytes(width, "little") for word in words)[:size]


def _needle(size: int, width: int, needle: int, seed: int) -> bytes:
    other = (needle ^ 1, needle ^ 0x80, 0 if needle else 1)[seed % 3]
    wanted, filling = ((word % (1 << 8 * width)).to_bytes(width, "little") for word in (needle, other))
    count = -(-size // width)
    before = count - 1 if seed & 8 else (seed >> 4) % count
    return (filling * before + wanted + filling * (count - 1 - before))[:size]


def _unicode(size: int, seed: int) -> bytes:
    """A character that is cut in two gives way to letters."""
    return _window(_unicode_stock(), size, 1, seed).decode(errors="ignore").encode().ljust(size, b"a")


def _window(stock: bytes, size: int, width: int, seed: int) -> bytes:
    """Some bytes from a place that a seed chooses. To cut a buffer from a stock is far quicker than to draw it."""
    start = seed % (len(stock) // width) * width
    if start + size > len(stock):
        stock *= size // len(stock) + 2
    return stock[start : start + size]


def text_stock(pattern: str) -> bytes:
    """A long text in one of the patterns for text."""
    return _unicode_stock() if pattern == UNICODE else _run_stock() if pattern == RUNS else _integer_stock(pattern, 1)


@cache
def _integer_stock(pattern: str, width: int) -> bytes:
    if pattern == RANDOM:
        return Random(0).randbytes(_RANDOM_STOCK)
    sign = 1 << 8 * width - 1
    choices, width = (_CHOICES[pattern], 1) if pattern != EXTREMES else ((*_CHOICES[pattern], sign, sign - 1), width)
    return _words(_STOCK * width, width, choices, Random(0))


@cache
def _magnitude_stock(width: int) -> bytes:
    """A quarter are negative."""
    random, bits = Random(0), 8 * width
    words = (random.getrandbits(bits) >> random.randrange(bits) ^ -(random.random() < 1 / 4) for _ in range(_STOCK))
    return b"".join((word % (1 << bits)).to_bytes(width, "little") for word in words)


@cache
def _run_stock() -> bytes:
    """Runs of one byte, and a few of a phrase, which a compressor turns into copies from further back."""
    random = Random(0)
    units = (bytes(random.choices(USUAL_BYTES, k=random.choice(_PHRASE_LENGTHS))) for _ in range(_STOCK // 4))
    return b"".join((unit * 40)[: random.choice((1, random.randrange(1, 40 + len(unit))))] for unit in units)


@cache
def _unicode_stock() -> bytes:
    """Letters, and the first and the last character of each range that UTF-8 has a rule for."""
    edges = (0x7F, 0x80, 0x7FF, 0x800, 0xFFF, 0x1000, 0xD7FF, 0xE000, 0xFFFF, 0x1_0000, 0x3_FFFF, 0x4_0000, 0x10_FFFF)
    return "".join(Random(0).choices([*"azAZ é€", *map(chr, edges)], k=_STOCK)).encode()


@cache
def _float_stock(pattern: str, width: int) -> bytes:
    random = Random(0)
    floats = (_float(pattern, width, random) for _ in range(_STOCK))
    stock = bytearray(pack(f"<{_STOCK}{'f' if width == 4 else 'd'}", *floats))
    if pattern in (PRECISE, MAGNITUDES, FULL_RANGE):  # A float whose last byte is zero would be taken for a round one.
        stock[::width] = bytes(byte or 1 for byte in stock[::width])
    return bytes(stock)


def _float(pattern: str, width: int, random: Random) -> float:
    if pattern == PRECISE:
        most, unit = float_grid(width)
        return random.uniform(-most / unit, most / unit)
    if pattern not in (MAGNITUDES, FULL_RANGE):
        return exact_float(pattern, width, random)
    least, most = (-_MODERATE, _MODERATE) if pattern == MAGNITUDES else (-149, 127) if width == 4 else (-1074, 1023)
    return math.ldexp(random.uniform(-1, 1), random.randint(least, most))
