"""Checks of the machine code itself: what it really is, and what it needs of a CPU."""

from __future__ import annotations

from functools import partial

from gotool.analysis.codes import Level, static, undecided
from gotool.analysis.vet.dataflow.readers import all_readers
from gotool.analysis.vet.dataflow.values import NUMBER, Values
from gotool.asm.package import is_runtime_package, selector_uses
from gotool.checker.config import minor_version
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.findings import Finding
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.package import AsmFunction
    from gotool.obj.prog import Prog

_NIL_PAGE = range(4096)  # Go never maps these addresses.


def misassembled(function: AsmFunction) -> Iterator[Finding]:
    for prog in function.symbol.text:
        if prog.code.surprise and not _is_mended(function, prog.code.mended_in):
            level = Level.WARNING if _is_harmless(function, prog) else None
            yield function.finding(prog, static.MISASSEMBLED, prog.code.surprise, level=level)


def _is_mended(function: AsmFunction, release: str) -> bool:
    """Whether the module needs at least the release of Go that assembles a line as it is written."""
    module = function.build.package.source.module
    return bool(release and module and (minor_version(module.go_version) or 0) >= (minor_version(f"go{release}") or 0))


def _is_harmless(function: AsmFunction, prog: Prog) -> bool:
    """Whether no reader of the line's result looks at the bits that Go got wrong."""
    source = function.graph.node_at(prog.pc)
    if not source or not source.ends_prog:
        return False
    is_harmless = partial(function.build.idioms.is_harmless_truncation, source.instruction)
    return all_readers(function, source, lambda reader: is_harmless(reader.instruction))


def abi_selectors(function: AsmFunction) -> Iterator[Finding]:
    if not is_runtime_package(function.build.package.path):
        for prog, message in selector_uses(function.symbol):
            yield function.finding(prog, static.ABI_SELECTOR, message)


def unknown_instructions(function: AsmFunction) -> Iterator[Finding]:
    for prog, word in function.graph.undecoded.items():
        if word:  # A zero word is illegal on purpose.
            yield function.finding(
                prog, static.UNKNOWN_INSTRUCTION, f"{word:#010x} is not an instruction that gotool knows"
            )


def computed_jumps(function: AsmFunction) -> Iterator[Finding]:
    """Code that only a computed jump leads to is not in the graph, so no check has seen it."""
    graph = function.graph
    jump = next(
        (n for n in graph.nodes if n.effects.flow is Flow.JUMP and not n.callee and n.effects.displacement is None),
        None,
    )
    if not jump or function.build.is_runtime:
        return
    written = (prog for prog in function.symbol.text if prog.size and not prog.inserted and not prog.code.is_data)
    if unseen := next((prog for prog in written if prog.mnemonic != "RET" and not graph.node_at(prog.pc)), None):
        text = "this jump's targets are not known, so the code that only it leads to is not checked"
        yield function.finding(jump.prog, undecided.NOT_CHECKED, text, unseen)


def missing_return(function: AsmFunction) -> Iterator[Finding]:
    for node in function.graph.nodes:
        if node.falls_out and not (function.build.is_runtime or _may_be_last(function, node)):
            yield function.finding(
                node.prog, static.NO_RETURN, "execution can run past the end of the function from here"
            )


def _may_be_last(function: AsmFunction, node: Node) -> bool:
    """Whether it is a call, which need not come back, or an access through nil, as a stub makes in order to crash."""
    access = node.effects.access
    if not (access and access.size):
        return node.effects.flow in (Flow.CALL, Flow.SYSCALL)
    kind, address = function.fact(Values).address(node) or ("", 0)
    return kind == NUMBER and address in _NIL_PAGE


def features(function: AsmFunction) -> dict[str, Node]:
    """Each CPU feature that the function uses, with its first use."""
    return {node.instruction.row.cpu: node for node in reversed(function.graph.nodes) if node.instruction.row.cpu}


def minimum_cpu(function: AsmFunction) -> str:
    """The oldest CPU that runs the function and the assembly that it calls."""
    return function.backend.minimum_cpu(set(function.with_callees(features)))


def too_new(function: AsmFunction) -> Iterator[Finding]:
    if cpu := function.build.cpu:
        for feature, node in features(function).items():
            if feature not in function.backend.cpus[cpu]:
                name = node.instruction.row.name if node.is_raw else node.prog.mnemonic
                yield function.finding(node.prog, static.MINIMUM_CPU, f"{name} needs {feature}, which {cpu} lacks")
