"""A limit on the size of types, which aliases and type arguments can double at every step."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.types.model import Alias
from gotool.types.structure import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.types.model import Type

#: How many types may be written out in one, where a defined type counts as its name and its type arguments.
MAX_TYPE_SIZE = 20_000


def within_size_limit(cx: Context, pos: int, t: Type) -> bool:
    if _size(t, cx.unit.known.type_sizes) <= MAX_TYPE_SIZE:
        return True
    template = "type has more than %d parts when written out (implementation limit)"
    cx.error(pos, Code.IMPLEMENTATION_LIMIT, template, MAX_TYPE_SIZE)
    return False


def _size(t: Type, known: dict[Type, int]) -> int:
    size = known.get(t)
    if size is None:
        size = known[t] = 1  # also the answer for an invalid alias that leads back to itself
        for part in (t.actual,) if isinstance(t, Alias) else parts(t):
            size += _size(part, known)
        known[t] = size
    return size
