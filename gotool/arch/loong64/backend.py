"""The loong64 back end."""

from __future__ import annotations

from gotool.arch.base import Backend, numbered
from gotool.arch.loong64 import frames
from gotool.arch.loong64.branches import CONDITIONAL_BRANCHES
from gotool.arch.loong64.expansions import EXPANSIONS
from gotool.arch.loong64.registers import BANKS, GENERAL, GOROUTINE, LINK, REGISTERS, STACK_POINTER, TEMPORARY, ZERO
from gotool.arch.loong64.table import TABLE
from gotool.obj import layout
from gotool.obj.addr import ADDRESS, MEMORY, NAME, Addr, constant
from gotool.obj.origin import AsmError
from gotool.obj.prog import NOT_ENCODED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Effects, Instruction
    from gotool.obj.prog import Code, Prog
    from gotool.obj.symbol import Function

_LOOP_ALIGNMENT = 16
_LA364 = frozenset({"crc32", "lsx"})
_LA464 = _LA364 | {"lasx"}
_LA664 = _LA464 | {"frecipe", "lam_bh", "lamcas", "llacq", "scq"}


class Loong64(Backend):
    registers = REGISTERS
    register_prefixes = {prefix: numbered(bank) for prefix, bank in BANKS.items()}
    aliases = {"JAL": "CALL"}
    branches = frozenset({*CONDITIONAL_BRANCHES, "JMP", "CALL"})

    table = TABLE
    expansions = EXPANSIONS
    return_word = 0x4C000020

    stack_pointer = STACK_POINTER
    link_register = LINK
    goroutine = GOROUTINE
    temporary = TEMPORARY
    reserved = {"g": "the current goroutine", "R2": "the thread pointer"}
    cpus = {"la64": frozenset(), "la364": _LA364, "la464": _LA464, "la664": _LA664}

    def build_frame(self, function: Function) -> None:
        _branch_past_nops(function)
        frames.build_frame(function, self.encode)

    def arrange(self, function: Function) -> None:
        """Align each loop's head: a Prog that a later branch leads back to."""
        layout.assign_addresses(function)
        heads = {prog.target for prog in function.text if prog.target and prog.target.pc < prog.pc}
        while heads and self._pad_loops(function, heads):
            pass

    def _pad_loops(self, function: Function, heads: set[Prog]) -> bool:
        """Walk the function once, and say whether anything was added.

        Go lengthens branches on the same walk, judging forward ones by the addresses from the walk before.
        That order decides whether a long branch just before a loop jumps over the padding or into it.
        """
        changed = False
        pc = 0
        for prog in function.text:
            if prog.code is NOT_ENCODED:
                prog.code = self.encode(prog.mnemonic, prog.operands)
                changed = True
            prog.pc = pc
            if fixup := prog.code.fixup:
                fixup.relax(prog)
                prog.size = fixup.size(prog)
            pc += prog.size
            if pc % _LOOP_ALIGNMENT and prog.link in heads:
                prog.append("PCALIGN", constant(_LOOP_ALIGNMENT))
        return changed

    def encode(self, mnemonic: str, operands: tuple[Addr, ...]) -> Code:
        for operand in operands:
            if operand.kind == NAME and operand.suffix == "R22":
                raise AsmError("R22 holds the current goroutine, and Go's only name for it is g")
            if operand.kind in (MEMORY, ADDRESS) and (plain := _with_general_registers(operand)) is not operand:
                code = self.encode(mnemonic, tuple([plain if each is operand else each for each in operands]))
                if operand.reg:
                    code.surprise = f"Go assembles {operand} as {plain}"
                return code
        return super().encode(mnemonic, operands)

    def find_effects(self, instruction: Instruction) -> Effects:
        from gotool.arch.loong64.effects import effects_of

        return effects_of(instruction)

    def capstone_mode(self) -> tuple[str, tuple[str, ...]]:
        return "CS_ARCH_LOONGARCH", ("CS_MODE_LOONGARCH64",)


def _branch_past_nops(function: Function) -> None:
    """A NOP takes no space, but a loop's padding can come after it, and Go's branches land beyond both."""
    for prog in function.text:
        while prog.target and prog.target.mnemonic == "NOP" and prog.target.link:
            prog.target = prog.target.link


def _with_general_registers(place: Addr) -> Addr:
    """Go takes a bare number as an offset from R0, and reads `(F5)` as `(R5)`."""
    base, index = place.reg or ZERO, place.index and place.index.reg
    if place.space or (place.reg and base.bank == "R" and (not index or index.bank == "R")):
        return place
    return Addr(place.kind, GENERAL[base.number], place.offset, index=GENERAL[index.number].operand if index else None)


BACKEND = Loong64
