"""What checking some packages came to, and the cache that gives it again while nothing has changed.

An outcome is stored with a trace of all that was observed on the way to it, and is used only if each of those
observations has the same answer now. This module loads neither the parser nor the checker.
"""

from __future__ import annotations

import os
import sys

from gotool import cache
from gotool.packages import observations
from gotool.source import Diagnostic, Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

CGO = "cgo"  #: the code of the diagnostics that are about cgo


class Outcome:
    def __init__(self) -> None:
        self.checked = 0  #: how many packages
        self.diagnostics: list[Diagnostic] = []
        self.undecided: list[Diagnostic] = []
        self.failures: list[str] = []  #: why a package could not be checked at all


def remembered(request: str, work: Callable[[], Outcome]) -> Outcome:
    """The outcome of the work. `request` must say all that the work is given, such as paths and options."""
    name = f"{os.getcwd()} {request}"
    machine = os.uname().machine if hasattr(os, "uname") else ""
    key = __file__, sys.version, sys.platform, machine
    match cache.load("outcomes", name, key):
        case dict(answers), int(checked), list(diagnostics), list(undecided) if observations.still_hold(answers):
            outcome = Outcome()
            outcome.checked = checked
            outcome.diagnostics, outcome.undecided = list(map(_decode, diagnostics)), list(map(_decode, undecided))
            return outcome
    with observations.Trace() as trace:
        outcome = work()
        from gotool.packages.stamps import observe_code

        observe_code()
    if trace.repeatable and not outcome.failures:
        found = list(map(_encode, outcome.diagnostics)), list(map(_encode, outcome.undecided))
        cache.store("outcomes", name, key, (trace.answers, outcome.checked, *found))
    return outcome


def _encode(diagnostic: Diagnostic) -> object:
    at = diagnostic.position
    return (at.file, at.line, at.column, at.text), diagnostic.message, diagnostic.notes, str(diagnostic.code)


def _decode(data: Any) -> Diagnostic:
    position, *rest = data
    return Diagnostic(Position(*position), *rest)
