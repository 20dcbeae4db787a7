"""The ways to ask for an expression or a type: as one value, as several, as a type. Each refuses the other kinds."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.operand import (
    BUILTIN,
    COMMA_OK,
    CONSTANT,
    INVALID,
    INVALID_TYPE,
    MAP_INDEX,
    NO_VALUE,
    TYPE,
    VALUE,
    VARIABLE,
    CallResult,
    OkValue,
    Operand,
    PartialInstance,
)
from gotool.syntax.nodes import Ident, unparen
from gotool.types.identity import type_set
from gotool.types.model import UNTYPED_BOOL, Basic, Declared, Interface, Signature, Tuple
from gotool.types.predicates import is_generic, is_interface
from gotool.types.typeset import common_underlying, no_common_cause, specific_types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from gotool.checker.context import Context, ExpressionRules
    from gotool.syntax.nodes import Expr
    from gotool.types.model import Type

_NOT_A_VALUE = {
    NO_VALUE: (Code.TOO_MANY_VALUES, "%s used as value"),
    BUILTIN: (Code.UNCALLED_BUILTIN, "%s must be called"),
    TYPE: (Code.NOT_AN_EXPR, "%s is not an expression"),
}


def operand(cx: Context, e: Expr) -> Operand:
    """Whatever the expression is: it may be generic, a type, a built-in, or any number of values."""
    return cx.rules[type(e)](cx, e)


def value(cx: Context, e: Expr) -> Operand:
    """Exactly one value."""
    x = cx.rules[type(e)](cx, e)
    mode = x.mode
    if mode is VARIABLE or mode is CONSTANT or (mode is VALUE and type(x.type) is Basic):
        return x
    return single_value(cx, not_generic(cx, x))


def argument(cx: Context, e: Expr) -> Operand:
    """One value, or a generic function that the caller will instantiate."""
    x = cx.rules[type(e)](cx, e)
    mode = x.mode
    return x if mode is VARIABLE or mode is CONSTANT else single_value(cx, x)


def value_for(cx: Context, e: Expr, target: Type | None, name: str | Expr) -> Operand:
    """One value, to be assigned to something of the target type, from which a generic function takes type arguments."""
    x = cx.rules[type(e)](cx, e)
    mode = x.mode
    return x if mode is VARIABLE or mode is CONSTANT else complete_for(cx, x, target, name)


def element_for(cx: Context, e: Expr, target: Type, name: str) -> Operand:
    """As `value_for`, for an element of a composite literal or the index of a map."""
    x = element_value(cx, e)
    mode = x.mode
    return x if mode is VARIABLE or mode is CONSTANT else complete_for(cx, x, target, name)


def element_value(cx: Context, e: Expr) -> Operand:
    """One value, or a generic function with no type arguments.

    In a literal, an index or a send, Go infers all of a function's type arguments from the target or none of them:
    it accepts `[]func(int, string){f}` and refuses `[]func(int, string){f[int]}`.
    """
    x = cx.rules[type(e)](cx, e)
    mode = x.mode
    if mode is VARIABLE or mode is CONSTANT:
        return x
    return single_value(cx, not_generic(cx, x) if type(x) is PartialInstance else x)


def complete_for(cx: Context, x: Operand, target: Type | None, name: str | Expr) -> Operand:
    """As `value_for`, for an operand that was evaluated before its target was known."""
    if is_generic_function(x) and target is not None and isinstance(core := common_underlying(target), Signature):
        cx.unit.dispatch.instantiate(cx, x, core, name)
    return single_value(cx, not_generic(cx, x))


def value_or_type(cx: Context, e: Expr) -> Operand:
    """One value, a type or a built-in; not a generic one."""
    x = cx.rules[type(e)](cx, e)
    return x if x.mode is VARIABLE else single_value_or_type(cx, not_generic(cx, x))


def values(cx: Context, e: Expr, comma_ok: bool = False) -> list[Operand]:
    """All the values of an expression: the results of a call, or a value and its "ok" if that is allowed."""
    x = not_generic(cx, operand(cx, e))
    if type(x.type) is Tuple and x.mode is VALUE:
        return [CallResult(x.expr, result.type, index) for index, result in enumerate(x.type.variables)]
    if comma_ok and (x.mode is MAP_INDEX or x.mode is COMMA_OK):
        return [x, OkValue(VALUE, x.expr, UNTYPED_BOOL)]
    return [single_value(cx, x)]


def value_list(cx: Context, exprs: Sequence[Expr]) -> list[Operand]:
    """One value an expression, except that a lone call stands for all of its results."""
    return values(cx, exprs[0]) if len(exprs) == 1 else [value(cx, e) for e in exprs]


def arguments(cx: Context, exprs: Sequence[Expr]) -> list[Operand]:
    """As `value_list`, for the arguments of a call, which may be generic functions."""
    if len(exprs) != 1:
        return [argument(cx, e) for e in exprs]
    x = cx.rules[type(exprs[0])](cx, exprs[0])
    if x.mode is VARIABLE or x.mode is CONSTANT:
        return [x]
    if type(x.type) is Tuple and x.mode is VALUE:
        return [Operand(VALUE, x.expr, result.type) for result in x.type.variables]
    return [single_value(cx, x)]


def single_value(cx: Context, x: Operand) -> Operand:
    mode = x.mode
    if mode is VALUE:
        if type(x.type) is Tuple:
            return refuse(cx, x, Code.TOO_MANY_VALUES, "multiple-value %s in single-value context")
    elif mode is NO_VALUE or mode is TYPE or mode is BUILTIN:
        return refuse(cx, x, *_NOT_A_VALUE[mode])
    return x


def single_value_or_type(cx: Context, x: Operand) -> Operand:
    if x.mode is NO_VALUE:
        return refuse(cx, x, Code.TOO_MANY_VALUES, "%s used as value or type")
    return single_value(cx, x) if x.mode is VALUE else x


def is_generic_function(x: Operand) -> bool:
    return type(x.type) is Signature and bool(x.type.type_params) and x.mode is VALUE


def not_generic(cx: Context, x: Operand) -> Operand:
    t = x.type
    if type(t) is Signature:
        if t.type_params and x.mode is VALUE:
            if not isinstance(x, PartialInstance):
                template = "cannot use generic function %s without instantiation"
                return refuse(cx, x, Code.WRONG_TYPE_ARG_COUNT, template, x.expr)
            cx.unit.dispatch.instantiate(cx, x, None, "")
    elif x.mode is TYPE and is_generic(t):
        return refuse(cx, x, Code.WRONG_TYPE_ARG_COUNT, "cannot use generic type %s without instantiation", x.expr)
    return x


def refuse(cx: Context, x: Operand, code: Code, template: str, *args: object) -> Operand:
    """Report an error at an operand, by default about it, and make the operand invalid."""
    cx.error(x.pos, code, template, *(args or (x,)))
    x.mode = INVALID
    return x


def use(cx: Context, exprs: Iterable[Expr | None]) -> bool:
    """Evaluate what an error left aside, so that its variables and imports count as used. True if all is valid."""
    valid = True
    for e in exprs:
        if e is not None and not is_blank(e):
            valid &= operand(cx, e).mode is not INVALID
    return valid


def is_blank(e: Expr) -> bool:
    e = unparen(e)
    return type(e) is Ident and e.name == "_"


def observed(rules: ExpressionRules, observer: Callable[[Context, Expr, Operand], None]) -> ExpressionRules:
    """The same rules, with each result shown to the observer. A check without one pays nothing for it."""

    def apply(cx: Context, e: Expr) -> Operand:
        x = rules[type(e)](cx, e)
        observer(cx, e, x)
        return x

    return dict.fromkeys(rules, apply)


def maybe_generic_type(cx: Context, e: Expr) -> Type:
    t = cx.type_rules[type(e)](cx, e)
    if cx.info is not None:
        record_type(cx, e, t)
    return t


def record_type(cx: Context, e: Expr, t: Type) -> None:
    if cx.info is not None and t is not INVALID_TYPE:
        cx.info.operands[e] = Operand(TYPE, e, t)


def type_expr(cx: Context, e: Expr) -> Type:
    t = maybe_generic_type(cx, e)
    if isinstance(t, Declared) and is_generic(t):
        cx.error(e.pos, Code.WRONG_TYPE_ARG_COUNT, "cannot use generic type %s without instantiation", t)
        return INVALID_TYPE
    return t


def variable_type(cx: Context, e: Expr) -> Type:
    """A type that values can have, so not an interface that is only a constraint."""
    t = type_expr(cx, e)
    if isinstance(t, (Declared, Interface)) and t not in cx.unit.known.value_types:
        forbid_constraint(cx, e, t)
    return t


def forbid_constraint(cx: Context, e: Expr, t: Type) -> None:
    def check() -> None:
        underlying = t.underlying
        if is_interface(t) and isinstance(underlying, Interface) and not type_set(underlying).is_method_set:
            comparable = type_set(underlying).comparable
            reason = "is (or embeds) comparable" if comparable else "contains type constraints"
            template = "cannot use type %s outside a type constraint: interface %s"
            cx.error(e.pos, Code.MISPLACED_CONSTRAINT_IFACE, template, t, reason)
        else:
            cx.unit.known.value_types.add(t)

    if not cx.unit.lazy:  # it would load every type that a declaration names, and changes none
        cx.later(check)


def core_type(cx: Context, t: Type, objection: Callable[[Type], str] | None = None) -> tuple[Type | None, str]:
    """The underlying type that all of a type set shares, or why there is none.

    The objection says what is wrong with one type of the set, or nothing.
    """
    if objection is not None:
        for specific in specific_types(t):
            if cause := objection(specific):
                return None, cause
    core = common_underlying(t)
    return (core, "") if core is not None else (None, no_common_cause(t, cx.unit.reporter.show))
