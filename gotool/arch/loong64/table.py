"""loong64's instruction table, and its instructions as the manual states them."""

from __future__ import annotations

from itertools import chain

from gotool.arch.loong64.fields import field_named
from gotool.arch.loong64.rows import control, floating, integer, memory, vector
from gotool.isa.table import Table
from gotool.obj.addr import ELEMENT, MEMORY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.obj.addr import Addr

TABLE = Table(
    chain([integer.ROWS, control.ROWS, memory.ROWS, floating.ROWS], vector.vector_rows()),
    field_named,
    opcode_mask=0xFC000000,
)

#: The immediates that share an instruction with another, or are not values. The rest are all `imm`.
_IMMEDIATE_NAMES = {"msb": "msb", "lsb": "lsb", "hint": "hint", "idx": "idx", "lane": "idx"}


def decode_native(word: int) -> tuple[str, dict[str, int]] | None:
    """The manual's name for an instruction and its operands as numbers, or None if it is no instruction.

    Registers are rd, rj and rk, with f, v or c in place of r, and fcsr. LASX's are named like LSX's.
    Offsets are in bytes.
    """
    instruction = next((reading for reading in TABLE.readings(word) if "short" not in reading.row.traits), None)
    if instruction is None:
        return None
    values: dict[str, int] = {}
    for name, operand in zip(instruction.row.field_names, instruction.operands, strict=True):
        values.update(_native_values(name, operand))
    return instruction.row.name, values


def _native_values(field_name: str, operand: Addr) -> dict[str, int]:
    if operand.reg is None:
        return {_IMMEDIATE_NAMES.get(field_name.rstrip("0123456789"), "imm"): operand.offset}
    number = operand.reg.number
    if operand.kind == MEMORY:
        if operand.index and operand.index.reg:
            return {"rj": number, "rk": operand.index.reg.number}
        return {"rj": number} if field_name == "(rj)" else {"rj": number, "imm": operand.offset}
    name = "fcsr" if operand.reg.bank == "FCSR" else field_name[:2].replace("x", "v")
    return {name: number, "idx": operand.offset} if operand.kind == ELEMENT else {name: number}
