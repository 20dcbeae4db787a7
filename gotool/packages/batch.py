"""Checks many packages for their diagnostics alone, on every core when there is enough to do."""

from __future__ import annotations

import gc
import os
import time
from functools import cache, partial

from gotool.errors import Error, describe_os_error
from gotool.packages.checking import check_package, merge_diagnostics
from gotool.packages.context import BuildContext
from gotool.packages.folders import DiskFolder
from gotool.packages.loader import Loader
from gotool.packages.selection import SourcePackage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.locations import Location
    from gotool.source import Diagnostic

# Starting a worker takes about a tenth of a second, and each repeats some of the others' imports.
_SECONDS_BEFORE_SHARING = 0.1
_SECONDS_WORTH_A_WORKER = 0.3
_MAX_WORKERS = 8
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


class Outcome:
    """What checking some packages came to."""

    def __init__(self) -> None:
        self.checked = 0
        self.diagnostics: list[Diagnostic] = []
        self.failures: list[str] = []  #: why a package could not be checked at all
        self.cgo_files: list[str] = []  #: which were left out


def check_all(context: BuildContext, locations: list[Location], *, tests: bool = False) -> Outcome:
    """The results come in the order of the locations, however the work was shared.

    Workers are new interpreters, so the main module must be safe to import, as `multiprocessing` requires.
    """
    loader = Loader(context)
    outcomes: list[Outcome] = []
    may_share = all(isinstance(location.folder, DiskFolder) for location in locations)  # an open zip cannot be sent
    started = time.perf_counter()
    while (done := len(outcomes)) < len(locations):
        if may_share and (workers := _workers(time.perf_counter() - started, done, len(locations) - done)) > 1:
            outcomes += _check_in_workers(context, locations[done:], workers, tests)
            may_share = False
        else:
            outcomes.append(_check(loader, tests, locations[done]))
    total = Outcome()
    total.checked = sum(each.checked for each in outcomes)
    total.diagnostics = merge_diagnostics(each.diagnostics for each in outcomes)
    total.failures = [failure for each in outcomes for failure in each.failures]
    total.cgo_files = [name for each in outcomes for name in each.cgo_files]
    return total


def _check(loader: Loader, tests: bool, location: Location) -> Outcome:
    # A checked package is full of cycles, and the collector is otherwise off.
    if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:
        gc.collect()
    outcome = Outcome()
    source = SourcePackage(location, loader.context)
    try:
        for package in check_package(loader, source, tests=tests):
            outcome.checked += 1
            outcome.diagnostics += package.diagnostics
        if not outcome.diagnostics:
            outcome.cgo_files = [file.name for file in source.cgo_files]
    except Error as error:
        outcome.failures.append(str(error))
    except OSError as error:
        outcome.failures.append(describe_os_error(error))
    return outcome


def _workers(elapsed: float, done: int, left: int) -> int:
    """How many processes the rest of the work is worth, at the pace so far."""
    if not done or elapsed < _SECONDS_BEFORE_SHARING:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS, left, int(elapsed / done * left / _SECONDS_WORTH_A_WORKER))


def _check_in_workers(context: BuildContext, locations: list[Location], workers: int, tests: bool) -> list[Outcome]:
    """The outcomes of the first locations: of them all, unless workers cannot run here or one is killed."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from contextlib import suppress
    from multiprocessing import get_context

    outcomes: list[Outcome] = []
    with suppress(OSError, NotImplementedError, BrokenExecutor):
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
        try:
            outcomes += pool.map(partial(_work, context.goos, context.goarch, context.tags, tests), locations)
        finally:
            pool.shutdown(cancel_futures=True)
    return outcomes


def _start_worker() -> None:
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and without a traceback
    Thread(target=end_with_parent, daemon=True).start()


def _work(goos: str, goarch: str, tags: frozenset[str], tests: bool, location: Location) -> Outcome:
    return _check(_worker_loader(goos, goarch, tags), tests, location)


@cache
def _worker_loader(goos: str, goarch: str, tags: frozenset[str]) -> Loader:
    return Loader(BuildContext(goos, goarch, tags))
