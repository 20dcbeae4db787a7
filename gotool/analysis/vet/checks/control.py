"""Checks that a function leaves the floating-point control register as it found it.

Go keeps all of its control bits zero, and compiles every caller on that assumption. So the analysis follows, for each
register and stack word, which bits may be set in it.
"""

from __future__ import annotations

from typing import NamedTuple

from gotool.analysis.codes import Level, static
from gotool.analysis.vet.dataflow.tracker import Tracker
from gotool.analysis.vet.moves import moves_stack
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.findings import Finding
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.dataflow.tracker import State
    from gotool.analysis.vet.package import AsmFunction
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Prog


class _Bits(NamedTuple):
    possible: int  #: The control bits that may be set.
    set_by: Prog | None = None  #: In the control register itself, the line that last set some.


class _ControlBits(Tracker[_Bits]):
    def join(self, one: _Bits | None, other: _Bits | None) -> _Bits | None:
        return _Bits(one.possible | other.possible, one.set_by or other.set_by) if one and other else None

    def held(self, function: AsmFunction, node: Node, operand: Addr, state: State[_Bits]) -> _Bits | None:
        number = self.number(function, node, operand)
        if number is None:
            return super().held(function, node, operand, state)
        return _Bits(number & self.build.idioms.control_bits)

    def _possible(self, function: AsmFunction, node: Node, operand: Addr, state: State[_Bits]) -> int:
        bits = self.held(function, node, operand, state)
        return bits.possible if bits else self.build.idioms.control_bits

    def compute(self, function: AsmFunction, node: Node, state: State[_Bits]) -> dict[str | int, _Bits | None]:
        register = self.build.idioms.control_register
        changes: dict[str | int, _Bits | None] = dict.fromkeys(node.effects.writes - {register})
        if access := self.build.idioms.control_access(node.instruction):
            old = state[register]
            if access.into:
                changes |= dict.fromkeys(access.into.units(), _Bits(old.possible))
            if access.source:
                new = self._possible(function, node, access.source, state) & access.bits
                changes[register] = _Bits(old.possible & ~access.bits | new, node.prog if new else old.set_by)
        elif (
            node.effects.sources
            and not node.effects.access
            and (bits := self._result(function, node, state)) is not None
        ):
            changes |= dict.fromkeys(
                node.effects.writes.intersection(node.instruction.operands[-1].units()), _Bits(bits)
            )
        return changes

    def _result(self, function: AsmFunction, node: Node, state: State[_Bits]) -> int | None:
        idioms, name, sources = self.build.idioms, node.instruction.row.name, node.effects.sources
        first, last = (self._possible(function, node, each, state) for each in (sources[0], sources[-1]))
        if name in idioms.ands:
            return first & last
        if name in idioms.clears:
            return last & ~(self.number(function, node, sources[0]) or 0)
        is_move = len(sources) == 1 and (node.effects.op or name in idioms.copies or name in idioms.keep_pointers)
        return first | last if is_move or name in idioms.ors else None


def _own_control_writes(function: AsmFunction) -> Iterator[bool]:
    accesses = map(function.build.idioms.control_access, {node.instruction for node in function.graph.nodes})
    return (bool(access.source) for access in accesses if access)


def control_state(function: AsmFunction) -> Iterator[Finding]:
    build = function.build
    if build.is_runtime or function.is_helper or not any(function.with_callees(_own_control_writes)):
        return
    register, tracker = build.idioms.control_register, build.fact(_ControlBits)
    for inner, node, state in tracker.walk(function, {register: _Bits(0)}):
        if (node.returns or node.is_tail_call) and inner is function:
            state, event = tracker.step(inner, node, state), "returns"
        elif node.effects.flow is Flow.CALL and not build.defining(node.callee) and moves_stack(inner, node):
            event = "calls Go code"
        else:
            continue
        if (bits := state[register]).possible and bits.set_by:
            text = f"{register} is changed, and is not put back when line {node.prog.origin.outermost().line} {event}"
            level = Level.WARNING if _is_setter(function) else None
            yield function.finding(bits.set_by, static.CONTROL_STATE, text, node.prog, level)


def _is_setter(function: AsmFunction) -> bool:
    """Whether it is meant to change the mode: it takes or returns a value, and does no floating-point work."""
    build = function.build
    floats = {unit for each in build.backend.registers.values() if each.bank in ("F", "V") for unit in each.units}
    nodes = (node for node in function.graph.nodes if not build.idioms.control_access(node.instruction))
    computing = (n for n in nodes if not n.effects.access and n.instruction.row.name not in build.idioms.copies)
    return bool(function.area and not function.area.is_empty) and not any(n.effects.reads & floats for n in computing)
