"""Follows values through a running call, by what each instruction's row says that it reads and writes.

Each register and each byte of memory has a *taint*: the set of the sources that its value was computed from. A vector
register also has one for each of its bytes, while those differ. A taint may name a source that has no real effect, as
when its bits have been masked off, but it misses none.
"""

from __future__ import annotations

from gotool.abi.runtime import ROUTINES
from gotool.analysis.taint.follower import Follower
from gotool.arch.transfers import ACCESSED, lanes_of
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Sequence

    from gotool.abi.runtime import RuntimeRoutine
    from gotool.analysis.taint.follower import Decoded
    from gotool.analysis.taint.places import Cell
    from gotool.arch.transfers import Span, Transfer
    from gotool.isa.instruction import Access, Effects
    from gotool.runner.package import Function

    Taint = frozenset[Hashable]

CLEAN: Taint = frozenset()

_WORD = 8
_LONGEST_COPY = 1 << 24


class Tracker(Follower):
    """A subclass says where taint comes from, and takes note of where it must not go."""

    def __init__(self, function: Function, decoded: dict[int, Decoded | None] | None = None) -> None:
        super().__init__(function, decoded)
        self.taints: dict[Cell, Taint] = {}  #: That of a vector is the union of its bytes'.
        self._lanes: dict[str, list[Taint]] = {}
        self._width = lanes_of(self.process.backend.arch).width

    def untouched(self, cell: Cell, pc: int, merged: bool = False) -> Taint:
        """The taint of a cell that is not in `taints`, as an instruction reads it, or keeps a part of it."""
        return CLEAN

    def steered(self, pc: int, taint: Taint) -> None:
        """Called when where an instruction goes on depends on a taint."""

    def addressed(self, pc: int, taint: Taint) -> None:
        """Called when the address that an instruction uses depends on a taint."""

    def taint_of(self, cells: Iterable[Cell], pc: int, merged: bool = False) -> Taint:
        taint, taints = CLEAN, self.taints
        for cell in cells:
            found = taints.get(cell)
            if found is None:
                found = self.untouched(cell, pc, merged)
            if found and found is not taint:
                taint = taint | found if taint else found
        return taint

    def step(self, pc: int, decoded: Decoded) -> None:
        effects, access = decoded.effects, decoded.access
        addresses = self.addresses(access) if access else range(0)
        if through := self.taint_of(decoded.address_units, pc):
            self.addressed(pc, through)
        if decoded.transfers:
            self._transfer(pc, decoded.transfers, addresses, through)
        elif access:
            self._access(pc, decoded, access, addresses, through)
        else:
            taint = self.taint_of(effects.reads, pc)
            if taint and decoded.steers:
                self.steered(pc, taint)
            self._write(pc, effects, CLEAN if effects.flow is Flow.CALL else taint)  # A call writes its return address.
        if access and access.update and access.operand.reg:
            self.taints.update(dict.fromkeys(access.operand.reg.units, through))
        if decoded.callee and (routine := ROUTINES.get(decoded.callee.name)):
            self._call_routine(pc, routine, internal=decoded.callee.internal)

    def _write(self, pc: int, effects: Effects, taint: Taint) -> None:
        for unit in effects.writes:
            self.taints[unit] = taint | self.taint_of((unit,), pc, merged=True) if unit in effects.merges else taint
            self._lanes.pop(unit, None)

    def _access(self, pc: int, decoded: Decoded, access: Access, addresses: range, through: Taint) -> None:
        taints = self.taints
        if decoded.halves:
            middle = len(addresses) // 2
            for units, half in zip(decoded.halves, (addresses[:middle], addresses[middle:]), strict=True):
                source, destination = (half, units) if access.loads else (units, half)
                taints.update(dict.fromkeys(destination, through | self.taint_of(source, pc)))
            if access.stores:  # An exclusive store says in a register whether it took place.
                taints.update(dict.fromkeys(decoded.effects.writes, CLEAN))
            return
        read = self.taint_of(decoded.effects.reads, pc)
        loaded = through | self.taint_of(addresses, pc) if access.loads else CLEAN
        if access.stores:
            taints.update(dict.fromkeys(addresses, read | loaded))
        self._write(pc, decoded.effects, read | loaded if access.loads else CLEAN)

    def _transfer(self, pc: int, transfers: Sequence[Transfer], addresses: range, through: Taint) -> None:
        """Move taint between the lanes of vectors and memory.

        All sources are read before any destination is written, since a register may be both.
        """
        computed = [self._compute(pc, each, addresses, through) for each in transfers]
        begun: set[str] = set()
        for transfer, value in zip(transfers, computed, strict=True):
            unit, span = transfer.destination
            if unit == ACCESSED:
                cells = addresses[span.start : span.stop] if span else addresses
                self.taints.update(zip(cells, value * len(cells) if len(value) == 1 else value, strict=False))
            elif span is None or (len(value) == 1 and len(span) == self._width):
                self.taints[unit] = value[0]
                self._lanes.pop(unit, None)
            else:
                self._write_bytes(pc, unit, span, value, keeps=transfer.keeps or unit in begun)
                begun.add(unit)

    def _compute(self, pc: int, transfer: Transfer, addresses: range, through: Taint) -> list[Taint]:
        """The taint of each byte of the destination, or one for all of them."""
        sources = [self._read(pc, span, addresses) for span in transfer.sources]
        span, lane = transfer.destination[1], transfer.lane
        if not (lane and span and any(len(each) > 1 for each in sources)):
            return [through.union(*(taint for each in sources for taint in each))]
        lanes = (
            through.union(*(taint for each in sources for taint in (each[at : at + lane] if len(each) > 1 else each)))
            for at in range(0, len(span), lane)
        )
        return [taint for taint in lanes for _ in range(lane)]

    def _read(self, pc: int, source: Span, addresses: range) -> list[Taint]:
        """The taint of each byte of a source, or one for all of them."""
        unit, span = source
        if unit == ACCESSED:
            cells = addresses[span.start : span.stop] if span else addresses
            taints = [self.taint_of((cell,), pc) for cell in cells]
        elif span and unit in self._lanes:
            taints = self._lanes[unit][span.start : span.stop]
        else:
            return [self.taint_of((unit,), pc)]
        return taints if len(set(taints)) > 1 else taints[:1]

    def _write_bytes(self, pc: int, unit: str, span: range, value: list[Taint], *, keeps: bool) -> None:
        lanes = self._lanes.pop(unit, None) if keeps else [CLEAN] * self._width
        lanes = lanes or [self.taint_of((unit,), pc, merged=True)] * self._width
        lanes[span.start : span.stop] = value * len(span) if len(value) == 1 else value
        distinct = set(lanes)
        self.taints[unit] = CLEAN.union(*distinct)
        if len(distinct) > 1:
            self._lanes[unit] = lanes
        else:
            self._lanes.pop(unit, None)

    def _call_routine(self, pc: int, routine: RuntimeRoutine, *, internal: bool) -> None:
        """Python stands in for a routine of the runtime, so its instructions are not seen."""
        words, cells = self._words(routine.words, internal=internal)
        if through := self.taint_of(cells, pc):
            self.addressed(pc, through)

        def stretch(address: int, size: int) -> range:
            return range(words[address], words[address] + min(words[size], _LONGEST_COPY))

        sources = [stretch(*each) for each in routine.reads]
        if routine.writes:
            destination = stretch(*routine.writes)
            copied = [self.taint_of((cell,), pc) for cell in sources[0]] if sources else [CLEAN] * len(destination)
            self.taints.update(zip(destination, copied, strict=True))
        elif compared := CLEAN.union(*(self.taint_of(each, pc) for each in sources)):
            self.steered(pc, compared)

    def _words(self, count: int, *, internal: bool) -> tuple[list[int], Sequence[Cell]]:
        """The arguments of the call that is about to be made, and the cells that they are in."""
        process = self.process
        if internal:
            registers = process.abi.integer_arguments[:count]
            return list(map(process.read, registers)), [unit for each in registers for unit in process.units_of(each)]
        start, size = process.stack_pointer + process.abi.frame_header, count * _WORD
        data, order = process.read_memory(start, size) or bytes(size), process.backend.byte_order
        words = [int.from_bytes(data[at : at + _WORD], order) for at in range(0, size, _WORD)]
        return words, range(start, start + size)
