"""The course of a run: choose the packages, share their functions out as tasks, and put the results together."""

from __future__ import annotations

import gc
import os

from gotool.analysis.results import Result
from gotool.analysis.selection import cpus_by_target, select
from gotool.analysis.verify.flags import Flags
from gotool.analysis.verify.package import PackageCheck
from gotool.analysis.workers import Pool
from gotool.collector import Seldom
from gotool.cores import cores
from gotool.errors import UsageError
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.analysis.builds import PackageBuild
    from gotool.analysis.verify.settings import Settings

_MOST_TASKS = 32  # for one package
_MOST_TASKS_WITH_COVERAGE = 4  # Each reports on all of the package's lines.


def verify_packages(
    paths: Sequence[str | os.PathLike[str]],
    arch: str | None,
    settings: Settings,
    progress: Callable[[float, str], object] = lambda share, name: None,
) -> Result:
    """Verify the packages at some paths.

    `progress` gets the share that is done, and the folder that is being worked on.
    """
    settings.check()
    result = Result(strict=settings.strict)
    work = _Work([os.fspath(path) for path in paths], arch, settings, result)
    # Python's functions and standard input cannot be passed to another process.
    is_local = settings.setup or settings.references or "-" in work.paths
    pool = Pool(work, len(work.tasks), 1 if is_local else settings.jobs or cores())
    flags, is_loaded = Flags(settings), True
    for part in pool.run(lambda done: progress(done / len(work.tasks), work.folder)):
        result.merge(part.result)
        flags.merge(part.flags)
        is_loaded &= part.is_loaded
    if is_loaded:
        _check_names(settings, flags, result)
    return result


def _check_names(settings: Settings, flags: Flags, result: Result) -> None:
    """Refuse a run in which a flag or a name has had no effect, so that a slip of the pen turns no check off."""
    known = {verdict.name for verdict in result.functions}
    for name in sorted({*settings.functions, *filter(None, settings.references)} - known):
        raise UsageError(f"no assembly function {name or repr(name)} was selected")
    flags.check_all_used()


class _Part:
    """What one task gives."""

    def __init__(self, result: Result, flags: Flags, *, is_loaded: bool) -> None:
        self.result = result
        self.flags = flags
        self.is_loaded = is_loaded  #: Whether every build of the package could be assembled.


class _Work:
    """A task is a share of one package's functions. Only the latest package is kept loaded."""

    def __init__(self, paths: list[str], arch: str | None, settings: Settings, result: Result) -> None:
        self.paths = paths
        self.folder = ""  #: That of the latest task.
        self._arch = arch
        self._settings = settings
        self._packages = select(paths, arch, settings.tags, result)
        self._cpus = cpus_by_target(self._packages, settings.cpu)
        self._current: tuple[int, PackageCheck] | None = None
        #: The index of the package, which share of it this is, and how many shares it has.
        self.tasks = [
            (index, share, shares)
            for index, builds in enumerate(self._packages)
            for shares in [_shares(builds, settings)]
            for share in range(shares)
        ]

    def __reduce__(self) -> tuple[object, ...]:
        """A helper selects the packages again."""
        return _Work, (self.paths, self._arch, self._settings, Result())

    def __call__(self, task: int) -> _Part:
        with Seldom():
            return self._do(task)

    def _do(self, task: int) -> _Part:
        index, share, shares = self.tasks[task]
        check, result = self._load(index), Result()
        if not share:
            result.add(check.diagnostics)
        names = check.names
        for name in names[len(names) * share // shares : len(names) * (share + 1) // shares]:
            result.functions += check.verify(name)
        result.coverage = check.take_coverage() if self._settings.cover else None
        return _Part(result, check.flags, is_loaded=check.is_loaded)

    def _load(self, index: int) -> PackageCheck:
        if not self._current or self._current[0] != index:
            if self._current:
                self._packages[self._current[0]], self._current = [], None
                gc.collect()  # Its CPUs take much memory for few objects.
            if not self._packages[index]:
                self._packages = select(self.paths, self._arch, self._settings.tags, Result())
            self.folder = self._packages[index][0].source.folder.path
            self._current = index, PackageCheck(self._packages[index], self._cpus, self._settings)
        return self._current[1]


def _shares(builds: list[PackageBuild], settings: Settings) -> int:
    """How many tasks a package is split into: about one for each function, to judge by the source's text."""
    try:
        functions = max(sum(file.text.count("TEXT") for file in build.source.assembly_files) for build in builds)
    except SourceError:
        return 1
    most = _MOST_TASKS_WITH_COVERAGE if settings.cover else _MOST_TASKS
    return max(min(functions, len(settings.functions) or functions, most), 1)
