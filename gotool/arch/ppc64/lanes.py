"""How ppc64's instructions see their vector registers, and the names of its flags."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

FLAGS = {
    "CR": {f"CR{n // 4}{('LT', 'GT', 'EQ', 'SO')[n % 4]}": 31 - n for n in range(32)},
    "XER": {"SO": 31, "OV": 30, "CA": 29, "OV32": 19, "CA32": 18},
    "FPSCR": {"FX": 31, "VX": 29, "OX": 28, "UX": 27, "ZX": 26, "XX": 25, "FL": 15, "FG": 14, "FE": 13, "FU": 12},
    "VSCR": {"NJ": 16, "SAT": 0},
}

_SIZES = {"b": 1, "h": 2, "w": 4, "d": 8, "q": 16}
_CONVERTED = {"sp": "f4", "dp": "f8", "hp": "f2", "sxw": "i4", "sxd": "i8", "uxw": "u4", "uxd": "u8"}
_CONVERSION = re.compile(rf"xvcv({'|'.join(_CONVERTED)})({'|'.join(_CONVERTED)})s?")
#: The sources' and the result's types, where the name does not follow the rule.
_IRREGULAR = {
    "vcfsx": ("i4", "f4"),
    "vcfux": ("u4", "f4"),
    "vctsxs": ("f4", "i4"),
    "vctuxs": ("f4", "u4"),
    **dict.fromkeys(("vrfim", "vrfin", "vrfip", "vrfiz"), ("f4", "f4")),
    **dict.fromkeys(("vperm", "vpermxor", "vsldoi", "vsbox", "vcipher", "vncipher", "lxvb16x"), ("u1", "u1")),
    **dict.fromkeys(("lxvw4x", "stxvw4x", "xxsldwi"), ("u4", "u4")),
    **dict.fromkeys(("lxvd2x", "stxvd2x", "xxpermdi", "mtvsrdd"), ("u8", "u8")),
    **dict.fromkeys(("vand", "xxland", "xxlnand", "vnand", "vgbbd"), ("", "")),
}
_INTEGER = re.compile(r"(?:v|xx)\w+?([su]?)([bhwdq])(?:[ms]|[su]s|um)?")
_WIDENING = ("vmule", "vmulo", "vupk", "vpmsum")


def lane_type(instruction: Instruction, index: int, is_result: bool) -> str:
    """How an operand's register is read or written: a letter for the kind as in numpy, and a size. Empty if unknown."""
    name = instruction.row.name.removesuffix(".")
    if name in _IRREGULAR:
        return _IRREGULAR[name][is_result]
    if name.startswith(("f", "lf", "stf", "xs")):
        return _scalar_type(name, is_result)
    if conversion := _CONVERSION.fullmatch(name):
        return _CONVERTED[conversion[1 + is_result]]
    if name.endswith(("fp", "sp", "dp")) or name.startswith(("xvrsp", "xvrdp")):
        kind = "u" if is_result and "cmp" in name else "f"
        return kind + ("8" if name.endswith("dp") or name.startswith("xvrdp") else "4")
    if not (found := _INTEGER.fullmatch(name)):
        return ""
    size = _SIZES[found[2]]
    if is_result:
        size = 2 * size if name.startswith(_WIDENING) else size // 2 if name.startswith("vpk") else size
    return f"{'i' if found[1] == 's' else 'u'}{size}" if 0 < size <= 8 else ""


def _scalar_type(name: str, is_result: bool) -> str:
    """A register holds a scalar of either precision in the format of a float64."""
    if "qp" in name:
        return ""
    if name.startswith("fcti" if is_result else "fcfi"):
        return "i8"
    is_single = name.startswith(("lfs", "stfs")) or (name[0] == "f" and name.endswith("s") and "abs" not in name)
    return "f4" if is_single or (is_result and name == "frsp") else "f8"
