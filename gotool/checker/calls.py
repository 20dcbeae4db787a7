"""Calls. Their syntax also covers conversions and the built-in functions."""

from __future__ import annotations

from gotool.checker.assignability import assign
from gotool.checker.codes import Code
from gotool.checker.conversions import convert
from gotool.checker.cycles import require_complete
from gotool.checker.evaluate import arguments, core_type, not_generic, operand, single_value_or_type, use, value_for
from gotool.checker.operand import (
    BUILTIN,
    INVALID,
    INVALID_TYPE,
    NIL,
    NO_VALUE,
    TYPE,
    VALUE,
    Conversion,
    Operand,
    invalid,
)
from gotool.types.identity import type_set
from gotool.types.model import NUMERIC, UNTYPED, Interface, Signature, Slice, Tuple
from gotool.types.predicates import default_type, is_interface

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.checker.context import Context
    from gotool.syntax.nodes import Call
    from gotool.types.model import Type

_NO_RESULTS = Tuple(())


def call(cx: Context, e: Call) -> Operand:
    callee = operand(cx, e.func)
    signature: Type | None = callee.type
    if callee.mode is BUILTIN:
        return cx.unit.dispatch.builtin(cx, e, callee.builtin)
    if callee.mode is TYPE:
        return _conversion(cx, e, callee.type) if not_generic(cx, callee).mode is TYPE else invalid(e)
    if type(signature) is not Signature or callee.mode is INVALID:
        signature = _signature_of(cx, e, single_value_or_type(cx, callee))
        if signature is None:
            return invalid(e)
    cx.has_call = True
    args = arguments(cx, e.args)
    params = parameter_types(cx, e, signature, args)
    generic = bool(signature.type_params)
    for x in args:
        if type(x.type) is Signature and x.type.type_params:
            generic = True
    if generic:
        from gotool.checker.generics import instantiate_call

        instance = instantiate_call(cx, e, callee, signature, params, args)
        if instance is None:
            return invalid(e)
        signature, params = instance
    if params is not None:
        for x, param in zip(args, params):  # noqa: B905 (they are as long, and this is the hottest loop)
            if x.type is not param:
                assign(cx, x, param, e.func)
    results = signature.results
    if len(results) == 1:
        return Operand(VALUE, e, results[0].type)
    return Operand(VALUE, e, Tuple(results)) if results else Operand(NO_VALUE, e, _NO_RESULTS)


def _signature_of(cx: Context, e: Call, callee: Operand) -> Signature | None:
    if callee.mode is INVALID:
        use(cx, e.args)
        return None

    def objection(t: Type) -> str:
        return "" if isinstance(t.underlying, Signature) else cx.format("%s is not a function", t)

    core, cause = core_type(cx, callee.type, objection)
    if isinstance(core, Signature):
        return core
    cx.error(callee.pos, Code.INVALID_CALL, "invalid operation: cannot call %s: %s", callee, cause)
    return None


def _conversion(cx: Context, e: Call, target: Type) -> Operand:
    if len(e.args) != 1:
        use(cx, e.args)
        if e.args:
            cx.error(e.args[-1].pos, Code.WRONG_ARG_COUNT, "too many arguments in conversion to %s", target)
        else:
            cx.error(e.rparen, Code.WRONG_ARG_COUNT, "missing argument in conversion to %s", target)
        return invalid(e)
    x = value_for(cx, e.args[0], target, "conversion")
    underlying = target.underlying
    if x.mode is INVALID or (underlying is INVALID_TYPE and not require_complete(cx, target)):
        return invalid(e)
    if isinstance(underlying, Interface) and is_interface(target) and not type_set(underlying).is_method_set:
        reason = "contains specific type constraints or is comparable"
        cx.error(e.pos, Code.MISPLACED_CONSTRAINT_IFACE, "cannot use interface %s in conversion (%s)", target, reason)
    elif e.ellipsis:
        cx.error(x.pos, Code.BAD_DOT_DOT_DOT_SYNTAX, "invalid use of ... in conversion to %s", target)
    else:
        return convert(cx, e, x, target)
    return Conversion(x.mode, e, x.type, x.value)  # the argument is sound, so what is done with it is still checked


def parameter_types(cx: Context, e: Call, signature: Signature, args: Sequence[Operand]) -> list[Type] | None:
    """The type that each argument is assigned to. None, and an error, if their number is wrong."""
    params = [param.type for param in signature.params]
    if e.ellipsis:
        if not signature.variadic:
            cx.error(e.ellipsis, Code.NON_VARIADIC_DOT_DOT_DOT, "cannot use ... in call to non-variadic %s", e.func)
            return None
        if len(e.args) == 1 and len(args) > 1:
            cx.error(e.ellipsis, Code.INVALID_DOT_DOT_DOT, "cannot use ... with %d-valued %s", len(args), e.args[0])
            return None
    elif signature.variadic and len(args) >= len(params) - 1:
        rest = params.pop()
        return params + [rest.element if isinstance(rest, Slice) else INVALID_TYPE] * (len(args) - len(params))
    if len(args) == len(params):
        return params
    have = summarise(cx, [x.type for x in args], dots_after=bool(e.ellipsis))
    want = summarise(cx, params, variadic=signature.variadic)
    pos, amount = (args[len(params)].pos, "too many") if len(args) > len(params) else (e.rparen, "not enough")
    cx.error(pos, Code.WRONG_ARG_COUNT, "%s arguments in call to %s\n\thave %s\n\twant %s", amount, e.func, have, want)
    return None


def summarise(cx: Context, types: Sequence[Type], variadic: bool = False, dots_after: bool = False) -> str:
    """A list of types for a "have" or "want" line, which leaves out the detail of untyped ones."""
    words = [_summary(cx, t) for t in types]
    if variadic and isinstance(types[-1], Slice):
        words[-1] = "..." + _summary(cx, types[-1].element)
    return f"({', '.join(words)}{'...' if dots_after else ''})"


def _summary(cx: Context, t: Type) -> str:
    if t.actual is INVALID_TYPE:
        return "unknown type"
    if t.flags == UNTYPED:
        return str(NIL)
    if t.flags & UNTYPED and t.flags & NUMERIC:
        return "number"
    return cx.format("%s", default_type(t)).replace("invalid type", "unknown type")
