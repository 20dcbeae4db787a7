"""Failures: what went wrong in a trial, before it is known whether callers rule that out."""

from __future__ import annotations

from enum import Enum, auto

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.analysis.findings import Finding
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.analysis.verify.oracles.oracle import Oracle
    from gotool.runner.faults import Fault


class Cause(Enum):
    FAULT = auto()  #: The call did not return.
    UNSTABLE = auto()  #: The outcome depends on junk or on the placement.
    DISAGREEMENT = auto()  #: An oracle gives another answer.
    ROUNDING = auto()  #: An oracle gives a float that another order of operations, or an approximation, may explain.
    BROKEN_RULE = auto()  #: The code is wrong whatever the input means, as a store below the stack pointer is.


class Unrepeatable(Exception):
    """The same call does not give the same outcome twice: the function reads a clock, or random numbers."""


class Failure:
    """All the inputs that failed in one way, the smallest first. Explaining one takes many calls, so that waits."""

    def __init__(self, cause: Cause, explain: Callable[[Input], Finding], excuse: str = "") -> None:
        self.cause = cause
        self.excuse = excuse  #: If set, why it is at most undecided. See `excuses.py`.
        self.explain = explain  #: Makes the finding for one of the inputs. It raises `Unrepeatable`.
        self.inputs: list[Input] = []
        self.faults: list[Fault] = []  #: That of each input, if a fault is the cause.
        self.oracle: Oracle | None = None  #: The one that disagrees, if that is the cause.
