"""Objects with the buffer protocol as arguments: raw bytes, and typed arrays whose type and byte order matter."""

from __future__ import annotations

from functools import cache
from itertools import takewhile

from gotool.abi.layout import Kind, Part
from gotool.runner.faults import ArgumentError
from gotool.runner.guards.buffers import Buffer
from gotool.runner.values.base import NUMBER_KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from gotool.abi.layout import Layout
    from gotool.runner.values.base import Codec


def as_buffer(value: Any, owner: Codec, element: Codec | None, name: str, pointer: tuple[list[Any], int]) -> Buffer:
    """Wrap an argument's memory, after checking that it suits the Go type.

    `owner` is the parameter's type, and `element` is what its memory holds: None for anything.
    """
    alignment = element.alignment if element else 8
    if type(value) is bytes or type(value) is bytearray:
        buffer = Buffer(name, memoryview(value), alignment if element else _natural(len(value)), pointer)
        buffer.owner = buffer.source = value
        return buffer
    try:
        view = memoryview(value)
    except (TypeError, ValueError):
        raise owner.mismatch(name, value, "a buffer (bytes, a bytearray, a numpy array) or a list") from None
    if not view.c_contiguous:
        raise ArgumentError(f"{name} is {owner.with_article}, but the buffer is not contiguous")
    data = view.cast("B") if view.nbytes else memoryview(b"")
    buffer = Buffer(name, data, alignment if element else _natural(len(data)), pointer)
    buffer.source = value
    if getattr(value, "base", value) is None:  # a numpy array that is no view
        buffer.owner = value
    dtype = getattr(value, "dtype", None)
    if dtype is None:
        if view.format.lstrip("@=<>") in ("B", "c"):
            return buffer
        import numpy

        dtype = numpy.asarray(view).dtype
    if not _holds(dtype, element.type_layout if element else None, len(data)):
        raise ArgumentError(f"{name} is {owner.with_article}, but the array's dtype is {dtype}")
    buffer.convert = _converter(dtype, owner.order)
    return buffer


def _natural(size: int) -> int:
    """The alignment that keeps a buffer of unknown type flush with its boundary."""
    return min(size & -size, 8) or 1


def _holds(dtype: Any, element: Layout | None, size: int) -> bool:
    """Whether `size` bytes of this dtype are right for the start of a value, or for several values."""
    if dtype.hasobject:
        return False
    if element is None:
        return True
    while element.kind is Kind.ARRAY and element.element:
        element = element.element
    if dtype.names is None:
        if element.kind in NUMBER_KINDS:
            return bool(dtype.kind == NUMBER_KINDS[element.kind] and dtype.itemsize == element.size)
        if dtype.kind == "u" and dtype.itemsize == 1:
            return True  # no dtype of one number describes a struct, so this one is meant as raw memory
    elif dtype.itemsize != element.size:
        return False
    return _numbers_agree(dtype, element, size)


def _numbers_agree(dtype: Any, element: Layout, size: int) -> bool:
    own = set(_numbers(dtype, 0))
    parts = Part(element, 0, "").find(*NUMBER_KINDS, Kind.POINTER)
    covered = takewhile(lambda part: part.offset < size, parts)
    return all((part.offset % dtype.itemsize, NUMBER_KINDS.get(part.kind), part.size) in own for part in covered)


def _numbers(dtype: Any, start: int) -> Iterator[tuple[int, str, int]]:
    """The offset, kind and size of each number in an item of a dtype."""
    if dtype.names:
        for field, offset, *_ in dtype.fields.values():
            yield from _numbers(field, start + offset)
    elif dtype.subdtype:
        for offset in range(0, dtype.itemsize, dtype.base.itemsize):
            yield from _numbers(dtype.base, start + offset)
    else:
        yield start, dtype.kind, dtype.itemsize


@cache
def _converter(dtype: Any, order: str) -> Callable[[memoryview], bytes] | None:
    """What changes an array's bytes to a byte order, and back again."""
    wanted = dtype.newbyteorder(order)
    if wanted == dtype:
        return None
    import numpy

    return lambda data: numpy.frombuffer(data, dtype).astype(wanted).tobytes()


def numpy_view(data: memoryview, element: Codec) -> Any:
    """An array over guest memory."""
    import numpy

    return numpy.frombuffer(data, f"{element.order}{element.number_kind}{element.size}")
