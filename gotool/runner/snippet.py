"""Runs instructions that have no TEXT around them."""

from __future__ import annotations

from gotool.asm.api import assemble
from gotool.errors import UsageError
from gotool.runner.conditions import USUAL, Conditions
from gotool.runner.loader import load
from gotool.runner.machine import DEFAULT_TIME_LIMIT
from gotool.runner.reports.inspection import under_written_names
from gotool.runner.routines import Snippet

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from gotool.runner.reports.trace import Trace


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
        self.machine = load(assembled, cpu=cpu, time_limit=time_limit).machine
        self._routine = Snippet(assembled.snippet, self.machine)

    def run(self, registers: Mapping[str, Any], conditions: Conditions = USUAL) -> Registers:
        final = Registers(self.machine.call(self._routine, registers, conditions))
        initial, aliases = self._routine.initial, self.machine.cpu.aliases
        changed = [name for name, value in final.items() if value != initial[name] and name not in aliases]
        final.changed = under_written_names(self.machine, changed, self._text)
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

    steps = record(snippet.machine, lambda conditions: snippet.run(registers or {}, conditions))
    final: Registers = steps.result
    final.trace = steps
    return final
