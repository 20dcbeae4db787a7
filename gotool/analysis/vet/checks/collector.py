"""Checks of what the garbage collector relies on: stack maps, write barriers and escape analysis.

A break of these rules crashes rarely, and far from its cause, so tests seldom show it.
"""

from __future__ import annotations

from gotool.analysis.codes import static
from gotool.analysis.vet.moves import ARGUMENTS_MAP, LOCALS_MAP, moves_stack, stack_map
from gotool.analysis.vet.signature import pointee

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.findings import Finding
    from gotool.analysis.vet.package import AsmFunction


def stack_maps(function: AsmFunction) -> Iterator[Finding]:
    """The runtime dies with "missing stackmap" if it meets a frame or arguments that no map describes."""
    if function.is_system:
        return
    symbol = function.symbol
    call = next((each for each in function.calls if not each.is_tail_call and moves_stack(function, each)), None)
    if call and symbol.frame_size > 0 and not stack_map(function, LOCALS_MAP):
        callee = function.build.spelling(call.callee) if call.callee else "a function value"
        text = f"{function.name} has {symbol.frame_size} bytes of locals and calls {callee}, with no NO_LOCAL_POINTERS"
        yield function.finding(call.prog, static.NO_STACK_MAP, text)
    may_be_declared = function.build.go.declares(symbol.ref) or (function.go_name and not function.build.go.has_files)
    is_scanned = (call or function.has_stack_check) and symbol.args_size > 0
    if is_scanned and not may_be_declared and not stack_map(function, ARGUMENTS_MAP):
        text = f"{function.name} has {symbol.args_size} bytes of arguments, and no Go declaration to map them"
        yield function.finding(symbol.text, static.NO_STACK_MAP, text, call.prog if call else None)


def pointer_uses(function: AsmFunction) -> Iterator[Finding]:
    if function.is_system or not _may_matter(function):
        return
    from gotool.analysis.vet.checks.pointer_rules import check_pointers

    yield from check_pointers(function)


def _may_matter(function: AsmFunction) -> bool:
    """Whether a function could break these rules. Most take only buffers of numbers and call nothing, and cannot."""
    if any(function.with_callees(_uses_pointer_variables)):
        return True
    if any(moves_stack(function, each) for each in function.calls):
        return True
    if function.area and any(each.layout.has_pointers for each in function.area.results):
        return True
    arguments = function.area.arguments if function.area else []
    targets = [pointee(word) for whole in arguments for word in whole.walk(most_elements=1) if word.is_pointer]
    has_data = bool(targets) and any(function.with_callees(_writes_variables))
    return has_data or any(not each or each.has_pointers for each in targets)


def _uses_pointer_variables(function: AsmFunction) -> Iterator[bool]:
    for relocation in function.symbol.relocations:
        variable = relocation.symbol and function.build.go.variable(relocation.symbol)
        yield bool(variable and variable.layout.has_pointers)


def _writes_variables(function: AsmFunction) -> Iterator[bool]:
    """Whether it refers to data of the assembly's own that can be written."""
    writable = function.build.writable_data
    return (relocation.symbol.name in writable for relocation in function.symbol.relocations if relocation.symbol)
