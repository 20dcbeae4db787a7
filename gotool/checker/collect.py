"""The first phase: makes an object for each package-level declaration, without yet looking at any type."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.config import LATEST_MINOR, minor_version
from gotool.checker.context import Context, Declaration, FileState
from gotool.checker.declarations import check_variable_count, constant_lines, resolve
from gotool.checker.imports import check_import_conflicts, declare_import
from gotool.checker.operand import INVALID_TYPE
from gotool.checker.signatures import split_receiver
from gotool.syntax import nodes
from gotool.types.objects import Func, Scope, TypeName, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.checker.context import Unit
    from gotool.types.objects import Object

#: A `//go:build` line can change a file's language only since this version, so it never selects an older one.
_OLDEST_FILE_VERSION = 21


def collect_objects(unit: Unit, files: Sequence[nodes.File]) -> None:
    collector = _Collector(unit)
    contexts = [collector.add_file(file) for file in files if _belongs(unit, file)]
    if not unit.lazy:
        for cx in contexts:
            check_import_conflicts(cx)
    for method, name in collector.methods:
        through_pointer, base = _receiver_base(unit, name)
        if base is not None:
            method.pointer_receiver |= through_pointer
            unit.methods.setdefault(base, []).append(method)


def _belongs(unit: Unit, file: nodes.File) -> bool:
    """The first file names the package."""
    name, package = file.package, unit.package
    if not package.name and name.name == "_":
        unit.reporter.error(name.pos, Code.BLANK_PKG_NAME, "invalid package name _")
        return True
    package.name = package.name or name.name
    if name.name != package.name:
        unit.reporter.error(file.pos, Code.MISMATCHED_PKG_NAME, "package %s; expected package %s", name, package.name)
    return name.name == package.name


def _language_version(unit: Unit, file: nodes.File) -> int:
    own = minor_version(file.go_version)
    version = minor_version(unit.config.go_version) if own is None else max(own, _OLDEST_FILE_VERSION)
    if version is not None and version > LATEST_MINOR:
        template = "%s requires newer Go version go1.%d (gotool knows go1.%d)"
        if own is not None or not unit.files:
            unit.reporter.error(
                file.package.pos, Code.TOO_NEW, template, "file" if own else "package", version, LATEST_MINOR
            )
    return LATEST_MINOR if version is None else version


class _Collector:
    __slots__ = ("methods", "resolver", "unit")

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.resolver = lambda declared: resolve(unit, declared)  # `partial` would recurse on the C stack
        self.methods: list[tuple[Func, str]] = []  #: each with the name in its receiver

    def add_file(self, file: nodes.File) -> Context:
        unit = self.unit
        version = _language_version(unit, file)
        state = unit.files[file] = FileState(Scope(unit.package.scope), version, file.source.text)
        cx = Context(unit, state, state.scope, {})
        if unit.info is not None:
            unit.info.scopes[file] = state.scope
        for decl in file.decls:
            if isinstance(decl, nodes.FuncDecl):
                self._function(cx, decl)
            elif isinstance(decl, nodes.GenDecl) and decl.keyword == "const":
                self._constants(cx, decl)
            elif isinstance(decl, nodes.GenDecl):
                for spec in decl.specs:
                    if isinstance(spec, nodes.ImportSpec):
                        declare_import(cx, spec)
                    elif isinstance(spec, nodes.ValueSpec):
                        self._variables(cx, spec)
                    else:
                        declared = TypeName(spec.name.name, INVALID_TYPE, cx.package, spec.pos)
                        self._declare(cx, spec.name, declared, Declaration(state, spec))
        return cx

    def _constants(self, cx: Context, group: nodes.GenDecl) -> None:
        for line in constant_lines(cx, group):
            for name, declared, declaration in line:
                self._declare(cx, name, declared, declaration)

    def _variables(self, cx: Context, spec: nodes.ValueSpec) -> None:
        check_variable_count(cx, spec)
        variables = [Var(name.name, INVALID_TYPE, cx.package, name.pos) for name in spec.names]
        shared = None
        if len(spec.values) == 1:
            shared = Declaration(cx.file, spec, spec.type, spec.values[0], together=variables)
        for index, name in enumerate(spec.names):
            e = spec.values[index] if index < len(spec.values) else None
            self._declare(cx, name, variables[index], shared or Declaration(cx.file, spec, spec.type, e))

    def _function(self, cx: Context, decl: nodes.FuncDecl) -> None:
        name = decl.name
        function = Func(name.name, INVALID_TYPE, cx.package, name.pos)
        self._register(function, Declaration(cx.file, decl))
        if cx.info is not None:
            cx.info.defs[name] = function
        if decl.recv is not None and decl.recv.fields:
            function.pointer_receiver, base, _ = split_receiver(decl.recv.fields[0].type)
            if isinstance(base, nodes.Ident) and name.name != "_":
                self.methods.append((function, base.name))
            if decl.type.type_params is not None:
                cx.requires(27, decl.type.type_params.fields[0].pos, "generic method")
            return
        if decl.recv is not None:
            cx.error(decl.recv.pos, Code.BAD_RECV, "method has no receiver")
        if _is_entry_point(cx, name):
            _check_entry_point(cx, decl)
        elif decl.type.type_params is not None:
            cx.requires(18, decl.type.type_params.fields[0].pos, "type parameter")
        if name.name != "init":  # which nothing can refer to, so that there may be many
            cx.declare(cx.package.scope, name, function)

    def _declare(self, cx: Context, name: nodes.Ident, declared: Object, declaration: Declaration) -> None:
        if _is_entry_point(cx, name):
            cx.error(name.pos, _entry_point_code(name), "cannot declare %s - must be func", name)
        else:
            cx.declare(cx.package.scope, name, declared)
            self._register(declared, declaration)

    def _register(self, declared: Object, declaration: Declaration) -> None:
        declared.resolver = self.resolver
        self.unit.declarations[declared] = declaration


def _is_entry_point(cx: Context, name: nodes.Ident) -> bool:
    return name.name == "init" or name.name == "main" == cx.package.name


def _entry_point_code(name: nodes.Ident) -> Code:
    return Code.INVALID_INIT_DECL if name.name == "init" else Code.INVALID_MAIN_DECL


def _check_entry_point(cx: Context, decl: nodes.FuncDecl) -> None:
    name, signature = decl.name, decl.type
    if signature.type_params is not None:
        template = "func %s must have no type parameters"
        cx.error(signature.type_params.fields[0].pos, _entry_point_code(name), template, name)
    if signature.params.fields or signature.results is not None:
        cx.error(name.pos, _entry_point_code(name), "func %s must have no arguments and no return values", name)
    if name.name == "init" and decl.body is None:
        cx.error(name.pos, Code.MISSING_INIT_BODY, "func init must have a body")


def _receiver_base(unit: Unit, name: str) -> tuple[bool, Object | None]:
    """The defined type that a receiver names, through aliases, and whether one of those is of a pointer."""
    through_pointer = False
    seen = set()
    while (declared := unit.package.scope.objects.get(name)) is not None and declared not in seen:
        seen.add(declared)
        spec = unit.declarations[declared].node
        if not isinstance(spec, nodes.TypeSpec):
            break
        if not spec.assign:
            return through_pointer, declared
        pointer, base, args = split_receiver(spec.type)
        if args or not isinstance(base, nodes.Ident) or (pointer and through_pointer):
            break
        through_pointer |= pointer
        name = base.name
    return False, None
