"""Python's lists, tuples and dicts as the memory behind a slice or a pointer."""

from __future__ import annotations

from gotool.runner.faults import ArgumentError
from gotool.runner.guards.buffers import Buffer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from gotool.emu.memory import Memory
    from gotool.runner.values.base import Codec, Exchange


class Items(Buffer):
    """A list, which is updated in place, or a tuple, which is read-only."""

    __slots__ = ("codec", "exchange", "items", "rows")

    def __init__(self, name: str, items: Any, codec: Codec, exchange: Exchange, pointer: tuple[list[Any], int]) -> None:
        super().__init__(name, memoryview(b""), codec.alignment, pointer)
        self.owner = self.items = items
        self.codec = codec
        self.exchange = exchange
        self.writable = not isinstance(items, tuple)
        self.rows: list[list[Any]] = []
        for label, item in self._labelled():
            self.rows.append([])
            codec.flatten(item, self.rows[-1], exchange, label)
        self.size = codec.size * len(self.rows)

    def _labelled(self) -> Iterable[tuple[str, Any]]:
        if isinstance(self.items, dict):
            raise ArgumentError(f"{self.name} does not point to a struct, so it cannot take a dict")
        return ((f"{self.name}[{n}]", item) for n, item in enumerate(self.items))

    def origin(self) -> tuple[int, int]:
        return id(self.items), 0

    def contents(self) -> bytes:
        return b"".join(self.codec.layout.pack(*row) for row in self.rows)

    def current_contents(self, memory: Memory) -> bytes:
        if self.codec.type_layout.has_pointers:  # what those lead to is compared by itself
            return memory.read(self.address, self.size)
        return Items.contents(type(self)(self.name, self.items, self.codec, self.exchange, ([], 0)))

    def update(self, contents: memoryview) -> None:
        # What the guest left alone keeps its Python object, which may be a buffer that is updated by itself.
        given, after = self.contents(), self.codec.load(contents, len(self.rows), self.exchange)
        self._merge(after if given == contents else self.codec.load(given, len(self.rows), self.exchange), after)

    def _merge(self, before: Sequence[Any], after: Sequence[Any]) -> None:
        for n, (old, new) in enumerate(zip(before, after, strict=True)):
            if self.codec.number_kind or old != new:
                self.items[n] = new


class Item(Items):
    """A struct behind a pointer: a dict, which is updated in place, or a tuple of fields."""

    __slots__ = ()

    def _labelled(self) -> Iterable[tuple[str, Any]]:
        return [(self.name, self.items)]

    def _merge(self, before: Sequence[Any], after: Sequence[Any]) -> None:
        self.items.update({k: new for k, new in after[0].items() if k not in self.items or before[0][k] != new})
