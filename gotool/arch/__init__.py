"""The back ends: each architecture's registers, instruction table, expansions and frames."""

from __future__ import annotations

import functools

from gotool.arch.targets import TARGETS as TARGETS
from gotool.errors import UsageError
from gotool.packages.settings import go_setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.base import Backend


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
