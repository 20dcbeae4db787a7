"""Checks many packages for their diagnostics alone, on every core when there is enough to do."""

from __future__ import annotations

import gc
import os
import time
from functools import cache, partial

from gotool.packages.checking import check_location, merge_diagnostics
from gotool.packages.context import BuildContext
from gotool.packages.folders import DiskFolder
from gotool.packages.loader import Loader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.locations import Location
    from gotool.source import Diagnostic

# Starting a worker takes about a tenth of a second, and each repeats some of the others' imports.
_SECONDS_WORTH_A_WORKER = 0.4
_MAX_WORKERS = 8
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def check_all(context: BuildContext, locations: list[Location], *, tests: bool = False) -> list[Diagnostic]:
    """The diagnostics come in the order of the locations, however the work was shared.

    Workers are new interpreters, so the main module must be safe to import, as `multiprocessing` requires.
    """
    loader = Loader(context)
    found: list[list[Diagnostic]] = []
    started = time.perf_counter()
    for done, location in enumerate(locations):
        elapsed = time.perf_counter() - started
        if elapsed > _SECONDS_WORTH_A_WORKER / 4 and _can_share(rest := locations[done:]):
            workers = min(_cores(), len(rest), int(elapsed / max(done, 1) * len(rest) / _SECONDS_WORTH_A_WORKER))
            if workers > 1 and (shared := _check_in_workers(context, rest, workers, tests=tests)):
                return merge_diagnostics(found + shared)
        found.append(_diagnostics(loader, location, tests=tests))
    return merge_diagnostics(found)


def _can_share(locations: list[Location]) -> bool:
    """An open archive cannot be sent to another process."""
    return _cores() > 1 and all(isinstance(location.folder, DiskFolder) for location in locations)


def _cores() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(available or 1, _MAX_WORKERS)


def _diagnostics(loader: Loader, location: Location, *, tests: bool) -> list[Diagnostic]:
    # A checked package is full of cycles, and the collector is otherwise off.
    if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:
        gc.collect()
    return [each for package in check_location(loader, location, tests=tests) for each in package.diagnostics]


def _check_in_workers(
    context: BuildContext, locations: list[Location], workers: int, *, tests: bool
) -> list[list[Diagnostic]]:
    """Empty where the platform has no way to run workers."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    try:
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
    except (OSError, NotImplementedError):
        return []
    try:
        return list(pool.map(partial(_work, context.goos, context.goarch, context.tags, tests), locations))
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    import signal

    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and without a traceback


def _work(goos: str, goarch: str, tags: frozenset[str], tests: bool, location: Location) -> list[Diagnostic]:
    return _diagnostics(_worker_loader(goos, goarch, tags), location, tests=tests)


@cache
def _worker_loader(goos: str, goarch: str, tags: frozenset[str]) -> Loader:
    return Loader(BuildContext(goos, goarch, tags))
