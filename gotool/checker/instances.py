"""Instances of generic types, and the checks that any instantiation gets."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.evaluate import maybe_generic_type, variable_type
from gotool.checker.operand import INVALID_TYPE
from gotool.checker.type_size import within_size_limit
from gotool.syntax.nodes import Ident, Index, Selector, unparen
from gotool.types.implements import unsatisfied
from gotool.types.model import Declared
from gotool.types.predicates import is_generic
from gotool.types.substitute import instantiate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.checker.context import Context
    from gotool.syntax.nodes import Expr
    from gotool.types.model import Type, TypeParam


def instantiated_type(cx: Context, e: Index) -> Type:
    cx.requires(18, e.lbrack, "type instantiation")
    generic = maybe_generic_type(cx, e.x)
    if not isinstance(generic, Declared) or not is_generic(generic):
        if generic.actual is not INVALID_TYPE:
            cx.error(e.pos, Code.NOT_A_GENERIC_TYPE, "invalid operation: %s (%s is not a generic type)", e, generic)
        return INVALID_TYPE
    args = type_arguments(cx, e.indices)
    if args is None:
        return INVALID_TYPE
    params = generic.type_params
    instance = instantiate(generic, args)
    if len(args) != len(params):
        amount = "too many" if len(args) > len(params) else "not enough"
        template = "%s type arguments for type %s: have %d, want %d"
        cx.error(e.pos, Code.WRONG_TYPE_ARG_COUNT, template, amount, generic.object.name, len(args), len(params))
        instance.underlying = INVALID_TYPE
        return instance
    if not within_size_limit(cx, e.pos, instance):
        return INVALID_TYPE
    cx.unit.instantiations.positions.setdefault(instance, e.pos)
    note_instance(cx, e.x, params, args, instance, [index.pos for index in e.indices])
    return instance


def type_arguments(cx: Context, exprs: Sequence[Expr]) -> list[Type] | None:
    args = [variable_type(cx, e) for e in exprs]
    return None if INVALID_TYPE in args else args


def note_instance(
    cx: Context, e: Expr, params: Sequence[TypeParam], args: Sequence[Type], instance: Type, positions: Sequence[int]
) -> None:
    """Record an instantiation of `e`, and check its arguments once their types are complete."""

    def check() -> None:
        failure = unsatisfied(params, args, cx.unit.reporter.show, cx.file.version)
        if failure is not None:
            cx.error(positions[failure[0]], Code.INVALID_TYPE_ARG, "%s", failure[1])
        elif params[0].object.package is cx.package:
            cx.unit.instantiations.arguments += zip(params, args, positions, strict=True)

    if not cx.unit.lazy:
        cx.later(check)
    record_instance(cx, e, args, instance)


def record_instance(cx: Context, e: Expr, args: Sequence[Type], instance: Type) -> None:
    if cx.info is not None and (name := base_name(e)) is not None:
        cx.info.instances[name] = args, instance


def base_name(e: Expr) -> Ident | None:
    """The `T` of `T`, `p.T`, `T[A]` or `p.T[A]`."""
    e = unparen(e)
    if isinstance(e, Index):
        e = unparen(e.x)
    if isinstance(e, Selector):
        return e.name
    return e if isinstance(e, Ident) else None
