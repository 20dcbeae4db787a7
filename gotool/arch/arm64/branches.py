"""Calls, jumps, conditional branches of any length, and the addresses of labels."""

from __future__ import annotations

from gotool.arch.emitter import Branch, emit_branch
from gotool.obj.addr import BRANCH, MEMORY, branch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Prog

_CONDITIONS = ("EQ", "NE", "CS", "HS", "CC", "LO", "MI", "PL", "VS", "VC", "HI", "LS", "GE", "LT", "GT", "LE")
CONDITIONAL = (*[f"B{condition}" for condition in _CONDITIONS], "CBZ", "CBZW", "CBNZ", "CBNZW", "TBZ", "TBNZ")

_MARGIN = 10  # Go gives up on a short branch this many bytes before its limit


class _ConditionalBranch(Branch):
    """Too far, it hops to a JMP that reaches: `BEQ 2(PC); JMP 2(PC); JMP target`."""

    __slots__ = ()

    def relax(self, prog: Prog) -> bool:
        limit = 1 << 15 if self.mnemonic.startswith("TB") else 1 << 20
        if abs(self.distance(prog)) < limit - _MARGIN:
            return False
        prog.target = prog.append("JMP", branch(), target=prog.link).append("JMP", branch(), target=prog.target)
        return True


def conditional(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    emit_branch(code, mnemonic, operands, _ConditionalBranch)


def jump(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """JMP and CALL."""
    target = operands[0] if len(operands) == 1 else None
    if target and target.kind == BRANCH:
        emit_branch(code, mnemonic, operands)
    elif target and target.kind == MEMORY and target.space == "SB":
        code.relocate("R_CALLARM64", 4, target)
        code.emit(mnemonic, branch())
    else:
        if mnemonic == "CALL":
            code.relocate("R_CALLIND", 0)
        code.emit(mnemonic, *operands)


def label_address(code: Emitter, mnemonic: str, operands: tuple[Addr, ...]) -> None:
    """ADR and ADRP. Go only fills in the distance for ADR, and only from a label."""
    emit_branch(code, mnemonic, operands)
    if mnemonic == "ADRP" or not operands[0].suffix:
        code.fixup = None
        if operands[0].suffix or operands[0].offset:
            code.surprise = f"Go ignores {operands[0]} here, and takes the address of this very instruction"
