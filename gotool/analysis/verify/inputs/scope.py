"""The scope of a function's hints: its parameters, the index `i`, and all that its file can see."""

from __future__ import annotations

import operator
import re

from gotool.analysis.verify.inputs.paths import EACH, Paths
from gotool.analysis.verify.inputs.refusals import HintError
from gotool.checker.operand import CONSTANT, VALUE, VARIABLE
from gotool.source import SourceError, SourceFile
from gotool.syntax import nodes
from gotool.syntax.parser import parse_expr
from gotool.syntax.printer import expr_string
from gotool.types import model
from gotool.types.objects import Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.packages.declarations import Declarations

_DEEPEST = 200  # Levels of an expression, which is translated and evaluated by recursion.
_MOST_BITS = 16384  # of a modulus
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "|": operator.or_,
    "<<": lambda x, y: x << min(max(y, 0), _MOST_BITS),
}


class Scope:
    def __init__(self, declarations: Declarations, file: nodes.File | None, parameters: dict[str, model.Type]) -> None:
        assert declarations.info
        self.declarations = declarations
        self.file = file
        self.parameters = parameters
        self.operands = declarations.info.operands
        self._texts: list[tuple[int, str]] = []  # Each expression that has been parsed, with its position.
        self.paths = Paths(parameters, declarations)

    def check(self, text: str) -> tuple[nodes.Expr, model.Type]:
        """Parse and type-check an expression. Raises `HintError`."""
        e = self._parse(text)
        return e, self._check(e)

    def text_of(self, e: nodes.Expr) -> str:
        """A part of an expression, as it was written."""
        start, text = next(each for each in reversed(self._texts) if each[0] <= e.pos)
        return text[e.pos - start : e.end - start]

    def parameters_in(self, e: nodes.Expr) -> list[str]:
        """The parameters whose names an expression has."""
        names = {part.name for part in e.walk() if isinstance(part, nodes.Ident)}
        return [name for name in self.parameters if name in names]

    def is_each(self, e: nodes.Node) -> bool:
        """Whether an expression is the index that stands for every element. A parameter of that name hides it."""
        return isinstance(e, nodes.Ident) and e.name == EACH and EACH not in self.parameters

    def indexed_by_each(self, e: nodes.Expr) -> nodes.Expr | None:
        """The first `a` of an `a[i]`, over which the index runs. It is None if the index does not occur."""
        parts = list(e.walk())
        indexed = (part.x for part in parts if isinstance(part, nodes.Index) and self.is_each(part.indices[0]))
        fields = {part.name for part in parts if isinstance(part, nodes.Selector)}
        if not (found := next(indexed, None)) and any(self.is_each(part) for part in parts if part not in fields):
            raise HintError(f"{EACH} stands for every index, so it must be one, as in a[{EACH}]")
        return found

    def large_integer(self, text: str) -> int:
        """A constant that may be wider than Go's own, such as `1<<521 - 1`, or words in braces, the least first."""
        if words := re.fullmatch(r"\{(.*?),?\s*\}", text):
            return sum(self._fold(self._parse(word)) << 64 * n for n, word in enumerate(words[1].split(",")))
        return self._fold(self._parse(text))

    def _fold(self, e: nodes.Expr) -> int:
        e = nodes.unparen(e)
        if isinstance(e, nodes.Binary) and e.op in _OPERATORS:
            value = _OPERATORS[e.op](self._fold(e.x), self._fold(e.y))
        elif isinstance(e, nodes.BasicLit) and e.kind == "int" and e.text[:2].lower() == "0x":
            value = int(e.text, 16)
        else:
            self._check(e)
            operand = self.operands[e]
            if operand.mode is not CONSTANT or type(operand.value) is not int:
                raise HintError(f"{expr_string(e)} is not an integer constant")
            value = operand.value
        if value.bit_length() > _MOST_BITS:
            raise HintError(f"a modulus may have up to {_MOST_BITS} bits")
        return value

    def _parse(self, text: str) -> nodes.Expr:
        try:
            e = parse_expr(self.declarations.fileset, SourceFile("<hint>", text := text.strip()))
        except SourceError as error:
            raise HintError(error.diagnostics[0].message) from None
        if _depth(e) > _DEEPEST:
            raise HintError(f"an expression may have up to {_DEEPEST} levels of operators and brackets")
        self._texts.append((e.pos, text))
        return e

    def _check(self, e: nodes.Expr) -> model.Type:
        checker = self.declarations.checker
        variables = [Var(name, type) for name, type in ({EACH: model.INT} | self.parameters).items()]
        known = set(checker.diagnostics)
        operand = checker.evaluate(e, variables, self.file)
        if new := [each for each in checker.diagnostics if each not in known]:
            raise HintError(new[0].message)
        if operand.mode not in (CONSTANT, VARIABLE, VALUE):
            raise HintError(f"{expr_string(e)} is not a value")
        return operand.type


def _depth(e: nodes.Expr) -> int:
    depth = 0
    level: list[nodes.Node] = [e]
    while level := [child for node in level for child in node.children()]:
        depth += 1
    return depth
