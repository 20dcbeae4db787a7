"""Interface values: the address of a `DynamicType`, then the value if it is a pointer, or else a pointer to it."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.compile.ir import Label, Service, Trap
from gotool.compile.lower import memory
from gotool.compile.lower.context import Value
from gotool.types.identity import type_set
from gotool.types.model import Interface

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.abi.layout import Layout
    from gotool.compile.ir import Operand, Register
    from gotool.compile.lower.context import Context
    from gotool.types.objects import Func


def box(cx: Context, value: Value, interface: Layout) -> Value:
    if value.layout.kind is Kind.POINTER:
        word = cx.scalars(value)[0]
    else:
        place = memory.on_heap(cx, value.layout, value)
        assert place.address
        word = cx.out.pointer(place.address)
    return Value(interface, [cx.address_of(cx.definitions.dynamic_type(value.layout)), word])


def unbox(cx: Context, word: Operand, layout: Layout) -> Value:
    return Value(layout, [word]) if layout.kind is Kind.POINTER else Value(layout, address=cx.out.at(word))


def look_up(cx: Context, subject: Func | Layout | None, dynamic_type: Operand) -> Register:
    """Ask a `Table` about a dynamic type."""
    return cx.runtime("lookup", cx.address_of(cx.definitions.table(subject)), dynamic_type, results="i")[0]


def skip_unless_holds(cx: Context, x: Value, wanted: Layout, label: Label) -> None:
    """Jump unless the assertion `x.(wanted)` holds."""
    shape = wanted.type.underlying
    if not isinstance(shape, Interface):
        cx.out.branch("ne", x.parts[0], cx.address_of(cx.definitions.dynamic_type(wanted)), label)
    else:
        cx.out.branch("eq", look_up(cx, wanted, x.parts[0]) if type_set(shape).methods else x.parts[0], 0, label)


def held(cx: Context, x: Value, wanted: Layout) -> Value:
    """The result of an assertion that holds."""
    return x.retyped(wanted) if wanted.kind is Kind.INTERFACE else unbox(cx, x.parts[1], wanted)


def assert_type(cx: Context, x: Value, wanted: Layout) -> Value:
    failed, passed = Label(), Label()
    skip_unless_holds(cx, x, wanted, failed)
    cx.out.jump(passed)
    cx.out.place(failed)
    cx.out.trap(Trap(Service.BAD_ASSERTION, (x.layout, wanted)), x.parts[:1])
    cx.out.place(passed)
    return memory.freeze(cx, held(cx, x, wanted))


def try_type(cx: Context, x: Value, wanted: Layout, boolean: Layout) -> list[Value]:
    """`v, ok := x.(T)`"""
    result, ok, done = memory.zero(cx, wanted), cx.out.variable(0), Label()
    result.parts = [cx.out.variable(part) for part in result.parts]
    skip_unless_holds(cx, x, wanted, done)
    memory.assign(cx, result, held(cx, x, wanted))
    cx.out.assign(ok, 1)
    cx.out.place(done)
    return [result, Value(boolean, [ok])]
