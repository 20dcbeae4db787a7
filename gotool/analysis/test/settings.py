"""All that `test` takes, in a form that can be sent to another process."""

from __future__ import annotations

from gotool.analysis.results import MIN_COVER
from gotool.analysis.test.flags import GoFlags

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

    @property
    def tags(self) -> list[str]:
        from gotool.packages.context import go_flag

        return (self.go_flags.building.get("tags") or go_flag("tags")).replace(",", " ").split()
