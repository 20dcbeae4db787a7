"""Composite literals."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.compile.definitions import is_flat
from gotool.compile.ir import Address
from gotool.compile.lower import memory
from gotool.compile.lower.context import Value
from gotool.compile.lower.conversions import convert
from gotool.compile.statics import backing_array, elements, static_data

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.abi.layout import Layout
    from gotool.compile.lower.context import Context
    from gotool.syntax import nodes

_FEW_ELEMENTS = 4  # storing this many is quicker than copying them from data
_SPARSE = (
    256  # bytes of a value for each character of its literal, past which it is mostly zeros and is not kept as data
)


def composite(cx: Context, e: nodes.CompositeLit) -> Value:
    layout = cx.layout_of(e)
    if layout.kind is Kind.POINTER and layout.element:  # an inner `{...}` that stands for `&T{...}`
        return new(cx, e, layout)
    return _value(cx, e, layout)


def new(cx: Context, e: nodes.CompositeLit, pointer: Layout) -> Value:
    """`&T{...}`"""
    assert pointer.element
    return Value(pointer, [cx.out.pointer(_on_heap(cx, e, pointer.element))])


def _value(cx: Context, e: nodes.CompositeLit, layout: Layout) -> Value:
    if layout.kind is Kind.SLICE:
        array = backing_array(cx.scope, e, layout)
        return Value(layout, [cx.out.pointer(_on_heap(cx, e, array)), array.length, array.length])
    if is_flat(layout):
        starts = [offset for offset, _ in cx.definitions.scalars(layout)]
        scalars = dict(zip(starts, memory.zero(cx, layout).parts, strict=True))
        for offset, part, value in elements(cx.scope, e, layout):
            given = zip(cx.definitions.scalars(part), cx.scalars(convert(cx, cx.value(value), part)), strict=True)
            scalars.update((offset + at, scalar) for (at, _), scalar in given)
        return Value(layout, list(scalars.values()))
    return _constant(cx, e, layout) or _fill(cx, e, memory.zero(cx, layout))


def _on_heap(cx: Context, e: nodes.CompositeLit, layout: Layout) -> Address:
    if is_flat(layout):
        place = memory.on_heap(cx, layout, _value(cx, e, layout))
    else:
        known = _constant(cx, e, layout)
        place = memory.on_heap(cx, layout, known) if known else _fill(cx, e, memory.on_heap(cx, layout))
    assert place.address
    return place.address


def _constant(cx: Context, e: nodes.CompositeLit, layout: Layout) -> Value | None:
    if len(e.elements) <= _FEW_ELEMENTS or layout.size > _SPARSE * (e.end - e.pos):
        return None
    data = static_data(cx.scope, e, layout, cx.definitions.unique("literal"), is_variable=False)
    if data is None:
        return None
    value = Value(layout, address=Address(data))
    value.is_private = True
    return value


def _fill(cx: Context, e: nodes.CompositeLit, zeroed: Value) -> Value:
    for offset, part, value in elements(cx.scope, e, zeroed.layout):
        memory.initialise(cx, memory.part(cx, zeroed, offset, part), convert(cx, cx.value(value), part))
    return zeroed
