"""The elements of a struct literal: values in the order of the fields, or values with keys."""

from __future__ import annotations

from gotool.checker.assignability import assign
from gotool.checker.codes import Code
from gotool.checker.evaluate import element_for, element_value
from gotool.checker.selectors import near_miss
from gotool.syntax.nodes import Ident, KeyValue
from gotool.types.lookup import fields_along, lookup
from gotool.types.objects import Field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.syntax.nodes import CompositeLit, Expr
    from gotool.types.model import Struct, Type

    #: The index of each embedded field on the way to a field, and then its own.
    Path = tuple[int, ...]

_PLACE = "struct literal"
_MIXTURE = "mixture of field:value and value elements in struct literal"


def struct_elements(cx: Context, e: CompositeLit, t: Type, struct: Struct) -> None:
    if e.elements:
        (_keyed_fields if type(e.elements[0]) is KeyValue else _ordered_fields)(cx, e, t, struct)


def _ordered_fields(cx: Context, e: CompositeLit, t: Type, struct: Struct) -> None:
    fields = struct.fields
    for position, element in enumerate(e.elements):
        if type(element) is KeyValue:
            cx.error(element.pos, Code.MIXED_STRUCT_LIT, _MIXTURE)
            continue
        if position >= len(fields):
            element_value(cx, element)
            cx.error(element.pos, Code.INVALID_STRUCT_LIT, "too many values in struct literal of type %s", t)
            return
        field = fields[position]
        x = element_for(cx, element, field.type, _PLACE)
        if field.package is cx.package or field.exported:
            assign(cx, x, field.type, _PLACE)
        else:
            template = "implicit assignment to unexported field %s in struct literal of type %s"
            cx.error(x.pos, Code.UNEXPORTED_LIT_FIELD, template, field.name, t)
    if len(e.elements) < len(fields):
        cx.error(e.rbrace, Code.INVALID_STRUCT_LIT, "too few values in struct literal of type %s", t)


def _keyed_fields(cx: Context, e: CompositeLit, t: Type, struct: Struct) -> None:
    given = _GivenFields()
    for element in e.elements:
        if type(element) is not KeyValue:
            cx.error(element.pos, Code.MIXED_STRUCT_LIT, _MIXTURE)
            continue
        found = _field_of_key(cx, element.key, t, struct)
        if found is None:
            element_value(cx, element.value)
            continue
        field, path = found
        assign(cx, element_for(cx, element.value, field.type, _PLACE), field.type, _PLACE)
        given.add(cx, element.key, field, path)


def _field_of_key(cx: Context, key: Expr, t: Type, struct: Struct) -> tuple[Field, Path] | None:
    """The field that a key selects. None, and an error, if the literal cannot set one by that name."""
    if type(key) is not Ident:
        cx.error(key.pos, Code.INVALID_LIT_FIELD, "invalid field name %s in struct literal", key)
        return None
    selection = lookup(struct, key.name, cx.package)
    field, path = selection.object, selection.path
    if field is None:
        _report_unknown_field(cx, key, t, struct)
        return None
    if not isinstance(field, Field):
        cx.error(key.pos, Code.MISSING_LIT_FIELD, "%s is not a field", key)
        return None
    if len(path) > 1 and cx.file.version < 27:
        written = ".".join(step.name for step in fields_along(struct, path))
        cx.requires(27, key.pos, "use of promoted field %s in struct literal of type %s", written, t)
        return None
    if selection.indirect:
        cx.error(key.pos, Code.INVALID_LIT_FIELD, "invalid implicit pointer indirection to reach %s", key)
        return None
    if cx.info is not None:
        cx.info.uses[key] = field
    return field, path


class _GivenFields:
    """The fields that a literal has set so far. It may set neither one twice, nor one inside another."""

    __slots__ = ("_entered", "_set")

    def __init__(self) -> None:
        self._set: dict[Path, Field] = {}
        self._entered: dict[Path, Field] = {}  #: For an embedded field, the first field inside it that was set.

    def add(self, cx: Context, key: Expr, field: Field, path: Path) -> None:
        enclosing = [path[:length] for length in range(1, len(path))]
        outer = [self._set[each] for each in enclosing if each in self._set]
        if outer:
            template = "cannot specify promoted field %s and enclosing embedded field %s"
            cx.error(key.pos, Code.DUPLICATE_LIT_FIELD, template, key, outer[0].name)
        elif path in self._set:
            cx.error(key.pos, Code.DUPLICATE_LIT_FIELD, "duplicate field name %s in struct literal", key)
        elif inner := self._entered.get(path):
            template = "cannot specify embedded field %s and enclosed promoted field %s"
            cx.error(key.pos, Code.DUPLICATE_LIT_FIELD, template, key, inner.name)
        else:
            self._set[path] = field
            for each in enclosing:
                self._entered.setdefault(each, field)


def _report_unknown_field(cx: Context, key: Ident, t: Type, struct: Struct) -> None:
    other = lookup(struct, key.name, cx.package, fold_case=True).object
    relation = near_miss(cx, key.name, other)
    if relation == "private":
        template = "cannot refer to unexported field %s in struct literal of type %s"
        cx.error(key.pos, Code.MISSING_LIT_FIELD, template, key, t)
        return
    hidden = "unexported " if relation == "unexported" else ""
    advice = f", but does have {hidden}{other.name}" if other and relation else ""
    cx.error(key.pos, Code.MISSING_LIT_FIELD, "unknown field %s in struct literal of type %s%s", key, t, advice)
