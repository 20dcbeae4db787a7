"""Tells a wrong float from rounding, on inputs whose floats use all of their digits.

No fixed tolerance can: a sum that nearly cancels has no right digit, and a rounded quotient may be off by one. So the
function is called again with its floats changed in their last digits. An output that then moves by as much as it
differs is as right as the input allows.
"""

from __future__ import annotations

import cmath
from functools import reduce
from itertools import chain, filterfalse
from operator import getitem
from random import Random
from struct import pack_into, unpack_from

from gotool.abi.layout import Kind
from gotool.analysis.verify.harness import Outcome
from gotool.analysis.verify.inputs.contents import BOUNDARIES
from gotool.runner.conditions import USUAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gotool.analysis.verify.differences import Difference
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input

#: For each size of float, its code for `struct` as an integer, and how many of its last bits may change.
_FLOATS = {4: ("<I", 7), 8: ("<Q", 14)}
_PAIRS = 3  # of calls. Those of a pair have opposite changes, so that one of them crosses a threshold that is near.
_MARGIN = 4
_LARGE = 2.0**24


def beyond_noise(harness: Harness, given: Input, first: Difference | None) -> Difference | None:
    """The first of a function's differences from another answer that its input's last digits do not explain."""
    if not (first and harness.has_floats) or given.pattern == BOUNDARIES:
        return first
    if not any(bits & 0xFF for *_, bits in _floats(given)):
        return first
    outcomes = [harness.call(_shaken(given, seed, sign), USUAL) for seed in range(_PAIRS) for sign in (1, -1)]
    nearby = [each.values() for each in outcomes if isinstance(each, Outcome)]
    least, differences = _typical_step(given), chain([first], first.later)
    in_range = filterfalse(_is_out_of_range, differences) if _has_large_floats(given) else differences
    return next((each for each in in_range if not _is_explained(each, nearby, least)), None)


def _has_large_floats(given: Input) -> bool:
    return any(bits & 0xFF and abs(_value(bits, size)) > _LARGE for _, _, size, bits in _floats(given))


def _is_out_of_range(difference: Difference) -> bool:
    """Whether a step on the way to either answer may have overflowed. The order and the width of those decide that."""
    answers = [each for each in (difference.ours, difference.theirs) if isinstance(each, float | complex)]
    return any(not (each and cmath.isfinite(each)) for each in answers)


def _value(bits: int, size: int) -> float:
    return float(unpack_from("<f" if size == 4 else "<d", bits.to_bytes(size, "little"))[0])


def _floats(given: Input) -> Iterator[tuple[str, int, int, int]]:
    """Each float in an input's buffers: the buffer's name, its offset, its size and its bits."""
    for name, (shape, data) in given.memories.items():
        for first, kind, size in shape.element.not_integers:
            for offset in range(first, len(data), shape.element.size) if kind is Kind.FLOAT else ():
                yield name, offset, size, unpack_from(_FLOATS[size][0], data, offset)[0]


def _shaken(given: Input, seed: int, sign: int) -> Input:
    """Floats whose last bits are zero stay, since they may be special values or counts."""
    random, contents = Random(seed), {name: bytearray(data) for name, (_, data) in given.memories.items()}
    for name, offset, size, bits in _floats(given):
        code, loose = _FLOATS[size]
        if bits & 0xFF:
            change = sign * random.randint(-1 << loose, 1 << loose)
            if (bits + change) >> 8 * size - 1 == bits >> 8 * size - 1:  # Past zero, the bits would be those of a NaN.
                pack_into(code, contents[name], offset, bits + change)
    return given.changed(contents={name: bytes(data) for name, data in contents.items()})


def _typical_step(given: Input) -> float:
    """What a few units in the last place of the input's floats come to, going by the median."""
    steps = []
    for _, _, size, bits in _floats(given):
        low, high = _value(bits & ~0xF, size), _value(bits & ~0xF | 7, size)
        steps += [abs(high - low)] if cmath.isfinite(high) else []
    return float(sorted(steps)[len(steps) // 2]) if steps else 0.0


def _is_explained(difference: Difference, nearby: list[dict[str, Any]], least: float) -> bool:
    """An output that is nothing but rounding need not move at all, so it is taken to move by `least`."""
    ours, theirs = difference.ours, difference.theirs
    try:
        others: list[Any] = [reduce(getitem, difference.steps, each) for each in nearby]
    except (LookupError, TypeError):
        return False
    if not all(isinstance(each, float | complex) and cmath.isfinite(each) for each in (ours, theirs)):
        return theirs in others
    moves = [least, *(abs(ours - each) for each in others if cmath.isfinite(each))]
    return bool(abs(ours - theirs) <= _MARGIN * max(moves))
