"""Type identity, type sets and comparability, which the spec defines in terms of each other."""

from __future__ import annotations

from gotool.types.limits import check_embedding_depth
from gotool.types.model import (
    INVALID,
    UNTYPED_NIL,
    Array,
    Basic,
    Chan,
    Interface,
    Named,
    Pointer,
    Signature,
    Struct,
    Term,
    TypeParam,
    TypeSet,
    Union,
)
from gotool.types.structure import paired_parts
from gotool.types.universe import COMPARABLE_INTERFACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gotool.types.model import Type
    from gotool.types.objects import Func

    Terms = Sequence[Term] | None  # None stands for all types
    Seen = set[tuple[Type, bool]]  # the types that need no look, each with whether that holds strictly

_ALL_TYPES = TypeSet((), None, False)
_COMPARABLE_TYPES = TypeSet((), None, True)


def identical(x: Type, y: Type, ignore_tags: bool = False) -> bool:
    return x is y or _identical(x, y, ignore_tags, ())


def _identical(x: Type, y: Type, ignore_tags: bool, assumed: tuple[tuple[Type, Type], ...]) -> bool:
    """`assumed` pairs the type parameters of generic signatures, and the interfaces already being compared."""
    x, y = x.actual, y.actual
    if x is y:
        return True
    if isinstance(x, Basic):
        return isinstance(y, Basic) and x.kind is y.kind
    if isinstance(x, Named) and not x.type_args:
        return False
    if (x, y) in assumed:
        return True
    if isinstance(x, (Interface, Union)):
        return type(x) is type(y) and _identical_sets(x, y, ignore_tags, (*assumed, (x, y)))
    pairs = paired_parts(x, y, ignore_tags)
    if pairs is None or (isinstance(x, Chan) and isinstance(y, Chan) and x.direction != y.direction):
        return False
    if isinstance(x, Signature) and isinstance(y, Signature) and (x.type_params or y.type_params):
        if len(x.type_params) != len(y.type_params):
            return False
        renamed = list(zip(x.type_params, y.type_params, strict=True))
        assumed = (*assumed, *renamed)
        pairs = [*pairs, *((a.constraint, b.constraint) for a, b in renamed)]
    ignore_tags = ignore_tags and not isinstance(x, Named)
    for a, b in pairs:  # noqa: SIM110  (a generator would recurse on the C stack, which deep types overflow)
        if a is not b and not _identical(a, b, ignore_tags, assumed):
            return False
    return True


def _identical_sets(x: Type, y: Type, ignore_tags: bool, assumed: tuple[tuple[Type, Type], ...]) -> bool:
    a, b = _element_set(x), _element_set(y)
    return (
        len(a.methods) == len(b.methods)
        and same_restrictions(a, b)
        and all(
            m.is_called(n.name, n.package) and _identical(m.type, n.type, ignore_tags, assumed)
            for m, n in zip(a.methods, b.methods, strict=True)
        )
    )


# Terms


def covers(outer: Term, inner: Term) -> bool:
    """Whether every type of `inner` is in `outer`."""
    if outer.tilde:
        return identical(outer.type, inner.type.underlying) and not isinstance(inner.type.actual, TypeParam)
    return not inner.tilde and identical(outer.type, inner.type)


def is_subset(inner: Terms, outer: Terms) -> bool:
    if outer is None or inner is None:
        return outer is None
    return all(any(covers(wide, narrow) for wide in outer) for narrow in inner)


def same_restrictions(a: TypeSet, b: TypeSet) -> bool:
    """Whether two type sets are equal but for their methods."""
    return a.comparable == b.comparable and is_subset(a.terms, b.terms) and is_subset(b.terms, a.terms)


def _merged(terms: Iterable[Term]) -> list[Term]:
    """Without the terms that others cover. Two terms are either disjoint, or one covers the other."""
    kept: list[Term] = []
    for term in terms:
        if not any(covers(other, term) for other in kept):
            replaced = (term if covers(term, other) else other for other in kept)
            kept = list(dict.fromkeys([*replaced, term]))
    return kept


def _intersection(xs: Terms, ys: Terms) -> Terms:
    if xs is None or ys is None:
        return ys if xs is None else xs
    return [x if covers(y, x) else y for x in xs for y in ys if covers(y, x) or covers(x, y)]


# Type sets


def type_set(interface: Interface) -> TypeSet:
    known = interface.known_type_set
    if known is not None:
        return known
    if interface is COMPARABLE_INTERFACE:
        return _COMPARABLE_TYPES
    interface.known_type_set = _ALL_TYPES  # for an interface that wrongly embeds itself
    methods: dict[str, Func] = {}
    terms: Terms = None
    only_comparable, final, depth = False, interface.complete, 0
    for method in interface.methods:
        methods.setdefault(method.key, method)
    for embedded in interface.embeddeds:
        element = _element_set(embedded)
        for method in element.methods:
            methods.setdefault(method.key, method)
        terms = _intersection(terms, element.terms)
        only_comparable |= element.comparable
        depth = max(depth, element.depth)
        final &= _is_final(embedded)
    if only_comparable and terms is not None:
        terms, only_comparable = [term for term in terms if incomparable_part(term.type, True) is None], False
    result = TypeSet(sorted(methods.values(), key=method_order), terms, only_comparable)
    result.depth = depth + bool(interface.methods)
    interface.known_type_set = result if final else None
    check_embedding_depth(result.depth)
    return result


def method_order(method: Func) -> tuple[bool, str, str]:
    return not method.exported, method.name, method.key


def _element_set(element: Type) -> TypeSet:
    """The type set of something embedded in an interface."""
    shape = element.underlying
    if shape is INVALID or isinstance(element.actual, TypeParam):
        return _ALL_TYPES
    if isinstance(shape, Interface):
        return type_set(shape)
    if not isinstance(shape, Union):
        return TypeSet((), [Term(False, element)], False)
    terms: list[Term] = []
    for term in shape.terms:
        underlying = term.type.underlying
        if isinstance(underlying, Interface):
            inner = _element_set(term.type).terms
            if inner is None:
                return _ALL_TYPES
            terms += inner
        elif underlying is not INVALID and (not term.tilde or identical(term.type, underlying)):
            terms.append(term)
    return TypeSet((), _merged(terms), False)


def _is_final(element: Type) -> bool:
    """Whether the declarations that an embedded element depends on are complete."""
    element = element.actual
    if isinstance(element, Union):
        return all(_is_final(term.type) for term in element.terms)
    if isinstance(element, Named) and not element.complete:
        return False
    shape = element.underlying
    if isinstance(shape, Interface) and not isinstance(element, TypeParam):
        return shape.known_type_set is not None or shape is COMPARABLE_INTERFACE
    return True


# Comparability


def incomparable_part(type: Type, strict: bool, seen: Seen | None = None) -> Type | None:
    """What keeps == from applying: a field's or element's type, or the type itself.

    Under `strict`, interfaces are out too, since comparing them can panic.
    """
    shape = type.underlying
    if isinstance(shape, (Basic, Pointer, Chan)):
        return type if shape is UNTYPED_NIL else None
    if isinstance(shape, Interface) and not strict and not isinstance(type.actual, TypeParam):
        return None
    seen = set() if seen is None else seen
    if (shape, strict) in seen:
        return None
    seen.add((shape, strict))
    if isinstance(shape, Struct):
        for field in shape.fields:  # a generator would recurse on the C stack, which deep types overflow
            if incomparable_part(field.type, strict, seen):
                return field.type
        return None
    if isinstance(shape, Array):
        return shape.element if incomparable_part(shape.element, strict, seen) else None
    return None if isinstance(shape, Interface) and holds_only_comparable(type_set(shape), seen) else type


def holds_only_comparable(types: TypeSet, seen: Seen | None = None) -> bool:
    if not types.terms:
        return types.comparable
    return not any(incomparable_part(term.type, True, seen) for term in types.terms)
