"""The kinds of type.

Every type has `underlying`, and `actual`, which sees through aliases. Compare types with `identity.identical`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence
    from typing import Any

    from gotool.types.objects import Field, Func, Package, TypeName, Var

# Properties of basic types, as bits.
BOOLEAN, INTEGER, UNSIGNED, FLOAT, COMPLEX, STRING, UNTYPED = 1, 2, 4, 8, 16, 32, 64
NUMERIC = INTEGER | FLOAT | COMPLEX
ORDERED = INTEGER | FLOAT | STRING
CONSTANT_TYPE = BOOLEAN | NUMERIC | STRING

# What a channel allows, as bits.
SEND, RECEIVE, BOTH = 1, 2, 3


class Type:
    __slots__ = ("actual", "underlying")
    flags = 0  #: set in basic types only, so that `t.underlying.flags & INTEGER` asks of any type

    def __init__(self) -> None:
        self.actual: Type = self
        self.underlying: Type = self

    def __str__(self) -> str:
        from gotool.types.format import type_string

        return type_string(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


class Basic(Type):
    """A predeclared type. `byte` and `rune` print as themselves, and have the `kind` of uint8 and int32."""

    __slots__ = ("flags", "kind", "name", "size")

    def __init__(self, name: str, flags: int, size: int = 0, kind: Basic | None = None) -> None:
        super().__init__()
        self.name = name
        self.flags = flags
        self.size = size  #: in bytes; 0 where it depends on the target, or the type is untyped
        self.kind: Basic = kind or self


INVALID = Basic("invalid type", 0)
BOOL = Basic("bool", BOOLEAN, 1)
INT = Basic("int", INTEGER)
INT8 = Basic("int8", INTEGER, 1)
INT16 = Basic("int16", INTEGER, 2)
INT32 = Basic("int32", INTEGER, 4)
INT64 = Basic("int64", INTEGER, 8)
UINT = Basic("uint", INTEGER | UNSIGNED)
UINT8 = Basic("uint8", INTEGER | UNSIGNED, 1)
UINT16 = Basic("uint16", INTEGER | UNSIGNED, 2)
UINT32 = Basic("uint32", INTEGER | UNSIGNED, 4)
UINT64 = Basic("uint64", INTEGER | UNSIGNED, 8)
UINTPTR = Basic("uintptr", INTEGER | UNSIGNED)
FLOAT32 = Basic("float32", FLOAT, 4)
FLOAT64 = Basic("float64", FLOAT, 8)
COMPLEX64 = Basic("complex64", COMPLEX, 8)
COMPLEX128 = Basic("complex128", COMPLEX, 16)
STRING_TYPE = Basic("string", STRING)
UNSAFE_POINTER = Basic("unsafe.Pointer", 0)
BYTE = Basic("byte", INTEGER | UNSIGNED, 1, UINT8)
RUNE = Basic("rune", INTEGER, 4, INT32)
UNTYPED_BOOL = Basic("untyped bool", UNTYPED | BOOLEAN)
UNTYPED_INT = Basic("untyped int", UNTYPED | INTEGER)
UNTYPED_RUNE = Basic("untyped rune", UNTYPED | INTEGER)
UNTYPED_FLOAT = Basic("untyped float", UNTYPED | FLOAT)
UNTYPED_COMPLEX = Basic("untyped complex", UNTYPED | COMPLEX)
UNTYPED_STRING = Basic("untyped string", UNTYPED | STRING)
UNTYPED_NIL = Basic("untyped nil", UNTYPED)

#: Every basic type, in an order that export data may rely on.
BASICS = (
    *(INVALID, BOOL, INT, INT8, INT16, INT32, INT64, UINT, UINT8, UINT16, UINT32, UINT64, UINTPTR),
    *(FLOAT32, FLOAT64, COMPLEX64, COMPLEX128, STRING_TYPE, UNSAFE_POINTER, BYTE, RUNE),
    *(UNTYPED_BOOL, UNTYPED_INT, UNTYPED_RUNE, UNTYPED_FLOAT, UNTYPED_COMPLEX, UNTYPED_STRING, UNTYPED_NIL),
)


class Pointer(Type):
    __slots__ = ("element",)

    def __init__(self, element: Type) -> None:
        self.actual = self.underlying = self
        self.element = element


class Slice(Type):
    __slots__ = ("element",)

    def __init__(self, element: Type) -> None:
        self.actual = self.underlying = self
        self.element = element


class Array(Type):
    __slots__ = ("element", "length")

    def __init__(self, element: Type, length: int) -> None:
        self.actual = self.underlying = self
        self.element = element
        self.length = length  #: negative if it has an error


class Map(Type):
    __slots__ = ("element", "key")

    def __init__(self, key: Type, element: Type) -> None:
        self.actual = self.underlying = self
        self.key = key
        self.element = element


class Chan(Type):
    __slots__ = ("direction", "element")

    def __init__(self, element: Type, direction: int = BOTH) -> None:
        self.actual = self.underlying = self
        self.element = element
        self.direction = direction


class Struct(Type):
    __slots__ = ("_indices", "fields", "promotions", "searches")

    def __init__(self, fields: Sequence[Field] = ()) -> None:
        self.actual = self.underlying = self
        self.fields = fields
        self._indices: dict[str, int] | None = None
        # For `lookup`: how often it has searched the embedded fields, and its index of them once that is often.
        self.searches = 0
        self.promotions: Any = None

    def index(self, name: str) -> int | None:
        """Of the field with this name. The fields must be complete."""
        if self._indices is None:
            self._indices = {field.name: at for at, field in reversed(list(enumerate(self.fields)))}
        return self._indices.get(name)


class Tuple(Type):
    """The type of a call with several results."""

    __slots__ = ("variables",)

    def __init__(self, variables: Sequence[Var]) -> None:
        self.actual = self.underlying = self
        self.variables = variables


class Signature(Type):
    """The last parameter of a variadic function has a slice type."""

    __slots__ = ("params", "receiver", "receiver_type_params", "results", "type_params", "variadic")

    def __init__(
        self,
        params: Sequence[Var] = (),
        results: Sequence[Var] = (),
        variadic: bool = False,
        receiver: Var | None = None,
        type_params: Sequence[TypeParam] = (),
        receiver_type_params: Sequence[TypeParam] = (),
    ) -> None:
        self.actual = self.underlying = self
        self.params = params
        self.results = results
        self.variadic = variadic
        self.receiver = receiver
        self.type_params = type_params
        self.receiver_type_params = receiver_type_params  #: a method of a generic type declares its own


class Term:
    """`T` or `~T` in a union."""

    __slots__ = ("tilde", "type")

    def __init__(self, tilde: bool, type: Type) -> None:
        self.tilde = tilde
        self.type = type


class Union(Type):
    """Terms joined by `|`, or a lone `~T`. It occurs only embedded in an interface."""

    __slots__ = ("terms",)

    def __init__(self, terms: Sequence[Term]) -> None:
        self.actual = self.underlying = self
        self.terms = terms


class TypeSet:
    """The types that have all of `methods`, are among `terms`, and are strictly comparable if `comparable` is set."""

    __slots__ = ("_by_name", "comparable", "depth", "methods", "terms")

    def __init__(self, methods: Sequence[Func], terms: Sequence[Term] | None, comparable: bool) -> None:
        self.methods = methods  #: exported ones first, then by name
        self.terms = terms  #: disjoint; None allows every type
        self.comparable = comparable  #: set only where there are no terms
        self.depth = 0  #: how many interfaces with methods of their own are embedded one in another here
        self._by_name: dict[str, list[Func]] = {}  # several packages may each have a method of one unexported name
        for method in methods:
            self._by_name.setdefault(method.name, []).append(method)

    @property
    def is_method_set(self) -> bool:
        return self.terms is None and not self.comparable

    @property
    def is_all(self) -> bool:
        return self.terms is None and not self.comparable and not self.methods

    @property
    def is_empty(self) -> bool:
        return self.terms is not None and not self.terms

    def method(self, name: str, package: Package | None) -> Func | None:
        for method in self._by_name.get(name, ()):
            if method.is_called(name, package):
                return method
        return None


class Interface(Type):
    """An interface as written. `identity.type_set` gives all of its methods and terms."""

    __slots__ = ("complete", "embeddeds", "implicit", "known_type_set", "methods")

    def __init__(self, methods: Sequence[Func] = (), embeddeds: Sequence[Type] = (), implicit: bool = False) -> None:
        self.actual = self.underlying = self
        self.methods = methods
        self.embeddeds = embeddeds
        self.implicit = implicit  #: wraps a constraint written without `interface{}`
        self.complete = True  #: False while the checker fills it in, so that no type set is kept
        self.known_type_set: TypeSet | None = None


class Declared(Type):
    """A type with a name of its own, which may be generic, and may be filled in only when it is first needed.

    Reading a property calls `loader`, once. It sets `type_params` and `rhs`, and adds a Named's methods.
    """

    __slots__ = ("_rhs", "_type_params", "instances", "loader", "object", "origin", "type_args")

    def __init__(self, object: TypeName, rhs: Type | None = None) -> None:
        self.object = object
        self._rhs = rhs
        self._type_params: Sequence[TypeParam] = ()
        self.loader: Callable[[Declared], None] | None = None
        self.origin: Declared = self  #: for an instance, the generic type
        self.type_args: Sequence[Type] = ()
        self.instances: dict[Hashable, Declared] | None = None

    def load(self) -> None:
        loader = self.loader
        if loader is not None:
            self.loader = None
            loader(self)

    @property
    def rhs(self) -> Type | None:
        """The right-hand side of the declaration. None while that is being checked."""
        self.load()
        return self._rhs

    @rhs.setter
    def rhs(self, rhs: Type | None) -> None:
        self._rhs = rhs

    @property
    def type_params(self) -> Sequence[TypeParam]:
        """An instance has those of its origin."""
        origin = self.origin
        origin.load()
        return origin._type_params

    @type_params.setter
    def type_params(self, type_params: Sequence[TypeParam]) -> None:
        self._type_params = type_params


class Named(Declared):
    """A defined type. Until the chain of declarations behind it is complete, its underlying type reads as invalid."""

    __slots__ = ("_methods", "_underlying")

    def __init__(self, object: TypeName, rhs: Type | None = None) -> None:
        super().__init__(object, rhs)
        self.actual = self
        self._underlying: Type | None = None
        self._methods: dict[str, Func] = {}

    @property
    def underlying(self) -> Type:
        return self._underlying or self._follow() or INVALID

    @underlying.setter
    def underlying(self, underlying: Type) -> None:
        self._underlying = underlying

    @property
    def complete(self) -> bool:
        """Whether the underlying type is known yet."""
        return (self._underlying or self._follow()) is not None

    def _follow(self) -> Type | None:
        seen: set[Declared] = set()
        link: Type | None = self
        while isinstance(link, Declared):
            if link.origin in seen and (link in seen or len(seen) > 1000):
                return None
            seen.update((link, link.origin))
            link = (isinstance(link, Named) and link._underlying) or link.rhs
        self._underlying = link and link.underlying
        return self._underlying

    @property
    def methods(self) -> list[Func]:
        """The declared methods, in source order."""
        self.load()
        return list(self._methods.values())

    def method(self, name: str) -> Func | None:
        if self.loader is not None:
            self.load()
        return self._methods.get(name)

    def add_method(self, method: Func) -> None:
        self._methods.setdefault(method.name, method)

    def claim_interface_methods(self) -> None:
        """The methods written in `type I interface{...}` have I as their receiver."""
        for method in self._rhs.methods if isinstance(self._rhs, Interface) else ():
            if isinstance(method.type, Signature) and method.type.receiver:
                method.type.receiver.type = self


class Alias(Declared):
    """Another name for `rhs`."""

    __slots__ = ("_actual",)

    def __init__(self, object: TypeName, rhs: Type | None = None) -> None:
        super().__init__(object, rhs)
        self._actual: Type | None = None

    @property
    def actual(self) -> Type:
        """Invalid while the chain of aliases is incomplete, or if it is a cycle."""
        if self._actual is None:
            link: Type | None = self
            seen = set()
            while isinstance(link, Alias) and link not in seen:
                seen.add(link)
                link = link._actual or link.rhs
            if link is None or link is INVALID or isinstance(link, Alias):
                return INVALID
            self._actual = link
        return self._actual

    @actual.setter
    def actual(self, actual: Type) -> None:
        self._rhs, self._actual = actual, None

    @property
    def underlying(self) -> Type:
        return self.actual.underlying

    @underlying.setter
    def underlying(self, underlying: Type) -> None:
        self.actual = underlying


class TypeParam(Type):
    """Its underlying type is its constraint's interface."""

    __slots__ = ("constraint", "index", "object", "origin")

    def __init__(self, object: TypeName, index: int, constraint: Type = INVALID) -> None:
        self.actual = self
        self.object = object
        self.index = index  #: its place in its list
        self.constraint = constraint
        self.origin = self  #: the parameter that the source declares, if this one is a copy of it

    @property
    def bound(self) -> Type:
        """The constraint as an interface: `int` is short for `interface{int}`."""
        constraint = self.constraint
        if isinstance(constraint.actual, TypeParam):
            return INVALID
        if constraint.underlying is not INVALID and not isinstance(constraint.underlying, Interface):
            self.constraint = Interface((), [constraint], implicit=True)
        return self.constraint

    @property
    def underlying(self) -> Interface:
        underlying = self.bound.underlying
        return underlying if isinstance(underlying, Interface) else Interface()

    @underlying.setter
    def underlying(self, underlying: Type) -> None:
        self.constraint = underlying
