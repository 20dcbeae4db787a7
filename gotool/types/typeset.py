"""Questions about the types that a type parameter or an interface stands for."""

from __future__ import annotations

from gotool.types.identity import covers, identical, type_set
from gotool.types.model import BOTH, Chan, Interface, TypeParam

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.types.format import Show
    from gotool.types.model import Term, Type
    from gotool.types.objects import Func


def specific_types(type: Type) -> list[Type]:
    """The types that a type parameter's constraint lists, which may be none. Any other type stands for itself."""
    actual = type.actual
    if isinstance(actual, TypeParam):
        return [term.type for term in type_set(actual.underlying).terms or ()]
    return [type]


def all_underlying(type: Type, predicate: Callable[[Type], object]) -> bool:
    """Whether there are specific types, and the underlying type of each passes."""
    types = specific_types(type)
    return bool(types) and all(predicate(each.underlying) for each in types)


def common_underlying(type: Type) -> Type | None:
    """The underlying type that all the specific types share. Of channels, it is the most restricted."""
    if not isinstance(type.actual, TypeParam):
        return type.underlying
    common, clash = _find_common(type)
    return None if clash else common


def no_common_cause(type: Type, show: Show) -> str:
    _, clash = _find_common(type)
    if clash is None:
        return "no specific type"
    template, first, second = clash
    return template.format(show(first), show(second))


def _find_common(type: Type) -> tuple[Type | None, tuple[str, Type, Type] | None]:
    """The common underlying type so far, and a clash: its wording, and the two types."""
    types = specific_types(type)
    if not types:
        return None, None
    chosen = types[0]
    for other in types[1:]:
        a, b = chosen.underlying, other.underlying
        if not (isinstance(a, Chan) and isinstance(b, Chan)):
            if not identical(a, b):
                return a, ("{} and {} have different underlying types", chosen, other)
        elif not identical(a.element, b.element):
            return a, ("channels {} and {} have different element types", chosen, other)
        elif not a.direction & b.direction:
            return a, ("channels {} and {} have conflicting directions", chosen, other)
        elif a.direction == BOTH != b.direction:
            chosen = other
    return chosen.underlying, None


def overlapping_term(terms: Sequence[Term], index: int) -> int:
    """The first earlier term of a union that shares a type with this one, or -1. Interfaces may overlap."""
    term = terms[index]
    for at, earlier in enumerate(terms[:index]):
        if not isinstance(earlier.type.underlying, Interface) and (covers(earlier, term) or covers(term, earlier)):
            return at
    return -1


def duplicate_methods(interface: Interface) -> list[tuple[int, Func, Func]]:
    """Each method that an embedded interface brings again: the index of the embedding, the method, the earlier one.

    That is an error if their signatures differ, or before Go 1.14.
    """
    seen = {method.key: method for method in reversed(interface.methods)}
    duplicates = []
    for index, embedded in enumerate(interface.embeddeds):
        shape = embedded.underlying
        if isinstance(shape, Interface):
            for method in type_set(shape).methods:
                if method.key in seen:
                    duplicates.append((index, method, seen[method.key]))
                seen.setdefault(method.key, method)
    return duplicates
