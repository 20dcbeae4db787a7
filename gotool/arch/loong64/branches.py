"""Calls, jumps, conditional branches of any length, and conditional traps."""

from __future__ import annotations

from gotool.arch.emitter import Branch, emit_branch
from gotool.arch.loong64.constants import expect, require
from gotool.arch.loong64.registers import ZERO
from gotool.obj.addr import BRANCH, CONSTANT, MEMORY, REGISTER, branch, constant
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Prog

_INTEGER_BRANCHES = ("BEQ", "BNE", "BLT", "BGE", "BLTU", "BGEU", "BLTZ", "BGEZ", "BLEZ", "BGTZ")
CONDITIONAL_BRANCHES = (*_INTEGER_BRANCHES, "BFPT", "BFPF")


class ConditionalBranch(Branch):
    """Too far from its target, it goes by way of a JMP, over which a second JMP leads when it is not taken."""

    __slots__ = ()

    def relax(self, prog: Prog) -> bool:
        # Go allows beqz and bnez only the reach of beq and bne, although theirs is longer.
        reach = 1 << (17 if self.mnemonic in _INTEGER_BRANCHES else 22)
        if -reach <= self.distance(prog) < reach:
            return False
        prog.target = prog.append("JMP", branch(), target=prog.link).append("JMP", branch(), target=prog.target)
        return True


def branch_if(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    emit_branch(code, mnemonic, operands, ConditionalBranch)


def jump(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """JMP and CALL."""
    if len(operands) == 1 and operands[0].kind == MEMORY and operands[0].space == "SB":
        code.relocate("R_CALLLOONG64", 4, operands[0])
        code.emit(mnemonic, branch())
    elif operands and operands[-1].kind == BRANCH:
        emit_branch(code, mnemonic, operands)
    else:
        code.emit(mnemonic, *operands)


def trap_if(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """TEQ and TNE: a branch on the opposite condition, over a BREAK."""
    if len(operands) == 2:
        operands = (operands[0], ZERO.operand, operands[1])
    expect(mnemonic, operands, (CONSTANT, REGISTER, REGISTER), "$code, Rn or $code, Rn, Rn")
    reason, left, right = operands
    require(mnemonic, reason, range(-2048, 2048))
    # By name, the row with two registers: Go does not use beqz here.
    if not code.try_emit("bne" if mnemonic == "TEQ" else "beq", left, right, branch(8)):
        raise AsmError(f"{mnemonic} compares general registers")
    code.emit("BREAK", constant(reason.offset & 0x7FFF))
