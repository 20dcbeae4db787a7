"""The variables that `//go:embed` fills from files."""

from __future__ import annotations

from gotool.compile.definitions import Data
from gotool.compile.errors import Unsupported
from gotool.packages.buildable.directives import find_directives
from gotool.packages.buildable.embeds import gather_files, holds_one_file, target_of
from gotool.source import MAX_SOURCE_BYTES, Diagnostic, SourceError
from gotool.types.model import STRING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from gotool.compile.sources import Unit
    from gotool.packages.buildable.directives import Directive
    from gotool.syntax import nodes
    from gotool.types.objects import Var


def embed_directives(file: nodes.File) -> dict[nodes.Node | None, list[Directive]]:
    """A file's directives, by the spec that each applies to."""
    found: dict[nodes.Node | None, list[Directive]] = {}
    for directive in find_directives(file):
        if directive.verb == "embed":
            found.setdefault(target_of(directive), []).append(directive)
    return found


def embedded_value(unit: Unit, variable: Var, directives: list[Directive], order: Literal["little", "big"]) -> Data:
    """The value of a string or a byte slice. Raises `SourceError` if Go would refuse it, and `Unsupported`."""
    folder, paths = unit.declarations.source.folder, set[str]()
    if not holds_one_file(variable.type):
        raise Unsupported(f"embedding files in a variable of type {variable.type}", variable.pos)
    problems = [problem for directive in directives for problem in gather_files(folder, directive, paths)]
    if not problems and len(paths) != 1:
        problems.append((variable.pos, f"go:embed needs one file for type {variable.type}, not {len(paths)}"))
    if problems:
        raise SourceError(Diagnostic(unit.declarations.fileset.position(pos), text) for pos, text in problems)
    contents, is_string = folder.read(paths.pop()), bool(variable.type.underlying.flags & STRING)
    if len(contents) > MAX_SOURCE_BYTES:
        raise Unsupported(f"embedding a file of more than {MAX_SOURCE_BYTES >> 20} MB", variable.pos)
    header = Data(variable.name, bytes(8) + len(contents).to_bytes(8, order) * (1 if is_string else 2))
    header.pointers.append((0, Data(variable.name, contents, is_writable=not is_string)))
    return header
