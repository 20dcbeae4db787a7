"""`for` statements with a range clause."""

from __future__ import annotations

from gotool.checker.assignability import assign
from gotool.checker.assignments import assign_to, initialise, target_type
from gotool.checker.blocks import IN_LOOP, block
from gotool.checker.codes import Code
from gotool.checker.evaluate import core_type, value
from gotool.checker.indexing import array_behind
from gotool.checker.local_declarations import declare_locals
from gotool.checker.operand import INVALID, INVALID_TYPE, VALUE, Operand
from gotool.syntax.nodes import Ident
from gotool.types.identity import identical
from gotool.types.model import BOOL, BOOLEAN, INT, INTEGER, RECEIVE, RUNE, STRING, Array, Chan, Map, Signature, Slice
from gotool.types.objects import LocalVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.checker.context import Context
    from gotool.syntax.nodes import Expr, Range
    from gotool.types.model import Type

_ITERATOR = "func must be func(yield func(...) bool): "


def range_statement(cx: Context, s: Range, place: int) -> None:
    x = value(cx, s.x)
    targets = [e for e in (s.key, s.value) if e is not None]
    yielded = _yielded_types(cx, x) if x.mode is not INVALID else None
    if yielded is not None and len(targets) > len(yielded):
        limit = "only one iteration variable" if yielded else "no iteration variables"
        cx.error(targets[len(yielded)].pos, Code.INVALID_ITER_VAR, "range over %s permits %s", x, limit)
    outer = cx.open_scope(s)
    # An integer is itself the first value, so that an untyped one takes the type of the variable.
    counts = bool(yielded and x.type.underlying.flags & INTEGER)
    operands = [x if counts else Operand(VALUE, e, t) for e, t in zip(targets, yielded or (), strict=False)]
    if s.op == ":=":
        _declare(cx, s, targets, operands)
    elif counts:
        _assign_count(cx, s.key, x)
    else:
        for e, y in zip(targets, operands, strict=False):
            assign_to(cx, e, y)
    block(cx, s.body, IN_LOOP)
    cx.scope = outer


def _declare(cx: Context, s: Range, targets: Sequence[Expr], operands: Sequence[Operand]) -> None:
    declared = []
    for index, e in enumerate(targets):
        if not isinstance(e, Ident):
            cx.error(e.pos, Code.INVALID_SYNTAX_TREE, "invalid syntax tree: cannot declare %s", e)
            continue
        variable = LocalVar(e.name, INVALID_TYPE, cx.package, e.pos)
        if index < len(operands) and operands[index].type is not INVALID_TYPE:
            initialise(cx, variable, None, operands[index], "range clause")
        else:
            variable.used = True
        declared.append((e, variable))
    if all(name.name == "_" for name, _ in declared):
        cx.error(s.op_pos, Code.NO_NEW_VAR, "no new variables on left side of :=")
    declare_locals(cx, declared)


def _assign_count(cx: Context, target: Expr | None, x: Operand) -> None:
    t = None if target is None else target_type(cx, target)
    if t is INVALID_TYPE or not assign(cx, x, t, "range clause"):
        return
    if target is not None and not x.type.underlying.flags & INTEGER:
        cx.error(target.pos, Code.INVALID_RANGE_EXPR, "cannot use iteration variable of type %s", x.type)


def _yielded_types(cx: Context, x: Operand) -> Sequence[Type] | None:
    """The types of the values of one iteration. None, and an error, if `x` cannot be ranged over."""
    found = _iteration(cx, x)
    if isinstance(found, str):
        cx.error(x.pos, Code.INVALID_RANGE_EXPR, "cannot range over %s%s", x, found and f": {found}")
        return None
    return found


def _iteration(cx: Context, x: Operand) -> list[Type] | str:
    """The types, or why there are none."""

    def objection(t: Type) -> str:
        channel = t.underlying
        sends_only = isinstance(channel, Chan) and not channel.direction & RECEIVE
        return cx.format("receive from send-only channel %s", t) if sends_only else ""

    core, cause = core_type(cx, x.type, objection)
    if core is None:
        return cause
    core = array_behind(cx, x, core) or core
    if isinstance(core, (Slice, Array)):
        return [INT, core.element]
    if isinstance(core, Map):
        return [core.key, core.element]
    if isinstance(core, Chan):
        return [core.element]
    if isinstance(core, Signature):
        return _iterator_values(cx, core) if cx.file.version >= 23 else "requires go1.23 or later"
    if core.flags & INTEGER:
        return [x.type] if cx.file.version >= 22 else "requires go1.22 or later"
    return [INT, RUNE] if core.flags & STRING else ""


def _iterator_values(cx: Context, iterator: Signature) -> list[Type] | str:
    if len(iterator.params) != 1:
        return _ITERATOR + "wrong argument count"
    if iterator.results:
        return _ITERATOR + "unexpected results"
    callback, cause = core_type(cx, iterator.params[0].type)
    if not isinstance(callback, Signature):
        return _ITERATOR + (f"in yield type, {cause}" if cause else "argument is not func")
    if len(callback.params) > 2:
        return _ITERATOR + "yield func has too many parameters"
    if len(callback.results) != 1 or not callback.results[0].type.underlying.flags & BOOLEAN:
        return _ITERATOR + "yield func does not return bool"
    if not identical(callback.results[0].type, BOOL):
        return _ITERATOR + "yield func returns user-defined boolean, not bool"
    if callback.variadic:
        return cx.format("yield func of type %s cannot be variadic", callback)
    return [param.type for param in callback.params]
