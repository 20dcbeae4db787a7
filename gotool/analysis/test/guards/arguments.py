"""The arguments of a call into assembly, and the memory that they point to."""

from __future__ import annotations

from contextlib import suppress

from gotool.abi.layout import Kind
from gotool.abi.runtime import NOTE_BYTES
from gotool.analysis.test.guards.slots import LARGEST
from gotool.emu.memory import AccessError
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.test.assembly import AssemblyFunction, Buffer, Word
    from gotool.analysis.test.guards.slots import Copy
    from gotool.process.address_space import AddressSpace
    from gotool.process.machine import Machine

_MOST_INNER_SLICES = 64


class Span:
    """The memory behind one pointer of a call."""

    __slots__ = ("buffer", "copy", "end", "home", "name", "pointer", "start")

    def __init__(self, buffer: Buffer, pointer: int, start: int, size: int) -> None:
        self.buffer = buffer
        self.name = buffer.name
        self.pointer = pointer
        self.start, self.end = start, start + size
        self.home: tuple[Span, int] | None = None  #: For a slice in a slice of them: that, and its offset there.
        self.copy: Copy | None = None  #: Spans that overlap share one.

    @property
    def moved(self) -> int:
        """The pointer that the function gets."""
        return self.pointer - self.copy.original + self.copy.address if self.copy else self.pointer


class Registers(dict[str, int]):
    """Values that can be read as a CPU's are."""

    read = dict.__getitem__


class Arguments:
    """The arguments of one call, which are read as the function is entered."""

    def __init__(self, function: AssemblyFunction, machine: Machine, space: AddressSpace) -> None:
        assert function.convention
        self.function = function
        self._machine, self._space = machine, space
        cpu, abi = machine.cpu, machine.abi
        self.stack_pointer = cpu.read(abi.stack_pointer)
        self.entry_frame = space.read(self.stack_pointer + abi.frame_header, function.convention.results_offset)
        self.entry_registers = Registers({name: cpu.read(name) for name in function.argument_registers})
        self.spans: list[Span] = []
        self.unguarded: list[str] = []  #: The names of the pointers that are left as they are.
        self._others: list[int] = []  # Addresses with no known extent.

    def given(self, word: Word) -> int:
        """A word of the arguments, as the caller has given it."""
        if isinstance(word, str):
            return self.entry_registers[word]
        return int.from_bytes(self.entry_frame[word : word + 8], self._machine.executable.byte_order)

    def measure(self, notes: int | None) -> None:
        """Find the spans. `notes` is the address of the package's notes of extents."""
        numbers = list(map(self.given, self.function.addresses_given))
        self._others = [*numbers, *(each - 1 for each in numbers)]  # Unlike a pointer, one may mark a buffer's end.
        for buffer in self.function.buffers:
            pointer = self.given(buffer.pointer)
            start, size = self._extent(buffer, pointer, notes)
            if pointer and not 0 <= size <= LARGEST:
                self._others.append(pointer)
                self.unguarded.append(buffer.name)
            elif pointer:
                self.spans.append(span := Span(buffer, pointer, start, size))
                if buffer.holds_slices:
                    with suppress(AccessError):
                        self.spans += self._inner_spans(span)

    def _extent(self, buffer: Buffer, pointer: int, notes: int | None) -> tuple[int, int]:
        """The start and the size, which is negative if it is unknown."""
        if buffer.length is not None:
            return pointer, self.given(buffer.length) * buffer.element_size
        if buffer.hinted:
            with suppress(KeyError, ArithmeticError, ValueError):
                return pointer, int(buffer.hinted(self._variables())) * buffer.element_size
        elif buffer.note is not None and notes:
            noted, start, size = self._space.load("QQQ", notes + NOTE_BYTES * buffer.note)
            self._space.store("Q", notes + NOTE_BYTES * buffer.note, 0)
            if noted == pointer:
                return start, size
        return pointer, -1 if buffer.size is None else buffer.size

    def _variables(self) -> dict[str, int]:
        """The integers among the arguments, as hints name them."""
        assert self.function.convention
        variables, byte_order = {}, self._machine.executable.byte_order
        for argument in self.function.convention.arguments:
            for part, register in argument.places():
                if part.kind in (Kind.INT, Kind.UINT, Kind.BOOL):
                    data = self.entry_frame[part.offset : part.end]
                    value = self.given(register) if register else int.from_bytes(data, byte_order)
                    is_length = part.parent and part.parent.kind in (Kind.SLICE, Kind.STRING)
                    name = f"{part.step}({part.parent.expression})" if part.parent and is_length else part.expression
                    variables[name] = signed(value, 8 * part.size) if part.kind is Kind.INT else value % 256**part.size
        return variables

    def _inner_spans(self, outer: Span) -> Iterator[Span]:
        buffer, offsets = outer.buffer, range(0, outer.end - outer.start, outer.buffer.element_size)
        assert buffer.element
        assert buffer.element.element
        if len(offsets) > _MOST_INNER_SLICES:
            self.unguarded.append(f"{buffer.name}[]")
            return
        for index, offset in enumerate(offsets):
            pointer, length = self._space.load("QQ", outer.start + offset)
            if pointer and (size := length * buffer.element.element.size) <= LARGEST:
                span = Span(buffer, pointer, pointer, size)
                span.name, span.home = f"{buffer.name}[{index}]", (outer, offset)
                yield span

    @property
    def shape(self) -> tuple[tuple[int, int], ...]:
        """The size of each span, and the index of the first that starts at the same place."""
        starts = [span.start for span in self.spans]
        return tuple([(span.end - span.start, starts.index(span.start)) for span in self.spans])

    def groups(self) -> list[list[Span]]:
        """The spans, with those together that overlap or start at one place."""
        groups: list[list[Span]] = []
        end = start = 0
        for span in sorted(self.spans, key=lambda span: span.start):
            if span.start < end or span.start == start:
                groups[-1].append(span)
            else:
                groups.append([span])
            start, end = span.start, max(end, span.end)
        return groups
