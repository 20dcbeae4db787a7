"""All that Linux keeps for a process, and the system calls that belong to none of its parts."""

from __future__ import annotations

import os
from enum import StrEnum

from gotool.process.address_space import AddressSpace
from gotool.process.clock import SECOND
from gotool.process.descriptors import MAX_DESCRIPTORS, Descriptors
from gotool.process.files import Files
from gotool.process.numbers import Errno, system_calls
from gotool.process.signals import Exit, Signals
from gotool.process.threads import Thread, Threads, Wait

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.process.clock import Clock
    from gotool.process.machine import Machine
    from gotool.process.streams import Stream

    #: A system call's method, and the registers that hold its arguments.
    Handler = tuple[Callable[..., int | None], tuple[str, ...]]

STACK_BYTES = 8 << 20

_CLONE_THREAD = 0x1_0000
_REAL_TIME_CLOCKS, _PROCESSOR_CLOCKS, _CLOCKS = (0, 5), (2, 3), 8
_LIMITS = {3: STACK_BYTES, 7: MAX_DESCRIPTORS}  # by resource; the others have none
_MOST_RANDOM_BYTES = (32 << 20) - 1


class Lack(StrEnum):
    """What a process has asked for and cannot have."""

    NETWORK = "the network"
    PROCESS = "another process"


class Refusal(Errno):
    """A system call that fails only because the process is emulated."""

    def __init__(self, name: str, lack: Lack) -> None:
        super().__init__(name)
        self.lack = lack


class Kernel:
    def __init__(self, machine: Machine, clock: Clock, directory: str, standard: list[Stream]) -> None:
        self._machine = machine
        self.clock = clock
        self.space = space = AddressSpace(machine.cpu.memory, machine.executable.order)
        self.threads = threads = Threads(machine.cpu, space, clock, Thread(os.getpid(), 0))
        self.signals = Signals(machine, space, threads, clock)
        self.descriptors = Descriptors(space, threads, standard)
        self.files = Files(machine, space, self.descriptors, directory)

    def handler(self, number: int) -> Handler | None:
        parts = self, self.space, self.threads, self.signals, self.descriptors, self.files
        linux = self._machine.linux
        if not (name := system_calls(linux.has_generic_numbers).get(number)):
            return None
        method = next(getattr(part, f"sys_{name}") for part in parts if hasattr(part, f"sys_{name}"))
        return method, tuple(linux.arguments[: method.__code__.co_argcount - 1])

    def sys_clone(self, flags: int, stack: int) -> int:
        if not flags & _CLONE_THREAD:
            self.sys_execve()
        cpu, pointer = self._machine.cpu, self._machine.abi.stack_pointer
        parents = cpu.read(pointer)
        cpu.write(pointer, stack)
        registers = cpu.save()
        cpu.write(pointer, parents)
        child = self.threads.add(self.threads.current.pc, registers)
        child.result = 0
        return child.number

    def sys_exit(self, status: int) -> None:
        self.threads.all.remove(self.threads.current)
        if not self.threads.all:
            self.sys_exit_group(status)
        raise Wait()

    def sys_exit_group(self, status: int) -> None:
        raise Exit(status & 0xFF)

    def sys_execve(self) -> None:
        raise Refusal("EPERM", Lack.PROCESS)

    def sys_wait4(self) -> None:
        raise Errno("ECHILD")

    def sys_socket(self) -> None:
        raise Refusal("EAFNOSUPPORT", Lack.NETWORK)

    sys_waitid, sys_socketpair = sys_wait4, sys_socket

    def sys_clock_gettime(self, which: int, buffer: int) -> None:
        clock = self.clock
        if which >= _CLOCKS:
            raise Errno("EINVAL")
        if which in _REAL_TIME_CLOCKS:
            time = clock.date()
        else:
            time = clock.processor_time() if which in _PROCESSOR_CLOCKS else clock.now()
        self.space.store("qq", buffer, *divmod(time, SECOND))

    def sys_gettimeofday(self, buffer: int) -> None:
        self.space.store("qq", buffer, *divmod(self.clock.date() // 1000, 10**6))

    def sys_time(self, buffer: int) -> int:
        seconds = self.clock.date() // SECOND
        if buffer:
            self.space.store("q", buffer, seconds)
        return seconds

    def sys_getrusage(self, _who: int, buffer: int) -> None:
        self.space.store("qq128x", buffer, *divmod(self.clock.processor_time() // 1000, 10**6))

    def sys_getrandom(self, buffer: int, count: int) -> int:
        data = self.clock.random_bytes(min(count, _MOST_RANDOM_BYTES))
        self.space.write(buffer, data)
        return len(data)

    def sys_prlimit64(self, _process: int, resource: int, new: int, old: int) -> None:
        limit = _LIMITS.get(resource, (1 << 64) - 1)
        if new and self.space.load("QQ", new) != (limit, limit):
            raise Errno("EPERM")
        if old:
            self.space.store("QQ", old, limit, limit)

    def sys_uname(self, buffer: int) -> None:
        names = b"Linux", b"localhost", b"6.1.0", b"gotool", self._machine.linux.machine.encode(), b""
        self.space.store("65s" * len(names), buffer, *names)

    def sys_getppid(self) -> int:
        return os.getppid()

    def sys_getuid(self) -> int:
        """The host's user, who owns the files that the program makes."""
        return os.geteuid() if hasattr(os, "geteuid") else 0

    def sys_getgid(self) -> int:
        return os.getegid() if hasattr(os, "getegid") else 0

    sys_geteuid, sys_getegid = sys_getuid, sys_getgid

    def sys_getgroups(self) -> int:
        return 0
