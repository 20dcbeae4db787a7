"""What the guest's guard must know of a function: where the pointers among its arguments are, and what each spans."""

from __future__ import annotations

from functools import lru_cache

from gotool.abi.layout import Kind, Part
from gotool.types.model import UINTPTR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import ClassVar

    from gotool.abi.convention import Convention, Parameter
    from gotool.abi.layout import Layout
    from gotool.obj.symbol import Function

    #: A register's name, or an offset from the first argument or from each element of a parent.
    Place = str | int

VECTOR_BANKS = ("F", "V", "VS", "X")

_MOST_POINTERS = 256  # of one value; the guard does not follow those of a larger one
_DEEPEST = 3  # how many pointers it follows in a row


class Extent:
    """How many bytes a pointer stands for: `constant`, plus `scale` times the word-sized argument `count`."""

    __slots__ = ("constant", "count", "note", "scale")

    #: Before each call, its caller stores the first address and the one past the last in `GuestGuard.extents`. There is
    #: one pair for each such pointer, in the order of the arguments.
    GIVEN: ClassVar[Extent]

    def __init__(self, constant: int = 0, count: str | None = None, scale: int = 1, note: int = 0) -> None:
        self.constant = constant
        self.count = count  #: such as `n` or `p.len`
        self.scale = scale if count else 0
        #: If not 0, the address where the caller leaves the pointer, and the start and size of what it points into.
        self.note = note


Extent.GIVEN = Extent()


class Reference:
    """A pointer among the arguments, or in each element of what another points to. See `reference` in guard.go."""

    def __init__(self, name: str, place: Place, parent: Reference | None = None, stride: int = 0) -> None:
        self.name = name  #: `[]` in it stands for the index of the parent's element
        self.place = place
        self.is_absolute = False  #: whether the place is an address
        self.parent = parent
        self.stride = stride
        self.extent: Extent | None = None  #: without one, the memory stays in place
        self.count_place: Place = 0
        self.least_size = 1  #: what is certain of a pointer without an extent
        self.is_read_only = False
        self.alignment = 1
        self.gap = 0


class Plan:
    """How calls of one function are guarded."""

    def __init__(self, convention: Convention, references: Sequence[Reference]) -> None:
        self.convention = convention
        self.references = references  #: each before those that have it as their parent
        self.junk_depth = 0  #: how many bytes below the stack pointer may be filled with junk
        self.junks_integers = True  #: whether the unset registers get junk
        self.junks_vectors = True  #: whether that includes the vector registers, which take most of the time
        #: For a function that checks its stack: how far above g's limit it needs the stack pointer to be.
        self.stack_check: int | None = None
        self.at_start = False  #: whether a copy starts at its guard, and does not end there
        #: Where the results have pointers.
        self.result_places = [
            place for each in convention.results for part, place in _places(each).values() if part.is_pointer
        ]

    @property
    def unguarded(self) -> list[str]:
        """The names of the pointers among the arguments themselves that have no extent."""
        return [each.name for each in self.references if not each.extent and not each.parent]


def plan_call(
    convention: Convention,
    extents: Mapping[str, Extent] | None = None,
    *,
    stack_check: int | None = None,
    junk_depth: int = 0,
    at_start: bool = False,
) -> Plan:
    """Guard each slice and string at its length, and each pointer for which `extents` has an entry by its name.

    An entry for a slice replaces its length, as `Extent(count="dst.cap")` does.
    """
    places = {name: place for each in convention.arguments for name, (_, place) in _places(each).items()}
    references = [each for argument in convention.arguments for each in _follow(argument, places, extents or {}, None)]
    plan = Plan(convention, references)
    plan.stack_check, plan.junk_depth, plan.at_start = stack_check, junk_depth, at_start
    return plan


def reads_capacity(function: Function, slice: Part) -> bool:
    """Whether a function's code names the capacity of a slice among its arguments, and so may go up to that."""
    operands = (each for prog in function.text if prog.written for each in prog.written[1])
    return function.ref.abi == "ABI0" and any(it.space == "FP" and it.offset == slice.offset + 16 for it in operands)


def numbers_given(convention: Convention) -> list[Reference]:
    """A reference for each argument of type uintptr, so that what it may point into stays in place."""
    return [Reference("", place) for place in _address_numbers(convention.arguments)]


def numbers_returned(convention: Convention) -> list[Place]:
    """Where the results of type uintptr are, which may have been made from pointers to copies."""
    return _address_numbers(convention.results)


def _address_numbers(parameters: Iterable[Parameter]) -> list[Place]:
    return [
        each.registers[0] if each.registers else each.offset for each in parameters if each.type.underlying is UINTPTR
    ]


def variable_references(name: str, layout: Layout, word: int) -> list[Reference]:
    """References that keep a variable in place, with all that it points to. `word` holds the variable's address."""
    variable, whole = Reference(name, word), Part(layout, 0, name)
    variable.is_absolute, variable.least_size = True, max(layout.size, 1)
    pointers = whole.pointers() if layout.scalar_count <= _MOST_POINTERS else ()
    return [variable, *(Reference(each.expression, each.offset, variable, layout.size) for each in pointers)]


def uses_vectors(functions: Iterable[Function]) -> bool:
    """Whether any of some functions may read a floating-point or vector register."""
    return any(map(_uses_vectors, functions))


@lru_cache(maxsize=8)  # Each batch asks.
def _uses_vectors(function: Function) -> bool:
    for prog in function.text:
        operands = (each for operand in prog.operands for each in (operand, *operand.items))
        if prog.mnemonic in ("WORD", "DWORD") or any(each.reg and each.reg.bank in VECTOR_BANKS for each in operands):
            return True
    return False


def _places(parameter: Parameter) -> dict[str, tuple[Part, Place]]:
    """Each scalar with its place, by its expression. A large array has none."""
    if parameter.layout.scalar_count > 3 * _MOST_POINTERS:
        return {}
    return {part.expression: (part, register or part.offset) for part, register in parameter.places()}


def _follow(
    whole: Part, places: Mapping[str, Place], extents: Mapping[str, Extent], parent: Reference | None, depth: int = 0
) -> Iterator[Reference]:
    """The references for the pointers in a value, each followed by those for what it points to."""
    for part in _pointing(whole):
        name, element = part.expression, part.layout.element
        place = places[name if part.is_pointer else f"{name}.base"]
        reference = Reference(name, place, parent, whole.size if parent else 0)
        reference.is_read_only = part.kind is Kind.STRING
        reference.alignment = element.alignment if element else 1
        reference.least_size = max(element.size, 1) if element and element.kind is Kind.STRUCT else 1
        # A slice in a struct that the function keeps its state in is often filled up to its capacity.
        is_counted = element and not part.is_pointer and (not parent or part is whole)
        counted = Extent(count=f"{name}.len", scale=element.size) if element and is_counted else None
        reference.extent = extents.get(name, counted)
        if reference.extent and reference.extent.count:
            reference.count_place = places[reference.extent.count]
        yield reference
        if element and element.has_pointers and element.scalar_count <= _MOST_POINTERS and depth < _DEEPEST:
            inner = Part(element, 0, name if part.is_pointer else f"{name}[]")
            inner_places = {scalar.expression: scalar.offset for scalar in inner.scalars()}
            yield from _follow(inner, inner_places, {}, reference, depth + 1)


def _pointing(whole: Part) -> Iterable[Part]:
    if whole.layout.scalar_count > 3 * _MOST_POINTERS:
        return ()
    return whole.find(Kind.SLICE, Kind.STRING, Kind.POINTER)
