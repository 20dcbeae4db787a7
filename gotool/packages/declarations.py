"""A package's declarations, checked only as far as they are asked for: what assembling and running need."""

from __future__ import annotations

from gotool.checker import Checker, Config, ImportFailure
from gotool.packages.loader import Loader, PackageImporter
from gotool.source import Diagnostic, FileSet, SourceError, SourceFile
from gotool.syntax import nodes
from gotool.syntax.parser import parse_expr, parse_file
from gotool.types.model import INVALID, Array, Struct
from gotool.types.objects import Const, Func
from gotool.types.sizes import Sizes
from gotool.types.structure import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker import Info, Operand
    from gotool.packages.selection import SourcePackage
    from gotool.types.objects import Object, Package


class Declarations:
    """A package whose function bodies are not read, and whose imports are loaded only when a name in one is needed.

    So an error elsewhere in the package does not matter here, unless it is in the syntax of a declaration.
    """

    def __init__(self, source: SourcePackage, info: Info | None = None, loader: Loader | None = None) -> None:
        """Parse the declarations. Raises `SourceError`. `info` is filled in as they get resolved."""
        self.source = source
        self.info = info
        self.fileset = FileSet()
        self.sizes = Sizes(source.context.goarch)
        self.files = [parse_file(self.fileset, file, skip_bodies=True) for file in source.go_files]
        self.loader = loader or Loader(source.context)
        self.importer = PackageImporter(self.loader, source)
        config = Config(self.importer, self.sizes, bodies=False)
        self.checker = Checker(source.import_path, self.fileset, self.files, config, info)
        #: Its objects resolve as they are read, and report to `checker.diagnostics`.
        self.package = self.checker.declare()
        #: The function bodies that have been parsed and checked since. A body is checked once, whoever asks for it.
        self.bodies: dict[nodes.Node, nodes.Block | None] = {}
        self._failures: dict[str, SourceError] = {}

    def lookup(self, name: str) -> Object | None:
        """A package-level object. Raises `SourceError` if its declaration, or one that it needs, has errors."""
        if name not in self._failures:
            known = set(self.checker.diagnostics)
            found = self.checker.lookup(name)
            causes = [each for each in self.checker.diagnostics if each not in known]
            if not causes and (found is None or _is_usable(found)):
                return found
            # Or else an earlier look-up met the cause. A lazy check reports every one but a cycle among values.
            cycle = Diagnostic(
                self.fileset.position(found.pos if found else 0), f"{name} depends on an initialization cycle"
            )
            self._failures[name] = SourceError(causes or self.checker.diagnostics or [cycle])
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
            return self.importer(path)
        except ImportFailure:
            return None


def evaluate(checker: Checker, fileset: FileSet, source: SourceFile) -> Operand:
    """Evaluate an expression. Raises `SourceError` with any diagnostics that it gives rise to."""
    known = set(checker.diagnostics)
    operand = checker.evaluate(parse_expr(fileset, source))
    if new := [each for each in checker.diagnostics if each not in known]:
        raise SourceError(new)
    return operand


def _is_usable(declared: Object) -> bool:
    """Whether its value, and all that decides its layout or that of its arguments, is valid."""
    if isinstance(declared, Const) and declared.value is None:
        return False
    pending = list(parts(declared.type)) if isinstance(declared, Func) else []
    pending.append(declared.type)
    seen = set()
    while pending:
        shape = pending.pop().underlying
        if shape is INVALID or (isinstance(shape, Array) and shape.length < 0):
            return False
        if isinstance(shape, (Array, Struct)) and shape not in seen:
            seen.add(shape)
            pending += parts(shape)
    return True
