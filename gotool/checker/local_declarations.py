"""Declarations inside functions. A constant or variable comes into scope after its line, a type at its name."""

from __future__ import annotations

from gotool.checker.assignments import initialise_all, use_targets
from gotool.checker.codes import Code
from gotool.checker.declarations import (
    check_variable_count,
    constant_lines,
    define_constant,
    define_type,
    define_variables,
)
from gotool.checker.operand import INVALID_TYPE
from gotool.syntax import nodes
from gotool.types.model import TypeParam
from gotool.types.objects import LocalVar, TypeName, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.checker.context import Context
    from gotool.types.model import Type
    from gotool.types.objects import Object, Scope


def declaration(cx: Context, s: nodes.DeclStmt, place: int) -> None:
    if s.decl.keyword == "const":
        _constants(cx, s.decl)
        return
    for spec in s.decl.specs:
        if isinstance(spec, nodes.ValueSpec):
            _variables(cx, spec)
        elif isinstance(spec, nodes.TypeSpec):
            _type(cx, spec)


def declare_locals(cx: Context, declared: Iterable[tuple[nodes.Ident, Object]]) -> None:
    for name, local in declared:
        if cx.declare(cx.scope, name, local) and isinstance(local, Var) and name.name != "_":
            cx.function.variables.append(local)


def _constants(cx: Context, group: nodes.GenDecl) -> None:
    for line in constant_lines(cx, group):
        start = len(cx.unit.delayed)
        for _, declared, definition in line:
            define_constant(cx.nested(cx.scope), declared, definition)
        cx.unit.run_delayed(start)
        declare_locals(cx, [(name, declared) for name, declared, _ in line])


def _variables(cx: Context, spec: nodes.ValueSpec) -> None:
    start = len(cx.unit.delayed)
    check_variable_count(cx, spec)
    variables = [LocalVar(name.name, INVALID_TYPE, cx.package, name.pos) for name in spec.names]
    if len(spec.values) <= 1:
        define_variables(cx, variables, spec.type, spec.values[0] if spec.values else None)
    else:
        for index, variable in enumerate(variables):
            define_variables(cx, [variable], spec.type, spec.values[index] if index < len(spec.values) else None)
    cx.unit.run_delayed(start)
    declare_locals(cx, zip(spec.names, variables, strict=True))


def _type(cx: Context, spec: nodes.TypeSpec) -> None:
    declared = TypeName(spec.name.name, INVALID_TYPE, cx.package, spec.pos)
    cx.declare(cx.scope, spec.name, declared)
    cx.unit.resolving[declared] = None
    define_type(cx, declared, spec)
    del cx.unit.resolving[declared]
    cx.unit.instantiations.ambient_params[declared.type] = _type_params_in_scope(cx)


def _type_params_in_scope(cx: Context) -> list[TypeParam]:
    params = []
    scope: Scope | None = cx.scope
    while scope is not None and scope is not cx.file.scope:
        names = (local for local in scope.objects.values() if isinstance(local, TypeName))
        params += [name.type for name in names if isinstance(name.type, TypeParam)]
        scope = scope.parent
    return params


def short_declaration(cx: Context, s: nodes.Assign) -> None:
    """`a, b := ...` declares those names that are new in this block, and assigns to the others."""
    start = len(cx.unit.delayed)
    variables: list[Var] = []
    types: list[Type | None] = []
    new: list[tuple[nodes.Ident, Var]] = []
    seen = set()
    valid = True
    for e in s.lhs:
        name = e.name if type(e) is nodes.Ident else "_"
        variable: Var = LocalVar(name, INVALID_TYPE, cx.package, e.pos)
        t, holder = None, cx.scope.objects.get(name)
        if type(e) is not nodes.Ident:
            use_targets(cx, [e])
            cx.error(e.pos, Code.BAD_DECL, "non-name %s on left side of :=", e)
            valid = False
        elif name in seen and name != "_":
            cx.error(e.pos, Code.REPEATED_DECL, "%s repeated on left side of :=", e)
            valid = False
        elif holder is None:
            new.append((e, variable))
        elif isinstance(holder, Var):
            variable, t = holder, holder.type
            if cx.info is not None:
                cx.info.uses[e] = holder
        else:
            cx.error(e.pos, Code.UNASSIGNABLE_OPERAND, "cannot assign to %s", e)
            valid = False
        seen.add(name)
        variables.append(variable)
        types.append(t)
    initialise_all(cx, variables, types, s.rhs)
    if len(cx.unit.delayed) > start:
        cx.unit.run_delayed(start)
    if valid and all(name.name == "_" for name, _ in new):
        cx.error(s.op_pos, Code.NO_NEW_VAR, "no new variables on left side of :=")
    declare_locals(cx, new)
