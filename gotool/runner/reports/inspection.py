"""Reading a stopped process in the program's own terms: instructions, the addresses they use, and names for those."""

from __future__ import annotations

import re

from gotool.emu.memory import PAGE, AccessError
from gotool.link.program import CONSTANTS_START, VARIABLES_START
from gotool.obj.addr import EXTEND, SHIFT, format_instruction, signed
from gotool.obj.origin import NOWHERE, GoOrigin
from gotool.runner.faults import Frame, unqualified
from gotool.runner.guards.buffers import BUFFER_ADDRESSES, nearest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from gotool.isa.instruction import Access
    from gotool.obj.addr import Addr, Register
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function, Symbol
    from gotool.runner.guards.buffers import Buffer
    from gotool.runner.guards.guest import Copy
    from gotool.runner.process import Process

_DEEPEST_BACKTRACE = 20
_EXTENSION_BITS = {"B": 8, "H": 16, "W": 32, "X": 64}


def as_written(prog: Prog) -> str:
    """The instruction in the source. From a macro, or a line with several, it is spelled out anew."""
    if isinstance(prog.origin, GoOrigin):
        return prog.origin.text.strip()
    if prog.written and not prog.origin.parent:
        line = prog.origin.text.partition("//")[0]
        if ";" not in line and "/*" not in line:
            return " ".join(line.rpartition(":")[2].split())
    return format_instruction(*prog.written) if prog.written else str(prog)


def under_written_names(
    process: Process, changed: Iterable[str], text: str, values: Mapping[str, int] | None = None
) -> dict[str, int]:
    """The values of whole registers, each under the name that some source text has for it, such as F1 for V1.

    They are the CPU's present ones, unless `values` has others.
    """
    cpu, registers = process.cpu, process.backend.registers
    written = [name for name in re.findall(r"\w+", text) if name in cpu.registers and name in registers]
    names = {registers[name].units: name for name in sorted(written, key=cpu.registers.__getitem__)}
    chosen = [names.get(registers[name].units, name) if name in registers else name for name in changed]
    return {name: values[name] if values else cpu.read(name) for name in chosen}


def access_at(process: Process, pc: int) -> range | None:
    """The addresses that an instruction is about to load or store. Empty if only the first of them is known."""
    effects = process.effects_at(pc)
    return addresses_of(process, effects.access) if effects and effects.access else None


def addresses_of(process: Process, access: Access) -> range:
    operand = access.operand
    address = _value(process, operand.reg)
    if access.update != "post":
        address += operand.offset + (_index(process, operand.index) if operand.index else 0)
    address = (address - address % access.align) % (1 << 64)
    return range(address, address + access.size)


def _value(process: Process, register: Register | None) -> int:
    if register is None or not register.units:
        return 0
    return process.cpu.read(register.name if register.name in process.cpu.registers else f"R{register.number}")


def _index(process: Process, index: Addr) -> int:
    value = _value(process, index.reg)
    if index.kind == EXTEND:
        bits = _EXTENSION_BITS[index.suffix[-1]]
        value = signed(value, bits) if index.suffix[0] == "S" else value % (1 << bits)
    return value << index.offset if index.kind in (SHIFT, EXTEND) else value


def buffer_near(process: Process, address: int) -> Buffer | Copy | None:
    """What an argument or a variable points to, if an access at this address was likely meant for that."""
    if process.loaded_guard and (copy := process.loaded_guard.buffer_near(address)):
        return copy
    if address < BUFFER_ADDRESSES.start // 2:
        return None
    return nearest(process.buffers, address) or nearest(process.variables.pointees(), address)


def place_name(process: Process, address: int, stack_pointer: int) -> str:
    """An address as `dst+16`, `table+8` or, from a stack pointer, `SP+24`."""
    if buffer := buffer_near(process, address):
        return f"{buffer.name}{address - buffer.address:+}"
    if process.stack.region.low <= address < process.stack.region.high:
        return f"SP{address - stack_pointer:+}"
    if 0 <= address - process.stack.g < PAGE:
        return f"g{address - process.stack.g:+}"
    if variable := process.variables.at(address):
        return f"{unqualified(variable.name)}{address - variable.address:+}"
    found = symbol_at(process, address)
    return f"{unqualified(found[0].name)}{found[1]:+}" if found else f"{address:#x}"


def symbol_at(process: Process, address: int) -> tuple[Symbol, int] | None:
    """The symbol of the assembly that an address is in or nearest to, and the offset from it."""
    program = process.program
    if address < CONSTANTS_START:
        return program.text.find(address) if address < program.text.end else None
    segment = program.constants if address < program.data.start else program.data
    if address >= min(segment.end + (1 << 20), VARIABLES_START):
        return None
    offsets = [(symbol, address - start) for symbol, start in zip(segment.symbols, segment.addresses, strict=True)]
    return min(offsets, key=lambda each: max(-each[1], each[1] - each[0].size + 1), default=None)


def backtrace(process: Process, pc: int, depth: int = _DEEPEST_BACKTRACE) -> list[Frame]:
    """The instruction at `pc` and the calls that led to it, as far as the stack still tells."""
    cpu = process.cpu
    stack_pointer, link = process.stack_pointer, cpu.read(process.abi.link)
    frames: list[Frame] = []
    is_innermost = True
    while len(frames) < depth and (found := process.program.locate(pc)):
        function, prog = found
        if prog.origin is not NOWHERE:
            name = function.name.partition(".")[2] if isinstance(prog.origin, GoOrigin) else unqualified(function.name)
            frames.append(Frame(name, prog.origin))
        if _has_frame(function, prog):
            try:
                pc = int.from_bytes(cpu.memory.read(stack_pointer, 8), process.backend.byte_order) - 4
            except AccessError:
                break
            stack_pointer += function.stack_size
        elif is_innermost and link - 4 != pc:
            pc = link - 4
        else:
            break
        is_innermost = False
        if process.loaded_guard:
            pc = process.loaded_guard.true_return(pc + 4, stack_pointer) - 4
        if pc + 4 == process.program.exit:
            break
    return frames


def _has_frame(function: Function, prog: Prog) -> bool:
    """Whether the return address is at the stack pointer. The prologue and the epilogues are the assembler's."""
    return bool(function.stack_size) and not prog.inserted
