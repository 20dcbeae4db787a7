"""arm64's instruction table."""

from gotool.arch.arm64.fields import field_named
from gotool.arch.arm64.rows import control, crypto, floating, integer, memory, vector, vector_floating
from gotool.isa.table import Table

_GROUP_BITS = 0x1C000000

TABLE = Table(
    [module.ROWS for module in (integer, memory, control, floating, vector, vector_floating, crypto)],
    field_named,
    _GROUP_BITS,
)
