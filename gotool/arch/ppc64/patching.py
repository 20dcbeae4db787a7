"""How linked ppc64 code is patched and mutated."""

import re
from types import MappingProxyType

from gotool.arch.patching import Patching
from gotool.obj.addr import signed

_SET_CARRY = "ADDC $-1, R1, R1; ADD $1, R1"  # No register is sure to be free, and R1 is never zero.
_FORCED = {
    **{
        name + dot: (f"ADDC $0, R1, R1; {name}{dot} {{all}}", f"{_SET_CARRY}; {name}{dot} {{all}}")
        for name in ("ADDE", "ADDZE", "ADDME", "SUBE", "SUBZE", "SUBME")
        for dot in ("", "CC")
    },
    "ISEL": ("MOVD {1}, {last}", "MOVD {2}, {last}"),
    **dict.fromkeys(("SETBC", "SETBCR"), ("MOVD $0, {last}", "MOVD $1, {last}")),
    **dict.fromkeys(("VSEL", "XXSEL"), ("XXLOR {0}, {0}, {last}", "XXLOR {1}, {1}, {last}")),
}
_OPPOSITE_OPTIONS = {"12": "4", "4": "12", "16": "18", "18": "16"}  # The first operand of BC.
_CONDITION, _ALWAYS, _BRANCH_BY_8 = 0x03FF_0000, 0x0280_0000, 0x4000_0008


class Ppc64Patching(Patching):
    jump_bytes = (0x48,)
    zeros = ("$0", "R0")
    forced = MappingProxyType(_FORCED)
    opposites = "BEQ BNE BLT BGE BGT BLE BVS BVC BDNZ BDZ"
    constant_carries = MappingProxyType({"ADDC R0, R0": ("ADDC $0",)})
    alterations = (("ADD", "SUB"), ("SUB", "ADD"), ("XOR", "OR"), ("AND", "OR"), ("OR", "AND"), ("MULHDU", "MULLD"))

    def displacement(self, word: int) -> int:
        return signed(word & ~3, 26)

    def field(self, word: int, displacement: int) -> int:
        return displacement & 0x3FF_FFFC | word & 3

    def inversion_bit(self, word: int) -> int:
        return 1 << 22 if word >> 25 & 1 else 1 << 24  # One that tests only the counter, or a condition.

    def inverted(self, text: str) -> str | None:
        if (option := re.match(r"BC \$?(\d+)", text)) and option[1] in _OPPOSITE_OPTIONS:
            return text.replace(option[1], _OPPOSITE_OPTIONS[option[1]], 1)
        return super().inverted(text)

    def split_indirect(self, word: int) -> tuple[int, int]:
        return _BRANCH_BY_8 | word & _CONDITION, word & ~_CONDITION | _ALWAYS


PATCHING = Ppc64Patching()
