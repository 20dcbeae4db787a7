"""The course of one call: place the arguments, run, check, and give the results back or explain the fault."""

from __future__ import annotations

from time import monotonic

from gotool.emu import canary
from gotool.emu import cpu as stops
from gotool.emu.cpu import Stop
from gotool.emu.memory import AccessError
from gotool.emu.watchdog import Watch
from gotool.runner.reports.inspection import access_at
from gotool.runner.values.codecs import Exchange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gotool.emu.canary import Canary
    from gotool.runner.conditions import Conditions
    from gotool.runner.faults import Fault
    from gotool.runner.machine import Machine, Routine
    from gotool.runner.variables import Saved

_SEARCH_SECONDS = 3.0  # for running a call again, slowly, to find where it went wrong

# A canary misses a store of its own bytes, and a hook on stores does not. But the hook adds 25 ns to every load and
# store, and adding or removing it makes unicorn compile the code again. So only short calls have it: from a call whose
# buffers have at most the first size in all, until one has more than the second, or runs for too long.
_HOOK_UP_TO_BYTES, _UNHOOK_ABOVE_BYTES = 4 << 10, 16 << 10
_HOOKED_SECONDS = 0.05


class Call:
    """One call. It can be run again from its start, with hooks, to find the instruction behind a fault."""

    __slots__ = ("conditions", "exchange", "frame", "machine", "registers", "routine", "saved", "scalars")

    def __init__(
        self, machine: Machine, routine: Routine, arguments: Any, conditions: Conditions, saved: Saved
    ) -> None:
        self.machine = machine
        self.routine = routine
        self.conditions = conditions
        self.saved = saved
        self.exchange = Exchange(machine.cpu.memory, machine.code_address)
        self.exchange.spare = conditions.spare
        self.scalars = routine.flatten(arguments, self.exchange)
        self.frame, self.registers = routine.starts.get(conditions.junk) or machine.start_of(routine, conditions.junk)

    def complete(self) -> Any:
        self._place()
        stop = self._run_first()
        if stop is None:
            try:
                results = self.routine.leave(self.machine, self.frame, self.exchange)
                self.machine.heap.copy_back()
                return results
            except AccessError as access:
                stop = Stop(stops.BAD_RESULT, 0, access=access)
        raise self._explain(stop)

    def _place(self) -> None:
        machine, conditions = self.machine, self.conditions
        pattern = canary.junk_pattern(conditions.junk) if conditions.junk else canary.PATTERN
        machine.heap.place(self.exchange.buffers, conditions.guard == "start", conditions.gaps, pattern)
        machine.variables.surround_constants(conditions.junk)
        self.frame.reset()
        machine.cpu.restore(self.registers)
        junk = int.from_bytes(pattern[:8]) if conditions.junk else 0
        self.routine.enter(self.scalars, machine, self.frame, junk)

    def _run_first(self) -> Stop | None:
        machine, observer, stepper = self.machine, self.conditions.observer, self.conditions.stepper
        limit = machine.time_limit
        is_hooked = machine.hooks_stores and self._hook_stores()
        if not is_hooked or observer or stepper or machine.has_stand_ins or (limit and limit <= _HOOKED_SECONDS):
            return self._run(observer, stepper, limit)
        stop = self._run(None, None, _HOOKED_SECONDS)
        return self._start_over_unhooked() if stop and machine.cpu.cancelled else stop

    def _hook_stores(self) -> bool:
        """Make a store to a buffer's canary fault at once, if this call is one for that."""
        cpu, heap = self.machine.cpu, self.machine.heap
        if heap.size > _UNHOOK_ABOVE_BYTES or self.routine.runs_long:
            cpu.allow_stores()
            return False
        if cpu.is_forbidding or (heap.canaries and heap.size <= _HOOK_UP_TO_BYTES):
            cpu.forbid_stores(heap.canaries)
        return cpu.is_forbidding

    def _start_over_unhooked(self) -> Stop | None:
        """Nothing outside the guest has seen the run so far. If the host was only busy, the next call is hooked."""
        self.machine.cpu.allow_stores()
        self._place_again()
        started = monotonic()
        stop = self._run(None, None, self.machine.time_limit)
        self.routine.runs_long = monotonic() - started > _HOOKED_SECONDS / 10
        return stop

    def _run(
        self, observer: Callable[[int], object] | None, stepper: Callable[[int], object] | None, seconds: float | None
    ) -> Stop | None:
        """None means a clean return."""
        machine, routine = self.machine, self.routine
        cpu = machine.cpu
        cpu.observe(observer or (stepper and _ignore))
        with Watch(cpu, seconds) as watch:
            stop = self._run_to_end(stepper)
        if stepper:
            stepper(0)
        if watch.error:
            raise watch.error
        if stop:
            return stop
        if (address := self._damage()) is not None:
            return Stop(stops.DAMAGE, 0, access=AccessError(address, 1, True))
        if routine.keeps_conventions and cpu.read(machine.target.stack_pointer) != self.frame.pointer:
            return Stop(stops.UNBALANCED, 0, str(cpu.read(machine.target.stack_pointer) - self.frame.pointer))
        return None

    def _run_to_end(self, stepper: Callable[[int], object] | None) -> Stop | None:
        machine = self.machine
        cpu, program = machine.cpu, machine.program
        pc = program.address_of[self.routine.function]
        while True:
            if stepper and pc not in cpu.code.stops and program.locate(pc):
                stepper(pc)
            stop = cpu.step(pc) if stepper else cpu.run(pc)
            pc = stop.pc
            if pc in (program.exit, self.routine.exit) and stop.reason != stops.HALTED:
                return None
            if stop.reason == stops.STEPPED or (stop.access and self._sets_variable(stop.access, pc)):
                continue
            stub = machine.stub_at(pc) if stop.reason in (stops.REACHED, stops.BAD_JUMP) else None
            if not stub or not (stand_in := machine.stand_in_for(pc, stub)):
                return stop
            try:
                pc = machine.call_stand_in(stand_in, stub, self.conditions.junk)
            except AccessError as access:
                return Stop(stops.MEMORY, pc, access=access)

    def _sets_variable(self, access: AccessError, pc: int) -> bool:
        stretch = access_at(self.machine, pc) if access.is_write and self.machine.variables.at(access.address) else None
        return stretch is not None and self.machine.variables.accept_store(stretch)

    def _damage(self) -> int | None:
        return canary.first_damage(self._canaries())

    def _canaries(self) -> list[Canary]:
        callers = self.frame.canaries if self.routine.keeps_conventions else ()
        return [*self.machine.heap.canaries, *callers, *self.machine.variables.canaries]

    def _explain(self, stop: Stop) -> Fault:
        from gotool.runner.reports.diagnosis import Diagnosis

        diagnosis = Diagnosis(self.machine, self.routine.function, self.frame)
        # Damage came before whatever else ended the run, and may be its cause.
        if (address := self._damage()) is not None:
            return diagnosis.explain(self._find_store() or Stop(stops.DAMAGE, 0, access=AccessError(address, 1, True)))
        if diagnosis.needs_last_instruction(stop):
            return diagnosis.explain(stop, self._find_last_instruction())
        return diagnosis.explain(stop)

    def _place_again(self) -> None:
        self.machine.variables.restore(self.saved)
        self._place()

    def _find_last_instruction(self) -> int | None:
        program, last = self.machine.program, [0]

        def note(pc: int) -> None:
            if pc < program.exit and not pc % 4:
                last[0] = pc

        self._place_again()
        stop = self._run(note, None, _SEARCH_SECONDS)
        return last[0] if stop and stop.reason != stops.HALTED else None

    def _find_store(self) -> Stop | None:
        """The first store to a canary."""
        machine = self.machine
        self._place_again()
        machine.cpu.forbid_stores(self._canaries())
        try:
            stop = self._run(None, None, machine.time_limit)
        finally:
            machine.cpu.allow_stores()
        if stop and stop.reason == stops.MEMORY:
            return stop
        # unicorn's hooks miss a few kinds of store, such as dcbz, so look after each instruction.
        suspects: list[int] = []

        def look(pc: int) -> None:
            if pc and self._damage() is None:
                suspects[:] = [pc]

        self._place_again()
        self._run(None, look, _SEARCH_SECONDS)
        address = self._damage()
        return None if address is None else Stop(stops.DAMAGE, suspects[0], access=AccessError(address, 1, True))


def _ignore(_pc: int) -> None:
    pass
