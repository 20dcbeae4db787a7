"""Works on many members at once."""

from __future__ import annotations

import os
from collections import deque
from threading import Thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeVar

    from gotool.archive.entry import Entry

    Result = TypeVar("Result")

# Decompression releases the interpreter's lock, but for a small member, handing that over costs more than it gains.
_LARGE = 16 << 10
_MAX_HELPERS = 7


def map_entries(work: Callable[[Entry], Result], entries: Iterable[Entry]) -> list[Result]:
    """The results, in order. This thread takes the small members, and then joins others on the large ones."""
    results: list[Result | None] = []
    small: list[tuple[int, Entry]] = []
    large: deque[tuple[int, Entry]] = deque()
    for item in enumerate(entries):
        (large if item[1].size >= _LARGE else small).append(item)
        results.append(None)
    failures: list[Exception] = []

    def work_on_large() -> None:
        while True:
            try:
                index, entry = large.popleft()
            except IndexError:
                return
            try:
                results[index] = work(entry)
            except Exception as failure:
                failures.append(failure)
                large.clear()

    count = min((os.cpu_count() or 1) - 1, len(large) - 1, _MAX_HELPERS)
    helpers = [Thread(target=work_on_large, daemon=True) for _ in range(count)]
    for helper in helpers:
        helper.start()
    try:
        for index, entry in small:
            results[index] = work(entry)
        work_on_large()
    finally:
        large.clear()
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[0]
    return results  # type: ignore[return-value]
