"""Chooses the `_test.go` files to load. The others may have an `init` that reads the flags of `go test`."""

from __future__ import annotations

import re

from gotool.analysis.verify.callers.graph import CallGraph
from gotool.source import FileSet
from gotool.syntax import nodes
from gotool.syntax.parser import parse_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from gotool.source import SourceFile

_DRIVER_MARK = re.compile(r"//\s*gotool:\s*verify\b")


def needed_tests(tests: Sequence[SourceFile], twins: Collection[str]) -> list[SourceFile]:
    """The files with a driver or one of some twins, and those that declare what these use. Raises `SourceError`."""
    needed = [each for each in tests if _DRIVER_MARK.search(each.text) or any(f"func {n}(" in each.text for n in twins)]
    if not needed:
        return []
    fileset = FileSet()
    files = {each: parse_file(fileset, each, skip_bodies=True) for each in tests}
    for source in needed:
        declarations = CallGraph([files[source]]).declarations.values()
        used = {name for each in declarations for name in each.globals | each.selected}
        used.update(node.name for node in files[source].walk() if isinstance(node, nodes.Ident))
        needed += [each for each in tests if each not in needed and not used.isdisjoint(_declared(files[each]))]
    return [each for each in tests if each in needed]


def _declared(file: nodes.File) -> Iterator[str]:
    for decl in file.decls:
        if isinstance(decl, nodes.FuncDecl) and decl.name.name != "init":
            yield decl.name.name
        for spec in decl.specs if isinstance(decl, nodes.GenDecl) else ():
            if isinstance(spec, nodes.TypeSpec):
                yield spec.name.name
            elif isinstance(spec, nodes.ValueSpec):
                yield from (each.name for each in spec.names if each.name != "_")
