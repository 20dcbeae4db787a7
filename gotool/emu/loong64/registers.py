"""Where the guest's registers live between instructions, and how Python reaches them there.

Most live in a host register. The rest live in the *register file*, a page that the host's SP points to: the integer
registers that assembly uses least, the upper vector registers, every vector's high lane, and the flags. That leaves
some host registers free for one instruction's temporaries.
"""

from __future__ import annotations

from gotool.emu.arm64.host import Q0, X

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from mmap import mmap

    from gotool.emu.engine import Engine

#: The host register of each integer register that has one; 31 is ZR. Link, thread, kernel and g have none.
HOST_INTEGER = {0: 31, **{n: n for n in range(3, 31) if n not in (21, 22)}, 31: 0}
INTEGER_TEMPORARIES = (1, 2, 21, 22)

HOST_VECTORS = 16  #: the low lanes of this many vector registers live in the host registers of the same number
VECTOR_TEMPORARIES = tuple(range(HOST_VECTORS, 32))

LANE = 16  #: bytes in an LSX register, and in half of an LASX one

FCSR_BITS = 0x1F1F_031F  #: the others are always 0
FCSR_CONTROLS = 0x31F  #: the rounding mode, and the exceptions that trap

# Offsets in the register file.
CONDITIONS = 0  #: FCC0 to FCC7, a byte each
FCSR = 8
RESERVATION = 16  #: the address of the last LL plus one, or 0 once an SC has used it
CLOCK = 24
_INTEGERS = 32
_VECTORS = _INTEGERS + 32 * 8
FILE_SIZE = _VECTORS + 32 * 2 * LANE


def integer_slot(register: int) -> int:
    return _INTEGERS + 8 * register


def lane_slot(register: int, lane: int) -> int:
    return _VECTORS + LANE * (2 * register + lane)


def is_in_host(register: int, lane: int) -> bool:
    return lane == 0 and register < HOST_VECTORS


class Registers:
    """The guest's registers as unsigned numbers, while the engine is between two guest instructions."""

    def __init__(self, engine: Engine, file: mmap) -> None:
        self._engine = engine
        self.file = file
        self.missing_features: Collection[str] = ()  #: for CPUCFG, which reads like a register

    def load(self, offset: int, size: int) -> int:
        return int.from_bytes(self.file[offset : offset + size], "little")

    def store(self, offset: int, size: int, value: int) -> None:
        self.file[offset : offset + size] = value.to_bytes(size, "little")

    def integer(self, register: int) -> int:
        if register not in HOST_INTEGER:
            return self.load(integer_slot(register), 8)
        return self._engine.read(X[HOST_INTEGER[register]]) if register else 0

    def set_integer(self, register: int, value: int) -> None:
        if register not in HOST_INTEGER:
            self.store(integer_slot(register), 8, value)
        elif register:
            self._engine.write(X[HOST_INTEGER[register]], value)

    def vector(self, register: int) -> int:
        """All 256 bits."""
        low = (
            self._engine.read_wide(Q0 + register)
            if is_in_host(register, 0)
            else self.load(lane_slot(register, 0), LANE)
        )
        return self.load(lane_slot(register, 1), LANE) << 8 * LANE | low

    def set_vector(self, register: int, size: int, value: int) -> None:
        """Replaces the low `size` bytes. The manual leaves the others unspecified, and we keep them."""
        value |= self.vector(register) >> 8 * size << 8 * size
        self.store(lane_slot(register, 0), 2 * LANE, value)
        if is_in_host(register, 0):
            self._engine.write_wide(Q0 + register, value % (1 << 8 * LANE))

    def elements(self, register: int, size: int) -> list[int]:
        """A vector's elements of `size` bytes, the least significant first."""
        vector, mask = self.vector(register), (1 << 8 * size) - 1
        return [vector >> 8 * offset & mask for offset in range(0, 2 * LANE, size)]

    def set_elements(self, register: int, size: int, elements: list[int]) -> None:
        """Replaces the first elements, with numbers that may be negative."""
        mask = (1 << 8 * size) - 1
        value = sum((element & mask) << 8 * size * index for index, element in enumerate(elements))
        self.set_vector(register, size * len(elements), value)
