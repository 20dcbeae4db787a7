"""Python's lists, tuples and dicts as the memory behind a slice or a pointer."""

from __future__ import annotations

from gotool.runner.faults import ArgumentError
from gotool.runner.guards.buffers import Buffer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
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
        codec = self.codec
        if codec.number_kind:
            self.items[:] = codec.load(contents, len(self.rows), self.exchange)
        else:
            self._take_changes(contents, ((n, n * codec.size, codec) for n in range(len(self.rows))))

    def _take_changes(self, contents: memoryview, parts: Iterable[tuple[Any, int, Codec]]) -> None:
        """Update the parts that the guest has changed. Each is given by its key, its offset and its codec.

        The others keep their Python objects, which may be buffers that are updated by themselves.
        """
        given, now = self.contents(), bytes(contents)
        for key, offset, codec in parts if given != now else ():
            before, after = given[offset : offset + codec.size], now[offset : offset + codec.size]
            if before != after and (new := self._value(codec, after)) != self._value(codec, before):
                self.items[key] = new

    def _value(self, codec: Codec, data: bytes | memoryview) -> Any:
        return codec.load(data, 1, self.exchange)[0]


class Item(Items):
    """A struct behind a pointer: a dict, which is updated in place, or a tuple of fields."""

    __slots__ = ()

    def _labelled(self) -> Iterable[tuple[str, Any]]:
        return [(self.name, self.items)]

    def update(self, contents: memoryview) -> None:
        fields = [field for field in self.codec.fields if field[0] != "_"]
        for name, offset, codec in fields:
            if name not in self.items:
                self.items[name] = self._value(codec, contents[offset : offset + codec.size])
        self._take_changes(contents, fields)
