"""The whole state of a process, to which it can go back any number of times.

Memory is copied a page at a time, as it is first used. The code and what the CPU has compiled of it stay as they are,
which is what makes a run from a snapshot quick. What the process does to the host's files is not undone.
"""

from __future__ import annotations

import io
import pickle
from types import MethodType

from gotool.emu.cpu import Cpu
from gotool.emu.engine import Context
from gotool.emu.memory import Memory, Region
from gotool.process.machine import Machine
from gotool.process.streams import HostFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.process.process import Process

_SHARED = (Machine, Cpu, Memory, Region, Context, io.FileIO, MethodType)  # The kernel refers to these, and owns none.


class Snapshot:
    """A saved state of a process. A process has one at a time, so call `drop` before taking another."""

    def __init__(self, process: Process) -> None:
        self._process = process
        kernel, cpu = process.kernel, process.machine.cpu
        self._registers, self._blocks = cpu.save(), cpu.blocks
        self._permissions = kernel.space.permissions()
        files = (each for each in kernel.descriptors.open.values() if isinstance(each, HostFile) and each.is_regular)
        self._offsets = [(each.file, each.file.tell()) for each in files]
        self._kernel = io.BytesIO()
        writer = _Writer(self._kernel)
        writer.dump(kernel)
        self._shared = writer.shared
        cpu.memory.start_journal()

    def restore(self) -> None:
        process, cpu = self._process, self._process.machine.cpu
        cpu.memory.roll_back()
        cpu.restore(self._registers)
        cpu.blocks = self._blocks
        self._kernel.seek(0)
        kernel = _Reader(self._kernel, self._shared).load()
        kernel.space.set_permissions(self._permissions, process.kernel.space)
        for file, offset in self._offsets:
            file.seek(offset)
        process.adopt(kernel)
        process.status = None

    def drop(self) -> None:
        self._process.machine.cpu.memory.drop_journal()


class _Writer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.shared: list[object] = []

    def persistent_id(self, value: object) -> int | None:
        if not isinstance(value, _SHARED):
            return None
        self.shared.append(value)
        return len(self.shared) - 1


class _Reader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, shared: list[object]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_load(self, index: int) -> object:
        return self._shared[index]
