"""Reads the constant expressions in an operand. Integers are unsigned and 64 bits wide, with Go's precedence."""

from __future__ import annotations

import functools

from gotool.obj.origin import AsmError

MAX_NESTING = 100
_ALL_ONES = (1 << 64) - 1
_HIGH_BIT = 1 << 63
_FLOAT_MARKS, _HEX_FLOAT_MARKS = frozenset(".eE"), frozenset(".pP")
_PRECEDENCE = {"+": 1, "-": 1, "|": 1, "^": 1, "*": 2, "/": 2, "%": 2, "<<": 2, ">>": 2, "&": 2}
_UNSIGNED_ONLY = {"/": "divide", "%": "modulo", ">>": "right shift"}


def is_number(token: str) -> bool:
    return token[:1].isdigit() or (token[:1] == "." and len(token) > 1)


def is_float(token: str) -> bool:
    return is_number(token) and not (_HEX_FLOAT_MARKS if token[:2] in ("0x", "0X") else _FLOAT_MARKS).isdisjoint(token)


@functools.lru_cache(maxsize=1024)
def integer_literal(token: str) -> int:
    try:
        value = int(token.encode(), 8 if token[0] == "0" and token[1:2] in "0123456789_" else 0)
    except ValueError:
        raise AsmError(f"bad number {token[:40]}") from None
    if value > _ALL_ONES:
        raise AsmError(f"{token[:40]} is out of range: an integer has 64 bits")
    return value


def unquote(token: str) -> bytes:
    from gotool.syntax.literals import LiteralError, string_value

    try:
        return string_value(token)
    except LiteralError as error:
        raise AsmError(str(error)) from None


def _character(token: str) -> int:
    from gotool.syntax.literals import LiteralError, rune_value

    try:
        return rune_value(token)
    except LiteralError as error:
        raise AsmError(str(error)) from None


class Cursor:
    """The tokens of one operand. Past the last, `token` is empty."""

    __slots__ = ("_depth", "_rest", "token")

    def __init__(self, tokens: list[str]) -> None:
        self._rest = ["", "", *reversed(tokens)]
        self._depth = 0
        self.token = self._rest.pop()

    @property
    def following(self) -> str:
        return self._rest[-1] if self._rest else ""

    def take(self) -> str:
        taken = self.token
        self.token = self._rest.pop() if self._rest else ""
        return taken

    def accept(self, token: str) -> bool:
        return self.token == token and bool(self.take())

    def expect(self, token: str) -> None:
        if self.token != token:
            raise self.unexpected(f"'{token}'" if token else "the end of the operand")
        self.take()

    def unexpected(self, wanted: str) -> AsmError:
        return AsmError(f"expected {wanted}, found {self.token or 'the end of the operand'}")

    def integer_literal(self) -> int:
        if not is_number(self.token):
            raise self.unexpected("a number")
        return integer_literal(self.take())

    def integer(self, lowest: int = 1) -> int:
        """An expression, as far as its operators have at least this precedence."""
        value = self._factor()
        while (precedence := _PRECEDENCE.get(self.token, 0)) >= lowest:
            operator = self.take()
            value = _apply(operator, value, self.integer(precedence + 1))
        return value

    def _factor(self) -> int:
        token = self.token
        if token not in ("(", "-", "+", "~"):
            if token[:1].isdigit():
                return integer_literal(self.take())
            if token[:1] == "'" and len(token) > 1:
                return _character(self.take())
            if token.isidentifier():
                raise AsmError(f"{token} is not defined: want a number, or a macro from an #include or #define")
            raise self.unexpected("a number")
        self.take()
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise AsmError(f"expression is nested deeper than the limit of {MAX_NESTING}")
        value = self.integer() if token == "(" else self._factor()
        self._depth -= 1
        if token == "(":
            self.expect(")")
            return value
        return (-value if token == "-" else ~value if token == "~" else value) & _ALL_ONES

    def real(self) -> float:
        """A floating-point literal, with signs and parentheses. Go does no arithmetic on these."""
        sign, opened = 1, 0
        while self.token in ("+", "-", "("):
            sign, opened = -sign if self.token == "-" else sign, opened + (self.token == "(")
            self.take()
        if not is_float(self.token):
            raise self.unexpected("a floating-point number")
        literal = self.take().replace("_", "")
        try:
            value = float.fromhex(literal) if literal[:2] in ("0x", "0X") else float(literal)
        except (ValueError, OverflowError):
            raise AsmError(f"bad number {literal[:40]}") from None
        if value == float("inf"):
            raise AsmError(f"{literal[:40]} is out of range for a float64")
        for _ in range(opened):
            self.expect(")")
        return sign * value


def _apply(operator: str, left: int, right: int) -> int:
    if operator in _UNSIGNED_ONLY and left & _HIGH_BIT:
        raise AsmError(f"{_UNSIGNED_ONLY[operator]} of value with high bit set")
    if operator in ("<<", ">>") and right & _HIGH_BIT:
        raise AsmError("negative shift count")
    if operator in ("/", "%") and not right:
        raise AsmError("division by zero")
    return _OPERATORS[operator](left, min(right, 64) if operator == "<<" else right) & _ALL_ONES


_OPERATORS = {
    "+": int.__add__,
    "-": int.__sub__,
    "|": int.__or__,
    "^": int.__xor__,
    "*": int.__mul__,
    "/": int.__floordiv__,
    "%": int.__mod__,
    "<<": int.__lshift__,
    ">>": int.__rshift__,
    "&": int.__and__,
}
