"""A package's declarations, checked only as far as they are asked for: what assembling and running need."""

from __future__ import annotations

from gotool.checker import Checker, Config, ImportFailure
from gotool.packages.loader import Loader, PackageImporter
from gotool.source import FileSet, SourceError, SourceFile
from gotool.syntax import nodes
from gotool.syntax.parser import parse_expr, parse_file
from gotool.types.sizes import Sizes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker import Info, Operand
    from gotool.packages.selection import SourcePackage
    from gotool.types.objects import Object, Package


class Declarations:
    """Function bodies are not read, and a package is imported only when one of its names is needed.

    So an error elsewhere in the package does not matter here, unless it is in the syntax of a declaration.
    """

    def __init__(self, source: SourcePackage, info: Info | None = None) -> None:
        """Raises `SourceError`. `info` is filled in as declarations get resolved."""
        self.source = source
        self.info = info
        self.fileset = FileSet()
        self.sizes = Sizes(source.context.goarch)
        self.files = [parse_file(self.fileset, file, skip_bodies=True) for file in source.go_files]
        self._importer = PackageImporter(Loader(source.context), source)
        config = Config(self._importer, self.sizes, bodies=False)
        self.checker = Checker(source.import_path, self.fileset, self.files, config, info)
        #: Its objects resolve as they are read, and report to `checker.diagnostics`.
        self.package = self.checker.declare()
        self._failures: dict[str, SourceError] = {}

    def lookup(self, name: str) -> Object | None:
        """A package-level object. Raises `SourceError` if its declaration, or one that it needs, has errors."""
        if name not in self._failures:
            known = set(self.checker.diagnostics)
            found = self.checker.lookup(name)
            new = [each for each in self.checker.diagnostics if each not in known]
            if not new:
                return found
            self._failures[name] = SourceError(new)
        raise self._failures[name]

    def evaluate(self, text: str, name: str = "<expression>") -> Operand:
        """An expression or a type, such as `func(p []byte) T`, in the package's scope. Raises `SourceError`."""
        return evaluate(self.checker, self.fileset, SourceFile(name, text))

    def functions(self) -> list[tuple[nodes.File, nodes.FuncDecl]]:
        """Every function and method. `gotool.syntax.comments.doc_lines` takes such a pair."""
        return [(file, decl) for file in self.files for decl in file.decls if isinstance(decl, nodes.FuncDecl)]

    def imported(self, path: str) -> Package | None:
        """What another package exports, whether or not this one imports it."""
        try:
            return self._importer(path)
        except ImportFailure:
            return None


def evaluate(checker: Checker, fileset: FileSet, source: SourceFile) -> Operand:
    """Raises `SourceError` with the diagnostics that the expression gives rise to."""
    known = set(checker.diagnostics)
    operand = checker.evaluate(parse_expr(fileset, source))
    if new := [each for each in checker.diagnostics if each not in known]:
        raise SourceError(new)
    return operand
