"""Index and slice expressions."""

from __future__ import annotations

from gotool import constant
from gotool.checker.assignability import assign
from gotool.checker.codes import Code
from gotool.checker.cycles import require_complete
from gotool.checker.evaluate import (
    element_for,
    is_generic_function,
    not_generic,
    operand,
    refuse,
    single_value_or_type,
    use,
    value,
    variable_type,
)
from gotool.checker.operand import (
    CONSTANT,
    INVALID,
    INVALID_TYPE,
    MAP_INDEX,
    TYPE,
    VALUE,
    VARIABLE,
    Operand,
    invalid,
)
from gotool.checker.untyped import convert_untyped, fits, give_default_type
from gotool.types import model
from gotool.types.identity import identical
from gotool.types.model import INT, INTEGER, STRING, Array, Map, Pointer, Slice, TypeParam
from gotool.types.predicates import all_have
from gotool.types.typeset import specific_types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.checker.operand import Mode
    from gotool.syntax import nodes
    from gotool.types.model import Type

    #: What indexing gives: the mode, the element type, the length (-1 if not constant), and a map's key type.
    Element = tuple[Mode, Type, int, Type | None]


def index(cx: Context, e: nodes.Index) -> Operand:
    """`x[i]` selects an element, or instantiates a generic type or function."""
    x = operand(cx, e.x)
    if x.mode is not VARIABLE:
        x = single_value_or_type(cx, x)
        if x.mode is TYPE:
            t = variable_type(cx, e)
            return invalid(e) if t is INVALID_TYPE else Operand(TYPE, e, t)
        if is_generic_function(x):
            from gotool.checker.generics import apply_type_arguments

            return apply_type_arguments(cx, e, x)
        not_generic(cx, x)
    element = None
    if x.mode is not INVALID:
        element = _common_element(cx, x) if isinstance(x.type.actual, TypeParam) else _element(cx, x, x.type)
    if element is None:
        if x.mode is not INVALID:
            refuse(cx, x, Code.NON_INDEXABLE_OPERAND, "cannot index %s")
        use(cx, e.indices)
        return invalid(e)
    mode, t, length, key = element
    if len(e.indices) > 1:
        cx.error(e.indices[1].pos, Code.INVALID_INDEX, "invalid operation: more than one index")
    if key is not None:
        assign(cx, element_for(cx, e.indices[0], key, "map index"), key, "map index")
    else:
        index_value(cx, value(cx, e.indices[0]), length)
    return Operand(mode, e, t)


def _element(cx: Context, x: Operand, t: Type) -> Element | None:
    container = t.underlying
    if isinstance(container, Slice):
        return VARIABLE, container.element, -1, None
    if isinstance(container, Array):
        return VARIABLE if x.mode is VARIABLE else VALUE, container.element, container.length, None
    if isinstance(container, Map):
        return MAP_INDEX, container.element, -1, container.key
    if container.flags & STRING:
        return VALUE, model.BYTE, _string_length(x), None
    array = array_behind(cx, x, container)
    return None if array is None else (VARIABLE, array.element, array.length, None)


def _common_element(cx: Context, x: Operand) -> Element | None:
    """All types of the set must have one element type; if one is a map all must be, with one key type."""
    elements = [_element(cx, x, t) for t in specific_types(x.type)]
    if not elements or elements[0] is None:
        return None
    mode, t, length, key = elements[0]
    for other in elements[1:]:
        if other is None:
            return None
        other_mode, other_type, other_length, other_key = other
        if not identical(t, other_type) or not identical(key or INVALID_TYPE, other_key or INVALID_TYPE):
            return None
        mode = VALUE if other_mode is VALUE else mode
        length = min((n for n in (length, other_length) if n >= 0), default=-1)
    return mode, t, length, key


def array_behind(cx: Context, x: Operand, t: Type) -> Array | None:
    """The array that `t` points to. `x` becomes invalid if that type is still being declared."""
    if not isinstance(t, Pointer):
        return None
    array = t.element.underlying
    if array is INVALID_TYPE and not require_complete(cx, t.element):
        x.mode = INVALID
    return array if isinstance(array, Array) else None


def _string_length(x: Operand) -> int:
    return constant.string_length(x.value) if x.value is not None else -1


def slice_expression(cx: Context, e: nodes.Slice) -> Operand:
    x = value(cx, e.x)
    bounds = (e.low, e.high, e.max)
    if x.mode is INVALID:
        use(cx, bounds)
        return invalid(e)
    sliced = _sliced_type(cx, e, x)
    if sliced is None:
        return invalid(e)
    t, length = sliced
    limit = length + 1 if length >= 0 else -1
    known: list[tuple[int, nodes.Expr]] = []
    for position, bound in enumerate(bounds):
        if bound is not None:
            number = index_value(cx, value(cx, bound), limit)
            if number is not None and number >= 0:
                known.append((number, bound))
        elif position == 1 and length >= 0:
            known.append((length, e))
    for position, (earlier, _) in enumerate(known):
        for later, bound in known[position + 1 :]:
            if later < earlier:
                cx.error(bound.pos, Code.SWAPPED_SLICE_INDICES, "invalid slice indices: %d < %d", later, earlier)
                return Operand(VALUE, e, t)
    return Operand(VALUE, e, t)


def _sliced_type(cx: Context, e: nodes.Slice, x: Operand) -> tuple[Type, int] | None:
    """The type of the result, and the length of `x` if that is constant."""
    core = _slicing_core(cx, x) if isinstance(x.type.actual, TypeParam) else x.type.underlying
    if core is None:
        return None
    if isinstance(core, Slice):
        return x.type, -1
    if core.flags & STRING:
        if e.max is not None:
            cx.error(e.max.pos, Code.INVALID_SLICE_EXPR, "invalid operation: 3-index slice of string")
            return None
        give_default_type(cx, x)
        return x.type, _string_length(x)
    if isinstance(core, Array) and x.mode is not VARIABLE:
        refuse(cx, x, Code.NON_SLICEABLE_OPERAND, "cannot slice unaddressable value %s")
        return None
    array = core if isinstance(core, Array) else array_behind(cx, x, core)
    if array is not None:
        return cx.unit.known.slices[array.element], array.length
    if x.mode is not INVALID:
        refuse(cx, x, Code.NON_SLICEABLE_OPERAND, "cannot slice %s")
    return None


def _slicing_core(cx: Context, x: Operand) -> Type | None:
    """The common underlying type, where strings and slices of bytes together count as a string."""
    types = specific_types(x.type)
    if not types:
        refuse(cx, x, Code.NON_SLICEABLE_OPERAND, "cannot slice %s: no specific type in %s", x, x.type)
        return None
    cores = [Slice(model.BYTE) if t.underlying.flags & STRING else t.underlying for t in types]
    for t, core in zip(types, cores, strict=True):
        if not identical(cores[0], core):
            template = "cannot slice %s: %s and %s have different underlying types"
            refuse(cx, x, Code.NON_SLICEABLE_OPERAND, template, x, types[0], t)
            return None
    return model.STRING_TYPE if any(t.underlying.flags & STRING for t in types) else cores[0]


def index_value(cx: Context, x: Operand, limit: int) -> int | None:
    """Check an index, against the limit unless that is negative. Gives its value, -1 if not constant, None if bad."""
    if x.type is INT and x.mode is VARIABLE:
        return -1
    if not valid_integer(cx, x, Code.INVALID_INDEX, "index"):
        return None
    if type(x.value) is not int:
        return -1
    if 0 <= limit <= x.value:
        cx.error(x.pos, Code.INVALID_INDEX, "invalid argument: index %d out of bounds [0:%d]", x.value, limit)
        return None
    return x.value


def valid_integer(cx: Context, x: Operand, code: Code, what: str, may_be_negative: bool = False) -> bool:
    """Check an index, a length or an offset: any integer type will do, and a constant must fit an int."""
    if x.mode is INVALID or not convert_untyped(cx, x, INT):
        return False
    if not all_have(x.type, INTEGER):
        problem = "must be integer"
    elif x.mode is CONSTANT and type(x.value) is int and x.value < 0 and not may_be_negative:
        problem = "must not be negative"
    elif x.mode is CONSTANT and x.type is not INT and not fits(cx, x, INT):
        problem = "overflows int"
    else:
        return True
    cx.error(x.pos, code, "invalid argument: %s %s %s", what, x, problem)
    return False
