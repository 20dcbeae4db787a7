"""The built-in functions of package unsafe."""

from __future__ import annotations

from gotool.checker.assignability import assign
from gotool.checker.codes import Code
from gotool.checker.cycles import require_complete_layout
from gotool.checker.evaluate import refuse, use, value
from gotool.checker.indexing import valid_integer
from gotool.checker.operand import CONSTANT, INVALID, VALUE, VARIABLE, Operand
from gotool.syntax.nodes import Selector, unparen
from gotool.types.lookup import lookup
from gotool.types.model import BYTE, STRING_TYPE, UINTPTR, UNSAFE_POINTER, Pointer, Slice, Struct
from gotool.types.objects import Func
from gotool.types.sizes import has_variable_size
from gotool.types.typeset import common_underlying

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.checker.context import Context
    from gotool.syntax.nodes import Call
    from gotool.types.model import Type


def size_of(cx: Context, e: Call, x: Operand) -> Operand | None:
    return _layout(cx, e, x, x.type, cx.sizes.sizeof) if assign(cx, x, None, "argument to unsafe.Sizeof") else None


def alignment_of(cx: Context, e: Call, x: Operand) -> Operand | None:
    return _layout(cx, e, x, x.type, cx.sizes.alignof) if assign(cx, x, None, "argument to unsafe.Alignof") else None


def offset_of(cx: Context, e: Call) -> Operand | None:
    written = unparen(e.args[0])
    if not isinstance(written, Selector):
        template = "invalid argument: %s is not a selector expression"
        cx.error(e.args[0].pos, Code.BAD_OFFSETOF_SYNTAX, template, e.args[0])
        use(cx, e.args)
        return None
    x = value(cx, written.x)
    if x.mode is INVALID:
        return None
    base, pointer = x.type, x.type.underlying
    if isinstance(pointer, Pointer) and isinstance(pointer.element.underlying, Struct):
        base = pointer.element
    selection = lookup(base, written.name.name, cx.package)
    if selection.object is None:
        if require_complete_layout(cx, pointer.element if isinstance(pointer, Pointer) else base):
            template = "invalid argument: %s has no single field %s"
            cx.error(x.pos, Code.MISSING_FIELD_OR_METHOD, template, base, written.name)
    elif isinstance(selection.object, Func):
        cx.error(e.args[0].pos, Code.INVALID_OFFSETOF, "invalid argument: %s is a method value", e.args[0])
    elif selection.indirect:
        template = "invalid argument: field %s is embedded via a pointer in %s"
        cx.error(x.pos, Code.INVALID_OFFSETOF, template, written.name, base)
    else:
        if cx.info is not None:
            cx.info.uses[written.name] = selection.object
            cx.info.selections[written] = selection
            mode = VARIABLE if x.mode is VARIABLE or base is not x.type else VALUE
            cx.info.operands[written] = Operand(mode, written, selection.object.type)
        return _layout(cx, e, x, base, lambda t: _offset(cx, t, selection.path))
    return None


def _offset(cx: Context, t: Type, path: Sequence[int]) -> int:
    total = 0
    for index in path:
        struct = t.underlying
        assert isinstance(struct, Struct)
        offset = cx.sizes.offsets(struct)[index]
        if offset < 0:
            return offset
        total += offset
        t = struct.fields[index].type
    return total


def _layout(cx: Context, e: Call, x: Operand, t: Type, measure: Callable[[Type], int]) -> Operand | None:
    """The result is constant unless the layout depends on a type parameter."""
    if not require_complete_layout(cx, t) or has_variable_size(t, cx.unit.known.fixed_size):
        return Operand(VALUE, e, UINTPTR)
    size = measure(t)
    if size < 0:
        refuse(cx, x, Code.TYPE_TOO_LARGE, "%s is too large")
        return None
    return Operand(CONSTANT, e, UINTPTR, size)


def add(cx: Context, e: Call, pointer: Operand, offset: Operand) -> Operand | None:
    if assign(cx, pointer, UNSAFE_POINTER, "argument to unsafe.Add") and valid_integer(
        cx, offset, Code.INVALID_UNSAFE_ADD, "length", True
    ):
        return Operand(VALUE, e, UNSAFE_POINTER)
    return None


def slice_from(cx: Context, e: Call, x: Operand, length: Operand) -> Operand | None:
    pointer = common_underlying(x.type)
    if not isinstance(pointer, Pointer):
        refuse(cx, x, Code.INVALID_UNSAFE_SLICE, "invalid argument: %s is not a pointer")
        return None
    return (
        Operand(VALUE, e, Slice(pointer.element))
        if valid_integer(cx, length, Code.INVALID_UNSAFE_SLICE, "length")
        else None
    )


def slice_data(cx: Context, e: Call, x: Operand) -> Operand | None:
    container = common_underlying(x.type)
    if not isinstance(container, Slice):
        refuse(cx, x, Code.INVALID_UNSAFE_SLICE_DATA, "invalid argument: %s is not a slice")
        return None
    return Operand(VALUE, e, Pointer(container.element))


def string_from(cx: Context, e: Call, pointer: Operand, length: Operand) -> Operand | None:
    if assign(cx, pointer, Pointer(BYTE), "argument to unsafe.String") and valid_integer(
        cx, length, Code.INVALID_UNSAFE_STRING, "length"
    ):
        return Operand(VALUE, e, STRING_TYPE)
    return None


def string_data(cx: Context, e: Call, x: Operand) -> Operand | None:
    return Operand(VALUE, e, Pointer(BYTE)) if assign(cx, x, STRING_TYPE, "argument to unsafe.StringData") else None
