"""Finds the Go functions that a package chooses in place of a fast one, whatever they are named.

Two ways of choosing show that the functions are meant to do the same. One variable is set to either at start-up:

    var sum = addUp
    func init() { if cpu.ARM64.HasASIMD { sum = kernel } }

Or a test of the CPU decides between two statements that differ only in the function that they call:

    if hasNEON && len(p) >= 16 { return kernel(p) }
    return addUp(p)
"""

from __future__ import annotations

import re
from itertools import permutations

from gotool.syntax import nodes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.verify.callers.graph import CallGraph
    from gotool.analysis.verify.callers.mentions import Declaration

    Arm = Sequence[nodes.Stmt]

_CPU_FLAG = re.compile(r"(?i)\b(?:has|have|use|can)(?-i:[A-Z_]|\b)|\bcpu|support|neon|simd|asm")


def alternatives(graph: CallGraph, function: Declaration) -> list[Declaration]:
    """Those that one build chooses in place of a function."""
    users = graph.mentioning(function)
    places = {place for user in users for place, name in _settings(graph, user) if name == function.name}
    setters = (each for each in graph.everything if any(_root(place) in (each.name, *each.words) for place in places))
    names = [name for each in setters for place, name in _settings(graph, each) if place in places]
    names += [name for user in users for name in _called_instead(user, function.name)]
    found = (graph.declarations.get(name) for name in dict.fromkeys(names))
    return [each for each in found if each and each.has_body and each is not function]


def _settings(graph: CallGraph, code: Declaration) -> Iterator[tuple[str, str]]:
    """Each package variable, or field of one, that some code sets to a name at start-up; and that name."""
    if isinstance(code.node, nodes.ValueSpec):
        for name, value in zip(code.node.names, code.node.values, strict=False):
            yield from _filled(name.name, value)
    elif _only_runs_at_start_up(graph, code):
        for each in code.parts():
            if isinstance(each, nodes.Assign) and each.op == "=":
                for target, value in zip(each.lhs, each.rhs, strict=False):
                    root = _root(place := _text(code, target))
                    if root in code.globals and root in graph.declarations and "[" not in place:
                        yield from _filled(place, value)


def _only_runs_at_start_up(graph: CallGraph, code: Declaration) -> bool:
    """Code that runs later, as `UseXor()` does, may switch to other work."""
    if code.name == "init":
        return True
    callers = graph.mentioning(code) if not (code.parameters or code.is_exported) else []
    return bool(callers) and all(each.name == "init" for each in callers)


def _filled(place: str, value: nodes.Expr) -> Iterator[tuple[str, str]]:
    if isinstance(value, nodes.Ident) and place != "_":
        yield place, value.name
    elif isinstance(value, nodes.Unary):
        yield from _filled(place, value.x)
    elif isinstance(value, nodes.CompositeLit):
        for each in value.elements:
            if isinstance(each, nodes.KeyValue) and isinstance(each.key, nodes.Ident):
                yield from _filled(f"{place}.{each.key.name}", each.value)


def _called_instead(caller: Declaration, name: str) -> Iterator[str]:
    for first, second in _exclusive_arms(caller) if _CPU_FLAG.search(caller.code) else ():
        ours, theirs = (re.findall(r"\w+|\S", _statement(caller, arm)) for arm in (first, second))
        differing = {pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]}
        if len(ours) == len(theirs) and len(differing) == 1:
            yield from (other for own, other in differing if own == name)


def _exclusive_arms(code: Declaration) -> Iterator[tuple[Arm, Arm]]:
    """The pairs of arms, in both orders, between which a test of the CPU decides."""
    for node in code.parts():
        if isinstance(node, nodes.Switch) and not node.tag:
            arms = (each.body for each in node.clauses if all(_tests_cpu(code, value) for value in each.values or ()))
            yield from permutations(arms, 2)
        elif isinstance(node, nodes.Block):
            for start in (at for at, each in enumerate(node.stmts) if isinstance(each, nodes.If)):
                yield from permutations(_arms_from(code, node.stmts, start), 2)


def _arms_from(code: Declaration, statements: Arm, start: int) -> list[Arm]:
    """Those of a chain of `else if`. If they all return, the statements that follow are its last."""
    arms: list[Arm] = []
    link: nodes.Stmt | None = statements[start]
    while isinstance(link, nodes.If) and _tests_cpu(code, link.cond):
        arms.append(link.body.stmts)
        link = link.otherwise
    if isinstance(link, nodes.Block):
        return [*arms, link.stmts]
    always_returns = not link and all(arm and isinstance(arm[-1], nodes.Return) for arm in arms)
    return [*arms, statements[start + 1 : start + 3]] if always_returns else arms


def _tests_cpu(code: Declaration, condition: nodes.Expr) -> bool:
    """Whether one of its operands is named like a flag of the CPU, and does not depend on the arguments."""
    operands = filter(_CPU_FLAG.search, re.split(r"&&|\|\|", _text(code, condition)))
    return any(code.globals.issuperset(code.words.intersection(re.findall(r"\w+", each))) for each in operands)


def _statement(code: Declaration, arm: Arm) -> str:
    """The text of an arm that has one statement, apart from a bare `return`."""
    statements = [each for each in arm if not isinstance(each, nodes.Return) or each.results]
    return _text(code, statements[0]) if len(statements) == 1 else ""


def _text(code: Declaration, node: nodes.Node) -> str:
    return code.file.source.text[node.pos - code.file.base : node.end - code.file.base]


def _root(place: str) -> str:
    return place.partition(".")[0]
