"""From a function's parameter types to argument values.

An input is decided by its *variables*: each scalar parameter or field, such as `n` or `d.size`, and the length of
each buffer, such as `len(p)`. A `Shape` builds one parameter from those. The values that it builds are trees of
scalars, `bytes` in the guest's byte order, dicts for structs and lists for sequences that hold pointers.
"""

from __future__ import annotations

from zlib import crc32

from gotool.analysis.verify.inputs.contents import Element, Filler
from gotool.runner.values import codecs as values
from gotool.types.model import BYTE, UINTPTR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping, Sequence
    from typing import Any

    from gotool.runner.values.codecs import Codec, Codecs, Exchange
    from gotool.types.model import Type

MAX_BYTES = 4 << 20  #: of one buffer
MAX_ITEMS = 4  #: of a slice whose elements hold pointers, since each of those takes a buffer of its own
_MOST_BUFFERS = 200  # of one call
_MOST_POINTERS = 64  # in an array

SLICE = "slice"  #: or a string
POINTER = "pointer"
ITEMS = "items"  #: elements that hold pointers


class NotRun(Exception):
    """A function cannot be called as things stand. `hints` are the comments that would help."""

    def __init__(self, reason: str, hints: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.reason = reason
        self.hints = list(hints)


class Variable:
    """`kind` is a scalar's `Codec.number_kind`, or what a length is of: SLICE, POINTER or ITEMS."""

    __slots__ = ("high", "kind", "low", "name", "size")

    def __init__(self, name: str, kind: str, size: int, low: int = 0, high: int = 0) -> None:
        self.name = name
        self.kind = kind
        self.size = size  #: bytes of a scalar, or of one element
        self.low = low
        self.high = high

    @property
    def is_integer(self) -> bool:
        return self.kind in ("i", "u")

    @property
    def is_length(self) -> bool:
        return self.kind in (SLICE, POINTER, ITEMS)


def length_of(path: str) -> str:
    return f"len({path})"


class Builder:
    """What shapes need while they build one input for one byte order."""

    def __init__(
        self, variables: Mapping[str, Any], filler: Filler, seed: int, zeroed: Collection[str], big_endian: bool
    ) -> None:
        self.variables = variables
        self.big_endian = big_endian
        self.sizes: dict[str, int] = {}  #: the bytes of each buffer, under the runner's name for it
        self._filler = filler
        self._seed = seed
        self._zeroed = zeroed

    def contents(self, name: str, element: Element, size: int) -> bytes:
        if name in self._zeroed:
            return bytes(size)
        return element.fill(size, self._filler, self._seed, crc32(name.encode(), self._seed))


class Shape:
    """This base class is a value that only Go can make, and so is left nil."""

    def build(self, builder: Builder, name: str) -> Any:
        return None

    def decode(self, value: Any, big_endian: bool, exchange: Exchange) -> Any:
        """An argument, before or after a call, as numbers that are the same on every target."""
        return value


class Scalar(Shape):
    def __init__(self, variable: Variable) -> None:
        self.variable = variable

    def build(self, builder: Builder, name: str) -> Any:
        return builder.variables[self.variable.name]


class Memory(Shape):
    """Elements that hold no pointer: a buffer, or an array that lies in its parent."""

    def __init__(self, codec: Codec, length: Variable | None = None, *, is_buffer: bool = True) -> None:
        """It holds `length` values of `codec`, or else one."""
        self.codec = codec
        self.element = Element(codec)
        self.length = length
        self.is_buffer = is_buffer
        self.fields: list[tuple[int, Codec, Variable]] = []  #: scalars in it that are variables, by offset

    def build(self, builder: Builder, name: str) -> Any:
        size = self.codec.size * (builder.variables[self.length.name] if self.length else 1)
        data: bytes | bytearray = builder.contents(name, self.element, size)
        if self.fields:
            data = bytearray(data)
            for offset, codec, variable in self.fields:
                codec.layout.pack_into(data, offset, builder.variables[variable.name])
        if self.is_buffer:
            builder.sizes[name] = size
            if len(builder.sizes) > _MOST_BUFFERS:
                raise NotRun(f"its arguments take more than the limit of {_MOST_BUFFERS} buffers")
        return bytes(self.element.swapped(data) if builder.big_endian else data)

    def decode(self, value: Any, big_endian: bool, exchange: Exchange) -> Any:
        if not isinstance(value, bytes | bytearray):
            return value  # nil, or a field that the runner has replaced by its new value
        item = self.codec
        if isinstance(item, values.Array) and not (self.length and self.length.kind == SLICE):
            item = item.element
        if values.is_byte(item):
            return bytearray(value)
        data = bytes(self.element.swapped(value) if big_endian else value)
        items = item.load(data, len(data) // (item.size or 1), exchange)
        return items[0] if isinstance(self.codec, values.Record) and not self.length and items else items


class Fields(Shape):
    """A struct that is passed by value, or that holds pointers."""

    def __init__(self, fields: dict[str, Shape]) -> None:
        self.fields = fields

    def build(self, builder: Builder, name: str) -> Any:
        return {field: shape.build(builder, f"{name}.{field}") for field, shape in self.fields.items()}

    def decode(self, value: Any, big_endian: bool, exchange: Exchange) -> Any:
        if not isinstance(value, dict):
            return value
        return {field: shape.decode(value[field], big_endian, exchange) for field, shape in self.fields.items()}


class Items(Shape):
    """A slice or an array whose elements hold pointers. They share their variables."""

    def __init__(self, item: Shape, length: Variable | int) -> None:
        self.item = item
        self.length = length

    def build(self, builder: Builder, name: str) -> Any:
        count = self.length if isinstance(self.length, int) else builder.variables[self.length.name]
        return [self.item.build(builder, f"{name}[{n}]") for n in range(count)]

    def decode(self, value: Any, big_endian: bool, exchange: Exchange) -> Any:
        return [self.item.decode(item, big_endian, exchange) for item in value] if isinstance(value, list) else value


class Parameters:
    """The shapes of a function's parameters, and their variables. Raises `NotRun`."""

    def __init__(self, names: Sequence[str], types: Sequence[Type], codecs: Codecs, sized: Collection[str]) -> None:
        """`codecs` are little-endian. `sized` has the pointers whose length a hint gives."""
        self.names = list(names)
        self.variables: dict[str, Variable] = {}
        self.unsized: dict[str, Variable] = {}  #: pointers to a number, which may well be the first of many
        self.slices: list[str] = []
        self.strings: list[str] = []
        self.left_nil: list[str] = []
        self.addresses: list[str] = []  #: variables of type uintptr
        self._sized = sized
        self._open: list[Codec] = []  # what the pointers that led here point to
        self.codecs = [codecs.of(type) for type in types]
        self.shapes = [self._shape(codec, name) for name, codec in zip(names, self.codecs, strict=True)]
        for name, codec in zip(names, self.codecs, strict=True):
            if name in self.left_nil:
                raise NotRun(f"{name} is {codec.with_article}, which verify cannot make")

    def outline(self) -> object:
        """Equal for declarations that take the same inputs. A struct of one name may differ between targets."""
        variables = [(each.name, each.kind, each.size) for each in self.variables.values()]
        sizes = [each.element.size if isinstance(each, values.Reference) else each.size for each in self.codecs]
        return tuple(self.names), tuple(map(str, self.codecs)), tuple(sizes), tuple(variables)

    def _shape(self, codec: Codec, path: str) -> Shape:
        match codec:
            case values.Number():
                return Scalar(self._scalar(codec, path))
            case values.String():
                self.strings.append(path)
                return Memory(codec.codecs.of(BYTE), self._length(path, SLICE, 1))
            case values.Record():
                return Fields({name: self._shape(each, f"{path}.{name}") for name, _, each in _named(codec)})
            case values.Array() if _is_plain(codec):
                return Memory(self._bounded(codec, path), is_buffer=False)
            case values.Array() if codec.length <= _MOST_POINTERS:
                return Items(self._shape(codec.element, f"{path}[]"), codec.length)
            case values.Reference() if codec.element not in self._open:
                self._open.append(codec.element)
                shape = (self._slice if isinstance(codec, values.Slice) else self._pointee)(codec.element, path)
                self._open.pop()
                return shape
        self.left_nil.append(path)
        return Shape()

    def _slice(self, element: Codec, path: str) -> Shape:
        self.slices.append(path)
        if _is_plain(element):
            return Memory(self._bounded(element, path), self._length(path, SLICE, element.size))
        return self._items(element, path)

    def _items(self, element: Codec, path: str) -> Shape:
        length = self._length(path, ITEMS, element.size)
        length.high = MAX_ITEMS
        return Items(self._shape(element, f"{path}[]"), length)

    def _pointee(self, target: Codec, path: str) -> Shape:
        if isinstance(target, values.Array) and target.size > values.LARGEST_REAL_ARRAY:
            target = target.element
        if not _is_plain(target):
            if isinstance(target, values.Array) or (isinstance(target, values.Record) and path not in self._sized):
                return self._shape(target, path)
            return self._items(target, path) if path in self._sized else Items(self._shape(target, f"{path}[]"), 1)
        if path in self._sized or isinstance(target, values.Number):
            length = self._length(path, POINTER, target.size)
            if path not in self._sized:
                self.unsized[path] = length
            return Memory(self._bounded(target, path), length)
        memory = Memory(self._bounded(target, path))
        memory.fields = list(self._scalars_in(target, path, 0))
        return memory

    def _scalars_in(self, codec: Codec, path: str, start: int) -> Iterator[tuple[int, Codec, Variable]]:
        if isinstance(codec, values.Record):
            for name, offset, field in _named(codec):
                yield from self._scalars_in(field, f"{path}.{name}", start + offset)
        elif isinstance(codec, values.Number) and codec.number_kind != "c":
            yield start, codec, self._scalar(codec, path)

    def _scalar(self, codec: Codec, path: str) -> Variable:
        low = -1 << 8 * codec.size - 1 if codec.number_kind == "i" else 0
        if codec.type.underlying is UINTPTR:
            self.addresses.append(path)
        self.variables[path] = Variable(path, codec.number_kind, codec.size, low, low + (1 << 8 * codec.size) - 1)
        return self.variables[path]

    def _length(self, path: str, kind: str, size: int) -> Variable:
        variable = Variable(length_of(path), kind, size, 0, MAX_BYTES // (size or 1))
        self.variables[variable.name] = variable
        return variable

    def _bounded(self, codec: Codec, path: str) -> Codec:
        if codec.size > MAX_BYTES:
            raise NotRun(f"{path} takes more than the limit of {MAX_BYTES >> 20} MB")
        return codec


def _named(record: values.Record) -> list[tuple[str, int, Codec]]:
    return [field for field in record.fields if field[0] != "_"]


def _is_plain(codec: Codec) -> bool:
    """Whether it holds no pointer."""
    codec = codec.innermost
    if isinstance(codec, values.Record):
        return all(_is_plain(field) for _, _, field in codec.fields)
    return isinstance(codec, values.Number)


def mutable_copy(value: Any) -> Any:
    """A value that a call may change."""
    kind = type(value)
    if kind is bytes:
        return bytearray(value)
    if kind is dict:
        return {field: mutable_copy(item) for field, item in value.items()}
    return [mutable_copy(item) for item in value] if kind is list else value
