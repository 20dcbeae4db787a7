"""Operand fields: how one operand sits in an instruction's bits. These are the kinds that architectures share."""

from __future__ import annotations

from gotool.obj.addr import BRANCH, CONSTANT, MEMORY, NAME, REGISTER, Addr, Register

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence


class Bits:
    """A number's place in a word: `(lowest bit, width)` pieces, the most significant piece first."""

    __slots__ = ("_low", "_pieces", "mask", "width")

    def __init__(self, *pieces: tuple[int, int]) -> None:
        self._low = pieces[0][0] if len(pieces) == 1 else None  # for the usual number, which is in one piece
        self._pieces = []
        self.mask = self.width = 0
        for low, width in reversed(pieces):
            ones = (1 << width) - 1
            self._pieces.append((low, self.width, ones))
            self.mask |= ones << low
            self.width += width

    def insert(self, value: int) -> int:
        """The low `width` bits of a number, in place."""
        if self._low is not None:
            return value << self._low & self.mask
        word = 0
        for low, skipped, ones in self._pieces:
            word |= (value >> skipped & ones) << low
        return word

    def extract(self, word: int) -> int:
        if self._low is not None:
            return (word & self.mask) >> self._low
        value = 0
        for low, skipped, ones in self._pieces:
            value |= (word >> low & ones) << skipped
        return value


class Field:
    """Says whether an operand fits, encodes it, and decodes it. Two fields that share bits must agree on them."""

    __slots__ = ("kind", "mask")

    def __init__(self, kind: str, mask: int) -> None:
        self.kind = kind  #: the kind of Addr that it takes
        self.mask = mask  #: the bits that it owns

    def takes(self, kind: str) -> bool:
        """Whether any operand of this kind fits."""
        return kind == self.kind

    def encode(self, operand: Addr) -> int | None:
        """The operand's bits in place, or None if it does not fit."""
        raise NotImplementedError

    def decode(self, word: int) -> Addr | None:
        """The operand that a word holds, or None if these bits mean nothing."""
        raise NotImplementedError

    def resembles(self, operand: Addr) -> bool:
        """Whether the operand has the right form, so that if it does not fit it is out of range."""
        return operand.kind == self.kind

    def form(self) -> str:
        """The operand in a list of accepted forms, such as `Rn` or `offset(Rn)`."""
        return self.kind

    def accepted(self) -> str:
        """The values that fit, such as `0 to 4095`."""
        return self.form()

    def parts(self) -> Sequence[Field]:
        """The fields of the single registers, numbers and keywords that make up the operand."""
        return (self,)


class RegisterField(Field):
    """A register, encoded as its place in a sequence. None marks a number that is not allowed."""

    __slots__ = ("_encodings", "bits", "registers")

    def __init__(self, registers: Sequence[Register | None], bits: Bits) -> None:
        super().__init__(REGISTER, bits.mask)
        self.registers = registers
        self.bits = bits
        self._encodings: dict[Register | None, int] = {}

    def place(self, register: Register | None) -> int | None:
        return (self._encodings or self._tabulate()).get(register)

    def _tabulate(self) -> dict[Register | None, int]:
        """Done on first use, since most programs meet few of the fields."""
        self._encodings = {register: self.bits.insert(number) for register, number in self.numbers().items()}
        return self._encodings

    def numbers(self) -> dict[Register, int]:
        """Each register that fits, with the number that stands for it."""
        return {register: number for number, register in enumerate(self.registers) if register}

    def register(self, word: int) -> Register | None:
        number = self.bits.extract(word)
        return self.registers[number] if number < len(self.registers) else None

    def encode(self, operand: Addr) -> int | None:
        return (self._encodings or self._tabulate()).get(operand.reg) if operand.kind == REGISTER else None

    def decode(self, word: int) -> Addr | None:
        register = self.register(word)
        return register.operand if register else None

    def resembles(self, operand: Addr) -> bool:
        return self.encode(operand) is not None

    def form(self) -> str:
        allowed = [register for register in self.registers if register]
        return allowed[0].name if len(allowed) == 1 else f"{allowed[len(allowed) // 2].bank}n"


class Immediate(Field):
    """A number, stored as `(value - bias) / scale`. `low` and `high` narrow or widen the range that the bits give."""

    __slots__ = ("bias", "bits", "high", "low", "scale", "signed")

    def __init__(
        self,
        bits: Bits,
        *,
        signed: bool = False,
        scale: int = 1,
        bias: int = 0,
        low: int | None = None,
        high: int | None = None,
        kind: str = CONSTANT,
    ) -> None:
        super().__init__(kind, bits.mask)
        self.bits, self.signed, self.scale, self.bias = bits, signed, scale, bias
        first = -(1 << bits.width - 1) if signed else 0
        ends = first * scale + bias, (first + (1 << bits.width) - 1) * scale + bias
        self.low = min(ends) if low is None else low
        self.high = max(ends) if high is None else high

    def place(self, value: int) -> int | None:
        if self.low <= value <= self.high and not (value - self.bias) % self.scale:
            return self.bits.insert((value - self.bias) // self.scale)
        return None

    def value(self, word: int) -> int | None:
        stored = self.bits.extract(word)
        if self.signed:
            stored -= stored >> self.bits.width - 1 << self.bits.width
        value = stored * self.scale + self.bias
        return value if self.low <= value <= self.high else None

    def encode(self, operand: Addr) -> int | None:
        return self.place(operand.offset) if operand.kind == self.kind else None

    def decode(self, word: int) -> Addr | None:
        value = self.value(word)
        return None if value is None else Addr(self.kind, None, value)

    def form(self) -> str:
        return "label" if self.kind == BRANCH else "$n"

    def accepted(self) -> str:
        if self.low == self.high:
            return str(self.low)
        return f"{self.low} to {self.high}" + (f", in steps of {abs(self.scale)}" if abs(self.scale) > 1 else "")


def displacement(bits: Bits, scale: int = 4) -> Immediate:
    """A branch target, in bytes from the instruction."""
    return Immediate(bits, signed=True, scale=scale, kind=BRANCH)


class Memory(Field):
    """`(base)`, `offset(base)` or `(base)(index)`. FP and SP operands arrive with their hardware base and offset."""

    __slots__ = ("base", "index", "offset")

    def __init__(
        self, base: RegisterField, offset: Immediate | None = None, index: Field | None = None, kind: str = MEMORY
    ) -> None:
        super().__init__(kind, base.mask | (offset.mask if offset else 0) | (index.mask if index else 0))
        self.base, self.offset, self.index = base, offset, index

    def encode(self, operand: Addr) -> int | None:
        if operand.kind != self.kind or (operand.index is None) != (self.index is None):
            return None
        base = self.base.place(operand.reg)
        offset = self.offset.place(operand.offset) if self.offset else None if operand.offset else 0
        index = self.index.encode(operand.index) if self.index and operand.index else 0
        return None if base is None or offset is None or index is None else base | offset | index

    def decode(self, word: int) -> Addr | None:
        base = self.base.register(word)
        offset = self.offset.value(word) if self.offset else 0
        index = self.index.decode(word) if self.index else None
        if base is None or offset is None or (self.index and index is None):
            return None
        return Addr(self.kind, base, offset, "", index)

    def resembles(self, operand: Addr) -> bool:
        if operand.kind != self.kind or self.base.place(operand.reg) is None:
            return False
        return (
            self.index.resembles(operand.index) if self.index and operand.index else not (self.index or operand.index)
        )

    def form(self) -> str:
        index = f"({self.index.form()})" if self.index else ""
        return f"{'' if self.kind == MEMORY else '$'}{'offset' if self.offset else ''}({self.base.form()}){index}"

    def accepted(self) -> str:
        if self.offset:
            return f"an offset of {self.offset.accepted()}"
        return f"{self.form()}, with no offset" + (f" and an index {self.index.accepted()}" if self.index else "")

    def parts(self) -> Sequence[Field]:
        return [part for field in (self.base, self.offset, self.index) if field for part in field.parts()]


class Keyword(Field):
    """A bare word, such as a condition. The first name of a value is the one that it decodes to."""

    __slots__ = ("_values", "bits", "title")

    def __init__(self, title: str, values: Mapping[str, int] | Callable[[], Mapping[str, int]], bits: Bits) -> None:
        """Long lists of values are given as a function, which is called when they are first needed."""
        super().__init__(NAME, bits.mask)
        self.title, self._values, self.bits = title, values, bits

    @property
    def values(self) -> Mapping[str, int]:
        if callable(self._values):
            self._values = self._values()
        return self._values

    def encode(self, operand: Addr) -> int | None:
        return self.bits.insert(self.values[operand.suffix]) if self.resembles(operand) else None

    def decode(self, word: int) -> Addr | None:
        stored = self.bits.extract(word)
        return next((Addr(NAME, suffix=name) for name, value in self.values.items() if value == stored), None)

    def resembles(self, operand: Addr) -> bool:
        return operand.kind == NAME and operand.suffix in self.values

    def form(self) -> str:
        return self.title


class Literal(Field):
    """An operand that must be written just so, and takes no bits: `LR`, `$0`."""

    __slots__ = ("operand",)

    def __init__(self, operand: Addr) -> None:
        super().__init__(operand.kind, 0)
        self.operand = operand

    def encode(self, operand: Addr) -> int | None:
        return 0 if self.resembles(operand) else None

    def decode(self, word: int) -> Addr | None:
        return self.operand

    def resembles(self, operand: Addr) -> bool:
        return operand.kind == self.kind and (operand is self.operand or str(operand) == str(self.operand))

    def form(self) -> str:
        return str(self.operand)


class Both(Field):
    """One operand stored in two places, as when a move is an OR of a register with itself."""

    __slots__ = ("first", "second")

    def __init__(self, first: Field, second: Field) -> None:
        super().__init__(first.kind, first.mask | second.mask)
        self.first, self.second = first, second

    def takes(self, kind: str) -> bool:
        return self.first.takes(kind)

    def encode(self, operand: Addr) -> int | None:
        first, second = self.first.encode(operand), self.second.encode(operand)
        return None if first is None or second is None else first | second

    def decode(self, word: int) -> Addr | None:
        return self.first.decode(word)  # the row checks the second by encoding again

    def resembles(self, operand: Addr) -> bool:
        return self.first.resembles(operand)

    def form(self) -> str:
        return self.first.form()

    def accepted(self) -> str:
        return self.first.accepted()
