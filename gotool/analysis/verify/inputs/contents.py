"""What fills a buffer. Memory is made little-endian, and turned round for a big-endian target."""

from __future__ import annotations

import math
from array import array
from functools import cached_property
from random import Random
from struct import Struct, pack_into

from gotool.emu.memory import round_up
from gotool.runner.values.codecs import packer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.runner.values.codecs import Codec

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

_SPECIAL_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.5, 2.0, math.inf, -math.inf, math.nan)
_UNSIGNED = {1: "B", 2: "H", 4: "I", 8: "Q"}


class Filler:
    """The choices that all buffers of one call share."""

    __slots__ = ("constants", "needle", "pattern")

    def __init__(self, pattern: str, needle: int, constants: Sequence[int]) -> None:
        self.pattern = pattern
        self.needle = needle
        self.constants = constants or (0,)


class Element:
    """A type that holds no pointer, of which a buffer has any number."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec.innermost
        self.size = self.codec.size
        self._numbers = [
            (offset + part, kind, size // halves)
            for offset, kind, size in self.codec.numbers()
            for halves in [2 if kind == "c" else 1]
            for part in range(0, size, size // halves)
        ]
        self._widths = {size for _, _, size in self._numbers}
        self._not_integers = [number for number in self._numbers if number[1] in "bfc"]

    def fill(self, size: int, filler: Filler, shared_seed: int, own_seed: int) -> bytes:
        """One seed is the same for each buffer of the call, and the other is not."""
        if not size or filler.pattern == ZEROS:
            return bytes(size)
        period = min(size, self.size * max(min(PERIOD, _LONGEST_PERIOD // self.size | 1), 1))
        random = Random(shared_seed if filler.pattern in (EQUAL, NEARLY_EQUAL) else own_seed)
        width = max(self._widths, default=1)
        data = bytearray(_INTEGERS[filler.pattern](period, width, filler, random)[:period])
        if filler.pattern == NEARLY_EQUAL:
            data[random.choice((0, -1, random.randrange(period)))] = own_seed % 256
        for offset, kind, width in self._not_integers:
            for at in range(offset, period, self.size):
                if kind == "b":
                    data[at] &= 1
                else:
                    pack_into("<f" if width == 4 else "<d", data, at, _float(filler.pattern, width, random))
        return bytes((data * (size // period + 1))[:size])

    def swapped(self, data: bytes | bytearray) -> bytes | bytearray:
        """In the other byte order."""
        if self._widths <= {1}:
            return data
        if len(self._widths) == 1:
            words = array(_UNSIGNED[min(self._widths)], data)
            words.byteswap()
            return words.tobytes()
        little, big = self._layouts
        return b"".join(big.pack(*row) for row in little.iter_unpack(data))

    @cached_property
    def _layouts(self) -> tuple[Struct, Struct]:
        parts = [(offset, _UNSIGNED[size]) for offset, _, size in self._numbers]
        return packer("<", parts, self.size), packer(">", parts, self.size)


def _float(pattern: str, width: int, random: Random) -> float:
    """Sums of these and of their products are exact, so the order in which a target adds them up does not show."""
    if pattern == EXTREMES:
        return random.choice(_SPECIAL_FLOATS)
    most, unit = (16, 4) if width == 4 else (1 << 17, 1024)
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
