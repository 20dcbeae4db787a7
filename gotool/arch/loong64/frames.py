"""Stack frames: the stack check, the prologue and the epilogues.

From the hardware SP upwards, a frame holds the return address and then the locals. Above it come the caller's
own return address, and then the arguments.
"""

from __future__ import annotations

from gotool.arch.frames import (
    BIG_FRAME,
    SMALL_FRAME,
    check_depth,
    has_frame,
    more_stack,
    needs_stack_check,
    note_register_return,
)
from gotool.arch.loong64.registers import GENERAL, GOROUTINE, LINK, STACK_POINTER
from gotool.obj.addr import ADDRESS, CONSTANT, MEMORY, REGISTER, branch, constant, memory
from gotool.obj.origin import AsmError
from gotool.obj.prog import Prog
from gotool.obj.symbol import NOSPLIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.obj.addr import Addr
    from gotool.obj.prog import Code
    from gotool.obj.symbol import Function

    Encode = Callable[[str, tuple[Addr, ...]], Code]

_DEEPENING = {"ADD": -1, "ADDV": -1, "ADDVU": -1, "SUB": 1, "SUBV": 1, "SUBVU": 1}
_STACK_LIMIT = memory(GOROUTINE, 16)
_SAVED_LINK = memory(STACK_POINTER)
_RETURN = memory(LINK)
_SP, _LINK = STACK_POINTER.operand, LINK.operand
_R20, _R24, _R31 = (GENERAL[number].operand for number in (20, 24, 31))


def build_frame(function: Function, encode: Encode) -> None:
    body = function.progs[1:]
    _measure(function, calls=any(prog.mnemonic == "CALL" for prog in body))
    check_depth(function, STACK_POINTER, _DEEPENING)
    size = function.stack_size
    last = function.text
    if needs_stack_check(function, function.frame_size + 8):
        last = _check_stack(function, body[-1] if body else None)
    if size:
        # The link is stored before SP moves, for a traceback from a signal, and again after, in case one overwrote it.
        stored = last.append("MOVV", _LINK, memory(STACK_POINTER, -size))
        stored.append("ADDV", constant(-size), _SP).append("MOVV", _LINK, _SAVED_LINK)
    for prog in body:
        if prog.mnemonic == "RET":
            _return(function, prog, last, encode)
        elif prog.mnemonic == "GETCALLERPC":
            if len(prog.operands) != 1:
                raise AsmError("GETCALLERPC takes one operand, its destination", origin=prog.origin)
            prog.become("MOVV", _LINK if function.leaf else _SAVED_LINK, *prog.operands)


def _measure(function: Function, *, calls: bool) -> None:
    declared = function.frame_size
    if declared < 0:
        raise AsmError(f"negative frame size {declared}: did you mean NOFRAME?")
    size = declared + 8 if has_frame(function, declared, calls=calls) else 0
    size += size & 4
    function.leaf = not calls or (not size and bool(function.flags & NOSPLIT))
    function.stack_size = function.locals_end = size
    function.arguments_at = size + 8
    if size:
        function.saved_slots[0] = "the saved return address"


def _check_stack(function: Function, end: Prog | None) -> Prog:
    """Add the check at the start and the call that grows the stack at the end. Return the check's last Prog."""
    text = function.text
    first = text.append("MOVV", _STACK_LIMIT, _R20)
    grow = Prog("NOP", (), text.origin)
    grow.append("MOVV", _LINK, _R31).append("CALL", more_stack(function)).append("JMP", branch(), target=first)
    (end or first).link = grow

    last, lowest = first, _SP
    excess = function.stack_size - SMALL_FRAME
    if function.stack_size > BIG_FRAME:
        last = last.append("SGTU", constant(excess), _SP, _R24).append("BNE", _R24, branch(), target=grow)
    if excess > 0:
        last, lowest = last.append("ADDV", constant(-excess), _SP, _R24), _R24
    return last.append("SGTU", lowest, _R20, _R20).append("BEQ", _R20, branch(), target=grow)


def _return(function: Function, prog: Prog, checked: Prog, encode: Encode) -> None:
    """Turn a RET into an epilogue. `checked` ends the stack check."""
    destination = _destination(prog)
    offset = destination.offset
    if offset and (function.stack_size or not function.leaf):
        destination = destination.based(None, 0)
    steps: list[tuple[str, tuple[Addr, ...]]] = []
    if not function.leaf:
        steps.append(("MOVV", (_SAVED_LINK, _LINK)))
    if function.stack_size:
        steps.append(("ADDV", (constant(function.stack_size), _SP)))
    is_misplaced = not function.leaf and not function.stack_size
    if is_misplaced:
        checked.append("JMP", destination)
    else:
        steps.append(("JMP", (destination,)))
    prog.become(steps[0][0], *steps[0][1])
    for mnemonic, operands in steps[1:]:
        prog = prog.append(mnemonic, *operands)
    if is_misplaced or offset or destination.reg not in (None, LINK):
        prog.code = code = encode(prog.mnemonic, prog.operands)
        if is_misplaced:
            code.surprise = "with NOFRAME and a CALL but no NOSPLIT, Go puts this RET's jump at the function's start"
        elif destination.reg:
            note_register_return(code, destination.reg.operand)
        elif not destination.offset:
            code.surprise = "Go ignores the offset of a tail call here"
        else:
            code.surprise, code.mended_in = "Go 1.26 ignores the offset of a tail call; 1.27 keeps it", "1.27"


def _destination(ret: Prog) -> Addr:
    """Where a RET leads: to a symbol, to the address in a register, or else to the caller."""
    if not ret.operands:
        return _RETURN
    operand = ret.operands[-1]
    is_plain = operand.kind in (MEMORY, ADDRESS, REGISTER, CONSTANT) and operand.space in ("", "SB")
    if len(ret.operands) > 1 or operand.index or not is_plain:
        raise AsmError(f"{ret}: want RET, or RET Rn or RET name(SB) for a tail call", origin=ret.origin)
    if operand.space == "SB":
        return operand
    return memory(GENERAL[operand.reg.number]) if operand.reg else _RETURN
