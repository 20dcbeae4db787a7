"""Follows, for each register and stack word, which of the floating-point control bits may be set in it."""

from __future__ import annotations

from typing import NamedTuple

from gotool.analysis.vet.dataflow.tracker import Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.dataflow.tracker import State
    from gotool.analysis.vet.package import AsmFunction
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Prog


class Bits(NamedTuple):
    possible: int  #: The control bits that may be set.
    set_by: Prog | None = None  #: In the control register itself, the line that last set some.


class ControlBits(Tracker[Bits]):
    def join(self, one: Bits | None, other: Bits | None) -> Bits | None:
        return Bits(one.possible | other.possible, one.set_by or other.set_by) if one and other else None

    def held(self, function: AsmFunction, node: Node, operand: Addr, state: State[Bits]) -> Bits | None:
        number = self.number(function, node, operand)
        if number is None:
            return super().held(function, node, operand, state)
        return Bits(number & self.build.idioms.control_bits)

    def _possible(self, function: AsmFunction, node: Node, operand: Addr, state: State[Bits]) -> int:
        bits = self.held(function, node, operand, state)
        return bits.possible if bits else self.build.idioms.control_bits

    def compute(self, function: AsmFunction, node: Node, state: State[Bits]) -> dict[str | int, Bits | None]:
        register = self.build.idioms.control_register
        changes: dict[str | int, Bits | None] = dict.fromkeys(node.effects.writes - {register})
        if access := self.build.idioms.control_access(node.instruction):
            old = state[register]
            if access.into:
                changes |= dict.fromkeys(access.into.units(), Bits(old.possible))
            if access.source:
                new = self._possible(function, node, access.source, state) & access.bits
                changes[register] = Bits(old.possible & ~access.bits | new, node.prog if new else old.set_by)
        elif node.effects.sources and not node.effects.access:
            bits = self._result(function, node, state)
            if bits is not None:
                written = node.effects.writes.intersection(node.instruction.operands[-1].units())
                changes |= dict.fromkeys(written, Bits(bits))
        return changes

    def _result(self, function: AsmFunction, node: Node, state: State[Bits]) -> int | None:
        idioms, name, sources = self.build.idioms, node.instruction.row.name, node.effects.sources
        first, last = (self._possible(function, node, each, state) for each in (sources[0], sources[-1]))
        if name in idioms.ands:
            return first & last
        if name in idioms.clears:
            return last & ~(self.number(function, node, sources[0]) or 0)
        is_move = len(sources) == 1 and (node.effects.op or name in idioms.copies or name in idioms.keep_pointers)
        return first | last if is_move or name in idioms.ors else None
