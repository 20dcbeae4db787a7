"""A loaded package as Python sees it: functions to call, variables to set, and Go functions to stand in for."""

from __future__ import annotations

from itertools import chain, count, islice

from gotool.emu.cpus import new_cpu
from gotool.errors import UsageError
from gotool.link.program import Program
from gotool.obj import symbol as symbols
from gotool.runner.arguments import CallLayout
from gotool.runner.call import call
from gotool.runner.conditions import DEFAULT, Conditions
from gotool.runner.faults import ArgumentError, UnknownName, unqualified
from gotool.runner.go.service import CompiledRoutine, GoService
from gotool.runner.go_code import GoCode
from gotool.runner.models import Model
from gotool.runner.process import Process
from gotool.runner.routines import GoFunction
from gotool.runner.runtime import StandIn
from gotool.runner.values.codecs import Codecs
from gotool.runner.variables import Variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from gotool.asm.assembler import Object
    from gotool.asm.package import AssemblyPackage
    from gotool.compile.compiled import CompiledFunction, Location
    from gotool.runner.batch.driver import BatchResult
    from gotool.runner.guards.buffers import Buffer
    from gotool.runner.guards.guest import Copy
    from gotool.runner.reports.trace import Trace
    from gotool.runner.values.codecs import Codec
    from gotool.types.model import Signature


class Function:
    """A function in assembly or in Go. Calling it raises `Fault` if the code misbehaves."""

    def __init__(self, process: Process, name: str, routine: GoFunction) -> None:
        self.process = process
        self.name = name
        self.routine = routine
        self.symbol = routine.function
        self.convention: CallLayout = routine.layout
        self.signature: Signature = routine.layout.signature

    def __call__(self, *arguments: Any) -> Any:
        return self.call(arguments)

    def call(self, arguments: Sequence[Any], conditions: Conditions = DEFAULT) -> Any:
        """Call it with another placement of the buffers, with junk in what is unset, or under observation."""
        try:
            return call(self.process, self.routine, arguments, conditions)
        except ArgumentError as error:
            raise self.refusal(error) from None

    def entry_arguments(self) -> list[bytes]:
        """Each argument as it would lie in memory, while the CPU is stopped at the function's first instruction."""
        process, arguments = self.process, self.convention.arguments
        base = process.stack_pointer + process.abi.frame_header - process.stack_addresses.start
        scalars = iter(arguments.load(process.cpu, process.stack.view, base))
        return [codec.layout.pack(*islice(scalars, len(codec.parts))) for codec in arguments.codecs]

    def batch(
        self,
        arguments: Sequence[Any],
        columns: Mapping[str, Any],
        lengths: Mapping[str, Any] | None = None,
        conditions: Conditions = DEFAULT,
        most_faults: int = 100,
        guarded: bool = True,
    ) -> BatchResult:
        """Call it once for each row of some numpy arrays, each of which replaces a part of `arguments`, by its name.

        A column for a number has one dimension. One for a buffer, an array or a struct is a `uint8` matrix. `lengths`
        says how many of a buffer's bytes each row passes. The package's variables are put back afterwards.
        Unless `guarded`, the buffers are not copied to guard pages, which is quicker, and enough for safe Go.
        """
        from gotool.runner.batch.driver import run_batch

        try:
            table = columns, lengths or {}
            return run_batch(self.process, self.routine, arguments, *table, conditions, most_faults, guarded)
        except ArgumentError as error:
            raise self.refusal(error) from None

    def refusal(self, error: ArgumentError) -> ArgumentError:
        return ArgumentError(f"cannot call {self.name}: {error}\n\t{self}")

    def count(self, *arguments: Any) -> int:
        """Call it, and return how many machine instructions ran."""
        counter = count()
        self.call(arguments, Conditions(observer=lambda pc: next(counter)))
        return next(counter)

    def trace(self, *arguments: Any) -> Trace:
        """Call it a line at a time. A `Fault` carries the steps that led to it."""
        from gotool.runner.reports.trace import record

        return record(self.process, lambda conditions: self.call(arguments, conditions))

    def __str__(self) -> str:
        from gotool.types.format import signature_string

        return f"func {self.name}{signature_string(self.signature, lambda package: '')}"

    def __repr__(self) -> str:
        return f"<Function {self}>"


class Package:
    """A package on a CPU of its own. `package[name]` is a function, or a variable's value."""

    def __init__(
        self,
        assembly: AssemblyPackage,
        cpu: str | None = None,
        objects: Sequence[Object] = (),
        sibling: Package | None = None,
    ) -> None:
        """Link the package. Any `objects` replace those that its own files would give.

        A `sibling` is the same build on another CPU. Go code is then read and compiled once for both.
        """
        backend, go, model = assembly.backend, GoCode(assembly), Model(assembly.backend, cpu)
        source = assembly.source
        if not objects and (source.assembly_files or not source.go_files) and source.context.goarch == backend.arch:
            objects = assembly.objects
        self.arch = backend.arch
        self.cpu = model.name
        self.go = go
        processor = new_cpu(backend.arch)
        processor.set_features(model.usable, model.absent)
        self._variables = Variables(processor.memory, Codecs(backend.arch), go, model)
        program = Program([each.symbols for each in objects], backend.byte_order, self._variables.address)
        self.process = Process(processor, program, backend, self._variables, model.lacking(program))
        self._functions: dict[str, Function] = {}
        self._service: GoService = GoService(self.process, sibling._service if sibling else None)
        self.process.services.append(self._service)

    @property
    def time_limit(self) -> float | None:
        """Seconds that a call may take; None for no limit."""
        return self.process.time_limit

    @time_limit.setter
    def time_limit(self, seconds: float | None) -> None:
        if seconds is not None and not seconds > 0:
            raise UsageError(f"the time limit must be a positive number of seconds, not {seconds}")
        self.process.time_limit = seconds

    def function(self, name: str, signature: str | None = None) -> Function:
        """A function by name, or a method as `T.M`, whose first argument is the receiver.

        A signature such as `func(p []byte) int` replaces an assembly function's Go declaration, from now on.
        """
        if signature or name not in self._functions:
            if symbol := self._find_function(name):
                declared, codecs = self._signature(symbol.name, signature), self.process.codecs
                routine = GoFunction(symbol, CallLayout(declared, codecs, internal=symbol.ref.abi != "ABI0"))
                self._service.prepare_for(symbol)
                self._functions[name] = Function(self.process, unqualified(symbol.name), routine)
            elif not signature and self._service.has_function(name):
                self._functions[name] = Function(self.process, name, self._service.routine(name))
            else:
                raise self._unknown(name, "assembly function" if signature else "function")
        return self._functions[name]

    def go_routines(self, function: Function, most: int = 12) -> list[CompiledFunction]:
        """A Go function's code, and that of the nearest ones that it may call. An assembly function has none."""
        routine = function.routine
        return self._service.linker.with_callees(routine.function, most) if isinstance(routine, CompiledRoutine) else []

    def read_operand(self, location: Location) -> int:
        """The word in a place of the Go routine that is running."""
        return self._service.traps.read(location)

    def stand_in(self, name: str, function: Callable[..., Any], signature: str | None = None) -> None:
        """Call a Python function in place of a Go function, such as `helper` or `runtime.gopanic`."""
        full_name = self._full_name(name)
        if full_name in self.process.program.globals:
            raise UsageError(f"{name} is defined in assembly, so nothing can stand in for it")
        self.process.stand_ins[full_name] = StandIn(function, self._signature(full_name, signature))
        self._service.stand_in_added(full_name)

    def __getitem__(self, name: str) -> Any:
        if name in self._functions or name in self or self._service.has_function(name):
            return self.function(name)
        return self._variables.get(self._needed(self._variable_name(name)))

    def __setitem__(self, name: str, value: Any) -> None:
        self._variables.set(self._needed(self._variable_name(name)), value)

    def _needed(self, full_name: str) -> str:
        """Run a variable's initialisers now, so that none later sees or undoes a change. Returns its name."""
        self._service.need_variable(full_name)
        return full_name

    def codec_of(self, name: str) -> Codec | None:
        """A variable's Go type; None if only assembly declares it."""
        return self._variables.codec(self._variable_name(name))

    def variable_at(self, name: str) -> tuple[int, Codec] | None:
        """The address and the type of a Go variable, by the full name that assembly has for it."""
        self._service.offer_variable(name)
        return self._variables.place(name)

    def extent(self, address: int, argument: int | None = None) -> range | None:
        """The addresses of the Go object, the variable or the argument's buffer that holds an address.

        If the address is an `argument` of a call that Go code is making, as `&a[i]`, they are those of the slice.
        """
        noted = None if argument is None else self._service.noted_slice(argument, address)
        if found := noted or self._service.object_at(address):
            return found
        variable, guard = self._variables.at(address), self.process.loaded_guard
        copies = guard.copies() if guard else ()
        buffers: Iterable[Buffer | Copy] = chain(self.process.buffers, copies, self._variables.pointees())
        for each in (variable,) if variable else buffers:
            if 0 <= address - each.address < each.size:
                return range(each.address, each.address + each.size)
        return None

    def take_call_counts(self) -> dict[symbols.Function, int]:
        """How often Go code has called each assembly function since this was last asked. Repeated runs count too."""
        return self._service.take_call_counts()

    def __iter__(self) -> Iterator[str]:
        """The names of the assembly functions that Go code could call."""
        functions = self.process.program.functions
        return iter(dict.fromkeys(unqualified(symbol.name) for symbol in functions if not symbol.ref.static))

    def __contains__(self, name: str) -> bool:
        return self._find_function(name) is not None

    def __repr__(self) -> str:
        return f"<Package {self.go.path} for {self.arch}>"

    def _full_name(self, name: str) -> str:
        name = name.replace("·", ".").replace("∕", "/").removeprefix(".")
        return name if "." in name else f"{self.go.path}.{name}"

    def _find_function(self, name: str) -> symbols.Function | None:
        """The package's own function of that name, or else any: a static one, or one defined for another package."""
        program = self.process.program
        others = (symbol for symbol in program.functions if name.removesuffix("<>") == unqualified(symbol.name))
        found = next(iter(program.globals.get(self._full_name(name), others)), None)
        return found if isinstance(found, symbols.Function) else None

    def _variable_name(self, name: str) -> str:
        for candidate in (self._full_name(name), name.removesuffix("<>")):
            if self._variables.address(candidate) is not None:
                return candidate
        raise self._unknown(name, "function or variable")

    def _signature(self, full_name: str, text: str | None) -> Signature:
        signature = self.go.parse_signature(text) if text else self.go.signature(full_name)
        if not signature:
            raise UsageError(f"{full_name} has no Go declaration: give its signature, such as 'func(p []byte) int'")
        return signature

    def _unknown(self, name: str, what: str) -> UnknownName:
        from difflib import get_close_matches

        if self.go.signature(self._full_name(name)):
            return UnknownName(f"{name} has no assembly for {self.arch}")
        known = [*self, *self._service.function_names()]
        close = get_close_matches(name, known, 3)
        hint = f"did you mean {' or '.join(close)}?" if close else f"there are: {', '.join(known[:20]) or 'none'}"
        return UnknownName(f"no {what} {name} for {self.arch}; {hint}")
