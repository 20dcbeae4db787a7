"""Operands that no instruction takes, but that Go assembles anyway, as something else.

We emit what Go does, since that is what will run, and record the difference as the Prog's surprise.
"""

from __future__ import annotations

from gotool.arch.arm64.registers import RSP, ZR
from gotool.arch.arm64.vector_fields import consecutive, is_consecutive
from gotool.obj.addr import ELEMENT, FLOAT, LIST, MEMORY, PAIR, REGISTER, VECTOR, Addr

_LIST_ARRANGEMENTS = ("B8", "B16", "H4", "H8", "S2", "S4", "D1", "D2")
_FIXED_LISTS = ("VLD2", "VLD3", "VLD4", "VST2", "VST3", "VST4", "VLD1R", "VLD2R", "VLD3R", "VLD4R")
_SIZES = ("B", "H", "S", "D")
#: Go converts between single and double precision, although it also takes the arrangements of `_IGNORED_SIZES`.
_CONVERSIONS = {"VFCVTN": ("D2", "S2"), "VFCVTN2": ("D2", "S4"), "VFCVTL": ("S2", "D2"), "VFCVTL2": ("S4", "D2")}
_IGNORED_SIZES = {
    "VFCVTN": [("H8", "B8"), ("S4", "H4")],
    "VFCVTN2": [("H8", "B16"), ("S4", "H8")],
    "VFCVTL": [("S4", "D2")],
    "VFCVTL2": [("S2", "D2")],
}
#: These mean the same however they are written: a table is of whole registers, and the mnemonic says which half.
HARMLESS = ("VTBL", "VTBX", "VFCVTL", "VFCVTL2")
_CONTROL = ("JMP", "CALL", "RET")


def as_go_reads(mnemonic: str, operands: tuple[Addr, ...]) -> tuple[Addr, ...]:
    """The operands that Go would encode. Those that it reads as written stay the same objects."""
    if mnemonic in _CONVERSIONS and _converts_another_size(mnemonic, operands):
        shapes = zip(operands, _CONVERSIONS[mnemonic], strict=True)
        return tuple([Addr(VECTOR, operand.reg, 0, arrangement) for operand, arrangement in shapes])
    return tuple([_misread(mnemonic, operand, operands[-1]) for operand in operands])


def _converts_another_size(mnemonic: str, operands: tuple[Addr, ...]) -> bool:
    return tuple(operand.suffix for operand in operands if operand.kind == VECTOR) in _IGNORED_SIZES[mnemonic]


def _misread(mnemonic: str, operand: Addr, destination: Addr) -> Addr:
    if operand.kind == MEMORY:
        return _misread_place(mnemonic, operand)
    if operand.kind == LIST:
        return _misread_list(mnemonic, operand)
    if operand.kind == PAIR and "XP" in mnemonic and RSP.operand in operand.items:
        return Addr(PAIR, items=tuple([ZR.operand if item is RSP.operand else item for item in operand.items]))
    if operand.kind == FLOAT and mnemonic.startswith("FCMP"):
        return Addr(FLOAT)
    if operand.kind == ELEMENT and mnemonic == "VDUP" and destination.kind == VECTOR and operand.suffix in _SIZES:
        return Addr(ELEMENT, operand.reg, operand.offset, destination.suffix[0])
    return operand


def _misread_place(mnemonic: str, place: Addr) -> Addr:
    """Register 31 is RSP as a base, but ZR as an index or a jump's target, whichever of them is written."""
    base, offset, index = place.reg, place.offset, place.index
    if base in (ZR, RSP) and "." not in mnemonic:
        base = ZR if mnemonic in _CONTROL else RSP
    if index and index.kind == REGISTER and index.reg is RSP:
        index = ZR.operand
    if mnemonic == "PRFM" and 0 < offset < 256:
        offset &= -8
    if (base, offset, index) == (place.reg, place.offset, place.index):
        return place
    return Addr(MEMORY, base, offset, index=index)


def _misread_list(mnemonic: str, registers: Addr) -> Addr:
    """VTBL's table is always of bytes, and only VLD1 and VST1 take their number of registers from the list."""
    first, count = registers.items[0], len(registers.items)
    if first.kind != VECTOR or first.suffix not in _LIST_ARRANGEMENTS:
        return registers
    if count > 4 or not is_consecutive(registers):
        return registers
    if mnemonic in ("VTBL", "VTBX"):
        return consecutive(Addr(VECTOR, first.reg, 0, "B16"), count)
    if mnemonic in _FIXED_LISTS:
        return consecutive(first, int(mnemonic[3]))
    return registers
