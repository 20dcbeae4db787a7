"""The reasons for which a function gets no inputs."""

from __future__ import annotations

from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class HintError(Error):
    """A hint that cannot be used."""


class NotRun(Exception):
    """A function cannot be called as things stand. `hints` are the comments that would help."""

    def __init__(self, reason: str, hints: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.reason = reason
        self.hints = list(hints)


class Skipped(NotRun):
    """A `skip` hint keeps a function from being called."""
