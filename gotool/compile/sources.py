"""Finds the source of a function or a variable, in any package, and checks as little of it as compiling needs.

Each package is checked against the export data of its imports, so one declaration may be two objects: the one in its
own package, and the one that importers see. Everything here therefore goes by import paths and names.
"""

from __future__ import annotations

import os
from functools import cached_property

from gotool.checker import Info
from gotool.checker.config import LATEST_MINOR, minor_version
from gotool.compile.errors import Unsupported
from gotool.obj.origin import GoOrigin
from gotool.packages.declarations import Declarations
from gotool.packages.folders import DiskFolder
from gotool.packages.library import may_be_standard
from gotool.packages.locations import GO, Location
from gotool.packages.selection import SourcePackage
from gotool.source import SourceError
from gotool.syntax import nodes
from gotool.syntax.parser import parse_body
from gotool.types.model import Named
from gotool.types.objects import Func, TypeName

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.obj.origin import Origin
    from gotool.packages.graph import Outline
    from gotool.source import Diagnostic
    from gotool.types.objects import Object, Package

RUNTIME = "gotool/runtime"  #: the path of the package that compiled code calls for help
_LIBRARY = os.path.join(os.path.dirname(__file__), "library")
#: These rely on how Go's own runtime represents types and goroutines, or on an operating system.
_REFUSED = frozenset(("runtime", "reflect", "internal/reflectlite", "internal/abi", "os", "syscall", "unique", "weak"))


def is_refused(path: str) -> bool:
    return path in _REFUSED


class Unit:
    """One package's source."""

    def __init__(self, declarations: Declarations, path: str) -> None:
        assert declarations.info
        self.declarations = declarations
        self.path = path
        self.imported_as = path  #: for gotool's own version of a package, that package's path
        self.info = declarations.info
        self.package = declarations.package
        self.link_names = declarations.source.link_names
        self._bodies = declarations.bodies
        self._origins: dict[int, Origin] = {}

    @cached_property
    def functions(self) -> dict[int, nodes.FuncDecl]:
        """The function declarations, by the position of each one's name, which is also that of its object."""
        return {decl.name.pos: decl for _, decl in self.declarations.functions()}

    def function(self, name: str, receiver: str = "") -> Func | None:
        found = self.package.scope.lookup(receiver or name)
        if receiver:
            base = found.type.actual if isinstance(found, TypeName) else None
            found = base.method(name) if isinstance(base, Named) else None
        return found if isinstance(found, Func) and found.pos in self.functions else None

    def body(self, function: nodes.FuncDecl) -> nodes.Block | None:
        """Parse and check a function's body. Raises `SourceError` for a syntax error; `errors_in` has the others."""
        if function not in self._bodies:
            self.info.defs[function.name].resolve()
            body = self._bodies[function] = parse_body(self.file_at(function.pos), function)
            if body:
                self.declarations.checker.check_body(function, body)
        return self._bodies[function]

    def check_value(self, variable: Object, value: nodes.Expr) -> None:
        """Check a package-level variable's initialiser, with the function literals in it."""
        variable.resolve()
        if "func" in self.text(value):
            for node in value.walk():
                if isinstance(node, nodes.FuncLit):
                    self.declarations.checker.check_body(node, node.body)

    def errors_in(self, node: nodes.Node) -> list[Diagnostic]:
        if not (diagnostics := self.declarations.checker.diagnostics):
            return []
        start, end = map(self.declarations.fileset.position, (node.pos, node.end))
        first, last = (start.line, start.column), (end.line, end.column)
        return [each for each in diagnostics if each.file == start.file and first <= (each.line, each.column) < last]

    def unchecked(self, pos: int) -> Unsupported:
        """The refusal of code that has no type, because of an error in something that it uses."""
        causes = [f"{each.position}: {each.message}" for each in self.declarations.checker.diagnostics[:3]]
        return Unsupported("code that depends on a declaration or an import with errors", pos, causes[1:], *causes[:1])

    def file_at(self, pos: int) -> nodes.File:
        return next(file for file in reversed(self.declarations.files) if file.base <= pos)

    def text(self, node: nodes.Node) -> str:
        file = self.file_at(node.pos)
        return file.source.text[node.pos - file.base : node.end - file.base]

    def origin(self, pos: int) -> Origin:
        if pos not in self._origins:
            file = self.file_at(pos)
            self._origins[pos] = GoOrigin(file.source, file.source.position(pos - file.base).line)
        return self._origins[pos]

    def shares_loop_variables(self, pos: int) -> bool:
        """Whether a loop has the same variables in every iteration, as all did before Go 1.22."""
        module = self.declarations.source.module
        version = minor_version(self.file_at(pos).go_version) or minor_version(module.go_version if module else "")
        return (version or LATEST_MINOR) < 22


class Sources:
    """The package that is being run, and all that it imports."""

    def __init__(self, root: Declarations) -> None:
        source = root.source
        # Outside a module a package's path is its name, which a standard package may have too.
        self.root = Unit(root, source.import_path if source.module else f"_/{source.import_path}")
        self._units: dict[str, Unit | None] = {self.root.path: self.root}
        self._replacements: dict[str, Unit | None] = {}
        self._dependencies: dict[bool, dict[str, list[str]]] = {}
        self._own: dict[Package, Unit] = {root.package: self.root}

    def path_of(self, package: Package | None) -> str:
        return "" if package is None else self._own[package].path if package in self._own else package.path

    def outline(self, path: str) -> Outline | None:
        root = self.root.declarations
        return root.loader.exports(root.source).graph.outline(path, root.source.folder)

    def dependencies(self, *, standard: bool) -> dict[str, list[str]]:
        """The root and what it imports, each after its own imports and with their paths."""
        if standard not in self._dependencies:
            found = self._dependencies[standard] = {}
            entered = set()

            def visit(path: str, imports: list[str]) -> None:
                entered.add(path)
                wanted = (each for each in imports if standard or not may_be_standard(each) or self._is_local(each))
                for outline in filter(None, map(self.outline, wanted)):
                    if outline.path not in entered:
                        visit(outline.path, outline.imports)
                found[path] = imports

            visit(self.root.path, self.root.declarations.source.imports)
        return self._dependencies[standard]

    def _is_local(self, path: str) -> bool:
        """Whether a path without a dot belongs to the user's own module."""
        module = self.root.declarations.source.module
        return bool(module and not module.in_goroot and module.folder_of(path))

    def unit(self, path: str) -> Unit | None:
        """A package's source. None if it has none here, as with the standard library unless Go is installed."""
        if path not in self._units:
            outline = self.outline(path)
            self._units[path] = self._read(Location(outline.folder), path) if outline and not outline.shipped else None
        return self._units[path]

    def replacement(self, path: str) -> Unit | None:
        """gotool's own version of some functions and variables of a package. A method `T.M` is the function `T_M`."""
        if path not in self._replacements:
            name = path.removeprefix("vendor/").replace("/", "-") + GO
            self._replacements[path] = None
            if path != self.root.path and os.path.isfile(os.path.join(_LIBRARY, name)):
                own_path = path if path == RUNTIME else f"gotool/{path}"
                unit = self._read(Location(DiskFolder(_LIBRARY), {GO: [name]}), own_path)
                unit.imported_as = path
                self._replacements[path] = self._units[own_path] = unit
        return self._replacements[path]

    def function(self, path: str, name: str, receiver: str = "") -> tuple[Unit, Func] | None:
        """The function or method that a call reaches, with its package. gotool's own version of it comes first.

        Raises `SourceError` if the package's declarations have a syntax error.
        """
        own = self.replacement(path)
        if own and (found := own.function(f"{receiver}_{name}" if receiver else name)):
            return own, found
        if is_refused(path) and path != self.root.path:
            return None
        unit = self.unit(path)
        found = unit.function(name, receiver) if unit else None
        return (unit, found) if unit and found else None

    def _read(self, location: Location, path: str) -> Unit:
        root = self.root.declarations
        location.main = root.source.main_module
        source = SourcePackage(location, root.source.context)
        source.import_path, source.toolchain = path, root.source.toolchain
        if location.named:
            source.module = None
        try:
            unit = Unit(Declarations(source, Info(), root.loader), path)
        except SourceError as error:
            raise Unsupported(f"package {path}, which does not parse,", notes=[str(error.diagnostics[0])]) from None
        self._own[unit.package] = unit
        return unit
