"""Records which ways the carries and selects of some functions go, while the rest of their code runs at full speed."""

from __future__ import annotations

from gotool.analysis.coverage.profile import sites
from gotool.analysis.verify.tracing.probes import set_probes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.obj.symbol import Function
    from gotool.runner.process import Process

_open: list[DecisionWatch] = []


class DecisionWatch:
    """A context manager, which may be entered again, also while it is open."""

    def __init__(self, process: Process, functions: Iterable[Function]) -> None:
        found = sites(process.backend, {function: process.address_of(function) for function in functions})
        self.pending = {pc: each for site in found for pc, each in site.decisions.items()}  #: Not yet seen both ways.
        self.outcomes: dict[int, set[bool]] = {pc: set() for pc in self.pending}
        self.count = 0  #: How many outcomes have been seen.
        self._process = process
        self._begun: dict[int, bool] = {}  # What `holds` has said of an instruction that `is_inverted` must settle.

    def __enter__(self) -> None:
        _open.append(self)
        self._set_probes()

    def __exit__(self, *exception: object) -> None:
        _open.remove(self)
        self._set_probes()

    def _set_probes(self) -> None:
        """All watches that are open on a process share their probes."""
        watches = list(dict.fromkeys(each for each in _open if each._process is self._process))

        def probed(pc: int) -> bool:
            return all([each._probed(pc) for each in watches])  # noqa: C419 (each must be told)

        if self.outcomes:
            pending = [item for each in watches for item in each.pending.items()]
            afterwards = [pc + 4 for pc, decision in pending if decision.is_inverted]
            set_probes(self._process, "decisions", dict.fromkeys([*dict(pending), *afterwards], probed))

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
