"""Alignment that hardware insists on and unicorn does not: of ordered accesses, the stack pointer and jumps.

These look at the words' bits, since decoding a whole package would take longer than most runs.
"""

from __future__ import annotations

from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_SP = 31


def sites(words: Sequence[int]) -> list[int]:
    """The indexes of the ordered accesses, and of what follows each write that may misalign the stack pointer."""
    distinct = set(words)
    ordered, moves = set(filter(ordered_access, distinct)), set(filter(_may_misalign_stack, distinct))
    if not ordered and not moves:
        return []
    return [index for index, word in enumerate(words) if word in ordered or (index and words[index - 1] in moves)]


def ordered_access(word: int) -> tuple[int, int, int] | None:
    """The base register, the offset and the size of a load-acquire or store-release of more than a byte."""
    if not word >> 30:
        return None
    if word & 0x3FA0_0000 == 0x0880_0000 or word & 0x3FFF_FC00 == 0x38BF_C000:  # LDAR and STLR; LDAPR
        return word >> 5 & 31, 0, 1 << (word >> 30)
    if word & 0x3F20_0C00 == 0x1900_0000:  # LDAPUR and STLUR
        return word >> 5 & 31, signed(word >> 12, 9), 1 << (word >> 30)
    return None


def jump_register(word: int) -> int | None:
    """The register that an indirect jump, call or return goes to. RETAA and RETAB name none, and use R30."""
    if word >> 25 != 0x6B:
        return None
    return min(word >> 5 & 31, 30)


def computes_link(word: int) -> bool:
    """Whether it is an operation on integers, and no load, whose result is R30."""
    return word & 31 == 30 and (word >> 26 & 7 == 4 or word >> 25 & 7 == 5)


def accesses_stack(word: int) -> bool:
    """Whether it loads or stores with the stack pointer as its base."""
    is_literal, is_prefetch = word & 0x3B00_0000 == 0x1800_0000, word & 0xFEC0_0000 == 0xF880_0000
    is_atomic = word & 0x3B20_0C00 == 0x3820_0000
    return (
        word & 0x0A00_0000 == 0x0800_0000
        and word >> 5 & 31 == _SP
        and not is_literal
        and (is_atomic or not is_prefetch)
    )


def _may_misalign_stack(word: int) -> bool:
    from_stack = word >> 5 & 31 == _SP
    if word & 31 == _SP:
        if word & 0x3F80_0000 == 0x1100_0000:  # ADD or SUB of a constant, which may be shifted by 12
            return not from_stack or (not word >> 22 & 1 and word >> 10 & 15 != 0)
        if word & 0x3FE0_0000 == 0x0B20_0000:  # ADD or SUB of a register
            return True
        if word & 0x1F80_0000 == 0x1200_0000:  # a logical constant; ANDS writes the zero register instead
            return word >> 29 & 3 != 3
    if not from_stack:
        return False
    if word & 0x3B20_0400 == 0x3800_0400:  # one register, with write-back
        return word >> 12 & 15 != 0
    return word & 0x3A80_0000 == 0x2880_0000 or word & 0xBE80_0000 == 0x0C80_0000  # a pair or a list, with write-back
