"""Variations of an input that has reached something new."""

from __future__ import annotations

from itertools import chain, islice

from gotool.analysis.verify.inputs.contents import USUAL_BYTES
from gotool.analysis.verify.inputs.solver import random_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from random import Random

    from gotool.analysis.verify.inputs.sweep import Input

_HEADER = 24  # bytes at the start of a buffer, where most formats keep what their readers test first
_LONGEST = 4096  # elements
_LONGEST_CUT = 64  # elements
_EDGES = (0, 1, -1, 2, 0x7F, 0x80)


def guided_variations(given: Input, numbers: Sequence[int]) -> Iterator[Input]:
    """Each of some numbers at each of the first offsets of each buffer, as each scalar and as the length.

    The numbers are those that the code near a branch which has gone only one way compares with, and so the likeliest
    to turn it.
    """
    lengths = (number for number in numbers if 0 <= number <= _LONGEST and given.sweep.solver.has_length)
    resized = filter(None, (given.sweep.resized(given, length) for length in lengths))
    return filter(given.sweep.admits, chain(_with_scalars(given, numbers), resized, _with_headers(given, numbers)))


def _with_scalars(given: Input, numbers: Sequence[int]) -> Iterator[Input]:
    for variable in given.sweep.parameters.variables.values():
        fitting = (number for number in numbers if variable.is_integer and variable.low <= number <= variable.high)
        yield from (given.with_variables({variable.name: number}) for number in fitting)


def _with_headers(given: Input, numbers: Sequence[int]) -> Iterator[Input]:
    buffers = _integer_buffers(given)
    for offset in range(_HEADER):
        for name, (width, data) in buffers.items():
            for word in (word for number in numbers for word in _encodings(number, width)):
                if offset * width + len(word) <= len(data):
                    yield _patched(given, name, offset * width, word)


def extreme_variations(given: Input) -> Iterator[Input]:
    """The input with each of its first words very large, as an unchecked index or size may be; and then cut short."""
    lengths = range(min(given.length, _LONGEST_CUT)) if given.sweep.solver.has_length else ()
    cut = filter(None, (given.sweep.resized(_frozen(given), length) for length in lengths))
    return filter(given.sweep.admits, chain(_with_headers(given, (-1, 0x7F)), cut))


def variation(given: Input, numbers: Sequence[int], random: Random) -> Input | None:
    """An input with a few random changes, or None if the hints rule that out. `numbers` are the code's constants."""
    for _ in range(random.choice((1, 1, 2, 4))):
        draw = random.random()
        change = _resized if draw < 0.15 else _with_a_scalar if draw < 0.3 else _with_a_word
        given = change(given, numbers, random) or given
    return given if given.sweep.admits(given) else None


def _resized(given: Input, numbers: Sequence[int], random: Random) -> Input | None:
    """The input with other lengths, and the same contents as far as they go."""
    sweep, given = given.sweep, _frozen(given)
    near = (given.length + random.randint(-4, 16), 2 * given.length, abs(random.choice(numbers or [0])))
    length = min(max(random.choice(near), 0), _LONGEST)
    if len(sweep.independent) > 1 and random.random() < 0.5:
        own = {name: given.variables[name] for name in sweep.independent} | {random.choice(sweep.independent): length}
        return sweep.resized(given, max(own.values()), own)
    return sweep.resized(given, length) if sweep.solver.has_length else None


def _with_a_scalar(given: Input, numbers: Sequence[int], random: Random) -> Input | None:
    edges = given.sweep.solver.edges
    if not edges:
        return _with_a_word(given, numbers, random)
    variable = given.sweep.parameters.variables[random.choice(list(edges))]
    value = random.choice(edges[variable.name]) if random.random() < 0.7 else random_value(variable, random)
    changed = given.with_variables({variable.name: value})
    return changed if given.sweep.solver.admits(changed.variables) else None


def _with_a_word(given: Input, numbers: Sequence[int], random: Random) -> Input | None:
    if not (buffers := _integer_buffers(given)):
        return _with_a_scalar(given, numbers, random) if given.sweep.solver.edges else None
    name = random.choice(list(buffers))
    width, data = buffers[name]
    count = len(data) // width
    offset = width * random.choice((random.randrange(min(count, _HEADER)), random.randrange(count)))
    if random.random() < 0.2:  # A piece from elsewhere makes the repeats that matchers and decoders look for.
        start = width * random.randrange(count)
        return _patched(given, name, offset, data[start : start + width * random.choice((1, 4, 8, 32))])
    if random.random() < 0.1:  # A run gets a scanner through a whole block.
        byte = random.choice((data[offset], random.choice(USUAL_BYTES)))
        return _patched(given, name, random.choice((0, offset)), bytes([byte]) * width * random.randrange(4, 40))
    old, sign = int.from_bytes(data[offset : offset + width], "little"), 1 << 8 * width - 1
    constant = random.choice(numbers or [0]) + random.choice((0, 0, 1, -1))
    choices = (
        constant,
        constant,
        random.choice((*_EDGES, sign)),
        old + random.randint(-8, 8),
        random.getrandbits(8 * width),
    )
    return _patched(given, name, offset, random.choice(_encodings(random.choice(choices), width)))


def _integer_buffers(given: Input) -> dict[str, tuple[int, bytes]]:
    """The width of the words, and the contents, of each buffer in which any bytes are a valid value."""
    memories = given.memories.items()
    return {name: (min(m.element.widths), data) for name, (m, data) in memories if data and not m.element.not_integers}


def _encodings(number: int, width: int) -> list[bytes]:
    """The ways in which a number may stand in a buffer. In one of bytes it may take several, in either order."""
    sizes = islice((size for size in (1, 2, 4, 8) if size >= width and -1 << 8 * size - 1 <= number < 1 << 8 * size), 1)
    little = [(number % (1 << 8 * size)).to_bytes(size, "little") for size in [*sizes] or [width]]
    return list(dict.fromkeys([*little, *(word[::-1] for word in little if width == 1)]))


def _patched(given: Input, name: str, offset: int, word: bytes) -> Input:
    data = given.memories[name][1]
    patched = data[:offset] + word + data[offset + len(word) :]
    return given.changed(contents={**given.contents, name: patched[: len(data)]})


def _frozen(given: Input) -> Input:
    """The input with contents of its own, which stay as they are when its length changes."""
    return given.changed(contents={name: data for name, (_, data) in given.memories.items()})
