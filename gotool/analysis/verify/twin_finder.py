"""Loads the candidates for a twin: from the build without assembly, the function's own build, and its tests."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cached_property
from itertools import tee

from gotool.analysis.verify.answers import Answers
from gotool.analysis.verify.callers.driver_file import DriverFile
from gotool.analysis.verify.callers.graph import CallGraph
from gotool.analysis.verify.callers.test_files import needed_tests
from gotool.analysis.verify.callers.twins import is_pure, is_reference_for, other_builds, siblings, with_go_files
from gotool.analysis.verify.harness import Harness, Loaded, as_options
from gotool.analysis.verify.inputs.hints import BadHints
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.signatures import function_in, no_hints, parameters_of
from gotool.errors import UsageError
from gotool.runner.package import Package
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterator, Sequence
    from typing import Protocol

    from gotool.analysis.builds import PackageBuild
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.callers.twins import OtherBuild
    from gotool.analysis.verify.settings import Settings
    from gotool.source import SourceFile

    class OwnBuild(Protocol):
        """What is needed of the loaded build that has the assembly."""

        build: PackageBuild
        settings: Settings
        in_assembly: set[str]
        graph: CallGraph
        graph_with_extra: CallGraph
        tests: list[SourceFile]
        needed_tests: list[SourceFile]

        def on(self, cpu: str) -> Loaded: ...
        def with_tests(self, files: Sequence[SourceFile]) -> Loaded: ...


_FUNCTION = re.compile(r"^func (\w+)\(", re.MULTILINE)


class SharedByBuilds:
    """What the builds of one package have in common."""

    def __init__(self) -> None:
        self.drivers = DriverFile()
        self.twins: dict[Hashable, Loaded] = {}  #: The builds without assembly.


class TwinFinder:
    def __init__(self, ours: OwnBuild, shared: SharedByBuilds) -> None:
        #: By a function's name, why a twin that was found for it does not compile.
        self.broken: dict[str, str] = {}
        self._ours = ours
        self._shared = shared
        self._references: dict[str, Loaded | None] = {}
        build = ours.build
        self._builds_found = other_builds(build.source, build.backend.byte_order, build.tags, ours.in_assembly)

    def of(self, harness: Harness) -> Iterator[Harness]:
        """The functions that may be the twin of one, the likeliest first. Raises `BadHints`."""
        name, twin = harness.function.name, None
        if harness.hints.twin:
            yield self._named_twin(harness)
        elif function := self._ours.graph_with_extra.declarations.get(name):
            for twin in self._in_package(harness, function):
                yield twin
            if not twin and name in self._ours.graph.declarations:
                yield from self._in_tests(harness, self._ours.graph.declarations[name])

    def callers_with_fallback(self, function: Declaration) -> Iterator[Declaration]:
        """The Go functions that can hand their arguments on to one, and do without it in another build."""
        above = self._ours.graph.above(function, stops_at=lambda each: each.function and not each.parameters)
        callers = [each for each in above if each.parameters]
        other = next(self._other_builds(), None) if callers else None
        if other and not other.lacks_any([function, *above]):
            yield from filter(other.twin_of, callers)

    def _in_package(self, harness: Harness, function: Declaration) -> Iterator[Harness]:
        for other in self._other_builds():
            if function.name not in self._ours.graph.declarations or other.twin_of(function):
                with suppress(UsageError, SourceError):
                    title = f"{harness.title} ({other.label(function)})"
                    # Shared code does not compile there if the package has no fallback, and that is no slip.
                    theirs = other.twin_of(function) or function
                    is_shared = theirs.file.source.name == function.file.source.name
                    candidates = _alike if is_shared else self._compiled_twin
                    yield from candidates(harness, self._twin_package(other), function.name, title)
        for sibling in siblings(self._ours.graph, function):
            yield from self._compiled_twin(harness, self._ours.on(""), sibling.name, sibling.name)

    def _in_tests(self, harness: Harness, function: Declaration) -> Iterator[Harness]:
        """Where the package has no fallback, its tests may have a reference."""
        names = [name for name in self._functions_of_tests if is_reference_for(name, function)]
        if not names or any(self.callers_with_fallback(function)):
            return
        for name in names:
            try:
                loaded = self._with_reference(name)
            except SourceError as error:
                self._note_broken(harness, name, error)
                continue
            if loaded:
                for twin in self._compiled_twin(harness, loaded, name, name):
                    twin.is_in_test = True
                    yield twin

    @cached_property
    def _functions_of_tests(self) -> list[str]:
        return [name for file in self._ours.tests for name in _FUNCTION.findall(file.text)]

    def _with_reference(self, name: str) -> Loaded | None:
        """A package for it alone, so that no test's `init` runs before the assembly. None if it calls the assembly."""
        if name not in self._references:
            loaded = self._ours.with_tests(needed_tests(self._ours.tests, [name]))
            graph = CallGraph(loaded.package.go.declarations.files)
            is_usable = name in graph.declarations and is_pure(graph, graph.declarations[name])
            self._references[name] = loaded if is_usable else None
        return self._references[name]

    def _compiled_twin(self, harness: Harness, loaded: Loaded, name: str, title: str) -> Iterator[Harness]:
        try:
            with suppress(UsageError):
                loaded.package.function(name)
        except SourceError as error:
            self._note_broken(harness, title, error)
        else:
            yield from _alike(harness, loaded, name, title)

    def _note_broken(self, harness: Harness, title: str, error: SourceError) -> None:
        """Record a candidate that has an error, so that a slip in it does not turn the comparison off."""
        first = error.diagnostics[0]
        reason = f"its twin {title} does not compile: {first.file}:{first.line}: {first.message}"
        self.broken.setdefault(harness.function.name, reason)

    def _named_twin(self, harness: Harness) -> Harness:
        name, other = harness.hints.twin, next(self._other_builds(), None)
        is_declared = name in self._ours.graph_with_extra.declarations
        is_here = name != harness.function.name and (is_declared or name in self._ours.in_assembly)
        if is_here or (other and name in other.graph.declarations):
            loaded = harness.loaded if is_here or not other else self._twin_package(other)
            if twin := next(self._compiled_twin(harness, loaded, name, name), None):
                twin.is_in_test = is_declared and name not in self._ours.graph.declarations
                return twin
            unlike = f"{name} cannot be called with the parameters and results of {harness.function.name}"
            problem = self.broken.get(harness.function.name, unlike)
        else:
            problem = f"there is no other function {name}"
        raise BadHints([(hint, problem) for hint in harness.hints.given if hint.kind == "twin"])

    def _other_builds(self) -> Iterator[OtherBuild]:
        """The builds that have no assembly. Each is looked for when it is first asked for."""
        self._builds_found, found = tee(self._builds_found)
        return found

    def _twin_package(self, other: OtherBuild) -> Loaded:
        tags, twins = [*self._ours.build.tags, *other.tags], self._shared.twins
        if (key := (other.host, other.files_of, *tags)) not in twins:
            drivers = self._shared.drivers
            extra_files = [*self._ours.needed_tests, *drivers.source(self._ours.build.source.name, drivers.texts)]
            package = Package(with_go_files(other.package(tags), extra_files))
            package.time_limit = self._ours.settings.time_limit
            files_of = "" if other.files_of == other.host else other.files_of
            twins[key] = Loaded(package, str(other), as_options(tags=",".join(tags), files_of=files_of), {})
            twins[key].answers = Answers()
        return twins[key]


def _alike(harness: Harness, loaded: Loaded, name: str, title: str) -> Iterator[Harness]:
    """A harness for a function, if there is one of that name and it takes and gives the same as another."""
    try:
        function = function_in(loaded.package, name)
        hints = no_hints(loaded.package, function, None)
        twin = Harness(loaded, function, parameters_of(function, hints), hints)
    except NotRun:
        return
    twin.title, twin.statements, twin.is_in_test = title, harness.statements, harness.is_in_test
    twin.is_trusted = function.routine.is_compiled and not (twin.parameters.unsized or twin.parameters.addresses)
    if twin.outline == harness.outline:
        yield twin
