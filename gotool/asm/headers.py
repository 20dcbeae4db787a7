"""Finds what `#include` names: beside the source, in the `-I` folders, or among our own headers."""

from __future__ import annotations

import os
import re

from gotool.obj.origin import AsmError
from gotool.packages.folders import DiskFolder
from gotool.source import SourceError, SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from gotool.packages.folders import Folder

_BUILT_IN = ("textflag.h", "funcdata.h", "asm_ppc64x.h")


class Headers:
    def __init__(
        self,
        beside: Folder,
        folders: Sequence[str] = (),
        go_macros: Callable[[set[str]], dict[str, str]] | None = None,
    ) -> None:
        """`go_macros` stands for go_asm.h: it gives the values of those names that the package's Go files define."""
        self._folders = [beside, *map(DiskFolder, folders)]
        self._go_macros = go_macros

    def find(self, name: str) -> SourceFile | None:
        """The header's text, or None for a go_asm.h that is to be computed."""
        for folder in self._folders:
            if folder.has(name):
                path = folder.path_of(name)
                return SourceFile.decode(os.path.normpath(path) if ".." in name else path, folder.read(name))
        if name == "go_asm.h":
            return None
        if name in _BUILT_IN:
            return SourceFile.decode(name, DiskFolder(os.path.join(os.path.dirname(__file__), "include")).read(name))
        places = ", ".join(folder.path for folder in self._folders)
        raise AsmError(
            f"#include: cannot find {name}", [f"looked in {places} and the standard headers; -I adds a folder"]
        )

    def with_included(self, file: SourceFile) -> list[SourceFile]:
        """A file and all headers that it may include, whichever way its conditions go."""
        sources, names = [file], set[str]()
        for source in sources:
            for name in {*re.findall(r'#\s*include\s*"([^"\n]+)"', source.text)} - names:
                names.add(name)
                try:
                    sources += [header] if (header := self.find(name)) else []
                except (AsmError, SourceError):  # Assembling the file reports these.
                    continue
        return sources

    def go_declarations(self, sources: Iterable[SourceFile]) -> dict[str, str]:
        """The macros of go_asm.h that these files mention. Only those declarations are type-checked."""
        if not self._go_macros:
            return {}
        words = {word for source in sources for word in re.findall(r"//.*|([\w·∕]+)", source.text)}
        return self._go_macros({word for word in words if "_" in word})
