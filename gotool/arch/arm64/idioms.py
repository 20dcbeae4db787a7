"""What data flow needs to know of arm64's instructions."""

from __future__ import annotations

import re
from operator import eq, ge, gt, le, lt, ne

from gotool.arch.idioms import Comparison, ControlAccess, Idioms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction


class Arm64Idioms(Idioms):
    move = "MOVD"
    adds = ("ADD",)
    subtracts = ("SUB",)
    left_shift = "LSL"

    zeroing = ("eor",)
    branch_tests = {
        "b.eq": eq,
        "cbz": eq,
        "b.ne": ne,
        "cbnz": ne,
        "b.lt": lt,
        "b.lo": lt,
        "b.le": le,
        "b.ls": le,
        "b.gt": gt,
        "b.hi": gt,
        "b.ge": ge,
        "b.hs": ge,
    }
    comparisons = {"cmp": Comparison.REVERSED, "subs": Comparison.REVERSED}

    keep_pointers = ("add", "sub", "csel", "csinc", "cinc", "madd", "umaddl", "smaddl", "mov", "ins", "umov", "dup")
    ands = ("and", "ands")
    ors = ("orr", "eor")
    clears = ("bic", "bics")
    copies = ("fmov",)

    narrow = {
        1: r"[su]xtb |(dup|mov) [vz]\d+\.\d*b|tbn?z \w+, #[0-7],|[su]bfx \w+, \w+, #0, #8$",
        2: r"[su]xth |(dup|mov) [vz]\d+\.\d*h|[su]bfx \w+, \w+, #0, #0x10$",
        4: r"sxtw |[su]mull x|[su]bfx \w+, \w+, #0, #0x20$",
    }

    commutative = (
        r"([sufp]|[su]q|[su]r?h|sqr?d)?(add[ls]?|mul[hlx]?|ml[as]l?|max(nm)?|min(nm)?|ab[ad]l?|dot)2?"
        r"|ands?|orr|eor|adcs?|f?cmeq|cmtst"
    )
    other_moves = ("movz.x", "movz.w")
    without_rows = r"\b[zp]\d|^(add[vp]l|rdvl|(cnt|inc|dec)[bhwd]) "
    relative = ("adr",)

    system_units = ("FPCR", "FPSR")
    control_register = "FPCR"
    control_bits = 0x07FF_BF07

    def bytes_read(self, text: str, register: int) -> int:
        """The register's name shows whether it has 32 bits."""
        is_narrow = re.search(rf"\bw{register}\b", text) and not re.search(rf"\bx{register}\b", text)
        return min(super().bytes_read(text, register), 4 if is_narrow else 8)

    def control_access(self, instruction: Instruction) -> ControlAccess | None:
        name, operands = instruction.row.name, instruction.operands
        if name == "mrs" and operands[0].suffix == "FPCR":
            return ControlAccess(into=operands[1])
        return ControlAccess(source=operands[0]) if name == "msr" and operands[1].suffix == "FPCR" else None


IDIOMS = Arm64Idioms()
