"""The shapes of arguments.

An input is decided by its *variables*: each scalar parameter or field, such as `n` or `d.size`, the length of each
buffer, such as `len(p)`, and whatever else a hint mentions, such as `cap(p)` or `a[3]`. A `Shape` builds one parameter
from those. The values that it builds are trees of scalars, `bytes` in the guest's byte order, dicts for structs and
lists for sequences that hold pointers.
"""

from __future__ import annotations

from enum import Enum

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs.contents import Element, values_in
from gotool.analysis.verify.inputs.paths import (
    EACH,
)
from gotool.runner.values.resliced import Resliced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Protocol

    from gotool.abi.layout import Layout
    from gotool.analysis.verify.inputs.hints import Modulus

    class Builder(Protocol):
        """Gives the leaves of the tree that a shape builds."""

        variables: Mapping[str, Any]

        def memory(self, shape: Memory, name: str) -> Any: ...


MAX_BYTES = 4 << 20  #: The most that one buffer may take.


class Extent(Enum):
    """What a variable counts."""

    SLICE = "the elements of a slice or a string"
    POINTER = "the elements behind a pointer"
    ITEMS = "elements that hold pointers"
    CAPACITY = "the capacity of a slice"


class Variable:
    __slots__ = ("high", "is_integer", "is_length", "kind", "low", "name", "size")

    def __init__(self, name: str, kind: Kind | Extent, size: int) -> None:
        self.name = name
        self.kind = kind
        self.size = size  #: The bytes of a scalar, or of one of the elements that it counts.
        self.is_integer = kind in (Kind.INT, Kind.UINT)
        self.is_length = isinstance(kind, Extent)
        self.low = -1 << 8 * size - 1 if kind is Kind.INT else 0
        self.high = MAX_BYTES // (size or 1) if self.is_length else self.low + (1 << 8 * size) - 1


class Place:
    """Where some values of one type lie in a buffer."""

    __slots__ = ("count", "layout", "offset", "stride")

    def __init__(self, layout: Layout, offset: int = 0, count: int | None = 1, stride: int = 0) -> None:
        self.layout = layout
        self.offset = offset  #: That of the first.
        self.count = count  #: None if they go on to the buffer's end.
        self.stride = stride or layout.size or 1

    def count_in(self, size: int) -> int:
        """How many of them a buffer of this size has."""
        fitting = max((size - self.offset - self.layout.size) // self.stride + 1, 0)
        return fitting if self.count is None else min(self.count, fitting)


class Shape:
    """This base class is a value that only Go can make, and so is left nil."""

    def build(self, builder: Builder, name: str) -> Any:
        return None

    def decode(self, value: Any, big_endian: bool) -> Any:
        """An argument, before or after a call, as numbers that are the same on every target."""
        return value

    def swapped(self, value: Any) -> Any:
        """An argument with its buffers in the other byte order."""
        return value

    def buffer_count(self, variables: Mapping[str, Any]) -> int:
        return 0


class Scalar(Shape):
    def __init__(self, variable: Variable) -> None:
        self.variable = variable

    def build(self, builder: Builder, name: str) -> Any:
        return builder.variables[self.variable.name]


class Reslice(bytes):
    """The contents of a slice up to its capacity."""

    length: int  #: In elements.


class Memory(Shape):
    """Values that hold no pointer: a buffer, or an array that lies in its parent."""

    def __init__(self, layout: Layout, length: Variable | None = None, *, is_buffer: bool = True) -> None:
        """It holds `length` values of `layout`, or else one."""
        self.layout = layout
        self.element = Element(layout)
        self.length = length
        self.capacity: Variable | None = None
        self.is_buffer = is_buffer
        self.fields: list[tuple[Place, Variable]] = []  #: The scalars in it that are variables.
        self.elementwise: list[tuple[Place, Variable]] = []  #: The scalars that a hint narrows, as in `a[i] < 7`.
        self.moduli: list[tuple[Place, Modulus]] = []

    def size(self, variables: Mapping[str, Any]) -> int:
        if not self.length:
            return self.layout.size
        capacity: int = variables[self.capacity.name] if self.capacity else 0
        return self.layout.size * max(int(variables[self.length.name]), capacity)

    def build(self, builder: Builder, name: str) -> Any:
        return builder.memory(self, name)

    def decode(self, value: Any, big_endian: bool) -> Any:
        if not isinstance(value, bytes | bytearray):
            return value  # It is nil, or a field that the runner has replaced by its new value.
        item = self.layout
        if isinstance(value, Reslice | Resliced):
            value = value[: value.length * item.size]
        if item.kind is Kind.ARRAY and item.element and not (self.length and self.length.kind is Extent.SLICE):
            item = item.element
        items = values_in(self.element.swapped(value) if big_endian else value, item)
        return items[0] if self.layout.kind is Kind.STRUCT and not self.length and items else items

    def swapped(self, value: Any) -> Any:
        return self.element.swapped(value) if isinstance(value, bytes | bytearray) else value

    def buffer_count(self, variables: Mapping[str, Any]) -> int:
        return self.is_buffer

    def locate(self, steps: Sequence[str]) -> Place | None:
        """Where some field names and indexes lead. None if that is not one run of values."""
        place = Place(self.layout)
        if self.length and not steps:
            return Place(self.layout, count=None)
        if self.length and (steps[0].isdecimal() or steps[0] == EACH) and not self._indexes_first_array:
            place = Place(self.layout, count=None) if steps[0] == EACH else Place(self.layout, self._at(steps[0]))
            steps = steps[1:]
        for step in steps:
            layout = place.layout
            if layout.kind is Kind.STRUCT:
                offset, place.layout = next((at, field) for name, at, field in layout.fields if name == step)
            elif layout.element and step != EACH:
                offset, place.layout = int(step) * layout.element.size, layout.element
            elif layout.element and place.count == 1:
                offset, place = 0, Place(layout.element, place.offset, layout.length)
            else:
                return None
            place.offset += offset
        return place

    @property
    def _indexes_first_array(self) -> bool:
        """Go's `p[3]` on a pointer to an array is in that array, even if a hint says that more of them follow."""
        return self.layout.kind is Kind.ARRAY and self.length is not None and self.length.kind is Extent.POINTER

    def _at(self, index: str) -> int:
        return int(index) * self.layout.size


class Fields(Shape):
    """A struct that is passed by value, or that holds pointers."""

    def __init__(self, fields: dict[str, Shape]) -> None:
        self.fields = fields

    def build(self, builder: Builder, name: str) -> Any:
        return {field: shape.build(builder, f"{name}.{field}") for field, shape in self.fields.items()}

    def decode(self, value: Any, big_endian: bool) -> Any:
        if not isinstance(value, dict):
            return value
        return {field: shape.decode(value[field], big_endian) for field, shape in self.fields.items()}

    def swapped(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return value | {field: shape.swapped(value[field]) for field, shape in self.fields.items()}

    def buffer_count(self, variables: Mapping[str, Any]) -> int:
        return 1 + sum(shape.buffer_count(variables) for shape in self.fields.values())


class Items(Shape):
    """A slice or an array whose elements hold pointers. They share their variables."""

    def __init__(self, item: Shape, length: Variable | int) -> None:
        self.item = item
        self.length = length

    def _count(self, variables: Mapping[str, Any]) -> int:
        return self.length if isinstance(self.length, int) else int(variables.get(self.length.name, 1))

    def build(self, builder: Builder, name: str) -> Any:
        return [self.item.build(builder, f"{name}[{n}]") for n in range(self._count(builder.variables))]

    def decode(self, value: Any, big_endian: bool) -> Any:
        return [self.item.decode(item, big_endian) for item in value] if isinstance(value, list) else value

    def swapped(self, value: Any) -> Any:
        return list(map(self.item.swapped, value)) if isinstance(value, list) else value

    def buffer_count(self, variables: Mapping[str, Any]) -> int:
        return 1 + self._count(variables) * self.item.buffer_count(variables)


def mutable_copy(value: Any) -> Any:
    """A value that a call may change."""
    kind = type(value)
    if kind is bytes:
        return bytearray(value)
    if kind is Reslice:
        return Resliced(value, value.length)
    if kind is dict:
        return {field: mutable_copy(item) for field, item in value.items()}
    return [mutable_copy(item) for item in value] if kind is list else value
