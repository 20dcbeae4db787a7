"""Unary and binary operators."""

from __future__ import annotations

from gotool import constant
from gotool.checker.channels import channel_element
from gotool.checker.codes import Code
from gotool.checker.comparisons import compare, match_operands
from gotool.checker.evaluate import forbid_constraint, refuse, value, value_or_type
from gotool.checker.operand import (
    BUILTIN,
    COMMA_OK,
    CONSTANT,
    INVALID,
    INVALID_TYPE,
    NIL,
    TYPE,
    VALUE,
    VARIABLE,
    Operand,
    UntypedValue,
    invalid,
)
from gotool.checker.shifts import shift
from gotool.checker.untyped import bound_constant
from gotool.syntax.nodes import Binary, CompositeLit, unparen
from gotool.types.identity import identical
from gotool.types.model import (
    BOOLEAN,
    COMPLEX,
    INTEGER,
    NUMERIC,
    RECEIVE,
    STRING,
    UNSIGNED,
    UNTYPED,
    UNTYPED_BOOL,
    Pointer,
)
from gotool.types.predicates import all_have, has_nil
from gotool.types.typeset import specific_types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.syntax.nodes import Expr, Star, Unary

MAX_CONSTANT_STRING = 256 << 20

# The basic types that each operator applies to.
_UNARY_DOMAINS = {"+": NUMERIC, "-": NUMERIC, "^": INTEGER, "!": BOOLEAN}
_BINARY_DOMAINS = {
    "+": NUMERIC | STRING,
    **dict.fromkeys(["-", "*", "/"], NUMERIC),
    **dict.fromkeys(["%", "&", "|", "^", "&^"], INTEGER),
    **dict.fromkeys(["&&", "||"], BOOLEAN),
}
_OPERATION_NAMES = {"+": "addition", "-": "subtraction", "*": "multiplication", "^": "bitwise XOR"}


def unary(cx: Context, e: Unary) -> Operand:
    x, op = value(cx, e.x), e.op
    if x.mode is INVALID:
        return invalid(e)
    if op == "&":
        if x.mode is not VARIABLE and type(unparen(e.x)) is not CompositeLit:
            cx.error(x.pos, Code.UNADDRESSABLE_OPERAND, "invalid operation: cannot take address of %s", x)
            return invalid(e)
        return Operand(VALUE, e, cx.unit.known.pointers[x.type])
    if op == "<-":
        cx.has_call = True
        element = channel_element(cx, x.pos, x, RECEIVE)
        return invalid(e) if element is None else Operand(COMMA_OK, e, element)
    if op == "~":
        advice = " (use ^ for bitwise complement)" if all_have(x.type, INTEGER) else ""
        cx.error(e.pos, Code.UNDEFINED_OP, "cannot use ~ outside of interface or type constraint%s", advice)
        if not advice:
            return invalid(e)
        op = "^"
    if not _defined(cx, op, _UNARY_DOMAINS[op], x):
        return invalid(e)
    if x.mode is not CONSTANT:
        return UntypedValue(e, x.type, [(x, False)]) if x.type.flags & UNTYPED else Operand(VALUE, e, x.type)
    if x.value is None:
        return Operand(CONSTANT, e, x.type)
    bits = 8 * cx.sizes.sizeof(x.type) if x.type.underlying.flags & UNSIGNED else 0
    result = Operand(CONSTANT, e, x.type, constant.unary(op, x.value, bits))
    return bound_constant(cx, result, e.pos, "bitwise complement" if op == "^" else "")


def star(cx: Context, e: Star) -> Operand:
    """`*x` is an indirection, or a pointer type."""
    x = value_or_type(cx, e.x)
    if x.mode is TYPE:
        forbid_constraint(cx, e.x, x.type)
        return Operand(TYPE, e, cx.unit.known.pointers[x.type])
    if x.mode is INVALID:
        return invalid(e)
    pointers = [t.underlying for t in specific_types(x.type)]
    bases = [t.element for t in pointers if isinstance(t, Pointer)]
    if x.mode in (NIL, BUILTIN) or not bases or len(bases) < len(pointers):
        refuse(cx, x, Code.INVALID_INDIRECTION, "invalid operation: cannot indirect %s")
    elif not all(identical(bases[0], base) for base in bases[1:]):
        refuse(cx, x, Code.INVALID_INDIRECTION, "invalid operation: pointers of %s must have identical base types")
    else:
        return Operand(VARIABLE, e, bases[0])
    return invalid(e)


def binary(cx: Context, e: Binary) -> Operand:
    if type(e.x) is not Binary:
        return operate(cx, e, value(cx, e.x), e.op, value(cx, e.y), e.op_pos)
    # A loop, since `a + b + c + ...` nests as deep as it is long.
    chain = [e]
    while type(chain[-1].x) is Binary:
        chain.append(chain[-1].x)
    x = value(cx, chain[-1].x)
    for link in reversed(chain):
        x = operate(cx, link, x, link.op, value(cx, link.y), link.op_pos)
        if cx.info is not None and x.mode is not INVALID:
            cx.info.operands[link] = x
    return x


def operate(cx: Context, e: Expr, x: Operand, op: str, y: Operand, op_pos: int) -> Operand:
    """The result of `x op y`. In an assignment such as `x += y`, `e` is the left side."""
    if x.mode is INVALID or y.mode is INVALID:
        return invalid(e)
    if op == "<<" or op == ">>":
        return shift(cx, e, x, op, y, op_pos)
    domain = _BINARY_DOMAINS.get(op)
    if y.mode is NIL and (op == "!=" or op == "==") and has_nil(x.type):
        return Operand(VALUE, e, UNTYPED_BOOL)  # the commonest comparison of all needs no more
    if x.type is not y.type and not match_operands(cx, x, y):
        return invalid(e)
    if domain is None:
        return compare(cx, e, x, op, y)
    t = x.type
    if t is not y.type and not identical(t, y.type):
        if t.actual is not INVALID_TYPE and y.type.actual is not INVALID_TYPE:
            written = op + "=" if e is x.expr else op
            template = "invalid operation: %s %s %s (mismatched types %s and %s)"
            cx.error(x.pos, Code.MISMATCHED_TYPES, template, x.expr, written, y.expr, t, y.type)
        return invalid(e)
    if not t.underlying.flags & domain and not _defined(cx, op, domain, x):
        return invalid(e)
    if y.mode is CONSTANT:
        if (op == "/" or op == "%") and _divides_by_zero(x, y):
            cx.error(y.pos, Code.DIV_BY_ZERO, "invalid operation: division by zero")
            return invalid(e)
        if x.mode is CONSTANT:
            return _fold(cx, e, x, op, y, op_pos)
    return UntypedValue(e, t, ((x, False), (y, False))) if t.flags & UNTYPED else Operand(VALUE, e, t)


def _defined(cx: Context, op: str, domain: int, x: Operand) -> bool:
    if all_have(x.type, domain):
        return True
    cx.error(x.pos, Code.UNDEFINED_OP, "invalid operation: operator %s not defined on %s", op, x)
    return False


def _divides_by_zero(x: Operand, y: Operand) -> bool:
    """A float that is not constant may be divided by zero."""
    if y.value is None or not (x.mode is CONSTANT or all_have(x.type, INTEGER)):
        return False
    if x.mode is CONSTANT and y.type.underlying.flags & COMPLEX:  # the square of a tiny divisor may underflow
        parts = constant.real(y.value), constant.imag(y.value)
        return all(constant.is_zero(constant.binary("*", part, part)) for part in parts)
    return constant.is_zero(y.value)


def _fold(cx: Context, e: Expr, x: Operand, op: str, y: Operand, op_pos: int) -> Operand:
    if x.value is None or y.value is None:
        return Operand(CONSTANT, e, x.type)
    folded = constant.binary("//" if op == "/" and x.type.underlying.flags & INTEGER else op, x.value, y.value)
    if type(folded) is constant.Rope and constant.string_length(folded) > MAX_CONSTANT_STRING:
        template = "constant string is longer than %d MB (implementation limit)"
        cx.error(op_pos, Code.INVALID_CONST_VAL, template, MAX_CONSTANT_STRING >> 20)
        return invalid(e)
    return bound_constant(cx, Operand(CONSTANT, e, x.type, folded), op_pos, _OPERATION_NAMES.get(op, ""))
