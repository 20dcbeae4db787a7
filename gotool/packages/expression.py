"""Evaluates an expression that stands in no file."""

from __future__ import annotations

from gotool.checker import Info
from gotool.errors import UsageError
from gotool.packages.declarations import Declarations
from gotool.packages.folders import memory_folder
from gotool.packages.locations import GO, Location
from gotool.packages.selection import SourcePackage
from gotool.source import FileSet, SourceFile
from gotool.syntax import nodes
from gotool.syntax.parser import parse_expr
from gotool.types.model import INVALID
from gotool.types.objects import PackageName
from gotool.types.universe import UNSAFE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker import Operand
    from gotool.packages.context import BuildContext

# Standard packages whose name is not their whole path are found under one of these.
_PARENTS = ("", "math/", "unicode/", "encoding/", "sync/", "path/", "net/", "os/", "container/", "hash/", "crypto/")


def evaluate_alone(text: str, context: BuildContext, location: Location | None = None) -> Operand:
    """The expression sees the package at `location`, and standard packages by name. Raises `SourceError`."""
    source = SourcePackage(location or _empty_package(), context)
    if not source.go_files:
        raise UsageError(source.explain_emptiness())
    info = Info()
    declarations = Declarations(source, info)
    scope = info.scopes[declarations.files[0]]
    for node in parse_expr(FileSet(), SourceFile("<expression>", text)).walk():
        if isinstance(node, nodes.Selector) and isinstance(node.x, nodes.Ident) and not scope.find(node.x.name):
            name = node.x.name
            found = (UNSAFE if name == "unsafe" else declarations.imported(parent + name) for parent in _PARENTS)
            if package := next(filter(None, found), None):
                imported = PackageName(name, INVALID, declarations.package)
                imported.imported = package
                scope.insert(imported)
    return declarations.evaluate(text)


def _empty_package() -> Location:
    return Location(memory_folder({"main.go": "package main"}), {GO: ["main.go"]})
