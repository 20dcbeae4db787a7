"""What data flow needs to know of ppc64's instructions."""

from __future__ import annotations

from operator import eq, ge, gt, le, lt, ne

from gotool.arch.idioms import Comparison, ControlAccess, Idioms
from gotool.obj.addr import constant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

_ROUNDING, _ENABLES = 0x03, 0xF8
#: Each lane's count is the low five bits, or fewer, of the same lane of the second source.
_NARROW_SHIFTS = {f"v{way}{lane}" for way in ("rl", "sl", "sr", "sra") for lane in "bhw"}
_LANE_BYTES = {"b": 1, "h": 2, "w": 4}


class Ppc64Idioms(Idioms):
    move = "MOVD"
    adds = ("ADD",)
    subtracts = ("SUB",)
    left_shift = "SLD"

    zeroing = ("xor", "subf")
    counting = {"bdnz": "CTR"}
    branch_tests = {"beq": eq, "bne": ne, "bdnz": ne, "blt": lt, "ble": le, "bgt": gt, "bge": ge}
    comparisons = {
        **dict.fromkeys(("cmpd", "cmpdi", "cmpld", "cmpldi"), Comparison.IN_ORDER),
        **dict.fromkeys(("addic.", "add.", "subf."), Comparison.RESULT),
    }

    keep_pointers = ("addis", "isel", "or", "vor", "xxlor", "xxpermdi", "mtvsrdd")
    ands = ("and", "and.", "andi.")
    ors = ("or", "or.", "ori", "xor", "xori")
    clears = ("andc", "andc.")
    copies = ("mtvsrd", "mfvsrd", "fmr")

    narrow = {
        1: r"extsb\.? |clrlwi \w+, \w+, 0x18$",
        2: r"extsh\.? |clrlwi \w+, \w+, 0x10$",
        4: r"(cmpl?wi?|extsw|mul[lh]wu?|divwu?|mod[su]w|s[lr]wi?|srawi?|clrlwi|rotlwi?|rlwinm|mt(vs|fp|v)rw[azs])\.? "
        r"|(clrldi \w+, \w+|rldic \w+, \w+, 0), 0x20$",
    }

    commutative = r"(v|xxl|x[sv]|f)?(add|mull|mulh|max|min|avg|cmpeq|and$|or$|xor|nor|nand|eqv|pmsum)\w*\.?"
    relative = ("addpcis",)

    system_units = ("SPR(", "MSR", "FPSCR", "VSCR")
    control_register = "FPSCR"
    control_bits = 0xFF

    def control_access(self, instruction: Instruction) -> ControlAccess | None:
        """The manual numbers FPSCR's bits, and its fields of four, from the most significant."""
        word, operands = instruction.word, instruction.operands
        is_upper_half = word >> 16 & 1  # of mtfsf and mtfsfi, which has only the decimal rounding mode
        match instruction.row.name.removesuffix("."):
            case "mffs" | "mffsl":
                return ControlAccess(into=operands[-1])
            case "mffsce":
                return ControlAccess(into=operands[-1], source=constant(0), bits=_ENABLES)
            case "mffscrn" | "mffscrni":
                return ControlAccess(into=operands[-1], source=operands[0], bits=_ROUNDING)
            case "mtfsb0" | "mtfsb1" as name:
                return ControlAccess(source=constant(-int(name[-1])), bits=1 << 31 - (word >> 21 & 31))
            case "mtfsfi" if not is_upper_half:
                shift = 28 - 4 * (word >> 23 & 7)
                return ControlAccess(source=constant((word >> 12 & 15) << shift), bits=15 << shift)
            case "mtfsf" if word >> 25 & 1:
                return ControlAccess(source=instruction["frb"])
            case "mtfsf" if not is_upper_half:
                fields = sum(15 << 4 * field for field in range(8) if word >> 17 + field & 1)
                return ControlAccess(source=instruction["frb"], bits=fields)
        return None

    def is_harmless_truncation(self, truncated: Instruction, user: Instruction) -> bool:
        """`VSPLTISW $20` gives -12, which has the same low five bits, and so is the same count for a shift."""
        splat, shift = truncated.row.name, user.row.name
        if not splat.startswith("vspltis") or shift not in _NARROW_SHIFTS:
            return False
        is_only_the_count = user["vra"].reg is not truncated["vrt"].reg
        return is_only_the_count and _LANE_BYTES[splat[-1]] <= _LANE_BYTES[shift[-1]]


IDIOMS = Ppc64Idioms()
