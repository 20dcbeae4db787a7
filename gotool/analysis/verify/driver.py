"""The course of a run: choose the packages, share their functions out as tasks, and put the results together."""

from __future__ import annotations

import gc
import os

from gotool.analysis.results import Result
from gotool.analysis.selection import builds_at, cpus_by_target, select
from gotool.analysis.verify.flags import Flags
from gotool.analysis.verify.kept import KeptParts, Part
from gotool.analysis.verify.reuse import Reuse
from gotool.analysis.workers import Pool
from gotool.cores import cores
from gotool.errors import UsageError
from gotool.packages.observations import Trace
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from gotool.analysis.builds import PackageBuild
    from gotool.analysis.verify.package import PackageCheck
    from gotool.analysis.verify.settings import Settings
    from gotool.packages.locations import Location

    Progress = Callable[[float, str], object]
    #: A share of one package's functions: the index of the package, which share it is, and how many there are.
    Task = tuple[int, int, int]

_MOST_TASKS = 32  # for one package
_MOST_TASKS_WITH_COVERAGE = 4  # Each reports on all of the package's lines.


def verify_packages(
    paths: Sequence[str | os.PathLike[str]],
    arch: str | None,
    settings: Settings,
    progress: Progress = lambda share, name: None,
) -> Result:
    """Verify the packages at some paths.

    `progress` gets the share that is done, and the folder that is being worked on.
    """
    settings.check()
    result = Result(strict=settings.strict)
    names = [os.fspath(path) for path in paths]
    flags, is_loaded = Flags(settings), True
    for part in _parts(names, arch, settings, select(names, arch, settings.tags, result), progress):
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


def _parts(
    paths: list[str], arch: str | None, settings: Settings, packages: list[list[PackageBuild]], progress: Progress
) -> list[Part]:
    """Those of all packages, in order. Each package's are kept as soon as they are whole, so a run can be resumed."""
    is_local = _is_local(paths, settings)
    locations = [builds[0].source.location for builds in packages]
    entries = [None if is_local else KeptParts(location, arch, settings) for location in locations]
    parts = [entry.load() if entry else None for entry in entries]
    tasks: list[Task] = []
    pending: dict[int, range] = {}  # the numbers of a package's tasks
    for index in [index for index, known in enumerate(parts) if known is None]:
        shares = _shares(packages[index], settings)
        pending[index] = range(len(tasks), len(tasks) + shares)
        tasks += [(index, share, shares) for share in range(shares)]
    work = _Work(paths, arch, settings, cpus_by_target(packages, settings.cpu), tasks, locations)
    pool = Pool(work, len(tasks), 1 if is_local else settings.jobs or cores())

    def collect() -> None:
        for index in [index for index, numbers in pending.items() if all(map(pool.results.__contains__, numbers))]:
            done = [pool.results[number] for number in pending.pop(index)]
            parts[index] = whole = [part for part, _ in done]
            if entry := entries[index]:
                entry.store(whole, [trace for _, trace in done])

    def advance(done: int) -> None:
        collect()
        progress(done / len(tasks), work.folder)

    pool.run(advance)
    collect()
    return [part for each in parts for part in each or ()]


def _is_local(paths: list[str], settings: Settings) -> bool:
    """Python's functions and standard input can neither go to another process, nor be compared with earlier ones."""
    return bool(settings.setup or settings.references or "-" in paths)


class _Work:
    """Does the task that has a number. Only the latest package is kept loaded."""

    def __init__(
        self,
        paths: list[str],
        arch: str | None,
        settings: Settings,
        cpus: dict[str, str],
        tasks: list[Task],
        locations: list[Location] | None = None,
    ) -> None:
        self.folder = ""  #: That of the latest task.
        self._paths, self._arch, self._settings, self._cpus, self._tasks = paths, arch, settings, cpus, tasks
        self._locations = locations or [
            builds[0].source.location for builds in select(paths, arch, settings.tags, Result())
        ]
        self._current: tuple[int, PackageCheck, Trace] | None = None
        self._reuse: Reuse | None = None  # For the latest package.

    def __reduce__(self) -> tuple[object, ...]:
        """A helper selects the packages again."""
        return _Work._in_helper, (self._paths, self._arch, self._settings, self._cpus, self._tasks)

    @classmethod
    def _in_helper(cls, *arguments: Any) -> _Work:
        """A lone package is loaded before any task is taken, since all of those may be done sooner than that."""
        work = cls(*arguments)
        if len(indexes := {index for index, _, _ in work._tasks}) == 1:
            work._load(*indexes)
        return work

    def __call__(self, task: int) -> tuple[Part, Trace]:
        """The trace has all that this process has observed for the package."""
        index, share, shares = self._tasks[task]
        check, trace = self._load(index)
        with trace:
            return self._do(check, share, shares), trace

    def _do(self, check: PackageCheck, share: int, shares: int) -> Part:
        part, names = Part(result := Result(), check.flags, is_loaded=check.is_loaded), check.names
        if not share:
            result.add(check.diagnostics)
            if self._reuse:
                self._reuse.describe(part)
        for name in names[len(names) * share // shares : len(names) * (share + 1) // shares]:
            if self._reuse:
                self._reuse.verify(name, part)
            else:
                result.functions += check.verify(name)
        result.coverage = check.take_coverage() if self._settings.cover else None
        return part

    def _load(self, index: int) -> tuple[PackageCheck, Trace]:
        from gotool.analysis.verify.package import PackageCheck

        if not self._current or self._current[0] != index:
            if self._current:
                self._current = self._reuse = None
                gc.collect()  # Its CPUs take much memory for few objects.
            self.folder = self._locations[index].folder.path
            with Trace() as trace:  # New builds read their files again.
                builds = builds_at(self._locations[index], self._arch, ",".join(self._settings.tags), Result())
                self._current = index, PackageCheck(builds, self._cpus, self._settings), trace
                if not (self._settings.cover or _is_local(self._paths, self._settings)):
                    kept = KeptParts(self._locations[index], self._arch, self._settings)
                    self._reuse = Reuse(self._current[1], kept.load_before_edit())
        return self._current[1:]


def _shares(builds: list[PackageBuild], settings: Settings) -> int:
    """How many tasks a package is split into: about one for each function, to judge by the source's text."""
    try:
        functions = max(sum(file.text.count("TEXT") for file in build.source.assembly_files) for build in builds)
    except SourceError:
        return 1
    most = _MOST_TASKS_WITH_COVERAGE if settings.cover else _MOST_TASKS
    return max(min(functions, len(settings.functions) or functions, most), 1)
