"""Go's check that a function's own changes to the stack pointer are plausible."""

from __future__ import annotations

from gotool.obj.addr import CONSTANT, signed
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from gotool.obj.addr import Register
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function

_DEPTHS = range(-10_000, 1_100_000_001)  # how far below its place on entry Go lets SP be


def check_depth(function: Function, stack_pointer: Register, deepening: Mapping[str, int]) -> None:
    """`deepening` has the mnemonics that Go follows: 1 for each that subtracts a constant, -1 for each that adds."""

    def change(prog: Prog) -> int:
        operands = prog.operands
        if prog.mnemonic in deepening and operands and operands[-1] is stack_pointer.operand:
            return deepening[prog.mnemonic] * operands[0].offset if operands[0].kind == CONSTANT else 0
        return 0

    follow_depth(function, change)


def follow_depth(function: Function, change: Callable[[Prog], int]) -> None:
    """Go follows SP through the lines in their order, ignoring branches, and refuses depths that look absurd."""
    depth = function.stack_size
    for prog in function.text:
        if lowered := change(prog):
            depth += signed(lowered, 32)
        reached = depth - function.stack_size if prog.mnemonic == "RET" else depth
        if reached not in _DEPTHS:
            raise AsmError(
                f"the stack's depth, {reached} bytes, is out of range: want {_DEPTHS[0]} to {_DEPTHS[-1]}",
                origin=prog.origin,
            )
