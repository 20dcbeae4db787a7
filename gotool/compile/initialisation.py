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
from heapq import heappop, heappush

from gotool.compile.usage import Usage, can_be_changed_through
from gotool.source import SourceError
from gotool.syntax import nodes
from gotool.syntax.scanner import COMMENT_PATTERN, QUOTED_PATTERN
from gotool.types.objects import Func, Var, is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

    from gotool.compile.sources import Unit
    from gotool.packages.buildable.directives import Directive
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
        self.embeds: list[Directive] = []  #: the `//go:embed` lines that take the place of an initialiser

    @cached_property
    def names(self) -> set[str]:
        return set(_NAME.findall(self.text))

    @cached_property
    def is_valid(self) -> bool:
        """Whether the code has no errors. It is type-checked when this is first asked."""
        try:
            if isinstance(self.node, nodes.FuncDecl):
                self.unit.body(self.node)
            elif self.value:
                self.unit.check_value(self.variables[0], self.value)
        except SourceError:
            return False
        return not self.unit.errors_in(self.node)

    @cached_property
    def usage(self) -> Usage | None:
        """How the code uses variables. None if it has errors, so that what it does is unknown."""
        if not self.is_valid:
            return None
        usage = Usage(self.unit.info, lambda type: type)
        if self.function and isinstance(self.node, nodes.FuncDecl):
            if body := self.unit.body(self.node):
                usage.walk_function(self.node, self.function.type, body)
        else:
            usage.visit(self.node)
        return usage

    def changes(self, name: str) -> bool:
        return name in self.names and (not self.usage or any(each.name == name for each in self.usage.changed))

    def leaks(self, name: str) -> bool:
        return name in self.names and (not self.usage or any(each.name == name for each in self.usage.leaked))


Step = Code  #: an initialiser or an `init` function, as one step of a `Plan`


class Plan:
    """One package's initialisation. `assembly` has the names that each of its assembly symbols refers to."""

    def __init__(self, unit: Unit, assembly: Mapping[str, Collection[str]], *, runs_init: bool = True) -> None:
        self.unit = unit
        self.steps: list[Step] = []  #: the initialisers in source order, then the `init` functions
        self.initialisers: dict[str, Step] = {}  #: by the name of each variable that has one
        self._assembly = assembly
        self._code: dict[str, list[Code]] = {}  # by the name of the function, the method or the variable
        self._mentions: dict[str, set[str]] = {}  # what a type's name leads to: its methods, and its parts
        self._reached: dict[Step, tuple[set[str], set[Code]]] = {}
        self._known_users: dict[str, list[Code]] = {}
        self._changing: dict[str, list[Step]] = {}
        self._groups: dict[Step, set[str]] = {}
        self._needs: dict[Step, list[Step]] = {}
        self._by_position: dict[int, Code] = {}
        for file in unit.declarations.files:
            for decl in file.decls:
                if isinstance(decl, nodes.FuncDecl):
                    self._add_function(decl)
                else:
                    self._add_specs(decl)
            if "//go:embed" in file.source.text:
                self._add_embedded(file)
        if runs_init:
            self.steps += self._code.pop("init()", [])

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
        if not spec.values:  # it still has its turn, which those that refer to it wait for
            self._by_position.update((each.pos, Code(self.unit, spec.names[0], [each])) for each in variables)
        groups = [variables] if len(spec.values) == 1 else [[each] for each in variables]
        for group, value in zip(filter(None, groups), spec.values, strict=False):
            self.steps.append(step := Code(self.unit, value, group))
            for variable in group:
                self.initialisers[variable.name] = self._by_position[variable.pos] = step
                if "func" in step.text or isinstance(value, nodes.Ident | nodes.Selector | nodes.CompositeLit):
                    self._code.setdefault(variable.name, []).append(step)

    def _add_embedded(self, file: nodes.File) -> None:
        from gotool.compile.embedding import embed_directives

        for spec, directives in embed_directives(file).items():
            name = spec.names[0] if isinstance(spec, nodes.ValueSpec) and not spec.values else None
            if name and (step := self._by_position.get(name.pos)):
                step.embeds, self.initialisers[name.name] = directives, step
                self.steps.append(step)

    # What a step can do.

    def _reach(self, step: Step) -> tuple[set[str], set[Code]]:
        """The names that a step may come to use, and the code that it may run."""
        if step not in self._reached:
            names, found, pending = set(step.names), {step}, list(step.names)
            while pending:
                name = pending.pop()
                found.update(code := self._code.get(name, ()))
                new = set(self._assembly.get(name, ())).union(self._mentions.get(name, ()), *(c.names for c in code))
                pending += new - names
                names |= new
            self._reached[step] = names, found
        return self._reached[step]

    def _users(self, name: str) -> list[Code]:
        """The functions and the initialisers that have a name in their text."""
        if name not in self._known_users:
            everything = dict.fromkeys(self._by_position.values()) | dict.fromkeys(self.steps)
            self._known_users[name] = [code for code in everything if name in code.text and name in code.names]
        return self._known_users[name]

    def _runs_code(self, step: Step) -> bool:
        """Whether a step calls anything. An initialiser without a call may name functions, but runs none."""
        return bool(step.function or ("(" in step.text and (not step.usage or step.node in step.usage.with_calls)))

    def names(self, step: Step, name: str) -> bool:
        """Whether a step may use a variable."""
        if name in step.text and name in step.names:
            return True
        return "(" in step.text and name in self._reach(step)[0] and self._runs_code(step)

    def _users_in(self, step: Step, name: str) -> list[Code]:
        run = self._reach(step)[1] if self._runs_code(step) else (step,)
        return [code for code in self._users(name) if code in run]

    def changes(self, step: Step, name: str) -> bool:
        """Whether a step may change a variable, or what it points to. Assembly may change whatever it names."""
        if self.initialisers.get(name) is step:
            return True
        if not self.names(step, name) or not self._runs_code(step):
            return False
        callers = (function for function, named in self._assembly.items() if name in named)
        return any(self.names(step, each) for each in callers) or any(
            code.changes(name) for code in self._users_in(step, name)
        )

    def _aliases(self, step: Step, name: str) -> set[str]:
        """The variables through which the named one may be reached after a step, or the other way round."""
        scope = self.unit.package.scope.objects

        def is_leaked(each: str) -> bool:
            return any(code.leaks(each) for code in self._users_in(step, each))

        def may_hold(each: str) -> bool:
            return can_be_changed_through(scope[each].type) and self.changes(step, each)

        if len(self.steps) == 1 or name not in scope or not (is_leaked(name) or may_hold(name)):
            return set()
        if step not in self._groups:
            names = self._reach(step)[0] if self._runs_code(step) else step.names
            own = (each.name for each in step.variables)
            variables = {each for each in (*names, *own) if isinstance(scope.get(each), Var)}
            leaked = set(filter(is_leaked, variables))
            self._groups[step] = leaked and leaked | set(filter(may_hold, variables))
        return self._groups[step]

    def writers(self, name: str) -> list[Step]:
        """The steps that decide a variable's value, in their order."""
        if name not in self._changing:
            names = [name]
            for each in names if self._calling else ():
                for step in self.readers(each):
                    names += self._aliases(step, each).difference(names)
            found = [step for step in self._calling if any(self.changes(step, each) for each in names)]
            self._changing.update(dict.fromkeys(names, found))
        own = [self.initialisers[name]] if name in self.initialisers else []
        return self.in_order([*own, *self._changing[name]])

    @cached_property
    def _calling(self) -> list[Step]:
        """The steps that may have a call. Any other sets only its own variables."""
        return [step for step in self.steps if "(" in step.text]

    def readers(self, name: str) -> list[Step]:
        """The steps that must have run before anything else changes a variable."""
        return [step for step in self.steps if self.names(step, name) or self.initialisers.get(name) is step]

    def with_effects(self) -> list[Step]:
        """The steps that a program runs whether or not it needs their variables, in their order."""
        return self.in_order([step for step in self.steps if self._runs_code(step)])

    def changers(self, name: str) -> list[Code]:
        """The functions that may change a variable themselves."""
        return [code for code in self._users(name) if code.changes(name)]

    def exported_changers(self, name: str) -> set[str]:
        """The exported functions and methods that may change a variable, themselves or through others."""
        found = dict.fromkeys(self.changers(name))
        names: set[str] = set()
        for code in (pending := list(found)):
            for own in {each.name for each in (code.function, *code.variables) if each} - names:
                names.add(own)
                pending += [each for each in self._users(own) if each not in found]
                found.update(dict.fromkeys(self._users(own)))
        return set(filter(is_exported, names))

    # The order of steps.

    def in_order(self, steps: Iterable[Step]) -> list[Step]:
        """The variables' initialisers in the spec's order, and then the `init` functions."""
        wanted = dict.fromkeys(steps)
        initialisers = [step for step in wanted if step.value]
        ordered = self._ordered(initialisers) if len(initialisers) > 1 else initialisers
        functions = sorted((step for step in wanted if step.function), key=lambda step: step.node.pos)
        return [step for step in ordered if step in wanted] + functions

    def prerequisites(self, step: Step) -> list[Step]:
        """The initialisers that an initialiser waits for, directly or through others, in their order."""
        return [each for each in self._ordered([step]) if each is not step]

    def _ordered(self, wanted: list[Step]) -> list[Step]:
        """Sort initialisers by the spec's rule: repeatedly take the earliest variable that waits for no other.

        Those that none of the wanted ones waits for make no difference to their order, so they are left out.
        """
        dependents: dict[Step, list[Step]] = {step: [] for step in wanted}
        for step in (involved := list(wanted)):
            for needed in self._waits_for(step):
                if needed not in dependents:
                    involved.append(needed)
                dependents.setdefault(needed, []).append(step)
        waiting = {step: len(self._waits_for(step)) for step in involved}
        ready = sorted((step.variables[0].pos, step) for step in involved if not waiting[step])
        done: dict[Step, None] = {}
        while ready:
            done[step := heappop(ready)[1]] = None
            for dependent in dependents[step]:
                waiting[dependent] -= 1
                if not waiting[dependent]:
                    heappush(ready, (dependent.variables[0].pos, dependent))
        return list(done | dict.fromkeys(involved))  # the rest are in a cycle, which Go refuses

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
