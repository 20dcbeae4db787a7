"""Reads where the pointers that a package passes to assembly come from, and has the program note their extents.

A pointer's type does not say it: `&a[i]` points to one element, and the assembly may use all of `a`. So each such
argument is rewritten, in the copy of the file that Go builds, to leave a *note* of where `a` lies:

    block(&p[8])      becomes      block(&p[gotoolExtent(0, Pointer(&p[8]), 8, len(p), Sizeof(p[8]))])

No line moves. A note is three words: the pointer itself, so that it is never taken for another call's, and the start
and the size of what it points into.
"""

from __future__ import annotations

import re
from contextlib import suppress

from gotool.analysis.test.pointers import Source
from gotool.source import FileSet, SourceError
from gotool.syntax import nodes
from gotool.syntax.parser import parse_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.test.pointers import Position
    from gotool.packages.selection import SourcePackage
    from gotool.source import SourceFile

_NO_POINTER = re.compile(r"u?int(8|16|32|64|ptr)?|float(32|64)|complex(64|128)|byte|rune|bool|string")
_MAY_HAVE_NO_BODY = re.compile(r"^func .*[^{}\s]\s*$", re.MULTILINE)
_MAY_DECLARE_LEN = re.compile(r"(?<![\w.])len\b(?!\()")
_UNSAFE = "gotoolUnsafe"
_HELPER = """\
package {package}

import "unsafe"

type gotoolInt = int

var gotoolExtents = struct {{
	label [{label_size}]byte
	notes [{count}][3]uintptr
}}{{label: [...]byte{{{label}}}}}

// gotoolLength is len of a slice, where that name means something else.
func gotoolLength(slice interface{{}}) int {{
	return (*[2]*[3]int)(unsafe.Pointer(&slice))[1][1]
}}

func gotoolExtent(slot int, p unsafe.Pointer, index, length int, size uintptr) int {{
	note := &gotoolExtents.notes[slot]
	note[0], note[1], note[2] = uintptr(p), uintptr(p)-uintptr(index)*size, uintptr(length)*size
	return index
}}
"""


class Reader:
    """Works out the attributes of `Extents`."""

    def __init__(self, source: SourcePackage, label: str) -> None:
        pointers = _pointer_parameters(source)
        self.sources: dict[Position, set[Source]] = {}
        self.slots: dict[Position, int] = {}
        self.overlay: dict[str, str] = {}
        self._pointers, self._package = pointers, source.name
        self._length = "len({})"  # How the file that is being read can say that.
        mention = re.compile(rf"\b(?:{'|'.join(map(re.escape, pointers))})\b")
        for file in (*source.go_files, *source.test_files) if pointers else ():
            if mention.search(file.text):
                self._read(file)
        if self.slots:
            numbers = ", ".join(map(str, label.encode()))
            helper = _HELPER.format(package=source.name, label=numbers, label_size=len(label), count=len(self.slots))
            self.overlay[source.folder.path_of("gotoolextents.go")] = helper

    def _read(self, source: SourceFile) -> None:
        try:
            file = parse_file(FileSet(), source)
        except SourceError:  # Go will say so.
            return
        if file.package.name != self._package:
            return
        edits: list[tuple[int, int, str]] = []
        self._length = "gotoolLength({}[:])" if _MAY_DECLARE_LEN.search(source.text) else "len({})"
        explained = {each.name for each in file.decls if isinstance(each, nodes.FuncDecl)}
        for node in file.walk():
            if isinstance(node, nodes.Call) and isinstance(node.func, nodes.Ident):
                explained.add(node.func)
                for position in self._pointers.get(node.func.name, ()):
                    edits += self._read_argument(file, (node.func.name, position), node.args[position : position + 1])
            elif isinstance(node, nodes.Ident) and node not in explained:  # The function is used as a value.
                for position in self._pointers.get(node.name, ()):
                    self.sources.setdefault((node.name, position), set()).add(Source.TYPED)
        if edits:
            edits.append((file.package.end, file.package.end, f'; import {_UNSAFE} "unsafe"'))
            self.overlay[source.name] = _edited(file, edits)

    def _read_argument(
        self, file: nodes.File, parameter: Position, found: list[nodes.Expr]
    ) -> list[tuple[int, int, str]]:
        """Record where one argument comes from. Returns the start, the end and the new text of what must change."""
        sources = self.sources.setdefault(parameter, set())
        argument, is_converted = _unconverted(found[0]) if found else (None, True)
        buffer, index = _element(argument)
        if not argument or not buffer or not all(map(_can_repeat, filter(None, (buffer, index)))):
            sources.add(Source.UNKNOWN if buffer or is_converted else _plain_source(argument))
            return []
        sources.add(Source.ELEMENT)
        slot = self.slots.setdefault(parameter, len(self.slots))
        pointer, whole, at = (_text(file, each) if each else "0" for each in (argument, buffer, index))
        size, length = f"{_UNSAFE}.Sizeof({whole}[{at}])", self._length.format(whole)
        note = f"gotoolExtent({slot}, {_UNSAFE}.Pointer({pointer}), gotoolInt({at}), {length}, {size})"
        if "\n" in note:
            return []
        return [(index.pos, index.end, note) if index else (buffer.end, buffer.end, f"[{note}:]")]


def _pointer_parameters(source: SourcePackage) -> dict[str, list[int]]:
    """The positions of the parameters that may be pointers, for each function with no body that has any."""
    found = {}
    for text in (each for each in source.go_files if _MAY_HAVE_NO_BODY.search(each.text)):
        with suppress(SourceError):
            for each in parse_file(FileSet(), text, skip_bodies=True).decls:
                if isinstance(each, nodes.FuncDecl) and not each.body and not each.recv:
                    found[each.name.name] = list(_positions(each.type.params))
    return {name: positions for name, positions in found.items() if positions}


def _positions(parameters: nodes.FieldList) -> Iterator[int]:
    types = (field.type for field in parameters.fields for _ in range(len(field.names) or 1))
    for position, type in enumerate(types):
        is_plain = isinstance(type, nodes.Ident) and _NO_POINTER.fullmatch(type.name)
        if not is_plain and not isinstance(type, nodes.ArrayType):
            yield position


def _text(file: nodes.File, node: nodes.Node) -> str:
    return file.source.text[node.pos - file.base : node.end - file.base]


def _edited(file: nodes.File, edits: list[tuple[int, int, str]]) -> str:
    text = file.source.text
    for start, end, new in sorted(edits, reverse=True):
        text = text[: start - file.base] + new + text[end - file.base :]
    return text


def _is_unsafe(e: nodes.Expr, name: str) -> bool:
    return isinstance(e, nodes.Selector) and getattr(e.x, "name", "") == "unsafe" and name in ("", e.name.name)


def _unconverted(e: nodes.Expr) -> tuple[nodes.Expr, bool]:
    """What is inside any conversions to pointer types, and whether `unsafe` has a part in the expression."""
    is_unsafe = any(isinstance(each, nodes.Expr) and _is_unsafe(each, "") for each in e.walk())
    while isinstance(e := nodes.unparen(e), nodes.Call) and len(e.args) == 1:
        if not (isinstance(nodes.unparen(e.func), nodes.Star) or _is_unsafe(e.func, "Pointer")):
            break
        e = e.args[0]
    return e, is_unsafe


def _element(e: nodes.Expr | None) -> tuple[nodes.Expr | None, nodes.Expr | None]:
    """The `a` and `i` of `&a[i]`, or the `a` of `unsafe.SliceData(a)`."""
    if isinstance(e, nodes.Call) and _is_unsafe(e.func, "SliceData") and len(e.args) == 1:
        return e.args[0], None
    if isinstance(e, nodes.Unary) and e.op == "&" and isinstance(inner := nodes.unparen(e.x), nodes.Index):
        return inner.x, inner.indices[0]
    return None, None


def _plain_source(e: nodes.Expr | None) -> Source:
    if not (isinstance(e, nodes.Unary) and e.op == "&"):
        return Source.TYPED
    return Source.VARIABLE if isinstance(e.x, nodes.Ident) else Source.FIELD


def _can_repeat(e: nodes.Expr) -> bool:
    """Whether it has no effect, and is no row of a larger array, into whose next row the assembly may go on."""
    parts = list(e.walk())
    calls = (each for each in parts if isinstance(each, nodes.Call))
    has_effect = any(getattr(call.func, "name", "") not in ("len", "cap", "int") for call in calls)
    is_other = any(isinstance(each, nodes.CompositeLit) or getattr(each, "op", "") == "<-" for each in parts)
    return not (has_effect or is_other or isinstance(nodes.unparen(e), nodes.Index))
