"""Finds registers, flags and stack slots that are used before they are set, and results that are never set.

A value is *used* only if it matters, so merely saving and restoring an unset register is no finding.

Real code often skips both the setting and the use of a register with two branches on the same condition. So a use
is reported only if at most one branch stands between a place where nothing has set the value and a place from which
every path uses it. The cases that depend on more are left to `verify`, which runs them.
"""

from __future__ import annotations

from functools import partial
from operator import and_, or_

from gotool.analysis.vet.subject import register_name
from gotool.analysis.vet.usage import ALL_REGISTERS, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.subject import Problem, Subject


def _unset_on_entry(subject: Subject) -> int:
    usage, known = subject.fact(Usage), subject.set_on_entry
    return usage.frame | usage.all_results | (0 if known is None else ALL_REGISTERS & ~usage.mask(known))


def _still_unset(usage: Usage, node: Node, unset: int) -> int:
    step = usage.steps[node]
    return unset & ~step.sets | step.destroys


def _passed_to_helper(subject: Subject, node: Node) -> dict[str, Node]:
    """The registers that a call's helper expects, each with a node that uses it."""
    helper = subject.helper_called(node)
    return helper.fact(_expected_registers) if helper else {}


def _expected_registers(helper: Subject) -> dict[str, Node]:
    usage = helper.fact(Usage)
    expected: dict[str, Node] = {}
    for node, used, unset in _unset_uses(helper, usage.free_registers):
        expected = dict.fromkeys(_unset_registers(usage, node, used, unset), node) | expected
    return expected


def _uses(subject: Subject) -> dict[Node, int]:
    """What each node uses."""
    usage, graph = subject.fact(Usage), subject.graph
    passed = {node: usage.mask(_passed_to_helper(subject, node)) for node in graph.nodes if node.callee}

    def used(node: Node, needed_after: int) -> int:
        return usage.steps[node].uses(needed_after) | passed.get(node, 0)

    def needed_before(node: Node, needed: int) -> int:
        step = usage.steps[node]
        needed |= usage.result_registers if node.returns else 0
        return needed & ~(step.sets & ~step.merges | step.destroys) | used(node, needed)

    return {node: used(node, after) for node, after in graph.backward(0, needed_before, or_).items()}


def _unset_uses(subject: Subject, unset_on_entry: int) -> Iterator[tuple[Node, int, int]]:
    """Each node that uses something unset, with what it uses and what is unset before it."""
    graph, usage, uses = subject.graph, subject.fact(Usage), subject.fact(_uses)

    def sure_to_be_used(node: Node, after: int) -> int:
        step = usage.steps[node]
        goes_on = node.successors and not (node.returns or node.falls_out)
        return uses[node] | (after & ~(step.sets | step.destroys) if goes_on else 0)

    never_set = graph.forward(unset_on_entry, partial(_still_unset, usage), and_)
    sure_after = graph.backward(-1, sure_to_be_used, and_)

    def step(node: Node, state: tuple[int, int]) -> tuple[int, int]:
        """`recent` was never set, at most one branch ago. `doomed` is unset, and nothing can stop its use."""
        recent, doomed = state
        doomed |= recent & sure_to_be_used(node, sure_after[node])
        if any(len(earlier.successors) > 1 for earlier in node.predecessors):
            recent = 0
        return _still_unset(usage, node, recent | never_set[node]), doomed & ~usage.steps[node].sets

    states = graph.forward((unset_on_entry, 0), step, lambda a, b: (a[0] | b[0], a[1] | b[1]))
    for node, (recent, doomed) in states.items():
        unset = never_set[node] | recent | doomed
        if uses[node] & unset and node.prog.written:
            yield node, uses[node], unset


def _unset_registers(usage: Usage, node: Node, used: int, unset: int) -> list[str]:
    """Of a permutation's sources, or the fields of a register such as ppc64's CR, it is enough that some are set."""
    groups = [usage.mask(each.reg.units) for each in node.effects.sources if each.reg]
    if "selects" in node.instruction.row.traits:
        groups.append(usage.mask(node.effects.reads))
    for group in groups:
        if group & ~unset:
            used &= ~group
    return usage.units(used & unset)


def unset_values(subject: Subject) -> Iterator[Problem]:
    usage = subject.fact(Usage)
    for node, used, unset in _unset_uses(subject, _unset_on_entry(subject)):
        passed, callee = _passed_to_helper(subject, node), subject.callee_name(node)
        for unit in _unset_registers(usage, node, used, unset):
            if user := passed.get(unit):
                name = register_name(subject, unit, user)
                yield node.prog, "unset-register", f"{name} is not set, and {callee} uses it", user.prog
            else:
                yield node.prog, "unset-register", f"{register_name(subject, unit, node)} is used before it is set"
        for part, span in usage.outgoing(node).items():
            if span & used & unset:
                yield node.prog, "unset-stack", f"{callee} is called before its argument {part.name} is set"
        for span, _ in usage.steps[node].loads:
            # Loading a vector from a buffer that is only partly filled is the usual way to handle a tail.
            if span & used & unset and (span & unset == span or span.bit_count() <= 8):
                yield node.prog, "unset-stack", "this stack slot is read before it is set"


def unset_results(subject: Subject) -> Iterator[Problem]:
    usage = subject.fact(Usage)
    if not usage.all_results | usage.result_registers:
        return
    step = partial(_still_unset, usage)
    for node, before in subject.graph.forward(_unset_on_entry(subject), step, or_).items():
        if node.returns or (node.is_tail_call and subject.area_of_callee(node)):
            unset = step(node, before)
            names = [str(part) for part, span in usage.results.items() if span & unset]
            if names := names + usage.units(usage.result_registers & unset):
                exit = "RET" if node.returns else f"tail call to {subject.callee_name(node)}"
                yield node.prog, "result-unwritten", f"{exit} without writing to {', '.join(names[:4])}, on some path"
