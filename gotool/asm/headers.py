"""Finds what `#include` names: beside the source, in the `-I` folders, or among our own headers."""

from __future__ import annotations

import os

from gotool.obj.origin import AsmError
from gotool.source import SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

_BUILT_IN = os.path.join(os.path.dirname(__file__), "include")


def read_file(path: str) -> SourceFile | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return SourceFile.decode(path, file.read())


class Headers:
    def __init__(
        self,
        beside: Callable[[str], SourceFile | None],
        folders: Sequence[str] = (),
        go_macros: Callable[[set[str]], dict[str, str]] | None = None,
    ) -> None:
        """`go_macros` stands for go_asm.h: it gives the values of those names that the package's Go files define."""
        self._beside = beside
        self._folders = folders
        self._go_macros = go_macros

    def find(self, name: str) -> SourceFile | None:
        """The header's text, or None for a go_asm.h that is to be computed."""
        if header := self._beside(name):
            return header
        for folder in self._folders:
            if header := read_file(os.path.join(folder, name)):
                return header
        if name == "go_asm.h":
            return None
        if name in os.listdir(_BUILT_IN) and (header := read_file(os.path.join(_BUILT_IN, name))):
            return SourceFile(name, header.text)
        places = ", ".join(["beside the source", *(f"in {folder}" for folder in self._folders)])
        raise AsmError(
            f"#include: cannot find {name}", [f"looked {places} and among the standard headers; -I adds a folder"]
        )

    def go_declarations(self, sources: Iterable[SourceFile]) -> dict[str, str]:
        """The macros of go_asm.h that these files mention. Only those declarations are type-checked."""
        import re

        if not self._go_macros:
            return {}
        return self._go_macros({word for source in sources for word in re.findall(r"\w+", source.text) if "_" in word})
