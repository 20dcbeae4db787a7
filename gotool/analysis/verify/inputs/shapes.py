"""From a function's parameter types to argument values.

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
    LARGEST_REAL_ARRAY,
    capacity_of,
    element_of,
    length_of,
    steps_after,
)
from gotool.runner.values.base import type_name
from gotool.runner.values.resliced import Resliced
from gotool.types.model import UINTPTR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any, Protocol

    from gotool.abi.layout import Layout
    from gotool.analysis.verify.inputs.hints import Hints, Modulus
    from gotool.types.model import Type

    class Builder(Protocol):
        """Gives the leaves of the tree that a shape builds."""

        variables: Mapping[str, Any]

        def memory(self, shape: Memory, name: str) -> Any: ...


MAX_BYTES = 4 << 20  #: The most that one buffer may take.
MAX_BUFFERS = 480  #: The most that one call may have. The runner's own limit leaves room for a few more.
USUAL_ITEMS = 4  #: The most elements of a slice of pointers, unless a hint asks for more.


class NotRun(Exception):
    """A function cannot be called as things stand. `hints` are the comments that would help."""

    def __init__(self, reason: str, hints: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.reason = reason
        self.hints = list(hints)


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

    def buffer_count(self, variables: Mapping[str, Any]) -> int:
        return 1 + self._count(variables) * self.item.buffer_count(variables)


class Parameters:
    """The shapes of a function's parameters, and their variables. Raises `NotRun`."""

    def __init__(self, names: Sequence[str], types: Sequence[Type], hints: Hints) -> None:
        self.names = list(names)
        self.variables: dict[str, Variable] = {}
        self.memories: dict[str, Memory] = {}  #: By path.
        self.unsized: dict[str, Variable] = {}  #: The pointers to a number, which may well be the first of many.
        self.slices: list[str] = []
        self.strings: list[str] = []
        self.left_nil: list[str] = []
        self.addresses: list[str] = []  #: The variables of type uintptr.
        self.reduced: set[str] = set()  #: The paths whose modulus has found a buffer to apply to.
        self._hints = hints
        self._mentioned = sorted(hints.mentioned)
        self._open: list[Layout] = []  # What the pointers that led here point to.
        self.layouts = [hints.scope.paths.layouts.of(type) for type in types]
        self.shapes = [self._shape(layout, name) for name, layout in zip(names, self.layouts, strict=True)]
        for name, layout in zip(names, self.layouts, strict=True):
            if name in self.left_nil:
                kind = type_name(layout.type)
                raise NotRun(f"{name} is {'an' if kind[0] in 'aeioAEIO' else 'a'} {kind}, which verify cannot make")
        if not self.fits({}):
            raise NotRun(f"its arguments take more than the limit of {MAX_BUFFERS} buffers")

    def fits(self, variables: Mapping[str, Any]) -> bool:
        """Whether an input stays within the limit on buffers."""
        return sum(shape.buffer_count(variables) for shape in self.shapes) <= MAX_BUFFERS

    def chooses(self, name: str) -> bool:
        """Whether a name in a hint is one whose value an input decides."""
        each = (variable.name for memory in self.memories.values() for _, variable in memory.elementwise)
        return name in self.variables or name in each

    def outline(self) -> object:
        """Equal for declarations that take the same inputs, whatever they name their parameters."""
        variables = [(each.kind, each.size) for each in self.variables.values()]
        memories = [(each.layout.size, each.element.scalars) for each in self.memories.values()]
        return tuple(layout.kind for layout in self.layouts), tuple(variables), tuple(memories)

    def _shape(self, layout: Layout, path: str) -> Shape:
        element = element_of(layout, self._hints.scope.paths.layouts)
        match layout.kind:
            case Kind.BOOL | Kind.INT | Kind.UINT | Kind.FLOAT | Kind.COMPLEX:
                return Scalar(self._scalar(layout, path))
            case Kind.STRING if element:
                self.strings.append(path)
                return self._memory(path, element, self._length(path, Extent.SLICE, 1))
            case Kind.STRUCT:
                return Fields({name: self._shape(field, f"{path}.{name}") for name, _, field in _named(layout)})
            case Kind.ARRAY if not layout.has_pointers:
                return self._memory(path, layout, is_buffer=False)
            case Kind.ARRAY if element and layout.length <= MAX_BUFFERS:
                return Items(self._shape(element, f"{path}[]"), layout.length)
            case Kind.SLICE | Kind.POINTER if element and element not in self._open:
                self._open.append(element)
                shape = (self._slice if layout.kind is Kind.SLICE else self._pointee)(element, path)
                self._open.pop()
                return shape
        self.left_nil.append(path)
        return Shape()

    def _slice(self, element: Layout, path: str) -> Shape:
        self.slices.append(path)
        if element.has_pointers:
            return self._items(element, path)
        memory = self._memory(path, element, self._length(path, Extent.SLICE, element.size))
        if (name := capacity_of(path)) in self._mentioned:
            memory.capacity = self.variables[name] = Variable(name, Extent.CAPACITY, element.size)
        return memory

    def _items(self, element: Layout, path: str) -> Shape:
        length = self._length(path, Extent.ITEMS, element.size)
        length.high = MAX_BUFFERS if length.name in self._mentioned else USUAL_ITEMS
        return Items(self._shape(element, f"{path}[]"), length)

    def _pointee(self, target: Layout, path: str) -> Shape:
        is_sized = path in self._hints.sized
        if target.kind is Kind.ARRAY and target.element and target.size > LARGEST_REAL_ARRAY:
            target = target.element
        if target.has_pointers:
            if target.kind is Kind.ARRAY or (target.kind is Kind.STRUCT and not is_sized):
                return self._shape(target, path)
            return self._items(target, path) if is_sized else Items(self._shape(target, f"{path}[]"), 1)
        if not is_sized and target.kind in (Kind.ARRAY, Kind.STRUCT):
            return self._memory(path, target)
        length = self._length(path, Extent.POINTER, target.size)
        if not is_sized:
            self.unsized[path] = length
        return self._memory(path, target, length)

    def _memory(self, path: str, layout: Layout, length: Variable | None = None, *, is_buffer: bool = True) -> Memory:
        if Kind.INVALID in layout.contents:
            raise NotRun("a type in its Go declaration has errors, which `gotool check` shows")
        if layout.size > MAX_BYTES:
            raise NotRun(f"{path} takes more than the limit of {MAX_BYTES >> 20} MB")
        memory = self.memories[path] = Memory(layout, length, is_buffer=is_buffer)
        memory.fields = [] if length else list(self._fields_in(layout, path, 0))
        for name in self._mentioned:
            steps = steps_after(name, path) if name not in self.variables else None
            if steps and (place := memory.locate(steps)) and f"[{EACH}]" in name:
                memory.elementwise.append((place, Variable(name, place.layout.kind, place.layout.size)))
            elif steps and place:
                memory.fields.append((place, self._scalar(place.layout, name)))
        for name, modulus in self._hints.moduli.items():
            steps = [] if steps_after(path, name) is not None else steps_after(name, path)
            if steps is not None and (place := memory.locate(steps)) and _holds_numbers(place, modulus):
                memory.moduli.append((place, modulus))
                self.reduced.add(name)
        return memory

    def _fields_in(self, layout: Layout, path: str, start: int) -> Iterator[tuple[Place, Variable]]:
        for name, offset, field in _named(layout) if layout.kind is Kind.STRUCT else ():
            if field.is_scalar:
                yield Place(field, start + offset), self._scalar(field, f"{path}.{name}")
            yield from self._fields_in(field, f"{path}.{name}", start + offset)

    def _scalar(self, layout: Layout, path: str) -> Variable:
        if layout.type.underlying is UINTPTR:
            self.addresses.append(path)
        self.variables[path] = Variable(path, layout.kind, layout.size)
        return self.variables[path]

    def _length(self, path: str, kind: Extent, size: int) -> Variable:
        variable = self.variables[length_of(path)] = Variable(length_of(path), kind, size)
        return variable


def _named(struct: Layout) -> list[tuple[str, int, Layout]]:
    return [(str(name), offset, field) for name, offset, field in struct.fields if name != "_"]


def _holds_numbers(place: Place, modulus: Modulus) -> bool:
    """Whether a place is made of integers of one width, with room for at least one number below a modulus."""
    element = Element(place.layout)
    is_contiguous = place.count is None and place.stride == place.layout.size
    has_room = is_contiguous or modulus.value <= 1 << 8 * place.layout.size
    return has_room and len(element.widths) == 1 and not element.not_integers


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
