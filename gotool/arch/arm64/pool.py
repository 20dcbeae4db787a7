"""Literal pools: offsets too large for any instruction, kept as data among the code."""

from __future__ import annotations

from gotool.arch.arm64.temporary import R27
from gotool.obj import layout
from gotool.obj.addr import branch, constant, signed
from gotool.obj.prog import Fixup, Prog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.emitter import Emitter
    from gotool.isa.table import Table
    from gotool.obj.symbol import Function

# Go empties the pool when its end would be this far from its first load, which is half of what a load reaches.
_REACH = 0x80000 - 12
_FINAL = ("JMP", "RET", "ERET")


class PoolLoad(Fixup):
    """A Prog whose first word loads `prog.pool` into R27."""

    __slots__ = ("table", "value", "wide")

    def __init__(self, table: Table, value: int, wide: bool) -> None:
        self.table, self.value, self.wide = table, value, wide

    def words(self, prog: Prog) -> list[int]:
        assert prog.pool
        name = "ldr.x" if prog.pool.mnemonic == "DWORD" else "ldr.w"
        load = self.table.encode(name, (branch(prog.pool.pc - prog.pc), R27))
        assert load
        return [load, *prog.code.words[1:]]


def load_from_pool(code: Emitter, value: int, *, wide: bool = False) -> None:
    """Start a Prog with a load into R27. Equal values share an entry, whose size the first of them decides."""
    code.emit("ldr.x", branch(), R27)
    code.fixup = PoolLoad(code.table, value, wide or not 0 <= value < 1 << 31)


def add_pools(function: Function) -> bool:
    """Give each load its entry, and say whether there was any."""
    if not any(isinstance(prog.code.fixup, PoolLoad) for prog in function.text):
        return False
    layout.assign_addresses(function)
    entries: dict[int, Prog] = {}
    start = size = 0
    for prog in function.progs:
        load = prog.code.fixup
        if isinstance(load, PoolLoad):
            if not entries:
                start, size = prog.pc, 0
            if load.value not in entries:
                entries[load.value] = Prog(
                    "DWORD" if load.wide else "WORD", (constant(signed(load.value)),), prog.origin
                )
                size += -size % 8 + 8 if load.wide else 4
            prog.pool = entries[load.value]
        if entries and (not prog.link or prog.pc - start + size >= _REACH):
            _place_after(prog, list(entries.values()))
            entries.clear()
    return True


def _place_after(prog: Prog, entries: list[Prog]) -> None:
    if prog.mnemonic not in _FINAL:
        prog = prog.append("JMP", branch(), target=prog.link) if prog.link else prog.append("UNDEF")
    for entry in entries:
        entry.link, prog.link = prog.link, entry
        prog = entry
