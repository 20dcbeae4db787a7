"""Checks of the registers that Go and its assembler keep for themselves."""

from __future__ import annotations

from gotool.analysis.vet.subject import register_name
from gotool.analysis.vet.values import LOST, Values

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


def zero_register(subject: Subject) -> Iterator[Problem]:
    """ppc64's R0 may be borrowed, but Go's code and its assembler's expansions take it for zero."""
    if subject.build.is_runtime:
        return
    values = subject.fact(Values)
    for unit in subject.backend.kept_zero:
        for node in subject.graph.nodes:
            kind, pc = values.before[node].get(unit, ("", 0))
            if kind != LOST or node.effects.flow == "syscall":
                continue
            if (callee := subject.build.defining(node.callee)) and callee.has_private_convention:
                continue
            where = f"line {node.prog.origin.outermost().line}"
            if (
                node.effects.flow == "call"
                or node.is_tail_call
                or (node.returns and not subject.has_private_convention)
            ):
                problem = f"{unit} is left non-zero when {where} goes to code that takes it for zero"
            elif unit in node.effects.all_reads and not _names(node, unit):
                problem = f"{unit} is left non-zero, and the assembler uses it as zero on {where}"
            else:
                continue
            yield subject.function.prog_at(pc), "reserved-register", problem


def return_address(subject: Subject) -> Iterator[Problem]:
    if subject.build.is_runtime:
        return
    values = subject.fact(Values)
    for node in subject.graph.nodes:
        kind, pc = values.before[node].get(values.link, ("", 0))
        uses_link = node.is_tail_call or (node.returns and values.link in node.effects.all_reads)
        # An epilogue that loads a bad address is not to blame: the store that put it there has its own check.
        if kind == LOST and uses_link and not (culprit := subject.function.prog_at(pc)).inserted:
            name, line = register_name(subject, values.link), node.prog.origin.outermost().line
            yield culprit, "return-address", f"{name} is overwritten, and line {line} still needs it to return"


def temporary_register(subject: Subject) -> Iterator[Problem]:
    (unit,) = subject.backend.temporary.units

    def step(node: Node, destroyers: frozenset[Prog]) -> frozenset[Prog]:
        if unit not in node.effects.all_writes:
            return destroyers
        is_result = node.is_raw or (node.ends_prog and _names(node, unit))
        return frozenset() if is_result else frozenset([node.prog])

    before = subject.graph.forward(frozenset["Prog"](), step, frozenset.union)
    for node in subject.graph.nodes:
        if unit in node.effects.all_reads and _names(node, unit):
            for prog in before[node] - {node.prog}:
                line = node.prog.origin.outermost().line
                yield prog, "temporary-destroyed", f"this {prog.mnemonic} overwrites {unit}, which line {line} reads"
