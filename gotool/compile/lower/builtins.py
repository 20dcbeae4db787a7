"""The built-in functions, and those of package unsafe."""

from __future__ import annotations

from functools import partial

from gotool import constant
from gotool.abi.layout import Kind
from gotool.checker.operand import CONSTANT, TYPE
from gotool.compile.errors import Unsupported
from gotool.compile.ir import Label, Service, Trap
from gotool.compile.lower import comparisons, memory
from gotool.compile.lower.arithmetic import float_op, float_width
from gotool.compile.lower.context import Value
from gotool.compile.lower.conversions import convert
from gotool.syntax import nodes
from gotool.types import model
from gotool.types.universe import ANY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.abi.layout import Layout
    from gotool.compile.ir import Operand
    from gotool.compile.lower.context import Context

_MOST_BYTES = 1 << 48  # the size of the largest slice that Go allows


def call_builtin(cx: Context, e: nodes.Call, name: str) -> Value | None:
    if name not in _RULES:
        raise Unsupported("a map" if name == "delete" else "a channel", e.pos)
    return _RULES[name](cx, e)


def _arguments(cx: Context, e: nodes.Call) -> list[Value]:
    return [cx.load(value) for argument in e.args for value in cx.values(argument)]


def refuse_kind(layout: Layout, pos: int) -> Unsupported:
    return Unsupported("a map" if isinstance(layout.type.underlying, model.Map) else "a channel", pos)


def _measure(index: int, cx: Context, e: nodes.Call) -> Value:
    """`len` or `cap`. `index` is that of the word of a slice that holds the answer."""
    x = cx.place(e.args[0])
    array = x.layout.element if x.layout.kind is Kind.POINTER else x.layout
    if array is None:
        raise refuse_kind(x.layout, e.pos)
    if array.kind is Kind.ARRAY:
        return Value(cx.layout_of(e), [array.length])
    return memory.freeze(cx, memory.field(cx, x, index))


def _make(cx: Context, e: nodes.Call) -> Value:
    layout, out = cx.layout_of(e), cx.out
    if layout.kind is not Kind.SLICE or not layout.element:
        raise refuse_kind(layout, e.pos)
    length, *rest = (out.freeze(cx.integer(each)) for each in e.args[1:])
    capacity = rest[0] if rest else length
    # The comparisons with this are unsigned, so they refuse negative numbers too.
    most = _MOST_BYTES // layout.element.size if layout.element.size else -1 << 63
    cx.fail_if("geu", length, most, "makeslice: len out of range")
    cx.fail_if("geu", capacity, most, "makeslice: cap out of range")
    cx.fail_if("lt", capacity, length, "makeslice: cap out of range")
    return Value(layout, [memory.allocate(cx, out.op("mul", capacity, layout.element.size)), length, capacity])


def _new(cx: Context, e: nodes.Call) -> Value:
    layout = cx.layout_of(e)
    assert layout.element
    is_type = cx.scope.checked(e.args[0]).mode is TYPE
    place = memory.on_heap(cx, layout.element, None if is_type else convert(cx, cx.value(e.args[0]), layout.element))
    assert place.address
    return Value(layout, [cx.out.pointer(place.address)])


def _append(cx: Context, e: nodes.Call) -> Value:
    layout, out = cx.layout_of(e), cx.out
    target, *items = _arguments(cx, e)
    element = layout.element
    assert element
    if not e.ellipsis:
        items = [memory.freeze(cx, convert(cx, item, element)) for item in items]
    elif items[0].layout.type is model.UNTYPED_NIL:
        items = [memory.zero(cx, layout)]
    old_pointer, old_length, old_capacity = target.parts
    length = out.freeze(out.op("add", old_length, items[0].parts[1] if e.ellipsis else len(items)))
    pointer, capacity, fits = out.variable(old_pointer), out.variable(old_capacity), Label()
    out.branch("geu", old_capacity, length, fits)
    cx.allocates = True
    grown = cx.runtime("grow", old_pointer, old_length, old_capacity, length, element.size, results="ii")
    out.assign(pointer, grown[0])
    out.assign(capacity, grown[1])
    out.place(fits)
    end = memory.element(cx, out.at(pointer), old_length, element)
    assert end.address
    if e.ellipsis:
        _move(cx, out.pointer(end.address), items[0].parts[0], items[0].parts[1], element)
    for index, item in enumerate(() if e.ellipsis else items):
        memory.assign(cx, memory.element(cx, end.address, index, element), item)
    return Value(layout, [out.freeze(pointer), length, out.freeze(capacity)])


def _move(cx: Context, destination: Operand, source: Operand, count: Operand, element: Layout) -> None:
    cx.runtime("move", destination, source, cx.out.op("mul", count, element.size))
    memory.note_store(cx, destination, element)


def _copy(cx: Context, e: nodes.Call) -> Value:
    destination, source = _arguments(cx, e)
    assert destination.layout.element
    lengths = [Value(cx.layout(model.INT), each.parts[1:2]) for each in (destination, source)]
    count = _extreme(cx, "<", lengths)
    _move(cx, destination.parts[0], source.parts[0], count.parts[0], destination.layout.element)
    return count


def _clear(cx: Context, e: nodes.Call) -> None:
    (x,) = _arguments(cx, e)
    if not x.layout.element:
        raise refuse_kind(x.layout, e.pos)
    cx.runtime("zero", x.parts[0], cx.out.op("mul", x.parts[1], x.layout.element.size))


def _least_or_greatest(operator: str, cx: Context, e: nodes.Call) -> Value:
    return _extreme(cx, operator, [convert(cx, value, cx.layout_of(e)) for value in _arguments(cx, e)])


def _extreme(cx: Context, operator: str, values: list[Value]) -> Value:
    layout = values[0].layout
    if layout.kind is Kind.FLOAT:
        return Value(layout, [_extreme_float(cx, operator, [value.parts[0] for value in values], layout)])
    best = Value(layout, [cx.out.variable(part) for part in values[0].parts])
    for value in values[1:]:
        kept = Label()
        comparisons.jump_if(cx, operator, value, best, False, kept)
        memory.assign(cx, best, value)
        cx.out.place(kept)
    return memory.freeze(cx, best)


def _extreme_float(cx: Context, operator: str, values: list[Operand], layout: Layout) -> Operand:
    """`min` or `max` of floats.

    A NaN wins, and zeros are ordered by their signs. The greatest is the least of the negated values, negated.
    """
    width = float_width(layout)
    best, *others = (each if operator == "<" else float_op(cx, "neg", width, each) for each in values)
    for value in others:
        best = cx.runtime(f"least{width[1:]}", best, value, results="f")[0]
    return cx.out.freeze(best) if operator == "<" else float_op(cx, "neg", width, best)


def _complex(cx: Context, e: nodes.Call) -> Value:
    layout = cx.layout_of(e)
    halves = [convert(cx, value, layout.fields[0][2]).parts[0] for value in _arguments(cx, e)]
    return memory.freeze(cx, Value(layout, halves))


def _half(index: int, cx: Context, e: nodes.Call) -> Value:
    """`real` or `imag`."""
    return memory.freeze(cx, memory.field(cx, cx.place(e.args[0]), index)).retyped(cx.layout_of(e))


def _panic(cx: Context, e: nodes.Call) -> None:
    if (text := formatted_panic(cx, e)) is not None:
        cx.out.trap(Trap(Service.PANIC, text), (0, 0))
        return
    value = convert(cx, _arguments(cx, e)[0], cx.layout(ANY))
    cx.out.pos = e.pos
    cx.out.trap(Trap(Service.PANIC), cx.scalars(value))


def formatted_panic(cx: Context, e: nodes.Expr) -> str | None:
    """For `panic(fmt.Sprintf("…", x))`, the format. Formatting needs reflect, but that it panics is certain."""
    if not isinstance(e, nodes.Call) or cx.scope.checked(e.func).builtin != "panic":
        return None
    inner = e.args[0]
    if not isinstance(inner, nodes.Call) or not isinstance(inner.func, nodes.Selector) or not inner.args:
        return None
    callee, first = cx.info.uses.get(inner.func.name), cx.scope.checked(inner.args[0])
    if callee and callee.package and callee.package.path == "fmt" and first.mode is CONSTANT:
        return f"fmt.{callee.name}({constant.describe(first.value)}, …)"
    return None


def _print(ends_line: bool, cx: Context, e: nodes.Call) -> None:
    values = _arguments(cx, e)
    if any(value.address or value.layout.kind is Kind.STRUCT for value in values):
        raise Unsupported("printing a struct or an array", e.pos)
    trap = Trap(Service.PRINT, ([value.layout for value in values], ends_line))
    cx.out.trap(trap, [part for value in values for part in value.parts])


def _recover(cx: Context, e: nodes.Call) -> Value:
    position = cx.scope.unit.declarations.fileset.position(e.pos)
    cx.out.trap(Trap(Service.RECOVER, Unsupported("recovering from a panic").diagnostic(position)))
    return memory.zero(cx, cx.layout_of(e))


def _add(cx: Context, e: nodes.Call) -> Value:
    pointer = cx.value(e.args[0])
    pointer.parts = [cx.out.freeze(cx.out.op("add", pointer.parts[0], cx.integer(e.args[1])))]
    return pointer


def _from_pointer(cx: Context, e: nodes.Call) -> Value:
    """`unsafe.Slice` and `unsafe.String`."""
    layout, out = cx.layout_of(e), cx.out
    name = "unsafe.Slice" if layout.kind is Kind.SLICE else "unsafe.String"
    pointer, length = out.freeze(cx.value(e.args[0]).parts[0]), out.freeze(cx.integer(e.args[1]))
    cx.fail_if("lt", length, 0, f"{name}: len out of range")
    is_nil_with_length = out.op("and", out.compare("eq", pointer, 0), out.compare("ne", length, 0))
    cx.fail_if("ne", is_nil_with_length, 0, f"{name}: ptr is nil and len is not zero")
    return Value(layout, [pointer, length, length][: len(layout.fields)])


def _data(cx: Context, e: nodes.Call) -> Value:
    x = memory.freeze(cx, cx.value(e.args[0]))
    pointer = Value(cx.layout_of(e), x.parts[:1])
    pointer.extent = memory.extent_of(cx, x)
    return pointer


def _size(cx: Context, e: nodes.Call) -> Value:
    """`unsafe.Sizeof`. Like `Alignof` and `Offsetof`, it is not a constant where a type parameter decides it."""
    return Value(cx.layout_of(e), [cx.layout_of(e.args[0]).size])


def _alignment(cx: Context, e: nodes.Call) -> Value:
    return Value(cx.layout_of(e), [cx.layout_of(e.args[0]).alignment])


def _offset(cx: Context, e: nodes.Call) -> Value:
    selector = nodes.unparen(e.args[0])
    assert isinstance(selector, nodes.Selector)
    layout, offset = cx.layout_of(selector.x), 0
    for index in cx.info.selections[selector].path:
        _, start, layout = (layout.element or layout).fields[index]
        offset += start
    return Value(cx.layout_of(e), [offset])


_RULES: dict[str, Callable[[Context, nodes.Call], Value | None]] = {
    "len": partial(_measure, 1),
    "cap": partial(_measure, 2),
    "make": _make,
    "new": _new,
    "append": _append,
    "copy": _copy,
    "clear": _clear,
    "min": partial(_least_or_greatest, "<"),
    "max": partial(_least_or_greatest, ">"),
    "complex": _complex,
    "real": partial(_half, 0),
    "imag": partial(_half, 1),
    "panic": _panic,
    "print": partial(_print, False),
    "println": partial(_print, True),
    "recover": _recover,
    "Add": _add,
    **dict.fromkeys(("Slice", "String"), _from_pointer),
    **dict.fromkeys(("SliceData", "StringData"), _data),
    "Sizeof": _size,
    "Alignof": _alignment,
    "Offsetof": _offset,
}
