"""Finds registers, flags and stack slots that are used before they are set, and results that are never set.

Each register unit and each byte of the frame and the results is one bit of an integer. A forward pass finds the
bits that may be unset. A backward pass finds those whose values matter, so that merely saving and restoring an
unset register is no finding.
"""

from __future__ import annotations

from operator import or_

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
        initial = self.frame | self.all_results | (0 if known is None else self.registers & ~self.mask(known))
        self.unset_before = subject.graph.forward(initial, self._forward, or_)
        self.needed_after = subject.graph.backward(0, self.needed_before, or_)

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

    def _forward(self, node: Node, unset: int) -> int:
        step = self.steps[node]
        return unset & ~step.sets | step.destroys

    def used(self, node: Node, needed_after: int) -> int:
        step = self.steps[node]
        return step.reads | (step.copies | step.loads if step.sets & needed_after else 0)

    def needed_before(self, node: Node, needed_after: int) -> int:
        step = self.steps[node]
        if node.returns:
            needed_after |= self.result_registers
        kept = self.mask(node.effects.merges) if node.effects.merges else 0
        return needed_after & ~(step.sets & ~kept | step.destroys) | self.used(node, needed_after)

    @property
    def result_registers(self) -> int:
        convention = self.subject.convention
        names = [register for _, register, _ in convention.results.registers] if convention else []
        return self.mask(self.subject.build.units(names))


def unset_values(subject: Subject) -> Iterator[Problem]:
    facts = subject.fact(_Definitions)
    for node in subject.graph.nodes:
        unset, step = facts.unset_before[node], facts.steps[node]
        wrong = facts.used(node, facts.needed_after[node]) & unset
        if not wrong or not node.prog.written:
            continue
        for unit in sorted(node.effects.all_reads):
            if facts.mask([unit]) & wrong:
                yield node.prog, "unset-register", f"{register_name(subject, unit, node)} is used before it is set"
        # Loading a vector from a buffer that is only partly filled is the usual way to handle a tail.
        if step.loads & wrong and (step.loads & unset == step.loads or step.loads.bit_count() <= 8):
            yield node.prog, "unset-stack", "this stack slot is read before it is set"


def unset_results(subject: Subject) -> Iterator[Problem]:
    facts = subject.fact(_Definitions)
    for node in subject.graph.nodes:
        if node.returns:
            unset = facts.unset_before[node]
            names = [str(part) for part, bits in facts.results.items() if bits & unset]
            names += [unit for unit, bit in facts.bits.items() if facts.result_registers & unset & 1 << bit]
            if names:
                yield node.prog, "result-unwritten", f"RET without writing to {', '.join(names[:4])}, on some path"
