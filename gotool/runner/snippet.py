"""Runs instructions that have no TEXT around them."""

from __future__ import annotations

from gotool.asm.api import assemble, to_go_syntax
from gotool.errors import UsageError
from gotool.runner.call import call
from gotool.runner.conditions import DEFAULT, Conditions
from gotool.runner.faults import ArgumentError
from gotool.runner.loader import load
from gotool.runner.process import DEFAULT_TIME_LIMIT
from gotool.runner.reports.inspection import under_written_names
from gotool.runner.routines import Routine
from gotool.runner.values.registers import RegisterTypes, is_float_register, is_integer
from gotool.types.model import UNSAFE_POINTER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from typing import Any

    from gotool.obj.symbol import Function
    from gotool.runner.process import Process
    from gotool.runner.reports.trace import Trace
    from gotool.runner.stack import CallerFrame
    from gotool.runner.values.base import Exchange

_SNIPPET_STACK_BYTES = 4096  # above the stack pointer


class Snippet(Routine):
    """Code that takes registers by name and gives all of them. It may run off its end, and use the stack freely."""

    keeps_conventions = False

    def __init__(self, function: Function, process: Process) -> None:
        super().__init__(function, _SNIPPET_STACK_BYTES)
        start = process.address_of(function)
        self.exit = start + function.size
        self.types = RegisterTypes(process, range(start, self.exit))
        self.initial: dict[str, int] = {}  #: all registers at the start of the last run
        self._process = process
        self._names: list[str] = []

    def flatten(self, arguments: Mapping[str, Any], exchange: Exchange) -> list[Any]:
        process = self._process
        self._names = [process.abi.g if name == "g" else name for name in arguments]
        scalars: list[Any] = []
        for name, value in zip(self._names, arguments.values(), strict=True):
            if name not in process.register_widths:
                raise ArgumentError(f"{process.backend.arch} has no register {name}")
            if name[0] == "R" and not isinstance(value, float) and not is_integer(value):
                process.codecs.of(UNSAFE_POINTER).flatten(value, scalars, exchange, name)
            else:
                scalars.append(self.types.to_bits(name, value))
        return scalars

    def enter(self, scalars: list[Any], process: Process, frame: CallerFrame, junk: int) -> None:
        for name, value in zip(self._names, scalars, strict=True):
            process.cpu.write(name, value)
        if not process.is_repeating:
            self.initial = self.leave(process, frame)

    def leave(self, process: Process, frame: CallerFrame, exchange: Exchange | None = None) -> dict[str, int]:
        return {name: process.cpu.read(name) for name in process.cpu.registers}


class Registers(dict[str, int]):
    """Every register after a snippet, as an unsigned number, by Go's name for it."""

    changed: dict[str, int]  #: those that differ from how the snippet found them
    written: dict[str, int]  #: those, and the ones that it wrote without changing them
    trace: Trace | None = None

    def __init__(self, values: Mapping[str, int], types: RegisterTypes, reached: Collection[int]) -> None:
        super().__init__(values)
        self._types = types
        self._reached = reached

    @property
    def flags(self) -> set[str]:
        """The names of the flags that are set, such as `Z` on arm64, or `CR0EQ` and `CA` on ppc64."""
        return {flag for name, value in self.items() for flag in self.flags_in(name) or ()}

    def flags_in(self, name: str) -> list[str] | None:
        """The flags that are set in one register. None if it is no register of flags."""
        return self._types.flags(name, self[name])

    def lane_type(self, name: str) -> str:
        """How the snippet last used a register, as numpy spells a type, such as `f4`. Empty if it does not tell."""
        return self._types.written_as(name, self._reached) or ("f8" if is_float_register(name) else "")

    def lanes(self, name: str, dtype: Any = None) -> Any:
        """A vector's lanes: a numpy array of a `dtype`, or else a list of what the snippet last took them for.

        A floating-point register has one lane.
        """
        if name not in self or not (name[0] in "VX" or is_float_register(name)) or name in ("XER", "VSCR"):
            raise ArgumentError(f"{name} is not a vector or floating-point register")
        if dtype is None:
            return self._types.lanes(name, self[name], self.lane_type(name) or "u1")
        import numpy

        dtype = numpy.dtype(dtype)
        if dtype.kind not in "uif" or dtype.itemsize > 8:
            raise ArgumentError(f"a lane is an integer or a float of up to 8 bytes, not {dtype}")
        return numpy.array(self._types.lanes(name, self[name], f"{dtype.kind}{dtype.itemsize}"), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __repr__(self) -> str:
        return f"<Registers, changed: {' '.join(f'{name}={value:#x}' for name, value in self.changed.items())}>"


class LoadedSnippet:
    """A snippet on a CPU of its own."""

    def __init__(
        self, text: str, arch: str | None, cpu: str | None, time_limit: float | None, native: bool = False
    ) -> None:
        """With `native`, the text and the names of registers may be in the CPU's own syntax."""
        self._is_native = native
        text = to_go_syntax(text, arch=arch) if native else text
        assembled = assemble(text + "\n", arch=arch)
        if not assembled.snippet:
            raise UsageError("a snippet must start with an instruction, and needs no TEXT")
        self._text = text
        self.process = load(assembled, cpu=cpu, time_limit=time_limit).process
        self._routine = Snippet(assembled.snippet, self.process)

    def register_named(self, name: str) -> str:
        """Go's name for a register that the user has named."""
        if not self._is_native:
            return name
        from gotool.asm.native.source import go_register

        return go_register(self.process.backend, name)

    def run(self, registers: Mapping[str, Any], conditions: Conditions = DEFAULT) -> Registers:
        process, snippet = self.process, self._routine
        covered = process.start_coverage()
        given = {self.register_named(name): value for name, value in registers.items()}
        values = call(process, snippet, given, conditions)
        reached = {pc for pc in covered if (found := process.locate(pc)) and not found[1].inserted}
        final, units = Registers(values, snippet.types, reached), snippet.types.written(reached)
        whole = [name for name in values if name not in process.cpu.aliases]
        changed = [name for name in whole if values[name] != snippet.initial[name]]
        written = [name for name in whole if name in changed or units.intersection(process.units_of(name))]
        final.changed, final.written = (
            under_written_names(process, each, self._text, values) for each in (changed, written)
        )
        return final


def run(
    text: str,
    registers: Mapping[str, Any] | None = None,
    *,
    arch: str | None = None,
    cpu: str | None = None,
    trace: bool = False,
    native: bool = False,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Registers:
    """Run a snippet. A register starts as 0, or as the number, lanes or flags given, or as a buffer's address."""
    snippet = LoadedSnippet(text, arch, cpu, time_limit, native)
    if not trace:
        return snippet.run(registers or {})
    from gotool.runner.reports.trace import record

    steps = record(snippet.process, lambda conditions: snippet.run(registers or {}, conditions))
    final: Registers = steps.result
    final.trace = steps
    return final
