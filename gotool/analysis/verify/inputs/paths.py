"""Paths: the names that hints, inputs and findings have for the parts of a function's arguments.

d.key       a field, with any embedded structs on the way spelled out
a[3]        one element of a buffer
a[i]        each element of a buffer
rows[]      each element of a slice or an array whose elements hold pointers; those are all made alike
"""

from __future__ import annotations

import re
from weakref import WeakKeyDictionary

from gotool.abi.layout import Kind, Layout, Layouts
from gotool.analysis.verify.inputs.refusals import HintError
from gotool.types import model
from gotool.types.lookup import lookup
from gotool.types.objects import Field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from gotool.packages.declarations import Declarations

EACH = "i"  #: The index that stands for every element.

_PATH = re.compile(r"(\w+)((?:\.\w+|\[\w*\])*)")
_STEP = re.compile(r"\.(\w+)|\[(\w*)\]")
_layouts: WeakKeyDictionary[Declarations, Layouts] = WeakKeyDictionary()


def new_layouts() -> Layouts:
    """Sizes and offsets are the same on all of our targets."""
    return Layouts("arm64")


def length_of(path: str) -> str:
    return f"len({path})"


def capacity_of(path: str) -> str:
    return f"cap({path})"


def steps_after(path: str, prefix: str) -> list[str] | None:
    """The field names and indexes that lead on from a prefix, or None if the path does not start with that."""
    if not path.startswith(prefix) or path[len(prefix) : len(prefix) + 1] not in ("", ".", "["):
        return None
    return [field or index for field, index in _STEP.findall(path, len(prefix))]


def element_of(layout: Layout, layouts: Layouts) -> Layout | None:
    """What a buffer or an array holds. An `unsafe.Pointer` points to bytes."""
    return layouts.of(model.BYTE) if layout.type.underlying is model.UNSAFE_POINTER else layout.element


class Paths:
    """Resolves paths from the parameters of one function."""

    def __init__(self, parameters: Mapping[str, model.Type], declarations: Declarations) -> None:
        self.layouts = _layouts.setdefault(declarations, new_layouts())
        self._parameters = parameters
        self._package = declarations.package

    def resolve(self, text: str) -> tuple[str, Layout]:
        """A path in its one spelling, with the layout of what it leads to. Raises `HintError`."""
        found = _PATH.fullmatch(text)
        if not found or found[1] not in self._parameters:
            raise HintError(f"there is no parameter {found[1] if found else text}")
        path, layout = found[1], self.layouts.of(self._parameters[found[1]])
        for field, index in _STEP.findall(found[2]):
            if field:
                names, layouts = zip(*self._select(path, layout, field), strict=True)
                path, layout = ".".join([path, *names]), layouts[-1]
            else:
                path, layout = self._index(path, layout, index)
        return path, layout

    def _select(self, path: str, layout: Layout, name: str) -> Iterator[tuple[str, Layout]]:
        selection = lookup(layout.type, name, self._package)
        if not isinstance(selection.object, Field):
            raise HintError(f"{path} has no field {name}")
        for index in selection.path:
            struct = layout.element if layout.kind is Kind.POINTER and layout.element else layout
            step, _, layout = struct.fields[index]
            yield str(step), layout

    def _index(self, path: str, layout: Layout, index: str) -> tuple[str, Layout]:
        element = element_of(layout, self.layouts)
        if element and layout.kind is Kind.POINTER and element.kind is Kind.ARRAY:
            element = element.element
        if not element:
            raise HintError(f"{path} has no elements")
        if element.has_pointers:
            return f"{path}[]", element
        return f"{path}[{int(index) if index.isdecimal() else EACH}]", element
