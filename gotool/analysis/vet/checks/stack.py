"""Checks that a function keeps to its own part of the stack, and leaves SP as Go expects."""

from __future__ import annotations

from gotool.analysis.codes import static, undecided
from gotool.analysis.vet.dataflow.values import STACK, Values
from gotool.analysis.vet.dataflow.walks import addresses_on_walks
from gotool.analysis.vet.signature import operand_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.codes import Code
    from gotool.analysis.findings import Finding
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.package import AsmFunction
    from gotool.isa.instruction import Access

_WORD = 8
_MOST_CALLS = 2000  # In one function, this many calls of helpers with different pointers are followed.


def stack_accesses(function: AsmFunction) -> Iterator[Finding]:
    if function.build.is_runtime:
        return
    values = function.fact(Values)
    accesses = [(node, values.address(node)) for node in function.graph.nodes if node.effects.access]
    blamed = set()
    for node, address in (*accesses, *addresses_on_walks(function)):
        if not address or address[0] != STACK or node.prog.inserted or node in blamed:
            continue
        problems = [_trespass(function, node, start) for start in _starts(node, address[1])]
        if problems[0] and all(problems):
            blamed.add(node)
            yield function.finding(node.prog, *problems[0])


def stores_by_helpers(function: AsmFunction) -> Iterator[Finding]:
    """A helper may store into its caller's frame, through SP or a pointer, but only where the caller itself may."""
    values = function.fact(Values)
    followed: set[object] = set()
    for call in function.graph.nodes:
        helper, bottom = function.helper_called(call), values.stack_offset(call)
        if not helper or bottom is None or not helper.may_store:
            continue
        pointers = {unit: at for unit, at in values.before[call].items() if at[0] == STACK}
        if (key := (helper, *pointers.items())) in followed:
            continue
        if len(followed) == _MOST_CALLS:
            yield function.finding(
                call.prog, undecided.NOT_CHECKED, "the stores of helpers are not followed from here on"
            )
            return
        followed.add(key)
        inner = helper.fact(Values)
        for node, state in inner.entered_with(pointers).items():
            kind, start = inner.address(node, state) or ("", 0)
            access = node.effects.access
            if kind != STACK or start < bottom or not access or not access.stores or access.align > _WORD:
                continue
            if found := _outside_own_bytes(function, access, start):
                yield function.finding(
                    node.prog, found[0], f"{found[1]}, when {function.name} is the caller", call.prog
                )


def _starts(node: Node, address: int) -> list[int]:
    """Where an access may start. How SP is aligned beyond 8 bytes is not known, so rounding has several outcomes."""
    assert node.effects.access
    alignment = node.effects.access.align
    return [address - address % min(alignment, _WORD) - lower for lower in range(0, alignment, _WORD)]


def outgoing_arguments(function: AsmFunction) -> Iterator[Finding]:
    """A callee's arguments and results lie at the bottom of its caller's locals, or for a jump, in place of its own."""
    symbol, values, header = function.symbol, function.fact(Values), function.build.abi.frame_header
    for node in function.graph.nodes:
        area, offset = function.area_of_callee(node), values.stack_offset(node)
        if not area or offset is None:
            continue
        if node.is_tail_call:
            room, owner = function.argument_bytes, "this function's own take"
        else:
            room, owner = max(symbol.locals_end - symbol.stack_size - offset - header, 0), "the frame has"
        if room is not None and area.size > room:
            problem = f"has {area.size} bytes of arguments and results, and {owner} {room}"
            yield function.finding(node.prog, static.OUTSIDE_FRAME, f"{function.build.spelling(node.callee)} {problem}")


def _trespass(function: AsmFunction, node: Node, start: int) -> tuple[Code, str] | None:
    """The code and message for an access at an offset from SP on entry, if it is wrong."""
    access, bottom = node.effects.access, function.fact(Values).stack_offset(node)
    assert access
    header = function.build.abi.frame_header
    if access.stores and (slot := _saved_slot(function, access, start)):
        return slot
    if bottom is not None and start < bottom and not _is_red_zone(function, node, start):
        return static.OUTSIDE_FRAME, f"{_described(access)} is {bottom - start} bytes below the stack pointer"
    is_named_load = not access.stores and any(operand.space == "FP" for operand in node.prog.operands)
    if not is_named_load and (problem := _outside_own_bytes(function, access, start)):
        return problem  # A named load has its offset checked against the declaration instead.
    if function.area and (part := function.area.at(start - header)) and _is_from_stack_pointer(function, node):
        return static.ARGUMENT_NAME, f"use of {access.operand} should be {operand_of(part)}"
    return None


def _described(access: Access) -> str:
    return f"{'store' if access.stores else 'load'} of {access.size} bytes"


def _saved_slot(function: AsmFunction, store: Access, start: int) -> tuple[Code, str] | None:
    symbol = function.symbol
    slots = {at - symbol.stack_size: content for at, content in symbol.saved_slots.items()}
    if not function.is_helper:
        slots = function.backend.callers_slots | slots
    for at, content in slots.items():
        if at - max(store.size, 1) < start < at + _WORD:
            return static.SAVED_SLOT, f"{_described(store)} overwrites {content}"
    return None


def _outside_own_bytes(function: AsmFunction, access: Access, start: int) -> tuple[Code, str] | None:
    """A function may store to its locals and its arguments, and load from anything up to the arguments' end."""
    symbol, header, what = function.symbol, function.build.abi.frame_header, _described(access)
    end, bottom = start + max(access.size, 1), -symbol.stack_size
    if access.stores:
        if slot := _saved_slot(function, access, start):
            return slot
        if symbol.stack_size and bottom <= start < bottom + header:
            return static.OUTSIDE_FRAME, f"{what} is below the {symbol.frame_size} bytes of locals"
        is_callers = function.is_helper and start >= 0
        if start < header and end > bottom + symbol.locals_end and not is_callers:
            return static.OUTSIDE_FRAME, f"{what} goes past the {symbol.frame_size} bytes of locals"
    limit = function.argument_bytes
    if limit is not None and end > header + limit:
        return (
            static.OUTSIDE_FRAME,
            f"{what} ends {end - header - limit} bytes past the arguments, in the caller's frame",
        )
    return None


def _is_red_zone(function: AsmFunction, node: Node, start: int) -> bool:
    """Whether an access below SP is harmless: a push, or a look at the frame pointer that is saved there."""
    access, values = node.effects.access, function.fact(Values)
    assert access
    if access.update and access.operand.reg is function.backend.stack_pointer:
        return True
    return not access.stores and start - (values.stack_offset(node) or 0) in function.backend.callers_slots


def _is_from_stack_pointer(function: AsmFunction, node: Node) -> bool:
    places = (operand for operand in node.prog.operands if not operand.index)
    return any(place.space == "SP" or place.reg is function.backend.stack_pointer for place in places)


def stack_pointer(function: AsmFunction) -> Iterator[Finding]:
    values, symbol = function.fact(Values), function.symbol
    writers = [n for n in function.graph.nodes if values.stack_pointer in n.effects.all_writes and not n.prog.inserted]
    for node in writers:
        is_push = bool(node.effects.access and node.effects.access.update) and not function.build.is_runtime
        if node.is_raw or (is_push and not function.backend.records_pushes):
            yield function.finding(
                node.prog, static.STACK_POINTER, f"SP is changed behind the assembler's back, by {node.instruction}"
            )
    if function.build.is_runtime:
        return
    for node in function.graph.nodes:
        if node.returns or node.is_tail_call:
            yield from _unbalanced(function, node)
        elif writers and (offset := values.stack_offset(node)) is not None:
            yield from _displaced(function, node, offset + symbol.stack_size)


def _unbalanced(function: AsmFunction, exit: Node) -> Iterator[Finding]:
    values = function.fact(Values)
    offset, culprit = values.stack_offset(exit), values.culprit(exit, values.stack_pointer)
    if offset and not culprit:
        cure = f"RET {function.build.spelling(exit.callee)}(SB) would remove it"
        yield function.finding(
            exit.prog, static.STACK_POINTER, f"this jump leaves the frame of {-offset} bytes on the stack; {cure}"
        )
    elif offset and culprit:
        yield function.finding(
            exit.prog, static.STACK_POINTER, f"SP is {offset:+} bytes from where the caller had it", culprit
        )
    elif offset is None and culprit and not function.is_helper:
        yield function.finding(
            exit.prog, static.STACK_POINTER, "SP is not put back where the caller had it, on some path", culprit
        )


def _displaced(function: AsmFunction, node: Node, moved: int) -> Iterator[Finding]:
    backend, access = function.backend, node.effects.access
    if moved and (named := next((each for each in node.prog.operands if each.space in ("FP", "SP")), None)):
        yield function.finding(
            node.prog, static.STACK_POINTER, f"SP has moved by {moved:+} bytes, which Go does not allow for in {named}"
        )
    elif moved % backend.stack_alignment and access and access.operand.reg is backend.stack_pointer:
        problem = f"SP is not a multiple of {backend.stack_alignment}, so hardware refuses this access"
        yield function.finding(node.prog, static.STACK_POINTER, problem)
