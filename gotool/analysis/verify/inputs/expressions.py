"""A hint's Go expression, after the checker has passed it, as a Python function of an input's variables."""

from __future__ import annotations

import operator

from gotool import constant
from gotool.analysis.verify.inputs.shapes import length_of
from gotool.checker.operand import CONSTANT, TYPE
from gotool.constant.arithmetic import COMPARISONS, INTEGER_OPERATORS
from gotool.errors import Error
from gotool.syntax import nodes
from gotool.syntax.printer import expr_string
from gotool.types import model
from gotool.types.objects import Field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    from gotool.checker import Info, Operand
    from gotool.types.sizes import Sizes

    Values = Mapping[str, Any]

_WIDEST_SHIFT = 64


class HintError(Error):
    """A hint that cannot be used."""


class Expression:
    """`evaluate` raises `ArithmeticError` or `ValueError` where Go would panic."""

    __slots__ = ("comparisons", "constants", "evaluate", "is_variable", "names")

    def __init__(self, evaluate: Callable[[Values], Any], parts: Iterable[Expression] = ()) -> None:
        parts = list(parts)
        self.evaluate = evaluate
        self.is_variable = False
        self.names: list[str] = [name for part in parts for name in part.names]  #: its variables, from the left
        self.constants: set[int | float] = {number for part in parts for number in part.constants}
        self.comparisons: list[Comparison] = [each for part in parts for each in part.comparisons]

    def holds(self, values: Values) -> bool:
        try:
            return bool(self.evaluate(values))
        except (ArithmeticError, ValueError):
            return False


class Comparison:
    __slots__ = ("left", "names", "op", "right")

    def __init__(self, left: Expression, op: str, right: Expression) -> None:
        self.left = left
        self.op = op
        self.right = right
        self.names = list(dict.fromkeys(left.names + right.names))


def variable(name: str) -> Expression:
    expression = Expression(operator.itemgetter(name))
    expression.names, expression.is_variable = [name], True
    return expression


def compare(left: Expression, op: str, right: Expression) -> Expression:
    expression = _apply(COMPARISONS[op], left, right)
    expression.comparisons.append(Comparison(left, op, right))
    return expression


def conjuncts(e: nodes.Expr) -> list[nodes.Expr]:
    """The parts of `a && b && c`."""
    e = nodes.unparen(e)
    return conjuncts(e.x) + conjuncts(e.y) if isinstance(e, nodes.Binary) and e.op == "&&" else [e]


class Translator:
    """Raises `HintError` for what is Go, but no function of the variables."""

    def __init__(self, info: Info, sizes: Sizes) -> None:
        self._operands = info.operands
        self._selections = info.selections
        self._sizes = sizes
        self.mentions_capacity = False

    def translate(self, e: nodes.Expr) -> Expression:
        e = nodes.unparen(e)
        operand = self._operands[e]
        if operand.mode is CONSTANT:
            return _constant(operand, e)
        builtin = self._operands[e.func].builtin if isinstance(e, nodes.Call) else ""
        match e:
            case nodes.Ident() | nodes.Selector():
                return variable(self.path_of(e))
            case nodes.Unary() if e.op in _UNARY:
                return self._in_type(_apply(_UNARY[e.op], self.translate(e.x)), operand.type)
            case nodes.Binary():
                return self._binary(self.translate(e.x), e.op, self.translate(e.y), operand.type)
            case nodes.Call() if self._operands[e.func].mode is TYPE:
                return self._in_type(self.translate(e.args[0]), operand.type)
            case nodes.Call() if builtin in ("len", "cap"):
                self.mentions_capacity |= builtin == "cap"
                return variable(length_of(self.path_of(e.args[0])))
            case nodes.Call() if builtin in ("min", "max"):
                parts = [self.translate(argument) for argument in e.args]
                choose = min if builtin == "min" else max
                return Expression(lambda values: choose(part.evaluate(values) for part in parts), parts)
        raise HintError(f"a hint cannot use {expr_string(e)}: only scalars, lengths, constants and arithmetic")

    def path_of(self, e: nodes.Expr) -> str:
        """A parameter, or a field of one, as `d.key`. Embedded structs on the way are spelled out."""
        e = nodes.unparen(e)
        if isinstance(e, nodes.Ident):
            return e.name
        selection = self._selections.get(e) if isinstance(e, nodes.Selector) else None
        if not (isinstance(e, nodes.Selector) and selection and isinstance(selection.object, Field)):
            raise HintError(f"{expr_string(e)} is not a parameter or a field of one")
        path, type = self.path_of(e.x), self._operands[nodes.unparen(e.x)].type.underlying
        for index in selection.path:
            struct = type.element.underlying if isinstance(type, model.Pointer) else type
            assert isinstance(struct, model.Struct)
            path, type = f"{path}.{struct.fields[index].name}", struct.fields[index].type.underlying
        return path

    def _binary(self, x: Expression, op: str, y: Expression, type: model.Type) -> Expression:
        if op in COMPARISONS:
            return compare(x, op, y)
        if op == "&&":
            return Expression(lambda values: x.evaluate(values) and y.evaluate(values), (x, y))
        if op == "||":
            return Expression(lambda values: x.evaluate(values) or y.evaluate(values), (x, y))
        is_float = op == "/" and not type.underlying.flags & model.INTEGER
        return self._in_type(_apply(operator.truediv if is_float else _ARITHMETIC[op], x, y), type)

    def _in_type(self, x: Expression, type: model.Type) -> Expression:
        """Integers wrap round, as in Go."""
        flags = type.underlying.flags
        if not flags & model.INTEGER:
            return x
        span = 1 << 8 * self._sizes.sizeof(type)
        half, evaluate = 0 if flags & model.UNSIGNED else span // 2, x.evaluate
        return Expression(lambda values: (int(evaluate(values)) + half) % span - half, [x])


def _constant(operand: Operand, e: nodes.Expr) -> Expression:
    kind = constant.kind(operand.value)
    if kind not in ("bool", "int", "float"):
        raise HintError(f"a hint cannot use the {kind} {expr_string(e)}")
    value: Any = constant.float64(operand.value) if kind == "float" else operand.value
    expression = Expression(lambda _: value)
    expression.constants = set() if kind == "bool" else {value}
    return expression


def _apply(function: Callable[..., Any], x: Expression, y: Expression | None = None) -> Expression:
    first = x.evaluate
    if y is None:
        return Expression(lambda values: function(first(values)), [x])
    second = y.evaluate
    return Expression(lambda values: function(first(values), second(values)), (x, y))


_UNARY: dict[str, Callable[[Any], Any]] = {
    "+": operator.pos,
    "-": operator.neg,
    "^": operator.invert,
    "!": operator.not_,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    **INTEGER_OPERATORS,
    "/": INTEGER_OPERATORS["//"],
    "<<": lambda x, y: x << min(y, _WIDEST_SHIFT),
    ">>": operator.rshift,
}
