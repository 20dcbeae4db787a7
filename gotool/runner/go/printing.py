"""Values as Go's `print` and `panic` show them."""

from __future__ import annotations

import struct
from math import isinf, isnan

from gotool.abi.layout import Kind
from gotool.obj.addr import signed
from gotool.types.format import type_string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import TextIO

    from gotool.abi.layout import Layout
    from gotool.types.model import Type


def write(stream: TextIO, text: bytes) -> None:
    """A program's output is bytes, but a stream that a notebook or a test has put in place may take only text."""
    stream.flush()
    if binary := getattr(stream, "buffer", None):
        binary.write(text)
        binary.flush()
    else:
        stream.write(text.decode(errors="replace"))


def type_name(type: Type) -> str:
    return type_string(type.actual, lambda package: package.name).replace("interface{}", "interface {}")


def show(layout: Layout, scalars: Iterator[int | float], read: Callable[[int, int], bytes]) -> bytes:
    """A value that is made of the next scalars. `read` takes an address and a size."""
    kind = layout.kind
    if kind is Kind.STRING:
        return read(int(next(scalars)), int(next(scalars)))
    if kind is Kind.COMPLEX:
        real, imaginary = (_float(next(scalars), layout.size // 2) for _ in range(2))
        return f"({real}{'' if imaginary[0] in '+-' else '+'}{imaginary}i)".encode()
    if kind is Kind.FLOAT:
        return _float(next(scalars), layout.size).encode()
    words = [int(next(scalars)) for _ in range(layout.scalar_count)]
    if kind is Kind.BOOL:
        return b"true" if words[0] else b"false"
    if kind is Kind.INT:
        words = [signed(words[0], 8 * layout.size)]
    formats = {Kind.POINTER: "{0:#x}", Kind.SLICE: "[{1}/{2}]{0:#x}", Kind.INTERFACE: "({0:#x},{1:#x})"}
    return formats.get(kind, "{0}").format(*words).encode()


def _float(value: float, size: int) -> str:
    """The fewest digits that give the value back, with an exponent if that is below -4 or above 5."""
    if isnan(value) or isinf(value):
        return "NaN" if isnan(value) else "+Inf" if value > 0 else "-Inf"
    texts = (f"{value:.{digits}e}" for digits in range(17))
    shortest = next(text for text in texts if _rounded(float(text), size) == value)
    mantissa, _, power = shortest.partition("e")
    digits, exponent = sum(map(str.isdigit, mantissa)), int(power)
    if exponent < -4 or exponent >= 6:
        return shortest
    return f"{float(shortest):.{max(digits - 1 - exponent, 0)}f}"


def _rounded(value: float, size: int) -> float:
    return value if size == 8 else float(struct.unpack("f", struct.pack("f", value))[0])
