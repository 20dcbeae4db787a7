"""The lanes of VS0 to VS63, whose bytes the ISA numbers from the most significant. F0 is the first 8 of VS0."""

from __future__ import annotations

from gotool.arch.transfers import Lanes, Transfer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Effects, Instruction
    from gotool.obj.addr import Addr

_FIRST, _SECOND = range(8), range(8, 16)
_HALF_READ = {"mfvsrd": _FIRST, "mfvsrwz": _FIRST, "mfvsrld": _SECOND}
_BITWISE = ("vand", "vandc", "vor", "vxor", "vnor", "vsel", "xxland", "xxlandc", "xxlor", "xxlxor", "xxlnor", "xxsel")
_BY_DOUBLEWORD = ("lxvd2x", "stxvd2x")  # Either byte order keeps their two halves in place.
_MODULAR = {
    f"v{op}u{letter}m": size for op in ("add", "sub") for letter, size in zip("bhwd", (1, 2, 4, 8), strict=True)
}


class _Lanes(Lanes):
    banks = ("F", "V", "VS")

    def source_bytes(self, instruction: Instruction, operand: Addr) -> range:
        return _FIRST if operand.reg and operand.reg.bank == "F" else _HALF_READ.get(instruction.row.name, range(16))

    def lane(self, instruction: Instruction) -> int:
        name = instruction.row.name
        return 1 if name in _BITWISE else 8 if name in _BY_DOUBLEWORD else _MODULAR.get(name, 0)

    def is_in_order(self, instruction: Instruction) -> bool:
        return instruction.row.name in _BY_DOUBLEWORD

    def transfers(self, instruction: Instruction, effects: Effects) -> list[Transfer]:
        if instruction.row.name not in ("mtvsrdd", "xxpermdi"):
            return super().transfers(instruction, effects)
        first, second, *choice, destination = instruction.operands
        halves = [(_FIRST, _SECOND)[choice[0].offset >> bit & 1] if choice else None for bit in (1, 0)]
        return [
            Transfer((destination.units()[0], half), [(unit, chosen) for unit in source.units()])
            for half, source, chosen in zip((_FIRST, _SECOND), (first, second), halves, strict=True)
        ]


LANES = _Lanes()
