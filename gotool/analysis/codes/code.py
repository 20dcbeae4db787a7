"""What a code of a finding is."""

from __future__ import annotations

from enum import StrEnum


class Level(StrEnum):
    """How much a finding weighs. The exit status follows from the levels of the findings that nobody has accepted."""

    ERROR = "error"
    UNDECIDED = "undecided"
    WARNING = "warning"


class Code(str):
    """A kind of finding. It is also its own name, so `finding.code == "out-of-bounds"` works, and so does JSON."""

    level: Level
    summary: str  #: What was found, as a phrase that starts with a capital.
    why: str  #: Why it matters, as a clause. It is the last note of each finding.
    mend: str  #: How to mend it, in whole sentences.

    def __new__(cls, name: str, level: Level, summary: str, why: str, mend: str) -> Code:
        code = super().__new__(cls, name)
        code.level, code.summary, code.why, code.mend = level, summary, why, mend
        return code

    def __getnewargs__(self) -> tuple[str, Level, str, str, str]:  # type: ignore[override]
        return str(self), self.level, self.summary, self.why, self.mend

    def explanation(self) -> str:
        """The text that `--explain` prints, and that SARIF has as help."""
        return f"{self.summary}.\n\nWhy it matters: {self.why}.\n\n{self.mend}"
