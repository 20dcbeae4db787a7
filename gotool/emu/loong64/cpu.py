"""The loong64 CPU: an arm64 one that runs translated code."""

from __future__ import annotations

from gotool.emu import cpu
from gotool.emu.arm64 import host as arm64
from gotool.emu.cpu import Code, Stop
from gotool.emu.engine import READ, WRITE
from gotool.emu.loong64 import emitter
from gotool.emu.loong64.registers import CONDITIONS, FCSR, FCSR_BITS, FILE_SIZE, Registers
from gotool.emu.loong64.translator import JUMP_TARGET, Translator
from gotool.emu.memory import HIDDEN_START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

_VECTOR_SIZES = {"F": 8, "V": 16, "X": 32}
_STOPS = {
    emitter.MISALIGNED: (cpu.MISALIGNED, ""),
    emitter.OUT_OF_BOUNDS: (cpu.TRAP, "the address failed its bounds check"),
    emitter.RESERVED: (cpu.ILLEGAL, "the manual does not allow these operands"),
}


class Loong64(arm64.Arm64Host):
    """Keeping FCSR's flags is slow. So unless the program names that register, they are kept only from when it is read
    or written, or the CPU is observed, until the next `restore`.
    """

    registers = {  # noqa: RUF012
        **{f"R{n}": 64 for n in range(32)},
        **{f"FCC{n}": 1 for n in range(8)},
        "FCSR0": 32,
        **{f"{bank}{n}": 8 * size for bank, size in _VECTOR_SIZES.items() for n in range(32)},
    }
    aliases = frozenset(f"{bank}{n}" for bank in "FV" for n in range(32))

    def __init__(self) -> None:
        super().__init__()
        file = self.memory.map("the emulator", HIDDEN_START, FILE_SIZE, READ | WRITE)
        self.guest = Registers(self.engine, file.data)
        self._is_observed = False
        self.engine.write(arm64.SP, HIDDEN_START)

    def set_features(self, present: Collection[str], absent: Collection[str]) -> None:
        self.guest.missing_features = frozenset(absent)

    def install(self, code: Code) -> range:
        self.memory.map("the code", code.start, len(code.data), READ).data.write(code.data)
        self._translator = Translator(self.memory, code)
        return self._translator.host_code

    def read(self, register: str) -> int:
        if register[0] == "R":
            return self.guest.integer(int(register[1:]))
        if register == "FCSR0":
            self._translator.keep_fcsr(True)
            return self.guest.load(FCSR, 4)
        if register.startswith("FCC"):
            return self.guest.load(CONDITIONS + int(register[3:]), 1)
        return self.guest.vector(int(register[1:])) % (1 << self.registers[register])

    def write(self, register: str, value: int) -> None:
        if register[0] == "R":
            self.guest.set_integer(int(register[1:]), value)
        elif register == "FCSR0":
            self.guest.store(FCSR, 4, value & FCSR_BITS)
            self._translator.keep_fcsr(True)
        elif register.startswith("FCC"):
            self.guest.store(CONDITIONS + int(register[3:]), 1, value)
        else:
            self.guest.set_vector(int(register[1:]), _VECTOR_SIZES[register[0]], value)

    def save(self) -> object:
        return self.engine.save(), self.guest.file[:FILE_SIZE]

    def restore(self, saved: object) -> None:
        assert isinstance(saved, tuple)
        self.engine.restore(saved[0])
        self.guest.file[:FILE_SIZE] = saved[1]
        self._translator.keep_fcsr(self._is_observed)

    def observe(self, observer: Callable[[int], object] | None) -> None:
        self._is_observed = observer is not None
        if self._is_observed:
            self._translator.keep_fcsr(True)
        super().observe(observer)

    def host_address(self, pc: int) -> int | None:
        return self._translator.host_address(pc)

    def guest_address(self, host_pc: int) -> int | None:
        return self._translator.guest_address(host_pc)

    def interrupted(self, number: int, host_pc: int) -> Stop | int:
        pc = self.guest_address(host_pc - 4)
        assert number == arm64.SUPERVISOR_CALL and pc is not None
        if pc in self.code.stops:
            return Stop(cpu.REACHED, pc)
        cause = self._translator.cause_at(host_pc - 4)
        if cause == emitter.JUMP:
            return self.engine.read(arm64.X[JUMP_TARGET])
        if cause == emitter.INTERPRET:
            return self._interpret(pc)
        reason, detail = _STOPS[cause]
        return Stop(reason, pc, detail)

    def _interpret(self, pc: int) -> Stop | int:
        from gotool.emu.loong64 import interpreter

        instruction = self._translator.instruction_at(pc)
        if instruction is None:
            return Stop(cpu.ILLEGAL, pc)
        try:
            interpreter.execute(self.guest, instruction)
        except interpreter.Refusal as refusal:
            reason, detail = refusal.args
            return Stop(reason, pc, detail)
        return pc + 4
