"""Shifts by a constant, and rotates whose mask is not written as the hardware holds it."""

from __future__ import annotations

from gotool.arch.ppc64.builder import Builder, Operands, is_general, is_zero
from gotool.arch.ppc64.fields import ANY_32, UNSIGNED_15, run_of_ones
from gotool.arch.ppc64.registers import R0
from gotool.obj.addr import CONSTANT, constant
from gotool.obj.origin import AsmError


def _is_immediate_rotate(operands: Operands) -> bool:
    """Whether these are `$n, Rs, $n, Ra`."""
    return (
        len(operands) == 4
        and operands[0].kind == operands[2].kind == CONSTANT
        and is_general(operands[1])
        and is_general(operands[3])
    )


def _dot(mnemonic: str) -> str:
    return "." if mnemonic.endswith("CC") else ""


def shift(code: Builder, mnemonic: str, operands: Operands) -> None:
    """A count beyond the width is not refused: Go makes a word's 0 and a doubleword's 63."""
    base = mnemonic.removesuffix("CC")
    width = 32 if base.endswith("W") else 64
    if len(operands) not in (2, 3) or operands[0].kind != CONSTANT or not all(map(is_general, operands[1:])):
        code.select(mnemonic, *operands)
    elif is_zero(operands[0]) and base != "EXTSWSLI":
        code.emit(mnemonic, R0.operand, *operands[1:])
    elif operands[0].offset not in UNSIGNED_15[width:] or base.startswith("SRA"):
        code.select(mnemonic, *operands)
    elif width == 32:
        code.emit(f"rlwinm{_dot(mnemonic)}", constant(0), operands[1], constant(0), constant(31), operands[-1])
        if base != "ROTLW" or operands[0].offset % 32:
            code.surprise = f"Go turns the count {operands[0]} into $0"
    else:
        code.emit(mnemonic, constant(63), *operands[1:])
        code.surprise = f"Go turns the count {operands[0]} into $63"


def rotate_with_mask(code: Builder, mnemonic: str, operands: Operands) -> None:
    """RLDC, RLDCL, RLDCR and RLDMI by a constant, with the mask written as its value."""
    base = mnemonic.removesuffix("CC")
    if not _is_immediate_rotate(operands):
        if base == "RLDMI":
            raise AsmError(f"{mnemonic} takes $n, Rn, $mask, Rn")
        code.select(mnemonic, *operands)
        return
    count, source, mask, destination = operands
    if is_zero(count) and base in ("RLDCL", "RLDCR"):
        code.emit(mnemonic, R0.operand, *operands[1:])
        return
    if count.offset not in UNSIGNED_15:
        raise code.out_of_range(mnemonic, count, range(64))
    begin, end = (mask.offset in ANY_32 and run_of_ones(mask.offset, 64)) or (64, -1)
    name, edge, fits, wanted = {
        "RLDCL": ("rldicl", begin, begin == 63, "1, the only mask that Go takes with a constant count (see RLDICL)"),
        "RLDCR": ("rldicr", end, begin == 0, "a 32-bit mask whose ones are all at the left"),
    }.get(base) or (
        "rldic" if base == "RLDC" else "rldimi",
        begin,
        end == 63 - count.offset,
        f"a 32-bit mask with one run of ones, above {count.offset} zeros",
    )
    if not fits or begin > end:
        raise code.out_of_range(mnemonic, mask, wanted)
    code.emit(name + _dot(mnemonic), constant(count.offset & 63), source, constant(edge), destination)


def rotate_immediate(code: Builder, mnemonic: str, operands: Operands) -> None:
    """RLDIC, RLDICL and RLDICR have no form with the count in a register, but Go takes one."""
    if len(operands) == 4 and is_general(operands[0]):
        code.select(mnemonic, constant(0), *operands[1:])
        code.surprise = f"Go ignores {operands[0]}, and rotates by 0"
    else:
        code.select(mnemonic, *operands)


def clear_and_shift(code: Builder, mnemonic: str, operands: Operands) -> None:
    """CLRLSLWI and CLRLSLDI: clear the high bits, then shift left."""
    if not _is_immediate_rotate(operands):
        raise AsmError(f"{mnemonic} takes $cleared, Rn, $count, Rn")
    cleared, source, count, destination = operands
    width = 32 if mnemonic == "CLRLSLWI" else 64
    if cleared.offset not in range(width):
        raise code.out_of_range(mnemonic, cleared, range(width))
    if count.offset not in range(cleared.offset + 1):
        raise code.out_of_range(mnemonic, count, range(cleared.offset + 1))
    begin = constant(cleared.offset - count.offset)
    if width == 32:
        code.emit("rlwinm", count, source, begin, constant(31 - count.offset), destination)
    else:
        code.emit("RLDIC", count, source, begin, destination)
