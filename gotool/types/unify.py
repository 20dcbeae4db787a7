"""Type unification, by the rules in the appendix of the spec."""

from __future__ import annotations

from gotool.types.identity import identical, same_restrictions, type_set
from gotool.types.lookup import can_implement, lookup
from gotool.types.model import BOTH, Basic, Chan, Interface, Named, Signature, TypeParam
from gotool.types.predicates import is_interface
from gotool.types.structure import paired_parts
from gotool.types.typeset import common_underlying

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.types.model import Type

# Matching modes. ASSIGNABLE is loose at the top level and exact below it.
EXACT, LOOSE, ASSIGNABLE = range(3)
_MAX_DEPTH = 50


class Unifier:
    """Solves equations between types for some type parameters, which the spec calls bound."""

    __slots__ = ("_assumed", "_depth", "_leaders", "_solutions", "_through_interfaces")

    def __init__(self, params: Sequence[TypeParam], through_interfaces: bool = True) -> None:
        # Parameters that were unified with each other share a leader, which has the solution for all of them.
        self._leaders: dict[Type, TypeParam] = {param: param for param in params}
        self._solutions: dict[TypeParam, Type] = {}
        self._through_interfaces = through_interfaces  #: since Go 1.21, methods can match where types do not
        self._assumed: list[tuple[Type, Type]] = []
        self._depth = 0

    def solution(self, param: Type) -> Type | None:
        return self._solutions.get(self._leaders[param])

    def solve(self, param: Type, type: Type) -> None:
        self._solutions[self._leaders[param]] = type

    def unify(self, x: Type, y: Type, mode: int) -> bool:
        if x.actual is y.actual:
            return True
        if self._depth >= _MAX_DEPTH:
            return False
        self._depth += 1
        if y.actual in self._leaders:
            x, y = y, x
        unified = self._unify_param(x.actual, y, mode) if x.actual in self._leaders else self._unify_types(x, y, mode)
        self._depth -= 1
        return unified

    def _unify_param(self, param: Type, other: Type, mode: int) -> bool:
        known = self.solution(param)
        if other.actual in self._leaders:
            return self._join(param, other.actual, mode)
        if known is None:
            self.solve(param, other)
            return True
        if not self.unify(known, other, mode):
            return False
        # The solution must not depend on the order of the arguments.
        a, b = known.underlying, other.underlying
        known_is_named, other_is_named = isinstance(known.actual, Named), isinstance(other.actual, Named)
        if is_interface(known) != is_interface(other):
            return False
        if is_interface(known) and isinstance(a, Interface) and isinstance(b, Interface):
            if known_is_named and other_is_named:
                return identical(known, other)
            if len(type_set(a).methods) != len(type_set(b).methods):
                return False
        if mode != EXACT and not known_is_named and (other_is_named or (isinstance(b, Chan) and b.direction != BOTH)):
            self.solve(param, other)
        return True

    def _join(self, x: Type, y: Type, mode: int) -> bool:
        kept, dropped = self._leaders[x], self._leaders[y]
        if kept in self._solutions and dropped in self._solutions:
            return self.unify(self._solutions[kept], self._solutions[dropped], mode)
        if dropped in self._solutions:
            kept, dropped = dropped, kept
        self._leaders = {param: kept if leader is dropped else leader for param, leader in self._leaders.items()}
        return True

    def _unify_types(self, x: Type, y: Type, mode: int) -> bool:
        """Neither is a bound parameter."""
        x, y = x.actual, y.actual
        if mode != EXACT:
            if self._through_interfaces and (is_interface(x) or is_interface(y)):
                return self._unify_methods(x, y, False) if is_interface(x) else self._unify_methods(y, x, False)
            if isinstance(x, Named) != isinstance(y, Named) and TypeParam not in (type(x), type(y)):
                x, y = x.underlying, y.underlying
        if isinstance(y, TypeParam):
            x, y = y, x
        if isinstance(x, TypeParam):  # of the enclosing function: it stands for what its types have in common
            common = common_underlying(x)
            return common is not None and self.unify(common, y, ASSIGNABLE)
        if isinstance(x, Basic):
            return identical(x, y)
        if isinstance(x, Interface):
            return isinstance(y, Interface) and self._unify_methods(x, y, True)
        if mode == EXACT and isinstance(x, Chan) and isinstance(y, Chan) and x.direction != y.direction:
            return False
        # Type arguments and parameters go first, so that a message about the rest can show what they gave.
        if isinstance(x, Named) and isinstance(y, Named):
            return self._unify_each(x.type_args, y.type_args, mode) and x.origin is y.origin
        inner_mode = EXACT if mode == ASSIGNABLE else mode
        if isinstance(x, Signature) and isinstance(y, Signature):
            return x.variadic == y.variadic and all(
                self._unify_each([each.type for each in ours], [each.type for each in theirs], inner_mode)
                for ours, theirs in ((x.params, y.params), (x.results, y.results))
            )
        parts = paired_parts(x, y)
        return parts is not None and all(self.unify(a, b, inner_mode) for a, b in parts)

    def _unify_each(self, xs: Sequence[Type], ys: Sequence[Type], mode: int) -> bool:
        return len(xs) == len(ys) and all(self.unify(x, y, mode) for x, y in zip(xs, ys, strict=True))

    def _unify_methods(self, interface: Type, other: Type, same_methods: bool) -> bool:
        """The other type must have the interface's methods. Of two interfaces, either may have more."""
        shape, other_shape = interface.underlying, other.underlying
        assert isinstance(shape, Interface)
        wanted = type_set(shape)
        if is_interface(other) and isinstance(other_shape, Interface):
            offered = type_set(other_shape)
            if not same_restrictions(wanted, offered) or (same_methods and len(wanted.methods) != len(offered.methods)):
                return False
            if len(wanted.methods) > len(offered.methods):
                wanted, other = offered, interface
        if (shape, other_shape) in self._assumed:
            return True
        self._assumed.append((shape, other_shape))
        pairs = ((method, lookup(other, method.name, method.package).object) for method in wanted.methods)
        unified = all(can_implement(found) and self.unify(want.type, found.type, EXACT) for want, found in pairs)
        self._assumed.pop()
        return unified
