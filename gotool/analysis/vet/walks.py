"""Follows single paths with exact values, where merging them all loses a stack address: above all, round loops.

A walk starts on an edge into such a merge. It takes each branch that its values decide, and so runs a counted loop
to its end. It stops at any other branch.
"""

from __future__ import annotations

import operator

from gotool.analysis.vet.values import NUMBER, STACK, ZERO, Values
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.subject import Subject
    from gotool.analysis.vet.values import State, Value

_MOST_STEPS = 20_000  # for all of a function's walks
#: By the manuals' names, how a branch compares two sides: its registers, or those of the comparison before it.
_TESTS = {
    **dict.fromkeys(("b.eq", "beq", "beqz", "cbz"), operator.eq),
    **dict.fromkeys(("b.ne", "bne", "bnez", "cbnz", "bdnz"), operator.ne),
    **dict.fromkeys(("b.lt", "b.lo", "b.cc", "blt", "bltu"), operator.lt),
    **dict.fromkeys(("b.le", "b.ls", "ble"), operator.le),
    **dict.fromkeys(("b.gt", "b.hi", "bgt"), operator.gt),
    **dict.fromkeys(("b.ge", "b.hs", "b.cs", "bge", "bgeu"), operator.ge),
}
_COMPARES_IN_ORDER = ("cmpd", "cmpdi", "cmpld", "cmpldi")
_COMPARES_REVERSED = ("cmp", "subs")
_COMPARES_RESULT = ("addic.", "add.", "subf.")


def addresses_on_walks(subject: Subject) -> Iterator[tuple[Node, Value | None]]:
    values, steps = subject.fact(Values), 0
    for merge in subject.graph.nodes:
        for earlier in merge.predecessors if len(merge.predecessors) > 1 else ():
            state, merged = values.step(earlier, values.before[earlier]), values.before[merge]
            if any(value[0] == STACK and merged.get(key) != value for key, value in state.items()):
                for node, exact in _walk(values, merge, state):
                    if (steps := steps + 1) > _MOST_STEPS:
                        return
                    if node.effects.access:
                        yield node, values.address(node, exact)


def _walk(values: Values, node: Node, state: State) -> Iterator[tuple[Node, State]]:
    compared: dict[str, list[Value | None]] = {}  # the two sides, for each flag
    while True:
        yield node, state
        before, state = state, values.step(node, state)
        sides = _sides(values, node, before, state)
        compared |= {unit: sides for unit in node.effects.writes if unit[0] != "R"}
        if len(node.successors) == 1 and not node.effects.conditional:
            node = node.successors[0]
        elif len(node.successors) == 2 and node.effects.flow is Flow.BRANCH:
            flags = [compared[unit] for unit in node.effects.reads if unit in compared]
            taken = _outcome(node.instruction.row.name, flags[0] if flags else sides)
            if taken is None:
                return  # what follows may depend on which way the walk came
            node = node.successors[taken]
        else:
            return


def _sides(values: Values, node: Node, before: State, after: State) -> list[Value | None]:
    """The two values that an instruction compares, if it is one that we follow."""
    name, sources = node.instruction.row.name, node.effects.sources
    if name == "bdnz":
        return [after.get("CTR"), ZERO]
    if name in _COMPARES_RESULT:
        return [values.read(node.instruction.operands[-1], after), ZERO]
    if name in _COMPARES_REVERSED or name in _COMPARES_IN_ORDER or name in _TESTS:
        sides = [values.read(source, before) for source in sources]
        return sides[::-1] if name in _COMPARES_REVERSED else [*sides, ZERO][:2]
    return []


def _outcome(name: str, sides: list[Value | None]) -> bool | None:
    """Whether a branch is taken. Only small numbers are trusted, since then width and sign do not matter."""
    match sides:
        case [(kind, left), (other, right)] if kind == other and name in _TESTS:
            if kind == STACK or (kind == NUMBER and 0 <= left < 1 << 31 and 0 <= right < 1 << 31):
                return bool(_TESTS[name](left, right))
    return None
