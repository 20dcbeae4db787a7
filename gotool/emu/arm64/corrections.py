"""Instructions that unicorn must not run: it computes some wrongly, and aborts the process on others."""

from __future__ import annotations

import re

from gotool.emu.arm64 import sve
from gotool.emu.cpu import ILLEGAL, MISALIGNED, Stop
from gotool.emu.sieve import Sieve
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.arm64.host import Arm64Host

    #: Takes the word's address and the word. Returns the next address, or why it cannot go on.
    Correction = Callable[[Arm64Host, int, int], Stop | int]

# The half-precision operations that exist, as U:a:opcode. unicorn aborts on the others.
_THREE_REGISTERS = frozenset(range(32)) - {0x05, 0x0B, 0x0C, 0x0D, 0x11, 0x19, 0x1B, 0x1F}
_TWO_REGISTERS = frozenset(bytes.fromhex("1a 1b 1c 1d 2c 2d 2e 3a 3b 3d 5a 5b 5c 5d 6c 6d 7a 7b 7d"))
_TWO_VECTORS = _TWO_REGISTERS | frozenset(bytes.fromhex("18 19 2f 38 39 58 59 6f 79 7f"))
_TWO_SCALARS = _TWO_REGISTERS | {0x3F}
_HALF_PRECISION_TOP_BYTE = rb"[\x0e\x2e\x4e\x6e\x5e\x7e]"
#: All the words that have a correction, and a few more.
SUSPECTS = Sieve.of_top_bytes(bytes.fromhex("0e 2e 4e 6e 5e 7e 38 78 b8 5f 1e 84 85 a4 a5 c4 c5"))


def correction_of(word: int) -> Correction | None:
    """What to do in place of a word, if unicorn must not simply run it."""
    if word & 0x3F20_EC00 == 0x3820_4000 and word >> 30 != 3:
        return _narrow_signed_extreme
    if word & 0xFFF0_FC00 == 0x5F10_FC00:
        return _half_to_fixed
    if word & 0xFFFF_FC00 == 0x1E7E_0000:
        return _javascript_convert
    if sve.may_not_fault(word):
        return _unsupported_sve
    return _refuse if _is_undefined_half_precision(word) else None


def hides_fatal_word(code: bytes) -> bool:
    """Whether a jump to a misaligned address could meet a word that aborts unicorn, as it does before any hook runs."""
    ends = (match.end() for match in re.finditer(_HALF_PRECISION_TOP_BYTE, code))
    return any(_is_undefined_half_precision(int.from_bytes(code[end - 4 : end], "little")) for end in ends if end % 4)


def _refuse(cpu: Arm64Host, pc: int, word: int) -> Stop:
    return Stop(ILLEGAL, pc)


def _unsupported_sve(cpu: Arm64Host, pc: int, word: int) -> Stop:
    return sve.refusal(cpu, pc)


def _half_to_fixed(cpu: Arm64Host, pc: int, word: int) -> int:
    """A scalar FCVTZS, whose 16-bit result unicorn extends to 32 bits."""
    cpu.execute(word)
    cpu.write(f"V{word & 31}", cpu.read(f"V{word & 31}") & 0xFFFF)
    return pc + 4


def _javascript_convert(cpu: Arm64Host, pc: int, word: int) -> int:
    """FJCVTZS, where unicorn calls a denormal that was flushed to zero exact."""
    source = cpu.read(f"F{word >> 5 & 31}")
    cpu.execute(word)
    if source and not source >> 52 & 0x7FF:
        cpu.write("NZCV", 0)
    return pc + 4


def _narrow_signed_extreme(cpu: Arm64Host, pc: int, word: int) -> Stop | int:
    """LDSMAX or LDSMIN of less than 64 bits, where unicorn forgets the signs."""
    size, source, base, result = 1 << (word >> 30), word >> 16 & 31, word >> 5 & 31, word & 31
    address = cpu.read("RSP" if base == 31 else f"R{base}")
    if address % size:
        return Stop(MISALIGNED, pc)
    old = cpu.memory.read(address, size)
    operands = (
        int.from_bytes(old, "little", signed=True),
        0 if source == 31 else signed(cpu.read(f"R{source}"), 8 * size),
    )
    chosen = min(operands) if word >> 12 & 1 else max(operands)
    cpu.memory.write(address, chosen.to_bytes(size, "little", signed=True))
    if result != 31:
        cpu.write(f"R{result}", int.from_bytes(old, "little"))
    return pc + 4


def _is_undefined_half_precision(word: int) -> bool:
    u_and_a = word >> 28 & 2 | word >> 23 & 1
    if word & 0x9F60_C400 == 0x0E40_0400:
        return u_and_a << 3 | word >> 11 & 7 not in _THREE_REGISTERS
    if word & 0x9F7E_0C00 == 0x0E78_0800:
        return u_and_a << 5 | word >> 12 & 31 not in _TWO_VECTORS
    return word & 0xDF7E_0C00 == 0x5E78_0800 and u_and_a << 5 | word >> 12 & 31 not in _TWO_SCALARS
