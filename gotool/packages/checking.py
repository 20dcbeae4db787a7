"""Type-checks whole packages."""

from __future__ import annotations

from gotool.checker import Checker, Config
from gotool.checker.config import minor_version
from gotool.errors import UsageError
from gotool.packages import cgo
from gotool.packages.checked import CheckedPackage
from gotool.packages.context import GO_MINOR
from gotool.packages.failures import merge_diagnostics, trace_imports
from gotool.packages.loader import PackageImporter
from gotool.packages.prerequisites import require_prerequisites
from gotool.packages.selection import SourcePackage
from gotool.source import Diagnostic, SourceError
from gotool.syntax import header
from gotool.syntax.parser import parse_file
from gotool.types.model import Named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.packages.loader import Loader
    from gotool.source import SourceFile
    from gotool.types.objects import Package

    #: Adds what `go build` refuses to the diagnostics of one folder's packages.
    BuildStep = Callable[[list[CheckedPackage], Loader], None]


class NothingToCheck(UsageError):
    """A package that was asked for by name has no Go files for the target."""


def check_package(
    loader: Loader, source: SourcePackage, *, tests: bool = False, record: bool = False
) -> list[CheckedPackage]:
    """Check a package, and then its external test package if it has one. `record` fills in their `info`."""
    try:
        build = Build(loader, source, tests=tests, record=record)
        results = build.check()
        if not source.context.cgo and cgo.may_matter(loader, source, results):
            with_cgo = SourcePackage(source.location, source.context.with_cgo())
            results = cgo.reconcile(results, Build(loader.with_cgo, with_cgo, tests=tests, record=record).check())
    except SourceError as error:
        return [CheckedPackage(source, source.folder.path, error.diagnostics)]
    if not (results or build.is_documentation or source.location.matched):
        raise NothingToCheck(source.explain_emptiness())
    for checked in results if _release(source) > GO_MINOR else ():
        _doubt_errors(checked)
    return results


def add_errors_of_go_files(packages: list[CheckedPackage], loader: Loader) -> None:
    """Adds what `go build` refuses in them to the diagnostics of packages that were checked with `record`."""
    from gotool.packages.buildable.driver import add_build_errors

    for package in packages:
        if not (package.undecided and _release(package.source) > GO_MINOR):  # those stand for type errors
            add_build_errors(package, loader)


class Build:
    """The files of a package for one target, and the steps that check them."""

    def __init__(
        self,
        loader: Loader,
        source: SourcePackage,
        *,
        tests: bool,
        record: bool,
        shared: dict[str, Package] | None = None,
    ) -> None:
        """Select the files. Raises `SourceError`. `shared` is as for `Importer`."""
        require_prerequisites(source)
        self.source = source
        self.own_tests, self.external_tests = _split_tests(source) if tests or source.location.named else ([], [])
        self.files = [file for file in source.go_files if file not in self.external_tests]
        # A program named by its files, such as a generator, may import the package in whose folder it lies.
        self.path = source.link_path if source.location.named else source.import_path
        self.is_documentation = self.path in ("builtin", "unsafe") and bool(source.module and source.module.in_goroot)
        self.workspace = source.main_module.workspace if source.main_module else None
        self._version = _language_version(source)
        self._record = record
        self._loader = loader
        self._shared = shared

    def check(self) -> list[CheckedPackage]:
        if self.is_documentation:
            return []
        importer = self.importer()
        own = self.check_own(importer, self.own_tests)
        is_in_doubt = own and self.own_tests and self.files and _may_depend_on_tests(own, len(self.files))
        if own and is_in_doubt and (alone := self.check_own(self.importer(), [])):
            own.diagnostics = merge_diagnostics([alone.diagnostics, own.diagnostics])
        return [each for each in (own, self.check_external(importer, own)) if each]

    def importer(self) -> PackageImporter:
        return PackageImporter(self._loader, self.source, find_cycles=True, shared=self._shared)

    def check_own(self, importer: PackageImporter, tests: list[SourceFile]) -> CheckedPackage | None:
        files = self.files + tests
        return self._check_files(self.path, files, importer) if files else None

    def check_external(self, importer: PackageImporter, own: CheckedPackage | None) -> CheckedPackage | None:
        """Check the external test package, `p_test`. There, every package sees the tested one with its test files."""
        if not self.external_tests or (own and not own.checker):
            return None
        if own:
            importer.provide(own.package)
        return self._check_files(f"{self.path}_test", self.external_tests, importer)

    def _check_files(self, path: str, sources: list[SourceFile], importer: PackageImporter) -> CheckedPackage:
        checked = CheckedPackage(self.source, path)
        checked.importer, checked.fileset = importer, self._loader.fileset or checked.fileset
        for source in sources:
            try:
                checked.files.append(parse_file(checked.fileset, source))
            except SourceError as error:
                checked.diagnostics += error.diagnostics
        if checked.diagnostics:
            return checked
        config = Config(importer, checked.sizes, self._version)
        checked.checker = Checker(path, checked.fileset, checked.files, config, checked.info if self._record else None)
        checked.package = checked.checker.check()
        checked.undecided = cgo.unchecked_uses(sources, importer.opaque_uses()) if self.source.context.cgo else []
        checked.diagnostics = trace_imports(
            checked.checker, checked.fileset, checked.files, importer.failures, bool(checked.undecided)
        )
        checked.diagnostics += importer.broken_dependencies(sources)
        return checked


def _split_tests(source: SourcePackage) -> tuple[list[SourceFile], list[SourceFile]]:
    """The test files that add to the package, and those of its external test package.

    Files that were named are among `go_files` already.
    """
    tests = [file for file in source.go_files if file.name.endswith("_test.go")] + source.test_files
    names = {file: header.package_name(file.text) for file in tests}
    candidates = [source.name] if source.name and not source.location.named else []
    candidates += [name for name in names.values() if not name.endswith("_test")]
    # A file with any other name in its package clause is a mistake in the package itself.
    external_name = f"{candidates[0]}_test" if candidates else ""
    external = [file for file, name in names.items() if name.endswith("_test") and external_name in (name, "")]
    return [file for file in source.test_files if file not in external], external


def _may_depend_on_tests(checked: CheckedPackage, count: int) -> bool:
    """Whether the first `count` files could use something that the others, the tests, declare.

    If so they need a check of their own, since a package must also build without its tests.
    """
    if checked.checker is None:
        return False
    tests_start = checked.files[count].base
    if any(each.pos >= tests_start for file in checked.files[:count] for each in checked.checker.objects_named(file)):
        return True
    declared = (each for each in checked.package.scope.objects.values() if each.pos < tests_start)
    types = (each.type for each in declared if isinstance(each.type, Named) and each.type.object is each)
    return any(method.pos >= tests_start for each in types for method in each.methods)


def _release(source: SourcePackage) -> int:
    """The language that go.mod asks for, or else that of the Go which would build the package: 26 for Go 1.26."""
    asked = minor_version(source.module.go_version) if source.module else None
    return (source.context.release or GO_MINOR) if asked is None else asked


def _language_version(source: SourcePackage) -> str:
    """The version of the language to check against. Go stays compatible, so our latest stands for any later one."""
    if _release(source) > GO_MINOR:
        return f"go1.{GO_MINOR}"
    return (source.module and source.module.go_version) or f"go1.{_release(source)}"


def _doubt_errors(checked: CheckedPackage) -> None:
    """Make the errors undecided: in code for a Go that is newer than gotool, one may only be a use of something new."""
    note = f"this may be right in Go 1.{_release(checked.source)}, since gotool knows Go 1.{GO_MINOR}"
    checked.undecided += [Diagnostic(each.position, each.message, [*each.notes, note]) for each in checked.diagnostics]
    checked.diagnostics = []
