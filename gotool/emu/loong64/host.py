"""Host instructions: arm64's, with Go's mnemonics and order of operands, encoded by the assembler's table.

Encodings are remembered by their operands' identity, so each kind of operand is made here, and only once.
"""

from __future__ import annotations

from functools import cache, lru_cache

from gotool.arch.arm64 import registers
from gotool.arch.arm64.table import TABLE
from gotool.obj import addr
from gotool.obj.addr import Addr

R = [register.operand for register in (*registers.R, registers.ZR)]
F = [register.operand for register in registers.F]
V = [register.operand for register in registers.V]
ZR, RSP = registers.ZR.operand, registers.RSP.operand

LETTERS = {1: "B", 2: "H", 4: "S", 8: "D"}  #: for an element or a float, by size
STORES = {1: "MOVB", 2: "MOVH", 4: "MOVW", 8: "MOVD"}  #: these also load and move, extending the sign
UNSIGNED_LOADS = {1: "MOVBU", 2: "MOVHU", 4: "MOVWU", 8: "MOVD"}
FLOAT_MOVES = {4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

ONE = Addr(addr.FLOAT, real=1.0)
constant = lru_cache(4096)(addr.constant)
branch = lru_cache(4096)(addr.branch)


@lru_cache(16384)
def encode(mnemonic: str, operands: tuple[Addr, ...]) -> bytes:
    """Empty if no instruction takes these operands."""
    word = TABLE.encode(mnemonic, operands)
    return b"" if word is None else word.to_bytes(4, "little")


@lru_cache(4096)
def at(base: Addr, offset: int = 0, index: Addr | None = None) -> Addr:
    return Addr(addr.MEMORY, base.reg, offset, "", index)


@cache
def shifted(register: Addr, count: int) -> Addr:
    return Addr(addr.SHIFT, register.reg, count, "<<")


@cache
def condition(name: str) -> Addr:
    return Addr(addr.NAME, suffix=name)


@cache
def whole(vector: int, size: int = 1, total: int = 16) -> Addr:
    """A vector register, as `total` bytes of elements of one size."""
    return Addr(addr.VECTOR, registers.V[vector], 0, f"{LETTERS[size]}{total // size}")


@cache
def element(vector: int, size: int, index: int) -> Addr:
    return Addr(addr.ELEMENT, registers.V[vector], index, LETTERS[size])


@cache
def pair(first: int) -> Addr:
    """Two vector registers in a row, as a table of bytes."""
    return Addr(addr.LIST, items=(whole(first), whole(first + 1)))


def rearranged(operand: Addr, vector: int) -> Addr:
    """Another vector register, in the same arrangement as a `whole` one."""
    return whole(vector, 16 // int(operand.suffix[1:]))
