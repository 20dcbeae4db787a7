"""Running a routine's code once, from its entry to its return, as often as one call needs."""

from __future__ import annotations

from gotool.emu import canary
from gotool.emu import cpu as stops
from gotool.emu.cpu import Stop
from gotool.emu.memory import AccessError
from gotool.emu.watchdog import Watch
from gotool.packages.observations import cannot_repeat
from gotool.runner.conditions import Guarding
from gotool.runner.faults import Breach, Diverged
from gotool.runner.guards.junk import SEEDS_KEPT, junk_bytes
from gotool.runner.reports.inspection import access_at
from gotool.runner.stack import CallerFrame
from gotool.runner.values.base import Exchange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping
    from typing import Any

    from gotool.emu.canary import Canary
    from gotool.runner.conditions import Conditions
    from gotool.runner.guards.heap import Placement
    from gotool.runner.process import Process, State
    from gotool.runner.routines import Routine
    from gotool.runner.stand_ins import Transcript

    Observer = Callable[[int], object]

# No placement shows a store that rounds its address down and writes back what it found. A hook on stores does,
# but it adds 25 ns to every load and store, and adding or removing it makes unicorn compile the code again. So it is on
# only for the first blocks of a call with small buffers. A call with somewhat larger ones leaves it in place, idle.
_WATCHED_BYTES, _IDLE_HOOK_BYTES = 4 << 10, 16 << 10
_WATCHED_BLOCKS = 1 << 19
_UNTIMED_STOPS = 1000  # With fewer stops than this, slow compiling or a slow stand-in does not end a short call.

_RESET_DEPTH = 2048  # bytes below a function's own frame that each call finds reset
_JUNK_DEPTH = 64 << 10


class Execution:
    """One call's arguments and starting state. `start`, `run` and `check` make the call; `restart` readies a repeat."""

    __slots__ = (
        *("conditions", "exchange", "frame", "pattern", "placement", "process", "registers", "routine", "saved"),
        *("scalars", "transcript", "watched"),
    )

    def __init__(
        self, process: Process, routine: Routine, arguments: Any, conditions: Conditions, saved: State
    ) -> None:
        self.process = process
        self.routine = routine
        self.conditions = conditions
        self.saved = saved
        self.exchange = Exchange(process.cpu.memory, process.code_address, process.loan)
        self.exchange.spare = conditions.spare
        self.scalars = routine.flatten(arguments, self.exchange)
        self.pattern = canary.junk_pattern(conditions.junk) if conditions.junk else canary.PATTERN
        self.placement = process.heap.place(self.exchange.buffers, conditions.guard == "start", conditions.gaps)
        self.transcript: Transcript | None = None  #: made when the first stand-in is called
        self.watched: list[Canary] | None = None  #: see `watch_stores`
        is_nested = process.depth > 1
        self.frame, self.registers = self._make_start(process.stack_pointer) if is_nested else self._cached_start()

    @property
    def time_limit(self) -> float | None:
        return self.conditions.time_limit or self.process.time_limit

    @property
    def junk_word(self) -> int:
        """What fills the bits that a narrow argument leaves spare in its register."""
        return int.from_bytes(self.pattern[:8]) if self.conditions.junk else 0

    @property
    def can_repeat(self) -> bool:
        return not self.transcript or self.transcript.is_complete

    def _cached_start(self) -> tuple[CallerFrame, object]:
        starts, junk = self.routine.starts, self.conditions.junk
        if junk not in starts:
            if len(starts) > SEEDS_KEPT:
                starts.clear()
            starts[junk] = self._make_start(None)
        return starts[junk]

    def _make_start(self, below: int | None) -> tuple[CallerFrame, object]:
        """The stack and the registers that the routine is entered with, but for its arguments."""
        process, routine, junk = self.process, self.routine, self.conditions.junk
        cpu, abi = process.cpu, process.abi
        depth = routine.function.stack_size + (_JUNK_DEPTH if junk else _RESET_DEPTH)
        frame = CallerFrame(process.stack, routine.argument_bytes, depth, junk_bytes(junk), below)
        cpu.restore(process.unset_registers(junk))
        cpu.write(abi.stack_pointer, frame.pointer)
        cpu.write(abi.link, process.program.exit)
        cpu.write(abi.g, process.stack.g)
        if abi.frame_pointer:
            cpu.write(abi.frame_pointer, frame.pointer - 8)
        return frame, cpu.save()

    def start(self, is_inverted: bool = False) -> None:
        """Put the buffers, the stack and the registers in place. The canary around the buffers may be inverted."""
        process, conditions = self.process, self.conditions
        self.placement.fill(self.pattern.translate(canary.INVERTED) if is_inverted else self.pattern)
        if process.depth == 1 and conditions.guard == "both":
            if process.loaded_guard:
                process.loaded_guard.abandon()
            process.set_guarding(Guarding(self.placement.at_start, is_inverted, conditions.junk))
        self.frame.reset()
        process.cpu.restore(self.registers)
        self.routine.enter(self.scalars, process, self.frame, self.junk_word)

    def restart(self, placement: Placement | None = None, is_inverted: bool = False) -> None:
        """Undo the last run and `start` again, from now on in another placement if one is given."""
        process = self.process
        process.is_repeating = True
        process.restore(self.saved)
        self.placement = placement or self.placement
        if process.stand_ins or process.callbacks:
            self._transcript().rewind()
        self.start(is_inverted)

    def watch_stores(self, wanted: bool) -> None:
        """Choose whether, from the next run on, a store to the slack of small buffers faults at once."""
        cpu, size = self.process.cpu, self.placement.size
        if wanted and size <= _IDLE_HOOK_BYTES:
            self.watched = self.placement.canaries if size <= _WATCHED_BYTES else []
        else:
            self.watched = None
            cpu.allow_stores()

    def run(
        self,
        observer: Observer | None = None,
        stepper: Observer | None = None,
        callbacks: Mapping[int, Observer] | None = None,
        blocks: int | None = None,
        resume: int | None = None,
    ) -> Stop | None:
        """Run to the end, from the start or from where a run has stopped.

        None means that the routine returned. A repeat may raise `Diverged`.
        """
        cpu = self.process.cpu
        if observer and self.process.guarding:
            observer = self._outside_guard(observer)
        start = resume or self.routine.entry or self.process.address_of(self.routine.function)
        added = [pc for pc in callbacks if pc not in cpu.code.stops] if callbacks and not stepper else ()
        if added:
            cpu.add_stops(added)
        limit, outer = self.conditions.block_limit, self.process.conditions
        self.process.conditions = self.conditions
        try:
            with Watch(cpu, self.time_limit, blocks=min(blocks, limit or blocks) if blocks else limit) as watch:
                stop = self._run_to_end(start, observer or (stepper and _ignore), stepper, callbacks or {}, added)
        finally:
            self.process.conditions = outer
            if added:
                cpu.remove_stops(added)
        if cpu.cancelled:  # by the clock
            cannot_repeat()
        if stepper:
            stepper(0)
        if watch.error:
            raise watch.error
        return stop

    def _outside_guard(self, observer: Observer) -> Observer:
        process = self.process
        return lambda pc: (process.loaded_guard and pc in process.loaded_guard.code) or observer(pc)

    def check(self) -> Stop | None:
        """What is wrong with the way that the routine has returned, if anything is."""
        if (address := self.damage()) is not None:
            return Stop(Breach.DAMAGE, 0, access=AccessError(address, 1, True))
        if self.routine.keeps_conventions and (moved := self.process.stack_pointer - self.frame.pointer):
            return Stop(Breach.UNBALANCED, 0, str(moved))
        return None

    def repeat(
        self, observer: Observer | None = None, stepper: Observer | None = None, blocks: int | None = None
    ) -> Stop | None:
        """Run and check after a `restart`. None also means that the run took another course than the first."""
        try:
            return self.run(observer, stepper, None, blocks) or self.check()
        except Diverged:
            return None

    def _run_to_end(
        self,
        pc: int | None,
        observer: Observer | None,
        stepper: Observer | None,
        callbacks: Mapping[int, Observer],
        added: Collection[int],
    ) -> Stop | None:
        """Run from an address, and serve each stop that is no fault. `added` are the stops that only callbacks need."""
        process = self.process
        cpu, ends = process.cpu, (process.program.exit, self.routine.exit)
        watched_until, served = cpu.blocks + _WATCHED_BLOCKS, 0
        while pc is not None:
            cpu.observe(observer)  # each time, since a nested call has its own
            process.is_running = True
            if pc in callbacks and (stepper or pc in added):
                callbacks[pc](pc)
            if stepper:
                self._report_step(stepper, pc)
            stop = self._advance(pc, bool(stepper), pc in added, watched_until)
            process.is_running = False
            if stop.pc in ends and stop.reason != stops.HALTED:
                return None
            try:
                pc = stop.pc if stop.reason == stops.REACHED and stop.pc in added else self._resume(stop)
            except AccessError as access:
                return Stop(stops.MEMORY, stop.pc, access=access)
            served += stop.reason != stops.STEPPED and stop.pc not in added
            if served > _UNTIMED_STOPS:
                cpu.check_deadline()
        return stop

    def _report_step(self, stepper: Observer, pc: int) -> None:
        process = self.process
        if pc not in process.cpu.code.stops and process.locate(pc):
            stepper(pc)
        elif process.loaded_guard and process.loaded_guard.is_way_in(pc):
            stepper(0)  # What the guard changes is no part of any step.

    def _advance(self, pc: int, one_step: bool, past_stop: bool, watched_until: int) -> Stop:
        """Run until the CPU stops, with stores watched as long as `cpu.blocks` is below `watched_until`."""
        cpu = self.process.cpu
        if self.watched is not None:
            cpu.forbid_stores(self.watched)
            limit, cpu.block_limit = cpu.block_limit, min(cpu.block_limit, watched_until)
            stop = cpu.step(pc) if one_step else cpu.run(pc, past_stop)
            cpu.block_limit = limit
            if stop.reason != stops.EXHAUSTED or cpu.blocks >= limit:
                return stop
            self.watch_stores(False)
            pc, past_stop = stop.pc, False
        return cpu.step(pc) if one_step else cpu.run(pc, past_stop)

    def _resume(self, stop: Stop) -> int | None:
        """Deal with a stop that is no fault, and return the address to go on from."""
        process = self.process
        if stop.reason == stops.STEPPED:
            return stop.pc
        stub = process.stub_at(stop.pc) if stop.reason in (stops.REACHED, stops.BAD_JUMP) else None
        if stub and (stand_in := process.stand_in_for(stop.pc, stub)):
            return self._transcript().call(stand_in, stub, self.conditions.junk)
        for service in process.services:
            if (pc := service.handle(stop)) is not None:
                return pc
        return stop.pc if stop.access and self._sets_variable(stop.access, stop.pc) else None

    def forget_stand_ins(self) -> None:
        """Keep no transcript, for a call that is never repeated."""
        self._transcript().is_complete = False

    def _transcript(self) -> Transcript:
        if not self.transcript:
            from gotool.runner.stand_ins import Transcript

            self.transcript = Transcript(self.process, self.exchange.buffers)
        return self.transcript

    def _sets_variable(self, access: AccessError, pc: int) -> bool:
        variables = self.process.variables
        stretch = access_at(self.process, pc) if access.is_write and variables.at(access.address) else None
        return stretch is not None and variables.accept_store(stretch)

    def damage(self) -> int | None:
        """The address of a byte of a canary that has changed."""
        return canary.first_damage(self.canaries())

    def canaries(self) -> list[Canary]:
        found = [*self.placement.canaries, *self.process.variables.canaries]
        if self.routine.keeps_conventions:
            found += self.frame.canaries
        for placement in self.transcript.placements if self.transcript else ():
            found += placement.canaries
        return found


def _ignore(_pc: int) -> None:
    pass
