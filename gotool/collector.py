"""Keeps Python's cycle collector out of the way."""

from __future__ import annotations

import gc


class Paused:
    """`with Paused():`. Nearly every node and Prog lives on in the result, so collecting only doubles the time."""

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            gc.enable()
