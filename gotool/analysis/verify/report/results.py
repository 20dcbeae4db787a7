"""What `verify` gives back."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.coverage.lines import Coverage
    from gotool.source import Diagnostic

PASSED, FAILED, NOT_RUN = "passed", "failed", "not run"


class Verdict:
    """How one function did on one target."""

    def __init__(self, package: str, name: str, target: str, cpu: str) -> None:
        self.package = package  #: its folder
        self.name = name
        self.target = target
        self.cpu = cpu  #: an older one, if the function tests the CPU's flags and this is a further run for that
        self.findings: list[Diagnostic] = []
        self.calls = 0
        self.longest: int | None = None  #: the greatest length that it was tried with, if it takes any
        self.reason = ""  #: why it was not run, or not to the end
        self.hints: list[str] = []  #: comments to add to its declaration, so that it can be run

    @property
    def machine(self) -> str:
        """Such as `arm64` or `loong64/la364`."""
        return f"{self.target}/{self.cpu}" if self.cpu else self.target

    @property
    def status(self) -> str:
        return FAILED if self.findings else NOT_RUN if self.reason else PASSED

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        names = ("package", "name", "target", "cpu", "status", "calls", "longest", "reason", "hints")
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return f"<Verdict {self.name} on {self.machine}: {self.status}>"


class VerifyResult:
    def __init__(self, coverage: Coverage | None) -> None:
        self.findings: list[Diagnostic] = []  #: vet's too, and any errors that stop a package from being assembled
        self.functions: list[Verdict] = []
        self.coverage = coverage  #: if it was asked for

    @property
    def not_run(self) -> list[Verdict]:
        return [verdict for verdict in self.functions if verdict.status == NOT_RUN]

    @property
    def ok(self) -> bool:
        """Whether every function was run, with no finding."""
        return not self.findings and not self.not_run

    def summary(self) -> str:
        """Such as `6 passed, 1 failed, 0 not run`. A function counts once for each target."""
        statuses = [verdict.status for verdict in self.functions]
        return ", ".join(f"{statuses.count(status)} {status}" for status in (PASSED, FAILED, NOT_RUN))

    def __str__(self) -> str:
        not_run = [f"{each.name} was not run on {each.machine}: {each.reason}" for each in self.not_run]
        return "\n".join([*map(str, self.findings), *not_run, self.summary()])

    def __repr__(self) -> str:
        return f"<VerifyResult: {self.summary()}>"
