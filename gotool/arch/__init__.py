"""The back ends: each architecture's registers, instruction table, expansions and frames."""

from __future__ import annotations

import functools

from gotool.errors import UsageError
from gotool.packages.settings import go_setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.base import Backend

#: Each target, and the package that serves it.
TARGETS = {"arm64": "arm64", "ppc64": "ppc64", "ppc64le": "ppc64", "loong64": "loong64"}


def backend(arch: str, goos: str = "linux", level: str | None = None) -> Backend:
    """The back end for a target. `level` is the value of GOARM64 or GOPPC64, by default from Go's settings."""
    if arch not in TARGETS:
        raise UsageError(f"unknown architecture {arch!r}: choose from {', '.join(TARGETS)}")
    return _backend(arch, goos, go_setting(f"GO{TARGETS[arch].upper()}") if level is None else level)


@functools.cache
def _backend(arch: str, goos: str, level: str) -> Backend:
    module = __import__(f"gotool.arch.{TARGETS[arch]}.backend", fromlist=["BACKEND"])
    made: Backend = module.BACKEND(arch, goos, level)
    return made
