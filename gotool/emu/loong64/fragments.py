"""Makes the host code of one guest instruction, which is the same wherever that lies.

An instruction that branches or uses its own address gets a *template*: code with one word that `translator` completes.
"""

from __future__ import annotations

from gotool.emu.loong64 import access, causes, host, integer
from gotool.emu.loong64.emitter import Emitter
from gotool.emu.loong64.host import ZR, R, at, constant
from gotool.emu.loong64.instruction import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.loong64.emitter import Rule
    from gotool.emu.loong64.instruction import Instruction

_COMPARISONS = {"beq": "BEQ", "bne": "BNE", "blt": "BLT", "bge": "BGE", "bltu": "BLO", "bgeu": "BHS"}
_ZERO_TESTS = {"beqz": "CBZ", "bnez": "CBNZ", "bceqz": "CBZ", "bcnez": "CBNZ"}


def rule_for(instruction: Instruction, keeps_fcsr: bool) -> Rule | None:
    """The rule for an instruction that does not depend on its address. Most code needs only the first two modules."""
    if rule := integer.RULES.get(instruction.stem) or access.RULES.get(instruction.stem):
        return rule
    if not instruction.lanes or (instruction.stem.startswith("vf") and not instruction.stem.startswith("vfrstp")):
        from gotool.emu.loong64 import floating

        return floating.rule_for(instruction, keeps_fcsr)
    from gotool.emu.loong64 import shuffle, vector

    return shuffle.RULES.get(instruction.stem) or vector.rule_for(instruction)


def plain(word: int, keeps_fcsr: bool) -> bytes:
    """Code that runs on into the next instruction's. It is empty for a word that is left to the interpreter."""
    instruction, out = decode(word), Emitter()
    if instruction and instruction.stem == "syscall":
        out.trap(causes.SYSTEM_CALL)
    elif instruction and (rule := rule_for(instruction, keeps_fcsr)):
        rule(out, instruction)
    else:
        return b""
    return out.finish()


def template(word: int) -> tuple[bytes, int, bytes] | None:
    """The code before the word that is to be completed, that word, and the code after it. None if it is illegal.

    The word is a conditional branch with no offset, or else a MOVZ of 1 that stands for the load of an address.
    """
    instruction, out = decode(word), Emitter()
    if not instruction:
        return None
    stem = instruction.stem
    if stem in _COMPARISONS:
        out.emit("CMP", out.source(instruction.d), out.source(instruction.j))
        out.emit(_COMPARISONS[stem], host.branch(0))
    elif stem in _ZERO_TESTS:
        value = out.flag(instruction.j) if "cj" in instruction.operands else out.source(instruction.j)
        out.emit(_ZERO_TESTS[stem], value, host.branch(0))
    else:
        if stem == "jirl":
            address = out.temporary()
            assert address is R[causes.JUMP_TARGET]
            out.emit_constant("ADD", instruction.imm, out.source(instruction.j), address)
        out.emit("MOVZ", constant(1), out.target(1 if stem == "bl" else instruction.d))
    offset, code = out.size - 4, out.finish()
    return code[:offset], int.from_bytes(code[offset : offset + 4], "little"), code[offset + 4 :]


def look_up(start: int, entries: int, table: int, origin: int) -> bytes:
    """Code that goes to the guest address in `JUMP_TARGET`, without a branch of its own, which would end a block.

    The table has an offset from `origin` for each word from `start`. An address outside it takes the first entry.
    """
    out = Emitter()
    target, index = out.temporary(), out.temporary()
    assert target is R[causes.JUMP_TARGET]
    out.emit_constant("SUB", start, target, index)
    out.emit("ROR", constant(2), index, index)  # a misaligned target becomes a huge index
    out.emit_constant("CMP", entries, index)
    out.emit("CSEL", host.condition("LO"), index, ZR, index)
    out.emit("MOVWU", at(out.load_constant(table, out.temporary()), 0, host.shifted(index, 2)), index)
    out.emit_constant("ADD", origin, index, index)
    out.emit("JMP", at(index))
    return out.finish()
