"""The two things that can be called: a function with a Go signature, and a bare snippet."""

from __future__ import annotations

from operator import index as as_integer
from struct import pack

from gotool.runner.faults import ArgumentError
from gotool.runner.machine import Routine
from gotool.types.model import UNSAFE_POINTER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from gotool.obj.symbol import Function
    from gotool.runner.arguments import Convention
    from gotool.runner.machine import Machine
    from gotool.runner.stack import CallerFrame
    from gotool.runner.values.codecs import Exchange

_SNIPPET_STACK_BYTES = 4096  # above the stack pointer


class GoFunction(Routine):
    """Takes a sequence of arguments. Gives None, the result, or a tuple of several."""

    def __init__(self, function: Function, convention: Convention) -> None:
        super().__init__(function, convention.size)
        self.convention = convention

    def flatten(self, arguments: Sequence[Any], exchange: Exchange) -> list[Any]:
        return self.convention.arguments.flatten(arguments, exchange)

    def enter(self, scalars: list[Any], machine: Machine, frame: CallerFrame, junk: int) -> None:
        self.convention.arguments.store(scalars, machine.cpu, machine.stack.view, frame.arguments, junk)

    def leave(self, machine: Machine, frame: CallerFrame, exchange: Exchange) -> Any:
        if not self.convention.results.codecs:
            return None
        results = self.convention.results.load(machine.cpu, machine.stack.view, frame.arguments, exchange)
        return results[0] if len(results) == 1 else tuple(results)


class Snippet(Routine):
    """Takes registers by name, and gives all of them. It may run off its end, and use the stack as it likes."""

    keeps_conventions = False

    def __init__(self, function: Function, machine: Machine) -> None:
        super().__init__(function, _SNIPPET_STACK_BYTES)
        self.exit = machine.program.address_of[function] + function.size
        self.initial: dict[str, int] = {}  #: all registers at the start of the last run
        self._machine = machine
        self._names: list[str] = []

    def flatten(self, arguments: Mapping[str, Any], exchange: Exchange) -> list[Any]:
        machine = self._machine
        self._names = [machine.target.g if name == "g" else name for name in arguments]
        scalars: list[Any] = []
        for name, value in zip(self._names, arguments.values(), strict=True):
            bits = machine.cpu.registers.get(name)
            if bits is None:
                raise ArgumentError(f"{machine.target.name} has no register {name}")
            if name[0] == "R" and not isinstance(value, float) and not _is_integer(value):
                machine.codecs.of(UNSAFE_POINTER).flatten(value, scalars, exchange, name)
            else:
                scalars.append(_register_value(name, bits, value, machine))
        return scalars

    def enter(self, scalars: list[Any], machine: Machine, frame: CallerFrame, junk: int) -> None:
        for name, value in zip(self._names, scalars, strict=True):
            machine.cpu.write(name, value)
        self.initial = self.leave(machine, frame)

    def leave(self, machine: Machine, frame: CallerFrame, exchange: Exchange | None = None) -> dict[str, int]:
        return {name: machine.cpu.read(name) for name in machine.cpu.registers}


def _is_integer(value: object) -> bool:
    return hasattr(value, "__index__") and not getattr(value, "ndim", 0)


def _register_value(name: str, bits: int, value: Any, machine: Machine) -> int:
    if isinstance(value, float) and name[0] == "F" and name[1:].isdigit():
        return int.from_bytes(pack(">d", value))
    if isinstance(value, bytes) and 8 * len(value) == bits:
        return int.from_bytes(value, machine.target.byte_order)
    if not _is_integer(value):
        raise ArgumentError(f"{name} takes an int or {max(bits // 8, 1)} bytes, not {type(value).__name__}")
    if not -1 << bits - 1 <= as_integer(value) < 1 << bits:
        raise ArgumentError(f"{name} has {bits} bits, and the value is out of that range")
    return as_integer(value) % (1 << bits)
