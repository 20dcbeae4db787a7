"""`gotool.check`."""

from __future__ import annotations

from gotool.collector import Paused
from gotool.errors import ReadingPaths, UsageError
from gotool.packages.checking import CheckedPackage, check_package, merge_diagnostics
from gotool.packages.context import BuildContext
from gotool.packages.folders import memory_folder
from gotool.packages.loader import Loader
from gotool.packages.locations import GO, Location, find_locations, packages_below
from gotool.packages.selection import SourcePackage
from gotool.source import SourceError
from gotool.types.sizes import Sizes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from os import PathLike

    from gotool.checker import Info, Operand
    from gotool.source import Position
    from gotool.syntax.nodes import File, Node
    from gotool.types.objects import Object, Package


class CheckResult:
    """`diagnostics` covers every package in `packages`. The other attributes are those of the first."""

    def __init__(self, packages: list[CheckedPackage]) -> None:
        self.packages = packages
        self.diagnostics = merge_diagnostics(each.diagnostics for each in packages)

    @property
    def _first(self) -> CheckedPackage:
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

    def position(self, node: Node) -> Position:
        return self._first.position(node)

    def evaluate(self, text: str) -> Operand:
        """An expression or a type, as if it stood at the top level of the first file. Raises `SourceError`."""
        return self._first.evaluate(text)

    def __repr__(self) -> str:
        return f"<CheckResult of {len(self.packages)} packages: {len(self.diagnostics)} diagnostics>"


def check(
    *paths: str | PathLike[str],
    source: str | bytes | Mapping[str, str | bytes] | None = None,
    arch: str | None = None,
    os: str | None = None,
    tags: str | Iterable[str] = (),
    tests: bool = False,
    record: bool = True,
) -> CheckResult:
    """Type-check Go packages. Errors in them are returned as diagnostics; an unusable path raises `UsageError`.

    `paths` are as on the command line. Instead of them, `source` is the text of a file, or a tree of texts by path
    (with a `go.mod`, if its packages import each other). Without `record`, `info` stays empty, which is faster.
    """
    if bool(paths) == (source is not None):
        raise UsageError("give either paths or source=")
    if any(isinstance(path, str) and path.lstrip().startswith("package ") for path in paths):
        raise UsageError("that looks like Go source, not a path: give it as source=")
    loader = Loader(BuildContext(os, arch, tags))
    with ReadingPaths(), Paused():
        try:
            locations = find_locations(paths) if source is None else _in_memory(source)
        except SourceError as error:  # in a go.work
            return CheckResult([CheckedPackage("", Sizes(loader.context.goarch), error.diagnostics)])
        sources = (SourcePackage(location, loader.context) for location in locations)
        found = [check_package(loader, each, tests=tests, record=record) for each in sources]
    return CheckResult([package for packages in found for package in packages])


def _in_memory(source: str | bytes | Mapping[str, str | bytes]) -> list[Location]:
    if isinstance(source, (str, bytes)):
        return [Location(memory_folder({"source.go": source}), {GO: ["source.go"]})]
    if locations := list(packages_below(memory_folder(source))):
        return locations
    raise UsageError("source= has no file whose name ends in .go")
