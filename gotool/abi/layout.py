"""The layout of a type: what its values are made of, down to the scalars that one load or store moves.

A `Layout` describes a type. A `Part` is a value of it at an offset, or a piece of such a value, and knows the path
that leads to it. For `func f(p struct{ n int32; b []byte })`:

    p          struct   0
    p_n        int      0
    p_b        slice    8
    p_b_base   pointer  8
    p_b_len    int     16
    p_b_cap    int     24

Parts are made as they are asked for, so an array of a billion elements costs nothing until it is walked.
"""

from __future__ import annotations

from enum import Enum
from functools import cached_property

from gotool.types import model
from gotool.types.sizes import Sizes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    #: A field's name, an element's index, or assembly's name for a word of a string, slice, interface or complex.
    Step = str | int
    #: A direct piece of a value: the step to it, its offset in the value, and its layout.
    Member = tuple[Step, int, "Layout"]

LARGEST_REAL_ARRAY = 1 << 20  #: in bytes; a pointer to a longer one is Go's idiom for "as many as there are"


class Kind(Enum):
    """How a value is represented. The first five are the scalars."""

    BOOL = "bool"
    INT = "int"
    UINT = "uint"
    FLOAT = "float"
    POINTER = "pointer"  #: any one word that the collector follows, so also a map, a channel or a function
    COMPLEX = "complex"
    STRING = "string"
    SLICE = "slice"
    INTERFACE = "interface"
    STRUCT = "struct"
    ARRAY = "array"
    INVALID = "invalid"  #: the type's declaration has errors


_SCALARS = (Kind.BOOL, Kind.INT, Kind.UINT, Kind.FLOAT, Kind.POINTER)
_KIND_OF_FLAG = (
    (model.UNSIGNED, Kind.UINT),
    (model.INTEGER, Kind.INT),
    (model.BOOLEAN, Kind.BOOL),
    (model.FLOAT, Kind.FLOAT),
    (model.COMPLEX, Kind.COMPLEX),
    (model.STRING, Kind.STRING),
)
_KIND_OF_CLASS: dict[object, Kind] = {
    model.Slice: Kind.SLICE,
    model.Interface: Kind.INTERFACE,
    model.Struct: Kind.STRUCT,
    model.Array: Kind.ARRAY,
}


def _kind_of(underlying: model.Type) -> Kind:
    if underlying is model.INVALID or (isinstance(underlying, model.Array) and underlying.length < 0):
        return Kind.INVALID
    basic = next((kind for flag, kind in _KIND_OF_FLAG if underlying.flags & flag), None)
    return basic or _KIND_OF_CLASS.get(type(underlying), Kind.POINTER)


class Layouts:
    """The layout of each type, on one target."""

    def __init__(self, goarch: str) -> None:
        self.sizes = Sizes(goarch)
        self._known: dict[model.Type, Layout] = {}

    def of(self, type: model.Type) -> Layout:
        if type not in self._known:
            self._known[type] = Layout(type, self)
        return self._known[type]

    def part(self, type: model.Type, name: str = "", offset: int = 0) -> Part:
        """A whole value of a type, to walk from."""
        return Part(self.of(type), offset, name)


class Layout:
    """How the values of one type lie in memory."""

    def __init__(self, type: model.Type, layouts: Layouts) -> None:
        self.type = type
        self.kind = _kind_of(type.underlying)
        self.is_scalar = self.kind in _SCALARS
        self.size = layouts.sizes.sizeof(type)  #: `sizes.TOO_LARGE` if an int64 cannot hold it
        self.alignment = layouts.sizes.alignof(type)
        #: The number of elements of an array; 0 for any other type.
        self.length = max(type.underlying.length, 0) if isinstance(type.underlying, model.Array) else 0
        self._layouts = layouts

    @cached_property
    def element(self) -> Layout | None:
        """What an array holds, or what a slice, a string or a typed pointer points to."""
        underlying = self.type.underlying
        if isinstance(underlying, model.Array | model.Slice | model.Pointer):
            return self._layouts.of(underlying.element)
        return self._layouts.of(model.BYTE) if self.kind is Kind.STRING else None

    @cached_property
    def fields(self) -> list[Member]:
        """A struct's fields, or the words of a string, slice, interface or complex number. An array has none."""
        underlying, of = self.type.underlying, self._layouts.of
        if isinstance(underlying, model.Struct):
            offsets = self._layouts.sizes.offsets(underlying)
            return [(field.name, at, of(field.type)) for field, at in zip(underlying.fields, offsets, strict=True)]
        return [(name, n * of(word).size, of(word)) for n, (name, word) in enumerate(self._words())]

    def _words(self) -> list[tuple[str, model.Type]]:
        underlying = self.type.underlying
        if self.kind is Kind.COMPLEX:
            half = model.FLOAT32 if self.size == 8 else model.FLOAT64
            return [("real", half), ("imag", half)]
        if isinstance(underlying, model.Interface):
            # The first word never points into the heap, so Go's pointer maps leave it out.
            first = "itable" if underlying.methods or underlying.embeddeds else "type"
            return [(first, model.UINTPTR), ("data", model.UNSAFE_POINTER)]
        header: list[tuple[str, model.Type]] = [("base", model.UNSAFE_POINTER), ("len", model.INT), ("cap", model.INT)]
        return header[: {Kind.SLICE: 3, Kind.STRING: 2}.get(self.kind, 0)]

    def members(self, most_elements: int | None = None) -> Iterator[Member]:
        """The direct pieces, in the order of their offsets. An array whose elements take no space has none."""
        if self.kind is not Kind.ARRAY:
            yield from self.fields
        elif (element := self.element) and element.size > 0:
            for index in range(self.length if most_elements is None else min(self.length, most_elements)):
                yield index, index * element.size, element

    def member_at(self, offset: int) -> Member | None:
        """The direct piece that holds a byte. None for padding, and in a scalar."""
        if not 0 <= offset < self.size:
            return None
        if self.kind is Kind.ARRAY and (element := self.element):
            index = offset // element.size
            return index, index * element.size, element
        return next((field for field in self.fields if field[1] <= offset < field[1] + field[2].size), None)

    def scalars(self) -> Iterator[tuple[int, Layout]]:
        """The offset and layout of each scalar. This is quicker than `Part.scalars`, which also gives their paths."""
        if self.is_scalar:
            yield 0, self
        for _, start, member in self.members():
            for offset, scalar in member.scalars() if member.size else ():
                yield start + offset, scalar

    @cached_property
    def contents(self) -> frozenset[Kind]:
        """The kinds of this value and of all its pieces."""
        return frozenset({self.kind}).union(*(member.contents for _, _, member in self.members(1)))

    @property
    def has_pointers(self) -> bool:
        return Kind.POINTER in self.contents

    @cached_property
    def scalar_count(self) -> int:
        once = sum(member.scalar_count for _, _, member in self.members(1))
        return once * self.length if self.kind is Kind.ARRAY else once + self.is_scalar

    @cached_property
    def depth(self) -> int:
        """How many levels of pieces there are below this value."""
        return max((member.depth + 1 for _, _, member in self.members(1)), default=0)

    @cached_property
    def has_uintptr(self) -> bool:
        return self.type.underlying is model.UINTPTR or any(member.has_uintptr for _, _, member in self.members(1))

    @cached_property
    def fits_registers(self) -> bool:
        """Whether a value may be passed in registers. An array of several elements may not, as code may index it."""
        if self.length and self.element:
            return self.length == 1 and self.element.fits_registers
        return all(field.fits_registers for _, _, field in self.fields)

    def __repr__(self) -> str:
        return f"<Layout of {self.type}>"


class Part:
    """A value at an offset, or a piece of one."""

    __slots__ = ("layout", "offset", "parent", "step")

    def __init__(self, layout: Layout, offset: int, step: Step, parent: Part | None = None) -> None:
        self.layout = layout
        self.offset = offset
        self.step = step  #: how to get here from the parent; a whole value has its name instead
        self.parent = parent

    @property
    def type(self) -> model.Type:
        return self.layout.type

    @property
    def kind(self) -> Kind:
        return self.layout.kind

    @property
    def size(self) -> int:
        return self.layout.size

    @property
    def end(self) -> int:
        return self.offset + self.layout.size

    @property
    def is_pointer(self) -> bool:
        return self.layout.kind is Kind.POINTER

    @property
    def path(self) -> tuple[Step, ...]:
        """The whole value's name and the steps from it, such as `("p", "rows", 3, "len")`."""
        return (*self.parent.path, self.step) if self.parent else (self.step,)

    @property
    def name(self) -> str:
        """The path as assembly spells it: `p_rows_3_len`."""
        return "_".join(map(str, self.path))

    @property
    def expression(self) -> str:
        """The path as Go would spell it: `p.rows[3].len`."""
        first, *steps = self.path
        return f"{first}{''.join(f'[{step}]' if isinstance(step, int) else f'.{step}' for step in steps)}"

    def _piece(self, member: Member) -> Part:
        step, offset, layout = member
        return Part(layout, self.offset + offset, step, self)

    def pieces(self, most_elements: int | None = None) -> Iterator[Part]:
        """The direct pieces. `most_elements` cuts each array short."""
        return map(self._piece, self.layout.members(most_elements))

    def walk(self, most_elements: int | None = None) -> Iterator[Part]:
        """This part and its pieces at every depth, each before its own pieces."""
        yield self
        for piece in self.pieces(most_elements):
            yield from piece.walk(most_elements)

    def find(self, *kinds: Kind) -> Iterator[Part]:
        """The outermost parts of these kinds. An array that holds none is not walked."""
        if self.layout.kind in kinds:
            yield self
        elif not self.layout.contents.isdisjoint(kinds):
            for piece in self.pieces():
                yield from piece.find(*kinds)

    def scalars(self) -> Iterator[Part]:
        return self.find(*_SCALARS)

    def pointers(self) -> Iterator[Part]:
        """The words that the collector follows."""
        return self.find(Kind.POINTER)

    def at(self, offset: int) -> Part | None:
        """The smallest part that holds a byte: a scalar, or the struct whose padding it is."""
        if not self.offset <= offset < self.end:
            return None
        member = self.layout.member_at(offset - self.offset)
        return self._piece(member).at(offset) if member else self

    def named(self, name: str) -> Iterator[Part]:
        """The parts that assembly knows by a name. There can be several, as `p_a_b` is both `p.a.b` and `p.a_b`."""
        own = self.name
        if name == own:
            yield self
        elif name.startswith(own + "_"):
            members = self.layout.fields
            index = name[len(own) + 1 :].partition("_")[0]
            if self.kind is Kind.ARRAY and index.isdecimal() and len(index) < 20 and self.layout.element:
                member = self.layout.member_at(int(index) * self.layout.element.size)
                members = [member] if member else []
            for member in members:
                yield from self._piece(member).named(name)

    def __repr__(self) -> str:
        return f"<Part {self.name}+{self.offset}: {self.type}>"
