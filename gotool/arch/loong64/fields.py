"""The operand fields that loong64's rows name.

rd rj rk            general registers, named as in the manual; f, v and x likewise for the other banks, with `a` too
rd0 rj0 rk0         the same, where Go also takes $0 for R0
vj.W                one element of a vector, V1.W[2]
vd.W4               a whole vector seen as elements, V1.W4
ui5 si12 si14x4     an unsigned or signed immediate of so many bits, stored without its factor
mem12 mem14x4       offset(rj), with such a signed immediate
"""

from __future__ import annotations

import functools

from gotool.arch.loong64.registers import BANKS, CONDITION, CONTROL, GENERAL, LASX, LINK, LSX, ZERO
from gotool.isa.fields import Bits, Field, Immediate, Literal, Memory, RegisterField, displacement
from gotool.obj.addr import ADDRESS, CONSTANT, ELEMENT, VECTOR, Addr, memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_SLOTS = {"d": 0, "j": 5, "k": 10, "a": 15}
_INDEX_BITS = {"B": 4, "H": 3, "W": 2, "V": 1}  # in 128 bits


class RegisterOrZero(RegisterField):
    """A general register, for which `$0` means R0."""

    __slots__ = ()

    def takes(self, kind: str) -> bool:
        return kind in (self.kind, CONSTANT)

    def encode(self, operand: Addr) -> int | None:
        return 0 if operand.kind == CONSTANT and not operand.offset else super().encode(operand)


class Arranged(Field):
    """`V1.W4`. The arrangement is part of the opcode."""

    __slots__ = ("arrangement", "vector")

    def __init__(self, vector: RegisterField, arrangement: str) -> None:
        super().__init__(VECTOR, vector.mask)
        self.vector, self.arrangement = vector, arrangement

    def encode(self, operand: Addr) -> int | None:
        return self.vector.place(operand.reg) if operand.kind == VECTOR and operand.suffix == self.arrangement else None

    def decode(self, word: int) -> Addr | None:
        return Addr(VECTOR, self.vector.register(word), 0, self.arrangement)

    def resembles(self, operand: Addr) -> bool:
        return self.encode(operand) is not None

    def form(self) -> str:
        return f"{self.vector.form()}.{self.arrangement}"

    def parts(self) -> Sequence[Field]:
        return (self.vector,)


class Element(Field):
    """`V1.W[2]`. The element's type is part of the opcode. Go lets Vn and Xn stand for each other here."""

    __slots__ = ("index", "type", "vector")

    def __init__(self, vector: RegisterField, element_type: str, index: Immediate) -> None:
        super().__init__(ELEMENT, vector.mask | index.mask)
        self.vector, self.type, self.index = vector, element_type, index

    def encode(self, operand: Addr) -> int | None:
        index = self.index.place(operand.offset)
        if index is None or operand.reg is None or not self.resembles(operand):
            return None
        return self.vector.bits.insert(operand.reg.number) | index

    def decode(self, word: int) -> Addr | None:
        return Addr(ELEMENT, self.vector.register(word), self.index.bits.extract(word), self.type)

    def resembles(self, operand: Addr) -> bool:
        return operand.kind == ELEMENT and operand.suffix == self.type and (operand.reg in LSX or operand.reg in LASX)

    def form(self) -> str:
        return f"{self.vector.form()}.{self.type}[i]"

    def accepted(self) -> str:
        return f"an index of {self.index.accepted()}"

    def parts(self) -> Sequence[Field]:
        return self.vector, self.index


def _register(name: str) -> RegisterField:
    kind = RegisterOrZero if name.endswith("0") else RegisterField
    return kind(BANKS[name[0].upper()], Bits((_SLOTS[name[1]], 5)))


def _immediate(size: str, *, signed: bool, at: int = 10) -> Immediate:
    """`size` is a width in bits, with an optional factor: 12 or 14x4."""
    width, _, factor = size.partition("x")
    return Immediate(Bits((at, int(width))), signed=signed, scale=int(factor or 1))


def _vector_part(name: str, suffix: str) -> Field:
    if suffix[-1].isdigit():
        return Arranged(_register(name), suffix)
    index_bits = _INDEX_BITS[suffix[0]] + (name[0] == "x")
    return Element(_register(name), suffix, Immediate(Bits((10, index_bits))))


_IRREGULAR: dict[str, Callable[[], Field]] = {
    "R0": lambda: Literal(ZERO.operand),
    "(R1)": lambda: Literal(memory(LINK)),
    "cd": lambda: RegisterField(CONDITION, Bits((0, 3))),
    "cj": lambda: RegisterField(CONDITION, Bits((5, 3))),
    "ca": lambda: RegisterField(CONDITION, Bits((15, 3))),
    "fcsrd": lambda: RegisterField(CONTROL, Bits((0, 5))),
    "fcsrj": lambda: RegisterField(CONTROL, Bits((5, 5))),
    "(rj)": lambda: Memory(_register("rj")),
    "(rj)(rk)": lambda: Memory(_register("rj"), index=RegisterField(GENERAL, Bits((10, 5)))),
    "$mem12": lambda: Memory(_register("rj"), _immediate("12", signed=True), kind=ADDRESS),
    "offs16": lambda: displacement(Bits((10, 16))),
    "offs21": lambda: displacement(Bits((0, 5), (10, 16))),
    "offs26": lambda: displacement(Bits((0, 10), (10, 16))),
    "code": lambda: Immediate(Bits((0, 15))),
    "hint": lambda: Immediate(Bits((0, 5))),
    "shift": lambda: Immediate(Bits((15, 2)), bias=1),
    "si13": lambda: _immediate("13", signed=True, at=5),
    "si20": lambda: _immediate("20", signed=True, at=5),
    "si20x4096": lambda: _immediate("20x4096", signed=True, at=5),
}
#: Unsigned immediates that are named by a prefix and a width, each with its lowest bit.
_PLACES = {"ui": 10, "lsb": 10, "idx": 10, "sa": 15, "msb": 16, "lane": 18}


@functools.cache
def field_named(name: str) -> Field:
    if name in _IRREGULAR:
        return _IRREGULAR[name]()
    if "." in name:
        return _vector_part(*name.split("."))
    if name.startswith("mem"):
        return Memory(_register("rj"), _immediate(name[3:], signed=True))
    if name.startswith("si"):
        return _immediate(name[2:], signed=True)
    if (prefix := name.rstrip("0123456789")) in _PLACES:
        return _immediate(name[len(prefix) :], signed=False, at=_PLACES[prefix])
    return _register(name)
