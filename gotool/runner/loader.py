"""`gotool.load`."""

from __future__ import annotations

from os import PathLike

from gotool.asm.package import AssemblyPackage, chosen_target, sole_target
from gotool.errors import ReadingPaths, UsageError
from gotool.packages.context import BuildContext
from gotool.packages.folders import DiskFolder
from gotool.packages.locations import ASSEMBLY, GO, Location, find_location
from gotool.packages.selection import SourcePackage
from gotool.runner.package import Package
from gotool.runner.process import DEFAULT_TIME_LIMIT
from gotool.syntax import header
from gotool.types.sizes import Sizes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.asm.assembler import Object

_GO_TARGET = "arm64"  # for a package without assembly: it is the quickest to emulate


def load(
    source: str | PathLike[str] | Object,
    *,
    arch: str | None = None,
    cpu: str | None = None,
    tags: str | Iterable[str] = (),
    tests: bool = False,
    files_of: str | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Package:
    """Load a package, or one `.s` file of it, or take what `gotool.assemble` made. Go code is compiled as it is called.

    `cpu` names an older CPU, on which newer instructions are illegal. `tests` adds the package's own `_test.go` files.
    `files_of` takes the Go files that another GOARCH would, and no assembly. `time_limit` is in seconds for each call.
    """
    with ReadingPaths():
        if not isinstance(source, str | PathLike):
            no_declarations = Location(DiskFolder(".", {"<text>": b"package main"}), {GO: ["<text>"]})
            package = Package(AssemblyPackage(no_declarations, source.arch), cpu, [source])
        else:
            location = find_location(source, ASSEMBLY)
            has_assembly = any(name.endswith(ASSEMBLY) for name in location.folder.file_names())
            if has_assembly or location.named.get(ASSEMBLY):
                target: str | None = sole_target(location, arch)
            else:
                target = chosen_target(arch)
            assembly = AssemblyPackage(location, target or _GO_TARGET, tags=tags)
            _choose_files(assembly, tags, tests, files_of)
            package = Package(assembly, cpu)
    package.time_limit = time_limit
    return package


def _choose_files(assembly: AssemblyPackage, tags: str | Iterable[str], tests: bool, files_of: str | None) -> None:
    backend = assembly.backend
    if files_of:
        context, sizes = BuildContext(backend.goos, files_of, tags), Sizes(files_of)
        if (sizes.word, sizes.big_endian) != (8, backend.byte_order == "big"):
            raise UsageError(f"the files of {files_of} expect another word size or byte order than {backend.arch} has")
        assembly.source = SourcePackage(assembly.source.location, context)
    source = assembly.source
    if tests:
        own = [each for each in source.test_files if header.package_name(each.text) == source.name]
        source.go_files = [*source.go_files, *own]
