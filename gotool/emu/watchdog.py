"""Limits a run, and ends it when one of its hooks raises an exception."""

from __future__ import annotations

import sys
from time import monotonic

from gotool.emu.cpu import NO_LIMIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gotool.emu.cpu import Cpu


class Watch:
    """The limits of a CPU while this context manager is entered.

    A limit in blocks stops the same code at the same place on any host. A limit in seconds does not, so no verdict may
    rest on it.
    """

    __slots__ = ("_blocks", "_hook", "_outer", "_seconds", "cpu", "error")

    def __init__(self, cpu: Cpu, seconds: float | None, blocks: int | None = None) -> None:
        self.cpu = cpu
        self._seconds, self._blocks = seconds, blocks
        self.error: BaseException | None = None  #: to be raised by the caller

    def __enter__(self) -> Watch:
        cpu = self.cpu
        self._outer = cpu.deadline, cpu.block_limit
        cpu.cancelled = False
        cpu.deadline = monotonic() + self._seconds if self._seconds else None
        cpu.block_limit = NO_LIMIT if self._blocks is None else cpu.blocks + self._blocks
        self._hook = None
        threading = sys.modules.get("threading")
        if not threading or threading.get_ident() == threading.main_thread().ident:
            # A signal's handler that runs inside one of our hooks raises into ctypes, which would print that and go on.
            self._hook, sys.unraisablehook = sys.unraisablehook, self._catch
        return self

    def __exit__(self, *_: object) -> None:
        self.cpu.deadline, self.cpu.block_limit = self._outer
        if self._hook:
            sys.unraisablehook = self._hook

    def _catch(self, unraisable: Any) -> None:
        if "ctypes callback" in (unraisable.err_msg or ""):
            self.error = self.error or unraisable.exc_value
            self.cpu.cancel()
        elif self._hook:
            self._hook(unraisable)
