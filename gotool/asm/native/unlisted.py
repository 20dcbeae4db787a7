"""Finds the word for an instruction of an extension that has no rows, such as SVE, from capstone alone.

Such an instruction keeps two registers in its low ten bits. So capstone is shown every value of the other bits, once,
and the words are kept in the cache by their mnemonics. To assemble a line, we take the words whose text is nearest to
it, and settle their low bits, a register at a time.
"""

from __future__ import annotations

import functools
import os
from array import array

from gotool import cache
from gotool.arch.disassembler import disassembler, library_path
from gotool.asm.native.aliases import values_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.native import Statement, Syntax, Value

_FORMAT = 1  # of the entry in the cache
_LOW_BITS = 10
_FAR = 1000  # more than any distance between two statements of one mnemonic
_MOST_COMPLETED = 40  # so many of the nearest words have their low bits tried


def _learn(syntax: Syntax, bits: int, mask: int) -> dict[str, bytes]:
    text_of, order = disassembler(syntax.backend).text, syntax.backend.byte_order
    words: dict[str, array[int]] = {}
    for high in values_of(0xFFFFFFFF & ~mask & -1 << _LOW_BITS):
        third = high >> 16 & 31
        seen = {""}
        # Bit 4 is part of some opcodes, and some aliases need the third register in the other places too.
        for low in (0x41, 0x51, third << 5 | 1, 0x40 | third):
            word = bits | high | low
            mnemonic = text_of(word.to_bytes(4, order)).partition(" ")[0]
            if not mnemonic and low == 0x41:
                word ^= 0x41  # some have no register there, but fixed bits
                mnemonic = text_of(word.to_bytes(4, order)).partition(" ")[0]
            if mnemonic not in seen:
                seen.add(mnemonic)
                words.setdefault(mnemonic, array("I")).append(word)
    return {mnemonic: each.tobytes() for mnemonic, each in words.items()}


@functools.cache
def _words_by_mnemonic(syntax: Syntax, bits: int, mask: int) -> dict[str, bytes]:
    key = _FORMAT, bits, mask, os.path.getsize(library_path())
    words: dict[str, bytes] | None = cache.load("unlisted", syntax.backend.arch, key)
    if words is None:
        cache.store("unlisted", syntax.backend.arch, key, words := _learn(syntax, bits, mask))
    return words


@functools.lru_cache(maxsize=64)
def _samples(syntax: Syntax, group: tuple[int, int], mnemonic: str) -> list[tuple[int, Statement]]:
    backend, words = syntax.backend, array("I", _words_by_mnemonic(syntax, *group).get(mnemonic, b""))
    return [(word, syntax.read(disassembler(backend).text(backend.to_bytes(word)))) for word in words]


def _kind(token: str | Value) -> str:
    return token.rstrip("0123456789") if isinstance(token, str) else token[0]


def _distance(written: Statement, printed: Statement) -> int:
    """How many tokens differ. One of another kind weighs more, since the low bits seldom change that."""
    pairs = [(ours, theirs) for ours, theirs in zip(written, printed, strict=False) if ours != theirs]
    return sum(1 if _kind(ours) == _kind(theirs) else 3 for ours, theirs in pairs) + abs(len(written) - len(printed))


def find_unlisted(syntax: Syntax, text: str) -> int | None:
    """The word for a line of such an extension, or None."""
    group, written = syntax.unlisted_group(text), syntax.read(text)
    statements = [written, *syntax.synonyms(written)] if group else []
    return next((word for each in statements if group and (word := _nearest(syntax, group, each)) is not None), None)


def _nearest(syntax: Syntax, group: tuple[int, int], written: Statement) -> int | None:
    backend = syntax.backend
    text_of = disassembler(backend).text
    nearest = sorted(_samples(syntax, group, str(written[0])), key=lambda sample: _distance(written, sample[1]))

    def distance(word: int) -> int:
        printed = text_of(backend.to_bytes(word))
        return _distance(written, syntax.read(printed)) if printed.startswith(f"{written[0]} ") else _FAR

    for word, _ in nearest[:_MOST_COMPLETED]:
        for shift in (5, 0, 5):
            word = min((word & ~(31 << shift) | value << shift for value in range(32)), key=distance)
            if not distance(word):
                return word
    return None
