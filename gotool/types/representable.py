"""Whether a basic type can hold a constant."""

from __future__ import annotations

from gotool import constant
from gotool.types.model import BOOLEAN, COMPLEX, FLOAT, INTEGER, STRING, UNSIGNED, UNTYPED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.constant import Value
    from gotool.types.model import Basic
    from gotool.types.sizes import Sizes


def representable(value: Value | None, basic: Basic, sizes: Sizes) -> Value | None:
    """The value as the type holds it, rounded if it is a typed float; None if it does not fit, or is unknown."""
    flags = basic.flags
    if flags & INTEGER:
        whole = value if type(value) is int else constant.to_int(value)
        if whole is None or flags & UNTYPED:
            return whole
        bits = 8 * (basic.size or sizes.word)
        fits = whole >> bits == 0 if flags & UNSIGNED else whole >> bits - 1 in (0, -1)
        return whole if fits else None
    if flags & FLOAT:
        return _round(constant.to_float(value), basic.size)
    if flags & COMPLEX:
        number = constant.to_complex(value)
        if number is None:
            return None
        return constant.make_complex(_round(number.real, basic.size // 2), _round(number.imag, basic.size // 2))
    wanted = "string" if flags & STRING else "bool" if flags & BOOLEAN else None
    return value if constant.kind(value) == wanted else None


def _round(value: Value | None, size: int) -> Value | None:
    if value is None or not size:
        return value
    return constant.from_float(constant.float32(value) if size == 4 else constant.float64(value))
