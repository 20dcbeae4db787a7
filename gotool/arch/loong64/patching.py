"""How linked loong64 code is patched and mutated."""

from types import MappingProxyType

from gotool.arch.patching import Patching
from gotool.obj.addr import signed

_FORCED = {
    **dict.fromkeys(("SGT", "SGTU"), ("MOVV $0, {last}", "MOVV $1, {last}")),
    **dict.fromkeys(("MASKEQZ", "MASKNEZ"), ("MOVV $0, {last}", "MOVV {1}, {last}")),
}


class Loong64Patching(Patching):
    jump_bytes = (0x50, 0x54)
    zeros = ("$0", "R0")
    forced = MappingProxyType(_FORCED)
    opposites = "BEQ BNE BLT BGE BLTU BGEU BLTZ BGEZ BGTZ BLEZ BFPT BFPF"
    constant_carries = MappingProxyType({})
    alterations = (("ADD", "SUB"), ("SUB", "ADD"), ("XOR", "OR"), ("AND", "OR"), ("OR", "AND"), ("MULHVU", "MULV"))

    def displacement(self, word: int) -> int:
        return 4 * signed(word << 16 | word >> 10 & 0xFFFF, 26)

    def field(self, word: int, displacement: int) -> int:
        return (displacement >> 2 & 0xFFFF) << 10 | displacement >> 18 & 0x3FF

    def inversion_bit(self, word: int) -> int:
        return 1 << 8 if word >> 26 == 0x12 else 1 << 26


PATCHING = Loong64Patching()
