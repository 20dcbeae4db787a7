"""Finds the C libraries inside Python packages, without importing those."""

from __future__ import annotations

import ctypes
import os
import sys
from _thread import start_new_thread


def origin_of(package: str) -> str | None:
    """The path of a package's `__init__.py`, or None if the package is not installed."""
    for finder in sys.meta_path:
        if (spec := finder.find_spec(package, None)) and spec.origin:
            return spec.origin
    return None


def library_in(package: str, name: str) -> str | None:
    """The path of a file in a package's `lib` folder, or None if the package is not installed."""
    origin = origin_of(package)
    return origin and os.path.join(os.path.dirname(origin), "lib", name)


def preload(path: str) -> None:
    """Start to load a library on another core. `ctypes.CDLL` would hold Python's lock for all that time.

    Only a process that will not fork may do this. A failure is left for the real load to report.
    """
    if os.name == "posix":
        with_lock_released = ctypes.CDLL(None).dlopen
        start_new_thread(with_lock_released, (os.fsencode(path), os.RTLD_LAZY | os.RTLD_LOCAL))
