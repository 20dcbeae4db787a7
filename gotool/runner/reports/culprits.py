"""Finds the instruction behind a fault that showed only later, by running the call again under closer watch."""

from __future__ import annotations

from gotool.emu import cpu as stops
from gotool.emu.cpu import Stop
from gotool.emu.memory import AccessError
from gotool.runner.faults import Breach
from gotool.runner.reports import inspection
from gotool.runner.reports.diagnosis import Diagnosis

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.isa.instruction import Access
    from gotool.runner.execution import Execution
    from gotool.runner.faults import Fault
    from gotool.runner.guards.guest import GuestGuard

#: A search follows a run for this many blocks, at a microsecond or more for each instruction. Then it gives up, and the
#: fault is put on the function's first line.
_SEARCH_BLOCKS = 1 << 19


def explain(execution: Execution, stop: Stop) -> Fault:
    """The fault that a run ended with."""
    diagnosis, guard = _diagnosis(execution), execution.process.loaded_guard
    if guard and stop.pc == guard.alarm:
        return _explain_alarm(execution, guard)
    # Damage came before whatever else ended the run, and may be its cause.
    if (address := execution.damage()) is not None:
        store = _find_store(execution) if execution.can_repeat else None
        return diagnosis.explain(store or Stop(Breach.DAMAGE, 0, access=AccessError(address, 1, True)))
    if diagnosis.needs_last_instruction(stop) and execution.can_repeat:
        return diagnosis.explain(stop, _find_last_instruction(execution))
    return diagnosis.explain(stop)


def explain_stray_read(execution: Execution, slack: Sequence[range]) -> Fault:
    """The fault of a call whose outcome depends on the bytes at some of these addresses: its first read of one."""
    process, guard = execution.process, execution.process.loaded_guard

    def look(pc: int, read: range) -> None:
        copy = guard.buffer_near(read.start) if guard else None
        is_stray = copy and not copy.address <= read.start <= read.stop <= copy.address + copy.size
        if is_stray or any(read.start < each.stop and each.start < max(read.stop, read.start + 1) for each in slack):
            process.cpu.halt(Stop(stops.MEMORY, pc, access=AccessError(read.start, len(read), False)))

    stop = _follow_accesses(execution, look, is_write=False)
    return _diagnosis(execution).explain_dependence(stop if stop and stop.reason == stops.MEMORY else None)


def _explain_alarm(execution: Execution, guard: GuestGuard) -> Fault:
    """The fault that the guest's guard has found as an assembly function returned to Go."""
    diagnosis, problem, (entry, _, _) = _diagnosis(execution), guard.problem(), guard.callers()[0]
    if not isinstance(problem, AccessError):
        return diagnosis.explain(Stop(Breach.UNBALANCED, entry, str(problem)))
    faults = [diagnosis.explain(Stop(Breach.DAMAGE, entry, access=problem))]

    def look(pc: int, written: range) -> None:
        if problem.address in written:
            faults[1:] = [diagnosis.explain(Stop(stops.MEMORY, pc, access=problem))]

    # An earlier call may have had a right to the address, so it is the last store that counts.
    stop = _follow_accesses(execution, look, is_write=True) if execution.can_repeat else None
    return faults[-1 if stop and stop.pc == guard.alarm else 0]


def _follow_accesses(execution: Execution, look: Callable[[int, range], None], is_write: bool) -> Stop | None:
    """Run again, and report the addresses of each load, or of each store, before it is made."""
    process = execution.process
    accesses: dict[int, Access | None] = {}

    def observe(pc: int) -> None:
        if pc not in accesses:
            effects = process.effects_at(pc)
            found = effects.access if effects else None
            accesses[pc] = found if found and (found.stores if is_write else found.loads) else None
        if access := accesses[pc]:
            look(pc, inspection.addresses_of(process, access))

    execution.restart()
    return execution.repeat(observe, blocks=_SEARCH_BLOCKS)


def _diagnosis(execution: Execution) -> Diagnosis:
    return Diagnosis(execution.process, execution.routine.function, execution.frame, execution.time_limit)


def _find_last_instruction(execution: Execution) -> int | None:
    locate, last = execution.process.locate, [0, 0]

    def note(pc: int) -> None:
        if not pc % 4:
            last[:] = last[1], pc

    execution.restart()
    stop = execution.repeat(note, blocks=_SEARCH_BLOCKS)
    if not stop or stop.reason in (stops.HALTED, stops.EXHAUSTED):
        return None
    return last[1] if locate(last[1]) else last[0]


def _find_store(execution: Execution) -> Stop | None:
    """The first store to a canary."""
    cpu = execution.process.cpu
    execution.restart()
    execution.watch_stores(False)
    cpu.forbid_stores(execution.canaries())
    try:
        stop = execution.repeat()
    finally:
        cpu.allow_stores()
    if stop and stop.reason == stops.MEMORY:
        return stop
    # unicorn's hooks miss a few kinds of store, such as dcbz, so look after each instruction.
    suspects: list[int] = []

    def look(pc: int) -> None:
        if pc and execution.damage() is None:
            suspects[:] = [pc]

    execution.restart()
    execution.repeat(stepper=look, blocks=_SEARCH_BLOCKS)
    address = execution.damage()
    if address is None or not suspects:  # with no suspect, the damage was there before the first instruction
        return None
    return Stop(Breach.DAMAGE, suspects[0], access=AccessError(address, 1, True))
