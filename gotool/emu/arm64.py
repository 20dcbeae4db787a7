"""The arm64 CPU."""

from __future__ import annotations

from struct import pack

from gotool.emu import cpu
from gotool.emu.cpu import Code, Cpu, Stop
from gotool.emu.engine import ARCH_ARM64, EXECUTE, READ, SET_CPU_MODEL, SET_PAGE_SIZE, Engine
from gotool.emu.memory import PAGE, PRIVATE_END

# unicorn's numbers for registers.
X = (*range(199, 228), 1, 2)
Q0, D0, SP, PC, NZCV, FPCR, FPSR = 104, 40, 4, 260, 3, 291, 292
_SYSTEM_REGISTER = 290

# Its numbers for exceptions.
UNDEFINED, SUPERVISOR_CALL, PREFETCH_ABORT, DATA_ABORT, BREAKPOINT = 1, 2, 3, 4, 7

_NEWEST_MODEL = 3
_SCALARS = {
    **{f"R{n}": number for n, number in enumerate(X)},
    "RSP": SP,
    "NZCV": NZCV,
    "FPCR": FPCR,
    "FPSR": FPSR,
    **{f"F{n}": D0 + n for n in range(32)},
}
_VECTORS = {f"V{n}": Q0 + n for n in range(32)}
_WIDTHS = {**dict.fromkeys(_SCALARS, 64), "NZCV": 32, "FPCR": 32, "FPSR": 32, **dict.fromkeys(_VECTORS, 128)}
_BRK, _ERET = pack("<I", 0xD420_0000), pack("<I", 0xD69F_03E0)
_BOOT = PRIVATE_END - PAGE

# What Linux lets a program do, as (op0, op1, CRn, CRm, op2) of a system register and its value.
_USER_MODE = (
    ((3, 0, 1, 0, 0), 1 << 26 | 1 << 15 | 1 << 14),  # SCTLR_EL1: cache maintenance, CTR_EL0 and DC ZVA
    ((3, 0, 1, 0, 2), 3 << 20),  # CPACR_EL1: floating point and vectors
    ((3, 0, 14, 1, 0), 2),  # CNTKCTL_EL1: the virtual counter
    ((3, 0, 4, 0, 0), 0),  # SPSR_EL1: return to EL0
    ((3, 0, 4, 0, 1), _BOOT + 4),  # ELR_EL1
)


class Arm64Host(Cpu):
    """A CPU whose engine is an arm64 one in user mode. It takes the last page of the private addresses."""

    def __init__(self) -> None:
        super().__init__(Engine(ARCH_ARM64, 0, {SET_CPU_MODEL: _NEWEST_MODEL, SET_PAGE_SIZE: PAGE}), PC)
        for (op0, op1, crn, crm, op2), value in _USER_MODE:
            self.engine.write_record(_SYSTEM_REGISTER, pack("5IQ", crn, crm, op0, op1, op2, value))
        boot = self.memory.map("the emulator", _BOOT, PAGE, READ | EXECUTE)
        boot.data[:4] = _ERET
        self.run_stub(_BOOT)
        self.memory.protect(boot, 0, 0, 0)


class Arm64(Arm64Host):
    registers = _WIDTHS
    aliases = frozenset(f"F{n}" for n in range(32))

    def install(self, code: Code) -> range:
        return cpu.map_native_code(self.memory, code, dict.fromkeys(code.stops, _BRK))

    def read(self, register: str) -> int:
        if register in _SCALARS:
            return self.engine.read(_SCALARS[register])
        return self.engine.read_wide(_VECTORS[register])

    def write(self, register: str, value: int) -> None:
        if register in _SCALARS:
            self.engine.write(_SCALARS[register], value)
        else:
            self.engine.write_wide(_VECTORS[register], value)

    def interrupted(self, number: int, host_pc: int) -> Stop | int:
        if number == BREAKPOINT:
            return Stop(cpu.REACHED if host_pc in self.code.stops else cpu.TRAP, host_pc)
        if number == SUPERVISOR_CALL:
            return Stop(cpu.SYSTEM_CALL, host_pc - 4)
        if number == DATA_ABORT:
            return Stop(cpu.MISALIGNED, host_pc)
        return Stop(cpu.ILLEGAL, host_pc)
