"""Go's check that a function's own changes to the stack pointer are plausible."""

from __future__ import annotations

from gotool.obj.addr import CONSTANT, signed
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gotool.obj.addr import Register
    from gotool.obj.symbol import Function

_DEPTHS = range(-10_000, 1_100_000_001)  # how far below its place on entry Go lets SP be


def check_depth(function: Function, stack_pointer: Register, deepening: Mapping[str, int]) -> None:
    """Go follows SP through the lines in their order, ignoring branches, and refuses depths that look absurd.

    `deepening` has the mnemonics that it follows: 1 for each that subtracts, and -1 for each that adds.
    """
    depth = function.stack_size
    for prog in function.text:
        operands = prog.operands
        if (
            prog.mnemonic in deepening
            and operands
            and operands[-1] is stack_pointer.operand
            and operands[0].kind == CONSTANT
        ):
            depth += signed(deepening[prog.mnemonic] * operands[0].offset, 32)
        reached = depth - function.stack_size if prog.mnemonic == "RET" else depth
        if reached not in _DEPTHS:
            raise AsmError(
                f"the stack's depth, {reached} bytes, is out of range: want {_DEPTHS[0]} to {_DEPTHS[-1]}",
                origin=prog.origin,
            )
