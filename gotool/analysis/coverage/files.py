"""The coverage of one file: which lines were reached, and which ways their branches, carries and selects went."""

from __future__ import annotations

import operator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from gotool.arch.decisions import DecisionKind

    Count = TypeVar("Count")

_ONE_WAY = {
    "carry": ("the carry was never set", "the carry was always set"),
    "select": ("the condition never held", "the condition always held"),
}


class Line:
    """A line that has machine code, directly or as a part of a macro."""

    __slots__ = ("branches", "decisions", "statements")

    def __init__(self) -> None:
        self.statements: list[int] = []  #: How often each of its instructions ran.
        self.branches: list[list[int]] = []  #: How often each conditional branch was taken, and not taken.
        self.decisions: list[tuple[DecisionKind, set[bool]]] = []  #: Each carry and select, and the ways it went.

    @property
    def hits(self) -> int:
        return max(self.statements)

    @property
    def one_way(self) -> list[tuple[DecisionKind, bool]]:
        """The carries and selects that went only one way, with that way."""
        return [(kind, True in ways) for kind, ways in self.decisions if len(ways) == 1]

    @property
    def is_complete(self) -> bool:
        return all(self.statements) and all(map(all, self.branches)) and not self.one_way

    def describe_gap(self) -> str:
        """What is missing on a line that was reached."""
        if unreached := self.statements.count(0):
            return f"{unreached} of {len(self.statements)} instructions never ran"
        if not (one_way := sum(not all(branch) for branch in self.branches)):
            return self.describe_decisions()
        if len(self.branches) == 1:
            return "always taken" if self.branches[0][0] else "never taken"
        return f"{one_way} of {len(self.branches)} branches went only one way"

    def describe_decisions(self) -> str:
        if len(self.decisions) == len(one_way := self.one_way) == 1:
            return _ONE_WAY[one_way[0][0]][one_way[0][1]]
        return f"{len(one_way)} of {len(self.decisions)} carries and selects went only one way" if one_way else ""

    def add(self, other: Line) -> None:
        """Take the counts of the same line in another build."""
        self.statements = _merged(self.statements, other.statements, operator.add)
        self.branches = _merged(self.branches, other.branches, lambda a, b: [a[0] + b[0], a[1] + b[1]])
        self.decisions = _merged(self.decisions, other.decisions, lambda a, b: (a[0], a[1] | b[1]))


def _merged(ours: list[Count], theirs: list[Count], add: Callable[[Count, Count], Count]) -> list[Count]:
    """Lists of different lengths are for different code, which conditional assembly has made of one line."""
    return list(map(add, ours, theirs)) if len(ours) == len(theirs) else ours + theirs


class FileCoverage:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self.lines: dict[int, Line] = {}
        self.functions: dict[str, tuple[int, int]] = {}  #: The line of each, and how often it was entered.
        self.survivors: dict[int, list[str]] = {}  #: By line, the mutants that no test noticed.

    @property
    def line_counts(self) -> tuple[int, int]:
        """How many were reached, and how many there are."""
        return sum(line.hits > 0 for line in self.lines.values()), len(self.lines)

    @property
    def direction_counts(self) -> tuple[int, int]:
        """How many directions of branches were taken, and how many there are."""
        directions = [count for line in self.lines.values() for branch in line.branches for count in branch]
        return sum(count > 0 for count in directions), len(directions)

    @property
    def decision_counts(self) -> tuple[int, int]:
        """How many carries and selects went both ways, and how many there are."""
        decisions = [ways for line in self.lines.values() for _, ways in line.decisions]
        return sum(len(ways) == 2 for ways in decisions), len(decisions)

    def update(self, other: FileCoverage) -> None:
        for number, line in other.lines.items():
            if (known := self.lines.setdefault(number, line)) is not line:
                known.add(line)
        for name, (number, entered) in other.functions.items():
            self.functions[name] = number, self.functions.get(name, (0, 0))[1] + entered
        for number, survivors in other.survivors.items():
            self.survivors[number] = list(dict.fromkeys([*self.survivors.get(number, ()), *survivors]))
