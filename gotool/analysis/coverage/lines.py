"""Coverage by line of source, from the addresses that ran."""

from __future__ import annotations

from gotool.analysis.coverage.files import FileCoverage, Line
from gotool.analysis.coverage.profile import sites

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gotool.analysis.coverage.profile import Profile
    from gotool.arch.base import Backend
    from gotool.obj.symbol import Function
    from gotool.source import SourceFile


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
