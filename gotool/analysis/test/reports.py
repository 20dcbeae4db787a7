"""What a job has shown, as plain data that can be sent between processes."""

from __future__ import annotations

from collections import Counter
from enum import StrEnum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.findings import Finding

    #: Stands for a function: its package's folder, and its index there.
    Key = tuple[str, int]


class Ending(StrEnum):
    """How a package's tests have ended, as their line of output starts."""

    PASSED = "ok"
    FAILED = "FAIL"
    UNDECIDED = "?"


class Evidence:
    """What the runs have shown of one function."""

    def __init__(self) -> None:
        self.calls = 0
        self.unguarded: Counter[str] = Counter()  #: The calls in which each pointer was left as it was.
        self.replays = 0
        self.findings: list[Finding] = []

    def update(self, other: Evidence) -> None:
        self.calls += other.calls
        self.unguarded += other.unguarded
        self.replays += other.replays
        self.findings += other.findings


class Report:
    """What one package's tests have shown on one target."""

    def __init__(self, package: str, folder: str, target: str) -> None:
        self.package, self.folder, self.target = package, folder, target
        self.ending = Ending.PASSED
        self.output = ""
        self.seconds = 0.0
        self.findings: list[Finding] = []  #: Those that are about the tests, and no function.
        self.evidence: dict[Key, Evidence] = {}
        self.reached: dict[Key, set[int]] = {}  #: The offsets in each function of the instructions that ran.
        #: The ways that each function's branches have gone, as their offsets and whether they were taken.
        self.directions: dict[Key, set[tuple[int, bool]]] = {}
        self.differing: set[Key] = set()  #: The functions that Go has assembled into other code.
        self.program = ""  #: The path of the test program, for as long as the command runs.
        self.skipped: list[str] = []  #: The tests that need what the process lacks.

    def as_dict(self) -> dict[str, object]:
        status = self.ending.name.lower()
        return {"package": self.package, "target": self.target, "status": status, "output": self.output}
