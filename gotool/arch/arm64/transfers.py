"""The lanes of V0 to V31. A write to a part of one clears the rest, unless it is to a single element."""

from __future__ import annotations

from gotool.arch.transfers import Lanes
from gotool.obj.addr import ELEMENT, VECTOR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction
    from gotool.obj.addr import Addr

_ELEMENT_SIZES = {"B": 1, "H": 2, "S": 4, "D": 8}
_ELEMENT_MOVES = ("umov", "smov", "ins", "dup", "fmov")
_BITWISE = ("and", "orr", "eor", "bic", "orn", "not", "mvn", "mov", "bsl", "bit", "bif", "eor3", "bcax")
_BY_ELEMENT = ("add", "sub", "neg", "mul", "shl", "ushr", "sshr", "sri", "sli", "cmeq", "cmtst", "cmhi", "cmhs")
_IN_ORDER = ("ld1", "st1", "ldr", "str", "ldur", "stur", "ldp", "stp")


class _Lanes(Lanes):
    banks = ("V", "F")
    element_sizes = _ELEMENT_SIZES

    def source_bytes(self, instruction: Instruction, operand: Addr) -> range:
        if operand.kind == ELEMENT and instruction.row.name in _ELEMENT_MOVES:
            return self.element(operand)
        return self._named(instruction, operand)

    def destination_bytes(self, instruction: Instruction, operand: Addr) -> range:
        return self.element(operand) if operand.kind == ELEMENT else self._named(instruction, operand)

    def _named(self, instruction: Instruction, operand: Addr) -> range:
        """An F register is a number in an instruction for floats, but may be all 16 bytes in another."""
        is_number = operand.reg is not None and operand.reg.bank == "F" and instruction.row.name.startswith("f")
        return range(8 if is_number or (operand.kind == VECTOR and operand.suffix in ("B8", "H4", "S2", "D1")) else 16)

    def lane(self, instruction: Instruction) -> int:
        name, registers = instruction.row.name, [each for each in instruction.operands if each.reg]
        if name not in _BITWISE + _BY_ELEMENT or any(each.kind != VECTOR for each in registers):
            return 0
        return 1 if name in _BITWISE else self.element_sizes[registers[0].suffix[0]]

    def is_in_order(self, instruction: Instruction) -> bool:
        return instruction.row.name in _IN_ORDER


LANES = _Lanes()
