"""What all codecs share.

A Go value is a row of scalars, which is how both of Go's calling conventions see it: a slice is a pointer and two
integers, a struct is its fields' scalars. A `Codec` takes one type's values apart and puts them together again.
"""

from __future__ import annotations

from functools import cached_property
from struct import Struct, calcsize

from gotool.abi.layout import Kind
from gotool.runner.faults import ArgumentError
from gotool.runner.values.pointers import Address, Loan, is_temporary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from gotool.abi.layout import Layout
    from gotool.emu.memory import Memory
    from gotool.runner.guards.buffers import Buffer
    from gotool.types.model import Signature, Type

    Scalar = tuple[int, str]  # its offset, and its format for `struct`
    CodeAddress = Callable[[Any, Signature], int]

#: numpy's letter for each kind of number.
NUMBER_KINDS = {Kind.BOOL: "b", Kind.INT: "i", Kind.UINT: "u", Kind.FLOAT: "f", Kind.COMPLEX: "c"}
#: The format of a scalar of 1, 2, 4 or 8 bytes. Any other kind is unsigned.
_FORMATS = {Kind.INT: "bhiq", Kind.FLOAT: "  fd"}


class Exchange:
    """What converting a call's values needs beside the values themselves."""

    __slots__ = ("buffers", "code_address", "in_place", "keeps_capacity", "loan", "memory", "spare")

    def __init__(
        self, memory: Memory, code_address: CodeAddress | None = None, loan: Loan | None = None, in_place: bool = False
    ) -> None:
        self.memory = memory
        self.code_address = code_address  #: gives a Python function an address that the guest can call
        self.loan = loan or Loan(None)  #: of the stack and the buffers of the calls in progress
        self.in_place = in_place  #: slices of numbers come out as views of guest memory, not as copies
        self.keeps_capacity = False  #: a slice with no pointers comes out as `Resliced`, if it has spare capacity
        self.spare = 0  #: added to each slice's capacity
        self.buffers: list[Buffer] = []  #: those that `flatten` met, which still need addresses

    def pointer(self, address: int) -> Address:
        """A pointer that came from the guest, tied to the memory that it means for as long as Python keeps it."""
        if not is_temporary(address):
            return Address(address, self.memory)
        for buffer in self.buffers:
            if 0 <= address - buffer.address <= buffer.size:
                return Address(address, buffer.original(self.memory))
        return Address(address, self.loan)


def packer(order: str, parts: Iterable[Scalar], size: int = 0) -> Struct:
    """The layout of scalars at given offsets, which ascend, padded to `size`."""
    formats, end = [order], 0
    for offset, code in parts:
        formats.append(f"{offset - end}x{code}" if offset > end else code)
        end = offset + calcsize(order + code)
    return Struct(f"{''.join(formats)}{max(size - end, 0)}x")


def is_byte_string(layout: Layout) -> bool:
    """Whether a type is an array of several bytes, which codecs treat as one scalar for speed."""
    element = layout.element
    return layout.length > 1 and element is not None and element.kind is Kind.UINT and element.size == 1


def _parts(layout: Layout) -> list[Scalar]:
    if layout.is_scalar:
        return [(0, _FORMATS.get(layout.kind, "BHIQ")[layout.size.bit_length() - 1])]
    if is_byte_string(layout):
        return [(0, f"{layout.size}s")]
    return [(start + offset, code) for _, start, member in layout.members() for offset, code in _parts(member)]


class Codec:
    """Converts the values of one Go type. This base class serves maps, channels and interfaces, which only Go makes."""

    fields: Sequence[tuple[str, int, Codec]] = ()  #: a struct's, each with its name and its offset

    def __init__(self, type_layout: Layout, order: str) -> None:
        self.type_layout = type_layout
        self.type = type_layout.type
        self.size = type_layout.size
        self.alignment = type_layout.alignment
        self.order = order  #: the target's byte order, as `struct` spells it
        self.number_kind = NUMBER_KINDS.get(type_layout.kind, "")  #: empty unless it is a boolean or a number

    @cached_property
    def parts(self) -> list[Scalar]:
        return _parts(self.type_layout)

    @cached_property
    def layout(self) -> Struct:
        """Packs a row of scalars into a value's bytes."""
        return packer(self.order, self.parts, self.size)

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        """Append a value's scalars. `name` is what errors and faults call the value."""
        if value is not None:
            raise self.mismatch(name, value, "None")
        scalars += [0] * len(self.parts)

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        """Make a value from the next scalars."""
        words = tuple(exchange.pointer(next(scalars)) for _ in self.parts)
        return words if any(words) else None

    def zero(self, scalars: list[Any]) -> None:
        scalars += self.layout.unpack(bytes(self.size))

    def load(self, data: bytes | memoryview, count: int, exchange: Exchange) -> list[Any]:
        """The values that lie one after another in some bytes."""
        rows = self.layout.iter_unpack(data) if self.size else [self.layout.unpack(b"")] * count
        return [self.build(iter(row), exchange) for row in rows]

    def decode(self, data: bytes, memory: Memory) -> Any:
        return self.load(data, 1, Exchange(memory))[0]

    def mismatch(self, name: str, value: object, wanted: str) -> ArgumentError:
        return ArgumentError(f"{name} is {self.with_article} and takes {wanted}, not {type(value).__name__}")

    @property
    def with_article(self) -> str:
        name = str(self)
        return f"{'an' if name[0] in 'aeioAEIO' else 'a'} {name}"

    def __str__(self) -> str:
        return type_name(self.type)


def type_name(type: Type) -> str:
    from gotool.types.format import type_string

    return type_string(type, lambda package: "")
