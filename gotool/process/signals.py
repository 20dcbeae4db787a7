"""Signals: their handlers, sending them, and the frames that handlers run on.

A frame has the general registers where Linux puts them, since Go's handlers read and change those. The rest of the
CPU's state is kept outside the guest until the handler returns.
"""

from __future__ import annotations

from gotool.arch.linux import FAULT_ADDRESS, PC, UNUSED
from gotool.emu.memory import AccessError
from gotool.obj.addr import signed
from gotool.process import numbers
from gotool.process.clock import SECOND
from gotool.process.numbers import ERRORS, Errno

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.process.address_space import AddressSpace
    from gotool.process.clock import Clock
    from gotool.process.machine import Machine
    from gotool.process.threads import Thread, Threads

RETURN_ADDRESS = 0xFFFF_7000_5160_0000  #: Every handler returns here. Nothing is mapped there, so the CPU stops.

_DEFAULT, _IGNORE = 0, 1
_ON_STACK, _RESTART, _NO_DEFER, _RESET = 0x0800_0000, 0x1000_0000, 0x4000_0000, 0x8000_0000
_STACK_IN_USE, _STACK_DISABLED = 1, 2
_UNBLOCKABLE = 1 << numbers.SIGKILL - 1 | 1 << numbers.SIGSTOP - 1
_FROM_USER, _FROM_KERNEL, _FROM_FAULT = 0, 0x80, 1  # values of si_code
_RED_ZONE, _INFORMATION_BYTES, _CALLERS_FRAME = 512, 128, 128
_MASK_OFFSET = 40  # in struct ucontext
_TIMER_SIGNALS = (numbers.SIGALRM, numbers.SIGVTALRM, numbers.SIGPROF)


class Exit(Exception):
    """The process ends."""

    def __init__(self, status: int) -> None:
        self.status = status  #: as a shell gives it: 128 and the number of a signal that killed it


class Signals:
    def __init__(self, machine: Machine, space: AddressSpace, threads: Threads, clock: Clock) -> None:
        self._machine, self._space, self._threads, self._clock = machine, space, threads, clock
        self._actions: dict[int, tuple[int, int, int]] = {}  # handler, flags and mask
        self._frames: dict[int, tuple[object, list[int]]] = {}  # by a handler's stack pointer: the CPU and its context
        self._timers: dict[int, tuple[int, int]] = {}  # by signal: when it is next sent, and the interval

    def send(self, signal: int, thread: Thread | None = None) -> None:
        """Make a signal pending. Without a thread, it goes to one that does not block it, the running one if it can."""
        handler, flags, _ = self._actions.get(signal, (_DEFAULT, 0, 0))
        if handler == _IGNORE or (handler == _DEFAULT and signal in numbers.HARMLESS_SIGNALS):
            return
        bit, threads = 1 << signal - 1, self._threads.all
        thread = thread or next((each for each in reversed(threads) if not each.blocked & bit), threads[0])
        if signal not in thread.pending:
            thread.pending.append(signal)
        if thread.wait and not thread.blocked & bit:
            thread.wake(None if flags & _RESTART and thread.wait.deadline is None else -ERRORS["EINTR"])

    def deliver(self, thread: Thread) -> None:
        """Enter the handler of a signal that the running thread has pending and does not block."""
        signal = next((each for each in thread.pending if not thread.blocked >> each - 1 & 1), None)
        if signal:
            thread.pending.remove(signal)
            handler = self._actions.get(signal, (_DEFAULT,))[0]
            if handler > _IGNORE:
                self._enter(thread, signal, _FROM_KERNEL if signal in _TIMER_SIGNALS else _FROM_USER, 0)
            elif handler == _DEFAULT and signal not in numbers.HARMLESS_SIGNALS:
                raise Exit(128 + signal)

    def fault(self, thread: Thread, signal: int, address: int) -> None:
        """The running thread's instruction has caused a signal, which can be neither blocked nor ignored."""
        if self._actions.get(signal, (_DEFAULT,))[0] <= _IGNORE or thread.blocked >> signal - 1 & 1:
            raise Exit(128 + signal)
        self._enter(thread, signal, _FROM_FAULT, address)

    def _enter(self, thread: Thread, signal: int, code: int, address: int) -> None:
        machine, (handler, flags, mask) = self._machine, self._actions[signal]
        cpu, linux = machine.cpu, machine.linux
        top = cpu.read(machine.abi.stack_pointer) - _RED_ZONE
        if flags & _ON_STACK and thread.signal_stack and top not in thread.signal_stack:
            top = thread.signal_stack.stop
        information = top - _INFORMATION_BYTES & -16
        context = information - linux.context_bytes
        others = {PC: thread.pc, FAULT_ADDRESS: address, UNUSED: 0}
        values = [others[name] if name in others else cpu.read(name) for name in linux.context]
        try:
            self._space.store("i4xi4xQ104x", information, signal, code, address)
            self._write_context(context, thread, values)
        except AccessError:
            raise Exit(128 + numbers.SIGSEGV) from None
        self._frames[context - _CALLERS_FRAME] = cpu.save(), values
        for register, value in zip(linux.arguments, (signal, information, context), strict=False):
            cpu.write(register, value)
        cpu.write(machine.abi.stack_pointer, context - _CALLERS_FRAME)
        cpu.write(machine.abi.link, RETURN_ADDRESS)
        thread.pc, thread.deadline = machine.enter(handler), None
        thread.blocked |= mask | (0 if flags & _NO_DEFER else 1 << signal - 1)
        if flags & _RESET:
            del self._actions[signal]

    def _write_context(self, context: int, thread: Thread, values: list[int]) -> None:
        linux, stack = self._machine.linux, thread.signal_stack
        self._space.write(context, bytes(linux.context_bytes))
        self._space.store("16xQ8xQQ", context, stack.start, len(stack), thread.blocked)
        self._space.store(f"{len(values)}Q", context + linux.context_offset, *values)
        if linux.context_pointer:
            self._space.store("Q", context + linux.context_pointer, context + linux.context_offset)

    def leave(self, thread: Thread) -> None:
        """A handler has returned. The registers become what its frame now says."""
        cpu, linux = self._machine.cpu, self._machine.linux
        pointer = cpu.read(self._machine.abi.stack_pointer)
        if pointer not in self._frames:
            raise Exit(128 + numbers.SIGSEGV)
        (saved, before), context = self._frames.pop(pointer), pointer + _CALLERS_FRAME
        cpu.restore(saved)
        values = self._space.load(f"{len(before)}Q", context + linux.context_offset)
        for name, old, new in zip(linux.context, before, values, strict=True):
            if name == PC:
                thread.pc = new
                if new != old:
                    thread.signalled_at.clear()
            elif new != old and name in cpu.registers:
                cpu.write(name, new % (1 << cpu.registers[name]))
        thread.blocked = self._space.load("Q", context + _MASK_OFFSET)[0] & ~_UNBLOCKABLE

    def ring_timers(self) -> int | None:
        """Send the signals of the timers that are due. Returns when the next is."""
        for signal, (due, interval) in list(self._timers.items()):
            if due <= (now := self._clock.now()):
                self.send(signal)
                self._timers[signal] = now + interval, interval
                if not interval:
                    del self._timers[signal]
        return min(self._timers.values())[0] if self._timers else None

    def sys_setitimer(self, which: int, new: int, old: int) -> None:
        """Set one of the three interval timers, which all count the monotonic clock."""
        if which >= len(_TIMER_SIGNALS):
            raise Errno("EINVAL")
        signal, now = _TIMER_SIGNALS[which], self._clock.now()
        parts = self._space.load("4q", new) if new else (0, 0, 0, 0)
        due, interval = self._timers.pop(signal, (now, 0))
        if old:
            self._space.store("4q", old, *divmod(interval // 1000, 10**6), *divmod(max(due - now, 0) // 1000, 10**6))
        if delay := parts[2] * SECOND + parts[3] * 1000:
            self._timers[signal] = now + delay, parts[0] * SECOND + parts[1] * 1000

    def sys_rt_sigaction(self, signal: int, new: int, old: int) -> None:
        if not 1 <= signal <= 64 or (new and _UNBLOCKABLE >> signal - 1 & 1):
            raise Errno("EINVAL")
        layout = "QQ8xQ" if self._machine.linux.has_restorer else "QQQ"
        before = self._actions.get(signal, (_DEFAULT, 0, 0))
        if new:
            handler, flags, mask = self._space.load(layout, new)
            self._actions[signal] = handler, flags, mask & ~_UNBLOCKABLE
        if old:
            self._space.store(layout, old, *before)

    def sys_rt_sigprocmask(self, how: int, new: int, old: int) -> None:
        thread = self._threads.current
        before = thread.blocked
        if new:
            if how > 2:
                raise Errno("EINVAL")
            (mask,) = self._space.load("Q", new)
            thread.blocked = (before | mask, before & ~mask, mask)[how] & ~_UNBLOCKABLE
        if old:
            self._space.store("Q", old, before)

    def sys_sigaltstack(self, new: int, old: int) -> None:
        thread = self._threads.current
        before = thread.signal_stack
        if new:
            start, flags, size = self._space.load("Qi4xq", new)
            thread.signal_stack = range(0) if flags & _STACK_DISABLED else range(start, start + size)
        if old:
            is_in_use = self._machine.cpu.read(self._machine.abi.stack_pointer) in before
            flags = _STACK_IN_USE * is_in_use if before else _STACK_DISABLED
            self._space.store("Qi4xQ", old, before.start, flags, len(before))

    def sys_kill(self, process: int, signal: int) -> None:
        """Send a signal to this process, since no other can be seen."""
        if signed(process, 32) not in (0, self._threads.process_number):
            raise Errno("ESRCH")
        self._send_checked(signal, None)

    def sys_tgkill(self, process: int, number: int, signal: int) -> None:
        thread = next((each for each in self._threads.all if each.number == number), None)
        if not thread or process != self._threads.process_number:
            raise Errno("ESRCH")
        self._send_checked(signal, thread)

    def _send_checked(self, signal: int, thread: Thread | None) -> None:
        if signal > 64:
            raise Errno("EINVAL")
        if signal:
            self.send(signal, thread)
