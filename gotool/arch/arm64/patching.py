"""How linked arm64 code is patched and mutated."""

from types import MappingProxyType

from gotool.arch.patching import Patching
from gotool.obj.addr import signed

_FORCED = {
    **{
        f"{name}{w}": tuple(each.replace("@", w).replace("MOVE", "MOVWU" if w else "MOVD") for each in ways)
        for w in ("", "W")
        for name, ways in {
            "ADC": ("ADD@ {all}", "ADD@ {all}; ADD@ $1, {last}"),
            "ADCS": ("ADDS@ {all}", "CMP ZR, ZR; ADCS@ {all}"),
            "SBC": ("SUB@ {all}", "SUB@ {all}; SUB@ $1, {last}"),
            "SBCS": ("SUBS@ {all}", "CMN ZR, ZR; SBCS@ {all}"),
            "NGC": ("NEG@ {all}", "MVN@ {all}"),
            "NGCS": ("NEGS@ {all}", "CMN ZR, ZR; NGCS@ {all}"),
            "CSEL": ("MOVE {1}, {last}", "MOVE {2}, {last}"),
            "CSINC": ("MOVE {1}, {last}", "MOVE {2}, {last}; ADD@ $1, {last}"),
            "CSINV": ("MOVE {1}, {last}", "MVN@ {2}, {last}"),
            "CSNEG": ("MOVE {1}, {last}", "NEG@ {2}, {last}"),
            "CINC": ("MOVE {1}, {last}", "MOVE {1}, {last}; ADD@ $1, {last}"),
            "CINV": ("MOVE {1}, {last}", "MVN@ {1}, {last}"),
            "CNEG": ("MOVE {1}, {last}", "NEG@ {1}, {last}"),
            "CSET": ("MOVD ZR, {last}", "MOVD $1, {last}"),
            "CSETM": ("MOVD ZR, {last}", "MVN@ ZR, {last}"),
        }.items()
    },
    **{f"FCSEL{size}": (f"FMOV{size} {{1}}, {{last}}", f"FMOV{size} {{2}}, {{last}}") for size in "SD"},
}


class Arm64Patching(Patching):
    jump_bytes = (0x14, 0x94)
    zeros = ("ZR", "$0")
    forced = MappingProxyType(_FORCED)
    opposites = "BEQ BNE BLT BGE BGT BLE BLO BHS BCC BCS BHI BLS BMI BPL BVS BVC CBZ CBNZ CBZW CBNZW TBZ TBNZ"
    constant_carries = MappingProxyType({"CMP ZR, ZR": ("CMP", "SUB"), "CMN ZR, ZR": ("CMN", "ADD")})
    alterations = (
        *(("ADD", "SUB"), ("SUB", "ADD"), ("EOR", "ORR"), ("AND", "ORR"), ("ORR", "AND")),
        *(("UMULH", "MUL"), ("LSL", "LSR"), ("LSR", "ASR"), ("ASR", "LSR")),
    )

    def displacement(self, word: int) -> int:
        return 4 * signed(word, 26)

    def field(self, word: int, displacement: int) -> int:
        return displacement >> 2 & 0x3FF_FFFF

    def inversion_bit(self, word: int) -> int:
        return 1 if word >> 24 == 0x54 else 1 << 24


PATCHING = Arm64Patching()
