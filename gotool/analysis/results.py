"""What an analysis gives back: a verdict for each function that it runs, and the result of the whole.

Statuses are never stored. They are computed from the findings, so that the summary, the exit status and the reports
cannot disagree.
"""

from __future__ import annotations

from collections import Counter
from enum import StrEnum

from gotool.analysis.codes import Level, undecided
from gotool.analysis.findings import Acceptance, Finding, distinct, finding_at, is_accepted, level_of
from gotool.analysis.grouping import grouped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gotool.analysis.codes import Code
    from gotool.analysis.coverage.lines import Coverage
    from gotool.source import Diagnostic, Position

MIN_COVER = 80.0  #: The percentage of a function's lines that must be reached, by default.
EXIT_PASSED, EXIT_FAILED, EXIT_UNDECIDED = 0, 1, 4


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_RUN = "not run"  #: It could not be run, or not on all of its inputs.
    UNDECIDED = "undecided"  #: It was run, but that did not settle whether it is right.
    SKIPPED = "skipped"  #: A `skip` hint kept it from being run.
    ACCEPTED = "accepted"  #: It would not pass but for a baseline, or for an `ignore` of what is undecided.


class Verdict:
    """How one function did in one build."""

    def __init__(self, package: str, name: str, target: str, position: Position, variant: str = "") -> None:
        self.package = package  #: The package's folder.
        self.name = name
        self.target = target
        self.position = position  #: The function's `TEXT` line.
        self.variant = variant  #: What sets the build apart from the target's usual one, such as `darwin`.
        self.cpu = ""  #: An older CPU, if the function tests the CPU's flags and this is a further run for that.
        self.findings: list[Diagnostic] = []  #: Those of every level, with the accepted ones.
        self.calls = 0
        self.agreed = 0  #: How many inputs reached the assembly and gave the right answer.
        self.longest: int | None = None  #: The greatest length that it was tried with, if it takes any.
        self.lines: tuple[int, int] | None = None  #: How many of its lines were reached, and how many it has.
        self.compared_with: list[str] = []  #: Each source of the right answer, such as `sumGeneric` or `ppc64le`.
        self.assumptions: list[str] = []  #: What the inputs took for granted, such as `len(a) == len(b)`.

    def leave_undecided(self, code: Code, reason: str, hints: Iterable[str] = ()) -> Finding:
        """Record why the function does not pass, with any comments whose addition would settle that."""
        found = finding_at(self.position, code, f"{self.name}: {reason}", function=self.name)
        found.hints = tuple(hints)
        self.findings.append(found)
        return found

    def skip(self, reason: str) -> None:
        """Record that the user asked not to run the function."""
        self.leave_undecided(undecided.NOT_RUN, reason).accepted = Acceptance.SKIP

    def record_coverage(self, reached: int, total: int, min_cover: float = MIN_COVER) -> None:
        """Call this last. Too few lines leave the function undecided, unless an earlier finding explains them."""
        self.lines = reached, total
        if 100 * reached < min_cover * total and self.status is Status.PASSED:
            self.leave_undecided(undecided.LOW_COVERAGE, f"only {reached} of its {total} lines were reached")

    @property
    def machine(self) -> str:
        """A name for the build and the CPU, such as `arm64`, `arm64/darwin` or `loong64/la364`."""
        return "/".join(filter(None, (self.target, self.variant, self.cpu)))

    @property
    def undecided(self) -> list[Finding]:
        return [each for each in self.findings if isinstance(each, Finding) and each.level is Level.UNDECIDED]

    @property
    def reason(self) -> str:
        """Why it was not run or is undecided. This is empty for a function that is neither."""
        return "; ".join(each.text.removeprefix(f"{self.name}: ") for each in self.undecided)

    @property
    def hints(self) -> list[str]:
        """Comments to add to its declaration, so that it can be decided."""
        return list(dict.fromkeys(hint for each in self.undecided for hint in each.hints))

    @property
    def status(self) -> Status:
        pending = [each for each in self.findings if not is_accepted(each)]
        if any(level_of(each) is Level.ERROR for each in pending):
            return Status.FAILED
        if codes := [each.code for each in pending if level_of(each) is Level.UNDECIDED]:
            return Status.NOT_RUN if undecided.NOT_RUN in codes else Status.UNDECIDED
        ways = {
            each.accepted for each in self.findings if isinstance(each, Finding) and each.level is not Level.WARNING
        }
        if Acceptance.SKIP in ways:
            return Status.SKIPPED
        return Status.ACCEPTED if Acceptance.BASELINE in ways or self.undecided else Status.PASSED

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        names = "package name target variant cpu status calls agreed longest reason hints compared_with assumptions"
        lines = self.lines and dict(zip(("reached", "total"), self.lines, strict=True))
        return {name: getattr(self, name) for name in names.split()} | {"lines": lines}

    def __repr__(self) -> str:
        return f"<Verdict {self.name} on {self.machine}: {self.status}>"


class Result:
    """All that one run of `vet`, `verify`, `test` or `check` found. A command with more to tell extends it."""

    def __init__(self, *, strict: bool = False) -> None:
        self.strict = strict  #: Whether warnings and the undecided count as errors in the exit status.
        self.functions: list[Verdict] = []  #: Their findings are a part of the result, and need not be added.
        self.coverage: Coverage | None = None
        self.sources: set[str] = set()  #: The paths of files that were read, which no report may replace.
        self.scope: set[str] = set()  #: The folders that were checked, or the files if they were named.
        self.is_idle = False  #: Whether no package had assembly for the targets.
        self._added: list[Diagnostic] = []

    def add(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Take findings of any level, and plain diagnostics, which are errors. Repeats do no harm."""
        self._added += diagnostics

    def merge(self, other: Result) -> None:
        """Take in the diagnostics, the verdicts and the coverage of a part of the same run."""
        self.add(other._added)
        self.functions += other.functions
        if self.coverage and other.coverage:
            self.coverage.update(other.coverage)
        self.coverage = self.coverage or other.coverage

    def everything(self) -> Iterator[Diagnostic]:
        """Each diagnostic as it was recorded: in no order, with repeats, and whether it is accepted or not."""
        yield from self._added
        for verdict in self.functions:
            yield from verdict.findings

    def _pending(self, *levels: Level) -> list[Diagnostic]:
        return grouped(
            distinct(each for each in self.everything() if level_of(each) in levels and not is_accepted(each))
        )

    @property
    def findings(self) -> list[Diagnostic]:
        """The errors and the warnings that are not accepted, in source order."""
        return self._pending(Level.ERROR, Level.WARNING)

    @property
    def errors(self) -> list[Diagnostic]:
        return self._pending(Level.ERROR)

    @property
    def warnings(self) -> list[Diagnostic]:
        return self._pending(Level.WARNING)

    @property
    def undecided(self) -> list[Diagnostic]:
        return self._pending(Level.UNDECIDED)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """What a command prints as diagnostics. Errors come first, so that a cut-off hides none.

        That a whole function is undecided is left to its verdict.
        """
        in_verdicts = {
            (each.file, each.line, each.message)
            for verdict in self.functions
            for each in verdict.undecided
            if each.code.level is Level.UNDECIDED and not each.origin
        }
        others = [each for each in self.undecided if (each.file, each.line, each.message) not in in_verdicts]
        return [*self.errors, *others, *self.warnings]

    @property
    def accepted(self) -> list[Diagnostic]:
        """What `skip`, `ignore` or a baseline has accepted."""
        return grouped(distinct(filter(is_accepted, self.everything())))

    @property
    def not_run(self) -> list[Verdict]:
        return [verdict for verdict in self.functions if verdict.status in (Status.NOT_RUN, Status.SKIPPED)]

    @property
    def exit_status(self) -> int:
        """0 only if everything was checked and is right, or is accepted."""
        levels = {level_of(each) for each in self.everything() if not is_accepted(each)}
        if Level.ERROR in levels or (self.strict and levels):
            return EXIT_FAILED
        return EXIT_UNDECIDED if Level.UNDECIDED in levels else EXIT_PASSED

    @property
    def ok(self) -> bool:
        return self.exit_status == EXIT_PASSED

    def summary(self) -> str:
        """One line, such as `FAIL: 1 error, 2 warnings; functions: 6 passed, 1 failed`.

        A function counts once for each build.
        """
        word = {EXIT_PASSED: "ok", EXIT_FAILED: "FAIL", EXIT_UNDECIDED: "UNDECIDED"}[self.exit_status]
        counts = (
            (len(self.errors), "error", "errors"),
            (len(self.warnings), "warning", "warnings"),
            (len(self.undecided), "undecided", "undecided"),
            (len(self.accepted), "accepted", "accepted"),
        )
        found = ", ".join(f"{count} {one if count == 1 else many}" for count, one, many in counts if count)
        statuses = Counter(verdict.status for verdict in self.functions)
        functions = ", ".join(f"{statuses[status]} {status}" for status in Status if statuses[status])
        summary = f"{word}: {found or 'no findings'}"
        return f"{summary}; functions: {functions}" if functions else summary

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        lists = {"diagnostics": self.diagnostics, "undecided": self.undecided, "accepted": self.accepted}
        document: dict[str, object] = {"exit_status": self.exit_status, "summary": self.summary()}
        for name, diagnostics in lists.items():
            document[name] = [each.as_dict() | {"level": level_of(each)} for each in diagnostics]
        document["functions"] = [verdict.as_dict() for verdict in self.functions]
        return document | ({"coverage": self.coverage.as_dict()} if self.coverage else {})

    def __str__(self) -> str:
        return "\n".join([*map(str, self.findings), *map(str, self.undecided), self.summary()])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.summary()}>"
