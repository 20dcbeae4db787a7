"""Function bodies: the table of rules for statements, and the simple statements."""

from __future__ import annotations

from gotool.checker import blocks, ranges, switches
from gotool.checker.assignability import assign
from gotool.checker.assignments import assign_all, assignable_operand, return_values
from gotool.checker.blocks import IN_LOOP, simple_statement, statements
from gotool.checker.channels import channel_element
from gotool.checker.codes import Code
from gotool.checker.context import Function
from gotool.checker.evaluate import complete_for, element_value, not_generic, operand, refuse, single_value, use, value
from gotool.checker.labels import check_labels
from gotool.checker.local_declarations import declaration, short_declaration
from gotool.checker.operand import BUILTIN, INVALID, TYPE, Conversion
from gotool.checker.operators import operate
from gotool.checker.termination import ends_function
from gotool.syntax import nodes
from gotool.types.model import BOOLEAN, NUMERIC, SEND
from gotool.types.objects import Var
from gotool.types.predicates import all_have

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context, StatementRules
    from gotool.checker.operand import Operand
    from gotool.types.model import Signature

#: The built-in functions that may be called for their effect alone.
_BUILTIN_STATEMENTS = frozenset(["clear", "close", "copy", "delete", "panic", "print", "println", "recover"])


def check_body(cx: Context, signature: Signature, body: nodes.Block) -> None:
    """The context is the function's own, and its scope holds the parameters."""
    function = cx.function = Function(signature, _RULES)
    statements(cx, body.stmts, 0)
    if function.has_label:
        check_labels(cx, body)
    if signature.results and not ends_function(body, function.panics):
        cx.error(body.rbrace, Code.MISSING_RETURN, "missing return")
    for variable in function.variables:
        if not variable.used:
            cx.error(variable.pos, Code.UNUSED_VAR, "declared and not used: %s", variable.name)


def _expression(cx: Context, s: nodes.ExprStmt, place: int) -> None:
    x = not_generic(cx, operand(cx, s.x))
    if x.mode is BUILTIN or x.mode is TYPE:
        single_value(cx, x)
    elif x.builtin == "panic":
        cx.function.panics.add(s)
    elif x.mode is not INVALID and not _has_effect(x):
        refuse(cx, x, Code.UNUSED_EXPR, "%s is not used")


def _has_effect(x: Operand) -> bool:
    e = nodes.unparen(x.expr)
    if type(e) is nodes.Call:
        return x.builtin in _BUILTIN_STATEMENTS if x.builtin else type(x) is not Conversion
    return switches.is_receive(e)


def _go_or_defer(cx: Context, s: nodes.Go | nodes.Defer, place: int) -> None:
    x = operand(cx, s.call)
    if x.mode is not INVALID and not _has_effect(x):
        keyword, code = ("go", Code.INVALID_GO) if type(s) is nodes.Go else ("defer", Code.INVALID_DEFER)
        if type(x) is Conversion:
            cx.error(x.pos, code, "%s requires function call, not conversion %s", keyword, x)
        else:
            cx.error(x.pos, Code.UNUSED_RESULTS, "%s discards result of %s", keyword, x)


def _send(cx: Context, s: nodes.Send, place: int) -> None:
    channel, x = value(cx, s.channel), element_value(cx, s.value)
    if channel.mode is not INVALID and x.mode is not INVALID:
        t = channel_element(cx, s.arrow, channel, SEND)
        if t is not None:
            assign(cx, complete_for(cx, x, t, "send"), t, "send")


def _increment(cx: Context, s: nodes.IncDec, place: int) -> None:
    x = value(cx, s.x)
    if x.mode is INVALID or all_have(x.type, NUMERIC):
        assignable_operand(cx, x)
    else:
        cx.error(s.pos, Code.NON_NUMERIC_INC_DEC, "invalid operation: %s%s (non-numeric type %s)", s.x, s.op, x.type)


def _assignment(cx: Context, s: nodes.Assign, place: int) -> None:
    if s.op == "=":
        assign_all(cx, s.lhs, s.rhs)
    elif s.op == ":=":
        short_declaration(cx, s)
    elif len(s.lhs) != 1 or len(s.rhs) != 1:
        cx.error(s.op_pos, Code.MULTI_VAL_ASSIGN_OP, "assignment operation %s requires single-valued expressions", s.op)
    else:
        x = value(cx, s.lhs[0])
        if operate(cx, x.expr, x, s.op[:-1], value(cx, s.rhs[0]), s.op_pos).mode is not INVALID:
            assignable_operand(cx, x)


def _return(cx: Context, s: nodes.Return, place: int) -> None:
    results = cx.function.signature.results
    if s.results or (results and not results[0].name):
        return_values(cx, s, results)
        return
    for result in results:
        visible = cx.scope.find(result.name) if result.name != "_" else result
        if visible is not None and visible is not result:
            inner = cx.unit.reporter.show.object(visible) if isinstance(visible, Var) else visible.name
            notes = [(visible.pos, f"inner declaration of {inner}")]
            template = "result parameter %s not in scope at return"
            cx.error(s.pos, Code.OUT_OF_SCOPE_RESULT, template, result.name, notes=notes)


def _branch(cx: Context, s: nodes.Branch, place: int) -> None:
    if s.label is not None:
        cx.function.has_label = True
    elif s.keyword == "break":
        if not place & blocks.MAY_BREAK:
            cx.error(s.pos, Code.MISPLACED_BREAK, "break not in for, switch, or select statement")
    elif s.keyword == "continue":
        if not place & blocks.MAY_CONTINUE:
            cx.error(s.pos, Code.MISPLACED_CONTINUE, "continue not in for statement")
    elif s.keyword == "goto":
        cx.error(s.pos, Code.INVALID_SYNTAX_TREE, "goto needs a label")
    elif place & blocks.IN_FINAL_CASE:
        cx.error(s.pos, Code.MISPLACED_FALLTHROUGH, "cannot fallthrough final case in switch")
    elif place & blocks.IN_TYPE_SWITCH:
        cx.error(s.pos, Code.MISPLACED_FALLTHROUGH, "cannot fallthrough in type switch")
    elif not place & blocks.MAY_FALL_THROUGH:
        cx.error(s.pos, Code.MISPLACED_FALLTHROUGH, "fallthrough statement out of place")


def _labeled(cx: Context, s: nodes.Labeled, place: int) -> None:
    cx.function.has_label = True
    statements(cx, (s.stmt,), place)


def _condition(cx: Context, e: nodes.Expr, keyword: str) -> None:
    x = value(cx, e)
    if x.mode is not INVALID and not all_have(x.type, BOOLEAN):
        cx.error(e.pos, Code.INVALID_COND, "non-boolean condition in %s statement", keyword)


def _if(cx: Context, s: nodes.If, place: int) -> None:
    outer = cx.scope
    branch: nodes.Stmt | None = s
    while type(branch) is nodes.If:  # a loop, since `else if` nests as deep as the chain is long
        if branch.init is not None or cx.info is not None:
            cx.open_scope(branch)
            simple_statement(cx, branch.init)
        _condition(cx, branch.cond, "if")
        blocks.block(cx, branch.body, place)
        branch = branch.otherwise
    if isinstance(branch, nodes.Block):
        blocks.block(cx, branch, place)
    cx.scope = outer


def _for(cx: Context, s: nodes.For, place: int) -> None:
    outer = cx.open_scope(s)
    simple_statement(cx, s.init)
    if s.cond is not None:
        _condition(cx, s.cond, "for")
    simple_statement(cx, s.post)
    if isinstance(s.post, nodes.Assign) and s.post.op == ":=":
        cx.error(s.post.pos, Code.INVALID_POST_DECL, "cannot declare in post statement")
        use(cx, s.post.lhs)
    blocks.block(cx, s.body, IN_LOOP)
    cx.scope = outer


def _empty(cx: Context, s: nodes.EmptyStmt, place: int) -> None:
    pass


_RULES: StatementRules = {
    nodes.EmptyStmt: _empty,
    nodes.DeclStmt: declaration,
    nodes.Labeled: _labeled,
    nodes.ExprStmt: _expression,
    nodes.Send: _send,
    nodes.IncDec: _increment,
    nodes.Assign: _assignment,
    nodes.Go: _go_or_defer,
    nodes.Defer: _go_or_defer,
    nodes.Return: _return,
    nodes.Branch: _branch,
    nodes.Block: blocks.block,
    nodes.If: _if,
    nodes.Switch: switches.expression_switch,
    nodes.TypeSwitch: switches.type_switch,
    nodes.Select: switches.select,
    nodes.For: _for,
    nodes.Range: ranges.range_statement,
}
