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
from gotool.analysis.test.guards import addresses, shortcut
from gotool.analysis.test.guards.calls import Call
from gotool.analysis.test.guards.dialect import TARGET
from gotool.analysis.test.guards.doors import RETURN, Doors
from gotool.analysis.test.guards.slots import Slots
from gotool.analysis.test.observer import Observer
from gotool.analysis.test.samples import Origin, Sampler
from gotool.emu.cpu import Reason
from gotool.process.process import Pause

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

_HOT = 100  # The calls after which a function gets a shortcut.
_MOST_FAULTS = 50  # After these, a function's buffers are left in place.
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
        self._copied = 0
        self._held: Call | None = None
        self._held_since = (0, 0)  # A number that stands for the call, and the CPU's count of blocks.
        self._is_overdue = False  # Whether the thread's turn has ended during a call.
        self._pending: dict[tuple[int, int, int], Call] = {}  # The others, by goroutine, depth and return address.
        self._returns: Counter[int] = Counter()

    def holds_thread(self) -> bool:
        is_in_shortcut = bool(self.doors.word(shortcut.LINK))
        if not (self._held or is_in_shortcut):
            self._bar(is_overdue=False)
            return False
        self._bar(is_overdue=True)
        call = sum(self.doors.calls_of(each)[0] for each in self.doors.all)
        if call != self._held_since[0]:
            self._held_since = call, self.cpu.blocks
        elif self.cpu.blocks - self._held_since[1] > LONGEST_CALL:
            stuck, self.is_stuck = self._current_call(), True
            assert stuck
            text = f"it has not returned after more than {LONGEST_CALL:,} instructions"
            self._report(stuck, explanations.at(self.linked, stuck, self._threads.current.pc, dynamic.TIME_LIMIT, text))
            raise Pause
        return True

    def _bar(self, is_overdue: bool) -> None:
        self._is_overdue = is_overdue
        self.doors.set_word(shortcut.BARRED, is_overdue)

    def intercept(self, stop: Stop) -> int | None:
        pc = stop.pc
        if stop.reason is Reason.REACHED and pc not in self._machine.lacking:
            self.cpu.blocks += _CALL_BLOCKS
            if pc in self.doors.at:
                return self._enter(self.doors.at[pc], pc)
            if pc == RETURN and (call := self._current_call()):
                return self._leave(call)
            if pc in self._returns:
                return self._come_back(pc)
            return super().intercept(stop)
        return self._fault(stop) if stop.reason is not Reason.UNSUPPORTED else None

    def _enter(self, guarded: Guarded, door: int) -> int:
        if self._is_overdue and not self._held:  # End the turn first, or a loop of calls would never let others run.
            self.cpu.block_limit = self.cpu.blocks
            return door
        guarded.calls += 1
        call = Call(guarded.function, self._machine, self._space, self._slots)
        may_yield = call.may_yield()
        call.measure(guarded.notes)
        self._sample(guarded, call)
        if self._moves and guarded.faults < _MOST_FAULTS:
            allowance = _FREE_BYTES + _BYTES_A_BLOCK * self.cpu.blocks - self._copied
            self._copied += call.move(shortcut.MOST_BUFFERS if may_yield else 0, allowance)
        guarded.unguarded.update(call.unguarded)
        call.fill_unset(with_stack=not may_yield)
        if may_yield:
            self._await(call)
        else:
            self._held = call
            self.cpu.write(self._machine.abi.link, RETURN)
        self.cpu.write(TARGET, guarded.entry)
        return self.doors.junk_for(guarded.function)

    def _sample(self, guarded: Guarded, call: Call) -> None:
        shape = shortcut.shape_hash(guarded.number, call.extents)
        has_room = len(guarded.shapes) < _MOST_SAMPLES and guarded.sampled_bytes < _MOST_SAMPLED_BYTES
        wanted = has_room * (1 if len(guarded.shapes) > _FEW_SHAPES else _SAMPLES_A_SHAPE) - guarded.shapes[shape]
        self.doors.state[shortcut.SHAPES + shape] = wanted <= 1
        if wanted <= 0:
            return
        guarded.shapes[shape] += 1
        if sample := self._sampler.take(call, self.origin_of(call)):
            guarded.samples.append(sample)
            guarded.sampled_bytes += sample.size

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
        if call.has_moved_pointers_back:
            self.doors.close_shortcut(guarded)
        elif guarded.calls >= _HOT and guarded.may_have_shortcut and self._moves:
            self._slots.region(shortcut.MOST_BUFFERS - 1)
            self.doors.open_shortcut(guarded)
        return call.link

    def _finish(self, call: Call, has_returned: bool = True) -> None:
        self._note_harm(call, call.find_harm())
        self._note_harm(call, call.finish(has_returned))

    def _note_harm(self, call: Call, harm: Harm | None) -> None:
        if harm:
            self._report(call, explanations.of_harm(self.linked, call, harm))

    def _current_call(self) -> Call | None:
        """The call that the running thread is in. One that a shortcut has begun is taken over from it."""
        if link := self.doors.word(shortcut.LINK):
            guarded = self.doors.all[self.doors.word(shortcut.FUNCTION)]
            assert guarded.shortcut
            self._held = call = Call(guarded.function, self._machine, self._space, self._slots)
            call.link, call.stack_pointer = link, self.doors.word(shortcut.STACK_POINTER)
            call.take_over(guarded.shortcut.records(self.doors.word), shortcut.CANARY_BYTES)
            self.doors.set_word(shortcut.LINK, 0)
        if self._held:
            return self._held
        g = self.cpu.read(self._machine.abi.g)
        return max((each for each in self._pending.values() if each.g == g), key=lambda each: each.depth, default=None)

    def _fault(self, stop: Stop) -> int | None:
        call, access = self._current_call(), stop.access
        if not call:
            return None
        if call is self._held and addresses.CODE <= stop.pc < addresses.CODE_END and access:
            # A shortcut could not use the program's own memory: it is read-only, or is not there at all.
            return self._leave(call) if access.is_write else self._let_go(call, self._guarded[call.function].entry)
        if access and (span := call.span_near(access.address)) and span.copy:
            self._report(call, explanations.of_stop(self.linked, call, stop))
            if self._slots.extend(span.copy, access.address + max(access.size, 1), self._space):
                return stop.pc
        elif call is self._held or self.linked.locate(stop.pc):
            found = self._noted(call, explanations.of_stop(self.linked, call, stop))
            self.signalled[self.origin_of(call).test] = self._guarded[call.function], found
        if call is self._held:
            self._let_go(call, stop.pc)
        return None

    def _let_go(self, call: Call, pc: int) -> int:
        """End the guarding of a call that has not returned, so that the runtime finds its stack in order."""
        self._held = None
        call.finish(has_returned=False)
        call.restore_entry(lambda address: addresses.CODE <= address < addresses.CODE_END)
        return pc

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
