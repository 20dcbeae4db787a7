"""Switches. All the tests come first, and then the clauses in their order, so that one can fall into the next."""

from __future__ import annotations

from functools import partial

from gotool.checker.operand import NIL
from gotool.compile.ir import Label
from gotool.compile.lower import comparisons, expressions, interfaces, memory
from gotool.compile.lower.context import Target
from gotool.syntax import nodes
from gotool.types.model import BOOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.compile.lower.context import Context, Value


def expression_switch(cx: Context, s: nodes.Switch) -> None:
    cx.statement(s.init)
    cx.make_calls([s.tag])
    tag = memory.freeze(cx, cx.value(s.tag)) if s.tag else None

    def test(e: nodes.Expr, label: Label) -> None:
        if tag is None and cx.layout_of(e).is_scalar:
            expressions.jump_if(cx, e, True, label)
        else:
            cx.make_calls([e])
            comparisons.jump_if(cx, "==", tag or cx.constant(True, cx.layout(BOOL)), cx.value(e), True, label)

    _clauses(cx, s, test, lambda clause: None)


def type_switch(cx: Context, s: nodes.TypeSwitch) -> None:
    cx.statement(s.init)
    guard = next(node for node in s.guard.walk() if isinstance(node, nodes.TypeAssert) and not node.type)
    cx.make_calls([guard.x])
    x = memory.freeze(cx, cx.value(guard.x))
    _clauses(cx, s, partial(_test_type, cx, x), partial(_bind, cx, x))


def _test_type(cx: Context, x: Value, e: nodes.Expr, label: Label) -> None:
    if cx.scope.checked(e).mode is NIL:
        cx.out.branch("eq", x.parts[0], 0, label)
        return
    other = Label()
    interfaces.skip_unless_holds(cx, x, cx.layout_of(e), other)
    cx.out.jump(label)
    cx.out.place(other)


def _bind(cx: Context, x: Value, clause: nodes.CaseClause) -> None:
    if variable := cx.info.implicits.get(clause):
        memory.declare(cx, variable, interfaces.held(cx, x, cx.layout(variable.type)))


def _clauses(
    cx: Context,
    s: nodes.Switch | nodes.TypeSwitch,
    test: Callable[[nodes.Expr, Label], None],
    begin: Callable[[nodes.CaseClause], None],
) -> None:
    labels, end = {clause: Label() for clause in s.clauses}, Label()
    for clause, label in labels.items():
        for e in clause.values:
            if cx.out.is_reachable:
                cx.or_refuse(e, partial(test, e, label))
    cx.out.jump(next((label for clause, label in labels.items() if not clause.values), end))
    cx.targets.append(Target(cx.label_names.get(s, ""), end))
    for clause, label in labels.items():
        cx.out.place(label)
        if cx.out.is_reachable:
            begin(clause)
            for statement in clause.body:
                cx.statement(statement)
        if not _falls_through(clause):
            cx.out.jump(end)
    cx.targets.pop()
    cx.out.place(end)


def _falls_through(clause: nodes.CaseClause) -> bool:
    last = clause.body[-1] if clause.body else None
    while isinstance(last, nodes.Labeled):
        last = last.stmt
    return isinstance(last, nodes.Branch) and last.keyword == "fallthrough"
