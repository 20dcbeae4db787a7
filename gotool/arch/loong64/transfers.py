"""The lanes of X0 to X31. V0 is the low half of X0 and F0 its low quarter, and a write to those may leave the rest."""

from __future__ import annotations

from gotool.arch.transfers import Lanes
from gotool.obj.addr import ELEMENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction
    from gotool.obj.addr import Addr

_ELEMENT_SIZES = {"B": 1, "H": 2, "W": 4, "V": 8, "BU": 1, "HU": 2, "WU": 4, "VU": 8}
_ELEMENT_MOVES = ("vpickve2gr", "xvpickve2gr", "vreplvei", "xvpickve")
_BITWISE = ("and", "or", "xor", "nor", "andn", "orn", "bitsel", "andi", "ori", "xori")
_BY_ELEMENT = ("add", "sub", "addi", "subi", "neg", "mul", "slli", "srli", "srai", "rotri", "seq", "seqi")
_LANE_SIZES = {"b": 1, "h": 2, "w": 4, "d": 8}
_IN_ORDER = ("vld", "vldx", "vst", "vstx", "fld.d", "fldx.d", "fst.d", "fstx.d")


class _Lanes(Lanes):
    width = 32
    banks = ("F", "V", "X")
    element_sizes = _ELEMENT_SIZES

    def source_bytes(self, instruction: Instruction, operand: Addr) -> range:
        is_move = operand.kind == ELEMENT and instruction.row.name.partition(".")[0] in _ELEMENT_MOVES
        return self.element(operand) if is_move else _named(operand)

    def destination_bytes(self, instruction: Instruction, operand: Addr) -> range:
        return self.element(operand) if operand.kind == ELEMENT else _named(operand)

    def keeps_the_rest(self, operand: Addr) -> bool:
        return True

    def lane(self, instruction: Instruction) -> int:
        name, _, size = instruction.row.name.removeprefix("x").partition(".")
        if not name.startswith("v"):
            return 0
        return 1 if name[1:] in _BITWISE else _LANE_SIZES.get(size[:1], 0) if name[1:] in _BY_ELEMENT else 0

    def is_in_order(self, instruction: Instruction) -> bool:
        return instruction.row.name.removeprefix("x") in _IN_ORDER


def _named(operand: Addr) -> range:
    return range(operand.reg.size if operand.reg else 0)


LANES = _Lanes()
