"""What happens when an instruction names R27, and its expansion needs that register too."""

from __future__ import annotations

from gotool.arch.arm64.registers import TEMPORARY
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.obj.addr import Addr

R27 = TEMPORARY.operand


def _named(operands: tuple[Addr, ...]) -> bool:
    return any(TEMPORARY.name in operand.units() for operand in operands)


def refuse_temporary(mnemonic: str, *operands: Addr) -> None:
    """For the conflicts that Go notices."""
    if _named(operands):
        raise AsmError(f"{mnemonic} cannot use R27 here: the assembler needs that register to expand the instruction")


def note_temporary(code: Emitter, *sources: Addr) -> None:
    """For those that it does not."""
    if _named(sources):
        code.surprise = "Go's expansion of this instruction overwrites R27 before reading it"
