"""Checks of the registers that Go and its assembler keep for themselves."""

from __future__ import annotations

from gotool.analysis.codes import static
from gotool.analysis.vet.dataflow.values import Values
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.findings import Finding
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.package import AsmFunction
    from gotool.obj.prog import Prog


def _names(node: Node, unit: str) -> bool:
    """Whether the programmer chose this register, and not the assembler."""
    written = node.prog.written
    return node.is_raw or bool(written and any(unit in operand.units() for operand in written[1]))


def reserved_registers(function: AsmFunction) -> Iterator[Finding]:
    if function.is_system:
        return
    backend = function.backend
    for node in function.graph.nodes:
        for unit in node.effects.all_writes & backend.reserved.keys():
            if unit not in backend.kept_zero and not node.effects.flow and not node.prog.inserted:
                name = function.register_name(unit)
                yield function.finding(
                    node.prog, static.RESERVED_REGISTER, f"{name} is overwritten, but it holds {backend.reserved[unit]}"
                )


def stores_through_g(function: AsmFunction) -> Iterator[Finding]:
    if function.is_system:
        return
    (unit,) = function.backend.goroutine.units
    nodes = function.graph.nodes
    if any(unit in node.effects.all_writes for node in nodes):  # Then g may point anywhere.
        return
    for node in nodes:
        if (access := node.effects.access) and access.stores and unit in access.operand.units():
            yield function.finding(
                node.prog, static.RUNTIME_STATE, "this store through g changes the runtime's record of the goroutine"
            )


def zero_register(function: AsmFunction) -> Iterator[Finding]:
    """ppc64's R0 may be borrowed, but Go's code and its assembler's expansions take it for zero."""
    if function.is_system:
        return
    values = function.fact(Values)
    for unit in function.backend.kept_zero:
        for node in function.graph.nodes:
            culprit = values.culprit(node, unit)
            if not culprit or node.effects.flow is Flow.SYSCALL:
                continue
            if (callee := function.build.defining(node.callee)) and callee.is_helper:
                continue
            where = f"line {node.prog.origin.outermost().line}"
            if node.effects.flow is Flow.CALL or node.is_tail_call or (node.returns and not function.is_helper):
                problem = f"{unit} is left non-zero when {where} goes to code that takes it for zero"
            elif unit in node.effects.all_reads and not _names(node, unit):
                problem = f"{unit} is left non-zero, and the assembler uses it as zero on {where}"
            else:
                continue
            yield function.finding(culprit, static.RESERVED_REGISTER, problem, node.prog)


def return_address(function: AsmFunction) -> Iterator[Finding]:
    if function.is_system:
        return
    values = function.fact(Values)
    for node in function.graph.nodes:
        culprit = values.culprit(node, values.link)
        uses_link = node.is_tail_call or (node.returns and values.link in node.effects.all_reads)
        # An epilogue that loads a bad address is not to blame: the store that put it there has its own check.
        if culprit and uses_link and not culprit.inserted:
            name, line = function.register_name(values.link), node.prog.origin.outermost().line
            problem = f"{name} is overwritten, and line {line} still needs it to return"
            yield function.finding(culprit, static.RETURN_ADDRESS, problem, node.prog)


def _is_incidental(node: Node, unit: str) -> bool:
    """Whether a write of the temporary register is the assembler's doing, and not the line's result."""
    return not (node.is_raw or (node.ends_prog and _names(node, unit)))


def _temporary_writes(function: AsmFunction) -> set[bool]:
    """For each write of the temporary register, whether it is the assembler's doing."""
    (unit,) = function.backend.temporary.units
    return {_is_incidental(node, unit) for node in function.graph.nodes if unit in node.effects.all_writes}


def temporary_register(function: AsmFunction) -> Iterator[Finding]:
    (unit,) = function.backend.temporary.units
    readers = [node for node in function.graph.nodes if unit in node.effects.all_reads and _names(node, unit)]
    if not readers:
        return

    def step(node: Node, destroyer: Prog | None) -> Prog | None:
        if unit in node.effects.all_writes:
            return node.prog if _is_incidental(node, unit) else None
        if (callee := function.build.defining(node.callee)) and unit in (callee.all_writes or ()):
            return node.prog if all(callee.with_callees(_temporary_writes)) else None
        return destroyer

    before = function.graph.forward(None, step, lambda one, other: one or other)
    for node in readers:
        if (prog := before[node]) and prog is not node.prog:
            what = f"this {prog.mnemonic}" if prog.written else "the prologue"
            problem = f"{what} overwrites {unit}, which line {node.prog.origin.outermost().line} reads"
            yield function.finding(prog, static.TEMPORARY_DESTROYED, problem, node.prog)
