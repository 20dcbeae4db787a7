"""What each instruction of a function uses and sets, as bit sets.

The low bits are register units. Each of the others is a cell of the stack: a run of bytes that no access with a
known address divides. So the cost depends on the number of accesses, and not on the size of the frame.
"""

from __future__ import annotations

from bisect import bisect_left

from gotool.analysis.vet.dataflow.values import IN_FRAME, STACK, Values, is_on_stack, transferred
from gotool.analysis.vet.moves import moves_stack
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.abi.layout import Part
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.dataflow.values import Value
    from gotool.analysis.vet.package import AsmFunction
    from gotool.isa.instruction import Effects

_UNIT_BITS = 192  # No architecture has this many register units.
ALL_REGISTERS = (1 << _UNIT_BITS) - 1
_MOST_BITS = 1 << 28  # The stack is not followed if a set of its cells for each instruction would take more.
_MOST_SCALARS = 4096  # A value with more is followed as a whole.


class Step:
    """What one node does."""

    __slots__ = ("copies", "destroys", "loads", "loads_words", "merges", "reads", "saves", "sets")

    def __init__(self, reads: int, sets: int, merges: int) -> None:
        self.reads = reads  #: What it uses, whatever comes after.
        self.copies = 0  #: The registers that it uses only if something later uses what it sets.
        self.loads: tuple[tuple[int, int], ...] = ()  #: Spans of the stack, each with the register that it goes to.
        self.loads_words = False  #: Whether each of those spans is one scalar, and not a vector.
        self.saves: tuple[tuple[int, int], ...] = ()  #: Registers, each with the span of the frame that it goes to.
        self.sets = sets
        self.merges = merges  #: Those of `sets` that keep a part of their old value.
        self.destroys = 0  #: The registers that mean nothing afterwards.

    def uses(self, needed_after: int) -> int:
        used = self.reads | self.copies if self.sets & needed_after else self.reads
        for source, destination in self.loads or self.saves:
            if destination & needed_after:
                used |= source
        return used


def _scalars(parts: Iterable[Part]) -> Iterator[Part]:
    for part in parts:
        yield from part.scalars() if part.layout.scalar_count <= _MOST_SCALARS else [part]


class Usage:
    """The `Step` of each node of a function, and the bits of its frame and its results."""

    def __init__(self, function: AsmFunction) -> None:
        self._function = function
        self._values = function.fact(Values)
        build, area = function.build, function.area
        self._bits = build.unit_bits
        self._masks: dict[Effects, tuple[int, int, int]] = {}
        self._header = build.abi.frame_header
        self._system_units = build.idioms.system_units
        results = area.results if area and not function.is_helper else []
        self._edges = self._cell_edges(results)
        self.follows_stack = len(self._edges) * len(function.graph.nodes) <= _MOST_BITS
        if not self.follows_stack:
            self._edges = []
        self.free_registers = ALL_REGISTERS & ~self.mask(build.fixed_units)
        self.frame = self._span(-function.symbol.stack_size, 0)
        self.results = self.spans(results, 0)
        self.all_results = sum(self.results.values())
        names = [register for each in area.convention.results for register in each.registers] if area else []
        self.result_registers = self.mask(build.units(names))
        self.steps = {node: self._describe(node) for node in function.graph.nodes}

    def _cell_edges(self, results: list[Part]) -> list[int]:
        """The offsets, from the bottom of the frame to the end of the arguments, where some access starts or ends."""
        function, values = self._function, self._values
        bottom, top = -function.symbol.stack_size, self._header + (function.area.size if function.area else 0)
        placed, edges = [(results, 0)], {bottom, 0, top}
        for call in function.calls:
            area, offset = function.area_of_callee(call), values.stack_offset(call)
            if area and offset is not None:
                placed.append((area.arguments + area.results, offset))
        for parts, offset in placed:
            edges.update(offset + self._header + at for each in _scalars(parts) for at in (each.offset, each.end))
        for node in function.graph.nodes:
            if (access := node.effects.access) and (address := values.address(node)) and address[0] == STACK:
                edges.update(range(address[1], address[1] + access.size, 8), [address[1] + access.size])
        return sorted(edge for edge in edges if bottom <= edge <= top)

    def mask(self, units: Iterable[str]) -> int:
        bits, mask = self._bits, 0
        for unit in units:
            if not unit.startswith(self._system_units):
                mask |= 1 << bits.setdefault(unit, len(bits))
        return mask

    def units(self, mask: int) -> list[str]:
        return sorted(unit for unit, bit in self._bits.items() if mask >> bit & 1) if mask & ALL_REGISTERS else []

    def spans(self, parts: list[Part], stack_pointer: int) -> dict[Part, int]:
        """The scalars in arguments or results, for a function that is entered with SP at this offset."""
        start = stack_pointer + self._header
        return {each: self._span(start + each.offset, start + each.end) for each in _scalars(parts)}

    def outgoing(self, node: Node) -> dict[Part, int]:
        """The arguments that a call passes on the stack."""
        area, offset = self._function.area_of_callee(node), self._values.stack_offset(node)
        return self.spans(area.arguments, offset) if area and offset is not None else {}

    def _span(self, start: int, end: int) -> int:
        first, last = bisect_left(self._edges, start), min(bisect_left(self._edges, end), len(self._edges) - 1)
        return ((1 << last - first) - 1) << first + _UNIT_BITS if first < last else 0

    def _reach(self, pointer: Value | None) -> int:
        """What may be set through a pointer whose use we cannot follow."""
        if not pointer or not is_on_stack(pointer):
            return 0
        is_local = pointer == IN_FRAME or (pointer[0] == STACK and pointer[1] < 0)
        return self.frame if is_local else self.frame | self.all_results

    def _describe(self, node: Node) -> Step:
        effects = node.effects
        if effects not in self._masks:
            self._masks[effects] = (
                self.mask(effects.all_reads),
                self.mask(effects.all_writes),
                self.mask(effects.merges),
            )
        step = Step(*self._masks[effects])
        if effects.flow in (Flow.CALL, Flow.SYSCALL) or node.is_tail_call:
            self._describe_call(node, step)
        elif effects.access:
            self._describe_access(node, step)
        elif node.is_opaque:
            for unit in effects.reads:
                step.sets |= self._reach(self._values.before[node].get(unit))
        elif (effects.op == "add" and len(effects.sources) == 1) or "copies" in node.instruction.row.traits:
            step.copies, step.reads = step.reads, 0
        if not node.prog.written and node.prog.origin is self._function.symbol.origin:
            step.sets &= ~self.free_registers  # What the prologue leaves in its scratch registers is of no use.
        return step

    def _describe_access(self, node: Node, step: Step) -> None:
        access, address = node.effects.access, self._values.address(node)
        assert access
        if address and address[0] == STACK and access.size and access.align <= 8:
            start = address[1]
            if access.loads:
                step.loads = tuple(self._pieces(node, start, access.size, node.effects.writes))
                step.loads_words = access.size <= 8 * len(step.loads)
            if access.stores:
                step.sets |= self._span(start, start + access.size)
                if start < 0 and not access.loads:
                    pieces = self._pieces(node, start, access.size, node.effects.reads)
                    step.saves = tuple((registers, span) for span, registers in pieces)
                    step.reads = self.mask(access.operand.units())
        elif access.stores:
            step.sets |= self._reach(address)
            if self._values.stack_offset(node) is None:  # The check of SP reports this function.
                step.sets |= self.all_results
        if access.stores:  # A stack address that is put in memory can be used by anything.
            for unit in node.effects.reads:
                step.sets |= self._reach(self._values.before[node].get(unit))

    def _pieces(self, node: Node, start: int, size: int, units: set[str]) -> Iterable[tuple[int, int]]:
        """The spans of the stack that a node moves, each with its registers. The halves of a pair go separately."""
        registers = transferred(node)
        if size != 8 * len(registers):
            return [(self._span(start, start + size), self.mask(units))]
        starts = range(start, start + size, 8)
        return [(self._span(at, at + 8), self.mask(to.units())) for at, to in zip(starts, registers, strict=True)]

    def _describe_call(self, node: Node, step: Step) -> None:
        function, build, symbol = self._function, self._function.build, node.callee
        callee, changed = build.defining(symbol), function.changed_by_call(node)
        if callee and callee.is_helper:
            step.sets |= ALL_REGISTERS if changed is None else self.mask(changed)
            if callee.may_store:
                step.sets |= self.frame | self.all_results
        elif symbol and "." in symbol.name and not build.is_runtime:
            self._describe_go_call(node, step)
            step.sets |= self.mask(changed or ())
            if changed is None:
                results = [*build.abi.integer_arguments, *build.abi.float_arguments] if symbol.abi != "ABI0" else []
                step.sets |= self.mask(build.units(results))
                step.destroys = self.free_registers & ~step.sets
        else:  # It is a system call, or goes to C or to code that we cannot see.
            step.sets |= ALL_REGISTERS | self.frame | self.all_results * node.is_tail_call
            for unit, value in self._values.before[node].items():
                if unit not in build.fixed_units:
                    step.sets |= self._reach(value)
        if (
            node.effects.flow is Flow.CALL
            and node.prog.written
            and not build.is_runtime
            and moves_stack(function, node)
        ):
            self._lose_registers(node, step)

    def _lose_registers(self, node: Node, step: Step) -> None:
        """Growing the stack keeps no register, so only what the callee itself leaves in one means anything."""
        build = self._function.build
        if changed := self._function.changed_by_call(node):
            step.destroys = self.free_registers & ~self.mask(changed)
        elif not node.callee:  # A function value takes its arguments and gives its results in registers.
            kept = build.units([*build.abi.integer_arguments, *build.abi.float_arguments])
            step.destroys = self.free_registers & ~self.mask(kept)
        step.sets &= ~step.destroys

    def _describe_go_call(self, node: Node, step: Step) -> None:
        area, offset = self._function.area_of_callee(node), self._values.stack_offset(node)
        if area and offset is not None:
            step.reads |= sum(self.outgoing(node).values())
            step.sets |= sum(self.spans(area.results, offset).values())
        else:
            step.sets |= self.frame | self.all_results * node.is_tail_call
