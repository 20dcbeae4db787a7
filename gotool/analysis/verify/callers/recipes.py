"""Recipes: the ways in which another package could make a value of some type, with exported names alone.

*CTR        NewCTR(New(key), iv)                   a constructor, whose own operands have recipes
*Point      NewPoint().ScalarBaseMult(scalar)      a method that gives the type
*gcm        NewCipher(key).NewGCM(12, 16)          a method that is only reached by a type assertion
*cbc        cipher.NewCBCEncrypter(New(key), iv)   the function of crypto/cipher that makes such an assertion
*Encoding   StdEncoding                            an exported variable
"""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import cached_property

from gotool.analysis.verify.harness import is_error
from gotool.source import SourceError
from gotool.types import model
from gotool.types.identity import identical, type_set
from gotool.types.lookup import lookup, method_set
from gotool.types.objects import Func, TypeName, Var
from gotool.types.predicates import has_nil, is_generic, is_interface
from gotool.types.substitute import bind, instantiate, substitute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.verify.callers.graph import CallGraph
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.packages.declarations import Declarations
    from gotool.types.objects import Package

DEPTH = 3  #: How many calls deep a recipe may be.
MOST_RECIPES = 4  #: For one type.

#: The methods that crypto/cipher looks for on a block cipher, each with its function that does so.
_MODES = {name: name for name in ("NewCTR", "NewCBCEncrypter", "NewCBCDecrypter")} | {"NewGCM": "NewGCMWithNonceSize"}
_MAY_BE_OBJECT = re.compile(r"[&A-Za-z_](?!ap\[|rrors\.)")  # how a variable's initial value starts


def is_flat(type: model.Type, outer: tuple[model.Type, ...] = ()) -> bool:
    """Whether any caller can make every value of the type, since it holds only numbers and has no hidden field."""
    underlying = type.underlying
    if type in outer:
        return False
    if isinstance(underlying, model.Array | model.Slice | model.Pointer):
        return is_flat(underlying.element, (*outer, type))
    if isinstance(underlying, model.Struct):
        return all(field.exported and is_flat(field.type, (*outer, type)) for field in underlying.fields)
    return bool(underlying.flags & (model.NUMERIC | model.BOOLEAN | model.STRING))


def is_comparable(type: model.Type) -> bool:
    """Whether a result of the type shows its whole value. A pointer only shows whether it is nil."""
    return is_flat(type) and not isinstance(type.underlying, model.Pointer)


def is_bytes(type: model.Type) -> bool:
    return isinstance(shape := type.underlying, model.Slice) and identical(shape.element, model.BYTE)


def is_object(type: model.Type) -> bool:
    return isinstance(type.underlying, model.Pointer | model.Interface | model.Struct) and not is_error(type)


def required(signature: model.Signature) -> Sequence[Var]:
    return signature.params[:-1] if signature.variadic else signature.params


class Operation:
    """An exported function or method, or an exported variable as a function that gives its value."""

    def __init__(self, function: Func | Var, signature: model.Signature, declaration: Declaration | None) -> None:
        self.name = function.name  #: For an instance of a generic function, with its type arguments.
        self.function = function
        self.is_variable = isinstance(function, Var)
        self.signature = signature
        self.declaration = declaration  #: None for one of another package.

    @cached_property
    def made(self) -> model.Type | None:
        """The type of the object that it gives, if it gives nothing else but an error."""
        results = self.signature.results
        gives_object = results and is_object(results[0].type) and all(is_error(each.type) for each in results[1:])
        return results[0].type if gives_object else None


class Plain(Enum):
    """The values that take no call."""

    INPUT = auto()  #: A parameter of the driver.
    READER = auto()  #: An `io.Reader` of pseudo-random bytes.
    WRITER = auto()  #: An `io.Writer` that keeps what it gets.
    ZERO = auto()  #: `new(T)`, for a type that has no constructor.
    NIL = auto()


_STREAMS = {"io.Reader": Plain.READER, "io.Writer": Plain.WRITER}


class Recipe:
    """A call that makes an object. Its arguments are chosen when it is written out."""

    def __init__(self, maker: Operation, receiver: Recipe | Plain | None, operands: Sequence[Recipe | Plain]) -> None:
        self.maker = maker
        self.receiver = receiver
        parts = [*operands, *filter(None, [receiver])]
        inner = [each for each in parts if isinstance(each, Recipe)]
        self.calls: int = (not maker.is_variable) + sum(each.calls for each in inner)
        #: Whether the driver's parameters have any say in the object.
        self.varies: bool = Plain.INPUT in parts or Plain.READER in parts or any(each.varies for each in inner)
        self.guesses: int = parts.count(Plain.NIL) + sum(each.guesses for each in inner)


class Recipes:
    """Finds the recipes of one build."""

    def __init__(self, declarations: Declarations, graph: CallGraph) -> None:
        self.package = declarations.package
        self._declarations = declarations
        self._graph = graph
        self._operations: dict[Declaration, Operation | None] = {}
        self._foreign: dict[Package, list[Operation]] = {}
        self._known: dict[tuple[object, int], list[Recipe | Plain]] = {}

    def operation(self, declaration: Declaration) -> Operation | None:
        """None for a variable, for a generic function, and where the declaration has errors."""
        if declaration not in self._operations:
            self._operations[declaration] = _as_operation(self._lookup(declaration), declaration)
        return self._operations[declaration]

    def instances(self, declaration: Declaration) -> list[Operation]:
        """A generic function with each type that its constraint lists, if those are predeclared."""
        found = self._lookup(declaration)
        if not (isinstance(found, Func) and isinstance(found.type, model.Signature)):
            return []
        operations = []
        for arguments in _type_arguments(found.type.type_params):
            signature = instantiate(found.type, arguments)
            assert isinstance(signature, model.Signature)
            operations.append(operation := Operation(found, signature, declaration))
            operation.name += f"[{', '.join(map(str, arguments))}]"
        return operations

    def for_type(self, type: model.Type, depth: int = DEPTH) -> list[Recipe | Plain]:
        """The ways to make an argument, the most promising first."""
        if not is_object(type) or (is_flat(type) and not _pointee(type)):
            return [Plain.INPUT] if is_flat(type) else [Plain.NIL] if _may_be_nil(type) else []
        key = str(type), depth
        if key not in self._known:
            makers = [each for each in (*self._makers, *self._foreign_makers(type)) if identical(type, _made(each))]
            found = [] if str(type.actual) in _STREAMS else self._best(makers, depth, is_flat(type))
            self._known[key] = found or self._without_call(type, has_constructor=any(map(_is_function, makers)))
        return self._known[key]

    def for_receiver(self, method: Operation, depth: int = DEPTH) -> list[Recipe | Plain]:
        """The ways to make an object that has a method, or that may have it behind an interface."""
        key = method, depth
        if key not in self._known:
            assert method.signature.receiver
            own = method.signature.receiver.type
            makers = [each for each in self._makers if each is not method and self._gives(each, method)]
            if any(map(_sets_receiver, makers)):  # Nobody may change an exported variable so.
                makers = [each for each in makers if not each.is_variable]
            is_made = any(map(_is_function, makers))
            zero = [each for each in self._without_call(own, has_constructor=is_made) if each is Plain.ZERO]
            self._known[key] = self._best(makers, depth, is_flat(own))[: MOST_RECIPES - len(zero)] + zero
        return self._known[key]

    def recipe(self, maker: Operation, depth: int = DEPTH) -> Recipe | None:
        """A call of a function or a method, unless one of its operands cannot be made."""
        if not depth:
            return None
        receivers = self.for_receiver(maker, depth - 1) if maker.signature.receiver else []
        operands = [self.for_type(each.type, depth - 1) for each in required(maker.signature)]
        if not all(operands) or (maker.signature.receiver and not receivers):
            return None
        simplest = min(receivers, key=lambda each: each.calls if isinstance(each, Recipe) else 0, default=None)
        return Recipe(maker, simplest, [each[0] for each in operands])

    def methods_of(self, maker: Operation) -> Iterator[Operation]:
        """The exported methods that the object from a constructor has, without an assertion."""
        for each in self._exported:
            if each.signature.receiver and self._gives(maker, each) and not self.needs_assertion(_made(maker), each):
                yield each

    def needs_assertion(self, type: model.Type, method: Operation) -> bool:
        found = lookup(type, method.name, self.package, addressable=True).object
        return is_interface(type) and not (found and identical(found.type, method.signature))

    def _best(self, makers: Sequence[Operation], depth: int, only_functions: bool) -> list[Recipe | Plain]:
        """Those that depend on the inputs come first. The simplest is always kept, as the likeliest to work."""
        usable = (each for each in makers if (_is_function(each) or not only_functions) and not _derives(each))
        found = [recipe for each in usable if (recipe := self.recipe(each, depth))]
        found.sort(key=lambda each: (each.guesses, not each.varies, each.calls))
        simplest = min(found, key=lambda each: (each.guesses, each.calls), default=None)
        if simplest and simplest not in found[:MOST_RECIPES]:
            found[MOST_RECIPES - 1] = simplest
        return [*found[:MOST_RECIPES]]

    def _without_call(self, type: model.Type, *, has_constructor: bool) -> list[Recipe | Plain]:
        if is_flat(type):
            return [Plain.INPUT]
        if stream := _STREAMS.get(str(type.actual)):
            return [stream]
        named = _pointee(type)
        if named and named.object.exported and not has_constructor and not is_generic(named):
            return [Plain.ZERO]
        return [Plain.NIL] if _may_be_nil(type) else []

    @cached_property
    def _exported(self) -> list[Operation]:
        found = (each for each in self._graph.declarations.values() if each.is_exported and each.has_body)
        return list(filter(None, map(self.operation, found)))

    @cached_property
    def _makers(self) -> list[Operation]:
        return [
            each for each in (*map(mode_for, self._exported), *self._exported, *self._variables()) if each and each.made
        ]

    def _variables(self) -> Iterator[Operation]:
        """The exported ones that are given a value. Tables are left out unchecked, since checking them takes long."""
        for each in self._graph.declarations.values():
            is_candidate = each.is_exported and not each.function and _MAY_BE_OBJECT.match(each.text)
            if is_candidate and isinstance(found := self._lookup(each), Var):
                yield Operation(found, model.Signature(results=[found]), each)

    def _foreign_makers(self, type: model.Type) -> list[Operation]:
        """The constructors in the package that declares a type, if that is another."""
        named = _pointee(type)
        package = named.object.package if named else None
        if not package or package is self.package:
            return []
        if package not in self._foreign:
            found = (_as_operation(package.scope.lookup(name), None) for name in package.scope if name[0].isupper())
            self._foreign[package] = [each for each in found if each and each.made]
        return self._foreign[package]

    def _gives(self, maker: Operation, method: Operation) -> bool:
        """Whether the object from a maker has a method. For an interface, the maker must mention a type that does."""
        made = _made(maker)
        if not is_interface(made):
            return self._has(made, method)
        assert maker.declaration
        wanted = {each.name for each in method_set(made)}
        for name in {word for each in self._graph.functions_below(maker.declaration) for word in each.globals}:
            if isinstance(declared := self.package.scope.lookup(name), TypeName):
                held = model.Pointer(declared.type)
                if self._has(held, method) and wanted <= {each.name for each in method_set(held)}:
                    return True
        return False

    def _has(self, type: model.Type, method: Operation) -> bool:
        return lookup(type, method.name, self.package, addressable=True).object is method.function

    def _lookup(self, declaration: Declaration) -> object:
        try:
            found = self._declarations.lookup(declaration.receiver or declaration.name)
        except SourceError:
            return None
        if not (found and declaration.receiver):
            return found
        named = found.type.actual
        return named.method(declaration.short_name) if isinstance(named, model.Named) else None


def mode_for(method: Operation) -> Operation | None:
    """The function of crypto/cipher that calls a method. Unlike that, it also works in a build without assembly."""
    made = method.made.actual if method.signature.receiver and method.name in _MODES and method.made else None
    package = made.object.package if isinstance(made, model.Named) else None
    is_standard = package and package.path == "crypto/cipher"
    return (
        _as_operation(package.scope.lookup(_MODES[method.name]), method.declaration)
        if package and is_standard
        else None
    )


def _as_operation(found: object, declaration: Declaration | None) -> Operation | None:
    if not (isinstance(found, Func) and isinstance(found.type, model.Signature)):
        return None
    is_generic = found.type.type_params or found.type.receiver_type_params
    return None if is_generic else Operation(found, found.type, declaration)


def _type_arguments(params: Sequence[model.TypeParam]) -> Iterator[list[model.Type]]:
    """Lists in which each parameter takes its constraint's types in turn. `S ~[]E` follows the choice for `E`."""
    sets = [type_set(each.underlying) for each in params]
    choices = [[term.type for term in each.terms or () if not each.methods] for each in sets]
    for turn in range(max(map(len, choices), default=0) if all(choices) else 0):
        chosen = [each[turn % len(each)] for each in choices]
        arguments = [substitute(each, bind(params, chosen)) for each in chosen]
        if all(map(_is_predeclared, arguments)):
            yield arguments


def _is_predeclared(type: model.Type) -> bool:
    """Whether it is a number, a string or a slice of those, which any file can name without an import."""
    actual = type.actual
    return _is_predeclared(actual.element) if isinstance(actual, model.Slice) else isinstance(actual, model.Basic)


def _made(maker: Operation) -> model.Type:
    assert maker.made
    return maker.made


def _is_function(each: Operation) -> bool:
    return not (each.signature.receiver or each.is_variable)


def _sets_receiver(maker: Operation) -> bool:
    """Whether it is a method that puts its result in its receiver, and returns that, as those of big.Int do."""
    receiver = maker.signature.receiver
    return bool(receiver and _pointee(receiver.type) and identical(receiver.type, _made(maker)))


def _derives(maker: Operation) -> bool:
    """Whether it needs another object of the type that it makes, and so is no way to get the first."""
    return any(identical(each.type, _made(maker)) for each in maker.signature.params)


def _pointee(type: model.Type) -> model.Named | None:
    shape = type.underlying
    element = shape.element.actual if isinstance(shape, model.Pointer) else None
    return element if isinstance(element, model.Named) else None


def _may_be_nil(type: model.Type) -> bool:
    """Whether nil is a usual argument of the type, as it is for options and callbacks."""
    return has_nil(type) and isinstance(type.underlying, model.Interface | model.Signature | model.Map)
