"""unicorn's POWER CPU, set up as Linux would set it up for a program."""

from __future__ import annotations

from struct import pack, unpack

from gotool.emu import cpu
from gotool.emu.cpu import Code, Cpu, Stop
from gotool.emu.engine import ARCH_PPC, EXECUTE, MODE_BIG_ENDIAN, MODE_PPC64, READ, WRITE, Engine
from gotool.emu.memory import HIDDEN_START, PAGE, PRIVATE_START
from gotool.emu.ppc64 import corrections

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Literal

# unicorn's numbers for registers and exceptions.
_PC, _R0, _F0, _LR, _CTR, _MSR, _FPSCR, _CR = 1, 2, 42, 74, 76, 77, 78, 79
_ALIGNMENT, _TRAP, _SYSTEM_CALL = 5, 6, 8

_USER_MODE = 1 << 63 | 1 << 25 | 1 << 23 | 1 << 14 | 1 << 13  # 64-bit, VMX, VSX, unprivileged, floating point
_LITTLE_ENDIAN = 1

_DIRECT = {
    **{f"R{n}": _R0 + n for n in range(32)},
    "LR": _LR,
    "CTR": _CTR,
    "CR": _CR,
    "FPSCR": _FPSCR,
    **{f"F{n}": _F0 + n for n in range(32)},
}
_VECTORS = {**{f"VS{n}": n for n in range(64)}, **{f"V{n}": 32 + n for n in range(32)}}
_WIDTHS = {
    **dict.fromkeys(_DIRECT, 64),
    **dict.fromkeys(("CR", "FPSCR", "XER", "VSCR"), 32),
    **dict.fromkeys(_VECTORS, 128),
}

# unicorn has no access to the other registers, so stubs move them through R3, or the memory that it points to.
_STUBS, _SCRATCH = PRIVATE_START, HIDDEN_START
_COPIES = _STUBS + PAGE  # of the instructions that are trapped, for a correction to start from
_R3 = _R0 + 3
_MFXER_R3, _MTXER_R3, _MFVSCR_V0, _MTVSCR_V0 = 0x7C6102A6, 0x7C6103A6, 0x10000604, 0x10000644
_LXV_R3, _STXV_R3 = 0xF4030001, 0xF4030005


class Ppc64(Cpu):
    registers = _WIDTHS
    aliases = frozenset(name for n in range(32) for name in (f"F{n}", f"VS{32 + n}"))
    exception_lag = 4

    def __init__(self, byte_order: Literal["little", "big"]) -> None:
        # The little-endian mode of unicorn does not open; the MSR selects the byte order instead.
        super().__init__(Engine(ARCH_PPC, MODE_PPC64 | MODE_BIG_ENDIAN), _PC)
        self.byte_order = byte_order
        self._order = "<" if byte_order == "little" else ">"
        self._words: tuple[int, ...] = ()
        self._corrected: set[int] = set()
        self._scratch = self.memory.map("the emulator", _SCRATCH, PAGE, READ | WRITE)
        self._stub_addresses: dict[int, int] = {}
        moves = [_vector_move(opcode, n) for opcode in (_LXV_R3, _STXV_R3) for n in range(64)]
        self._add_stubs(_STUBS, [*moves, _MFXER_R3, _MTXER_R3, _MFVSCR_V0, _MTVSCR_V0])
        self.engine.write(_MSR, _USER_MODE | (_LITTLE_ENDIAN if byte_order == "little" else 0))

    def _add_stubs(self, start: int, words: Collection[int]) -> None:
        stubs = self.memory.map("the emulator", start, 8 * len(words), EXECUTE)
        for index, word in enumerate(words):
            stubs.data.write(pack(f"{self._order}2I", word, corrections.TRAP))
            self._stub_addresses[word] = start + 8 * index

    def is_trapped(self, pc: int) -> bool:
        return pc in self._corrected

    def run_trapped(self, word: int) -> None:
        """Run a trapped instruction as unicorn would have. It must not branch or fault."""
        self.run_stub(self._stub_addresses[word])

    def install(self, code: Code) -> range:
        self._words = unpack(f"{self._order}{len(code.data) // 4}I", code.data)
        starts = [(function.start - code.start) // 4 for function in code.functions]
        changes = {code.start + 4 * index: word for index, word in corrections.find(self._words, starts).items()}
        self._corrected = {pc for pc, word in changes.items() if word == corrections.TRAP}
        if trapped := {self._words[(pc - code.start) // 4] for pc in self._corrected}:
            self._add_stubs(_COPIES, trapped)
        changes |= dict.fromkeys(code.stops, corrections.TRAP)
        patches = {pc: word.to_bytes(4, self.byte_order) for pc, word in changes.items()}
        return cpu.map_native_code(self.memory, code, cpu.patch(code, patches))

    def read(self, register: str) -> int:
        if register in _DIRECT:
            return self.engine.read(_DIRECT[register])
        if register == "XER":
            return self._execute(_MFXER_R3, 0)
        if register == "VSCR":
            kept = self.read("V0")
            self._execute(_MFVSCR_V0, 0)
            value = self.read("V0")
            self.write("V0", kept)
            return value
        self._execute(_vector_move(_STXV_R3, _VECTORS[register]), _SCRATCH)
        return int.from_bytes(self._scratch.data[:16], self.byte_order)

    def write(self, register: str, value: int) -> None:
        if register in _DIRECT:
            self.engine.write(_DIRECT[register], value)
        elif register == "XER":
            self._execute(_MTXER_R3, value)
        elif register == "VSCR":
            kept = self.read("V0")
            self.write("V0", value)
            self._execute(_MTVSCR_V0, 0)
            self.write("V0", kept)
        else:
            self._scratch.data[:16] = value.to_bytes(16, self.byte_order)
            self._execute(_vector_move(_LXV_R3, _VECTORS[register]), _SCRATCH)

    def _execute(self, word: int, r3: int) -> int:
        """Run one instruction on a borrowed R3, and return what it left there."""
        engine = self.engine
        kept = engine.read(_R3)
        engine.write(_R3, r3)
        self.run_stub(self._stub_addresses[word])
        result = engine.read(_R3)
        engine.write(_R3, kept)
        return result

    def interrupted(self, number: int, host_pc: int) -> Stop | int:
        pc = host_pc - self.exception_lag
        if pc in self.code.stops:
            return Stop(cpu.REACHED, pc)
        index = (pc - self.code.start) // 4
        if not 0 <= index < len(self._words):
            return Stop(cpu.BAD_JUMP, pc)
        if pc not in self._corrected:
            if number == _TRAP:  # which a privileged instruction raises too
                return Stop(cpu.TRAP if _is_trap(self._words[index]) else cpu.ILLEGAL, pc)
            if number == _SYSTEM_CALL:
                return Stop(cpu.SYSTEM_CALL, pc)
            if number == _ALIGNMENT:
                return Stop(cpu.MISALIGNED, pc)
        return corrections.emulate(self, pc, self._words[index : index + 2])


def _is_trap(word: int) -> bool:
    return word >> 26 in (2, 3) or word & 0xFC00077E == 0x7C000008


def _vector_move(opcode: int, register: int) -> int:
    return opcode | (register & 31) << 21 | (register >> 5) << 3
