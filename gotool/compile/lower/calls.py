"""Calls, and the conversions and built-in functions that share their syntax."""

from __future__ import annotations

from gotool.abi.runtime import NOTE_BYTES
from gotool.checker.operand import CONSTANT, NIL, TYPE
from gotool.compile.definitions import DeclaredRoutine
from gotool.compile.ir import Address
from gotool.compile.lower import closures, intrinsics, memory, methods, transfer
from gotool.compile.lower.builtins import call_builtin
from gotool.compile.lower.context import Value
from gotool.compile.lower.conversions import convert
from gotool.syntax import nodes
from gotool.types import model
from gotool.types.objects import Func

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.abi.layout import Layout
    from gotool.compile.definitions import Routine
    from gotool.compile.ir import Operand
    from gotool.compile.lower.context import Context

#: The runtime's `extents` has a note for so many arguments of a call into assembly.
MOST_EXTENTS = 16


def call(cx: Context, e: nodes.Call) -> list[Value]:
    callee = cx.scope.checked(e.func)
    if callee.mode is TYPE:
        return [_conversion(cx, e.args[0], cx.layout_of(e))]
    if callee.builtin:
        result = call_builtin(cx, e, callee.builtin)
        return [result] if result else []
    signature = cx.layout(callee.type).type.underlying
    assert isinstance(signature, model.Signature)
    function, receivers = _callee(cx, e.func)
    params, results = transfer.layouts_of(cx, signature)
    values = [cx.load(value) for argument in e.args for value in cx.values(argument)]
    if signature.variadic and not e.ellipsis:
        values[len(params) - 1 :] = [_pack(cx, values[len(params) - 1 :], params[-1])]
    arguments = [*receivers, *(convert(cx, value, param) for value, param in zip(values, params, strict=True))]
    cx.out.pos = e.lparen
    return invoke(cx, function, arguments, results)


def _conversion(cx: Context, e: nodes.Expr, target: Layout) -> Value:
    """Compile `T(e)`.

    A constant that is converted to a type parameter may be of any numeric kind, as in `T(1 + 0i)`.
    """
    operand = cx.scope.checked(e)
    if operand.mode is CONSTANT and target.type.underlying.flags & model.NUMERIC:
        return cx.constant(operand.value, target)
    return convert(cx, cx.value(e), target)


def invoke(cx: Context, function: Routine | Operand, arguments: list[Value], results: Sequence[Layout]) -> list[Value]:
    if isinstance(function, DeclaredRoutine):
        if intrinsic := intrinsics.find(function):
            scalars = intrinsic(cx, *(scalar for argument in arguments for scalar in cx.scalars(argument)))
            return [Value(layout, [cx.out.freeze(scalar)]) for layout, scalar in zip(results, scalars, strict=True)]
        if _is_assembly(cx, function):
            _note_extents(cx, arguments)
        if not cx.has_heap:  # Freestanding code is compiled all at once, so the callee's address is known.
            return transfer.call_directly(cx, function, arguments, results)
    pointer = methods.function_value(cx, function)
    cx.check_not_nil(pointer)
    return transfer.call(cx, pointer, arguments, results)


def named_function(cx: Context, e: nodes.Expr) -> tuple[nodes.Expr, Func, list[model.Type]] | None:
    """Split an expression that names a function or a method into the bare name, its object and its type arguments.

    For any other expression, the result is None.
    """
    e = nodes.unparen(e)
    e = nodes.unparen(e.x) if isinstance(e, nodes.Index) else e
    name = e.name if isinstance(e, nodes.Selector) else e
    if not isinstance(name, nodes.Ident) or not isinstance(found := cx.info.uses.get(name), Func):
        return None
    return e, found, [cx.scope.concrete(each) for each in cx.info.instances.get(name, ((), None))[0]]


def _callee(cx: Context, e: nodes.Expr) -> tuple[Routine | Operand, list[Value]]:
    """What is called, and the receiver if it is a method."""
    if e not in cx.ready and (named := named_function(cx, e)):
        name, function, type_args = named
        if not isinstance(name, nodes.Selector) or name not in cx.info.selections:
            return cx.definitions.routine(function, None, type_args), []
        if cx.scope.checked(name.x).mode is not TYPE:
            callee, receiver = methods.select(cx, cx.place(name.x), function, type_args)
            return callee, [receiver]
    return cx.value(e).parts[0], []


def _pack(cx: Context, values: Sequence[Value], layout: Layout) -> Value:
    """The slice that a variadic function gets."""
    if not values:
        return memory.zero(cx, layout)
    element = layout.element
    assert element
    pointer = memory.allocate(cx, len(values) * element.size)
    for index, value in enumerate(values):
        memory.initialise(cx, memory.element(cx, Address(pointer), index, element), convert(cx, value, element))
    return Value(layout, [pointer, len(values), len(values)])


def _is_assembly(cx: Context, routine: DeclaredRoutine) -> bool:
    unit = cx.scope.unit
    # The routine's own object may be the one that an importer has seen.
    function = unit.function(routine.func.name, routine.base) if routine.path == unit.path else None
    return bool(function and unit.functions[function.pos].body is None)


def _note_extents(cx: Context, arguments: Sequence[Value]) -> None:
    """Tell the guards which slice each pointer came from, as only the caller knows that."""
    for index, argument in enumerate(arguments[:MOST_EXTENTS]):
        for word, operand in enumerate((*argument.parts, *argument.extent) if argument.extent else ()):
            cx.out.store("u64", cx.runtime_state("extents") + NOTE_BYTES * index + 8 * word, operand)


def defer(cx: Context, s: nodes.Defer) -> None:
    """Evaluate the function and the arguments now, into a function value that makes the call."""
    e = s.call
    operands = [each for each in (e.func, *e.args) if _needs_saving(cx, each)]
    cx.make_calls(operands)
    saved = [[memory.freeze(cx, value) for value in cx.values(each)] for each in operands]
    layouts = [value.layout for values in saved for value in values]

    def lower(cx: Context) -> None:
        own = transfer.convention(cx, (), ())
        data = iter(closures.data_of(transfer.enter(cx, own)[0], layouts))
        cx.ready = {each: [next(data) for _ in values] for each, values in zip(operands, saved, strict=True)}
        cx.or_refuse(e, lambda: call(cx, e))
        transfer.leave(cx, own, ())

    closure = closures.make(cx, closures.new_routine(cx, lower), [value for values in saved for value in values])
    assert cx.deferred
    cx.runtime("addDeferred", cx.scalars(memory.variable(cx, cx.deferred))[0], closure)


def _needs_saving(cx: Context, e: nodes.Expr) -> bool:
    operand = cx.scope.checked(e)
    names_builtin = operand.builtin and not isinstance(nodes.unparen(e), nodes.Call)
    return operand.mode not in (CONSTANT, NIL) and not names_builtin
