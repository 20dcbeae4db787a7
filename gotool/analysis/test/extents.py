"""What the calls in a package's source say about the memory behind each pointer that they pass to assembly.

Go cannot start on its build without this. So it needs only the syntax of the Go files, and is cached. `notes` works it
out.
"""

from __future__ import annotations

import os
from zlib import crc32

from gotool import cache
from gotool.analysis.test.pointers import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.test.pointers import Position
    from gotool.packages.selection import SourcePackage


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
