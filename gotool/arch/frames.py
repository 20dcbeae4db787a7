"""What the frames of all architectures share: the rules of Go's runtime for sizes, depth and growing the stack."""

from __future__ import annotations

from gotool.obj.addr import CONSTANT, external, signed
from gotool.obj.origin import AsmError
from gotool.obj.symbol import NEEDCTXT, NOFRAME, NOSPLIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping

    from gotool.obj.addr import Addr, Register
    from gotool.obj.prog import Code, Prog
    from gotool.obj.symbol import Function

SMALL_FRAME = 128  #: the runtime keeps this much free below the stack's limit
BIG_FRAME = 4096  #: beyond this, SP minus the frame could wrap around zero
_DEPTHS = range(-10_000, 1_100_000_001)  # how far below its place on entry Go lets SP be


def locals_size(function: Function) -> int:
    """The size on the TEXT line. `$-8`, which was the way to say NOFRAME before that flag existed, becomes the flag."""
    if function.frame_size == -8:
        function.flags |= NOFRAME
        return 0
    return function.frame_size


def has_frame(function: Function, declared: int, *, calls: bool) -> bool:
    if not function.flags & NOFRAME:
        return bool(declared or calls)
    if declared:
        raise AsmError(f"NOFRAME functions must have a frame size of 0, not {declared}")
    return False


def needs_stack_check(function: Function, size: int) -> bool:
    return not function.flags & NOSPLIT and not (function.leaf and size < SMALL_FRAME)


def more_stack(function: Function) -> Addr:
    """The runtime's function that grows the stack."""
    return external("runtime.morestack" if function.flags & NEEDCTXT else "runtime.morestack_noctxt")


def note_register_return(code: Code, register: Addr) -> None:
    """Mark the jump that ends `RET Rn`, which only arm64 had before Go 1.27."""
    code.surprise = f"Go 1.26 ignores {register} here, and returns to the caller; 1.27 jumps to it"
    code.mended_in = "1.27"


def check_depth(function: Function, stack_pointer: Register, deepening: Mapping[str, int]) -> None:
    """`deepening` has the mnemonics that Go follows: 1 for each that subtracts a constant, -1 for each that adds."""

    def change(prog: Prog) -> int:
        operands = prog.operands
        if operands and operands[-1] is stack_pointer.operand:
            return deepening[prog.mnemonic] * operands[0].offset if operands[0].kind == CONSTANT else 0
        return 0

    follow_depth(function, deepening, change)


def follow_depth(function: Function, mnemonics: Collection[str], change: Callable[[Prog], int]) -> None:
    """Go follows SP through the lines in their order, ignoring branches, and refuses depths that look absurd.

    `change` says how far a Prog with one of the `mnemonics` lowers SP.
    """
    depth = function.stack_size
    for prog in function.text:
        if prog.mnemonic in mnemonics and (lowered := change(prog)):
            depth += signed(lowered, 32)
        elif prog.mnemonic not in ("TEXT", "RET"):
            continue
        reached = depth - function.stack_size if prog.mnemonic == "RET" else depth
        if reached not in _DEPTHS:
            raise AsmError(
                f"the stack's depth, {reached} bytes, is out of range: want {_DEPTHS[0]} to {_DEPTHS[-1]}",
                origin=prog.origin,
            )
