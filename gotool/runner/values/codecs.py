"""Python values to Go values and back: a codec for each kind of type."""

from __future__ import annotations

from functools import cached_property
from itertools import islice
from operator import index as as_integer
from struct import pack, unpack

from gotool.abi.layout import LARGEST_REAL_ARRAY, Kind, Layouts
from gotool.arch.abi import abi_of
from gotool.emu.memory import AccessError
from gotool.runner.faults import ArgumentError
from gotool.runner.guards.buffers import Buffer, Original, Text
from gotool.runner.values import arrays
from gotool.runner.values.base import Codec, Exchange, is_byte_string, packer, type_name
from gotool.runner.values.lists import Item, Items
from gotool.runner.values.pointers import Address, Loan
from gotool.runner.values.resliced import Resliced
from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gotool.abi.layout import Layout

__all__ = ["Address", "Array", "Boolean", "Closure", "Codec", "Codecs", "Complex", "Exchange", "Float", "Integer"]
__all__ += ["Number", "Pointer", "Record", "Reference", "Resliced", "Slice", "String", "is_byte", "packer", "truth"]
__all__ += ["type_name"]


class Number(Codec):
    """A boolean, an integer or a float: one scalar."""

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        return next(scalars)


def truth(byte: int) -> bool | int:
    """The Python value of a Go bool's byte.

    A byte other than 0 and 1, which Go's code takes for true in some places and false in others, stays an int.
    """
    return bool(byte) if byte < 2 else byte


class Boolean(Number):
    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        if type(value).__name__ not in ("bool", "bool_"):  # numpy's is not a subclass
            raise self.mismatch(name, value, "a bool")
        scalars.append(bool(value))

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        return truth(next(scalars))


class Integer(Number):
    def __init__(self, type_layout: Layout, order: str) -> None:
        super().__init__(type_layout, order)
        self._least = 0 if type_layout.kind is Kind.UINT else -1 << 8 * self.size - 1
        self._most = self._least + (1 << 8 * self.size) - 1

    def load(self, data: bytes | memoryview, count: int, exchange: Exchange) -> list[Any]:
        return list(unpack(f"{self.order}{count}{self.parts[0][1]}", data))

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        try:
            number = as_integer(value)
        except TypeError:
            raise self.mismatch(name, value, "an int") from None
        if not self._least <= number <= self._most:
            shown = number if number.bit_length() < 200 else "the value"
            raise ArgumentError(
                f"{name} is {self.with_article}, and {shown} is out of its range {self._least} to {self._most}"
            )
        scalars.append(number)


class Float(Number):
    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        if isinstance(value, complex) or not hasattr(value, "__float__"):
            raise self.mismatch(name, value, "a float")
        self.append(value, scalars, name)

    def append(self, value: Any, scalars: list[Any], name: str) -> None:
        try:
            pack("<" + self.parts[0][1], float(value))
        except OverflowError:
            raise ArgumentError(f"{name} is {self.with_article}, and the value is out of its range") from None
        except TypeError:
            raise self.mismatch(name, value, "one number") from None
        scalars.append(float(value))


class Complex(Float):
    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        if not hasattr(value, "imag"):
            raise self.mismatch(name, value, "a complex")
        self.append(value.real, scalars, name)
        self.append(value.imag, scalars, name)

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        return complex(next(scalars), next(scalars))


class String(Codec):
    """Bytes that are not UTF-8 appear in a `str` as Python's surrogate escapes."""

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        try:
            data = value.encode(errors="surrogateescape") if isinstance(value, str) else memoryview(value).cast("B")
        except (TypeError, UnicodeError):
            raise self.mismatch(name, value, "a str that UTF-8 can encode, or bytes") from None
        buffer = Text(name, memoryview(data).toreadonly(), 1, (scalars, len(scalars)))
        buffer.source, buffer.counts = data, 1
        if type(data) is bytes:
            buffer.owner = data
        exchange.buffers.append(buffer)
        scalars += 0, buffer.size

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        return exchange.memory.read(next(scalars), next(scalars) % (1 << 64)).decode(errors="surrogateescape")


class Array(Codec):
    def __init__(self, type_layout: Layout, codecs: Codecs, element: model.Type) -> None:
        super().__init__(type_layout, codecs.order)
        self.element = codecs.of(element)
        self.length = type_layout.length
        self._packed = is_byte_string(type_layout)

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        items: list[Any] = []
        if isinstance(value, list | tuple):
            count = len(value)
            for n, item in enumerate(value):
                self.element.flatten(item, items if self._packed else scalars, exchange, f"{name}[{n}]")
            if self._packed:
                scalars.append(bytes(items))
        else:
            data = arrays.as_buffer(value, self, self.element, name, (items, 0)).contents()
            if len(data) != self.size:
                raise ArgumentError(
                    f"{name} is {self.with_article} of {self.size} bytes, but the buffer has {len(data)}"
                )
            count = self.length
            scalars += self.layout.unpack(data)
        if count != self.length:
            raise ArgumentError(f"{name} is {self.with_article}, but the list has {count} items")

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        if self._packed:
            return next(scalars)
        if type(self.element) in (Integer, Float):  # Each is its own scalar.
            items = list(islice(scalars, self.length))
        else:
            items = [self.element.build(scalars, exchange) for _ in range(self.length)]
        return bytes(items) if is_byte(self.element) else items


def is_byte(codec: Codec) -> bool:
    return codec.number_kind == "u" and codec.size == 1


class Record(Codec):
    """A struct. It takes a dict, whose missing fields are zero, or all of its fields in order; and gives a dict."""

    def __init__(self, type_layout: Layout, codecs: Codecs) -> None:
        super().__init__(type_layout, codecs.order)
        self.fields = [(str(name), offset, codecs.of(field.type)) for name, offset, field in type_layout.fields]

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        names = [field for field, _, _ in self.fields if field != "_"]
        if isinstance(value, list | tuple):
            if len(value) != len(names):
                raise ArgumentError(f"{name} is {self.with_article} with {len(names)} fields, not {len(value)}")
            value = dict(zip(names, value, strict=True))
        if not isinstance(value, dict):
            raise self.mismatch(name, value, "a dict or a tuple")
        if unknown := [key for key in value if key not in names]:
            raise ArgumentError(f"{name} is {self.with_article}, which has no field {unknown[0]}")
        for field, _, codec in self.fields:
            if field in value:
                codec.flatten(value[field], scalars, exchange, f"{name}.{field}")
            else:
                codec.zero(scalars)

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        fields = {field: codec.build(scalars, exchange) for field, _, codec in self.fields}
        fields.pop("_", None)
        return fields


class Reference(Codec):
    """A slice or a pointer."""

    def __init__(self, type_layout: Layout, codecs: Codecs, element: model.Type) -> None:
        super().__init__(type_layout, codecs.order)
        self.codecs = codecs
        self._element = element

    @cached_property
    def element(self) -> Codec:
        """The codec of what it points to. It is found late, because a struct may point to itself."""
        return self.codecs.of(self._element)


class Slice(Reference):
    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        if value is None:
            scalars += 0, 0, 0
            return
        element, pointer = self.element, (scalars, len(scalars))
        if type(value) in (list, tuple):
            buffer: Buffer = Items(name, value, element, exchange, pointer)
            length = len(value)
        else:
            buffer = arrays.as_buffer(value, self, element, name, pointer)
            length, rest = divmod(buffer.size, element.size or 1)
            if rest:
                raise ArgumentError(
                    f"{name} is {self.with_article}, but {buffer.size} bytes are not a multiple of {element.size}"
                )
        capacity, length = length, value.length if isinstance(value, Resliced) else length
        if not 0 <= length <= capacity:
            raise ArgumentError(f"{name} has room for {capacity} elements, so its length cannot be {length}")
        buffer.counts, buffer.unit = 2, element.size
        exchange.buffers.append(buffer)
        scalars += 0, length, capacity + exchange.spare

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        address, length, capacity = next(scalars), next(scalars), next(scalars)
        element = self.element
        if exchange.keeps_capacity and 0 <= length < capacity and element.size and not element.type_layout.has_pointers:
            return Resliced(bytes(exchange.memory.view(address, capacity * element.size)), length)
        if length < 0 or (length >> 24 and not element.size):
            raise AccessError(address, length % (1 << 64), False)
        size = length * element.size
        in_place = exchange.in_place and element.number_kind
        data = exchange.loan.view(exchange.memory, address, size) if in_place else exchange.memory.view(address, size)
        if is_byte(element):
            return data if exchange.in_place else bytes(data)
        if in_place:
            return arrays.numpy_view(data, element)
        return element.load(data, length, exchange)


class Pointer(Reference):
    """A pointer. Its buffer may be longer than what it points to, since Go passes `&a[0]` for all of `a`."""

    @property
    def is_untyped(self) -> bool:
        return self.type.underlying is model.UNSAFE_POINTER

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        untyped = self.is_untyped
        if isinstance(value, Address):
            _flatten_address(value, scalars, exchange, name)
            return
        if value is None or (untyped and isinstance(value, int)):
            self.codecs.of(model.UINTPTR).flatten(value or 0, scalars, exchange, name)
            return
        element, pointer = self.element, (scalars, len(scalars))
        if type(value) in (list, tuple, dict) and not untyped:
            if isinstance(element, Record) and type(value) is not list:
                buffer: Buffer = Item(name, value, element, exchange, pointer)
            else:
                buffer = Items(
                    name, value, element.element if isinstance(element, Array) else element, exchange, pointer
                )
        else:
            buffer = arrays.as_buffer(value, self, None if untyped else element, name, pointer)
        if isinstance(element, Array) and buffer.size < element.size <= LARGEST_REAL_ARRAY:
            raise ArgumentError(f"{name} is {self.with_article} and needs {element.size} bytes, but has {buffer.size}")
        exchange.buffers.append(buffer)
        scalars.append(0)

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        address = next(scalars)
        return exchange.pointer(address) if address else None


def _flatten_address(address: Address, scalars: list[Any], exchange: Exchange, name: str) -> None:
    """Give back a pointer that came from the guest. If it is into an earlier argument, all of that is passed again."""
    memory = address.memory
    if isinstance(memory, Original):
        exchange.buffers.append(memory.as_buffer(name, address, (scalars, len(scalars))))
    elif isinstance(memory, Loan) and not memory.memory:
        raise ArgumentError(f"{name} points into the stack or a buffer of a call that is over")
    scalars.append(int(address))


class Closure(Codec):
    """A function value: a pointer to the address of its code."""

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        if isinstance(value, Address):
            _flatten_address(value, scalars, exchange, name)
            return
        if value is not None:
            if not callable(value) or not exchange.code_address:
                raise self.mismatch(name, value, "a function" if exchange.code_address else "None")
            signature = self.type.underlying
            assert isinstance(signature, model.Signature)
            code = self.layout.pack(exchange.code_address(value, signature))
            exchange.buffers.append(Buffer(name, memoryview(code), 8, (scalars, len(scalars))))
        scalars.append(0)

    build = Pointer.build


class Codecs:
    """The codec of each type, on one target."""

    def __init__(self, arch: str) -> None:
        self.abi = abi_of(arch)
        self.layouts = Layouts(arch)
        self.sizes = self.layouts.sizes
        self.order = ">" if self.sizes.big_endian else "<"  #: as `struct` spells it
        self._known: dict[model.Type, Codec] = {}

    def of(self, type: model.Type) -> Codec:
        if type not in self._known:
            self._known[type] = self._make(self.layouts.of(type))
        return self._known[type]

    def _make(self, layout: Layout) -> Codec:
        if layout.kind is Kind.INVALID:
            raise ArgumentError("a type in the Go declaration has errors, which `gotool check` shows")
        match underlying := layout.type.underlying:
            case model.Slice():
                return Slice(layout, self, underlying.element)
            case model.Pointer():
                return Pointer(layout, self, underlying.element)
            case model.UNSAFE_POINTER:
                return Pointer(layout, self, model.BYTE)
            case model.Array():
                return Array(layout, self, underlying.element)
            case model.Struct():
                return Record(layout, self)
            case model.Signature():
                return Closure(layout, self.order)
        return _BASIC_CODECS.get(layout.kind, Codec)(layout, self.order)


_BASIC_CODECS: dict[Kind, type[Codec]] = {
    Kind.INT: Integer,
    Kind.UINT: Integer,
    Kind.BOOL: Boolean,
    Kind.FLOAT: Float,
    Kind.COMPLEX: Complex,
    Kind.STRING: String,
}
