"""The macros of go_asm.h, computed from a package's declarations.

`const_NAME` is a constant's value, `TYPE__size` a struct's size, and `TYPE_FIELD` a field's offset.
"""

from __future__ import annotations

from gotool import constant
from gotool.types.model import Declared, Struct
from gotool.types.objects import Const, TypeName

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.packages.declarations import Declarations
    from gotool.types.objects import Object
    from gotool.types.sizes import Sizes


def go_macros(declarations: Declarations, wanted: Iterable[str]) -> dict[str, str]:
    """The values of those wanted names that go_asm.h defines. No other declaration is looked at."""
    macros = {}

    def lookup(name: str, kind: type[Object]) -> Object | None:
        return declarations.lookup(name) if isinstance(declarations.package.scope.lookup(name), kind) else None

    for name in sorted(wanted):
        # Both a type's name and a field's may hold underscores, so try each place to split.
        for at in (at for at, character in enumerate(name) if character == "_"):
            owner, member = name[:at], name[at + 1 :]
            if owner == "const":
                value = _constant(lookup(member, Const))
            else:
                value = _layout(lookup(owner, TypeName), member, declarations.sizes)
            if value is not None:
                macros[name] = value
    return macros


def _constant(declared: Object | None) -> str | None:
    if isinstance(declared, Const) and constant.kind(declared.value) in ("bool", "int", "string"):
        return constant.exact(declared.value)
    return None


def _layout(declared: Object | None, member: str, sizes: Sizes) -> str | None:
    if not isinstance(declared, TypeName) or not isinstance(struct := declared.type.underlying, Struct):
        return None
    if isinstance(declared.type, Declared) and declared.type.type_params:
        return None
    if member == "_size":
        return str(sizes.sizeof(declared.type))
    offsets = zip(struct.fields, sizes.offsets(struct), strict=True)
    return next((str(offset) for field, offset in offsets if field.name == member != "_"), None)
