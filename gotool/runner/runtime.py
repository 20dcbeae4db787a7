"""Python functions in place of Go functions, and the ones that gotool provides for Go's runtime."""

from __future__ import annotations

from functools import partial

from gotool.abi.runtime import ROUTINES
from gotool.emu.engine import WRITE
from gotool.emu.memory import AccessError
from gotool.types import model
from gotool.types.objects import Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gotool.abi.runtime import RuntimeRoutine
    from gotool.emu.memory import Memory
    from gotool.runner.arguments import CallLayout


class StandIn:
    """A Python function in place of a Go function."""

    __slots__ = ("function", "is_pure", "layouts", "signature")

    def __init__(self, function: Callable[..., Any], signature: model.Signature, *, is_pure: bool = False) -> None:
        self.function = function
        self.signature = signature
        self.is_pure = is_pure  #: whether it touches only guest memory, so that it can be called again
        self.layouts: dict[bool, CallLayout] = {}  #: by whether the caller uses ABIInternal


def built_in(name: str, memory: Memory) -> StandIn | None:
    """The stand-in for a routine of the runtime, if gotool provides it."""
    routine = ROUTINES.get(name)
    if not routine:
        return None
    results = [Var("", routine.result)] if routine.result else []
    signature = model.Signature([Var("", model.UINTPTR)] * routine.words, results)
    return StandIn(partial(_perform, routine, memory), signature, is_pure=True)


def _perform(routine: RuntimeRoutine, memory: Memory, *words: int) -> bool | int | None:
    if routine.result is model.BOOL and words[0] == words[1]:  # memequal does not look at the bytes then
        return True
    read = [memory.read(words[address], words[size]) for address, size in routine.reads]
    if routine.writes:
        address, size = (words[index] for index in routine.writes)
        if not memory.allows(address, size, WRITE):  # before making that many zeros
            raise AccessError(address, size, True)
        memory.write(address, read[0] if read else bytes(size))
    if not routine.result:
        return None
    first, second = read
    return first == second if routine.result is model.BOOL else (first > second) - (first < second)
