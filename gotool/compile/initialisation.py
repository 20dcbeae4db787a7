"""Which steps of a package's initialisation a variable depends on, so that no others need run.

A step is one variable's initialiser, or one `init` function. Checking every function would cost too much, so what a
step can reach is first judged by names alone, which errs towards more. Only a function that names the variable is then
checked, to see whether it changes it.

A step may also keep a pointer to a variable in another, through which a later step changes it:

    func init() { p = &x }
    func init() { *p = 1 }

So all variables that such a step changes are taken to be one.
"""

from __future__ import annotations

import re
from functools import cached_property

from gotool.compile.usage import Usage, can_be_changed_through
from gotool.source import SourceError
from gotool.syntax import nodes
from gotool.syntax.scanner import COMMENT_PATTERN, QUOTED_PATTERN
from gotool.types.objects import Func, Var, is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

    from gotool.compile.sources import Unit
    from gotool.types.objects import Object

_NAME = re.compile(rf"(?:{COMMENT_PATTERN}|{QUOTED_PATTERN}|\d\w*)|(\w+)")


class Code:
    """A function, a method or an initialiser."""

    def __init__(
        self, unit: Unit, node: nodes.Node, variables: Sequence[Var] = (), function: Func | None = None
    ) -> None:
        self.unit = unit
        self.node = node
        self.variables = variables  #: those that an initialiser sets
        self.function = function
        self.value = node if isinstance(node, nodes.Expr) else None
        self.text = unit.text(node)

    @cached_property
    def names(self) -> set[str]:
        return set(_NAME.findall(self.text))

    @cached_property
    def usage(self) -> Usage | None:
        """None if the code has errors, so that what it does is unknown."""
        unit = self.unit
        try:
            if isinstance(self.node, nodes.FuncDecl):
                usage = unit.usage(self.node)
            else:
                assert self.value
                unit.check_value(self.variables[0], self.value)
                usage = Usage(unit.info, lambda type: type)
                usage.visit(self.value)
        except SourceError:
            return None
        return None if unit.errors_in(self.node) else usage

    def changes(self, name: str) -> bool:
        return name in self.names and (not self.usage or any(each.name == name for each in self.usage.changed))

    def leaks(self, name: str) -> bool:
        return name in self.names and (not self.usage or any(each.name == name for each in self.usage.leaked))


Step = Code


class Plan:
    """One package's initialisation. `assembly` has the names that each of its assembly symbols refers to."""

    def __init__(self, unit: Unit, assembly: Mapping[str, Collection[str]], *, runs_init: bool = True) -> None:
        self.unit = unit
        self.steps: list[Step] = []  #: the initialisers in source order, then the `init` functions
        self.initialisers: dict[str, Step] = {}  #: by the name of each variable that has one
        self._assembly = assembly
        self._code: dict[str, list[Code]] = {}  # by the name of the function, the method or the variable
        self._mentions: dict[str, set[str]] = {}  # what a type's name leads to: its methods, and its parts
        self._reach: dict[Step, tuple[set[str], list[Code]]] = {}
        self._needs: dict[Step, list[Step]] = {}
        self._by_position: dict[int, Code] = {}
        for file in unit.declarations.files:
            for decl in file.decls:
                self._add_function(decl) if isinstance(decl, nodes.FuncDecl) else self._add_specs(decl)
        self.steps += self._code.pop("init()", []) if runs_init else []

    def _add_function(self, decl: nodes.FuncDecl) -> None:
        function, name = self.unit.info.defs[decl.name], decl.name.name
        assert isinstance(function, Func)
        code = self._by_position[function.pos] = Code(self.unit, decl, function=function)
        self._code.setdefault("init()" if name == "init" and not decl.recv else name, []).append(code)
        # Another package can call an exported method through an interface, once it has a value of the type.
        for receiver in decl.recv.fields if decl.recv and is_exported(name) else ():
            self._mentions.setdefault(_NAME.findall(self.unit.text(receiver.type))[0], set()).add(name)

    def _add_specs(self, decl: nodes.Decl) -> None:
        for spec in decl.specs if isinstance(decl, nodes.GenDecl) and decl.keyword in ("var", "type") else ():
            if isinstance(spec, nodes.TypeSpec):
                self._mentions.setdefault(spec.name.name, set()).update(_NAME.findall(self.unit.text(spec.type)))
            elif isinstance(spec, nodes.ValueSpec):
                self._add_variables(spec)

    def _add_variables(self, spec: nodes.ValueSpec) -> None:
        variables = [each for each in map(self.unit.info.defs.get, spec.names) if isinstance(each, Var)]
        groups = [variables] if len(spec.values) == 1 else [[each] for each in variables]
        for group, value in zip(filter(None, groups), spec.values, strict=False):
            self.steps.append(step := Code(self.unit, value, group))
            for variable in group:
                self.initialisers[variable.name] = self._by_position[variable.pos] = step
                if "func" in step.text or isinstance(value, nodes.Ident | nodes.Selector | nodes.CompositeLit):
                    self._code.setdefault(variable.name, []).append(step)

    # What a step can do.

    def reach(self, start: Code) -> tuple[set[str], list[Code]]:
        """The names that a step may come to use, and the code that it may run."""
        if start not in self._reach:
            self._reach[start] = self._closure(start.names, [start])
        return self._reach[start]

    def _closure(self, first: Iterable[str], found: list[Code]) -> tuple[set[str], list[Code]]:
        names, pending = set(first), list(first)
        while pending:
            name = pending.pop()
            found += self._code.get(name, ())
            led_to = [each.names for each in self._code.get(name, ())]
            new = set(self._assembly.get(name, ())).union(self._mentions.get(name, ()), *led_to) - names
            names |= new
            pending += new
        return names, found

    def _runs_code(self, step: Step) -> bool:
        """An initialiser without a call may name functions, but runs none."""
        return bool(step.function or ("(" in step.text and (not step.usage or step.node in step.usage.with_calls)))

    def names(self, step: Step, name: str) -> bool:
        """Whether a step may use a variable."""
        if "(" not in step.text:
            return name in step.text and name in step.names
        return name in self.reach(step)[0] and (name in step.names or self._runs_code(step))

    def _run_by(self, step: Step) -> list[Code]:
        return self.reach(step)[1] if self._runs_code(step) else [step]

    def changes(self, step: Step, name: str) -> bool:
        """Whether a step may change a variable, or what it points to. Assembly may change whatever it names."""
        if self.initialisers.get(name) is step:
            return True
        if not self.names(step, name):
            return False
        by_assembly = any(name in self._assembly.get(each, ()) for each in self.reach(step)[0])
        return by_assembly or any(code.changes(name) for code in self._run_by(step))

    def _aliases(self, step: Step, name: str) -> set[str]:
        """The variables through which the named one may be reached after a step, or the other way round."""
        candidates = [
            each for each in self.reach(step)[0] if isinstance(self.unit.package.scope.objects.get(each), Var)
        ]
        candidates += [each.name for each in step.variables if each.name != "_"]
        leaked = {each for each in candidates if any(code.leaks(each) for code in self._run_by(step))}
        scope = self.unit.package.scope
        holders = {each for each in candidates if leaked and can_be_changed_through(scope[each].type)}
        group = leaked | {each for each in holders if self.changes(step, each)}
        return group if name in group else set()

    def writers(self, name: str) -> list[Step]:
        """The steps that decide a variable's value, in their order."""
        names = [name]
        found: dict[Step, None] = {}
        for each in names:
            for step in self.steps:
                if self.changes(step, each):
                    found[step] = None
                    names += self._aliases(step, each).difference(names) if len(self.steps) > 1 else ()
        return self.in_order(found)

    def readers(self, name: str) -> list[Step]:
        """The steps that must have run before anything else changes a variable."""
        return [step for step in self.steps if self.names(step, name)]

    def with_effects(self) -> list[Step]:
        """The steps that a program runs whether or not it needs their variables, in their order."""
        return self.in_order([step for step in self.steps if self._runs_code(step)])

    def changers(self, name: str) -> list[Code]:
        """The functions that may change a variable themselves."""
        return [code for each in self._code.values() for code in each if name in code.text and code.changes(name)]

    def exported_changers(self, name: str) -> set[str]:
        """The exported functions and methods that may change a variable, themselves or through others."""
        changers = set(self.changers(name))
        exported = [each for each in self._code if is_exported(each)] if changers else []
        return {each for each in exported if not changers.isdisjoint(self._closure([each], [])[1])}

    # The order of steps.

    def in_order(self, steps: Collection[Step]) -> list[Step]:
        """The spec: repeatedly take the earliest variable that waits for no other. Then come the `init` functions."""
        initialisers = [step for step in steps if step.value]
        ordered = self._ordered(initialisers) if len(initialisers) > 1 else initialisers
        return [step for step in ordered if step in steps] + [s for s in self.steps if s.function and s in steps]

    def _ordered(self, wanted: list[Step]) -> list[Step]:
        """Steps that none of the wanted ones waits for make no difference to their order, so they are left out."""
        involved = dict.fromkeys(wanted)
        for step in (pending := list(wanted)):
            pending += [each for each in self._waits_for(step) if each not in involved]
            involved.update(dict.fromkeys(self._waits_for(step)))
        waiting = sorted(involved, key=lambda step: step.variables[0].pos)
        done: dict[Step, None] = {}
        while waiting:
            ready = next((step for step in waiting if all(each in done for each in self._waits_for(step))), waiting[0])
            waiting.remove(ready)
            done[ready] = None
        return list(done)

    def _waits_for(self, step: Step) -> list[Step]:
        """The initialisers of the variables that a step refers to, directly or through functions."""
        if step not in self._needs:
            seen, functions = {step: None}, [step]
            for code in functions:
                new = [each for each in self._referenced(code) if each not in seen]
                seen.update(dict.fromkeys(new))
                functions += [each for each in new if each.function]
            self._needs[step] = [each for each in seen if each.value and each is not step]
        return self._needs[step]

    def _referenced(self, code: Code) -> Iterator[Code]:
        objects: Iterable[Object] = code.usage.referenced if code.usage else ()
        own = (each.pos for each in objects if each.package is self.unit.package)
        return (self._by_position[pos] for pos in own if pos in self._by_position)
