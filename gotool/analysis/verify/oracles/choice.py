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
    from gotool.runner.package import Function

_SAMPLE = 40  # A twin must accept at least one of about this many inputs.


def oracles_for(
    harness: Harness, reference: Callable[..., Any] | None, twin: Twin | None, others: Sequence[Harness]
) -> list[Oracle]:
    """The oracles of a function. `others` are the functions of the same name on other targets and CPUs."""
    if reference:
        return [Reference(reference, harness)]
    alike = [other for other in others if other.outline == harness.outline]
    oracles: list[Oracle] = [Apart(harness)]
    if twin:
        oracles.append(twin)
    if alike:
        oracles.append(OtherTargets(harness, alike))
    return oracles


def with_twin_for(inputs: Sequence[Input], oracles: Sequence[Oracle], candidates: Iterable[Harness]) -> list[Oracle]:
    """The oracles for other inputs. A twin that needs more behind a pointer than the sweep gave it may take these."""
    if not oracles or any(isinstance(each, Twin | Reference) for each in oracles):
        return list(oracles)
    apart, *others = oracles
    return [apart, twin, *others] if (twin := WorkingTwins(inputs).among(candidates)) else list(oracles)


class WorkingTwins:
    """Chooses the twins for functions that get the same inputs. Those with one twin share it, so that it runs once."""

    def __init__(self, inputs: Sequence[Input]) -> None:
        small = [given for given in inputs if given.length <= given.sweep.top]
        round_lengths = [given for given in small if given.length and not given.length % 16]
        self._sample = [given for each in (small, round_lengths) for given in each[:: len(each) // _SAMPLE + 1]]
        self._tried: dict[tuple[Function, str], Twin | None] = {}

    def among(self, candidates: Iterable[Harness]) -> Twin | None:
        """The first candidate that gives answers. One that leaves the Go subset on some inputs is the last resort."""
        last_resort = None
        for harness in candidates:
            if (key := (harness.function, harness.title)) not in self._tried:
                self._tried[key] = self._try(Twin(harness))
            if (twin := self._tried[key]) and twin.peers():
                return twin
            last_resort = last_resort or twin
        return last_resort

    def _try(self, twin: Twin) -> Twin | None:
        """None for a stub, which only panics or returns an error."""
        if any(map(twin.obstacle, self._sample)):
            return Twin(twin.harness, in_batches=False)
        return twin if any(twin.has_answer(given) and not twin.refuses(given) for given in self._sample) else None
