"""Compiles one routine at a time: find its source, check it, lower it, and assemble it."""

from __future__ import annotations

from functools import partial

from gotool.arch.abi import abi_of
from gotool.arch.selector import selector_for
from gotool.checker.guard import deep_recursion
from gotool.checker.type_size import MAX_TYPE_SIZE
from gotool.compile import emission
from gotool.compile.definitions import AssemblyEntry, DeclaredRoutine, Generated
from gotool.compile.errors import Unsupported
from gotool.compile.ir import Service, Trap
from gotool.compile.lower import functions, intrinsics
from gotool.compile.lower.context import Context
from gotool.compile.scope import MAX_NESTING, Scope
from gotool.compile.sources import RUNTIME, is_refused
from gotool.compile.stored import StoredRoutines
from gotool.obj.addr import SymbolRef
from gotool.obj.origin import NOWHERE
from gotool.source import SourceError
from gotool.types.model import Signature
from gotool.types.substitute import bind, instantiate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.arch.base import Backend
    from gotool.compile.compiled import CompiledFunction
    from gotool.compile.definitions import Definitions, Routine
    from gotool.compile.sources import Unit
    from gotool.compile.steps import Step
    from gotool.obj.symbol import Function
    from gotool.types.model import Type
    from gotool.types.objects import Func

    #: Finds the assembly for a function without a body.
    FindAssembly = Callable[[Unit, Func], Function | None]


class Compiler:
    def __init__(
        self, definitions: Definitions, backend: Backend, find_assembly: FindAssembly, *, has_heap: bool = True
    ) -> None:
        self.definitions = definitions
        self.scope = Scope(definitions, definitions.sources.root, {})  #: for routines that have no source
        self._sources = definitions.sources
        self._backend = backend
        self._has_heap = has_heap
        self._find_assembly = find_assembly
        self._stored: dict[Unit, StoredRoutines] = {}

    def compile(self, routine: Routine) -> CompiledFunction:
        """Compile a routine to machine code.

        Raises `SourceError` if Go would refuse the routine, and `Unsupported` if it has no source.

        What is outside the subset within the routine becomes a trap.
        """
        try:
            with deep_recursion:
                if isinstance(routine, DeclaredRoutine):
                    return self._compile_declared(routine)
                assert isinstance(routine, Generated)
                return self._generate(routine)
        except RecursionError:
            raise Unsupported("code that is nested so deeply") from None

    def _generate(self, routine: Generated) -> CompiledFunction:
        arch, scope = self._backend.arch, routine.scope
        cx = Context(scope, abi_of(arch), selector_for(arch), functions.RULES)
        cx.has_heap = self._has_heap
        routine.lower(cx)
        origin_of = scope.unit.origin if routine.label and scope.unit.path != RUNTIME else lambda _: NOWHERE
        function = emission.assemble(self._backend, _symbol(routine), cx.out, origin_of)
        function.changes = {self.definitions.variable(variable) for variable in scope.usage.changed}
        return function

    def _compile_declared(self, routine: DeclaredRoutine) -> CompiledFunction:
        if intrinsics.find(routine):
            return self._generate(self.entry(routine, internal=True))
        unit, function = self._source_of(routine)
        is_instance = routine.type_args or (routine.receiver and routine.receiver.type_args)
        if is_instance or not self._has_heap or unit.functions[function.pos].body is None:
            return self._generate(self._describe(routine, unit, function))
        if unit not in self._stored:
            self._stored[unit] = StoredRoutines(self.definitions, unit, self._backend)
        stored, name = self._stored[unit], f"init {function.pos}" if function.name == "init" else routine.label
        if not (compiled := stored.load(name, function.pos, _symbol(routine))):
            compiled = self._generate(self._describe(routine, unit, function))
            stored.store(name, function.pos, compiled)
        return compiled

    def _source_of(self, routine: DeclaredRoutine) -> tuple[Unit, Func]:
        found = self._sources.function(routine.path, routine.func.name, routine.base)
        if routine.func.name == "init" and not routine.receiver and (home := self._sources.unit(routine.path)):
            found = home, routine.func
        if not found:
            hint = f"package {routine.path} has no source here: is Go installed?"
            raise Unsupported(routine.label, notes=[] if is_refused(routine.path) else [hint])
        return found

    def _describe(self, routine: DeclaredRoutine, unit: Unit, function: Func) -> Generated:
        node, signature = unit.functions[function.pos], function.type
        body = unit.body(node)
        if errors := unit.errors_in(node):
            raise SourceError(errors)
        assert isinstance(signature, Signature)
        if body is None:
            return self._describe_external(routine, unit, function)
        args = [*(routine.receiver.type_args if routine.receiver else ()), *routine.type_args]
        for each in args:
            self._check_type_argument(each)
        params = [*signature.receiver_type_params, *signature.type_params]
        scope = Scope(self.definitions, unit, bind(params, args), routine.label)
        scope.usage.walk_function(node, signature, body)
        scope.adopt_local_types()
        return Generated("", scope, lambda cx: functions.function(cx, node, signature, body), routine.label)

    def _check_type_argument(self, type: Type) -> None:
        """Only a check of the whole package finds an `f[T]` that calls `f[*T]`, so here these limits end it."""
        depth, size = self.definitions.extent(type)
        if depth > MAX_NESTING or size > MAX_TYPE_SIZE:
            what = f"a type argument of more than {MAX_NESTING} levels or {MAX_TYPE_SIZE:,} parts"
            raise Unsupported(what, notes=["`gotool check` tells whether the instances are endless"])

    def _describe_external(self, routine: DeclaredRoutine, unit: Unit, function: Func) -> Generated:
        """Describe a function without a body, which is written in assembly or is another name for one elsewhere."""
        signature = signature_of(routine)
        if symbol := self._find_assembly(unit, function):
            entry = AssemblyEntry(self.definitions.unique("assembly"), symbol, signature)
            return Generated("", self.scope, lambda cx: functions.forward_to_assembly(cx, signature, entry))
        path, _, name = unit.link_names.get(function.name, "").rpartition(".")
        if path and (found := self._sources.function(path, name)) and found[1] is not function:
            return self.entry(self.definitions.routine(found[1]), internal=True)
        position = unit.declarations.fileset.position(function.pos)
        raise Unsupported(f"{routine.label}, which has neither a body nor assembly,", notes=[f"declared at {position}"])

    def entry(self, routine: DeclaredRoutine, *, internal: bool) -> Generated:
        """A routine that calls another, and is itself called with either convention."""
        lower = partial(functions.forward, signature=signature_of(routine), callee=routine, internal=internal)
        return Generated(self.definitions.unique("entry"), self.scope, lower)

    def initialiser(self, step: Step) -> Routine:
        """The routine that performs one step of a package's initialisation. Raises `SourceError`."""
        unit, value = step.unit, step.value
        if step.function:
            return self.definitions.routine(step.function)
        assert value
        scope = Scope(self.definitions, unit, {}, f"{unit.package.name}.init")
        scope.usage.visit(value)
        scope.usage.changed.update(each for each in step.variables if each.name != "_")
        scope.adopt_local_types()
        lower = partial(functions.initialiser, variables=step.variables, value=value)
        return Generated(self.definitions.unique("init"), scope, lower, scope.label)

    def first_call(self) -> Routine:
        """The code of every function value whose routine has not been compiled yet."""
        return Generated("firstCall", self.scope, lambda cx: cx.out.trap(Trap(Service.FIRST_CALL)))


def _symbol(routine: Routine) -> SymbolRef:
    return SymbolRef(routine.label, abi="ABIInternal")


def signature_of(routine: DeclaredRoutine) -> Signature:
    signature = routine.func.type
    assert isinstance(signature, Signature)
    instance = instantiate(signature, routine.type_args) if routine.type_args else signature
    assert isinstance(instance, Signature)
    return instance
