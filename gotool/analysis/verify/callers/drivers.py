"""Drivers: Go functions with flat parameters, through which code that needs state is entered.

A user writes one, and marks it `//gotool:verify`. For the usual shapes of an API they are generated: an object is
made by one of the package's constructors, a method is called on it twice, and then its state is read out.

    func gotoolDriver1(key *[32]byte, p []byte, p2 []byte) (int, int, []byte) {
        x := New(key)
        r1, err := x.Write(p)
        ...
        return r1, r2, x.Sum(nil)
    }
"""

from __future__ import annotations

from functools import cached_property
from itertools import count

from gotool.analysis.verify.harness import is_error
from gotool.source import SourceError
from gotool.types import model
from gotool.types.format import type_string
from gotool.types.lookup import lookup, method_set
from gotool.types.objects import Func

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from gotool.analysis.verify.callers.graph import CallGraph, Declaration
    from gotool.packages.declarations import Declarations
    from gotool.types.objects import Var

_MOST_CONSTRUCTORS = 3  # This many are tried for one method or parameter.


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


class Driver:
    """A generated driver."""

    def __init__(self, name: str, title: str, text: str, calls: Sequence[Declaration]) -> None:
        self.name = name
        self.title = title  #: What reports call it, such as `New(key).Write`.
        self.text = text
        self.calls = calls  #: The constructors that it calls, and then the function or method that it is for.


class Drivers:
    """Generates the drivers of one build, each once."""

    def __init__(self, declarations: Declarations, graph: CallGraph) -> None:
        self._declarations = declarations
        self._graph = graph
        self._made: dict[tuple[Declaration, ...], Driver | None] = {}

    def source(self) -> str:
        """A Go file with all that have been asked for. It is empty if there are none."""
        texts = [driver.text for driver in self._made.values() if driver]
        return "\n".join([f"package {self._declarations.package.name}\n", *texts]) if texts else ""

    def signature(self, declaration: Declaration) -> model.Signature | None:
        """A declaration's signature. None for a variable, for a generic function, and where it has errors."""
        try:
            found = self._declarations.lookup(declaration.receiver or declaration.name)
        except SourceError:
            return None
        if found and declaration.receiver:
            named = found.type.actual
            found = named.method(declaration.short_name) if isinstance(named, model.Named) else None
        if not (isinstance(found, Func) and isinstance(found.type, model.Signature)):
            return None
        return None if found.type.type_params or found.type.receiver_type_params else found.type

    def for_function(self, function: Declaration) -> list[Driver]:
        """The drivers that enter an exported function or method with values that constructors have made."""
        if function.receiver:
            pairs = [(each, function) for each in self._constructors if self._makes_receiver(each, function)]
            if (signature := self.signature(function)) and not signature.params:  # It only reads the object out.
                pairs = [(each, method) for each, _ in pairs for method in self._methods_of(each)]
                return [driver for pair in pairs if (driver := self._driver(*pair))][:1]
        elif function in self._constructors and not is_flat(self._constructors[function]):
            pairs = [(function, method) for method in self._methods_of(function)]
        else:
            return [driver] if (driver := self._driver(None, function)) else []
        return [driver for pair in pairs if (driver := self._driver(*pair))][:_MOST_CONSTRUCTORS]

    @cached_property
    def _constructors(self) -> dict[Declaration, model.Type]:
        """The exported functions that take flat values and give an object, each with the object's type."""
        found = {}
        for each in self._graph.declarations.values():
            signature = self.signature(each) if each.is_exported and each.has_body and not each.receiver else None
            if signature and signature.results and all(is_error(result.type) for result in signature.results[1:]):
                made = signature.results[0].type
                is_object = isinstance(made.underlying, model.Pointer | model.Interface | model.Struct)
                if is_object and not is_error(made) and all(self._can_take(p.type) for p in _required(signature)):
                    found[each] = made
        return found

    def _makes_receiver(self, constructor: Declaration, method: Declaration) -> bool:
        made = self._constructors[constructor]
        selected = lookup(made, method.short_name, self._declarations.package).object
        if not isinstance(selected, Func):
            return False
        if isinstance(made.underlying, model.Interface):
            return any(method.receiver in each.words for each in self._graph.below(constructor))
        return selected.type is self.signature(method)

    def _methods_of(self, constructor: Declaration) -> Iterator[Declaration]:
        for each in self._graph.declarations.values():
            if each.receiver and each.is_exported and self._makes_receiver(constructor, each):
                yield each

    def _constructor_of(self, type: model.Type) -> Declaration | None:
        text = self._spelled(type)
        return next((each for each, made in self._constructors.items() if self._spelled(made) == text), None)

    def _can_take(self, type: model.Type) -> bool:
        """Whether the type can be a driver's parameter. The generated file imports nothing."""
        return is_flat(type) and "." not in self._spelled(type)

    def _spelled(self, type: model.Type) -> str:
        return type_string(type, lambda package: "" if package is self._declarations.package else package.name)

    def _driver(self, constructor: Declaration | None, function: Declaration) -> Driver | None:
        key = (constructor, function) if constructor else (function,)
        if key not in self._made:
            self._made[key] = self._generate(f"gotoolDriver{len(self._made)}", constructor, function)
        return self._made[key]

    def _generate(self, name: str, constructor: Declaration | None, function: Declaration) -> Driver | None:
        signature, body = self.signature(function), _Body(self._graph)
        if not signature:
            return None
        receiver = self._construct(body, constructor) if constructor else ""
        inputs = len(body.parameters)
        for _ in range(2 if constructor else 1):  # The second call starts from the state that the first has left.
            arguments = [self._argument(body, parameter) for parameter in _required(signature)]
            if not all(arguments):
                return None
            self._keep_results(body, f"{receiver}.{function.short_name}".removeprefix("."), arguments, signature)
        if len(body.parameters) == inputs or not body.constructors:
            return None
        if constructor:
            self._read_out(body, receiver, self._constructors[constructor])
        made_by = " and ".join(dict.fromkeys(each.name for each in body.constructors))
        title = f"{constructor.name}().{function.short_name}" if constructor else f"{function.name} with {made_by}"
        return Driver(name, title, body.text(name), [*body.constructors, function])

    def _argument(self, body: _Body, parameter: Var) -> str:
        """An expression for an argument, or "" if none can be made."""
        shape = parameter.type.underlying
        is_named_pointer = isinstance(shape, model.Pointer) and isinstance(shape.element.actual, model.Named)
        if (is_named_pointer or not is_flat(parameter.type)) and (constructor := self._constructor_of(parameter.type)):
            return self._construct(body, constructor)
        return body.parameter(parameter.name, self._spelled(parameter.type)) if self._can_take(parameter.type) else ""

    def _construct(self, body: _Body, constructor: Declaration) -> str:
        signature = self.signature(constructor)
        assert signature
        body.constructors.append(constructor)
        arguments = [body.parameter(each.name, self._spelled(each.type)) for each in _required(signature)]
        return body.call(constructor.name, arguments, signature, keeps=lambda index: not index)[0]

    def _keep_results(self, body: _Body, callee: str, arguments: list[str], signature: model.Signature) -> None:
        types = [result.type for result in signature.results]
        names = body.call(callee, arguments, signature, lambda n: is_comparable(types[n]) and self._can_take(types[n]))
        body.results += [(name, self._spelled(type)) for name, type in zip(names, types, strict=True) if name]

    def _read_out(self, body: _Body, receiver: str, made: model.Type) -> None:
        """Call the methods that only give a value, and those that append one to a slice, as a hash's `Sum` does."""
        for method in method_set(made):
            signature = method.type
            if method.exported and isinstance(signature, model.Signature) and len(signature.results) == 1:
                result, taken = self._spelled(signature.results[0].type), [*map(self._spelled, _types(signature))]
                if is_comparable(signature.results[0].type) and (not taken or taken == [result] == ["[]byte"]):
                    self._keep_results(body, f"{receiver}.{method.name}", ["nil"] * len(taken), signature)


def _required(signature: model.Signature) -> Sequence[Var]:
    return signature.params[:-1] if signature.variadic else signature.params


def _types(signature: model.Signature) -> list[model.Type]:
    return [parameter.type for parameter in signature.params]


class _Body:
    """A driver that is being written."""

    def __init__(self, graph: CallGraph) -> None:
        self.parameters: list[str] = []
        self.results: list[tuple[str, str]] = []  #: The name and the type of each.
        self.constructors: list[Declaration] = []
        self._statements: list[str] = []
        self._taken = {"", "_", *(each.name for each in graph.declarations.values() if each.is_exported)}

    def _fresh(self, stem: str) -> str:
        stem = stem.strip("_") or "arg"
        name = next(each for n in count(1) if (each := stem + str(n) * (n > 1)) not in self._taken)
        self._taken.add(name)
        return name

    def parameter(self, stem: str, type: str) -> str:
        name = self._fresh(stem)
        self.parameters.append(f"{name} {type}")
        return name

    def call(
        self, callee: str, arguments: Sequence[str], signature: model.Signature, keeps: Callable[[int], bool]
    ) -> list[str]:
        """Write a call, which panics on an error. Gives the names of the results, or "" for those not kept."""
        kept = [self._fresh("value") if keeps(n) else "" for n in range(len(signature.results))]
        errors = [self._fresh("err") if is_error(result.type) else "" for result in signature.results]
        names = [value or error or "_" for value, error in zip(kept, errors, strict=True)]
        assigned = f"{', '.join(names)} := " if any(kept + errors) else ""
        self._statements.append(f"{assigned}{callee}({', '.join(arguments)})")
        self._statements += [f"if {error} != nil {{ panic({error}) }}" for error in errors if error]
        return kept

    def text(self, name: str) -> str:
        names, types = (", ".join(result[n] for result in self.results) for n in range(2))
        lines = "".join(f"\t{statement}\n" for statement in [*self._statements, f"return {names}"])
        return f"func {name}({', '.join(self.parameters)}) ({types}) {{\n{lines}}}\n"
