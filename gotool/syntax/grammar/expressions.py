"""Expressions.

In the header of an `if`, `for` or `switch`, the brace of `T {` opens the block. So each rule with an `@` also has a
`header_` twin, and only the plain family has the composite literal whose type is a name. Within brackets of any kind
the plain family applies again.
"""

from __future__ import annotations

from gotool.syntax.grammar.lists import separated
from gotool.syntax.nodes import (
    ArrayType,
    Binary,
    Block,
    Call,
    ChanType,
    CompositeLit,
    Expr,
    FuncLit,
    FuncType,
    Ident,
    Index,
    KeyValue,
    MapType,
    Paren,
    Selector,
    Slice,
    StructType,
    TypeAssert,
    Unary,
    unparen,
)
from gotool.syntax.rules import Rules
from gotool.syntax.scanner import Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.scanner import Operator

    Braces = tuple[int, list[Expr], int]

rule = Rules()

rule.passing(
    "@expr: @primary %prec SHORT_TYPE",
    "@primary: NAME | LITERAL | STRING | interface_type | chan_type",
    "@primary: composite_type %prec SHORT_TYPE | func_type %prec SHORT_TYPE",
    "bound: | expr",
)
separated(rule, "@exprs", "@expr")


@rule(*(f"@expr: @expr {op} @expr" for op in ("'||'", "'&&'", "COMPARE", "ADD", "'|'", "MULTIPLY", "'*'", "'&'")))
def binary(x: Expr, operator: Operator, y: Expr) -> Expr:
    pos, op = operator
    return Binary(x, pos, op, y)


@rule(*(f"@expr: {op} @expr %prec UNARY" for op in ("ADD", "'&'", "'!'", "'~'")))
def unary(operator: Operator, x: Expr) -> Expr:
    pos, op = operator
    return Unary(pos, op, x)


@rule("@expr: '<-' @expr %prec UNARY")
def receive(arrow: Operator, x: Expr) -> Expr:
    """An arrow before a channel type is part of that type.

    | Written             | Parsed as             | Means                 |
    | ------------------- | --------------------- | --------------------- |
    | `<-chan int(c)`     | `<-(chan int(c))`     | a receive             |
    | `<-chan int`        | `<-(chan int)`        | `(<-chan int)`        |
    | `<-chan <-chan int` | `<-(chan<- chan int)` | `<-chan (<-chan int)` |
    """
    if not isinstance(x, ChanType):
        return Unary(*arrow, x)
    x.pos = arrow[0]
    channel: Expr = x
    while True:
        if not isinstance(channel, ChanType) or channel.direction == "<-chan":
            raise Mistake(channel.pos, "expected channel type")
        had_arrow = channel.direction == "chan<-"
        channel.direction = "<-chan"
        if not had_arrow:
            return x
        channel = channel.elem


@rule("@primary: func_type block")
def func_literal(type: FuncType, body: Block) -> Expr:
    return FuncLit(type, body)


@rule("@primary: @primary '.' '(' type ')'")
def type_assertion(x: Expr, _dot: int, lparen: int, type: Expr, rparen: int) -> Expr:
    return TypeAssert(x, lparen, type, rparen)


@rule("@primary: @primary '.' '(' 'type' ')'")
def type_switch_guard(x: Expr, _dot: int, lparen: int, _keyword: int, rparen: int) -> Expr:
    return TypeAssert(x, lparen, None, rparen)


# Calls


@rule("@primary: @primary '(' ')'")
def call_without_args(func: Expr, lparen: int, rparen: int) -> Expr:
    return Call(func, lparen, [], 0, rparen)


@rule("@primary: @primary '(' exprs ')' | @primary '(' exprs ',' ')'")
def call(func: Expr, lparen: int, args: list[Expr], rparen_or_comma: int, rparen: int = 0) -> Expr:
    return Call(func, lparen, args, 0, rparen or rparen_or_comma)


@rule("@primary: @primary '(' exprs '...' comma ')'")
def spread_call(func: Expr, lparen: int, args: list[Expr], dots: int, _comma: int | None, rparen: int) -> Expr:
    return Call(func, lparen, args, dots, rparen)


# Indices and slices


@rule("@primary: @primary '[' expr ']' | @primary '[' expr ',' ']'")
def index(x: Expr, lbrack: int, index: Expr, rbrack_or_comma: int, rbrack: int = 0) -> Expr:
    return Index(x, lbrack, [index], rbrack or rbrack_or_comma)


@rule("@primary: @primary '[' expr ',' types comma ']'")
def index_list(x: Expr, lbrack: int, first: Expr, _: int, others: list[Expr], _comma: int | None, rbrack: int) -> Expr:
    return Index(x, lbrack, [first, *others], rbrack)


@rule("@primary: @primary '[' bound ':' bound ']'")
def simple_slice(x: Expr, lbrack: int, low: Expr | None, _colon: int, high: Expr | None, rbrack: int) -> Expr:
    return Slice(x, lbrack, low, high, None, rbrack)


@rule("@primary: @primary '[' bound ':' bound ':' bound ']'")
def full_slice(
    x: Expr, lbrack: int, low: Expr | None, colon: int, high: Expr | None, colon2: int, max: Expr | None, rbrack: int
) -> Expr:
    if not high:
        raise Mistake(colon, "middle index required in 3-index slice")
    if not max:
        raise Mistake(colon2, "final index required in 3-index slice")
    return Slice(x, lbrack, low, high, max, rbrack)


# Composite literals

separated(rule, "items", "item")
rule.passing("item: expr | inner_literal")


@rule("primary: primary braces", "@primary: composite_type braces")
def composite_literal(type: Expr, braces: Braces) -> Expr:
    if not isinstance(unparen(type), (Ident, Selector, Index, ArrayType, MapType, StructType)):
        raise Mistake(braces[0], "expected ';', found '{'")
    if isinstance(type, Paren):
        raise Mistake(type.x.pos, "cannot parenthesize type in composite literal")
    return CompositeLit(type, *braces)


@rule("inner_literal: braces")
def inner_literal(braces: Braces) -> Expr:
    return CompositeLit(None, *braces)


@rule("braces: '{' '}'")
def empty_braces(lbrace: int, rbrace: int) -> Braces:
    return lbrace, [], rbrace


@rule("braces: '{' items '}' | '{' items ',' '}'")
def braces(lbrace: int, items: list[Expr], rbrace_or_comma: int, rbrace: int = 0) -> Braces:
    return lbrace, items, rbrace or rbrace_or_comma


rule(*(f"item: {key} ':' {value}" for key in ("expr", "inner_literal") for value in ("expr", "inner_literal")))(
    KeyValue
)
