"""Gives a declared constant, variable, type or function its type. The same rules serve packages and blocks."""

from __future__ import annotations

from gotool.checker.assignability import assign
from gotool.checker.assignments import initialise, initialise_all
from gotool.checker.codes import Code
from gotool.checker.context import Context, Declaration
from gotool.checker.cycles import check_definition, check_finite
from gotool.checker.evaluate import refuse, type_expr, value, value_for, variable_type
from gotool.checker.guard import Guard
from gotool.checker.interfaces import declare_type_params
from gotool.checker.operand import CONSTANT, INVALID, INVALID_TYPE
from gotool.checker.signatures import function_signature
from gotool.checker.type_size import within_size_limit
from gotool.syntax import nodes
from gotool.types.model import CONSTANT_TYPE, Alias, Named, Signature, Struct, TypeParam
from gotool.types.objects import Const, Func, TypeName, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.checker.context import Unit
    from gotool.types.model import Type
    from gotool.types.objects import Object


def resolve(unit: Unit, declared: Object) -> None:
    """The resolver of every package-level object: it runs when the object's type is first needed."""
    if unit.busy:
        _resolve(unit, declared)
        return
    with Guard(unit):
        _resolve(unit, declared)
        unit.run_delayed()


def _resolve(unit: Unit, declared: Object) -> None:
    declaration = unit.declarations[declared]
    node = declaration.node
    cx = Context(unit, declaration.file, declaration.file.scope, declaration.dependencies)
    unit.resolving[declared] = None
    if isinstance(declared, Const):
        define_constant(cx, declared, declaration)
    elif isinstance(declared, Var):
        define_variables(cx, declaration.together or [declared], declaration.type, declaration.value)
    elif isinstance(declared, TypeName) and isinstance(node, nodes.TypeSpec):
        define_type(cx, declared, node)
    elif isinstance(declared, Func) and isinstance(node, nodes.FuncDecl):
        _define_function(cx, declared, node)
    del unit.resolving[declared]


def constant_lines(cx: Context, group: nodes.GenDecl) -> Iterator[list[tuple[nodes.Ident, Const, Declaration]]]:
    """The constants of each line, not yet defined. A line with no type or values repeats the last that had some."""
    source = None
    for iota, spec in enumerate(group.specs):
        assert isinstance(spec, nodes.ValueSpec)
        if spec.type is not None or spec.values or source is None:
            source = spec
        if len(spec.names) != len(source.values):
            _report_count(cx, spec, source)
        line = []
        for index, name in enumerate(spec.names):
            e = source.values[index] if index < len(source.values) else None
            declaration = Declaration(cx.file, spec, source.type, e, iota, inherited=source is not spec)
            line.append((name, Const(name.name, INVALID_TYPE, cx.package, name.pos), declaration))
        yield line


def check_variable_count(cx: Context, spec: nodes.ValueSpec) -> None:
    if len(spec.values) not in (0, 1, len(spec.names)):
        _report_count(cx, spec, spec)


def _report_count(cx: Context, spec: nodes.ValueSpec, source: nodes.ValueSpec) -> None:
    if len(spec.names) > len(source.values):
        name = spec.names[len(source.values)]
        cx.error(name.pos, Code.WRONG_ASSIGN_COUNT, "missing init expr for %s", name)
    elif spec is source:
        extra = spec.values[len(spec.names)]
        cx.error(extra.pos, Code.WRONG_ASSIGN_COUNT, "extra init expr %s", extra)
    else:
        template = "extra init expr at %s"
        cx.error(spec.pos, Code.WRONG_ASSIGN_COUNT, template, str(cx.unit.reporter.fileset.position(source.pos)))


def define_constant(cx: Context, declared: Const, declaration: Declaration) -> None:
    """The context must be the constant's own, since it takes the constant's iota."""
    cx.iota = declaration.iota
    t = None
    if declaration.type is not None:
        t = type_expr(cx, declaration.type)
        if not t.underlying.flags & CONSTANT_TYPE:
            if t.underlying is not INVALID_TYPE:
                cx.error(declaration.type.pos, Code.INVALID_CONST_TYPE, "invalid constant type %s", t)
            return
        declared.type = t
    if declaration.value is None:
        return
    cx.error_pos = declared.pos if declaration.inherited else 0
    x = value(cx, declaration.value)
    if x.mode is not CONSTANT:
        if x.mode is not INVALID and x.type is not INVALID_TYPE:
            refuse(cx, x, Code.INVALID_CONST_INIT, "%s is not constant")
    elif t is None or assign(cx, x, t, "constant declaration"):
        declared.type, declared.value = t or x.type, x.value


def define_variables(cx: Context, variables: Sequence[Var], written: nodes.Expr | None, e: nodes.Expr | None) -> None:
    """One variable, or several that share a multi-valued expression."""
    t = None if written is None else variable_type(cx, written)
    for variable in variables:
        variable.resolver = None
        variable.type = t or INVALID_TYPE
    if e is None:
        return
    if len(variables) == 1:
        initialise(cx, variables[0], t, value_for(cx, e, t, variables[0].name), "variable declaration")
    else:
        initialise_all(cx, variables, [t] * len(variables), [e])


def define_type(cx: Context, declared: TypeName, spec: nodes.TypeSpec) -> None:
    t = declared.type = Alias(declared) if spec.assign else Named(declared)
    if isinstance(t, Named):
        cx.later(lambda: check_finite(cx, t))
        _attach_methods(cx, t)
    elif spec.type_params is None:
        cx.requires(9, spec.assign, "type alias")
    outer = cx.scope
    cx.unit.incomplete_types += 1
    if spec.type_params is not None:
        cx.open_scope(spec)
        minor, feature = (23, "generic type alias") if isinstance(t, Alias) else (18, "type parameter")
        cx.requires(minor, spec.type_params.fields[0].pos, feature)
        declare_type_params(cx, t, spec.type_params)
    t.rhs = _right_side(cx, t, spec.type)
    if isinstance(t, Named):
        t.claim_interface_methods()
    cx.scope = outer
    cx.unit.incomplete_types -= 1
    check_definition(cx, t)


def _right_side(cx: Context, t: Alias | Named, e: nodes.Expr) -> Type:
    rhs = type_expr(cx, e)
    if isinstance(t, Named) and isinstance(rhs.actual, TypeParam):
        cx.error(e.pos, Code.MISPLACED_TYPE_PARAM, "cannot use a type parameter as RHS in type declaration")
    elif isinstance(t, Alias) and rhs in t.type_params:
        cx.error(e.pos, Code.MISPLACED_TYPE_PARAM, "cannot use type parameter declared in alias declaration as RHS")
    elif isinstance(t, Named) or within_size_limit(cx, e.pos, rhs):
        return rhs
    return INVALID_TYPE


def _attach_methods(cx: Context, t: Named) -> None:
    methods = cx.unit.methods.pop(t.object, None)
    if methods is None:
        return
    for method in methods:
        holder = t.method(method.name)
        if holder is None:
            t.add_method(method)
        else:
            other = cx.unit.reporter.fileset.position(holder.pos)
            template = "method %s.%s already declared at %s"
            cx.error(method.pos, Code.DUPLICATE_METHOD, template, t.object.name, method.name, str(other))
    cx.later(lambda: _check_fields_against_methods(cx, t))


def _check_fields_against_methods(cx: Context, t: Named) -> None:
    if isinstance(t.underlying, Struct):
        for field in t.underlying.fields:
            if method := t.method(field.name):
                template = "field and method with the same name %s"
                cx.redeclared(method.pos, Code.DUPLICATE_FIELD_AND_METHOD, template, field.name, field)


def _define_function(cx: Context, declared: Func, decl: nodes.FuncDecl) -> None:
    signature = declared.type = Signature()  # so that a cycle through the function finds a type
    dependencies, cx.dependencies = cx.dependencies, {}  # what only the signature mentions is never evaluated
    inner = function_signature(cx, signature, decl.type, decl.recv)
    inner.dependencies = dependencies
    body = decl.body
    if body is None:
        if signature.type_params:
            cx.error(decl.name.pos, Code.BAD_DECL, "generic function is missing function body")
    elif cx.unit.bodies:
        cx.later(lambda: cx.unit.dispatch.body(inner, signature, body))
    else:
        cx.unit.unchecked[decl] = inner, signature
