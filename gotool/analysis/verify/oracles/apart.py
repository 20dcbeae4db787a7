"""The oracle for a call in place: the same call with its buffers apart."""

from __future__ import annotations

from gotool.analysis.codes import dynamic
from gotool.analysis.verify.differences import first_difference, shown
from gotool.analysis.verify.harness import Outcome
from gotool.analysis.verify.oracles.oracle import Oracle
from gotool.runner.conditions import USUAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.differences import Difference
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input


class Apart(Oracle):
    """Answers only for the inputs in which an output and an input are one buffer."""

    code = dynamic.OVERLAP

    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    @property
    def names(self) -> list[str]:
        return []  # A function that agrees with itself has not been compared with anything.

    @property
    def is_independent(self) -> bool:
        return False

    def has_answer(self, given: Input) -> bool:
        return given.in_place

    def difference(self, given: Input, outcome: Outcome) -> Difference | None:
        assert given.copy
        apart = self._harness.call(given.changed(in_place=False), USUAL)
        if not isinstance(apart, Outcome):
            return None
        overwritten = {given.copy[1]: None}
        return first_difference(outcome.values() | overwritten, apart.values() | overwritten, self._harness.tolerance)

    def describe(self, given: Input, difference: Difference) -> str:
        return f"{difference.name} is {shown(difference.ours)} and not {shown(difference.theirs)}"

    def witness(self, given: Input) -> tuple[Harness, Input]:
        return self._harness, given.changed(in_place=False)
