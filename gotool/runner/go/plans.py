"""Which steps of initialisation may read or change a variable, in all the packages of a program."""

from __future__ import annotations

from gotool.compile.initialisation import Plan
from gotool.compile.sources import RUNTIME
from gotool.runner.models import FLAG_PACKAGES
from gotool.types.objects import is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

    from gotool.compile.definitions import Variable
    from gotool.compile.sources import Sources, Unit
    from gotool.compile.steps import Step


class Plans:
    def __init__(self, sources: Sources, assembly_of: Callable[[Unit], Mapping[str, Collection[str]]]) -> None:
        """`assembly_of` gives the names that each assembly symbol refers to."""
        self._sources = sources
        self._assembly_of = assembly_of
        self._plans: dict[Unit, Plan] = {}
        self._writers: dict[Variable, list[Step]] = {}
        self._sharing: dict[tuple[Unit, str], list[tuple[Plan, str]]] = {}

    def of(self, unit: Unit) -> Plan:
        if unit not in self._plans:
            self._plans[unit] = Plan(unit, self._assembly_of(unit), runs_init=unit.path not in FLAG_PACKAGES)
        return self._plans[unit]

    def may_use(self, step: Step, variable: Variable) -> bool:
        """A step may reach an imported variable without its name, through a function or a pointer."""
        if variable.path != step.unit.path:
            own = list(self._sources.dependencies(standard=False))
            theirs, ours = (own.index(path) if path in own else -1 for path in (variable.path, step.unit.path))
            if theirs != ours:
                return theirs < ours
        return self.of(step.unit).names(step, variable.declared.name)

    def writers(self, variable: Variable) -> list[Step]:
        """The steps that decide a variable's value, in their order."""
        if variable not in self._writers:
            unit, name = self._sources.unit(variable.path), variable.declared.name
            assert unit
            steps = self.of(unit).writers(name)
            for plan, each in self._shared_with(unit, name) if self._importers(unit) else [(self.of(unit), name)]:
                steps += [*(plan.writers(each) if plan.unit is not unit else ()), *self._steps_outside(plan.unit, each)]
            self._writers[variable] = self._in_order(unit, steps)
        return self._writers[variable]

    def _steps_outside(self, home: Unit, name: str) -> Iterator[Step]:
        """The steps of importing packages that may change a variable, as one that registers something does."""
        if home is self._sources.root or home.path == RUNTIME:
            return
        functions = self.of(home).exported_users(name, changing=True)
        if not functions and not is_exported(name):
            return
        # Among Go's own packages, only the hashes register themselves with another package.
        for plan in map(self.of, self.units(standard=home.path == "crypto", importing=home.imported_as)):
            yield from (s for s in plan.steps if plan.changes(s, name) or any(plan.names(s, f) for f in functions))

    def readers(self, home: Unit, variable: str) -> list[Step]:
        """The steps that may read a variable, in their order."""
        steps: list[Step] = []
        for plan, name in self._shared_with(home, variable):
            steps += plan.readers(name)
            for importer in self._importers(plan.unit):
                names = plan.exported_users(name, changing=False) | set(filter(is_exported, [name]))
                steps += (step for each in sorted(names) for step in importer.readers(each))
        return self._in_order(home, steps)

    def _shared_with(self, home: Unit, variable: str) -> list[tuple[Plan, str]]:
        """A variable, and those that may share memory with it, in its package and in those that import it.

        The functions of Go's own packages are taken not to give out pointers to their variables for others to change.
        """
        if (home, variable) not in self._sharing:
            found = dict.fromkeys((self.of(home), each) for each in self.of(home).with_aliases(variable))
            for plan, name in (pending := list(found)):
                for importer in self._importers(plan.unit):
                    is_standard = plan.unit.path not in self._sources.dependencies(standard=False)
                    functions = () if is_standard else sorted(plan.exported_users(name, changing=True))
                    holders = importer.sharing_with(filter(is_exported, [name]), functions)
                    new = dict.fromkeys(
                        (importer, each) for holder in holders for each in importer.with_aliases(holder)
                    )
                    pending += [each for each in new if each not in found]
                    found |= new
            self._sharing[home, variable] = pending
        return self._sharing[home, variable]

    def _importers(self, unit: Unit) -> list[Plan]:
        """Those of the packages that import one, apart from Go's own."""
        if unit is self._sources.root or unit.path == RUNTIME:
            return []
        return list(map(self.of, self.units(standard=False, importing=unit.imported_as)))

    def _in_order(self, home: Unit, steps: Iterable[Step]) -> list[Step]:
        """Some steps of a package, and then those of its importers."""
        by_unit: dict[Unit, list[Step]] = {home: []}
        for step in steps:
            by_unit.setdefault(step.unit, []).append(step)
        first, *others = by_unit
        if len(others) > 1:
            order = list(self._sources.dependencies(standard=home.path == "crypto"))
            others.sort(key=lambda unit: order.index(unit.path))
        return [step for unit in (first, *others) for step in self.of(unit).in_order(by_unit[unit])]

    def units(self, *, standard: bool, importing: str = "") -> Iterator[Unit]:
        """The packages of the program, each after those that it imports."""
        for path, imports in self._sources.dependencies(standard=standard).items():
            if (not importing or importing in imports) and (unit := self._sources.unit(path)):
                yield unit
