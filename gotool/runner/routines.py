"""What can be called: code, with the way that values get into it and out of it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from gotool.obj.symbol import Function
    from gotool.runner.arguments import CallLayout
    from gotool.runner.process import Process
    from gotool.runner.stack import CallerFrame
    from gotool.runner.values.base import Exchange


class Routine:
    """Code that can be called. A subclass supplies the three methods."""

    keeps_conventions = True  #: whether it must leave the stack pointer and its caller's frame alone
    is_compiled = False  #: whether it is Go, which reads no register that it has not set, and keeps to its variables
    entry: int | None = None  #: where a run starts, if not at the function
    exit: int | None = None  #: an address that ends the run, beside the return address

    def __init__(self, function: Function, argument_bytes: int) -> None:
        self.function = function
        self.argument_bytes = argument_bytes
        # What its calls have worked out, for later ones.
        self.starts: dict[int, tuple[CallerFrame, object]] = {}  #: the stack and the registers, by seed of junk
        self.constants: list[tuple[int, int]] | None = None  #: the address and size of the read-only data it names

    def flatten(self, arguments: Any, exchange: Exchange) -> list[Any]:
        """Take the caller's values apart into scalars. Those that are addresses are filled in later."""
        raise NotImplementedError

    def enter(self, scalars: list[Any], process: Process, frame: CallerFrame, junk: int) -> None:
        """Put the scalars where the code expects them."""
        raise NotImplementedError

    def leave(self, process: Process, frame: CallerFrame, exchange: Exchange) -> Any:
        """What the call gives back, once the code has returned."""
        raise NotImplementedError


class GoFunction(Routine):
    """A function with a Go signature. It takes a sequence of arguments, and gives None, the result, or a tuple."""

    def __init__(self, function: Function, layout: CallLayout) -> None:
        super().__init__(function, layout.size)
        self.layout = layout

    def flatten(self, arguments: Sequence[Any], exchange: Exchange) -> list[Any]:
        return self.layout.arguments.flatten(arguments, exchange)

    def enter(self, scalars: list[Any], process: Process, frame: CallerFrame, junk: int) -> None:
        self.layout.arguments.store(scalars, process.cpu.write, process.stack.view, frame.arguments, junk)

    def leave(self, process: Process, frame: CallerFrame, exchange: Exchange) -> Any:
        layout = self.layout.results
        if not layout.codecs:
            return None
        results = layout.build(layout.load(process.cpu, process.stack.view, frame.arguments), exchange)
        return results[0] if len(results) == 1 else tuple(results)
