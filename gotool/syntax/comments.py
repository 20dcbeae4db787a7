"""Finds a parsed file's comments. The parser drops them, since few runs want any."""

from __future__ import annotations

import re
from bisect import bisect_right

from gotool.syntax.scanner import COMMENT_PATTERN, QUOTED_PATTERN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.syntax.nodes import File, Node


class Comment:
    """`text` includes the `//`, or the `/*` and `*/`."""

    __slots__ = ("end", "pos", "text")

    def __init__(self, pos: int, text: str) -> None:
        self.pos = pos
        self.end = pos + len(text)
        self.text = text.replace("\r", "")

    def __repr__(self) -> str:
        return f"<Comment {self.text!r}>"


def comments(file: File) -> list[Comment]:
    """Every comment, in order."""
    return _between(file, file.base, file.base + len(file.source.text))


def doc_comments(file: File, node: Node) -> list[Comment]:
    """The comments directly above a declaration, spec or field, or above the package clause if `node` is the file."""
    earlier = bisect_right(file.decls, node.pos, key=lambda decl: decl.pos) - 2
    text, base = file.source.text, file.base
    doc: list[Comment] = []
    below = node.pos
    for comment in reversed(_between(file, file.decls[earlier].end if earlier >= 0 else base, node.pos)):
        gap = text[comment.end - base : below - base]
        line_start = text.rfind("\n", 0, comment.pos - base) + 1
        if gap.strip() or gap.count("\n") > 1 or text[line_start : comment.pos - base].strip():
            break
        doc.append(comment)
        below = comment.pos
    return doc[::-1]


def doc_lines(file: File, node: Node) -> list[str]:
    """The lines of `doc_comments`, as written: directives such as `//go:noescape` are among them."""
    return [line for comment in doc_comments(file, node) for line in comment.text.split("\n")]


def _between(file: File, start: int, stop: int) -> list[Comment]:
    pattern = re.compile(f"({COMMENT_PATTERN})|{QUOTED_PATTERN}")
    matches = pattern.finditer(file.source.text, start - file.base, stop - file.base)
    return [Comment(file.base + match.start(), match[0]) for match in matches if match.lastindex]
