"""Records which ways the carries and selects of some functions go, while the rest of their code runs at full speed."""

from __future__ import annotations

from gotool.analysis.coverage.profile import sites

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.obj.symbol import Function
    from gotool.runner.process import Process


class DecisionWatch:
    """A context manager, which may be entered again while it is open. No other may be open on its process."""

    def __init__(self, process: Process, functions: Iterable[Function]) -> None:
        found = sites(process.backend, {function: process.address_of(function) for function in functions})
        self.pending = {pc: each for site in found for pc, each in site.decisions.items()}  #: Not yet seen both ways.
        self.outcomes: dict[int, set[bool]] = {pc: set() for pc in self.pending}
        self.count = 0  #: How many outcomes have been seen.
        self._process = process
        self._depth = 0
        self._begun: dict[int, bool] = {}  # What `holds` has said of an instruction that `is_inverted` must settle.

    def __enter__(self) -> None:
        self._depth += 1
        if self.outcomes and self._depth == 1:
            afterwards = (pc + 4 for pc, decision in self.pending.items() if decision.is_inverted)
            self._process.probe(dict.fromkeys([*self.pending, *afterwards], self._probed))

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        if self.outcomes and not self._depth:
            self._process.probe({})

    def _probed(self, pc: int) -> bool:
        """Called before an instruction runs. It says whether that is of no further interest."""
        read, before = self._process.read, self.pending.get(pc - 4)
        if before and before.is_inverted and pc - 4 in self._begun:
            self._note(pc - 4, self._begun.pop(pc - 4) != bool(before.is_inverted(read)))
        if (decision := self.pending.get(pc)) and decision.is_inverted:
            self._begun[pc] = bool(decision.holds(read))
        elif decision:
            self._note(pc, bool(decision.holds(read)))
        return not (decision or (before and before.is_inverted))

    def _note(self, pc: int, outcome: bool) -> None:
        if outcome not in (seen := self.outcomes[pc]):
            seen.add(outcome)
            self.count += 1
            if len(seen) == 2:
                del self.pending[pc]
