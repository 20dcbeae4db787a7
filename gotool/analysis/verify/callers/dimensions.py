"""Inputs for an entry whose lengths and integers depend on each other, as those of a matrix or an image do.

Probing finds one input that works, and bounds for each variable alone. For `len(a) == m*n`, that leaves only m = n = 1.
So this draws new dimensions, and then mends what the entry objects to: if the last thing that it compared was one of
the input's lengths, that becomes the number on the other side.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from contextlib import closing
from itertools import product, takewhile
from random import Random

from gotool.analysis.verify.callers.choices import reseeded
from gotool.analysis.verify.callers.entries import BLOCKS_A_BUFFER
from gotool.analysis.verify.harness import Outcome
from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.shapes import MAX_BYTES, Extent
from gotool.analysis.verify.tracing.comparisons import ComparisonWatch
from gotool.runner.faults import Fault, FaultKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Hashable, Iterator, Sequence

    from gotool.analysis.verify.callers.calls import CallLog
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input, Sweep

#: A dimension comes from one of these. Most are small, so that their products are too.
_RANGES = (*[range(1, 10)] * 3, *[range(4, 21)] * 3, *[range(16, 72)] * 3, range(64, 300))
_MULTIPLES = (1, 1, 1, 1, 1, 2, 4, 8, 16)  # All dimensions of an input are rounded up to one of these.
_COUNTS = range(1, 18)  # of the rows in a slice of slices
_DIVISORS = (2, 3, 4, 8, 16, 32, 64)
_SHARE_KEPT = 0.15  # of the variables, since some are no dimensions
_LONGEST = 1 << 16  # elements
_SHARE_OF_LIMIT = 8  # An input may take this part of the entry's limit, so that it keeps well within that.
_BLOCKS_A_COMPARISON = 300  # which take as long as Python does to note one
_MOST_INDEXES = 300
_MOST_REPAIRS = 12  # of one input
_PATIENCE = 12  # draws
_TIGHT_DRAWS = 24  # In these, a slice that has been made long enough by guessing is cut down to what is needed.
_STRIDE = re.compile(r"(?i).*(stride|pitch|step)\w*|ld[a-z]|inc[a-z]?")
_OUT_OF_RANGE = re.compile(r"out of range \[:*(-?\d+)(?:\] with \w+ |:)(\d+)")


class Dimensions:
    """The search for one entry. `sweep` has only the user's hints, and none of what probing has found."""

    def __init__(self, entry: Harness, twin: Harness, log: CallLog, sweep: Sweep, blocks: int) -> None:
        """It ends once it has taken the time of so many `blocks`."""
        self._entry, self._twin, self._log, self._sweep = entry, twin, log, sweep
        self._random = Random(sweep.seed)
        self._watch = ComparisonWatch(entry)
        variables = sweep.parameters.variables.items()
        self._counts = [name for name, each in variables if each.kind is Extent.ITEMS]
        self._lengths = [name for name, each in variables if each.kind is Extent.SLICE] + self._counts
        integers = (name for name, each in variables if each.is_integer and each.size >= 4)
        self._integers = [name for name in integers if name not in sweep.parameters.enumerations]
        self.variables = [*self._integers, *self._lengths]  #: Those that may be dimensions.
        self._blocks_left = blocks
        self._repaired: list[str] = []  # The variables of the present input that have been changed, in order.

    def inputs(self, bases: Sequence[Input], draws: int, novelty: Callable[[Input], Hashable]) -> list[Input]:
        """Valid inputs that reach assembly. What is no dimension comes from the `bases`.

        `novelty` says what is special about an input, if anything. The search ends when it only finds the same again.
        """
        found, seen, idle = list["Input"](), set["Hashable"](), 0
        with closing(self._search(bases, draws)) as results:
            for given in results:
                found += [given] if given else []
                if given and (special := novelty(given)) and special not in seen:
                    seen.add(special)
                    idle = 0
                elif (idle := idle + 1) >= _PATIENCE + 2 * len(seen):
                    break
        return found

    def example(self, base: Input) -> Input | None:
        """The first valid input that reaches assembly, if one is soon found."""
        with closing(self._search([base], 2 * _PATIENCE)) as results:
            return next(filter(None, results), None)

    def _search(self, bases: Sequence[Input], draws: int) -> Generator[Input | None, None, None]:
        """The result of each draw."""
        if bases and self._lengths and len(self.variables) > 1:
            with self._watch:
                for number in takewhile(lambda _: self._blocks_left > 0, range(draws)):
                    given = self._drawn(reseeded(self._random.choice(bases), contents.RANDOM, number))
                    yield self._mended(given, is_tight=number < _TIGHT_DRAWS)

    def _drawn(self, base: Input) -> Input:
        """No two variables are equal, so that a comparison shows which it is of. A stride is the largest."""
        random, values = self._random, dict[str, int]()
        multiple = random.choice(_MULTIPLES)
        for name in sorted(self.variables, key=lambda each: bool(_STRIDE.fullmatch(each))):
            value = random.choice(_COUNTS if name in self._counts else random.choice(_RANGES))
            if _STRIDE.fullmatch(name):
                value += max(
                    (each for each in map(values.get, self._integers) if each and 0 < each < _LONGEST), default=0
                )
            value += -value % multiple
            while value in values.values():
                value += multiple
            is_kept = random.random() < _SHARE_KEPT and not _STRIDE.fullmatch(name)
            values[name] = base.variables[name] if is_kept else value
        return self._with(base.changed(sweep=self._sweep), values)

    def _mended(self, given: Input, *, is_tight: bool) -> Input | None:
        self._repaired = []
        for _ in range(_MOST_REPAIRS):
            if self._blocks_left <= 0 or not self._is_allowed(given):
                return None
            outcome = self._call(self._entry, given)
            self._blocks_left -= _BLOCKS_A_COMPARISON * self._watch.count
            if is_reached := bool(self._log.names):
                outcome = self._call(self._twin, given)
            if isinstance(outcome, Fault) and outcome.kind is FaultKind.BLOCK_LIMIT:
                return None
            if isinstance(outcome, Fault) and (bounds := _OUT_OF_RANGE.search(outcome.message)):
                repair = self._with_room(given, int(bounds[1]), int(bounds[2]))
            elif is_reached and _is_accepted(outcome):
                return self._tightened(given) if is_tight else given
            else:
                repair = next(self._after_comparisons(given), None)
            if not repair:
                return None
            given = repair
        return None

    def _is_allowed(self, given: Input) -> bool:
        integers = map(self._sweep.parameters.variables.__getitem__, self._integers)
        fits = all(each.low <= given.variables[each.name] <= each.high for each in integers)
        return fits and given.weight <= MAX_BYTES and self._sweep.admits(given)

    def _call(self, harness: Harness, given: Input) -> Outcome | Fault:
        if harness is self._entry:
            self._watch.clear()
            self._log.clear()
        outcome = harness.within(given, self._entry.limit // _SHARE_OF_LIMIT)
        self._blocks_left -= harness.cost + harness.overhead + BLOCKS_A_BUFFER * (len(given.sizes) + 1)
        return outcome

    def _with_room(self, given: Input, wanted: int, length: int) -> Input | None:
        """After the twin has overrun a slice. If that is by far, the index is likely to come from another buffer."""
        name = next(self._having(given, length, self._lengths), None) or self._random.choice(self._lengths)
        if not 0 <= wanted < _LONGEST:
            is_new = given.pattern != contents.CONSTANTS and length
            indexes = range(length - 1, -1, -1 - length // _MOST_INDEXES)
            return given.changed(pattern=contents.CONSTANTS, constants=indexes) if is_new else None
        is_guess = name in self._repaired or given.variables[name] != length
        room = 4 * max(wanted, given.variables[name]) if is_guess else max(wanted, length + 1)
        return self._repair(given, name, min(room, _LONGEST)) if given.variables[name] < _LONGEST else None

    def _after_comparisons(self, given: Input) -> Iterator[Input]:
        """The ways to turn one of the entry's last comparisons. Lengths give way to integers."""
        for left, right, is_of_order, sides in reversed(self._watch.latest):
            for names, step in (self._lengths, 1), (self._integers, -1):
                ways = [(name, new) for old, new in sides for name in self._having(given, old, names)]
                ways = ways or (self._as_dividends(given, sides) if names is self._lengths else [])
                for name, new in sorted(ways, key=lambda way: (way[0] in self._repaired, -step * way[1])):
                    value = new + step if left == right else new
                    if 0 < value <= (2 * _COUNTS.stop if name in self._counts else _LONGEST) and (
                        is_of_order or left != right
                    ):
                        yield self._repair(given, name, value)
            if left > 0 == right and not is_of_order:
                yield from self._without_remainder(given, left)

    def _as_dividends(self, given: Input, sides: Sequence[tuple[int, int]]) -> list[tuple[str, int]]:
        """For a test such as `len(a)/m < n`, which cannot overflow, each length that it may be of, with a new value."""
        values = given.variables
        divisors = [values[name] for name in self._integers if values[name] > 0]
        pairs = product(self._lengths, divisors, sides)
        return [(name, new * by) for name, by, (old, new) in pairs if values[name] // by == old and new in divisors]

    def _without_remainder(self, given: Input, remainder: int) -> Iterator[Input]:
        """For a test such as `n%4 != 0`, each variable that may have left a remainder, rounded up."""
        values = {name: given.variables[name] for name in self.variables}
        divisors = (each for each in (*map(values.get, self._integers), *_DIVISORS) if each and each > remainder)
        ways = [(name, by) for by in divisors for name, value in values.items() if value % by == remainder]
        for name, by in self._random.sample(ways, len(ways)):
            yield self._repair(given, name, values[name] + by - remainder)

    def _having(self, given: Input, value: int, names: Sequence[str]) -> Iterator[str]:
        """The variables with a value, those first that have been repaired least often."""
        return iter(sorted((name for name in names if given.variables[name] == value), key=self._repaired.count))

    def _repair(self, given: Input, name: str, value: int) -> Input:
        self._repaired.append(name)
        return self._with(given, {name: value})

    def _tightened(self, given: Input) -> Input:
        """Only then do the guards show a read past the end."""
        for name in (each for each in self._lengths if self._repaired.count(each) > 1):

            def is_enough(length: int, name: str = name, roomy: Input = given) -> bool:
                shorter = self._with(roomy, {name: length})
                return self._sweep.admits(shorter) and _is_accepted(self._call(self._twin, shorter))

            given = self._with(given, {name: bisect_left(range(given.variables[name]), True, key=is_enough)})
        return given

    def _with(self, given: Input, values: dict[str, int]) -> Input:
        variables = given.variables | values
        return given.changed(variables=variables, length=max(variables[name] for name in self._lengths))


def _is_accepted(outcome: Outcome | Fault) -> bool:
    return isinstance(outcome, Outcome) and not outcome.has_error()
