"""One build of a package, loaded: its harnesses on each CPU, and its Go code."""

from __future__ import annotations

import re
from functools import cached_property, partial

from gotool.analysis.verify.callers.drivers import Drivers
from gotool.analysis.verify.callers.entries import Entries
from gotool.analysis.verify.callers.graph import CallGraph
from gotool.analysis.verify.callers.recipes import Recipes
from gotool.analysis.verify.callers.selections import Selections
from gotool.analysis.verify.callers.test_files import needed_tests
from gotool.analysis.verify.callers.twins import with_go_files
from gotool.analysis.verify.harness import Harness, Loaded, as_options
from gotool.analysis.verify.inputs.cpus import Cpus
from gotool.analysis.verify.inputs.hints import BadHints, Hint
from gotool.analysis.verify.inputs.parameters import Parameters
from gotool.analysis.verify.inputs.refusals import HintError, NotRun, Skipped
from gotool.analysis.verify.inputs.shapes import Memory
from gotool.analysis.verify.signatures import function_in, no_hints, parameters_of
from gotool.analysis.verify.twin_finder import TwinFinder
from gotool.obj.symbol import NEEDCTXT
from gotool.runner.faults import unqualified
from gotool.runner.package import Package
from gotool.syntax import header

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.builds import PackageBuild
    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.callers.entries import Entry
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.flags import Flags
    from gotool.analysis.verify.settings import Settings
    from gotool.analysis.verify.twin_finder import SharedByBuilds
    from gotool.source import SourceFile

_TWIN_HINT = re.compile(r"//\s*gotool:\s*twin\s+(\w+)")
_OUTPUTS, _INPUTS = ("dst", "out", "output", "res"), re.compile(r"(src|in|inp|input)\d?")


class LoadedBuild:
    """One build of a package, ready to be called. Making it raises `SourceError`."""

    def __init__(
        self, build: PackageBuild, cpu: str | None, settings: Settings, flags: Flags, shared: SharedByBuilds
    ) -> None:
        self.settings = settings
        self._flags = flags
        self._options: dict[Package, list[str]] = {}
        self._loaded: dict[str, Loaded] = {}
        self.in_assembly = {unqualified(symbol.name) for made in build.objects for symbol in made.functions}
        self.graph = CallGraph(
            build.declarations.files, Selections(build.declarations).may_select, build.source.link_names
        )
        drivers = Drivers(shared.drivers, Recipes(build.declarations, self.graph), self.graph)
        self.entries = Entries(self.graph, drivers)
        for function in self._declared():
            self.entries.prepare(function)
        #: The test files that are in the package itself.
        self.tests = [each for each in build.source.test_files if header.package_name(each.text) == build.source.name]
        self.needed_tests = needed_tests(self.tests, self._named_twins(build))
        extra_files = [*self.needed_tests, *drivers.made.source()]
        self.build = with_go_files(build, extra_files) if extra_files else build
        self.cpus = Cpus(self.build, cpu, self._set_up)
        self.comments = self.cpus.comments
        #: Like `graph`, with the needed tests and the drivers that verify writes.
        self.graph_with_extra = CallGraph(self.build.declarations.files) if extra_files else self.graph
        self.twins = TwinFinder(self, shared)
        marked = self.comments.drivers()
        self.entries.add_written(
            [each for each in self.graph_with_extra.declarations.values() if each.function in marked]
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
        return bool(self.entries.written or self.needed_tests)

    def is_used_elsewhere(self, name: str) -> bool:
        """Whether code that the graph does not show may call a function: assembly, a test, or another package."""
        tested = re.compile(rf"\b{re.escape(name)}\b")
        return (
            name in self.called_by_assembly
            or name in self.build.source.link_names
            or any(name in file.text and tested.search(file.text) for file in self.tests)
        )

    def may_reach(self, entry: Entry, name: str) -> bool:
        """Whether the names in a written driver, and in what it calls, lead to a function."""
        return any(each.name == name for start in entry.calls for each in self.graph_with_extra.below(start))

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
            self._loaded[cpu] = self._as_loaded(self.cpus.load(cpu) if cpu else self.cpus.usual, cpu)
        return self._loaded[cpu]

    def with_tests(self, files: Sequence[SourceFile]) -> Loaded:
        """The package once more, with some of its test files."""
        return self._as_loaded(self._load_with("", *(each for each in files if each not in self.needed_tests)), "")

    def _as_loaded(self, package: Package, cpu: str) -> Loaded:
        options = as_options(cpu=cpu or self.cpus.chosen, tags=",".join(self.build.tags))
        name = "/".join(filter(None, (package.arch, self.build.variant, cpu)))
        return Loaded(package, name, [*options, *self._options[package]], self.build.environment)

    def harness(self, name: str, cpu: str, further: Sequence[Hint] = ()) -> Harness:
        """A function with its hints, and with any that verify has found out. Raises `NotRun`."""
        loaded, declaration = self.on(cpu), self.graph_with_extra.declarations.get(name)
        function = function_in(loaded.package, name)
        hints, mistakes = no_hints(loaded.package, function, declaration, partial(self._load_with, cpu)), []
        hinted = self.entries.hinted_as(name)
        for hint in [*self._written_hints(hinted), *further]:
            try:
                hints.add(hint)
            except HintError as error:
                mistakes += [(hint, str(error))] if hint.position else []
        self._flags.add_hints(hinted, hints, only_named=name not in self.in_assembly)
        if hints.skip:
            raise Skipped(hints.skip)
        if function.symbol.flags & NEEDCTXT:
            raise NotRun("it takes a closure's context")
        parameters = parameters_of(function, hints)
        if mistakes := mistakes + parameters.unusable_hints():
            raise BadHints(mistakes)
        if name in self.in_assembly:
            hints.read_only |= _named_as_inputs(parameters)
        harness = Harness(loaded, function, parameters, hints)
        harness.is_in_test = bool(declaration and declaration.file.source in self.tests)
        return harness

    def _named_twins(self, build: PackageBuild) -> set[str]:
        sources = (
            each.text for each in (*build.source.go_files, *build.source.assembly_files) if "gotool:" in each.text
        )
        written = {name for text in sources for name in _TWIN_HINT.findall(text)}
        return written | {hint.text for hint in self.settings.hints if hint.kind == "twin"}

    def _declared(self) -> list[Declaration]:
        return [each for each in self.graph.declarations.values() if each.name in self.in_assembly]

    def _written_hints(self, name: str) -> list[Hint]:
        declaration = self.graph_with_extra.declarations.get(name)
        return self.comments.of(declaration.function) if declaration and declaration.function else []

    def _load_with(self, cpu: str, *files: SourceFile) -> Package:
        """The package once more, with further Go files."""
        package = Package(with_go_files(self.build, files), cpu or self.cpus.chosen)
        self._set_up(package)
        return package

    def _set_up(self, package: Package) -> None:
        package.time_limit = self.settings.time_limit
        self._options[package] = self._flags.assign(package)
        if self.settings.setup:
            self.settings.setup(package)


def _named_as_inputs(parameters: Parameters) -> set[str]:
    """By Go's custom, a `src` beside a `dst` is only there to be read."""
    shapes = zip(parameters.names, parameters.shapes, strict=True)
    buffers = [name for name, shape in shapes if isinstance(shape, Memory) and shape.is_buffer]
    return {name for name in buffers if _INPUTS.fullmatch(name)} if {*buffers} & {*_OUTPUTS} else set()
