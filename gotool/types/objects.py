"""Declared things, and the scopes and packages that hold them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gotool.constant import Value
    from gotool.source import FileSet, Position
    from gotool.types.model import Type


def is_exported(name: str) -> bool:
    first = name[:1]
    if first.isascii():
        return first.isupper()
    import unicodedata

    return unicodedata.category(first) == "Lu"


class Object:
    """Something with a name: a constant, variable, type, function, label, import or built-in.

    An object may be made before its type is known. Reading `type` then calls `resolver`, once, which must set it.
    """

    __slots__ = ("_type", "name", "package", "pos", "resolver", "used")
    role = "object"  #: what a message calls it

    def __init__(self, name: str, type: Type, package: Package | None = None, pos: int = 0) -> None:
        self.name = name
        self._type = type
        self.package = package  #: None in the universe
        self.pos = pos  #: in its package's file set; 0 where there is no source
        self.resolver: Callable[[Object], None] | None = None
        self.used = False

    def resolve(self) -> None:
        resolver = self.resolver
        if resolver is not None:
            self.resolver = None
            resolver(self)

    @property
    def type(self) -> Type:
        if self.resolver is not None:
            self.resolve()
        return self._type

    @type.setter
    def type(self, type: Type) -> None:
        self._type = type

    @property
    def position(self) -> Position | None:
        fileset = self.package and self.package.fileset
        return fileset.position(self.pos) if fileset and self.pos else None

    @property
    def exported(self) -> bool:
        return is_exported(self.name)

    @property
    def key(self) -> str:
        """What tells fields and methods apart: an unexported name belongs to its package."""
        return self.name if is_exported(self.name) else f"{self.package.path if self.package else '_'}.{self.name}"

    def is_called(self, name: str, package: Package | None) -> bool:
        """Whether `name`, written in `package`, selects this field or method."""
        if name != self.name:
            return False
        own = self.package
        return own is package or is_exported(name) or bool(own and package and own.path == package.path)

    def __str__(self) -> str:
        from gotool.types.format import Printer

        return Printer().object(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


class Const(Object):
    __slots__ = ("_value",)
    role = "constant"

    @property
    def value(self) -> Value | None:
        """None if the declaration has an error."""
        self.resolve()
        return getattr(self, "_value", None)

    @value.setter
    def value(self, value: Value | None) -> None:
        self._value = value


class Var(Object):
    """A variable, parameter or result."""

    __slots__ = ()
    role = "package-level variable"


class LocalVar(Var):
    """A variable whose scope is inside a function."""

    __slots__ = ()
    role = "local variable"


class Parameter(LocalVar):
    __slots__ = ()
    role = "parameter"


class Result(LocalVar):
    __slots__ = ()
    role = "result variable"


class Receiver(LocalVar):
    __slots__ = ()
    role = "receiver"


class Field(Var):
    __slots__ = ("embedded", "origin", "tag")
    role = "field"

    def __init__(
        self,
        name: str,
        type: Type,
        package: Package | None = None,
        pos: int = 0,
        embedded: bool = False,
        tag: bytes = b"",
    ) -> None:
        super().__init__(name, type, package, pos)
        self.embedded = embedded
        self.tag = tag
        self.origin = self  #: For the field of an instance, it is the generic type's field.


class Func(Object):
    """A function or method. Its type is a Signature."""

    __slots__ = ("origin", "pointer_receiver")
    role = "function"

    def __init__(
        self,
        name: str,
        type: Type,
        package: Package | None = None,
        pos: int = 0,
        pointer_receiver: bool = False,
    ) -> None:
        super().__init__(name, type, package, pos)
        self.pointer_receiver = pointer_receiver  #: known before the signature is
        self.origin = self  #: for the method of an instance, the generic type's method


class TypeName(Object):
    """The name of a Named, Alias, TypeParam or Basic."""

    __slots__ = ()


class PackageName(Object):
    """The name that an import declares."""

    __slots__ = ("imported",)
    role = "package name"
    imported: Package


class Label(Object):
    __slots__ = ()


class Builtin(Object):
    """A built-in function. Its name is its id: `len`, `Sizeof`."""

    __slots__ = ()
    role = "built-in function"


class Nil(Object):
    __slots__ = ()
    role = "untyped nil"


class Scope:
    """Names declared in one block.

    A package's scope may hold `pending` names, whose objects are made only when they are looked up.
    """

    __slots__ = ("objects", "parent", "pending")

    def __init__(self, parent: Scope | None = None) -> None:
        self.parent = parent
        self.objects: dict[str, Object] = {}
        self.pending: dict[str, Callable[[str], Object]] | None = None

    def lookup(self, name: str) -> Object | None:
        """Look in this scope alone."""
        found = self.objects.get(name)
        if found is None and self.pending and name in self.pending:
            found = self.objects[name] = self.pending.pop(name)(name)
        return found

    def find(self, name: str) -> Object | None:
        """Look here, then outwards."""
        scope: Scope | None = self
        while scope is not None:
            if name in scope.objects:
                return scope.objects[name]
            if scope.pending and name in scope.pending:
                return scope.lookup(name)
            scope = scope.parent
        return None

    def insert(self, declared: Object) -> Object | None:
        """Add an object, unless its name is taken: then return the holder."""
        holder = self.lookup(declared.name)
        if holder is None:
            self.objects[declared.name] = declared
        return holder

    def names(self) -> list[str]:
        return sorted({*self.objects, *(self.pending or ())})

    def __iter__(self) -> Iterator[str]:
        return iter(self.names())

    def __contains__(self, name: str) -> bool:
        return name in self.objects or name in (self.pending or ())

    def __getitem__(self, name: str) -> Object:
        found = self.lookup(name)
        if found is None:
            raise KeyError(name)
        return found


class Package:
    __slots__ = ("fake", "fileset", "go_version", "imports", "name", "path", "scope")

    def __init__(self, path: str, name: str, parent: Scope | None = None) -> None:
        self.path = path
        self.name = name
        self.scope = Scope(parent)
        self.imports: list[Package] = []
        self.go_version = ""
        self.fileset: FileSet | None = None
        self.fake = False  #: stands for an import that failed, so a missing name is no further error

    def __repr__(self) -> str:
        return f"<Package {self.path}>"
