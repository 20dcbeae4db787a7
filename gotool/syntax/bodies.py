"""Finds function bodies without making tokens of them, for when only a file's declarations matter."""

from __future__ import annotations

import re

from gotool.syntax.scanner import COMMENT_PATTERN, QUOTED_PATTERN

# A function's heading as gofmt leaves it. One in another form is not recognised, and its body is simply parsed.
_HEADING = (
    r"\nfunc (?:\([^()\n]*\) )?\w+(?=[(\[])"  # the receiver and the name
    r"(?:[,(]\r?\n(?!func )|(?:struct|interface)\{\}|\.(?!\.\.\])|[\w \t,()*\[\]<~|-])*+"  # the signature
)
_NEXT_BRACE = re.compile(
    rf"(?:[^{{}}/\"'`\n]+|\n(?!func )|{COMMENT_PATTERN}|{QUOTED_PATTERN}|/)*+(?:({_HEADING}(?<=[ )])\{{)|[{{}}\n])"
)


def spans_outside_bodies(text: str) -> list[tuple[int, int]]:
    """The stretches of text that remain when what is between the braces of each top-level function is cut out."""
    spans = []
    kept_from = body_start = depth = offset = 0
    while match := _NEXT_BRACE.match(text, offset):
        offset = match.end()
        if text[offset - 1] == "{":
            if not depth and match.lastindex and not text.endswith(("struct {", "interface {"), 0, offset):
                body_start = offset
            depth += 1
        elif text[offset - 1] == "}":
            depth -= 1
            if not depth and body_start:
                spans.append((kept_from, body_start))
                kept_from, body_start = offset - 1, 0
    return [*spans, (kept_from, len(text))]
