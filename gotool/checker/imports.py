"""Import declarations. A lazy check imports a package only when a name may come from it."""

from __future__ import annotations

import re

from gotool.checker.codes import Code
from gotool.checker.config import ImportFailure
from gotool.checker.operand import INVALID_TYPE
from gotool.syntax.literals import describe_character, string_value
from gotool.types.objects import Object, Package, PackageName, is_exported
from gotool.types.universe import UNSAFE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.syntax.nodes import ImportSpec

_ILLEGAL_IN_PATH = "!\"#$%&'()*,:;<=>?[\\]^`{|}\ufffd"


class UnboundImport(Object):
    """Holds, in a file's scope, the name that an import will probably declare."""

    __slots__ = ("spec",)
    spec: ImportSpec


def declare_import(cx: Context, spec: ImportSpec) -> None:
    if not cx.unit.lazy:
        _bind(cx, spec)
        return
    name = spec.name.name if spec.name else _likely_name(_path(spec))
    if name != "_":
        cx.file.unbound.append(spec)
        placeholder = UnboundImport(name, INVALID_TYPE)
        placeholder.spec = spec
        cx.file.scope.objects.setdefault(name, placeholder)


def find_through_imports(cx: Context, name: str) -> Object | None:
    """Look up a name that met a placeholder or nothing, importing no more packages than it takes."""
    file = cx.file
    while True:
        found = cx.scope.find(name)
        if isinstance(found, UnboundImport):
            del file.scope.objects[name]
            spec = found.spec
        elif found is None and file.unbound:
            spec = file.unbound[0]
        else:
            return found
        if spec in file.unbound:
            file.unbound.remove(spec)
            _bind(cx, spec)


def check_import_conflicts(cx: Context) -> None:
    """The spec: "no identifier may be declared in both the file and package block"."""
    for name, imported in cx.file.scope.objects.items():
        own = cx.package.scope.objects.get(name)
        if own is not None:
            source = imported if isinstance(imported, PackageName) else cx.file.dot_imports[imported]
            how = "import" if source is imported else "dot-import"
            message = f'%s already declared through {how} of package {source.imported.name} ("%s")'
            notes = [(source.pos, f"other declaration of {name}")]
            cx.error(own.pos, Code.DUPLICATE_DECL, message, name, source.imported.path, notes=notes)


def check_imports_used(cx: Context) -> None:
    for imported in cx.file.imports:
        if not imported.used and imported.name != "_":
            path = imported.imported.path
            renamed = "" if imported.name in (".", path.rpartition("/")[2]) else f" as {imported.name}"
            cx.error(imported.pos, Code.UNUSED_IMPORT, '"%s" imported%s and not used', path, renamed)


def _path(spec: ImportSpec) -> str:
    return string_value(spec.path.text).decode(errors="replace")


def _likely_name(path: str) -> str:
    """By custom a package's name is the end of its path, less a major version and any mention of Go."""
    directory, _, last = path.rpartition("/")
    if directory and last[:1] == "v" and last[1:].isdigit():
        last = directory.rpartition("/")[2]
    return last.removeprefix("go-").removeprefix("go.").partition(".")[0].removesuffix("-go")


def _bind(cx: Context, spec: ImportSpec) -> None:
    package = _import(cx, spec)
    if package is None:
        return
    name = spec.name.name if spec.name else package.name
    if name == "init":
        cx.error(spec.pos, Code.INVALID_INIT_DECL, "cannot import package as init - init must be a func")
        return
    declared = PackageName(name, INVALID_TYPE, cx.package, spec.pos)
    declared.imported = package
    if package.fake:
        declared.used = True
        cx.file.lost_names |= name == "."
        cx.file.lost_qualifier |= spec.name is None and not _qualifies_something(name, cx.file.text)
    cx.file.imports.append(declared)
    if cx.info is not None:
        if spec.name:
            cx.info.defs[spec.name] = declared
        else:
            cx.info.implicits[spec] = declared
    if name == ".":
        for member in [package.scope[each] for each in package.scope.names() if is_exported(each)]:
            _enter(cx, spec, member)
            cx.file.dot_imports.setdefault(member, declared)
    elif name != "_":
        _enter(cx, spec, declared)


def _qualifies_something(name: str, text: str) -> bool:
    """Then the guess at a missing package's name was right."""
    return re.search(rf"(?<![\w./-]){re.escape(name)}\.\w", text) is not None


def _enter(cx: Context, spec: ImportSpec, declared: Object) -> None:
    objects = cx.file.scope.objects
    holder = objects.get(declared.name)
    if holder is None or isinstance(holder, UnboundImport):
        objects[declared.name] = declared
    else:
        cx.redeclared(spec.pos, Code.DUPLICATE_DECL, "%s redeclared in this block", declared.name, holder)


def _import(cx: Context, spec: ImportSpec) -> Package | None:
    path, unit = _path(spec), cx.unit
    illegal = [char for char in path if char in _ILLEGAL_IN_PATH or char.isspace() or not char.isprintable()]
    if illegal or not path:
        problem = f"invalid character {describe_character(illegal[0])}" if path else "empty string"
        cx.error(spec.path.pos, Code.BAD_IMPORT_PATH, "invalid import path (%s)", problem)
        return None
    if path not in unit.imported:
        try:
            package = UNSAFE if path == "unsafe" else unit.config.importer(path)
            cx.package.imports.append(package)
        except ImportFailure as failure:
            cx.error(spec.path.pos, Code.BROKEN_IMPORT, "could not import %s (%s)", path, str(failure))
            package = Package(path, _likely_name(path.rstrip("/")))
            package.fake = True
        unit.imported[path] = package
    return unit.imported[path]
