"""Where a part of an argument or a result is, while a call runs."""

from __future__ import annotations

from gotool.abi.layout import Kind, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.abi.convention import Parameter
    from gotool.abi.layout import Step
    from gotool.runner.package import Function

    Cell = int | str  # The address of a byte, or one of a register's units.

_REFERENCES = (Kind.POINTER, Kind.SLICE, Kind.STRING)
_EVERY = ("", "i")  # The indexes of a path that stand for all elements.


class Places:
    """The places of one call's values. It must be made at the call's first instruction."""

    def __init__(self, function: Function) -> None:
        process = self._process = function.process
        convention = function.convention.places
        self._frame = process.stack_pointer + process.abi.frame_header
        self._arguments = {each.name: each for each in convention.arguments}
        self._results = {each.name: each for each in convention.results}
        self._buffers = {each.name: range(each.address, each.address + each.size) for each in process.buffers}

    def arguments(self) -> list[Cell]:
        """The cells that hold the arguments themselves."""
        return [cell for each in self._arguments.values() for cell in self._cells_in_frame(each, each)]

    def cells(self, steps: Sequence[Step]) -> list[Cell]:
        """The cells of a path such as `d.key` or `dst[3]`: a buffer's contents, or else the value's own bytes."""
        root = self._results.get(str(steps[0])) or self._arguments[str(steps[0])]
        cells: list[Cell] = []
        for part, name, in_frame in self._follow(root, root.name, steps[1:], in_frame=True):
            if part.kind in _REFERENCES and name in self._buffers:
                cells += self._buffers[name]
            else:
                cells += self._cells_in_frame(root, part) if in_frame else range(part.offset, part.end)
        return cells

    def contents(self, steps: Sequence[Step]) -> list[Cell]:
        """All numbers in and behind a part of an argument. Its pointers and lengths are not among them."""
        root = self._arguments[str(steps[0])]
        found = self._follow(root, root.name, steps[1:], in_frame=True)
        return [cell for part, name, in_frame in found for cell in self._numbers(root, part, name, in_frame=in_frame)]

    def _numbers(self, root: Parameter, part: Part, name: str, *, in_frame: bool) -> Iterator[Cell]:
        element = part.layout.element
        if not part.layout.has_pointers:
            yield from self._cells_in_frame(root, part) if in_frame else range(part.offset, part.end)
        elif part.kind in _REFERENCES and not (element and element.has_pointers):
            yield from self._buffers.get(name, ())
        elif part.kind is not Kind.INTERFACE:
            whole = self._pointee(part, name) or part
            steps = [step for step, _, _ in whole.layout.fields] if whole.kind is Kind.STRUCT else _EVERY[:1]
            for piece, inner, is_here in (each for step in steps for each in self._step(part, name, step, in_frame)):
                yield from self._numbers(root, piece, inner, in_frame=is_here)

    def _follow(
        self, part: Part, name: str, steps: Sequence[Step], *, in_frame: bool
    ) -> Iterator[tuple[Part, str, bool]]:
        """The parts that some steps lead to, each with its name and whether it is in the frame or at an address.

        The way ends early at a pointer to what is no buffer of the call, as in a result.
        """
        if not steps or (part.kind in _REFERENCES and name not in self._buffers):
            yield part, name, in_frame
            return
        for piece, inner, is_here in self._step(part, name, steps[0], in_frame):
            yield from self._follow(piece, inner, steps[1:], in_frame=is_here)

    def _step(self, part: Part, name: str, step: Step, in_frame: bool) -> Iterator[tuple[Part, str, bool]]:
        if whole := self._pointee(part, name):
            part, in_frame = whole, False
        if part.kind is Kind.STRUCT:
            yield from ((each, f"{name}.{step}", in_frame) for each in part.pieces() if each.step == step)
        elif (element := part.layout.element) and element.size:
            is_array = part.kind is Kind.ARRAY
            stretch = range(part.offset, part.end) if is_array else self._buffers.get(name, range(0))
            starts = stretch[:: element.size]
            for index in range(len(starts)) if step in _EVERY else range(int(step), min(int(step) + 1, len(starts))):
                yield Part(element, starts[index], index), f"{name}[{index}]", in_frame and is_array
        elif name in self._buffers:  # An unsafe.Pointer, whose bytes have no layout of their own.
            yield part, name, in_frame

    def _pointee(self, part: Part, name: str) -> Part | None:
        """The one struct or array that a pointer points to, whose fields and elements Go selects through it."""
        element, buffer = part.layout.element, self._buffers.get(name)
        if part.kind is Kind.POINTER and element and buffer and len(buffer) == element.size:
            return Part(element, buffer.start, name) if element.kind in (Kind.STRUCT, Kind.ARRAY) else None
        return None

    def _cells_in_frame(self, root: Parameter, part: Part) -> Sequence[Cell]:
        if not root.registers:
            return range(self._frame + part.offset, self._frame + part.end)
        registers = (register for scalar, register in root.places() if part.offset <= scalar.offset < part.end)
        return [unit for register in registers if register for unit in self._process.units_of(register)]
