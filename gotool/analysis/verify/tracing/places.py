"""Where a part of an argument or a result is, while a call runs."""

from __future__ import annotations

from gotool.analysis.verify.outcomes import path_text
from gotool.runner.values import codecs as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gotool.analysis.verify.outcomes import Steps
    from gotool.runner.arguments import ArgumentLayout
    from gotool.runner.machine import Machine
    from gotool.runner.package import Function
    from gotool.runner.values.codecs import Codec

    Cell = int | str  # the address of a byte, or one of a register's units


class Places:
    """Made at a call's first instruction."""

    def __init__(self, function: Function) -> None:
        machine = self._machine = function.machine
        self._convention = function.convention
        #: The address of the first argument.
        self.arguments = machine.cpu.read(machine.target.stack_pointer) + machine.target.frame_header
        self.buffers = {each.name: range(each.address, each.address + each.size) for each in machine.heap.buffers}

    def cells(self, steps: Steps) -> list[Cell]:
        """Those of `d.key` or `dst[3]`. For a buffer that is its contents, and otherwise the value's own bytes."""
        is_result = steps[0] in self._convention.results.names
        if not is_result and path_text(steps) in self.buffers:
            return list(self.buffers[path_text(steps)])
        passage = self._convention.results if is_result else self._convention.arguments
        position = passage.names.index(steps[0])
        codec, buffer, offset = passage.codecs[position], None, 0
        for depth, step in enumerate(steps[1:], 1):
            if isinstance(codec, values.Reference | values.String):
                if is_result or path_text(steps[:depth]) not in self.buffers:
                    break
                buffer, offset = self.buffers[path_text(steps[:depth])], 0
            shift, codec = _part(codec, step)
            offset += shift
        if buffer is not None:
            return list(buffer[offset : offset + codec.size])
        if steps[0] in passage.offsets:
            start = self.arguments + passage.offsets[steps[0]] + offset
            return list(range(start, start + codec.size))
        return list(self._registers(passage, position, range(offset, offset + codec.size)))

    def _registers(self, passage: ArgumentLayout, position: int, stretch: range) -> Iterator[str]:
        first = sum(len(codec.parts) for codec in passage.codecs[:position])
        wanted = {first + n for n, (offset, _) in enumerate(passage.codecs[position].parts) if offset in stretch}
        for index, register, _ in passage.registers:
            yield from units_of(self._machine, register) if index in wanted else ()


def units_of(machine: Machine, register: str) -> tuple[str, ...]:
    known = machine.backend.registers.get("g" if register == machine.target.g else register)
    return known.units if known else (register,)


def _part(codec: Codec, step: Any) -> tuple[int, Codec]:
    """The offset and the type of an element or a field."""
    if isinstance(codec, values.Pointer) and (isinstance(step, str) or isinstance(codec.element, values.Array)):
        codec = codec.element
    if isinstance(codec, values.Record):
        return next((offset, field) for name, offset, field in codec.fields if name == step)
    if isinstance(codec, values.Reference | values.Array):
        return step * codec.element.size, codec.element
    return 0, codec
