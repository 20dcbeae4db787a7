"""Checks that a function keeps to its own part of the stack, and leaves SP as Go expects."""

from __future__ import annotations

from gotool.analysis.vet.values import STACK, Values
from gotool.analysis.vet.walks import addresses_on_walks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.subject import Problem, Subject
    from gotool.isa.instruction import Access

_WORD = 8
_MOST_CALLS = 200  # of helpers with different pointers, that are followed in one function


def stack_accesses(subject: Subject) -> Iterator[Problem]:
    if subject.build.is_runtime:
        return
    values = subject.fact(Values)
    accesses = [(node, values.address(node)) for node in subject.graph.nodes if node.effects.access]
    blamed = set()
    for node, address in (*accesses, *addresses_on_walks(subject)):
        if not address or address[0] != STACK or node.prog.inserted or node in blamed:
            continue
        problems = [_trespass(subject, node, start) for start in _starts(node, address[1])]
        if problems[0] and all(problems):
            blamed.add(node)
            yield node.prog, *problems[0]


def stores_by_helpers(subject: Subject) -> Iterator[Problem]:
    """A helper may store into its caller's frame, through SP or a pointer, but only where the caller itself may."""
    values = subject.fact(Values)
    followed: set[object] = set()
    for call in subject.graph.nodes:
        helper, bottom = subject.helper_called(call), values.stack_offset(call)
        if not helper or bottom is None or not helper.may_store:
            continue
        pointers = {unit: at for unit, at in values.before[call].items() if at[0] == STACK}
        if (key := (helper, *pointers.items())) in followed or len(followed) > _MOST_CALLS:
            continue
        followed.add(key)
        inner = helper.fact(Values)
        for node, state in inner.entered_with(pointers).items():
            kind, start = inner.address(node, state) or ("", 0)
            access = node.effects.access
            if kind != STACK or start < bottom or not access or not access.stores or access.align > _WORD:
                continue
            if found := _outside_own_bytes(subject, access, start):
                yield node.prog, found[0], f"{found[1]}, when {subject.function.name} is the caller", call.prog


def _starts(node: Node, address: int) -> list[int]:
    """Where an access may start. How SP is aligned beyond 8 bytes is not known, so rounding has several outcomes."""
    assert node.effects.access
    alignment = node.effects.access.align
    return [address - address % min(alignment, _WORD) - lower for lower in range(0, alignment, _WORD)]


def outgoing_arguments(subject: Subject) -> Iterator[Problem]:
    """A callee's arguments and results lie at the bottom of its caller's locals, or for a jump, in place of its own."""
    function, values, header = subject.function, subject.fact(Values), subject.build.target.frame_header
    for node in subject.graph.nodes:
        area, offset = subject.area_of_callee(node), values.stack_offset(node)
        if not area or offset is None:
            continue
        if node.is_tail_call:
            room, owner = subject.argument_bytes, "this function's own take"
        else:
            room, owner = max(function.locals_end - function.stack_size - offset - header, 0), "the frame has"
        if room is not None and area.size > room:
            problem = f"has {area.size} bytes of arguments and results, and {owner} {room}"
            yield node.prog, "outside-frame", f"{subject.callee_name(node)} {problem}"


def _trespass(subject: Subject, node: Node, start: int) -> tuple[str, str] | None:
    """The code and message for an access at an offset from SP on entry, if it is wrong."""
    access, bottom = node.effects.access, subject.fact(Values).stack_offset(node)
    assert access
    header = subject.build.target.frame_header
    if access.stores and (slot := _saved_slot(subject, access, start)):
        return slot
    if bottom is not None and start < bottom and not _is_red_zone(subject, node, start):
        return "outside-frame", f"{_described(access)} is {bottom - start} bytes below the stack pointer"
    is_named_load = not access.stores and any(operand.space == "FP" for operand in node.prog.operands)
    if not is_named_load and (problem := _outside_own_bytes(subject, access, start)):
        return problem  # a named load has its offset checked against the declaration instead
    if subject.area and (part := subject.area.scalar_at(start - header)) and _is_from_stack_pointer(subject, node):
        return "argument-name", f"use of {access.operand} should be {part}"
    return None


def _described(access: Access) -> str:
    return f"{'store' if access.stores else 'load'} of {access.size} bytes"


def _saved_slot(subject: Subject, store: Access, start: int) -> tuple[str, str] | None:
    function = subject.function
    slots = {at - function.stack_size: content for at, content in function.saved_slots.items()}
    if not subject.has_private_convention:
        slots = subject.backend.callers_slots | slots
    for at, content in slots.items():
        if at - max(store.size, 1) < start < at + _WORD:
            return "saved-slot", f"{_described(store)} overwrites {content}"
    return None


def _outside_own_bytes(subject: Subject, access: Access, start: int) -> tuple[str, str] | None:
    """A function may store to its locals and its arguments, and load from anything up to the arguments' end."""
    function, header, what = subject.function, subject.build.target.frame_header, _described(access)
    end, bottom = start + max(access.size, 1), -function.stack_size
    if access.stores:
        if slot := _saved_slot(subject, access, start):
            return slot
        if function.stack_size and bottom <= start < bottom + header:
            return "outside-frame", f"{what} is below the {function.frame_size} bytes of locals"
        is_callers = subject.has_private_convention and start >= 0
        if start < header and end > bottom + function.locals_end and not is_callers:
            return "outside-frame", f"{what} goes past the {function.frame_size} bytes of locals"
    limit = subject.argument_bytes
    if limit is not None and end > header + limit:
        return "outside-frame", f"{what} ends {end - header - limit} bytes past the arguments, in the caller's frame"
    return None


def _is_red_zone(subject: Subject, node: Node, start: int) -> bool:
    """Whether an access below SP is harmless: a push, or a look at the frame pointer that is saved there."""
    access, values = node.effects.access, subject.fact(Values)
    assert access
    if access.update and access.operand.reg is subject.backend.stack_pointer:
        return True
    return not access.stores and start - (values.stack_offset(node) or 0) in subject.backend.callers_slots


def _is_from_stack_pointer(subject: Subject, node: Node) -> bool:
    places = (operand for operand in node.prog.operands if not operand.index)
    return any(place.space == "SP" or place.reg is subject.backend.stack_pointer for place in places)


def stack_pointer(subject: Subject) -> Iterator[Problem]:
    values, function = subject.fact(Values), subject.function
    writers = [n for n in subject.graph.nodes if values.stack_pointer in n.effects.all_writes and not n.prog.inserted]
    for node in writers:
        is_push = bool(node.effects.access and node.effects.access.update) and not subject.build.is_runtime
        if node.is_raw or (is_push and not subject.backend.records_pushes):
            yield node.prog, "stack-pointer", f"SP is changed behind the assembler's back, by {node.instruction}"
    if subject.build.is_runtime:
        return
    for node in subject.graph.nodes:
        if node.returns or node.is_tail_call:
            yield from _unbalanced(subject, node)
        elif writers and (offset := values.stack_offset(node)) is not None:
            yield from _displaced(subject, node, offset + function.stack_size)


def _unbalanced(subject: Subject, exit: Node) -> Iterator[Problem]:
    values = subject.fact(Values)
    offset, culprit = values.stack_offset(exit), values.culprit(exit, values.stack_pointer)
    if offset and not culprit:
        cure = f"RET {subject.callee_name(exit)}(SB) would remove it"
        yield exit.prog, "stack-pointer", f"this jump leaves the frame of {-offset} bytes on the stack; {cure}"
    elif offset and culprit:
        yield exit.prog, "stack-pointer", f"SP is {offset:+} bytes from where the caller had it", culprit
    elif offset is None and culprit and not subject.has_private_convention:
        yield exit.prog, "stack-pointer", "SP is not put back where the caller had it, on some path", culprit


def _displaced(subject: Subject, node: Node, moved: int) -> Iterator[Problem]:
    backend, access = subject.backend, node.effects.access
    if moved and (named := next((each for each in node.prog.operands if each.space in ("FP", "SP")), None)):
        yield node.prog, "stack-pointer", f"SP has moved by {moved:+} bytes, which Go does not allow for in {named}"
    elif moved % backend.stack_alignment and access and access.operand.reg is backend.stack_pointer:
        problem = f"SP is not a multiple of {backend.stack_alignment}, so hardware refuses this access"
        yield node.prog, "stack-pointer", problem
