"""The stack that a process starts with: its arguments, its environment and the auxiliary vector."""

from __future__ import annotations

import os
from itertools import accumulate
from struct import pack

from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import PAGE
from gotool.errors import UsageError
from gotool.process.kernel import STACK_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gotool.process.kernel import Kernel
    from gotool.process.machine import Machine

# Entries of the auxiliary vector.
_PAGE_SIZE, _ENTRY, _CAPABILITIES, _CLOCK_TICKS, _SECURE, _RANDOM, _MORE_CAPABILITIES = 6, 9, 16, 17, 23, 25, 26


def start(machine: Machine, kernel: Kernel, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
    """Make the first thread ready to run."""
    space = kernel.space
    texts = [os.fsencode(text) + b"\0" for text in (*arguments, *map("=".join, environment.items()))]
    data = b"".join(texts) + kernel.clock.random_bytes(16)
    if len(data) + 8 * len(texts) > STACK_BYTES // 4:
        raise UsageError(f"the arguments and the environment take more than {STACK_BYTES >> 22} MB")
    bottom = space.map(0, STACK_BYTES + PAGE, 0) + PAGE
    space.protect(bottom, STACK_BYTES, READ | WRITE)
    data_start = bottom + STACK_BYTES - len(data)
    *addresses, random = accumulate(map(len, texts), initial=data_start)
    kernel.files.auxiliary_vector = vector = _auxiliary_vector(machine, random)
    words = [len(arguments), *addresses[: len(arguments)], 0, *addresses[len(arguments) :], 0]
    pointer = data_start - len(vector) - 8 * len(words) & -16
    space.write(pointer, pack(f"{space.order}{len(words)}Q", *words) + vector)
    space.write(data_start, data)
    machine.cpu.write(machine.abi.stack_pointer, pointer)
    kernel.threads.current.pc = machine.enter(machine.executable.entry)


def _auxiliary_vector(machine: Machine, random: int) -> bytes:
    first, second = machine.linux.hardware_capabilities(machine.model.usable)
    entries = {_CAPABILITIES: first, _MORE_CAPABILITIES: second, _PAGE_SIZE: PAGE, _CLOCK_TICKS: 100}
    entries |= {_ENTRY: machine.executable.entry, _SECURE: 0, _RANDOM: random, 0: 0}
    return b"".join([pack(machine.executable.order + "QQ", *entry) for entry in entries.items()])
