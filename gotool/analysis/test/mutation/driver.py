"""Makes the mutants of the chosen functions, and tries each on every test program that reaches it."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import cached_property

from gotool.analysis.codes import tests
from gotool.analysis.findings import finding, finding_at
from gotool.analysis.test.guards.addresses import CODE
from gotool.analysis.test.mutation.bench import Bench, Program, survey
from gotool.analysis.test.mutation.mutants import Fate, Mutant, mutants_of
from gotool.analysis.test.reports import Ending
from gotool.analysis.workers import Pool
from gotool.arch.patching import patching_of
from gotool.cores import cores
from gotool.errors import Error, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.analysis.findings import Finding
    from gotool.analysis.results import Result
    from gotool.analysis.test.linked import Linked
    from gotool.analysis.test.mutation.bench import Checkpoint, Patch
    from gotool.analysis.test.plan import Plan
    from gotool.analysis.test.reports import Report
    from gotool.obj.symbol import Function


class Trials:
    """Tries the patch that has a number, on a bench that each process sets up for itself."""

    def __init__(self, program: Program, checkpoints: list[Checkpoint], patches: list[tuple[int, Patch]]) -> None:
        self._arguments = program, checkpoints, patches

    @cached_property
    def _bench(self) -> Bench:
        return Bench(*self._arguments[:2])

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._arguments

    def __call__(self, number: int) -> bool | None:
        return self._bench.is_killed(*self._arguments[2][number])


class Mutation:
    def __init__(self, plan: Plan, reports: Sequence[Report], progress: Callable[[str, int, int], object]) -> None:
        self._plan, self._reports, self._progress = plan, reports, progress
        self._mutants: list[Mutant] = []
        self._findings: list[Finding] = []

    def run(self) -> list[Mutant]:
        chosen = {arch: self._chosen(arch) for arch in self._plan.builds}
        if self._plan.settings.functions and not any(chosen.values()):
            raise UsageError(f"--function {' '.join(self._plan.settings.functions)} names no assembly function here")
        for arch, symbols in chosen.items():
            reports = [each for each in self._reports if each.target == arch and each.program]
            if any(each.ending is Ending.FAILED for each in self._reports if each.target == arch):
                continue  # With a test that fails anyway, no mutant has a verdict.
            backend = self._plan.builds[arch][0].backend
            mutants = [mutant for symbol in symbols for mutant in mutants_of(backend, symbol)]
            self._mutants += mutants
            # A package's own tests are the likeliest to kill its mutants, so they go first.
            reports.sort(key=lambda report: not any(report.folder == folder for folder, _ in report.evidence))
            for report in reports:
                if any(report.reached.values()):
                    self._try(report, [each for each in mutants if each.status is not Fate.KILLED])
        return self._mutants

    def _chosen(self, arch: str) -> list[Function]:
        patterns = self._plan.settings.functions or ["*"]
        functions = (each for package in self._plan.assembly(arch) for each in package.functions if not each.hints.skip)
        named = (each for each in functions if any(fnmatchcase(each.name, pattern) for pattern in patterns))
        return list(dict.fromkeys(symbol for function in named for symbol in function.symbols))

    def _try(self, report: Report, mutants: list[Mutant]) -> None:
        settings, arch = self._plan.settings, report.target
        program = Program(
            report.program, self._plan.cpus.get(arch), report.folder, settings.go_flags.arguments(report.skipped)
        )
        try:
            run, checkpoints, first_reached = survey(program, self._plan.assembly(arch)) if mutants else (None, [], {})
        except Error as error:
            self._leave_undecided(report, str(error))
            return
        placed = _placed(run.linked, mutants, checkpoints, first_reached) if run else []
        trials = Trials(program, checkpoints, [(position, patch) for position, patch, _ in placed])
        label = f"mutate {report.package} on {arch}"
        pool = Pool(trials, len(placed), settings.jobs or cores())
        outcomes = pool.run(lambda done: self._progress(label, done, len(placed))) if placed else []
        for (_, _, mutant), is_killed in zip(placed, outcomes, strict=True):
            if is_killed is not None:
                mutant.status = Fate.KILLED if is_killed else Fate.SURVIVED
        if None in outcomes:
            self._leave_undecided(report, "its tests do not take the same course every time")

    def _leave_undecided(self, report: Report, reason: str) -> None:
        source = next(
            each.source for each in self._plan.builds[report.target] if each.source.folder.path == report.folder
        )
        text = f"not all mutants could be tried on {report.package} for {report.target}: {reason}"
        self._findings.append(finding_at(source.test_files[0].position(0), tests.TEST_UNDECIDED, text))

    def add_to(self, result: Result) -> None:
        """Add a warning for each function that has survivors, and mark them in the coverage."""
        by_function: dict[Function, list[Mutant]] = {}
        for mutant in self._mutants:
            by_function.setdefault(mutant.symbol, []).append(mutant)
            if result.coverage and mutant.status is Fate.SURVIVED:
                text = str(mutant) if mutant.prog.origin.parent else mutant.replacement
                result.coverage.add_survivor(mutant.file, mutant.line, text)
        for symbol, mutants in by_function.items():
            if count := sum(each.status is Fate.SURVIVED for each in mutants):
                name = symbol.name.rpartition(".")[2]
                text = f"{name}: the tests pass with {count} of its {len(mutants)} mutants"
                self._findings.append(finding(symbol.origin, tests.SURVIVORS, text, function=name))
        result.add(self._findings)


def _placed(
    linked: Linked, mutants: list[Mutant], checkpoints: list[Checkpoint], first_reached: dict[int, int]
) -> list[tuple[int, Patch, Mutant]]:
    """Each mutant that the program reaches, with the last checkpoint before that and its patch, in that order."""
    positions: dict[int, list[tuple[int, int]]] = {}
    for position, (started, entry) in enumerate(checkpoints):
        positions.setdefault(entry, []).append((started, position))
    placed = []
    for mutant in (each for each in mutants if each.symbol in linked.entries):
        if (pc := linked.address_of(mutant.symbol, mutant.prog.pc)) in first_reached:
            entered = positions.get(linked.entries[mutant.symbol], ())
            if earlier := [position for started, position in entered if started <= first_reached[pc]]:
                placed.append((earlier[-1], _patch(linked, mutant, pc), mutant))
    return sorted(placed, key=lambda each: each[0])


def _patch(linked: Linked, mutant: Mutant, pc: int) -> Patch:
    """Code of another size lies among the guards' addresses, with a jump there and one back."""
    executable, prog = linked.machine.executable, mutant.prog
    if len(mutant.code) == prog.size:
        return [(pc, mutant.code)]
    branches, after = patching_of(executable.arch), linked.address_of(mutant.symbol, prog.pc + prog.size - 4) + 4

    def jump(source: int, target: int) -> bytes:
        if (word := branches.jump_by(target - source)) is None:
            raise Error(f"{executable.path} has too much code to be mutated")
        return word.to_bytes(4, executable.byte_order)

    if not mutant.code:
        return [(pc, jump(pc, after))]
    return [(pc, jump(pc, CODE)), (CODE, mutant.code + jump(CODE + len(mutant.code), after))]
