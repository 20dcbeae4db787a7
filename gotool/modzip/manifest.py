"""What a published module's go.mod must say."""

from __future__ import annotations

import re

from gotool.archive.module import MAX_FILE_SIZES, major_problem, major_suffix
from gotool.packages.gomod import parse_go_mod
from gotool.source import Diagnostic, Position, SourceError, SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.archive.module import Module
    from gotool.modzip.files import File
    from gotool.packages.gomod import ModuleFile


def find_go_mod(files: list[File]) -> File | None:
    return next((each for each in reversed(files) if each.name == "go.mod" and not each.is_link), None)


def read_go_mod(file: File, path: str) -> ModuleFile:
    """Read a go.mod as Go reads a dependency's. `path` is its name in messages. Raises `SourceError`."""
    if file.size > MAX_FILE_SIZES["go.mod"]:
        raise SourceError([Diagnostic(Position(path, 1, 1), "it is too large to be read")])
    source = SourceFile(path, b"".join(file.chunks()).decode(errors="surrogateescape"))
    return parse_go_mod(source, strict=False)


def go_mod_problems(file: File | None, module: Module) -> Iterator[str]:
    """Each way in which a go.mod, or the lack of one, keeps Go from using this version of this module."""
    if file is None:
        if major_suffix(module.path) and not module.path.startswith("gopkg.in/"):
            yield f"there is no go.mod, which a module with a path like {module.path} must have"
        return
    if module.version.endswith("+incompatible"):
        yield f"invalid version {module.version}: +incompatible is only for a module that has no go.mod"
    try:
        declared = read_go_mod(file, "go.mod")
    except SourceError as error:
        yield from ("; ".join([f"{each.position}: {each.message}", *each.notes]) for each in error.diagnostics)
        return
    if declared.path != module.path:
        yield f"go.mod: it declares the module {declared.path}, not {module.path}"
    for path, version in declared.requirements.items():
        if not re.fullmatch(r"v[0-9]+(\.[0-9]+(\.[0-9]+([-+].+)?)?)?", version):
            yield f"go.mod: it requires {path} at {version}, which is not a version such as v1.2.3"
        elif problem := major_problem(path, version):
            yield f"go.mod: it requires {path} at {version}, but {problem}"
