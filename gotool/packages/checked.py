"""What checking one package gives."""

from __future__ import annotations

from gotool.checker import ImportFailure, Info
from gotool.errors import UsageError
from gotool.packages.declarations import evaluate
from gotool.source import FileSet, SourceError, SourceFile
from gotool.syntax.located import Located
from gotool.types.objects import Package
from gotool.types.sizes import Sizes
from gotool.types.universe import UNSAFE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.checker import Checker, Operand
    from gotool.packages.loader import PackageImporter
    from gotool.packages.selection import SourcePackage
    from gotool.source import Diagnostic
    from gotool.syntax.nodes import File


class CheckedPackage(Located):
    """One package, and all that the checker learnt of it. After a syntax error that is nothing but the diagnostics."""

    def __init__(self, source: SourcePackage, path: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        self.source = source
        self.target = str(source.context)  #: such as "linux/arm64"
        self.diagnostics = list(diagnostics)
        self.undecided: list[Diagnostic] = []  #: what could not be checked in full, and why
        self.package = Package(path, "")
        self.files: list[File] = []
        self.fileset = FileSet()
        self.info = Info()
        self.sizes = Sizes(source.context.goarch)
        self.checker: Checker | None = None  #: None unless every file was parsed
        self.importer: PackageImporter | None = None  #: gives the objects that this package sees

    def evaluate(self, text: str) -> Operand:
        """An expression or a type, as if it stood at the top level of the first file. Raises `SourceError`."""
        if self.checker is None:
            raise SourceError(self.diagnostics or self.undecided)
        return evaluate(self.checker, self.fileset, SourceFile("<expression>", text))

    def imported(self, path: str) -> Package:
        """Any package that this one could import, with the very objects that it sees. Raises `UsageError`."""
        if self.importer is None or self.checker is None:
            raise SourceError(self.diagnostics or self.undecided)
        self.importer.provide(self.package)
        try:
            return UNSAFE if path == "unsafe" else self.importer(path)
        except ImportFailure as failure:
            raise UsageError(f"could not import {path} ({failure})") from None

    def __repr__(self) -> str:
        undecided = f", {len(self.undecided)} undecided" if self.undecided else ""
        return f"<CheckedPackage {self.package.path}: {len(self.diagnostics)} diagnostics{undecided}>"
