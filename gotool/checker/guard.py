"""Keeps deep input from ending in a traceback, and tells which line led to an internal error."""

from __future__ import annotations

import sys

from gotool.syntax.nodes import Node
from gotool.types.substitute import TooManyInstances

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType

    from gotool.checker.context import Unit

#: Python frames. A level of nesting takes 3 to 5, and a declaration that waits for another about 10.
MAX_DEPTH = 200_000


class Guard:
    """A context manager around each entry into the checker."""

    __slots__ = ("_limit", "_unit")

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._limit = sys.getrecursionlimit()

    def __enter__(self) -> None:
        self._unit.busy = True
        sys.setrecursionlimit(max(self._limit, MAX_DEPTH))

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        sys.setrecursionlimit(self._limit)
        unit = self._unit
        unit.busy = False
        if not isinstance(error, Exception):
            return False
        unit.resolving.clear()
        unit.incomplete_types = 0
        unit.delayed.clear()
        pos = _innermost_position(traceback)
        if isinstance(error, RecursionError):
            unit.reporter.error(pos, "declarations, types or expressions are nested too deeply (implementation limit)")
            return True
        if isinstance(error, TooManyInstances):
            unit.reporter.error(pos, "%s", str(error))
            return True
        if pos and not hasattr(error, "__notes__"):
            error.add_note(f"while checking {unit.reporter.fileset.position(pos)}")
        return False


def _innermost_position(traceback: TracebackType | None) -> int:
    """Every rule has its node in a local variable, so the stack tells where the checker was at no cost to it."""
    frames = []
    while traceback is not None:
        frames.append(traceback.tb_frame)
        traceback = traceback.tb_next
    nodes = (local for frame in reversed(frames) for local in frame.f_locals.values() if isinstance(local, Node))
    return next((node.pos for node in nodes), 0)
