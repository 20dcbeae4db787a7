"""The instructions that read one instruction's result, and how much of it they read."""

from __future__ import annotations

from gotool.isa.instruction import Flow
from gotool.obj.addr import CONSTANT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.package import AsmFunction
    from gotool.obj.addr import Register


def all_readers(function: AsmFunction, source: Node, holds: Callable[[Node], bool]) -> bool:
    """Whether a node's result has readers, and something holds of each. It must not go to code that is not seen."""
    written, reached = source.effects.writes, list(_reached_by(source))
    readers = [node for node in reached if written & (node.effects.all_reads | node.effects.merges)]
    return bool(readers) and all(map(holds, readers)) and not any(_leaves(function, node) for node in reached)


def bytes_read(function: AsmFunction, reader: Node, register: Register) -> int:
    """How many of the low bytes of an integer register can make a difference to an instruction."""
    from gotool.arch.disassembler import disassembler

    backend, effects, idioms = function.backend, reader.effects, function.build.idioms
    if effects.merges.union(effects.access.operand.units() if effects.access else ()).intersection(register.units):
        return 8
    if effects.access and not effects.access.loads and len(effects.sources) == 1:
        return effects.access.size
    masks = [each.offset for each in effects.sources if each.kind == CONSTANT and each.offset > 0]
    if masks and reader.instruction.row.name in idioms.ands:
        return -(-masks[0].bit_length() // 8)
    text = disassembler(backend).text(bytes(function.symbol.data[reader.pc : reader.pc + 4]))
    return idioms.bytes_read(text, register.number)


def _reached_by(source: Node) -> Iterator[Node]:
    """The nodes before which a node's result may still be in its register."""
    reached: set[Node] = set()
    pending = list(source.successors) if source.effects.writes else []
    while pending:
        if (node := pending.pop()) not in reached:
            reached.add(node)
            yield node
            if not source.effects.writes <= node.effects.writes - node.effects.merges:
                pending += node.successors


def _leaves(function: AsmFunction, node: Node) -> bool:
    """Whether a node hands the registers to other assembly, or to the kernel."""
    is_return = node.returns and function.is_helper
    return bool(function.helper_called(node)) or is_return or node.effects.flow is Flow.SYSCALL
