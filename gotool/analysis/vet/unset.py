"""Finds registers, flags and stack slots that are used before they are set, and results that are never set.

Each register unit and each byte of the frame and the results is one bit of an integer. A value is *used* only if it
matters, so merely saving and restoring an unset register is no finding.

Real code often skips both the setting and the use of a register with two branches on the same condition. So a use
is reported only if at most one branch stands between a place where nothing has set the value and a place from which
every path uses it. The cases that depend on more are left to `verify`, which runs them.
"""

from __future__ import annotations

from operator import and_, or_

from gotool.analysis.vet.subject import register_name
from gotool.analysis.vet.values import STACK, Values, is_on_stack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.subject import Problem, Subject

_LARGEST_FRAME = 1 << 16  # the bytes of a larger one are not followed
_SYSTEM_BANKS = ("SPR(", "MSR", "FPSCR", "FCSR", "FPCR", "FPSR", "VSCR")


class _Step:
    """What one node does, in bits."""

    __slots__ = ("copies", "destroys", "loads", "reads", "sets")

    def __init__(self) -> None:
        self.reads = 0  #: registers whose values matter whatever comes after
        self.copies = 0  #: registers that matter only if `sets` do
        self.loads = 0  #: likewise, stack bytes
        self.sets = 0
        self.destroys = 0


class _Definitions:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.values = subject.fact(Values)
        build, function = subject.build, subject.function
        self.bits = build.unit_bits
        self.fixed = self.mask(build.fixed_units)
        self.registers = (1 << build.UNIT_BITS) - 1
        self.stack_start = -function.stack_size if function.stack_size <= _LARGEST_FRAME else 0
        self.header = build.target.frame_header
        self.stack_end = self.header + min(subject.area.size if subject.area else 0, _LARGEST_FRAME)
        self.frame = self.bytes(self.stack_start, 0)
        parts = subject.area.results if subject.area and not subject.has_private_convention else []
        self.results = {s: self.bytes(self.header + s.offset, self.header + s.end) for p in parts for s in p.scalars()}
        self.all_results = sum(self.results.values())
        self.steps = {node: self._describe(node) for node in subject.graph.nodes}
        known = subject.set_on_entry
        self.initial = self.frame | self.all_results | (0 if known is None else self.registers & ~self.mask(known))
        names = [register for _, register, _ in subject.convention.results.registers] if subject.convention else []
        self.result_registers = self.mask(build.units(names))

    def mask(self, units: Iterable[str]) -> int:
        bits = self.bits
        return sum({1 << bits.setdefault(unit, len(bits)) for unit in units if not unit.startswith(_SYSTEM_BANKS)})

    def bytes(self, start: int, end: int) -> int:
        start, end = max(start, self.stack_start), min(end, self.stack_end)
        return (1 << end - start) - 1 << start - self.stack_start + self.subject.build.UNIT_BITS if start < end else 0

    def _describe(self, node: Node) -> _Step:
        effects, step = node.effects, _Step()
        step.reads, step.sets = self.mask(effects.all_reads), self.mask(effects.all_writes)
        if effects.flow in ("call", "syscall") or node.is_tail_call:
            self._describe_call(node, step)
        elif effects.access:
            self._describe_access(node, step)
        elif effects.op == "add" and len(effects.sources) == 1:
            step.copies, step.reads = step.reads, 0
        return step

    def _describe_access(self, node: Node, step: _Step) -> None:
        access, address = node.effects.access, self.values.address(node)
        assert access
        state = self.values.before[node]
        if address and address[0] == STACK and access.size:
            span = self.bytes(address[1], address[1] + access.size)
            step.loads = span if access.loads else 0
            if access.stores:
                step.sets |= span
                if address[1] < 0 and not access.loads:
                    step.copies, step.reads = self.mask(node.effects.reads), self.mask(access.operand.units())
        elif access.stores and is_on_stack(address):
            step.sets |= self.frame | self.all_results
        if access.stores and any(is_on_stack(state.get(unit)) for unit in node.effects.reads):
            step.sets |= self.frame | self.all_results  # their address is now in memory, where anything can use it

    def _describe_call(self, node: Node, step: _Step) -> None:
        subject, build = self.subject, self.subject.build
        step.sets |= self.frame
        if any(
            is_on_stack(value) for unit, value in self.values.before[node].items() if unit != self.values.stack_pointer
        ):
            step.sets |= self.all_results
        callee, symbol = build.defining(node.callee), node.callee
        if callee and callee.has_private_convention:
            changed = subject.changed_by_call(node)
            step.sets |= self.registers if changed is None else self.mask(changed)
            step.sets |= self.all_results
        elif symbol and "." in symbol.name and not build.is_runtime:
            changed = subject.changed_by_call(node)
            step.sets |= self.mask(changed or ())
            if changed is None:
                results = [*build.target.integers, *build.target.floats] if symbol.abi != "ABI0" else []
                step.sets |= self.mask(build.units(results))
                step.destroys = self.registers & ~self.fixed & ~step.sets
        else:  # a system call, C, or code that we cannot see
            step.sets |= self.registers

    def still_unset(self, node: Node, unset: int) -> int:
        step = self.steps[node]
        return unset & ~step.sets | step.destroys

    def uses(self) -> dict[Node, int]:
        """What each node uses."""

        def used(node: Node, needed_after: int) -> int:
            step = self.steps[node]
            return step.reads | (step.copies | step.loads if step.sets & needed_after else 0)

        def needed_before(node: Node, needed: int) -> int:
            step = self.steps[node]
            needed |= self.result_registers if node.returns else 0
            return needed & ~(step.sets & ~self.mask(node.effects.merges) | step.destroys) | used(node, needed)

        return {node: used(node, after) for node, after in self.subject.graph.backward(0, needed_before, or_).items()}

    def unset_uses(self) -> dict[Node, tuple[int, int]]:
        """For each node, what it uses and what is unset before it."""
        graph, uses = self.subject.graph, self.uses()

        def sure_to_be_used(node: Node, after: int) -> int:
            step = self.steps[node]
            goes_on = node.successors and not (node.returns or node.falls_out)
            return uses[node] | (after & ~(step.sets | step.destroys) if goes_on else 0)

        never_set = graph.forward(self.initial, self.still_unset, and_)
        sure = {node: sure_to_be_used(node, after) for node, after in graph.backward(-1, sure_to_be_used, and_).items()}

        def step(node: Node, state: tuple[int, int]) -> tuple[int, int]:
            """`recent` was never set, at most one branch ago. `doomed` is unset, and nothing can stop its use."""
            recent, doomed = state
            doomed |= recent & sure[node]
            if any(len(earlier.successors) > 1 for earlier in node.predecessors):
                recent = 0
            return self.still_unset(node, recent | never_set[node]), doomed & ~self.steps[node].sets

        states = graph.forward((self.initial, 0), step, lambda a, b: (a[0] | b[0], a[1] | b[1]))
        return {node: (uses[node], never_set[node] | recent | doomed) for node, (recent, doomed) in states.items()}


def _may_not_matter(node: Node, facts: _Definitions, unset: int) -> set[str]:
    """Of a permutation's sources, or the fields of a register such as ppc64's CR, it is enough that some are set."""
    groups = [set(each.reg.units) for each in node.effects.sources if each.reg]
    if "selects" in node.instruction.row.traits:
        groups.append(node.effects.reads)
    return {unit for group in groups if facts.mask(group) & ~unset for unit in group}


def unset_values(subject: Subject) -> Iterator[Problem]:
    facts = subject.fact(_Definitions)
    for node, (used, unset) in facts.unset_uses().items():
        if not used & unset or not node.prog.written:
            continue
        for unit in sorted(node.effects.all_reads - _may_not_matter(node, facts, unset)):
            if facts.mask([unit]) & used & unset:
                yield node.prog, "unset-register", f"{register_name(subject, unit, node)} is used before it is set"
        # Loading a vector from a buffer that is only partly filled is the usual way to handle a tail.
        loads = facts.steps[node].loads
        if loads & used & unset and (loads & unset == loads or loads.bit_count() <= 8):
            yield node.prog, "unset-stack", "this stack slot is read before it is set"


def unset_results(subject: Subject) -> Iterator[Problem]:
    facts = subject.fact(_Definitions)
    if not facts.all_results | facts.result_registers:
        return
    for node, unset in subject.graph.forward(facts.initial, facts.still_unset, or_).items():
        if node.returns:
            names = [str(part) for part, bits in facts.results.items() if bits & unset]
            names += [unit for unit, bit in facts.bits.items() if facts.result_registers & unset & 1 << bit]
            if names:
                yield node.prog, "result-unwritten", f"RET without writing to {', '.join(names[:4])}, on some path"
