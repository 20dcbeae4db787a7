"""Places compiled routines in a running process, with all that they refer to.

A routine's function value starts out pointing to a trap, and the routine is compiled when that is first reached. So
code that never runs costs nothing. What is placed here stays, even if the call that needed it is undone.
"""

from __future__ import annotations

from bisect import bisect_right
from contextlib import suppress
from itertools import compress
from struct import unpack

from gotool.asm.operands import symbol_prefix
from gotool.asm.package import AssemblyPackage
from gotool.compile.compiler import Compiler
from gotool.compile.definitions import AssemblyEntry, CallCount, Data, DeclaredRoutine, Routine, Variable
from gotool.compile.errors import Unsupported
from gotool.compile.sources import RUNTIME
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import round_up
from gotool.errors import Error
from gotool.link.program import LINKAGE_START, Stub
from gotool.obj.symbol import Function
from gotool.runner.go.guards import AssemblyGuards
from gotool.runner.go.heap import Heap
from gotool.source import SourceError
from gotool.types.objects import Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.compile.compiled import CompiledFunction, TrapSite
    from gotool.compile.definitions import Definitions
    from gotool.compile.ir import Definition
    from gotool.compile.sources import Unit
    from gotool.emu.memory import Memory
    from gotool.runner.go.initialisation import Initialisation
    from gotool.runner.process import Process
    from gotool.types.objects import Func

MAX_CONSTANT_BYTES = 48 << 20

_WRITABLE_START, _WRITABLE_BYTES = LINKAGE_START + MAX_CONSTANT_BYTES + 0x7_A000, 8 << 20


class _Area:
    """Memory that Python hands out and never takes back."""

    def __init__(self, memory: Memory, start: int, size: int, permissions: int) -> None:
        self.region = memory.map("the program's data", start, size, permissions)
        self.objects: list[range] = []

    def add(self, contents: bytes | bytearray) -> int:
        start = round_up(self.objects[-1].stop + 1, 16) if self.objects else self.region.start
        if start + len(contents) > self.region.high:
            raise Error(f"the program's data is larger than the limit of {len(self.region.data) >> 20} MB")
        self.objects.append(range(start, start + len(contents)))
        self.view(start, len(contents))[:] = contents
        return start

    def view(self, address: int, size: int) -> memoryview:
        offset = address - self.region.start
        return memoryview(self.region.data)[offset : offset + size]

    def object_at(self, address: int) -> range | None:
        index = bisect_right(self.objects, address, key=lambda each: each.start) - 1
        return self.objects[index] if index >= 0 and address in self.objects[index] else None


class Linker:
    def __init__(
        self,
        process: Process,
        definitions: Definitions,
        initialisation: Initialisation,
        compiled: dict[Routine, CompiledFunction],
    ) -> None:
        """`compiled` has the code that is ready to be linked, here or in another process. This adds to it."""
        self._compiled = compiled
        self.compiler = Compiler(definitions, process.backend, self._find_assembly)
        self.traps: dict[int, TrapSite] = {}
        self.definition_at: dict[int, Definition] = {}  #: routines, dynamic types and tables, by their addresses
        self._process = process
        self._definitions = definitions
        self._initialisation = initialisation
        self._order = definitions.byte_order
        memory = process.cpu.memory
        self.constants = _Area(memory, LINKAGE_START, MAX_CONSTANT_BYTES, READ)
        self._writable = _Area(memory, _WRITABLE_START, _WRITABLE_BYTES, READ | WRITE)
        self._addresses: dict[Definition, int] = {}
        self._functions: dict[Routine, CompiledFunction] = {}
        self._assembled = {definitions.sources.root}
        self._state = self._writable.add(bytes(1024))
        # A word for each of the package's assembly functions, and one for all of other packages.
        self._counts = self._writable.add(bytes(8 * len(process.functions) + 8))
        self._count_words = self._writable.view(self._counts, 8 * len(process.functions))
        self.heap = Heap(memory, self._writable.view(self._state, 64), process.codecs.order)
        switch_and_notes = self.state_address("isGuarded"), self.state_address("extents")
        self.guards = AssemblyGuards(process, self.set_word, self.add_words, switch_and_notes)
        self.guards.switch(process.guarding)
        self._first_call = process.address_of(self.function(self.compiler.first_call()))

    def state_address(self, field: str) -> int:
        """The address of a field of the runtime's one variable."""
        return self._state + self._definitions.runtime_state(field).offset

    def take_call_counts(self) -> dict[Function, int]:
        """How often Go has called each of the package's assembly functions since this was last asked, if at all."""
        functions, words = self._process.functions, self._count_words
        zeros = bytes(len(words))
        if bytes(words) == zeros:
            return {}
        counts = unpack(f"{self._process.codecs.order}{len(functions)}Q", words)
        words[:] = zeros
        return dict(zip(compress(functions, counts), filter(None, counts), strict=True))

    def words(self, *values: int) -> bytes:
        return b"".join(value.to_bytes(8, self._order) for value in values)

    def add_words(self, *values: int) -> int:
        return self.constants.add(self.words(*values))

    def set_word(self, address: int, value: int) -> None:
        """Change a word that the guest can only read: in a routine's function value, or in a table."""
        self.constants.view(address, 8)[:] = self.words(value)

    def function(self, routine: Routine) -> CompiledFunction:
        """Compile a routine and link it, unless that has been done. Raises `SourceError` and `Unsupported`."""
        if routine not in self._functions:
            function = self._compile(routine)
            # This may run initialisers, and those may call the routine.
            addresses = {
                name: self._address(each, each in function.changes) for name, each in function.references.items()
            }
            process = self._process
            process.cpu.load(process.program.add_compiled(function, addresses, [site.pc for site in function.traps]))
            start = process.address_of(function)
            self.traps.update((start + site.pc, site) for site in function.traps)
            self._functions[routine] = function
        return self._functions[routine]

    def with_callees(self, function: CompiledFunction, most: int) -> list[CompiledFunction]:
        """A routine, and the nearest ones of its package that it may call, whether or not they have run."""
        found, seen = [function], set()
        for routine in (each for caller in found for each in caller.references.values()):
            is_foreign = isinstance(routine, DeclaredRoutine) and routine.path != self._definitions.sources.root.path
            if len(found) < most and isinstance(routine, Routine) and not is_foreign and routine not in seen:
                seen.add(routine)
                with suppress(SourceError, Unsupported):
                    found.append(self._functions.get(routine) or self._compile(routine))
        return found

    def _compile(self, routine: Routine) -> CompiledFunction:
        function = self._compiled.get(routine) or self.compiler.compile(routine)
        # Compiling a call into assembly links that assembly, which each process must do for itself.
        if not any(isinstance(each, AssemblyEntry) for each in function.references.values()):
            self._compiled[routine] = function
        return function

    def address(self, definition: Definition) -> int:
        return self._address(definition, False)

    def _address(self, definition: Definition, is_changed: bool) -> int:
        if isinstance(definition, Variable):
            if definition.path == RUNTIME or not definition.layout.size:
                return self._state
            return self._initialisation.need(definition, changes=is_changed)
        if definition not in self._addresses:
            self._addresses[definition] = address = self._place(definition)
            self.definition_at[address] = definition
        return self._addresses[definition]

    def _place(self, definition: Definition) -> int:
        if isinstance(definition, AssemblyEntry):
            return self.guards.add(definition)
        if isinstance(definition, CallCount):
            return self._counts + 8 * [*self._process.functions, definition.symbol].index(definition.symbol)
        if isinstance(definition, Data):
            for offset, target in definition.pointers:
                definition.contents[offset : offset + 8] = self.words(self.address(target))
            return self.constants.add(definition.contents)
        address = self.add_words(self._first_call, 0)
        self.set_word(address + 8, address)  # a closure copies both words, so that it still tells its routine
        return address

    def forget(self, name: str) -> None:
        """Make calls of a function find out anew what it is, since a stand-in has taken its place."""
        for definition, address in self._addresses.items():
            if isinstance(definition, DeclaredRoutine) and self.symbol_name(definition) == name:
                self.set_word(address, self._first_call)

    def new_stub(self, name: str) -> int:
        """An address at which compiled code calls the stand-in for a function."""
        address = self._process.program.add_stub(Stub(name, True))
        self._process.cpu.load(self._process.program.code())
        return address

    def symbol_name(self, routine: DeclaredRoutine) -> str:
        """The name that assembly would call it by."""
        return ".".join(filter(None, (self._prefix(routine.path), routine.base, routine.func.name)))

    def _prefix(self, path: str) -> str:
        return self._process.variables.go.path if path == self._definitions.sources.root.path else symbol_prefix(path)

    def _find_assembly(self, unit: Unit, function: Func) -> Function | None:
        if unit not in self._assembled:
            self._assembled.add(unit)
            self._link_assembly(unit)
        names = f"{self._prefix(unit.path)}.{function.name}", unit.link_names.get(function.name, "")
        symbols = (symbol for name in names for symbol in self._process.program.globals.get(name, ()))
        return next((symbol for symbol in symbols if isinstance(symbol, Function)), None)

    def _link_assembly(self, unit: Unit) -> None:
        """Add another package's assembly to the program, when Go first calls some of it."""
        process, source = self._process, unit.declarations.source
        if source.context.goarch != process.backend.arch or not source.assembly_files:
            return
        package = AssemblyPackage(source.location, process.backend.arch, path=unit.path)
        package.backend, package.source, package.declarations = process.backend, source, unit.declarations
        relocations = (ref for each in package.objects for symbol in each.symbols for ref in symbol.relocations)
        for name in dict.fromkeys(ref.symbol.name for ref in relocations if ref.symbol):
            self._variable_named(name)  # now, since an initialiser cannot run while the program is half linked
        process.program.link([each.symbols for each in package.objects], self._variable_named)
        process.variables.adopt(process.program)
        process.cpu.load(process.program.code())

    def _variable_named(self, name: str) -> int | None:
        path, _, own_name = name.rpartition(".")
        try:
            unit = self._definitions.sources.unit(path.replace("%2e", ".")) if path else None
        except Unsupported:
            return None
        found = unit.package.scope.lookup(own_name) if unit else None
        if not isinstance(found, Var):
            return self._process.variables.address(name)
        return self._initialisation.need(self._definitions.variable(found), changes=True)
