"""Finds the instructions that unicorn must not run.

unicorn's CPU is a POWER9 with some faults. It also ignores reserved bits, and so takes many of POWER10's
instructions for older ones. Every program is searched, so the search looks at opcodes and decodes nothing.
"""

from __future__ import annotations

from gotool.emu.sieve import Sieve

#: By primary opcode: masks, each with the extended opcodes under it that unicorn gets wrong.
_WRONG: dict[int, dict[int, set[int]]] = {
    4: {
        0x03F: {0x023, 0x02E, 0x02F, 0x00B, 0x00F},  # vmsumudm, vm*fp, and POWER10's divisions and insertions
        0x3FF: {0x0C6, 0x1C6, 0x2C6, 0x3C6},  # vcmp*fp
        0x43F: {0x401},  # binary-coded decimal
        0x7FF: {
            *(0x00A, 0x04A, 0x10A, 0x14A, 0x18A, 0x1CA, 0x28A, 0x2CA, 0x40A, 0x44A),  # other vectors of singles
            *(0x085, 0x0C5, 0x185, 0x1C5),  # rotates with a mask
            *(0x005, 0x045, 0x105, 0x145, 0x205, 0x305),  # POWER10's shifts of quadwords
            *(0x101, 0x141, 0x1C7, 0x287, 0x387, 0x5C7, 0x687, 0x787),  # its comparisons of them
            *(0x00D, 0x40D, 0x18D, 0x289, 0x389, 0x54D, 0x5CD),  # vstri*, vclrlb, vmulh*w, vcfuged, vpdepd
        },
    },
    31: {0x7FE: {0x352, 0x712, 0x716, 0x752, 0x756, 0x5E6, 0x03C, 0x07C}},  # div*e*, darn, wait
    58: {0x003: {0x003}},  # undefined, but Go makes it of a load with a large, odd offset
    59: {0x03E: {0x038, 0x03A, 0x03C, 0x03E, 0x004, 0x006}},  # fused singles, decimals
    60: {
        0x7F8: {
            *(0x008, 0x048, 0x088, 0x0C8, 0x408, 0x448, 0x488, 0x4C8),  # fused singles
            *(0x508, 0x548, 0x588, 0x5C8, 0x608, 0x648, 0x688, 0x6C8, 0x708, 0x748, 0x788, 0x7C8),  # xsnm*, xvnm*
            *(0x118, 0x158, 0x400, 0x440, 0x480, 0x4C0),  # comparisons, maximum and minimum
        },
        0x7FC: {
            *(0x120, 0x160, 0x220, 0x260, 0x320, 0x360, 0x520, 0x560, 0x620, 0x660, 0x720, 0x760),  # to integers
            *(0x424, 0x4A0, 0x4E0, 0x624, 0x6A0, 0x6E0, 0x52C, 0x4A8),  # to and from singles, xststdcsp
        },
        0x1F07FE: {0x1F02D0},  # lxvkq
    },
    63: {
        0x03E: {0x004, 0x006, 0x03C, 0x03E},  # decimals, fnmsub, fnmadd
        0x7FE: {0x01C, 0x01E, 0x11C, 0x11E, 0x65C, 0x65E, 0x75C, 0x75E, 0x108, 0x508},  # fcti*, xscmp*qp
        0x00107FE: {0x001010C, 0x001058E},  # mtfsfi and mtfsf to FPSCR's upper word, with the decimal rounding mode
        0x20007FE: {0x200058E},  # mtfsf to both words
        0x1F07FE: {0x010688, 0x090688, 0x110688, 0x140688, 0x190688},  # xscvqp*
    },
}

#: ORing a register with itself changes at most the thread's priority, but unicorn stops there. These become no-ops.
HINTS = frozenset(0x7C000378 + 0x210800 * register for register in range(1, 32))
NO_OP = 0x60000000

#: Under primary opcode 31: the lf*x loads, the lxs*x loads, and mtvsrd, mtvsrwa and mtvsrwz.
_SCALAR_TRANSFERS = {
    0x42E,
    0x46E,
    0x4AE,
    0x4EE,
    0x6AE,
    0x6EE,
    0x018,
    0x098,
    0x418,
    0x498,
    0x61A,
    0x65A,
    0x166,
    0x1A6,
    0x1E6,
}
_SPR_MOVES = (0x7C0002A6, 0x7C0002E6, 0x7C0003A6)
_PLAIN_SPRS = (0x010000, 0x080000, 0x090000, 0x004000)  # XER, LR, CTR and VRSAVE, as a word holds them
_COMMON = (31, 58)  # the primary opcodes of much that a compiler makes
#: The words that may be wrong, or hints.
SUSPECTS = Sieve(
    (0xFC000000, [primary << 26 for primary in _WRONG if primary not in _COMMON]),
    *[(0xFC000000 | mask, [n << 26 | each for each in wrong]) for n in _COMMON for mask, wrong in _WRONG[n].items()],
    (0xFC1F07FE, [move | n << 16 for move in _SPR_MOVES for n in range(32) if not n or n << 16 not in _PLAIN_SPRS]),
    (0xFC00FFFE, [move | n << 11 for move in _SPR_MOVES for n in range(1, 32)]),
    (0xFFFFFFFF, HINTS),
)


def is_wrong(word: int) -> bool:
    """Whether unicorn would run this word without complaint, and not as the hardware does."""
    if word & 0xFC0007FE in _SPR_MOVES:
        return word & 0x1FF800 not in _PLAIN_SPRS
    for mask, opcodes in _WRONG.get(word >> 26, {}).items():  # noqa: SIM110 (a loop is twice as quick)
        if word & mask in opcodes:
            return True
    return False


def reads_status(word: int) -> bool:
    """Whether this is mffs, one of its family, or mcrfs."""
    return word & 0xFC0007FE in (0xFC00048E, 0xFC000080)


def may_write_scalar(word: int) -> bool:
    """Whether this may be a scalar load, move or operation, which sets only the high half of a vector register."""
    primary = word >> 26
    if primary == 31:
        return word & 0x7FE in _SCALAR_TRANSFERS
    if primary == 60:
        return not word & 0x210 or word & 0x7FE == 0x72C  # the xs* instructions, of which xsiexpdp lies apart
    return primary in (48, 49, 50, 51, 57, 59, 63)
