"""The ways in which another package could get the contents out of an object, so that two builds can be compared.

Only contents count. A name, a flag or a size may rightly differ between builds, as the number of lanes does.
"""

from __future__ import annotations

import re

from gotool.analysis.verify.callers.recipes import is_bytes, is_comparable, is_flat
from gotool.analysis.verify.harness import is_error
from gotool.types import model
from gotool.types.identity import identical
from gotool.types.lookup import method_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_COUNTS = re.compile(r"(Ones|Pop)?Count|(Get)?Cardinality|Sum")  # the methods whose signed integer is no size
_MARSHALS = re.compile(r"Marshal(Binary|Text)?|Bytes")


def parts(text: str, type: model.Type) -> Iterator[tuple[str, model.Type]]:
    """The expressions for what a pointer shows without a call, each with its type: all, or some exported fields."""
    if isinstance(pointer := type.underlying, model.Pointer):
        if is_flat(type) and is_comparable(pointer.element):
            yield f"*{text}", pointer.element
        elif isinstance(struct := pointer.element.underlying, model.Struct):
            fields = (each for each in struct.fields if each.exported and _is_data(each.type))
            yield from ((f"{text}.{each.name}", each.type) for each in fields)


def methods(type: model.Type) -> Iterator[tuple[str, model.Signature]]:
    return (
        (each.name, each.type) for each in method_set(type) if each.exported and isinstance(each.type, model.Signature)
    )


def gives_data(type: model.Type, name: str, signature: model.Signature) -> bool:
    """Whether all that a type's method gives is its contents."""
    if len(signature.results) != 1:
        return False
    result = signature.results[0].type
    is_count = bool(_COUNTS.fullmatch(name) and result.underlying.flags & model.INTEGER)
    return _is_data(result) or is_count or (str(type), name) == ("*strings.Builder", "String")


def appends(name: str, signature: model.Signature) -> bool:
    """Whether a method takes a slice to append its data to, as a hash's `Sum` does, and `FillBytes` does not."""
    types = [each.type for each in (*signature.params, *signature.results)]
    return len(signature.params) == len(signature.results) == 1 and all(map(is_bytes, types)) and "Fill" not in name


def leads_to_object(type: model.Type, signature: model.Signature) -> bool:
    """Whether a type's method gives another kind of object, as a private key gives its public key."""
    if signature.params or len(signature.results) != 1:
        return False
    return isinstance(result := signature.results[0].type, model.Pointer) and not identical(result, type)


def is_reader(type: model.Type) -> bool:
    """Whether its output comes from `Read`, as a sponge's does."""
    reads = (each for name, each in methods(type) if name == "Read" and _can_fail(each, model.INT))
    return any(len(each.params) == 1 and identical(each.params[0].type, model.Slice(model.BYTE)) for each in reads)


def marshaller(type: model.Type) -> tuple[str, model.Signature] | None:
    """A method that gives the contents as bytes, or else an error."""
    named = ((name, each) for name, each in methods(type) if _MARSHALS.fullmatch(name) and not each.params)
    return next(((name, each) for name, each in named if _can_fail(each, model.Slice(model.BYTE))), None)


def ending(type: model.Type) -> str:
    """The method that has a stream write out what it still holds, or ""."""
    names = {name for name, signature in methods(type) if not signature.params}
    return next((name for name in ("Close", "Flush") if name in names), "")


def _is_data(type: model.Type) -> bool:
    flags = type.underlying.flags
    is_size = flags & model.INTEGER and not flags & model.UNSIGNED
    return is_comparable(type) and not (is_size or flags & (model.STRING | model.BOOLEAN))


def _can_fail(signature: model.Signature, result: model.Type) -> bool:
    """Whether a method gives a value of some type, and an error."""
    types = [each.type for each in signature.results]
    return len(types) == 2 and identical(types[0], result) and is_error(types[1])
