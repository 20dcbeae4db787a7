"""Takes types apart, for the relations that descend through them."""

from __future__ import annotations

from gotool.types.model import Array, Chan, Declared, Interface, Map, Pointer, Signature, Slice, Struct, Tuple, Union

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gotool.types.model import Type

    Pairs = Iterable[tuple[Type, Type]]


def parts(type: Type) -> Sequence[Type]:
    """The types written directly inside this one. A name is not looked into, but its type arguments count."""
    if isinstance(type, (Pointer, Slice, Array, Chan)):
        return (type.element,)
    if isinstance(type, Declared):
        return type.type_args
    if isinstance(type, Map):
        return (type.key, type.element)
    if isinstance(type, Signature):
        return [variable.type for variable in (*type.params, *type.results)]
    if isinstance(type, Struct):
        return [field.type for field in type.fields]
    if isinstance(type, Tuple):
        return [variable.type for variable in type.variables]
    if isinstance(type, Interface):
        return [*(method.type for method in type.methods), *type.embeddeds]
    if isinstance(type, Union):
        return [term.type for term in type.terms]
    return ()


def paired_parts(x: Type, y: Type, ignore_tags: bool = False) -> Pairs | None:
    """The parts that must match for two types to match, or None if they differ whatever their parts are.

    Neither is an alias. Basic types, interfaces, type parameters and channel directions are left to the caller.
    """
    if isinstance(x, Declared):
        same = isinstance(y, Declared) and x.origin is y.origin and len(x.type_args) == len(y.type_args)
    elif type(x) is not type(y):
        same = False
    elif isinstance(x, Array) and isinstance(y, Array):
        same = x.length == y.length or x.length < 0 or y.length < 0  # a bad length has had its error
    elif isinstance(x, Signature) and isinstance(y, Signature):
        same = x.variadic == y.variadic and len(x.params) == len(y.params) and len(x.results) == len(y.results)
    elif isinstance(x, Struct) and isinstance(y, Struct):
        same = len(x.fields) == len(y.fields) and all(
            a.embedded == b.embedded and a.is_called(b.name, b.package) and (ignore_tags or a.tag == b.tag)
            for a, b in zip(x.fields, y.fields, strict=True)
        )
    elif isinstance(x, Tuple) and isinstance(y, Tuple):
        same = len(x.variables) == len(y.variables)
    else:
        same = isinstance(x, (Pointer, Slice, Map, Chan))
    return zip(parts(x), parts(y), strict=True) if same else None
