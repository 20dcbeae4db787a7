"""All that `test` takes, in a form that can be sent to another process."""

from __future__ import annotations

from gotool.analysis.results import MIN_COVER
from gotool.analysis.test.flags import GoFlags
from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.inputs.hints import Hint


class Settings:
    def __init__(self) -> None:
        self.paths = ["."]
        self.arch: str | None = None
        self.cpu: str | None = None  #: The names of CPUs, with commas between; each is for the targets that have it.
        self.go_flags = GoFlags(())
        self.hints: list[Hint] = []
        self.cover = False
        self.min_cover = MIN_COVER
        self.mutate = False
        self.functions: list[str] = []  #: Patterns for the names of those to mutate. If there are none, all are.
        self.strict = False
        self.jobs: int | None = None  #: How many processes may work at once. The default is one for each core.

    def add_hint(self, kind: str, text: str) -> None:
        from gotool.analysis.verify.inputs.hints import Hint

        self.hints.append(Hint(kind, text))

    def check(self) -> None:
        """Raises `UsageError`."""
        if self.jobs is not None and self.jobs < 1:
            raise UsageError("there must be at least one job")
        if self.functions and not self.mutate:
            raise UsageError("--function chooses what --mutate changes; to choose tests, give -- -run NAME")

    @property
    def tags(self) -> list[str]:
        from gotool.packages.context import go_flag

        return (self.go_flags.building.get("tags") or go_flag("tags")).replace(",", " ").split()
