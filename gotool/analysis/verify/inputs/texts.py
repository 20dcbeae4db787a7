"""Rows of a batch that hold text, for the code that scans, compares or parses it.

Such code stops at the first byte that it does not like, so each row is sound throughout, or has just one flaw.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gotool.analysis.verify.inputs import contents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.verify.inputs.rules import Rows

_KINDS = (contents.UNICODE, contents.UNICODE, contents.TEXT, contents.DIGITS, contents.RUNS, contents.TWO_LETTERS)
_CASE_BIT = 0x20
_BLOCK = 16  # bytes
_CLASSES = (b"09", b"AZ", b"az")  # The first and the last of each range of characters.


def text_rows(sizes: Sequence[int], count: int, random: np.random.Generator) -> Iterator[Rows]:
    """The rows for each of some buffers. Where two have one size, half have the same text, in either case."""
    before = None
    for size in sizes:
        rows = np.empty((count, size), np.uint8)
        for number, kind in enumerate(_KINDS):
            part = rows[number :: len(_KINDS)]
            part[:] = _windows(contents.text_stock(kind), size, len(part), random)
        if before is not None and before.shape == rows.shape:
            np.copyto(rows, _recased(before, random), where=random.random((count, 1)) < 0.5)
        before = rows
        yield _flawed(rows, random)


def _windows(stock: bytes, size: int, count: int, random: np.random.Generator) -> Rows:
    """Pieces of a text that cut no character of UTF-8 in two."""
    text = np.frombuffer(stock * (size // len(stock) + 2), np.uint8)
    is_start = text >> 6 != 2
    starts = np.flatnonzero(is_start[:-size] & is_start[size:])
    windows: Rows = sliding_window_view(text, size)[random.choice(starts, count)]
    return windows


def _recased(rows: Rows, random: np.random.Generator) -> Rows:
    """In half of the rows, about half of the letters change their case."""
    is_letter = ((rows | _CASE_BIT) >= ord("a")) & ((rows | _CASE_BIT) <= ord("z"))
    is_chosen = random.integers(2, size=rows.shape, dtype=bool) & (random.random((len(rows), 1)) < 0.5)
    return np.where(is_letter & is_chosen, rows ^ _CASE_BIT, rows)


def _flawed(rows: Rows, random: np.random.Generator) -> Rows:
    """A copy in which half of the rows have one wrong byte: a likely flaw, or a neighbour of the right one's class.

    It often lies where two blocks meet, since vector code must carry its state from one to the next.
    """
    flawed, chosen = rows.copy(), np.flatnonzero(random.random(len(rows)) < 0.5)
    size = rows.shape[1]
    seams = [place for start in range(_BLOCK, size, _BLOCK) for place in (start - 1, start, start)] or [size - 1]
    is_at_seam = random.random(len(chosen)) < 0.5
    places = np.where(is_at_seam, random.choice(seams, len(chosen)), random.integers(size, size=len(chosen)))
    right, likely = rows[chosen, places], np.frombuffer(contents.FLAWS, np.uint8)
    wrong = [*_neighbours(right), right ^ _CASE_BIT, *random.choice(likely, (3, len(chosen)))]
    flawed[chosen, places] = np.choose(random.integers(len(wrong), size=len(chosen)), wrong)
    return flawed


def _neighbours(characters: Rows) -> tuple[Rows, Rows]:
    """The byte below and the byte above each. For a digit or a letter, they are the nearest that are none."""
    below, above = characters - 1, characters + 1
    for first, last in _CLASSES:
        is_member = (characters >= first) & (characters <= last)
        below[is_member], above[is_member] = first - 1, last + 1
    return below, above
