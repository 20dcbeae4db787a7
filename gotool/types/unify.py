"""Type unification, by the rules in the appendix of the spec.

To unify two types is to find values for the bound type parameters in them that make the types match:

    func Keys[K comparable, V any](m map[K]V) []K
    type Ages map[string]int
    Keys(Ages{})   // map[K]V and Ages unify, with K = string and V = int

Unification only has to find the solution. Each argument is still assigned to its parameter afterwards, so a match may
be too generous, as long as it never hides a solution that would have worked.
"""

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

# EXACT asks for identical types. LOOSE also lets a defined type match its underlying type, and channels of either
# direction match. ASSIGNABLE is loose at the top and exact below, as assignment is: an `Ages` may be assigned to a
# `map[string]int`, but a `[]Ages` not to a `[]map[string]int`.
EXACT, LOOSE, ASSIGNABLE = range(3)

# A solution may mention its own parameter, as P = *P does for `[P *P]`, and then unification would never end.
_MAX_DEPTH = 50


class Unifier:
    """Solves equations between types for some type parameters, which the spec calls bound."""

    __slots__ = ("_assumed", "_depth", "_leaders", "_solutions", "_through_interfaces")

    def __init__(self, params: Sequence[TypeParam], through_interfaces: bool = True) -> None:
        # Parameters that were unified with each other share a leader, which has the solution for all of them.
        self._leaders: dict[Type, TypeParam] = {param: param for param in params}
        self._solutions: dict[TypeParam, Type] = {}
        self._through_interfaces = through_interfaces  #: Since Go 1.21, methods can match where types do not.
        self._assumed: list[tuple[Type, Type]] = []
        self._depth = 0

    def solution(self, param: Type) -> Type | None:
        return self._solutions.get(self._leaders[param])

    def solve(self, param: Type, type: Type) -> None:
        self._solutions[self._leaders[param]] = type

    def unify(self, x: Type, y: Type, mode: int) -> bool:
        """Whether the types can match. What is learnt on the way is kept even if not, for the message to show."""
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
        """A bound parameter takes the other type as its solution, or else its solution must match that type."""
        known = self.solution(param)
        if other.actual in self._leaders:
            return self._join(param, other.actual, mode)
        if known is None:
            self.solve(param, other)
            return True
        if not self.unify(known, other, mode) or not _either_may_be_chosen(known, other):
            return False
        if mode != EXACT and _says_more(other, known):
            self.solve(param, other)
        return True

    def _join(self, x: Type, y: Type, mode: int) -> bool:
        """Makes two bound parameters share one solution, as passing one generic function to another can require."""
        kept, dropped = self._leaders[x], self._leaders[y]
        if kept in self._solutions and dropped in self._solutions:
            return self.unify(self._solutions[kept], self._solutions[dropped], mode)
        if dropped in self._solutions:
            kept, dropped = dropped, kept
        self._leaders = {param: kept if leader is dropped else leader for param, leader in self._leaders.items()}
        return True

    def _unify_types(self, x: Type, y: Type, mode: int) -> bool:
        """Compares the structure of two types, neither of which is a bound parameter."""
        x, y = x.actual, y.actual
        if mode != EXACT:
            # A value is assigned to an interface by its methods, so a `*List[int]` gives E = int for `Sequence[E]`.
            if self._through_interfaces and (is_interface(x) or is_interface(y)):
                return self._unify_methods(x, y, False) if is_interface(x) else self._unify_methods(y, x, False)
            # Of two defined types neither can be assigned to the other, so only a lone one is looked into.
            if isinstance(x, Named) != isinstance(y, Named) and TypeParam not in (type(x), type(y)):
                x, y = x.underlying, y.underlying
        if isinstance(y, TypeParam):
            x, y = y, x
        if isinstance(x, TypeParam):
            # This parameter belongs to the enclosing function, and stands for what its types have in common. In
            # `func g[S ~[]int](s S) { first(s) }` that gives E = int for `func first[E any]([]E)`.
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
        # An interface's method may mention the interface. A pair that is already being compared is taken to match,
        # since any difference will show up in the comparison that is under way.
        if (shape, other_shape) in self._assumed:
            return True
        self._assumed.append((shape, other_shape))
        pairs = ((method, lookup(other, method.name, method.package).object) for method in wanted.methods)
        unified = all(can_implement(found) and self.unify(want.type, found.type, EXACT) for want, found in pairs)
        self._assumed.pop()
        return unified


def _either_may_be_chosen(known: Type, other: Type) -> bool:
    """Whether two types that match loosely may both stand for one parameter.

    Swapping two arguments must not change a solution, and with interfaces it would. Given `func f[T any](a, b T)`:

        f(file, reader)        // *os.File or io.Reader? Go does not guess.
        f(reader, readCloser)  // Two defined interfaces must be the same one, for neither name is the better.

    Where one interface has no name, they need only have the same methods. The methods of one are known to be among
    those of the other, so it is enough to count them.
    """
    if is_interface(known) != is_interface(other):
        return False
    a, b = known.underlying, other.underlying
    if not (is_interface(known) and isinstance(a, Interface) and isinstance(b, Interface)):
        return True
    if isinstance(known.actual, Named) and isinstance(other.actual, Named):
        return identical(known, other)
    return len(type_set(a).methods) == len(type_set(b).methods)


def _says_more(other: Type, known: Type) -> bool:
    """Whether a type is a better solution than the one that an earlier argument gave, which it matches loosely.

    A defined type wins over a literal, and a channel with a direction over one without, whichever comes first:

        f(map[string]int{}, Ages{})             // T is Ages, and so keeps its methods
        f(make(chan int), make(<-chan int))     // T is <-chan int, the only one to which both can be assigned
    """
    shape = other.underlying
    is_directed = isinstance(shape, Chan) and shape.direction != BOTH
    return not isinstance(known.actual, Named) and (isinstance(other.actual, Named) or is_directed)
