"""From a function's IR to an assembled `Function`, by the target's templates.

From the stack pointer upwards, a frame holds the target's header, the arguments of callees, the homes of IR registers,
and then the other slots.
"""

from __future__ import annotations

from functools import cache
from struct import unpack_from

from gotool.arch.abi import abi_of
from gotool.arch.selector import selector_for
from gotool.asm.operands import OperandParser
from gotool.compile import ir
from gotool.compile.allocation import Allocation, without_dead_code
from gotool.compile.builder import WIDTH_BYTES
from gotool.compile.compiled import CompiledFunction, TrapSite
from gotool.compile.definitions import Data
from gotool.compile.ir import INCOMING, OUTGOING, Address, Definition, Label, Slot
from gotool.compile.rotation import with_rotated_loops
from gotool.obj.addr import ADDRESS, MEMORY, Addr, SymbolRef, branch, constant
from gotool.obj.prog import Prog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from gotool.arch.base import Backend
    from gotool.compile.builder import Builder
    from gotool.compile.compiled import Location
    from gotool.compile.ir import Instruction, Operand, Trap
    from gotool.obj.origin import Origin

_BRANCH = branch()
_ARGUMENTS = SymbolRef("arguments")
_NEAR = range(1 << 20)  # the offsets that are left to the assembler
_FLOAT_LOADS = {"load.f32": "f", "load.f64": "d"}  # with their codes for `struct`


class _Machine:
    """A target's templates and operands. Equal operands are one object, so that the back end reuses encodings."""

    def __init__(self, backend: Backend) -> None:
        self.selector = selector_for(backend.arch)
        self.abi = abi_of(backend.arch)
        self.parse = OperandParser(backend, "").parse
        self.constant = cache(constant)
        self.registers = {name: register.operand for name, register in backend.registers.items()}
        self.template = cache(self._template)
        self.memory = cache(lambda kind, base, offset: Addr(kind, backend.registers[base], offset))

    def _template(self, op: str) -> list[tuple[str, list[str | Addr]]]:
        """Each line's mnemonic and operands, of which those still to be filled in are letters."""
        scratch = {"t": self.selector.integer_scratch[-1], "f": self.selector.float_scratch[-1]}
        lines = (line.replace(",", "").split() for line in self.selector.templates[op].split(";"))
        return [(name, [self._operand(scratch.get(word, word)) for word in words]) for name, *words in lines]

    def _operand(self, word: str) -> str | Addr:
        spaced = word.replace("$", "$ ").replace("(", "( ").replace(")", " )")
        return word if len(word) == 1 else self.parse(spaced)


_machine = cache(_Machine)


def assemble(backend: Backend, ref: SymbolRef, out: Builder, origin_of: Callable[[int], Origin]) -> CompiledFunction:
    """Turn a routine's IR into machine code.

    `origin_of` gives the line of a position in the Go source.
    """
    code = with_rotated_loops(without_dead_code(out.code))
    function = CompiledFunction(ref, origin_of(code[0].pos))
    emitter = _Emitter(_machine(backend), function, code, out)
    emitter.run(origin_of)
    backend.assemble(function)
    function.traps = [TrapSite(prog.pc, *rest) for prog, *rest in emitter.traps]
    function.comparisons = [(prog.pc, *rest) for prog, *rest in emitter.comparisons]
    function.floats = list(_floats_in(code, backend))
    function.calls = [(prog.pc, pos) for prog, pos in emitter.calls]
    for prog in function.text:  # ppc64's assembler loads a wide constant from data of its own
        function.references.update((name, Data(name, contents)) for name, contents in prog.code.constants)
    function.drop_progs()
    return function


def _floats_in(code: list[Instruction], backend: Backend) -> Iterator[float]:
    for each in code:
        if each.op in _FLOAT_LOADS and type(data := each.detail.base) is Data and not data.is_writable:
            order = "<" if backend.byte_order == "little" else ">"
            yield from unpack_from(order + _FLOAT_LOADS[each.op], data.contents, each.detail.offset)


class _Emitter:
    def __init__(self, machine: _Machine, function: CompiledFunction, code: list[Instruction], out: Builder) -> None:
        self.traps: list[Any] = []  #: the Prog of each, and the rest of its `TrapSite`
        self.calls: list[tuple[Prog, int]] = []  #: each with its position in the source
        self.comparisons: list[Any] = []  #: the first Prog of each, and the rest of what the function keeps of it
        self._machine = machine
        self._selector = selector = machine.selector
        self._function = function
        self._code = code
        self._allocation = Allocation(code, selector.integers, selector.floats)
        self._last = function.text
        self._origin = function.origin
        self._labels: dict[Label, Prog] = {}
        self._branches: list[tuple[Prog, Label]] = []
        self._checks: list[tuple[Label, Instruction, Origin]] = []
        end = machine.abi.frame_header + out.outgoing_size
        for slot in (*self._allocation.slots, *out.slots):
            slot.offset = end
            end += slot.size + -slot.size % 8
        # Assembly may rely on the stack pointer's alignment, which only some back ends keep by themselves.
        function.frame_size = end + -end % 16 - machine.abi.frame_header if end > machine.abi.frame_header else 0

    def run(self, origin_of: Callable[[int], Origin]) -> None:
        for instruction in self._code:
            self._origin = origin_of(instruction.pos)
            before, (kind, _, condition) = self._last, instruction.op.partition(".")
            _RULES.get(kind, _Emitter._compute)(self, instruction)
            if kind in ("branch", "set"):
                sides = map(self._location, instruction.arguments)
                self.comparisons.append((before.link, condition not in ("eq", "ne"), *sides))
        for label, check, origin in self._checks:
            self._origin = origin
            self._labels[label] = self._trap_word(check.detail, check.arguments[2:], ())
        for prog, label in self._branches:
            prog.target = self._labels[label]

    # Progs and operands.

    def _append(self, mnemonic: str, operands: tuple[Addr, ...] = ()) -> Prog:
        prog = self._last.link = Prog(mnemonic, operands, self._origin)
        prog.written, self._last = (mnemonic, operands), prog
        return prog

    def _fill(self, op: str, **given: Addr) -> None:
        for mnemonic, operands in self._machine.template(op):
            self._append(mnemonic, tuple([given[each] if isinstance(each, str) else each for each in operands]))

    def _location(self, operand: Operand) -> Location:
        if isinstance(operand, int):
            return operand
        interval = self._allocation.intervals[operand]
        found = interval.register or interval.slot
        assert found
        return found

    def _on_stack(self, offset: int, kind: str = MEMORY) -> Addr:
        return self._machine.memory(kind, self._machine.abi.stack_pointer, offset)

    def _copy(self, source: Location, destination: Location, is_float: bool) -> None:
        registers, width = self._machine.registers, "f64" if is_float else "i64"
        if source == destination:
            return
        if isinstance(destination, Slot):
            self._fill(f"store.{width}", a=self._in_register(source, is_float, 0), m=self._on_stack(destination.offset))
            return
        result = registers[str(destination)]
        if isinstance(source, Slot):
            self._fill(f"load.{width}", m=self._on_stack(source.offset), d=result)
        else:
            operand = self._machine.constant(source) if isinstance(source, int) else registers[source]
            self._fill("move.float" if is_float else "move", a=operand, d=result)

    def _in_register(self, location: Location, is_float: bool, index: int) -> Addr:
        """A register that holds a value: its own, or else the scratch register for the argument with this index."""
        if not isinstance(location, str):
            scratch = (self._selector.float_scratch if is_float else self._selector.integer_scratch)[index]
            self._copy(location, scratch, is_float)
            location = scratch
        return self._machine.registers[location]

    def _argument(self, operand: Operand, index: int) -> Addr:
        return self._in_register(self._location(operand), ir.is_float(operand), index)

    def _apply(self, op: str, instruction: Instruction, arguments: Sequence[Operand], **given: Addr) -> None:
        """Fill in a template, with its arguments and its result in registers."""
        last = arguments[-1] if arguments else None
        if isinstance(last, int) and last in self._selector.immediates.get(op, ()):
            arguments = arguments[:-1]
            given["abc"[len(arguments)]] = self._machine.constant(last)
            if f"{op}$" in self._selector.templates:
                op += "$"
        for index, argument in enumerate(arguments):
            given["abc"[index]] = self._argument(argument, index)
        if not instruction.results:
            self._fill(op, **given)
            return
        result = instruction.results[0]
        home = self._location(result)
        scratch = (self._selector.float_scratch if result.is_float else self._selector.integer_scratch)[0]
        register = home if isinstance(home, str) else scratch
        self._fill(op, d=self._machine.registers[register], **given)
        self._copy(register, home, result.is_float)

    def _memory(self, address: Address, size: int, kind: str = MEMORY) -> Addr:
        """The operand for an address. It may use the second scratch register, and `t`."""
        base, offset, machine = address.base, address.offset, self._machine
        _, name, spare = self._selector.integer_scratch
        if base is INCOMING:
            return Addr(kind, None, offset, space="FP", symbol=_ARGUMENTS)
        if isinstance(base, Slot):
            name = machine.abi.stack_pointer
            offset += machine.abi.frame_header if base is OUTGOING else base.offset
        elif isinstance(base, Definition):
            self._function.references[base.name] = base
            symbol = Addr(ADDRESS, None, offset, space="SB", symbol=SymbolRef(base.name))
            if kind == ADDRESS:
                return symbol
            self._fill("address", m=symbol, d=machine.registers[name])
            offset = 0
        else:
            name = str(self._argument(base, 1))
        if offset % size or offset not in _NEAR:
            self._copy(offset, spare, False)
            self._fill("add", a=machine.registers[name], b=machine.registers[spare], d=machine.registers[spare])
            name, offset = spare, 0
        return machine.memory(kind, name, offset)

    def _copy_at_once(self, copies: Iterable[tuple[Location, Location, bool]]) -> None:
        """Make several copies as if in parallel. Each is a source, a destination and whether it is of a float."""
        pending = [copy for copy in copies if copy[0] != copy[1]]
        while pending:
            sources = {source for source, _, _ in pending}
            if ready := [copy for copy in pending if copy[1] not in sources]:
                for copy in ready:
                    self._copy(*copy)
                pending = [copy for copy in pending if copy[1] in sources]
            else:  # only cycles are left
                source, destination, is_float = pending[0]
                spare = (self._selector.float_scratch if is_float else self._selector.integer_scratch)[-1]
                self._copy(source, spare, is_float)
                pending[0] = spare, destination, is_float

    # The rules, one for each kind of instruction.

    def _compute(self, instruction: Instruction) -> None:
        op, arguments = instruction.op, instruction.arguments
        if op == "add" and isinstance(arguments[1], int) and -arguments[1] in self._selector.immediates.get("sub", ()):
            op, arguments = "sub", (arguments[0], -arguments[1])
        self._apply(op, instruction, arguments)

    def _move(self, instruction: Instruction) -> None:
        result = instruction.results[0]
        self._copy(self._location(instruction.arguments[0]), self._location(result), result.is_float)

    def _access(self, instruction: Instruction) -> None:
        op = instruction.op
        operand = self._memory(instruction.detail, WIDTH_BYTES[op.partition(".")[2]])
        self._apply(op, instruction, () if instruction.results else instruction.arguments[:1], m=operand)

    def _address(self, instruction: Instruction) -> None:
        self._apply("address", instruction, (), m=self._memory(instruction.detail, 1, ADDRESS))

    def _label(self, instruction: Instruction) -> None:
        self._labels[instruction.detail] = self._append("NOP")

    def _jump(self, instruction: Instruction) -> None:
        self._branches.append((self._append("JMP", (_BRANCH,)), instruction.detail))

    def _branch(self, instruction: Instruction) -> None:
        label = instruction.detail
        if not isinstance(label, Label):  # a check, whose trap goes after the function's last instruction
            label = Label()
            self._checks.append((label, instruction, self._origin))
        self._apply("branch." + instruction.op.partition(".")[2], instruction, instruction.arguments[:2], L=_BRANCH)
        self._branches.append((self._last, label))

    def _trap(self, instruction: Instruction) -> None:
        self._trap_word(instruction.detail, instruction.arguments, instruction.results)

    def _trap_word(self, trap: Trap, arguments: Sequence[Operand], results: Sequence[Operand]) -> Prog:
        places = [list(map(self._location, operands)) for operands in (arguments, results)]
        self.traps.append((self._append("UNDEF"), trap, *places))
        return self._last

    def _transfer(self, instruction: Instruction) -> None:
        transfer = instruction.detail
        saved = [(each.register, each.slot, each.is_float) for each in self._allocation.saved.get(instruction, ())]
        for register, slot, is_float in saved:
            assert register and slot
            self._copy(register, slot, is_float)
        passed = zip(instruction.arguments, transfer.arguments, strict=True)
        self._copy_at_once((self._location(value), register, ir.is_float(value)) for value, register in passed)
        if transfer.routine:
            self._function.references[transfer.routine.name] = transfer.routine
        if transfer.symbol:
            self._append("CALL", (Addr(MEMORY, space="SB", symbol=transfer.symbol),))
        elif instruction.op == "call":
            self._fill("call")
        elif instruction.op == "return":
            self._append("RET")
        if instruction.op == "call":
            self.calls.append((self._last, instruction.pos))
        received = zip(instruction.results, transfer.results, strict=True)
        self._copy_at_once((register, self._location(value), value.is_float) for value, register in received)
        for register, slot, is_float in saved:
            assert register and slot
            self._copy(slot, register, is_float)


_RULES: dict[str, Callable[[_Emitter, Instruction], None]] = {
    "move": _Emitter._move,
    "address": _Emitter._address,
    "label": _Emitter._label,
    "jump": _Emitter._jump,
    "trap": _Emitter._trap,
    **dict.fromkeys(("load", "store"), _Emitter._access),
    **dict.fromkeys(("branch", "check"), _Emitter._branch),
    **dict.fromkeys(("entry", "call", "return"), _Emitter._transfer),
}
