"""Checks that a function keeps to its own part of the stack, and leaves SP as Go expects."""

from __future__ import annotations

from gotool.analysis.vet.values import STACK, Values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.subject import Problem, Subject

_WORD = 8


def stack_accesses(subject: Subject) -> Iterator[Problem]:
    if subject.build.is_runtime:
        return
    values = subject.fact(Values)
    for node in subject.graph.nodes:
        kind, offset = values.address(node) or ("", 0)
        if kind == STACK and not node.prog.inserted and (problem := _trespass(subject, node, offset)):
            yield node.prog, *problem


def _trespass(subject: Subject, node: Node, start: int) -> tuple[str, str] | None:
    function, access, values = subject.function, node.effects.access, subject.fact(Values)
    assert access
    end, header = start + max(access.size, 1), subject.build.target.frame_header
    what = f"{'store' if access.stores else 'load'} of {access.size} bytes"
    if access.stores:
        slots = {at - function.stack_size: content for at, content in function.saved_slots.items()}
        if not subject.has_private_convention:
            slots = subject.backend.callers_slots | slots
        for at, content in slots.items():
            if start < at + _WORD and at < end:
                return "saved-slot", f"{what} overwrites {content}"
        kind, bottom = values.step(node, values.before[node]).get(values.stack_pointer, ("", 0))
        if kind == STACK and start < min(bottom, values.stack_offset(node) or 0):
            return "outside-frame", f"{what} is {bottom - start} bytes below the stack pointer"
        locals_start, locals_end = header - function.stack_size, function.locals_end - function.stack_size
        if function.stack_size and -function.stack_size <= start < locals_start:
            return "outside-frame", f"{what} is below the {function.frame_size} bytes of locals"
        if start < header and end > locals_end and not (subject.has_private_convention and start >= 0):
            return "outside-frame", f"{what} goes past the {function.frame_size} bytes of locals"
    limit = subject.argument_bytes
    if limit is not None and end > header + limit and not _names_an_argument(node):
        return "outside-frame", f"{what} ends {end - header - limit} bytes past the arguments, in the caller's frame"
    if subject.area and (part := subject.area.scalar_at(start - header)) and _is_from_stack_pointer(subject, node):
        return "argument-name", f"use of {access.operand} should be {part}"
    return None


def _names_an_argument(node: Node) -> bool:
    return any(operand.space == "FP" for operand in node.prog.operands) and not (
        node.effects.access and node.effects.access.stores
    )


def _is_from_stack_pointer(subject: Subject, node: Node) -> bool:
    places = (operand for operand in node.prog.operands if not operand.index)
    return any(place.space == "SP" or place.reg is subject.backend.stack_pointer for place in places)


def stack_pointer(subject: Subject) -> Iterator[Problem]:
    values, function = subject.fact(Values), subject.function
    writers = [n for n in subject.graph.nodes if values.stack_pointer in n.effects.all_writes and not n.prog.inserted]
    for node in writers:
        if node.is_raw:
            yield node.prog, "stack-pointer", f"SP is changed behind the assembler's back, by {node.instruction}"
    if not writers or subject.build.is_runtime:
        return
    alignment = subject.backend.stack_alignment
    for node in subject.graph.nodes:
        offset, access = values.stack_offset(node), node.effects.access
        if offset is None:
            continue
        moved = offset + function.stack_size
        if (node.returns or node.is_tail_call) and offset:
            yield node.prog, "stack-pointer", f"SP is {offset:+} bytes from where the caller had it"
        elif moved and (named := next((each for each in node.prog.operands if each.space in ("FP", "SP")), None)):
            yield node.prog, "stack-pointer", f"SP has moved by {moved:+} bytes, which Go does not allow for in {named}"
        elif offset % alignment and access and access.operand.reg is subject.backend.stack_pointer:
            yield node.prog, "stack-pointer", f"SP is not a multiple of {alignment}, so hardware refuses this access"
