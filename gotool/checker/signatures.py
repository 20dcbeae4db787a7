"""Function signatures and method receivers."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.evaluate import maybe_generic_type, record_type, variable_type
from gotool.checker.instances import record_instance
from gotool.checker.interfaces import declare_type_params, new_type_params
from gotool.checker.operand import INVALID_TYPE
from gotool.checker.report import plural
from gotool.syntax.nodes import Dots, Ident, Index, Star, unparen
from gotool.types.model import UNSAFE_POINTER, Alias, Basic, Declared, Interface, Named, Pointer
from gotool.types.objects import Parameter, Receiver, Result
from gotool.types.predicates import is_generic
from gotool.types.substitute import instantiate, substitute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.syntax.nodes import Expr, FieldList, FuncType
    from gotool.types.model import Signature, Type, TypeParam
    from gotool.types.objects import LocalVar, Var

    #: The parameters that have names, which come into scope only once all their types are known.
    Names = list[tuple[Ident, Var]]


def function_signature(cx: Context, signature: Signature, e: FuncType, receiver: FieldList | None = None) -> Context:
    """Fill in a signature. Returns the context for the function's body, whose scope holds the parameters."""
    outer = cx.open_scope(e)
    names: Names = []
    if receiver is not None:
        _receiver(cx, signature, receiver, names)
    if e.type_params is not None:
        declare_type_params(cx, signature, e.type_params)
    signature.params = _parameters(cx, e.params, Parameter, names)
    signature.variadic = bool(e.params.fields) and type(e.params.fields[-1].type) is Dots
    if e.results is not None:
        signature.results = _parameters(cx, e.results, Result, names)
    scope, cx.scope = cx.scope, outer
    for name, variable in names:
        cx.declare(scope, name, variable)
    return cx.nested(scope)


def _parameters(cx: Context, fields: FieldList, role: type[LocalVar], names: Names) -> list[Var]:
    variables: list[Var] = []
    for field in fields.fields:
        e = field.type
        if type(e) is Dots and e.elem is not None:
            t = cx.unit.known.slices[variable_type(cx, e.elem)]
            record_type(cx, e, t)
        else:
            t = variable_type(cx, e)
        for name in field.names:
            variables.append(role(name.name, t, cx.package, name.pos))
            names.append((name, variables[-1]))
        if not field.names:
            variables.append(role("", t, cx.package, (e.elem or e).pos if type(e) is Dots else e.pos))
            if cx.info is not None:
                cx.info.implicits[field] = variables[-1]
    return variables


def split_receiver(e: Expr) -> tuple[bool, Expr, list[Expr]]:
    """`*T[P, Q]` as whether it is a pointer, its base `T`, and its type parameters."""
    base = unparen(e)
    pointer = isinstance(base, Star)
    if isinstance(base, Star):
        base = unparen(base.x)
    return (pointer, base.x, base.indices) if isinstance(base, Index) else (pointer, base, [])


def _receiver(cx: Context, signature: Signature, fields: FieldList, names: Names) -> None:
    if not fields.fields:
        return
    field = fields.fields[0]
    if len(fields.fields) > 1 or len(field.names) > 1:
        last = fields.fields[-1]
        cx.error((last.names[-1] if last is field else last).pos, Code.INVALID_RECV, "method has multiple receivers")
    _, base, params = split_receiver(field.type)
    if params:
        t = _generic_receiver(cx, signature, base, params)
        written = unparen(field.type)
        if isinstance(written, Star) and t is not INVALID_TYPE:
            record_type(cx, written.x, t)
            t = Pointer(t)
        record_type(cx, field.type, t)
    else:
        t = variable_type(cx, field.type)
    name = field.names[0] if field.names else Ident(field.pos, "")
    signature.receiver = Receiver(name.name, t, cx.package, name.pos)
    if field.names:
        names.append((name, signature.receiver))
    elif cx.info is not None:
        cx.info.implicits[field] = signature.receiver
    cx.later(lambda: _check_receiver(cx, base.pos, t, bool(params)))


def _generic_receiver(cx: Context, signature: Signature, base: Expr, exprs: list[Expr]) -> Type:
    """The method declares type parameters of its own, with the constraints of its base type's."""
    generic = maybe_generic_type(cx, base)
    for e in exprs:
        if not isinstance(e, Ident):
            cx.error(e.pos, Code.BAD_DECL, "receiver type parameter %s must be an identifier", e)
    params = new_type_params(cx, [e if isinstance(e, Ident) else Ident(e.pos, "_") for e in exprs])
    signature.receiver_type_params = params
    for e, param in zip(exprs, params, strict=True):
        if cx.info is not None and isinstance(e, Ident):  # each name is both declared and used as a type argument
            cx.info.uses[e] = param.object
            record_type(cx, e, param)
    if generic.actual is INVALID_TYPE:
        return INVALID_TYPE
    if not isinstance(generic, Declared) or not is_generic(generic):
        cx.error(base.pos, Code.INVALID_RECV, "%s is not a generic type", generic)
    elif isinstance(generic, Alias):
        cx.error(base.pos, Code.INVALID_RECV, "cannot define new methods on generic alias type %s", generic)
    elif len(params) != len(generic.type_params):
        template = "receiver declares %s, but receiver base type declares %d"
        cx.error(base.pos, Code.BAD_RECV, template, plural(len(params), "type parameter"), len(generic.type_params))
    else:
        cx.requires(18, base.pos, "type instantiation")
        renaming: dict[TypeParam, Type] = dict(zip(generic.type_params, params, strict=True))
        for original, param in zip(generic.type_params, params, strict=True):
            param.constraint = substitute(original.bound, renaming)
            cx.unit.instantiations.receiver_params[param] = original
        instance = instantiate(generic, params)
        record_instance(cx, base, params, instance)
        return instance
    return INVALID_TYPE


def _check_receiver(cx: Context, pos: int, t: Type, declares_params: bool) -> None:
    """The spec: the base type must be a defined type of this package, and not a pointer or an interface."""
    written = t.actual.element if isinstance(t.actual, Pointer) else t
    base = written.actual
    if base is INVALID_TYPE:
        return
    if not declares_params and (instance := _instance_behind(t)):
        cx.error(pos, Code.INVALID_RECV, "cannot define new methods on instantiated type %s", instance)
    elif isinstance(base, Basic) or (isinstance(base, Named) and base.object.package is not cx.package):
        cx.error(pos, Code.INVALID_RECV, "cannot define new methods on non-local type %s", written)
    elif not isinstance(base, Named):
        cx.error(pos, Code.INVALID_RECV, "invalid receiver type %s", t)
    elif isinstance(base.origin.underlying, (Pointer, Interface)):
        cx.error(pos, Code.INVALID_RECV, "invalid receiver type %s (pointer or interface type)", written)
    elif base.origin.underlying is UNSAFE_POINTER:
        cx.error(pos, Code.INVALID_RECV, "invalid receiver type %s (unsafe.Pointer)", written)


def _instance_behind(t: Type | None) -> Type | None:
    """The first instance that is met on the way through aliases and pointers."""
    seen = set()  # an invalid alias may lead back to itself
    while t is not None and t not in seen:
        if isinstance(t, Declared) and t.type_args:
            return t
        seen.add(t)
        t = t.rhs if isinstance(t, Alias) else t.element if isinstance(t, Pointer) else None
    return None
