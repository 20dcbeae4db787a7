"""Guards the calls that stop at a door, and deals with what goes wrong in any call.

A call is guarded in one of two ways. Most functions never let the runtime run. Such a call *holds* its thread and
returns to `RETURN`. The others keep their true return address, since the runtime may walk their stack; that address
becomes a stop until they have come back to it.

After a fault at a guard, the guard gives way and the call goes on, so that the tests run as they would have.
"""

from __future__ import annotations

from collections import Counter

from gotool.analysis.codes import dynamic
from gotool.analysis.test import explanations
from gotool.analysis.test.guards.calls import Call
from gotool.analysis.test.guards.doors import RETURN, Doors
from gotool.analysis.test.guards.slots import Slots
from gotool.analysis.test.observer import Observer
from gotool.analysis.test.samples import Origin, Sampler
from gotool.emu.cpu import Reason
from gotool.obj.symbol import NEEDCTXT
from gotool.process.process import Pause
from gotool.runner.guards.junk import junk_registers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.findings import Finding
    from gotool.analysis.test.assembly import AssemblyFunction
    from gotool.analysis.test.guards.calls import Harm
    from gotool.analysis.test.guards.doors import Guarded
    from gotool.analysis.test.linked import Linked
    from gotool.analysis.test.samples import Sample
    from gotool.emu.cpu import Stop
    from gotool.process.process import Process

LONGEST_CALL = 1 << 31  #: The blocks after which a call is taken to be endless.

_HOT, _WATCHED = 12, 100  # See `_calls_before_shortcut`.
_MOST_FAULTS = 5000  # Each is slow, so after these a function's buffers are left in place.
_SAMPLES_A_SHAPE, _FEW_SHAPES = 4, 8  # Later shapes get one sample each.
_MOST_SAMPLES, _MOST_SAMPLED_BYTES = 300, 4 << 20
# Copying may take about as long as the tests themselves, and a second more.
_FREE_BYTES, _BYTES_A_BLOCK = 1 << 30, 16
_CALL_BLOCKS = 5  # What a stop counts as, so that a loop of them ends its turn.


class Guards(Observer):
    def __init__(self, process: Process, linked: Linked, functions: Sequence[AssemblyFunction], moves: bool) -> None:
        """Without `moves`, the functions get junk, and their buffers stay in place."""
        super().__init__(linked)
        self.doors = Doors(linked, functions)
        #: Faults that have become signals, which a test may expect. Each test's last counts if that fails.
        self.signalled: dict[str, tuple[Guarded, Finding]] = {}
        self.is_stuck = False  #: Whether the run has been ended in an endless call.
        self._machine, self._space, self._threads = linked.machine, process.kernel.space, process.kernel.threads
        self._guarded = {each.function: each for each in self.doors.all}
        self._slots, self._sampler = Slots(self.cpu.memory), Sampler(linked.machine)
        self._moves = moves
        self._junk = self._junk_registers()
        #: What a shortcut's call has done wrong, in case it does not do so when Python makes it again.
        self._suspicion: Finding | None = None
        self._copied = 0
        self._held: Call | None = None
        self._is_overdue = False  # Whether the thread's turn has ended during a call. No other call starts meanwhile.
        self._overdue_since = 0  # The CPU's count of blocks.
        self._pending: dict[tuple[int, int, int], Call] = {}  # The others, by goroutine, depth and return address.
        self._returns: Counter[int] = Counter()

    def _junk_registers(self) -> object:
        before = self.cpu.save()
        for register, value in junk_registers(self.cpu, self._machine.abi, 1).items():
            self.cpu.write(register, value)
        junk = self.cpu.save()
        self.cpu.restore(before)
        return junk

    def holds_thread(self) -> bool:
        shortcuts, pc = self.doors.shortcuts, self._threads.current.pc
        if not self._is_overdue:
            self._overdue_since = self.cpu.blocks
        self._is_overdue = bool(self._held or (shortcuts and shortcuts.is_busy(pc)))
        if shortcuts:
            shortcuts.set(barred=self._is_overdue)
            self.doors.specialise_busy()
        if self._is_overdue and self.cpu.blocks - self._overdue_since > LONGEST_CALL:
            self._give_up(pc)
        return self._is_overdue

    def _give_up(self, pc: int) -> None:
        if not self._held:
            self._enter(self._take_back())
        assert self._held
        text = f"it has not returned after more than {LONGEST_CALL:,} instructions"
        self._report(self._held, explanations.at(self.linked, self._held.function, pc, dynamic.TIME_LIMIT, text))
        self.is_stuck = True
        raise Pause

    def intercept(self, stop: Stop) -> int | None:
        pc, shortcuts = stop.pc, self.doors.shortcuts
        if stop.reason is Reason.UNSUPPORTED:
            return None
        if shortcuts and shortcuts.is_in_call:
            return self._make_again(stop)
        if stop.reason is not Reason.REACHED or pc in self._machine.lacking:
            return self._fault(stop)
        self.cpu.blocks += _CALL_BLOCKS
        if pc in self.doors.at:
            if self._is_overdue and not self._held:  # End the turn, or a loop of calls would never let others run.
                self.cpu.block_limit = self.cpu.blocks
                return pc
            return self._enter(self.doors.at[pc], is_declined=pc != self.doors.at[pc].door)
        if pc == RETURN and self._held:
            return self._leave(self._held)
        return self._come_back(pc) if pc in self._returns else super().intercept(stop)

    def _make_again(self, stop: Stop) -> int:
        """A shortcut's call has gone wrong. Python can explain that and go on, so it makes the call from its start."""
        assert self.doors.shortcuts
        is_near = self.doors.shortcuts.has_strayed(stop)
        guarded = self._take_back()
        self.doors.close_shortcut(guarded)
        if is_near:
            text = "an access is outside what an argument points to"
            self._suspicion = explanations.at(self.linked, guarded.function, stop.pc, dynamic.OUT_OF_BOUNDS, text)
        return self._enter(guarded)

    def _take_back(self) -> Guarded:
        assert self.doors.shortcuts
        return self.doors.with_entry(self.doors.shortcuts.undo())

    def _enter(self, guarded: Guarded, is_declined: bool = False) -> int:
        guarded.calls += 1
        call = Call(guarded.function, self._machine, self._space, self._slots)
        may_yield = call.may_yield()
        call.measure(guarded.notes)
        if not self._sample(guarded, call) and is_declined and self.doors.shortcuts:
            self.doors.shortcuts.accept_shape()
            if not _has_room(guarded):
                self.doors.shortcuts.accept_all_shapes(guarded.shortcut)
        allowance = _FREE_BYTES + _BYTES_A_BLOCK * self.cpu.blocks - self._copied
        self._copied += call.move(allowance if self._moves and guarded.faults < _MOST_FAULTS else -1)
        guarded.unguarded.update(call.unguarded)
        call.fill_unset(with_stack=not may_yield)
        self._set_junk(guarded.function)
        if may_yield:
            self._await(call)
        else:
            self._held = call
            self.cpu.write(self._machine.abi.link, RETURN)
        return guarded.entry

    def _set_junk(self, function: AssemblyFunction) -> None:
        abi = self._machine.abi
        names = *abi.set_on_entry, *function.argument_registers, *[abi.closure] * bool(function.symbol.flags & NEEDCTXT)
        self.cpu.restore_all_but(self._junk, names)

    def _sample(self, guarded: Guarded, call: Call) -> bool:
        """Keep the call as a sample if one is wanted. Returns whether still more calls of its shape are."""
        shape, count = call.shape, len(guarded.shapes)
        wanted = _has_room(guarded) * (1 if count > _FEW_SHAPES else _SAMPLES_A_SHAPE) - guarded.shapes[shape]
        if wanted > 0:
            guarded.shapes[shape] += 1
            if sample := self._sampler.take(call, self.origin_of(call)):
                guarded.samples.append(sample)
                guarded.sampled_bytes += sample.size
        return wanted > 1

    def _await(self, call: Call) -> None:
        key = call.g, call.depth, call.link
        if abandoned := self._pending.get(key):  # It has ended in a panic.
            abandoned.release()
        else:
            self._returns[call.link] += 1
        self._pending[key] = call
        if call.link not in self.cpu.code.stops:
            self.cpu.add_stops([call.link])

    def _come_back(self, pc: int) -> int:
        """A goroutine is at an address that some call will return to."""
        abi = self._machine.abi
        g, stack_pointer = self.cpu.read(abi.g), self.cpu.read(abi.stack_pointer)
        if call := self._pending.pop((g, self._space.load("8xQ", g)[0] - stack_pointer, pc), None):
            call.follow_stack(stack_pointer)
            self._finish(call)
            self._returns[pc] -= 1
        if self._returns[pc]:
            return self.cpu.pass_stop(pc).pc
        del self._returns[pc]
        self.cpu.remove_stops([pc])
        return pc

    def _leave(self, call: Call) -> int:
        self._held = None
        self._finish(call)
        self.cpu.write(self._machine.abi.link, call.link)
        guarded = self._guarded[call.function]
        if self._suspicion and not guarded.faults:
            self._report(call, self._suspicion)
        self._suspicion = None
        if call.has_moved_pointers_back and not any(each.holds_slices for each in call.function.buffers):
            self.doors.close_shortcut(guarded)
        elif guarded.may_have_shortcut and guarded.calls >= _calls_before_shortcut(call.function):
            self.doors.open_shortcut(guarded, self._moves)
        return call.link

    def _finish(self, call: Call, has_returned: bool = True) -> None:
        self._note_harm(call, call.find_harm())
        self._note_harm(call, call.finish(has_returned))

    def _note_harm(self, call: Call, harm: Harm | None) -> None:
        if harm:
            self._report(call, explanations.of_harm(self.linked, call, harm))

    def _current_call(self) -> Call | None:
        """The call that the running thread is in."""
        if self._held:
            return self._held
        g = self.cpu.read(self._machine.abi.g)
        return max((each for each in self._pending.values() if each.g == g), key=lambda each: each.depth, default=None)

    def _fault(self, stop: Stop) -> int | None:
        call, access = self._current_call(), stop.access
        if not call:
            return None
        if access and (span := call.span_near(access.address)) and span.copy:
            self._report(call, explanations.of_stop(self.linked, call, stop))
            if self._slots.extend(span.copy, access.address + max(access.size, 1), self._space):
                return stop.pc
        elif call is self._held or self.linked.locate(stop.pc):
            found = self._noted(call, explanations.of_stop(self.linked, call, stop))
            self.signalled[self.origin_of(call).test] = self._guarded[call.function], found
        if call is self._held:
            self._let_go(call)
        return None

    def _let_go(self, call: Call) -> None:
        """End the guarding of a call that has not returned, so that the runtime finds its stack in order."""
        self._held = None
        call.finish(has_returned=False)
        call.restore_entry(RETURN)

    def _report(self, call: Call, found: Finding) -> None:
        guarded = self._guarded[call.function]
        guarded.faults += 1
        self.doors.close_shortcut(guarded)
        if (key := (found.code, found.line, id(found.origin))) not in guarded.findings:
            guarded.findings[key] = self._noted(call, found)
            if found.origin is call.function.symbol.origin and (sample := self._sample_of(call)):
                guarded.samples.insert(0, sample)  # The runner can find the instruction.

    def _sample_of(self, call: Call) -> Sample | None:
        return self._sampler.take(call, self.origin_of(call))

    def _noted(self, call: Call, found: Finding) -> Finding:
        sample, machine = self._sample_of(call), self._machine
        command = sample.command(machine.chosen_cpu) if sample and not sample.guessed else []
        return found.noting(*self.origin_of(call).notes(machine.executable.arch), *command)

    def origin_of(self, call: Call) -> Origin:
        callers = self.linked.callers(call.link - 4, call.stack_pointer)
        places = ((function.name, *function.line_at(pc)) for function, pc in callers)
        name, file, line = next((each for each in places if each[1] != "<autogenerated>"), ("?", "?", 0))
        caller = f"{explanations.short_path(file)}:{line} ({name.rpartition('/')[2]})"
        return Origin(self.test_at(call.link - 4, call.stack_pointer), caller)


def _calls_before_shortcut(function: AssemblyFunction) -> int:
    """Python watches a function for longer if it could leave a pointer to a copy in one of its buffers."""
    return _WATCHED if any(each.holds_pointers for each in function.buffers) else _HOT


def _has_room(guarded: Guarded) -> bool:
    """Whether a function may have more samples."""
    return len(guarded.shapes) < _MOST_SAMPLES and guarded.sampled_bytes < _MOST_SAMPLED_BYTES
