"""Simple questions about one type. Only `all_have` and `has_nil` look into a type parameter's type set."""

from __future__ import annotations

from gotool.types import model
from gotool.types.identity import incomparable_part, type_set
from gotool.types.model import Array, Basic, Chan, Declared, Interface, Map, Named, Pointer, Signature, Slice, TypeParam
from gotool.types.typeset import all_underlying

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.types.format import Show
    from gotool.types.identity import Seen
    from gotool.types.model import Type

_DEFAULTS: dict[Type, Type] = {
    model.UNTYPED_BOOL: model.BOOL,
    model.UNTYPED_INT: model.INT,
    model.UNTYPED_RUNE: model.RUNE,
    model.UNTYPED_FLOAT: model.FLOAT64,
    model.UNTYPED_COMPLEX: model.COMPLEX128,
    model.UNTYPED_STRING: model.STRING_TYPE,
}
_NUMERIC_ORDER = (model.UNTYPED_INT, model.UNTYPED_RUNE, model.UNTYPED_FLOAT, model.UNTYPED_COMPLEX)
_NILABLE = (Pointer, Slice, Map, Chan, Signature, Interface)


def is_typed(type: Type) -> bool:
    return type.flags & model.UNTYPED == 0


def all_have(type: Type, flags: int) -> bool:
    """Whether the type, or each in a type parameter's set, is a basic type with one of these flags."""
    if type.underlying.flags & flags:
        return True
    return isinstance(type.actual, TypeParam) and all_underlying(type, lambda shape: shape.flags & flags)


def is_type_param(type: Type) -> bool:
    return isinstance(type.actual, TypeParam)


def is_interface(type: Type) -> bool:
    """An interface, and not a type parameter."""
    return isinstance(type.underlying, Interface) and not isinstance(type.actual, TypeParam)


def has_name(type: Type) -> bool:
    return isinstance(type.actual, (Basic, Named, TypeParam))


def is_generic(type: Type) -> bool:
    """A generic type that has not been instantiated."""
    if not isinstance(type, Declared):
        return False
    return bool(type.type_params and not type.type_args) or (type.actual is not type and is_generic(type.actual))


def has_nil(type: Type) -> bool:
    if isinstance(type.actual, TypeParam):
        return all_underlying(type, has_nil)
    shape = type.underlying
    return isinstance(shape, _NILABLE) or shape is model.UNSAFE_POINTER


def default_type(type: Type) -> Type:
    """The type that an untyped constant takes where nothing says otherwise."""
    return _DEFAULTS.get(type, type)


def larger_untyped(x: Type, y: Type) -> Type | None:
    """The type of an operation on two untyped operands, if they mix."""
    if x in _NUMERIC_ORDER and y in _NUMERIC_ORDER:
        return x if _NUMERIC_ORDER.index(x) > _NUMERIC_ORDER.index(y) else y
    return x if x is y else None


def comparable(type: Type, known: Seen | None = None) -> bool:
    """Whether == applies. A caller that asks often keeps `known`, so that no part of a type is looked at twice."""
    if incomparable_part(type, False, known) is None:
        return True
    if known:
        known.clear()  # it also has the types that hold the incomparable part
    return False


def strictly_comparable(type: Type) -> bool:
    return incomparable_part(type, True) is None


def incomparable_cause(type: Type, show: Show) -> str:
    """Empty where the kind of type says it all: slices, maps and functions."""
    shape, part = type.underlying, incomparable_part(type, False)
    if isinstance(shape, Interface):
        return "empty type set" if type_set(shape).is_empty else "incomparable types in type set"
    if isinstance(shape, Array):
        return f"{show(type)} cannot be compared"
    return f"struct containing {show(part)} cannot be compared" if part and isinstance(shape, model.Struct) else ""
