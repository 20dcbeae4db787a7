"""The table of rules for type expressions, and the rules for type literals."""

from __future__ import annotations

from gotool import constant
from gotool.checker import instances, interfaces, names, selectors
from gotool.checker.codes import Code
from gotool.checker.cycles import require_complete
from gotool.checker.evaluate import maybe_generic_type, observed, use, value, variable_type
from gotool.checker.operand import CONSTANT, INVALID, INVALID_TYPE, TYPE
from gotool.checker.signatures import function_signature
from gotool.checker.untyped import fits
from gotool.syntax import nodes
from gotool.syntax.literals import string_value
from gotool.types import model
from gotool.types.objects import Const, Field
from gotool.types.predicates import comparable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context, TypeRules
    from gotool.checker.operand import Operand
    from gotool.types.model import Type

_DIRECTIONS = {"chan": model.BOTH, "chan<-": model.SEND, "<-chan": model.RECEIVE}


def _pointer(cx: Context, e: nodes.Star) -> Type:
    element = variable_type(cx, e.x)
    return INVALID_TYPE if element is INVALID_TYPE else cx.unit.known.pointers[element]


def _array(cx: Context, e: nodes.ArrayType) -> Type:
    if e.length is None:
        return cx.unit.known.slices[variable_type(cx, e.elem)]
    length = _array_length(cx, e.length)
    element = variable_type(cx, e.elem)
    return INVALID_TYPE if length is None else model.Array(element, length)


def _array_length(cx: Context, e: nodes.Expr) -> int | None:
    if isinstance(e, nodes.Dots):
        cx.error(e.pos, Code.BAD_DOT_DOT_DOT_SYNTAX, "invalid use of [...] array (outside a composite literal)")
        return None
    if isinstance(e, nodes.Ident):
        found = names.find(cx, e.name)
        if not isinstance(found, Const):
            # `type T[P] ...` parses as an array, so the name may be a type parameter that lacks its constraint.
            template = "invalid array length %s" if found else "undefined array length %s or missing type constraint"
            cx.error(e.pos, Code.INVALID_ARRAY_LEN, template, e)
            return None
    x = value(cx, e) if isinstance(e, (nodes.Ident, nodes.BasicLit)) else _value_of_complete_types(cx, e)
    if x.mode is not CONSTANT:
        if x.mode is not INVALID:
            cx.error(e.pos, Code.INVALID_ARRAY_LEN, "array length %s must be constant", x)
        return None
    flags = x.type.underlying.flags
    length = constant.to_int(x.value) if flags & (model.UNTYPED | model.INTEGER) else None
    if type(length) is int and length >= 0 and fits(cx, x, model.INT):
        return length
    template = "invalid array length %s" if flags & model.INTEGER else "array length %s must be integer"
    cx.error(e.pos, Code.INVALID_ARRAY_LEN, template, x)
    return None


def _value_of_complete_types(cx: Context, e: nodes.Expr) -> Operand:
    """A length is the only place where a value can be needed while its type is still being declared."""

    def check(cx: Context, _: nodes.Expr, x: Operand) -> None:
        if x.mode is not TYPE and x.mode is not INVALID and not require_complete(cx, x.type):
            x.mode = INVALID

    rules = cx.rules
    if cx.unit.incomplete_types:
        cx.rules = observed(rules, check)
    x = value(cx, e)
    cx.rules = rules
    return x


def _map(cx: Context, e: nodes.MapType) -> Type:
    key = variable_type(cx, e.key)

    def check_key() -> None:
        if not comparable(key):
            advice = " (missing comparable constraint)" if isinstance(key.actual, model.TypeParam) else ""
            cx.error(e.key.pos, Code.INCOMPARABLE_MAP_KEY, "invalid map key type %s%s", key, advice)

    t = model.Map(key, variable_type(cx, e.value))
    if not key.flags:
        cx.later(check_key)
    return t


def _channel(cx: Context, e: nodes.ChanType) -> Type:
    return model.Chan(variable_type(cx, e.elem), _DIRECTIONS[e.direction])


def _function(cx: Context, e: nodes.FuncType) -> Type:
    signature = model.Signature()
    function_signature(cx, signature, e)
    return signature


def _struct(cx: Context, e: nodes.StructType) -> Type:
    fields: list[Field] = []
    by_name: dict[str, Field] = {}
    for group in e.fields.fields:
        t = variable_type(cx, group.type)
        tag = string_value(group.tag.text) if group.tag else b""
        for name in group.names or [_embedded_name(cx, group.type, t)]:
            field = Field(name.name, t, cx.package, name.pos, not group.names, tag)
            holder = by_name.setdefault(name.name, field)
            if holder is not field and name.name != "_":
                cx.redeclared(name.pos, Code.DUPLICATE_DECL, "%s redeclared", name, holder)
                continue
            fields.append(field)
            if cx.info is not None:
                cx.info.defs[name] = field
    return model.Struct(fields)


def _embedded_name(cx: Context, e: nodes.Expr, t: Type) -> nodes.Ident:
    cx.later(lambda: _check_embedded(cx, e.pos, t))
    name = instances.base_name(e.x if isinstance(e, nodes.Star) else e)
    if name is None:
        cx.error(e.pos, Code.INVALID_SYNTAX_TREE, "embedded field type %s has no name", e)
    return name or nodes.Ident(e.pos, "_")


def _check_embedded(cx: Context, pos: int, t: Type) -> None:
    base = t.actual.element if isinstance(t.actual, model.Pointer) else t
    underlying = base.underlying
    if underlying is model.UNSAFE_POINTER:
        cx.error(pos, Code.INVALID_PTR_EMBED, "embedded field type cannot be unsafe.Pointer")
    elif isinstance(underlying, model.Pointer):
        cx.error(pos, Code.INVALID_PTR_EMBED, "embedded field type cannot be a pointer")
    elif isinstance(base.actual, model.TypeParam):
        cx.error(pos, Code.MISPLACED_TYPE_PARAM, "embedded field type cannot be a (pointer to a) type parameter")
    elif isinstance(underlying, model.Interface) and base is not t:
        cx.error(pos, Code.INVALID_PTR_EMBED, "embedded field type cannot be a pointer to an interface")


def _parenthesised(cx: Context, e: nodes.Paren) -> Type:
    return maybe_generic_type(cx, e.x)


def _dots(cx: Context, e: nodes.Dots) -> Type:
    cx.error(e.pos, Code.INVALID_SYNTAX_TREE, "invalid use of ...")
    return INVALID_TYPE


def _not_a_type(cx: Context, e: nodes.Expr) -> Type:
    cx.error(e.pos, Code.NOT_A_TYPE, "%s is not a type", e)
    use(cx, [e])
    return INVALID_TYPE


_VALUES_ONLY = (
    *(nodes.BasicLit, nodes.CompositeLit, nodes.FuncLit, nodes.KeyValue),
    *(nodes.Slice, nodes.TypeAssert, nodes.Call, nodes.Unary, nodes.Binary),
)

RULES: TypeRules = {
    nodes.Ident: names.type_name,
    nodes.Selector: selectors.selected_type,
    nodes.Index: instances.instantiated_type,
    nodes.Paren: _parenthesised,
    nodes.Star: _pointer,
    nodes.ArrayType: _array,
    nodes.MapType: _map,
    nodes.ChanType: _channel,
    nodes.FuncType: _function,
    nodes.StructType: _struct,
    nodes.InterfaceType: interfaces.interface,
    nodes.Dots: _dots,
    **dict.fromkeys(_VALUES_ONLY, _not_a_type),
}
