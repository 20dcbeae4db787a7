"""Python functions in place of Go functions, and the ones that gotool provides for Go's runtime."""

from __future__ import annotations

from gotool.emu.engine import WRITE
from gotool.emu.memory import AccessError
from gotool.types import model
from gotool.types.objects import Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gotool.emu.memory import Memory
    from gotool.runner.arguments import Convention


class StandIn:
    """A Python function in place of a Go function."""

    __slots__ = ("conventions", "function", "signature")

    def __init__(self, function: Callable[..., Any], signature: model.Signature) -> None:
        self.function = function
        self.signature = signature
        self.conventions: dict[bool, Convention] = {}  #: by whether the ABI is the internal one


def _memmove(memory: Memory, to: int, source: int, size: int) -> None:
    memory.write(to, memory.read(source, size))


def _memclr(memory: Memory, to: int, size: int) -> None:
    if not memory.allows(to, size, WRITE):  # before making that many zeros
        raise AccessError(to, size, True)
    memory.write(to, bytes(size))


def _memequal(memory: Memory, a: int, b: int, size: int) -> bool:
    return a == b or memory.view(a, size) == memory.view(b, size)


def _cmpstring(memory: Memory, a: int, a_size: int, b: int, b_size: int) -> int:
    first, second = memory.read(a, a_size), memory.read(b, b_size)
    return (first > second) - (first < second)


def _nothing(memory: Memory) -> None:
    """There is no scheduler to tell."""


#: Each function, how many words it takes, and its result.
_BUILT_IN: dict[str, tuple[Callable[..., Any], int, model.Type | None]] = {
    "runtime.memmove": (_memmove, 3, None),
    "runtime.memclrNoHeapPointers": (_memclr, 2, None),
    "runtime.memclrHasPointers": (_memclr, 2, None),
    "runtime.memequal": (_memequal, 3, model.BOOL),
    "runtime.cmpstring": (_cmpstring, 4, model.INT),
    "runtime.entersyscall": (_nothing, 0, None),
    "runtime.exitsyscall": (_nothing, 0, None),
}


def built_in(name: str, memory: Memory) -> StandIn | None:
    if name not in _BUILT_IN:
        return None
    function, words, result = _BUILT_IN[name]
    signature = model.Signature([Var("", model.UINTPTR)] * words, [Var("", result)] if result else [])
    return StandIn(lambda *arguments: function(memory, *arguments), signature)
