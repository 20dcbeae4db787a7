"""`gotool.check`. It stands above the checker's own layer because `build` takes the assembler and parts of `vet`."""

from __future__ import annotations

from gotool.analysis.buildable import add_build_errors
from gotool.errors import ReadingPaths, UsageError
from gotool.packages.api import check_packages
from gotool.packages.targets import check_contexts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from os import PathLike

    from gotool.packages.api import CheckResult


def check(
    *paths: str | PathLike[str],
    source: str | bytes | Mapping[str, str | bytes] | None = None,
    arch: str | Iterable[str] | None = None,
    os: str | Iterable[str] | None = None,
    tags: str | Iterable[str] = (),
    tests: bool = False,
    record: bool = True,
    build: bool = False,
) -> CheckResult:
    """Type-check Go packages. Errors in them are returned as diagnostics; an unusable path raises `UsageError`.

    `paths` are as on the command line. Instead of them, `source` is the text of a file, or a tree of texts by path
    (with a `go.mod`, if its packages import each other). Without `record`, `info` stays empty, which is faster.
    `build` adds the errors that `go build` finds and go/types does not.
    """
    if bool(paths) == (source is not None):
        raise UsageError("give either paths or source=")
    if any(isinstance(path, str) and path.lstrip().startswith("package ") for path in paths):
        raise UsageError("that looks like Go source, not a path: give it as source=")
    with ReadingPaths():
        contexts, step = check_contexts(os, arch, tags), add_build_errors if build else None
        return check_packages(contexts, paths, source, tests=tests, record=record or build, build=step)
