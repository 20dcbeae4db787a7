"""Checks that a function leaves the floating-point control register as it found it.

Go keeps all of its control bits zero, and compiles every caller on that assumption.
"""

from __future__ import annotations

from gotool.analysis.codes import Level, static
from gotool.analysis.vet.moves import moves_stack
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.findings import Finding
    from gotool.analysis.vet.package import AsmFunction


def _own_control_writes(function: AsmFunction) -> Iterator[bool]:
    accesses = map(function.build.idioms.control_access, {node.instruction for node in function.graph.nodes})
    return (bool(access.source) for access in accesses if access)


def control_state(function: AsmFunction) -> Iterator[Finding]:
    build = function.build
    if build.is_runtime or function.is_helper or not any(function.with_callees(_own_control_writes)):
        return
    from gotool.analysis.vet.dataflow.control_bits import Bits, ControlBits

    register, tracker = build.idioms.control_register, build.fact(ControlBits)
    for inner, node, state in tracker.walk(function, {register: Bits(0)}):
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
