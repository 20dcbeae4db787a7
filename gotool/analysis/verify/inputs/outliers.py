"""Long inputs whose elements are all alike but for one, for a function that searches, compares or validates.

Other contents end such a function early. These show an index that is cut short, a scan that stops too soon, and a lane
that a wide loop leaves out.
"""

from __future__ import annotations

from struct import pack

from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs.contents import PERIOD, format_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from gotool.abi.layout import Layout
    from gotool.analysis.verify.inputs.parameters import Parameters

_LONG, _LONGEST = 1025, 65603  # past what one byte can count, and two
_LANE = 16  # bytes
#: The usual element and the outlier. A digit is valid in every kind of text, and a byte of ones in none.
_INTEGERS, _FLOATS = ((ord("0"), -1), (ord("0"), 1), (0, 1)), ((1.0, 2.0), (1.0, -2.0), (0.0, 1.0))
_NUMBERS = (Kind.INT, Kind.UINT, Kind.FLOAT)


class Outliers:
    """The contents of one function's inputs. `needle` is the scalar that it may search for, if any value will do."""

    def __init__(self, parameters: Parameters, needle: str | None) -> None:
        named = ((name, parameters.memories.get(name)) for name in parameters.names)
        self._buffers = {
            name: each for name, each in named if each and each.length and each.element.layout.kind in _NUMBERS
        }
        self._sizes = {each.element.size for each in self._buffers.values()}
        self._needle = parameters.variables[needle] if needle else None

    def places(self, dense: int) -> Iterator[tuple[int, int, int]]:
        """Each input's length, its outlier's index and its choice of values. `dense` is as in a sweep."""
        if self._buffers:
            yield _LONGEST, -1, 0
            yield from ((_LONG, index, choice) for index in (-1, 0) for choice in range(len(_INTEGERS)))
        if dense > PERIOD and 1 in self._sizes:
            yield from ((dense - 1, index, 0) for index in range(_LANE // 2, dense // 2, _LANE))

    def contents(
        self, variables: Mapping[str, Any], index: int, choice: int, *, in_each: bool = False
    ) -> dict[str, bytes]:
        """Those of each buffer. Only the last has the outlier, unless it is to be `in_each`."""
        filled: dict[str, bytes] = {}
        for name, shape in self._buffers.items():
            layout = shape.element.layout
            usual, odd = (_FLOATS if layout.kind is Kind.FLOAT else _INTEGERS)[choice]
            data = _bytes(usual, layout) * (shape.size(variables) // layout.size)
            if data and (in_each or len(filled) == len(self._buffers) - 1):
                start = index * layout.size % len(data)
                data = data[:start] + _bytes(odd, layout) + data[start + layout.size :]
            filled[name] = data
        return filled

    def sought(self, choice: int) -> dict[str, int]:
        """The outlier's value for the needle, if that is as wide as an element. The first choice is all ones."""
        needle, value = self._needle, _INTEGERS[choice][1]
        if not (needle and needle.size in self._sizes):
            return {}
        return {needle.name: value if needle.low else value & needle.high}


def _bytes(value: float, layout: Layout) -> bytes:
    if layout.kind is Kind.FLOAT:
        return pack(f"<{format_of(layout)}", value)
    return int(value).to_bytes(layout.size, "little", signed=True)
