"""Keeps a program's host code in the cache, since its next run is most often of a build that differs little.

The kept words are compared with the program's, so whatever has changed is translated again.
"""

from __future__ import annotations

from itertools import compress
from operator import ne
from zlib import crc32

from gotool import cache
from gotool.emu.loong64 import store
from gotool.emu.loong64.translator import PAGE_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.code import LoadedCode
    from gotool.emu.loong64.translator import Layout, Translator

_ENTRIES = 64  # Programs share this many, of about 3 MB each.
_STRETCH_WORDS, _MOST_EDITS = 64, 24  # A stretch with more changed words than this holds other code now.
_LEAST_GAIN = 2000  # The further pieces for which an entry is written again.


class KeptLayout:
    def __init__(self, name: str) -> None:
        self._name = str(crc32(name.encode(errors="replace")) % _ENTRIES)
        self._key = name, store.stamp()
        self._kept = cache.load("layouts", self._name, self._key)
        self._least_pieces = _LEAST_GAIN

    def give_to(self, translator: Translator, code: LoadedCode) -> None:
        """Have a new translator start from the layout, unless a third of that is out of date."""
        kept, self._kept = self._kept, None
        if kept and kept[0] == translator.identity:
            layout = kept[1]
            edited, moved = _changes(layout, code)
            if 3 * (len(edited) + len(moved)) < len(layout[1]) // 4:
                translator.resume(layout, edited, moved)
                self._least_pieces += translator.pieces + len(moved)

    def save(self, translator: Translator) -> None:
        if translator.pieces >= self._least_pieces:
            cache.store("layouts", self._name, self._key, (translator.identity, translator.layout()))


def _changes(layout: Layout, code: LoadedCode) -> tuple[list[int], list[int]]:
    """The indexes of the translated words that have changed alone, and of those in stretches that have changed."""
    edited: list[int] = []
    moved: list[int] = []
    for first, (before, table) in layout[-1].items():
        now = code.data[4 * first : 4 * (first + PAGE_WORDS)].ljust(len(before), b"\0")
        old, new, offsets = (memoryview(each).cast("I") for each in (before, now, table))
        for start in range(0, PAGE_WORDS, _STRETCH_WORDS) if now != before else ():
            part = slice(start, start + _STRETCH_WORDS)
            if old[part] != new[part]:
                changed = list(compress(range(start, part.stop), map(ne, old[part], new[part])))
                if len(changed) > _MOST_EDITS:
                    moved += compress(range(first + start, first + part.stop), offsets[part])
                else:
                    edited += [first + index for index in changed if offsets[index]]
    return edited, moved
