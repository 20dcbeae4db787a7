"""A twin as the oracle: a function in Go, or in other assembly, that is meant to do the same."""

from __future__ import annotations

from gotool.analysis.codes import dynamic
from gotool.analysis.verify import excuses
from gotool.analysis.verify.differences import shown
from gotool.analysis.verify.harness import Ending, Outcome, ending_of
from gotool.analysis.verify.oracles.oracle import Oracle
from gotool.runner.faults import Fault, FaultKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.differences import Difference
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input


class Twin(Oracle):
    """Runs the twin before the function. An input on which it panics, or returns an error, is invalid."""

    code = dynamic.WRONG_RESULT

    def __init__(self, harness: Harness, in_batches: bool = True) -> None:
        self.harness = harness
        self._in_batches = in_batches

    @property
    def names(self) -> list[str]:
        return [self.harness.title]

    def refuses(self, given: Input) -> bool:
        return self.harness.refuses(given)

    def needs_more_elements(self, given: Input) -> bool:
        parameters, outcome = given.sweep.parameters, self.harness.usual(given)
        if not (parameters.unsized and isinstance(outcome, Fault)):
            return False
        names = dict(zip(self.harness.parameters.names, parameters.names, strict=True))
        return outcome.kind is FaultKind.OUT_OF_BOUNDS and names.get(outcome.argument or "") in parameters.unsized

    def has_answer(self, given: Input) -> bool:
        return isinstance(self.harness.usual(given), Outcome)

    def obstacle(self, given: Input) -> Fault | None:
        outcome = self.harness.usual(given)
        return outcome if isinstance(outcome, Fault) and ending_of(outcome) is Ending.UNSUPPORTED else None

    def difference(self, given: Input, outcome: Outcome) -> Difference | None:
        expected = self.harness.usual(given)
        assert isinstance(expected, Outcome)
        return outcome.difference(expected)

    def excuse(self, given: Input, outcome: Outcome) -> str:
        expected = self.harness.usual(given)
        return excuses.for_answer(given, outcome, expected) if isinstance(expected, Outcome) else ""

    def describe(self, given: Input, difference: Difference) -> str:
        ours, theirs = shown(difference.ours), shown(difference.theirs)
        return f"{difference.name} is {ours}, but the twin {self.harness.title} gives {theirs}"

    def witness(self, given: Input) -> tuple[Harness, Input]:
        return self.harness, given

    def peers(self) -> list[Harness]:
        return [self.harness] if self._in_batches else []
