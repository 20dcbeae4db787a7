"""Comparisons of values, as a boolean or as a jump."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.compile.builder import NEGATED
from gotool.compile.definitions import is_flat, width_of
from gotool.compile.ir import Label
from gotool.compile.lower import memory
from gotool.compile.lower.context import Value
from gotool.compile.lower.conversions import convert
from gotool.types.model import INT, UNTYPED_NIL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.compile.ir import Operand
    from gotool.compile.lower.context import Context

    #: A condition of the IR, and its two operands.
    Test = tuple[str, Operand, Operand]

#: For each operator: the IR's condition on integers, the operation on floats, and whether each swaps its operands.
_INTEGER = {"==": ("eq", 0), "!=": ("ne", 0), "<": ("lt", 0), ">=": ("ge", 0), ">": ("lt", 1), "<=": ("ge", 1)}
_FLOAT = {"==": ("eq", 0), "!=": ("eq", 0), "<": ("lt", 0), ">=": ("le", 1), ">": ("lt", 1), "<=": ("le", 0)}
OPERATORS = frozenset(_INTEGER)
_MOST_IN_LINE = 64  # scalars of a field


def compare(cx: Context, operator: str, x: Value, y: Value) -> Operand:
    return cx.out.compare(*_test(cx, operator, x, y))


def jump_if(cx: Context, operator: str, x: Value, y: Value, wanted: bool, label: Label) -> None:
    """Jump if the comparison's outcome is the wanted one."""
    condition, a, b = _test(cx, operator, x, y)
    cx.out.branch(condition if wanted else NEGATED[condition], a, b, label)


def _test(cx: Context, operator: str, x: Value, y: Value) -> Test:
    x, y = _alike(cx, cx.load(x), cx.load(y))
    kind = x.layout.kind
    if kind is Kind.FLOAT:
        op, swaps = _FLOAT[operator]
        a, b = (y, x) if swaps else (x, y)
        holds = cx.out.compute(f"{op}.{width_of(x.layout)}", *a.parts, *b.parts)
        return "eq" if operator == "!=" else "ne", holds, 0
    condition, swaps = _INTEGER[operator]
    if x.layout.is_scalar:
        first, second = x.parts[0], y.parts[0]
        if kind is not Kind.INT and condition in ("lt", "ge"):
            condition += "u"
    elif condition in ("lt", "ge"):
        first, second = cx.runtime("compareStrings", *x.parts, *y.parts, results="i")[0], 0
    else:
        first, second, done = cx.out.variable(1), 0, Label()
        jump_if_different(cx, x, y, done)
        cx.out.assign(first, 0)
        cx.out.place(done)
    return (condition, second, first) if swaps else (condition, first, second)


def _alike(cx: Context, x: Value, y: Value) -> tuple[Value, Value]:
    """The two as values of one type. Whatever can be nil is nil if its first word is zero."""
    if UNTYPED_NIL in (x.layout.type, y.layout.type):
        return Value(cx.layout(INT), x.parts[:1]), Value(cx.layout(INT), y.parts[:1])
    if (x.layout.kind is Kind.INTERFACE) != (y.layout.kind is Kind.INTERFACE):
        interface = x.layout if x.layout.kind is Kind.INTERFACE else y.layout
        return convert(cx, x, interface), convert(cx, y, interface)
    return x, y


def jump_if_different(cx: Context, x: Value, y: Value, label: Label) -> None:
    """Jump unless two values of one type are equal.

    Parts are compared in order, up to the first difference, since comparing a later interface could panic.
    """
    layout, out = x.layout, cx.out
    if not layout.size:
        return
    if layout.is_scalar:
        jump_if(cx, "==", x, y, False, label)
    elif layout.kind is Kind.ARRAY:
        _jump_if_elements_differ(cx, x, y, label)
    elif layout.kind is Kind.STRING:
        (a, a_length), (b, b_length) = cx.scalars(x), cx.scalars(y)
        out.branch("ne", a_length, b_length, label)
        if 0 not in (a_length, b_length):
            out.branch("ne", cx.runtime("compareStrings", a, a_length, b, b_length, results="i")[0], 0, label)
    elif layout.kind is Kind.INTERFACE:
        _jump_if_interfaces_differ(cx, [*cx.scalars(x), *cx.scalars(y)], label)
    else:
        for index, (name, _, _) in enumerate(layout.fields):
            if name != "_":
                _jump_if_fields_differ(cx, memory.field(cx, x, index), memory.field(cx, y, index), label)


def _jump_if_fields_differ(cx: Context, x: Value, y: Value, label: Label) -> None:
    """A large field is left to its type's own routine, or the code could double with each level of structs."""
    layout = x.layout
    if (
        cx.has_heap
        and x.address
        and y.address
        and Kind.STRUCT in layout.contents
        and layout.scalar_count > _MOST_IN_LINE
    ):
        dynamic_type = cx.address_of(cx.definitions.dynamic_type(layout))
        words = [dynamic_type, cx.out.pointer(x.address), dynamic_type, cx.out.pointer(y.address)]
        _jump_if_interfaces_differ(cx, words, label)
    else:
        jump_if_different(cx, x, y, label)


def _jump_if_interfaces_differ(cx: Context, words: list[Operand], label: Label) -> None:
    table = cx.address_of(cx.definitions.table(None))
    cx.out.branch("eq", cx.runtime("equalInterfaces", table, *words, results="i")[0], 0, label)


def _jump_if_elements_differ(cx: Context, x: Value, y: Value, label: Label) -> None:
    element, out = x.layout.element, cx.out
    assert element and x.address and y.address and not is_flat(x.layout)
    index, done = out.variable(0), Label()
    again = out.loop()
    out.branch("ge", index, x.layout.length, done)
    a, b = (memory.element(cx, address, index, element) for address in (x.address, y.address))
    jump_if_different(cx, a, b, label)
    out.assign(index, out.op("add", index, 1))
    out.jump(again)
    out.place(done)
