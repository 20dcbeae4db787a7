"""The loong64 CPU: an arm64 one that runs translated code."""

from __future__ import annotations

from gotool.emu import cpu
from gotool.emu.arm64 import host as arm64
from gotool.emu.cpu import Stop
from gotool.emu.engine import READ, WRITE
from gotool.emu.loong64 import causes, store
from gotool.emu.loong64.kept import KeptLayout
from gotool.emu.loong64.registers import (
    CLOCK,
    CONDITIONS,
    FCSR,
    FCSR_BITS,
    FCSR_CONTROLS,
    FILE_SIZE,
    RESERVATION,
    Registers,
)
from gotool.emu.loong64.translator import Translator
from gotool.emu.memory import HIDDEN_START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

_VECTOR_SIZES = {"F": 8, "V": 16, "X": 32}
_TICK = 10  # nanoseconds
_STOPS = {
    causes.MISALIGNED: (cpu.MISALIGNED, ""),
    causes.OUT_OF_BOUNDS: (cpu.TRAP, "the address failed its bounds check"),
    causes.RESERVED: (cpu.ILLEGAL, "the manual does not allow these operands"),
}


class Loong64(arm64.Arm64Host):
    """Keeping FCSR's flags is slow. So unless strict code names that register, they are kept only from when it is read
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
        self._kept_layout: KeptLayout | None = None
        self.engine.write(arm64.SP, HIDDEN_START)

    def set_features(self, present: Collection[str], absent: Collection[str]) -> None:
        self.guest.missing_features = frozenset(absent)

    def read_cache(self, name: str) -> None:
        store.load()
        self._kept_layout = KeptLayout(name)

    def use_cache(self) -> None:
        if self._kept_layout:
            self._kept_layout.give_to(self._translator, self.code)

    def save_cache(self) -> None:
        store.save()
        if self._kept_layout:
            self._kept_layout.save(self._translator)

    def prepare(self) -> range:
        self._translator = Translator(self.memory, self.engine, self.code)
        return self._translator.host_code

    def install(self, addresses: range, strict: bool) -> None:
        self._translator.replace(addresses, strict)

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
        self.guest.store(RESERVATION, 8, 0)
        self._translator.keep_fcsr(self._is_observed or self._has_controls())

    def restore_all_but(self, saved: object, kept: Collection[str]) -> None:
        fcsr = self.guest.load(FCSR, 4)  # which must not count as a use of it
        super().restore_all_but(saved, [name for name in kept if name != "FCSR0"])
        if "FCSR0" in kept:
            self.guest.store(FCSR, 4, fcsr)
            self._translator.keep_fcsr(self._is_observed or self._has_controls())

    def _has_controls(self) -> bool:
        """Whether FCSR asks for more than quick floating point does: for a trap, or another way of rounding."""
        return bool(self.guest.load(FCSR, 4) & FCSR_CONTROLS)

    def observe(self, observer: Callable[[int], object] | None) -> None:
        self._is_observed = observer is not None
        if self._is_observed:
            self._translator.keep_fcsr(True)
        super().observe(observer)

    def host_address(self, pc: int) -> int | None:
        return self._translator.host_address(pc)

    def guest_address(self, host_pc: int) -> int | None:
        return self._translator.guest_address(host_pc)

    def guest_addresses(self, host_code: range) -> Iterable[int]:
        return self._translator.guest_addresses(host_code)

    def host_stretches(self, addresses: range) -> list[range]:
        return self._translator.host_stretches(addresses)

    def _forget_blocks_of(self, addresses: range) -> None:
        self._translator.forget_blocks_of(addresses)

    def _forget_host_code(self) -> None:
        self._translator.forget_host_code()

    def interrupted(self, number: int, host_pc: int) -> Stop | int:
        assert number == arm64.SUPERVISOR_CALL
        cause = self._translator.cause_at(host_pc - 4)
        if cause == causes.JUMP:
            return self.engine.read(arm64.X[causes.JUMP_TARGET])
        if cause == causes.LINK:
            return self._translator.link(host_pc - 4)
        pc = self.guest_address(host_pc - 4)
        assert pc is not None
        if cause == causes.STOP:
            return Stop(cpu.REACHED, pc)
        if cause == causes.SYSTEM_CALL:
            return Stop(cpu.SYSTEM_CALL, pc)
        if cause == causes.INTERPRET:
            return self._interpret(pc)
        reason, detail = _STOPS[cause]
        return Stop(reason, pc, detail)

    def is_system_call(self, number: int) -> bool:
        is_trap = number == arm64.SUPERVISOR_CALL
        return is_trap and self._translator.cause_at(self.engine.read(arm64.PC) - 4) == causes.SYSTEM_CALL

    def _interpret(self, pc: int) -> Stop | int:
        from gotool.emu.loong64 import interpreter
        from gotool.emu.loong64.instruction import decode

        self.blocks += cpu.EMULATED_BLOCKS
        instruction = decode(self.code.word(pc, "little"))
        if instruction is None:
            return Stop(cpu.ILLEGAL, pc)
        if self.now and instruction.stem.startswith("rdtime"):
            self.guest.store(CLOCK, 8, max(self.guest.load(CLOCK, 8), self.now() // _TICK))
        try:
            interpreter.execute(self.guest, instruction)
        except interpreter.Refusal as refusal:
            reason, detail = refusal.args
            return Stop(reason, pc, detail)
        if self._has_controls():
            self._translator.keep_fcsr(True)
        return pc + 4
