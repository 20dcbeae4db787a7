"""Buffers that the guest has kept a pointer to beyond their call, in a variable or on its heap.

Each call reuses the addresses of the last one's buffers, so such a pointer would silently lead to other bytes. Instead,
the copy keeps its addresses. It is read-only from then on, since a write could no longer reach the caller's object, and
it is withdrawn when that object changes.
"""

from __future__ import annotations

from gotool.emu.engine import READ
from gotool.emu.memory import AccessError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Literal

    from gotool.emu.memory import Memory, Region
    from gotool.runner.guards.buffers import Buffer

MAX_KEPT = 256  #: then the oldest is withdrawn


class KeptBuffers:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._mapped: list[tuple[Region, Sequence[Buffer]]] = []
        self._withdrawn: list[Buffer] = []

    def add(self, region: Region, buffers: Sequence[Buffer]) -> None:
        self._memory.protect(region, region.low, region.high, READ)
        self._mapped.append((region, buffers))
        if len(self._mapped) > MAX_KEPT:
            self._withdraw(self._mapped[0])

    def check(self) -> None:
        """Before a call: withdraw each copy that no longer equals the caller's object."""
        for entry in [entry for entry in self._mapped if not all(map(self._is_current, entry[1]))]:
            self._withdraw(entry)

    def _is_current(self, buffer: Buffer) -> bool:
        if isinstance(buffer.source, bytes):
            return True
        try:
            now = buffer.current_contents(self._memory)
        except (AccessError, TypeError, ValueError):  # it has shrunk, or now holds what its type cannot
            return False
        return now == self._memory.read(buffer.address, buffer.size)

    def _withdraw(self, entry: tuple[Region, Sequence[Buffer]]) -> None:
        self._mapped.remove(entry)
        self._memory.unmap(entry[0])
        self._withdrawn = [*self._withdrawn[-MAX_KEPT:], *entry[1]]

    def overlap(self, addresses: range) -> bool:
        regions = (region for region, _ in self._mapped)
        return any(each.start < addresses.stop and addresses.start < each.start + len(each.data) for each in regions)

    def at(self, address: int) -> tuple[Buffer, bool] | None:
        """The kept buffer in or near which an address lies, and whether it can still be read."""
        candidates = [(each, True) for _, buffers in self._mapped for each in buffers]
        candidates += [(each, False) for each in reversed(self._withdrawn)]
        return next((it for it in candidates if -4096 <= address - it[0].address < it[0].size + 4096), None)


def changed_bytes(before: object, after: object) -> Iterator[bytes]:
    """The bytes in a state of a process that are not as in an earlier one."""
    if before == after:
        return
    if isinstance(after, bytes):
        yield after
    elif isinstance(after, list | tuple):
        earlier = before if isinstance(before, list | tuple) else ()
        for index, each in enumerate(after):
            yield from changed_bytes(earlier[index] if index < len(earlier) else None, each)


def points_into(images: Sequence[bytes], addresses: range, order: Literal["little", "big"]) -> bool:
    """Whether any word in some images of memory is one of these addresses."""
    lead = 4 if order == "little" else 0
    for high in range(addresses.start >> 32, (addresses.stop >> 32) + 1):
        half = high.to_bytes(4, order)
        for image in images:
            at = image.find(half, lead)
            while at >= 0:
                if at % 8 == lead and int.from_bytes(image[at - lead : at - lead + 8], order) in addresses:
                    return True
                at = image.find(half, at + 1)
    return False
