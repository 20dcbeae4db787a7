"""Guest code that guards the common calls of a function, which would take a hundred times as long in Python.

The common call has its arguments on the stack, and small buffers that are either apart or the very same, in a shape
that has been sampled enough. Any other goes on to the function's door before anything has been changed. The code keeps
what it does in a record, from which Python takes the call over if anything goes wrong.
"""

from __future__ import annotations

from itertools import combinations

from gotool.analysis.test.extents import NOTE_BYTES
from gotool.analysis.test.guards.addresses import STATE
from gotool.analysis.test.guards.dialect import FREE, SEED, TARGET, Routine
from gotool.analysis.test.guards.slots import CANARY
from gotool.obj.symbol import NEEDCTXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from gotool.analysis.test.assembly import AssemblyFunction, Buffer
    from gotool.process.machine import Machine

MOST_BUFFERS = 5
LARGEST = 16 << 10  #: Python copies a larger buffer sooner.
CANARY_BYTES = 16

# Offsets in the state, which is all words but for the table of shapes.
LINK = 0  #: The return address of the call in progress, or 0 if there is none.
BARRED = 8  #: While this is not 0, every call goes to its door.
FUNCTION, STACK_POINTER = 16, 24
PATTERN = 32  #: The end of the canary.
RECORDS, RECORD_BYTES = 64, 32  #: For each slot: its guard's address, and the buffer's address, copy and size.
COUNTS = 0x1000  #: Of each function's calls.
SHAPES, SHAPE_BITS = 0x4_0000, 18  #: A byte for each hash of a shape, which is set when that needs no more samples.

_GUARD, _ORIGINAL, _COPY, _SIZE = 0, 8, 16, 24
_STACK_LIMIT = 16  # The offset of that in a goroutine's record.
_MULTIPLIER = 40503
_JUNK_WORDS = 16


def can_have_shortcut(function: AssemblyFunction) -> bool:
    guarded = [each for each in function.buffers if each.has_extent]
    is_plain = not any(each.hinted or each.holds_slices or each.alignment > 1 for each in guarded)
    is_plain = is_plain and all(0 < each.element_size <= LARGEST or each.note is not None for each in guarded)
    symbol = function.symbol
    is_simple = symbol.ref.abi == "ABI0" and not symbol.flags & NEEDCTXT and not function.leaves_assembly
    return is_plain and is_simple and len(guarded) <= MOST_BUFFERS and not (guarded and function.addresses_returned)


def shape_hash(number: int, buffers: Iterable[tuple[int, int]]) -> int:
    """What the guest computes of a function's number, and the address and size of each buffer."""
    buffers = list(buffers)
    for _, size in buffers:
        number = number * _MULTIPLIER + size
    for (a, _), (b, _) in combinations(buffers, 2):
        number = 3 * number + (a == b)
    return number % (1 << SHAPE_BITS)


class Shortcut:
    def __init__(self, function: AssemblyFunction, number: int, notes: int | None, machine: Machine) -> None:
        self._function, self._number, self._notes = function, number, notes or 0
        self._arch, self._header = machine.executable.arch, machine.abi.frame_header
        self.buffers = [each for each in function.buffers if each.has_extent and (notes or each.note is None)]
        self._registers = list(zip(FREE[0::2], FREE[1::2], self.buffers, strict=False))  # The address and the size.
        self._state, self._a, self._b, self._c, self._d = FREE[2 * MOST_BUFFERS :]

    def entrance(self, door: int, junk: int, target: int, leaving: int) -> bytes:
        """The code that is entered in place of the function at `target`, which then returns to `leaving`."""
        out, state, a, b = Routine(self._arch), self._state, self._a, self._b
        out.do("move", STATE, state)
        out.load(state, LINK, a)
        out.load(state, BARRED, b)
        out.do("or", a, b, a)
        out.branch(a, "!=", out.zero, "door")
        self._check_stack(out)
        for address, size, buffer in self._registers:
            self._measure(out, buffer, address, size)
        self._check_overlaps(out)
        self._check_shape(out)
        self._begin(out)
        for slot, (address, size, buffer) in enumerate(self._registers):
            self._move(out, slot, buffer, address, size)
        self._fill_results(out)
        out.do("move", leaving, a)
        out.do("move", a, out.link)
        out.do("move", target, TARGET)
        out.do("move", junk, a)
        out.jump_to(a)
        out.place("door")
        out.jump_to(door)
        return out.code()

    def records(self, word: Callable[[int], int]) -> Iterator[tuple[Buffer, int, int, int]]:
        """Each buffer of the call in progress that is not nil, with its address, its copy's and its size."""
        for slot, buffer in enumerate(self.buffers):
            original, copy, size = (word(RECORDS + RECORD_BYTES * slot + at) for at in (_ORIGINAL, _COPY, _SIZE))
            if original:
                yield buffer, original, copy, size

    def _argument(self, word: str | int | None) -> int:
        assert isinstance(word, int)
        return self._header + word

    def _check_stack(self, out: Routine) -> None:
        if needed := self._function.stack_needed:
            out.load(out.g, _STACK_LIMIT, self._a)
            out.do("move", out.stack_pointer, self._b)
            out.do("add", -needed, self._b, self._b)
            out.branch(self._b, "<", self._a, "door")

    def _measure(self, out: Routine, buffer: Buffer, address: str, size: str) -> None:
        a, b = self._a, self._b
        out.load(out.stack_pointer, self._argument(buffer.pointer), address)
        if buffer.note is not None:
            out.do("move", self._notes + NOTE_BYTES * buffer.note, a)
            for offset in 0, 8:
                out.load(a, offset, b)
                out.branch(b, "!=", address, "door")
            out.load(a, 16, size)
        elif buffer.size is not None:
            out.do("move", buffer.size, size)
        else:
            out.load(out.stack_pointer, self._argument(buffer.length), size)
        scale = buffer.element_size if buffer.length is not None else 1
        out.do("move", LARGEST // scale, a)
        out.branch(a, "<", size, "door")
        if scale != 1:
            out.do("move", scale, a)
            out.do("multiply", a, size, size)

    def _check_overlaps(self, out: Routine) -> None:
        a, b = self._a, self._b
        for (first, first_size, _), (second, second_size, _) in combinations(self._registers, 2):
            apart, done = out.new_label(), out.new_label()
            out.branch(first, "!=", second, apart)
            out.branch(first_size, "!=", second_size, "door")
            out.jump(done)
            out.place(apart)
            for start, size, other in (first, first_size, second), (second, second_size, first):
                out.do("subtract", start, other, a)
                out.branch(a, "<", size, "door")
            out.place(done)
        others = [each.pointer for each in self._function.buffers if each not in self.buffers]
        for word in (*others, *self._function.addresses_given) if self.buffers else ():
            out.load(out.stack_pointer, self._argument(word), b)
            for start, size, _ in self._registers:
                out.do("subtract", start, b, a)
                relation = (size, ">=", a) if word in self._function.addresses_given else (a, "<", size)
                out.branch(*relation, "door")

    def _check_shape(self, out: Routine) -> None:
        a, b = self._a, self._b
        out.do("move", self._number, a)
        out.do("move", _MULTIPLIER, b)
        for _, size, _ in self._registers:
            out.do("multiply", b, a, a)
            out.do("add", size, a, a)
        out.do("move", 3, b)
        for (first, _, _), (second, _, _) in combinations(self._registers, 2):
            out.do("multiply", b, a, a)
            out.branch(first, "!=", second, label := out.new_label())
            out.do("add", 1, a, a)
            out.place(label)
        out.mask(SHAPE_BITS, a, b)
        out.do("move", STATE + SHAPES, b)
        out.do("add", b, a, a)
        out.load(a, 0, a, size=1)
        out.branch(a, "==", out.zero, "door")

    def _begin(self, out: Routine) -> None:
        state, a, b = self._state, self._a, self._b
        for source, offset in (out.link, LINK), (self._number, FUNCTION), (out.stack_pointer, STACK_POINTER):
            out.do("move", source, a)
            out.store(a, state, offset)
        out.do("move", STATE + COUNTS + 8 * self._number, a)
        out.load(a, 0, b)
        out.do("add", 1, b, b)
        out.store(b, a, 0)
        for slot, buffer in enumerate(self.buffers):
            out.store(out.zero, state, RECORDS + RECORD_BYTES * slot + _ORIGINAL)
            if buffer.note is not None:
                out.do("move", self._notes + NOTE_BYTES * buffer.note, a)
                out.store(out.zero, a, 0)

    def _move(self, out: Routine, slot: int, buffer: Buffer, address: str, size: str) -> None:
        """A record's original stays 0 for nil. For the same buffer as an earlier one, its copy is that one's."""
        state, copy, record = self._state, self._a, RECORDS + RECORD_BYTES * slot
        placed, done = out.new_label(), out.new_label()
        out.store(size, state, record + _SIZE)
        out.branch(address, "==", out.zero, done)
        for earlier, (other, _, _) in enumerate(self._registers[:slot]):
            out.branch(address, "!=", other, label := out.new_label())
            out.load(state, RECORDS + RECORD_BYTES * earlier + _COPY, copy)
            out.jump(placed)
            out.place(label)
        out.load(state, record + _GUARD, copy)
        out.do("subtract", size, copy, copy)
        for offset in range(0, CANARY_BYTES, 8):
            out.load(state, PATTERN + offset, self._b)
            out.store(self._b, copy, offset - CANARY_BYTES)
        self._copy(out, address, copy, size, None)
        out.place(placed)
        out.store(address, state, record + _ORIGINAL)
        out.store(copy, state, record + _COPY)
        out.store(copy, out.stack_pointer, self._argument(buffer.pointer))
        out.place(done)

    def _copy(self, out: Routine, source: str, destination: str, size: str, on_change: str | None) -> None:
        """With `on_change`, only what differs is written; or, if that is a label, a difference leads there."""
        reader, writer, end, value, old = self._b, self._c, self._d, TARGET, SEED
        out.do("move", source, reader)
        out.do("move", destination, writer)
        for width, count in (8, 4), (8, 1), (1, 1):
            again, test = out.new_label(), out.new_label()
            out.do("add", size, source, end)
            out.do("add", -width * count, end, end)
            out.jump(test)
            out.place(again)
            for offset in range(0, width * count, width):
                out.load(reader, offset, value, width)
                same = out.new_label()
                if on_change is not None:
                    out.load(writer, offset, old, width)
                    out.branch(value, "!=" if on_change else "==", old, on_change or same)
                if not on_change:
                    out.store(value, writer, offset, width)
                    out.place(same)
            for register in reader, writer:
                out.do("add", width * count, register, register)
            out.place(test)
            out.branch(end, ">=", reader, again)

    def _fill_results(self, out: Routine) -> None:
        convention = self._function.convention
        assert convention
        out.load(self._state, PATTERN, self._a)
        for offset in range(convention.results_offset, convention.spill_offset, 8)[:_JUNK_WORDS]:
            out.store(self._a, out.stack_pointer, self._argument(offset))

    def leaving(self, door: int) -> bytes:
        """The code that the function returns to. `door` is where Python ends a call."""
        out, state, a, b = Routine(self._arch), self._state, self._a, self._b
        original, copy, size, link = FREE[:4]
        out.do("move", STATE, state)
        out.load(state, LINK, link)
        out.branch(link, "==", out.zero, "door")
        out.load(state, STACK_POINTER, a)
        out.do("move", out.stack_pointer, b)
        out.branch(a, "!=", b, "door")
        for slot, buffer in enumerate(self.buffers):
            record, done = RECORDS + RECORD_BYTES * slot, out.new_label()
            for offset, register in (_ORIGINAL, original), (_COPY, copy), (_SIZE, size):
                out.load(state, record + offset, register)
            out.branch(original, "==", out.zero, done)
            for offset in range(0, CANARY_BYTES, 8):
                out.load(state, PATTERN + offset, a)
                out.load(copy, offset - CANARY_BYTES, b)
                out.branch(a, "!=", b, "door")
            self._copy(out, copy, original, size, "door" if buffer.is_read_only else "")
            out.place(done)
        out.store(out.zero, state, LINK)
        out.do("move", link, out.link)
        out.jump_to(link)
        out.place("door")
        out.jump_to(door)
        return out.code()


def initial_state(order: str, guards: Iterable[int]) -> bytes:
    from struct import pack

    records = b"".join([pack(f"{order}Q{RECORD_BYTES - 8}x", guard) for guard in guards])
    return (bytes(PATTERN) + CANARY[-CANARY_BYTES:]).ljust(RECORDS, b"\0") + records
