"""Which lines and branch directions the calls reached."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from gotool.analysis.verify.harness import Pace, varied
from gotool.analysis.verify.tracing.taint import TIME_LIMIT
from gotool.obj.symbol import Function
from gotool.runner.reports.inspection import instruction_at, unqualified

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.analysis.verify.harness import Harness
    from gotool.analysis.verify.inputs.sweep import Call
    from gotool.obj.prog import Prog
    from gotool.runner.machine import Machine
    from gotool.source import SourceFile

    Jumps = Counter[tuple[int, int]]  # how often each instruction ran right after another; 0 is outside the call

_SECONDS_A_CALL = 0.2
_ENOUGH = 50_000  # instructions, after which no more calls are watched if all has been reached
_PATIENCE = 500_000  # instructions with no new step, after which only calls of a new kind of length are watched


def watch_calls(harness: Harness, calls: Iterable[Call]) -> tuple[Jumps, list[Call]]:
    """What the calls ran, and those that were the first to take some step."""
    jumps: Jumps = Counter()
    firsts, pace, total, stale, length = [], Pace(_SECONDS_A_CALL), 0, 0, -1
    missing = [site for function in harness.reached() for site in _sites(harness.machine, function)]
    for given, conditions in calls:
        if total > _ENOUGH and not missing:
            break
        is_new = given.length > 2 * length or (given.length > length and given.length in given.sweep.landmarks)
        if (stale > _PATIENCE and not is_new) or not pace.start(given.weight):
            continue
        trace, known = [0], len(jumps)
        harness.call_within(TIME_LIMIT, given, varied(conditions, observer=trace.append))
        jumps.update(pairwise([*trace, 0]))
        pace.stop(given.weight)
        total, stale, length = total + len(trace), stale + len(trace), max(length, given.length)
        if len(jumps) > known:
            stale = 0
            firsts.append((given, conditions))
            runs = _runs(jumps)
            missing = [site for site in missing if not (runs[site.pc] and all(map(all, site.directions(jumps, runs))))]
    return jumps, firsts


class _Site:
    """The machine code of one statement."""

    __slots__ = ("branches", "origin", "pc")

    def __init__(self, machine: Machine, prog: Prog, pc: int) -> None:
        self.origin = prog.origin
        self.pc = pc
        self.branches: list[tuple[int, int]] = []  #: each conditional one, and the instruction after it
        while pc < self.pc + prog.size and (instruction := instruction_at(machine, pc)):
            effects = machine.backend.effects(instruction)
            if effects.conditional and effects.displacement != instruction.size:
                self.branches.append((pc, pc + instruction.size))
            pc += instruction.size

    def directions(self, jumps: Jumps, runs: Counter[int]) -> list[list[int]]:
        """How often each branch was taken, and not taken."""
        return [[runs[pc] - jumps[pc, after], jumps[pc, after]] for pc, after in self.branches]


def _sites(machine: Machine, function: Function) -> Iterator[_Site]:
    for prog in function.text:
        if prog.written and prog.size and not prog.code.is_data and not prog.mnemonic.startswith("PCALIGN"):
            yield _Site(machine, prog, machine.program.address_of[function] + prog.pc)


def _runs(jumps: Jumps) -> Counter[int]:
    runs: Counter[int] = Counter()
    for (pc, _), count in jumps.items():
        runs[pc] += count
    return runs


class Line:
    """A line that has machine code, directly or as a part of a macro."""

    __slots__ = ("branches", "statements")

    def __init__(self) -> None:
        self.statements: list[int] = []  #: how often each of its instructions ran
        self.branches: list[list[int]] = []  #: how often each conditional branch was taken, and not taken

    @property
    def hits(self) -> int:
        return max(self.statements)

    @property
    def is_complete(self) -> bool:
        return all(self.statements) and all(all(branch) for branch in self.branches)

    def add(self, other: Line) -> None:
        """Take the counts of the same line on another target."""
        if (len(self.statements), len(self.branches)) != (len(other.statements), len(other.branches)):
            self.statements += other.statements  # conditional assembly has made other code of it
            self.branches += other.branches
            return
        self.statements = [a + b for a, b in zip(self.statements, other.statements, strict=True)]
        self.branches = [[a[0] + b[0], a[1] + b[1]] for a, b in zip(self.branches, other.branches, strict=True)]


class FileCoverage:
    def __init__(self, source: SourceFile) -> None:
        self.name = source.name
        self.text = source.text
        self.lines: dict[int, Line] = {}
        self.functions: dict[str, tuple[int, int]] = {}  #: the line of each, and how often it was entered

    @property
    def line_counts(self) -> tuple[int, int]:
        """How many were reached, and how many there are."""
        return sum(line.hits > 0 for line in self.lines.values()), len(self.lines)

    @property
    def direction_counts(self) -> tuple[int, int]:
        directions = [count for line in self.lines.values() for branch in line.branches for count in branch]
        return sum(count > 0 for count in directions), len(directions)


class Coverage:
    """By file. Targets that share a file add up."""

    def __init__(self) -> None:
        self.files: dict[str, FileCoverage] = {}

    def add(self, machine: Machine, jumps: Jumps) -> None:
        """All of one target's code, with what its calls ran."""
        runs = _runs(jumps)
        lines: dict[tuple[str, int], Line] = {}
        for function in machine.program.text.symbols:
            assert isinstance(function, Function)
            self._add_function(function, runs[machine.program.address_of[function]])
            for site in _sites(machine, function):
                for step in site.origin.chain():
                    line = lines.setdefault((self._file(step.source).name, step.line), Line())
                    line.statements.append(runs[site.pc])
                    line.branches += site.directions(jumps, runs)
        for (name, number), line in lines.items():
            if (known := self.files[name].lines.setdefault(number, line)) is not line:
                known.add(line)

    def _add_function(self, function: Function, entered: int) -> None:
        origin, name = function.origin.outermost(), unqualified(function.name)
        functions = self._file(origin.source).functions
        functions[name] = origin.line, functions.get(name, (0, 0))[1] + entered

    def _file(self, source: SourceFile) -> FileCoverage:
        return self.files.setdefault(source.name, FileCoverage(source))

    def sorted_files(self) -> list[FileCoverage]:
        return [self.files[name] for name in sorted(self.files) if self.files[name].lines]

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        return {
            file.name: {
                "lines": dict(zip(("reached", "total"), file.line_counts, strict=True)),
                "directions": dict(zip(("reached", "total"), file.direction_counts, strict=True)),
                "incomplete": sorted(number for number, line in file.lines.items() if not line.is_complete),
            }
            for file in self.sorted_files()
        }

    def lcov(self) -> str:
        """In LCOV's trace file format."""
        return "".join(f"{record}\n" for file in self.sorted_files() for record in _lcov_records(file))

    def html(self) -> str:
        """One page of annotated source, which needs no other file."""
        from gotool.analysis.coverage.page import coverage_page

        return coverage_page(self.sorted_files())


def _lcov_records(file: FileCoverage) -> Iterator[str]:
    lines = sorted(file.lines.items())
    yield f"SF:{file.name}"
    yield from (f"FN:{line},{name}" for name, (line, _) in file.functions.items())
    yield from (f"FNDA:{entered},{name}" for name, (_, entered) in file.functions.items())
    yield f"FNF:{len(file.functions)}"
    yield f"FNH:{sum(entered > 0 for _, entered in file.functions.values())}"
    for number, line in lines:
        for block, branch in enumerate(line.branches):
            yield from (f"BRDA:{number},{block},{n},{count if any(branch) else '-'}" for n, count in enumerate(branch))
    yield "BRF:{1}\nBRH:{0}".format(*file.direction_counts)
    yield from (f"DA:{number},{line.hits}" for number, line in lines)
    yield "LF:{1}\nLH:{0}".format(*file.line_counts)
    yield "end_of_record"
