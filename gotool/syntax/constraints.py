"""Build constraints: the `//go:build` line at the top of a Go or assembly file, and the older `// +build` lines."""

from __future__ import annotations

import re
from itertools import takewhile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    #: A tag, or "!", "&&" or "||" with its operands.
    Constraint = str | tuple[str, list["Constraint"]]

MAX_TERMS = 1000
_MAX_NESTING = 100


class ConstraintError(ValueError):
    """A malformed `//go:build` line, which starts at `offset`."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


def header_end(text: str, start: int = 0) -> int:
    """The offset of the first thing from `start` on that is neither blank nor a comment."""
    match = re.compile(r"(?:\s+|//.*|/\*(?s:.*?)\*/)*+").match(text, start)
    return match.end() if match else start


def file_constraint(text: str) -> Constraint | None:
    """The constraint in a file's leading comments, if there is one."""
    header = text[: header_end(text)]
    if "build" not in header:
        return None
    if "/*" in header:  # what a block comment holds is no directive, nor is what follows it: mask it with stars
        header = re.sub(r"//.*|/\*(?s:.*?)\*/", lambda m: m[0] if m[0][1] == "/" else "*" * len(m[0]), header)
    found: Constraint | None = None
    offset = 0
    for line in header.split("\n"):
        if line.split(None, 1)[:1] == ["//go:build"]:
            if found:
                raise ConstraintError("multiple //go:build comments", offset)
            found = _ExpressionParser(line.strip().removeprefix("//go:build"), offset).parse()
        offset += len(line) + 1
    return found or (_plus_build_constraint(header) if "+build" in header else None)


def _plus_build_constraint(header: str) -> Constraint:
    """Lines are joined by "and", words by "or", and commas mean "and". They count only above a blank line."""
    before_block_comment = takewhile(lambda line: not line.startswith("*"), map(str.strip, header.split("\n")[:-1]))
    lines = list(before_block_comment)
    while lines and lines[-1]:
        lines.pop()
    required: list[Constraint] = []
    for line in lines:
        words = line.removeprefix("//").split()
        if words[:1] == ["+build"]:
            required.append(("||", [("&&", [*map(_signed_tag, word.split(","))]) for word in words[1:]]))
    return "&&", required


def _signed_tag(text: str) -> Constraint:
    return ("!", [text[1:]]) if text.startswith("!") else text


def satisfied(constraint: Constraint, tags: Container[str]) -> bool:
    if isinstance(constraint, str):
        return constraint in tags
    operator, operands = constraint
    results = [satisfied(operand, tags) for operand in operands]
    return not results[0] if operator == "!" else all(results) if operator == "&&" else any(results)


def least_go_version(header: str) -> str:
    """The oldest Go that can satisfy the `//go:build` line, such as "go1.21", or "" if the line implies none."""
    try:
        constraint = file_constraint(header) if "//go:build" in header else None
    except ConstraintError:
        return ""  # choosing the package's files reports it
    minor = _least_minor(constraint, negated=False) if constraint else -1
    return "" if minor < 0 else f"go1.{minor}" if minor else "go1"


def _least_minor(constraint: Constraint, *, negated: bool) -> int:
    if isinstance(constraint, str):
        release = None if negated else re.fullmatch(r"go1(?:\.([0-9]{1,9}))?", constraint)
        return int(release[1] or 0) if release else -1
    operator, operands = constraint
    minors = [_least_minor(operand, negated=negated != (operator == "!")) for operand in operands]
    needs_all = (operator == "&&") != negated
    return max(minors, default=-1) if needs_all else min(minors, default=-1)


class _ExpressionParser:
    """`!` binds tighter than `&&`, and that tighter than `||`."""

    def __init__(self, text: str, offset: int) -> None:
        self._pending: list[str] = ["", *reversed(re.findall(r"[\w.]+|&&|\|\||\S", text))]
        self._offset = offset

    def parse(self) -> Constraint:
        if len(self._pending) > 2 * MAX_TERMS or self._pending.count("(") > _MAX_NESTING:
            raise self._error("build expression too large")
        constraint = self._series("||")
        if self._pending[-1]:
            raise self._error(f"unexpected token {self._pending[-1]}")
        return constraint

    def _error(self, message: str) -> ConstraintError:
        return ConstraintError(f"parsing //go:build line: {message}", self._offset)

    def _accept(self, token: str) -> bool:
        return self._pending[-1] == token and bool(self._pending.pop())

    def _series(self, operator: str) -> Constraint:
        operands: list[Constraint] = []
        while not operands or self._accept(operator):
            operands.append(self._series("&&") if operator == "||" else self._negation())
        return operands[0] if len(operands) == 1 else (operator, operands)

    def _negation(self) -> Constraint:
        if not self._accept("!"):
            return self._atom()
        if self._accept("!"):
            raise self._error("double negation not allowed")
        return "!", [self._atom()]

    def _atom(self) -> Constraint:
        if self._accept("("):
            inner = self._series("||")
            if not self._accept(")"):
                raise self._error("missing close paren")
            return inner
        token = self._pending.pop()
        if not (token[:1].isalnum() or token[:1] in ("_", ".")):
            raise self._error(f"unexpected token {token}" if token else "unexpected end of expression")
        return token
