"""Instructions: a piece that is to be loaded, and all that a CPU has loaded."""

from __future__ import annotations

from array import array
from struct import unpack_from

from gotool.emu.engine import EXECUTE, READ
from gotool.emu.memory import PAGE, round_up
from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from mmap import mmap
    from typing import Literal

    from gotool.emu.memory import Memory
    from gotool.emu.sieve import Sieve

_USUAL_ROOM = 30 << 20  # a ppc64 call reaches 32 MB
_PATCHED_OFFSET = 0x8000_0000


class Code:
    """Instructions at an address."""

    __slots__ = ("data", "start", "stops", "strict")

    def __init__(self, start: int, data: bytes, stops: Collection[int] = (), strict: bool = True) -> None:
        self.start = start
        #: Whole words in the guest's byte order, with relocations applied. Constants may be among them.
        self.data = data
        self.stops = stops  #: the addresses in it at which to stop with `REACHED`, whatever the word there
        #: Whether to pay for what no compiler's output depends on: arm64's alignment faults, the low halves of ppc64's
        #: vector registers, and loong64's floating-point flags.
        self.strict = strict


class LoadedCode:
    """One stretch of addresses, which the guest can read as far as it has been filled."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.area = range(0)  #: where code may be loaded
        self.start = self.end = 0  #: where it has been
        self.data: mmap | bytes = b""  #: what `area` holds
        self.stops: set[int] = set()
        self._patched: set[int] = set()  # The pages in which a patch lies over something other than zeros.

    def reserve(self, first: Code, room: int | None) -> None:
        self.start = self.end = first.start & -PAGE
        size = first.start - self.start + max(len(first.data), _USUAL_ROOM if room is None else room)
        self._region = self._memory.map("the code", self.start, size, READ)
        self._region.high = self.start
        self.data = self._region.data
        self.area = range(self.start, self.start + len(self.data))
        self._strictness = bytearray()

    def make_runnable(self) -> range:
        """Let the engine run the code itself. It fetches from a copy, so that loads do not see what is patched."""
        self._copy = self._memory.map("the code", self.start + _PATCHED_OFFSET, len(self.area), 0).data
        self._region.permissions |= EXECUTE
        self._region.fetch_offset, self._region.patched = _PATCHED_OFFSET, self._patched
        return self.area

    def write(self, code: Code) -> range:
        """Put code in place, and return the addresses that it has filled."""
        addresses = range(code.start, code.start + len(code.data))
        if addresses.start < self.start or addresses.stop > self.area.stop:
            raise Error(f"the code does not fit in the {len(self.area) >> 20} MB that there are for it")
        low, high = addresses.start - self.start, addresses.stop - self.start
        self._region.data[low:high] = code.data
        self._strictness += bytes(max(0, low // 4 - len(self._strictness)))
        self._strictness[low // 4 : high // 4] = bytes([code.strict]) * (len(addresses) // 4)
        self.stops.difference_update(self.stops_in(addresses))
        self.stops.update(code.stops)
        self.end = max(self.end, addresses.stop)
        self._region.high = round_up(self.end, PAGE)
        return addresses

    def run_as(self, addresses: range, patches: Mapping[int, bytes]) -> bytes:
        """Have the engine fetch these addresses as they are, but for some words. Returns what it will fetch."""
        low, high = addresses.start - self.start, addresses.stop - self.start
        self._copy[low:high] = self.data[low:high]
        known = len(self._patched)
        self._patched.update(pc & -PAGE for pc in patches if self.word(pc, "little"))
        if len(self._patched) > known:
            self._memory.flush_tlb()
        for pc, word in patches.items():
            self._copy[pc - self.start : pc - self.start + 4] = word
        return self._copy[max(low - 4, 0) : high + 4]

    @property
    def strict_span(self) -> range:
        """A stretch that has all of the strict code."""
        return range(self.start + 4 * max(self._strictness.find(1), 0), self.start + 4 * self._strictness.rfind(1) + 4)

    def is_strict(self, pc: int) -> bool:
        return bool(self._strictness[(pc - self.start) // 4])

    def stops_in(self, addresses: range) -> set[int]:
        if len(self.stops) < len(addresses) // 4:
            return set(filter(addresses.__contains__, self.stops))
        return self.stops.intersection(addresses[::4])

    def word(self, pc: int, byte_order: Literal["little", "big"]) -> int:
        """The word at an address, or zero where there is no code."""
        offset = pc - self.start
        return int.from_bytes(self.data[offset : offset + 4], byte_order) if pc in self.area else 0

    def words(self, addresses: range, order: str) -> tuple[int, ...]:
        """The words at some addresses. `order` is the byte order as `struct` spells it."""
        return unpack_from(f"{order}{len(addresses) // 4}I", self.data, addresses.start - self.start)

    def matching(self, sieve: Sieve, addresses: range, order: str) -> dict[int, int]:
        """By address, the words that pass a sieve. A large program is searched in a moment."""
        words = array("I", self.data[addresses.start - self.start : addresses.stop - self.start])
        if order == ">":  # unicorn has no big-endian host
            words.byteswap()
        return {addresses.start + 4 * index: words[index] for index in sieve.indexes(words.tobytes())}
