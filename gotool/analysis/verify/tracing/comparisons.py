"""Records which integers a Go function, and those near it, compare in a call."""

from __future__ import annotations

from collections import Counter, deque
from functools import partial
from typing import NamedTuple

from gotool.analysis.verify.tracing.probes import set_probes
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.harness import Harness
    from gotool.compile.compiled import Location

_KEPT = 6
_MOST_HITS = 40  # of one place in one call. It is then in a loop, and is no check of the arguments.


class Comparison(NamedTuple):
    left: int
    right: int
    is_of_order: bool
    #: Each side that is no constant, with the other side.
    variables: list[tuple[int, int]]


class ComparisonWatch:
    """A context manager."""

    def __init__(self, harness: Harness) -> None:
        self.latest: deque[Comparison] = deque(maxlen=_KEPT)
        self._harness = harness
        self._hits: Counter[int] = Counter()

    def __enter__(self) -> ComparisonWatch:
        self._set_probes()
        return self

    def _set_probes(self) -> None:
        harness, starts = self._harness, self._harness.process.program.address_of
        functions = (each for each in harness.package.go_routines(harness.function) if each in starts)
        sites = {starts[each] + site[0]: site[1:] for each in functions for site in each.comparisons}
        set_probes(harness.process, "comparisons", {pc: partial(self._note, *site) for pc, site in sites.items()})

    def __exit__(self, *exception: object) -> None:
        set_probes(self._harness.process, "comparisons", {})

    @property
    def count(self) -> int:
        """How many it has seen since `clear`."""
        return self._hits.total()

    def clear(self) -> None:
        """Before each call."""
        if any(hits > _MOST_HITS for hits in self._hits.values()):
            self._set_probes()
        self.latest.clear()
        self._hits.clear()

    def _note(self, is_of_order: bool, left: Location, right: Location, pc: int) -> bool:
        read = self._harness.package.read_operand
        a, b = signed(read(left)), signed(read(right))
        variables = [pair for side, pair in ((left, (a, b)), (right, (b, a))) if not isinstance(side, int)]
        self.latest.append(Comparison(a, b, is_of_order, variables))
        self._hits[pc] += 1
        return self._hits[pc] > _MOST_HITS
