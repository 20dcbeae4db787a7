"""Finds twins: Go functions that do what the assembly does, in another build of the package or beside it."""

from __future__ import annotations

import os
import re
from copy import copy

from gotool.analysis.verify.callers.alternatives import alternatives
from gotool.analysis.verify.callers.graph import CallGraph
from gotool.asm.package import AssemblyPackage
from gotool.packages.context import BuildContext
from gotool.packages.ports import ARCHITECTURES, SYSTEMS
from gotool.packages.selection import SourcePackage
from gotool.source import FileSet, SourceError
from gotool.syntax import constraints
from gotool.syntax.parser import parse_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from typing import TypeVar

    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.source import SourceFile
    from gotool.syntax.constraints import Constraint

    Build = TypeVar("Build", bound=AssemblyPackage)

#: By byte order: the target that runs twins, and then the 64-bit architectures whose files are tried in its place.
_HOSTS = {"little": ("arm64", "mips64le", "riscv64", "wasm", "loong64", "ppc64le"), "big": ("ppc64", "mips64", "s390x")}
_USUAL_TAGS = ("purego", "noasm")

_PLAIN = re.compile(r"(.+?)_?(?:generic|go|g|ref|reference|pure|purego|slow|fallback|portable|scalar|noasm|naive)")
_PLAIN_FIRST = re.compile(r"(?:generic|reference|ref|pure|naive|slow)_?(.+)")
_ACCELERATED = re.compile(r"(?:_?(?:asm|arm64|neon|sve2?|ppc64(?:le|x)?|power\d*|v[sm]?x|loong64|la?sx|simd|ni|hw))*")


class OtherBuild:
    """A build of a package that has no assembly."""

    def __init__(self, host: str, files_of: str, tags: Sequence[str], source: SourcePackage) -> None:
        """Raises `SourceError`."""
        self.host = host  #: The target that runs it.
        self.files_of = files_of  #: The architecture whose Go files it takes.
        self.tags = tags  #: Those that it has beyond the user's.
        self._source = source
        fileset = FileSet()
        self.graph = CallGraph([parse_file(fileset, file, skip_bodies=True) for file in source.go_files])

    def twin_of(self, declaration: Declaration) -> Declaration | None:
        """The function of the same name, unless that is only there so that the build compiles."""
        found = self.graph.declarations.get(declaration.name)
        return found if found and found.has_body and not _is_stub(found, self.graph) else None

    def lacks_any(self, declarations: Sequence[Declaration]) -> bool:
        """Whether it uses one of another build's declarations without having it, and so does not compile."""
        missing = (each for each in declarations if not (each.receiver or each.name in self.graph.declarations))
        return any(user.mentions(each) for each in missing for user in self.graph.everything)

    def package(self, tags: Sequence[str]) -> AssemblyPackage:
        """This build, ready to be loaded."""
        package = AssemblyPackage(self._source.location, self.host, tags=tags, goos="linux")
        package.source = self._source
        return package

    def label(self, declaration: Declaration) -> str:
        """What tells a function from its twin in this build: a tag, or else the file that has the twin."""
        found = self.graph.declarations.get(declaration.name)
        file = os.path.basename(found.file.source.name) if found else ""
        is_own_file = file and file != os.path.basename(declaration.file.source.name)
        return ", ".join(self.tags) or (file if is_own_file else "without assembly")

    def __str__(self) -> str:
        return ", ".join([*self.tags, *([] if self.tags and self.files_of == self.host else [self.files_of])])


def with_go_files(package: Build, files: Sequence[SourceFile]) -> Build:
    """A copy of a package that has further Go files."""
    extended = copy(package)
    extended.source = copy(package.source)
    extended.source.go_files = [*package.source.go_files, *files]
    vars(extended).pop("declarations", None)
    return extended


def other_builds(
    source: SourcePackage, byte_order: str, tags: Sequence[str], assembly: Collection[str]
) -> Iterator[OtherBuild]:
    """The nearest build with Go code in place of all assembly. `assembly` has the functions that it must not lack.

    If that takes a tag, one that takes none follows. A tag such as `purego` also changes the imported packages, often
    to code that uses reflection.
    """
    hosts, more = _HOSTS[byte_order], _tags_against_assembly(source)
    is_first = True
    for goarch in hosts:
        for extra in ((), *((tag,) for tag in more)):
            if (is_first or not extra) and (build := _without_assembly(source, hosts[0], goarch, tags, extra)):
                declared = (build.graph.declarations.get(name) for name in assembly)
                if all(each.has_body for each in declared if each and each.function):
                    yield build
                    if not extra:
                        return
                    is_first = False


def _without_assembly(
    source: SourcePackage, host: str, goarch: str, tags: Sequence[str], extra: Sequence[str]
) -> OtherBuild | None:
    location = copy(source.location)
    location.named = {}
    try:
        candidate = SourcePackage(location, BuildContext("linux", goarch, [*tags, *extra]))
        is_pure = candidate.go_files and not any("TEXT" in file.text for file in candidate.assembly_files)
        return OtherBuild(host, goarch, extra, candidate) if is_pure else None
    except SourceError:
        return None


def _tags_against_assembly(source: SourcePackage) -> list[str]:
    """The tags that the constraints of the assembly files rule out, the customary ones first."""
    found = (constraints.file_constraint(file.text) for file in source.assembly_files)
    negated = {tag for constraint in found if constraint for tag in _negated(constraint, negated=False)}
    own = (tag for tag in negated if tag not in (*SYSTEMS, *ARCHITECTURES) and "." not in tag)
    return sorted(own, key=lambda tag: (tag not in _USUAL_TAGS, tag == "gccgo", tag))


def _negated(constraint: Constraint, *, negated: bool) -> Iterator[str]:
    if isinstance(constraint, str):
        if negated:
            yield constraint
    else:
        for operand in constraint[1]:
            yield from _negated(operand, negated=negated != (constraint[0] == "!"))


def _is_stub(function: Declaration, graph: CallGraph) -> bool:
    """Whether the body does nothing with its parameters, as in `{ return 0 }` or `{ panic("not available") }`."""
    if function.parameters:
        return function.parameters.isdisjoint(function.words)
    return not any(each.has_body for each in graph.callees(function))


def siblings(graph: CallGraph, function: Declaration) -> Iterator[Declaration]:
    """The Go functions of the same build that may be the portable form of one, the likeliest first."""
    is_fast = not function.has_body or _is_named_as_accelerated(function)
    named = _named_as_portable(graph, function) if is_fast else []
    yield from (each for each in named if is_pure(graph, each))
    if not (function.receiver or is_pure(graph, function)):
        yield from (each for each in alternatives(graph, function) if each not in named and is_pure(graph, each))


def _named_as_portable(graph: CallGraph, function: Declaration) -> list[Declaration]:
    """The Go functions that custom names as the portable form of an assembly function, the likeliest first.

    `blockGeneric` is that of `block` and `blockNEON`. It is that of `blockSHA2` only if one caller has both, since
    `sumGo` is not that of `sumOfSquares`.
    """
    found = []
    for each in graph.declarations.values():
        for stem, rest in _common_stems(each.name, function.name) if each.has_body and not each.receiver else ():
            is_variant = stem != each.name.lower() and not rest[:1].isdigit()  # `dot4` does four at once.
            shares_a_caller = is_variant and any(caller.mentions(each) for caller in graph.callers(function))
            if shares_a_caller or _ACCELERATED.fullmatch(rest):
                found.append((-len(stem), each.name, each))
    return [each for *_, each in sorted(found, key=lambda item: item[:2])]


def is_reference_for(name: str, function: Declaration) -> bool:
    """Whether a name in a test says that it does what a function does, as `sumRef` does for `sumNEON`."""
    stems = _common_stems(name, function.name)
    return any(stem != name.lower() and _ACCELERATED.fullmatch(rest) for stem, rest in stems)


def _common_stems(portable: str, fast: str) -> Iterator[tuple[str, str]]:
    """In lower case, each form of a portable name that the fast name starts with, and what follows it there."""
    portable, fast = portable.lower(), fast.lower()
    plain = _PLAIN.fullmatch(portable) or _PLAIN_FIRST.fullmatch(portable)
    for stem in (*([plain[1]] if plain else ()), portable):
        if fast.removeprefix("arch").startswith(stem) or fast.startswith(stem):
            yield stem, fast.removeprefix("arch").removeprefix(stem)


def _is_named_as_accelerated(function: Declaration) -> bool:
    """Whether a Go function is the fast form of another, as an unexported `sumNEON` that calls the assembly is."""
    name = function.name.lower()
    return not function.is_exported and any(_ACCELERATED.fullmatch(name, start) for start in range(1, len(name) - 2))


def is_pure(graph: CallGraph, function: Declaration) -> bool:
    """Whether it leads to no assembly of the package, and so cannot be a wrapper of the function under test."""
    return all(each.has_body for each in graph.below(function) if each.function) and not _is_stub(function, graph)
