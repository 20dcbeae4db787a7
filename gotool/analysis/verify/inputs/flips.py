"""Rows of a batch that are all zeros, or equal in every buffer, but for a bit or two.

A test for zero or for equality gives one answer for nearly all other contents, whichever bytes it forgets to look at.
"""

from __future__ import annotations

import numpy as np

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.verify.inputs.rules import Rows

_WORD = 8  # bytes
_ANY = -1
#: Each round flips a bit in one byte after the other. It has the bit, whether that is flipped in a second word too, so
#: that a sum or an exclusive or cancels it, and whether the other bytes are zeros.
_ROUNDS = np.array([(7, 0, 1), (0, 0, 1), (_ANY, 1, 1), (_ANY, 0, 0), (_ANY, 0, 1), (_ANY, 1, 0), (_ANY, 0, 0)])
_FILLINGS = (0xFF, ord("0"), ord("a"))


def write_flips(buffers: Sequence[Rows], done: int, random: np.random.Generator) -> None:
    """Overwrite as many rows of each buffer, and go on from the `done` rows of earlier batches.

    Rows that are not zeros are all one byte, or have the first buffer's contents.
    """
    count, widest = len(buffers[0]), max(each.shape[1] for each in buffers)
    numbers = np.arange(count)
    bits, is_pair, is_zeros = _ROUNDS[(done + numbers) // widest % len(_ROUNDS)].T
    masks = (1 << np.where(bits == _ANY, random.integers(8, size=count), bits)).astype(np.uint8)
    fillings = np.where(is_zeros, 0, random.choice(_FILLINGS, count)).astype(np.uint8)
    is_copy, first = (is_zeros == 0) & (random.random(count) < 0.5) & (len(buffers) > 1), buffers[0].copy()
    chosen = random.integers(len(buffers), size=count)
    for index, rows in enumerate(buffers):
        size, own = rows.shape[1], numbers[chosen == index]
        rows[:] = fillings[:, None]
        if rows.shape == first.shape:
            rows[is_copy] = first[is_copy]
        order = np.argsort(-(np.arange(size) % _WORD), kind="stable")  # With it, few rows still reach every word.
        places = order[(done + own) % size]
        rows[own, places] ^= masks[own]
        others = (places + _WORD * random.integers(1, max(size // _WORD, 2), len(own))) % size
        rows[own, others] ^= masks[own] * is_pair[own].astype(np.uint8)
