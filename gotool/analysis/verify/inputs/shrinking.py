"""Makes a failing call as small and plain as it can be while it still fails."""

from __future__ import annotations

from gotool.analysis.verify.inputs.contents import PERIOD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.conditions import Conditions

_LONG = 64  # bytes


def shrink_input(given: Input, fails: Callable[[Input], object]) -> Input:
    """The shortest length with the same kind of contents, then plainer buffers, and 0 or 1 for each scalar."""
    sweep = given.sweep
    if given.unequal and (equal := sweep.resized(given, given.length, {})) and fails(equal):
        given = equal
    given = _shortest(given, fails)
    for name in list(given.memories):
        if name not in given.zeroed:
            plainer = (given.changed(zeroed=given.zeroed | {name}), *_repetitions(given, name))
            given = next((each for each in plainer if sweep.admits(each) and fails(each)), given)
    for name, edges in sweep.solver.edges.items():
        for value in edges[:2]:
            if repr(value) == repr(given.variables[name]):
                break
            if sweep.admits(changed := given.with_variables({name: value})) and fails(changed):
                given = changed
                break
    return given


def _repetitions(given: Input, name: str) -> Iterator[Input]:
    """The input with a long buffer's first few elements all through it, so that a command can spell it briefly."""
    shape, data = given.memories[name]
    for count in (1, 4, 16, PERIOD) if len(data) > _LONG else ():
        if 0 < (period := count * shape.element.size) < len(data) // 2:
            repeated = (data[:period] * (len(data) // period + 1))[: len(data)]
            yield given.changed(contents={**given.contents, name: repeated})


def _shortest(given: Input, fails: Callable[[Input], object]) -> Input:
    sweep = given.sweep
    for length in range(min(given.length, sweep.top + 1)):
        if (shorter := sweep.resized(given, length)) and fails(shorter):
            return shorter
    passing = sweep.top
    while given.length > passing + 1:
        middle = (passing + given.length) // 2
        if (shorter := sweep.resized(given, middle)) and fails(shorter):
            given = shorter
        else:
            passing = middle
    return given


def shrink_conditions(conditions: Conditions, fails: Callable[[Conditions], object]) -> Conditions:
    """Take away each departure from the usual conditions that the failure does not need."""
    while plainer := next((each for each in _plainer(conditions) if fails(each)), None):
        conditions = plainer
    return conditions


def _plainer(conditions: Conditions) -> Iterator[Conditions]:
    if conditions.junk:
        yield conditions.changed(junk=0)
    if conditions.spare:
        yield conditions.changed(spare=0)
        return  # the gaps are where the spare capacity is
    for name in conditions.gaps:
        yield conditions.changed(gaps={other: gap for other, gap in conditions.gaps.items() if other != name})
    if conditions.guard != "end":
        yield conditions.changed(guard="end")
