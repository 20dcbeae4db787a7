"""Values that are known before anything runs, as bytes: constants, and composite literals of them."""

from __future__ import annotations

from gotool import constant
from gotool.abi.layout import Kind
from gotool.checker.operand import CONSTANT, NIL, Conversion
from gotool.compile.definitions import Data
from gotool.compile.errors import Unsupported
from gotool.obj.addr import float_bits, signed
from gotool.syntax import nodes
from gotool.types import model
from gotool.types.lookup import lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.abi.layout import Layout
    from gotool.compile.scope import Scope


def constant_scalars(value: constant.Value | None, layout: Layout) -> list[int]:
    """The bits of each scalar of a boolean or numeric constant."""
    if layout.kind is Kind.COMPLEX:
        return [_float_bits(part, layout.size // 2) for part in (constant.real(value), constant.imag(value))]
    if layout.kind is Kind.FLOAT:
        return [_float_bits(constant.real(value), layout.size)]
    return [signed(value if type(value) is int else int(value is True or constant.to_int(value) or 0))]


def _float_bits(value: constant.Value | None, size: int) -> int:
    """The bits of a constant as a float. Adding 0.0 keeps it from being a negative zero, which no constant is."""
    return float_bits((constant.float32 if size == 4 else constant.float64)(value) + 0.0, size)


def elements(scope: Scope, e: nodes.CompositeLit, layout: Layout) -> Iterator[tuple[int, Layout, nodes.Expr]]:
    """The offset, layout and expression of each element of a literal of a struct, an array or a slice."""
    if layout.kind not in (Kind.STRUCT, Kind.ARRAY, Kind.SLICE):
        raise Unsupported("a map", e.pos)
    index = -1
    for element in e.elements:
        key, value = (element.key, element.value) if isinstance(element, nodes.KeyValue) else (None, element)
        index += 1
        if layout.element:
            index = constant.to_int(scope.checked(key).value) or 0 if key else index
            yield index * layout.element.size, layout.element, value
            continue
        # A key may name a field of an embedded struct.
        path = lookup(layout.type, key.name, scope.unit.package).path if isinstance(key, nodes.Ident) else (index,)
        offset, part = 0, layout
        for step in path:
            _, start, part = part.fields[step]
            offset += start
        yield offset, part, value


def backing_array(scope: Scope, e: nodes.CompositeLit, layout: Layout) -> Layout:
    """The array behind a slice literal."""
    assert layout.element
    length = index = 0
    for element in e.elements:
        if isinstance(element, nodes.KeyValue):
            index = constant.to_int(scope.checked(element.key).value) or 0
        index += 1
        length = max(length, index)
    return scope.layout(model.Array(layout.element.type, length))


def static_data(scope: Scope, e: nodes.Expr, layout: Layout, name: str, *, is_variable: bool) -> Data | None:
    """An expression's value, if no code is needed for it.

    A package-level variable is initialised once, so what its slices and pointers lead to can be data as well.
    """
    data = Data(name, bytes(layout.size), is_writable=is_variable)
    return data if _Writer(scope, data).write(e, layout, 0) else None


class _Writer:
    def __init__(self, scope: Scope, data: Data) -> None:
        self._scope = scope
        self._data = data
        self._order = scope.definitions.byte_order

    def write(self, e: nodes.Expr, layout: Layout, offset: int) -> bool:
        e, operand = nodes.unparen(e), self._scope.checked(e)
        if operand.mode is NIL:
            return True
        if layout.kind is Kind.INTERFACE or isinstance(layout.type.underlying, model.Map):
            return False
        if operand.mode is CONSTANT:
            self._constant(operand.value, layout, offset)
            return True
        if isinstance(e, nodes.CompositeLit) and layout.kind in (Kind.STRUCT, Kind.ARRAY):
            return all(self.write(value, part, offset + at) for at, part, value in elements(self._scope, e, layout))
        return self._data.is_writable and self._reference(e, layout, offset)

    def _constant(self, value: constant.Value | None, layout: Layout, offset: int) -> None:
        if layout.kind is Kind.STRING:
            text = constant.string_bytes(value)
            self._point(offset, self._scope.definitions.constant(text), len(text))
            return
        scalars = constant_scalars(value, layout)
        size = layout.size // len(scalars)
        encoded = (bits.to_bytes(size, self._order, signed=bits < 0) for bits in scalars)
        self._data.contents[offset : offset + layout.size] = b"".join(encoded)

    def _reference(self, e: nodes.Expr, layout: Layout, offset: int) -> bool:
        """`[]byte("text")`, `[]T{...}`, `&T{...}`, or the `{...}` that stands for that."""
        if isinstance(e, nodes.Call) and isinstance(self._scope.checked(e), Conversion):
            return self._bytes_of_text(e.args[0], layout, offset)
        literal = nodes.unparen(e.x) if isinstance(e, nodes.Unary) and e.op == "&" else e
        if not isinstance(literal, nodes.CompositeLit) or not layout.element:
            return False
        target = backing_array(self._scope, literal, layout) if layout.kind is Kind.SLICE else layout.element
        pointee = static_data(self._scope, literal, target, self._data.name, is_variable=True)
        if pointee:
            self._point(offset, pointee, *([target.length] * 2 if layout.kind is Kind.SLICE else ()))
        return pointee is not None

    def _bytes_of_text(self, e: nodes.Expr, layout: Layout, offset: int) -> bool:
        operand = self._scope.checked(e)
        is_byte_slice = layout.kind is Kind.SLICE and layout.element and layout.element.size <= 1
        if operand.mode is not CONSTANT or not is_byte_slice:
            return False
        text = constant.string_bytes(operand.value)
        self._point(offset, Data(self._data.name, text, is_writable=True), len(text), len(text))
        return True

    def _point(self, offset: int, target: Data, *lengths: int) -> None:
        self._data.pointers.append((offset, target))
        words = b"".join(length.to_bytes(8, self._order) for length in lengths)
        self._data.contents[offset + 8 : offset + 8 + len(words)] = words
