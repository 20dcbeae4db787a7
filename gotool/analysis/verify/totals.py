"""Long inputs on which a count or a sum grows as fast as it can.

Vector code adds up in narrow lanes, and must empty those before they overflow. Random contents fill them too slowly to
show that it does not: a count of newlines needs nothing but newlines, and a Hamming distance needs ones beside zeros.
"""

from __future__ import annotations

from itertools import product
from operator import sub
from struct import pack

from gotool.abi.layout import Kind
from gotool.analysis.verify.harness import Outcome
from gotool.analysis.verify.inputs.contents import format_of, values_in
from gotool.analysis.verify.inputs.shapes import Memory
from gotool.analysis.verify.inputs.sweep import LARGE, MOST_CONSTANTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.abi.layout import Layout
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.trial import Trial

    Totals = tuple[
        int, ...
    ]  # The results that are integers, and the counters. There are none if the call has not returned.

_STEP = 64  # elements, which are whole blocks for most loops
_LONGEST = 2 << 20  # bytes, with which a count overflows 32 lanes of 16 bits
_MOST_BLOCKS = 0.5  # for each element, in code that takes several at once
_EVERY_BYTE = 4096  # random ones
_MOST_COUNTERS = 256
_INTEGERS = (Kind.INT, Kind.UINT)


def try_totals(trial: Trial) -> None:
    """If a result is in proportion to the length, make it as high and as low as it can be."""
    has_integer = any(each.kind in _INTEGERS for each in trial.harness.result_layouts) or _counters(trial.harness)
    base = trial.plain_input() if has_integer and not trial.failures else None
    if base and base.sweep.solver.has_length:
        for given in _Search(trial, base).steepest():
            trial.attempt_lightly(given)
            given.forget()


def _counters(harness: Harness) -> dict[int, Memory]:
    """By their places, the parameters that point to a few integers, as to those of a histogram."""
    shapes = enumerate(harness.parameters.shapes)
    fixed = ((place, each) for place, each in shapes if isinstance(each, Memory) and each.is_buffer and not each.length)
    words = ((place, each) for place, each in fixed if each.element.layout.kind in _INTEGERS and each.element.size > 1)
    return {place: each for place, each in words if each.layout.size <= _MOST_COUNTERS * each.element.size}


class _Search:
    """Looks at short inputs, whose buffers each hold one number throughout."""

    def __init__(self, trial: Trial, base: Input) -> None:
        self._trial = trial
        self._base = base
        self._counters = _counters(trial.harness)
        slices = ((name, each.element.layout) for name, each in base.sweep.parameters.memories.items() if each.length)
        self._layouts = {name: layout for name, layout in slices if layout.is_scalar}

    def steepest(self) -> Iterator[Input]:
        """The long inputs. A hash is told from a sum by its results for zeros."""
        if not (self._layouts and self._growth((0, 0))):
            return
        found = self._distinct_totals()
        for numbers in dict.fromkeys(found[pick(found)] for pick in (max, min) if len(found) > 1):
            if any(self._growth(numbers)) and (given := self._long(numbers)):
                yield given

    def _distinct_totals(self) -> dict[Totals, Sequence[int]]:
        """Those of the extreme numbers. If these are all alike, it may be a count of one particular number."""
        sign = 1 << 8 * min(each.size for each in self._layouts.values()) - 1
        extremes = (0, -1, sign, sign - 1)
        pairs = product(extremes, extremes if len(self._layouts) > 1 else [0])
        found: dict[Totals, Sequence[int]] = {totals: each for each in pairs if (totals := self._totals(each, _STEP))}
        for number in self._particular_numbers(are_bytes=sign == 0x80) if len(found) == 1 else ():
            if (totals := self._totals((number, number), _STEP)) and totals not in found:
                return found | {totals: (number, number)}
        return found

    def _particular_numbers(self, *, are_bytes: bool) -> Sequence[int]:
        """Random bytes have every value, so they show at once whether the contents matter at all."""
        sweep = self._base.sweep
        if not are_bytes:
            scalars = [each for each in self._base.variables.values() if type(each) is int]
            return [*scalars, *sorted(sweep.constants, key=abs)[-MOST_CONSTANTS:]]
        is_alike = self._totals_of(sweep.resized(self._base, _EVERY_BYTE, {})) == self._totals((0, 0), _EVERY_BYTE)
        return () if is_alike else range(256)

    def _growth(self, numbers: Sequence[int]) -> Totals:
        """What some more elements add to each result, if that is the same at every length."""
        short, middle, long = (self._totals(numbers, _STEP * steps) for steps in (1, 2, 3))
        growth = tuple(map(sub, long, middle))
        return growth if growth == tuple(map(sub, middle, short)) else ()

    def _long(self, numbers: Sequence[int]) -> Input | None:
        """It goes by the latest call. A reference in Python, or a hint's function, would take too long on megabytes."""
        is_wide = self._trial.harness.cost < _MOST_BLOCKS * 3 * _STEP
        is_quick = self._trial.batch_oracle and not self._base.sweep.hints.conditions
        longest = _LONGEST // max(each.size for each in self._layouts.values()) if is_wide and is_quick else 0
        lengths = filter(None, (longest and longest + 4 * _STEP, LARGE[-1] & -_STEP))
        inputs = filter(None, (self._input(numbers, length) for length in lengths))
        return next(filter(self._trial.harness.can_afford, inputs), None)

    def _totals(self, numbers: Sequence[int], length: int) -> Totals:
        return self._totals_of(self._input(numbers, length))

    def _totals_of(self, given: Input | None) -> Totals:
        outcome = self._trial.harness.usual(given) if given else None
        if not isinstance(outcome, Outcome):
            return ()
        totals = [each for each in outcome.results if type(each) is int]
        for place, shape in self._counters.items():
            data = outcome.arguments[place]
            totals += values_in(shape.swapped(data) if outcome.harness.big_endian else data, shape.element.layout)
        return tuple(totals)

    def _input(self, numbers: Sequence[int], length: int) -> Input | None:
        """The buffers take two numbers in turn."""
        layouts = enumerate(self._layouts.items())
        fills = {name: _element(numbers[place % 2], layout) for place, (name, layout) in layouts}
        return self._base.sweep.resized(self._base.changed(fills=fills), length, {})


def _element(number: int, layout: Layout) -> bytes:
    if layout.kind is Kind.FLOAT:
        return pack(f"<{format_of(layout)}", number)
    return (number % (2 if layout.kind is Kind.BOOL else 1 << 8 * layout.size)).to_bytes(layout.size, "little")
