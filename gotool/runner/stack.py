"""The goroutine that calls run on: its stack and its g."""

from __future__ import annotations

from struct import pack_into

from gotool.emu.canary import PATTERN
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import HEAP_START, PAGE, round_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.canary import Canary
    from gotool.emu.memory import Memory
    from gotool.runner.targets import Target

STACK_BYTES = 64 << 20

_STACK_START = HEAP_START + 0xF_C000  # these offsets keep both out of the buffers' TLB entries
_G = 2 * HEAP_START + 0xF_E000
_CALLER_BYTES = 512  # of the caller's frame above the arguments, which hold a canary
_NOSPLIT_BYTES = 2 * PAGE  # below g's guard, for functions that do not check it


class Stack:
    def __init__(self, memory: Memory, target: Target, *, is_runtime: bool) -> None:
        """Only the runtime's own packages may write to g."""
        self.target = target
        self.region = memory.map("the stack", _STACK_START, STACK_BYTES, READ | WRITE)
        self.view = memoryview(self.region.data)
        self.g = _G
        low, high = self.region.low, self.region.high
        g = memory.map("g", _G, 2 * PAGE, READ | WRITE if is_runtime else READ)
        # The stack's bounds, its two guards, no panic, no defer, and an m whose first field is its g0.
        guard, m = low + _NOSPLIT_BYTES, _G + PAGE
        pack_into(f"{target.order}7Q", g.data, 0, low, high, guard, guard, 0, 0, m)
        pack_into(f"{target.order}Q", g.data, PAGE, _G)


class CallerFrame:
    """The top of the stack for calls to one function: the caller's frame with the arguments, and room below it."""

    __slots__ = ("_image", "_low", "_stack", "arguments", "canaries", "pointer")

    def __init__(self, stack: Stack, argument_bytes: int, depth: int, junk: bytes = b"") -> None:
        """The `depth` bytes below the stack pointer start as zeros, or as repeats of `junk`, and so do the results."""
        self._stack = stack
        header = stack.target.frame_header
        offset = STACK_BYTES - round_up(header + argument_bytes + _CALLER_BYTES, 32)
        self.pointer = stack.region.start + offset  #: the stack pointer at entry
        self.arguments = offset + header  #: their offset in `Stack.view`
        self._low = max(offset - depth, 0)
        size, fill = STACK_BYTES - self._low, junk or b"\0"
        image = bytearray((fill * (size // len(fill) + 1))[:size])
        above = self.arguments + round_up(argument_bytes, 8)
        self.canaries: list[Canary] = [
            (stack.region, offset, PATTERN[:8]),
            (stack.region, above, PATTERN[: STACK_BYTES - above]),
        ]
        for _, start, pattern in self.canaries:
            image[start - self._low : start - self._low + len(pattern)] = pattern
        self._image = bytes(image)

    def reset(self) -> None:
        self._stack.view[self._low :] = self._image
