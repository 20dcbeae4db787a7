"""Finds the instruction behind a wrong value or an endless loop, by running the call again, watched."""

from __future__ import annotations

from collections import deque
from functools import partial
from itertools import pairwise

from gotool.analysis.taint import sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.differences import Steps
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.obj.origin import Origin
    from gotool.runner.conditions import Conditions

_LOOP_BLOCKS = 20_000
_LOOP_WINDOW = 20_000  # instructions


def origin_at(harness: Harness, pc: int) -> Origin:
    return sources.origin_at(harness.function, pc)


def last_write(harness: Harness, given: Input, conditions: Conditions, steps: Steps) -> tuple[Origin, bool]:
    return sources.last_write(harness.function, partial(harness.watch, given, conditions), steps)


def unset_source(harness: Harness, given: Input, conditions: Conditions, steps: Steps) -> tuple[Origin, str]:
    return sources.unset_source(harness.function, partial(harness.watch, given, conditions), steps)


def endless_loop(harness: Harness, given: Input, conditions: Conditions) -> tuple[Origin, Origin]:
    """The first line of the loop that a call is stuck in, and the branch that closes it."""
    recent: deque[int] = deque(maxlen=_LOOP_WINDOW)
    harness.watch(given, conditions, recent.append, _LOOP_BLOCKS)
    trace = list(recent)[len(recent) // 2 :]
    backwards = [(source, target) for source, target in pairwise(trace) if target <= source]
    source, target = max(backwards, key=lambda jump: jump[0] - jump[1], default=(0, 0))
    return origin_at(harness, target), origin_at(harness, source)
