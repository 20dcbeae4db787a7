"""The course of one call: run it, try the other placement, and give the results back or explain the fault.

A page boundary can guard only one end of a buffer, so by default the code runs twice:

1. Each buffer ends at its guard. This run is the real one: it is observed, it calls the stand-ins, and its results
   are the call's.
2. Each buffer starts at its guard, and the bytes around the package's data are inverted. A read before a buffer
   faults now, unless the code only rounds an address down, which cannot crash real hardware and which Go's own library
   does on purpose. Such a read is wrong only if it changes the outcome, so the two outcomes are compared.

They may also differ because the code returns an address, or reads a clock. Two more runs tell those apart.
"""

from __future__ import annotations

from gotool.emu.cpu import Stop
from gotool.emu.memory import AccessError
from gotool.errors import Error, UsageError
from gotool.runner.conditions import DEFAULT
from gotool.runner.execution import Execution
from gotool.runner.faults import Breach, Diverged
from gotool.runner.guards.kept import changed_bytes
from gotool.runner.guards.slack import data_slack
from gotool.runner.values.pointers import Loan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from gotool.runner.conditions import Conditions
    from gotool.runner.faults import Fault
    from gotool.runner.guards.heap import Placement
    from gotool.runner.process import Process, State
    from gotool.runner.routines import Routine
    from gotool.runner.variables import Slack

MAX_DEPTH = 32  #: of calls inside one another; each takes about ten of Python's own frames

_PIECE = 1 << 18


def call(process: Process, routine: Routine, arguments: Any, conditions: Conditions = DEFAULT) -> Any:
    """Call a routine. A stand-in or a service may make a call inside another.

    If this raises `Fault`, the caller's buffers and the package's variables are as they were.
    """
    with process.lock:
        scope = Scope(process, conditions.junk)
        try:
            results = _Call(Execution(process, routine, arguments, conditions, scope.saved)).complete()
        except BaseException:
            process.cpu.recover()
            scope.close(undo=True)
            raise
        scope.close(undo=conditions.undo)
        return results


class Scope:
    """What a call takes of its process, and gives back when it ends."""

    __slots__ = ("_callbacks", "_guarding", "_inverted", "_outer", "_placements", "_process", "saved")

    def __init__(self, process: Process, junk: int) -> None:
        if process.is_running:
            raise UsageError("an observer cannot call into the package that it observes")
        if process.depth == MAX_DEPTH:
            raise UsageError(f"calls from stand-ins or panics are nested deeper than the limit of {MAX_DEPTH}")
        self._process = process
        self._placements, self._callbacks = len(process.heap.placements), len(process.callbacks)
        self._outer = (process.cpu.save(), process.is_repeating, process.outer_memory) if process.depth else None
        self._inverted = process.variables.inverted
        if self._outer:
            process.variables.set_inverted([])  # or this call would take the outer one's inverted bytes for damage
            self._borrow_outer_memory()
        else:
            process.loan = Loan(process.cpu.memory)
            process.heap.kept.check()
            process.variables.surround_constants(junk)
        self.saved, self._guarding = process.save(), process.guarding
        process.set_guarding(None)
        process.depth += 1

    def _borrow_outer_memory(self) -> None:
        """An inner call may be given any pointer that the outer ones have."""
        process = self._process
        stretches = [range(each.address, each.address + each.size) for each in process.buffers if each.writable]
        if process.stack_pointer in process.stack_addresses:
            stretches.append(range(process.stack_pointer, process.stack_addresses.stop))
        process.loan.written += stretches
        process.outer_memory = [process.cpu.memory.view(each.start, len(each)) for each in stretches if each]

    def close(self, undo: bool) -> None:
        process = self._process
        process.depth -= 1
        process.is_running = process.is_repeating = False
        if undo:
            process.restore(self.saved)
        if process.guarding and process.loaded_guard:  # after a fault, it is still in the middle of a call
            process.loaded_guard.abandon()
        process.set_guarding(self._guarding)
        process.heap.release(self._placements)
        while len(process.callbacks) > self._callbacks:
            process.callbacks.popitem()
        if self._outer:
            registers, process.is_repeating, process.outer_memory = self._outer
            process.cpu.restore(registers)
            process.cpu.cancelled = False
            process.variables.set_inverted(self._inverted)
        else:
            process.loan.memory = None


class _Outcome:
    """All that a clean run leaves behind."""

    __slots__ = ("outputs", "results", "state")

    def __init__(self, results: Any, outputs: Sequence[memoryview | bytes], state: State | None = None) -> None:
        self.results = results
        self.outputs = outputs
        self.state = state

    def detach(self) -> None:
        """Copy the outputs out of the guest's memory, before another run changes them."""
        self.outputs = [bytes(each) for each in self.outputs]

    def matches(self, other: _Outcome | Stop | None) -> bool:
        if not isinstance(other, _Outcome) or self.state != other.state:
            return False
        if not all(map(_are_equal, self.outputs, other.outputs)):
            return False
        return bool(self.results == other.results or repr(self.results) == repr(other.results))  # for a NaN


class _Call:
    __slots__ = ("_execution", "_process", "_slack")

    def __init__(self, execution: Execution) -> None:
        self._execution = execution
        self._process = execution.process
        self._slack: Slack = []  # around the package's data

    def complete(self) -> Any:
        execution = self._execution
        conditions, placement = execution.conditions, execution.placement
        tries_both = conditions.guard == "both"
        guarded_calls = self._guarded_calls() if tries_both else 0
        execution.start()
        execution.watch_stores(tries_both and not execution.routine.is_compiled)
        outcome = self._outcome(execution.run(conditions.observer, conditions.stepper, conditions.stops))
        if isinstance(outcome, Stop):
            raise self._explain(outcome)
        if tries_both and self._has_slack(self._guarded_calls() > guarded_calls):
            outcome.state = self._process.save()
            self._check_other_end(outcome)
            self._process.restore(outcome.state)
        placement.copy_back(outcome.outputs)
        if self._process.depth == 1 and not conditions.undo:
            self._keep_buffers(outcome)
        return outcome.results

    def _keep_buffers(self, outcome: _Outcome) -> None:
        """Set aside the buffers that the guest still has pointers to."""
        process, saved = self._process, self._execution.saved
        has_buffers = len(process.heap.placements) > 1 or self._execution.placement.buffers
        if has_buffers and (state := outcome.state or process.save()) != saved:
            process.heap.keep(list(changed_bytes(saved, state)), process.backend.byte_order)

    def _outcome(self, stop: Stop | None) -> _Outcome | Stop:
        """The outcome of a run, or the stop that makes it a fault. `stop` is None if the routine has returned."""
        execution = self._execution
        if stop := stop or execution.check():
            return stop
        try:
            results = execution.routine.leave(self._process, execution.frame, execution.exchange)
        except AccessError as access:
            return Stop(Breach.BAD_RESULT, 0, access=access)
        return _Outcome(results, execution.placement.outputs())

    def _guarded_calls(self) -> int:
        return sum(each.guarded_calls for each in self._process.services) if self._process.loaded_guard else 0

    def _has_slack(self, has_called_assembly: bool) -> bool:
        """Whether the first run could read anything outside the buffers and the package's data."""
        routine = self._execution.routine
        if has_called_assembly or not routine.is_compiled:
            self._slack = data_slack(self._process, routine)
        return bool(has_called_assembly or self._slack or self._execution.placement.has_slack)

    def _check_other_end(self, first: _Outcome) -> None:
        """Run again with each buffer's start at its guard, and raise a fault if that shows one."""
        execution = self._execution
        if not execution.can_repeat:
            raise Error('the stand-ins changed too much to replay for the other guard: pass Conditions(guard="end")')
        at_end = execution.placement
        at_start = self._process.heap.place_at_start(at_end)
        if execution.transcript:  # a stand-in may hand the guest a pointer into the first placement
            first.detach()
        second = self._repeat(at_start, inverted=True)
        if not first.matches(second):
            first.detach()
            self._check_difference(first, second, at_end, at_start)
        at_end.settle()
        at_end.put_back(first.outputs)

    def _check_difference(
        self, first: _Outcome, second: _Outcome | Stop | None, at_end: Placement, at_start: Placement
    ) -> None:
        """Raise the fault that explains why the second outcome differs from the first, if any does."""
        if isinstance(second, Stop) and self._slack:  # the inverted bytes may be the cause
            second = self._repeat(at_start, inverted=False)
        if isinstance(second, Stop):
            raise self._explain(second)
        if first.matches(self._repeat(at_end, inverts_canary=True, inverted=True)):
            return
        if first.matches(self._repeat(at_end, inverted=False)):
            raise self._explain_stray_read()

    def _repeat(self, placement: Placement, inverted: bool, inverts_canary: bool = False) -> _Outcome | Stop | None:
        """Run again, perhaps with the slack of the data `inverted`. None means that it called other stand-ins."""
        execution = self._execution
        execution.restart(placement, inverts_canary)
        self._process.variables.set_inverted(self._slack if inverted else [])
        try:
            stop = execution.run()
        except Diverged:
            return None
        finally:
            self._process.variables.set_inverted([])
        outcome = self._outcome(stop)
        if isinstance(outcome, _Outcome):
            outcome.state = self._process.save()
        return outcome

    def _explain(self, stop: Stop) -> Fault:
        from gotool.runner.reports.culprits import explain

        return explain(self._execution, stop)

    def _explain_stray_read(self) -> Fault:
        from gotool.runner.reports.culprits import explain_stray_read

        around_data = [range(region.start + at, region.start + at + size) for region, at, size in self._slack]
        return explain_stray_read(self._execution, [*self._execution.placement.slack(), *around_data])


def _are_equal(a: memoryview | bytes, b: memoryview | bytes) -> bool:
    """Python compares views a byte at a time, so this copies pieces of them."""
    if len(a) <= _PIECE:
        return bytes(a) == bytes(b)
    return all(bytes(a[at : at + _PIECE]) == bytes(b[at : at + _PIECE]) for at in range(0, len(a), _PIECE))
