"""Puts a value that the compiler has worked out as bytes into a variable."""

from __future__ import annotations

from gotool.compile.definitions import Data
from gotool.runner.faults import unqualified
from gotool.runner.guards.buffers import Buffer, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from gotool.runner.variables import Variables


def set_static(variables: Variables, name: str, data: Data, byte_order: Literal["little", "big"]) -> None:
    """Set a variable to static data. What that points to gets guards of its own, as if Python had set it."""
    buffers: dict[Data, Buffer] = {}
    reached = [data]
    for each in reached:
        for _, target in each.pointers:
            assert isinstance(target, Data)
            if target not in buffers:
                kind = Buffer if target.is_writable else Text
                buffers[target] = kind(unqualified(name), memoryview(target.contents), 1, ([0], 0))
                reached.append(target)

    def complete() -> bytes:
        for each in reached:
            for offset, target in each.pointers:
                assert isinstance(target, Data)
                each.contents[offset : offset + 8] = buffers[target].address.to_bytes(8, byte_order)
        return bytes(data.contents)

    variables.set_bytes(name, list(buffers.values()), complete)
