"""The same function on other targets as the oracle."""

from __future__ import annotations

from gotool.analysis.codes import dynamic
from gotool.analysis.verify.differences import shown
from gotool.analysis.verify.harness import Outcome
from gotool.analysis.verify.oracles.oracle import Oracle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.verify.differences import Difference
    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Input


class OtherTargets(Oracle):
    """The targets vote, and those that share a source file have one vote. In a tie, none of them is right."""

    code = dynamic.TARGET_MISMATCH

    def __init__(self, harness: Harness, others: Sequence[Harness]) -> None:
        self._harness = harness
        self._others = others
        self._answered: dict[Harness, None] = {}

    @property
    def names(self) -> list[str]:
        return [other.loaded.name for other in self._others if other in self._answered]

    @property
    def is_independent(self) -> bool:
        return any(_file_of(each) != _file_of(self._harness) for each in self._answered)

    def has_answer(self, given: Input) -> bool:
        return bool(self._outcomes(given))

    def difference(self, given: Input, outcome: Outcome) -> Difference | None:
        _, rivals = self._vote(given, outcome)
        return outcome.difference(rivals[0]) if rivals else None

    def describe(self, given: Input, difference: Difference) -> str:
        here, there = (_listed([each.harness.loaded.name for each in side]) for side in self._sides(given))
        return f"{difference.name} is {shown(difference.ours)} on {here}, but {shown(difference.theirs)} on {there}"

    def witness(self, given: Input) -> tuple[Harness, Input]:
        return self._sides(given)[1][0].harness, given

    def peers(self) -> list[Harness]:
        return [other for other in self._others if other in self._answered]

    def _outcomes(self, given: Input) -> list[Outcome]:
        answers = (other.usual(given) for other in self._others if other.admits(given))
        outcomes = [answer for answer in answers if isinstance(answer, Outcome)]
        self._answered.update((outcome.harness, None) for outcome in outcomes)
        return outcomes

    def _sides(self, given: Input) -> tuple[list[Outcome], list[Outcome]]:
        outcome = self._harness.usual(given)
        assert isinstance(outcome, Outcome)
        return self._vote(given, outcome)

    def _vote(self, given: Input, outcome: Outcome) -> tuple[list[Outcome], list[Outcome]]:
        """The outcomes that equal this one, and the strongest group of others unless that is outvoted."""
        groups = [[outcome]]
        for other in self._outcomes(given):
            group = next((each for each in groups if not other.difference(each[0])), None)
            if group is None:
                groups.append(group := [])
            group.append(other)
        rivals = max(groups[1:], key=_votes, default=[])
        return groups[0], rivals if _votes(rivals) >= _votes(groups[0]) else []


def _votes(group: list[Outcome]) -> int:
    return len({_file_of(outcome.harness) for outcome in group})


def _file_of(harness: Harness) -> str:
    return harness.function.symbol.origin.source.name


def _listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
