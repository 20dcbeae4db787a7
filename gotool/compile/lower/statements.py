"""The rules for statements, other than loops and switches."""

from __future__ import annotations

from gotool.compile.errors import Unsupported
from gotool.compile.ir import Label
from gotool.compile.lower import arithmetic, expressions, interfaces, memory
from gotool.compile.lower.builtins import formatted_panic
from gotool.compile.lower.context import Value
from gotool.compile.lower.conversions import convert
from gotool.syntax import nodes
from gotool.types.model import BOOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.compile.lower.context import Context
    from gotool.types.objects import Object

_REFUSED: dict[type, str] = {nodes.Go: "a go statement", nodes.Select: "a select statement", nodes.Send: "a channel"}


def refuse(cx: Context, s: nodes.Stmt) -> None:
    raise Unsupported(_REFUSED[type(s)], s.pos)


def nothing(cx: Context, s: nodes.EmptyStmt) -> None:
    pass


def block(cx: Context, s: nodes.Block) -> None:
    for each in s.stmts:
        cx.statement(each)


def expression(cx: Context, s: nodes.ExprStmt) -> None:
    if formatted_panic(cx, s.x) is None:
        cx.make_calls([s.x])
    cx.values(s.x)


def declaration(cx: Context, s: nodes.DeclStmt) -> None:
    for spec in s.decl.specs if s.decl.keyword == "var" else ():
        assert isinstance(spec, nodes.ValueSpec)
        if spec.values:
            assign_all(cx, spec.names, spec.values)
        else:
            for name in spec.names:
                memory.declare(cx, cx.info.defs.get(name))


def right_side(cx: Context, count: int, sources: Sequence[nodes.Expr]) -> list[Value]:
    """`count` values, from as many expressions or from one."""
    e = nodes.unparen(sources[0])
    if count == 2 and len(sources) == 1 and isinstance(e, nodes.TypeAssert) and e.type:
        cx.make_calls([e.x])
        return interfaces.try_type(cx, cx.value(e.x), cx.layout_of(e.type), cx.layout(BOOL))
    cx.make_calls(sources)
    return [cx.load(value) for source in sources for value in cx.values(source)]


def assign_all(cx: Context, targets: Sequence[nodes.Expr], sources: Sequence[nodes.Expr]) -> None:
    """An assignment, or a declaration with values: a name that the checker took for a new variable is declared."""
    if not cx.usage.with_calls.isdisjoint((*targets, *sources)):
        cx.make_calls(targets, even_without=True)
    assign_values(cx, targets, right_side(cx, len(targets), sources))


def assign_values(cx: Context, targets: Sequence[nodes.Expr], values: Sequence[Value]) -> None:
    places = [_target(cx, target) for target in targets]
    store_all(cx, places, values)


def store_all(cx: Context, places: Sequence[Value | Object | None], values: Sequence[Value]) -> None:
    """Assign values to places as if all at once.

    Each place is a variable to set, one to declare, or None for `_`. No store changes what another one does.
    """
    pairs = [(place, value) for place, value in zip(places, values, strict=True) if place]
    pairs = [(p, convert(cx, value, p.layout if isinstance(p, Value) else cx.layout(p.type))) for p, value in pairs]
    if len(pairs) > 1:
        pairs = [(memory.freeze_place(cx, p) if isinstance(p, Value) else p, memory.freeze(cx, v)) for p, v in pairs]
    for place, value in pairs:
        if isinstance(place, Value):
            memory.assign(cx, place, value)
        else:
            memory.declare(cx, place, value)


def _target(cx: Context, e: nodes.Expr) -> Value | Object | None:
    e = nodes.unparen(e)
    if isinstance(e, nodes.Ident):
        if e.name == "_":
            return None
        if e in cx.info.defs and cx.info.defs[e] not in cx.variables:
            return cx.info.defs[e]
        if e in cx.info.defs:  # a loop's variable, from before each iteration had its own
            return cx.variables[cx.info.defs[e]]
        if e in cx.info.uses:
            return expressions.identifier(cx, e)
    return cx.place(e)


def assignment(cx: Context, s: nodes.Assign) -> None:
    if s.op in ("=", ":="):
        assign_all(cx, s.lhs, s.rhs)
        return
    cx.make_calls((*s.lhs, *s.rhs))
    place = cx.place(s.lhs[0])
    memory.assign(cx, place, expressions.apply(cx, cx.load(place), s.op[:-1], s.rhs[0], s.op_pos))


def increment(cx: Context, s: nodes.IncDec) -> None:
    cx.make_calls([s.x])
    place = cx.place(s.x)
    memory.assign(cx, place, arithmetic.operate(cx, s.op[0], cx.load(place), cx.constant(1, place.layout)))


def return_(cx: Context, s: nodes.Return) -> None:
    if s.results:
        values = right_side(cx, len(cx.results), s.results)
        store_all(cx, [memory.variable(cx, result) for result in cx.results], values)
    cx.leave(s)


def if_(cx: Context, s: nodes.If) -> None:
    otherwise, done = Label(), Label()
    cx.statement(s.init)
    if cx.out.is_reachable:
        expressions.jump_if(cx, s.cond, False, otherwise)
    cx.statement(s.body)
    if s.otherwise and otherwise.is_used:
        cx.out.jump(done)
    cx.out.place(otherwise)
    if otherwise.is_used:
        cx.statement(s.otherwise)
    cx.out.place(done)


def labeled(cx: Context, s: nodes.Labeled) -> None:
    name = s.label.name
    if name in cx.usage.goto_targets:
        label = cx.labels.setdefault(name, Label())
        label.is_used, label.bounds = True, {}  # since later code may jump here too
        cx.out.place(label)
    cx.label_names[s.stmt] = name
    cx.statement(s.stmt)


def branch(cx: Context, s: nodes.Branch) -> None:
    """Compile `break`, `continue` or `goto`. A `fallthrough` needs no code: see `switches`."""
    name = s.label.name if s.label else ""
    if s in cx.exits and not (s.keyword == "continue" and name == cx.targets[0].name):
        cx.leave(s)
    elif s.keyword == "goto":
        cx.out.jump(cx.labels.setdefault(name, Label()))
    elif s.keyword != "fallthrough":
        labels = (t.end if s.keyword == "break" else t.next for t in reversed(cx.targets) if name in ("", t.name))
        cx.out.jump(next(filter(None, labels)))
