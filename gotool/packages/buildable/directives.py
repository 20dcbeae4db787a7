"""Finds the comments that start with `//go:`, and the declaration that each applies to."""

from __future__ import annotations

import re

from gotool.syntax import nodes
from gotool.syntax.comments import comments

_BLANKS = re.compile(r"\s*")


class Directive:
    """`//go:verb arguments`. Its `pos` is after the slashes, where the compiler reports it."""

    __slots__ = ("arguments", "file", "is_alone", "pos", "target", "text", "verb")

    def __init__(self, file: nodes.File, pos: int, text: str, target: nodes.Node | None) -> None:
        self.file = file
        self.pos = pos + len("//")
        self.text = text
        self.verb, _, self.arguments = text.removeprefix("//go:").partition(" ")
        self.target = target  #: The declaration or spec that starts at the next token, if one does.
        before = file.source.text[file.source.text.rfind("\n", 0, pos - file.base) + 1 : pos - file.base]
        self.is_alone = not before.strip()  #: Whether the directive has its line to itself.


def find_directives(file: nodes.File) -> list[Directive]:
    text, base = file.source.text, file.base
    if "//go:" not in text:
        return []
    declarations = {node.pos: node for node in file.walk() if isinstance(node, (nodes.Decl, nodes.ValueSpec))}
    next_token: dict[int, int] = {}  # the position of the token that follows each comment
    found = []
    for comment in reversed(comments(file)):
        blanks = _BLANKS.match(text, comment.end - base)
        following = base + blanks.end() if blanks else comment.end
        next_token[comment.pos] = next_token.get(following, following)
        if comment.text.startswith("//go:"):
            found.append(Directive(file, comment.pos, comment.text, declarations.get(next_token[comment.pos])))
    return found[::-1]
