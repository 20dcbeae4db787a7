"""A progress bar for long work, on a terminal only."""

from __future__ import annotations

import sys
import time

from gotool.cli.output import is_terminal, printable, terminal_columns

_DELAY, _INTERVAL = 0.5, 0.1  # seconds before the first drawing, and between drawings
_BAR_WIDTH = 20


class Progress:
    """`with Progress("verify", total) as progress:`, then `progress.advance(n)`. Quick work shows nothing."""

    __slots__ = ("_done", "_due", "_label", "_shown", "_total", "enabled")

    def __init__(self, label: str, total: int) -> None:
        self.enabled = is_terminal(sys.stderr)
        self._label = label
        self._total = max(total, 1)
        self._done = 0
        self._due = time.monotonic() + _DELAY
        self._shown = False

    def advance(self, amount: int = 1, detail: str = "") -> None:
        """`detail` names what is being worked on."""
        self._done += amount
        if not self.enabled or time.monotonic() < self._due:
            return
        self._due, self._shown = time.monotonic() + _INTERVAL, True
        share = min(self._done / self._total, 1)
        line = f"{self._label} [{'#' * int(share * _BAR_WIDTH):<{_BAR_WIDTH}}] {share:4.0%} {detail}"
        columns = terminal_columns(sys.stderr) or 80
        self._draw(printable(line, keep="")[: columns - 1])

    def clear(self) -> None:
        """Take the bar away, as is needed before other output. The next `advance` may bring it back."""
        if self._shown:
            self._shown = False
            self._draw("")

    def _draw(self, line: str) -> None:
        sys.stderr.write(f"\r{line}\x1b[K")
        sys.stderr.flush()

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()
