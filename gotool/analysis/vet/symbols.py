"""What the symbols of a package's assembly stand for in Go: functions with their signatures, and variables."""

from __future__ import annotations

import re
from functools import cached_property

from gotool.abi.convention import Convention
from gotool.abi.layout import Layouts
from gotool.analysis.vet.signature import ArgumentArea
from gotool.arch.abi import abi_of
from gotool.asm.operands import symbol_prefix
from gotool.packages.declarations import Declarations
from gotool.packages.selection import SourcePackage
from gotool.source import SourceError
from gotool.syntax import header, nodes
from gotool.syntax.comments import doc_lines
from gotool.types.model import Signature
from gotool.types.objects import Func, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.abi.layout import Part
    from gotool.asm.package import AssemblyPackage
    from gotool.obj.addr import SymbolRef
    from gotool.source import Diagnostic, SourceFile
    from gotool.types.objects import Object

_TOO_LARGE = 1 << 31  # Go's compiler refuses arguments of this size.


class GoSymbols:
    """The Go side of one package, for one target. Its files are read only when something is asked of them."""

    def __init__(self, package: AssemblyPackage) -> None:
        self.prefix = symbol_prefix(package.path) + "."
        self.abi = abi_of(package.backend.arch)
        self.layouts = Layouts(package.backend.arch)
        #: For each name that was looked up and whose declaration has errors, those errors.
        self.broken: dict[str, list[Diagnostic]] = {}
        self._package = package
        self._areas: dict[tuple[str, str], ArgumentArea | None] = {}

    @property
    def has_files(self) -> bool:
        return bool(self._package.source.go_files or self._test_files)

    def name(self, symbol: SymbolRef) -> str:
        """A symbol's name in this package's Go files. It is empty if the symbol cannot have one."""
        name = symbol.name.removeprefix(self.prefix)
        return name if not symbol.static and name != symbol.name and name.isidentifier() else ""

    def lookup(self, symbol: SymbolRef) -> Object | None:
        """What Go declares under a symbol's name, here or in an importable package, if it has no errors."""
        if name := self.name(symbol):
            return self._resolve(self._package.declarations, name) or self._lookup_in_tests(name)
        path, _, name = symbol.name.rpartition(".")
        if symbol.static or not path or not name[:1].isupper():
            return None
        imported = self._package.declarations.imported(path.replace("%2e", "."))
        return imported.scope.lookup(name) if imported else None

    def _resolve(self, declarations: Declarations, name: str) -> Object | None:
        try:
            return declarations.lookup(name)
        except SourceError as error:
            self.broken[name] = list(error.diagnostics)
            return None

    def area(self, symbol: SymbolRef) -> ArgumentArea | None:
        """The arguments and results of a function of this package, if Go declares it."""
        key = self.name(symbol), symbol.abi
        if key not in self._areas:
            declared = self.lookup(symbol) if key[0] else None
            signature = declared.type if isinstance(declared, Func) else None
            self._areas[key] = None
            if isinstance(signature, Signature) and not signature.type_params:
                self._areas[key] = ArgumentArea(self.convention(signature, internal=symbol.abi != "ABI0"))
        return self._areas[key]

    def convention(self, signature: Signature, *, internal: bool) -> Convention:
        return Convention(signature, self.abi, self.layouts, internal=internal)

    def variable(self, symbol: SymbolRef) -> Part | None:
        """The Go variable behind a symbol. One whose type cannot be found out counts as unknown."""
        declared = self.lookup(symbol)
        if not isinstance(declared, Var):
            return None
        part = self.layouts.part(declared.type, declared.name)
        return part if 0 <= part.size < _TOO_LARGE else None

    @cached_property
    def functions(self) -> dict[str, tuple[nodes.File, nodes.FuncDecl]]:
        """The declaration of each function that is no method, outside the tests."""
        declared = self._package.declarations.functions()
        return {each.name.name: (file, each) for file, each in declared if not each.recv}

    @cached_property
    def variables(self) -> dict[str, nodes.ValueSpec]:
        """The declaration of each package-level variable, outside the tests."""
        decls = (decl for file in self._package.declarations.files for decl in file.decls)
        specs = (
            spec for decl in decls if isinstance(decl, nodes.GenDecl) and decl.keyword == "var" for spec in decl.specs
        )
        return {name.name: spec for spec in specs if isinstance(spec, nodes.ValueSpec) for name in spec.names}

    def declares(self, symbol: SymbolRef) -> bool:
        """Whether this package has a function or a variable of that name. Its type is not looked at."""
        name = self.name(symbol)
        return name in self.functions or name in self.variables or isinstance(self._lookup_in_tests(name), Func | Var)

    def mentions(self, name: str) -> bool:
        """Whether the Go files have a function's name anywhere but in its declaration and in line comments."""
        word = re.compile(rf"(?m)^\s*//.*|^func {re.escape(name)}\b|\b({re.escape(name)})\b")
        return bool(name) and any(any(word.findall(each.text)) for each in self._all_files if name in each.text)

    def has_body(self, name: str) -> bool:
        return name in self.functions and self.functions[name][1].body is not None

    def has_directive(self, name: str, directive: str) -> bool:
        """Whether a function's doc comment has a line such as `//go:noescape`."""
        return name in self.functions and any(
            line.split()[:1] == [directive] for line in doc_lines(*self.functions[name])
        )

    @cached_property
    def linked_names(self) -> set[str]:
        """The words of the directives that give a symbol another name, or take it from C."""
        texts = (source.text for source in self._all_files)
        lines = (line for text in texts for line in re.findall(r"^//go:(?:linkname|cgo_)\w* (.*)", text, re.MULTILINE))
        return {word for line in lines for word in line.split()}

    @property
    def _all_files(self) -> list[SourceFile]:
        source = self._package.source
        return [*source.go_files, *source.cgo_files, *self._test_files]

    @cached_property
    def _test_files(self) -> list[SourceFile]:
        """The tests that are inside the package, and so may declare its assembly."""
        return [
            each for each in self._package.source.test_files if not header.package_name(each.text).endswith("_test")
        ]

    def _lookup_in_tests(self, name: str) -> Object | None:
        is_mentioned = name and name not in self.broken and any(name in source.text for source in self._test_files)
        return self._resolve(self._with_tests, name) if is_mentioned else None

    @cached_property
    def _with_tests(self) -> Declarations:
        source = self._package.source
        tested = SourcePackage(source.location, source.context)
        tested.go_files = [*source.go_files, *self._test_files]
        return Declarations(tested)
