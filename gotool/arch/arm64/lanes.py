"""How arm64's instructions see their vector registers, and the names of its flags."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

FLAGS = {
    "NZCV": {"N": 31, "Z": 30, "C": 29, "V": 28},
    "FPSR": {"QC": 27, "IDC": 7, "IXC": 4, "UFC": 3, "OFC": 2, "DZC": 1, "IOC": 0},
}

_SIZES = {"B": 1, "H": 2, "S": 4, "D": 8, "Q": 16}
_TO_INTEGER = re.compile(r"fcvt[amnpz][su]|fjcvtzs")
_MASKS = re.compile(r"fcm(eq|ge|gt|le|lt)|fac")
_SIGNED = re.compile(r"s(?!ub|h[al]|l[il]|ri|m[34]|t)|abs|neg|cm(ge|gt|le|lt)")


def lane_type(instruction: Instruction, index: int, is_result: bool) -> str:
    """How an operand's register is read or written: a letter for the kind as in numpy, and a size. Empty if unknown."""
    name = instruction.row.name
    size = _size(instruction, index, is_result)
    if name.startswith(("scvtf", "ucvtf")):
        kind = "f" if is_result else "i" if name[0] == "s" else "u"
    elif is_result and _TO_INTEGER.match(name):
        kind = "u" if name.partition(".")[0].endswith("u") else "i"
    elif name.startswith("f") or any(each.startswith("F") for each in instruction.row.mnemonics):
        kind = "u" if is_result and _MASKS.match(name) else "f"
    else:
        kind = "i" if _SIGNED.match(name) else "u"
    return f"{kind}{size}" if 0 < size <= 8 else ""


def _size(instruction: Instruction, index: int, is_result: bool) -> int:
    operand, row = instruction.operands[index], instruction.row
    if suffix := (operand.items[0] if operand.items else operand).suffix:
        return _SIZES.get(suffix[0], 0)
    if (form := row.field_names[index].partition(".")[2]) in ("b", "h", "s", "d"):
        return _SIZES[form.upper()]
    if row.name == "fcvt":  # FCVTSD is from S to D
        return _SIZES[row.mnemonics[0][-1 if is_result else -2]]
    if letters := re.findall("[hsd]", row.name.partition(".")[2]):
        return _SIZES[letters[0].upper()]
    if row.mnemonics and row.mnemonics[0].startswith(("F", "SCVTF", "UCVTF")):
        return _SIZES.get(row.mnemonics[0].partition(".")[0].removesuffix("W")[-1], 0)
    # A sum across lanes has the size of its source's, or twice that if it is long.
    others = [_SIZES.get(each.suffix[0], 0) for each in instruction.operands if each.suffix]
    return others[0] << row.name.endswith("lv") if others else 0
