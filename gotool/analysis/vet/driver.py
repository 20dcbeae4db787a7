"""Chooses the packages and targets to check, and gathers the findings."""

from __future__ import annotations

from gotool.analysis.results import Result
from gotool.analysis.selection import cpus_by_target, select
from gotool.analysis.vet.checks import run_checks
from gotool.analysis.vet.checks.machine import minimum_cpu
from gotool.analysis.vet.package import Build
from gotool.errors import ReadingPaths
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike

    from gotool.asm.package import AssemblyPackage


class VetResult(Result):
    def __init__(self, *, strict: bool = False) -> None:
        super().__init__(strict=strict)
        self.minimum_cpus: dict[str, dict[str, str]] = {}  #: by target, then by function


def vet_package(package: AssemblyPackage, cpu: str | None = None) -> VetResult:
    """Raises `SourceError` if the package does not assemble."""
    build, result = Build(package, cpu), VetResult()
    result.add(run_checks(build))
    result.minimum_cpus[package.backend.arch] = {each.symbol.name: minimum_cpu(each) for each in build.functions}
    return result


def vet(
    *paths: str | PathLike[str],
    arch: str | None = None,
    cpu: str | None = None,
    tags: str | Iterable[str] = (),
    strict: bool = False,
) -> VetResult:
    """Check packages' assembly without running it: by default, for every target that each has assembly for."""
    with ReadingPaths():
        return _vet_packages(select(paths or ["."], arch, tags), cpu, strict)


def _vet_packages(packages: list[list[AssemblyPackage]], cpu: str | None, strict: bool) -> VetResult:
    cpus = cpus_by_target(packages, cpu)
    result = VetResult(strict=strict)
    for builds in packages:
        for package in builds:
            target = package.backend.arch
            try:
                one = vet_package(package, cpus.get(target))
            except SourceError as error:
                result.add(error.diagnostics)
                continue
            result.add(one.everything())
            result.minimum_cpus.setdefault(target, {}).update(one.minimum_cpus[target])
    return result
