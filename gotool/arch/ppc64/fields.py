"""ppc64's operand fields, named as in the Power ISA. Bit numbers here count from the least significant bit."""

from __future__ import annotations

import functools

from gotool.arch.ppc64 import registers
from gotool.arch.ppc64.registers import CR_BITS, CR_FIELDS, FLOATS, GENERAL, REGISTERS, VECTOR_SCALARS, VECTORS, ZERO
from gotool.isa.fields import Bits, Both, Field, Immediate, Literal, Memory, RegisterField, displacement
from gotool.obj.addr import CONSTANT, MEMORY, REGISTER, Addr, Register, constant, memory, signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The constants that Go lets through to a narrower field.
UNSIGNED_8, UNSIGNED_15, UNSIGNED_16 = range(1 << 8), range(1 << 15), range(1 << 16)
SIGNED_16, ANY_32, ANY_64 = range(-1 << 15, 1 << 15), range(-1 << 31, 1 << 32), range(-1 << 63, 1 << 63)

_SH6, _MB6, _D34 = Bits((1, 1), (11, 5)), Bits((5, 1), (6, 5)), Bits((32, 18), (0, 16))


class Registers(RegisterField):
    """A register under any of its names. It may decode to a stand-in with other units, such as a pair."""

    __slots__ = ()

    def numbers(self) -> dict[Register, int]:
        numbers = super().numbers()
        numbers |= {REGISTERS[each.name]: number for each, number in numbers.items()}
        if self.registers is VECTOR_SCALARS:
            numbers |= {each: 32 + each.number for each in VECTORS}
        return numbers

    def form(self) -> str:
        allowed = [register for register in self.registers if register]
        if allowed[0].bank == "CR bit":
            return "CRnEQ"
        return f"{allowed[0].bank}n" + (" (even)" if allowed[1].number == 2 else "")


class SpecialPurpose(Field):
    """LR, CTR, XER or SPR(n). The halves of the number are swapped."""

    __slots__ = ()
    _BITS = Bits((11, 5), (16, 5))

    def __init__(self) -> None:
        super().__init__(REGISTER, self._BITS.mask)

    def encode(self, operand: Addr) -> int | None:
        register = operand.reg
        fits = operand.kind == REGISTER and register is not None and register.bank == "SPR"
        return self._BITS.insert(register.number) if fits and register else None

    def decode(self, word: int) -> Addr | None:
        register = registers.special_purpose(self._BITS.extract(word))
        return register.operand if register else None

    def resembles(self, operand: Addr) -> bool:
        return self.encode(operand) is not None

    def form(self) -> str:
        return "LR|CTR|XER|SPR(n)"


class Truncated(Immediate):
    """A number of which Go keeps the low bits, without a word, so long as it is among those `tolerated`."""

    __slots__ = ("tolerated",)

    def __init__(self, bits: Bits, tolerated: range = UNSIGNED_15, *, signed: bool = False) -> None:
        super().__init__(bits, signed=signed)
        self.tolerated = tolerated

    def truncate(self, value: int) -> int:
        kept = self.value(self.bits.insert(value))
        return value if kept is None or value not in self.tolerated else kept


class Indexed(Memory):
    """`(RB)(RA)` or `(RB)`. Go puts the first register in RB, so it is the second that an update form changes."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(_registers(GENERAL, 11), index=_base())

    def encode(self, operand: Addr) -> int | None:
        if operand.kind != MEMORY or operand.space or operand.reg is None:
            return None
        return super().encode(operand if operand.index else memory(operand.reg, operand.offset, ZERO.operand))

    def resembles(self, operand: Addr) -> bool:
        return operand.kind == MEMORY and not operand.space and self.base.place(operand.reg) is not None

    def accepted(self) -> str:
        return "(Rn) or (Rn)(Rn), with no offset"


def run_of_ones(mask: int, width: int) -> tuple[int, int] | None:
    """Where a mask's ones begin and end, counting from the most significant bit. They may wrap around."""
    ones = (1 << width) - 1
    mask &= ones
    if mask == ones:
        return 0, width - 1
    before = (mask >> 1 | mask << width - 1) & ones
    after = (mask << 1 | mask >> width - 1) & ones
    begins, ends = mask & ~before, mask & ~after
    return (width - begins.bit_length(), width - ends.bit_length()) if begins.bit_count() == 1 else None


class WordMask(Field):
    """A 32-bit mask written as its value, and stored as MB and ME."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(CONSTANT, 0x7FE)

    def encode(self, operand: Addr) -> int | None:
        run = run_of_ones(operand.offset, 32) if operand.kind == CONSTANT and operand.offset in ANY_32 else None
        return run[0] << 6 | run[1] << 1 if run else None

    def decode(self, word: int) -> Addr | None:
        begin, end = word >> 6 & 31, word >> 1 & 31
        return constant((1 << 32 - begin) - (1 << 31 - end) - (begin > end) & 0xFFFFFFFF)

    def form(self) -> str:
        return "$mask"

    def accepted(self) -> str:
        return "a 32-bit mask with one run of ones"


class EdgeMask(Field):
    """A 64-bit mask written as its value, whose ones start at the left end or stop at the right."""

    __slots__ = ("left",)

    def __init__(self, left: bool) -> None:
        super().__init__(CONSTANT, _MB6.mask)
        self.left = left

    def encode(self, operand: Addr) -> int | None:
        run = run_of_ones(operand.offset, 64) if operand.kind == CONSTANT and operand.offset in ANY_32 else None
        if run is None or (run[0] != 0 if self.left else run[1] != 63):
            return None
        return _MB6.insert(run[self.left])

    def decode(self, word: int) -> Addr | None:
        edge = _MB6.extract(word)
        return constant(signed(-1 << 63 - edge if self.left else (1 << 64 - edge) - 1))

    def form(self) -> str:
        return "$mask"

    def accepted(self) -> str:
        return f"a mask whose ones are all at the {'left' if self.left else 'right'}"


class OneBit(Immediate):
    """A mask that selects a single field of the condition register."""

    __slots__ = ()

    def place(self, value: int) -> int | None:
        return super().place(value) if value.bit_count() == 1 else None


def _at(low: int, width: int = 5) -> Bits:
    return Bits((low, width))


def _registers(bank: list[Register], low: int, width: int = 5) -> Registers:
    return Registers(bank, _at(low, width))


def _even(bank: list[Register], low: int) -> Registers:
    return _registers(registers.pairs(bank), low + 1, 4)


def _vector_scalar(low: int, extension: int) -> Registers:
    return Registers(VECTOR_SCALARS, Bits((extension, 1), (low, 5)))


def _vector_scalar_pair(low: int, extension: int) -> Registers:
    return Registers(registers.pairs(VECTOR_SCALARS), Bits((extension, 1), (low, 4)))


def _base() -> Registers:
    return _registers([ZERO, *GENERAL[1:]], 16)


def _offset(low: int) -> Memory:
    return Memory(_base(), Immediate(_at(low, 16 - low), signed=True, scale=1 << low))


def _one_field() -> Registers:
    by_mask = {0x80 >> field.number: field for field in CR_FIELDS}
    return Registers([by_mask.get(mask) for mask in range(256)], _at(12, 8))


def _shift(count: Bits, complement: Bits, total: int) -> Both:
    """A shift is a rotate and a mask. One of them holds the count, and the other `total` less the count."""
    most = (1 << count.width) - 1
    return Both(Immediate(count, low=1), Immediate(complement, scale=-1, bias=total, low=1, high=most))


_BANKS = {"r": GENERAL, "fr": FLOATS, "vr": VECTORS}
_PLACES = {"t": 21, "s": 21, "a": 16, "b": 11, "c": 6}

_FIELDS: dict[str, Callable[[], Field]] = {
    "ra0": _base,
    "rs_rb": lambda: Both(_registers(GENERAL, 21), _registers(GENERAL, 11)),
    "xt": lambda: _vector_scalar(21, 0),
    "xa": lambda: _vector_scalar(16, 2),
    "xb": lambda: _vector_scalar(11, 1),
    "xc": lambda: _vector_scalar(6, 3),
    "xt_dq": lambda: _vector_scalar(21, 3),
    "xt_prefixed": lambda: _vector_scalar(21, 26),
    "xt_splat": lambda: _vector_scalar(21, 16),
    "xtp": lambda: _vector_scalar_pair(22, 21),
    "xap": lambda: _vector_scalar_pair(17, 2),
    "at": lambda: _registers(registers.ACCUMULATORS, 23, 3),
    "spr": SpecialPurpose,
    # The condition register: its fields, and its bits.
    "bf": lambda: _registers(CR_FIELDS, 23, 3),
    "bfa": lambda: _registers(CR_FIELDS, 18, 3),
    "bt": lambda: _registers(CR_BITS, 21),
    "ba": lambda: _registers(CR_BITS, 16),
    "bb": lambda: _registers(CR_BITS, 11),
    "bc": lambda: _registers(CR_BITS, 6),
    "bf_number": lambda: Truncated(_at(23, 3)),
    "bc_number": lambda: Immediate(_at(6)),
    "one_field": _one_field,
    "fxm": lambda: Immediate(_at(12, 8), low=1),
    "one_fxm": lambda: OneBit(_at(12, 8), low=1),
    "flm": lambda: Truncated(_at(17, 8), ANY_32),
    # Branches.
    "li": lambda: displacement(_at(2, 24)),
    "bd": lambda: displacement(_at(2, 14)),
    "bo": lambda: Truncated(_at(21)),
    "bh": lambda: Immediate(_at(11, 2)),
    # Memory.
    "d": lambda: _offset(0),
    "ds": lambda: _offset(2),
    "dq": lambda: _offset(4),
    "d34": lambda: Memory(_base(), Truncated(_D34, ANY_64, signed=True)),
    "dx": lambda: Memory(_base(), Immediate(Bits((0, 1), (21, 5)), scale=8, bias=-512)),
    "(ra)": lambda: Memory(_base()),
    "indexed": Indexed,
    "eh": lambda: Immediate(_at(0, 1)),
    "th": lambda: Truncated(_at(21)),
    "nb": lambda: Immediate(_at(11)),
    "relative": lambda: Immediate(_at(52, 1)),
    # Numbers.
    "si": lambda: Immediate(_at(0, 16), signed=True),
    "ui": lambda: Immediate(_at(0, 16)),
    "si34": lambda: Immediate(_D34, signed=True),
    "imm32": lambda: Immediate(Bits((32, 16), (0, 16))),
    "split_si": lambda: Immediate(Bits((6, 10), (16, 5), (0, 1)), signed=True),
    "split_ui": lambda: Immediate(Bits((6, 10), (16, 5), (0, 1))),
    "dcmx": lambda: Immediate(Bits((6, 1), (2, 1), (16, 5))),
    "to": lambda: Truncated(_at(21), ANY_32),
    "sim": lambda: Truncated(_at(16), SIGNED_16, signed=True),
    "shb": lambda: Truncated(_at(6, 4), UNSIGNED_16),
    "six": lambda: Truncated(_at(11, 4), UNSIGNED_16),
    "st": lambda: Truncated(_at(15, 1), UNSIGNED_16),
    "xmsk": lambda: Immediate(_at(36, 4)),
    "ymsk": lambda: Immediate(_at(32, 4)),
    "fpscr_bits": lambda: Truncated(_at(12), ANY_32),
    # Shifts and masks.
    "sh5": lambda: Truncated(_at(11)),
    "mb5": lambda: Truncated(_at(6)),
    "me5": lambda: Truncated(_at(1)),
    "mask32": WordMask,
    "sh6": lambda: Immediate(_SH6),
    "mb6": lambda: Immediate(_MB6),
    "sh6_u8": lambda: Truncated(_SH6, UNSIGNED_8),
    "mb6_u8": lambda: Truncated(_MB6, UNSIGNED_8),
    "sh6_u15": lambda: Truncated(_SH6),
    "mb6_32": lambda: Truncated(_MB6, ANY_32),
    "low_ones": lambda: EdgeMask(left=False),
    "high_ones": lambda: EdgeMask(left=True),
    "rotate32": lambda: Immediate(_at(11), low=1),
    "rotate64": lambda: Immediate(_SH6, low=1),
    "left32": lambda: _shift(_at(11), _at(1), 31),
    "right32": lambda: _shift(_at(6), _at(11), 32),
    "left64": lambda: _shift(_SH6, _MB6, 63),
    "right64": lambda: _shift(_MB6, _SH6, 64),
}


@functools.cache
def field_named(name: str) -> Field:
    """Besides those listed, there are:

    rt, fra, vrb ...   a general, floating-point or vector register in one of the five usual places
    rtp, frap ...      the same, as the even one of a pair
    u3@6               an unsigned number of 3 bits, the lowest at bit 6
    t3@6               the same, where Go truncates a larger one
    LR, CR ...         that very register
    """
    if name in _FIELDS:
        return _FIELDS[name]()
    if name in REGISTERS:
        return Literal(REGISTERS[name].operand)
    if "@" in name:
        width, low = map(int, name[1:].split("@"))
        return (Truncated if name[0] == "t" else Immediate)(_at(low, width))
    single = name.removesuffix("p")
    return (_registers if single == name else _even)(_BANKS[single[:-1]], _PLACES[single[-1]])


def high_adjusted(value: int) -> Addr:
    """What `addis` must add, for the signed low half of a 32-bit value to complete it."""
    return constant(signed(value + 0x8000 >> 16, 16))
