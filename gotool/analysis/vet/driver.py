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

    from gotool.analysis.builds import PackageBuild
    from gotool.asm.package import AssemblyPackage


class VetResult(Result):
    def __init__(self, *, strict: bool = False) -> None:
        super().__init__(strict=strict)
        self.minimum_cpus: dict[str, dict[str, str]] = {}  #: by target, then by function


def vet_package(package: AssemblyPackage, cpu: str | None = None) -> VetResult:
    """Check one build of a package. Raises `SourceError` if it does not assemble."""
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
    baseline: str | PathLike[str] | None = None,
) -> VetResult:
    """Check packages' assembly without running it: by default, for every target that each has assembly for."""
    result = VetResult(strict=strict)
    with ReadingPaths():
        packages = select(paths or ["."], arch, tags, result)
        cpus = cpus_by_target(packages, cpu)
        while packages:  # Each is freed when it is done.
            for build in packages.pop(0):
                _add_build(result, build, cpus.get(build.backend.arch))
        if baseline is not None:
            from gotool.analysis.reports.baseline import Baseline

            Baseline(baseline).apply(result)
    return result


def _add_build(result: VetResult, build: PackageBuild, cpu: str | None) -> None:
    try:
        one = vet_package(build, build.oldest_cpu(cpu))
    except SourceError as error:
        result.add(build.refusals(error))
        return
    result.add(build.noted(one.everything()))
    known = result.minimum_cpus.setdefault(build.backend.arch, {})
    known.update({name: need for name, need in one.minimum_cpus[build.backend.arch].items() if name not in known})
