"""Builds the host code of one guest instruction, and hides where the guest's registers live.

A rule asks for its sources, computes in temporaries, and writes its target last, since the target may be a source too.
Host integer registers are handled as operands, and host vector registers as numbers.
"""

from __future__ import annotations

from gotool.emu.loong64 import host
from gotool.emu.loong64.host import RSP, ZR, F, R, at, constant, element, whole
from gotool.emu.loong64.registers import (
    CONDITIONS,
    HOST_INTEGER,
    INTEGER_TEMPORARIES,
    VECTOR_TEMPORARIES,
    integer_slot,
    is_in_host,
    lane_slot,
)
from gotool.obj.addr import VECTOR, signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.loong64.instruction import Instruction
    from gotool.obj.addr import Addr

    Rule = Callable[["Emitter", Instruction], None]


class Emitter:
    __slots__ = ("_instructions", "_integers_used", "_vectors_used", "_write_back")

    def __init__(self) -> None:
        self._instructions: list[tuple[str, tuple[Addr, ...]]] = []
        self._integers_used = self._vectors_used = 0
        self._write_back: tuple[Addr, Addr] | None = None

    def emit(self, mnemonic: str, *operands: Addr) -> None:
        self._instructions.append((mnemonic, operands))

    @property
    def size(self) -> int:
        """The bytes emitted so far."""
        return 4 * len(self._instructions)

    def finish(self) -> bytes:
        if self._write_back:
            self.emit("MOVD", *self._write_back)
        code = b"".join([host.encode(*instruction) for instruction in self._instructions or [("NOOP", ())]])
        assert len(code) >= 4 * len(self._instructions), self._instructions
        return code

    def trap(self, cause: int) -> None:
        self.emit("SVC", constant(cause))

    def trap_unless(self, condition: str, cause: int) -> None:
        self.emit("B" + condition, host.branch(8))
        self.trap(cause)

    # Temporaries are handed out in order, and taken back by returning to a mark.

    def temporary(self) -> Addr:
        self._integers_used += 1
        return R[INTEGER_TEMPORARIES[self._integers_used - 1]]

    def vector_temporary(self) -> int:
        self._vectors_used += 1
        return VECTOR_TEMPORARIES[self._vectors_used - 1]

    def mark(self) -> tuple[int, int]:
        return self._integers_used, self._vectors_used

    def release(self, mark: tuple[int, int]) -> None:
        self._integers_used, self._vectors_used = mark

    def release_integers(self) -> None:
        self._integers_used = 0

    def compute(self, mnemonic: str, *sources: Addr) -> Addr:
        """Emit an instruction whose result goes to a new temporary."""
        result = self.temporary()
        self.emit(mnemonic, *sources, result)
        return result

    def load_constant(self, value: int, register: Addr) -> Addr:
        parts = [part for shift in range(0, 64, 16) if (part := value & 0xFFFF << shift)]
        if not parts:
            self.emit("MOVD", ZR, register)
        for index, part in enumerate(parts):
            self.emit("MOVK" if index else "MOVZ", constant(part), register)
        return register

    def emit_constant(self, mnemonic: str, value: int, *operands: Addr) -> None:
        """Emit an instruction whose first operand is a number, through a temporary if it does not fit."""
        first, mark = constant(signed(value)), self.mark()
        if not host.encode(mnemonic, (first, *operands)):
            first = self.load_constant(value, self.temporary())
        self.emit(mnemonic, first, *operands)
        self.release(mark)

    # The guest's integer registers and condition flags.

    def source(self, register: int) -> Addr:
        """Not to be written."""
        if register in HOST_INTEGER:
            return R[HOST_INTEGER[register]]
        return self.compute("MOVD", at(RSP, integer_slot(register)))

    def target(self, register: int) -> Addr:
        """Never ZR, so that any instruction can write it."""
        if register and register in HOST_INTEGER:
            return R[HOST_INTEGER[register]]
        result = self.temporary()
        if register:
            self._write_back = result, at(RSP, integer_slot(register))
        return result

    def updated(self, register: int) -> Addr:
        """A target that starts with the register's value."""
        result = self.target(register)
        if not register or register not in HOST_INTEGER:
            self.emit("MOVD", at(RSP, integer_slot(register)) if register else ZR, result)
        return result

    def flag(self, number: int) -> Addr:
        return self.compute("MOVBU", at(RSP, CONDITIONS + number))

    def set_flag(self, number: int, value: Addr) -> None:
        """An FCC takes the lowest bit of a value."""
        self.emit("MOVB", self.compute("AND", constant(1), value), at(RSP, CONDITIONS + number))

    # The guest's vector registers, a lane at a time. A floating-point register is the start of the low lane.

    def lane(self, register: int, lane: int = 0) -> int:
        """To be written only on the way to `set_lane` for the same place."""
        if is_in_host(register, lane):
            return register
        vector = self.vector_temporary()
        self.emit("FMOVQ", at(RSP, lane_slot(register, lane)), F[vector])
        return vector

    def set_lane(self, register: int, lane: int, vector: int) -> None:
        """For a low lane, this must be the last use of `vector`."""
        if not is_in_host(register, lane):
            self.emit("FMOVQ", F[vector], at(RSP, lane_slot(register, lane)))
        elif vector != register and not self._redirect(vector, register):
            self.emit("VMOV", whole(vector), whole(register))

    def set_lanes(self, register: int, vectors: list[int]) -> None:
        for lane in reversed(range(len(vectors))):
            self.set_lane(register, lane, vectors[lane])

    def _redirect(self, vector: int, register: int) -> bool:
        """Spare a move, if the last instruction wrote all of the vector. No rule uses one that also reads it."""
        if self._instructions:
            mnemonic, (*sources, result) = self._instructions[-1]
            if result.kind == VECTOR and result.reg and result.reg.number == vector:
                self._instructions[-1] = mnemonic, (*sources, host.rearranged(result, register))
                return True
        return False

    def extract(self, vector: int, size: int, index: int, *, is_signed: bool = False) -> Addr:
        """An element of a host vector, in a new integer temporary."""
        return self.compute("smov" if is_signed and size < 8 else "VMOV", element(vector, size, index))

    def set_element(self, register: int, size: int, index: int, value: Addr) -> None:
        """Replace one element of a guest vector with an integer register, or with a host vector's element."""
        lane, index = divmod(index, 16 // size)
        vector = self.lane(register, lane)
        self.emit("VMOV", value, element(vector, size, index))
        self.set_lane(register, lane, vector)

    def get_element(self, register: int, size: int, index: int, *, is_signed: bool = False) -> Addr:
        lane, index = divmod(index, 16 // size)
        return self.extract(self.lane(register, lane), size, index, is_signed=is_signed)
