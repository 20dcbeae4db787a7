"""From a function's parameter types and its hints to the shapes of its arguments."""

from __future__ import annotations

from functools import cached_property

from gotool.abi.layout import LARGEST_REAL_ARRAY, Kind
from gotool.analysis.verify.inputs.contents import Element
from gotool.analysis.verify.inputs.paths import (
    EACH,
    capacity_of,
    element_of,
    length_of,
    steps_after,
)
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.shapes import (
    MAX_BYTES,
    Extent,
    Fields,
    Items,
    Memory,
    Place,
    Scalar,
    Shape,
    Variable,
)
from gotool.runner.values.base import type_name
from gotool.types.model import UINTPTR, Named
from gotool.types.objects import Const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from gotool.abi.layout import Layout
    from gotool.analysis.verify.inputs.hints import Hint, Hints, Modulus
    from gotool.types.model import Type

MAX_BUFFERS = 480  #: The most that one call may have. The runner's own limit leaves room for a few more.
USUAL_ITEMS = 4  #: The most elements of a slice of pointers, unless a hint asks for more.
_ENUMERATED = range(-1, 256)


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
        self._reduced: set[str] = set()  # The paths whose modulus has found a buffer to apply to.
        self._named_integers: dict[str, Named] = {}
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

    def unusable_hints(self) -> list[tuple[Hint, str]]:
        """Each hint that names something which inputs do not choose, with the message for it."""
        hints, each = self._hints, (one.name for memory in self.memories.values() for _, one in memory.elementwise)
        chosen = {*self.variables, *each}
        used = [(hint, name) for hint, stated in hints.stated.items() for part in stated for name in part.names]
        unknown = [(hint, name) for hint, name in dict.fromkeys(used) if name not in chosen]
        unknown += [(hint, path) for path, hint in hints.stated_moduli.items() if path not in self._reduced]
        return [(hint, f"verify does not choose {name} in a way that this hint can narrow") for hint, name in unknown]

    @cached_property
    def enumerations(self) -> dict[str, tuple[str, list[int]]]:
        """For each variable whose type is a list of constants, the name of that type and their values."""
        found = ((path, named, _constants_of(named)) for path, named in self._named_integers.items())
        return {path: (named.object.name, values) for path, named, values in found if len(values) > 1}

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
                self._reduced.add(name)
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
        if self.variables[path].is_integer and isinstance(layout.type.actual, Named):
            self._named_integers[path] = layout.type.actual
        return self.variables[path]

    def _length(self, path: str, kind: Extent, size: int) -> Variable:
        variable = self.variables[length_of(path)] = Variable(length_of(path), kind, size)
        return variable


def _constants_of(named: Named) -> list[int]:
    """The values of the constants that have a type. None count if one is large, as a unit or a modulus is."""
    package = named.object.package
    declared = map(package.scope.lookup, package.scope) if package else ()
    values = {each.value for each in declared if isinstance(each, Const) and each.type.actual is named}
    small = [number for number in _ENUMERATED if number in values]
    return small if len(small) == len(values) else []


def _named(struct: Layout) -> list[tuple[str, int, Layout]]:
    return [(str(name), offset, field) for name, offset, field in struct.fields if name != "_"]


def _holds_numbers(place: Place, modulus: Modulus) -> bool:
    """Whether a place is made of integers of one width, with room for at least one number below a modulus."""
    element = Element(place.layout)
    is_contiguous = place.count is None and place.stride == place.layout.size
    has_room = is_contiguous or modulus.value <= 1 << 8 * place.layout.size
    return has_room and len(element.widths) == 1 and not element.not_integers
