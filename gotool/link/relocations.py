"""Completing machine code and data with addresses. Each kind of relocation is one function."""

from __future__ import annotations

from struct import pack_into, unpack_from

from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    from gotool.obj.prog import Relocation

    #: Takes the instruction words, their address and the target's. Returns the new words, or None if it cannot.
    Patch = Callable[[list[int], int, int], list[int] | None]

CALLS = frozenset({"R_CALLARM64", "R_CALLPOWER", "R_CALLLOONG64", "R_JMPLOONG64"})


def _insert(word: int, value: int, shift: int, width: int) -> int:
    mask = (1 << width) - 1 << shift
    return word & ~mask | value << shift & mask


def _arm64_call(words: list[int], place: int, target: int) -> list[int]:
    return [_insert(words[0], target - place >> 2, 0, 26)]


def _arm64_page_and_offset(scale: int) -> Patch:
    """ADRP, then an instruction whose 12-bit offset counts units of `scale` bytes."""

    def patch(words: list[int], place: int, target: int) -> list[int] | None:
        pages = (target >> 12) - (place >> 12)
        adrp = _insert(_insert(words[0], pages, 29, 2), pages >> 2, 5, 19)
        return None if target % scale else [adrp, _insert(words[1], (target & 0xFFF) // scale, 10, 12)]

    return patch


def _ppc64_call(words: list[int], place: int, target: int) -> list[int]:
    return [_insert(words[0], target - place >> 2, 2, 24)]


def _ppc64_high_and_low(spare: int) -> Patch:
    """ADDIS, then an instruction with a signed 16-bit offset whose `spare` low bits are part of its opcode."""

    def patch(words: list[int], place: int, target: int) -> list[int] | None:
        high = _insert(words[0], target - signed(target, 16) >> 16, 0, 16)
        return None if target % (1 << spare) else [high, _insert(words[1], target >> spare, spare, 16 - spare)]

    return patch


def _ppc64_prefixed(words: list[int], place: int, target: int) -> list[int]:
    return [_insert(words[0], target >> 16, 0, 18), _insert(words[1], target, 0, 16)]


def _loong64_call(words: list[int], place: int, target: int) -> list[int]:
    distance = target - place >> 2
    return [_insert(_insert(words[0], distance, 10, 16), distance >> 16, 0, 10)]


def _loong64_page(words: list[int], place: int, target: int) -> list[int]:
    return [_insert(words[0], (target - signed(target, 12) >> 12) - (place >> 12), 5, 20)]


PATCHES: dict[str, Patch] = {
    "R_CALLARM64": _arm64_call,
    "R_ADDRARM64": _arm64_page_and_offset(1),
    **{f"R_ARM64_PCREL_LDST{8 * scale}": _arm64_page_and_offset(scale) for scale in (1, 2, 4, 8)},
    "R_CALLPOWER": _ppc64_call,
    "R_ADDRPOWER": _ppc64_high_and_low(0),
    "R_ADDRPOWER_DS": _ppc64_high_and_low(2),
    "R_ADDRPOWER_D34": _ppc64_prefixed,
    "R_ADDRPOWER_PCREL34": lambda words, place, target: _ppc64_prefixed(words, place, target - place),
    "R_CALLLOONG64": _loong64_call,
    "R_JMPLOONG64": _loong64_call,
    "R_LOONG64_ADDR_HI": _loong64_page,
    "R_LOONG64_ADDR_LO": lambda words, place, target: [_insert(words[0], target, 10, 12)],
}


def relocate(
    data: bytearray, offset: int, relocation: Relocation, place: int, symbol: int, byte_order: Literal["little", "big"]
) -> bool:
    """Complete the bytes at an offset in `data`, which will be at the address `place`, with a symbol's address.

    Returns False if that is not aligned as the instruction needs.
    """
    size, target = relocation.size, symbol + relocation.addend
    if relocation.kind == "R_ADDR":
        data[offset : offset + size] = (target % (1 << 8 * size)).to_bytes(size, byte_order)
        return True
    layout = f"{'>' if byte_order == 'big' else '<'}{size // 4}I"
    words = PATCHES[relocation.kind](list(unpack_from(layout, data, offset)), place, target)
    if words:
        pack_into(layout, data, offset, *words)
    return bool(words)
