"""Follows single paths with exact values, where merging them all loses a stack address: above all, round loops.

A walk starts on an edge into such a merge. It takes each branch that its values decide, and so runs a counted loop
to its end. It stops at any other branch.
"""

from __future__ import annotations

from gotool.analysis.vet.dataflow.values import NUMBER, STACK, ZERO, Values
from gotool.arch.idioms import Comparison
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.dataflow.values import State, Value
    from gotool.analysis.vet.package import AsmFunction

_MOST_STEPS = 20_000  # This is the limit for all of a function's walks together.


def addresses_on_walks(function: AsmFunction) -> Iterator[tuple[Node, Value | None]]:
    """Each load or store that a walk meets, with its address on that walk."""
    values, steps = function.fact(Values), 0
    for merge in function.graph.nodes:
        for earlier in merge.predecessors if len(merge.predecessors) > 1 else ():
            state, merged = values.step(earlier, values.before[earlier]), values.before[merge]
            if any(value[0] == STACK and merged.get(key) != value for key, value in state.items()):
                for node, exact in _walk(function, merge, state):
                    if (steps := steps + 1) > _MOST_STEPS:
                        return
                    if node.effects.access:
                        yield node, values.address(node, exact)


def _walk(function: AsmFunction, node: Node, state: State) -> Iterator[tuple[Node, State]]:
    values, build = function.fact(Values), function.build
    compared: dict[str, list[Value | None]] = {}  # For each flag, the two values that were last compared.
    while True:
        yield node, state
        before, state = state, values.step(node, state)
        sides = _sides(function, node, before, state)
        compared |= {unit: sides for unit in node.effects.writes if unit not in build.integer_units}
        if len(node.successors) == 1 and not node.effects.conditional:
            node = node.successors[0]
        elif len(node.successors) == 2 and node.effects.flow is Flow.BRANCH:
            flags = [compared[unit] for unit in node.effects.reads if unit in compared]
            taken = _outcome(build.idioms.branch_tests.get(node.instruction.row.name), flags[0] if flags else sides)
            if taken is None:
                return  # What follows may depend on which way the walk came.
            node = node.successors[taken]
        else:
            return


def _sides(function: AsmFunction, node: Node, before: State, after: State) -> list[Value | None]:
    """The two values that an instruction compares, if it is one that we follow."""
    values, idioms, name = function.fact(Values), function.build.idioms, node.instruction.row.name
    comparison = idioms.comparisons.get(name)
    if name in idioms.counting:
        return [after.get(idioms.counting[name]), ZERO]
    if comparison is Comparison.RESULT:
        return [values.read(node.instruction.operands[-1], after), ZERO]
    if comparison or name in idioms.branch_tests:
        sides = [values.read(source, before) for source in node.effects.sources]
        return sides[::-1] if comparison is Comparison.REVERSED else [*sides, ZERO][:2]
    return []


def _outcome(test: Callable[[int, int], bool] | None, sides: list[Value | None]) -> bool | None:
    """Whether a branch is taken. Only small numbers are trusted, since then width and sign do not matter."""
    match sides:
        case [(kind, left), (other, right)] if kind == other and test:
            if kind == STACK or (kind == NUMBER and 0 <= left < 1 << 31 and 0 <= right < 1 << 31):
                return test(left, right)
    return None
