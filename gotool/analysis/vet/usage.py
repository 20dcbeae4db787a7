"""What each instruction of a function uses and sets, as bit sets: one bit a register unit or a byte of the stack."""

from __future__ import annotations

from gotool.analysis.vet.values import IN_FRAME, STACK, Values, is_on_stack, transferred
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.signature import Part
    from gotool.analysis.vet.subject import Subject
    from gotool.analysis.vet.values import Value

_UNIT_BITS = 192  # more than any architecture has register units; the stack's bytes come after them
ALL_REGISTERS = (1 << _UNIT_BITS) - 1
_LARGEST_FRAME = 1 << 16  # the bytes of a larger one are not followed
_MOST_BITS = 1 << 28  # nor if a set of them for each instruction would take more than this
_SYSTEM_BANKS = ("SPR(", "MSR", "FPSCR", "FCSR", "FPCR", "FPSR", "VSCR")


class Step:
    """What one node does."""

    __slots__ = ("copies", "destroys", "loads", "merges", "reads", "sets")

    def __init__(self, reads: int, sets: int, merges: int) -> None:
        self.reads = reads  #: what matters whatever comes after
        self.copies = 0  #: registers that matter only if `sets` do
        self.loads: tuple[tuple[int, int], ...] = ()  #: stack bytes, each span with the register that it goes to
        self.sets = sets
        self.merges = merges  #: those of `sets` that keep part of their old value
        self.destroys = 0

    def uses(self, needed_after: int) -> int:
        used = self.reads | self.copies if self.sets & needed_after else self.reads
        for span, register in self.loads:
            if register & needed_after:
                used |= span
        return used


class Usage:
    """`subject.fact(Usage)`."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._values = subject.fact(Values)
        build, function = subject.build, subject.function
        self._bits = build.unit_bits
        self._header = build.target.frame_header
        largest = min(_LARGEST_FRAME, _MOST_BITS // (len(subject.graph.nodes) + 1))
        self._stack_start = -function.stack_size if function.stack_size <= largest else 0
        self._stack_end = self._header + min(subject.area.size if subject.area else 0, _LARGEST_FRAME)
        self.free_registers = ALL_REGISTERS & ~self.mask(build.fixed_units)
        self.frame = self._span(self._stack_start, 0)
        results = subject.area.results if subject.area and not subject.has_private_convention else []
        self.results = self.spans(results, 0)
        self.all_results = sum(self.results.values())
        names = [register for _, register, _ in subject.convention.results.registers] if subject.convention else []
        self.result_registers = self.mask(build.units(names))
        self.steps = {node: self._describe(node) for node in subject.graph.nodes}

    def mask(self, units: Iterable[str]) -> int:
        bits, mask = self._bits, 0
        for unit in units:
            if not unit.startswith(_SYSTEM_BANKS):
                mask |= 1 << bits.setdefault(unit, len(bits))
        return mask

    def units(self, mask: int) -> list[str]:
        return sorted(unit for unit, bit in self._bits.items() if mask >> bit & 1)

    def spans(self, parts: list[Part], stack_pointer: int) -> dict[Part, int]:
        """The scalars in arguments or results, for a function that is entered with SP at this offset."""
        start = stack_pointer + self._header
        return {each: self._span(start + each.offset, start + each.end) for part in parts for each in part.scalars()}

    def outgoing(self, node: Node) -> dict[Part, int]:
        """The arguments that a call passes on the stack."""
        area, offset = self._subject.area_of_callee(node), self._values.stack_offset(node)
        return self.spans(area.arguments, offset) if area and offset is not None else {}

    def _span(self, start: int, end: int) -> int:
        start, end = max(start, self._stack_start), min(end, self._stack_end)
        return ((1 << end - start) - 1) << (start - self._stack_start + _UNIT_BITS) if start < end else 0

    def _reach(self, pointer: Value | None) -> int:
        """What may be set through a pointer whose use we cannot follow."""
        if not pointer or not is_on_stack(pointer):
            return 0
        is_local = pointer == IN_FRAME or (pointer[0] == STACK and pointer[1] < 0)
        return self.frame if is_local else self.frame | self.all_results

    def _describe(self, node: Node) -> Step:
        effects = node.effects
        step = Step(self.mask(effects.all_reads), self.mask(effects.all_writes), self.mask(effects.merges))
        if effects.flow in (Flow.CALL, Flow.SYSCALL) or node.is_tail_call:
            self._describe_call(node, step)
        elif effects.access:
            self._describe_access(node, step)
        elif node.is_opaque:
            step.sets = ALL_REGISTERS | self.frame
        elif (effects.op == "add" and len(effects.sources) == 1) or "copies" in node.instruction.row.traits:
            step.copies, step.reads = step.reads, 0
        if not node.prog.written and node.prog.origin is self._subject.function.origin:
            step.sets &= ~self.free_registers  # what the prologue leaves in its scratch registers is of no use
        return step

    def _describe_access(self, node: Node, step: Step) -> None:
        access, address = node.effects.access, self._values.address(node)
        assert access
        if address and address[0] == STACK and access.size and access.align <= 8:
            start = address[1]
            if access.loads:
                step.loads = tuple(self._loads(node, start, access.size))
            if access.stores:
                step.sets |= self._span(start, start + access.size)
                if start < 0 and not access.loads:
                    step.copies, step.reads = self.mask(node.effects.reads), self.mask(access.operand.units())
        elif access.stores:
            step.sets |= self._reach(address)
            if self._values.stack_offset(node) is None:  # the check of SP has more to say than we could
                step.sets |= self.all_results
        if access.stores:  # a stack address that is put in memory can be used by anything
            for unit in node.effects.reads:
                step.sets |= self._reach(self._values.before[node].get(unit))

    def _loads(self, node: Node, start: int, size: int) -> Iterable[tuple[int, int]]:
        registers = transferred(node)
        if size != 8 * len(registers):
            return [(self._span(start, start + size), self.mask(node.effects.writes))]
        starts = range(start, start + size, 8)
        return [(self._span(at, at + 8), self.mask(to.units())) for at, to in zip(starts, registers, strict=True)]

    def _describe_call(self, node: Node, step: Step) -> None:
        subject, build, symbol = self._subject, self._subject.build, node.callee
        callee, changed = build.defining(symbol), subject.changed_by_call(node)
        if callee and callee.has_private_convention:
            step.sets |= ALL_REGISTERS if changed is None else self.mask(changed)
            if callee.may_store:
                step.sets |= self.frame | self.all_results
        elif symbol and "." in symbol.name and not build.is_runtime:
            self._describe_go_call(node, step)
            step.sets |= self.mask(changed or ())
            if changed is None:
                results = [*build.target.integers, *build.target.floats] if symbol.abi != "ABI0" else []
                step.sets |= self.mask(build.units(results))
                step.destroys = self.free_registers & ~step.sets
        else:  # a system call, C, or code that we cannot see
            step.sets |= ALL_REGISTERS | self.frame | self.all_results * node.is_tail_call
            for unit, value in self._values.before[node].items():
                if unit not in build.fixed_units:
                    step.sets |= self._reach(value)

    def _describe_go_call(self, node: Node, step: Step) -> None:
        area, offset = self._subject.area_of_callee(node), self._values.stack_offset(node)
        if area and offset is not None:
            step.reads |= sum(self.outgoing(node).values())
            step.sets |= sum(self.spans(area.results, offset).values())
        else:
            step.sets |= self.frame | self.all_results * node.is_tail_call
