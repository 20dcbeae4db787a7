"""One call into assembly: moves its arguments' memory to the guards, and back again."""

from __future__ import annotations

from array import array
from contextlib import suppress

from gotool.analysis.test.guards.arguments import Arguments
from gotool.analysis.test.guards.slots import CANARY, LARGEST
from gotool.emu.canary import PATTERN
from gotool.emu.memory import PAGE, AccessError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.test.assembly import AssemblyFunction, Word
    from gotool.analysis.test.guards.arguments import Span
    from gotool.analysis.test.guards.slots import Copy, Slots
    from gotool.process.address_space import AddressSpace
    from gotool.process.machine import Machine

_CALLERS_BYTES = 16  # Just below the stack pointer, where a caller on arm64 has saved its frame pointer.
_STACK_BOUNDS = "QQQ"  # The first words of a goroutine's record: its stack's two ends, and the limit for frames.


class Harm:
    """A write that has been found only after the call, by what it changed."""

    def __init__(self, address: int, is_outside: bool) -> None:
        self.address = address  #: In the copy.
        self.is_outside = is_outside  #: If not, it is to what is read-only.


class Call(Arguments):
    """One guarded call. It is made as the function is entered, and `finish` is called once that has returned."""

    def __init__(self, function: AssemblyFunction, machine: Machine, space: AddressSpace, slots: Slots) -> None:
        super().__init__(function, machine, space)
        self._slots = slots
        self.link, self.g = machine.cpu.read(machine.abi.link), machine.cpu.read(machine.abi.g)
        self.copies: list[Copy] = []
        self.has_moved_pointers_back = False
        self._stack = range(0)  # The goroutine's, if that may move during the call.

    def get(self, word: Word) -> int:
        if isinstance(word, str):
            return self._machine.cpu.read(word)
        return int(self._space.load("Q", self.stack_pointer + self._machine.abi.frame_header + word)[0])

    def put(self, word: Word, value: int) -> None:
        if isinstance(word, str):
            self._machine.cpu.write(word, value)
        else:
            self._space.store("Q", self.stack_pointer + self._machine.abi.frame_header + word, value)

    def may_yield(self) -> bool:
        """Whether the runtime may run before the function returns, and so walk or move its stack."""
        function = self.function
        if not (function.leaves_assembly or function.stack_needed):
            return False
        low, high, limit = self._space.load(_STACK_BOUNDS, self.g)
        if function.leaves_assembly or self.stack_pointer - function.stack_needed < limit:
            self._stack = range(low, high)
        return bool(self._stack)

    @property
    def depth(self) -> int:
        """How far down its goroutine's stack the call was made. That stays the same when the stack moves."""
        return self._stack.stop - self.stack_pointer

    def move(self, allowance: int) -> int:
        """Copy each group to a slot, as far as an allowance of bytes goes. Returns the bytes that it has copied."""
        copied = 0
        for group in self.groups():
            start, end = group[0].start, max(span.end for span in group)
            # Another pointer into the same memory would not see what the function writes to a copy.
            is_shared = bool(self._others) and any(start <= other < end for other in self._others)
            if not is_shared and end - start <= min(allowance - copied, LARGEST) and self._slots.free:
                with suppress(AccessError):
                    alignment = max(span.buffer.alignment for span in group)
                    self._adopt(self._slots.take(start, self._space.read(start, end - start), alignment), group)
                    copied += end - start
            self.unguarded += [span.name for span in group if not span.copy]
        if self.copies:
            self._point_to_copies()
        return copied

    def _point_to_copies(self) -> None:
        frame = bytearray(self.entry_frame)
        for span in self.spans:
            if span.copy and span.home:
                self._move_inner(span, *span.home)
            elif isinstance(word := span.buffer.pointer, str):
                self.put(word, span.moved)
            elif span.copy:
                frame[word : word + 8] = span.moved.to_bytes(8, self._machine.executable.byte_order)
        self._space.write(self.stack_pointer + self._machine.abi.frame_header, bytes(frame))

    def _adopt(self, copy: Copy, group: list[Span]) -> None:
        self.copies.append(copy)
        for span in group:
            span.copy = copy

    def _move_inner(self, span: Span, outer: Span, offset: int) -> None:
        if outer.copy:
            self._space.store("Q", outer.moved + offset, span.moved)
        else:
            self.unguarded.append(span.name)

    def fill_unset(self, with_stack: bool) -> None:
        """Put junk in the results' slots, and in the frame that the function is about to make."""
        convention, frame = self.function.convention, min(self.function.symbol.stack_size, len(PATTERN))
        assert convention
        size = min(convention.spill_offset - convention.results_offset, len(PATTERN))
        self._space.write(
            self.stack_pointer + self._machine.abi.frame_header + convention.results_offset, PATTERN[:size]
        )
        if with_stack and frame > _CALLERS_BYTES:
            self._space.write(self.stack_pointer - frame, PATTERN[: frame - _CALLERS_BYTES])

    def restore_entry(self, false_link: int) -> None:
        """Put back the arguments on the stack, and the true return address wherever a false one has gone."""
        cpu, abi = self._machine.cpu, self._machine.abi
        self._space.write(self.stack_pointer + abi.frame_header, self.entry_frame)
        if cpu.read(abi.link) == false_link:
            cpu.write(abi.link, self.link)
        with suppress(AccessError):
            place = self.stack_pointer - self.function.symbol.stack_size
            if place != self.stack_pointer and self._space.load("Q", place)[0] == false_link:
                self._space.store("Q", place, self.link)

    def original_bytes(self, span: Span) -> bytes:
        """What a span held as the function was entered."""
        if not span.copy:
            return self._space.read(span.start, span.end - span.start)
        return span.copy.before[span.start - span.copy.original : span.end - span.copy.original]

    def span_near(self, address: int) -> Span | None:
        """The span that an address in or near a copy was most likely meant for."""
        near = [span for span in self.spans if span.copy and span.copy.is_near(address)]
        return min(near, key=lambda span: _distance(address - span.moved + span.pointer, span), default=None)

    def follow_stack(self, stack_pointer: int) -> None:
        """The function has returned with this stack pointer. If the stack has moved, so have the buffers on it."""
        for copy in self.copies:
            if copy.original in self._stack:
                copy.original += stack_pointer - self.stack_pointer
        self.stack_pointer = stack_pointer

    def find_harm(self) -> Harm | None:
        """The first write outside a copy, or to a read-only one. Call this before `finish` changes the program's
        memory.
        """
        for copy in self.copies:
            if (offset := self._slots.damage(copy)) is not None:
                return Harm(copy.address + offset, is_outside=True)
            sharing = [span.buffer for span in self.spans if span.copy is copy]
            is_read_only = all(each.is_read_only and not each.holds_slices for each in sharing)
            gap = min(-(copy.address + copy.size) % PAGE, len(copy.before) - copy.size)
            if is_read_only or gap:
                now = self._slots.contents(copy)
                first, last = 0 if is_read_only else copy.size, copy.size + gap
                if now[first:last] != copy.before[first:last]:
                    offset = next(n for n in range(first, last) if now[n] != copy.before[n])
                    return Harm(copy.address + offset, is_outside=offset >= copy.size)
        return None

    def finish(self, has_returned: bool = True) -> Harm | None:
        """Give the program what the function has written. That fails if the program's own memory is read-only."""
        harm = None
        for copy in self.copies:
            now = self._slots.contents(copy)
            if now != copy.before:
                try:
                    self._copy_back(copy, now)
                except AccessError as error:
                    harm = Harm(error.address - copy.original + copy.address, is_outside=False)
        for word in self.function.addresses_returned if has_returned and self.copies else ():
            self.put(word, self._original(self.get(word)))
        self.release()
        return harm

    def release(self) -> None:
        for copy in self.copies:
            self._slots.release(copy)

    def _copy_back(self, copy: Copy, now: bytes) -> None:
        """Write back only what the function has changed in a copy, since it may also have written by another way."""
        before = copy.before
        if any(span.copy is copy and span.buffer.holds_pointers and not span.home for span in self.spans):
            now = self._with_original_pointers(now)
        size = len(now) if now[copy.size :] != before[copy.size :] else copy.size
        while size > copy.size and now[size - 1] == before[size - 1]:
            size -= 1
        now, before = now[:size], before[:size]
        if now != before:
            current = self._space.read(copy.original, len(now))
            if current != before:
                now = bytes(new if new != old else kept for new, old, kept in zip(now, before, current, strict=True))
            self._space.write(copy.original, now)

    def _with_original_pointers(self, data: bytes) -> bytes:
        words = array("Q", data[: len(data) & -8])
        if is_swapped := self._space.order == ">":
            words.byteswap()
        lowest = min(copy.address for copy in self.copies) - len(CANARY)
        for index, word in enumerate(words):
            if word >= lowest and (original := self._original(word)) != word:
                words[index], self.has_moved_pointers_back = original, True
        if is_swapped:
            words.byteswap()
        return words.tobytes() + data[len(data) & -8 :]

    def _original(self, address: int) -> int:
        for copy in self.copies:
            if -len(CANARY) <= address - copy.address <= len(copy.before) + len(CANARY):
                return address - copy.address + copy.original
        return address


def _distance(address: int, span: Span) -> int:
    return max(span.start - address, address - span.end + 1, 0)
