"""The operand: what the checker knows about one expression."""

from __future__ import annotations

from enum import StrEnum

from gotool import constant
from gotool.syntax.printer import expr_string
from gotool.types import model
from gotool.types.identity import type_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.constant import Value
    from gotool.syntax.nodes import Expr, Index
    from gotool.types.model import Type


class Mode(StrEnum):
    INVALID = "invalid operand"  #: an error has been reported, and none follows from this
    NO_VALUE = "no value"  #: a call of a function that has no result
    BUILTIN = "built-in"
    TYPE = "type"
    CONSTANT = "constant"
    VARIABLE = "variable"  #: addressable
    MAP_INDEX = "map index expression"  #: may be assigned to, and may yield a second value
    VALUE = "value"
    NIL = "nil"
    COMMA_OK = "comma, ok expression"  #: a receive or a type assertion, which may yield a second value


INVALID, NO_VALUE, BUILTIN, TYPE, CONSTANT, VARIABLE, MAP_INDEX, VALUE, NIL, COMMA_OK = Mode
INVALID_TYPE = model.INVALID

_KINDS: dict[type, str] = {
    model.Array: "array",
    model.Slice: "slice",
    model.Struct: "struct",
    model.Pointer: "pointer",
    model.Signature: "func",
    model.Interface: "interface",
    model.Map: "map",
    model.Chan: "chan",
}


class Operand:
    __slots__ = ("expr", "mode", "type", "value")

    builtin = ""  #: the id of the built-in function that this names, or that it is a call of

    #: Untyped operands inside this one that will take its type, each with whether it is the left side of a shift.
    parts: Sequence[tuple[Operand, bool]] = ()

    def __init__(self, mode: Mode, expr: Expr, type: Type = INVALID_TYPE, value: Value | None = None) -> None:
        self.mode = mode
        self.expr = expr
        self.type = type
        self.value = value  #: of a constant; None also for one whose declaration has an error

    @property
    def pos(self) -> int:
        return self.expr.pos

    @property
    def text(self) -> str:
        """What a message calls this operand."""
        return expr_string(self.expr)

    def describe(self, show: Callable[[Type], str]) -> str:
        """As messages have it: `x (variable of type int)`."""
        mode, type = self.mode, self.type
        if mode is NIL:
            return "nil"
        text = self.text
        if mode in (INVALID, NO_VALUE, BUILTIN, TYPE):
            return f"{text} ({mode})"
        what = str(mode)
        if mode is CONSTANT and (value := constant.describe(self.value)) != text:
            what += f" {value}"
        if type.flags & model.UNTYPED:
            return f"{text} ({show(type)} {what})"
        return f"{text} ({what} {_of_type(type, show)})"

    def __str__(self) -> str:
        return self.describe(str)

    def __repr__(self) -> str:
        return f"<Operand {self}>"


class BuiltinOperand(Operand):
    """A built-in function, or the result of calling one."""

    __slots__ = ("builtin",)

    def __init__(self, id: str, mode: Mode, expr: Expr, type: Type = INVALID_TYPE, value: Value | None = None) -> None:
        super().__init__(mode, expr, type, value)
        self.builtin = id


class CallResult(Operand):
    """One of the several results of a call."""

    __slots__ = ("index",)

    def __init__(self, call: Expr, type: Type, index: int) -> None:
        super().__init__(VALUE, call, type)
        self.index = index

    @property
    def text(self) -> str:
        suffix = ("st", "nd", "rd")[self.index] if self.index < 3 else "th"
        return f"{self.index + 1}{suffix} function result"


class OkValue(Operand):
    """The second value of a map index, a receive or a type assertion."""

    __slots__ = ()

    @property
    def text(self) -> str:
        return "ok value of (comma, ok) expression"


class Conversion(Operand):
    """The result of `T(x)`, which looks like a call but is not one."""

    __slots__ = ()


class UntypedValue(Operand):
    """An operation on untyped operands whose result is not constant, such as `1 << n`."""

    __slots__ = ("parts",)

    def __init__(self, expr: Expr, type: Type, parts: Sequence[tuple[Operand, bool]]) -> None:
        super().__init__(VALUE, expr, type)
        self.parts = parts


class PartialInstance(Operand):
    """A generic function with only some of its type arguments. Where it is used decides the others."""

    __slots__ = ("index", "type_args")

    def __init__(self, index: Index, type: Type, type_args: Sequence[Type]) -> None:
        super().__init__(VALUE, index, type)
        self.index = index
        self.type_args = type_args


def invalid(expr: Expr) -> Operand:
    return Operand(INVALID, expr)


def composite_kind(t: Type) -> str:
    """Such as "slice" for a slice type literal; empty for any other type."""
    return _KINDS.get(type(t), "")


def _of_type(t: Type, show: Callable[[Type], str]) -> str:
    actual = t.actual
    if actual is INVALID_TYPE:
        return "with invalid type"
    if isinstance(actual, model.TypeParam):
        empty = " with empty type set" if type_set(actual.underlying).is_empty else ""
        return f"of type {show(t)} constrained by {show(actual.constraint)}{empty}"
    kind = ""
    if isinstance(t, model.Declared):
        underlying = t.underlying
        kind = underlying.name.removeprefix("unsafe.") if isinstance(underlying, model.Basic) else ""
        kind = (kind or composite_kind(underlying)) + " "
    return f"of {kind}type {show(t)}"
