"""Works on many members at once."""

from __future__ import annotations

from collections import deque
from threading import Thread

from gotool.cores import cores

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Result = TypeVar("Result")

# Decompression releases the interpreter's lock, but for a small member, handing that over costs more than it gains.
_LARGE = 64 << 10
_MAX_HELPERS = 7


def map_by_size(work: Callable[[int], Result], sizes: list[int]) -> list[Result]:
    """`work(index)` for each size. This thread takes the small ones, and then joins others on the large ones."""
    results: list[Result | None] = [None] * len(sizes)
    large = deque(index for index, size in enumerate(sizes) if size >= _LARGE)
    failures: list[Exception] = []

    def work_on_large() -> None:
        while True:
            try:
                index = large.popleft()
            except IndexError:
                return
            try:
                results[index] = work(index)
            except Exception as failure:
                failures.append(failure)
                large.clear()

    count = min(cores() - 1, len(large) - 1, _MAX_HELPERS)
    helpers = [Thread(target=work_on_large, daemon=True) for _ in range(count)]
    for helper in helpers:
        helper.start()
    try:
        for index, size in enumerate(sizes):
            if size < _LARGE:
                results[index] = work(index)
        work_on_large()
    finally:
        large.clear()
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[0]
    return results  # type: ignore[return-value]
