"""What data flow needs to know of loong64's instructions."""

from __future__ import annotations

from operator import eq, ge, lt, ne

from gotool.arch.idioms import ControlAccess, Idioms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

_ENABLES, _ROUNDING = 0x1F, 0x300
#: The control bits that FCSR0 to FCSR3 give access to. FCSR2 has only the flags of past exceptions.
_VIEWS = (_ENABLES | _ROUNDING, _ENABLES, 0, _ROUNDING)


class Loong64Idioms(Idioms):
    move = "MOVV"
    adds = ("ADDV", "ADDVU")
    subtracts = ("SUBV", "SUBVU")
    left_shift = "SLLV"

    zeroing = ("xor",)
    branch_tests = {"beq": eq, "beqz": eq, "bne": ne, "bnez": ne, "blt": lt, "bltu": lt, "bge": ge, "bgeu": ge}

    keep_pointers = ("alsl.d", "or")
    ands = ("and", "andi")
    ors = ("or", "ori", "xor", "xori")
    clears = ("andn",)
    copies = ("movgr2fr.d", "movfr2gr.d", "fmov.d")

    narrow = {
        1: r"ext\.w\.b |andi .* 0xff$|x?v(repl|ins)gr2vr\.b ",
        2: r"ext\.w\.h |x?v(repl|ins)gr2vr\.h |bstrpick\.[wd] \S+ \S+ 0xf,",
        4: r"(addi?|sub|mulh?|slli?|sr[la]i?|rotri?|c[lt][oz]|movgr2fr|x?v(repl|ins)gr2vr)\.wu? "
        r"|bstrpick\.d \S+ \S+ 0x1f,",
    }

    commutative = r"(x?v)?f?(s?add|mul|muh|max|min|avgr?|absd|seq|and|or|xor|nor)(\.\w+)?"
    relative = ("pc",)

    system_units = ("FCSR",)
    control_register = "FCSR0"
    control_bits = _VIEWS[0]

    def control_access(self, instruction: Instruction) -> ControlAccess | None:
        if instruction.row.name == "movfcsr2gr":
            return ControlAccess(into=instruction.operands[1])
        if instruction.row.name == "movgr2fcsr":
            source, view = instruction.operands
            return ControlAccess(source=source, bits=_VIEWS[view.reg.number]) if view.reg else None
        return None


IDIOMS = Loong64Idioms()
