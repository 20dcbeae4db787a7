"""A package that has no type errors, and the views of it that the rules share."""

from __future__ import annotations

from functools import cached_property

from gotool.checker.config import LATEST_MINOR, minor_version
from gotool.packages.buildable.directives import find_directives
from gotool.packages.selection import cgo_import
from gotool.syntax import nodes
from gotool.syntax.literals import string_value
from gotool.types.model import Signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.packages.buildable.directives import Directive
    from gotool.packages.checked import CheckedPackage
    from gotool.packages.loader import Loader

    Problem = tuple[int, str]  #: a position and a message


class Subject:
    def __init__(self, checked: CheckedPackage, loader: Loader) -> None:
        """Wrap a package that was checked with `record`, so that it has its `info`."""
        self.checked = checked
        self.loader = loader
        self.source = source = checked.source
        self.info = checked.info
        self.in_goroot = bool(source.module and source.module.in_goroot)
        self.uses_cgo = bool(checked.undecided) or any(cgo_import(file.source) is not None for file in checked.files)
        #: The minor number of the module's version of the language.
        self.language = minor_version(checked.package.go_version) or LATEST_MINOR
        #: Where a problem of the whole package is reported.
        self.clause = checked.files[0].package.pos

    @cached_property
    def directives(self) -> list[Directive]:
        return [directive for file in self.checked.files for directive in find_directives(file)]

    @cached_property
    def functions(self) -> list[nodes.FuncDecl]:
        return [decl for file in self.checked.files for decl in file.decls if isinstance(decl, nodes.FuncDecl)]

    @cached_property
    def other_files(self) -> list[str]:
        """The names of the folder's files that their suffixes let into the build. There are none beside named files."""
        names = [] if self.source.location.named else self.source.folder.file_names()
        return list(filter(self.source.context.takes_name, names))

    def signature(self, decl: nodes.FuncDecl) -> Signature:
        signature = self.info.defs[decl.name].type
        return signature if isinstance(signature, Signature) else Signature()

    def is_compiled(self, decl: nodes.FuncDecl) -> bool:
        """Whether Go compiles a function as it stands, which it does unless that is blank or generic."""
        signature = self.signature(decl)
        return decl.name.name != "_" and not signature.type_params and not signature.receiver_type_params

    def compiled_nodes(self, root: nodes.Node) -> Iterator[nodes.Node]:
        """The nodes below `root`, less those that the compiler may first fold away or drop as dead."""
        pending = [root]
        while pending:
            node = pending.pop()
            if not self._is_constant(node):
                yield node
                pending += reversed(self._live_children(node))

    def _live_children(self, node: nodes.Node) -> list[nodes.Node]:
        if isinstance(node, nodes.FuncDecl) and not self.is_compiled(node):
            return []
        children = []
        for child in node.children():
            is_decided = self._is_decided(child)
            if not is_decided:
                children.append(child)
            if any(map(self._leaves, child.walk() if is_decided else [child])):
                break
        return children

    def _leaves(self, node: nodes.Node) -> bool:
        """Whether it is a statement that control never comes back from."""
        x = self.info.operands.get(node.x) if isinstance(node, nodes.ExprStmt) else None
        return isinstance(node, (nodes.Return, nodes.Branch)) or (x is not None and x.builtin == "panic")

    def _is_decided(self, node: nodes.Node) -> bool:
        """Whether it is a statement whose branch a constant may choose."""
        if isinstance(node, nodes.Switch):
            tests = [node.tag] if node.tag else [e for clause in node.clauses for e in clause.values]
        else:
            tests = [node.cond] if isinstance(node, (nodes.If, nodes.For)) and node.cond else []
        while tests:
            e = nodes.unparen(tests.pop())
            if self._is_constant(e):
                return True
            if isinstance(e, nodes.Binary) and e.op in ("&&", "||"):
                tests += e.x, e.y
        return False

    def _is_constant(self, node: nodes.Node) -> bool:
        x = self.info.operands.get(node) if isinstance(node, nodes.Expr) else None
        return x is not None and x.value is not None


def imports(file: nodes.File) -> dict[str, int]:
    """The position of each import path."""
    return {string_value(spec.path.text).decode(errors="replace"): spec.path.pos for spec in file.imports}
