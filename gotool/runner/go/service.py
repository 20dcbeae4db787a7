"""The Go side of one process. A run that needs no Go code never loads the compiler."""

from __future__ import annotations

from functools import cached_property

from gotool.abi.layout import Kind
from gotool.emu import cpu as stops
from gotool.errors import UsageError
from gotool.runner.arguments import CallLayout
from gotool.runner.call import call
from gotool.runner.conditions import USUAL
from gotool.runner.faults import unqualified
from gotool.runner.process import Service
from gotool.runner.routines import GoFunction
from gotool.runner.values.pointers import Address
from gotool.source import SourceError
from gotool.types.model import Named, Pointer, Signature
from gotool.types.objects import Func

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gotool.abi.layout import Layout
    from gotool.compile.compiled import CompiledFunction
    from gotool.compile.definitions import Definitions, Routine, Variable
    from gotool.compile.sources import Unit
    from gotool.compile.steps import Step
    from gotool.emu.cpu import Stop
    from gotool.obj.symbol import Function
    from gotool.runner.conditions import Guarding
    from gotool.runner.go.heap import Heap
    from gotool.runner.go.initialisation import Initialisation
    from gotool.runner.go.linker import Linker
    from gotool.runner.go.plans import Plans
    from gotool.runner.go.traps import Traps
    from gotool.runner.process import Process
    from gotool.runner.stack import CallerFrame
    from gotool.runner.values.base import Exchange
    from gotool.syntax.nodes import FuncDecl


class CompiledRoutine(GoFunction):
    """A Go function that Python calls. What it allocated is freed afterwards, unless something still points there."""

    is_compiled = True
    function: CompiledFunction

    def __init__(self, function: CompiledFunction, layout: CallLayout, heap: Heap) -> None:
        super().__init__(function, layout)
        self._heap = heap
        self._mark = 0
        self._gives_pointers = any(_leaves_pointers(codec.type_layout) for codec in layout.results.codecs)

    def enter(self, scalars: list[Any], process: Process, frame: CallerFrame, junk: int) -> None:
        super().enter(scalars, process, frame, junk)
        if process.depth == 1:
            self._mark = self._heap.mark()

    def leave(self, process: Process, frame: CallerFrame, exchange: Exchange) -> Any:
        results = super().leave(process, frame, exchange)
        if process.depth == 1 and not (self._gives_pointers and self._points_into_heap(results)):
            self._heap.release(self._mark)
        return results

    def _points_into_heap(self, value: Any) -> bool:
        if isinstance(value, dict | list | tuple):
            return any(map(self._points_into_heap, value.values() if isinstance(value, dict) else value))
        return isinstance(value, Address) and self._heap.holds(value)


def _leaves_pointers(layout: Layout) -> bool:
    """Whether Python's value for a result may point into the guest. That for a slice or a string is a copy."""
    is_copied = layout.kind in (Kind.SLICE, Kind.STRING)
    return (layout.element if is_copied and layout.element else layout).has_pointers


class GoService(Service):
    def __init__(self, process: Process, sibling: GoService | None = None) -> None:
        """It shares with a `sibling` all that depends only on the source and the target."""
        self._process = process
        self._sibling = sibling
        self._compiled: dict[Routine, CompiledFunction] = sibling._compiled if sibling else {}
        self._go = process.variables.go
        self._linker: Linker | None = None
        self._entries: dict[tuple[str, bool], int | None] = {}  # where assembly's calls of Go functions lead

    @cached_property
    def definitions(self) -> Definitions:
        from gotool.compile.definitions import Definitions
        from gotool.compile.sources import Sources

        if self._sibling:
            return self._sibling.definitions
        backend = self._process.backend
        return Definitions(Sources(self._go.declarations), backend.arch, backend.byte_order)

    @cached_property
    def plans(self) -> Plans:
        from gotool.runner.go.plans import Plans

        return self._sibling.plans if self._sibling else Plans(self.definitions.sources, self._assembly_of)

    @cached_property
    def initialisation(self) -> Initialisation:
        from gotool.runner.go.initialisation import Initialisation

        return Initialisation(self.definitions, self._process.variables, self._execute, self.plans)

    @property
    def linker(self) -> Linker:
        if self._linker is None:
            from gotool.runner.go.linker import Linker

            self._linker = Linker(self._process, self.definitions, self.initialisation, self._compiled)
        return self._linker

    @cached_property
    def traps(self) -> Traps:
        from gotool.runner.go.traps import Traps

        return Traps(self._process, self.linker)

    # Variables.

    def prepare_for(self, function: Function) -> None:
        """Give the variables that an assembly function can reach their values."""
        process = self._process
        reached = process.symbols_reached(function)
        for name in dict.fromkeys(ref.symbol.name for each in reached for ref in each.relocations if ref.symbol):
            if process.variables.is_unset(name):
                self.offer_variable(name)
        own_data = [unqualified(each.name) for each in reached if each in process.program.data.symbols]
        if own_data and any("func init(" in each.text or "var " in each.text for each in self._go.source.go_files):
            self.initialisation.run_writers_of(own_data)

    def need_variable(self, name: str) -> None:
        """Give a variable its initial value, before Python reads or sets it."""
        if variable := self._variable(name):
            self.initialisation.need(variable, changes=True)

    def offer_variable(self, name: str) -> None:
        """Give a variable the value that assembly would find in it, if it would find any."""
        if variable := self._variable(name):
            self.initialisation.need_for_assembly(variable)

    def _variable(self, name: str) -> Variable | None:
        """The Go variable of a name. None if there is none, or if its value does not come from Go code."""
        variables = self._process.variables
        declared = None if variables.address(name) is None or variables.is_given(name) else self._go.variable(name)
        return self.definitions.variable(declared) if declared else None

    def _assembly_of(self, unit: Unit) -> dict[str, set[str]]:
        named: dict[str, set[str]] = {}
        if unit is self.definitions.sources.root:
            for symbol in self._process.program.assembly:
                targets = (each.symbol.name for each in symbol.relocations if each.symbol)
                named.setdefault(unqualified(symbol.name), set()).update(map(unqualified, targets))
        elif files := unit.declarations.source.assembly_files:
            # Another package's assembly is not assembled until it is called, so its text must do.
            text = "\n".join(file.text for file in files)
            names = {name for name in unit.package.scope.objects if f"·{name}" in text}
            named = {each.name.name: names for each in unit.functions.values() if each.body is None}
        return named

    def _execute(self, step: Step) -> None:
        process, linker = self._process, self.linker
        cpu, blocks, was_repeating = process.cpu, process.cpu.blocks, process.is_repeating
        process.is_repeating = False  # a step runs only once, whichever run needs it

        def run() -> None:
            function = linker.function(linker.compiler.initialiser(step))
            call(process, GoFunction(function, CallLayout(Signature(), process.codecs, internal=True)), (), USUAL)

        try:
            linker.heap.initialise(run)
        finally:
            process.is_repeating = was_repeating
            cpu.blocks = blocks  # The step's blocks do not count against the call that needed it.

    # Functions.

    def _declaration(self, name: str) -> FuncDecl | None:
        """The declaration of a function with a body, or of a method that is named as `T.M`."""
        return self._go.functions.get(name.replace("(*", "").replace(")", ""))

    def has_function(self, name: str) -> bool:
        return self._declaration(name) is not None

    def function_names(self) -> list[str]:
        return list(self._go.functions)

    def routine(self, name: str) -> CompiledRoutine:
        """Compile a function for Python to call. For a program's `main`, initialise the program first."""
        from gotool.compile.errors import OutsideSubset, Unsupported

        declaration, root = self._declaration(name), self.definitions.sources.root
        assert declaration
        if declaration.name not in root.info.defs:  # Its file names another package.
            raise SourceError(root.errors_in(root.file_at(declaration.pos))[:1])
        function = root.info.defs[declaration.name]
        signature = function.type
        assert isinstance(function, Func) and isinstance(signature, Signature)
        if signature.type_params or signature.receiver_type_params:
            raise UsageError(f"{name} is generic: call it from a Go function that gives it type arguments")
        layout = CallLayout(signature, self._process.codecs, internal=True)
        receiver = signature.receiver.type.actual if signature.receiver else None
        base = receiver.element.actual if isinstance(receiver, Pointer) else receiver
        if name == "main" == root.package.name:
            self.initialisation.run_program()
        try:
            found = self.definitions.routine(function, base if isinstance(base, Named) else None)
            return CompiledRoutine(self.linker.function(found), layout, self.linker.heap)
        except Unsupported as refusal:
            position = self._go.declarations.fileset.position(refusal.pos or function.pos)
            raise OutsideSubset([refusal.diagnostic(position)]) from None

    def stand_in_added(self, name: str) -> None:
        if self._linker:
            self._linker.forget(name)

    def object_at(self, address: int) -> range | None:
        linker = self._linker
        return (linker.heap.object_at(address) or linker.constants.object_at(address)) if linker else None

    def noted_slice(self, argument: int, pointer: int) -> range | None:
        return self._linker.guards.noted_slice(argument, pointer) if self._linker else None

    def take_call_counts(self) -> dict[Function, int]:
        return self._linker.take_call_counts() if self._linker else {}

    # The process's side.

    def handle(self, stop: Stop) -> int | None:
        if stop.access:
            return self._open_variable(stop)
        if stop.reason not in (stops.REACHED, stops.BAD_JUMP):
            return None
        if self._linker and stop.pc in self._linker.traps:
            return self.traps.serve(stop.pc, self._linker.traps[stop.pc])
        stub = self._process.stub_at(stop.pc)
        if stub and (stub.name, stub.internal) not in self._entries:
            self._entries[stub.name, stub.internal] = self._entry(stub.name, stub.internal, stub.site or stop.pc)
        return self._entries[stub.name, stub.internal] if stub else None

    def _entry(self, name: str, internal: bool, site: int) -> int | None:
        """The code for a call from assembly to a function that is written in Go."""
        path, _, own_name = self._go.declared_name(name).rpartition(".")
        if path in ("", "runtime") or not self._go.source.go_files or name in self._process.program.globals:
            return None
        sources = self.definitions.sources
        found = sources.function(sources.root.path if path == self._go.path else path.replace("%2e", "."), own_name)
        if not found or found[0].functions[found[1].pos].body is None:
            return None
        entry = self.linker.compiler.entry(self.definitions.routine(found[1]), internal=internal)
        return self.traps.code_of(entry, site)

    def _open_variable(self, stop: Stop) -> int | None:
        """Serve an access to a variable that has no value yet, by giving it one if that can be done."""
        assert stop.access
        process = self._process
        variable = process.variables.at(stop.access.address)
        if not variable or variable.is_set:
            return None
        self.offer_variable(variable.name)
        if variable.is_set:
            return stop.pc
        located = process.locate(stop.pc)
        if variable.failure and located and located[0] not in process.program.assembly:
            raise self.traps.explain(variable, stop.pc)
        return None

    def guard(self, guarding: Guarding | None) -> None:
        if self._linker:
            self._linker.guards.switch(guarding)

    @property
    def guarded_calls(self) -> int:
        return self._linker.guards.calls if self._linker else 0

    def save(self) -> object:
        if self._linker is None:
            return None
        initialisation = self.initialisation
        return self._linker.heap.save(), frozenset(initialisation.done) if initialisation.running else None

    def restore(self, state: Any) -> None:
        if self._linker:
            heap, done = state or (None, None)
            self._linker.heap.restore(heap)
            if done is not None:
                self.initialisation.undo_all_but(done)
