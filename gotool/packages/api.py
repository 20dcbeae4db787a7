"""Checks packages for a program that goes on to look at their types and trees."""

from __future__ import annotations

from functools import partial

from gotool.collector import Paused
from gotool.errors import ReadingPaths, UsageError
from gotool.packages.checking import NothingToCheck, check_package
from gotool.packages.failures import merge_targets
from gotool.packages.folders import memory_folder
from gotool.packages.loader import Loader
from gotool.packages.locations import GO, Location, find_locations, packages_below
from gotool.packages.selection import SourcePackage
from gotool.source import FileSet, SourceError
from gotool.syntax.located import Located

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping
    from os import PathLike

    from gotool.checker import Info, Operand
    from gotool.packages.checked import CheckedPackage
    from gotool.packages.checking import BuildStep
    from gotool.packages.context import BuildContext
    from gotool.source import Diagnostic
    from gotool.syntax.nodes import File
    from gotool.types.objects import Object, Package
    from gotool.types.sizes import Sizes


class CheckResult(Located):
    """What `gotool.check` returns.

    `diagnostics` and `undecided` cover every package in `packages`. The other attributes are those of the first.
    """

    def __init__(self, by_target: Mapping[str, list[CheckedPackage]], errors: Iterable[Diagnostic] = ()) -> None:
        self.packages = [each for packages in by_target.values() for each in packages]
        found = {target: [each.diagnostics for each in packages] for target, packages in by_target.items()}
        self.diagnostics = [*errors, *merge_targets(found)]
        found = {target: [each.undecided for each in packages] for target, packages in by_target.items()}
        self.undecided = merge_targets(found)
        self.fileset = next((each.fileset for each in self.packages if each.files), FileSet())  # they all share one

    @property
    def ok(self) -> bool:
        """Whether everything was checked, and is right."""
        return bool(self.packages) and not self.diagnostics and not self.undecided

    @property
    def _first(self) -> CheckedPackage:
        if self.diagnostics and not self.packages:
            raise SourceError(self.diagnostics)
        if not self.packages:
            raise UsageError("no package was checked: the paths matched none for this target")
        return self.packages[0]

    @property
    def package(self) -> Package:
        return self._first.package

    @property
    def files(self) -> list[File]:
        """The syntax trees."""
        return self._first.files

    @property
    def info(self) -> Info:
        """Each expression's operand, each name's object, each block's scope."""
        return self._first.info

    @property
    def sizes(self) -> Sizes:
        return self._first.sizes

    def __getitem__(self, name: str) -> Object:
        """A package-level object."""
        return self.package.scope[name]

    def __contains__(self, name: str) -> bool:
        return name in self.package.scope

    def __iter__(self) -> Iterator[str]:
        return iter(self.package.scope)

    def evaluate(self, text: str) -> Operand:
        """An expression or a type, as if it stood at the top level of the first file. Raises `SourceError`."""
        return self._first.evaluate(text)

    def imported(self, path: str) -> Package:
        """The package of an import path, whether or not the code imports it. Raises `UsageError` if that fails."""
        checked = (each.package for each in self.packages if each.checker and each.package.path == path)
        with ReadingPaths():
            return next(checked, None) or self._first.imported(path)

    def __repr__(self) -> str:
        undecided = f", {len(self.undecided)} undecided" if self.undecided else ""
        return f"<CheckResult of {len(self.packages)} packages: {len(self.diagnostics)} diagnostics{undecided}>"


def check_packages(
    contexts: list[BuildContext],
    paths: Iterable[str | PathLike[str]] = (),
    source: str | bytes | Mapping[str, str | bytes] | None = None,
    *,
    tests: bool = False,
    record: bool = True,
    build: BuildStep | None = None,
) -> CheckResult:
    """Check packages for each target. The arguments are as for `gotool.check`, and `build` needs `record`."""
    with Paused():
        try:
            locations = find_locations(paths) if source is None else _in_memory(source)
        except SourceError as error:  # in a go.work
            return CheckResult({}, error.diagnostics)
        fileset = FileSet()
        found = {
            str(context): _check_target(Loader(context, fileset), locations, tests, record, build)
            for context in contexts
        }
    return CheckResult(_packages_by_target(found))


def _packages_by_target(
    found: Mapping[str, list[list[CheckedPackage] | NothingToCheck]],
) -> dict[str, list[CheckedPackage]]:
    """Gather each target's packages. If a location has none for any target, raise the reason for that."""
    for results in zip(*found.values(), strict=True):
        if all(isinstance(each, NothingToCheck) for each in results):
            raise results[0]
    return {
        target: [package for each in results if isinstance(each, list) for package in each]
        for target, results in found.items()
    }


def _check_target(
    loader: Loader, locations: list[Location], tests: bool, record: bool, build: BuildStep | None
) -> list[list[CheckedPackage] | NothingToCheck]:
    """The packages at each location. It is no error to have none for one target, if another has some."""
    sources = [SourcePackage(location, loader.context) for location in locations]
    check_one: Callable[[SourcePackage], list[CheckedPackage]] = partial(
        check_package, loader, tests=tests, record=record
    )
    if len(sources) > 1:
        from gotool.packages.program import Program

        check_one = Program(loader, sources, tests=tests, record=record).results
    results: list[list[CheckedPackage] | NothingToCheck] = []
    for source in sources:
        try:
            packages = check_one(source)
            if build:
                build(packages, loader)
            results.append(packages)
        except NothingToCheck as reason:
            results.append(reason)
    return results


def _in_memory(source: str | bytes | Mapping[str, str | bytes]) -> list[Location]:
    if isinstance(source, (str, bytes)):
        return [Location(memory_folder({"source.go": source}), {GO: ["source.go"]})]
    if locations := list(packages_below(memory_folder(source))):
        return locations
    raise UsageError("source= has no file whose name ends in .go")
