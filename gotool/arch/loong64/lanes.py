"""How loong64's instructions see their vector registers, and the names of its flags."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

FLAGS = {"FCSR0": {"V": 20, "Z": 19, "O": 18, "U": 17, "I": 16}}

_INTEGERS = {"b": 1, "h": 2, "w": 4, "d": 8, "l": 8}
_FLOATS = {"h": 2, "s": 4, "d": 8}
#: Operations whose plain form is signed, since they have an unsigned one too. The rest do not care.
_SIGNED = ("sadd", "ssub", "max", "min", "avg", "div", "mod", "muh", "sra", "sat", "ssr", "neg", "ext", "hadd", "hsub")


def lane_type(instruction: Instruction, index: int, is_result: bool) -> str:
    """How an operand's register is read or written: a letter for the kind as in numpy, and a size. Empty if unknown.

    A name ends with the result's type, and then the source's if that differs: `vftint.w.s`.
    """
    operation, *suffixes = instruction.row.name.removeprefix("x").removeprefix("v").split(".")
    if operation == "fcmp":
        return f"{'u' if is_result else 'f'}{_FLOATS[suffixes[-1]]}"
    if not suffixes:
        return ""
    suffix = suffixes[0 if is_result else min(1, len(suffixes) - 1)]
    is_float = operation.startswith(("f", "movfr", "movgr2fr")) and not operation.startswith("frstp")
    if operation.startswith(("ftint", "fclass", "ffint")):
        is_float = is_result == operation.startswith("ffint")
    if is_float:
        return f"f{_FLOATS.get(suffix, 4)}"
    is_signed = operation.startswith((*_SIGNED, "ftint", "ffint")) and not suffix.endswith("u")
    return f"{'i' if is_signed else 'u'}{_INTEGERS[suffix[0]]}" if suffix[0] in _INTEGERS else ""
