"""The rules for expressions, other than calls and literals."""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.checker.operand import CONSTANT, TYPE
from gotool.compile.definitions import width_of
from gotool.compile.errors import Unsupported
from gotool.compile.ir import Address, Label
from gotool.compile.lower import arithmetic, comparisons, interfaces, literals, memory, methods
from gotool.compile.lower.builtins import refuse_kind
from gotool.compile.lower.calls import named_function
from gotool.compile.lower.context import Value
from gotool.syntax import nodes
from gotool.types.objects import LocalVar, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.compile.ir import Operand
    from gotool.compile.lower.context import Context


def identifier(cx: Context, e: nodes.Ident) -> Value:
    found = cx.info.uses[e]
    if isinstance(found, LocalVar):
        return memory.variable(cx, found)
    return package_variable(cx, found) if isinstance(found, Var) else _function(cx, e)


def package_variable(cx: Context, declared: Var) -> Value:
    return Value(cx.layout(declared.type), address=Address(cx.definitions.variable(declared)))


def _function(cx: Context, e: nodes.Expr) -> Value:
    """A function or a method that is not being called."""
    named, layout = named_function(cx, e), cx.layout_of(e)
    assert named
    name, function, type_args = named
    if not isinstance(name, nodes.Selector) or name not in cx.info.selections:
        return Value(layout, [cx.address_of(cx.definitions.routine(function, None, type_args))])
    if cx.scope.checked(name.x).mode is TYPE:
        return methods.method_expression(cx, function, type_args, layout)
    return methods.method_value(cx, cx.place(name.x), function, type_args, layout)


def parenthesised(cx: Context, e: nodes.Paren) -> list[Value]:
    return cx.values(e.x)


def selector(cx: Context, e: nodes.Selector) -> Value:
    if named_function(cx, e):
        return _function(cx, e)
    if e not in cx.info.selections:
        return identifier(cx, e.name)
    whole = cx.place(e.x)
    cx.out.pos = e.name.pos
    return methods.follow(cx, whole, cx.info.selections[e].path)


def indirection(cx: Context, e: nodes.Star) -> Value:
    return memory.dereference(cx, cx.value(e.x))


def elements_of(cx: Context, x: Value, pos: int) -> tuple[Address, Operand, Operand]:
    """The start, the length and the capacity of an array, a pointer to one, a slice or a string."""
    if not x.layout.element:
        raise refuse_kind(x.layout, pos)
    if x.layout.kind is Kind.POINTER:
        x = memory.dereference(cx, x)
    if x.layout.kind is Kind.ARRAY:
        assert x.address
        return x.address, x.layout.length, x.layout.length
    return cx.out.at(x.parts[0]), x.parts[1], x.parts[-1]


def index(cx: Context, e: nodes.Index) -> Value:
    return _function(cx, e) if named_function(cx, e) else _element(cx, e)[1]


def _element(cx: Context, e: nodes.Index) -> tuple[Value, Value]:
    """What is indexed, and the element."""
    x = cx.value(e.x)
    cx.out.pos = e.lbrack
    start, length, _ = elements_of(cx, x, e.pos)
    i = cx.integer(e.indices[0])
    cx.out.pos = e.lbrack
    cx.fail_if("geu", i, length, "index out of range [{}] with length {}", i, length)
    return x, memory.element(cx, start, i, cx.layout_of(e))


def slice_(cx: Context, e: nodes.Slice) -> Value:
    x, layout, out = cx.value(e.x), cx.layout_of(e), cx.out
    start, length, capacity = elements_of(cx, x, e.pos)
    low, high, most = (cx.integer(each) if each else None for each in (e.low, e.high, e.max))
    out.pos = e.lbrack
    limit = f"with {'capacity' if x.layout.kind is Kind.SLICE else 'length'} {{}}"
    if most is not None and high is not None:
        cx.fail_if("ltu", capacity, most, f"slice bounds out of range [::{{}}] {limit}", most, capacity)
        cx.fail_if("ltu", most, high, "slice bounds out of range [:{}:{}]", high, most)
    elif high is not None:
        cx.fail_if("ltu", capacity, high, f"slice bounds out of range [:{{}}] {limit}", high, capacity)
    low, high, most = low or 0, length if high is None else high, capacity if most is None else most
    cx.fail_if("ltu", high, low, "slice bounds out of range " + ("[{}:{}:]" if e.max else "[{}:{}]"), low, high)
    assert layout.element
    room = out.op("sub", high if layout.kind is Kind.STRING else most, low)
    # As in Go, a result with no capacity keeps the old start, so that it never points past the end.
    ones_if_room = out.op("sar", out.op("sub", 0, room), 63)
    first = memory.element(cx, start, out.op("and", low, ones_if_room), layout.element)
    assert first.address
    parts = [out.pointer(first.address), out.op("sub", high, low), room]
    return memory.freeze(cx, Value(layout, parts[: len(layout.fields)]))


def assertion(cx: Context, e: nodes.TypeAssert) -> Value:
    assert e.type
    return interfaces.assert_type(cx, cx.value(e.x), cx.layout_of(e.type))


def unary(cx: Context, e: nodes.Unary) -> Value:
    if e.op == "<-":
        raise Unsupported("a channel", e.pos)
    return _address(cx, e) if e.op == "&" else arithmetic.unary(cx, e.op, cx.value(e.x))


def _address(cx: Context, e: nodes.Unary) -> Value:
    layout, x = cx.layout_of(e), nodes.unparen(e.x)
    if isinstance(x, nodes.CompositeLit):
        return literals.new(cx, x, layout)
    whole, place = _element(cx, x) if isinstance(x, nodes.Index) else (None, cx.place(x))
    assert place.address
    pointer = Value(layout, [cx.out.pointer(place.address)])
    if whole and whole.layout.kind is Kind.SLICE:
        pointer.extent = memory.extent_of(cx, whole)
    return pointer


def binary(cx: Context, e: nodes.Binary) -> Value:
    if e.op in ("&&", "||"):
        result, done = cx.out.variable(0), Label()
        jump_if(cx, e, False, done)
        cx.out.assign(result, 1)
        cx.out.place(done)
        return Value(cx.layout_of(e), [cx.out.freeze(cx.out.read(result))])
    if e.op in comparisons.OPERATORS:
        return Value(cx.layout_of(e), [comparisons.compare(cx, e.op, cx.value(e.x), cx.value(e.y))])
    if e.op in ("+", "-") and not _float_product(cx, e.y) and (product := _float_product(cx, e.x)):
        factors = cx.value(product.x), cx.value(product.y)
        addend = cx.value(e.y)
        return _fused(cx, *factors, addend if e.op == "+" else arithmetic.unary(cx, "-", addend))
    return apply(cx, cx.value(e.x), e.op, e.y, e.op_pos)


def apply(cx: Context, x: Value, operator: str, e: nodes.Expr, pos: int) -> Value:
    """An arithmetic operator whose right operand is still to be evaluated."""
    if operator in ("<<", ">>"):
        count, is_signed = cx.integer(e), cx.layout_of(e).kind is Kind.INT
        cx.out.pos = pos
        return arithmetic.shift(cx, operator, x, count, may_be_negative=is_signed)
    if operator in ("+", "-") and (product := _float_product(cx, e)):
        factor = cx.value(product.x)
        return _fused(cx, factor if operator == "+" else arithmetic.unary(cx, "-", factor), cx.value(product.y), x)
    y = cx.value(e)
    cx.out.pos = pos
    return arithmetic.operate(cx, operator, x, y)


def _float_product(cx: Context, e: nodes.Expr) -> nodes.Binary | None:
    """The expression as a product of floats, which may be fused with an addition. None if it is anything else."""
    e = nodes.unparen(e)
    if not isinstance(e, nodes.Binary) or e.op != "*" or cx.scope.checked(e).mode is CONSTANT:
        return None
    return e if cx.layout_of(e).kind is Kind.FLOAT else None


def _fused(cx: Context, x: Value, y: Value, z: Value) -> Value:
    """`x*y + z` with one rounding. The spec allows that, and Go's compiler does it on all of our targets."""
    return Value(z.layout, [arithmetic.float_op(cx, "fma", width_of(z.layout), *x.parts, *y.parts, *z.parts)])


def jump_if(cx: Context, e: nodes.Expr, wanted: bool, label: Label) -> None:
    """Evaluate a condition, calls and all, and jump if its outcome is the wanted one."""
    e = nodes.unparen(e)
    is_plain = e in cx.ready or cx.scope.checked(e).mode is CONSTANT
    if not is_plain and isinstance(e, nodes.Unary) and e.op == "!":
        jump_if(cx, e.x, not wanted, label)
    elif not is_plain and isinstance(e, nodes.Binary) and e.op in ("&&", "||"):
        deciding, done = e.op == "||", Label()
        jump_if(cx, e.x, deciding, label if wanted == deciding else done)
        if cx.out.is_reachable:
            cx.or_refuse(e.y, lambda: jump_if(cx, e.y, wanted, label))
        cx.out.place(done)
    elif not is_plain and isinstance(e, nodes.Binary) and e.op in comparisons.OPERATORS:
        cx.make_calls([e])
        comparisons.jump_if(cx, e.op, cx.value(e.x), cx.value(e.y), wanted, label)
    else:
        cx.make_calls([e])
        cx.out.branch("ne" if wanted else "eq", cx.value(e).parts[0], 0, label)
