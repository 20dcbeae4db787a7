"""Stack frames: the stack check, the prologue and the epilogues.

From the hardware SP upwards, a frame holds the return address, the locals, padding to 16 bytes, and a word that
belongs to the caller: its saved frame pointer. Our own is saved just below SP. The arguments start one word above
the frame.
"""

from __future__ import annotations

from gotool.arch.arm64.registers import FRAME_POINTER, GOROUTINE, LINK, RSP, R
from gotool.arch.arm64.temporary import R27
from gotool.arch.frames import (
    BIG_FRAME,
    SMALL_FRAME,
    check_depth,
    has_frame,
    locals_size,
    more_stack,
    needs_stack_check,
)
from gotool.obj.addr import MEMORY, PAIR, REGISTER, Addr, branch, constant, memory
from gotool.obj.origin import AsmError
from gotool.obj.prog import Prog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.obj.symbol import Function

    _Line = tuple[str, *tuple[Addr, ...]]

_MOST_PUSHED = 0xF0  # the largest frame that the store of the return address can also allocate
_SP, _LINK, _FP = RSP.operand, LINK.operand, FRAME_POINTER.operand
_LINKS = Addr(PAIR, items=(_FP, _LINK))
_SAVED_FP = memory(RSP, -8)


def build_frame(function: Function, goos: str) -> None:
    body = function.progs[1:]
    _measure(function, calls=any(prog.mnemonic == "CALL" for prog in body))
    check_depth(function, RSP, {"ADD": -1, "SUB": 1})
    size, last = function.stack_size, function.text
    if size and needs_stack_check(function, size):
        last = _check_stack(function, body[-1] if body else None)
    for mnemonic, *operands in _prologue(size, goos) if size else ():
        last = last.append(mnemonic, *operands)
    for prog in body:
        if prog.mnemonic == "RET":
            first, *rest = [*_epilogue(function), _leave(prog)]
            last = prog.become(first[0], *first[1:])
            for mnemonic, *operands in rest:
                last = last.append(mnemonic, *operands)
        elif prog.mnemonic == "GETCALLERPC":
            prog.become("MOVD", _LINK if function.leaf else memory(RSP), *prog.operands)


def _measure(function: Function, *, calls: bool) -> None:
    declared = locals_size(function)
    if declared < 0:
        raise AsmError(f"negative frame size {declared}: did you mean NOFRAME?")
    if declared % 8:
        raise AsmError(f"unaligned frame size {declared}: it must be a multiple of 8")
    framed = has_frame(function, declared, calls=calls)
    function.leaf = not (calls and framed)
    if framed:
        function.locals_end = declared + 8
        function.stack_size = size = declared + 16 + declared % 16
        function.saved_slots = {
            -8: "the saved frame pointer",
            0: "the saved return address",
            size - 8: "the caller's saved frame pointer",
        }
    function.arguments_at = function.stack_size + 8


def _check_stack(function: Function, end: Prog | None) -> Prog:
    """Add the check at the start and the call that grows the stack at the end. Return the check's last Prog."""
    limit, lowest = R[16].operand, _SP
    last = first = function.text.append("MOVD", memory(GOROUTINE, 16), limit)
    grow = Prog("MOVD", (_LINK, R[3].operand), first.origin)
    grow.append("CALL", more_stack(function)).append("JMP", branch(), target=first)
    (end or first).link = grow
    if function.stack_size > SMALL_FRAME:
        lowest = R[17].operand
        may_wrap = function.stack_size > BIG_FRAME
        last = last.append("SUBS" if may_wrap else "SUB", constant(function.stack_size - SMALL_FRAME), _SP, lowest)
        if may_wrap:
            last = last.append("BLO", branch(), target=grow)
    return last.append("CMP", limit, lowest).append("BLS", branch(), target=grow)


def _prologue(size: int, goos: str) -> list[_Line]:
    """The return address is saved no later than SP moves, so that a signal always finds a whole frame."""
    lines: list[_Line]
    if size <= _MOST_PUSHED:
        lines = [("MOVD.W", _LINK, memory(RSP, -size)), ("MOVD", _FP, _SAVED_FP)]
    else:
        bottom = R[20].operand
        lines = [("SUB", constant(size), _SP, bottom), ("STP", _LINKS, memory(R[20], -8)), ("MOVD", bottom, _SP)]
        if goos == "ios":  # its signal handlers run on this stack, and may have overwritten the pair
            lines.append(("STP", _LINKS, _SAVED_FP))
    return [*lines, ("SUB", constant(8), _SP, _FP)]


def _epilogue(function: Function) -> list[_Line]:
    size = function.stack_size
    if not size:
        return []
    if function.leaf:
        return [("ADD", constant(size - 8), _SP, _FP), ("ADD", constant(size), _SP)]
    if size <= _MOST_PUSHED:
        return [("MOVD", _SAVED_FP, _FP), ("MOVD.P", memory(RSP, size), _LINK)]
    if size <= 0xFFF:
        return [("LDP", _SAVED_FP, _LINKS), ("ADD", constant(size), _SP)]
    return [("LDP", _SAVED_FP, _LINKS), ("MOVD", constant(size), R27), ("ADD", R27, _SP)]


def _leave(ret: Prog) -> _Line:
    """The instruction that ends an epilogue."""
    match ret.operands:
        case []:
            return "RET", memory(LINK)
        case [to] if to.kind == MEMORY and to.space == "SB" and not to.offset:
            return "JMP", to
        case [to] if to.kind in (REGISTER, MEMORY) and to.reg and not to.offset:
            return "RET", memory(to.reg)
    raise AsmError("RET does not take these operands", ["accepted: RET, RET Rn or RET name(SB)"], ret.origin)
