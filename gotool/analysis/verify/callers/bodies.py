"""Writes the Go code of generated drivers. `drivers.py` has an example."""

from __future__ import annotations

from itertools import count

from gotool.analysis.verify.callers import readouts
from gotool.analysis.verify.callers.aliasing import allowed_pairs
from gotool.analysis.verify.callers.recipes import (
    DEPTH,
    Plain,
    Recipe,
    is_bytes,
    is_comparable,
    is_flat,
    is_object,
    required,
)
from gotool.analysis.verify.harness import is_error
from gotool.types import model
from gotool.types.format import signature_string, type_string
from gotool.types.identity import identical
from gotool.types.universe import UNIVERSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gotool.analysis.verify.callers.driver_file import DriverFile
    from gotool.analysis.verify.callers.graph import CallGraph
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.callers.recipes import Operation, Recipes
    from gotool.source import SourceFile
    from gotool.types.objects import Package, Var

_SOURCES = ("src", "in", "input")
#: Marks where a driver panics with an error of the function that it is for, and not of one that makes an object.
ENTRY_ERROR = "/* its answer */"

_SPARE = 64  # The bytes that an encoding may need beyond twice its input.
_AEAD_PARAMETERS = 4
_BYTES = model.Slice(model.BYTE)


class Driver:
    """A generated driver. It does what its base does, and then makes one more call or reads the objects out."""

    def __init__(self, name: str, base: Driver | None, body: Body) -> None:
        self.name = name
        self.base = base
        self.statements = list(body.statements)
        self.all_calls: list[Declaration] = list(body.called)
        #: The declarations that it calls after those of its base.
        self.calls = body.called[len(base.all_calls) if base else 0 :]
        self.is_optional = body.is_optional  #: Whether its base will do, if this one does not work.
        self.repeats = dict(body.repeats)  #: For a parameter of a second call, that of the first.
        self.overlaps = list(body.overlaps)  #: The places of each two parameters that may be one buffer.
        self.is_guess = body.is_guess  #: Whether it makes an object in a way that the package may not intend.


class BuildDrivers:
    """The generated drivers of one build."""

    def __init__(self, file: DriverFile, recipes: Recipes, graph: CallGraph) -> None:
        self.recipes = recipes
        self.reserved = {"", "_", *UNIVERSE, *(each.name for each in graph.declarations.values() if each.is_exported)}
        self._file = file
        self._made: dict[str, Driver] = {}

    def source(self) -> list[SourceFile]:
        return self._file.source(self.recipes.package.name, self._made)

    def add(self, base: Driver | None, body: Body) -> Driver:
        name = self._file.add(body.text)
        if name not in self._made:
            self._made[name] = Driver(name, base, body)
        return self._made[name]

    def qualifier(self, package: Package) -> str:
        return "" if package is self.recipes.package else self._file.import_name(package)


class _Value:
    def __init__(self, text: str, type: model.Type, title: str = "") -> None:
        self.text = text
        self.type = type
        self.title = title  #: How it was made, such as `New()`.


class Body:
    """A driver that is being written. Where there are several recipes, it takes the one with the number `variant`."""

    def __init__(self, drivers: BuildDrivers, variant: int) -> None:
        self.title = ""  #: What reports call it, such as `New().Write`.
        self.parameters: dict[str, str] = {}  #: The type of each.
        self.statements: list[str] = []
        self.called: list[Declaration] = []
        self.repeats: dict[str, str] = {}
        self.overlaps: list[tuple[int, int]] = []
        self.is_optional = self.is_guess = self.has_objects = False
        self._lines: list[str] = []  # The statements, each with those that check or use its results.
        self._drivers = drivers
        self._recipes = drivers.recipes
        self._variant = variant
        self._results: list[_Value] = []
        self._outputs: list[_Value] = []  # The objects to read out.
        self._writers: list[_Value] = []
        self._shared: dict[str, _Value] = {}  # The first object of each type, such as a modulus.
        self._names: set[str] = set()
        self._latest: Driver | None = None

    def text(self, name: str) -> str:
        values = ", ".join(each.text for each in self._results)
        types = ", ".join(self._spelled(each.type) for each in self._results)
        lines = "".join(f"\t{statement}\n" for statement in [*self._lines, f"return {values}"])
        parameters = ", ".join(map(" ".join, self.parameters.items()))
        return f"func {name}({parameters}) ({types}) {{\n{lines}}}\n"

    def enter(self, function: Operation, recipe: Recipe | None = None) -> bool:
        """Write the calls of a function, on an object from `recipe` if that is given. False if that cannot be done."""
        if not self._can_call(function, recipe):
            return False
        receiver = self._receiver(function, recipe)
        if receiver and not self.parameters and not takes_input(function):
            self._prime(receiver, function)
        arguments = self._arguments(function, receiver)
        self._note_overlaps(function, [receiver, *arguments] if receiver else arguments)
        self._enter(function, receiver, arguments)
        if receiver and takes_input(function):  # The second call starts from the state that the first has left.
            self.is_optional = True
            again = [self._repeated(*pair) for pair in zip(required(function.signature), arguments, strict=True)]
            self._enter(function, receiver, again)
        return True

    def _note_overlaps(self, function: Operation, values: Sequence[_Value]) -> None:
        names = list(self.parameters)
        places = {place: names.index(each.text) for place, each in enumerate(values) if each.text in names}
        pairs = allowed_pairs(function.name, function.signature, function.declaration)
        self.overlaps += [(places[a], places[b]) for a, b in pairs if a in places and b in places]

    def round_trip(self, inverse: Operation, function: Operation) -> bool:
        """Write a call of `inverse`, and one of `function` on its result with the same other arguments."""
        theirs = {each.name for each in inverse.signature.params}
        slices = [each for each in required(function.signature) if is_bytes(each.type) and each.name != "dst"]
        sources = [each for each in slices if each.name in _SOURCES or each.name not in theirs]
        sources += [each for each in slices if each.name == "data"]  # Beside a ciphertext, it is additional data.
        if not (sources and self._can_call(inverse, None) and self._can_call(function, None)):
            return False
        receiver, type = self._receiver(inverse, None), sources[0].type
        given = self._named_arguments(inverse, receiver, {"dst": _Value("nil", type)})
        sizes = [f"len({each.text})" for each in given.values() if each.text in self.parameters and is_bytes(each.type)]
        room = f"2*({'+'.join(sizes or ['0'])})+{_SPARE}"
        made = self._enter_with_room(inverse, receiver, given, room)
        sealing = given
        made = made if is_bytes(made.type) else _Value(f"[]byte({made.text})", type)
        given = self._named_arguments(
            function, receiver, {"dst": _Value("nil", type)} | given | {sources[0].name: made}
        )
        self._enter_with_room(function, receiver, given, room)
        self.title += f"({inverse.name}())"
        if (
            (inverse.name, function.name) == ("Seal", "Open")
            and receiver
            and len(sealing) == len(given) == _AEAD_PARAMETERS
        ):
            self._seal_in_place(inverse, function, receiver, list(sealing.values()))
        return True

    def _seal_in_place(self, seal: Operation, open: Operation, receiver: _Value, arguments: list[_Value]) -> None:
        """Repeat a round trip within one buffer, as cipher.AEAD allows."""
        dst, nonce, text, data = arguments
        if all(is_bytes(each.type) for each in arguments) and text.text in self.parameters:
            self.is_optional = True
            text = self._define(f"append(make([]byte, 0, len({text.text})+{_SPARE}), {text.text}...)", text.type)
            for function in seal, open:
                dst = _Value(f"{text.text}[:0]", dst.type)
                text = self._call(function, receiver, [dst, nonce, text, data], ENTRY_ERROR)[0]
            self._results.append(text)
            self._end_step()

    def _named_arguments(
        self, function: Operation, receiver: _Value | None, given: Mapping[str, _Value]
    ) -> dict[str, _Value]:
        names = (each.name for each in required(function.signature))
        return dict(zip(names, self._arguments(function, receiver, given), strict=True))

    def _enter_with_room(
        self, function: Operation, receiver: _Value | None, given: Mapping[str, _Value], room: str
    ) -> _Value:
        """Enter a function, and give its first result, or what it has put in the room that it gets as `dst`."""
        if not fills_dst(function):
            return next(iter(self._enter(function, receiver, list(given.values()))), _Value("nil", model.INVALID))
        dst = _Value(self._fresh("value"), given["dst"].type)
        self._write(f"{dst.text} := make([]byte, {room})", ())
        results = self._enter(function, receiver, list({**given, "dst": dst}.values()), filled=dst)
        return results[-1]

    def finish(self) -> Driver | None:
        self.is_optional, self.repeats, kept = True, {}, len(self._results)
        for value in {each.text: each for each in self._outputs}.values():
            self._read_out(value, is_nested=False)
        self._read_writers()
        return self._end_step() if len(self._results) > kept else self._latest

    def _can_call(self, function: Operation, recipe: Recipe | None) -> bool:
        has_receiver = recipe or not function.signature.receiver or self._recipes.for_receiver(function)
        return bool(has_receiver) and all(self._recipes.for_type(each.type) for each in required(function.signature))

    def _receiver(self, function: Operation, recipe: Recipe | None) -> _Value | None:
        if not function.signature.receiver:
            return None
        chosen = recipe or self._choice(self._recipes.for_receiver(function))
        receiver = self._make(chosen, function.signature.receiver, DEPTH)
        self._outputs.append(receiver)
        return self._with_method(receiver, function)

    def _prime(self, receiver: _Value, function: Operation) -> None:
        """Give an object some input, as `Write` does for `Sum64`."""
        makers = [each.maker for each in self._recipes.for_receiver(function) if isinstance(each, Recipe)]
        methods = (each for maker in makers if maker.made is receiver.type for each in self._recipes.methods_of(maker))
        flat = (each for each in methods if all(is_flat(one.type) for one in required(each.signature)))
        if method := max(filter(takes_input, flat), key=lambda each: each.name == "Write", default=None):
            self._enter(method, receiver, self._arguments(method, receiver))

    def _enter(
        self, function: Operation, receiver: _Value | None, arguments: Sequence[_Value], filled: _Value | None = None
    ) -> list[_Value]:
        """Gives the results, and then as much of `filled` as the first one counts."""
        results = self._call(function, receiver, arguments, ENTRY_ERROR)
        results += [_Value(f"{filled.text}[:{results[0].text}]", filled.type)] if filled else []
        self._results += [each for each in results if is_comparable(each.type)]
        made = [each for each in results if is_object(each.type) and not (receiver and _is_like(each, receiver))]
        self._outputs += made[:2] if not self.is_optional else ()
        if not (receiver or made or any(is_comparable(each.type) for each in results)):  # So its output is an argument.
            self._outputs += [each for each in arguments if each.title and isinstance(each.type, model.Pointer)][:1]
        self.has_objects |= bool(made)
        objects = ", ".join(each.title for each in arguments if each.title)
        called = f"{function.name}({objects})" if objects else function.name
        self.title = f"{receiver.title}.{function.name}" if receiver else called
        self._end_step()
        return results

    def _choice(self, recipes: Sequence[Recipe | Plain]) -> Recipe | Plain:
        return recipes[min(self._variant, len(recipes) - 1)]

    def _arguments(
        self, function: Operation, receiver: _Value | None, given: Mapping[str, _Value] = {}, depth: int = DEPTH
    ) -> list[_Value]:
        """An object is used again where its type comes up once more, but not twice in one call.

        The objects are made first, so that the steps which make them do not get this call's inputs.
        """
        parameters, values = required(function.signature), dict["Var", _Value]()
        recipes = {each: self._choice(self._recipes.for_type(each.type, depth)) for each in parameters}
        for each in sorted(parameters, key=lambda each: recipes[each] in (Plain.INPUT, Plain.READER)):
            known = self._shared.get(str(each.type))
            if each.name in given and str(given[each.name].type) == str(each.type):
                values[each] = given[each.name]
            elif known and known not in values.values() and not (receiver and _is_like(known, receiver)):
                values[each] = known
            else:
                values[each] = self._make(recipes[each], each, depth)
        return [values[each] for each in parameters]

    def _repeated(self, parameter: Var, first: _Value) -> _Value:
        if first.text not in self.parameters:
            return first
        second = self._make(Plain.INPUT, parameter, 0)
        self.repeats[second.text] = first.text
        return second

    def _make(self, recipe: Recipe | Plain, variable: Var, depth: int) -> _Value:
        type = variable.type
        if recipe is Plain.INPUT:
            return _Value(self._parameter(variable.name, self._spelled(type)), type)
        self.has_objects = True
        self.is_guess |= recipe is Plain.ZERO
        if isinstance(recipe, Recipe):
            return self._follow(recipe, depth)
        if recipe is Plain.NIL:
            return _Value("nil", type)
        if recipe is Plain.READER:
            return _Value(f"&gotoolReader{{{self._parameter('seed', 'uint64')}}}", type)
        if recipe is Plain.WRITER:
            self._writers.append(self._define("&gotoolWriter{}", type))
            return self._writers[-1]
        made = f"new({self._spelled(type).removeprefix('*')})"
        return self._define(made, type, made)

    def _follow(self, recipe: Recipe, depth: int) -> _Value:
        maker, receiver = recipe.maker, None
        if maker.is_variable:
            return self._define(maker.name, maker.function.type, maker.name)
        if recipe.receiver and maker.signature.receiver:
            receiver = self._with_method(self._make(recipe.receiver, maker.signature.receiver, depth - 1), maker)
        arguments = self._arguments(maker, receiver, depth=depth - 1)
        made = self._call(maker, receiver, arguments)[0]
        package = maker.function.package
        owner = receiver.title if receiver else package.name if package and package is not self._recipes.package else ""
        made.title = f"{owner}.{maker.name}({', '.join(each.title for each in arguments if each.title)})".lstrip(".")
        self._shared.setdefault(str(made.type), made)
        if arguments or receiver:
            self._end_step()
        return made

    def _with_method(self, value: _Value, method: Operation) -> _Value:
        """The value, asserted to have a method if its type does not say so."""
        if not self._recipes.needs_assertion(value.type, method):
            return value
        name, signature = self._fresh("value"), signature_string(method.signature, self._drivers.qualifier)
        self._write(f"{name} := {value.text}.(interface{{ {method.name}{signature} }})", [f"_ = {name}"])
        self.is_guess = True
        self._end_step()
        return _Value(name, value.type, value.title)

    def _call(
        self, function: Operation, receiver: _Value | None, arguments: Sequence[_Value], mark: str = ""
    ) -> list[_Value]:
        package = function.function.package
        owner = receiver.text if receiver else self._drivers.qualifier(package) if package else ""
        self.called += [function.declaration] if function.declaration else []
        return self._write_call(f"{owner}.{function.name}".lstrip("."), arguments, function.signature, mark)

    def _write_call(
        self, callee: str, arguments: Sequence[_Value], signature: model.Signature, mark: str = ""
    ) -> list[_Value]:
        """Write a call, which panics on an error, in a line with a mark. Gives its results."""
        results = [
            _Value(self._fresh("err" if is_error(each.type) else "value"), each.type) for each in signature.results
        ]
        assigned = f"{', '.join(each.text for each in results)} := " if results else ""
        errors = [each.text for each in results if is_error(each.type)]
        uses = [
            *(f"if {each} != nil {{ panic({each}) }} {mark}" for each in errors),
            *(f"_ = {each.text}" for each in results),
        ]
        self._write(f"{assigned}{callee}({', '.join(each.text for each in arguments)})", uses)
        return results

    def _write(self, statement: str, uses: Sequence[str]) -> None:
        self.statements.append(statement)
        self._lines += statement, *uses

    def _read_out(self, value: _Value, *, is_nested: bool) -> None:
        """Add an object's contents to the results. `readouts.py` says how they are found."""
        kept = len(self._results)
        self._results += [self._define(text, type) for text, type in readouts.parts(value.text, value.type)]
        for name, signature in readouts.methods(value.type):
            callee, taken = f"{value.text}.{name}", [each.type for each in signature.params]
            known = [self._shared.get(str(each)) for each in taken if str(each) != str(value.type)]
            arguments = [_Value("nil", taken[0])] if readouts.appends(name, signature) else list(filter(None, known))
            if len(arguments) == len(taken) and readouts.gives_data(value.type, name, signature):
                self._results += self._write_call(callee, arguments, signature)
            elif not is_nested and readouts.leads_to_object(value.type, signature):
                self._read_out(self._write_call(callee, (), signature)[0], is_nested=True)
        if len(self._results) == kept and not is_nested:
            self._read_out_with_risk(value)

    def _read_out_with_risk(self, value: _Value) -> None:
        """These calls can fail, and then nothing at all is read out. So they are only for want of any other."""
        if readouts.is_reader(value.type):
            if all(each.short_name != "Read" for each in self.called):
                self._results.append(self._define(f"gotoolFill({value.text})", _BYTES))
        elif marshaller := readouts.marshaller(value.type):
            self._results += self._write_call(f"{value.text}.{marshaller[0]}", (), marshaller[1])[:1]

    def _read_writers(self) -> None:
        """Add what has been written to the results, once the objects have handed on all that they hold."""
        for value in self._outputs[:1] if self._writers else ():
            if name := readouts.ending(value.type):
                self._write(f"{value.text}.{name}()", ())
        self._results += [self._define(f"{each.text}.written", _BYTES) for each in self._writers]

    def _define(self, text: str, type: model.Type, title: str = "") -> _Value:
        name = self._fresh("value")
        self._write(f"{name} := {text}", [f"_ = {name}"])
        return _Value(name, type, title)

    def _end_step(self) -> Driver:
        self._latest = self._drivers.add(self._latest, self)
        return self._latest

    def _spelled(self, type: model.Type) -> str:
        return type_string(type, self._drivers.qualifier)

    def _parameter(self, stem: str, type: str) -> str:
        name = self._fresh(stem)
        self.parameters[name] = type
        return name

    def _fresh(self, stem: str) -> str:
        stem = stem.strip("_") or "arg"
        names = (f"{stem}{n}" if n > 1 else stem for n in count(1))
        name = next(each for each in names if each not in self._names and each not in self._drivers.reserved)
        self._names.add(name)
        return name


def takes_input(function: Operation) -> bool:
    return any(is_flat(each.type) for each in required(function.signature))


def fills_dst(function: Operation) -> bool:
    """Whether it writes into a parameter `dst`, and returns how many bytes."""
    results = function.signature.results
    has_dst = any(each.name == "dst" and is_bytes(each.type) for each in required(function.signature))
    return has_dst and bool(results) and identical(results[0].type, model.INT)


def _is_like(value: _Value, other: _Value) -> bool:
    return str(value.type) == str(other.type)
