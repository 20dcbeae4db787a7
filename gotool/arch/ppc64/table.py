"""ppc64's instruction table."""

from gotool.arch.ppc64.fields import field_named
from gotool.arch.ppc64.rows import control, floating, integer, memory, vector, vector_scalar
from gotool.isa.table import Table

TABLE = Table(
    (integer.ROWS, memory.ROWS, control.ROWS, floating.ROWS, vector.ROWS, vector_scalar.ROWS),
    field_named,
    opcode_mask=0xFC000000,
)


def is_prefix(word: int) -> bool:
    """Whether a word is the first of POWER10's two-word instructions."""
    return word >> 26 == 1
