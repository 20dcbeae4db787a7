"""A scalar floating-point result clears the low half of its vector register. unicorn leaves that half as it was.

Putting that right takes a trap for each such instruction, so it is done only for the registers that the same
function also reads as vectors, and in a snippet without loops.
"""

from __future__ import annotations

import functools

from gotool.arch.ppc64.table import TABLE, is_prefix
from gotool.emu.ppc64.corrections import may_write_scalar
from gotool.isa.instruction import Effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.isa.instruction import Instruction

_VECTOR_BANKS = ("V", "VS", "A")
_READ_HIGH_HALF = ("stxsd", "stxss", "stxsi", "mfvsrd", "mfvsrwz")


def _is_scalar(instruction: Instruction) -> bool:
    name = instruction.row.name
    return name.startswith(_READ_HIGH_HALF) or (name.startswith(("xs", "lxs")) and "qp" not in name)


@functools.lru_cache(maxsize=4096)
def scalar_results(instruction: Instruction) -> tuple[str, ...]:
    """The vector registers of which an instruction sets only the high half."""
    if not _is_scalar(instruction) and not any(each.reg and each.reg.bank == "F" for each in instruction.operands):
        return ()
    return tuple(unit for unit in Effects(instruction).writes if unit.startswith("V"))


def _vectors_read(instruction: Instruction) -> set[str]:
    if _is_scalar(instruction):
        return set()
    if instruction.row.name == "xxpermdi":  # the usual way to make a vector of scalars
        first, second, choice, _ = instruction.operands
        return {*(first.units() if choice.offset & 2 else ()), *(second.units() if choice.offset & 1 else ())}
    sources = [each for each in Effects(instruction).sources if each.reg and each.reg.bank in _VECTOR_BANKS]
    return {unit for source in sources for unit in source.units()}


def observed_scalar_writes(words: Sequence[int], *, all_observed: bool) -> set[int]:
    """The words that write a scalar to a register which some other word may read whole."""
    whole = {
        word << 32 | after if is_prefix(word) else word for word, after in zip(words, (*words[1:], 0), strict=True)
    }
    instructions = list(filter(None, map(TABLE.decode, whole)))
    used = scalar_results if all_observed else _vectors_read
    observed = {unit for instruction in instructions for unit in used(instruction)}
    return {
        instruction.word
        for instruction in instructions
        if may_write_scalar(instruction.word) and observed.intersection(scalar_results(instruction))
    }
