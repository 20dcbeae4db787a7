"""Declarations that depend on themselves in a way that Go forbids."""

from __future__ import annotations

from gotool.checker.operand import INVALID_TYPE
from gotool.types.identity import identical
from gotool.types.model import Alias, Array, Declared, Interface, Named, Struct, TypeParam, Union
from gotool.types.objects import Const, TypeName, Var
from gotool.types.predicates import is_generic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gotool.checker.context import Context
    from gotool.types.model import Type
    from gotool.types.objects import Object


def may_refer_to(cx: Context, declared: Object) -> bool:
    """An object is named inside its own declaration. Reports it unless that is allowed, or is reported elsewhere."""
    cycle = _cycle_from(cx, declared)
    types = [link.type for link in cycle if isinstance(link, TypeName)]
    values = sum(isinstance(link, (Const, Var)) for link in cycle)
    if cx.in_type_params and any(map(is_generic, types)):
        return True
    if values == len(cycle):
        return True  # an initialisation cycle
    if not values and not all(isinstance(t, Alias) for t in types):
        return True  # fine unless the type contains itself
    _report(cx, cycle, [link.pos for link in cycle])
    return False


def require_complete(cx: Context, t: Type) -> bool:
    """A value of this type is needed. Reports a type whose declaration is still waiting for that value."""
    link: Type | None = t
    seen = set()
    while isinstance(link, Declared) and link not in seen:
        seen.add(link)
        origin = link.origin
        if origin.object in cx.unit.resolving and origin.rhs is None:
            cycle = _cycle_from(cx, origin.object)
            _report(cx, cycle, [link.pos for link in cycle])
            return False
        link = origin.rhs
    return True


def require_complete_layout(cx: Context, t: Type) -> bool:
    """As `require_complete`, for everything that a value of the type holds."""
    pending, seen = [t] if cx.unit.resolving else [], set()
    while pending:
        t = pending.pop()
        if t not in seen:
            seen.add(t)
            if not require_complete(cx, t):
                return False
            if isinstance(t.underlying, (Array, Struct)):
                pending += _parts(t.underlying)
    return True


def check_finite(cx: Context, named: Named) -> None:
    """Refuse a type that contains itself. It becomes invalid, so that nothing else loops over it."""
    cycle = _find_containment(cx, named, [], [])
    if cycle:
        positions = [cx.unit.instance_positions.get(t, t.object.pos) for t in cycle]
        _report(cx, [t.object for t in cycle], positions)
        for t in (cycle[0].origin, cycle[0]):
            t.rhs = t.underlying = INVALID_TYPE


def _find_containment(cx: Context, t: Type, enclosing: list[Named], path: list[Named]) -> list[Named] | None:
    """`path` has every named type passed. `enclosing` leaves out those that were left again through a type argument.

    An instance is followed through its generic declaration, never expanded, since it may expand without end.
    """
    t = t.actual
    if isinstance(t, TypeParam):
        instance = enclosing[-1] if enclosing else None
        if instance is not None and instance.type_args and t in instance.type_params:
            return _find_containment(cx, instance.type_args[t.index], enclosing[:-1], path)
        return None
    if not isinstance(t, Named):
        for part in _parts(t):
            if cycle := _find_containment(cx, part, enclosing, path):
                return cycle
        return None
    if t in cx.unit.finite_types or (t.object.package is not cx.package and not t.type_args):
        return None
    for outer in enclosing:
        if outer is t or (t.type_args and identical(outer, t)):
            return path[path.index(outer) :]
    enclosing.append(t)
    path.append(t)
    cycle = _find_containment(cx, t.origin.rhs or INVALID_TYPE, enclosing, path)
    enclosing.pop()
    path.pop()
    if cycle is None and not t.type_params:
        cx.unit.finite_types.add(t)
    return cycle


def _parts(t: Type) -> Iterable[Type]:
    """The types that a type literal holds in place, not behind a reference."""
    if isinstance(t, Struct):
        return [field.type for field in t.fields]
    if isinstance(t, Array):
        return [t.element]
    if isinstance(t, Union):
        return [term.type for term in t.terms]
    return t.embeddeds if isinstance(t, Interface) else ()


def _cycle_from(cx: Context, declared: Object) -> list[Object]:
    stack = list(cx.unit.resolving)
    return stack[stack.index(declared) :]


def _report(cx: Context, cycle: Sequence[Object], positions: Sequence[int]) -> None:
    """The report starts at the link that comes first in the source, wherever the checker entered the cycle."""
    local = [index for index, link in enumerate(cycle) if link.package is cx.package]
    start = min(local, key=positions.__getitem__, default=0)
    cycle, positions = [*cycle[start:], *cycle[:start]], [*positions[start:], *positions[:start]]
    is_type = isinstance(cycle[0], TypeName)
    if len(cycle) == 1:
        kind = "invalid recursive type" if is_type else "invalid cycle in declaration"
        cx.error(positions[0], "%s: %s refers to itself", kind, cycle[0].name)
    else:
        kind = "invalid recursive type" if is_type else "invalid cycle in declaration of"
        cx.error(positions[0], "%s %s", kind, cycle[0].name, notes=zip(positions, references(cycle), strict=True))


def references(cycle: Sequence[Object]) -> list[str]:
    return [f"{link.name} refers to {cycle[(index + 1) % len(cycle)].name}" for index, link in enumerate(cycle)]
