"""The spec's rules for when a value may be assigned to a type."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.operand import INVALID, INVALID_TYPE, NIL, VALUE, Operand
from gotool.checker.untyped import LOSS_CODES, fits, give_type, loss
from gotool.types.identity import identical
from gotool.types.implements import implements, implements_cause
from gotool.types.model import BOTH, UNTYPED, Chan, Interface, Pointer, TypeParam
from gotool.types.predicates import default_type, has_name, is_interface, is_type_param
from gotool.types.typeset import specific_types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.syntax.nodes import Expr
    from gotool.types.model import Type

    #: Where a value is assigned, in words; or the function that it is an argument to.
    Place = str | Expr


def assign(cx: Context, x: Operand, target: Type | None, place: Place) -> bool:
    """Check that `x` can be assigned to the target type, and give it that type if it is untyped.

    Without a target, as in `v := x`, an untyped operand takes its default type.
    """
    source = x.type
    if x.mode is INVALID:
        return False
    if source is target:
        return True
    if source.flags & UNTYPED:
        if x.mode is NIL:
            if target is None:
                cx.error(x.pos, Code.UNTYPED_NIL_USE, "use of untyped nil in %s", _describe(cx, place))
                return False
            wanted = target
        else:
            wanted = default_type(source) if target is None or is_interface(target) else target
        if not give_type(cx, x, wanted):
            detail = loss(x, wanted)
            _refuse(cx, x, LOSS_CODES.get(detail, Code.INCOMPATIBLE_ASSIGN), wanted, place, detail and f" ({detail})")
            return False
        if wanted is target:
            return True
    if target is None or assignable(cx, x, target):
        return True
    cause = assignability_cause(cx, x, target)
    _refuse(cx, x, _mismatch_code(x.type, target), target, place, cause and f": {cause}")
    return False


def assignable(cx: Context, x: Operand, target: Type) -> bool:
    source, unit = x.type, cx.unit
    if source is target or (source, target) in unit.known.assignable:
        return True
    if source.flags & UNTYPED:
        return target.actual is INVALID_TYPE or fits(cx, x, target)
    result = _typed_assignable(cx, x, target.actual)
    if result and not unit.incomplete_types:
        unit.known.assignable.add((source, target))
    return result


def _typed_assignable(cx: Context, x: Operand, target: Type) -> bool:
    source = x.type.actual
    if source is INVALID_TYPE or target is INVALID_TYPE or identical(source, target):
        return True
    have, want = source.underlying, target.underlying
    from_param, to_param = isinstance(source, TypeParam), isinstance(target, TypeParam)
    if isinstance(want, Interface) and not to_param and implements(source, target):
        return True
    if has_name(source) and has_name(target):
        return False
    if to_param or from_param:
        pairs = _specific_pairs(x, target)
        return bool(pairs) and all(assignable(cx, *pair) for pair in pairs)
    if isinstance(have, Chan) and isinstance(want, Chan) and have.direction == BOTH:
        return identical(have.element, want.element)
    return identical(have, want)


def assignability_cause(cx: Context, x: Operand, target: Type) -> str:
    """What more there is to say of an operand that is not assignable. Often nothing."""
    source = x.type
    if source.flags & UNTYPED:
        return ""
    if _is_or_points_to_interface(target) and not is_type_param(source):
        return implements_cause(source.actual, target.actual, cx.unit.reporter.show)
    if is_interface(source) and implements(target, source):
        return "need type assertion"
    if is_type_param(source) or is_type_param(target):
        for y, t in [] if has_name(source) and has_name(target) else _specific_pairs(x, target):
            if not assignable(cx, y, t):
                cause = cx.format("cannot assign %s to %s", term_of(cx, y.type, source), term_of(cx, t, target))
                return with_cause(cause, assignability_cause(cx, y, t))
    return ""


def _specific_pairs(x: Operand, target: Type) -> list[tuple[Operand, Type]]:
    """One side is a type parameter: the assignments that stand for this one, a specific type each."""
    if is_type_param(target):
        return [(x, t) for t in specific_types(target)]
    return [(Operand(VALUE, x.expr, t), target) for t in specific_types(x.type)]


def term_of(cx: Context, term: Type, whole: Type) -> str:
    """`int (in P)` for a term of the type parameter P; any other type stands for itself."""
    return cx.format("%s (in %s)", term, whole.actual) if is_type_param(whole) else cx.format("%s", term)


def with_cause(message: str, cause: str) -> str:
    return f"{message}\n\t{cause}" if cause else message


def _describe(cx: Context, place: Place) -> str:
    return place if isinstance(place, str) else cx.format("argument to %s", place)


def _mismatch_code(source: Type, target: Type) -> Code:
    have, want = source.underlying, target.underlying
    if _is_or_points_to_interface(target) and not is_type_param(source):
        return Code.INVALID_IFACE_ASSIGN
    if (
        isinstance(have, Chan)
        and isinstance(want, Chan)
        and have.direction == BOTH
        and identical(have.element, want.element)
    ):
        return Code.INVALID_CHAN_ASSIGN
    return Code.INCOMPATIBLE_ASSIGN


def _is_or_points_to_interface(t: Type) -> bool:
    shape = t.underlying
    return is_interface(t) or (isinstance(shape, Pointer) and isinstance(shape.element.underlying, Interface))


def _refuse(cx: Context, x: Operand, code: Code, target: Type, place: Place, detail: str) -> None:
    cx.error(x.pos, code, "cannot use %s as %s value in %s%s", x, target, _describe(cx, place), detail)
