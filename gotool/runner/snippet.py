"""Runs instructions that have no TEXT around them."""

from __future__ import annotations

from operator import index as as_integer
from struct import pack

from gotool.asm.api import assemble
from gotool.errors import UsageError
from gotool.runner.call import call
from gotool.runner.conditions import DEFAULT, Conditions
from gotool.runner.faults import ArgumentError
from gotool.runner.loader import load
from gotool.runner.process import DEFAULT_TIME_LIMIT
from gotool.runner.reports.inspection import under_written_names
from gotool.runner.routines import Routine
from gotool.types.model import UNSAFE_POINTER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from gotool.obj.symbol import Function
    from gotool.runner.process import Process
    from gotool.runner.reports.trace import Trace
    from gotool.runner.stack import CallerFrame
    from gotool.runner.values.base import Exchange

_SNIPPET_STACK_BYTES = 4096  # above the stack pointer


class Snippet(Routine):
    """Takes registers by name, and gives all of them. It may run off its end, and use the stack as it likes."""

    keeps_conventions = False

    def __init__(self, function: Function, process: Process) -> None:
        super().__init__(function, _SNIPPET_STACK_BYTES)
        self.exit = process.program.address_of[function] + function.size
        self.initial: dict[str, int] = {}  #: all registers at the start of the last run
        self._process = process
        self._names: list[str] = []

    def flatten(self, arguments: Mapping[str, Any], exchange: Exchange) -> list[Any]:
        process = self._process
        self._names = [process.abi.g if name == "g" else name for name in arguments]
        scalars: list[Any] = []
        for name, value in zip(self._names, arguments.values(), strict=True):
            bits = process.cpu.registers.get(name)
            if bits is None:
                raise ArgumentError(f"{process.backend.arch} has no register {name}")
            if name[0] == "R" and not isinstance(value, float) and not _is_integer(value):
                process.codecs.of(UNSAFE_POINTER).flatten(value, scalars, exchange, name)
            else:
                scalars.append(_register_value(name, bits, value, process))
        return scalars

    def enter(self, scalars: list[Any], process: Process, frame: CallerFrame, junk: int) -> None:
        for name, value in zip(self._names, scalars, strict=True):
            process.cpu.write(name, value)
        if not process.is_repeating:
            self.initial = self.leave(process, frame)

    def leave(self, process: Process, frame: CallerFrame, exchange: Exchange | None = None) -> dict[str, int]:
        return {name: process.cpu.read(name) for name in process.cpu.registers}


def _is_integer(value: object) -> bool:
    return hasattr(value, "__index__") and not getattr(value, "ndim", 0)


def _register_value(name: str, bits: int, value: Any, process: Process) -> int:
    if isinstance(value, float) and name[0] == "F" and name[1:].isdigit():
        return int.from_bytes(pack(">d", value))
    if isinstance(value, bytes) and 8 * len(value) == bits:
        return int.from_bytes(value, process.backend.byte_order)
    if not _is_integer(value):
        raise ArgumentError(f"{name} takes an int or {max(bits // 8, 1)} bytes, not {type(value).__name__}")
    if not -1 << bits - 1 <= as_integer(value) < 1 << bits:
        raise ArgumentError(f"{name} has {bits} bits, and the value is out of that range")
    return as_integer(value) % (1 << bits)


class Registers(dict[str, int]):
    """Every register after a snippet, as an unsigned number, by Go's name for it."""

    changed: dict[str, int]  #: those that differ from how the snippet found them
    trace: Trace | None = None

    def __repr__(self) -> str:
        return f"<Registers, changed: {' '.join(f'{name}={value:#x}' for name, value in self.changed.items())}>"


class LoadedSnippet:
    """A snippet on a CPU of its own."""

    def __init__(self, text: str, arch: str | None, cpu: str | None, time_limit: float | None) -> None:
        assembled = assemble(text + "\n", arch=arch)
        if not assembled.snippet:
            raise UsageError("a snippet must start with an instruction, and needs no TEXT")
        self._text = text
        self.process = load(assembled, cpu=cpu, time_limit=time_limit).process
        self._routine = Snippet(assembled.snippet, self.process)

    def run(self, registers: Mapping[str, Any], conditions: Conditions = DEFAULT) -> Registers:
        final = Registers(call(self.process, self._routine, registers, conditions))
        initial, aliases = self._routine.initial, self.process.cpu.aliases
        changed = [name for name, value in final.items() if value != initial[name] and name not in aliases]
        final.changed = under_written_names(self.process, changed, self._text)
        return final


def run(
    text: str,
    registers: Mapping[str, Any] | None = None,
    *,
    arch: str | None = None,
    cpu: str | None = None,
    trace: bool = False,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Registers:
    """Run a snippet. A register starts as 0, or as the int, float or vector's bytes given, or as a buffer's address."""
    snippet = LoadedSnippet(text, arch, cpu, time_limit)
    if not trace:
        return snippet.run(registers or {})
    from gotool.runner.reports.trace import record

    steps = record(snippet.process, lambda conditions: snippet.run(registers or {}, conditions))
    final: Registers = steps.result
    final.trace = steps
    return final
