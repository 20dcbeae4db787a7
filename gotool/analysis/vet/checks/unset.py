"""Finds registers, flags and stack slots that are used before they are set, and results that are never set.

A value is *used* only if it matters, so merely saving and restoring an unset register is no finding.

Real code often skips both the setting and the use of a register with two branches on the same condition. So a use
is reported only if at most one branch stands between a place where nothing has set the value and a place from which
every path uses it. The cases that depend on more are left to `verify`, which runs them.
"""

from __future__ import annotations

from functools import partial
from operator import and_, or_

from gotool.analysis.codes import Level, static, undecided
from gotool.analysis.vet.dataflow.usage import ALL_REGISTERS, Usage
from gotool.analysis.vet.signature import operand_of
from gotool.obj.symbol import NEEDCTXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.findings import Finding
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.package import AsmFunction

_NEARBY = 12  # This many instructions above a use are searched for a load that a branch skips.


def _unset_on_entry(function: AsmFunction) -> int:
    usage, known = function.fact(Usage), function.set_on_entry
    return usage.frame | usage.all_results | (0 if known is None else ALL_REGISTERS & ~usage.mask(known))


def _still_unset(usage: Usage, node: Node, unset: int) -> int:
    step = usage.steps[node]
    return unset & ~step.sets | step.destroys


def _passed_to_helper(function: AsmFunction, node: Node) -> dict[str, Node]:
    """The registers that a call's helper expects, each with a node that uses it."""
    helper = function.helper_called(node)
    return helper.fact(_expected_registers) if helper else {}


def _expected_registers(helper: AsmFunction) -> dict[str, Node]:
    usage = helper.fact(Usage)
    expected: dict[str, Node] = {}
    for node, used, unset in _unset_uses(helper, usage.free_registers):
        expected = dict.fromkeys(_unset_registers(usage, node, used, unset), node) | expected
    return expected


def _uses(function: AsmFunction) -> tuple[dict[Node, int], int]:
    """What each node uses, and what some path from the entry uses before it sets it."""
    usage, graph = function.fact(Usage), function.graph
    passed = {node: usage.mask(_passed_to_helper(function, node)) for node in graph.nodes if node.callee}

    def used(node: Node, needed_after: int) -> int:
        return usage.steps[node].uses(needed_after) | passed.get(node, 0)

    def needed_before(node: Node, needed: int) -> int:
        step = usage.steps[node]
        needed |= usage.result_registers if node.returns else 0
        return needed & ~(step.sets & ~step.merges | step.destroys) | used(node, needed)

    after = graph.backward(0, needed_before, or_)
    on_entry = sum(needed_before(node, after[node]) for node in graph.nodes[:1])
    return {node: used(node, needed) for node, needed in after.items()}, on_entry


def _unset_uses(function: AsmFunction, unset_on_entry: int) -> Iterator[tuple[Node, int, int]]:
    """Each node that uses something unset, with what it uses and what is unset before it."""
    graph, usage = function.graph, function.fact(Usage)
    uses, needed_on_entry = function.fact(_uses)
    if not needed_on_entry & unset_on_entry and not any(usage.steps[call].destroys for call in function.calls):
        return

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


def unset_values(function: AsmFunction) -> Iterator[Finding]:
    usage = function.fact(Usage)
    for node, used, unset in _unset_uses(function, _unset_on_entry(function)):
        passed, callee = _passed_to_helper(function, node), function.build.spelling(node.callee)
        for unit in _unset_registers(usage, node, used, unset):
            if user := passed.get(unit):
                name = function.register_name(unit, user)
                yield function.finding(
                    node.prog, static.UNSET_REGISTER, f"{name} is not set, and {callee} uses it", user.prog
                )
            else:
                level = Level.WARNING if _is_skipped_load(node, unit) else None
                yield function.finding(
                    node.prog, static.UNSET_REGISTER, _unset_message(function, node, unit), level=level
                )
        for part, span in usage.outgoing(node).items():
            if span & used & unset:
                yield function.finding(
                    node.prog, static.UNSET_STACK, f"{callee} is called before its argument {part.name} is set"
                )
        step = usage.steps[node]
        for span, _ in step.loads:
            # Loading a vector from a buffer that is only partly filled is the usual way to handle a tail.
            if span & used & unset and (span & unset == span or step.loads_words):
                yield function.finding(node.prog, static.UNSET_STACK, "this stack slot is read before it is set")


def _is_skipped_load(user: Node, unit: str) -> bool:
    """Whether a branch just above skips the one instruction that loads a vector.

    Code that must not read past a buffer's edge does so, and later masks the lanes that it did not load.
    """
    node = user
    for _ in range(_NEARBY):
        if not node.predecessors:
            break
        node = max(node.predecessors, key=lambda each: each.pc if each.pc < node.pc else -1)
        if unit in node.effects.writes:
            is_skipped = any(len(each.successors) > 1 for each in node.predecessors)
            return is_skipped and bool(node.effects.access and node.effects.access.size >= 16)
    return False


def _unset_message(function: AsmFunction, node: Node, unit: str) -> str:
    usage, name = function.fact(Usage), function.register_name(unit, node)
    earlier = (call for call in reversed(function.calls) if call.pc < node.pc)
    if call := next((each for each in earlier if usage.steps[each].destroys & usage.mask([unit])), None):
        return f"{name} is used before it is set: the call on line {call.prog.origin.outermost().line} does not keep it"
    return f"{name} is used before it is set"


def registers_at_stack_check(function: AsmFunction) -> Iterator[Finding]:
    """A helper that takes arguments in registers loses them whenever its stack check calls the runtime."""
    if function.is_helper and function.has_stack_check and not function.build.is_runtime:
        closure = {function.build.abi.closure} if function.symbol.flags & NEEDCTXT else set()
        for unit, user in function.fact(_expected_registers).items():
            if unit not in closure:
                text = f"{function.name} takes {function.register_name(unit, user)} from its caller"
                text += ", but is not NOSPLIT, and its stack check does not keep registers"
                yield function.finding(function.symbol.text, static.UNSET_REGISTER, text, user.prog)
                return


def unfollowed(function: AsmFunction) -> Iterator[Finding]:
    """What these checks cannot follow is undecided."""
    if not function.fact(Usage).follows_stack:
        text = f"{function.name} has too many instructions and stack slots to follow which of those are set"
        yield function.finding(function.symbol.text, undecided.NOT_CHECKED, text)
    if function.is_helper and function in function.build.recursive and not function.build.is_runtime:
        text = (
            f"{function.name} is recursive, so what it takes from its callers and does to their frames is not followed"
        )
        yield function.finding(function.symbol.text, undecided.NOT_CHECKED, text)


def unset_results(function: AsmFunction) -> Iterator[Finding]:
    usage = function.fact(Usage)
    if not usage.all_results | usage.result_registers:
        return
    step = partial(_still_unset, usage)
    for node, before in function.graph.forward(_unset_on_entry(function), step, or_).items():
        if node.returns or (node.is_tail_call and function.area_of_callee(node)):
            unset = step(node, before)
            names = [operand_of(part) for part, span in usage.results.items() if span & unset]
            if names := names + usage.units(usage.result_registers & unset):
                exit = "RET" if node.returns else f"tail call to {function.build.spelling(node.callee)}"
                yield function.finding(
                    node.prog,
                    static.RESULT_UNWRITTEN,
                    f"{exit} without writing to {', '.join(names[:4])}, on some path",
                )
