"""Statements."""

from __future__ import annotations

from gotool.syntax.grammar.lists import append
from gotool.syntax.nodes import (
    Assign,
    Block,
    Branch,
    Call,
    CaseClause,
    CommClause,
    DeclStmt,
    Defer,
    EmptyStmt,
    Expr,
    ExprStmt,
    For,
    Go,
    Ident,
    If,
    IncDec,
    Labeled,
    Paren,
    Range,
    Return,
    Select,
    Send,
    Stmt,
    Switch,
    TypeAssert,
    TypeSwitch,
)
from gotool.syntax.rules import Rules
from gotool.syntax.scanner import Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from gotool.syntax.scanner import Operator

    Clause = TypeVar("Clause", CaseClause, CommClause)
    Header = tuple[Stmt | None, Stmt | None]

rule = Rules()

rule.passing("stmt: simple | block | if_stmt", "stmts: stmts ';'", "optional: | header_simple")
rule("stmts:")(list)
rule("stmts: stmts stmt ';'")(append)
rule("block: '{' stmts '}'")(Block)
rule("stmt: declaration")(DeclStmt)
rule("@simple: @expr", "comm: expr")(ExprStmt)


@rule("block: '{' stmts stmt '}'")
def block_without_last_semicolon(lbrace: int, stmts: list[Stmt], last: Stmt, rbrace: int) -> Stmt:
    return Block(lbrace, append(stmts, last), rbrace)


@rule("@simple: @exprs '=' @exprs | @exprs ':=' @exprs | @exprs UPDATE @exprs")
def assignment(lhs: list[Expr], operator: Operator, rhs: list[Expr]) -> Stmt:
    pos, op = operator
    return Assign(lhs, pos, op, rhs)


@rule("@simple: @expr STEP")
def step(x: Expr, operator: Operator) -> Stmt:
    return IncDec(x, *operator)


@rule("@simple: @expr '<-' @expr", "comm: expr '<-' expr")
def send(channel: Expr, arrow: Operator, value: Expr) -> Stmt:
    return Send(channel, arrow[0], value)


@rule("stmt: NAME ':' stmt | NAME ':'")
def labeled(label: Ident, colon: int, stmt: Stmt | None = None) -> Stmt:
    return Labeled(label, colon, stmt or EmptyStmt(colon + 1))


@rule("stmt: 'return' exprs | 'return'")
def return_stmt(keyword: int, results: list[Expr] | None = None) -> Stmt:
    return Return(keyword, results or [])


def _branch(keyword: str) -> Callable[..., Stmt]:
    return lambda pos, label=None: Branch(pos, keyword, label)


rule("stmt: 'break' | 'break' NAME")(_branch("break"))
rule("stmt: 'continue' | 'continue' NAME")(_branch("continue"))
rule("stmt: 'goto' NAME")(_branch("goto"))
rule("stmt: 'fallthrough'")(_branch("fallthrough"))


@rule("stmt: 'go' expr")
def go_stmt(keyword: int, x: Expr) -> Stmt:
    return Go(keyword, _require_call(x, "go"))


@rule("stmt: 'defer' expr")
def defer_stmt(keyword: int, x: Expr) -> Stmt:
    return Defer(keyword, _require_call(x, "defer"))


def _require_call(x: Expr, keyword: str) -> Call:
    if isinstance(x, Paren):
        raise Mistake(x.pos, f"expression in {keyword} must not be parenthesized")
    if not isinstance(x, Call):
        raise Mistake(x.end, f"expression in {keyword} must be function call")
    return x


# If. A chain of `else if` is gathered as a list, so that its length takes no stack.


@rule("header: optional")
def short_header(last: Stmt | None) -> Header:
    return None, last


@rule("header: optional ';' optional")
def header_with_init(init: Stmt | None, _semicolon: int, last: Stmt | None) -> Header:
    return init, last


@rule("if_branch: 'if' header block")
def if_branch(keyword: int, header: Header, body: Block) -> If:
    init, condition = header
    if condition is None:
        raise Mistake(body.pos, "missing condition in if statement")
    return If(keyword, init, _require_expr(condition, "boolean expression"), body, None)


@rule("if_chain: if_branch")
def first_branch(branch: If) -> list[If]:
    return [branch]


@rule("if_chain: if_chain 'else' if_branch")
def next_branch(chain: list[If], _else: int, branch: If) -> list[If]:
    chain[-1].otherwise = branch
    return append(chain, branch)


@rule("if_stmt: if_chain | if_chain 'else' block")
def if_stmt(chain: list[If], _else: int = 0, otherwise: Block | None = None) -> Stmt:
    chain[-1].otherwise = otherwise
    return chain[0]


def _require_expr(stmt: Stmt, wanted: str) -> Expr:
    if isinstance(stmt, ExprStmt):
        return stmt.x
    found = "assignment" if isinstance(stmt, Assign) else "simple statement"
    raise Mistake(stmt.pos, f"expected {wanted}, found {found} (missing parentheses around composite literal?)")


# For


@rule("stmt: 'for' optional block")
def while_loop(keyword: int, condition: Stmt | None, body: Block) -> Stmt:
    return for_loop(keyword, None, 0, condition, 0, None, body)


@rule("stmt: 'for' optional ';' optional ';' optional block")
def for_loop(
    keyword: int, init: Stmt | None, _first: int, condition: Stmt | None, _second: int, post: Stmt | None, body: Block
) -> Stmt:
    cond = _require_expr(condition, "boolean or range expression") if condition else None
    return For(keyword, init, cond, post, body)


@rule("stmt: 'for' 'range' header_expr block")
def bare_range_loop(keyword: int, _range: int, x: Expr, body: Block) -> Stmt:
    return Range(keyword, None, None, 0, "", x, body)


@rule(*(f"stmt: 'for' header_exprs {op} 'range' header_expr block" for op in ("'='", "':='")))
def range_loop(keyword: int, lhs: list[Expr], operator: Operator, _range: int, x: Expr, body: Block) -> Stmt:
    if len(lhs) > 2:
        raise Mistake(lhs[-1].pos, "expected at most 2 expressions")
    return Range(keyword, lhs[0], lhs[1] if len(lhs) == 2 else None, *operator, x, body)


# Switch and select. Only the statement before the closing brace may omit its semicolon.

rule("case_clauses:", "comm_clauses:")(list)
rule.passing("case_body: case_clauses", "comm_body: comm_clauses")


@rule(*(f"{kind}_clauses: {kind}_clauses {kind}_label stmts" for kind in ("case", "comm")))
@rule(*(f"{kind}_body: {kind}_clauses {kind}_label stmts stmt" for kind in ("case", "comm")))
def next_clause(clauses: list[Clause], clause: Clause, body: list[Stmt], last: Stmt | None = None) -> list[Clause]:
    clause.body = append(body, last) if last else body
    return append(clauses, clause)


@rule("case_label: 'case' exprs ':'")
def case_label(keyword: int, values: list[Expr], colon: int) -> CaseClause:
    return CaseClause(keyword, values, colon, [])


@rule("case_label: 'default' ':'")
def default_case_label(keyword: int, colon: int) -> CaseClause:
    return CaseClause(keyword, [], colon, [])


@rule("comm_label: 'case' comm ':'")
def comm_label(keyword: int, comm: Stmt, colon: int) -> CommClause:
    return CommClause(keyword, comm, colon, [])


@rule("comm_label: 'default' ':'")
def default_comm_label(keyword: int, colon: int) -> CommClause:
    return CommClause(keyword, None, colon, [])


@rule("comm: exprs '=' expr | exprs ':=' expr")
def receive_into(lhs: list[Expr], operator: Operator, x: Expr) -> Stmt:
    if len(lhs) > 2:
        raise Mistake(lhs[0].pos, "expected 1 or 2 expressions")
    return Assign(lhs, *operator, [x])


rule("stmt: 'select' '{' comm_body '}'")(Select)


@rule("stmt: 'switch' header '{' case_body '}'")
def switch(keyword: int, header: Header, lbrace: int, clauses: list[CaseClause], rbrace: int) -> Stmt:
    init, last = header
    if last and _is_type_switch_guard(last):
        return TypeSwitch(keyword, init, last, lbrace, clauses, rbrace)
    return Switch(keyword, init, _require_expr(last, "switch expression") if last else None, lbrace, clauses, rbrace)


def _is_type_switch_guard(stmt: Stmt) -> bool:
    match stmt:
        case ExprStmt(x=TypeAssert(type=None)) | Assign(lhs=[_], op=":=", rhs=[TypeAssert(type=None)]):
            return True
        case Assign(lhs=[_], op="=", rhs=[TypeAssert(type=None)]):
            raise Mistake(stmt.op_pos, "expected ':=', found '='")
    return False
