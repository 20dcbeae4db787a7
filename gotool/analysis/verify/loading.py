"""One build of a package, loaded: its harnesses on each CPU, its Go code, and the build that has its twins."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cached_property, partial
from itertools import tee

from gotool.analysis.codes import dynamic
from gotool.analysis.findings import finding_at
from gotool.analysis.verify.answers import Answers
from gotool.analysis.verify.callers.driver_file import DriverFile
from gotool.analysis.verify.callers.drivers import Drivers
from gotool.analysis.verify.callers.entries import Entries
from gotool.analysis.verify.callers.graph import CallGraph
from gotool.analysis.verify.callers.recipes import Recipes
from gotool.analysis.verify.callers.selections import Selections
from gotool.analysis.verify.callers.test_files import needed_tests
from gotool.analysis.verify.callers.twins import other_builds, siblings, with_go_files
from gotool.analysis.verify.harness import Harness, Loaded
from gotool.analysis.verify.inputs.cpus import Cpus
from gotool.analysis.verify.inputs.hints import Hint, Hints
from gotool.analysis.verify.inputs.parameters import Parameters
from gotool.analysis.verify.inputs.refusals import HintError, NotRun
from gotool.analysis.verify.inputs.shapes import Memory
from gotool.errors import UsageError
from gotool.obj.symbol import NEEDCTXT
from gotool.runner.faults import ArgumentError, unqualified
from gotool.runner.package import Package
from gotool.source import SourceError
from gotool.syntax import header

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterator, Sequence

    from gotool.analysis.builds import PackageBuild
    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.callers.entries import Entry
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.callers.twins import OtherBuild
    from gotool.analysis.verify.flags import Flags
    from gotool.analysis.verify.inputs.compiled import Loader
    from gotool.analysis.verify.settings import Settings
    from gotool.runner.package import Function
    from gotool.source import SourceFile

_TWIN_HINT = re.compile(r"//\s*gotool:\s*twin\s+(\w+)")
_OUTPUTS, _INPUTS = ("dst", "out", "output", "res"), re.compile(r"(src|in|inp|input)\d?")


class Skipped(NotRun):
    """A `skip` hint keeps a function from being called."""


class BadHints(NotRun):
    def __init__(self, mistakes: Sequence[tuple[Hint, str]]) -> None:
        """Raises `UsageError` for a mistake in a flag."""
        super().__init__("a hint has a mistake")
        self.findings: list[Finding] = []
        for hint, message in mistakes:
            if not hint.position:
                raise UsageError(f"{hint}: {message}")
            self.findings.append(finding_at(hint.position, dynamic.BAD_HINT, f"//gotool:{hint.kind}: {message}"))


class SharedByBuilds:
    """What the builds of one package have in common."""

    def __init__(self) -> None:
        self.drivers = DriverFile()
        self.twins: dict[Hashable, Loaded] = {}  #: The builds without assembly.


class LoadedBuild:
    """One build of a package, ready to be called. Making it raises `SourceError`."""

    def __init__(
        self, build: PackageBuild, cpu: str | None, settings: Settings, flags: Flags, shared: SharedByBuilds
    ) -> None:
        self.settings = settings
        self._flags = flags
        self._shared = shared
        self._options: dict[Package, list[str]] = {}
        self._loaded: dict[str, Loaded] = {}
        #: By a function's name, why a twin that was found for it does not compile.
        self.broken_twins: dict[str, str] = {}
        self._in_assembly = {unqualified(symbol.name) for made in build.objects for symbol in made.functions}
        self.graph = CallGraph(
            build.declarations.files, Selections(build.declarations).may_select, build.source.link_names
        )
        drivers = Drivers(shared.drivers, Recipes(build.declarations, self.graph), self.graph)
        self.entries = Entries(self.graph, drivers)
        for function in self._declared():
            self.entries.prepare(function)
        self._tests = [each for each in build.source.test_files if header.package_name(each.text) == build.source.name]
        self._needed_tests = needed_tests(self._tests, self._named_twins(build))
        extra_files = [*self._needed_tests, *drivers.made.source()]
        self.build = with_go_files(build, extra_files) if extra_files else build
        self._builds_found = other_builds(build.source, build.backend.byte_order, build.tags, self._in_assembly)
        self.cpus = Cpus(self.build, cpu, self._set_up)
        self.comments = self.cpus.comments
        self._graph_with_extra = CallGraph(self.build.declarations.files) if extra_files else self.graph
        marked = self.comments.drivers()
        self.entries.add_written(
            [each for each in self._graph_with_extra.declarations.values() if each.function in marked]
        )

    @cached_property
    def names(self) -> list[str]:
        """The assembly functions to check. One that only other assembly calls is run as a part of that."""
        package = self.cpus.usual
        names = (name for name in package if name in self.graph.declarations or name not in self.called_by_assembly)
        return [name for name in names if not self.build.repeats(name)]

    @cached_property
    def called_by_assembly(self) -> set[str]:
        symbols = (symbol for made in self.build.objects for symbol in made.functions)
        references = ((symbol, each.symbol) for symbol in symbols for each in symbol.relocations if each.symbol)
        return {unqualified(target.name) for symbol, target in references if target.name != symbol.name}

    @property
    def is_internal(self) -> bool:
        """Whether only some other packages can import this one, and so may be known to keep to its preconditions."""
        return "internal" in self.build.source.import_path.split("/")

    @property
    def has_own_test_code(self) -> bool:
        """Whether the user has written a driver, or a twin in a test file."""
        return bool(self.entries.written or self._needed_tests)

    def is_used_elsewhere(self, name: str) -> bool:
        """Whether code that the graph does not show may call a function: assembly, a test, or another package."""
        tested = re.compile(rf"\b{re.escape(name)}\b")
        return (
            name in self.called_by_assembly
            or name in self.build.source.link_names
            or any(name in file.text and tested.search(file.text) for file in self._tests)
        )

    def may_reach(self, entry: Entry, name: str) -> bool:
        """Whether the names in a written driver, and in what it calls, lead to a function."""
        return any(each.name == name for start in entry.calls for each in self._graph_with_extra.below(start))

    def misplaced_hints(self) -> list[Finding]:
        """Findings for the comments that are for no function which can be called."""
        for function in self._declared():
            for caller in self.graph.above(function, stops_at=lambda each: False):
                self._written_hints(caller.name)
        for entry in self.entries.written:
            self._written_hints(entry.name)
        return [*self.comments.stray, *self.comments.unapplied()]

    def on(self, cpu: str) -> Loaded:
        """The package on a CPU. "" is the usual one."""
        if cpu not in self._loaded:
            build, package = self.build, self.cpus.load(cpu) if cpu else self.cpus.usual
            options = _options(cpu=cpu or self.cpus.chosen, tags=",".join(build.tags))
            name = "/".join(filter(None, (package.arch, build.variant, cpu)))
            self._loaded[cpu] = Loaded(package, name, [*options, *self._options[package]], build.environment)
        return self._loaded[cpu]

    def harness(self, name: str, cpu: str, further: Sequence[Hint] = ()) -> Harness:
        """A function with its hints, and with any that verify has found out. Raises `NotRun`."""
        loaded, declaration = self.on(cpu), self._graph_with_extra.declarations.get(name)
        function = _function(loaded.package, name)
        hints, mistakes = _no_hints(loaded.package, function, declaration, partial(self._load_with, cpu)), []
        hinted = self.entries.hinted_as(name)
        for hint in [*self._written_hints(hinted), *further]:
            try:
                hints.add(hint)
            except HintError as error:
                mistakes += [(hint, str(error))] if hint.position else []
        self._flags.add_hints(hinted, hints, only_named=name not in self._in_assembly)
        if hints.skip:
            raise Skipped(hints.skip)
        if function.symbol.flags & NEEDCTXT:
            raise NotRun("it takes a closure's context")
        parameters = _parameters(function, hints)
        if mistakes := mistakes + parameters.unusable_hints():
            raise BadHints(mistakes)
        if name in self._in_assembly:
            hints.read_only |= _named_as_inputs(parameters)
        harness = Harness(loaded, function, parameters, hints)
        harness.is_in_test = bool(declaration and declaration.file.source in self._tests)
        return harness

    def twins_of(self, harness: Harness) -> Iterator[Harness]:
        """The functions that may be the twin of one, the likeliest first. Raises `BadHints`."""
        name, declaration = harness.function.name, self._graph_with_extra.declarations.get(harness.function.name)
        if harness.hints.twin:
            yield self._named_twin(harness)
            return
        for other in self._other_builds() if declaration else ():
            if declaration and (name not in self.graph.declarations or other.twin_of(declaration)):
                with suppress(UsageError, SourceError):
                    title = f"{harness.title} ({other.label(declaration)})"
                    # Shared code does not compile there if the package has no fallback, and that is no slip.
                    theirs = other.twin_of(declaration) or declaration
                    is_shared = theirs.file.source.name == declaration.file.source.name
                    candidates = _alike if is_shared else self._compiled_twin
                    yield from candidates(harness, self._twin_package(other), name, title)
        for sibling in siblings(self.graph, declaration) if declaration else ():
            yield from self._compiled_twin(harness, self.on(""), sibling.name, sibling.name)

    def callers_with_fallback(self, function: Declaration) -> Iterator[Declaration]:
        """The Go functions that can hand their arguments on to one, and do without it in another build."""
        above = self.graph.above(function, stops_at=lambda each: each.function and not each.parameters)
        callers = [each for each in above if each.parameters]
        other = next(self._other_builds(), None) if callers else None
        if other and not other.lacks_any([function, *above]):
            yield from filter(other.twin_of, callers)

    def _compiled_twin(self, harness: Harness, loaded: Loaded, name: str, title: str) -> Iterator[Harness]:
        """A candidate as a twin. One with an error is noted, so that a slip in it does not turn the comparison off."""
        try:
            with suppress(UsageError):
                loaded.package.function(name)
        except SourceError as error:
            first = error.diagnostics[0]
            reason = f"its twin {title} does not compile: {first.file}:{first.line}: {first.message}"
            self.broken_twins.setdefault(harness.function.name, reason)
        else:
            yield from _alike(harness, loaded, name, title)

    def _named_twin(self, harness: Harness) -> Harness:
        name, other = harness.hints.twin, next(self._other_builds(), None)
        is_here = name != harness.function.name and (
            name in self._graph_with_extra.declarations or name in self._in_assembly
        )
        if is_here or (other and name in other.graph.declarations):
            loaded = harness.loaded if is_here or not other else self._twin_package(other)
            if twin := next(self._compiled_twin(harness, loaded, name, name), None):
                twin.is_in_test = name not in self.graph.declarations and name in self._graph_with_extra.declarations
                return twin
            unlike = f"{name} cannot be called with the parameters and results of {harness.function.name}"
            problem = self.broken_twins.get(harness.function.name, unlike)
        else:
            problem = f"there is no other function {name}"
        raise BadHints([(hint, problem) for hint in harness.hints.given if hint.kind == "twin"])

    def _other_builds(self) -> Iterator[OtherBuild]:
        """The builds that have no assembly. Each is looked for when it is first asked for."""
        self._builds_found, found = tee(self._builds_found)
        return found

    def _twin_package(self, other: OtherBuild) -> Loaded:
        tags, twins = [*self.build.tags, *other.tags], self._shared.twins
        if (key := (other.host, other.files_of, *tags)) not in twins:
            drivers = self._shared.drivers
            extra_files = [*self._needed_tests, *drivers.source(self.build.source.name, drivers.texts)]
            package = Package(with_go_files(other.package(tags), extra_files))
            package.time_limit = self.settings.time_limit
            files_of = "" if other.files_of == other.host else other.files_of
            twins[key] = Loaded(package, str(other), _options(tags=",".join(tags), files_of=files_of), {})
            twins[key].answers = Answers()
        return twins[key]

    def _named_twins(self, build: PackageBuild) -> set[str]:
        sources = (
            each.text for each in (*build.source.go_files, *build.source.assembly_files) if "gotool:" in each.text
        )
        written = {name for text in sources for name in _TWIN_HINT.findall(text)}
        return written | {hint.text for hint in self.settings.hints if hint.kind == "twin"}

    def _declared(self) -> list[Declaration]:
        return [each for each in self.graph.declarations.values() if each.name in self._in_assembly]

    def _written_hints(self, name: str) -> list[Hint]:
        declaration = self._graph_with_extra.declarations.get(name)
        return self.comments.of(declaration.function) if declaration and declaration.function else []

    def _load_with(self, cpu: str, file: SourceFile) -> Package:
        """The package once more, with a further Go file."""
        package = Package(with_go_files(self.build, [file]), cpu or self.cpus.chosen)
        self._set_up(package)
        return package

    def _set_up(self, package: Package) -> None:
        package.time_limit = self.settings.time_limit
        self._options[package] = self._flags.assign(package)
        if self.settings.setup:
            self.settings.setup(package)


def _options(**values: str | None) -> list[str]:
    return [word for name, value in values.items() if value for word in (f"--{name.replace('_', '-')}", value)]


def _function(package: Package, name: str) -> Function:
    try:
        return package.function(name)
    except (SourceError, ArgumentError) as error:
        cause = error.diagnostics[0].message if isinstance(error, SourceError) else str(error)
        raise NotRun(f"its Go declaration cannot be used: {cause}") from None
    except UsageError:
        raise NotRun("it has no Go declaration") from None


def _no_hints(
    package: Package, function: Function, declaration: Declaration | None, load: Loader | None = None
) -> Hints:
    arguments = function.convention.arguments
    types = [codec.type for codec in arguments.codecs]
    return Hints(package.go.declarations, declaration.file if declaration else None, arguments.names, types, load)


def _parameters(function: Function, hints: Hints) -> Parameters:
    arguments = function.convention.arguments
    return Parameters(arguments.names, [codec.type for codec in arguments.codecs], hints)


def _alike(harness: Harness, loaded: Loaded, name: str, title: str) -> Iterator[Harness]:
    """A harness for a function, if there is one of that name and it takes and gives the same as another."""
    try:
        function = _function(loaded.package, name)
        hints = _no_hints(loaded.package, function, None)
        twin = Harness(loaded, function, _parameters(function, hints), hints)
    except NotRun:
        return
    twin.title, twin.statements, twin.is_in_test = title, harness.statements, harness.is_in_test
    twin.is_trusted = function.routine.is_compiled and not (twin.parameters.unsized or twin.parameters.addresses)
    if twin.outline == harness.outline:
        yield twin


def _named_as_inputs(parameters: Parameters) -> set[str]:
    """By Go's custom, a `src` beside a `dst` is only there to be read."""
    shapes = zip(parameters.names, parameters.shapes, strict=True)
    buffers = [name for name, shape in shapes if isinstance(shape, Memory) and shape.is_buffer]
    return {name for name in buffers if _INPUTS.fullmatch(name)} if {*buffers} & {*_OUTPUTS} else set()
