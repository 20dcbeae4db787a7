"""The instructions that compute a carry or select a value. There are no flags, so a carry is an unsigned comparison."""

from __future__ import annotations

from gotool.arch.decisions import Decision, DecisionKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.decisions import Read
    from gotool.isa.instruction import Instruction
    from gotool.obj.addr import Addr


def decision_of(instruction: Instruction) -> Decision | None:
    name, operands = instruction.row.name, instruction.operands
    if name in ("sltu", "sltui"):
        return Decision(DecisionKind.CARRY, lambda read: _value(operands[1], read) < _value(operands[0], read))
    if name in ("maskeqz", "masknez", "fsel"):
        return Decision(DecisionKind.SELECT, lambda read: _value(operands[0], read))
    return None


def _value(operand: Addr, read: Read) -> int:
    if not operand.reg:
        return operand.offset % (1 << 64)
    return read(f"{operand.reg.bank}{operand.reg.number}") if operand.reg.units else 0
