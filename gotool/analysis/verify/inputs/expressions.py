"""The part of a hint's Go expression that the solver can reason about, as a Python function of an input's variables.

That part is arithmetic on scalars, lengths and single elements. The solver needs its structure, to find the values at
which a comparison tips over. A call with such arguments, or a package's variable, is compiled and is a number.
"""

from __future__ import annotations

import operator
import re
from functools import cache

from gotool import constant
from gotool.abi.layout import Kind
from gotool.analysis.verify.inputs.paths import EACH, capacity_of, length_of
from gotool.analysis.verify.inputs.refusals import HintError
from gotool.checker.operand import CONSTANT, TYPE
from gotool.constant.arithmetic import COMPARISONS, INTEGER_OPERATORS
from gotool.syntax import nodes
from gotool.syntax.printer import expr_string
from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

    from gotool.analysis.verify.inputs.compiled import GoFile
    from gotool.analysis.verify.inputs.scope import Scope
    from gotool.checker import Operand

    Values = Mapping[str, Any]

_WIDEST_SHIFT = 64
_SCALARS = model.BOOLEAN | model.INTEGER | model.FLOAT
_NUMBERS = (Kind.BOOL, Kind.INT, Kind.UINT, Kind.FLOAT)


class NeedsGo(HintError):
    """An expression is Go, but no plain function of the variables."""

    def __init__(self, e: nodes.Expr) -> None:
        super().__init__(
            f"this hint cannot use {expr_string(e)}: only numbers, lengths, and arithmetic and calls with those"
        )


class Expression:
    """A function of an input's variables. `evaluate` raises `ArithmeticError` or `ValueError` where Go would panic."""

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


def number(value: Any) -> Expression:
    expression = Expression(lambda _: value)
    expression.constants = set() if isinstance(value, bool) else {value}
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
    """Translates checked expressions. Raises `NeedsGo`."""

    def __init__(self, scope: Scope, file: GoFile) -> None:
        self._scope = scope
        self._file = file
        self._operands = scope.operands

    def condition(self, e: nodes.Expr) -> Expression:
        """Translate a part of a `require`.

        One that is about every element can be met an element at a time, so long as it is about no other element.
        """
        translated = self.translate(e)
        if "".join({*translated.names}).count(f"[{EACH}]") > 1:
            raise NeedsGo(e)
        return translated

    def translate(self, e: nodes.Expr) -> Expression:
        e = nodes.unparen(e)
        operand = self._operands[e]
        if operand.mode is CONSTANT:
            return _constant(operand, e)
        if not (self._scope.parameters_in(e) or any(map(self._scope.is_each, e.walk()))):
            return self._compiled(e, self._scope.text_of(e), [])
        builtin = self._operands[e.func].builtin if isinstance(e, nodes.Call) else ""
        match e:
            case nodes.Ident() | nodes.Selector() | nodes.Index() | nodes.Star():
                return self._scalar(e)
            case nodes.Unary() if e.op in _UNARY:
                return self._in_type(_apply(_UNARY[e.op], self.translate(e.x)), operand.type)
            case nodes.Binary():
                return self._binary(self.translate(e.x), e.op, self.translate(e.y), operand.type)
            case nodes.Call() if self._operands[e.func].mode is TYPE and operand.type.underlying.flags & model.NUMERIC:
                return self._in_type(self.translate(e.args[0]), operand.type)
            case nodes.Call() if builtin in ("len", "cap"):
                path = self._scope.paths.resolve(self._path(e.args[0]))[0]
                return variable(length_of(path) if builtin == "len" else capacity_of(path))
            case nodes.Call() if builtin in ("min", "max"):
                parts = [self.translate(argument) for argument in e.args]
                choose = min if builtin == "min" else max
                return Expression(lambda values: choose(part.evaluate(values) for part in parts), parts)
            case nodes.Call() if not (builtin or e.ellipsis or self._scope.parameters_in(e.func)):
                listed = ", ".join(f"gotool{n}" for n in range(len(e.args)))
                return self._compiled(e, f"{self._scope.text_of(e.func)}({listed})", e.args)
        raise NeedsGo(e)

    def _compiled(self, e: nodes.Expr, text: str, arguments: Sequence[nodes.Expr]) -> Expression:
        """A number that Go computes, as in `maxLen(len(src))`. The text has `gotool0` and so on for the arguments."""
        parts = [self.translate(each) for each in arguments]
        types = [self._operands[each].type for each in (*arguments, e)]
        if not all(type.underlying.flags & _SCALARS and not type.underlying.flags & model.UNTYPED for type in types):
            raise NeedsGo(e)
        parameters = {f"gotool{n}": type for n, type in enumerate(types[:-1])}
        function = self._file.add(self._scope.text_of(e), parameters, types[-1], f"return {text}")
        call = cache(lambda *values: function.call(values))

        def evaluate(values: Values) -> Any:
            if (result := call(*(part.evaluate(values) for part in parts))) is None:
                raise ValueError("it panics")
            return result

        return Expression(evaluate, parts)

    def _scalar(self, e: nodes.Expr) -> Expression:
        path, layout = self._scope.paths.resolve(self._path(e))
        if layout.kind not in _NUMBERS:
            raise NeedsGo(e)
        expression = variable(path)
        if indexed := re.match(r"(.*?)\[(\d+)\]", path):
            length, index = length_of(indexed[1]), int(indexed[2])

            def element(values: Values) -> Any:
                if values.get(length, index + 1) <= index:
                    raise ValueError("index out of range")
                return values[path]

            expression.evaluate = element
        return expression

    def _path(self, e: nodes.Expr) -> str:
        """The way from a parameter to a part of it, as `Paths.resolve` takes it."""
        match e := nodes.unparen(e):
            case nodes.Ident() if e.name in self._scope.parameters:
                return e.name
            case nodes.Selector():
                return f"{self._path(e.x)}.{e.name.name}"
            case nodes.Star():
                is_whole = isinstance(self._operands[e].type.underlying, model.Array | model.Struct)
                return self._path(e.x) + ("" if is_whole else "[0]")
            case nodes.Index() if self._scope.is_each(e.indices[0]):
                return f"{self._path(e.x)}[{EACH}]"
            case nodes.Index() if (index := self._operands[e.indices[0]]).mode is CONSTANT:
                return f"{self._path(e.x)}[{constant.exact(index.value)}]"
        raise NeedsGo(e)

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
        """An expression's value as one of a type. Integers wrap round, as in Go."""
        flags = type.underlying.flags
        if not flags & model.INTEGER:
            return x
        span = 1 << 8 * self._scope.paths.layouts.of(type).size
        half, evaluate = 0 if flags & model.UNSIGNED else span // 2, x.evaluate
        return Expression(lambda values: (int(evaluate(values)) + half) % span - half, [x])


def _constant(operand: Operand, e: nodes.Expr) -> Expression:
    kind = constant.kind(operand.value)
    if kind not in ("bool", "int", "float"):
        raise NeedsGo(e)
    return number(constant.float64(operand.value) if kind == "float" else operand.value)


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
