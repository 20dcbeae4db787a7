"""Remembers what twins have given, since each target, each CPU and each phase asks them much the same."""

from __future__ import annotations

import pickle
from collections import OrderedDict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gotool.runner.faults import Fault

    #: The results and the arguments that a call has left, or its fault; and the blocks that it took.
    Answer = tuple[tuple[list[Any], list[Any]] | Fault, int]

_MOST_BYTES = 12 << 20  # of questions; the answers take about as much again
_OVERHEAD = 500  # bytes, for the objects of one answer


class Answers:
    """Those of one build without assembly. Each call there is undone, so the same question has the same answer."""

    def __init__(self) -> None:
        self._kept: OrderedDict[bytes, Answer] = OrderedDict()
        self._bytes = 0

    def of(self, question: object, call: Callable[[], Answer]) -> Answer:
        """The answer to a question, which is plain data that says all about a call. The oldest are forgotten."""
        key = pickle.dumps(question)
        if answer := self._kept.get(key):
            self._kept.move_to_end(key)
            return answer
        answer = self._kept[key] = call()
        self._bytes += len(key) + _OVERHEAD
        while self._bytes > _MOST_BYTES:
            self._bytes -= len(self._kept.popitem(last=False)[0]) + _OVERHEAD
        return answer
