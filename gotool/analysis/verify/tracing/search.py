"""Searches for inputs that reach what the sweep has not: a new line, or the other side of a carry or a select.

An input that reaches something new is kept and varied. That is how a decoder gets past its header, one test at a time.
All limits are counts of calls and blocks, so the search is the same on every machine.
"""

from __future__ import annotations

from collections import deque
from itertools import islice
from random import Random

from gotool.analysis.coverage.profile import statements
from gotool.analysis.verify.harness import Ending, ending_of
from gotool.analysis.verify.inputs.mutations import extreme_variations, guided_variations, variation
from gotool.obj.addr import CONSTANT
from gotool.runner.faults import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.tracing.decisions import DecisionWatch
    from gotool.obj.symbol import Function
    from gotool.runner.process import Process

_SEED_LENGTH = 64  # This leaves room for a header and a body, and is still quick.
_HEAVIEST_SEED = 8192  # bytes
_FIRST_SEEDS = 16
_LOOK_BACK = 8  # statements before a branch, among whose constants is the one that it tests for
_MOST_GUIDED = 400  # calls for one branch
_MOST_STRESSED = 8  # inputs that get their extreme variations
_BLOCKS_A_CALL = 2000  # on average; longer calls get fewer
# After these shares of the calls have found nothing, the search ends.
_PATIENCE_FOR_LINES, _PATIENCE_FOR_DECISIONS = 1 / 25, 1 / 200


def explore(
    harness: Harness,
    functions: Sequence[Function],
    watch: DecisionWatch,
    known: set[int],
    seeds: Sequence[Input],
    calls: int,
) -> list[Input]:
    """The inputs that reach something new in some assembly functions, or that fault, within a number of calls.

    `seeds` are inputs that the harness has returned from, and `known` the addresses that those have reached. This ends
    any recording of coverage that was going on.
    """
    branches = _branches(harness.process, functions)
    if not (seeds and calls and (watch.pending or any(each.is_open(known) for each in branches))):
        return []
    with watch:
        return _Search(harness, branches, watch, set(known), calls).run(seeds)


class _Branch:
    """A conditional branch."""

    def __init__(self, pc: int, successors: Sequence[int], numbers: Sequence[int]) -> None:
        self.pc = pc
        self.successors = successors
        self.numbers = numbers  #: The values that are likely to turn it.
        self.parent: Input | None = None  #: The first input that reached it.
        self.is_tried = False

    def is_open(self, reached: set[int]) -> bool:
        """Whether it has been reached, and a place that it may go to has not."""
        return self.pc in reached and not reached.issuperset(self.successors)


def _branches(process: Process, functions: Sequence[Function]) -> list[_Branch]:
    found = []
    for function in functions:
        recent: deque[list[int]] = deque(maxlen=_LOOK_BACK)
        for prog in statements(function):
            recent.append([each.offset for each in (prog.written or ("", ()))[1] if each.kind == CONSTANT])
            pc = process.address_of(function) + prog.pc
            if prog.target and (effects := process.effects_at(pc)) and effects.conditional and effects.displacement:
                constants = [number for numbers in reversed(recent) for number in numbers][:3]
                likely = [
                    *constants,
                    *(n + step for n in constants[:1] for step in (1, -1)),
                    *(-n for n in constants[:1]),
                ]
                found.append(_Branch(pc, (pc + 4, pc + effects.displacement), list(dict.fromkeys([*likely, 0, 1, -1]))))
    return found


class _Search:
    def __init__(
        self, harness: Harness, branches: list[_Branch], watch: DecisionWatch, known: set[int], calls: int
    ) -> None:
        self._harness = harness
        self._branches = branches
        self._watch = watch
        self._known = known  # All that has been reached, here or before.
        self._reached = harness.process.start_coverage()
        self._calls = calls
        self._left = calls * _BLOCKS_A_CALL
        self._pioneers: list[Input] = []  # No other input has tested their lines, so they need variations of their own.
        self._kept: list[Input] = []
        self._faulted: dict[object, Input] = {}
        self._open = [each for each in branches if each.is_open(known)]

    def run(self, seeds: Sequence[Input]) -> list[Input]:
        for given in self._seeds(seeds):
            self._attempt(given)
        random, idle = Random(seeds[0].sweep.seed), 0
        while self._kept and self._left > 0 and idle < self._patience():
            if branch := next((each for each in self._open if each.parent and not each.is_tried), None):
                self._turn(branch)
                continue
            parents = [each.parent for each in self._open if each.parent] if random.random() < 0.5 else []
            parent = random.choice(parents or self._kept[-random.choice((3, len(self._kept))) :])
            varied = variation(parent, parent.sweep.constants, random)
            idle = 0 if varied and self._attempt(varied) else idle + 1
        self._stress()
        return [*self._kept, *self._faulted.values()]

    def _seeds(self, seeds: Sequence[Input]) -> Iterator[Input]:
        """A few of a handy size, and then more until each open branch has an input that reaches it."""
        light = (each for each in seeds if each.weight <= _HEAVIEST_SEED and not (each.nil or each.copy))
        for count, given in enumerate(sorted(light, key=lambda each: abs(each.length - _SEED_LENGTH))):
            if self._left <= 0 or (count >= _FIRST_SEEDS and all(each.parent for each in self._open)):
                return
            yield given

    def _patience(self) -> float:
        if self._open or self._pioneers:
            return self._calls * _PATIENCE_FOR_LINES
        return self._calls * _PATIENCE_FOR_DECISIONS if self._watch.pending else 0

    def _turn(self, branch: _Branch) -> None:
        """Try the numbers near a branch in the input that reached it."""
        assert branch.parent
        branch.is_tried = True
        for given in islice(guided_variations(branch.parent, branch.numbers), _MOST_GUIDED):
            self._attempt(given)
            if self._left <= 0 or not branch.is_open(self._known):
                return

    def _stress(self) -> None:
        """Give the inputs that have got furthest the variations that chance may have missed."""
        for pioneer in self._pioneers[-_MOST_STRESSED:][::-1]:
            for given in extreme_variations(pioneer):
                if self._left <= 0:
                    return
                self._attempt(given)

    def _attempt(self, given: Input) -> bool:
        """Make a call, and say whether it reached anything new."""
        harness, reached, watch = self._harness, self._reached, self._watch
        before = len(reached), watch.count
        outcome = harness.probe(given)
        self._left -= max(harness.cost, _BLOCKS_A_CALL)
        if isinstance(outcome, Fault) and ending_of(outcome) is Ending.FAULT:
            self._faulted.setdefault((outcome.kind, outcome.pc), given)
        if (len(reached), watch.count) == before:
            return False
        is_pioneer = not reached <= self._known
        self._known |= reached
        self._open = [each for each in self._branches if each.is_open(self._known)]
        if not (isinstance(outcome, Fault) and ending_of(outcome) is Ending.ENDLESS):
            self._kept.append(given)
            self._pioneers += [given] * is_pioneer
            for branch in self._open:
                branch.parent = branch.parent or (given if branch.pc in reached else None)
        return True
