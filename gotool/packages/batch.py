"""Checks many packages for their diagnostics alone, on every core when there is enough to do."""

from __future__ import annotations

import gc
import os
import time

from gotool.cores import cores
from gotool.errors import Error, describe_os_error
from gotool.packages import observations
from gotool.packages.checking import NothingToCheck, check_package
from gotool.packages.failures import merge_targets
from gotool.packages.folders import DiskFolder
from gotool.packages.loader import Loader
from gotool.packages.outcomes import Outcome
from gotool.packages.selection import SourcePackage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.checking import BuildStep
    from gotool.packages.context import BuildContext
    from gotool.packages.locations import Location
    from gotool.packages.passes import PassRecord

    Job = tuple[int, Location]  #: the index of a target, and a package

# Starting a worker takes about a tenth of a second, and each repeats some of the others' imports.
_SECONDS_BEFORE_SHARING = 0.1
_SECONDS_WORTH_A_WORKER = 0.3
_MAX_WORKERS = 8
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


class _Work:
    """Checks one package at a time, in this process or as a copy in a worker."""

    def __init__(self, contexts: list[BuildContext], tests: bool, build: BuildStep | None, has_several: bool) -> None:
        self._contexts = contexts
        self._tests = tests
        self._build = build
        self._has_several = has_several  #: for a single package, the command's cached outcome is enough
        self._loaders = [Loader(context) for context in contexts]

    def __reduce__(self) -> tuple[object, ...]:
        return _Work, (self._contexts, self._tests, self._build, self._has_several)

    def recall(self, job: Job) -> Outcome | None:
        """The outcome of an earlier check, if that was a pass and still holds."""
        loader, outcome = self._loaders[job[0]], Outcome()
        record = self._record(loader, SourcePackage(job[1], loader.context))
        if (count := record.recall() if record else None) is None:
            return None
        outcome.checked = count
        return outcome

    def check(self, job: Job) -> Outcome | NothingToCheck:
        # A checked package is full of cycles, and the collector is otherwise off.
        if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:
            gc.collect()
        loader = self._loaders[job[0]]
        try:
            return self._check(loader, SourcePackage(job[1], loader.context))
        except NothingToCheck as reason:
            return reason
        except (Error, OSError) as error:
            outcome = Outcome()
            outcome.failures.append(describe_os_error(error) if isinstance(error, OSError) else str(error))
            return outcome

    def _check(self, loader: Loader, source: SourcePackage) -> Outcome:
        outcome, record = Outcome(), self._record(loader, source)
        packages = check_package(loader, source, tests=self._tests, record=bool(self._build))
        if self._build:
            self._build(packages, loader)
        for package in packages:
            outcome.checked += 1
            outcome.diagnostics += package.diagnostics
            outcome.undecided += package.undecided
        if record and not outcome.diagnostics and not outcome.undecided:
            record.keep(outcome.checked)
        return outcome

    def _record(self, loader: Loader, source: SourcePackage) -> PassRecord | None:
        """The cache's entry for a package, if one can be used. `--build` depends on more than an entry covers."""
        if not self._has_several or self._build or source.location.named:
            return None
        from gotool.packages.passes import PassRecord

        try:
            return PassRecord(loader, source, tests=self._tests)
        except (Error, OSError):  # the check will say what is wrong
            return None


def check_all(
    contexts: list[BuildContext], locations: list[Location], *, tests: bool = False, build: BuildStep | None = None
) -> Outcome:
    """Check each location for each target. The results come in their order, however the work was shared.

    Workers are new interpreters, so the main module must be safe to import, as `multiprocessing` requires.
    """
    work = _Work(contexts, tests, build, len(locations) > 1)
    jobs = [(index, location) for index in range(len(contexts)) for location in locations]
    recalled = [work.recall(job) for job in jobs]
    fresh = iter(_run(work, [job for job, outcome in zip(jobs, recalled, strict=True) if outcome is None]))
    results, size = [outcome or next(fresh) for outcome in recalled], len(locations)
    return _total({str(context): results[n * size : (n + 1) * size] for n, context in enumerate(contexts)})


def _run(work: _Work, jobs: list[Job]) -> list[Outcome | NothingToCheck]:
    """Do the jobs in this process, and hand the rest to workers once the pace shows that they would pay."""
    results: list[Outcome | NothingToCheck] = []
    folders = [each.folder for _, location in jobs for each in (location, location.main) if each]
    may_share = all(isinstance(folder, DiskFolder) for folder in folders)  # an open zip cannot be sent
    started = time.perf_counter()
    while (done := len(results)) < len(jobs):
        if may_share and (workers := _workers(time.perf_counter() - started, done, len(jobs) - done)) > 1:
            results += _check_in_workers(work, jobs[done:], workers)
            may_share = False
        else:
            results.append(work.check(jobs[done]))
    return results


def _total(by_target: dict[str, list[Outcome | NothingToCheck]]) -> Outcome:
    outcomes = {target: [each for each in found if isinstance(each, Outcome)] for target, found in by_target.items()}
    total = Outcome()
    total.checked = sum(each.checked for found in outcomes.values() for each in found)
    total.diagnostics = merge_targets({name: [each.diagnostics for each in found] for name, found in outcomes.items()})
    total.undecided = merge_targets({name: [each.undecided for each in found] for name, found in outcomes.items()})
    for results in zip(*by_target.values(), strict=True):  # those of one package
        failures = [each.failures for each in results if isinstance(each, Outcome)] or [[str(results[0])]]
        total.failures += [failure for each in failures for failure in each]
    total.failures = list(dict.fromkeys(total.failures))
    if not (total.checked or total.failures):
        total.failures.append(f"no package there has Go files to check for {', '.join(by_target)}")
    return total


def _workers(elapsed: float, done: int, left: int) -> int:
    """How many processes the rest of the work is worth, at the pace so far."""
    if not done or elapsed < _SECONDS_BEFORE_SHARING:
        return 1
    return min(cores(), _MAX_WORKERS, left, int(elapsed / done * left / _SECONDS_WORTH_A_WORKER))


def _check_in_workers(work: _Work, jobs: list[Job], workers: int) -> list[Outcome | NothingToCheck]:
    """The outcomes of the first jobs: of them all, unless workers cannot run here or one is killed."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from contextlib import suppress
    from multiprocessing import get_context

    outcomes: list[Outcome | NothingToCheck] = []
    with suppress(OSError, NotImplementedError, BrokenExecutor):
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (work,))
        try:
            for outcome, trace in pool.map(_check_in_worker, jobs):
                observations.adopt(trace)
                outcomes.append(outcome)
        finally:
            pool.shutdown(cancel_futures=True)
    return outcomes


_worker_tasks: list[_Work] = []  #: In a worker, this holds the `_Work` that it was started with.


def _start_worker(work: _Work) -> None:
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    _worker_tasks.append(work)
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and without a traceback
    Thread(target=end_with_parent, daemon=True).start()


def _check_in_worker(job: Job) -> tuple[Outcome | NothingToCheck, observations.Trace]:
    """Do a job, and return the observations that it made with its outcome.

    What a worker keeps from an earlier job is not observed again, but the parent has that job's trace.
    """
    with observations.Trace() as trace:
        return _worker_tasks[0].check(job), trace
