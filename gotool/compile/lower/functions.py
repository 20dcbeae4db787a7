"""Whole routines: declared functions, function literals, initialisers, and the wrappers to and from assembly."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.abi.runtime import NOTE_BYTES
from gotool.compile.definitions import CallCount, holds_addresses
from gotool.compile.ir import Address, Label
from gotool.compile.lower import (
    calls,
    closures,
    expressions,
    literals,
    loops,
    memory,
    statements,
    switches,
    transfer,
)
from gotool.compile.lower.context import Value
from gotool.syntax import nodes
from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from gotool.abi.layout import Layout
    from gotool.compile.definitions import AssemblyEntry, Routine
    from gotool.compile.lower.context import Context
    from gotool.types.objects import Var


def parameters(signature: model.Signature) -> list[Var]:
    return [signature.receiver, *signature.params] if signature.receiver else list(signature.params)


def _layouts(cx: Context, signature: model.Signature) -> tuple[list[Layout], list[Layout]]:
    return [cx.layout(each.type) for each in parameters(signature)], transfer.layouts_of(cx, signature)[1]


def function(cx: Context, node: nodes.FuncDecl | nodes.FuncLit, signature: model.Signature, body: nodes.Block) -> None:
    out, exit = cx.out, Label()
    params, results = _layouts(cx, signature)
    own = transfer.convention(cx, params, results)
    out.pos = node.pos
    closure, arguments = transfer.enter(cx, own)
    entered = len(out.code)
    closures.adopt_captured(cx, node, closure)
    for variable, argument in zip(parameters(signature), arguments, strict=True):
        memory.declare(cx, variable, argument)
    for variable in signature.results:
        memory.declare(cx, variable)
    cx.results, cx.deferred, cx.leave = signature.results, cx.usage.deferring.get(node), lambda _: out.jump(exit)
    if cx.deferred:
        cx.allocates = True
        memory.declare(cx, cx.deferred, Value(cx.layout(cx.deferred.type), cx.runtime("beginDeferring", results="i")))
    cx.statement(body)
    out.pos = body.rbrace
    out.place(exit)
    if cx.deferred:
        cx.runtime("runDeferred")
    values = [cx.load(cx.variables[variable]) for variable in signature.results]
    if cx.has_heap and cx.allocates and out.is_reachable and not any(map(holds_addresses, results)):
        _free_on_return(cx, entered)
    transfer.leave(cx, own, values)


def _free_on_return(cx: Context, entered: int) -> None:
    """Make the function give back what it has allocated when it returns.

    Only now is it known that the function allocates, so the call that marks the heap is moved to its start.
    """
    code = cx.out.code
    length, pos, cx.out.pos = len(code), cx.out.pos, code[0].pos
    mark = cx.runtime("mark", results="ii")
    code[entered:] = code[length:] + code[entered:length]
    cx.out.pos = pos
    cx.runtime("release", *mark)


def _literal(cx: Context, e: nodes.FuncLit) -> Value:
    signature = cx.scope.checked(e).type
    assert isinstance(signature, model.Signature)
    return Value(cx.layout_of(e), [closures.capture(cx, e, lambda inner: function(inner, e, signature, e.body))])


def initialiser(cx: Context, variables: Sequence[Var], value: nodes.Expr) -> None:
    """A routine that gives package-level variables their value."""
    own = transfer.convention(cx, (), ())
    cx.out.pos = value.pos
    transfer.enter(cx, own)

    def lower() -> None:
        values = statements.right_side(cx, len(variables), [value])
        places = [None if each.name == "_" else expressions.package_variable(cx, each) for each in variables]
        statements.store_all(cx, places, values)

    cx.or_refuse(value, lower)
    transfer.leave(cx, own, ())


def forward(cx: Context, signature: model.Signature, callee: Routine, *, internal: bool = True) -> None:
    """A routine that only calls another: an intrinsic as a function value, or the ABI0 entry of a Go function."""
    params, results = _layouts(cx, signature)
    own = transfer.convention(cx, params, results, internal)
    transfer.leave(cx, own, calls.invoke(cx, callee, transfer.enter(cx, own)[1], results))


def forward_to_assembly(cx: Context, signature: model.Signature, entry: AssemblyEntry) -> None:
    params, results = _layouts(cx, signature)
    own = transfer.convention(cx, params, results)
    arguments = transfer.enter(cx, own)[1]
    for layout in params:  # assembly stores addresses without saying where
        if layout.element and layout.element.has_pointers:
            memory.note_store(cx, 0, layout.element)
    pointers = [index for index, layout in enumerate(params[: calls.MOST_EXTENTS]) if layout.kind is Kind.POINTER]
    unguarded = Label()
    if pointers:
        cx.out.branch("eq", cx.out.load("u64", cx.runtime_state("isGuarded")), 0, unguarded)
    for index in pointers:
        cx.runtime("noteObject", index, arguments[index].parts[0])
    cx.out.place(unguarded)
    count = Address(CallCount(cx.definitions.unique("count"), entry.symbol))
    cx.out.store("u64", count, cx.out.op("add", cx.out.load("u64", count), 1))
    values = transfer.call(cx, cx.address_of(entry), arguments, results, entry.symbol.ref.abi != "ABI0")
    for index in pointers:
        cx.out.store("u64", cx.runtime_state("extents") + NOTE_BYTES * index, 0)
    transfer.leave(cx, own, values)


RULES: dict[type, Callable[..., Any]] = {
    nodes.Ident: expressions.identifier,
    nodes.Paren: expressions.parenthesised,
    nodes.Selector: expressions.selector,
    nodes.Star: expressions.indirection,
    nodes.Index: expressions.index,
    nodes.Slice: expressions.slice_,
    nodes.TypeAssert: expressions.assertion,
    nodes.Unary: expressions.unary,
    nodes.Binary: expressions.binary,
    nodes.Call: calls.call,
    nodes.CompositeLit: literals.composite,
    nodes.FuncLit: _literal,
    nodes.EmptyStmt: statements.nothing,
    nodes.Block: statements.block,
    nodes.ExprStmt: statements.expression,
    nodes.DeclStmt: statements.declaration,
    nodes.Assign: statements.assignment,
    nodes.IncDec: statements.increment,
    nodes.Return: statements.return_,
    nodes.If: statements.if_,
    nodes.Labeled: statements.labeled,
    nodes.Branch: statements.branch,
    nodes.Defer: calls.defer,
    nodes.For: loops.for_,
    nodes.Range: loops.range_,
    nodes.Switch: switches.expression_switch,
    nodes.TypeSwitch: switches.type_switch,
    **dict.fromkeys((nodes.Go, nodes.Select, nodes.Send), statements.refuse),
}
