"""Assembles a package's `.s` files as `go build` would, with no flags needed."""

from __future__ import annotations

import os
from functools import cached_property

from gotool.arch import TARGETS, backend
from gotool.asm.operands import is_runtime_package as is_runtime_package
from gotool.asm.operands import selector_refusal
from gotool.errors import UsageError
from gotool.packages.context import BuildContext, name_tags
from gotool.packages.locations import ASSEMBLY
from gotool.packages.ports import SYSTEMS, go_architecture
from gotool.packages.selection import SourcePackage, assembly_architectures
from gotool.packages.settings import go_setting
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from gotool.asm.assembler import Object
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function
    from gotool.packages.declarations import Declarations
    from gotool.packages.locations import Location
    from gotool.source import Diagnostic, SourceFile


def chosen_target(arch: str | None) -> str | None:
    """The target that the user asked for, directly or by GOARCH."""
    chosen = go_architecture(arch or go_setting("GOARCH")) or None
    if chosen and chosen not in TARGETS:
        raise UsageError(f"{'' if arch else 'GOARCH='}{chosen} is not a target: choose from {', '.join(TARGETS)}")
    return chosen


def required_target(arch: str | None) -> str:
    if chosen := chosen_target(arch):
        return chosen
    raise UsageError(f"name a target, with --arch (arch= in Python) or GOARCH: {', '.join(TARGETS)}")


def targets_of(location: Location, tags: str | Iterable[str] = ()) -> list[str]:
    """The targets that a package has assembly for."""
    return assembly_architectures(location, TARGETS, _system_of(location), tags)


def sole_target(location: Location, arch: str | None, tags: str | Iterable[str] = ()) -> str:
    """The chosen target, or else the only one that the file names and build constraints allow."""
    if chosen := chosen_target(arch):
        return chosen
    found = targets_of(location, tags)
    if len(found) == 1:
        return found[0]
    where = location.folder.path_of(location.named[ASSEMBLY][0]) if ASSEMBLY in location.named else location.folder.path
    if not found:
        raise UsageError(f"{where} has no assembly for {', '.join(TARGETS)}")
    raise UsageError(f"{where} could be for {' or '.join(found)}: choose with --arch (arch= in Python) or GOARCH")


def _system_of(location: Location) -> str:
    """GOOS, or the system in a named file's name, or else Linux."""
    named = (tag for name in location.named.get(ASSEMBLY, ()) for tag in name_tags(name) if tag in SYSTEMS)
    return go_setting("GOOS") or next(named, "linux")


class AssemblyPackage:
    """One package, for one target. Its Go files are read only if something needs them."""

    def __init__(
        self,
        location: Location,
        arch: str,
        *,
        tags: str | Iterable[str] = (),
        path: str | None = None,
        include: Sequence[str] = (),
        defines: Mapping[str, str] | None = None,
        goos: str | None = None,
        level: str | None = None,
    ) -> None:
        """`path`, `include` and `defines` are the assembler's -p, -I and -D. `level` is GOARM64 or GOPPC64."""
        self.backend = backend(arch, goos or _system_of(location), level)
        self.source = SourcePackage(location, BuildContext(self.backend.goos, arch, tags, level))
        self._given_path = path
        self._include = include
        self._defines = defines or {}

    @property
    def path(self) -> str:
        """The import path in its symbols' names."""
        return self._given_path or self.source.link_path

    @cached_property
    def declarations(self) -> Declarations:
        from gotool.checker import Info
        from gotool.packages.declarations import Declarations

        return Declarations(self.source, Info())

    @cached_property
    def objects(self) -> list[Object]:
        """One for each `.s` file. Raises SourceError with the errors of them all."""
        if not self.source.assembly_files:
            raise UsageError(f"{self.source.folder.path} has no assembly for {self.source.context}")
        objects: list[Object] = []
        problems: list[Diagnostic] = []
        for file in self.source.assembly_files:
            try:
                objects.append(self.assemble(file))
            except SourceError as error:
                problems += error.diagnostics
        if problems:
            raise SourceError(problems)
        return objects

    def assemble(self, file: SourceFile) -> Object:
        from gotool.asm.assembler import assemble_source
        from gotool.asm.headers import Headers

        folder, defines = self.source.folder, dict(self._defines)
        if is_runtime_package(self.path):
            experiments = (tag.partition("goexperiment.")[2] for tag in self.source.context.tags)
            defines |= {f"GOEXPERIMENT_{name}": "1" for name in experiments if name}
        inner = os.path.relpath(os.path.dirname(file.name) or ".", folder.path)  # named files may lie apart
        headers = Headers(folder.child(inner), self._include, self._go_macros)
        made = assemble_source(file, self.backend, self.path, headers, defines, is_included=self._is_included(file))
        if self._given_path and not is_runtime_package(self.path) and "ABIInternal" in file.text:
            uses = (use for function in made.functions for use in selector_uses(function))
            if problems := [prog.origin.diagnostic(message) for prog, message in uses]:
                raise SourceError(problems)
        return made

    def _is_included(self, file: SourceFile) -> bool:
        quoted = f'"{os.path.basename(file.name)}"'
        return "TEXT" not in file.text and any(quoted in other.text for other in self.source.assembly_files)

    def _go_macros(self, wanted: set[str]) -> dict[str, str]:
        from gotool.asm.go_asm import go_macros

        return go_macros(self.declarations, wanted) if wanted else {}


def selector_uses(function: Function) -> Iterator[tuple[Prog, str]]:
    """Go's error for each `<ABIInternal>`, which it allows only in its runtime. gotool can run such code anywhere."""
    for prog in function.text:
        for operand in prog.written[1] if prog.written else ():
            if (symbol := operand.symbol) and symbol.abi != "ABI0":
                yield prog, selector_refusal(symbol.name)
