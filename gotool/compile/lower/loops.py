"""`for` statements, with a condition or with a range clause."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.compile.definitions import width_of
from gotool.compile.ir import Address, Label, Register
from gotool.compile.lower import closures, expressions, memory, statements, transfer
from gotool.compile.lower.context import Target, Value
from gotool.syntax import nodes
from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from gotool.abi.layout import Layout
    from gotool.compile.ir import Operand
    from gotool.compile.lower.context import Context
    from gotool.types.objects import Object

#: The state of a range over a function, unless it is the number of the exit that the body took, from 1.
_RUNNING, _FINISHED = 0, -1
_CONTINUED = "range function continued iteration after function for loop body returned false"


def for_(cx: Context, s: nodes.For) -> None:
    cx.statement(s.init)
    if not cx.out.is_reachable:
        return
    declared = s.init.lhs if isinstance(s.init, nodes.Assign) else ()
    renewed = [] if cx.scope.unit.shares_loop_variables(s.pos) else _on_heap(cx, declared)
    pointers = {each: _through_variable(cx, each) for each in renewed}

    def advance() -> None:
        # Each iteration has its own copy of a variable, which shows only if something kept its address.
        for variable, pointer in pointers.items():
            old = cx.variables[variable]
            copy = memory.on_heap(cx, old.layout, old).address
            assert copy
            cx.out.assign(pointer, cx.out.pointer(copy))
        cx.statement(s.post)

    _loop(cx, s, lambda end: expressions.jump_if(cx, s.cond, False, end) if s.cond else None, advance)


def _on_heap(cx: Context, names: Iterable[nodes.Expr | None]) -> list[Object]:
    """The variables that these names declare, and whose address is taken."""
    declared = (cx.info.defs.get(name) for name in names if isinstance(name, nodes.Ident))
    return [each for each in declared if each and each in cx.usage.on_heap]


def _through_variable(cx: Context, variable: Object) -> Register:
    """Make a variable be reached through a register that can be changed to point to a new copy of it."""
    place = cx.variables[variable]
    assert place.address
    pointer = cx.out.variable(cx.out.pointer(place.address))
    cx.variables[variable] = Value(place.layout, address=Address(pointer))
    return pointer


def _loop(cx: Context, s: nodes.For | nodes.Range, begin: Callable[[Label], None], advance: Callable[[], None]) -> None:
    """Emit a loop around a statement's body. `begin` starts an iteration, or jumps to the label that it is given."""
    end, following = Label(), Label()
    again = cx.out.loop()
    begin(end)
    cx.targets.append(Target(cx.label_names.get(s, ""), end, following))
    cx.statement(s.body)
    cx.targets.pop()
    cx.out.place(following)
    advance()
    cx.out.jump(again)
    cx.out.place(end)


def range_(cx: Context, s: nodes.Range) -> None:
    layout = cx.layout_of(s.x)
    for variable in _on_heap(cx, (s.key, s.value)) if cx.scope.unit.shares_loop_variables(s.pos) else ():
        memory.declare(cx, variable)
    cx.make_calls([s.x])
    if s in cx.usage.iterations:
        _over_function(cx, s, cx.value(s.x))
    elif layout.kind in (Kind.INT, Kind.UINT):
        limit = memory.freeze(cx, cx.value(s.x))
        _count(cx, s, limit.parts[0], layout, lambda index: [])
    elif layout.kind is Kind.STRING:
        _over_string(cx, s, memory.freeze(cx, cx.value(s.x)))
    else:
        _over_elements(cx, s, layout)


def _set_variables(cx: Context, s: nodes.Range, values: list[Value]) -> None:
    targets = [each for each in (s.key, s.value) if each]
    cx.make_calls(targets)
    statements.assign_values(cx, targets, values[: len(targets)])


def _count(cx: Context, s: nodes.Range, limit: Operand, key: Layout, rest: Callable[[Operand], list[Value]]) -> None:
    """Emit a loop whose index runs up to a limit. `rest` gives an iteration's values after its index."""
    out = cx.out
    index = out.variable(0)

    def begin(end: Label) -> None:
        out.branch("geu" if width_of(key) == "u64" else "ge", index, limit, end)
        current, (least, most) = out.compute("move", index), out.bounds(limit)
        if width_of(key) != "u64" or least >= 0:
            current.bounds = 0, max(most - 1, 0)
        out.rule_out("geu", current, limit)
        _set_variables(cx, s, [Value(key, [current]), *rest(current)])

    _loop(cx, s, begin, lambda: out.assign(index, out.op("add", index, 1)))


def _over_elements(cx: Context, s: nodes.Range, layout: Layout) -> None:
    array = layout.element if layout.kind is Kind.POINTER else layout
    wants_values = s.value and not (isinstance(s.value, nodes.Ident) and s.value.name == "_")
    if array and array.kind is Kind.ARRAY and not wants_values:  # so not even a nil pointer is followed
        _count(cx, s, array.length, cx.layout(model.INT), lambda index: [Value(array)])
        return
    start, length, _ = expressions.elements_of(cx, memory.freeze(cx, cx.value(s.x)), s.x.pos)
    assert array and array.element
    element = cx.layout(array.element.type)
    _count(cx, s, length, cx.layout(model.INT), lambda index: [memory.element(cx, start, index, element)])


def _over_string(cx: Context, s: nodes.Range, text: Value) -> None:
    out, (pointer, length) = cx.out, text.parts
    index, following = out.variable(0), out.variable(0)

    def begin(end: Label) -> None:
        out.branch("ge", index, length, end)
        rune, after = cx.runtime("decodeRune", pointer, length, index, results="ii")
        out.assign(following, after)
        _set_variables(cx, s, [Value(cx.layout(model.INT), [index]), Value(cx.layout(model.RUNE), [rune])])

    _loop(cx, s, begin, lambda: out.assign(index, following))


def _over_function(cx: Context, s: nodes.Range, function: Value) -> None:
    """Call the function with the body as its argument, then take the exit that the body asked for."""
    iteration, out = cx.usage.iterations[s], cx.out
    signature = function.layout.type.underlying
    assert isinstance(signature, model.Signature)
    yield_ = cx.layout(signature.params[0].type)
    name, results, deferred = cx.label_names.get(s, ""), cx.results, cx.deferred

    def lower(inner: Context) -> None:
        inner.results, inner.deferred = results, deferred
        _body(inner, s, yield_, name)

    memory.declare(cx, iteration.state)
    body = Value(yield_, [closures.capture(cx, s, lower)])
    cx.check_not_nil(function.parts[0])
    transfer.call(cx, function.parts[0], [body], ())
    state, end = cx.variables[iteration.state], Label()
    taken = cx.scalars(state)[0]
    memory.assign(cx, state, cx.constant(_FINISHED, state.layout))
    cx.targets.append(Target(name, end, end))
    for number, exit in enumerate(iteration.exits, 1):
        other = Label()
        out.branch("ne", taken, number, other)
        if isinstance(exit, nodes.Return):
            cx.leave(exit)
        else:
            statements.branch(cx, exit)
        out.place(other)
    cx.targets.pop()
    out.place(end)


def _body(cx: Context, s: nodes.Range, yield_: Layout, name: str) -> None:
    """Lower the body of a range over a function, as the routine that the function gets for `yield`."""
    iteration, out = cx.usage.iterations[s], cx.out
    signature = yield_.type.underlying
    assert isinstance(signature, model.Signature)
    params, (boolean,) = transfer.layouts_of(cx, signature)
    own = transfer.convention(cx, params, [boolean])
    out.pos = s.pos
    closure, arguments = transfer.enter(cx, own)
    closures.adopt_captured(cx, s, closure)
    state, end, following = cx.variables[iteration.state], Label(), Label()

    def stop(reason: int) -> None:
        memory.assign(cx, state, cx.constant(reason, state.layout))
        transfer.leave(cx, own, [Value(boolean, [0])])

    cx.exits = {exit: number for number, exit in enumerate(iteration.exits, 1)}
    cx.leave = lambda exit: stop(cx.exits[exit])
    cx.targets.append(Target(name, end, following))
    cx.fail_if("ne", cx.scalars(state)[0], _RUNNING, _CONTINUED)
    cx.or_refuse(s, lambda: _set_variables(cx, s, arguments))
    cx.statement(s.body)
    out.place(following)
    transfer.leave(cx, own, [Value(boolean, [1])])
    out.place(end)
    stop(_FINISHED)
