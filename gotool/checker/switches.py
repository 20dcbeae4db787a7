"""The statements with clauses: expression switches, type switches and selects."""

from __future__ import annotations

from gotool import constant
from gotool.checker import blocks
from gotool.checker.assignability import assign
from gotool.checker.blocks import IN_LOOP, MAY_BREAK, simple_statement, statements
from gotool.checker.codes import Code
from gotool.checker.comparisons import compare
from gotool.checker.evaluate import refuse, value, variable_type
from gotool.checker.expressions import impossible_dynamic_type
from gotool.checker.literals import ConstantSet
from gotool.checker.names import find
from gotool.checker.operand import CONSTANT, INVALID, INVALID_TYPE, Operand
from gotool.checker.untyped import convert_untyped
from gotool.syntax import nodes
from gotool.types.identity import identical
from gotool.types.model import BOOL, UNTYPED_NIL, Interface, Named, Pointer, Slice, TypeParam
from gotool.types.objects import LocalVar, Nil
from gotool.types.predicates import comparable, has_nil

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.checker.context import Context
    from gotool.types.model import Type

    #: The cases of a type switch so far, grouped so that a new one is compared with few of them.
    Cases = dict[object, list[tuple[Type, nodes.Expr]]]


def expression_switch(cx: Context, s: nodes.Switch, place: int) -> None:
    outer = cx.open_scope(s)
    simple_statement(cx, s.init)
    tag = Operand(CONSTANT, nodes.Ident(s.lbrace, "true"), BOOL, True) if s.tag is None else _tag(cx, s.tag)
    _check_defaults(cx, [clause for clause in s.clauses if not clause.values])
    seen = ConstantSet()
    for clause in s.clauses:
        for e in clause.values:
            _case_value(cx, value(cx, e), tag, seen)
        last = blocks.IN_FINAL_CASE if clause is s.clauses[-1] else blocks.MAY_FALL_THROUGH
        switch_scope = cx.open_scope(clause)
        statements(cx, clause.body, place & IN_LOOP | MAY_BREAK | last)
        cx.scope = switch_scope
    cx.scope = outer


def _tag(cx: Context, e: nodes.Expr) -> Operand | None:
    x = value(cx, e)
    if not assign(cx, x, None, "switch expression"):
        return None
    if not comparable(x.type) and not has_nil(x.type):
        cx.error(x.pos, Code.INVALID_EXPR_SWITCH, "cannot switch on %s (%s is not comparable)", x, x.type)
        return None
    return x


def _case_value(cx: Context, x: Operand, tag: Operand | None, seen: ConstantSet) -> None:
    if tag is None or x.mode is INVALID or not convert_untyped(cx, x, tag.type):
        return
    if compare(cx, x.expr, x, "==", tag, in_switch=True).mode is INVALID or x.mode is not CONSTANT:
        return
    if constant.kind(x.value) in ("int", "float", "string") and (earlier := seen.add(x)):
        template = "duplicate case %s in expression switch"
        cx.error(x.pos, Code.DUPLICATE_CASE, template, x, notes=[(earlier.pos, "previous case")])


def _check_defaults(cx: Context, defaults: Sequence[nodes.Node]) -> None:
    for clause in defaults[1:]:
        template = "multiple defaults (first at %s)"
        cx.error(clause.pos, Code.DUPLICATE_DEFAULT, template, str(cx.unit.reporter.fileset.position(defaults[0].pos)))


def type_switch(cx: Context, s: nodes.TypeSwitch, place: int) -> None:
    if isinstance(s.guard, nodes.Assign) and not isinstance(s.guard.lhs[0], nodes.Ident):
        cx.error(s.guard.pos, Code.INVALID_SYNTAX_TREE, "non-name %s on left side of :=", s.guard.lhs[0])
        return
    outer = cx.open_scope(s)
    simple_statement(cx, s.init)
    name, x = _guard(cx, s.guard)
    _check_defaults(cx, [clause for clause in s.clauses if not clause.values])
    seen: Cases = {}
    variables = []
    for clause in s.clauses:
        types = [_case_type(cx, e, x, seen) for e in clause.values]
        switch_scope = cx.open_scope(clause)
        if name is not None:
            t = types[0] if len(types) == 1 and types[0] is not UNTYPED_NIL else x.type if x else INVALID_TYPE
            variables.append(LocalVar(name.name, t, cx.package, name.pos))
            cx.scope.objects[name.name] = variables[-1]
            if cx.info is not None:
                cx.info.implicits[clause] = variables[-1]
        statements(cx, clause.body, place & IN_LOOP | MAY_BREAK | blocks.IN_TYPE_SWITCH)
        cx.scope = switch_scope
    if name is not None and not any(variable.used for variable in variables):
        cx.error(name.pos, Code.UNUSED_VAR, "%s declared and not used", name)
    cx.scope = outer


def _guard(cx: Context, s: nodes.Stmt) -> tuple[nodes.Ident | None, Operand | None]:
    """The variable that `v := x.(type)` declares, and `x`."""
    name = None
    if isinstance(s, nodes.Assign):
        assertion, target = s.rhs[0], s.lhs[0]
        assert isinstance(target, nodes.Ident)
        if target.name == "_":
            cx.error(s.pos, Code.NO_NEW_VAR, "no new variable on left side of :=")
        else:
            name = target
    else:
        assert isinstance(s, nodes.ExprStmt)
        assertion = s.x
    assert isinstance(assertion, nodes.TypeAssert)
    x = value(cx, assertion.x)
    if x.mode is not INVALID and isinstance(x.type.actual, TypeParam):
        refuse(cx, x, Code.INVALID_TYPE_SWITCH, "cannot use type switch on type parameter value %s")
    elif x.mode is not INVALID and not isinstance(x.type.underlying, Interface):
        refuse(cx, x, Code.INVALID_TYPE_SWITCH, "%s is not an interface")
    return name, None if x.mode is INVALID else x


def _case_type(cx: Context, e: nodes.Expr, x: Operand | None, seen: Cases) -> Type:
    name = nodes.unparen(e)
    is_nil = isinstance(name, nodes.Ident) and isinstance(find(cx, name.name), Nil)
    t = value(cx, e).type if is_nil else variable_type(cx, e)
    if t.actual is INVALID_TYPE:
        return t
    alike = seen.setdefault(_family(t), [])
    for other, earlier in alike:
        if identical(t, other):
            notes = [(earlier.pos, "previous case")]
            template = "duplicate case %s in type switch"
            cx.error(e.pos, Code.DUPLICATE_CASE, template, "nil" if is_nil else t, notes=notes)
            return t
    alike.append((t, e))
    if x is not None and not is_nil and (cause := impossible_dynamic_type(cx, x, t)):
        template = "impossible type switch case: %s\n\t%s cannot have dynamic type %s %s"
        cx.error(e.pos, Code.IMPOSSIBLE_ASSERT, template, e, x, t, cause)
    return t


def _family(t: Type) -> object:
    """Identical types are of one family."""
    t = t.actual
    while isinstance(t, (Pointer, Slice)):
        t = t.element.actual
    return t.origin if isinstance(t, Named) else type(t)


def select(cx: Context, s: nodes.Select, place: int) -> None:
    _check_defaults(cx, [clause for clause in s.clauses if clause.comm is None])
    for clause in s.clauses:
        if clause.comm is not None and not _communicates(clause.comm):
            message = "select case must be send or receive (possibly with assignment)"
            cx.error(clause.comm.pos, Code.INVALID_SELECT_CASE, message)
            continue
        outer = cx.open_scope(clause)
        simple_statement(cx, clause.comm)
        statements(cx, clause.body, place & IN_LOOP | MAY_BREAK)
        cx.scope = outer


def _communicates(s: nodes.Stmt) -> bool:
    if isinstance(s, nodes.Assign):
        return len(s.rhs) == 1 and is_receive(s.rhs[0])
    return isinstance(s, nodes.Send) or (isinstance(s, nodes.ExprStmt) and is_receive(s.x))


def is_receive(e: nodes.Expr) -> bool:
    e = nodes.unparen(e)
    return isinstance(e, nodes.Unary) and e.op == "<-"
