"""Runs the rules for statements over a block, and tells each what it may jump to."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.checker.context import Context
    from gotool.syntax.nodes import Block, Stmt

# Where a statement stands, as bits. The first two reach into nested statements.
MAY_BREAK, MAY_CONTINUE, MAY_FALL_THROUGH, IN_FINAL_CASE, IN_TYPE_SWITCH = 1, 2, 4, 8, 16
IN_LOOP = MAY_BREAK | MAY_CONTINUE


def statements(cx: Context, stmts: Sequence[Stmt], place: int) -> None:
    rules, delayed = cx.function.rules, cx.unit.delayed
    start = len(delayed)
    inner = place & ~MAY_FALL_THROUGH  # which holds for the last statement alone
    for s in stmts:
        rules[type(s)](cx, s, place if s is stmts[-1] else inner)
        if len(delayed) > start:  # function literals, before later declarations can change what their names mean
            cx.unit.run_delayed(start)


def simple_statement(cx: Context, s: Stmt | None) -> None:
    if s is not None:
        statements(cx, (s,), 0)


def block(cx: Context, s: Block, place: int) -> None:
    outer = cx.open_scope(s)
    statements(cx, s.stmts, place & IN_LOOP)
    cx.scope = outer
