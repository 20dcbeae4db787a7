"""`gotool.load`."""

from __future__ import annotations

from gotool.asm.assembler import Object
from gotool.asm.package import AssemblyPackage, sole_target
from gotool.errors import ReadingPaths
from gotool.packages.folders import DiskFolder
from gotool.packages.locations import ASSEMBLY, GO, Location, find_location
from gotool.runner.package import Package
from gotool.runner.process import DEFAULT_TIME_LIMIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike


def load(
    source: str | PathLike[str] | Object,
    *,
    arch: str | None = None,
    cpu: str | None = None,
    tags: str | Iterable[str] = (),
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Package:
    """Assemble and link a package, or one `.s` file of it, or take what `gotool.assemble` made.

    `cpu` names an older CPU, on which newer instructions are illegal. `time_limit` is in seconds for each call.
    """
    with ReadingPaths():
        if isinstance(source, Object):
            no_declarations = Location(DiskFolder(".", {"<text>": b"package main"}), {GO: ["<text>"]})
            package = Package(AssemblyPackage(no_declarations, source.arch), cpu, [source])
        else:
            location = find_location(source, ASSEMBLY)
            package = Package(AssemblyPackage(location, sole_target(location, arch, tags), tags=tags), cpu)
    package.time_limit = time_limit
    return package
