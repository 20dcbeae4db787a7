"""Python values to Go values and back.

A Go value is a row of scalars, which is how both of Go's calling conventions see it: a slice is a pointer and two
integers, a struct is its fields' scalars. A `Codec` takes one type's values apart and puts them together again.
"""

from __future__ import annotations

from functools import cached_property
from operator import index as as_integer
from struct import Struct, calcsize, pack

from gotool.emu.memory import AccessError
from gotool.runner.faults import ArgumentError
from gotool.runner.guards.buffers import Buffer, Text
from gotool.runner.values import arrays
from gotool.runner.values.lists import Item, Items
from gotool.types import model
from gotool.types.sizes import Sizes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from gotool.emu.memory import Memory
    from gotool.runner.targets import Target

    Part = tuple[int, str]  # a scalar's offset, and its format for `struct`
    CodeAddress = Callable[[Any, model.Signature], int]

LARGEST_REAL_ARRAY = 1 << 20  # a pointer to a longer one is Go's idiom for "as many as there are"


class Address(int):
    """A pointer into guest memory. One into an argument is good until the next call."""

    memory: Memory

    def __new__(cls, value: int, memory: Memory) -> Address:
        address = super().__new__(cls, value)
        address.memory = memory
        return address

    def read(self, size: int, offset: int = 0) -> bytes:
        return self.memory.read(self + offset, size)

    def write(self, data: bytes, offset: int = 0) -> None:
        self.memory.write(self + offset, bytes(data))

    def __repr__(self) -> str:
        return hex(self)


class Exchange:
    """What converting a call's values needs beside the values themselves."""

    __slots__ = ("buffers", "code_address", "in_place", "memory", "spare")

    def __init__(self, memory: Memory, code_address: CodeAddress | None = None, in_place: bool = False) -> None:
        self.memory = memory
        self.code_address = code_address  #: gives a Python function an address that the guest can call
        self.in_place = in_place  #: slices of numbers come out as views of guest memory, not as copies
        self.spare = 0  #: added to each slice's capacity
        self.buffers: list[Buffer] = []  #: those that `flatten` met, which still need addresses


def packer(order: str, parts: Iterable[Part], size: int = 0) -> Struct:
    """The layout of scalars at given offsets, which ascend, padded to `size`."""
    formats, end = [order], 0
    for offset, code in parts:
        formats.append(f"{offset - end}x{code}" if offset > end else code)
        end = offset + calcsize(order + code)
    return Struct(f"{''.join(formats)}{max(size - end, 0)}x")


class Codec:
    """Converts the values of one Go type."""

    fits_registers = True
    number_kind = ""  #: as numpy has it: one of "biufc" for a boolean or a number

    def __init__(self, type: model.Type, codecs: Codecs) -> None:
        self.type = type
        self.codecs = codecs
        self.size = codecs.sizes.sizeof(type)
        self.alignment = codecs.sizes.alignof(type)

    @cached_property
    def parts(self) -> list[Part]:
        return [(offset, "Q") for offset in range(0, self.size, 8)]

    @cached_property
    def layout(self) -> Struct:
        return packer(self.codecs.order, self.parts, self.size)

    @property
    def innermost(self) -> Codec:
        """What an array of arrays is made of in the end; any other type itself."""
        return self

    def numbers(self) -> Iterator[tuple[int, str, int]]:
        """The offset, kind and size of each number in a value. A pointer has no kind."""
        yield 0, self.number_kind, self.size

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        """Append a value's scalars. This base class serves maps, channels and interfaces, which only Go can make."""
        if value is not None:
            raise self.mismatch(name, value, "None")
        scalars += [0] * len(self.parts)

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        """Make a value from the next scalars."""
        words = tuple(Address(next(scalars), exchange.memory) for _ in self.parts)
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


def type_name(type: model.Type) -> str:
    from gotool.types.format import type_string

    return type_string(type, lambda package: "")


class Number(Codec):
    """A boolean, an integer or a float: one scalar."""

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        return next(scalars)


def truth(byte: int) -> bool | int:
    """A byte other than 0 and 1, which Go's code takes for true in some places and false in others, stays an int."""
    return bool(byte) if byte < 2 else byte


class Boolean(Number):
    number_kind = "b"

    @cached_property
    def parts(self) -> list[Part]:
        return [(0, "B")]

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        if type(value).__name__ not in ("bool", "bool_"):  # numpy's is not a subclass
            raise self.mismatch(name, value, "a bool")
        scalars.append(bool(value))

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        return truth(next(scalars))


class Integer(Number):
    def __init__(self, type: model.Type, codecs: Codecs) -> None:
        super().__init__(type, codecs)
        unsigned = type.underlying.flags & model.UNSIGNED
        self.number_kind = "u" if unsigned else "i"
        self._least = 0 if unsigned else -1 << 8 * self.size - 1
        self._most = self._least + (1 << 8 * self.size) - 1
        self.parts = [(0, ("BHIQ" if unsigned else "bhiq")[self.size.bit_length() - 1])]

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
    number_kind = "f"

    @cached_property
    def parts(self) -> list[Part]:
        return [(0, "f" if self.size == 4 else "d")]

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
    number_kind = "c"

    @cached_property
    def parts(self) -> list[Part]:
        return [(0, "f"), (4, "f")] if self.size == 8 else [(0, "d"), (8, "d")]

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
        if type(data) is bytes:
            buffer.owner = data
        exchange.buffers.append(buffer)
        scalars += 0, buffer.size

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        return exchange.memory.read(next(scalars), next(scalars)).decode(errors="surrogateescape")


class Array(Codec):
    def __init__(self, type: model.Type, codecs: Codecs, array: model.Array) -> None:
        super().__init__(type, codecs)
        self.element = codecs.of(array.element)
        self.length = array.length
        self.fits_registers = not self.length or (self.length == 1 and self.element.fits_registers)
        self._packed = self.length > 1 and is_byte(self.element)  # then it is one scalar, of type bytes

    @cached_property
    def parts(self) -> list[Part]:
        if self._packed:
            return [(0, f"{self.size}s")]
        stride, parts = self.element.size, self.element.parts
        return [(n * stride + offset, code) for n in range(self.length) for offset, code in parts]

    @property
    def innermost(self) -> Codec:
        return self.element.innermost

    def numbers(self) -> Iterator[tuple[int, str, int]]:
        for start in range(0, self.size, self.element.size or 1):
            yield from ((start + offset, kind, size) for offset, kind, size in self.element.numbers())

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
        items = [self.element.build(scalars, exchange) for _ in range(self.length)]
        return bytes(items) if is_byte(self.element) else items


def is_byte(codec: Codec) -> bool:
    return codec.number_kind == "u" and codec.size == 1


class Record(Codec):
    """A struct. It takes a dict, whose missing fields are zero, or all of its fields in order; and gives a dict."""

    def __init__(self, type: model.Type, codecs: Codecs, struct: model.Struct) -> None:
        super().__init__(type, codecs)
        offsets = codecs.sizes.offsets(struct)
        self.fields = [(f.name, offset, codecs.of(f.type)) for f, offset in zip(struct.fields, offsets, strict=True)]
        self.fits_registers = all(codec.fits_registers for _, _, codec in self.fields)

    @cached_property
    def parts(self) -> list[Part]:
        return [(start + offset, code) for _, start, codec in self.fields for offset, code in codec.parts]

    def numbers(self) -> Iterator[tuple[int, str, int]]:
        for _, start, codec in self.fields:
            yield from ((start + offset, kind, size) for offset, kind, size in codec.numbers())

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

    def __init__(self, type: model.Type, codecs: Codecs, element: model.Type) -> None:
        super().__init__(type, codecs)
        self._element = element

    @cached_property
    def element(self) -> Codec:
        """Found late, because a struct may point to itself."""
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
        exchange.buffers.append(buffer)
        scalars += 0, length, length + exchange.spare

    def build(self, scalars: Iterator[Any], exchange: Exchange) -> Any:
        address, length, _ = next(scalars), next(scalars), next(scalars)
        element = self.element
        if length >> 63 or (length >> 24 and not element.size):
            raise AccessError(address, length, False)
        data = exchange.memory.view(address, length * element.size)
        if is_byte(element):
            return data if exchange.in_place else bytes(data)
        if exchange.in_place and element.number_kind:
            return arrays.numpy_view(data, element)
        return element.load(data, length, exchange)


class Pointer(Reference):
    """Its buffer may be longer than what it points to, since Go passes `&a[0]` for all of `a`."""

    @property
    def is_untyped(self) -> bool:
        return self.type.underlying is model.UNSAFE_POINTER

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        untyped = self.is_untyped
        if value is None or isinstance(value, int if untyped else Address):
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
        return Address(address, exchange.memory) if address else None


class Closure(Codec):
    """A function value: a pointer to the address of its code."""

    def flatten(self, value: Any, scalars: list[Any], exchange: Exchange, name: str) -> None:
        if value is not None and not isinstance(value, Address):
            if not callable(value) or not exchange.code_address:
                raise self.mismatch(name, value, "a function" if exchange.code_address else "None")
            signature = self.type.underlying
            assert isinstance(signature, model.Signature)
            code = self.layout.pack(exchange.code_address(value, signature))
            exchange.buffers.append(Buffer(name, memoryview(code), 8, (scalars, len(scalars))))
            value = None
        scalars.append(value or 0)

    build = Pointer.build


class Codecs:
    """The codec of each type, on one target."""

    def __init__(self, target: Target) -> None:
        self.order = target.order
        self.sizes = Sizes(target.name)
        self._known: dict[model.Type, Codec] = {}

    def of(self, type: model.Type) -> Codec:
        if type not in self._known:
            self._known[type] = self._make(type)
        return self._known[type]

    def _make(self, type: model.Type) -> Codec:
        match underlying := type.underlying:
            case model.Slice():
                return Slice(type, self, underlying.element)
            case model.Pointer():
                return Pointer(type, self, underlying.element)
            case model.Array() if underlying.length >= 0:
                return Array(type, self, underlying)
            case model.Struct():
                return Record(type, self, underlying)
            case model.Signature():
                return Closure(type, self)
            case model.UNSAFE_POINTER:
                return Pointer(type, self, model.BYTE)
            case model.INVALID | model.Array():
                raise ArgumentError("a type in the Go declaration has errors, which `gotool check` shows")
        return next((kind for flag, kind in _BASIC_CODECS if underlying.flags & flag), Codec)(type, self)


_BASIC_CODECS = (
    (model.INTEGER, Integer),
    (model.BOOLEAN, Boolean),
    (model.FLOAT, Float),
    (model.COMPLEX, Complex),
    (model.STRING, String),
)
