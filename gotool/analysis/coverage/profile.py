"""What ran, by address, and the statements of the source that the addresses belong to."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from gotool.arch.decisions import decision_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

    from gotool.arch.base import Backend
    from gotool.arch.decisions import Decision
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function


class Profile:
    """What some runs of one program did. Each part may be left empty, and is then not reported."""

    def __init__(self, reached: Iterable[int] = (), outcomes: Mapping[int, set[bool]] | None = None) -> None:
        self.reached = set(reached)  #: The instructions that ran.
        #: How often each instruction ran right after another. Address 0 stands for whatever is outside the run.
        self.steps: Counter[tuple[int, int]] = Counter()
        self.outcomes = dict(outcomes or {})  #: The ways that each carry and select has gone.

    def add_trace(self, trace: Sequence[int]) -> Counter[tuple[int, int]]:
        """Count the steps of one run, from the address of each instruction in turn, and give them."""
        steps = Counter(pairwise([0, *trace, 0]))
        self.steps.update(steps)
        self.reached.update(pc for pc, _ in steps)
        return steps

    def update(self, other: Profile) -> None:
        self.reached |= other.reached
        self.steps.update(other.steps)
        for pc, outcomes in other.outcomes.items():
            self.outcomes.setdefault(pc, set()).update(outcomes)

    def has_both_ways(self, branches: Iterable[tuple[int, int]]) -> bool:
        """Whether each of some branches has been taken, and has also gone on to the address that follows it."""
        runs = self.runs()
        return all(0 < self.steps[pc, after] < runs[pc] for pc, after in branches)

    def runs(self) -> Counter[int]:
        """How often each instruction ran. One that was reached but not counted has 1."""
        runs: Counter[int] = Counter()
        for (pc, _), count in self.steps.items():
            runs[pc] += count
        runs.update(self.reached.difference(runs))
        return runs


class Site:
    """The machine code of one statement."""

    __slots__ = ("branches", "decisions", "origin", "pc")

    def __init__(self, backend: Backend, function: Function, prog: Prog, address: int) -> None:
        self.origin = prog.origin
        self.pc = address + prog.pc
        self.branches: list[tuple[int, int]] = []  #: The address of each conditional one, and of what follows it.
        self.decisions: dict[int, Decision] = {}  #: The carries and selects, by address.
        offset = prog.pc
        while offset < prog.pc + prog.size and (instruction := backend.decode(function.data, offset)):
            effects, pc = backend.effects(instruction), address + offset
            if effects.conditional and effects.displacement != instruction.size:
                self.branches.append((pc, pc + instruction.size))
            elif decision := decision_of(backend.arch, instruction):
                self.decisions[pc] = decision
            offset += instruction.size

    def directions(self, profile: Profile, runs: Counter[int]) -> list[list[int]]:
        """How often each branch was taken, and how often not."""
        steps = profile.steps
        return [[runs[pc] - steps[pc, after], steps[pc, after]] for pc, after in self.branches] if steps else []


def statements(function: Function) -> Iterator[Prog]:
    """Those that the source has and that are instructions."""
    for prog in function.text:
        if prog.written and prog.size and not prog.code.is_data and not prog.mnemonic.startswith("PCALIGN"):
            yield prog


def sites(backend: Backend, addresses: Mapping[Function, int]) -> list[Site]:
    """The sites of some functions, given where each is."""
    return [Site(backend, function, prog, at) for function, at in addresses.items() for prog in statements(function)]


def line_counts(addresses: Mapping[Function, int], reached: Container[int]) -> tuple[int, int]:
    """How many of some functions' lines were reached, and how many they have. A macro's lines count, each once."""
    lines: dict[tuple[str, int], bool] = {}
    for function, address in addresses.items():
        for prog in statements(function):
            for step in prog.origin.chain():
                line = step.source.name, step.line
                lines[line] = lines.get(line) or address + prog.pc in reached
    return sum(lines.values()), len(lines)
