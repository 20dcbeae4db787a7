"""Stack frames: the stack check, the prologue and the epilogues.

From the hardware SP upwards, a frame holds 32 bytes that the ABI reserves, the first 8 for the return address, and
then the locals. Above it come the caller's own 32 bytes, and then the arguments.
"""

from __future__ import annotations

from gotool.arch.frames import (
    BIG_FRAME,
    SMALL_FRAME,
    follow_depth,
    has_frame,
    locals_size,
    more_stack,
    needs_stack_check,
    note_register_return,
)
from gotool.arch.ppc64 import branches, constants
from gotool.arch.ppc64.builder import R31, SHORT_OFFSETS
from gotool.arch.ppc64.registers import CTR, GENERAL, LR, SP, TEMPORARY, G
from gotool.obj.addr import BRANCH, CONSTANT, MEMORY, branch, constant, memory
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.arch.ppc64.builder import Builder
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function

FIXED_FRAME = 32
_LARGEST_FRAME = (1 << 31) - 1
_STACK_LIMIT, _SAVED_LINK = memory(G, 16), memory(SP)
_SP, _LR, _CTR = SP.operand, LR.operand, CTR.operand
_R5, _R22, _R23, _R29 = (GENERAL[number].operand for number in (5, 22, 23, 29))


class FrameBuilder:
    """Rewrites one function. Its constants are encoded here, because Go does not shorten them as it does others."""

    def __init__(self, function: Function, new_code: Callable[[], Builder]) -> None:
        self._function = function
        self._new_code = new_code

    def build(self) -> None:
        function = self._function
        body = function.progs[1:]
        self._measure(calls=any(prog.mnemonic in ("CALL", "BCL") for prog in body))
        follow_depth(function, ("MOVDU", "ADD", "SUB"), self._lowering)
        last = function.text
        if needs_stack_check(function, function.stack_size):
            last = self._check_stack()
        if function.stack_size:
            self._prologue(last)
        for prog in body:
            if prog.mnemonic == "RET":
                self._epilogue(prog)
            elif prog.mnemonic == "GETCALLERPC":
                prog.become("MOVD", _LR if function.leaf or not function.stack_size else _SAVED_LINK, *prog.operands)

    def _measure(self, *, calls: bool) -> None:
        function = self._function
        declared = locals_size(function)
        if declared % 8:
            raise AsmError(f"frame size {declared} not a multiple of 8")
        if not 0 <= declared + FIXED_FRAME <= _LARGEST_FRAME:
            raise AsmError(f"frame size {declared} is out of range")
        size = declared + FIXED_FRAME if has_frame(function, declared, calls=calls) else 0
        function.leaf = not calls
        function.stack_size = function.locals_end = size
        function.arguments_at = size + FIXED_FRAME
        if size:
            function.saved_slots[0] = "the saved return address"

    def _lowering(self, prog: Prog) -> int:
        """How far Go reckons that a line lowers SP."""
        operands = prog.operands
        if prog.mnemonic == "MOVDU":
            return -sum(place.offset for place in operands if place.kind == MEMORY and place.reg is SP)
        if operands and operands[-1] is _SP and operands[0].kind == CONSTANT:
            addend = operands[0].offset if prog.mnemonic == "ADD" else -operands[0].offset
            return -constants.last_addend(addend, self._new_code().prefixes)
        return 0

    def _load(self, after: Prog, value: int, destination: Addr) -> Prog:
        prog = after.append("MOVD", constant(value), destination)
        prog.code = code = self._new_code()
        constants.load_in_full(code, value, destination)
        code.finish()
        return prog

    def _add(self, prog: Prog, value: int, destination: Addr) -> Prog:
        """Make a Prog add a constant to SP."""
        prog.become("ADD", constant(value), *((_SP,) if destination is _SP else (_SP, destination)))
        prog.code = code = self._new_code()
        constants.add_in_full(code, value, _SP, destination)
        code.finish()
        return prog

    def _check_stack(self) -> Prog:
        """Add the check and the call that grows the stack, and return the last Prog of them."""
        function = self._function
        last = first = function.text.append("MOVD", _STACK_LIMIT, _R22)
        lowest, would_wrap = _SP, None
        excess = function.stack_size - SMALL_FRAME
        if function.stack_size > BIG_FRAME:
            if excess <= 0xFFFF:
                last = last.append("CMPU", _SP, constant(excess))
            else:
                last = self._load(last, excess, _R23).append("CMPU", _SP, _R23)
            last = would_wrap = last.append("BLT", branch())
        if excess > 0:
            last, lowest = self._add(last.append("NOP"), -excess, _R23), _R23
        fits = last.append("CMPU", _R22, lowest).append("BLT", branch())
        grow = fits.append("MOVD", _LR, _R5)
        if would_wrap:
            would_wrap.target = grow
        fits.target = grow.append("CALL", more_stack(function)).append("JMP", branch(), target=first).append("NOP")
        return fits.target

    def _prologue(self, after: Prog) -> None:
        """One store saves the return address and moves SP, so that a signal never sees half a frame."""
        size = self._function.stack_size
        if -size in SHORT_OFFSETS:
            after.append("MOVD", _LR, R31).append("MOVDU", R31, memory(SP, -size))
        else:
            self._load(after.append("MOVD", _LR, _R29), -size, R31).append("MOVDU", _R29, memory(TEMPORARY, 0, _SP))

    def _epilogue(self, ret: Prog) -> None:
        destination, size = _destination(ret), self._function.stack_size
        steps: list[tuple[str, *tuple[Addr, ...]]] = []
        if destination.reg and destination is not _LR:
            steps.append(("MOVD", destination, _CTR))
        if size and not self._function.leaf:
            steps += [("MOVD", _SAVED_LINK, R31), ("MOVD", R31, _LR)]
        for mnemonic, *operands in steps:
            ret = ret.become(mnemonic, *operands).append("NOP")
        if size:
            ret = self._add(ret, size, _SP).append("NOP")
        if destination.reg and destination is not _LR:
            ret.become("JMP", _CTR).code = code = self._new_code()
            code.emit("JMP", _CTR)
            note_register_return(code, destination)
        elif destination.offset and size and self._function.leaf:
            ret.become("JMP", destination.based(None, 0))
            ret.code = code = self._new_code()
            branches.jump(code, "JMP", ret.operands)
            code.surprise = "Go ignores the offset of a tail call here"
        else:
            ret.become("JMP", destination)


def _destination(ret: Prog) -> Addr:
    """Where a RET leads: to a symbol, to the address in a register, or else to the caller."""
    if len(ret.operands) > 1 or (ret.operands and ret.operands[0].kind == BRANCH):
        raise AsmError("RET takes no label: want RET, or RET Rn or RET name(SB) for a tail call", origin=ret.origin)
    for operand in ret.operands:
        if operand.space == "SB":
            return operand
        if operand.reg:
            if operand.reg.bank != "R":
                raise AsmError(f"RET cannot take {operand}: want a general register", origin=ret.origin)
            return operand.reg.operand
    return _LR
