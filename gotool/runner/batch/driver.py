"""Runs a batch. Python takes part only where a row faults, and every so often to look at the limits."""

from __future__ import annotations

import numpy

from gotool.abi.runtime import is_panic
from gotool.emu import cpu as stops
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import HEAP_START, round_up
from gotool.errors import UsageError
from gotool.runner.batch.table import Row, Table
from gotool.runner.call import Scope
from gotool.runner.execution import Execution
from gotool.runner.faults import ArgumentError, Fault, FaultKind
from gotool.runner.guards.guest import count_registers
from gotool.runner.guards.plans import uses_vectors
from gotool.runner.guards.slack import data_slack
from gotool.runner.routines import Routine
from gotool.runner.values.base import NUMBER_KINDS, Exchange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from gotool.abi.convention import Parameter
    from gotool.emu.cpu import Stop
    from gotool.runner.batch.table import Array
    from gotool.runner.conditions import Conditions
    from gotool.runner.process import Process
    from gotool.runner.routines import GoFunction
    from gotool.runner.stack import CallerFrame
    from gotool.runner.variables import Slack

MAX_TABLE_BYTES = 1 << 30

_TABLE = 4 * HEAP_START + 0x3_0000
_KEPT_BYTES = 16 << 20
_JUNK_DEPTH = 128  # below the function's own frame


class BatchResult:
    """What the calls of a batch left. Each array has a row for each call, and those of a faulted one mean nothing."""

    def __init__(self, count: int, parameters: Sequence[Parameter], order: str) -> None:
        self.results: dict[str, Array] = {}  #: the bytes of each result, in the guest's order
        self.buffers: dict[str, Array] = {}  #: the bytes of each buffer after the call
        self.faulted = numpy.zeros(count, bool)  #: whether the call did not return cleanly, or was not made
        self.panicked = numpy.zeros(count, bool)  #: whether its fault was a panic
        self.ran = 0  #: how many calls were made. The rest were given up, after too many faults or at the time limit
        self._parameters = {each.name: each for each in parameters}
        self._order = order

    def differs_from(self, other: BatchResult) -> Array:
        """For each row, whether it has another outcome in a batch of the same shape."""
        pairs = zip(
            (*self.results.values(), *self.buffers.values()),
            (*other.results.values(), *other.buffers.values()),
            strict=True,
        )
        differs: Array = self.faulted != other.faulted
        for ours, theirs in pairs:
            if not numpy.array_equal(ours, theirs):
                differs |= (ours != theirs).any(axis=1)
        return differs

    def numbers(self, name: str) -> Array:
        """A result that is a number, in the host's byte order. A bool is given as its byte."""
        result = self._parameters[name]
        dtype = f"{NUMBER_KINDS[result.kind].replace('b', 'u')}{result.size}"
        return self.results[name].view(self._order + dtype)[:, 0].astype(dtype)


def run_batch(
    process: Process,
    function: GoFunction,
    arguments: Sequence[Any],
    columns: Mapping[str, Any],
    lengths: Mapping[str, Any],
    conditions: Conditions,
    most_faults: int,
    guarded: bool,
) -> BatchResult:
    """Call a function once for each row. `Function.batch` describes the arguments."""
    counts = {len(column) for column in (*columns.values(), *lengths.values())}
    if len(counts) != 1:
        raise ArgumentError("a batch needs at least one column, and all must have the same number of rows")
    if process.depth:
        raise UsageError("a batch cannot run inside a call")
    if conditions.guard == "both" and not all(each.is_pure for each in process.stand_ins.values()):
        raise UsageError('a batch cannot replay stand-ins for a second guard: pass Conditions(guard="end")')
    with process.lock:
        scope, exchange = Scope(process, conditions.junk), Exchange(process.cpu.memory)
        try:
            exchange.spare = conditions.spare
            row = Row(function.layout, process.codecs, function.flatten(arguments, exchange), exchange.buffers)
            row.is_guarded = guarded
            execution = Execution(process, _Loop(process, function), (), conditions, scope.saved)
            return _Batch(execution, row, counts.pop(), most_faults, columns, lengths).complete()
        except BaseException:
            process.cpu.recover()
            raise
        finally:
            for buffer in exchange.buffers:
                buffer.data.release()
            scope.close(undo=True)


def current_row(process: Process) -> int:
    """The number of the row that a batch is at, which a probe may ask for."""
    return (process.guest_guard.get("batch.row") - _TABLE) // process.guest_guard.get("batch.stride")


class _Loop(Routine):
    """The guard's loop over the rows, on the stack that one call of the function would have."""

    def __init__(self, process: Process, function: GoFunction) -> None:
        super().__init__(function.function, function.argument_bytes)
        self.starts, self.is_compiled = function.starts, function.is_compiled
        self.entry = process.guest_guard.batch_entry

    def flatten(self, arguments: Any, exchange: Exchange) -> list[Any]:
        return []

    def enter(self, scalars: list[Any], process: Process, frame: CallerFrame, junk: int) -> None:
        pass


class _Batch:
    def __init__(
        self,
        execution: Execution,
        row: Row,
        count: int,
        most_faults: int,
        columns: Mapping[str, Any],
        lengths: Mapping[str, Any],
    ) -> None:
        self._columns, self._lengths = columns, lengths
        self._is_inverted = False
        self._inverted: Slack = []
        self._execution = execution
        self._process = execution.process
        self._guard = execution.process.guest_guard
        self._row = row
        self._count = count
        self._most_faults = most_faults

    def complete(self) -> BatchResult:
        """Run the batch.

        With both guards, this takes the steps that `call.py` describes for one call.
        """
        execution = self._execution
        guard, table = execution.conditions.guard, self._map_table()
        first = self._run_all(table, at_start=guard == "start")
        if guard != "both":
            return first
        second = self._run_all(table, at_start=True, is_inverted=True)
        suspects = first.differs_from(second) & ~first.faulted & ~second.faulted
        if suspects.any():
            suspects &= first.differs_from(self._run_all(table, is_inverted=True))
        if suspects.any():
            suspects &= ~first.differs_from(self._run_all(table))
        first.faulted |= second.faulted | suspects
        first.ran = min(first.ran, second.ran)
        return first

    def _map_table(self) -> Table:
        memory = self._process.cpu.memory
        size = self._count * self._row.size
        if size > MAX_TABLE_BYTES:
            raise ArgumentError(f"the batch is larger than the limit of {MAX_TABLE_BYTES >> 30} GB")
        # A region that is kept has had its page faults, which cost as much as the calls of a small function.
        region = memory.region_at(_TABLE)
        if region and not size <= len(region.data) <= max(size, _KEPT_BYTES):
            memory.unmap(region)
        region = memory.region_at(_TABLE) or memory.map("a batch", _TABLE, round_up(size, _KEPT_BYTES), READ | WRITE)
        return Table(self._row, memoryview(region.data), _TABLE, self._count)

    def _run_all(self, table: Table, at_start: bool = False, is_inverted: bool = False) -> BatchResult:
        """Make every call once. `is_inverted` flips the bytes around the buffers and around the package's data."""
        conditions = self._execution.conditions
        self._execution.placement.at_start, self._is_inverted = at_start, is_inverted
        site = self._prepare_guard(at_start, is_inverted)
        self._inverted = data_slack(self._process, self._execution.routine) if is_inverted else []
        self._process.restore(self._execution.saved)
        self._process.variables.set_inverted(self._inverted)
        try:
            # Python checks some canaries only between runs, so damage to one does not tell which row did it.
            # In that case, run the batch again one row at a time.
            for step in self._count, 1:
                table.fill(self._columns, self._lengths, conditions.spare, self._execution.junk_word)
                if result := self._run(step):
                    break
        finally:
            self._process.variables.set_inverted([])
            self._guard.abandon()
            self._guard.set("batch", site=0)
            self._guard.remove_site(site)
        assert result
        result.results, result.buffers = table.results(), table.buffers()
        return result

    def _prepare_guard(self, at_start: bool, is_inverted: bool) -> range:
        guard, row, conditions = self._guard, self._row, self._execution.conditions
        function = self._execution.routine.function
        plan = row.plan(conditions.gaps)
        plan.at_start = at_start
        if self._execution.routine.is_compiled:  # compiled Go reads nothing that it has not set
            plan.junks_integers = False
        else:
            reached = self._process.functions_reached(function)
            plan.junks_vectors = uses_vectors(reached) or bool(row.convention.internal)
            plan.junk_depth = function.stack_size + _JUNK_DEPTH if any(each.stack_size for each in reached) else 0
        site = guard.add_site(self._process.address_of(function), plan)
        integers, floats = count_registers(row.convention.results)
        guard.set_junk(conditions.junk, is_inverted)
        guard.set("batch", site=site.start, stride=row.size, integerResults=integers, floatResults=floats)
        guard.set("batch", integersAt=row.integers_at, floatsAt=row.floats_at, extentsAt=row.extents_at)
        return site

    def _run(self, step: int) -> BatchResult | None:
        """Make the calls, and check the canaries after every `step` rows.

        The result is None if a canary is damaged and `step` is too large to tell by which row.
        """
        result = BatchResult(self._count, self._row.convention.results, self._row.order)
        faults, is_clean = 0, False
        while result.ran < self._count and faults < self._most_faults:
            first, end = result.ran, min(result.ran + step, self._count)
            ending = self._run_rows(first, end, is_clean)
            result.ran = current_row(self._process)
            is_damaged = not self._inverted and self._execution.damage() is not None
            if is_damaged and step > 1:
                return None
            if is_clean := not ending and not is_damaged:
                continue
            culprit = min(result.ran, end - 1)
            result.faulted[culprit], result.panicked[culprit] = True, ending is FaultKind.PANIC
            result.ran, faults = culprit + 1, faults + 1
            if ending is FaultKind.TIME_LIMIT:
                break
        result.faulted[result.ran :] = True
        return result

    def _run_rows(self, first: int, end: int, is_clean: bool) -> FaultKind | None:
        """Run until a row faults, and say roughly how. After a fault, the package's variables are put back first."""
        execution, guard, process = self._execution, self._guard, self._process
        process.cpu.recover()
        if not is_clean:
            (process.restore_values if self._inverted else process.restore)(execution.saved)
        guard.abandon()
        guard.set("batch", row=_TABLE + first * self._row.size, pause=_TABLE + end * self._row.size)
        execution.start(self._is_inverted)
        execution.forget_stand_ins()
        try:
            done, stop = first, execution.run()
            # The limit on blocks is for each row. If earlier rows have used up part of it, the present one goes on.
            while stop and stop.reason == stops.EXHAUSTED and current_row(process) > done:
                done, stop = current_row(process), execution.run(resume=stop.pc)
        except Fault as fault:
            return fault.kind
        return self._ending(stop)

    def _ending(self, stop: Stop | None) -> FaultKind | None:
        if stop and stop.pc == self._guard.alarm and self._guard.problem() is None:
            return None
        if stop and stop.reason == stops.HALTED:
            return FaultKind.TIME_LIMIT
        stub = self._process.stub_at(stop.pc) if stop else None
        return FaultKind.PANIC if stub and is_panic(stub.name) else FaultKind.TRAP
