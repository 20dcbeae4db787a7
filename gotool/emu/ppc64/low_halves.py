"""A scalar result clears the low half of its vector register. unicorn leaves that half as it was.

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
    from collections.abc import Collection, Sequence

    from gotool.isa.instruction import Instruction

_MTVSRD, _MTVSRDD, _NO_OP = 0x7C000166, 0x7C000366, 0x60000000
_VECTOR_BANKS = ("V", "VS", "A")
_READ_HIGH_HALF = ("stxsd", "stxss", "stxsi", "mfvsrd", "mfvsrwz")


def _is_scalar(instruction: Instruction) -> bool:
    name = instruction.row.name
    if name in ("mtvsrd", "mtvsrwa", "mtvsrwz"):
        return True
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


def moves_that_clear(words: Collection[int]) -> dict[int, int]:
    """MTVSRD is too common to trap. While R0 holds its zero, MTVSRDD with R0 for the low half does the same."""
    moves = {word: word ^ _MTVSRD | _MTVSRDD for word in words if word & 0xFC00FFFE == _MTVSRD}
    return {} if not moves or any(map(_writes_r0, words)) else moves


def _writes_r0(word: int) -> bool:
    if word == _NO_OP or word >> 26 in (4, 16, 18, 19, 60) or (word >> 21 & 31 and word >> 16 & 31):
        return False
    instruction = TABLE.decode(word)
    return instruction is not None and "R0" in Effects(instruction).writes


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
