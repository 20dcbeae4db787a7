"""Runs a process: gives its threads their turns, and turns each stop of the CPU into a system call or a signal."""

from __future__ import annotations

from functools import lru_cache
from math import isqrt

from gotool.emu.cpu import EMULATED_BLOCKS, NO_LIMIT, Reason
from gotool.emu.memory import AccessError
from gotool.emu.watchdog import Watch
from gotool.errors import Error
from gotool.process import numbers, signals, startup
from gotool.process.kernel import Kernel, Refusal
from gotool.process.numbers import ERRORS, Errno
from gotool.process.signals import Exit
from gotool.process.threads import Wait

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gotool.emu.cpu import Stop
    from gotool.process.clock import Clock
    from gotool.process.kernel import Lack
    from gotool.process.machine import Machine
    from gotool.process.streams import Stream
    from gotool.process.threads import Thread

_TURN_BLOCKS = 250_000  # a millisecond or two
_QUICK_CALLS, _QUICK_BLOCKS = ("sys_clock_gettime", "sys_getrandom"), 200
_SIGNALS = {
    Reason.MEMORY: numbers.SIGSEGV,
    Reason.BAD_JUMP: numbers.SIGSEGV,
    Reason.MISALIGNED: numbers.SIGBUS,
    Reason.ILLEGAL: numbers.SIGILL,
    Reason.REACHED: numbers.SIGILL,  # the CPU model lacks the instruction
    Reason.TRAP: numbers.SIGTRAP,
}


class Unsupported(Error):
    """The program has come to an instruction that hardware would run, and gotool cannot."""


class Pause(Exception):
    """Raised by a supervisor, to make `Process.run` return. The thread goes on from its `pc`."""


class Supervisor:
    """Watches a process from outside. This one does nothing."""

    def intercept(self, stop: Stop) -> int | None:
        """Deal with a stop that would become a signal, and return the address to go on from; or return None."""
        return None

    def holds_thread(self) -> bool:
        """Whether the running thread must keep the CPU, and get no signal, although its turn is over."""
        return False

    def note_refusal(self, lack: Lack, pc: int) -> None:
        """The system call at an address has been refused."""


class Process:
    def __init__(
        self,
        machine: Machine,
        arguments: Sequence[str],
        environment: Mapping[str, str],
        *,
        directory: str,
        standard: list[Stream],
        clock: Clock,
    ) -> None:
        """`standard` has its input, output and error."""
        self.machine = machine
        self.supervisor = Supervisor()
        self.status: int | None = None  #: set when it has ended
        self.from_host: list[int] = []  #: signals for it, to which a handler of the host's may append at any time
        self.adopt(Kernel(machine, clock, directory, standard))
        startup.start(machine, self.kernel, arguments, environment)

    def adopt(self, kernel: Kernel) -> None:
        self.kernel, self._handler = kernel, lru_cache(256)(kernel.handler)
        self.machine.cpu.now = kernel.clock.now

    def run(self, block_limit: int = NO_LIMIT) -> int | None:
        """Run until the process ends, and return its exit status.

        The result is None after a `Pause`, at `block_limit`, or if the process has a virtual clock and would wait for
        ever.
        """
        cpu = self.machine.cpu
        cpu.quick_call = self._quick_call
        with Watch(cpu, None) as watch:
            try:
                while cpu.blocks < block_limit and not watch.error:
                    cpu.block_limit = min(cpu.blocks + _TURN_BLOCKS, block_limit)
                    self._take_turn(self.kernel.threads.current)
                    if not self._choose_thread():
                        break
            except Exit as end:
                self.status = end.status
            except Pause:
                pass
            finally:
                cpu.quick_call = None
        if watch.error:
            raise watch.error
        return self.status

    def _take_turn(self, thread: Thread) -> None:
        cpu = self.machine.cpu
        if thread.result is not None:
            self._finish(thread, thread.result)
        elif thread.pending and not thread.wait and not self.supervisor.holds_thread():
            self._vary_signal_address(thread)
        while not thread.wait:
            if thread.pending and not self.supervisor.holds_thread():
                self.kernel.signals.deliver(thread)
            stop = cpu.run(thread.pc)
            thread.pc = stop.pc
            if stop.reason is Reason.SYSTEM_CALL:
                self._system_call(thread)
            elif stop.reason in (Reason.EXHAUSTED, Reason.HALTED):
                return
            else:
                self._fault(thread, stop)

    def _vary_signal_address(self, thread: Thread) -> None:
        """Run a few instructions before a signal, if signals keep finding the thread at one address to no effect.

        A turn ends at the start of a block, and in a loop it may always be the same one. Go preempts only at some
        instructions, and counts on its signals coming at any. Stepping is slow, so it is tried ever more seldom: one
        instruction for the 9th signal, two for the 16th, and so on.
        """
        count = thread.signalled_at[thread.pc] = thread.signalled_at.get(thread.pc, 0) + 1
        root, cpu = isqrt(count), self.machine.cpu
        if root <= 2 or root * root != count:
            return
        cpu.observe(lambda _pc: None)
        try:
            for _ in range(root - 2):
                stop = cpu.step(thread.pc)
                thread.pc = stop.pc
                if stop.reason is not Reason.STEPPED:  # The turn will stop there again.
                    break
        finally:
            cpu.observe(None)

    def _choose_thread(self) -> bool:
        """Wait until a thread can run, and give it the CPU. False if none ever will."""
        kernel = self.kernel
        if not kernel.threads.current.wait and self.supervisor.holds_thread():
            return True
        while True:
            while self.from_host:
                kernel.signals.send(self.from_host.pop(0))
            alarm = kernel.signals.ring_timers()
            if kernel.threads.switch():
                return True
            if not kernel.threads.idle(alarm) and not kernel.clock.is_real:
                return False

    def _quick_call(self) -> bool:
        """Make the system call that the CPU is in, if it is one of the frequent ones that never wait."""
        cpu = self.machine.cpu
        handler = self._handler(cpu.read(self.machine.linux.number_register))
        if not handler or handler[0].__name__ not in _QUICK_CALLS:
            return False
        try:
            self._set_result(handler[0](*map(cpu.read, handler[1])) or 0)
        except (Errno, AccessError):  # It is made again in the usual way.
            return False
        cpu.blocks += _QUICK_BLOCKS
        return True

    def _system_call(self, thread: Thread) -> None:
        cpu = self.machine.cpu
        cpu.blocks += EMULATED_BLOCKS
        handler = self._handler(cpu.read(self.machine.linux.number_register))
        try:
            if not handler:
                raise Errno("ENOSYS")
            method, registers = handler
            result = method(*map(cpu.read, registers)) or 0
        except Wait as wait:
            thread.wait = wait.with_traceback(None)
            return
        except Errno as error:
            result = -error.number
            if isinstance(error, Refusal):
                self.supervisor.note_refusal(error.lack, thread.pc)
        except AccessError:
            result = -ERRORS["EFAULT"]
        except OSError as error:
            result = -numbers.from_host(error)
        except (MemoryError, OverflowError) as error:
            result = -ERRORS["ENOMEM" if isinstance(error, MemoryError) else "EINVAL"]
        if result == -ERRORS["EPIPE"]:
            self.kernel.signals.send(numbers.SIGPIPE, thread)
        self._finish(thread, result)

    def _finish(self, thread: Thread, result: int) -> None:
        """End the system call that the running thread is at."""
        self._set_result(result)
        thread.pc += 4
        thread.result = thread.deadline = None

    def _set_result(self, result: int) -> None:
        cpu, linux = self.machine.cpu, self.machine.linux
        if linux.error_flag:
            register, bit = linux.error_flag
            cpu.write(register, cpu.read(register) & ~bit | bit * (result < 0))
            result = abs(result)
        cpu.write(linux.arguments[0], result & 0xFFFF_FFFF_FFFF_FFFF)

    def _fault(self, thread: Thread, stop: Stop) -> None:
        if stop.pc == signals.RETURN_ADDRESS:
            self.kernel.signals.leave(thread)
        elif (pc := self.supervisor.intercept(stop)) is not None:
            thread.pc = pc
        elif stop.reason is Reason.UNSUPPORTED:
            detail = f" ({stop.detail})" if stop.detail else ""
            raise Unsupported(f"{self.machine.describe(stop.pc)}: gotool cannot run this instruction{detail}")
        else:
            address = stop.access.address if stop.access else stop.pc
            self.kernel.signals.fault(thread, _SIGNALS[Reason(stop.reason)], address)
