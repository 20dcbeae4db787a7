"""Which steps of a package's initialisation a variable depends on, so that no others need run.

A step is one variable's initialiser, or one `init` function. Checking every function would cost too much, so what a
step can reach is first judged by names alone, which errs towards more. Only a function that names the variable is then
checked, to see whether it changes it.

A step may also keep a pointer to a variable in another, through which a later step changes it:

    func init() { p = &x }
    func init() { *p = 1 }

So all variables that such a step changes are taken to be one. A set of steps is an integer here, as `Reach` describes.
"""

from __future__ import annotations

from functools import cached_property

from gotool.checker.components import components
from gotool.compile.steps import NAME, Code, Order, Reach, Step
from gotool.compile.usage import can_be_changed_through
from gotool.syntax import nodes
from gotool.types.objects import Func, Var, is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping

    from gotool.compile.sources import Unit
    from gotool.types.objects import Object

_LONG = 4000  # A step with more characters is mostly a table. Searching it is quicker than splitting it into names.


class Plan:
    """One package's initialisation. `assembly` has the names that each of its assembly symbols refers to."""

    def __init__(self, unit: Unit, assembly: Mapping[str, Collection[str]], *, runs_init: bool = True) -> None:
        self.unit = unit
        self.steps: list[Step] = []  #: the initialisers in source order, then the `init` functions
        self.initialisers: dict[str, Step] = {}  #: by the name of each variable that has one
        self._assembly = assembly
        self._code: dict[str, list[Code]] = {}  # by the name of the function, the method or the variable
        self._mentions: dict[str, set[str]] = {}  # what a type's name leads to: its methods, and its parts
        self._passing: dict[tuple[object, str], int] = {}
        self._known_users: dict[str, list[Code]] = {}
        self._changing: dict[str, list[Step]] = {}
        self._sharing: dict[str, list[str]] = {}
        self._groups: dict[Step, tuple[list[str], list[str]]] = {}
        self._order = Order(self._referenced)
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
            self._mentions.setdefault(NAME.findall(self.unit.text(receiver.type))[0], set()).add(name)

    def _add_specs(self, decl: nodes.Decl) -> None:
        for spec in decl.specs if isinstance(decl, nodes.GenDecl) and decl.keyword in ("var", "type") else ():
            if isinstance(spec, nodes.TypeSpec):
                self._mentions.setdefault(spec.name.name, set()).update(NAME.findall(self.unit.text(spec.type)))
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

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.steps, self._leads_to)

    def _leads_to(self, node: Code | str) -> Iterable[Code | str]:
        """The names in some code, or the code and the other names that a name stands for."""
        if isinstance(node, Code):
            return node.names
        return *self._code.get(node, ()), *self._assembly.get(node, ()), *self._mentions.get(node, ())

    @cached_property
    def _all_code(self) -> list[Code]:
        return list(dict.fromkeys([*self._by_position.values(), *self.steps]))

    def _users(self, name: str) -> list[Code]:
        """The functions and the initialisers that have a name in their text."""
        if name not in self._known_users:
            self._known_users[name] = [code for code in self._all_code if name in code.text and name in code.names]
        return self._known_users[name]

    def names(self, step: Step, name: str) -> bool:
        """Whether a step may use a variable."""
        if name in step.text and name in step.names:
            return True
        return step.may_call and self._reach.has(step, name) and step.runs_code

    def _callers(self, name: str) -> int:
        """The steps that run code and may use a name."""
        reach = self._reach
        return reach.set_of(step for step in reach.members(reach.sets.get(name, 0)) if step.runs_code)

    def _running(self, test: Callable[[Code, str], bool], name: str) -> int:
        """The steps that run some code which passes a test for a name. Code is checked only if that could add one."""
        if (test, name) not in self._passing:
            reach, candidates, found = self._reach, self._callers(name), 0
            for code in reach.users.get(name, ()):
                if (new := reach.sets[code] & candidates & ~found) and test(code, name):
                    found |= new
            self._passing[test, name] = found
        return self._passing[test, name]

    def _changing_steps(self, name: str) -> int:
        """The steps whose code may change a variable, or what it points to. Assembly may change whatever it names."""
        found = self._running(Code.changes, name)
        for function in self._assembly_users.get(name, ()):
            found |= self._callers(function)
        return found

    @cached_property
    def _assembly_users(self) -> dict[str, list[str]]:
        users: dict[str, list[str]] = {}
        for function, named in self._assembly.items():
            for name in named:
                users.setdefault(name, []).append(function)
        return users

    def changes(self, step: Step, name: str) -> bool:
        """Whether a step may change a variable, or what it points to."""
        if self.initialisers.get(name) is step:
            return True
        return step.may_call and self.names(step, name) and bool(self._changing_steps(name) & self._reach.bits[step])

    def _leaks(self, step: Step, name: str) -> bool:
        return bool(self._running(Code.leaks, name) & self._reach.bits[step]) if step.runs_code else step.leaks(name)

    def _aliases(self, step: Step, name: str) -> set[str]:
        """The variables through which the named one may be reached after a step, or the other way round."""
        if len(self.steps) == 1 or name not in self.unit.package.scope.objects:
            return set()
        leaked, holders = self._pointers(step) if self._leaks(step, name) or self._may_hold(step, name) else ((), ())
        return {*leaked, *holders} if leaked else set()

    def _may_hold(self, step: Step, name: str) -> bool:
        return can_be_changed_through(self.unit.package.scope.objects[name].type) and self.changes(step, name)

    def _pointers(self, step: Step) -> tuple[list[str], list[str]]:
        """The variables to which a step may keep a pointer, and those in which it may keep one."""
        if step not in self._groups:
            scope = self.unit.package.scope.objects
            names = self._variables_reached.get(step, ()) if step.runs_code else step.names
            own = (each.name for each in step.variables)
            variables = sorted({each for each in (*names, *own) if isinstance(scope.get(each), Var)})
            leaked = [each for each in variables if self._leaks(step, each)]
            self._groups[step] = leaked, [each for each in variables if self._may_hold(step, each)]
        return self._groups[step]

    def sharing_with(self, variables: Iterable[str], functions: Iterable[str]) -> list[str]:
        """The variables that may share memory with some of another package, or with what its functions use."""
        steps = [step for name in variables for step in self.readers(name) if self._leaks(step, name)]
        steps += [step for name in functions for step in self.readers(name)]
        return [name for step in dict.fromkeys(steps) for names in self._pointers(step) for name in names]

    @cached_property
    def _variables_reached(self) -> dict[Step, list[str]]:
        found: dict[Step, list[str]] = {}
        for name, declared in self.unit.package.scope.objects.items():
            for step in self._reach.members(self._reach.sets.get(name, 0)) if isinstance(declared, Var) else ():
                found.setdefault(step, []).append(name)
        return found

    def with_aliases(self, name: str) -> list[str]:
        """A variable, and those that may share memory with it."""
        if name not in self._sharing:
            names = [name]
            for each in names:
                for step in self.readers(each):
                    names += self._aliases(step, each).difference(names)
            self._sharing.update(dict.fromkeys(names, names))
        return self._sharing[name]

    def writers(self, name: str) -> list[Step]:
        """The steps that decide a variable's value, in their order."""
        if name not in self._changing:
            names, found = self.with_aliases(name) if self._reach.bits else [name], 0
            for each in names:
                found |= self._changing_steps(each)
            own = (self.initialisers[each] for each in names if each in self.initialisers)
            steps = [*self._reach.members(found), *(step for step in own if step.may_call)]
            self._changing.update(dict.fromkeys(names, steps))
        return self.in_order([*filter(None, [self.initialisers.get(name)]), *self._changing[name]])

    def readers(self, name: str) -> list[Step]:
        """The steps that must have run before anything else changes a variable."""
        long = (step for step in self._long_steps if name in step.text and name in step.names)
        return list(dict.fromkeys([*self._naming.get(name, ()), *long, *self._reach.members(self._callers(name))]))

    @cached_property
    def _long_steps(self) -> list[Step]:
        return [step for step in self.steps if len(step.text) > _LONG]

    @cached_property
    def _naming(self) -> dict[str, list[Step]]:
        """The steps that set each variable, and the short ones that have it in their own text."""
        found = {name: [step] for name, step in self.initialisers.items()}
        for step in self.steps:
            for name in step.names if len(step.text) <= _LONG else ():
                found.setdefault(name, []).append(step)
        return found

    def with_effects(self) -> list[Step]:
        """The steps that a program runs whether or not it needs their variables, in their order."""
        return self.in_order([step for step in self.steps if step.runs_code])

    def changers(self, name: str) -> list[Code]:
        """The functions that may change a variable themselves."""
        return [code for code in self._users(name) if code.changes(name)]

    def exported_users(self, name: str, *, changing: bool) -> set[str]:
        """The exported functions and methods that may use a variable, or change it, themselves or through others."""
        found = dict.fromkeys(self.changers(name) if changing else self._users(name))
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
        if len(initialisers) > 1:
            self._order.sort(initialisers)
        return initialisers + sorted((step for step in wanted if step.function), key=lambda step: step.node.pos)

    def prerequisites(self, step: Step, done: Container[Step]) -> list[Step]:
        """The initialisers that an initialiser still waits for, directly or through others, in their order."""
        reached = components([step], lambda code: (each for each in self._referenced(code) if each not in done))
        return self.in_order(code for code in reached if code.value and code is not step)

    def _referenced(self, code: Code) -> Iterator[Code]:
        objects: Iterable[Object] = code.usage.referenced if code.usage else ()
        own = (each.pos for each in objects if each.package is self.unit.package)
        return (self._by_position[pos] for pos in own if pos in self._by_position)
