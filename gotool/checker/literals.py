"""Basic and composite literals."""

from __future__ import annotations

from gotool import constant
from gotool.checker.assignability import assign
from gotool.checker.codes import Code
from gotool.checker.cycles import require_complete
from gotool.checker.evaluate import element_for, record_type, type_expr, use, value, variable_type
from gotool.checker.indexing import index_value
from gotool.checker.operand import CONSTANT, INVALID, INVALID_TYPE, VALUE, Operand, invalid
from gotool.checker.struct_literals import struct_elements
from gotool.checker.untyped import MAX_CONSTANT_BITS, bound_constant
from gotool.syntax.literals import rune_value, string_value
from gotool.syntax.nodes import ArrayType, CompositeLit, Dots, KeyValue
from gotool.types import model
from gotool.types.identity import identical
from gotool.types.model import Array, Map, Pointer, Slice, Struct
from gotool.types.typeset import common_underlying

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable

    from gotool.checker.context import Context
    from gotool.syntax.nodes import BasicLit, Expr
    from gotool.types.model import Type

MAX_NUMBER_LENGTH = 10_000

_NUMBERS = {
    "int": (model.UNTYPED_INT, constant.int_literal),
    "float": (model.UNTYPED_FLOAT, constant.float_literal),
    "imag": (model.UNTYPED_COMPLEX, constant.imaginary_literal),
    "rune": (model.UNTYPED_RUNE, rune_value),
}


class ConstantSet:
    """Finds the repeats among constant map keys or switch cases. Equal values of different types are distinct."""

    __slots__ = ("_seen",)

    def __init__(self) -> None:
        self._seen: dict[Hashable, list[Operand]] = {}

    def add(self, x: Operand) -> Operand | None:
        """Returns the earlier operand that this one repeats."""
        alike = self._seen.setdefault(constant.key(x.value), [])
        for earlier in alike:
            if identical(earlier.type, x.type):
                return earlier
        alike.append(x)
        return None


def basic_literal(cx: Context, e: BasicLit) -> Operand:
    text = e.text
    if e.kind == "string":
        return Operand(CONSTANT, e, model.UNTYPED_STRING, string_value(text))
    if len(text) > MAX_NUMBER_LENGTH:
        cx.error(e.pos, Code.INVALID_CONST_VAL, "excessively long constant: %s... (%d chars)", text[:10], len(text))
        return invalid(e)
    if cx.file.version < 13 and e.kind != "rune" and (feature := _number_feature(e)):
        cx.requires(13, e.pos, feature)
    t, parse = _NUMBERS[e.kind]
    x = Operand(CONSTANT, e, t, parse(text))
    if x.value is None:
        cx.error(e.pos, Code.INVALID_CONST_VAL, "malformed constant: %s", text)
        return invalid(e)
    return bound_constant(cx, x, e.pos) if len(text) > MAX_CONSTANT_BITS // 4 else x


def _number_feature(e: BasicLit) -> str:
    """The spelling of Go 1.13 that a number uses, if any."""
    if "_" in e.text:
        return "underscore in numeric literal"
    prefix = e.text[:2].lower()
    if prefix == "0x" and e.kind != "int":
        return "hexadecimal floating-point literal"
    return {"0b": "binary literal", "0o": "0o/0O-style octal literal"}.get(prefix, "")


def composite_literal(cx: Context, e: CompositeLit, implied: Type | None = None) -> Operand:
    """An element or key of another literal may leave out its type, which is then `implied`."""
    written = e.type
    if type(written) is ArrayType and type(written.length) is Dots:
        element = variable_type(cx, written.elem)
        array = Array(element, _indexed_elements(cx, e.elements, element, -1))
        record_type(cx, written, array)
        return Operand(VALUE, e, array)
    if written is not None:
        t = base = type_expr(cx, written)
    elif implied is not None:
        core = common_underlying(implied)
        t, base = implied, core.element if isinstance(core, Pointer) else implied  # `{...}` may stand for `&T{...}`
    else:
        cx.error(e.pos, Code.UNTYPED_LIT, "missing type in composite literal")
        t = base = INVALID_TYPE
    core = common_underlying(base)
    if isinstance(core, Struct):
        struct_elements(cx, e, base, core)
    elif isinstance(core, (Array, Slice)):
        _indexed_elements(cx, e.elements, core.element, core.length if isinstance(core, Array) else -1)
    elif isinstance(core, Map):
        _map_elements(cx, e.elements, core)
    else:
        use(cx, [element.value if type(element) is KeyValue else element for element in e.elements])
        if core is not INVALID_TYPE:
            kind, cause = "type" if written else "element type", "" if core else " (no common underlying type)"
            cx.error(e.pos, Code.INVALID_LIT, "invalid composite literal %s %s%s", kind, t, cause)
            return invalid(e)
        if not require_complete(cx, base):
            return invalid(e)
    return Operand(VALUE, e, t)


def _element(cx: Context, e: Expr, t: Type, place: str) -> Operand:
    if type(e) is CompositeLit and e.type is None:
        x = composite_literal(cx, e, t)
        if cx.info is not None:
            cx.info.operands[e] = x
    else:
        x = element_for(cx, e, t, place)
    return x if assign(cx, x, t, place) else invalid(e)


def _indexed_elements(cx: Context, elements: list[Expr], t: Type, length: int) -> int:
    """Returns the length that the elements need."""
    taken: set[int] = set()
    index = needed = 0
    for element in elements:
        placed = False
        e = element
        if type(element) is KeyValue:
            e = element.value
            key = index_value(cx, value(cx, element.key), length)
            if key is not None and key >= 0:
                index, placed = key, True
            elif key is not None:
                cx.error(element.pos, Code.INVALID_LIT_INDEX, "index %s must be integer constant", element.key)
        elif 0 <= length <= index:
            cx.error(element.pos, Code.OVERSIZE_ARRAY_LIT, "index %d is out of bounds (>= %d)", index, length)
        else:
            placed = True
        if placed:
            if index in taken:
                cx.error(element.pos, Code.DUPLICATE_LIT_KEY, "duplicate index %d in array or slice literal", index)
            taken.add(index)
        index += 1
        if index > needed:
            needed = index
        _element(cx, e, t, "array or slice literal")
    return needed


def _map_elements(cx: Context, elements: list[Expr], t: Map) -> None:
    keys = ConstantSet()
    for element in elements:
        if type(element) is not KeyValue:
            cx.error(element.pos, Code.MISSING_LIT_KEY, "missing key in map literal")
            continue
        key = _element(cx, element.key, t.key, "map literal")
        if key.value is not None and keys.add(key):
            cx.error(key.pos, Code.DUPLICATE_LIT_KEY, "duplicate key %s in map literal", constant.describe(key.value))
        elif key.mode is not INVALID:
            _element(cx, element.value, t.element, "map literal")
