"""Lets unicorn run the common floating-point instructions that it gets wrong only for rare operands.

Such an instruction is run in a detour, after a test that traps for those operands. Only then does Python run it,
which takes hundreds of times as long.

A test may change neither memory nor CR. It borrows R11, which waits in PPR, a register that programs are refused.
It also borrows the low half of the result's vector register, which the instruction clears anyway.
"""

from __future__ import annotations

_R11_AS_TARGET, _R11_AS_BOTH = 11 << 21, 11 << 21 | 11 << 16
_KEEP_R11, RESTORE_R11 = 0x7C00E3A6 | _R11_AS_TARGET, 0x7C00E2A6 | _R11_AS_TARGET  # mtspr and mfspr, of PPR
_READ_HIGH_HALF, _READ_LOW_HALF = 0x7C000066 | 11 << 16, 0x7C000266 | 11 << 16  # mfvsrd and mfvsrld, into R11
_COPY_HIGH_HALF, _SWAP_HALVES = 0xF0000050, 0xF0000250  # xxpermdi
_MFFS, _ADDI, _XORIS, _RLDICL, _TDI = 0xFC00048E, 14 << 26, 27 << 26, 30 << 26, 2 << 26
_EQUAL, _BELOW, _ABOVE = 4, 2, 1  # the unsigned conditions of a trap

_TO_INTEGER = (0x01C, 0x01E, 0x11C, 0x11E, 0x65C, 0x65E, 0x75C, 0x75E)  # fcti*, under primary opcode 63
_TO_UNSIGNED, _TO_DOUBLEWORD = 0x100, 0x600  # bits of those
_FUSED, _NEGATED = (0x38, 0x3A), (0x3C, 0x3E)  # fmsub and fmadd; fnmsub and fnmadd
_ENABLES, _TOWARD_AN_INFINITY = (3, 5), (1, 1)  # fields of FPSCR: the lowest bit and the width
_BIAS = 1023  # of a double's exponent


def screening(word: int) -> list[int]:
    """The test: words that trap unless unicorn will run an instruction correctly. Most instructions have none."""
    primary, target, negates = word >> 26, word >> 21 & 31, word & 0x3E in _NEGATED
    if primary == 63 and word & 0x7FE in _TO_INTEGER:
        operands = _trap_if_near_limits(word)
    elif primary == 59 and (negates or word & 0x3E in _FUSED):
        operands = _trap_if_rounded_twice(word, target)
    elif primary == 63 and negates:
        operands = []
    else:
        return []
    status = _aside(_MFFS | target << 21, target)
    for field in (_ENABLES, _TOWARD_AN_INFINITY) if negates else (_ENABLES,):
        status += [_READ_LOW_HALF | target << 21, _bits(*field), _trap(_ABOVE, 0)]
    return [_KEEP_R11, *status, *operands, RESTORE_R11]


def has_failed(word: int) -> bool:
    """Whether a word that has trapped in a detour is part of a test. R11 must then be restored."""
    return word >> 26 == _TDI >> 26


def _trap_if_near_limits(word: int) -> list[int]:
    """unicorn's result is wrong if it does not fit the integer. For an unsigned one, the sign counts as exponent."""
    exponent = _bits(52, 12 if word & _TO_UNSIGNED else 11)
    greatest = _BIAS + (62 if word & _TO_DOUBLEWORD else 29)
    return [_READ_HIGH_HALF | (word >> 11 & 31) << 21, exponent, _trap(_ABOVE, greatest)]


def _trap_if_rounded_twice(word: int, target: int) -> list[int]:
    """unicorn rounds to a double first. That matters only if it lies halfway between two singles, or is tiny."""
    as_double, read = word & ~1 | 63 << 26, _READ_LOW_HALF | target << 21
    halfway = [read, _bits(0, 29), _XORIS | _R11_AS_BOTH | 0x1000, _trap(_EQUAL, 0)]
    # Taking 1 from the magnitude gives a zero the greatest exponent.
    tiny = [read, _ADDI | _R11_AS_BOTH | 0xFFFF, _bits(52, 11), _trap(_BELOW, _BIAS - 125)]
    return [*_aside(as_double, target), *halfway, *tiny]


def _aside(word: int, target: int) -> list[int]:
    """Run an instruction so that its result is in the low half of its target, and the high half is as before."""
    operands = target * (1 << 21 | 1 << 16 | 1 << 11)
    return [_COPY_HIGH_HALF | operands, word, _SWAP_HALVES | operands]


def _bits(lowest: int, count: int) -> int:
    """Keep only a field of R11."""
    turn, first = -lowest % 64, 64 - count
    return _RLDICL | _R11_AS_BOTH | (turn & 31) << 11 | (first & 31) << 6 | (first >> 5) << 5 | (turn >> 5) << 1


def _trap(condition: int, value: int) -> int:
    return _TDI | condition << 21 | 11 << 16 | value
