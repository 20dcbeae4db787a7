"""Canaries: known bytes where the guest can write but must not, because no page boundary falls there."""

from __future__ import annotations

from gotool.emu.memory import PAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.emu.memory import Region

    #: A region, an offset in it, and the bytes that must stay there.
    Canary = tuple[Region, int, bytes]

PERIOD = 89  #: of `PATTERN`; a prime
_FAVOURITES = bytes.fromhex("88 90 99 a0 a5 aa ab ad b0 bb be c0 c3 ca cc cd d0 dd de")
#: No byte of it is a likely one to store: none is ASCII, or a favourite for filling memory.
PATTERN = bytes(range(0x81, 0xFF)).translate(None, _FAVOURITES)[:PERIOD] * (3 * PAGE // PERIOD)
INVERTED = bytes(range(255, -1, -1))  #: a table for `bytes.translate`


def junk_pattern(seed: int) -> bytes:
    """The pattern in other values, which are just as unlikely to be stored."""
    shift = 1 + seed * 29 % (PERIOD - 1)
    return PATTERN[shift:] + PATTERN[:shift]


def first_damage(canaries: Iterable[Canary]) -> int | None:
    """The address of a byte that has changed."""
    for region, offset, pattern in canaries:
        found = region.data[offset : offset + len(pattern)]
        if found != pattern:
            return region.start + offset + next(index for index, byte in enumerate(found) if byte != pattern[index])
    return None
