"""What `go build` refuses: the rules for Go files, and then those of the assembler and the linker."""

from __future__ import annotations

import re

from gotool.packages import observations
from gotool.packages.checking import add_errors_of_go_files
from gotool.packages.locations import ASSEMBLY, GO
from gotool.source import Diagnostic, SourceError
from gotool.syntax.scanner import COMMENT_PATTERN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.checked import CheckedPackage
    from gotool.packages.loader import Loader
    from gotool.packages.selection import SourcePackage
    from gotool.source import SourceFile

_CODE = "build"


def add_build_errors(packages: list[CheckedPackage], loader: Loader) -> None:
    """Adds to the diagnostics of one folder's packages. As in Go, the assembler runs only if the Go files compile."""
    add_errors_of_go_files(packages, loader)
    own = packages[0] if packages else None
    if not own or own.diagnostics or not own.checker:
        return
    source = own.source
    if GO in source.location.named and ASSEMBLY not in source.location.named:
        return  # Go takes no assembly along with files that are named.
    try:
        if files := list(filter(_has_statements, source.assembly_files)):
            _check_assembly(own, files)
    except SourceError as error:
        own.diagnostics = [Diagnostic(each.position, each.message, each.notes, _CODE) for each in error.diagnostics]


def _has_statements(file: SourceFile) -> bool:
    """An empty `.s` file is the way to let Go files declare functions without bodies."""
    return bool(re.sub(COMMENT_PATTERN, "", file.text).strip())


def _check_assembly(checked: CheckedPackage, files: list[SourceFile]) -> None:
    from gotool.arch import TARGETS

    observations.cannot_repeat()  # The assembler's code and its headers are not among what a cached outcome covers.
    arch = checked.source.context.goarch
    if arch not in TARGETS:
        message = f"this file is not assembled, since gotool has no assembler for {arch}"
        checked.undecided += [Diagnostic(file.position(0), message) for file in files]
    elif not checked.undecided:  # With cgo, the C compiler assembles the files.
        checked.diagnostics = _refusals(checked.source)


def _refusals(source: SourcePackage) -> list[Diagnostic]:
    """Those of `vet`'s errors that stop a build. Raises `SourceError` if the package does not assemble."""
    from gotool.analysis.codes import Level
    from gotool.analysis.vet.checks import linker, machine
    from gotool.analysis.vet.package import Build
    from gotool.asm.package import AssemblyPackage

    context = source.context
    package = AssemblyPackage(source.location, context.goarch, goos=context.goos, tags=context.given_tags)
    build = Build(package, None)
    checks = linker.undefined_symbols, linker.duplicate_symbols, linker.untyped_data, linker.nosplit_chains
    found = [each for function in build.functions for each in machine.abi_selectors(function)]
    found = found or [each for check in checks for each in check(build) if each.level is Level.ERROR]
    return [Diagnostic(each.position, each.text, each.notes, _CODE) for each in found]
