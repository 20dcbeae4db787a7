"""The operands of arm64's vector instructions: arranged registers, their elements, and lists of them."""

from __future__ import annotations

from gotool.arch.arm64.registers import V
from gotool.isa.fields import Bits, Field, Immediate, RegisterField
from gotool.obj.addr import ELEMENT, LIST, VECTOR, Addr

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_Q = 1 << 30

#: Each set of arrangements that rows name: the bit where its size starts, and what each size means with Q clear
#: and with Q set. A set of one size owns no size bits; a set without slashes does not own Q.
#: Sets in lower case are scalars. Go has no syntax for those, and they decode as `V1.S`.
_ARRANGEMENTS = {
    "T": (22, "B8/B16 H4/H8 S2/S4 -/D2"),
    "BHS": (22, "B8/B16 H4/H8 S2/S4 -/-"),
    "BH": (22, "B8/B16 H4/H8"),
    "HS": (22, "-/- H4/H8 S2/S4 -/-"),
    "F": (22, "S2/S4 -/D2"),
    "B": (22, "B8/B16"),
    "H": (22, "H4/H8"),
    "S": (22, "S2/S4"),
    "D": (22, "-/D2"),
    "D12": (22, "D1/D2"),
    "across": (22, "B8/B16 H4/H8 -/S4 -/-"),
    "paired": (22, "H4/H8 S2/S4 D1/D2 -/-"),
    "low": (22, "B8 H4 S2 -"),
    "high": (22, "B16 H8 S4 -"),
    "wide": (22, "H8 S4 D2 -"),
    "wideHS": (22, "- S4 D2 -"),
    "half": (10, "B8 H4 S2 D1"),
    "halfBHS": (10, "B8 H4 S2 -"),
    "full": (10, "B16 H8 S4 D2"),
    "t": (22, "B H S D"),
    "hs": (22, "- H S -"),
    "f": (22, "S D"),
    "narrow": (22, "B H S -"),
    "widened": (22, "H S D -"),
}


class Arranged(Field):
    """`V1.B16`. `arrangements` names a set of them, or is the only one allowed."""

    __slots__ = ("encodings", "register")

    def __init__(self, register: RegisterField, arrangements: str) -> None:
        low, text = _ARRANGEMENTS.get(arrangements, (0, arrangements.upper()))
        sizes = text.split()
        super().__init__(VECTOR, register.mask | len(sizes) - 1 << low | _Q * ("/" in text))
        self.register = register
        self.encodings = {
            name: size << low | q * _Q
            for size, names in enumerate(sizes)
            for q, name in enumerate(names.split("/"))
            if name != "-"
        }

    def encode(self, operand: Addr) -> int | None:
        if operand.kind != VECTOR:
            return None
        register, arrangement = self.register.place(operand.reg), self.encodings.get(operand.suffix)
        return None if register is None or arrangement is None else register | arrangement

    def decode(self, word: int) -> Addr | None:
        stored = word & self.mask & ~self.register.mask
        name = next((name for name, bits in self.encodings.items() if bits == stored), None)
        return Addr(VECTOR, self.register.register(word), 0, name) if name else None

    def resembles(self, operand: Addr) -> bool:
        return self.encode(operand) is not None

    def form(self) -> str:
        return f"Vn.{'|'.join(self.encodings)}"

    def parts(self) -> Sequence[Field]:
        return (self.register,)


class Element(Field):
    """`V1.S[2]`."""

    __slots__ = ("index", "register", "size")

    def __init__(self, register: RegisterField, size: str, index: Bits) -> None:
        super().__init__(ELEMENT, register.mask | index.mask)
        self.register, self.size, self.index = register, size, index

    def encode(self, operand: Addr) -> int | None:
        register = self.register.place(operand.reg)
        if register is None or not self.resembles(operand) or operand.offset >> self.index.width:
            return None
        return register | self.index.insert(operand.offset)

    def decode(self, word: int) -> Addr | None:
        return Addr(ELEMENT, self.register.register(word), self.index.extract(word), self.size)

    def resembles(self, operand: Addr) -> bool:
        return operand.kind == ELEMENT and operand.suffix == self.size

    def form(self) -> str:
        return f"Vn.{self.size}[i]"

    def accepted(self) -> str:
        return f"an index of 0 to {(1 << self.index.width) - 1}"

    def parts(self) -> Sequence[Field]:
        return self.register, Immediate(self.index)


def consecutive(first: Addr, count: int) -> Addr:
    """A list of registers in a row, all shaped like the first. V0 follows V31."""
    number = first.reg.number if first.reg else 0
    items = [Addr(first.kind, V[(number + step) % 32], first.offset, first.suffix) for step in range(count)]
    return Addr(LIST, items=tuple(items))


def is_consecutive(registers: Addr) -> bool:
    """Whether `consecutive` would make this list."""
    first = registers.items[0]
    number, shape = first.reg.number if first.reg else 0, (first.kind, first.offset, first.suffix)
    return all(
        item.reg is V[at % 32] and (item.kind, item.offset, item.suffix) == shape
        for at, item in enumerate(registers.items, number)
    )


class RegisterList(Field):
    """`[V1.B16, V2.B16]`. Only the first is stored."""

    __slots__ = ("count", "first")

    def __init__(self, first: Field, count: int) -> None:
        super().__init__(LIST, first.mask)
        self.first, self.count = first, count

    def encode(self, operand: Addr) -> int | None:
        if operand.kind != LIST or len(operand.items) != self.count:
            return None
        bits = self.first.encode(operand.items[0])
        return bits if bits is not None and is_consecutive(operand) else None

    def decode(self, word: int) -> Addr | None:
        first = self.first.decode(word)
        return consecutive(first, self.count) if first else None

    def resembles(self, operand: Addr) -> bool:
        return self.encode(operand) is not None

    def form(self) -> str:
        return f"[{self.count} consecutive {self.first.form()}]" if self.count > 1 else f"[{self.first.form()}]"

    def parts(self) -> Sequence[Field]:
        return self.first.parts()
