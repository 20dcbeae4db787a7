"""Coverage by line of source: what was reached, and which ways its branches, carries and selects went."""

from __future__ import annotations

import operator

from gotool.analysis.coverage.profile import sites

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import TypeVar

    from gotool.analysis.coverage.profile import Profile
    from gotool.arch.base import Backend
    from gotool.arch.decisions import DecisionKind
    from gotool.obj.symbol import Function
    from gotool.source import SourceFile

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


class Coverage:
    """By file. Builds that share a file add up. It holds only plain data, so a worker process can send it."""

    def __init__(self) -> None:
        self.files: dict[str, FileCoverage] = {}
        self.has_counts = False  #: Whether it knows how often lines ran, and not only whether they did.

    def add(self, backend: Backend, addresses: Mapping[Function, int], profile: Profile) -> None:
        """Add the functions of one build, each with its address, and what ran of them."""
        ours, runs = Coverage(), profile.runs()
        ours.has_counts = bool(profile.steps)
        for function, address in addresses.items():
            origin, name = function.origin.outermost(), function.name.rpartition(".")[2]
            ours._file(origin.source).functions[name] = origin.line, runs[address]
        for site in sites(backend, addresses):
            for step in site.origin.chain():
                line = ours._file(step.source).lines.setdefault(step.line, Line())
                line.statements.append(runs[site.pc])
                line.branches += site.directions(profile, runs)
                decisions = site.decisions.items() if profile.outcomes else ()
                line.decisions += [(each.kind, set(profile.outcomes.get(pc, ()))) for pc, each in decisions]
        self.update(ours)

    def update(self, other: Coverage) -> None:
        """Take in all of another, which must not be used again."""
        self.has_counts |= other.has_counts
        for name, file in other.files.items():
            self.files.setdefault(name, FileCoverage(name, file.text)).update(file)

    def add_survivor(self, file: str, line: int, replacement: str) -> None:
        """Have the page show that the tests still passed with an instruction of a line replaced."""
        if replacement not in (survivors := self.files[file].survivors.setdefault(line, [])):
            survivors.append(replacement)

    def _file(self, source: SourceFile) -> FileCoverage:
        if source.name not in self.files:
            self.files[source.name] = FileCoverage(source.name, source.text)
        return self.files[source.name]

    def sorted_files(self) -> list[FileCoverage]:
        return [self.files[name] for name in sorted(self.files) if self.files[name].lines]

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        return {
            file.name: {
                "lines": dict(zip(("reached", "total"), file.line_counts, strict=True)),
                "directions": dict(zip(("reached", "total"), file.direction_counts, strict=True)),
                "decisions": dict(zip(("both_ways", "total"), file.decision_counts, strict=True)),
                "incomplete": sorted(number for number, line in file.lines.items() if not line.is_complete),
                "one_way": sorted(number for number, line in file.lines.items() if line.one_way),
            }
            for file in self.sorted_files()
        }

    def lcov(self) -> str:
        """In LCOV's trace file format."""
        from gotool.analysis.coverage.lcov import trace_file

        return trace_file(self.sorted_files())

    def html(self) -> str:
        """One page of annotated source, which needs no other file."""
        from gotool.analysis.coverage.page import coverage_page

        return coverage_page(self.sorted_files(), has_counts=self.has_counts)
