"""The spec's terminating statements, one of which must end a function that has results."""

from __future__ import annotations

from gotool.syntax import nodes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence


def ends_function(body: nodes.Block, panics: Container[nodes.Stmt]) -> bool:
    """`panics` holds the statements that call the built-in `panic`."""
    pending: list[tuple[nodes.Stmt, str]] = [(body, "")]  # each must terminate; with its label
    while pending:
        s, label = pending.pop()
        if isinstance(s, nodes.Labeled):
            pending.append((s.stmt, s.label.name))
            continue
        branches = _branches(s, label, panics)
        if branches is None or not all(branches):
            return False
        pending += [(branch[-1], "") for branch in branches]
    return True


def _branches(s: nodes.Stmt, label: str, panics: Container[nodes.Stmt]) -> list[Sequence[nodes.Stmt]] | None:
    """The lists of statements that must all terminate for this statement to. None if it does not in any case."""
    if isinstance(s, nodes.Return) or s in panics:
        return []
    if isinstance(s, nodes.Branch):
        return [] if s.keyword in ("goto", "fallthrough") else None
    if isinstance(s, nodes.Block):
        return [s.stmts]
    if isinstance(s, nodes.If):
        return [s.body.stmts, [s.otherwise]] if s.otherwise else None
    if isinstance(s, nodes.For):
        return [] if s.cond is None and not _is_left_by_break(s, label) else None
    if isinstance(s, (nodes.Switch, nodes.TypeSwitch)) and all(clause.values for clause in s.clauses):
        return None  # there is no default
    if isinstance(s, (nodes.Switch, nodes.TypeSwitch, nodes.Select)) and not _is_left_by_break(s, label):
        return nested_statements(s)
    return None


def _is_left_by_break(target: nodes.Stmt, label: str) -> bool:
    pending = [(s, True) for stmts in nested_statements(target) for s in stmts]
    while pending:
        s, directly_inside = pending.pop()
        if isinstance(s, nodes.Branch):
            if s.keyword == "break" and (s.label.name == label if s.label else directly_inside):
                return True
            continue
        directly_inside = directly_inside and not isinstance(s, BREAKABLE)
        if directly_inside or label:
            pending += [(inner, directly_inside) for stmts in nested_statements(s) for inner in stmts]
    return False


LOOPS = (nodes.For, nodes.Range)
BREAKABLE = (*LOOPS, nodes.Switch, nodes.TypeSwitch, nodes.Select)


def nested_statements(s: nodes.Stmt) -> list[Sequence[nodes.Stmt]]:
    """The lists of statements directly inside a statement."""
    if isinstance(s, nodes.Block):
        return [s.stmts]
    if isinstance(s, nodes.If):
        return [s.body.stmts, [s.otherwise]] if s.otherwise else [s.body.stmts]
    if isinstance(s, LOOPS):
        return [s.body.stmts]
    if isinstance(s, (nodes.Switch, nodes.TypeSwitch, nodes.Select)):
        return [clause.body for clause in s.clauses]
    return [[s.stmt]] if isinstance(s, nodes.Labeled) else []
