"""The builds of a package that its files tell apart.

A target has many builds: one for each GOOS, each level such as GOPPC64=power9, and each set of tags. Nearly always they
are all alike. So the usual build is taken first, and another only if it has a part that no earlier one has: an assembly
file, another side of a file's `#ifdef`s, or a Go file that declares an assembly function.
"""

from __future__ import annotations

import os
import re
from functools import cached_property
from itertools import chain, combinations, islice

from gotool.analysis.codes import undecided
from gotool.analysis.findings import Finding, finding_at
from gotool.arch import TARGETS, backend
from gotool.asm.headers import Headers
from gotool.asm.package import AssemblyPackage
from gotool.packages.context import BuildContext, name_tags
from gotool.packages.locations import ASSEMBLY, GO
from gotool.packages.ports import ARCHITECTURES, SYSTEMS
from gotool.packages.settings import go_setting
from gotool.source import Diagnostic, SourceError, SourceFile
from gotool.syntax import constraints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Iterator, Sequence

    from gotool.obj.symbol import Symbol
    from gotool.packages.locations import Location
    from gotool.syntax.constraints import Constraint

#: Go's ports to each target, and the values of its level variable. The first of each is the usual one.
_PORTS = {
    "arm64": ("linux", "darwin", "windows", "freebsd", "netbsd", "openbsd", "android", "ios"),
    "ppc64": ("linux", "aix", "openbsd"),
}
_LEVELS = {
    "arm64": ("", *(f"v8.{minor}" for minor in range(1, 10)), *(f"v9.{minor}" for minor in range(6))),
    "ppc64": ("", "power9", "power10"),
}
#: No `-tags` option leads to a file that needs one of these: they name other systems or compilers, or mean "never".
_NEVER_GIVEN = {"unix", "gccgo", "tinygo", "ignore"}
_MOST_SETS_OF_TAGS = 256
_CONDITION = re.compile(r"#\s*ifn?def\s+(GO\w+)")
_DECLARATION = re.compile(r"(?m)^func \w+\((?:[^{}()]|\([^{}()]*\))*+\)[^{}\n]*(?<![(,])$")


class PackageBuild(AssemblyPackage):
    """A package for one target, system, level and set of tags."""

    def __init__(self, location: Location, arch: str, goos: str, level: str, tags: Sequence[str]) -> None:
        super().__init__(location, arch, tags=tags, goos=goos, level=level or None)
        self.tags = tuple(tags)  #: What `--tags` must say to select this build.
        self.environment: dict[str, str] = {}  #: The variables that must be set to select it.
        self.variant = ""  #: What sets it apart from the usual build, such as `darwin` or `power9`.
        self.earlier: Sequence[PackageBuild] = ()  #: The target's builds that are checked before this one.
        if goos != (go_setting("GOOS") or "linux"):
            self.environment["GOOS"] = goos
        if level:
            self.environment[_level_variable(arch)] = level
        self._level = level

    def oldest_cpu(self, asked: str | None) -> str | None:
        """The CPU that the user asked to support, or that of this build's level if that is newer."""
        cpus = self.backend.cpus
        if not (asked and self._level):
            return asked
        needed = self._level if self._level in cpus else max(name for name in cpus if re.match(r"v\d", name))
        return asked if cpus[needed] <= cpus[asked] else needed

    def noted(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """The diagnostics, each with a note that names this build, unless it is the usual one."""
        if not self.variant:
            return list(diagnostics)
        settings = [f"{name}={value}" for name, value in self.environment.items()]
        if self.tags:
            settings.append(f"--tags {','.join(self.tags)}")
        note = " ".join(["in the build with", *settings])
        return [
            each.noting(note)
            if isinstance(each, Finding)
            else Diagnostic(each.position, each.message, [*each.notes, note])
            for each in diagnostics
        ]

    def refusals(self, error: SourceError) -> list[Diagnostic]:
        """Why this build does not assemble. A file that names no target may have been meant for another."""
        first, *others = self.noted(error.diagnostics)
        files = () if self.source.location.named else self.source.assembly_files
        source = next((each for each in files if each.name == first.file), None)
        if source and not (name_tags(os.path.basename(source.name)) or constraints.file_constraint(source.text)):
            advice = "Go builds this file for every target: name it like f_arm64.s, or give it a //go:build line"
            first = Diagnostic(first.position, first.message, [*first.notes, advice])
        return [first, *others]

    def repeats(self, function: str) -> bool:
        """Whether an earlier build has the same code and data for a function, so that to run it would show no more."""
        ours = self._closure(function) if self.earlier else []
        return bool(ours) and any(build._closure(function) == ours for build in self.earlier)

    def _closure(self, function: str) -> list[object]:
        """The contents of a function and of the symbols that it leads to, with the files that they are in."""
        return [(each.origin.source.name, each.as_dict()) for each in self.reached_from([f"{self.path}.{function}"])]

    def reached_from(self, names: Iterable[str]) -> list[Symbol]:
        """The build's own symbols of some names, and those that they lead to."""
        seen = dict.fromkeys(names)
        found = [symbol for name in seen for symbol in self._symbols.get(name, ())]
        for symbol in found:
            for name in (each.symbol.name for each in symbol.relocations if each.symbol):
                if name not in seen:
                    seen[name] = None
                    found += self._symbols.get(name, ())
        return found

    @cached_property
    def _symbols(self) -> dict[str, list[Symbol]]:
        """The symbols by name. There are none if the build does not assemble."""
        found: dict[str, list[Symbol]] = {}
        try:
            for symbol in (symbol for made in self.objects for symbol in made.symbols):
                found.setdefault(symbol.name, []).append(symbol)
        except SourceError:
            return {}
        return found


class _File:
    """What decides whether a file is in a build, and what it then holds."""

    def __init__(self, name: str, source: SourceFile, *, is_named: bool) -> None:
        self.name = name
        self.source = source
        self.is_named = is_named
        self.macros: set[str] = set()  #: The predefined macros that it or its headers test.
        try:
            self.constraint = constraints.file_constraint(source.text)
        except constraints.ConstraintError:
            self.constraint = None  # The build then takes the file, and reports its constraint.

    def is_in(self, context: BuildContext) -> bool:
        takes_name = context.tags.issuperset(name_tags(self.name))
        return takes_name and (self.constraint is None or constraints.satisfied(self.constraint, context.tags))


class Builds:
    """Finds the builds of one package. A GOOS or a level in the environment is the only one that is tried."""

    def __init__(self, location: Location, tags: Sequence[str]) -> None:
        self._location = location
        self._tags = tuple(tags)
        self._taken: set[str] = set()
        self.sources: set[str] = set()  #: The paths of the assembly files, and of the headers that they include.
        self._assembly = self._read(location.named.get(ASSEMBLY) or self._names(ASSEMBLY))
        for file in self._assembly:
            sources = Headers(location.folder).with_included(file.source)
            file.macros = {macro for source in sources for macro in _CONDITION.findall(source.text)}
            self.sources.update(source.name for source in sources)

    def of(self, arch: str) -> list[PackageBuild]:
        """The target's builds, the usual one first. There are none if it has no assembly."""
        builds: list[PackageBuild] = []
        seen: set[Hashable] = set()
        for goos, level, extra in self._candidates(arch):
            context = BuildContext(goos, arch, [*self._tags, *extra], level)
            assembly = [file for file in self._assembly if file.is_in(context)]
            if assembly and not seen.issuperset(parts := self._parts(assembly, context, level)):
                seen |= parts
                self._taken.update(file.name for file in assembly)
                build = PackageBuild(self._location, arch, goos, level, [*self._tags, *extra])
                build.variant, build.earlier = ",".join([*build.environment.values(), *extra]), tuple(builds)
                builds.append(build)
        return builds

    def left_out(self, arch: str) -> Iterator[Finding]:
        """After `of`: the target's assembly files that no build took, though another release of Go might."""
        for file in self._assembly:
            if file.name not in self._taken and any(_may_take(file, context) for _, _, context in self._contexts(arch)):
                message = "no build that gotool can make meets this file's build constraint"
                yield finding_at(file.source.position(0), undecided.NOT_CHECKED, message)

    def _contexts(self, arch: str) -> Iterator[tuple[str, str, BuildContext]]:
        """Each system and level that may make a difference, with the context that the user's tags give."""
        words = {word for file in self._assembly for word in (*file.macros, *_tags_in(file.constraint))}
        has_levels = any(word.startswith((_level_variable(arch), f"{arch}.")) for word in words)
        levels = _LEVELS.get(TARGETS[arch], ("",)) if has_levels and not go_setting(_level_variable(arch)) else [""]
        for goos in [go_setting("GOOS")] if go_setting("GOOS") else _PORTS.get(arch, ["linux"]):
            for level in levels:
                yield goos, level, BuildContext(goos, arch, self._tags, level)

    def _candidates(self, arch: str) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        """A system, a level and further tags. Tags are added only to reach a file that is in no build without them."""
        contexts = list(self._contexts(arch))
        yield from ((goos, level, ()) for goos, level, _ in contexts)
        for file in self._assembly:
            if not any(file.is_in(context) for _, _, context in contexts):
                for goos, level, context in contexts:
                    if extra := _tags_for(file, context):
                        yield goos, level, extra

    def _parts(self, assembly: list[_File], context: BuildContext, level: str) -> set[Hashable]:
        tested = any(file.macros for file in assembly)
        defined = backend(context.goarch, context.goos, level or None).predefined_macros() if tested else ()
        parts: set[Hashable] = {(file.name, frozenset(file.macros.intersection(defined))) for file in assembly}
        go_files = [file for file in self._go if file.is_named or file.is_in(context)]
        if self._go and not go_files and (context.goos != "linux" or level):
            return set()  # Go does not build a package that has no Go file.
        return parts | {file.name for file in go_files if file.name in self._declaring}

    @cached_property
    def _go(self) -> list[_File]:
        names = self._location.named.get(GO) or self._names(GO)
        ours = {*TARGETS, *SYSTEMS}
        return self._read([name for name in names if not name.endswith("_test.go") and ours >= {*name_tags(name)}])

    @cached_property
    def _declaring(self) -> set[str]:
        """The Go files that only some builds take, and that have a function with no body."""
        files = (file for file in self._go if file.constraint or name_tags(file.name))
        return {file.name for file in files if _DECLARATION.search(file.source.text)}

    def _names(self, kind: str) -> list[str]:
        return [name for name in self._location.folder.file_names() if name.endswith(kind) and name[0] not in "._"]

    def _read(self, names: Sequence[str]) -> list[_File]:
        folder, named = self._location.folder, {name for each in self._location.named.values() for name in each}
        foreign = set(ARCHITECTURES).difference(TARGETS)
        ours = (name for name in names if foreign.isdisjoint(name_tags(name)))
        texts = {name: folder.read(name).decode("utf-8-sig", "replace") for name in ours}
        return [_File(name, SourceFile(folder.path_of(name), texts[name]), is_named=name in named) for name in texts]


def _level_variable(arch: str) -> str:
    return f"GO{TARGETS[arch].upper()}"


def _tags_in(constraint: Constraint | None) -> set[str]:
    if constraint is None or isinstance(constraint, str):
        return {constraint} if constraint else set()
    return {tag for operand in constraint[1] for tag in _tags_in(operand)}


def _optional_tags(file: _File, context: BuildContext) -> list[str]:
    """The tags of a file's constraint that a user might add. A tag with a dot is a level or a release of Go."""
    tags = _tags_in(file.constraint) - context.tags - _NEVER_GIVEN
    tags = {tag for tag in tags if name_tags(f"any_{tag}") != [tag]}  # Those name a port, past or present.
    return sorted(tag for tag in tags if "." not in tag or tag.startswith("goexperiment."))


def _tags_for(file: _File, context: BuildContext) -> tuple[str, ...]:
    """The fewest further tags that bring a file into the build, or none if no tags do."""
    if not (file.constraint and context.tags.issuperset(name_tags(file.name))):
        return ()
    tags = _optional_tags(file, context)
    subsets = chain.from_iterable(combinations(tags, size) for size in range(1, len(tags) + 1))
    tried = islice(subsets, _MOST_SETS_OF_TAGS)
    return next((each for each in tried if constraints.satisfied(file.constraint, context.tags.union(each))), ())


def _may_take(file: _File, context: BuildContext) -> bool:
    """Whether a build might take the file, if it had other tags or came from another release of Go."""
    unknown = {tag for tag in _tags_in(file.constraint) if tag.startswith(("go1.", "goexperiment."))}
    optional = _optional_tags(file, context)
    unknown.update(optional if 2 ** len(optional) > _MOST_SETS_OF_TAGS or unknown else ())

    def may_be(constraint: Constraint, wanted: bool) -> bool:
        if isinstance(constraint, str):
            return constraint in unknown or (constraint in context.tags) == wanted
        operator, operands = constraint
        results = (may_be(operand, wanted != (operator == "!")) for operand in operands)
        return all(results) if (operator == "&&") == wanted else any(results)

    return context.tags.issuperset(name_tags(file.name)) and may_be(file.constraint or ("&&", []), True)
