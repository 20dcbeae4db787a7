"""Repeats the calls that Go code has made of a function: under each guard, with junk, and beside its own oracles."""

from __future__ import annotations

from collections import Counter
from copy import copy
from functools import cached_property
from itertools import cycle

from gotool.analysis.verify.callers.spoiling import may_write
from gotool.analysis.verify.harness import Outcome
from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.sweep import JUNK_SEEDS
from gotool.analysis.verify.oracles.choice import with_twin_for
from gotool.analysis.verify.oracles.twin import Twin
from gotool.analysis.verify.trial import Trial
from gotool.runner.conditions import USUAL
from gotool.runner.faults import Fault, FaultKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.verify.callers.calls import RecordedCall
    from gotool.analysis.verify.callers.runs import EntryRun
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.oracles.oracle import Oracle
    from gotool.analysis.verify.settings import Settings

_HEAP_ALIGNMENT, _MOST_ALIGNED = 16, 64
_SHARE_OF_CALLS = 50  # Variations are made one at a time, so they get only this part of a function's calls.
_BLOCKS_A_VARIATION = 10_000  # on average; longer calls get fewer
_LEAST_REJECTED = 3  # calls with one result, for that to be a code and not a count
_LEAST_FILLED = 64  # bytes that are not zero, or else one in so many
_PATTERNS = (contents.RANDOM, contents.EXTREMES, contents.EXTREMES, contents.RANDOM, contents.ONES)


class Replays(Trial):
    def __init__(self, harness: Harness, oracles: Sequence[Oracle], runs: Sequence[EntryRun], most: int) -> None:
        """Repeat up to `most` of the calls that the runs have recorded."""
        calls = [(run, call) for run in runs for call in run.log.recorded[harness.function.name]]
        aligned = _as_aligned(harness, [call for _, call in calls])  # Every other call may be better aligned than all.
        calls = sorted(calls[:: len(calls) // most + 1], key=lambda pair: pair[1].given.weight)
        calls += [(run, call) for run in runs for call in run.log.stalled if call.name == harness.function.name]
        if harness.parameters.unsized:
            oracles = with_twin_for([call.given for _, call in calls], oracles, runs[0].build.twins.of(harness))
        super().__init__(aligned, oracles)
        self.origins = {call.given: run for run, call in calls}  #: The run in which each input was recorded.
        self._calls = {call.given: call for _, call in calls}
        self.explainer.is_relevant = lambda given: False  # A smaller input is not one that a caller has made.
        self._has_written = False
        self._codes: Counter[tuple[int | None, bool]] = Counter()  # Each result, with whether the entry then failed.
        for index, (_, call) in enumerate(calls):
            # What a decoder leaves after corrupt input need not be what its twin does, but it must not overrun.
            self.oracles, given = () if call.is_discarded else oracles, call.given
            junk = JUNK_SEEDS[index % len(JUNK_SEEDS)]
            if outcome := self.attempt(given, [USUAL, USUAL.changed(guard="start", junk=junk)]):
                self._has_written |= outcome.arguments != given.arguments(harness.big_endian)
                self._codes[_code_of(outcome), call.is_discarded] += 1
        self.oracles = oracles

    def is_rejection(self, outcome: Outcome | Fault) -> bool:
        """Whether a call has given a code that the callers turn into an error, so that nothing else of it is used."""
        code = _code_of(outcome) if isinstance(outcome, Outcome) else None
        return code is not None and self._codes[code, True] >= _LEAST_REJECTED and not self._codes[code, False]

    @cached_property
    def is_idle(self) -> bool:
        """Whether the calls have all left the function nothing to write, so that their agreement shows nothing."""
        return bool(self.agreed) and not self._has_written and may_write(self.harness, self.agreed[-1])

    @cached_property
    def are_nearly_blank(self) -> bool:
        """Whether the callers have passed buffers, but hardly more than zeros. Most wrong code is right about those."""
        buffers = [data for given in self._calls for data in given.contents.values()]
        filled = sum(len(data) - data.count(0) for data in buffers)
        return filled < min(_LEAST_FILLED, sum(map(len, buffers)) // _LEAST_FILLED)

    def is_own(self, fault: Fault, given: Input) -> bool:
        """Whether a fault of the copy says something about the function, and so would the recorded call.

        The copy lacks what lies around a pointer's target, and what two pointers have in common. So only a fault that
        leaves a slice counts, or one outside the whole slice or object that a pointer points into. To pass
        `&a[32:][0]` is also a way to allow negative indexes, so it may read what the object has before that slice.
        """
        parameters = self.harness.parameters
        is_slice = fault.argument in parameters.names and fault.argument in parameters.slices + parameters.strings
        if fault.kind is not FaultKind.OUT_OF_BOUNDS:
            return fault.kind is FaultKind.BLOCK_LIMIT
        call, name, start = self._calls[given], fault.argument or "", fault.offset or 0
        if is_slice or name not in call.room:
            return is_slice
        first = call.room[name].start if fault.is_write else -call.lead[name]
        return not first <= start <= call.room[name].stop - (fault.size or 1)


class Variations(Trial):
    """The repeated calls with other contents, for a function whose lengths and counts only its callers know.

    Callers that are slow, or that seldom reach the function, give it too few inputs to make a carry happen.
    """

    def __init__(self, replays: Replays, settings: Settings) -> None:
        twins = [each for each in +replays.answers if isinstance(each, Twin)]
        super().__init__(replays.harness, twins)
        self.explainer.is_relevant = lambda given: False
        left = settings.calls // _SHARE_OF_CALLS * _BLOCKS_A_VARIATION if twins and not replays.failures else 0
        for seed, (recorded, pattern) in enumerate(zip(cycle(replays.agreed), cycle(_PATTERNS))):
            if left <= 0:
                break
            given = recorded.changed(contents={}, pattern=pattern, seed=hash((settings.seed, seed)) & 0xFFFF_FFFF)
            if given.sweep.admits(given):
                self.attempt(given, [USUAL])
                given.forget()
            left -= max(self.harness.cost + twins[0].harness.cost, _BLOCKS_A_VARIATION)

    def is_own(self, fault: Fault, given: Input) -> bool:
        """No fault counts, since the contents may be indexes, or may say how much lies behind a pointer."""
        return False


def _code_of(outcome: Outcome) -> int | None:
    """The only result, if that is an integer. All negative numbers count as one."""
    return max(outcome.results[0], -1) if [type(each) for each in outcome.results] == [int] else None


def _as_aligned(harness: Harness, calls: Sequence[RecordedCall]) -> Harness:
    """A harness that keeps each buffer as well aligned as it always was, since a caller may have seen to that."""
    alignments = dict(harness.hints.alignments)
    for name in {name for call in calls for name in call.addresses}:
        # To align a buffer by hand takes a larger object. Any other is only as well aligned as the heap happens to be.
        has_room = any(call.room.get(name, range(0)).stop != len(call.addresses.get(name, ())) for call in calls)
        bits = _MOST_ALIGNED if has_room else _HEAP_ALIGNMENT
        for call in calls:
            bits |= addresses.start if (addresses := call.addresses.get(name)) else 0
        alignments.setdefault(name, bits & -bits)
    aligned = copy(harness)
    aligned.hints = copy(harness.hints)
    aligned.hints.alignments = alignments
    return aligned
