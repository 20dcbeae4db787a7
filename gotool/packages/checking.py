"""Type-checks whole packages."""

from __future__ import annotations

from gotool.checker import Checker, Config, Info
from gotool.errors import UsageError
from gotool.packages.cgo import blame_cgo, needs_cgo
from gotool.packages.declarations import evaluate
from gotool.packages.loader import PackageImporter
from gotool.packages.selection import SourcePackage
from gotool.source import Diagnostic, FileSet, Position, SourceError, SourceFile
from gotool.syntax import header
from gotool.syntax.parser import parse_file
from gotool.types.objects import Package
from gotool.types.sizes import Sizes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from gotool.checker import Operand
    from gotool.packages.loader import Loader
    from gotool.syntax.nodes import File, Node


class CheckedPackage:
    """One package, and all that the checker learnt of it. After a syntax error that is nothing but the diagnostics."""

    def __init__(self, path: str, sizes: Sizes, diagnostics: Iterable[Diagnostic] = ()) -> None:
        self.diagnostics = list(diagnostics)
        self.package = Package(path, "")
        self.files: list[File] = []
        self.fileset = FileSet()
        self.info = Info()
        self.sizes = sizes
        self.checker: Checker | None = None  #: None unless every file was parsed

    def position(self, node: Node) -> Position:
        return self.fileset.position(node.pos)

    def evaluate(self, text: str) -> Operand:
        """An expression or a type, as if it stood at the top level of the first file. Raises `SourceError`."""
        if self.checker is None:
            raise SourceError(self.diagnostics)
        return evaluate(self.checker, self.fileset, SourceFile("<expression>", text))

    def __repr__(self) -> str:
        return f"<CheckedPackage {self.package.path}: {len(self.diagnostics)} diagnostics>"


def check_package(
    loader: Loader, source: SourcePackage, *, tests: bool = False, record: bool = False
) -> list[CheckedPackage]:
    """The package, followed by its `_test` twin if it has one. `record` fills in their `info`."""
    location = source.location
    sizes = Sizes(loader.context.goarch)
    try:
        own, external = _split_tests(source, tests=tests)
        # A program named by its files, such as a generator, may import the package in whose folder it lies.
        path = source.link_path if location.named else source.import_path
        version = source.module.go_version if source.module else ""
    except SourceError as error:
        return [CheckedPackage(location.folder.path, sizes, error.diagnostics)]
    if not own and not external:
        return _without_files(source, sizes)
    if path in ("builtin", "unsafe") and source.module and source.module.in_goroot:
        return []  # their files are only documentation

    def check(path: str, files: list[SourceFile], importer: Callable[[str], Package]) -> CheckedPackage:
        return _check_files(path, files, Config(importer, sizes, version), record=record)

    importer = PackageImporter(loader, source, find_cycles=not location.named)
    results = [check(path, own, importer)] if own else []
    if results and results[0].diagnostics:
        results[0].diagnostics = blame_cgo(loader, source, results[0].diagnostics)
    if external and not results:
        results.append(check(f"{path}_test", external, importer))
    elif external and results[0].checker:
        results.append(check(f"{path}_test", external, importer.for_external_tests(results[0].package)))
    return results


def _check_files(path: str, sources: list[SourceFile], config: Config, *, record: bool) -> CheckedPackage:
    checked = CheckedPackage(path, config.sizes)
    for source in sources:
        try:
            checked.files.append(parse_file(checked.fileset, source))
        except SourceError as error:
            checked.diagnostics += error.diagnostics
    if not checked.diagnostics:
        checked.checker = Checker(path, checked.fileset, checked.files, config, checked.info if record else None)
        checked.package = checked.checker.check()
        checked.diagnostics = checked.checker.diagnostics
    return checked


def _split_tests(source: SourcePackage, *, tests: bool) -> tuple[list[SourceFile], list[SourceFile]]:
    own: list[SourceFile] = []
    external: list[SourceFile] = []
    for file in source.go_files + (source.test_files if tests else []):
        name = header.package_name(file.text) if file.name.endswith("_test.go") else ""
        twin = name.endswith("_test") and (name != source.name or bool(source.location.named))
        (external if twin else own).append(file)
    return own, external


def _without_files(source: SourcePackage, sizes: Sizes) -> list[CheckedPackage]:
    if source.location.matched:
        return []
    if not source.cgo_files:
        raise UsageError(source.explain_emptiness())
    return [CheckedPackage(source.import_path, sizes, [needs_cgo(source)])]


def merge_diagnostics(groups: Iterable[Iterable[Diagnostic]]) -> list[Diagnostic]:
    """Those of several packages, each once, and without the failed imports whose cause is among them."""
    merged = {f"{each.position}: {each.message}": each for group in groups for each in group}

    def has_known_cause(message: str) -> bool:
        while "could not import " in message and message.endswith(")"):
            message = message.partition("could not import ")[2].partition(" (")[2][:-1]
            if message in merged:
                return True
        return False

    return [each for each in merged.values() if not has_known_cause(each.message)]
