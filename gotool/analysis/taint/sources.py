"""Finds the line that an output of a call comes from: the one that wrote it, or the one that read something unset."""

from __future__ import annotations

from gotool.analysis.taint.follower import Follower
from gotool.analysis.taint.tracker import CLEAN, Tracker
from gotool.runner.faults import unqualified
from gotool.runner.reports import inspection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from gotool.abi.layout import Step
    from gotool.analysis.taint.follower import Decoded
    from gotool.analysis.taint.places import Cell
    from gotool.analysis.taint.tracker import Taint
    from gotool.obj.origin import Origin
    from gotool.runner.package import Function
    from gotool.runner.process import Process

    #: Makes the call again, with an observer.
    Repeat = Callable[[Callable[[int], object]], object]

# Unset values, by how likely each is to be the cause: the last two are often harmless, and masked off later.
_UNSET, _OUTSIDE, _MERGED = range(3)


def origin_at(function: Function, pc: int) -> Origin:
    found = function.process.locate(pc)
    return found[1].origin if found else function.symbol.origin


def last_write(function: Function, repeat: Repeat, steps: Sequence[Step]) -> tuple[Origin, bool]:
    """The line that gave an output its value, and True; or, if none did, the line that returned."""
    repeat(watcher := _Writes(function, steps))
    return origin_at(function, watcher.writer or watcher.last), bool(watcher.writer)


def unset_source(function: Function, repeat: Repeat, steps: Sequence[Step]) -> tuple[Origin, str]:
    """The line that reads the unset value which an output depends on, and what that value is."""
    repeat(tracker := _Unset(function))
    cells = tracker.places.cells(steps)
    if steps[0] in function.convention.results.names and not all(cell in tracker.taints for cell in cells):
        return origin_at(function, tracker.last), "what was there before the call, since this path does not write it"
    sources: Any = tracker.control.union(*(tracker.taints.get(cell, CLEAN) for cell in cells))
    if not sources:
        return last_write(function, repeat, steps)[0], "what the caller left in registers or in memory"
    kind, pc = min(sources, key=lambda source: (source[0], tracker.read[source][0]))
    return origin_at(function, pc), tracker.read[kind, pc][1]


def _strayed_from(process: Process, address: int) -> str:
    """The name of the buffer or the read-only data that an address lies beside, and not in."""
    if buffer := inspection.buffer_near(process, address):
        return "" if 0 <= address - buffer.address < buffer.size else buffer.name
    symbol, offset = inspection.symbol_at(process, address) or (None, 0)
    return unqualified(symbol.name) if symbol and not 0 <= offset < symbol.size else ""


class _Writes(Follower):
    def __init__(self, function: Function, steps: Sequence[Step]) -> None:
        super().__init__(function)
        self.writer = 0
        self._steps = steps
        self._cells: set[Cell] = set()

    def begin(self) -> None:
        self._cells.update(self.places.cells(self._steps))

    def step(self, pc: int, decoded: Decoded) -> None:
        stored = self.addresses(decoded.access) if decoded.access and decoded.access.stores else ()
        if not (self._cells.isdisjoint(stored) and self._cells.isdisjoint(decoded.effects.writes)):
            self.writer = pc


class _Unset(Tracker):
    """A source is a kind of unset value, and the instruction that reads it."""

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self.read: dict[tuple[int, int], tuple[int, str]] = {}  #: When each source was first met, and its name.
        self.control = CLEAN  #: The sources that a branch or an address depended on.

    def begin(self) -> None:
        units = (unit for register in self.process.abi.set_on_entry for unit in self.process.units_of(register))
        self.taints.update(dict.fromkeys([*units, *self.places.arguments()], CLEAN))

    def untouched(self, cell: Cell, pc: int, merged: bool = False) -> Taint:
        process = self.process
        if isinstance(cell, str):
            kind, name = (_MERGED, f"the part of {cell} that this line keeps") if merged else (_UNSET, cell)
            name += ", which is not set"
        elif cell in process.stack_addresses:
            place = inspection.place_name(process, cell, process.stack_pointer)
            kind, name = _UNSET, f"the stack at {place}, which is not set"
        elif owner := _strayed_from(process, cell):
            kind, name = _OUTSIDE, f"the byte at {inspection.place_name(process, cell, 0)}, which is outside {owner}"
        else:
            return CLEAN
        self.read.setdefault((kind, pc), (self.count, name))
        return frozenset([(kind, pc)])

    def steered(self, pc: int, taint: Taint) -> None:
        self.control |= taint

    addressed = steered
