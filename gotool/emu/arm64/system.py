"""System registers that a Linux program can use and unicorn lacks, or must not answer for: DIT, the counter and the
feature registers.
"""

from __future__ import annotations

from time import monotonic_ns

from gotool.emu.cpu import ILLEGAL, UNSUPPORTED, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gotool.emu.cpu import Cpu

# Registers by op0:op1:CRn:CRm:op2.
_DIT, _MIDR, _MPIDR, _PFR0, _ISAR0, _ISAR1 = 0xDA15, 0xC000, 0xC005, 0xC020, 0xC030, 0xC031
_IDENTIFICATION = (_MIDR, _MPIDR, 0xC006, *range(0xC010, 0xC040))  # the kernel answers for these
_NOT_EMULATED = (0xDA16, 0xDA17, 0xD920, 0xD921)  # SSBS, TCO, RNDR and RNDRRS
_DIT_BIT = 24
_CNTFRQ, _CNTVCT, _TICK = 0xDF00, 0xDF02, 16  # The counter's tick is in nanoseconds.

#: The register, the place of the field in it, and the value that a feature gives that field; later ones win.
_FIELDS = {
    "aes": (_ISAR0, 4, 2),
    "sha1": (_ISAR0, 8, 1),
    "sha2": (_ISAR0, 12, 1),
    "sha512": (_ISAR0, 12, 2),
    "crc": (_ISAR0, 16, 1),
    "lse": (_ISAR0, 20, 2),
    "rdm": (_ISAR0, 28, 1),
    "sha3": (_ISAR0, 32, 1),
    "sm3": (_ISAR0, 36, 1),
    "sm4": (_ISAR0, 40, 1),
    "dotprod": (_ISAR0, 44, 1),
    "fhm": (_ISAR0, 48, 1),
    "flagm": (_ISAR0, 52, 1),
    "jscvt": (_ISAR1, 12, 1),
    "fcma": (_ISAR1, 16, 1),
    "rcpc": (_ISAR1, 20, 1),
    "rcpc2": (_ISAR1, 20, 2),
    "frintts": (_ISAR1, 32, 1),
    "fp16": (_PFR0, 16, 0x11),
    "sve": (_PFR0, 32, 1),
    "dit": (_PFR0, 48, 1),
}
_BASELINE = {_MIDR: 0x000F_0000, _MPIDR: 0x8000_0000, _PFR0: 0x11}  # no known maker's; one core; 64-bit only


class Registers:
    def __init__(self) -> None:
        self.data_independent_timing = 0  #: it is kept, but changes nothing here

    def emulate(self, cpu: Cpu, pc: int, word: int) -> Stop | int:
        """An instruction that unicorn refused. Returns the next address, if it is one of ours."""
        is_read, is_write = word >> 20 == 0xD53, word >> 20 == 0xD51
        number, operand = word >> 5 & 0xFFFF, word & 31
        has_dit = "dit" in cpu.features
        if word & ~0xF00 == 0xD503_405F and has_dit:  # MSR $n, DIT
            self.data_independent_timing = word >> 8 & 1
        elif is_write and number == _DIT and has_dit:
            self.data_independent_timing = cpu.read(f"R{operand}") >> _DIT_BIT & 1 if operand != 31 else 0
        elif is_read and (number in _IDENTIFICATION or (number == _DIT and has_dit)):
            value = self.data_independent_timing << _DIT_BIT if number == _DIT else _identify(number, cpu.features)
            if operand != 31:
                cpu.write(f"R{operand}", value)
        elif is_read and number in (_CNTFRQ, _CNTVCT):
            if operand != 31:
                cpu.write(f"R{operand}", (10**9 if number == _CNTFRQ else (cpu.now or monotonic_ns)()) // _TICK)
        else:
            return Stop(UNSUPPORTED if (is_read or is_write) and number in _NOT_EMULATED else ILLEGAL, pc)
        return pc + 4


def _identify(number: int, features: Collection[str]) -> int:
    fields = {
        at: value for feature, (register, at, value) in _FIELDS.items() if register == number and feature in features
    }
    return _BASELINE.get(number, 0) | sum(value << at for at, value in fields.items())
