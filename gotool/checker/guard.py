"""Keeps deep input from ending in a traceback, and tells which line led to an internal error."""

from __future__ import annotations

import sys
from _thread import allocate_lock

from gotool.checker.codes import Code
from gotool.syntax.nodes import Node
from gotool.types.limits import LimitExceeded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType

    from gotool.checker.context import Unit

#: Python frames. A level of nesting takes 3 to 5, and a declaration that waits for another about 10.
MAX_DEPTH = 200_000


class _RecursionLimit:
    """Python has one limit for all threads, so the first check to start raises it and the last to end restores it."""

    def __init__(self) -> None:
        self._lock = allocate_lock()
        self._checks = 0
        self._usual = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._checks:
                self._usual = sys.getrecursionlimit()
                sys.setrecursionlimit(max(self._usual, MAX_DEPTH))
            self._checks += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._checks -= 1
            if not self._checks:
                sys.setrecursionlimit(self._usual)


#: A context manager for work that recurses through types, which can be as deep as a package is long.
deep_recursion = _RecursionLimit()


class Guard:
    """A context manager around each entry into the checker."""

    __slots__ = ("_unit",)

    def __init__(self, unit: Unit) -> None:
        self._unit = unit

    def __enter__(self) -> None:
        self._unit.busy = True
        deep_recursion.__enter__()

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        deep_recursion.__exit__()
        unit = self._unit
        unit.busy = False
        if not isinstance(error, Exception):
            return False
        unit.resolving.clear()
        unit.incomplete_types = 0
        unit.delayed.clear()
        pos = _innermost_position(traceback)
        if isinstance(error, RecursionError):
            message = "declarations, types or expressions are nested too deeply (implementation limit)"
            unit.reporter.error(pos, Code.IMPLEMENTATION_LIMIT, message)
            return True
        if isinstance(error, LimitExceeded):
            unit.reporter.error(pos, Code.IMPLEMENTATION_LIMIT, "%s", str(error))
            return True
        if pos and not hasattr(error, "__notes__"):
            error.add_note(f"while checking {unit.reporter.fileset.position(pos)}")
        return False


def _innermost_position(traceback: TracebackType | None) -> int:
    """Every rule has its node, or a list of nodes, in a local variable, so the stack tells where the checker was."""
    frames = []
    while traceback is not None:
        frames.append(traceback.tb_frame)
        traceback = traceback.tb_next
    for frame in reversed(frames):
        for local in frame.f_locals.values():
            node = local[0] if type(local) is list and local else local
            if isinstance(node, Node):
                return node.pos
    return 0
