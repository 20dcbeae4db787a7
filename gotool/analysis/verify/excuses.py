"""Failures that a package's documentation may well allow. They are undecided, since `verify` cannot read that."""

from __future__ import annotations

import re

from gotool.abi.layout import Kind
from gotool.analysis.verify.harness import Outcome
from gotool.analysis.verify.inputs.shapes import Fields, Memory
from gotool.types import model
from gotool.types.identity import identical

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gotool.analysis.verify.inputs.shapes import Shape
    from gotool.analysis.verify.inputs.sweep import Input

SCRATCH = "it only writes past the count that it returns; if it may do so, say //gotool:ignore unconfirmed-result"
_BIT_WIDTH = re.compile(r"(?i)bit_?width|bits_?per")


def for_input(given: Input) -> str:
    """Why callers may never pass an input, if one of its integers makes no sense."""
    oddity = next(_oddities(given), "")
    return f"it only fails if {oddity}; a //gotool:require rules that out" if oddity else ""


def _oddities(given: Input) -> Iterator[str]:
    parameters = given.sweep.parameters
    for name, (type_name, values) in parameters.enumerations.items():
        if given.variables[name] not in values:
            yield f"{name} is none of the constants of {type_name}"
    for name in (name for name, each in parameters.variables.items() if each.is_integer and _BIT_WIDTH.search(name)):
        widest = max((width for each in parameters.memories.values() for width in each.element.widths), default=8)
        if not 0 <= given.variables[name] <= 8 * widest:
            yield f"{name} is not between 0 and {8 * widest}"


def for_answer(given: Input, ours: Outcome, expected: Outcome) -> str:
    """`SCRATCH` if all that is wrong lies in output slices, after the part that the function says it has filled.

    The expected answer must have left that part alone, or the result is no count at all. It may be a carry.
    """
    harness = ours.harness
    counts = (
        len(value) if isinstance(value, bytes | list) else value
        for layout, value in zip(harness.result_layouts, ours.results, strict=True)
        if layout.kind is Kind.SLICE or identical(layout.type, model.INT)
    )
    parts = zip(harness.parameters.shapes, given.arguments(harness.big_endian), ours.arguments, strict=True)
    tidied = [_without_scratch(*each, counts) for each in parts]
    is_tidy = tidied != ours.arguments and not Outcome(harness, ours.results, tidied).difference(expected)
    return SCRATCH if is_tidy else ""


def _without_scratch(shape: Shape, before: Any, after: Any, counts: Iterator[Any]) -> Any:
    """An argument after a call, with the end of each slice that was written to as it was before.

    Each such slice takes the next count, since a generated driver makes two calls with an output each.
    """
    if isinstance(shape, Fields) and isinstance(after, dict):
        fields = shape.fields.items()
        return after | {name: _without_scratch(inner, before[name], after[name], counts) for name, inner in fields}
    if not (isinstance(shape, Memory) and shape.length and isinstance(after, bytearray)) or after == before:
        return after
    count = next(counts, None)
    filled = count * shape.layout.size if isinstance(count, int) and count >= 0 else len(after)
    return after[:filled] + before[filled:]
