"""The memory that compiled Go allocates. The guest's runtime hands it out; this is Python's side of it.

There are two arenas. What initialisers allocate must last even if the call that happened to need them is undone, so it
has an arena of its own. Both lie above all other memory, which the runtime therefore takes to be older than any object.
"""

from __future__ import annotations

from bisect import bisect_left
from struct import Struct

from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import round_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.memory import Memory

    Image = tuple[bytes, bytes]  # an arena's objects, and the list of their ends
    #: The two arenas, the last two words of the runtime's state, and whether an initialiser was running.
    HeapState = tuple[Image, Image, tuple[int, ...], bool]

MAX_HEAP_BYTES = 1 << 30

_LASTING_START, _ORDINARY_START = (1 << 47) + 0x8_7000, (1 << 47) + (1 << 36) + 0x4_2000
_LIST_OFFSET = (1 << 35) + 0x1_C000  # these offsets keep them out of one another's entries in the TLB
_NO_STORE = (1 << 64) - 1


def _with_changes(kept: bytes, before: bytes, after: bytes) -> bytes:
    """`kept`, with the words that changed from `before` to `after`, and with all that `after` adds at the end."""
    if kept == before:
        return after
    merged = bytearray(kept + after[len(kept) :])
    if not after.startswith(before):
        for offset in range(0, len(before), 8):
            word = slice(offset, offset + 8)
            if before[word] != after[word]:
                merged[word] = after[word]
    return bytes(merged)


class _Arena:
    def __init__(self, memory: Memory, start: int, order: str) -> None:
        self.objects = memory.map("the heap", start, MAX_HEAP_BYTES, READ | WRITE)
        self.ends = memory.map("the heap", start + _LIST_OFFSET, MAX_HEAP_BYTES // 2 + 8, READ | WRITE)
        self.cursor = self.ends.start  #: the address of the last object's end in the list
        self._word = Struct(f"{order}Q")
        self._word.pack_into(self.ends.data, 0, start)
        self.empty = self.image()

    def end(self, index: int) -> int:
        return int(self._word.unpack_from(self.ends.data, 8 * index)[0])

    @property
    def count(self) -> int:
        return (self.cursor - self.ends.start) // 8

    def image(self) -> Image:
        return self.objects.data[: self.end(self.count) - self.objects.start], self.ends.data[: 8 * self.count + 8]

    def write(self, image: Image) -> None:
        objects, ends = image
        self.objects.data[: len(objects)], self.ends.data[: len(ends)] = image

    def restore(self, image: Image) -> None:
        self.write(image)
        self.cursor = self.ends.start + len(image[1]) - 8

    def object_at(self, address: int) -> range | None:
        index = bisect_left(range(self.count + 1), address + 1, key=self.end)
        found = range(round_up(self.end(index - 1), 16), self.end(index)) if 0 < index <= self.count else range(0)
        return found if address in found else None


class Heap:
    def __init__(self, memory: Memory, state: memoryview, order: str) -> None:
        """`state` is the runtime's variable of that name."""
        self._ordinary, self._lasting = (_Arena(memory, start, order) for start in (_ORDINARY_START, _LASTING_START))
        self._current = self._ordinary
        self._state = state
        self._words = Struct(f"{order}4Q")  # the cursor, the limit, the lowest store, and the frame that defers
        self._lists = Struct(f"{order}3Q")
        self._initialised = self._lasting.empty  # the lasting arena as the initialisers left it
        self._publish(_NO_STORE, 0)

    def _publish(self, *rest: int) -> None:
        """Write the arenas' state where the runtime reads it. `rest` is the lowest store and the frame that defers."""
        own, other = self._current, self._lasting if self._current is self._ordinary else self._ordinary
        self._words.pack_into(self._state, 0, own.cursor, own.objects.high - 16, *rest)
        self._lists.pack_into(self._state, self._words.size, own.ends.start, other.ends.start, other.cursor)

    def _fetch(self) -> tuple[int, ...]:
        """Read back the cursor that the runtime has moved. Returns the lowest store and the frame that defers."""
        self._current.cursor, _, *rest = self._words.unpack_from(self._state)
        return tuple(rest)

    @property
    def has_deferred_calls(self) -> bool:
        return bool(self._fetch()[1])

    def holds(self, address: int) -> bool:
        return address >= _LASTING_START

    def object_at(self, address: int) -> range | None:
        self._fetch()
        return self._ordinary.object_at(address) or self._lasting.object_at(address)

    def initialise(self, run: Callable[[], object]) -> None:
        """Run an initialiser. It allocates from the lasting arena, and its panic makes no deferred calls outside it."""
        outer, (lowest, frame) = self._current, self._fetch()
        self._current = self._lasting
        self._publish(_NO_STORE, 0)
        before = self._lasting.image()[0] if outer is self._ordinary else b""
        try:
            run()
        finally:
            self._fetch()
            self._current = outer
            # An initialiser that this one interrupts shares its arena, and must not free what this one has made.
            self._publish(lowest if outer is self._ordinary else 0, frame)
            if outer is self._ordinary:
                objects, ends = self._lasting.image()
                self._initialised = _with_changes(self._initialised[0], before, objects), ends

    def mark(self) -> int:
        """Do as the runtime's `mark` does, for a call from Python. `release` frees what is allocated after it."""
        self._publish(_NO_STORE, self._fetch()[1])
        return self._current.cursor

    def release(self, mark: int) -> None:
        lowest, frame = self._fetch()
        if lowest >= self._current.end((mark - self._current.ends.start) // 8):
            self._current.cursor = mark
            self._publish(lowest, frame)

    def save(self) -> HeapState:
        rest = self._fetch()
        return self._ordinary.image(), self._lasting.image(), rest[1:], self._current is self._lasting

    def restore(self, state: HeapState | None) -> None:
        """Go back to a saved state. None stands for a state from before there was a heap."""
        ordinary, lasting, rest, was_initialising = state or (self._ordinary.empty, self._lasting.empty, (0,), False)
        self._ordinary.restore(ordinary)
        if was_initialising:
            self._lasting.restore(lasting)
        else:
            if len(lasting[0]) < len(self._initialised[0]):
                self._lasting.write(self._initialised)
            self._lasting.write(lasting)
        self._publish(0, *rest)
