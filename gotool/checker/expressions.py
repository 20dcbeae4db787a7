"""The table of expression rules, and the few rules too small for a module."""

from __future__ import annotations

from gotool.checker import calls, indexing, literals, names, operators, selectors
from gotool.checker.codes import Code
from gotool.checker.evaluate import not_generic, operand, record_type, refuse, type_expr, value, variable_type
from gotool.checker.operand import COMMA_OK, INVALID, INVALID_TYPE, TYPE, VALUE, Operand, invalid
from gotool.checker.signatures import function_signature
from gotool.syntax import nodes
from gotool.types.implements import assertable, missing_method_cause
from gotool.types.model import Interface, Signature, TypeParam

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context, ExpressionRules
    from gotool.types.model import Type


def _parenthesised(cx: Context, e: nodes.Paren) -> Operand:
    x = not_generic(cx, operand(cx, e.x))  # inference does not see through parentheses
    x.expr = e
    return x


def _function_literal(cx: Context, e: nodes.FuncLit) -> Operand:
    signature = Signature()
    inner = function_signature(cx, signature, e.type)
    record_type(cx, e.type, signature)
    if cx.unit.bodies or cx.unit.in_requested_body:
        # The body may use the very variable or type whose declaration this literal is part of.
        cx.later(lambda: cx.unit.dispatch.body(inner, signature, e.body))
    else:
        cx.unit.unchecked[e] = inner, signature
    return Operand(VALUE, e, signature)


def _type_assertion(cx: Context, e: nodes.TypeAssert) -> Operand:
    x = value(cx, e.x)
    if x.mode is INVALID:
        return invalid(e)
    if e.type is None:
        cx.error(e.pos, Code.BAD_TYPE_KEYWORD, "use of .(type) outside type switch")
    elif isinstance(x.type.actual, TypeParam):
        refuse(cx, x, Code.INVALID_ASSERT, "invalid operation: cannot use type assertion on type parameter value %s")
    elif not isinstance(x.type.underlying, Interface):
        refuse(cx, x, Code.INVALID_ASSERT, "invalid operation: %s is not an interface")
    elif (t := variable_type(cx, e.type)) is not INVALID_TYPE:
        if cause := impossible_dynamic_type(cx, x, t):
            template = "impossible type assertion: %s\n\t%s does not implement %s %s"
            cx.error(e.pos, Code.IMPOSSIBLE_ASSERT, template, e, t, x.type, cause)
        return Operand(COMMA_OK, e, t)
    return invalid(e)


def impossible_dynamic_type(cx: Context, x: Operand, t: Type) -> str:
    """Why an interface value cannot hold a `t`; empty if it can."""
    if t.underlying is INVALID_TYPE or assertable(x.type, t):
        return ""
    return missing_method_cause(t, x.type, cx.unit.reporter.show, static=False)


def _type_literal(cx: Context, e: nodes.Expr) -> Operand:
    return Operand(TYPE, e, type_expr(cx, e))


def _misplaced(cx: Context, e: nodes.Expr) -> Operand:
    message = "no key:value expected" if isinstance(e, nodes.KeyValue) else "invalid use of ..."
    cx.error(e.pos, Code.INVALID_SYNTAX_TREE, message)
    return invalid(e)


RULES: ExpressionRules = {
    nodes.Ident: names.identifier,
    nodes.BasicLit: literals.basic_literal,
    nodes.CompositeLit: literals.composite_literal,
    nodes.FuncLit: _function_literal,
    nodes.Paren: _parenthesised,
    nodes.Selector: selectors.selector,
    nodes.Index: indexing.index,
    nodes.Slice: indexing.slice_expression,
    nodes.TypeAssert: _type_assertion,
    nodes.Call: calls.call,
    nodes.Star: operators.star,
    nodes.Unary: operators.unary,
    nodes.Binary: operators.binary,
    nodes.ArrayType: _type_literal,
    nodes.MapType: _type_literal,
    nodes.ChanType: _type_literal,
    nodes.StructType: _type_literal,
    nodes.InterfaceType: _type_literal,
    nodes.FuncType: _type_literal,
    nodes.KeyValue: _misplaced,
    nodes.Dots: _misplaced,
}
