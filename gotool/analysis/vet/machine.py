"""Checks of the machine code itself: what it really is, and what it needs of a CPU."""

from __future__ import annotations

from gotool.asm.package import is_runtime_package, selector_uses
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.subject import Problem, Subject


def misassembled(subject: Subject) -> Iterator[Problem]:
    for prog in subject.function.text:
        if prog.code.surprise:
            yield prog, "misassembled", prog.code.surprise


def abi_selectors(subject: Subject) -> Iterator[Problem]:
    if not is_runtime_package(subject.build.package.path):
        for prog, message in selector_uses(subject.function):
            yield prog, "abi-selector", message


def unknown_instructions(subject: Subject) -> Iterator[Problem]:
    for prog, word in subject.graph.undecoded.items():
        if word:  # a zero word is illegal on purpose
            yield prog, "unknown-instruction", f"{word:#010x} is not an instruction that gotool knows"


def missing_return(subject: Subject) -> Iterator[Problem]:
    for node in subject.graph.nodes:
        if node.falls_out and node.effects.flow not in (Flow.CALL, Flow.SYSCALL) and not subject.build.is_runtime:
            yield node.prog, "no-return", "execution can run past the end of the function from here"


def features(subject: Subject) -> dict[str, Node]:
    """Each CPU feature that the function uses, with its first use."""
    return {node.instruction.row.cpu: node for node in reversed(subject.graph.nodes) if node.instruction.row.cpu}


def minimum_cpu(subject: Subject) -> str:
    """The oldest CPU that runs the function and the assembly that it calls."""
    needed = {feature for each in subject.with_callees if each for feature in features(each)}
    return subject.backend.minimum_cpu(needed)


def too_new(subject: Subject) -> Iterator[Problem]:
    if cpu := subject.build.cpu:
        for feature, node in features(subject).items():
            if feature not in subject.backend.cpus[cpu]:
                name = node.instruction.row.name if node.is_raw else node.prog.mnemonic
                yield node.prog, "minimum-cpu", f"{name} needs {feature}, which {cpu} lacks"
