"""Evaluates an expression or a type that stands in no file, and describes it."""

from __future__ import annotations

from gotool import constant
from gotool.checker import Info, Mode
from gotool.checker.guard import deep_recursion
from gotool.checker.operand import composite_kind
from gotool.errors import UsageError
from gotool.packages.declarations import Declarations
from gotool.packages.folders import memory_folder
from gotool.packages.locations import GO, Location
from gotool.packages.selection import SourcePackage
from gotool.source import FileSet, SourceError, SourceFile
from gotool.syntax import nodes
from gotool.syntax.parser import parse_expr
from gotool.types.format import Printer
from gotool.types.lookup import method_set
from gotool.types.model import INVALID, Interface, Pointer, Struct
from gotool.types.objects import PackageName
from gotool.types.sizes import TOO_LARGE
from gotool.types.universe import UNSAFE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gotool.checker import Operand
    from gotool.packages.context import BuildContext
    from gotool.types.model import Type
    from gotool.types.objects import Package
    from gotool.types.sizes import Sizes

# Standard packages whose name is not their whole path are found under one of these.
_PARENTS = ("", "math/", "unicode/", "encoding/", "sync/", "path/", "net/", "os/", "container/", "hash/", "crypto/")


class Description:
    """What `check -c` says of an operand. Of a type it also gives the layout and the methods."""

    def __init__(self, operand: Operand, package: Package, sizes: Sizes) -> None:
        self._operand = operand
        self._show = Printer(lambda other: "" if other is package else other.name)
        self._layout: dict[str, Any] = {}
        if operand.mode is Mode.TYPE:
            t = operand.type
            self._layout = {"underlying": self._show(t.underlying), "size": sizes.sizeof(t), "align": sizes.alignof(t)}
            self._layout |= {"fields": self._fields(t, sizes), "methods": self._methods(t, package)}

    def _fields(self, t: Type, sizes: Sizes) -> list[dict[str, Any]]:
        if not isinstance(t.underlying, Struct):
            return []
        offsets, fields = sizes.offsets(t), []
        ends = [*offsets[1:], sizes.sizeof(t)]
        for field, offset, following in zip(t.underlying.fields, offsets, ends, strict=False):
            size = sizes.sizeof(field.type)
            padding = 0 if TOO_LARGE in (offset, size, following) else following - offset - size
            place = {"offset": offset, "size": size, "padding": padding}
            fields.append({"name": field.name, "type": self._show(field.type), "embedded": field.embedded, **place})
        return fields

    def _methods(self, t: Type, package: Package) -> list[dict[str, Any]]:
        """The methods that the package can call on a variable of the type."""
        of_values = set(method_set(t))
        return [
            {"name": method.name, "signature": self._show(method.type), "pointer": method not in of_values}
            for method in method_set(Pointer(t)) or method_set(t)
            if method.is_called(method.name, package)
        ]

    def as_dict(self) -> dict[str, object]:
        x = self._operand
        value = None if x.value is None else constant.exact(x.value)
        return {"description": str(x), "mode": str(x.mode), "type": str(x.type), "value": value, **self._layout}

    def lines(self) -> Iterator[str]:
        yield str(self._operand)
        if not (layout := self._layout):
            return
        t = self._operand.type
        kind = composite_kind(t.underlying) if isinstance(t.underlying, (Struct, Interface)) else layout["underlying"]
        yield f"{kind}, size {_bytes(layout['size'])}, align {layout['align']}"
        if layout["fields"]:
            yield "  offset    size  field"
        for field in layout["fields"]:
            written = field["type"] if field["embedded"] else f"{field['name']} {field['type']}"
            yield f"{_bytes(field['offset']):>8}{_bytes(field['size']):>8}  {written}"
            if field["padding"]:
                yield f"{field['offset'] + field['size']:>8}{field['padding']:>8}  (padding)"
        for method in layout["methods"]:
            receiver = ("*" if method["pointer"] else "") + self._operand.text
            yield f"func ({receiver}) {method['name']}{method['signature'].removeprefix('func')}"


def _bytes(count: int) -> str:
    return "huge" if count == TOO_LARGE else str(count)


def describe(text: str, context: BuildContext, location: Location | None = None) -> Description:
    """Evaluate an expression, with the package at `location` and standard packages in scope. Raises `SourceError`."""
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
    with deep_recursion:
        description = Description(declarations.evaluate(text), declarations.package, declarations.sizes)
    if declarations.checker.diagnostics:  # in a method's signature, which is checked only when it is read
        raise SourceError(declarations.checker.diagnostics)
    return description


def _empty_package() -> Location:
    return Location(memory_folder({"main.go": "package main"}), {GO: ["main.go"]})
