"""Checks each WORD against the instruction in its comment, which is what its readers take it for."""

from __future__ import annotations

import re
from collections import Counter

from gotool.analysis.codes import static

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.findings import Finding
    from gotool.analysis.vet.package import AsmFunction
    from gotool.obj.origin import Origin
    from gotool.obj.prog import Prog

_COMMENT = re.compile(r"/[/*](.*)")
_LITERAL = re.compile(r"\bWORD\s+\$\(?0x[0-9a-fA-F]+\)?\s*;?\s*\\?\s*/[/*]")


def word_comments(function: AsmFunction) -> Iterator[Finding]:
    """Words that no path reaches are checked too, since a wrong word may be what ends the path."""
    words = [prog for prog in function.symbol.text if prog.mnemonic == "WORD" and not prog.inserted]
    if not words:
        return
    sizes = Counter(key for prog in function.symbol.text if prog.size and prog.written for key in _lines(prog.origin))
    for prog in words:
        if not prog.code.relocations and (comment := _comment(prog.origin, sizes)):
            yield from _compare(function, prog, comment)


def _lines(origin: Origin) -> list[tuple[object, ...]]:
    """A key for each line that led to a statement, from the outermost in, which tells the uses of a macro apart."""
    places = [(step.source.name, step.line) for step in origin.chain()]
    return [tuple(places[: depth + 1]) for depth in range(len(places))]


def _comment(origin: Origin, sizes: Counter[tuple[object, ...]]) -> str:
    """The comment of a line that gives this word and no other.

    In a macro's body the word must be a literal, since the comment can otherwise only stand for one of its uses.
    """
    for step, key in reversed(list(zip(origin.chain(), _lines(origin), strict=True))):
        is_specific = sizes[key] == 1 and (not step.macro or _LITERAL.search(step.text))
        if is_specific and (match := _COMMENT.search(step.text)):
            return match[1]
    return ""


def _compare(function: AsmFunction, prog: Prog, comment: str) -> Iterator[Finding]:
    from gotool.analysis.vet.readings import meant_word, shown

    word = prog.code.words[0]
    if meant := meant_word(function.backend, word, comment):
        actual = f"`{text}`" if (text := shown(function.backend, word)) else "no instruction"
        yield function.finding(
            prog, static.WORD_COMMENT, f"{word:#010x} is {actual}, but `{meant[0]}` is {meant[1]:#010x}"
        )
