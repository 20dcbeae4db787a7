"""What the calls in a package's source say about the memory behind each pointer that they pass to assembly.

Go cannot start on its build without this. So it needs only the syntax of the Go files, and is cached. `notes` works it
out.
"""

from __future__ import annotations

import os
from enum import Enum, auto
from zlib import crc32

from gotool import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.selection import SourcePackage

    #: A function's name, and the position of one of its parameters.
    Position = tuple[str, int]


class Source(Enum):
    """Where a pointer argument comes from."""

    VARIABLE = auto()  #: `&x`
    FIELD = auto()  #: `&x.f`
    ELEMENT = auto()  #: `&a[i]` or `unsafe.SliceData(a)`, which leaves a note
    TYPED = auto()  #: any other expression that has the parameter's type by the rules of safe Go
    UNKNOWN = auto()  #: a conversion through `unsafe`, or an element for which no note can be left


class Extents:
    """Where the pointer arguments in one package come from."""

    def __init__(self, source: SourcePackage) -> None:
        #: The text that lies just before the package's notes in a program, which has no symbols to find them by.
        self.label = f"gotool's extents of {crc32(source.import_path.encode()):08x}".ljust(32, ".")
        self.slots: dict[Position, int]  #: The index of the note for each parameter that has one.
        self.overlay: dict[str, str]  #: The files that Go must build in place of the package's, by path.
        name = f"{os.path.abspath(source.folder.path)} {source.context.goarch}"
        texts = {each.name: each.text for each in (*source.go_files, *source.test_files)}
        key = cache.version("analysis/test"), self.label, texts
        if not (found := cache.load("extents", name, key)):
            from gotool.analysis.test.notes import Reader

            reader = Reader(source, self.label)
            sources = {position: [each.value for each in kinds] for position, kinds in reader.sources.items()}
            cache.store("extents", name, key, found := (sources, reader.slots, reader.overlay))
        sources, self.slots, self.overlay = found
        self.sources = {position: set(map(Source, kinds)) for position, kinds in sources.items()}
