"""The mnemonics that need more than their rows, each with the function that emits it."""

from __future__ import annotations

from gotool.arch.arm64 import accesses, addressing, arithmetic, branches, directives, moves

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.base import Expansion


def _each(expansion: Expansion, stems: str, *suffixes: str) -> dict[str, Expansion]:
    return {stem + suffix: expansion for stem in stems.split() for suffix in suffixes or ("",)}


_MOVES = "MOVB MOVBU MOVH MOVHU MOVW MOVWU MOVD"
_FLOAT_MOVES = "FMOVS FMOVD FMOVQ"
_PAIRS = "LDP LDPW LDPSW STP STPW FLDPS FLDPD FLDPQ FSTPS FSTPD FSTPQ"

#: The mnemonics that can address `x+0(FP)` and `x-8(SP)`.
FRAME_USERS = frozenset(f"{_MOVES} {_FLOAT_MOVES} {_PAIRS}".split())

EXPANSIONS = {
    **_each(arithmetic.add, "ADD ADDS SUB SUBS CMP CMN", "", "W"),
    **_each(arithmetic.logic, "AND ANDS BIC BICS ORR ORN EOR EON TST", "", "W"),
    **_each(arithmetic.remainder, "REM UREM", "", "W"),
    **_each(arithmetic.bit_field, "BFI BFXIL SBFIZ SBFX UBFIZ UBFX", "", "W"),
    **_each(moves.move, _MOVES),
    **_each(moves.move_float, "FMOVS FMOVD"),
    **_each(moves.move_vector_constant, "VMOVS VMOVD VMOVQ"),
    **_each(addressing.transfer, "FMOVQ"),
    **_each(accesses.pair, _PAIRS),
    **_each(accesses.with_update, f"{_MOVES} {_FLOAT_MOVES} {_PAIRS}", ".P", ".W"),
    **_each(accesses.load_exclusive_pair, "LDXP LDAXP", "", "W"),
    **_each(accesses.store_exclusive, "STXR STLXR", "", "W", "H", "B"),
    **_each(accesses.store_exclusive, "STXP STLXP", "", "W"),
    **_each(accesses.list_with_update, "VLD1 VLD2 VLD3 VLD4 VLD1R VLD2R VLD3R VLD4R VST1 VST2 VST3 VST4", ".P"),
    **dict.fromkeys(branches.CONDITIONAL, branches.conditional),
    **_each(branches.jump, "JMP CALL"),
    **_each(branches.label_address, "ADR ADRP"),
    **_each(directives.word, "WORD"),
    **_each(directives.double_word, "DWORD"),
    **_each(directives.align, "PCALIGN PCALIGNMAX"),
    **_each(directives.placeholder, "NOP"),
}
