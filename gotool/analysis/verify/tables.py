"""Inputs as the columns of a batch, and what a function leaves in them."""

from __future__ import annotations

import numpy as np

from gotool.analysis.verify.inputs.batches import swapped_rows
from gotool.analysis.verify.inputs.contents import Element, format_of
from gotool.analysis.verify.inputs.shapes import Memory
from gotool.runner.conditions import USUAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from numpy.typing import NDArray

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.batches import Batch
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.conditions import Conditions

    Array = NDArray[Any]
    Mask = NDArray[np.bool_]

_MOST_FAULTS = 100  # beyond half of the rows, after which a batch is given up


class Table:
    """Inputs as columns, in little-endian byte order. A buffer's rows are padded to that of the template."""

    def __init__(self, template: Input, count: int, columns: Mapping[str, Array], sizes: Mapping[str, Array]) -> None:
        self.template = template
        self.count = count
        self._columns = columns
        self._sizes = sizes  # The bytes of each row, for the buffers that vary in length.
        self._usual: dict[Harness, Outputs] = {}

    @classmethod
    def of_batch(cls, batch: Batch) -> Table:
        names = batch.template.sweep.parameters.names
        scalars = {name: values for name, values in batch.scalars.items() if name in names}
        return cls(batch.template, len(batch), batch.buffers | scalars, {})

    @classmethod
    def of_inputs(cls, inputs: Sequence[Input]) -> Table:
        """The inputs must be those of a tabular harness."""
        parameters, columns, sizes = inputs[0].sweep.parameters, {}, {}
        for index, (name, shape) in enumerate(zip(parameters.names, parameters.shapes, strict=True)):
            values = [given.arguments(False)[index] for given in inputs]
            if isinstance(shape, Memory):
                width = max(map(len, values))
                data = b"".join([value.ljust(width, b"\0") for value in values])
                columns[name] = np.frombuffer(data, np.uint8).reshape(len(values), width)
                if shape.length:
                    sizes[name] = np.array([len(value) for value in values])
            else:
                layout = parameters.layouts[index]
                columns[name] = np.array(values, f"<{format_of(layout)}" if layout.is_scalar else f"<c{layout.size}")
        longest = {each.name: max(given.variables[each.name] for given in inputs) for each in inputs[0].sweep.lengths}
        return cls(inputs[0].with_variables(longest), len(inputs), columns, sizes)

    def only(self, rows: Mask) -> Table:
        """The table of some rows, with what is known of their outputs."""
        if rows.all():
            return self
        columns, sizes = (
            {name: values[rows] for name, values in each.items()} for each in (self._columns, self._sizes)
        )
        table = Table(self.template, int(rows.sum()), columns, sizes)
        table._usual = {harness: outputs.only(rows) for harness, outputs in self._usual.items()}
        return table

    def usual(self, harness: Harness) -> Outputs:
        """What a function leaves in the usual conditions. It is kept, since each target's oracle asks for it."""
        if harness not in self._usual:
            self._usual[harness] = self.run(harness, USUAL)
        return self._usual[harness]

    def run(self, harness: Harness, conditions: Conditions) -> Outputs:
        elements = {name: shape.element for name, (shape, _) in self.template.memories.items()}
        own = dict(zip(self.template.sweep.parameters.names, harness.parameters.names, strict=True))
        order = swapped_rows if harness.big_endian else _unchanged
        columns = {
            own[name]: order(rows, elements[name]) if name in elements else rows for name, rows in self._columns.items()
        }
        sizes = {own[name]: values for name, values in self._sizes.items()}
        result = harness.call_batch(self.template, columns, sizes, conditions, self.count // 2 + _MOST_FAULTS)
        none = np.zeros(self.count, bool)
        if not result:
            return Outputs(np.zeros((self.count, 1), np.uint8), ~none, none, none)
        results = list(zip(harness.result_names, harness.result_layouts, strict=True))
        erred = np.asarray(result.results[results.pop()[0]].any(axis=1)) if harness.gives_error else none
        parts = [order(result.results[name], Element(layout)) for name, layout in results]
        parts += [order(result.buffers[own[name]], elements[name]) for name in self.template.sizes]
        data = np.concatenate(parts, axis=1) if parts else np.zeros((self.count, 0), np.uint8)
        data[erred] = 0  # Nothing else of such a call is compared.
        return Outputs(data, result.faulted, result.panicked, erred)


class Outputs:
    """What the calls of a table's rows have left."""

    def __init__(self, data: Array, faulted: Mask, panicked: Mask, erred: Mask) -> None:
        self.data = data  #: The bytes of the results and of the buffers, a row for each input.
        self.faulted = faulted
        self.panicked = panicked
        self.erred = erred  #: Whether its last result is an error that is not nil.

    @property
    def refused(self) -> Mask:
        return self.panicked | self.erred

    def only(self, rows: Mask) -> Outputs:
        return Outputs(self.data[rows], self.faulted[rows], self.panicked[rows], self.erred[rows])

    def equals(self, other: Outputs) -> Mask:
        """Which rows have returned in both, and have left the same bytes."""
        returned: Mask = ~self.faulted & ~other.faulted & (self.erred == other.erred)
        if not returned.any() or (same := self.data == other.data).all():  # which is much quicker than for each row
            return returned
        rows: Mask = same.all(axis=1)
        return returned & rows


def _unchanged(rows: Array, _element: Element) -> Array:
    return rows
