"""The kinds of operand that arm64's integer, floating-point and memory instructions add to the shared ones."""

from __future__ import annotations

from gotool.arch.arm64 import immediates
from gotool.isa.fields import Bits, Field, Immediate, RegisterField
from gotool.obj.addr import CONSTANT, EXTEND, FLOAT, PAIR, REGISTER, SHIFT, Addr, constant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

SHIFTS = ("<<", ">>", "->", "@>")
EXTENSIONS = ("UXTB", "UXTH", "UXTW", "UXTX", "SXTB", "SXTH", "SXTW", "SXTX")


class Number(Field):
    """A constant whose encoding is more than a scale and a bias."""

    __slots__ = ("width",)

    def __init__(self, mask: int, width: int) -> None:
        super().__init__(CONSTANT, mask)
        self.width = width  #: of the operation

    def place(self, value: int) -> int | None:
        raise NotImplementedError

    def value(self, word: int) -> int | None:
        raise NotImplementedError

    def encode(self, operand: Addr) -> int | None:
        # As in Go, a negative number stands for its two's complement in 64 bits.
        value = operand.offset & 0xFFFFFFFFFFFFFFFF
        return self.place(value) if operand.kind == CONSTANT and not value >> self.width else None

    def decode(self, word: int) -> Addr | None:
        value = self.value(word)
        return None if value is None else constant(value - (value >> 63 << 64))

    def form(self) -> str:
        return "$n"


class Addend(Number):
    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(0x7FFC00, 64)

    def place(self, value: int) -> int | None:
        if not immediates.fits_addition(value):
            return None
        return value << 10 if value <= 0xFFF else 1 << 22 | value >> 2

    def value(self, word: int) -> int | None:
        return (word >> 10 & 0xFFF) << 12 * (word >> 22 & 1)

    def accepted(self) -> str:
        return "0 to 4095, optionally shifted left by 12"


class Bitmask(Number):
    __slots__ = ()

    def __init__(self, width: int) -> None:
        super().__init__(0x7FFC00, width)

    def place(self, value: int) -> int | None:
        encoding = immediates.encode_bitmask(value, self.width)
        return None if encoding is None else encoding << 10

    def value(self, word: int) -> int | None:
        return immediates.decode_bitmask(word >> 10 & 0x1FFF, self.width)

    def accepted(self) -> str:
        return "a rotated run of ones, repeated every 2, 4, 8, 16, 32 or 64 bits"


class Halfword(Number):
    """Sixteen bits and their position, as one number. Zero would not tell the position, so Go refuses it."""

    __slots__ = ("flip",)

    def __init__(self, width: int, *, inverted: bool = False) -> None:
        super().__init__(0x7FFFE0, width)
        self.flip = (1 << width) - 1 if inverted else 0

    def place(self, value: int) -> int | None:
        stored = value ^ self.flip
        shift = immediates.halfword_shift(stored, self.width)
        return None if shift is None or not value else shift << 17 | stored >> shift << 5

    def value(self, word: int) -> int | None:
        return (word >> 5 & 0xFFFF) << (word >> 17 & 48) ^ self.flip

    def accepted(self) -> str:
        return f"1 to 65535, shifted left by {'0 or 16' if self.width == 32 else '0, 16, 32 or 48'}"


class LeftShift(Number):
    """LSL's count, which is stored as the rotation and the last bit of a bit-field move."""

    __slots__ = ()

    def __init__(self, width: int) -> None:
        super().__init__(0x3FFC00, width)

    def place(self, value: int) -> int | None:
        return -value % self.width << 16 | self.width - 1 - value << 10 if value < self.width else None

    def value(self, word: int) -> int | None:
        return self.width - 1 - (word >> 10 & 63)

    def accepted(self) -> str:
        return f"0 to {self.width - 1}"


class SmallFloat(Field):
    __slots__ = ("bits",)

    def __init__(self, bits: Bits) -> None:
        super().__init__(FLOAT, bits.mask)
        self.bits = bits

    def encode(self, operand: Addr) -> int | None:
        encoding = immediates.encode_float(operand.real) if operand.kind == FLOAT else None
        return None if encoding is None else self.bits.insert(encoding)

    def decode(self, word: int) -> Addr | None:
        return Addr(FLOAT, real=immediates.decode_float(self.bits.extract(word)))

    def form(self) -> str:
        return "$float"


class Modified(Field):
    """A register that is shifted or extended. `modifiers` are in the order of their encodings."""

    __slots__ = ("amount", "modifier", "modifiers", "most", "register")

    def __init__(
        self, register: RegisterField, modifiers: tuple[str, ...], modifier: Bits, amount: Bits, most: int
    ) -> None:
        super().__init__(SHIFT if modifiers[0] in SHIFTS else EXTEND, register.mask | modifier.mask | amount.mask)
        self.register, self.modifiers, self.modifier, self.amount = register, modifiers, modifier, amount
        self.most = most

    def encode(self, operand: Addr) -> int | None:
        if operand.kind != self.kind or operand.suffix not in self.modifiers or not 0 <= operand.offset <= self.most:
            return None
        register = self.register.place(operand.reg)
        modifier = self.modifier.insert(self.modifiers.index(operand.suffix))
        return None if register is None else register | modifier | self.amount.insert(operand.offset)

    def decode(self, word: int) -> Addr | None:
        modifier = self.modifier.extract(word)
        if modifier >= len(self.modifiers):
            return None
        return Addr(self.kind, self.register.register(word), self.amount.extract(word), self.modifiers[modifier])

    def form(self) -> str:
        return "Rn<<n" if self.kind == SHIFT else "Rn.UXTW<<n"

    def accepted(self) -> str:
        return f"one of {' '.join(self.modifiers)} with a count of 0 to {self.most}"

    def parts(self) -> Sequence[Field]:
        return self.register, Immediate(self.amount)


class Index(Field):
    """The index of an address: as it is or extended, and optionally scaled by the size of the access."""

    __slots__ = ("register", "scale")

    _OPTIONS = ("", "", "UXTW", "<<", "", "", "SXTW", "SXTX")

    def __init__(self, register: RegisterField, size: int) -> None:
        super().__init__(REGISTER, register.mask | 0xF000)
        self.register = register
        self.scale = size.bit_length() - 1

    def encode(self, operand: Addr) -> int | None:
        register, modifier = self.register.place(operand.reg), operand.suffix or "<<"
        if register is None or modifier not in self._OPTIONS or operand.offset not in (0, self.scale):
            return None
        return register | self._OPTIONS.index(modifier) << 13 | bool(operand.offset) << 12

    def decode(self, word: int) -> Addr | None:
        register, modifier = self.register.register(word), self._OPTIONS[word >> 13 & 7]
        amount = self.scale * (word >> 12 & 1)
        if modifier == "<<":
            return Addr(SHIFT, register, amount, modifier) if amount else Addr(REGISTER, register)
        return Addr(EXTEND, register, amount, modifier) if modifier else None

    def resembles(self, operand: Addr) -> bool:
        return self.register.place(operand.reg) is not None

    def form(self) -> str:
        return "Rn"

    def accepted(self) -> str:
        return "Rn, Rn.UXTW, Rn.SXTW or Rn.SXTX" + (f", optionally <<{self.scale}" if self.scale else "")

    def parts(self) -> Sequence[Field]:
        return (self.register,)


class Pair(Field):
    """`(R1, R2)`. Where both halves own the same bits, they are an even register and the next."""

    __slots__ = ("first", "second")

    def __init__(self, first: RegisterField, second: RegisterField) -> None:
        super().__init__(PAIR, first.mask | second.mask)
        self.first, self.second = first, second

    def encode(self, operand: Addr) -> int | None:
        if operand.kind != PAIR or len(operand.items) != 2:
            return None
        first, second = self.first.encode(operand.items[0]), self.second.encode(operand.items[1])
        if first is None or second is None or (first ^ second) & self.first.mask & self.second.mask:
            return None
        return first | second

    def decode(self, word: int) -> Addr | None:
        first, second = self.first.decode(word), self.second.decode(word)
        return Addr(PAIR, items=(first, second)) if first and second else None

    def resembles(self, operand: Addr) -> bool:
        return self.encode(operand) is not None

    def form(self) -> str:
        consecutive = self.first.mask == self.second.mask
        return "(Reven, Reven+1)" if consecutive else f"({self.first.form()}, {self.second.form()})"

    def parts(self) -> Sequence[Field]:
        return self.first, self.second
