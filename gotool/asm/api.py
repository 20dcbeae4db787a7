"""`gotool.assemble` and `gotool.disassemble`."""

from __future__ import annotations

import os

from gotool.arch import TARGETS, backend
from gotool.asm.assembler import Object, assemble_source
from gotool.asm.headers import Headers
from gotool.asm.package import AssemblyPackage, chosen_target, required_target, sole_target, targets_of
from gotool.collector import Paused
from gotool.errors import Error, ReadingPaths, UsageError
from gotool.packages.folders import DiskFolder
from gotool.packages.locations import ASSEMBLY, find_locations
from gotool.packages.settings import go_setting
from gotool.source import SourceError, SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gotool.asm.listing import Listing


def assemble(
    source: str | os.PathLike[str],
    *,
    arch: str | None = None,
    package: str | None = None,
    include: Sequence[str | os.PathLike[str]] = (),
    defines: Mapping[str, object] | None = None,
    native: bool = False,
) -> Object:
    """Assemble a text, which needs no TEXT, or the `.s` file at a path. Raises `SourceError` with every bad line.

    `package`, `include` and `defines` are the command's -p, -I and -D.
    With `native`, `source` is a text in the CPU's own syntax.
    """
    folders = [os.fspath(folder) for folder in include]
    macros = {name: str(value) for name, value in (defines or {}).items()}
    with ReadingPaths(), Paused():
        if native:
            source = to_go_syntax(os.fspath(source), arch=arch) + "\n"
        if isinstance(source, str) and ("\n" in source or not source.endswith(ASSEMBLY)):
            target = backend(required_target(arch), go_setting("GOOS") or "linux")
            file, headers = SourceFile("<text>", source.removeprefix("\ufeff")), Headers(DiskFolder("."), folders)
            return assemble_source(file, target, package or "main", headers, macros, allow_snippet=True)
        objects = assemble_paths([os.fspath(source)], arch, package, folders, macros)
    if len(objects) != 1:
        raise UsageError(f"{os.fspath(source)} has {'several assembly files: name one' if objects else 'no assembly'}")
    return objects[0]


def to_go_syntax(text: str | SourceFile, *, arch: str | None = None) -> str:
    """Go assembly for a text in the CPU's own syntax. Raises `SourceError` with the bad lines."""
    from gotool.asm.native.source import to_go

    source = SourceFile("<text>", text.removeprefix("\ufeff")) if isinstance(text, str) else text
    return to_go(source, backend(required_target(arch)))


def assemble_paths(
    paths: list[str],
    arch: str | None,
    import_path: str | None = None,
    include: Sequence[str] = (),
    defines: Mapping[str, str] | None = None,
    tags: str = "",
) -> list[Object]:
    """Every file's object. The first package with assembly decides the target, unless the user has."""
    objects: list[Object] = []
    problems = []
    arch = chosen_target(arch)
    locations = find_locations(paths, ASSEMBLY)
    for location in locations:
        if location.matched and not set(targets_of(location, tags)) & set([arch] if arch else TARGETS):
            continue
        arch = sole_target(location, arch, tags)
        try:
            package = AssemblyPackage(location, arch, tags=tags, path=import_path, include=include, defines=defines)
            objects += package.objects
        except SourceError as error:
            problems += error.diagnostics
    if problems:
        raise SourceError(problems)
    if not objects and not all(location.matched for location in locations):
        raise UsageError(f"{' '.join(paths)}: no assembly for {arch or ', '.join(TARGETS)}")
    return objects


def disassemble(code: bytes, *, arch: str | None = None) -> Listing:
    """Decode machine code, given in memory order."""
    from gotool.asm.listing import Listing

    if len(code) % 4:
        raise Error(f"{len(code)} bytes are not a whole number of 4-byte instructions")
    return Listing.of_code(backend(required_target(arch)), bytes(code))
