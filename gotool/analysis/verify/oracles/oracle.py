"""The interface of all oracles."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.codes import Code
    from gotool.analysis.verify.differences import Difference
    from gotool.analysis.verify.harness import Harness, Outcome
    from gotool.analysis.verify.inputs.sweep import Input
    from gotool.runner.faults import Fault


class Oracle:
    """A source of the right answer for one function. To add one, subclass this and list it in `choice.py`."""

    code: Code  #: The code of a finding that it gives rise to.

    @property
    def names(self) -> list[str]:
        """What a verdict says that the function was compared with."""
        raise NotImplementedError

    @property
    def is_independent(self) -> bool:
        """Whether its answers have come from other code than the function's own."""
        return True

    def refuses(self, given: Input) -> bool:
        """Whether the input is invalid, so that the function need not be called with it."""
        return False

    def needs_more_elements(self, given: Input) -> bool:
        """Whether it only refuses an input because a pointer that is taken for one element stands for several."""
        return False

    def has_answer(self, given: Input) -> bool:
        """Whether `difference` can be asked about the input. If it cannot, the next oracle is."""
        return True

    def obstacle(self, given: Input) -> Fault | None:
        """If it has no answer only because gotool cannot run it, the fault that says so."""
        return None

    def difference(self, given: Input, outcome: Outcome) -> Difference | None:
        """The first place where an outcome is not the right one."""
        raise NotImplementedError

    def excuse(self, given: Input, outcome: Outcome) -> str:
        """For an outcome that is not the right one: why it may be allowed all the same, if it may."""
        return ""

    def describe(self, given: Input, difference: Difference) -> str:
        """A finding's message, with both values."""
        raise NotImplementedError

    def witness(self, given: Input) -> tuple[Harness, Input] | None:
        """A call that gives the right answer, for a user to repeat."""
        return None

    def peers(self) -> list[Harness]:
        """The functions that it calls for its answers. A batch that gives the same on each of them is right."""
        return []
