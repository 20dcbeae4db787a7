"""What a selected method calls, and the wrappers behind method values, method expressions and interfaces."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.compile.definitions import Generated
from gotool.compile.ir import Label, Register
from gotool.compile.lower import closures, comparisons, interfaces, memory, transfer
from gotool.compile.lower.context import Value
from gotool.types import model
from gotool.types.lookup import lookup
from gotool.types.objects import Func

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.abi.convention import Convention
    from gotool.abi.layout import Layout
    from gotool.compile.definitions import Routine
    from gotool.compile.ir import Operand
    from gotool.compile.lower.context import Context
    from gotool.compile.scope import Scope


def follow(cx: Context, value: Value, path: Sequence[int]) -> Value:
    """The field at the end of a path of field indices, through any pointers on the way."""
    for index in path:
        value = memory.field(cx, memory.dereference(cx, value) if value.layout.kind is Kind.POINTER else value, index)
    return value


def select(cx: Context, x: Value, wanted: Func, type_args: Sequence[model.Type]) -> tuple[Routine | Operand, Value]:
    """What `x.wanted` calls, and the receiver to pass. For an interface that is a function value, and one word."""
    selection = lookup(x.layout.type, wanted.name, wanted.package, addressable=True)
    method, receiver = selection.object, follow(cx, x, selection.path)
    assert isinstance(method, Func)
    if receiver.layout.kind is Kind.INTERFACE:
        dynamic_type, word = cx.scalars(receiver)
        return interfaces.look_up(cx, method, dynamic_type), Value(cx.layout(model.UNSAFE_POINTER), [word])
    base = receiver.layout.type.actual
    is_pointer = isinstance(base, model.Pointer)
    base = base.element.actual if isinstance(base, model.Pointer) else base
    assert isinstance(base, model.Named)
    if method.pointer_receiver and not is_pointer:
        assert receiver.address
        receiver = Value(cx.layout(model.UNSAFE_POINTER), [cx.out.pointer(receiver.address)])
    elif is_pointer and not method.pointer_receiver:
        receiver = memory.dereference(cx, receiver)
    return cx.definitions.routine(method, base, type_args), cx.load(receiver)


def function_value(cx: Context, callee: Routine | Operand) -> Operand:
    return callee if isinstance(callee, int | Register) else cx.address_of(callee)


def method_value(cx: Context, x: Value, method: Func, type_args: Sequence[model.Type], layout: Layout) -> Value:
    """`x.m`, which evaluates and keeps the receiver."""
    callee, receiver = select(cx, x, method, type_args)
    data = [Value(cx.layout(model.UNSAFE_POINTER), [function_value(cx, callee)]), receiver]
    kept = [value.layout for value in data]

    def lower(cx: Context) -> None:
        own, results = _convention(cx, layout.type, ())
        closure, arguments = transfer.enter(cx, own)
        function, receiver = closures.data_of(closure, kept)
        transfer.leave(cx, own, transfer.call(cx, cx.scalars(function)[0], [receiver, *arguments], results))

    return Value(layout, [closures.make(cx, closures.new_routine(cx, lower), data)])


def method_expression(cx: Context, method: Func, type_args: Sequence[model.Type], layout: Layout) -> Value:
    """`T.m`, a function whose first argument is the receiver."""

    def lower(cx: Context) -> None:
        own, results = _convention(cx, layout.type, ())
        _, (x, *arguments) = transfer.enter(cx, own)
        callee, receiver = select(cx, x, method, type_args)
        transfer.leave(cx, own, transfer.call(cx, function_value(cx, callee), [receiver, *arguments], results))

    return Value(layout, [cx.address_of(closures.new_routine(cx, lower))])


def interface_method(scope: Scope, dynamic_type: Layout, wanted: Func) -> Routine:
    """The routine that takes an interface's second word as its receiver."""
    selection = lookup(dynamic_type.type, wanted.name, wanted.package)
    method, pointer = selection.object, dynamic_type.type.actual
    assert isinstance(method, Func)
    if isinstance(pointer, model.Pointer) and method.pointer_receiver and not selection.path:
        assert isinstance(pointer.element.actual, model.Named)
        return scope.definitions.routine(method, pointer.element.actual)

    def lower(cx: Context) -> None:
        own, results = _convention(cx, method.type, [cx.layout(model.UNSAFE_POINTER)])
        _, (word, *arguments) = transfer.enter(cx, own)
        callee, receiver = select(cx, interfaces.unbox(cx, word.parts[0], dynamic_type), method, ())
        transfer.leave(cx, own, transfer.call(cx, function_value(cx, callee), [receiver, *arguments], results))

    return Generated(scope.definitions.unique("wrapper"), scope, lower)


def equality(scope: Scope, dynamic_type: Layout) -> Routine:
    """The routine that takes the second words of two interfaces, and says whether their values are equal."""

    def lower(cx: Context) -> None:
        word, boolean = cx.layout(model.UNSAFE_POINTER), cx.layout(model.BOOL)
        own = transfer.convention(cx, [word, word], [boolean])
        x, y = (interfaces.unbox(cx, each.parts[0], dynamic_type) for each in transfer.enter(cx, own)[1])
        differ = Label()
        comparisons.jump_if_different(cx, x, y, differ)
        transfer.leave(cx, own, [Value(boolean, [1])])
        cx.out.place(differ)
        transfer.leave(cx, own, [Value(boolean, [0])])

    return Generated(scope.definitions.unique("equal"), scope, lower)


def _convention(cx: Context, function: model.Type, before: Sequence[Layout]) -> tuple[Convention, list[Layout]]:
    signature = function.underlying
    assert isinstance(signature, model.Signature)
    params, results = transfer.layouts_of(cx, signature)
    return transfer.convention(cx, [*before, *params], results), results
