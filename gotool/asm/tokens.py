"""Splits assembly into lines of tokens. A token is its text."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    #: A line's number, text and tokens.
    Line = tuple[int, str, list[str]]

_QUOTED = r""" "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' """
# A name may hold the middle dot and the division slash, which stand for the `.` and `/` of a package path.
# The ASCII ranges are there for speed: they spare most characters a look-up in Unicode's tables.
tokenize = re.compile(
    rf"""(?x) [ \t]*+ ( [A-Za-z_][A-Za-z0-9_\w·∕]* | [,()$] | 0[xX][0-9A-Fa-f]*+(?:[pP][-+]|[\w.])*+
    | \.?\d(?:[eE][-+]|[\w.])*+ | [\w·∕]+ | //.* | << | >> | -> | @> | {_QUOTED} | [^ \t\r] )"""
).findall


def is_name(token: str) -> bool:
    first = token[:1]
    return first.isalpha() or first in ("_", "·", "∕")


def scan(text: str) -> Iterator[Line]:
    """A file's lines, without comments."""
    text = text.replace("\r", "")
    if "/*" in text:
        text = re.sub(rf"(?x) {_QUOTED} | //.* | /\*[\s\S]*?(?:\*/|\Z)", _without_block_comment, text)
    number = 0
    for line in text.split("\n"):
        number += 1 + line.count("\r")
        code, comment, _ = line.partition("//")
        if comment and ('"' in code or "'" in code):  # the slashes may be in a string
            yield number, line, [token for token in tokenize(line.strip(" \t")) if token[:2] != "//"]
        else:
            code = code.strip(" \t")
            yield number, line, tokenize(code) if code else []


def _without_block_comment(match: re.Match[str]) -> str:
    """A block comment does not end a statement, so its line breaks are kept as carriage returns, to be counted."""
    text = match[0]
    if not text.startswith("/*"):
        return text
    return " " + "\r" * text.count("\n") if text[2:].endswith("*/") else " /*"
