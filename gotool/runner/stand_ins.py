"""Calls from guest code to Python functions.

A user's stand-in may have state, so it is called once however often the guest's call is run. The first run keeps a
transcript of what each stand-in returned and changed, and a repeat plays that back. A repeat may have its buffers at
other addresses, so pointers into them are moved along.
"""

from __future__ import annotations

from gotool.emu.engine import WRITE
from gotool.emu.memory import AccessError
from gotool.runner.arguments import CallLayout
from gotool.runner.faults import ArgumentError, Diverged
from gotool.runner.guards.buffers import BUFFER_ADDRESSES
from gotool.runner.values.base import Exchange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from gotool.link.program import Stub
    from gotool.runner.guards.buffers import Buffer
    from gotool.runner.guards.heap import Placement
    from gotool.runner.process import Process, State
    from gotool.runner.runtime import StandIn

MAX_TRANSCRIPT_BYTES = 1 << 30

_ENTRY_BYTES = 500  # about what Python needs for an entry that changed no memory


class _Entry:
    """One call of a stand-in."""

    __slots__ = ("arguments", "results", "stand_in", "state", "writes")

    def __init__(self, stand_in: StandIn, arguments: Sequence[Any]) -> None:
        self.stand_in = stand_in
        self.arguments = arguments
        self.results: Sequence[Any] = ()
        self.writes: list[tuple[int, bytes]] = []
        self.state: State | None = None  #: the process's, if the stand-in changed it


class Transcript:
    """The stand-ins that one call has called."""

    def __init__(self, process: Process, buffers: Sequence[Buffer]) -> None:
        """Start an empty transcript. That happens during the first run, so the buffers are at their first addresses."""
        self.placements: list[Placement] = []  #: of the buffers that stand-ins have returned
        self.is_complete = True  #: False once it has outgrown its limit, and then the call cannot be repeated
        self._process = process
        self._first_addresses = [(buffer, buffer.address) for buffer in buffers]
        self._entries: list[_Entry] = []
        self._size = 0
        self._position: int | None = None  # in the entries, while they are played back

    def rewind(self) -> None:
        self._position = 0

    def call(self, stand_in: StandIn, stub: Stub, junk: int) -> int:
        """Do what the guest has just called, and return the address to go on from. Raises `AccessError`."""
        process = self._process
        cpu, stack = process.cpu, process.stack
        if stub.internal not in stand_in.layouts:
            stand_in.layouts[stub.internal] = CallLayout(stand_in.signature, process.codecs, internal=stub.internal)
        layout = stand_in.layouts[stub.internal]
        address = process.stack_pointer + process.abi.frame_header
        if layout.size and not stack.region.low <= address <= stack.region.high - layout.size:
            raise AccessError(address, layout.size, False)
        base = address - stack.region.start if layout.size else 0
        arguments = layout.arguments.load(cpu, stack.view, base)
        if stand_in.is_pure:
            returned = stand_in.function(*arguments)
            results = [returned] if layout.results.codecs else []
        elif self._position is None:
            results = self._record(_Entry(stand_in, arguments), layout, stub)
        else:
            results = self._play_back(stand_in, arguments)
        if junk:  # a Go function keeps no register for its caller
            process.scramble_registers(junk)
        layout.results.store(results, cpu.write, stack.view, base)
        return cpu.read(process.abi.link)

    def _record(self, entry: _Entry, layout: CallLayout, stub: Stub) -> list[Any]:
        process, loan = self._process, self._process.loan
        exchange = Exchange(process.cpu.memory, process.code_address, loan, in_place=True)
        first, before = len(loan.written), process.save()
        returned = entry.stand_in.function(*layout.arguments.build(entry.arguments, exchange))
        try:
            results = entry.results = self._flatten(returned, layout, exchange)
        except ArgumentError as error:
            raise ArgumentError(f"the stand-in for {stub.name}: {error}") from None
        written = [*loan.written[first:], *(range(b.address, b.address + b.size) for b in exchange.buffers)]
        del loan.written[first:]
        if self.is_complete:
            self._keep(entry, written, before)
        return results

    def _flatten(self, returned: Any, layout: CallLayout, exchange: Exchange) -> list[Any]:
        wanted = len(layout.results.codecs)
        results = [returned] if wanted == 1 else returned if wanted else []
        if not isinstance(results, list | tuple) or len(results) != wanted:
            raise ArgumentError(f"it must return {wanted} results")
        scalars = layout.results.flatten(results, exchange)
        if exchange.buffers:
            self.placements.append(self._process.heap.place(exchange.buffers))
            self.placements[-1].fill()
        return scalars

    def _keep(self, entry: _Entry, written: list[range], before: State) -> None:
        memory = self._process.cpu.memory
        writable = (each for each in dict.fromkeys(written) if memory.allows(each.start, len(each), WRITE))
        entry.writes = [(each.start, memory.read(each.start, len(each))) for each in writable]
        self._size += _ENTRY_BYTES + sum(len(data) for _, data in entry.writes)
        if (after := self._process.save()) != before:
            entry.state = after
            self._size += sum(len(data) for _, data in after[0])
        self._entries.append(entry)
        if self._size > MAX_TRANSCRIPT_BYTES:
            self._entries, self.is_complete = [], False

    def _play_back(self, stand_in: StandIn, arguments: Sequence[Any]) -> list[Any]:
        assert self._position is not None
        entry = self._entries[self._position] if self._position < len(self._entries) else None
        # Their texts are compared, since a NaN equals nothing.
        if not entry or entry.stand_in is not stand_in or repr(self._moved(entry.arguments)) != repr(list(arguments)):
            raise Diverged
        self._position += 1
        if entry.state:
            self._process.restore_values(entry.state)
        for address, data in entry.writes:
            self._process.cpu.memory.view(self._moved([address])[0], len(data))[:] = data
        return self._moved(entry.results)

    def _moved(self, scalars: Sequence[Any]) -> list[Any]:
        """Scalars of the first run, with each pointer into a buffer changed to where that buffer is now."""
        moved = list(scalars)
        for index, scalar in enumerate(scalars):
            if type(scalar) is int and scalar in BUFFER_ADDRESSES:
                shifts = (each.address - was for each, was in self._first_addresses if 0 <= scalar - was <= each.size)
                moved[index] += next(shifts, 0)
        return moved
