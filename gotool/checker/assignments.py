"""Pairs the two sides of assignments, variable declarations and returns."""

from __future__ import annotations

from gotool.checker.assignability import assign
from gotool.checker.calls import summarise
from gotool.checker.codes import Code
from gotool.checker.evaluate import is_blank, operand, refuse, use, value, value_for, value_list, values
from gotool.checker.names import find
from gotool.checker.operand import INVALID, INVALID_TYPE, MAP_INDEX, NIL, VARIABLE
from gotool.checker.report import plural
from gotool.syntax.nodes import Call, Ident, Selector, unparen
from gotool.types.model import TypeParam
from gotool.types.objects import LocalVar
from gotool.types.predicates import default_type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.checker.context import Context
    from gotool.checker.operand import Operand
    from gotool.syntax.nodes import Expr, Return
    from gotool.types.model import Type
    from gotool.types.objects import Var


def initialise(cx: Context, variable: Var, declared: Type | None, x: Operand, place: str) -> None:
    """A variable declared without a type takes that of its value."""
    if declared is INVALID_TYPE or x.type is INVALID_TYPE:
        return
    assign(cx, x, declared, place)
    if declared is None and x.mode is not INVALID and x.mode is not NIL:
        variable.type = default_type(x.type)  # also of a constant that overflows it


def initialise_all(cx: Context, variables: Sequence[Var], types: Sequence[Type | None], exprs: Sequence[Expr]) -> None:
    place = "multiple assignment" if len(variables) > 1 else "assignment"
    if _one_each(len(variables), exprs):
        for variable, t, e in zip(variables, types, exprs, strict=True):
            initialise(cx, variable, t, value_for(cx, e, t, variable.name), place)
        return
    operands = _spread(cx, len(variables), exprs)
    for variable, t, x in zip(variables, types, operands, strict=False):
        initialise(cx, variable, t, x, place)


def assign_all(cx: Context, targets: Sequence[Expr], exprs: Sequence[Expr]) -> None:
    place = "multiple assignment" if len(targets) > 1 else ""
    if _one_each(len(targets), exprs):
        for target, e in zip(targets, exprs, strict=True):
            t = target_type(cx, target)
            if t is INVALID_TYPE:
                use(cx, [e])
            else:
                # Unlike a declaration, an assignment infers nothing from a type parameter.
                hint = None if t is None or type(t.actual) is TypeParam else t
                _assign_to_type(cx, t, value_for(cx, e, hint, target), place)
        return
    if len(exprs) > 1 and not use_targets(cx, targets):
        use(cx, exprs)
        return
    operands = _spread(cx, len(targets), exprs)
    for target, x in zip(targets, operands, strict=False):
        assign_to(cx, target, x, place)
    if not operands:
        use_targets(cx, targets)


def assign_to(cx: Context, target: Expr, x: Operand, place: str = "") -> None:
    _assign_to_type(cx, target_type(cx, target), x, place)


def _assign_to_type(cx: Context, t: Type | None, x: Operand, place: str) -> None:
    if t is not INVALID_TYPE:
        assign(cx, x, t, place or ("assignment to _ identifier" if t is None else "assignment"))


def target_type(cx: Context, e: Expr) -> Type | None:
    """The type of the left side of an assignment; None for the blank identifier."""
    local = _local_variable(cx, e)
    if local is not None:
        return local.type
    if is_blank(e):
        return None
    return assignable_operand(cx, value(cx, e))


def assignable_operand(cx: Context, x: Operand) -> Type:
    """The operand's type if it may stand on the left of an assignment."""
    if x.mode is VARIABLE or x.mode is MAP_INDEX:
        return x.type
    if x.mode is not INVALID and x.type is not INVALID_TYPE:
        e = x.expr
        if isinstance(e, Selector) and not isinstance(e.x, Ident) and operand(cx, e.x).mode is MAP_INDEX:
            refuse(cx, x, Code.UNADDRESSABLE_FIELD_ASSIGN, "cannot assign to struct field %s in map", e)
        else:
            template = "cannot assign to %s (neither addressable nor a map index expression)"
            refuse(cx, x, Code.UNASSIGNABLE_OPERAND, template, e)
    return INVALID_TYPE


def _local_variable(cx: Context, e: Expr) -> LocalVar | None:
    """Assigning to a variable is no use of it, so it is looked up without being evaluated."""
    name = unparen(e)
    if type(name) is not Ident:
        return None
    found = find(cx, name.name)
    if not isinstance(found, LocalVar):
        return None
    if cx.info is not None:
        used = found.used
        operand(cx, e)
        found.used = used
    return found


def use_targets(cx: Context, targets: Sequence[Expr]) -> bool:
    """As `evaluate.use`, but a variable that is only assigned to stays unused."""
    valid = True
    for target in targets:
        local = _local_variable(cx, target)
        valid &= use(cx, [target]) if local is None else local.type is not INVALID_TYPE
    return valid


def return_values(cx: Context, s: Return, results: Sequence[Var]) -> None:
    exprs = s.results
    if _one_each(len(results), exprs):
        for result, e in zip(results, exprs, strict=True):
            t = result.type
            initialise(cx, result, t, value_for(cx, e, t, result.name or "result variable"), "return statement")
        return
    operands = value_list(cx, exprs)
    if len(operands) == len(results):
        for result, x in zip(results, operands, strict=True):
            initialise(cx, result, result.type, x, "return statement")
    elif all(x.type is not INVALID_TYPE for x in operands):
        have, want = summarise(cx, [x.type for x in operands]), summarise(cx, [result.type for result in results])
        if len(operands) > len(results):
            pos, amount = operands[len(results)].pos, "too many"
        else:
            pos, amount = operands[-1].pos if operands else s.pos, "not enough"
        cx.error(pos, Code.WRONG_RESULT_COUNT, "%s return values\n\thave %s\n\twant %s", amount, have, want)


def _one_each(count: int, exprs: Sequence[Expr]) -> bool:
    """A lone call is looked at as a list, since it may have any number of results."""
    return count == len(exprs) and (count != 1 or type(unparen(exprs[0])) is not Call)


def _spread(cx: Context, count: int, exprs: Sequence[Expr]) -> list[Operand]:
    """The `count` values of a lone expression. Nothing, and an error, if the right side has another number."""
    if len(exprs) == 1:
        operands = values(cx, exprs[0], comma_ok=count == 2)
        if len(operands) == count:
            return operands
        valid, found = operands[0].mode is not INVALID, len(operands)
    else:
        valid, found = use(cx, exprs), len(exprs)
    if valid:
        source = unparen(exprs[0])
        returns = cx.format("%s returns ", source.func) if len(exprs) == 1 and isinstance(source, Call) else ""
        template = "assignment mismatch: %s but %s%s"
        cx.error(
            exprs[0].pos, Code.WRONG_ASSIGN_COUNT, template, plural(count, "variable"), returns, plural(found, "value")
        )
    return []
