"""Files and declarations."""

from __future__ import annotations

from gotool.syntax.grammar.lists import append, terminated
from gotool.syntax.nodes import (
    ArrayType,
    BasicLit,
    Binary,
    Block,
    Call,
    ChanType,
    Decl,
    Expr,
    Field,
    FieldList,
    FuncDecl,
    FuncType,
    GenDecl,
    Ident,
    ImportSpec,
    InterfaceType,
    MapType,
    Paren,
    Star,
    StructType,
    TypeSpec,
    Unary,
    ValueSpec,
)
from gotool.syntax.rules import Rules
from gotool.syntax.scanner import Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.grammar.types import Brackets, Signature
    from gotool.syntax.scanner import Operator

    Spec = ImportSpec | ValueSpec | TypeSpec

rule = Rules()


# The parser puts FILE or EXPRESSION before the tokens, to choose what they must be.
@rule("goal: FILE file | EXPRESSION expr | EXPRESSION expr ';'")
def goal(_choice: None, value: object, _semicolon: int = 0) -> object:
    return value


@rule("file: 'package' NAME ';' decls")
def file(keyword: int, name: Ident, _semicolon: int, decls: list[Decl]) -> tuple[int, Ident, list[Decl]]:
    return keyword, name, decls


rule("decls:")(list)
rule("decls: decls declaration ';' | decls func_decl ';'")(append)


@rule("decls: decls import_decl ';'")
def next_import(decls: list[Decl], decl: Decl, _semicolon: int) -> list[Decl]:
    if decls and not (isinstance(decls[-1], GenDecl) and decls[-1].keyword == "import"):
        raise Mistake(decl.pos, "imports must appear before other declarations")
    return append(decls, decl)


def _define_declaration(name: str, keyword: str) -> None:
    terminated(rule, f"{keyword}_specs", f"{keyword}_spec")

    @rule(f"{name}: '{keyword}' {keyword}_spec")
    def single(pos: int, spec: Spec) -> Decl:
        return GenDecl(pos, keyword, [spec], 0)

    @rule(f"{name}: '{keyword}' '(' {keyword}_specs ')'")
    def group(pos: int, _lparen: int, specs: list[Spec], rparen: int) -> Decl:
        return GenDecl(pos, keyword, specs, rparen)


_define_declaration("import_decl", "import")
_define_declaration("declaration", "const")
_define_declaration("declaration", "var")
_define_declaration("declaration", "type")

rule("import_spec: NAME STRING")(ImportSpec)


@rule("import_spec: STRING")
def plain_import(path: BasicLit) -> Spec:
    return ImportSpec(None, path)


@rule("import_spec: '.' STRING")
def dot_import(dot: int, path: BasicLit) -> Spec:
    return ImportSpec(Ident(dot, "."), path)


@rule("const_spec: names | names type | names type '=' exprs", "var_spec: names type | names type '=' exprs")
def typed_values(
    names: list[Ident], type: Expr | None = None, _assign: Operator | None = None, values: list[Expr] | None = None
) -> Spec:
    return ValueSpec(names, type, values or [])


@rule("const_spec: names '=' exprs", "var_spec: names '=' exprs")
def untyped_values(names: list[Ident], _assign: Operator, values: list[Expr]) -> Spec:
    return ValueSpec(names, None, values)


# Type declarations


@rule("type_spec: NAME type")
def type_definition(name: Ident, type: Expr) -> Spec:
    if isinstance(type, ArrayType) and type.length and (param := _as_type_param(type.length)):
        return TypeSpec(name, FieldList(type.pos, [param], type.length.end), 0, type.elem)
    return TypeSpec(name, None, 0, type)


@rule("type_spec: NAME '=' type")
def alias(name: Ident, assign: Operator, type: Expr) -> Spec:
    return TypeSpec(name, None, assign[0], type)


@rule("type_spec: NAME type_params type")
def generic_definition(name: Ident, params: FieldList, type: Expr) -> Spec:
    return TypeSpec(name, params, 0, type)


@rule("type_spec: NAME type_params '=' type")
def generic_alias(name: Ident, params: FieldList, assign: Operator, type: Expr) -> Spec:
    return TypeSpec(name, params, assign[0], type)


@rule("type_spec: NAME brackets '=' type")
def generic_alias_parsed_as_array(name: Ident, brackets: Brackets, assign: Operator, type: Expr) -> Spec:
    lbrack, (length, *others), rbrack = brackets
    if others or not (param := _as_type_param(length)):
        raise Mistake(assign[0], "expected type, found '='")
    return TypeSpec(name, FieldList(lbrack, [param], rbrack), assign[0], type)


def _as_type_param(length: Expr) -> Field | None:
    """Read an array's length again as a type parameter, if it cannot be a value.

    | Written            | Is                                                  |
    | ------------------ | --------------------------------------------------- |
    | `[P *C]`           | a length                                            |
    | `[P *[]int]`       | a type parameter, since `[]int` can only be a type  |
    | `[P (C) | ~int]`   | a type parameter, since `~int` can only be a term   |
    | `[len([2]int{})]`  | a length                                            |
    """
    unions: list[Binary] = []
    while isinstance(length, Binary) and length.op == "|":
        unions.append(length)
        length = length.x
    constraint: Expr
    match length:
        case Binary(x=Ident() as name, op="*"):
            constraint = Star(length.op_pos, length.y)
        case Call(func=Ident() as name, args=[inner], ellipsis=0):
            constraint = Paren(length.lparen, inner, length.rparen)
        case _:
            return None
    for union in reversed(unions):
        constraint = Binary(constraint, union.op_pos, "|", union.y)
    return Field([name], constraint) if _can_only_be_constraint(constraint) else None


def _can_only_be_constraint(x: Expr) -> bool:
    pending = [x]
    while pending:
        match pending.pop():
            case ArrayType() | StructType() | FuncType() | InterfaceType() | MapType() | ChanType() | Unary(op="~"):
                return True
            case Binary(x=left, y=right):
                pending += left, right
            case Star(x=inner) | Paren(x=inner):
                pending.append(inner)
    return False


# Functions

rule.passing("optional_type_params: | func_type_params", "body: | block")


@rule("func_decl: 'func' NAME optional_type_params signature body")
def function(keyword: int, name: Ident, params: FieldList | None, signature: Signature, body: Block | None) -> Decl:
    return FuncDecl(None, name, FuncType(keyword, params, *signature), body)


@rule("func_decl: 'func' params NAME optional_type_params signature body")
def method(
    keyword: int, recv: FieldList, name: Ident, params: FieldList | None, signature: Signature, body: Block | None
) -> Decl:
    return FuncDecl(recv, name, FuncType(keyword, params, *signature), body)
