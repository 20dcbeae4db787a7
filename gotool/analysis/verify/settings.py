"""All that `verify` takes, but for the packages."""

from __future__ import annotations

from gotool.analysis.results import MIN_COVER
from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gotool.analysis.verify.inputs.hints import Hint
    from gotool.runner.package import Package

TIME_LIMIT = 2.0  #: Seconds for one call.
BUDGET = 20.0  #: Seconds of CPU time for one function on one target.
CALLS = 10_000  #: Inputs of the deeper search, for each function.


class Settings:
    def __init__(self) -> None:
        self.cpu: str | None = None
        self.tags: list[str] = []
        self.functions: list[str] = []  #: The names of those to call. If this is empty, all are called.
        self.hints: list[Hint] = []
        self.assignments: list[str] = []  #: The texts of `--set`, each as `VAR=VALUE`.
        self.references: dict[str, Callable[..., Any]] = {}  #: By function. The one under "" is for any.
        self.setup: Callable[[Package], object] | None = None
        self.in_place = True
        self.cover = False
        self.min_cover = MIN_COVER
        self.strict = False
        self.seed = 0
        self.calls = CALLS
        self.time_limit = TIME_LIMIT
        self.budget = BUDGET
        self.jobs: int | None = None  #: How many processes may work at once. The default is one for each core.

    def check(self) -> None:
        """Raises `UsageError`."""
        if not (self.time_limit > 0 and self.budget > 0):
            raise UsageError("the time limit and the budget must be positive numbers of seconds")
        if not 0 <= self.min_cover <= 100:
            raise UsageError("the least coverage is a percentage, from 0 to 100")
        if self.calls < 0 or (self.jobs is not None and self.jobs < 1):
            raise UsageError("the number of calls cannot be negative, and there must be at least one job")
        if not all("=" in text[1:] for text in self.assignments):
            raise UsageError("--set takes VAR=VALUE")
