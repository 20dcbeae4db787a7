"""ppc64's registers, under Go's names.

Units: Fn is the high half of VSn, and Vn is VS(32+n). A bit of the condition register belongs to its field,
CR0 to CR7. XER is the carry, CA, and the overflow flags, OV.
"""

from __future__ import annotations

import functools

from gotool.obj.addr import Register

GENERAL = [Register("g" if n == 30 else f"R{n}", "R", n, (f"R{n}",)) for n in range(32)]
FLOATS = [Register(f"F{n}", "F", n, (f"VS{n}",)) for n in range(32)]
VECTORS = [Register(f"V{n}", "V", n, size=16) for n in range(32)]
VECTOR_SCALARS = [Register(f"VS{n}", "VS", n, (f"VS{n}" if n < 32 else f"V{n - 32}",), 16) for n in range(64)]
ACCUMULATORS = [Register(f"A{n}", "A", n, tuple(f"VS{4 * n + k}" for k in range(4)), 64) for n in range(8)]
CR_FIELDS = [Register(f"CR{n}", "CR", n, size=1) for n in range(8)]
CR_BITS = [
    Register(f"CR{n // 4}{('LT', 'GT', 'EQ', 'SO')[n % 4]}", "CR bit", n, (f"CR{n // 4}",), 1) for n in range(32)
]

CR = Register("CR", "special", 0, tuple(field.name for field in CR_FIELDS), 4)
FPSCR = Register("FPSCR", "special", 1)
MSR = Register("MSR", "special", 2)
XER = Register("XER", "SPR", 1, ("CA", "OV"))
LR = Register("LR", "SPR", 8)
CTR = Register("CTR", "SPR", 9)

R0, SP, TOC, THREAD, G, TEMPORARY = (GENERAL[n] for n in (0, 1, 2, 13, 30, 31))
#: R0 where the hardware reads it as the number 0: as a base register, or what an immediate is added to.
ZERO = Register("R0", "R", 0, ())

REGISTERS = {
    register.name: register
    for bank in (GENERAL, FLOATS, VECTORS, VECTOR_SCALARS, ACCUMULATORS, CR_FIELDS, CR_BITS)
    for register in bank
} | {register.name: register for register in (CR, FPSCR, MSR, XER, LR, CTR)}


@functools.cache
def special_purpose(number: int) -> Register | None:
    """`SPR(number)`."""
    for register in (XER, LR, CTR):
        if register.number == number:
            return register
    return Register(f"SPR({number})", "SPR", number) if 0 <= number < 1024 else None


def pairs(bank: list[Register]) -> list[Register]:
    """The even registers, each standing for itself and the next."""
    return [
        Register(even.name, even.bank, even.number, even.units + odd.units, 2 * even.size)
        for even, odd in zip(bank[::2], bank[1::2], strict=True)
    ]
