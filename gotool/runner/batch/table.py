"""The table of a batch, and what is left in it afterwards. Each row holds one call:

    the stack's arguments and results | integer registers | floating-point registers | extents | buffers

All rows start as copies of one, which is made from a template of ordinary arguments. Then columns replace parts.
"""

from __future__ import annotations

import numpy

from gotool.abi.layout import Kind
from gotool.emu.memory import PAGE, round_up
from gotool.runner.faults import ArgumentError
from gotool.runner.guards.guest import LARGE_SLOTS, SLOT_OVERHEAD, SMALL_SLOTS, count_registers
from gotool.runner.guards.heap import group_buffers
from gotool.runner.guards.plans import Extent, Plan, Reference
from gotool.runner.values.base import NUMBER_KINDS
from gotool.runner.values.lists import Items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from gotool.abi.convention import Parameter
    from gotool.abi.layout import Part
    from gotool.runner.arguments import CallLayout
    from gotool.runner.guards.buffers import Buffer
    from gotool.runner.guards.plans import Place
    from gotool.runner.values.codecs import Codecs

    Array = numpy.ndarray[Any, Any]

#: In what a batch gives back, a pointer into a buffer is this plus its offset among the row's buffers.
POINTER_BASE = 1 << 40

_REGISTER_BYTES = 16 * 8


class Row:
    """Where each part of a call is in a row."""

    def __init__(self, layout: CallLayout, codecs: Codecs, scalars: list[Any], buffers: Sequence[Buffer]) -> None:
        """`scalars` and `buffers` are the flattened template."""
        self.convention = convention = layout.places
        self.is_guarded = True  #: whether each call gets copies of its buffers, at guard pages
        self.abi, self.order = codecs.abi, codecs.order
        counts = zip(count_registers(convention.arguments), count_registers(convention.results), strict=True)
        integers, floats = (max(pair) for pair in counts)
        self.integers_at = convention.spill_offset
        self.floats_at = self.integers_at + 8 * integers
        self.extents_at = self.floats_at + 8 * floats
        self.buffers = _parents_first(buffers, scalars)
        self.buffers_at = round_up(self.extents_at + 16 * len(buffers), 8)
        self.offsets: dict[Buffer, int] = {}
        self.size = self._lay_out_buffers()
        self.parents = {buffer: _parent(buffer, buffers) for buffer in buffers}
        self._places = _scalar_places(layout)
        self._layout, self._scalars = layout, scalars

    def _lay_out_buffers(self) -> int:
        end, groups = self.buffers_at, group_buffers(self.buffers)
        for members, offsets, size in groups:
            _, most_aligned_at = max(zip((each.alignment for each in members), offsets, strict=True))
            end += -(end + most_aligned_at) % 8
            self.offsets |= {buffer: end + offset for buffer, offset in zip(members, offsets, strict=True)}
            end = round_up(end + size, 8)
        sizes = [size + SLOT_OVERHEAD for _, _, size in groups]
        large = [size for size in sizes if size > SMALL_SLOTS[0]]
        if len(sizes) > SMALL_SLOTS[1] or len(large) > LARGE_SLOTS[1] or max(sizes, default=0) > LARGE_SLOTS[0]:
            raise ArgumentError("the buffers are too many or too large for a batch")
        return max(end, 8)

    def place_of(self, buffer: Buffer) -> Place:
        """Where the pointer to a buffer is: among the arguments, or at an offset in its parent."""
        scalars, index = buffer.pointer
        if not (parent := self.parents[buffer]):
            return self._places[index]
        element = next(n for n, row in enumerate(parent.rows) if row is scalars)
        return element * parent.codec.size + parent.codec.parts[index][0]

    def word_of(self, buffer: Buffer, later: int = 0) -> int:
        """The offset in a row of the pointer to a buffer, or of a later word of its slice."""
        if parent := self.parents[buffer]:
            return self.offsets[parent] + int(self.place_of(buffer)) + 8 * later
        return self.offset_of(self._places[buffer.pointer[1] + later])

    def offset_of(self, place: Place) -> int:
        if isinstance(place, int):
            return place
        if place in self.abi.float_arguments:
            return self.floats_at + 8 * self.abi.float_arguments.index(place)
        return self.integers_at + 8 * self.abi.integer_arguments.index(place)

    def template(self, junk: int) -> bytearray:
        """The bytes that every row starts with. The pointers are not yet in them."""
        image = bytearray(self.size)

        def write(register: str, value: int) -> None:
            at = self.offset_of(register)
            image[at : at + 8] = value.to_bytes(8, "big" if self.order == ">" else "little")

        self._layout.arguments.store(self._scalars, write, memoryview(image), 0, junk)
        for buffer, offset in self.offsets.items():
            image[offset : offset + buffer.size] = buffer.contents()
        return image

    def plan(self, gaps: Mapping[str, int]) -> Plan:
        references: dict[Buffer, Reference] = {}
        for buffer in self.buffers if self.is_guarded else ():
            parent = self.parents[buffer]
            reference = Reference(buffer.name, self.place_of(buffer), references[parent] if parent else None)
            reference.stride = parent.size if parent else 0
            reference.extent, reference.is_read_only = Extent.GIVEN, not buffer.writable
            reference.alignment, reference.gap = buffer.alignment, gaps.get(buffer.name, 0) % PAGE
            references[buffer] = reference
        return Plan(self.convention, list(references.values()))


def _parent(buffer: Buffer, buffers: Sequence[Buffer]) -> Items | None:
    lists = (each for each in buffers if isinstance(each, Items) and each.codec.type_layout.has_pointers)
    return next((each for each in lists if any(row is buffer.pointer[0] for row in each.rows)), None)


def _parents_first(buffers: Sequence[Buffer], scalars: list[Any]) -> list[Buffer]:
    """Order buffers so that each comes before those that it points to. Flattening lists them the other way round."""
    of_arguments = [each for each in buffers if each.pointer[0] is scalars]
    nested = [each for each in reversed(buffers) if each.pointer[0] is not scalars]
    return of_arguments + nested


def _scalar_places(layout: CallLayout) -> list[Place]:
    """The place of each of the flattened arguments' scalars."""
    pairs = zip(layout.arguments.parameters, layout.arguments.codecs, strict=True)
    places: list[Place] = []
    for each, codec in pairs:
        places += each.registers if each.registers else (each.offset + at for at, _ in codec.parts)
    return places


class Table:
    """Rows in guest memory."""

    def __init__(self, row: Row, memory: memoryview, address: int, count: int) -> None:
        self.row = row
        self._bytes = numpy.frombuffer(memory, numpy.uint8, count * row.size).reshape(count, row.size)
        self._words = self._bytes.view(f"{row.order}u8")
        self._starts = address + row.size * numpy.arange(count, dtype=numpy.uint64)

    def fill(self, columns: Mapping[str, Any], lengths: Mapping[str, Any], spare: int, junk: int) -> None:
        """Write every row: first the template, and then the columns over it.

        `junk` is for the bits that a narrow integer leaves spare in its register.
        """
        row = self.row
        self._bytes[:] = numpy.frombuffer(row.template(junk), numpy.uint8)
        buffers = {buffer.name: buffer for buffer in row.buffers}
        for name, column in columns.items():
            if name in buffers:
                self._set_bytes(name, row.offsets[buffers[name]], buffers[name].size, column, may_be_short=True)
            else:
                self._set_argument(name, numpy.asarray(column), junk)
        if unknown := sorted(set(lengths).difference(buffers)):
            raise ArgumentError(f"it has no buffer {unknown[0]}")
        for index, buffer in enumerate(row.buffers):
            self._point_to(buffer, row.extents_at // 8 + 2 * index, lengths.get(buffer.name), spare)

    def _set_bytes(self, name: str, offset: int, size: int, column: Any, may_be_short: bool = False) -> None:
        column = numpy.asarray(column)
        width = column.shape[1] if column.ndim == 2 and column.dtype == numpy.uint8 else -1
        if not (width == size or (may_be_short and 0 <= width < size)):
            raise ArgumentError(f"the column for {name} must be a uint8 matrix with rows of {size} bytes")
        self._bytes[:, offset : offset + width] = column

    def _set_argument(self, name: str, column: Array, junk: int) -> None:
        parameter, part = self._find(name)
        if column.ndim == 1 and part.kind in NUMBER_KINDS:
            column = numpy.ascontiguousarray(column.astype(self._dtype(part))).view(numpy.uint8).reshape(-1, part.size)
        if not parameter.registers:
            self._set_bytes(name, part.offset, part.size, column)
            return
        if column.dtype != numpy.uint8 or column.shape[1:] != (part.size,):
            raise ArgumentError(f"the column for {name} must be a uint8 matrix with rows of {part.size} bytes")
        for scalar, register in parameter.places():
            if register and part.offset <= scalar.offset < part.end:
                data = numpy.ascontiguousarray(column[:, scalar.offset - part.offset : scalar.end - part.offset])
                self._words[:, self.row.offset_of(register) // 8] = self._widened(data, scalar, junk)

    def _find(self, name: str) -> tuple[Parameter, Part]:
        """An argument, or a piece of one, by its expression."""
        spelled = name.replace("[", "_").replace("]", "").replace(".", "_")
        for parameter in self.row.convention.arguments:
            if part := next((each for each in parameter.named(spelled) if each.expression == name), None):
                return parameter, part
        raise ArgumentError(f"it has no argument or buffer {name}")

    def _dtype(self, part: Part) -> str:
        return f"{self.row.order}{NUMBER_KINDS.get(part.kind, 'u').replace('b', 'u')}{part.size}"

    def _widened(self, data: Array, scalar: Part, junk: int) -> Array:
        """A scalar's bytes as the bits of a register."""
        if scalar.kind is Kind.FLOAT and scalar.size == 4 and self.row.abi.widens_float32:
            with numpy.errstate(invalid="ignore"):
                return data.view(self._dtype(scalar))[:, 0].astype(numpy.float64).view(numpy.uint64)
        if scalar.kind is Kind.INT and not junk:
            return data.view(self._dtype(scalar))[:, 0].astype(numpy.int64).view(numpy.uint64)
        spare = 0 if scalar.kind is Kind.FLOAT else (junk << 8 * scalar.size) % (1 << 64)
        return data.view(f"{self.row.order}u{scalar.size}")[:, 0].astype(numpy.uint64) | numpy.uint64(spare)

    def _point_to(self, buffer: Buffer, extent: int, lengths: Any, spare: int) -> None:
        """Give each row the pointer to its own copy of a buffer, its extent, and its length if that varies."""
        row, words = self.row, self._words
        start = self._starts + numpy.uint64(row.offsets[buffer])
        sizes = numpy.asarray(buffer.size if lengths is None else lengths)
        if lengths is not None:
            if sizes.min() < 0 or sizes.max() > buffer.size or buffer in row.parents.values():
                raise ArgumentError(f"{buffer.name} cannot have these lengths")
            for later in range(1, 1 + buffer.counts):
                words[:, row.word_of(buffer, later) // 8] = sizes // (buffer.unit or 1) + (spare if later == 2 else 0)
        words[:, row.word_of(buffer) // 8] = start + numpy.uint64(buffer.lead)
        words[:, extent], words[:, extent + 1] = start, start + sizes.astype(numpy.uint64)

    def buffers(self) -> dict[str, Array]:
        """A copy of each buffer's columns."""
        row = self.row
        for buffer in row.buffers:
            if row.parents[buffer]:
                self._make_relative(row.word_of(buffer))
        return {each.name: self._bytes[:, at : at + each.size].copy() for each, at in row.offsets.items()}

    def results(self) -> dict[str, Array]:
        """The bytes of each result, as they would lie in memory, with zeros for padding."""
        return {each.name: self._result(each) for each in self.row.convention.results}

    def _result(self, result: Parameter) -> Array:
        data = numpy.zeros((len(self._bytes), result.size), numpy.uint8)
        if not result.registers and not result.layout.contents & {Kind.STRUCT, Kind.POINTER}:
            data[:] = self._bytes[:, result.offset : result.end]
            return data
        for scalar, register in result.places():
            at = self.row.offset_of(register or scalar.offset)
            if scalar.is_pointer:
                self._make_relative(at)
            columns = slice(scalar.offset - result.offset, scalar.end - result.offset)
            if register:
                data[:, columns] = self._narrowed(self._words[:, at // 8], scalar)
            else:
                data[:, columns] = self._bytes[:, at : at + scalar.size]
        return data

    def _narrowed(self, bits: Array, scalar: Part) -> Array:
        """The bits of a register as a scalar's bytes."""
        if scalar.kind is Kind.FLOAT and scalar.size == 4 and self.row.abi.widens_float32:
            with numpy.errstate(invalid="ignore", over="ignore"):
                narrow = bits.astype(numpy.uint64).view(numpy.float64).astype(self._dtype(scalar))
        else:
            narrow = bits.astype(f"{self.row.order}u{scalar.size}")
        return narrow.view(numpy.uint8).reshape(-1, scalar.size)

    def _make_relative(self, offset: int) -> None:
        """Make the pointers in a column the same wherever their rows lie."""
        column = self._words[:, offset // 8]
        relative = column - self._starts - numpy.uint64(self.row.buffers_at)
        inside = relative <= self.row.size - self.row.buffers_at
        column[inside] = relative[inside] + numpy.uint64(POINTER_BASE)
