"""Where an input's buffers are put, and what junk lies in all that is unset."""

from __future__ import annotations

from itertools import cycle
from random import Random

from gotool.analysis.verify.inputs.sweep import BOTH_GUARDS, EVERY_ALIGNMENT, JUNK_SEEDS
from gotool.runner.conditions import USUAL, Conditions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.verify.inputs.sweep import Input

_MOST_SPARE_BYTES = 2048  # a gap is less than a page


def placements_for(given: Input) -> list[Conditions]:
    """The conditions to call an input in. The first are the usual ones, with which the others are compared."""
    names = list(given.sizes)
    junk = [JUNK_SEEDS[(given.seed + n) % len(JUNK_SEEDS)] for n in range(2)]
    found = [USUAL, Conditions(guard="start" if names else "end", junk=junk[0])]
    if given.effort == BOTH_GUARDS or not names:
        return found
    random = Random(given.seed)
    # One of several buffers stays at its guard, while the others' alignment changes.
    flush = names[given.length % len(names)] if len(names) > 1 else None
    gaps = {name: random.randrange(1, 64) for name in names if name != flush}
    found.append(Conditions(guard=random.choice(("end", "end", "start")), gaps=gaps, junk=junk[1]))
    if given.effort == EVERY_ALIGNMENT:
        found += _alignments(given, names)
    return found


def _alignments(given: Input, names: list[str]) -> Iterator[Conditions]:
    sweep = given.sweep
    variables = sweep.parameters.variables.values()
    step = min((each.size & -each.size or 1 for each in variables if each.is_length), default=1)
    junk = cycle(JUNK_SEEDS)
    for gap in range(step, 64 if given.length == sweep.dense - 1 else 16, step):
        moved = names if gap % 3 or given.length % 2 else names[gap % len(names) :][:1]
        yield Conditions(guard="start", gaps=dict.fromkeys(moved, gap), junk=next(junk))
    if sweep.parameters.slices and not sweep.hints.mentions_capacity:
        room = max(each.size for each in variables if each.is_length)
        if room <= _MOST_SPARE_BYTES:
            yield Conditions(guard="end", gaps=dict.fromkeys(names, room), spare=1)
