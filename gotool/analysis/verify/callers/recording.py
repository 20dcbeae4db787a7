"""Turns a call that Go code makes into assembly into an input, which can then be repeated under every guard."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs.contents import values_in
from gotool.analysis.verify.inputs.shapes import Extent, Fields, Items, Memory, Scalar
from gotool.analysis.verify.inputs.sweep import Input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from gotool.abi.layout import Layout
    from gotool.analysis.verify.inputs.shapes import Shape, Variable
    from gotool.analysis.verify.inputs.sweep import Sweep
    from gotool.runner.package import Package

RECORDED = "recorded"  #: The pattern of such an input.

_WORD = 8
_MOST_BYTES = 1 << 17  # of one buffer


class NotRecordable(Exception):
    """The arguments are not of a form that an input can have, as slices of several lengths in one slice are not."""


class Recorder:
    """Reads the arguments of one call, while the CPU is stopped at its start."""

    def __init__(self, package: Package) -> None:
        self.addresses: dict[str, range] = {}  #: Those of each buffer.
        self.room: dict[str, range] = {}  #: The object or slice that holds each buffer, as offsets from its start.
        self.lead: dict[str, int] = {}  #: The bytes of the whole object that lie before each buffer.
        self._package = package
        self._process = package.process
        self._byte_order = package.process.backend.byte_order
        self._unsized: dict[str, int] = {}  # The place among the parameters of each pointer that may be one to many.
        self._variables: dict[str, Any] = {}
        self._contents: dict[str, bytes] = {}

    def record(self, sweep: Sweep, arguments: Sequence[bytes]) -> Input:
        """The input for a call, given the bytes of each of its arguments. Raises `NotRecordable`."""
        parameters = sweep.parameters
        self._unsized = {name: index for index, name in enumerate(parameters.names) if name in parameters.unsized}
        for name, shape, layout, data in zip(
            parameters.names, parameters.shapes, parameters.layouts, arguments, strict=True
        ):
            self._read(shape, layout, data, name)
        variables = dict.fromkeys(parameters.variables, 0) | self._variables
        given = Input(sweep, max((variables[name] for name in sweep.solver.common), default=0), variables, RECORDED, 0)
        given.contents = self._contents
        return given

    def _read(self, shape: Shape, layout: Layout, data: bytes, name: str) -> None:
        if isinstance(shape, Scalar):
            self._set(shape.variable, self._number(data, layout))
        elif isinstance(shape, Memory):
            self._read_memory(shape, data, name)
        elif isinstance(shape, Fields | Items) and layout.element and layout.kind is not Kind.ARRAY:
            self._read_pointee(shape, layout, layout.element, data, name)
        elif isinstance(shape, Fields):
            for field, offset, inner in layout.fields:
                if field in shape.fields:
                    self._read(shape.fields[field], inner, data[offset : offset + inner.size], f"{name}.{field}")
        elif isinstance(shape, Items) and layout.element:
            self._read_items(shape, layout.element, data, name)
        elif any(data):
            raise NotRecordable

    def _read_pointee(self, shape: Fields | Items, layout: Layout, element: Layout, data: bytes, name: str) -> None:
        if layout.kind is Kind.SLICE and isinstance(shape, Items) and not isinstance(shape.length, int):
            count = self._set(shape.length, self._word(data, 1))
            self._read_items(shape, element, self._load(self._word(data, 0), count * element.size), name)
        elif element.kind in (Kind.STRUCT, Kind.ARRAY) and (isinstance(shape, Fields) or element.kind is Kind.ARRAY):
            self._read(shape, element, self._load(self._word(data, 0), element.size), name)
        else:
            raise NotRecordable

    def _read_items(self, shape: Items, element: Layout, data: bytes, name: str) -> None:
        for index, start in enumerate(range(0, len(data), element.size)):
            self._read(shape.item, element, data[start : start + element.size], f"{name}[{index}]")

    def _read_memory(self, shape: Memory, data: bytes, name: str) -> None:
        if shape.is_buffer:
            address, size = self._word(data, 0), shape.layout.size
            if holder := self._package.extent(address, self._unsized.get(name)):
                self.room[name] = range(holder.start - address, holder.stop - address)
                self.lead[name] = address - (self._package.extent(address) or holder).start
            if shape.length and shape.length.kind is Extent.SLICE:
                count = self._set(shape.length, self._word(data, 1))
                size *= self._set(shape.capacity, self._word(data, 2)) if shape.capacity else count
            elif shape.length:
                size *= self._set(shape.length, min(self.room.get(name, range(0)).stop, _MOST_BYTES) // (size or 1))
            data, self.addresses[name] = self._load(address, size), range(address, address + size)
        data = self._contents[name] = bytes(shape.element.swapped(data)) if self._byte_order == "big" else data
        for place, variable in shape.fields:
            for value in values_in(data[place.offset : place.offset + place.layout.size], place.layout):
                self._set(variable, value)

    def _number(self, data: bytes, layout: Layout) -> Any:
        if self._byte_order == "big":
            half = len(data) // 2 if layout.kind is Kind.COMPLEX else 0
            data = data[:half][::-1] + data[half:][::-1]
        return values_in(data, layout)[0]

    def _word(self, data: bytes, index: int) -> int:
        return int.from_bytes(data[index * _WORD : (index + 1) * _WORD], self._byte_order)

    def _load(self, address: int, size: int) -> bytes:
        data = (self._process.read_memory(address, size) if size <= _MOST_BYTES else None) if size else b""
        if data is None:
            raise NotRecordable
        return data

    def _set(self, variable: Variable, value: Any) -> Any:
        if repr(self._variables.setdefault(variable.name, value)) != repr(value):
            raise NotRecordable
        return value
