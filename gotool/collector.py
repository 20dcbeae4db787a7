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


class Seldom:
    """`with Seldom():`, for long work that makes some cycles, beside many objects that last."""

    def __enter__(self) -> None:
        self._thresholds = gc.get_threshold()
        gc.set_threshold(max(self._thresholds[0], 100_000) if self._thresholds[0] else 0)

    def __exit__(self, *_: object) -> None:
        gc.set_threshold(*self._thresholds)
