"""Checks of assembly against its Go declarations: what `go vet` calls asmdecl, here also inside macros."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.analysis.codes import Level, static, undecided
from gotool.analysis.vet.dataflow.readers import all_readers, bytes_read
from gotool.analysis.vet.signature import operand_of
from gotool.checker.codes import Code
from gotool.obj.addr import ADDRESS, MEMORY
from gotool.obj.symbol import ARGS_SIZE_UNKNOWN, NOSPLIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.abi.layout import Part
    from gotool.analysis.findings import Finding
    from gotool.analysis.vet.package import AsmFunction
    from gotool.analysis.vet.signature import ArgumentArea
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Prog
    from gotool.source import Diagnostic

_WORD = 8
_AGGREGATES = (Kind.STRUCT, Kind.ARRAY, Kind.COMPLEX)


def broken_declarations(function: AsmFunction) -> Iterator[Diagnostic]:
    """A declaration that needs a module that is not at hand may well be right, so that is no error."""
    go = function.build.go
    for ref in dict.fromkeys([function.symbol.ref, *(call.callee for call in function.calls)]):
        name = go.name(ref) if ref and not go.area(ref) else ""
        for cause in go.broken.get(name, ()):
            if cause.code == Code.BROKEN_IMPORT:
                text = f"the arguments of {name} are not checked: {cause.message}"
                yield function.finding(function.symbol.text, undecided.NOT_CHECKED, text)
            else:
                yield cause


def declaration(function: AsmFunction) -> Iterator[Finding]:
    build, name, text = function.build, function.go_name, function.symbol.text
    if not name or function.area or name in build.go.broken or build.is_runtime or function in build.referenced:
        return
    if build.go.has_files:
        yield function.finding(text, static.NO_DECLARATION, f"function {name} missing Go declaration")
    if any(operand.space == "FP" for prog in text for operand in prog.operands) and not build.go.has_files:
        yield function.finding(
            text, undecided.NOT_CHECKED, f"there are no Go files to check the arguments of {name} by"
        )


def argument_size(function: AsmFunction) -> Iterator[Finding]:
    symbol, area = function.symbol, function.area
    if not area or symbol.ref.abi != "ABI0":
        return
    given = 0 if symbol.args_size == ARGS_SIZE_UNKNOWN else symbol.args_size
    if given != area.size and (given or not symbol.flags & NOSPLIT):
        # The runtime counts in words, so it cannot tell a size from that size rounded up.
        level = Level.WARNING if given == area.convention.size else None
        text = f"wrong argument size {given}; expected ${symbol.frame_size}-{area.size}"
        yield function.finding(symbol.text, static.ARGUMENT_SIZE, text, level=level)


def argument_operands(function: AsmFunction) -> Iterator[Finding]:
    """Every line is checked, whether or not it can be reached."""
    area = function.area
    if not area or function.symbol.ref.abi != "ABI0" or (function.is_helper and area.is_empty):
        return
    for prog in function.symbol.text:
        for operand in prog.written[1] if prog.written else ():
            if operand.space == "FP":
                yield from _named_operand(function, area, prog, operand)
            elif operand.kind == ADDRESS and operand.reg is function.backend.stack_pointer and not operand.index:
                yield from _stack_address(function, area, prog, operand)


def _stack_address(function: AsmFunction, area: ArgumentArea, prog: Prog, operand: Addr) -> Iterator[Finding]:
    """Taking an address does no harm by itself. What goes through it is checked with the other stack accesses."""
    offset = operand.offset - function.symbol.arguments_at
    if part := area.at(offset):
        yield function.finding(prog, static.ARGUMENT_NAME, f"use of {operand} should be ${operand_of(part)}")
    elif offset >= area.size and not function.build.is_runtime:
        yield function.finding(prog, static.OUTSIDE_FRAME, f"{operand} is past the arguments", level=Level.WARNING)


def _named_operand(function: AsmFunction, area: ArgumentArea, prog: Prog, operand: Addr) -> Iterator[Finding]:
    name = str(operand.symbol)
    namesakes, there = area.named(name), area.at(operand.offset)
    if operand.kind != MEMORY and (name == "argframe" or operand.offset < 0):
        return  # These are the usual ways to point at the whole area, and at the caller's frame.
    part = next((each for each in namesakes if each.offset == operand.offset), None)
    if not namesakes:
        yield _unknown_name(function, prog, operand, there)
        part = there if there and there.offset == operand.offset and there.layout.is_scalar else None
    elif not part and there and _is_size_by_whole_name(function, operand, there):
        found = function.finding(prog, static.ARGUMENT_NAME, f"use of {operand} should be {operand_of(there)}")
        found.idiom = name, there.name
        yield found
        part = there
    elif not part:
        what = f"offset {operand.offset} is {there.name if there else 'in no argument'}"
        text = f"invalid offset {operand}; expected {operand_of(namesakes[0])} ({what})"
        yield function.finding(prog, static.ARGUMENT_OFFSET, text)
    if part and operand.kind == MEMORY:
        yield from _width(function, area, prog, operand, part)


def _is_size_by_whole_name(function: AsmFunction, operand: Addr, there: Part) -> bool:
    """Whether an operand means a length or a capacity, though it has the name of the slice or string, as in `p+8(FP)`.

    It may instead be a slip for the pointer, unless the function reads that too, and never spells the size properly.
    """
    whole = there.parent
    if not (whole and whole.kind in (Kind.SLICE, Kind.STRING) and whole.name == str(operand.symbol)):
        return False
    used = function.fact(_named_offsets)
    has_pointer = not used.isdisjoint((name, whole.offset) for name in (whole.name, f"{whole.name}_base"))
    return there.offset == operand.offset and has_pointer and (there.name, there.offset) not in used


def _named_offsets(function: AsmFunction) -> set[tuple[str, int]]:
    operands = (operand for prog in function.symbol.text if prog.written for operand in prog.written[1])
    return {(str(operand.symbol), operand.offset) for operand in operands if operand.space == "FP"}


def _unknown_name(function: AsmFunction, prog: Prog, operand: Addr, there: Part | None) -> Finding:
    """The finding for a name that no argument has. It is only a warning if a value starts at its offset."""
    text = f"unknown variable {operand.symbol}; offset {operand.offset} is "
    if not there and operand.kind == MEMORY:
        return function.finding(prog, static.ARGUMENT_OFFSET, text + "in no argument")
    place = operand_of(there) if there else "in no argument"
    if there and there.offset != operand.offset:
        place = f"inside {place}"
    found = function.finding(prog, static.ARGUMENT_NAME, text + place)
    found.idiom = str(operand.symbol), there and there.name
    return found


def _width(function: AsmFunction, area: ArgumentArea, prog: Prog, operand: Addr, part: Part) -> Iterator[Finding]:
    """Check the size of an access. One register takes one scalar; several, or a vector, may take several whole ones."""
    size, is_several = _moved(function, prog)
    first, last = area.at(part.offset), area.at(part.offset + size - 1)
    if not size or not first or (size == first.size and part.kind not in _AGGREGATES):
        return
    is_whole = last is not None and last.end == part.offset + size
    if (is_several and is_whole) or (size == part.size and (is_several or part.kind is Kind.COMPLEX)):
        return
    text = f"invalid access of {operand}: {part.type} has size {part.size}, and {prog.mnemonic} moves {size} bytes"
    if part.kind in _AGGREGATES and size <= part.size and (is_whole or size == part.size):
        # The bytes are right, and at most the name is misleading.
        text = f"{prog.mnemonic} of {operand}, a whole {part.kind.value}: its first part is {operand_of(first)}"
        level: Level | None = Level.WARNING
    elif is_whole and size > part.size and _lies_in_array(part, size):
        level = Level.WARNING  # as for `MOVD v_8+8(FP)` on a `[16]byte`
    else:
        is_harmless = _spills_into_padding(function, area, prog, part, size) or _is_cut_again(
            function, prog, part, size
        )
        level = Level.WARNING if is_harmless else None
    yield function.finding(prog, static.ARGUMENT_WIDTH, text, level=level)


def _lies_in_array(element: Part, size: int) -> bool:
    array = element.parent
    return bool(array and array.kind is Kind.ARRAY and element.offset + size <= array.end)


def _spills_into_padding(function: AsmFunction, area: ArgumentArea, prog: Prog, part: Part, size: int) -> bool:
    """Whether a store that is too wide gives an integer its right value, and changes nothing else."""
    is_store = prog.operands[-1].space == "FP" and function.backend.byte_order == "little"
    surplus = range(part.end, part.offset + size)
    is_padding = bool(surplus) and surplus.stop <= area.convention.size and not any(map(area.at, surplus))
    return is_store and is_padding and part.kind in (Kind.BOOL, Kind.INT, Kind.UINT)


def _is_cut_again(function: AsmFunction, prog: Prog, part: Part, size: int) -> bool:
    """Whether a load is too wide, but what reads its register only looks at the argument's own bytes."""
    load, register = function.graph.node_at(prog.pc + prog.size - 4), prog.operands[-1].reg
    if not (
        load and register and register.bank == "R" and size > part.size and function.backend.byte_order == "little"
    ):
        return False
    return all_readers(function, load, lambda reader: bytes_read(function, reader, register) <= part.size)


def _moved(function: AsmFunction, prog: Prog) -> tuple[int, bool]:
    """The bytes that a line loads or stores, and whether they go to or from several registers or a vector."""
    backend = function.backend
    for pc in reversed(range(prog.pc, prog.pc + prog.size, 4)):
        node = function.graph.node_at(pc)
        instruction = node.instruction if node else backend.decode(function.symbol.data, pc)
        if instruction and (access := (node.effects if node else backend.effects(instruction)).access):
            return access.size, access.size > _WORD or any(operand.items for operand in instruction.operands)
    return 0, False
