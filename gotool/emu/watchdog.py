"""Ends a run that is past its time limit, or that the user interrupts.

While guest code runs, its thread is inside unicorn and Python runs no signal handler there. So one thread, shared
by all calls, looks at the clock and at the descriptor that Python writes to when a signal arrives.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` only adds enums, which take a millisecond to build
import _thread
import os
import sys
from contextlib import suppress
from functools import cache
from time import monotonic, sleep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gotool.emu.cpu import Cpu

_NO_DESCRIPTOR = -1
_TICK = 0.02
_IDLE_TICKS = 50  # then the thread ends, and the next call starts another


class Watch:
    """One call's use of the watchdog, as a context manager. If it cancels the CPU with no `error`, the time is up."""

    __slots__ = ("_dog", "_hook", "_wakeup", "cpu", "deadline", "error")

    def __init__(self, cpu: Cpu, seconds: float | None) -> None:
        self.cpu = cpu
        cpu.cancelled = False
        self.deadline = monotonic() + seconds if seconds else float("inf")
        self.error: BaseException | None = None  #: to be raised in the calling thread

    def __enter__(self) -> Watch:
        dog = self._dog = _watchdog(os.getpid())
        try:
            self._wakeup = _signal.set_wakeup_fd(dog.signal_writer, warn_on_full_buffer=False)
        except ValueError:  # not the main thread, so no signal is ours
            self._wakeup = None
        else:
            # A handler that runs inside one of our hooks raises into ctypes, which would print that and go on.
            self._hook, sys.unraisablehook = sys.unraisablehook, self._catch
        dog.add(self, self._wakeup)
        return self

    def __exit__(self, *_: object) -> None:
        if self._wakeup is not None:
            _signal.set_wakeup_fd(self._wakeup)
            sys.unraisablehook = self._hook
        self._dog.remove(self)

    def _catch(self, unraisable: Any) -> None:
        if "ctypes callback" in (unraisable.err_msg or ""):
            self.error = self.error or unraisable.exc_value
            self.cpu.cancel()
        else:
            self._hook(unraisable)


class _Watchdog:
    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()
        self._watches: dict[Watch, int | None] = {}  # for the main thread's, the descriptor that ours replaced
        self._idle_ticks = _IDLE_TICKS
        self._receive: Callable[[int], bytes]
        if sys.platform == "win32":
            import socket

            self._sockets = reader, writer = socket.socketpair()
            reader.setblocking(False)
            writer.setblocking(False)
            self.signal_writer, self._receive = writer.fileno(), reader.recv
        else:
            descriptor, self.signal_writer = os.pipe()
            os.set_blocking(descriptor, False)
            os.set_blocking(self.signal_writer, False)
            self._receive = lambda size: os.read(descriptor, size)

    def add(self, watch: Watch, replaced: int | None) -> None:
        with self._lock:
            self._watches[watch] = replaced
            if self._idle_ticks == _IDLE_TICKS:
                _thread.start_new_thread(self._patrol, ())
            self._idle_ticks = 0

    def remove(self, watch: Watch) -> None:
        with self._lock:
            # A signal that has had its effect must not end the next call.
            replaced = self._watches[watch]
            if replaced is not None and (watch.error or sys.exception() or replaced != _NO_DESCRIPTOR):
                self._interrupted()
            del self._watches[watch]

    def _interrupted(self) -> bool:
        """Take the signals that have come, and pass them on to whoever was waiting for them, such as asyncio."""
        signals = b""
        with suppress(OSError):
            signals = self._receive(4096)
            for replaced in self._watches.values():
                if replaced is not None and replaced not in (_NO_DESCRIPTOR, self.signal_writer):
                    os.write(replaced, signals)
        return _signal.SIGINT in signals

    def _patrol(self) -> None:
        while True:
            sleep(_TICK)
            with self._lock:
                interrupted = self._interrupted()
                for watch, replaced in self._watches.items():
                    if interrupted and replaced is not None:
                        watch.error = KeyboardInterrupt()
                    if watch.error or monotonic() > watch.deadline:
                        watch.cpu.cancel()  # on every tick, since an engine that is just starting misses it
                if not self._watches:
                    self._idle_ticks += 1
                    if self._idle_ticks == _IDLE_TICKS:
                        return


@cache
def _watchdog(_process: int) -> _Watchdog:
    """One for each process, since a forked child has no threads."""
    return _Watchdog()
