"""Declarations that depend on themselves in a way that Go forbids."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.operand import INVALID_TYPE
from gotool.types.identity import identical
from gotool.types.model import Alias, Array, Declared, Interface, Named, Struct, TypeParam, Union
from gotool.types.objects import Const, Func, TypeName, Var
from gotool.types.predicates import is_generic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gotool.checker.context import Context
    from gotool.types.model import Type
    from gotool.types.objects import Object

#: The search for an incomplete type gives up here: a wrong generic type can hold ever larger instances of itself.
_MAX_LAYOUT_TYPES = 2000


def may_refer_to(cx: Context, declared: Object) -> bool:
    """An object is named inside its own declaration. Reports it unless that is allowed, or is reported elsewhere."""
    if isinstance(declared, Func):
        return True  # it has a signature, if only part of one
    cx.unit.reentered.add(declared)
    cycle = _cycle_from(cx, declared)
    types = [link.type for link in cycle if isinstance(link, TypeName)]
    values = sum(isinstance(link, (Const, Var)) for link in cycle)
    if cx.in_type_params and any(map(is_generic, types)):
        return True
    if values == len(cycle):
        return True  # an initialisation cycle
    if not values and not all(isinstance(t, Alias) for t in types):
        return True  # fine unless the type contains itself
    _report(cx, cycle)
    return False


def require_complete(cx: Context, t: Type, holders: Sequence[Object] = ()) -> bool:
    """A value of this type is needed. Reports a type whose declaration is still waiting for that value."""
    for link in _definition_chain(t):
        if link.object in cx.unit.resolving and link.rhs is None:
            _report(cx, [*_cycle_from(cx, link.object), *holders])
            return False
    return True


def require_complete_layout(cx: Context, t: Type) -> bool:
    """As `require_complete`, for everything that a value of the type holds."""
    pending: list[tuple[Type, list[Object]]] = [(t, [])] if cx.unit.incomplete_types else []
    seen: set[Type] = set()
    while pending and len(seen) < _MAX_LAYOUT_TYPES:
        t, holders = pending.pop()
        if t not in seen:
            seen.add(t)
            if not require_complete(cx, t, holders):
                return False
            if isinstance(t.underlying, (Array, Struct)):
                holders = [*holders, t.object] if isinstance(t, Declared) else holders
                pending += [(part, holders) for part in _parts(t.underlying)]
    return True


def _definition_chain(t: Type | None) -> list[Declared]:
    """A, B and C for `type A B; type B = C; type C []int`. It stops before a repeat."""
    chain: dict[Declared, None] = {}
    while isinstance(t, Declared) and t.origin not in chain:
        chain[t.origin] = None
        t = t.origin.rhs
    return list(chain)


def check_finite(cx: Context, named: Named) -> None:
    """Refuse a type that contains itself. It becomes invalid, so that nothing else loops over it."""
    cycle = _Containment(cx).find_cycle(named, [])
    if cycle:
        written = cx.unit.instantiations.positions
        names = [cx.format("%s", t) if t.type_args else t.object.name for t in cycle]
        _report_links(cx, names, [written.get(t, t.object.pos) for t in cycle], is_type=True)
        for t in (cycle[0].origin, cycle[0]):
            t.rhs = t.underlying = INVALID_TYPE


def check_definition(cx: Context, declared: Declared) -> None:
    """Refuse names that are only defined as each other, as in `type A B; type B A`."""
    chain = _definition_chain(declared) if declared.object in cx.unit.reentered else []
    if chain and chain[-1].rhs is declared:
        _report(cx, [t.object for t in chain])
        for t in chain:
            t.rhs = t.object.type = INVALID_TYPE


class _Containment:
    """Searches what a type holds in place for the type itself.

    An instance is followed through its generic declaration, never expanded, since it may expand without end.
    """

    __slots__ = ("_finite", "_held", "_package", "_path")

    def __init__(self, cx: Context) -> None:
        self._package = cx.package
        self._finite = cx.unit.known.finite_types
        self._held: dict[Type, set[int]] = {}
        self._path: list[Named] = []  #: every named type passed

    def find_cycle(self, t: Type, enclosing: list[Named]) -> list[Named] | None:
        """`enclosing` is the path, less the instances that were left again through a type argument."""
        t = t.actual
        if isinstance(t, TypeParam):
            if not enclosing or t not in enclosing[-1].type_params:
                return None
            instance = enclosing[-1]
            self._held[instance.origin].add(t.index)
            return self._in_any(instance.type_args[t.index : t.index + 1], enclosing[:-1])
        if not isinstance(t, Named):
            return self._in_any(_parts(t), enclosing)
        held = self._finite.get(t.origin)
        if held is not None:
            self._path.append(t)
            cycle = self._in_any([arg for index, arg in enumerate(t.type_args) if index in held], enclosing)
            self._path.pop()
            return cycle
        if t.object.package is not self._package and not t.type_args:
            return None
        return self._in_declaration(t, enclosing)

    def _in_declaration(self, t: Named, enclosing: list[Named]) -> list[Named] | None:
        if t.origin in self._held:
            for outer in enclosing:
                if identical(outer, t):
                    return self._path[self._path.index(outer) :]
        held = self._held.setdefault(t.origin, set())
        enclosing.append(t)
        self._path.append(t)
        cycle = self.find_cycle(t.origin.rhs or INVALID_TYPE, enclosing)
        enclosing.pop()
        self._path.pop()
        if cycle is None:
            self._finite[t.origin] = held
        return cycle

    def _in_any(self, types: Iterable[Type], enclosing: list[Named]) -> list[Named] | None:
        for t in types:
            if not t.flags and (cycle := self.find_cycle(t, enclosing)):
                return cycle
        return None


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


def _report(cx: Context, cycle: Sequence[Object]) -> None:
    """The report starts at the link that comes first in the source, wherever the cycle was entered."""
    own = [link for link in cycle if link.package is cx.package]
    start = cycle.index(min(own, key=lambda link: link.pos))
    cycle = [*cycle[start:], *cycle[:start]]
    _report_links(cx, [link.name for link in cycle], [link.pos for link in cycle], isinstance(cycle[0], TypeName))


def _report_links(cx: Context, names: Sequence[str], positions: Sequence[int], is_type: bool) -> None:
    if len(names) == 1:
        kind = "invalid recursive type" if is_type else "invalid cycle in declaration"
        cx.error(positions[0], Code.INVALID_DECL_CYCLE, "%s: %s refers to itself", kind, names[0])
    else:
        kind = "invalid recursive type" if is_type else "invalid cycle in declaration of"
        notes = zip(positions, references(names), strict=True)
        cx.error(positions[0], Code.INVALID_DECL_CYCLE, "%s %s", kind, names[0], notes=notes)


def references(names: Sequence[str]) -> list[str]:
    """The notes that spell out a cycle."""
    return [f"{name} refers to {names[(index + 1) % len(names)]}" for index, name in enumerate(names)]
