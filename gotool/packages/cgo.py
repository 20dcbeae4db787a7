"""Names cgo as the cause, where errors come from leaving out the files that need it."""

from __future__ import annotations

import re

from gotool.packages.locations import Location
from gotool.packages.selection import NEEDS_CGO, SourcePackage, cgo_import
from gotool.source import Diagnostic
from gotool.syntax import header

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.packages.graph import Outline
    from gotool.packages.loader import Loader
    from gotool.source import Position

    Missing = dict[Diagnostic, str]  #: errors, each with the name that was not found

_MISSING_NAME = r"(?:^undefined: (?:(\w+)\.)?|no field or method |missing method )(\w+)"


def needs_cgo(source: SourcePackage, *notes: str) -> Diagnostic:
    """Points to the package's first `import "C"`."""
    file = min(source.cgo_files, key=lambda each: cgo_import(each) is None)
    return Diagnostic(file.position(cgo_import(file) or 0), f"package {source.name} {NEEDS_CGO}", notes, "cgo")


def blame_cgo(loader: Loader, source: SourcePackage, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Replace the errors about names that are in the files left out, here or in an import, by one a package."""
    missing: dict[str, Missing] = {}  # by the name of the package, which is "" for this one
    for diagnostic in diagnostics:
        if match := re.search(_MISSING_NAME, diagnostic.message):
            missing.setdefault(match[1] or "", {})[diagnostic] = match[2]
    causes = []
    explained = _in_cgo_files(missing.pop("", {}), source)
    if explained:
        causes.append(needs_cgo(source, _note(explained)))
    for position, outline in _imports(loader, source) if missing else ():
        dependency = SourcePackage(Location(outline.folder), source.context)
        if blamed := _in_cgo_files(missing.pop(outline.name, {}), dependency):
            causes.append(Diagnostic(position, f"package {outline.path} {NEEDS_CGO}", [_note(blamed)], "cgo"))
            explained |= blamed
    return causes + [each for each in diagnostics if each not in explained]


def _imports(loader: Loader, source: SourcePackage) -> Iterator[tuple[Position, Outline]]:
    """Those that have source of their own."""
    graph = loader.exports(source).graph
    for file in source.go_files:
        for offset, path in header.imports(file.text):
            if (outline := graph.outline(path, source.folder)) and not outline.shipped:
                yield file.position(offset), outline


def _in_cgo_files(missing: Missing, source: SourcePackage) -> Missing:
    words = {word for file in source.cgo_files for word in re.findall(r"\w+", file.text)} if missing else set()
    return {diagnostic: name for diagnostic, name in missing.items() if name in words}


def _note(missing: Missing) -> str:
    names = sorted(set(missing.values()))
    return f"its files for cgo are left out, and with them {', '.join(names[:5])}" + " …" * (len(names) > 5)
