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

SCRATCH = "they only differ past the count that is returned; if that is scratch, say //gotool:ignore unconfirmed-result"
_WIDE_STORE = 8  # bytes, which encoding/base64 writes for six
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

    The expected answer must have left the rest alone but for a last wide store, or the result is no count at all.
    """
    return "" if _tidied(given, ours, wholly=True).difference(_tidied(given, expected, wholly=False)) else SCRATCH


def _tidied(given: Input, outcome: Outcome, *, wholly: bool) -> Outcome:
    """An outcome with the bytes past each count as they were before the call: all, or those of one wide store."""
    harness = outcome.harness
    fills_array = not any(each.length for each in harness.parameters.memories.values())  # A byte may count that.
    counts = (
        len(value) if isinstance(value, bytes | list) else value
        for layout, value in zip(harness.result_layouts, outcome.results, strict=True)
        if layout.kind is Kind.SLICE or identical(layout.type, model.INT) or (fills_array and layout.kind is Kind.UINT)
    )
    parts = zip(harness.parameters.shapes, given.arguments(harness.big_endian), outcome.arguments, strict=True)
    return Outcome(harness, outcome.results, [_without_scratch(*each, counts, wholly, fills_array) for each in parts])


def _without_scratch(shape: Shape, before: Any, after: Any, counts: Iterator[Any], wholly: bool, arrays: bool) -> Any:
    """Each slice that was written to takes the next count, since a driver makes two calls with an output each.

    With `arrays`, those take the place of slices.
    """
    if isinstance(shape, Fields) and isinstance(after, dict):
        parts = {name: (inner, before[name], after[name]) for name, inner in shape.fields.items()}
        return after | {name: _without_scratch(*each, counts, wholly, arrays) for name, each in parts.items()}
    if not (isinstance(shape, Memory) and isinstance(after, bytearray)) or after == before:
        return after
    if not (shape.length or (arrays and shape.layout.kind is Kind.ARRAY)):
        return after
    count = next(counts, None)
    size = shape.layout.size if shape.length else shape.element.size
    start = count * size if isinstance(count, int) and count >= 0 else len(after)
    stop = len(after) if wholly else start + min(_WIDE_STORE, start)  # Such a store is at least half output.
    return after[:start] + before[start:stop] + after[stop:]
