"""Calls of the built-in functions: their table, and those that work on containers."""

from __future__ import annotations

from gotool import constant
from gotool.checker import numeric_builtins, unsafe
from gotool.checker.assignability import assign, assignable
from gotool.checker.calls import parameter_types
from gotool.checker.codes import Code
from gotool.checker.evaluate import (
    core_type,
    forbid_constraint,
    refuse,
    single_value,
    use,
    value,
    value_list,
    value_or_type,
    variable_type,
)
from gotool.checker.indexing import array_behind, index_value
from gotool.checker.operand import (
    CONSTANT,
    INVALID,
    INVALID_TYPE,
    NIL,
    NO_VALUE,
    TYPE,
    VALUE,
    BuiltinOperand,
    Operand,
    invalid,
)
from gotool.checker.untyped import give_default_type
from gotool.types.identity import identical
from gotool.types.model import BYTE, INT, SEND, STRING, Array, Chan, Interface, Map, Signature, Slice, Tuple
from gotool.types.objects import Var
from gotool.types.typeset import all_underlying, specific_types
from gotool.types.universe import ANY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.checker.context import Context
    from gotool.syntax.nodes import Call
    from gotool.types.model import Type

    #: Takes the call and its arguments' operands. Gives the result, or None after an error.
    Rule = Callable[..., Operand | None]

_BYTES = Slice(BYTE)


class _Builtin:
    __slots__ = ("count", "raw", "rule", "since", "variadic")

    def __init__(self, rule: Rule, count: int, variadic: bool = False, since: int = 0, raw: bool = False) -> None:
        self.rule = rule
        self.count = count  #: of arguments; the least, if variadic
        self.variadic = variadic
        self.since = since  #: the minor version of Go that added it
        self.raw = raw  #: its first argument is no ordinary value, so the rule evaluates them itself


def call_builtin(cx: Context, e: Call, id: str) -> Operand:
    had_call = cx.has_call
    if id == "len" or id == "cap":
        cx.has_call = False
    x = _apply(cx, e, id)
    if x is None:
        cx.has_call |= had_call
        return invalid(e)
    cx.has_call |= had_call or x.mode is not CONSTANT
    return BuiltinOperand(id, x.mode, e, x.type, x.value)


def _apply(cx: Context, e: Call, id: str) -> Operand | None:
    builtin = _BUILTINS[id]
    if e.ellipsis and id != "append":
        cx.error(e.ellipsis, Code.INVALID_DOT_DOT_DOT, "invalid operation: invalid use of ... with built-in %s", id)
        use(cx, e.args)
        return None
    args = [] if builtin.raw else value_list(cx, e.args)
    for x in args:
        if x.mode is INVALID:
            return None
    count = len(e.args if builtin.raw else args)
    if count < builtin.count or (count > builtin.count and not builtin.variadic):
        amount = "not enough" if count < builtin.count else "too many"
        template = "invalid operation: %s arguments for %s (expected %d, found %d)"
        cx.error(e.rparen, Code.WRONG_ARG_COUNT, template, amount, e, builtin.count, count)
        return None
    if builtin.since:
        cx.requires(builtin.since, e.pos, _feature_name(id))
    return builtin.rule(cx, e, *args)


def _feature_name(id: str) -> str:
    if id[0].isupper():
        return f"unsafe.{id}"
    return id if id == "clear" else f"built-in {id}"


def _no_value(e: Call) -> Operand:
    return Operand(NO_VALUE, e, Tuple(()))


def _append(cx: Context, e: Call, target: Operand, *items: Operand) -> Operand | None:
    if not (e.ellipsis and len(items) == 1 and _is_text_to_bytes(cx, target, items[0])):
        element = _slice_element(cx, target, "append")
        if element is None:
            return None
        signature = Signature([Var("", target.type), Var("", Slice(element))], variadic=True)
        params = parameter_types(cx, e, signature, [target, *items]) or []
        for x, param in zip(items, params[1:], strict=False):
            assign(cx, x, param, e.func)
    return Operand(VALUE, e, target.type)


def _copy(cx: Context, e: Call, target: Operand, source: Operand) -> Operand | None:
    if not _is_text_to_bytes(cx, target, source):
        wanted = _slice_element(cx, target, "copy")
        found = wanted and (BYTE if _all_strings(source) else _slice_element(cx, source, "copy"))
        if wanted is None or found is None:
            return None
        if not identical(wanted, found):
            template = "invalid copy: arguments %s and %s have different element types %s and %s"
            cx.error(target.pos, Code.INVALID_COPY, template, target, source, wanted, found)
            return None
    return Operand(VALUE, e, INT)


def _all_strings(x: Operand) -> bool:
    return all_underlying(x.type, lambda t: t.flags & STRING)


def _is_text_to_bytes(cx: Context, target: Operand, source: Operand) -> bool:
    """The special case of `append` and `copy`, where a string stands for its bytes."""
    if (
        any(t.underlying.flags & STRING for t in specific_types(source.type))
        and all_underlying(source.type, lambda t: t.flags & STRING or identical(t, _BYTES))
        and target.mode is not NIL
        and assignable(cx, target, _BYTES)
    ):
        give_default_type(cx, source)
        return True
    return False


def _slice_element(cx: Context, x: Operand, id: str) -> Type | None:
    code = Code.INVALID_COPY if id == "copy" else Code.INVALID_APPEND
    element = None
    for t in specific_types(x.type) or [x.type]:
        container = t.underlying
        if not isinstance(container, Slice):
            cx.error(x.pos, code, "invalid %s: argument must be a slice; have %s", id, x.type if x.mode is NIL else x)
            return None
        if element is not None and not identical(element, container.element):
            template = "invalid %s: mismatched slice element types %s and %s in %s"
            cx.error(x.pos, code, template, id, element, container.element, x)
            return None
        element = element or container.element
    return element


def _len(cx: Context, e: Call, x: Operand) -> Operand | None:
    if x.mode is CONSTANT and x.type.underlying.flags & STRING:
        return Operand(CONSTANT, e, INT, None if x.value is None else constant.string_length(x.value))
    return _measure(cx, e, x, "len")


def _cap(cx: Context, e: Call, x: Operand) -> Operand | None:
    return _measure(cx, e, x, "cap")


def _measure(cx: Context, e: Call, x: Operand, id: str) -> Operand | None:
    def measurable(t: Type) -> bool:
        if isinstance(t, (Slice, Array, Chan)) or array_behind(cx, x, t):
            return True
        return id == "len" and (isinstance(t, Map) or bool(t.flags & STRING))

    container = x.type.underlying
    array = container if isinstance(container, Array) else array_behind(cx, x, container)
    if array is not None and not cx.has_call:
        return Operand(CONSTANT, e, INT, array.length)
    if x.mode is not INVALID and (measurable(container) or all_underlying(x.type, measurable)):
        return Operand(VALUE, e, INT)
    if x.mode is not INVALID and container is not INVALID_TYPE:
        template = "invalid argument: %s for built-in %s"
        cx.error(x.pos, Code.INVALID_LEN if id == "len" else Code.INVALID_CAP, template, x, id)
    return None


def _clear(cx: Context, e: Call, x: Operand) -> Operand | None:
    if all_underlying(x.type, lambda t: isinstance(t, (Map, Slice))):
        return _no_value(e)
    template = "invalid argument: cannot clear %s: argument must be (or constrained by) map or slice"
    refuse(cx, x, Code.INVALID_CLEAR, template)
    return None


def _close(cx: Context, e: Call, x: Operand) -> Operand | None:
    for t in specific_types(x.type) or [x.type]:
        channel = t.underlying
        if not isinstance(channel, Chan) or not channel.direction & SEND:
            kind = "receive-only channel" if isinstance(channel, Chan) else "non-channel"
            cx.error(x.pos, Code.INVALID_CLOSE, "invalid operation: cannot close %s %s", kind, x)
            return None
    return _no_value(e)


def _delete(cx: Context, e: Call, x: Operand, key: Operand) -> Operand | None:
    key_type = None
    for t in specific_types(x.type) or [x.type]:
        container = t.underlying
        if not isinstance(container, Map):
            refuse(cx, x, Code.INVALID_DELETE, "invalid argument: %s is not a map")
            return None
        if key_type is not None and not identical(key_type, container.key):
            refuse(cx, x, Code.INVALID_DELETE, "invalid argument: maps of %s must have identical key types")
            return None
        key_type = container.key
    return _no_value(e) if assign(cx, key, key_type, "argument to delete") else None


def _make(cx: Context, e: Call) -> Operand | None:
    def objection(t: Type) -> str:
        return "" if isinstance(t.underlying, (Slice, Map, Chan)) else "type must be slice, map, or channel"

    written, *sizes = e.args
    t = variable_type(cx, written)
    if t.actual is INVALID_TYPE:
        return None
    core, cause = core_type(cx, t, objection)
    if core is None:
        cx.error(written.pos, Code.INVALID_MAKE, "invalid argument: cannot make %s: %s", written, cause)
        return None
    least = 2 if isinstance(core, Slice) else 1
    if not least <= len(e.args) <= least + 1:
        template = "invalid operation: %s expects %d or %d arguments; found %d"
        cx.error(e.pos, Code.WRONG_ARG_COUNT, template, e, least, least + 1, len(e.args))
        return None
    known = [size for arg in sizes if (size := index_value(cx, value(cx, arg), -1)) is not None and size >= 0]
    if len(known) == 2 and known[0] > known[1]:
        cx.error(sizes[0].pos, Code.SWAPPED_MAKE_ARGS, "invalid argument: length and capacity swapped")
    return Operand(VALUE, e, t)


def _new(cx: Context, e: Call) -> Operand | None:
    x = value_or_type(cx, e.args[0])
    if x.mode is TYPE:
        forbid_constraint(cx, x.expr, x.type)
    elif assign(cx, single_value(cx, x), None, "argument to new"):
        cx.requires(26, e.pos, "new(%s)", x.expr)
    else:
        return None
    return Operand(VALUE, e, cx.unit.known.pointers[x.type])


def _panic(cx: Context, e: Call, x: Operand) -> Operand | None:
    assign(cx, x, ANY, "argument to panic")
    return _no_value(e)


def _print(cx: Context, e: Call, *args: Operand, id: str = "print") -> Operand | None:
    return _no_value(e) if all(assign(cx, x, None, f"argument to built-in {id}") for x in args) else None


def _println(cx: Context, e: Call, *args: Operand) -> Operand | None:
    return _print(cx, e, *args, id="println")


def _recover(cx: Context, e: Call) -> Operand | None:
    return Operand(VALUE, e, Interface())


_BUILTINS = {
    "append": _Builtin(_append, 1, variadic=True),
    "cap": _Builtin(_cap, 1),
    "clear": _Builtin(_clear, 1, since=21),
    "close": _Builtin(_close, 1),
    "complex": _Builtin(numeric_builtins.complex_of, 2),
    "copy": _Builtin(_copy, 2),
    "delete": _Builtin(_delete, 2),
    "imag": _Builtin(numeric_builtins.imaginary_part, 1),
    "len": _Builtin(_len, 1),
    "make": _Builtin(_make, 1, variadic=True, raw=True),
    "max": _Builtin(numeric_builtins.maximum, 1, variadic=True, since=21),
    "min": _Builtin(numeric_builtins.minimum, 1, variadic=True, since=21),
    "new": _Builtin(_new, 1, raw=True),
    "panic": _Builtin(_panic, 1),
    "print": _Builtin(_print, 0, variadic=True),
    "println": _Builtin(_println, 0, variadic=True),
    "real": _Builtin(numeric_builtins.real_part, 1),
    "recover": _Builtin(_recover, 0),
    "Add": _Builtin(unsafe.add, 2, since=17),
    "Alignof": _Builtin(unsafe.alignment_of, 1),
    "Offsetof": _Builtin(unsafe.offset_of, 1, raw=True),
    "Sizeof": _Builtin(unsafe.size_of, 1),
    "Slice": _Builtin(unsafe.slice_from, 2, since=17),
    "SliceData": _Builtin(unsafe.slice_data, 1, since=20),
    "String": _Builtin(unsafe.string_from, 2, since=20),
    "StringData": _Builtin(unsafe.string_data, 1, since=20),
}
