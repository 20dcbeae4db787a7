"""Which oracles a function gets, in the order in which they are asked."""

from __future__ import annotations

from gotool.analysis.verify.oracles.apart import Apart
from gotool.analysis.verify.oracles.reference import Reference
from gotool.analysis.verify.oracles.targets import OtherTargets
from gotool.analysis.verify.oracles.twin import Twin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.oracles.oracle import Oracle

_SAMPLE = 40  # A twin must accept at least one of about this many inputs.


def oracles_for(
    harness: Harness, reference: Callable[..., Any] | None, twin: Twin | None, others: Sequence[Harness]
) -> list[Oracle]:
    """The oracles of a function. `others` are the functions of the same name on other targets and CPUs."""
    if reference:
        return [Reference(reference)]
    alike = [other for other in others if other.outline == harness.outline]
    oracles: list[Oracle] = [Apart(harness)]
    if twin:
        oracles.append(twin)
    if alike:
        oracles.append(OtherTargets(harness, alike))
    return oracles


def working_twin(candidates: Iterable[Harness], inputs: Sequence[Input]) -> Twin | None:
    """The first candidate that gives answers. One that only panics or returns an error is a stub.

    One that leaves the Go subset on some inputs is the last resort.
    """
    small = [given for given in inputs if given.length <= given.sweep.top]
    round_lengths = [given for given in small if given.length and not given.length % 16]
    sample = [given for each in (small, round_lengths) for given in each[:: len(each) // _SAMPLE + 1]]
    last_resort = None
    for twin in map(Twin, candidates):
        if any(map(twin.obstacle, sample)):
            last_resort = last_resort or Twin(twin.harness, in_batches=False)
        elif any(twin.has_answer(given) and not twin.refuses(given) for given in sample):
            return twin
    return last_resort
