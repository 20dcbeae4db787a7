"""Calls in place, with one buffer as both an output and an input.

Vector code often ends by doing its last block again, or writes a block before it has read all that it needs. Both are
right only while the buffers are apart. Go promises nothing about such calls, so they are only made where a hint, a
standard interface or the function's documentation allows them.
"""

from __future__ import annotations

from itertools import permutations

from gotool.analysis.verify.harness import Outcome
from gotool.analysis.verify.inputs.placements import placements_for
from gotool.analysis.verify.inputs.shapes import Memory
from gotool.analysis.verify.inputs.sweep import BOTH_GUARDS
from gotool.analysis.verify.oracles.apart import Apart
from gotool.runner.conditions import USUAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.trial import Trial

    Pair = tuple[str, str]  # An output and an input.

_LENGTHS = (7, 16, 31, 48, 127, 192, 240, 511, 960, 1008)  # Every tail of bytes, of blocks of 16 and of blocks of 64.


def alike_pairs(given: Input, pairs: Iterable[Pair]) -> list[Pair]:
    """Those that are buffers of one type and one size in an input."""
    parameters = given.sweep.parameters
    kinds = {
        name: (shape.element.scalars, given.sizes.get(name))
        for name, shape in zip(parameters.names, parameters.shapes, strict=True)
        if isinstance(shape, Memory) and name not in parameters.strings and given.sizes.get(name)
    }
    return [(a, b) for a, b in pairs if a in kinds and kinds[a] == kinds.get(b)]


def outputs_with_inputs(given: Input, outcome: Outcome) -> Iterator[Pair]:
    """Each parameter that a call has written to, with each that it has not."""
    names, before = given.sweep.parameters.names, given.arguments(outcome.harness.big_endian)
    written = {name for name, a, b in zip(names, before, outcome.arguments, strict=True) if a != b}
    return ((a, b) for a, b in permutations(names, 2) if a in written and b not in written)


def in_place(given: Input, pair: Pair) -> Input:
    return given.changed(copy=pair, in_place=True, effort=BOTH_GUARDS)


def try_in_place(trial: Trial, twin: Harness, places: Sequence[tuple[int, int]]) -> None:
    """Make a few calls in which the parameters at two places are one buffer, if that changes nothing for the twin."""
    base = trial.plain_input() if places and not trial.failures else None
    if not base:
        return
    names = base.sweep.parameters.names
    allowed = [(names[a], names[b]) for a, b in places]
    resized = (base.sweep.resized(base, length, {}) for length in _LENGTHS if base.sweep.solver.has_length)
    for given in base, *filter(None, resized):
        pairs = alike_pairs(given, allowed)
        outcome = trial.attempt(given, [USUAL]) if pairs else None
        for pair in (each for each in outputs_with_inputs(given, outcome) if each in pairs) if outcome else ():
            theirs = twin.usual(shared := in_place(given, pair))
            if isinstance(theirs, Outcome) and not Apart(twin).difference(shared, theirs):
                trial.attempt(shared, placements_for(shared))
