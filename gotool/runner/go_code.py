"""What Go code says about the names that assembly uses. The Go front end is imported only when it is asked."""

from __future__ import annotations

from functools import cached_property

from gotool.asm.operands import symbol_prefix
from gotool.errors import UsageError
from gotool.source import SourceError
from gotool.types.model import UNSAFE_POINTER, Signature
from gotool.types.objects import Func, TypeName, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.asm.package import AssemblyPackage
    from gotool.packages.declarations import Declarations
    from gotool.source import Diagnostic
    from gotool.syntax.nodes import FuncDecl
    from gotool.types.objects import Object


class GoCode:
    """The Go declarations of one package. They are looked up by the linker's full names, such as `crypto/md5.block`."""

    def __init__(self, package: AssemblyPackage) -> None:
        self._package = package
        self.source = package.source
        self.path = symbol_prefix(package.path)  #: what `·` stands for in the package's assembly
        self.problems: dict[str, Diagnostic] = {}  #: the first error in each variable's declaration

    @property
    def declarations(self) -> Declarations:
        return self._package.declarations

    def variable(self, full_name: str) -> Var | None:
        """A variable's declaration. An error in it goes to `problems`, and does not stop the package from loading."""
        try:
            declared = self._lookup(full_name)
        except SourceError as error:
            self.problems[full_name] = error.diagnostics[0]
            declared = self.declarations.package.scope.lookup(full_name.rpartition(".")[2])
        return declared if isinstance(declared, Var) else None

    def signature(self, full_name: str) -> Signature | None:
        declared = self._lookup(self.declared_name(full_name))
        return declared.type if isinstance(declared, Func) and isinstance(declared.type, Signature) else None

    @cached_property
    def functions(self) -> dict[str, FuncDecl]:
        """The functions that have a body, and the methods as `T.M`."""
        from gotool.checker.signatures import split_receiver

        found = {}
        for _, decl in self.declarations.functions() if self.source.go_files else ():
            bases = (split_receiver(field.type)[1] for field in (decl.recv.fields if decl.recv else ()))
            name = ".".join([*(getattr(base, "name", "") for base in bases), decl.name.name])
            if decl.body and name not in ("init", "_"):
                found[name] = decl
        return found

    def declared_name(self, full_name: str) -> str:
        """The full name of the package's own declaration of a symbol, which `//go:linkname` may have renamed."""
        return self._link_names.get(full_name, full_name)

    def _lookup(self, full_name: str) -> Object | None:
        path, _, name = full_name.rpartition(".")
        if path == self.path:
            return self.declarations.lookup(name) if self.source.go_files else None
        package = self.declarations.imported(path.removeprefix("vendor/")) if path and name[:1].isupper() else None
        return package.scope.lookup(name) if package else None

    @cached_property
    def _link_names(self) -> dict[str, str]:
        """The package's own declaration of each symbol that `//go:linkname` gives another name."""
        pairs = self.source.link_names.items()
        return {other: f"{self.path}.{own}" for own, other in pairs if other and not other.startswith(f"{self.path}.")}

    def parse_signature(self, text: str) -> Signature:
        """`func(p []byte) int`, with or without `func` and the function's name. It may use the package's types."""
        # The package need not import unsafe.
        self.declarations.package.scope.insert(TypeName("unsafe_Pointer", UNSAFE_POINTER))
        head, bracket, rest = text.replace("unsafe.Pointer", "unsafe_Pointer").partition("(")
        operand = self.declarations.evaluate(f"func{bracket}{rest}", "<signature>") if bracket else None
        if len(head.split()) > 2 or not operand or not isinstance(operand.type, Signature):
            raise UsageError(f"{text!r} is not a signature, such as 'func(p []byte) int'")
        return operand.type
