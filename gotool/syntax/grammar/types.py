"""Types, and the lists of fields and parameters in them."""

from __future__ import annotations

from gotool.syntax.grammar.lists import separated, terminated
from gotool.syntax.nodes import (
    ArrayType,
    BasicLit,
    Binary,
    ChanType,
    Dots,
    Expr,
    Field,
    FieldList,
    FuncType,
    Ident,
    Index,
    InterfaceType,
    MapType,
    Paren,
    Selector,
    Star,
    StructType,
    Unary,
)
from gotool.syntax.rules import Rules
from gotool.syntax.scanner import Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.scanner import Operator

    Brackets = tuple[int, list[Expr], int]
    Signature = tuple[FieldList, FieldList | None]
    Parameter = tuple[Ident | None, Expr]  #: with no name, the "type" may yet prove to be a name

rule = Rules()

# Two places take fewer than all types: a result in parentheses is a parameter list, and in `chan <-chan T` the arrow
# belongs to the first `chan`.
rule.passing(
    "type: named_type | unnamed_type",
    "unnamed_type: type_literal | pointer_type | receive_type | paren_type",
    "result_type: named_type | type_literal | pointer_type | receive_type",
    "chan_elem: named_type | type_literal | pointer_type | paren_type",
    "type_literal: composite_type | func_type | interface_type | chan_type",
    "named_type: NAME %prec SHORT_TYPE | qualified_name %prec SHORT_TYPE",
    "comma: | ','",
)
separated(rule, "types", "type")
separated(rule, "names", "NAME")


@rule("qualified_name: NAME '.' NAME", "@primary: @primary '.' NAME")
def selector(x: Expr, _dot: int, name: Ident) -> Expr:
    return Selector(x, name)


@rule("named_type: NAME type_args | qualified_name type_args")
@rule("bare_instance: NAME brackets | qualified_name type_args")
def instance(generic: Expr, brackets: Brackets) -> Expr:
    return Index(generic, *brackets)


# In a struct or a parameter list, `a [N]int` and `T[int]` look alike until the token after the `]`.
@rule("brackets: '[' exprs comma ']'", "type_args: '[' types comma ']'")
def brackets(lbrack: int, items: list[Expr], _comma: int | None, rbrack: int) -> Brackets:
    return lbrack, items, rbrack


@rule("composite_type: brackets type")
def array_type(brackets: Brackets, elem: Expr) -> Expr:
    lbrack, (length, *others), _ = brackets
    if others:
        raise Mistake(length.end, "unexpected comma; expecting ]")
    return ArrayType(lbrack, length, elem)


@rule("composite_type: '[' '...' ']' type")
def counted_array_type(lbrack: int, dots: int, _rbrack: int, elem: Expr) -> Expr:
    return ArrayType(lbrack, Dots(dots, None), elem)


@rule("composite_type: '[' ']' type")
def slice_type(lbrack: int, _rbrack: int, elem: Expr) -> Expr:
    return ArrayType(lbrack, None, elem)


@rule("composite_type: 'map' '[' type ']' type")
def map_type(keyword: int, _lbrack: int, key: Expr, _rbrack: int, value: Expr) -> Expr:
    return MapType(keyword, key, value)


@rule("pointer_type: '*' type", "embedded: '*' named_type", "@expr: '*' @expr %prec UNARY")
def star(operator: Operator, x: Expr) -> Expr:
    return Star(operator[0], x)


@rule("paren_type: '(' type ')'", "@primary: '(' expr ')'")
def paren(lparen: int, x: Expr, rparen: int) -> Expr:
    return Paren(lparen, x, rparen)


@rule("chan_type: 'chan' chan_elem")
def chan_type(keyword: int, elem: Expr) -> Expr:
    return ChanType(keyword, "chan", elem)


@rule("chan_type: 'chan' '<-' type")
def send_type(keyword: int, _arrow: Operator, elem: Expr) -> Expr:
    return ChanType(keyword, "chan<-", elem)


@rule("receive_type: '<-' 'chan' type")
def receive_type(arrow: Operator, _keyword: int, elem: Expr) -> Expr:
    return ChanType(arrow[0], "<-chan", elem)


# Structs

terminated(rule, "fields", "field")
rule.passing("embedded: NAME | qualified_name | bare_instance")


@rule("composite_type: 'struct' '{' fields '}'")
def struct_type(keyword: int, lbrace: int, fields: list[Field], rbrace: int) -> Expr:
    return StructType(keyword, FieldList(lbrace, fields, rbrace))


@rule("field: NAME type | NAME type STRING", "type_param: NAME union")
def one_field(name: Ident, type: Expr, tag: BasicLit | None = None) -> Field:
    return Field([name], type, tag)


@rule("field: NAME ',' names type | NAME ',' names type STRING", "type_param: NAME ',' names union")
def several_fields(first: Ident, _comma: int, others: list[Ident], type: Expr, tag: BasicLit | None = None) -> Field:
    return Field([first, *others], type, tag)


@rule("field: embedded | embedded STRING", "element: union")
def embedded_field(type: Expr, tag: BasicLit | None = None) -> Field:
    return Field([], type, tag)


@rule("field: paren_type")
def parenthesized_field(type: Expr) -> Field:
    raise Mistake(type.pos, "cannot parenthesize embedded type")


# Interfaces and constraints

terminated(rule, "elements", "element")
separated(rule, "type_param_list", "type_param")
rule.passing("union: term", "term: type")


@rule("interface_type: 'interface' '{' elements '}'")
def interface_type(keyword: int, lbrace: int, elements: list[Field], rbrace: int) -> Expr:
    return InterfaceType(keyword, FieldList(lbrace, elements, rbrace))


@rule("element: NAME signature")
def method(name: Ident, signature: Signature) -> Field:
    return Field([name], FuncType(signature[0].pos, None, *signature))


@rule("union: union '|' term")
def union(x: Expr, bar: Operator, y: Expr) -> Expr:
    return Binary(x, *bar, y)


@rule("term: '~' type")
def underlying_term(tilde: Operator, type: Expr) -> Expr:
    return Unary(*tilde, type)


@rule("func_type_params: '[' type_param_list comma ']'", "type_params: TYPE_PARAMS type_param_list comma ']'")
def type_params(lbrack: int, fields: list[Field], _comma: int | None, rbrack: int) -> FieldList:
    return FieldList(lbrack, fields, rbrack)


# Signatures

separated(rule, "param_list", "param")


@rule("func_type: 'func' signature")
def func_type(keyword: int, signature: Signature) -> Expr:
    return FuncType(keyword, None, *signature)


@rule("signature: params %prec SHORT_TYPE | params params")
def signature(params: FieldList, results: FieldList | None = None) -> Signature:
    if results:
        _refuse_dots(results.fields, "invalid use of ...")
    return params, results


@rule("signature: params result_type")
def signature_with_bare_result(params: FieldList, result: Expr) -> Signature:
    return params, FieldList(result.pos, [Field([], result)], 0)


@rule("dots_type: '...' type")
def dots_type(dots: int, elem: Expr) -> Expr:
    return Dots(dots, elem)


@rule("param: NAME | qualified_name | bare_instance | unnamed_type | dots_type")
def lone_param(name_or_type: Expr) -> Parameter:
    return None, name_or_type


@rule("param: NAME type | NAME dots_type")
def named_param(name: Ident, type: Expr) -> Parameter:
    return name, type


@rule("params: '(' ')'")
def no_params(lparen: int, rparen: int) -> FieldList:
    return FieldList(lparen, [], rparen)


@rule("params: '(' param_list comma ')'")
def params(lparen: int, entries: list[Parameter], _comma: int | None, rparen: int) -> FieldList:
    """In `(a, b)` both are types; in `(a, b int)` both are names."""
    if any(name for name, _ in entries):
        fields = _group_names(entries, rparen)
    else:
        fields = [Field([], type) for _, type in entries]
    _refuse_dots(fields if len(fields[-1].names) > 1 else fields[:-1], "can only use ... with final parameter")
    return FieldList(lparen, fields, rparen)


def _group_names(entries: list[Parameter], rparen: int) -> list[Field]:
    fields = []
    waiting: list[Ident] = []
    for name, type in entries:
        if name:
            fields.append(Field([*waiting, name], type))
            waiting = []
        elif isinstance(type, Ident):
            waiting.append(type)
        else:
            raise Mistake(type.pos, "missing parameter name")
    if waiting:
        raise Mistake(rparen, "missing parameter type")
    return fields


def _refuse_dots(fields: list[Field], message: str) -> None:
    for field in fields:
        if isinstance(field.type, Dots):
            raise Mistake(field.type.pos, message)
