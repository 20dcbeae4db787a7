"""Finds fields and methods, through embedded fields."""

from __future__ import annotations

from gotool.types.identity import identical, method_order, type_set
from gotool.types.model import Interface, Named, Pointer, Signature, Struct
from gotool.types.objects import Func

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import TypeGuard

    from gotool.types.model import Type
    from gotool.types.objects import Field, Object, Package

# A generic type that wrongly embeds ever larger instances of itself must not be followed for ever.
_MAX_INSTANCES = 200


class Selection:
    """The outcome of a lookup. `object` is None if nothing can be selected."""

    __slots__ = ("ambiguous", "indirect", "needs_pointer", "object", "path")

    def __init__(self, object: Object | None, path: tuple[int, ...] = (), indirect: bool = False) -> None:
        self.object = object
        self.path = path  #: the index of each embedded field on the way, then of the field itself (not of a method)
        self.indirect = indirect  #: a pointer is followed on the way
        self.ambiguous = False
        self.needs_pointer = False  #: there is such a method, but not in the method set of a value


class _Embedding:
    """A type reached through embedded fields. It is `repeated` if several paths of this length lead to it."""

    __slots__ = ("depth", "index", "indirect", "outer", "repeated", "type")

    def __init__(self, type: Type, indirect: bool, outer: _Embedding | None = None, index: int = 0) -> None:
        self.type = type
        self.indirect = indirect
        self.outer = outer
        self.index = index  #: of the field in `outer`
        self.depth: int = outer.depth + 1 if outer else 0
        self.repeated: bool = outer.repeated if outer else False

    def path(self) -> tuple[int, ...]:
        indices, step = [], self
        while step.outer:
            indices.append(step.index)
            step = step.outer
        return tuple(reversed(indices))


def lookup(
    type: Type, name: str, package: Package | None, addressable: bool = False, fold_case: bool = False
) -> Selection:
    """Resolve `x.name`, written in `package`. With `fold_case`, any spelling from any package matches."""
    actual = type.actual
    shape = actual.underlying
    base = shape.element.actual if isinstance(shape, Pointer) else actual
    indirect = isinstance(shape, Pointer)
    if name == "_" or (indirect and isinstance(base.underlying, Interface)):
        return Selection(None)
    member, index = _member(base, name, package, fold_case)
    found = Selection(member, index, indirect) if member else _promoted(base, indirect, name, package, fold_case)
    if isinstance(found.object, Func):
        if indirect and actual is not shape:
            return Selection(None)  # a defined pointer type has its base's fields, but not its methods
        if found.object.pointer_receiver and not found.indirect and not addressable:
            found.object, found.needs_pointer = None, True
    return found


def method_set(type: Type) -> list[Func]:
    """The methods that a value of this type has, exported ones first, then by name."""
    actual = type.actual
    base = actual.element.actual if isinstance(actual, Pointer) else actual
    owners = [base, *(embedding.type for level in _levels(base, False) for embedding in level)]
    candidates = {member.key: member for owner in owners for member in _members(owner)}
    selected = (lookup(type, member.name, member.package).object for member in candidates.values())
    return sorted((member for member in selected if isinstance(member, Func)), key=method_order)


def fields_along(type: Type, path: Sequence[int]) -> list[Field]:
    """The fields that a selection's path passes through, starting from the type that it was looked up in."""
    fields = []
    for index in path:
        shape = type.underlying
        struct = shape.element.underlying if isinstance(shape, Pointer) else shape
        assert isinstance(struct, Struct)
        fields.append(struct.fields[index])
        type = fields[-1].type
    return fields


def can_implement(member: Object | None) -> TypeGuard[Func]:
    """Whether a member is a method that an interface could ask for, which a generic method never is."""
    return isinstance(member, Func) and not (isinstance(member.type, Signature) and member.type.type_params)


def _members(type: Type) -> list[Object]:
    shape = type.underlying
    own: Sequence[Object] = ()
    if isinstance(shape, Struct):
        own = shape.fields
    elif isinstance(shape, Interface):
        own = type_set(shape).methods
    return [*(type.methods if isinstance(type, Named) else ()), *own]


def _member(type: Type, name: str, package: Package | None, fold_case: bool) -> tuple[Object | None, tuple[int, ...]]:
    """A field or method of the type itself, and a field's index."""
    if fold_case:
        return next((member for member in _members(type) if member.name.lower() == name.lower()), None), ()
    if isinstance(type, Named):
        method = type.method(name)
        if method is not None and method.is_called(name, package):
            return method, ()
    shape = type.underlying
    if isinstance(shape, Struct):
        index = shape.index(name)
        if index is not None and shape.fields[index].is_called(name, package):
            return shape.fields[index], (index,)
    elif isinstance(shape, Interface):
        return type_set(shape).method(name, package), ()
    return None, ()


def _promoted(base: Type, indirect: bool, name: str, package: Package | None, fold_case: bool) -> Selection:
    """The shallowest member of an embedded type, which must be alone at its depth."""
    for level in _levels(base, indirect):
        found = None
        for embedding in level:
            member, index = _member(embedding.type, name, package, fold_case)
            if member is None:
                continue
            if found or embedding.repeated:
                found = Selection(None)
                found.ambiguous = True
                break
            found = Selection(member, embedding.path() + index, embedding.indirect)
        if found:
            return found
    return Selection(None)


def _levels(base: Type, indirect: bool) -> Iterator[list[_Embedding]]:
    """The embedded types at depth 1, 2 and so on. A type that was met at a lesser depth is hidden."""
    level = [_Embedding(base, indirect)]
    met: dict[Type, list[_Embedding]] = {base.origin if isinstance(base, Named) else base: level[:]}
    while level:
        outer, level = level, []
        for embedding in _embedded_in(outer):
            type = embedding.type
            relatives = met.setdefault(type.origin if isinstance(type, Named) else type, [])
            twin = next((other for other in relatives if identical(other.type, type)), None)
            if twin is not None:
                twin.repeated |= twin.depth == embedding.depth
            elif len(relatives) < _MAX_INSTANCES:
                relatives.append(embedding)
                level.append(embedding)
        if level:
            yield level


def _embedded_in(level: list[_Embedding]) -> Iterator[_Embedding]:
    for outer in level:
        shape = outer.type.underlying
        for index, field in enumerate(shape.fields if isinstance(shape, Struct) else ()):
            if field.embedded:
                type = field.type.actual
                target = type.element.actual if isinstance(type, Pointer) else type
                yield _Embedding(target, outer.indirect or target is not type, outer, index)
