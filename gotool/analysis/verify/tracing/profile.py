"""Repeats calls under observation, to count their steps for coverage and to choose those to follow secrets in."""

from __future__ import annotations

from itertools import combinations

from gotool.analysis.coverage.profile import Profile, sites

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import Counter
    from collections.abc import Hashable, Iterable

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Call

_PATIENCE = 500_000  # instructions with nothing new, after which only calls of a new kind of length are watched
_LONGEST_CALL = 2_000_000  # instructions
_MOST_ROUNDS = 3  # Loops that go round more often than this are taken to be alike.
_MOST_PAIRED = 150  # jumps


def watch_calls(harness: Harness, calls: Iterable[Call], wanted: set[int]) -> tuple[Profile, list[Call]]:
    """What the calls ran, and a few of them that between them take every path that matters to the flow of data.

    Those are the first to take each step, and the first to take any two jumps together. A value may reach a line only
    if a loop ran before it, so to have seen both lines is not enough. No call is passed over until the `wanted`
    addresses have all been seen. With no secrets to follow, it ends once each branch has also gone both ways.
    """
    process = harness.process
    found = sites(process.backend, {each: process.address_of(each) for each in harness.symbols})
    branches = [branch for site in found for branch in site.branches]
    profile, novelty, chosen = Profile(), _Novelty(), []
    stale, longest, steps_a_byte = 0, -1, 0.0
    for given, conditions in calls:
        is_new = given.length > 2 * longest or (given.length > longest and given.length in given.sweep.landmarks)
        is_needed = is_new or stale <= _PATIENCE or not wanted <= profile.reached
        if not is_needed or given.weight * steps_a_byte > _LONGEST_CALL:
            continue
        trace: list[int] = []
        harness.watch(given, conditions, trace.append)
        stale, longest = stale + len(trace), max(longest, given.length)
        steps_a_byte = len(trace) / given.weight if given.weight > 256 else steps_a_byte
        if novelty.take(profile.add_trace(trace)):
            stale = 0
            chosen.append((given, conditions))
            if not harness.hints.secrets and wanted <= profile.reached and profile.has_both_ways(branches):
                break
    return profile, chosen


class _Novelty:
    def __init__(self) -> None:
        self._paths: set[Hashable] = set()
        self._seen: set[Hashable] = set()

    def take(self, steps: Counter[tuple[int, int]]) -> bool:
        """Whether the steps of a call show anything that those before have not."""
        jumps = tuple(sorted((*step, min(n, _MOST_ROUNDS)) for step, n in steps.items() if step[1] != step[0] + 4))
        if jumps in self._paths:
            return False
        self._paths.add(jumps)
        known = len(self._seen)
        self._seen.update(steps, jumps, combinations(jumps[:_MOST_PAIRED], 2))
        return len(self._seen) > known
