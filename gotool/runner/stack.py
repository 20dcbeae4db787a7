"""The goroutine that calls run on: its stack and its g."""

from __future__ import annotations

from struct import pack_into

from gotool.emu.canary import PATTERN
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import HEAP_START, PAGE, round_up
from gotool.runner.faults import ArgumentError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.abi import Abi
    from gotool.emu.canary import Canary
    from gotool.emu.memory import Memory

STACK_BYTES = 64 << 20

_STACK_START = HEAP_START + 0xF_C000  # these offsets keep both out of the buffers' TLB entries
STACK_ADDRESSES = range(_STACK_START, _STACK_START + STACK_BYTES)
_G = 2 * HEAP_START + 0xF_E000
_CALLER_BYTES = 512  # of the caller's frame above the arguments, which hold a canary
_NESTING_GAP = 64  # arm64 keeps a frame pointer just below the stack pointer
_NOSPLIT_BYTES = 2 * PAGE  # below g's guard, for functions that do not check it


class Stack:
    """A goroutine's stack and its g, which only the runtime's own packages may write to."""

    def __init__(self, memory: Memory, abi: Abi, order: str, *, is_runtime: bool) -> None:
        self.abi = abi
        self.region = memory.map("the stack", _STACK_START, STACK_BYTES, READ | WRITE)
        self.view = memoryview(self.region.data)
        self.g = _G
        low, high = self.region.low, self.region.high
        g = memory.map("g", _G, 2 * PAGE, READ | WRITE if is_runtime else READ)
        # The stack's bounds, its two guards, no panic, no defer, and an m whose first field is its g0.
        guard, m = low + _NOSPLIT_BYTES, _G + PAGE
        pack_into(f"{order}7Q", g.data, 0, low, high, guard, guard, 0, 0, m)
        pack_into(f"{order}Q", g.data, PAGE, _G)


class CallerFrame:
    """The top of the stack for calls to one function: the caller's frame with the arguments, and room below it."""

    __slots__ = ("_image", "_low", "_stack", "_top", "arguments", "canaries", "pointer")

    def __init__(self, stack: Stack, argument_bytes: int, depth: int, junk: bytes, below: int | None) -> None:
        """The `depth` bytes below the stack pointer start as repeats of `junk`, and so do the results.

        `below` is the stack pointer of the call that this one is nested in, if there is one.
        """
        top = self._top = STACK_BYTES if below is None else (below - _STACK_START - _NESTING_GAP) & -32
        self._stack = stack
        header = stack.abi.frame_header
        offset = top - round_up(header + argument_bytes + _CALLER_BYTES, 32)
        if not 0 < offset < top <= STACK_BYTES:
            raise ArgumentError("the stack has no room for a call inside this one")
        self.pointer = stack.region.start + offset  #: the stack pointer at entry
        self.arguments = offset + header  #: their offset in `Stack.view`
        self._low = max(offset - depth, 0)
        size = top - self._low
        image = bytearray((junk * (size // len(junk) + 1))[:size])
        above = self.arguments + round_up(argument_bytes, 8)
        self.canaries: list[Canary] = [
            (stack.region, offset, PATTERN[:8]),
            (stack.region, above, PATTERN[: top - above]),
        ]
        for _, start, pattern in self.canaries:
            image[start - self._low : start - self._low + len(pattern)] = pattern
        self._image = bytes(image)

    def reset(self) -> None:
        self._stack.view[self._low : self._top] = self._image
