"""The arm64 CPU: unicorn's, with what it leaves out of a Linux program's view."""

from __future__ import annotations

from struct import pack, unpack

from gotool.emu import cpu
from gotool.emu.arm64 import alignment, corrections, system
from gotool.emu.arm64.host import BREAKPOINT, D0, DATA_ABORT, FPCR, FPSR, NZCV, Q0, SP, SUPERVISOR_CALL, Arm64Host, X
from gotool.emu.cpu import Code, Stop
from gotool.emu.engine import HOOK_CODE, HOOK_NEW_BLOCK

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
_BRK = pack("<I", 0xD420_0000)
_MOST_HOOKS = 200  # unicorn searches its hooks one by one; beyond this, one hook sees every instruction
_WATCH_STACK = "watch the stack pointer"


class Arm64(Arm64Host):
    registers = _WIDTHS
    aliases = frozenset(f"F{n}" for n in range(32))

    def __init__(self) -> None:
        super().__init__()
        self._words: tuple[int, ...] = ()
        self._system = system.Registers()
        self._watches_stack = False
        self.engine.hook(HOOK_NEW_BLOCK, self._check_block)

    def install(self, code: Code) -> range:
        self._words = unpack(f"<{len(code.data) // 4}I", code.data)
        sites = [code.start + 4 * index for index in alignment.sites(self._words)]
        for first, last in zip(sites, sites, strict=True) if len(sites) <= _MOST_HOOKS else [(sites[0], sites[-1])]:
            self.engine.hook(HOOK_CODE, self._check_alignment, first, last)
        wrong = set(filter(corrections.correction_of, set(self._words)))
        corrected = [code.start + 4 * index for index, word in enumerate(self._words) if word in wrong] if wrong else []
        patched = cpu.patch(code, dict.fromkeys([*corrected, *code.stops], _BRK))
        if corrections.hides_fatal_word(patched):  # only then is it worth a hook on every return
            for index, word in enumerate(self._words):
                if alignment.jump_register(word) is not None:
                    self.engine.hook(HOOK_CODE, self._check_jump, code.start + 4 * index, code.start + 4 * index)
        return cpu.map_native_code(self.memory, code, patched)

    def read(self, register: str) -> int:
        if register in _SCALARS:
            return self.engine.read(_SCALARS[register])
        return self.engine.read_wide(_VECTORS[register])

    def write(self, register: str, value: int) -> None:
        if register not in _SCALARS:
            self.engine.write_wide(_VECTORS[register], value)
            return
        self.engine.write(_SCALARS[register], value)
        if register == "RSP" and value % 16 and self._words:
            self._watch_stack()

    def restore(self, saved: object) -> None:
        super().restore(saved)
        self._system.data_independent_timing = 0

    def run(self, pc: int) -> Stop:
        stop = super().run(pc)
        if stop.pc % 4:  # so that the next such jump is seen too
            self.engine.forget_code(self.code.start, self.code.start + len(self.code.data))
        if stop.reason != _WATCH_STACK:
            return stop
        self._watch_stack()
        return super().run(stop.pc)

    def interrupted(self, number: int, host_pc: int) -> Stop | int:
        if number == BREAKPOINT:
            if host_pc in self.code.stops:
                return Stop(cpu.REACHED, host_pc)
            word = self._word_at(host_pc)
            correction = corrections.correction_of(word)
            return correction(self, host_pc, word) if correction else Stop(cpu.TRAP, host_pc)
        if number == SUPERVISOR_CALL:
            return Stop(cpu.SYSTEM_CALL, host_pc - 4)
        if number == DATA_ABORT:
            return Stop(cpu.MISALIGNED, host_pc)
        return self._system.emulate(self, host_pc, self._word_at(host_pc))

    def _word_at(self, pc: int) -> int:
        index = (pc - self.code.start) // 4
        return self._words[index] if 0 <= index < len(self._words) else 0

    def _watch_stack(self) -> None:
        """From now on look at every instruction. That is slow, but the stack pointer has been seen misaligned."""
        if not self._watches_stack:
            self._watches_stack = True
            start, end = self.code.start, self.code.start + len(self.code.data)
            self.engine.hook(HOOK_CODE, self._check_alignment, start, end)
            self.engine.forget_code(start, end)

    def _check_block(self, _engine: int, block: list[int], _before: int, _user: int) -> None:
        if block[0] % 4:
            self.halt(Stop(cpu.BAD_JUMP, block[0]))

    def _check_jump(self, _engine: int, pc: int, _size: int, _user: int) -> None:
        register = alignment.jump_register(self._word_at(pc))
        if register is not None and (target := self.engine.read(X[register])) % 4 and pc not in self.code.stops:
            self._on_code(0, pc, 4, 0)  # an observer's hook comes after this one, and would miss the jump
            self.halt(Stop(cpu.BAD_JUMP, target))

    def _check_alignment(self, _engine: int, pc: int, _size: int, _user: int) -> None:
        if pc in self.code.stops:
            return
        word = self._word_at(pc)
        if self.engine.read(SP) % 16:
            if not self._watches_stack:
                self.halt(Stop(_WATCH_STACK, pc))
            elif alignment.accesses_stack(word):
                self.halt(Stop(cpu.MISALIGNED, pc, "the stack pointer is not a multiple of 16"))
        if ordered := alignment.ordered_access(word):
            base, offset, size = ordered
            if (self.engine.read(SP if base == 31 else X[base]) + offset) % size:
                self.halt(Stop(cpu.MISALIGNED, pc, f"the address is not a multiple of {size}"))
