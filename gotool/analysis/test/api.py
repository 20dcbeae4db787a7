"""`gotool.test`."""

from __future__ import annotations

import os
import shlex

from gotool.analysis.results import MIN_COVER
from gotool.analysis.test.driver import test_packages
from gotool.analysis.test.flags import GoFlags
from gotool.analysis.test.settings import Settings
from gotool.errors import ReadingPaths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.test.driver import TestResult


def test(
    *paths: str | os.PathLike[str],
    arch: str | None = None,
    cpu: str | None = None,
    flags: str | Sequence[str] = (),
    hints: str | Sequence[str] = (),
    cover: bool = False,
    min_cover: float = MIN_COVER,
    mutate: bool = False,
    functions: str | Sequence[str] = (),
    strict: bool = False,
    jobs: int | None = None,
) -> TestResult:
    """Build packages' tests with Go, and run them with guards on each call into the packages' assembly.

    `flags` are those of `go test`. Each of `hints` is like a comment, and may name its function: `"buffer sum: p n"`.
    The other arguments are like the flags of `gotool test`.
    """
    settings = Settings()
    settings.paths, settings.arch, settings.cpu = [os.fspath(path) for path in paths] or ["."], arch, cpu
    settings.go_flags = GoFlags(shlex.split(flags) if isinstance(flags, str) else flags)
    for text in [hints] if isinstance(hints, str) else hints:
        settings.add_hint(*text.removeprefix("//gotool:").partition(" ")[::2])
    settings.cover, settings.min_cover, settings.strict = cover, min_cover, strict
    settings.mutate, settings.jobs = mutate, jobs
    settings.functions = [functions] if isinstance(functions, str) else list(functions)
    with ReadingPaths():
        return test_packages(settings)


test.__test__ = False  # type: ignore[attr-defined]  # Or pytest would take it for a test, wherever it is imported.
