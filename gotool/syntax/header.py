"""Reads a Go file's package name and imports without parsing the rest, and so without loading the grammar."""

from __future__ import annotations

import re

from gotool.syntax.constraints import header_end


def package_name(text: str) -> str:
    """The name in the package clause, or "" if the file does not start with one."""
    start = header_end(text)
    if not text.startswith("package", start):
        return ""
    name = re.compile(r"\w*").match(text, header_end(text, start + len("package")))
    return name[0] if name else ""


def imports(text: str) -> list[tuple[int, str]]:
    """The offset and the path of each import. The parser is what reports malformed ones."""
    from gotool.syntax.literals import LiteralError, string_value
    from gotool.syntax.scanner import LEXEME

    found = []
    for match in LEXEME.finditer(text):
        lexeme = match[0].rstrip()
        if lexeme in ("const", "func", "type", "var"):
            break
        if lexeme.startswith(('"', "`")):
            try:
                found.append((match.start(), string_value(lexeme).decode(errors="replace")))
            except LiteralError:
                break
    return found
