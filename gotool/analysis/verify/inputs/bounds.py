"""Rows of a batch that lie at or next to a number of several words which the code has, such as a modulus.

A comparison or a reduction that is off by one, or loses a borrow, is only wrong where most words are that number's.
"""

from __future__ import annotations

from itertools import islice

import numpy as np

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.verify.inputs.rules import Rows

_WORD = 8  # bytes
_MOST_WORDS, _MOST_NUMBERS = 9, 12
_NARROW = 1 << 33  # A word that is nearer to zero than this may be a count or a mask.
_STEPS = (0, 0, 0, 0, 0, 0, 0, 1, -1)
_SHARE_OF_OWN = 0.1  # of the words, which stay as they were


def likely_bounds(runs: Sequence[Sequence[int]], size: int, *, may_be_big_endian: bool) -> list[tuple[list[int], bool]]:
    """The words of the numbers that a buffer may be compared with, and whether it would have them big-endian.

    `runs` are words that the code has one after the other. The buffer may hold several numbers, as a point does.
    """
    count, rest = divmod(size, _WORD)
    found = dict.fromkeys(each for run in runs for each in _numbers(run, count) if any(map(_is_wide, each)))
    orders = (False, True) if may_be_big_endian else (False,)
    return [(list(each), order) for each in islice(found, 0 if rest else _MOST_NUMBERS) for order in orders]


def _numbers(run: Sequence[int], count: int) -> Iterator[tuple[int, ...]]:
    if 1 < len(run) <= _MOST_WORDS and count and not count % len(run):
        yield tuple(run)
    elif 1 < count <= _MOST_WORDS:
        yield from (tuple(run[start : start + count]) for start in range(len(run) - count + 1))


def _is_wide(word: int) -> bool:
    return _NARROW <= word <= (1 << 64) - _NARROW


def write_near(rows: Rows, words: Sequence[int], is_big_endian: bool, random: np.random.Generator) -> None:
    """Overwrite some rows with a number, but for a few of its words. A quarter get 0, 1 or 2, to add to such a one."""
    ordered = rows[:, ::-1] if is_big_endian else rows
    own = ordered.copy().view("<u8")
    near = np.resize(np.array(words, "<u8"), own.shape[1]) + random.choice(_STEPS, own.shape).astype("<u8")
    np.copyto(near, own, where=random.random(own.shape) < _SHARE_OF_OWN)
    small = np.flatnonzero(random.random(len(rows)) < 1 / 4)
    near[small] = 0
    near[small, :: len(words)] = random.integers(3, size=(len(small), 1), dtype=np.uint64)
    ordered[:] = near.view(np.uint8)
