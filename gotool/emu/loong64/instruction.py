"""A guest instruction, taken apart for the rules that translate and interpret it."""

from __future__ import annotations

from functools import lru_cache

from gotool.arch.loong64.table import decode_native

_SIZES = {"b": 1, "h": 2, "w": 4, "s": 4, "d": 8, "l": 8, "q": 16}


class Instruction:
    """`xvmulwev.h.bu.b` has the stem `vmulwev`, the types `h`, `bu` and `b`, and two lanes."""

    __slots__ = ("a", "d", "imm", "j", "k", "lanes", "name", "operands", "size", "stem", "types")

    def __init__(self, name: str, operands: dict[str, int]) -> None:
        self.name = name
        self.operands = operands
        self.stem, *self.types = name.split(".")
        self.lanes = 0  #: of 128 bits; a scalar instruction has none
        if name.startswith(("v", "xv")):
            self.lanes = 2 if "xv" in self.stem else 1
            self.stem = self.stem.removeprefix("x")
        self.size = self.size_of(0) if self.types else 8  #: of the result, or of each of its elements
        self.imm = operands.get("imm", 0)
        # The registers in the manual's four places, whatever their bank. An unused place holds 0.
        places = {field[1]: number for field, number in operands.items() if len(field) == 2}
        self.d, self.j, self.k, self.a = [places.get(place, 0) for place in "djka"]

    def size_of(self, position: int) -> int:
        """Bytes in one of the types. What names no size, like the `v` of `vand.v`, works on doublewords."""
        return _SIZES.get(self.types[position].removesuffix("u"), 8)

    def is_signed(self, position: int) -> bool:
        return not (self.types and self.types[position].endswith("u"))

    @property
    def sources(self) -> list[int]:
        """The floating-point or vector registers in the places j, k and a."""
        return [self.operands[bank + place] for place in "jka" for bank in "fv" if bank + place in self.operands]


@lru_cache(8192)
def decode(word: int) -> Instruction | None:
    """None for a word that user code cannot run."""
    native = decode_native(word)
    return Instruction(*native) if native else None
