"""Gives each Go variable the value that it has once its package is initialised, when something first needs it.

Steps run out of Go's order, so these rules keep the outcome the same:
- Before code reads a variable, every earlier step that may change it has run.
- Before code changes a variable, so has every earlier step that may read it. All steps are earlier than a call.
- If a step cannot run, the variables that it may change have no value, and reading one gives the step's error.
"""

from __future__ import annotations

from collections import deque

from gotool.checker.guard import deep_recursion
from gotool.compile.errors import Unsupported
from gotool.compile.scope import Scope
from gotool.compile.sources import is_refused
from gotool.compile.statics import static_data
from gotool.runner.faults import Fault, FaultKind
from gotool.runner.go.statics import set_static
from gotool.runner.models import FLAG_PACKAGES
from gotool.source import SourceError
from gotool.types.objects import Var, is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from gotool.compile.definitions import Data, Definitions, Variable
    from gotool.compile.sources import Unit
    from gotool.compile.steps import Step
    from gotool.runner.go.plans import Plans
    from gotool.runner.variables import Variables

_DEEPEST = 8  # Steps that run inside one another, before the next one has its prerequisites run ahead of it.


class Initialisation:
    def __init__(
        self, definitions: Definitions, variables: Variables, execute: Callable[[Step], None], plans: Plans
    ) -> None:
        """`execute` compiles a step and runs it."""
        self.done: set[Step] = set()
        self.running: list[Step] = []
        self._definitions = definitions
        self._sources = definitions.sources
        self._variables = variables
        self._execute = execute
        self._plans = plans
        self._failures: dict[Step, Exception] = {}
        self._statics: dict[Step, Data | None] = {}
        self._pending: dict[Variable, bool] = {}  # those that steps have used, and whether any may change them
        self._settled: set[tuple[Variable, bool]] = set()
        self._queues: dict[tuple[Variable, bool], deque[Step]] = {}  # the writers and the readers that have yet to run
        self._waiting: deque[Unit] = deque()  # the packages whose turn has not come, while a program is initialised

    def name_of(self, variable: Variable) -> str:
        """The name that assembly and `Variables` have for it."""
        is_own = variable.path == self._sources.root.path
        return f"{self._variables.go.path}.{variable.declared.name}" if is_own else variable.name

    def canonical(self, variable: Variable) -> Variable:
        """The variable that holds another's value: gotool's own version of it, or the one that a linkname names."""
        name = variable.declared.name
        own = self._sources.replacement(variable.path)
        found = own.package.scope.lookup(name) if own else None
        unit = None if found or is_exported(name) else self._sources.unit(variable.path)
        if unit and unit.link_names.get(name):
            path, _, name = unit.link_names[name].rpartition(".")
            package = unit.declarations.imported(path) if path in FLAG_PACKAGES else None
            found = package.scope.lookup(name) if package else None
        return self._definitions.variable(found) if isinstance(found, Var) else variable

    # What others ask for.

    def need(self, variable: Variable, *, changes: bool) -> int:
        """Give a variable its value, for code that is about to run. Returns its address."""
        variable = self.canonical(variable)
        address = self._variables.declare(self.name_of(variable), variable.declared)
        if (variable, changes) not in self._settled:
            self._pending[variable] = self._pending.get(variable, False) or changes
            finished = len(self.done)
            self._catch_up(variable, changes, is_used=True)
            if self.running and len(self.done) > finished:
                self._catch_up_pending()
            self._settle()
        return address

    def need_for_assembly(self, variable: Variable) -> None:
        """As `need`, for assembly that Python calls, with no Go caller before it.

        A variable that no step sets, but some function does, stays without a value. That function may be meant to run
        first, as one that fills a table on first use is.
        """
        root = self._sources.root
        is_plain = self.running or variable.path != root.path or is_refused(root.path) or self._plans.writers(variable)
        if is_plain or not self._plans.of(root).changers(variable.declared.name):
            self.need(variable, changes=False)

    def run_writers_of(self, symbols: Collection[str]) -> None:
        """Run the steps that call assembly which names some of its own writable data."""
        plan = self._plans.of(self._sources.root)
        steps = [] if is_refused(plan.unit.path) else plan.steps
        for step in plan.in_order([each for each in steps if any(plan.changes(each, s) for s in symbols)]):
            try:
                self._run_or_raise(step)
            finally:
                self._settle()

    def run_program(self) -> None:
        """Run each step that may have an effect, in every package but Go's own, as a program does before `main`."""
        self._waiting = deque(self._plans.units(standard=False))
        try:
            while self._waiting:
                for step in self._plans.of(self._waiting.popleft()).with_effects():
                    self._run_or_raise(step)
                for variable, changes in list(self._pending.items()):
                    self._catch_up(variable, changes)
        finally:
            self._waiting.clear()
        self._settle()

    def undo_all_but(self, kept: Collection[Step]) -> None:
        """Forget that steps have run, since a step has been undone together with those that it led to."""
        self.done = {step for step in self.done if step in kept or step in self._failures}
        self._queues.clear()

    def _run_or_raise(self, step: Step) -> None:
        if step not in self.done:
            self._run(step)
        if step in self._failures:
            raise self._failures[step]

    def _is_earlier(self, step: Step, variable: Variable) -> bool:
        """Whether a step for a variable comes before the code that is running."""
        if not self.running:
            return step.unit not in self._waiting
        current = self.running[-1]
        if step.unit is current.unit:
            return self._plans.of(step.unit).in_order([step, current])[0] is step
        if step.unit.path == variable.path:
            return True
        order = list(self._sources.dependencies(standard=True))
        return current.unit.path in order and order.index(step.unit.path) < order.index(current.unit.path)

    # Running them.

    def _catch_up(self, variable: Variable, changes: bool, *, is_used: bool = False) -> None:
        """Run the earlier steps that may change a variable and, with `changes`, those that may read it.

        `is_used` says that the running code refers to the variable, and does not just have its name somewhere. If its
        initialiser is later even so, assembly or an interface hides the use. Go has most such values in place from the
        start, as it has a table of constants, so that initialiser runs too.
        """
        name = self.name_of(variable)
        if self._variables.is_given(name):
            return
        unit = None if is_refused(variable.path) else self._sources.unit(variable.path)
        if unit is None:
            if variable.path in FLAG_PACKAGES:
                self._variables.open(name)
            else:
                self._variables.close(name, Unsupported(f"the variable {variable.name}"))
            return
        self._variables.open(name)
        own = self._plans.of(unit).initialisers.get(variable.declared.name)
        for of_readers in (False, True) if changes else (False,):
            while step := self._next_earlier(unit, variable, of_readers):
                self._run(step)
        if is_used and own and own not in self.done and self.running and self.running[-1].unit is unit:
            self._run(own)
        writers = self._plans.writers(variable) if self._failures else ()
        if failed := next((step for step in writers if step in self._failures), None):
            self._variables.close(name, self._failures[failed])

    def _next_earlier(self, home: Unit, variable: Variable, of_readers: bool) -> Step | None:
        """The first of a variable's writers, or of its readers, that should have run by now and has not."""
        key, name = (variable, of_readers), variable.declared.name
        if key not in self._queues:
            self._queues[key] = deque(self._plans.readers(home, name) if of_readers else self._plans.writers(variable))
        queue = self._queues[key]
        while queue and queue[0] in self.done:
            queue.popleft()
        for step in queue:
            if step not in self.done:
                if self._is_earlier(step, variable):
                    return step
                if not self.running or step.unit is self.running[-1].unit:  # The rest are later still.
                    break
        return None

    def _catch_up_pending(self) -> None:
        """Catch up on the variables of routines that other steps have linked, since the running one may call them."""
        step, finished = self.running[-1], 0
        while finished < len(self.done):  # The steps that this runs may link more.
            finished = len(self.done)
            for variable, changes in list(self._pending.items()):
                if self._plans.may_use(step, variable):
                    self._catch_up(variable, changes)

    def _settle(self) -> None:
        """Once no step is running, finish the variables that steps have used.

        The routines that were compiled for those steps may be called by anything from now on.
        """
        while self._pending and not self.running:
            variable, changes = next(iter(self._pending.items()))
            self._catch_up(variable, changes)
            if self._pending[variable] == changes:
                del self._pending[variable]
                self._settled.update({(variable, changes), (variable, False)})
        if not self.running:
            self._variables.keep_as_initial()

    def _run(self, step: Step) -> None:
        """Run a step. It runs those that it needs inside itself, which a long chain of variables must not do."""
        if len(self.running) >= _DEEPEST and step.value:
            for earlier in self._plans.of(step.unit).prerequisites(step, self.done):
                if earlier not in self.done:
                    self._run_alone(earlier)
        if step not in self.done:
            self._run_alone(step)

    def _run_alone(self, step: Step) -> None:
        self.done.add(step)
        self.running.append(step)
        try:
            self._catch_up_pending()
            self._perform(step)
        except Fault as fault:
            if fault.kind is FaultKind.TIME_LIMIT:  # which says nothing about the step, so it may be tried again
                self.done.discard(step)
                self._queues.clear()
                raise
            self._failures[step] = fault
        except (SourceError, Unsupported) as error:
            self._failures[step] = error
        finally:
            self.running.pop()

    def _perform(self, step: Step) -> None:
        if step.value and not step.is_valid:
            raise SourceError(step.unit.errors_in(step.node))
        if data := self._static(step):
            variable = self._definitions.variable(step.variables[0])
            if variable.declared.name != "_":
                self._variables.declare(self.name_of(variable), variable.declared)
                self._variables.open(self.name_of(variable))
                set_static(self._variables, self.name_of(variable), data, self._definitions.byte_order)
        else:
            self._execute(step)

    def _static(self, step: Step) -> Data | None:
        if step.embeds:
            from gotool.compile.embedding import embedded_value

            return embedded_value(step.unit, step.variables[0], step.embeds, self._definitions.byte_order)
        if step not in self._statics:
            self._statics[step] = None
            if step.value and len(step.variables) == 1 and step.is_valid:
                scope, declared = Scope(self._definitions, step.unit, {}), step.variables[0]
                try:
                    with deep_recursion:
                        layout = scope.layout(declared.type)
                        self._statics[step] = static_data(scope, step.value, layout, declared.name, is_variable=True)
                except Unsupported:
                    pass  # compiling it says why
        return self._statics[step]
