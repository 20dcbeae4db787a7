"""unicorn's POWER CPU, set up as Linux would set it up for a program."""

from __future__ import annotations

from struct import pack

from gotool.emu.cpu import Cpu
from gotool.emu.engine import ARCH_PPC, EXECUTE, MODE_BIG_ENDIAN, MODE_PPC64, READ, WRITE, Engine
from gotool.emu.memory import HIDDEN_START, PAGE, PRIVATE_START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

# unicorn's numbers for registers.
_PC, _R0, _F0, _LR, _CTR, _MSR, _FPSCR, _CR = 1, 2, 42, 74, 76, 77, 78, 79

TRAP = 0x7FE00008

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
_STUB_BYTES = 8 << 20  # at eight bytes each, enough for every word of a large program that needs one
_R3 = _R0 + 3
_MFXER_R3, _MTXER_R3, _MFVSCR_V0, _MTVSCR_V0 = 0x7C6102A6, 0x7C6103A6, 0x10000604, 0x10000644
_LXV_R3, _STXV_R3 = 0xF4030001, 0xF4030005
# VSCR goes through V0, which is kept meanwhile in the next 16 bytes.
_LOAD_V0, _STORE_V0 = _LXV_R3 | 8, _STXV_R3 | 8
_READ_VSCR = (_STORE_V0 | 16, _MFVSCR_V0, _STORE_V0, _LOAD_V0 | 16)
_WRITE_VSCR = (_STORE_V0 | 16, _LOAD_V0, _MTVSCR_V0, _LOAD_V0 | 16)


class Ppc64Host(Cpu):
    """The registers of a POWER CPU, and a way to run one instruction on them."""

    registers = _WIDTHS
    aliases = frozenset(name for n in range(32) for name in (f"F{n}", f"VS{32 + n}"))
    exception_lag = 4

    def __init__(self, byte_order: Literal["little", "big"]) -> None:
        # The little-endian mode of unicorn does not open; the MSR selects the byte order instead.
        super().__init__(Engine(ARCH_PPC, MODE_PPC64 | MODE_BIG_ENDIAN), _PC)
        self.byte_order = byte_order
        self.order = "<" if byte_order == "little" else ">"  #: the same, as `struct` spells it
        self._scratch = self.memory.map("the emulator", _SCRATCH, PAGE, READ | WRITE)
        self._stubs = self.memory.map("the emulator", _STUBS, _STUB_BYTES, EXECUTE).data
        self._stub_addresses: dict[tuple[int, ...], int] = {}
        self.engine.write(_MSR, _USER_MODE | (_LITTLE_ENDIAN if byte_order == "little" else 0))

    def execute(self, *words: int) -> None:
        """Run instructions as unicorn would. They must not branch or fault."""
        if words not in self._stub_addresses:
            self._stub_addresses[words] = _STUBS + self._stubs.tell()
            self._stubs.write(pack(f"{self.order}{len(words) + 1}I", *words, TRAP))
        self.run_stub(self._stub_addresses[words])

    def read(self, register: str) -> int:
        if register in _DIRECT:
            return self.engine.read(_DIRECT[register])
        if register == "XER":
            return self._execute_on_r3(0, _MFXER_R3)
        self._execute_on_r3(_SCRATCH, *_READ_VSCR if register == "VSCR" else [_vector_move(_STXV_R3, register)])
        return int.from_bytes(self._scratch.data[:16], self.byte_order)

    def write(self, register: str, value: int) -> None:
        if register in _DIRECT:
            self.engine.write(_DIRECT[register], value)
        elif register == "XER":
            self._execute_on_r3(value, _MTXER_R3)
        else:
            self._scratch.data[:16] = value.to_bytes(16, self.byte_order)
            self._execute_on_r3(_SCRATCH, *_WRITE_VSCR if register == "VSCR" else [_vector_move(_LXV_R3, register)])

    def _execute_on_r3(self, r3: int, *words: int) -> int:
        """Run instructions on a borrowed R3, and return what they left there."""
        engine = self.engine
        kept = engine.read(_R3)
        engine.write(_R3, r3)
        self.execute(*words)
        result = engine.read(_R3)
        engine.write(_R3, kept)
        return result


def _vector_move(opcode: int, register: str) -> int:
    number = _VECTORS[register]
    return opcode | (number & 31) << 21 | (number >> 5) << 3
