"""A scalar result clears the low half of its vector register. unicorn leaves that half as it was.

So such an instruction is run in a *detour*: a copy of it, followed by instructions that clear the half.
"""

from __future__ import annotations

import functools

from gotool.isa.instruction import Effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

_XXLXOR, _HIGH_AND_LOW = 0xF00004D0, 0xF0000150  # the second is xxpermdi: one source's high half, the other's low
_READ_HIGH_HALF = ("stxsd", "stxss", "stxsi", "mfvsrd", "mfvsrwz")


def _is_scalar(instruction: Instruction) -> bool:
    name = instruction.row.name
    if name in ("mtvsrd", "mtvsrwa", "mtvsrwz"):
        return True
    return name.startswith(_READ_HIGH_HALF) or (name.startswith(("xs", "lxs")) and "qp" not in name)


@functools.lru_cache(maxsize=4096)
def scalar_results(instruction: Instruction) -> tuple[str, ...]:
    """The vector registers of which an instruction sets only the high half."""
    if not _is_scalar(instruction) and not any(each.reg and each.reg.bank == "F" for each in instruction.operands):
        return ()
    return tuple(unit for unit in Effects(instruction).writes if unit.startswith("V"))


def clearing(register: str) -> list[int]:
    """Words that clear the low half of a vector register, and change nothing else.

    No register is free to hold a zero. So another register is XORed in, its low half is taken, and it is XORed out.
    """
    number = int(register[2:]) if register.startswith("VS") else 32 + int(register[1:])
    other = number ^ 1
    operands = (number & 31) * 0x210000 | (other & 31) << 11 | (0b111 if number >> 5 else 0)
    return [_XXLXOR | operands, _HIGH_AND_LOW | operands, _XXLXOR | operands]
