"""The value that a Go variable has when assembly first sees it, where that can be told without running Go code."""

from __future__ import annotations

from gotool import constant
from gotool.checker.operand import CONSTANT, NIL, TYPE
from gotool.emu.engine import READ
from gotool.runner.values.codecs import Address, Array, Pointer, Record, Slice, String, is_byte
from gotool.syntax import nodes
from gotool.types.objects import Field, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gotool.runner.go_code import GoCode
    from gotool.runner.values.codecs import Codec
    from gotool.runner.variables import Variables
    from gotool.types.objects import Object

_LONGEST_LITERAL = 1 << 24  # elements


class NeedsGoCode(Exception):
    """Only running Go code would tell."""


class Initialiser:
    """Evaluates constants, composite literals, addresses of variables, and logic over other variables."""

    def __init__(self, go: GoCode, variables: Variables) -> None:
        self._go = go
        self._variables = variables
        assert go.declarations.info
        self._info = go.declarations.info

    def value(self, variable: Object, codec: Codec) -> Any:
        """As a Python value, or None for zero. Raises `NeedsGoCode`."""
        if variable.package is not self._go.declarations.package or self._go.full_name(variable) in self._go.problems:
            raise NeedsGoCode
        expression = self._go.declarations.checker.initializer(variable)
        # With no initialiser, any Go function may be the one that is meant to run first.
        if self._go.may_change(variable.name, _may_be_shared(codec), expression is not None):
            raise NeedsGoCode
        return expression and self._evaluate(expression, codec)

    def _evaluate(self, expression: nodes.Expr, codec: Codec) -> Any:
        expression = nodes.unparen(expression)
        operand = self._info.operands.get(expression)
        if operand and operand.mode is NIL:
            return None
        if operand and operand.mode is CONSTANT and operand.value is not None:
            return _constant(operand.value, codec)
        match expression:
            case nodes.CompositeLit() | nodes.Unary(op="&", x=nodes.CompositeLit()):
                literal = expression.x if isinstance(expression, nodes.Unary) else expression
                assert isinstance(literal, nodes.CompositeLit)
                return self._composite(literal, codec.element if isinstance(codec, Pointer) else codec)
            case nodes.Unary(op="&") if isinstance(codec, Pointer):
                return self._address(expression.x)[0]
            case nodes.Unary(op="!"):
                return not self._evaluate(expression.x, codec)
            case nodes.Binary(op="&&"):
                return self._evaluate(expression.x, codec) and self._evaluate(expression.y, codec)
            case nodes.Binary(op="||"):
                return self._evaluate(expression.x, codec) or self._evaluate(expression.y, codec)
            case nodes.Call(args=[argument]) if isinstance(codec, Pointer | Slice) and self._is_type(expression.func):
                return self._evaluate(argument, codec)
            case nodes.Ident() | nodes.Selector() | nodes.Index() if codec.number_kind:
                address, source = self._address(expression)
                if self._variables.memory.allows(address, source.size, READ):
                    return source.decode(address.read(source.size), self._variables.memory)
        raise NeedsGoCode

    def _is_type(self, expression: nodes.Expr) -> bool:
        return expression in self._info.operands and self._info.operands[expression].mode is TYPE

    def _composite(self, literal: nodes.CompositeLit, codec: Codec) -> Any:
        if isinstance(codec, Record):
            fields = {}
            for position, (key, value) in enumerate(_keyed(literal)):
                named = (field for field in codec.fields if isinstance(key, nodes.Ident) and field[0] == key.name)
                name, _, field_codec = next(named, codec.fields[min(position, len(codec.fields) - 1)])
                fields[name] = self._evaluate(value, field_codec)
            fields.pop("_", None)
            return fields
        if not isinstance(codec, Array | Slice):
            raise NeedsGoCode
        items, index = {}, 0
        for key, value in _keyed(literal):
            index = self._index(key) if key else index
            items[index] = self._evaluate(value, codec.element)
            index += 1
        length = codec.length if isinstance(codec, Array) else max(items, default=-1) + 1
        if length > _LONGEST_LITERAL:
            raise NeedsGoCode
        zero = codec.element.decode(bytes(codec.element.size), self._variables.memory)
        return [items.get(index, zero) for index in range(length)]

    def _index(self, expression: nodes.Expr) -> int:
        operand = self._info.operands.get(expression)
        index = constant.to_int(operand.value) if operand else None
        if not isinstance(index, int):
            raise NeedsGoCode
        return index

    def _address(self, expression: nodes.Expr) -> tuple[Address, Codec]:
        """Of a variable, or of a field or element of one."""
        expression = nodes.unparen(expression)
        name = expression.name if isinstance(expression, nodes.Selector) else expression
        used = self._info.uses.get(name) if isinstance(name, nodes.Ident) else None
        if isinstance(used, Var) and not isinstance(used, Field):
            if place := self._variables.place(self._go.full_name(used)):
                return place
        elif isinstance(expression, nodes.Selector | nodes.Index):
            base, codec = self._address(expression.x)
            if isinstance(expression, nodes.Index) and isinstance(codec, Array):
                offset = self._index(expression.indices[0]) * codec.element.size
                return Address(base + offset, base.memory), codec.element
            for field, offset, field_codec in codec.fields if isinstance(codec, Record) else ():
                if used and field == used.name:
                    return Address(base + offset, base.memory), field_codec
        raise NeedsGoCode


def _may_be_shared(codec: Codec) -> bool:
    """Whether a copy of a value can change it. A copy of a string cannot."""
    return codec.type_layout.has_pointers and not isinstance(codec, String)


def _keyed(literal: nodes.CompositeLit) -> Iterator[tuple[nodes.Expr | None, nodes.Expr]]:
    for element in literal.elements:
        yield (element.key, element.value) if isinstance(element, nodes.KeyValue) else (None, element)


def _constant(value: constant.Value, codec: Codec) -> Any:
    if isinstance(codec, String) or (isinstance(codec, Slice) and is_byte(codec.element)):
        return constant.string_bytes(value)
    match codec.number_kind:
        case "b":
            return value
        case "i" | "u":
            return constant.to_int(value)
        case "f":
            return constant.float64(value)
        case "c":
            return complex(constant.float64(constant.real(value)), constant.float64(constant.imag(value)))
    raise NeedsGoCode
