"""Checks of assembly against its Go declarations: what `go vet` calls asmdecl, here also inside macros."""

from __future__ import annotations

import re

from gotool.analysis.codes import static
from gotool.analysis.findings import finding_at
from gotool.obj.addr import MEMORY
from gotool.obj.symbol import ARGS_SIZE_UNKNOWN, NOSPLIT, WRAPPER
from gotool.packages.locations import ASSEMBLY
from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.signature import ArgumentArea, Part
    from gotool.analysis.vet.subject import Build, Problem, Subject
    from gotool.obj.addr import Addr
    from gotool.source import Diagnostic


def missing_bodies(build: Build) -> Iterator[Diagnostic]:
    source = build.package.source
    if ASSEMBLY in source.location.named or (source.module and source.module.in_goroot) or not build.subjects:
        return  # the body may be in a file that was not named, or pushed in by the linker, which an empty file allows
    declarations = build.package.declarations
    defined = {subject.go_name for subject in build.subjects}
    for file, declared in declarations.functions():
        name = declared.name.name
        if declared.body or declared.recv or name in defined or name == "_":
            continue
        if not re.search(rf"^//go:linkname {name}\b", file.source.text, re.MULTILINE):
            message = f"{name} has no body, and no assembly for {build.backend.arch} defines it"
            yield finding_at(declarations.fileset.position(declared.name.pos), static.NO_BODY, message, function=name)


def declaration(subject: Subject) -> Iterator[Problem]:
    build, name, text = subject.build, subject.go_name, subject.function.text
    if not name or not build.package.source.go_files or build.is_runtime:
        return
    if name in build.with_go_bodies:
        yield text, "no-declaration", f"{name} also has a body in Go, for {build.backend.arch}"
    elif not subject.convention and subject not in build.referenced:
        yield text, "no-declaration", f"function {name} missing Go declaration"


def argument_size(subject: Subject) -> Iterator[Problem]:
    function, area = subject.function, subject.area
    if not area or function.ref.abi != "ABI0" or function.flags & WRAPPER:
        return
    given = 0 if function.args_size == ARGS_SIZE_UNKNOWN else function.args_size
    if given != area.size and (given or not function.flags & NOSPLIT):
        yield (
            function.text,
            "argument-size",
            f"wrong argument size {given}; expected ${function.frame_size}-{area.size}",
        )


def argument_operands(subject: Subject) -> Iterator[Problem]:
    area = subject.area
    if not area or subject.function.ref.abi != "ABI0" or (subject.has_private_convention and not area.parts):
        return
    accesses = {node.prog: node for node in subject.graph.nodes if node.effects.access}
    for prog in subject.function.text:
        for operand in prog.written[1] if prog.written else ():
            if operand.space == "FP" and (problem := _check_operand(area, operand, accesses.get(prog))):
                yield prog, *problem


def _check_operand(area: ArgumentArea, operand: Addr, node: Node | None) -> tuple[str, str] | None:
    name = str(operand.symbol)
    namesakes, there = area.named(name), area.scalar_at(operand.offset)
    if operand.kind != MEMORY and (name == "argframe" or operand.offset < 0):
        return None  # the usual ways to point at the whole area, and at the caller's frame
    if not namesakes:
        return "argument-name", f"unknown variable {name}" + (f"; offset {operand.offset} is {there}" if there else "")
    part = next((each for each in namesakes if each.offset == operand.offset), None)
    if not part:
        what = f"offset {operand.offset} is {there.name if there else 'in no argument'}"
        return "argument-offset", f"invalid offset {operand}; expected {namesakes[0]} ({what})"
    if node and operand.kind == MEMORY and not _fits(area, part, node):
        assert node.effects.access
        moves = f"{node.prog.mnemonic} moves {node.effects.access.size} bytes"
        return "argument-width", f"invalid access of {operand}: {part.type} has size {part.size}, and {moves}"
    return None


def _fits(area: ArgumentArea, part: Part, node: Node) -> bool:
    """One register takes one scalar. Several registers, or a vector, may take several whole ones."""
    assert node.effects.access
    size, scalars = node.effects.access.size, part.scalars()
    if not size or size == part.size or (scalars and size == scalars[0].size):
        return True
    if isinstance(part.type.underlying, model.Array) and size < part.size:
        return True
    several = size > 8 or any(operand.items for operand in node.instruction.operands)
    last = area.scalar_at(part.offset + size - 1)
    return several and last is not None and last.end == part.offset + size
