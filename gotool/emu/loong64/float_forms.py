"""Reads a floating-point instruction, scalar or vector, as one operation on some elements."""

from __future__ import annotations

from gotool.emu.loong64.registers import LANE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.loong64.instruction import Instruction

_CONVERSIONS = ("fcvt", "ffint", "ftint", "frint")

#: The relations for which a comparison holds, by its name after the letter that says whether NaNs signal.
_RELATIONS = {
    "af": "",
    "lt": "<",
    "eq": "=",
    "le": "<=",
    "ne": "<>",
    "or": "<=>",
    "un": "?",
    "ult": "<?",
    "ueq": "=?",
    "ule": "<=?",
    "une": "<>?",
}


def operation_of(instruction: Instruction) -> str:
    """The scalar stem, without what a conversion adds to it."""
    stem = instruction.stem.removeprefix("v")
    return next((name for name in _CONVERSIONS if stem.startswith(name)), stem)


class FloatForm:
    """`vftintrzh.l.s` is the operation `ftint`, rounding `rz`, from the high singles of each lane to longs."""

    __slots__ = ("condition", "is_vector", "operands", "operation", "result_size", "rounding", "source_size")

    def __init__(self, instruction: Instruction) -> None:
        self.is_vector = instruction.lanes > 0
        stem = instruction.stem.removeprefix("v")
        self.operation = operation_of(instruction)
        variant = stem.removeprefix(self.operation)
        self.rounding = variant.rstrip("lh")  #: `rne`, `rz`, `rp` or `rm`; empty where FCSR decides
        self.condition = instruction.types[0] if stem == "fcmp" else ""
        self.source_size = instruction.size_of(-1)
        self.result_size = self.source_size if self.condition else instruction.size
        #: For each element of the result, its operands as (register, index of the element there).
        self.operands = self._select(instruction, high=variant.endswith("h"))

    @property
    def relations(self) -> str:
        """Those of <, =, > and ? (unordered) for which a comparison holds."""
        return _RELATIONS[self.condition[1:]]

    def _select(self, instruction: Instruction, high: bool) -> list[list[tuple[int, int]]]:
        sources = instruction.sources
        if not self.is_vector:
            return [[(register, 0) for register in sources]]
        results, elements = LANE // self.result_size, LANE // self.source_size
        operands = []
        for start in range(0, elements * instruction.lanes, elements):
            if results > elements:  # narrowing: the second source fills the low half of the lane
                operands += [[(register, start + n)] for register in reversed(sources) for n in range(elements)]
            else:
                first = start + (results if high else 0)
                operands += [[(register, first + n) for register in sources] for n in range(results)]
        return operands
