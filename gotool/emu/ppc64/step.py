"""One instruction being run in Python: access to its operands, and to the registers that it does not name."""

from __future__ import annotations

from gotool.obj.addr import MEMORY, REGISTER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.ppc64.host import Ppc64Host
    from gotool.isa.instruction import Instruction
    from gotool.obj.addr import Addr

MASK64 = (1 << 64) - 1
# The bits of a field of the condition register.
LESS, GREATER, EQUAL, UNORDERED = 8, 4, 2, 1


def ordering(a: int, b: int) -> int:
    return LESS if a < b else GREATER if a > b else EQUAL


class Step:
    """Values are unsigned numbers. Fn is read as 64 bits; writing it clears the rest of VSn."""

    __slots__ = ("cpu", "instruction", "name", "pc")

    def __init__(self, cpu: Ppc64Host, instruction: Instruction, pc: int) -> None:
        self.cpu, self.instruction, self.pc = cpu, instruction, pc
        self.name = instruction.row.name

    def __getitem__(self, field_name: str) -> int:
        return self.value(self.instruction[field_name])

    def value(self, operand: Addr) -> int:
        """A register's contents, a constant, or an address."""
        register = operand.reg
        if operand.kind == MEMORY and register:
            if "relative" in self.instruction.row.field_names and self["relative"]:
                return self.pc + operand.offset & MASK64
            index = self.value(operand.index) if operand.index else 0
            return self.value(register.operand) + index + operand.offset & MASK64
        if operand.kind != REGISTER or not register:
            return operand.offset
        if register.bank == "CR bit":
            return self.cpu.read("CR") >> 31 - register.number & 1
        if not register.units:
            return 0
        return self.cpu.read(register.name if register.bank == "F" else register.units[0])

    def sources(self) -> list[int]:
        """The operands in Go's order, less a result whose old value does not matter."""
        pairs = zip(self.instruction.row.roles, self.instruction.operands, strict=True)
        return [self.value(operand) for role, operand in pairs if role != "="]

    def result(self) -> int:
        return self.value(self.instruction.operands[-1])

    def set_result(self, value: int) -> None:
        """Write the last operand, with as many of the value's low bits as fit."""
        register = self.instruction.operands[-1].reg
        assert register
        if register.bank == "CR":
            self.set_condition(register.number, value)
        elif register.bank == "F":
            self.cpu.write(register.units[0], (value & MASK64) << 64)
        else:
            self.cpu.write(register.units[0], value % (1 << self.cpu.registers[register.units[0]]))

    def condition(self, field: int) -> int:
        return self.cpu.read("CR") >> 28 - 4 * field & 15

    def set_condition(self, field: int, value: int) -> None:
        shift = 28 - 4 * field
        self.cpu.write("CR", self.cpu.read("CR") & ~(15 << shift) | value << shift)

    def run_natively(self) -> None:
        """Let unicorn run the instruction, for the parts that it gets right."""
        self.cpu.execute(self.instruction.word)


def pure(operation: Callable[..., int]) -> Callable[[Step], None]:
    """The semantics of an instruction whose result is a function of its `sources`."""
    return lambda step: step.set_result(operation(*step.sources()))
