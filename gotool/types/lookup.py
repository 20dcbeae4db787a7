"""Finds fields and methods, through embedded fields."""

from __future__ import annotations

from gotool.types.identity import identical, method_order, type_set
from gotool.types.limits import check_embedding_depth
from gotool.types.model import INVALID, Interface, Named, Pointer, Signature, Struct
from gotool.types.objects import Func

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import TypeGuard

    from gotool.types.model import Type
    from gotool.types.objects import Field, Object, Package

# A generic type that wrongly embeds ever larger instances of itself must not be followed for ever.
_MAX_INSTANCES = 200

# A search ends at the first depth that has the name, so an index of all depths pays only for a struct that is busy.
_SEARCHES_BEFORE_INDEX = 16


class Selection:
    """The outcome of a lookup. `object` is None if nothing can be selected."""

    __slots__ = ("_path", "ambiguous", "indirect", "needs_pointer", "object")

    def __init__(self, object: Object | None, path: tuple[int, ...] = (), indirect: bool = False) -> None:
        self.object = object
        self._path = path
        self.indirect = indirect  #: a pointer is followed on the way
        self.ambiguous = False
        self.needs_pointer = False  #: there is such a method, but not in the method set of a value

    @property
    def path(self) -> tuple[int, ...]:
        """The index of each embedded field on the way, and then of the field itself. A method has no index."""
        return self._path


class _Promoted(Selection):
    """A member of an embedded type. Its path takes as long to spell out as it is deep, so that waits until asked."""

    __slots__ = ("_embedding",)

    def __init__(self, member: Object, embedding: _Embedding, index: tuple[int, ...], indirect: bool) -> None:
        super().__init__(member, index, indirect or embedding.indirect)
        self._embedding = embedding

    @property
    def path(self) -> tuple[int, ...]:
        return self._embedding.path() + self._path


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
    owners = [base, *(embedding.type for level in _levels(base) for embedding in level)]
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
    struct = base.underlying
    if not isinstance(struct, Struct):
        return Selection(None)
    struct.searches += 1
    if struct.searches > _SEARCHES_BEFORE_INDEX and struct.promotions is None:
        struct.promotions = _index_promotions(struct)
    levels = _levels(base) if fold_case or struct.promotions is None else struct.promotions.get(name, {}).values()
    for level in levels:
        found = None
        for embedding in level:
            member, index = _member(embedding.type, name, package, fold_case)
            if member is None:
                continue
            if found or embedding.repeated:
                found = Selection(None)
                found.ambiguous = True
                break
            found = _Promoted(member, embedding, index, indirect)
        if found:
            return found
    return Selection(None)


def _index_promotions(struct: Struct) -> dict[str, dict[int, list[_Embedding]]] | None:
    """The embedded types that have a member of each name, by depth. None while one of them is being declared."""
    index: dict[str, dict[int, list[_Embedding]]] = {}
    for level in _levels(struct):
        for embedding in level:
            if embedding.type.underlying is INVALID:
                return None
            for name in {member.name for member in _members(embedding.type)}:
                index.setdefault(name, {}).setdefault(embedding.depth, []).append(embedding)
    return index


def _levels(base: Type) -> Iterator[list[_Embedding]]:
    """The embedded types at depth 1, 2 and so on. A type that was met at a lesser depth is hidden."""
    level = [_Embedding(base, False)]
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
            check_embedding_depth(level[0].depth)
            yield level


def _embedded_in(level: list[_Embedding]) -> Iterator[_Embedding]:
    for outer in level:
        shape = outer.type.underlying
        for index, field in enumerate(shape.fields if isinstance(shape, Struct) else ()):
            if field.embedded:
                type = field.type.actual
                target = type.element.actual if isinstance(type, Pointer) else type
                yield _Embedding(target, outer.indirect or target is not type, outer, index)
