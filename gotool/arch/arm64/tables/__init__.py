"""arm64's instruction table. `gotool.isa.row` describes a row, and `gotool.arch.arm64.fields` its operands.

Where several rows describe the same bits, the more particular comes first, so MOVD is decoded before ORR.
A name has a suffix, as in `ldr.b`, where neither a Go mnemonic nor the operands would tell its rows apart.
"""

from gotool.arch.arm64.fields import field_named
from gotool.arch.arm64.tables import control, floating, integer, memory, vector, vector_words
from gotool.isa.table import Table

_GROUP_BITS = 0x1C000000

TABLE = Table(
    [module.ROWS for module in (integer, memory, control, floating, vector, vector_words)], field_named, _GROUP_BITS
)
