"""Threads, which take turns on one CPU, and the system calls that make them wait.

A thread runs until it waits or its turn is over. A call that has to wait either gets its result from whoever ends the
wait, or is made again when any file changes. Either way the thread's state is plain data, which a snapshot can copy.
"""

from __future__ import annotations

from gotool.process.clock import SECOND
from gotool.process.numbers import ERRORS, Errno

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.cpu import Cpu
    from gotool.process.address_space import AddressSpace
    from gotool.process.clock import Clock

MAX_THREADS = 10_000

_FUTEX_WAIT, _FUTEX_WAKE, _FUTEX_OPERATION = 0, 1, 0x7F


class Wait(Exception):
    """Raised by a system call that cannot end yet."""

    def __init__(
        self, deadline: int | None = None, result: int = 0, futex: int = 0, polls: bool = False, host: int | None = None
    ) -> None:
        super().__init__(deadline, result, futex, polls, host)
        self.deadline = deadline
        self.result = result  #: what the call returns if the deadline passes
        self.futex = futex  #: the address of the word that it waits on
        self.polls = polls  #: whether to make the call again when a file changes
        self.host = host  #: the same, when this descriptor of the host may have input


class Thread:
    def __init__(self, number: int, pc: int, registers: object = None) -> None:
        self.number = number
        self.pc = pc  #: during a system call, that call's address
        self.registers = registers  #: while another thread has the CPU
        self.wait: Wait | None = None
        self.result: int | None = None  #: of a system call that has ended while another thread had the CPU
        self.deadline: int | None = None  #: of a system call that is being made again
        self.blocked = 0  #: signals, a bit each
        self.pending: list[int] = []
        self.signal_stack = range(0)
        self.signalled_at: dict[int, int] = {}  #: how often at each address, since a handler last sent it elsewhere

    def wake(self, result: int | None) -> None:
        """End the wait with a result. With None, the system call is made again."""
        self.deadline = self.wait.deadline if self.wait and result is None else None
        self.wait, self.result = None, result


class Threads:
    def __init__(self, cpu: Cpu, space: AddressSpace, clock: Clock, first: Thread) -> None:
        self._cpu, self._space, self._clock = cpu, space, clock
        self.current = first
        self.all = [first]  #: in the order of their next turns
        self.process_number = self._last_number = first.number

    def add(self, pc: int, registers: object) -> Thread:
        if len(self.all) >= MAX_THREADS:
            raise Errno("EAGAIN")
        self._last_number += 1
        thread = Thread(self._last_number, pc, registers)
        thread.blocked = self.current.blocked
        self.all.append(thread)
        return thread

    def switch(self) -> bool:
        """Give the CPU to the next thread that can run, if any can."""
        now, chosen = self._clock.now(), None
        for thread in self.all:
            if wait := thread.wait:
                if wait.deadline is not None and wait.deadline <= now:
                    thread.wake(wait.result)
                elif wait.host is not None and has_input(wait.host):
                    thread.wake(None)
            if not chosen and not thread.wait:
                chosen = thread
        if chosen:
            self.all.remove(chosen)
            self.all.append(chosen)
            if chosen is not self.current:
                self.current.registers = self._cpu.save()
                self._cpu.restore(chosen.registers)
                self.current = chosen
        return chosen is not None

    def idle(self, alarm: int | None) -> bool:
        """Let time pass, at most until the alarm. False if nothing in the process can ever end the waiting."""
        waits = [thread.wait for thread in self.all if thread.wait]
        deadlines = [each for each in (alarm, *[wait.deadline for wait in waits]) if each is not None]
        descriptors = [wait.host for wait in waits if wait.host is not None]
        self._clock.idle(min(deadlines, default=None), descriptors)
        return bool(deadlines or descriptors)

    def wake_pollers(self) -> None:
        for thread in self.all:
            if thread.wait and thread.wait.polls:
                thread.wake(None)

    def deadline_after(self, duration: int) -> int:
        """When a wait of this length ends. A call that is being made again keeps its first deadline."""
        return self.current.deadline or self._clock.now() + duration

    def _duration_at(self, address: int) -> int:
        seconds, nanoseconds = self._space.load("qq", address)
        if seconds < 0 or not 0 <= nanoseconds < SECOND:
            raise Errno("EINVAL")
        return int(seconds * SECOND + nanoseconds)

    def sys_futex(self, address: int, operation: int, value: int, timeout: int) -> int:
        operation, value = operation & _FUTEX_OPERATION, value & 0xFFFF_FFFF
        if operation == _FUTEX_WAKE:
            waiting = [thread for thread in self.all if thread.wait and thread.wait.futex == address][:value]
            for thread in waiting:
                thread.wake(0)
            return len(waiting)
        if operation != _FUTEX_WAIT:
            raise Errno("ENOSYS")
        if self._space.load("I", address)[0] != value:
            return -ERRORS["EAGAIN"]
        deadline = self.deadline_after(self._duration_at(timeout)) if timeout else None
        raise Wait(deadline, -ERRORS["ETIMEDOUT"], futex=address)

    def sys_nanosleep(self, duration: int) -> None:
        raise Wait(self.deadline_after(self._duration_at(duration)))

    def sys_sched_yield(self) -> None:
        raise Wait(0)

    def sys_sched_getaffinity(self, _thread: int, size: int, mask: int) -> int:
        """There is one CPU."""
        if size < 8:
            raise Errno("EINVAL")
        self._space.store("Q", mask, 1)
        return 8

    def sys_gettid(self) -> int:
        return self.current.number

    def sys_getpid(self) -> int:
        return self.process_number


def has_input(descriptor: int) -> bool:
    """Whether reading a descriptor of the host would return at once."""
    from select import select

    try:
        return bool(select([descriptor], [], [], 0)[0])
    except (OSError, ValueError):  # Windows can tell only for sockets, so there the read itself waits
        return True
