"""loong64's own syntax."""

from __future__ import annotations

from gotool.arch.loong64.registers import BANKS
from gotool.arch.native import Syntax, operands_of, plain
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.arch.native import Statement, Value
    from gotool.obj.addr import Register


def _series(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{n}" for n in range(count)]


# The names that the calling convention gives the registers, in order.
_GENERAL = ["zero", "ra", "tp", "sp", *_series("a", 8), *_series("t", 9), "r21", "fp", *_series("s", 9)]
_FLOATS = [*_series("fa", 8), *_series("ft", 16), *_series("fs", 8)]
_PREFIXES = {"R": "r", "F": "f", "V": "vr", "X": "xr", "FCC": "fcc", "FCSR": "fcsr"}
_ZERO = ("R", 0)
#: These load every element with a constant, as `vldi` does, with the element's size above the constant.
_REPEATS = {f"{bank}repli.{size}": code for bank in ("v", "xv") for code, size in enumerate("bhwd")}
#: Branches that are others with their registers exchanged.
_REVERSED = {"bgt": "blt", "ble": "bge", "bgtu": "bltu", "bleu": "bgeu"}
_NAMES: dict[str, Value] = {
    **{f"{prefix}{n}": (bank, n) for bank, prefix in _PREFIXES.items() for n in range(len(BANKS[bank]))},
    **{name: ("R", n) for n, name in enumerate(_GENERAL)},
    **{name: ("F", n) for n, name in enumerate(_FLOATS)},
    "s9": ("R", 22),
}


class Loong64Syntax(Syntax):
    names = _NAMES

    def normalize(self, mnemonic: str, operands: str) -> tuple[str, str]:
        return mnemonic, operands.replace("$", "")

    def registers(self, value: Value) -> Sequence[Register | None]:
        return (BANKS[value[0]][int(value[1])],) if value[0] else ()

    def synonyms(self, statement: Statement) -> Iterator[Statement]:
        mnemonic = str(statement[0])
        match mnemonic, operands_of(statement):
            case _, [first, second, target] if mnemonic in _REVERSED:
                yield plain(_REVERSED[mnemonic], second, first, target)
            case "bltz" | "bgez", [register, target]:
                yield plain(mnemonic[:3], register, _ZERO, target)
            case "bgtz" | "blez", [register, target]:
                yield plain(_REVERSED[mnemonic[:3]], _ZERO, register, target)
            case "li.w" | "li.d", [register, ("", int(value))]:
                yield plain("ori" if value >= 0 else "addi.w", register, _ZERO, value)
                if value == signed(value, 32) and not value & 0xFFF:
                    yield plain("lu12i.w", register, value >> 12)
            case _, [register, ("", int(value))] if mnemonic in _REPEATS and -512 <= value < 512:
                yield plain(mnemonic.partition("repli")[0] + "ldi", register, _REPEATS[mnemonic] << 10 | value & 0x3FF)
            case _, [*registers, ("", 0)] if mnemonic.startswith(("am", "sc.q", "llacq", "screl")):
                yield plain(mnemonic, *registers)


SYNTAX = Loong64Syntax
