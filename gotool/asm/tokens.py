"""Splits assembly into lines of tokens. A token is its text."""

from __future__ import annotations

import functools
import re

from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    #: A line's number, text and tokens.
    Line = tuple[int, str, list[str]]

END = "\n"  #: the token that stands for the end of a file

_QUOTED = r""" "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' """
# A name may hold the middle dot and the division slash, which stand for the `.` and `/` of a package path.
# The ASCII ranges are there for speed: they spare most characters a look-up in Unicode's tables.
_TOKEN = rf"""(?x) [ \t]*+ ( [A-Za-z_][A-Za-z0-9_\w·∕]* | [,()$] | 0[xX][0-9A-Fa-f]*+(?:[pP][-+]|[\w.])*+
    | \.?\d(?:[eE][-+]|[\w.])*+ | [\w·∕]+ | //.* | << | >> | -> | @> | {_QUOTED} | [^ \t\r] )"""


@functools.cache
def _tokenizer() -> Callable[[str], list[str]]:
    return re.compile(_TOKEN).findall


def tokenize(text: str) -> list[str]:
    return _tokenizer()(text)


def is_name(token: str) -> bool:
    first = token[:1]
    return first.isalpha() or first in ("_", "·", "∕")


def check_literals(tokens: list[str]) -> None:
    """Go's scanner refuses a lone quotation mark even in lines that are never assembled."""
    if '"' in tokens or "'" in tokens:
        raise AsmError("literal not terminated")


def has_unfinished_line(text: str) -> bool:
    """Whether a statement or a directive runs into the end of a file."""
    if text.endswith("\n"):
        return False
    *_, (_, _, tokens) = scan(text)
    return bool(tokens) and tokens[-1] != ";"


def scan(text: str, *, marks_end: bool = False) -> Iterator[Line]:
    """A file's lines, without comments. With `marks_end`, the tokens of the last are followed by END."""
    text = text.replace("\r", "")
    if "/*" in text:
        text = re.sub(rf"(?x) {_QUOTED} | //.* | /\*[\s\S]*?(?:\*/|\Z)", _without_block_comment, text)
    number, tokenize = 0, _tokenizer()
    known: dict[str, list[str]] = {"": []}  # a third of all lines are repeated, and nobody changes the lists
    lines = text.split("\n")
    last = lines.pop() if marks_end else None
    for line in lines:
        number += 1 + line.count("\r") if "\r" in line else 1
        code, comment, _ = line.partition("//")
        if comment and ('"' in code or "'" in code):  # the slashes may be in a string
            yield number, line, [token for token in tokenize(line.strip(" \t")) if token[:2] != "//"]
        else:
            code = code.strip(" \t")
            tokens = known.get(code)
            if tokens is None:
                tokens = known[code] = tokenize(code)
            yield number, line, tokens
    if last is not None:
        yield number + 1 + last.count("\r"), last, [*(token for token in tokenize(last) if token[:2] != "//"), END]


def _without_block_comment(match: re.Match[str]) -> str:
    """A block comment does not end a statement, so its line breaks are kept as carriage returns, to be counted."""
    text = match[0]
    if not text.startswith("/*"):
        return text
    return " " + "\r" * text.count("\n") if text[2:].endswith("*/") else " /*"
