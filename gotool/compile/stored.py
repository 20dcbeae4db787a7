"""Keeps compiled routines in the cache, so that unchanged code is not checked and compiled again.

An entry is never stale, because it is used only if all of these are as they were when it was made:

- gotool's own code, and the target;
- the text of every Go file of the routine's package, and the version of Go that its module asks for;
- the digest of each import that the package had consulted, which covers the imports of that in turn.

An entry names what its code refers to, and those names are looked up again. A routine is not kept if it refers to
something without a name of its own, such as a function literal or an instance of a generic function.
"""

from __future__ import annotations

from functools import cache as once

from gotool import cache
from gotool.abi.layout import Layout
from gotool.arch import TARGETS
from gotool.compile.compiled import CompiledFunction, TrapSite
from gotool.compile.definitions import Data, DeclaredRoutine, DynamicType, Table, Variable
from gotool.compile.ir import Definition, Service, Slot, Trap
from gotool.compile.sources import RUNTIME
from gotool.obj.addr import SymbolRef
from gotool.obj.origin import NOWHERE, GoOrigin
from gotool.obj.prog import Relocation
from gotool.packages.observations import digest
from gotool.packages.stamps import code_digest
from gotool.source import Diagnostic, Position
from gotool.types import model
from gotool.types.objects import Func, TypeName, Var
from gotool.types.universe import UNIVERSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gotool.arch.base import Backend
    from gotool.compile.definitions import Definitions
    from gotool.compile.sources import Unit
    from gotool.obj.origin import Origin
    from gotool.types.objects import Object

_LAYERS = ("abi", "arch", "asm", "compile", "isa", "obj")  # those that make code, beside the front end
#: The attributes of a `Function` that are plain data.
_PLAIN = (
    "align",
    "arguments_at",
    "calls",
    "frame_size",
    "leaf",
    "locals_end",
    "saved_slots",
    "size",
    "stack_size",
    "floats",
)


class _Nameless(Exception):
    """Something cannot be found by a name."""


@once
def _own_code(arch: str) -> bytes:
    return code_digest(_LAYERS, without={*TARGETS.values()} - {TARGETS[arch]})


class StoredRoutines:
    """The cache's entries for one package. A routine has a name within the package, and a position in its source."""

    def __init__(self, definitions: Definitions, unit: Unit, backend: Backend) -> None:
        source, context = unit.declarations.source, unit.declarations.source.context
        self._unit = unit
        self._names = _Names(definitions, unit)
        self._files = [file.source for file in unit.declarations.files]
        target = backend.arch, backend.goos, backend.level, str(context), sorted(context.tags)
        build = unit.path, source.import_path, target, [file.name for file in self._files]
        self._build = digest(repr((source.folder.key, build)).encode()).hex()
        texts = [digest(file.text.encode(errors="surrogatepass")) for file in self._files]
        self._key = _own_code(backend.arch), texts, source.module.go_version if source.module else ""

    def load(self, name: str, pos: int, ref: SymbolRef) -> CompiledFunction | None:
        entry = cache.load("routines", f"{self._build} {name}", (self._key, pos))
        if entry is None or not self._unit.declarations.importer.still_gives(entry[0]):
            return None
        try:
            return self._unpack(ref, *entry[1])
        except _Nameless:
            return None

    def store(self, name: str, pos: int, function: CompiledFunction) -> None:
        """Keep a routine, unless its package has met an error, on which the routine's refusals may depend."""
        declarations = self._unit.declarations
        if declarations.checker.diagnostics or declarations.importer.failures:
            return
        try:
            packed = self._pack(function)
        except _Nameless:
            return
        cache.store("routines", f"{self._build} {name}", (self._key, pos), (declarations.importer.digests(), packed))

    def _pack(self, function: CompiledFunction) -> tuple[Any, ...]:
        name, numbers = self._names.name, {file: number for number, file in enumerate(self._files)}

        def line(origin: Origin) -> tuple[int, int] | None:
            return None if origin is NOWHERE else (numbers[origin.source], origin.line)

        return (
            line(function.origin),
            bytes(function.data),
            [getattr(function, attribute) for attribute in _PLAIN],
            [(r.offset, r.size, r.kind, name(r.symbol), r.addend) for r in function.relocations],
            [(label, name(each), each in function.changes) for label, each in function.references.items()],
            [(s.pc, s.trap.service.value, name([s.trap.detail, s.arguments, s.results])) for s in function.traps],
            name(function.comparisons),
            [(pc, line(origin), is_inserted) for pc, origin, is_inserted in function.stretches],
        )

    def _unpack(self, ref: SymbolRef, first_line: Any, data: bytes, *lists: list[Any]) -> CompiledFunction:
        plain, relocations, references, traps, comparisons, stretches = lists
        find = self._names.find
        origin = once(lambda line: GoOrigin(self._files[line[0]], line[1]) if line else NOWHERE)
        function = CompiledFunction(ref, origin(first_line))
        function.data += data
        for attribute, value in zip(_PLAIN, plain, strict=True):
            setattr(function, attribute, value)
        function.relocations = [Relocation(at, size, kind, find(to), add) for at, size, kind, to, add in relocations]
        function.references = {label: find(name) for label, name, _ in references}
        function.changes = {function.references[label] for label, _, is_changed in references if is_changed}
        for pc, service, parts in traps:
            detail, arguments, results = find(parts)
            function.traps.append(TrapSite(pc, Trap(Service(service), detail), arguments, results))
        function.comparisons = list(map(tuple, find(comparisons)))
        function.stretches = [(pc, origin(line), is_inserted) for pc, line, is_inserted in stretches]
        return function


class _Names:
    """Turns what one package's code refers to into plain data, and back.

    The name of an object is a tuple: the method of this class that finds it, and the names of that method's arguments.
    """

    def __init__(self, definitions: Definitions, unit: Unit) -> None:
        self._definitions = definitions
        self._unit = unit

    def name(self, value: Any) -> Any:
        if value is None or isinstance(value, int | str | bytes):
            return value
        if isinstance(value, list | tuple):
            return [self.name(each) for each in value]
        finder, *arguments = self._parts(value)
        name = (finder.__name__, *self.name(arguments))
        if not self._is_same(value, name):  # such as a type in a function, which has the name of another
            raise _Nameless
        return name

    def find(self, name: Any) -> Any:
        if isinstance(name, list):
            return [self.find(each) for each in name]
        return getattr(self, name[0])(*map(self.find, name[1:])) if isinstance(name, tuple) else name

    def _is_same(self, value: object, name: Any) -> bool:
        if isinstance(value, model.Type):
            return self._definitions.key(self.find(name)) == self._definitions.key(value)
        return not isinstance(value, Definition) or type(value) is Data or self.find(name) is value

    def _parts(self, value: object) -> tuple[Any, ...]:
        match value:
            case SymbolRef():
                return self._symbol, value.name, value.static, value.abi
            case Slot():
                return self._slot, value.offset
            case Diagnostic(position=at):
                return self._diagnostic, [at.file, at.line, at.column, at.text], value.message, value.notes
            case Layout():
                return self._layout, value.type
            case model.Type():
                return self._type_parts(value.actual)
        return self._definition_parts(value)

    def _definition_parts(self, value: object) -> tuple[Any, ...]:
        match value:
            case Variable():
                return self._variable, value.path, value.declared.name
            case DeclaredRoutine() if not value.type_args:
                return self._routine, value.path, value.receiver, value.func.name
            case DynamicType():
                return self._dynamic_type, value.layout
            case Table():
                return self._table, value.subject
            case Data() if type(value) is Data and not value.is_writable:
                return self._constant, bytes(value.contents), value.pointers
        raise _Nameless

    def _type_parts(self, type: model.Type) -> tuple[Any, ...]:
        match type:
            case model.Basic():
                return self._type, "", type.name
            case model.Named() if not type.type_args:
                return self._type, self._definitions.sources.path_of(type.object.package), type.object.name
            case model.Pointer() | model.Slice():
                return self._pointer if isinstance(type, model.Pointer) else self._slice, type.element
        raise _Nameless

    # The finders.

    def _object(self, path: str, name: str, kind: type[Object]) -> Any:
        unit = self._definitions.sources.replacement(path) if path == RUNTIME else self._unit
        assert unit
        if path:
            package = unit.package if path == unit.path else unit.declarations.imported(path)
            found = package.scope.lookup(name) if package else None
        else:
            found = UNIVERSE.lookup(name)
        if not isinstance(found, kind):
            raise _Nameless
        return found

    def _symbol(self, name: str, static: bool, abi: str) -> SymbolRef:
        return SymbolRef(name, static, abi)

    def _slot(self, offset: int) -> Slot:
        slot = Slot(8)
        slot.offset = offset
        return slot

    def _diagnostic(self, position: list[Any], message: str, notes: list[str]) -> Diagnostic:
        return Diagnostic(Position(*position), message, notes)

    def _layout(self, type: model.Type) -> Layout:
        return self._definitions.layouts.of(type)

    def _type(self, path: str, name: str) -> model.Type:
        found: TypeName = self._object(path, name, TypeName)
        return found.type

    def _pointer(self, element: model.Type) -> model.Type:
        return model.Pointer(element)

    def _slice(self, element: model.Type) -> model.Type:
        return model.Slice(element)

    def _variable(self, path: str, name: str) -> Variable:
        return self._definitions.variable(self._object(path, name, Var))

    def _routine(self, path: str, receiver: model.Named | None, name: str) -> DeclaredRoutine:
        function = receiver.method(name) if receiver else self._object(path, name, Func)
        if function is None:
            raise _Nameless
        return self._definitions.routine(function, receiver)

    def _dynamic_type(self, layout: Layout) -> DynamicType:
        return self._definitions.dynamic_type(layout)

    def _table(self, subject: Layout | None) -> Table:
        return self._definitions.table(subject)

    def _constant(self, contents: bytes, pointers: list[tuple[int, Definition]]) -> Data:
        if not pointers:
            return self._definitions.constant(contents)
        data = Data(self._definitions.unique("literal"), contents)
        data.pointers = pointers
        return data
