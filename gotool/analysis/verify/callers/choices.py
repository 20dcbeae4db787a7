"""Inputs for a further run of an entry, where a sample of its sweep has shown too little."""

from __future__ import annotations

import re
from itertools import count, cycle, islice, product

from gotool.analysis.verify.inputs import contents
from gotool.analysis.verify.inputs.paths import length_of
from gotool.analysis.verify.inputs.sweep import BOTH_GUARDS, EVERY_ALIGNMENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from gotool.analysis.verify.inputs.sweep import Input, Sweep

_MOST_REFILLED = 24
_PATTERNS = (
    *(contents.NEARLY_EQUAL, contents.UNICODE, contents.NEEDLE, contents.TEXT, contents.TWO_LETTERS),
    *(contents.EXTREMES, contents.CONSTANTS, contents.NEARLY_EQUAL, contents.RUNS, contents.DIGITS),
)
_LENGTHS, _OTHER_LENGTHS = (35, 131), (19, 67, 99, 192)  # some whole blocks, and mostly a tail
_FOR_PARSERS = [contents.FLAWED] * 40 + [contents.RUNS] * 8
_SMALL_INTEGERS = range(65)  # every width in bits
_COUNTER = re.compile(r"(?i)iv|nonce|counter|ctr")
_POSITION = re.compile(r"(?i)off(set)?|pos|counter|ctr")
_BLOCK = 16  # bytes
_LANES = 31  # blocks: one round of a kernel for sixteen, and of each narrower one
_EVERY_LANE = _BLOCK * _LANES + 5
_SHORT_LENGTHS = (11, 35)  # one block and a tail
_MOST_INTEGERS, _MOST_SLICES = 2, 3
_ROOM, _MOST_ROOM = 16, 4096  # as a factor, and in elements


def with_lengths_of(inputs: Sequence[Input], sweep: Sweep) -> Iterator[Input]:
    """Inputs of an entry that have the lengths and patterns of some inputs of a function which it calls."""
    return filter(None, (sweep.input(each.length, each.pattern, n, EVERY_ALIGNMENT) for each in inputs for n in (0, 1)))


def refilled(inputs: Sequence[Input], sweep: Sweep) -> Iterator[Input]:
    """Earlier inputs of an entry, with their lengths and integers as they were and with new contents.

    Those are random, unless no random input is among the earlier ones and another pattern has much to vary.
    """
    has_random = any(given.pattern == contents.RANDOM for given in inputs)
    for number, given in enumerate(islice(cycle(inputs), _MOST_REFILLED), 1):
        pattern = given.pattern if given.pattern in _PATTERNS and not has_random else contents.RANDOM
        yield reseeded(given, pattern, number).changed(sweep=sweep, contents={})


def around(example: Input, cost: Callable[[], int]) -> Iterator[Input]:
    """An input that works, with the contents and the integers that a sample seldom has. See `with_patterns`."""
    yield from with_patterns(example, cost, _OTHER_LENGTHS)
    yield from _with_integers(example, _SMALL_INTEGERS)


def with_selectors(example: Input) -> Iterator[Input]:
    """An input that works, with each small number of the code as an integer, since that may choose a path."""
    return _with_integers(example, [each for each in _SMALL_INTEGERS if each in example.sweep.constants])


def with_wrapping_counters(example: Input) -> Iterator[Input]:
    """An input that works, with an IV that is a few blocks short of all ones, so that each lane's counter overflows."""
    sweep = example.sweep
    names = (name for name, (_, data) in example.memories.items() if _COUNTER.fullmatch(name) and len(data) == _BLOCK)
    name = next(names, "")
    base = sweep.resized(example, _EVERY_LANE) if name and sweep.solver.has_length else None
    if base:
        base = base.with_variables({each: 0 for each in sweep.solver.free if _POSITION.fullmatch(each)})
        counters = [(-left).to_bytes(_BLOCK, signed=True) for left in range(1, _LANES + 1)]
        for counter in *counters, *(each[::-1] for each in counters):
            if sweep.admits(given := base.changed(contents={**base.contents, name: counter}, effort=BOTH_GUARDS)):
                yield given


def with_patterns(example: Input, cost: Callable[[], int], lengths: Sequence[int] = _LENGTHS) -> Iterator[Input]:
    """An input that works, at its own length and some others, with each pattern that a sample seldom has.

    `cost` gives the blocks that the latest input took. If those depend on the contents, the entry may be a validator
    or a decoder, and so it also gets text with flaws, and more runs.
    """
    sweep, seeds = example.sweep, count(sum(lengths))
    resized = (sweep.resized(example, length) for length in lengths) if sweep.solver.has_length else ()
    for base in [example, *filter(None, resized)] if sweep.parameters.memories else ():
        costs = set()
        for given in filter(sweep.admits, [reseeded(base, pattern, next(seeds)) for pattern in _PATTERNS]):
            yield given
            costs.add(cost())
        if len(costs) > 1:
            yield from filter(sweep.admits, (reseeded(base, pattern, next(seeds)) for pattern in _FOR_PARSERS))


def _with_integers(example: Input, values: Sequence[int]) -> Iterator[Input]:
    """One may choose among kernels, as a width does. A larger value may need more room in one of the slices."""
    common, variables = example.sweep.solver.common, example.sweep.parameters.variables
    integers = [name for name, each in variables.items() if each.is_integer][-_MOST_INTEGERS:]
    shapes = [{name: example.variables[name] for name in common}]
    shapes += [dict.fromkeys(common, length) for length in _SHORT_LENGTHS if common]
    roomy = common[:_MOST_SLICES] if len(common) > 1 else ()
    shapes += [shape | {name: min(_ROOM * shape[name], _MOST_ROOM)} for shape in shapes for name in roomy]
    for number, (shape, name, value) in enumerate(product(shapes, integers, values)):
        given = reseeded(example, contents.RANDOM, number).with_variables(shape | {name: value})
        if example.sweep.admits(given):
            yield given


def reseeded(given: Input, pattern: str, number: int) -> Input:
    """Contents that a constructor has accepted stay, unless their length is free, as that of an encoder's input is."""
    kept = {name: data for name, data in given.contents.items() if length_of(name) not in given.sweep.solver.common}
    seed = hash((given.seed, number)) & 0xFFFF_FFFF
    return given.changed(pattern=pattern, seed=seed, effort=BOTH_GUARDS, contents=kept)
