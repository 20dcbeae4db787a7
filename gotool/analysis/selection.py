"""Which packages and targets a run of `vet` or `verify` covers."""

from __future__ import annotations

from gotool.arch import TARGETS
from gotool.asm.package import AssemblyPackage, chosen_target, targets_of
from gotool.errors import UsageError
from gotool.packages.locations import ASSEMBLY, find_locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from os import PathLike


def select(
    paths: Sequence[str | PathLike[str]], arch: str | None, tags: str | Iterable[str] = ()
) -> list[list[AssemblyPackage]]:
    """Each package, as built for the chosen target, or else for every target that it has assembly for."""
    chosen = chosen_target(arch)
    selected = []
    for location in find_locations(paths, ASSEMBLY):
        targets = [target for target in targets_of(location, tags) if chosen in (None, target)]
        if chosen and not location.matched:
            targets = [chosen]  # a named file is taken whatever its name says
        if targets:
            selected.append([AssemblyPackage(location, target, tags=tags) for target in targets])
    if not selected:
        raise UsageError(f"{' '.join(map(str, paths))}: no assembly for {chosen or ', '.join(TARGETS)}")
    return selected


def cpus_by_target(packages: list[list[AssemblyPackage]], cpu: str | None) -> dict[str, str]:
    """`cpu` names CPUs, separated by commas. Each applies to the targets that have one of that name."""
    backends = {package.backend for builds in packages for package in builds}
    chosen: dict[str, str] = {}
    for name in cpu.split(",") if cpu else ():
        targets = {backend.arch: key for backend in backends if (key := backend.cpu_named(name))}
        if not targets:
            known = dict.fromkeys(known for backend in backends for known in backend.cpus)
            raise UsageError(f"unknown CPU {name!r}: choose from {', '.join(known)}")
        chosen |= targets
    return chosen
