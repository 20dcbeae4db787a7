"""Checks of the registers that Go and its assembler keep for themselves."""

from __future__ import annotations

from gotool.analysis.vet.subject import register_name
from gotool.analysis.vet.values import Values
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.subject import Problem, Subject
    from gotool.obj.prog import Prog


def _names(node: Node, unit: str) -> bool:
    """Whether the programmer chose this register, and not the assembler."""
    written = node.prog.written
    return node.is_raw or bool(written and any(unit in operand.units() for operand in written[1]))


def reserved_registers(subject: Subject) -> Iterator[Problem]:
    if subject.build.is_runtime:
        return
    backend = subject.backend
    for node in subject.graph.nodes:
        for unit in node.effects.all_writes & backend.reserved.keys():
            if unit not in backend.kept_zero and not node.effects.flow and not node.prog.inserted:
                name = register_name(subject, unit)
                yield node.prog, "reserved-register", f"{name} is overwritten, but it holds {backend.reserved[unit]}"


def stores_through_g(subject: Subject) -> Iterator[Problem]:
    if subject.build.is_runtime:
        return
    (unit,) = subject.backend.goroutine.units
    nodes = subject.graph.nodes
    if any(unit in node.effects.all_writes for node in nodes):  # it may point anywhere, and that has its own finding
        return
    for node in nodes:
        if (access := node.effects.access) and access.stores and unit in access.operand.units():
            yield node.prog, "runtime-state", "this store through g changes the runtime's record of the goroutine"


def zero_register(subject: Subject) -> Iterator[Problem]:
    """ppc64's R0 may be borrowed, but Go's code and its assembler's expansions take it for zero."""
    if subject.build.is_runtime:
        return
    values = subject.fact(Values)
    for unit in subject.backend.kept_zero:
        for node in subject.graph.nodes:
            culprit = values.culprit(node, unit)
            if not culprit or node.effects.flow is Flow.SYSCALL:
                continue
            if (callee := subject.build.defining(node.callee)) and callee.has_private_convention:
                continue
            where = f"line {node.prog.origin.outermost().line}"
            if (
                node.effects.flow is Flow.CALL
                or node.is_tail_call
                or (node.returns and not subject.has_private_convention)
            ):
                problem = f"{unit} is left non-zero when {where} goes to code that takes it for zero"
            elif unit in node.effects.all_reads and not _names(node, unit):
                problem = f"{unit} is left non-zero, and the assembler uses it as zero on {where}"
            else:
                continue
            yield culprit, "reserved-register", problem, node.prog


def return_address(subject: Subject) -> Iterator[Problem]:
    if subject.build.is_runtime:
        return
    values = subject.fact(Values)
    for node in subject.graph.nodes:
        culprit = values.culprit(node, values.link)
        uses_link = node.is_tail_call or (node.returns and values.link in node.effects.all_reads)
        # An epilogue that loads a bad address is not to blame: the store that put it there has its own check.
        if culprit and uses_link and not culprit.inserted:
            name, line = register_name(subject, values.link), node.prog.origin.outermost().line
            problem = f"{name} is overwritten, and line {line} still needs it to return"
            yield culprit, "return-address", problem, node.prog


def _is_incidental(node: Node, unit: str) -> bool:
    """Whether a write of the temporary register is the assembler's doing, and not the line's result."""
    return not (node.is_raw or (node.ends_prog and _names(node, unit)))


def _destroys_temporary(helper: Subject) -> bool:
    (unit,) = helper.backend.temporary.units
    writers = [node for node in helper.reachable_nodes() or () if unit in node.effects.all_writes]
    return bool(writers) and all(_is_incidental(node, unit) for node in writers)


def temporary_register(subject: Subject) -> Iterator[Problem]:
    (unit,) = subject.backend.temporary.units
    readers = [node for node in subject.graph.nodes if unit in node.effects.all_reads and _names(node, unit)]
    if not readers:
        return

    def step(node: Node, destroyer: Prog | None) -> Prog | None:
        if unit in node.effects.all_writes:
            return node.prog if _is_incidental(node, unit) else None
        if (callee := subject.build.defining(node.callee)) and unit in (callee.all_writes or ()):
            return node.prog if callee.fact(_destroys_temporary) else None
        return destroyer

    before = subject.graph.forward(None, step, lambda one, other: one or other)
    for node in readers:
        if (prog := before[node]) and prog is not node.prog:
            what = f"this {prog.mnemonic}" if prog.written else "the prologue"
            problem = f"{what} overwrites {unit}, which line {node.prog.origin.outermost().line} reads"
            yield prog, "temporary-destroyed", problem, node.prog
