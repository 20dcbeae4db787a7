"""Which packages and builds a run of `vet` or `verify` covers."""

from __future__ import annotations

from gotool.analysis.builds import Builds, PackageBuild
from gotool.arch import TARGETS
from gotool.asm.package import chosen_target
from gotool.errors import UsageError
from gotool.packages.context import go_flag
from gotool.packages.locations import ASSEMBLY, find_locations
from gotool.packages.settings import go_setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from os import PathLike

    from gotool.analysis.results import Result
    from gotool.packages.locations import Location


def select(
    paths: Sequence[str | PathLike[str]], arch: str | None, tags: str | Iterable[str], result: Result
) -> list[list[PackageBuild]]:
    """Each package's builds, for the chosen target or else for every target that it has assembly for.

    An assembly file that no build can take is added to the result, as undecided. Under `./...`, a package with no
    assembly is nothing to do.
    """
    chosen, locations = chosen_target(arch), find_locations(paths, ASSEMBLY)
    tags = tags if isinstance(tags, str) else ",".join(tags)
    selected = [builds for location in locations if (builds := builds_at(location, arch, tags, result))]
    if not (selected or result.undecided or all(location.matched for location in locations)):
        raise UsageError(f"{' '.join(map(str, paths))}: no assembly for {chosen or ', '.join(TARGETS)}")
    result.is_idle = not selected
    return selected


def builds_at(location: Location, arch: str | None, tags: str, result: Result) -> list[PackageBuild]:
    """What `select` gives for one package."""
    chosen = chosen_target(arch)
    words = (tags or go_flag("tags")).replace(",", " ").split()
    finder, targets = Builds(location, words), [chosen] if chosen else list(TARGETS)
    builds = [build for target in targets for build in finder.of(target)]
    if not builds and chosen and ASSEMBLY in location.named:  # A named file is taken whatever its name says.
        builds = [PackageBuild(location, chosen, go_setting("GOOS") or "linux", "", words)]
    else:
        result.add(found for target in targets for found in finder.left_out(target))
    result.sources |= finder.sources
    result.scope.update(finder.sources if ASSEMBLY in location.named else [location.folder.path])
    return builds


def cpus_by_target(packages: list[list[PackageBuild]], cpu: str | None) -> dict[str, str]:
    """`cpu` names CPUs, separated by commas. Each applies to the targets that have one of that name."""
    backends = {package.backend for builds in packages for package in builds}
    chosen: dict[str, str] = {}
    for name in cpu.split(",") if cpu is not None and packages else ():
        targets = {backend.arch: key for backend in backends if (key := backend.cpu_named(name))}
        if not targets:
            known = dict.fromkeys(known for backend in backends for known in backend.cpus)
            raise UsageError(f"unknown CPU {name!r}: choose from {', '.join(known)}")
        chosen |= targets
    return chosen
