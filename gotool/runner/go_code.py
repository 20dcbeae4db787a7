"""What Go code says about the names that assembly uses. The Go front end is imported only when it is asked."""

from __future__ import annotations

import re
from functools import cached_property

from gotool.asm.operands import symbol_prefix
from gotool.errors import UsageError
from gotool.runner.faults import unqualified
from gotool.source import SourceError
from gotool.types.model import UNSAFE_POINTER, Signature
from gotool.types.objects import Func, TypeName, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.asm.package import AssemblyPackage
    from gotool.packages.declarations import Declarations
    from gotool.runner.assignments import Assignments
    from gotool.source import Diagnostic
    from gotool.types.objects import Object


class GoCode:
    """Full names are the linker's: `crypto/md5.block`."""

    def __init__(self, package: AssemblyPackage) -> None:
        self._package = package
        self.source = package.source
        self.path = symbol_prefix(package.path)  #: what `·` stands for in the package's assembly
        self.problems: dict[str, Diagnostic] = {}  #: the first error in each variable's declaration

    @property
    def declarations(self) -> Declarations:
        return self._package.declarations

    def full_name(self, declared: Object) -> str:
        home = declared.package
        return f"{self.path if home is None or home is self.declarations.package else home.path}.{declared.name}"

    def variable(self, full_name: str) -> Var | None:
        """One whose declaration has errors does not stop the package from loading: see `problems`."""
        try:
            declared = self._lookup(full_name)
        except SourceError as error:
            self.problems[full_name] = error.diagnostics[0]
            declared = self.declarations.package.scope.lookup(full_name.rpartition(".")[2])
        return declared if isinstance(declared, Var) else None

    def signature(self, full_name: str) -> Signature | None:
        declared = self._lookup(self._link_names.get(full_name, full_name))
        return declared.type if isinstance(declared, Func) and isinstance(declared.type, Signature) else None

    def _lookup(self, full_name: str) -> Object | None:
        path, _, name = full_name.rpartition(".")
        if path == self.path:
            return self.declarations.lookup(name) if self.source.go_files else None
        package = self.declarations.imported(path.removeprefix("vendor/")) if path and name[:1].isupper() else None
        return package.scope.lookup(name) if package else None

    @cached_property
    def _link_names(self) -> dict[str, str]:
        """The package's own declaration of each symbol that `//go:linkname` gives another name."""
        texts = [file.text for file in self.source.go_files if "//go:linkname" in file.text]
        pairs = (pair for text in texts for pair in re.findall(r"^//go:linkname +(\S+) +(\S+)", text, re.MULTILINE))
        return {other: f"{self.path}.{own}" for own, other in pairs if not other.startswith(f"{self.path}.")}

    def may_change(self, name: str, has_pointers: bool, at_start_up: bool) -> bool:
        """Whether Go code may assign to one of the package's variables. See `Assignments.may_change`."""
        return self._assignments.may_change(name, has_pointers, at_start_up)

    @cached_property
    def _assignments(self) -> Assignments:
        from gotool.runner.assignments import Assignments

        named: dict[str, set[str]] = {}
        for symbol in (symbol for each in self._package.objects for symbol in each.symbols):
            targets = (relocation.symbol for relocation in symbol.relocations)
            named.setdefault(unqualified(symbol.name), set()).update(unqualified(each.name) for each in targets if each)

        def reached(function: str) -> list[str]:
            found = [function]
            for name in found:
                found += named.get(name, set()).difference(found)
            return found

        return Assignments(self.source.go_files, reached)

    def parse_signature(self, text: str) -> Signature:
        """`func(p []byte) int`, with or without `func` and the function's name. It may use the package's types."""
        # The package need not import unsafe.
        self.declarations.package.scope.insert(TypeName("unsafe_Pointer", UNSAFE_POINTER))
        head, bracket, rest = text.replace("unsafe.Pointer", "unsafe_Pointer").partition("(")
        operand = self.declarations.evaluate(f"func{bracket}{rest}", "<signature>") if bracket else None
        if len(head.split()) > 2 or not operand or not isinstance(operand.type, Signature):
            raise UsageError(f"{text!r} is not a signature, such as 'func(p []byte) int'")
        return operand.type
