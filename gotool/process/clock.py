"""Time and random bytes, as a process sees them."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.cpu import Cpu

SECOND = 1_000_000_000  #: all times are in nanoseconds

_LONGEST_SLEEP = 0.05  # seconds, so that a signal from the host is soon seen
_LEAST_DRAW = 1024  # bytes
_BLOCK_TIME = 4  # nanoseconds of virtual time for each block that runs


class Clock:
    """The host's own clocks and random bytes."""

    is_real = True

    def __init__(self) -> None:
        self._start = time.monotonic_ns() - SECOND  # Go's runtime takes a time of zero for a broken clock

    def now(self) -> int:
        """The monotonic clock."""
        return time.monotonic_ns() - self._start

    def date(self) -> int:
        return time.time_ns()

    def processor_time(self) -> int:
        return time.process_time_ns()

    def idle(self, until: int | None, descriptors: list[int]) -> None:
        """Let time pass while no thread can run: at most until then, or until one of the host's files has input."""
        seconds = _LONGEST_SLEEP if until is None else min(max(until - self.now(), 0) / SECOND, _LONGEST_SLEEP)
        if descriptors:
            from select import select

            select(descriptors, [], [], seconds)
        else:
            time.sleep(seconds)

    def random_bytes(self, count: int) -> bytes:
        return os.urandom(count)


class VirtualClock(Clock):
    """Time that passes with the instructions that run, and skips sleeps, so that the host's load changes nothing."""

    is_real = False

    def __init__(self, cpu: Cpu) -> None:
        self._cpu = cpu
        self._skipped = SECOND
        self._first_date = time.time_ns() - SECOND
        self._draws, self._unused = 0, b""

    def now(self) -> int:
        return self.processor_time() + self._skipped

    def date(self) -> int:
        return self._first_date + self.now()

    def processor_time(self) -> int:
        return self._cpu.blocks_so_far * _BLOCK_TIME

    def idle(self, until: int | None, descriptors: list[int]) -> None:
        if until is None:
            super().idle(None, descriptors)
        else:
            self._skipped += max(until - self.now(), 0)

    def random_bytes(self, count: int) -> bytes:
        """Bytes that look random, and are the same on every run."""
        if len(self._unused) < count:
            from hashlib import shake_128

            self._draws += 1
            self._unused = shake_128(self._draws.to_bytes(8)).digest(max(count, _LEAST_DRAW))
        data, self._unused = self._unused[:count], self._unused[count:]
        return data
