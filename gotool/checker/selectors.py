"""Selectors `x.f`: fields, method values and method expressions."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.cycles import require_complete
from gotool.checker.evaluate import not_generic, operand, refuse, single_value_or_type
from gotool.checker.names import depend_on, imported_name
from gotool.checker.operand import BUILTIN, INVALID, INVALID_TYPE, TYPE, VALUE, VARIABLE, Operand, invalid
from gotool.types.implements import pointer_to_interface_cause
from gotool.types.lookup import lookup
from gotool.types.model import Named, Pointer, Signature
from gotool.types.objects import Func, Var, is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.syntax.nodes import Selector
    from gotool.types.lookup import Selection
    from gotool.types.model import Type
    from gotool.types.objects import Object


def selector(cx: Context, e: Selector) -> Operand:
    imported = imported_name(cx, e)
    if imported is not None:
        return imported
    x = cx.rules[type(e.x)](cx, e.x)
    mode = x.mode
    if mode is not VARIABLE and (mode := _as_base(cx, e, x).mode) is INVALID:
        return invalid(e)
    question = x.type, e.name.name, mode is VARIABLE
    selection = cx.unit.known.selections.get(question)
    if selection is None:
        selection = lookup(x.type, e.name.name, cx.package, mode is VARIABLE)
        if not cx.unit.incomplete_types:
            cx.unit.known.selections[question] = selection
    member = selection.object
    if member is None:
        _report_missing(cx, e, x, selection)
        return invalid(e)
    if cx.info is not None:
        cx.info.uses[e.name] = member
        cx.info.selections[e] = selection
    if isinstance(member, Func):
        if member.package is cx.package and not depend_on(cx, member.origin):
            return invalid(e)
        signature = member.type
        if not isinstance(signature, Signature):
            return invalid(e)
        if mode is TYPE:
            return Operand(VALUE, e, _method_expression(x.type, signature))
        return Operand(VALUE, e, cx.unit.known.method_values.get(signature) or _method_value(cx, signature))
    if mode is TYPE:
        template = "operand for field selector %s must be value of type %s"
        cx.error(e.pos, Code.MISSING_FIELD_OR_METHOD, template, e.name, x.type)
        return invalid(e)
    return Operand(VARIABLE if mode is VARIABLE or selection.indirect else VALUE, e, member.type)


def selected_type(cx: Context, e: Selector) -> Type:
    """Only a qualified identifier can be a type."""
    x = imported_name(cx, e)
    if x is None:
        x = _as_base(cx, e, operand(cx, e.x))
        t = x.type.actual
        if x.mode is not INVALID and ((isinstance(t, Named) and t.type_args) or require_complete(cx, x.type)):
            cx.error(e.name.pos, Code.NOT_A_TYPE, "%s is not a type", e)
    elif x.mode is TYPE:
        return x.type
    elif x.mode is not INVALID:
        refuse(cx, x, Code.NOT_A_TYPE, "%s is not a type")
    return INVALID_TYPE


def _as_base(cx: Context, e: Selector, x: Operand) -> Operand:
    """Refuse what cannot stand before the dot."""
    if single_value_or_type(cx, not_generic(cx, x)).mode is BUILTIN:
        cx.error(e.name.pos, Code.UNCALLED_BUILTIN, "invalid use of %s in selector expression", x)
        x.mode = INVALID
    return x


def near_miss(cx: Context, name: str, other: Object | None) -> str:
    """How a member whose name differs from `name` at most in case relates to it.

    It is "visible", "unexported" (the same word, but private), "private" (the very name, of another package), or "".
    """
    if other is None:
        return ""
    if other.package is cx.package or (other.exported and is_exported(name)):
        return "visible"
    if other.name == name:
        return "private"
    if other.name[1:] != name[1:]:
        return ""
    return "visible" if other.exported else "unexported"


def _method_value(cx: Context, method: Signature) -> Signature:
    """`x.m` has its receiver bound."""
    bound = Signature(method.params, method.results, method.variadic, type_params=method.type_params)
    if not cx.unit.resolving:  # else the method's own signature may be the one that is being filled in
        cx.unit.known.method_values[method] = bound
    return bound


def _method_expression(receiver: Type, method: Signature) -> Signature:
    """`T.m` takes the receiver as its first parameter, which has a name if the others do."""
    name = ""
    if method.params and method.params[0].name:
        name = (method.receiver.name if method.receiver else "") or "_"
    params = [Var(name, receiver), *method.params]
    return Signature(params, method.results, method.variadic, type_params=method.type_params)


def _report_missing(cx: Context, e: Selector, x: Operand, selection: Selection) -> None:
    t, pos = x.type, e.name.pos
    base = t.underlying.element if isinstance(t.underlying, Pointer) else t
    if not require_complete(cx, base) or t.underlying is INVALID_TYPE:
        return
    if selection.ambiguous:
        cx.error(pos, Code.AMBIGUOUS_SELECTOR, "ambiguous selector %s", e)
    elif selection.needs_pointer and x.mode is TYPE:
        template = "invalid method expression %s.%s (needs pointer receiver (*%s).%s)"
        cx.error(pos, Code.INVALID_METHOD_EXPR, template, t, e.name, t, e.name)
    elif selection.needs_pointer:
        cx.error(pos, Code.INVALID_METHOD_EXPR, "cannot call pointer method %s on %s", e.name, t)
    else:
        cause = pointer_to_interface_cause(t, cx.unit.reporter.show) or _missing_cause(cx, x, e.name.name)
        cx.error(pos, Code.MISSING_FIELD_OR_METHOD, "%s undefined (%s)", e, cause)


def _missing_cause(cx: Context, x: Operand, name: str) -> str:
    other = lookup(x.type, name, cx.package, x.mode is VARIABLE, fold_case=True).object
    missing = cx.format("type %s has no field or method %s", x.type, name)
    relation = near_miss(cx, name, other)
    if other is None or not relation:
        return missing
    kind = "method" if isinstance(other, Func) else "field"
    if relation == "private":
        return f"cannot refer to unexported {kind} {name}"
    return f"{missing}, but does have {'unexported ' if relation == 'unexported' else ''}{kind} {other.name}"
