"""Finds code that has only ever run in calls that failed.

A function may fail at lengths that its callers never pass because it was not written for those. But if it has lines for
them, such as a loop for the tail, and those lines are never right, it was written for them and is wrong.
"""

from __future__ import annotations

from itertools import islice

from gotool.runner.conditions import USUAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.analysis.verify.failures import Failure
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.trial import Trial

_MOST_FAILED, _MOST_PASSED = 16, 400  # inputs that are run again


def only_reached_by(failure: Failure, trial: Trial, addresses: set[int]) -> set[int]:
    """Those of some instructions that a failure has run, and no input of its trial that went well.

    Only random contents count, since most wrong code is right about zeros, or about equal buffers.
    """
    if not addresses:
        return addresses
    found = addresses & _reached(trial, islice(_random(failure.inputs), _MOST_FAILED))
    failed = {given for each in trial.failures.values() for given in each.inputs}
    passed = trial.agreed if failure.oracle else [given for given, _ in trial.returned if given not in failed]
    return found and found - _reached(trial, islice(_random(passed), _MOST_PASSED))


def _random(inputs: Iterable[Input]) -> Iterator[Input]:
    """One of each shape."""
    return iter({given.shape: given for given in inputs if given.is_random}.values())


def _reached(trial: Trial, inputs: Iterable[Input]) -> set[int]:
    reached = trial.harness.process.start_coverage()
    for given in inputs:
        trial.harness.call(given, USUAL)
        given.forget()
    return reached
