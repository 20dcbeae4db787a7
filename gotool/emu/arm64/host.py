"""unicorn's arm64 engine, set up as Linux would set it up for a program."""

from __future__ import annotations

from ctypes import create_string_buffer
from struct import pack, unpack

from gotool.emu.cpu import Cpu
from gotool.emu.engine import ARCH_ARM64, EXECUTE, SET_CPU_MODEL, SET_PAGE_SIZE, Engine
from gotool.emu.memory import PAGE, PRIVATE_END

# unicorn's numbers for registers.
X = (*range(199, 228), 1, 2)
Q0, D0, SP, PC, NZCV, FPCR, FPSR = 104, 40, 4, 260, 3, 291, 292
_SYSTEM_REGISTER = 290

# Its numbers for exceptions.
UNDEFINED, SUPERVISOR_CALL, PREFETCH_ABORT, DATA_ABORT, BREAKPOINT = 1, 2, 3, 4, 7

_NEWEST_MODEL = 3
_ERET = 0xD69F_03E0
_STUB = PRIVATE_END - PAGE

# What Linux lets a program do, as (op0, op1, CRn, CRm, op2) of a system register and its value.
_USER_MODE = (
    ((3, 0, 1, 0, 0), 1 << 26 | 1 << 15 | 1 << 14),  # SCTLR_EL1: cache maintenance, CTR_EL0 and DC ZVA
    ((3, 0, 1, 0, 2), 3 << 20),  # CPACR_EL1: floating point and vectors
    ((3, 0, 4, 0, 0), 0),  # SPSR_EL1: return to EL0
    ((3, 0, 4, 0, 1), _STUB + 4),  # ELR_EL1
)


def _system_record(register: tuple[int, ...], value: int) -> bytes:
    op0, op1, crn, crm, op2 = register
    return pack("5IQ", crn, crm, op0, op1, op2, value)


class Arm64Host(Cpu):
    """A CPU whose engine is an arm64 one in user mode. It takes the last page of the private addresses."""

    def __init__(self) -> None:
        super().__init__(Engine(ARCH_ARM64, 0, {SET_CPU_MODEL: _NEWEST_MODEL, SET_PAGE_SIZE: PAGE}), PC)
        for register, value in _USER_MODE:
            self.write_system(register, value)
        self._stub = self.memory.map("the emulator", _STUB, PAGE, EXECUTE)
        self.execute(_ERET)

    def write_system(self, register: tuple[int, ...], value: int) -> None:
        """Set a system register, given as (op0, op1, CRn, CRm, op2), as the kernel would."""
        self.engine.write_record(_SYSTEM_REGISTER, _system_record(register, value))

    def read_system(self, register: tuple[int, ...]) -> int:
        record = create_string_buffer(_system_record(register, 0), 32)
        self.engine.read_record(_SYSTEM_REGISTER, record)
        return int(unpack("5IQ", record.raw)[-1])

    def execute(self, word: int) -> None:
        """Run one instruction that touches only registers. The undefined word after it ends the run."""
        self._stub.data[:4] = pack("<I", word)
        self.engine.forget_code(_STUB, _STUB + 8)
        self.run_stub(_STUB)
