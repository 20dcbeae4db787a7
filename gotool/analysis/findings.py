"""Findings: diagnostics that have a code and a level, and that a user can accept."""

from __future__ import annotations

import re
from enum import StrEnum
from functools import lru_cache

from gotool.analysis.codes import Level
from gotool.source import Diagnostic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable

    from gotool.analysis.codes import Code
    from gotool.obj.origin import Origin
    from gotool.source import Position

_IGNORE = re.compile(r"//\s*gotool:ignore\b([^/]*)")


class Acceptance(StrEnum):
    """The ways in which a user accepts a finding. It is then counted, but has no effect on the exit status."""

    IGNORE = "ignore"
    SKIP = "skip"
    BASELINE = "baseline"


class Finding(Diagnostic):
    """An error, a warning, or something that is undecided."""

    __slots__ = ("accepted", "details", "function", "hints", "idiom", "level", "origin", "others", "text")
    code: Code

    def __init__(self, position: Position, code: Code, text: str, details: Iterable[str] = ()) -> None:
        self.position = position
        self.code = code
        self.level = code.level
        self.text = text  #: The message, without the level and the code.
        self.details = tuple(details)  #: The notes that are particular to this finding.
        self.origin: Origin | None = None  #: The statement of assembly, with the macros that led to it.
        self.function = ""  #: The name of the function that it is in, if any.
        self.hints: tuple[str, ...] = ()  #: Comments whose addition would settle what is undecided.
        self.idiom: Hashable = None  #: Findings of one code and file that share this are reported as one.
        self.others: tuple[Position, ...] = ()  #: In a result, the further places that this one stands for.
        self.accepted: Acceptance | None = None

    @property
    def message(self) -> str:  # type: ignore[override]
        if self.level is Level.UNDECIDED:
            return f"undecided: {self.text} ({self.code})"
        return f"{'warning: ' if self.level is Level.WARNING else ''}{self.text} [{self.code}]"

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        macros = self.origin.macro_notes() if self.origin else ()
        return (*self.details, *macros, *(f"add {hint}" for hint in self.hints), self.code.why)

    @property
    def count(self) -> int:
        """How many lines have this mistake."""
        return 1 + len(self.others)

    def __getstate__(self) -> tuple[None, dict[str, object]]:
        """Copying and pickling must pass over `message` and `notes`, which are computed here."""
        return None, {name: getattr(self, name) for name in ("position", "code", *Finding.__slots__)}

    def noting(self, *details: str) -> Finding:
        """A copy with further notes."""
        from copy import copy

        other = copy(self)
        other.details += details
        return other

    def unconfirmed(self, reason: str, hints: Iterable[str] = ()) -> Finding:
        """A copy that is undecided, for a failure on an input that callers may rule out."""
        other = self.noting(reason)
        other.level, other.hints = Level.UNDECIDED, tuple(hints)
        return other

    def as_dict(self) -> dict[str, object]:
        others = [{"file": each.file, "line": each.line} for each in self.others]
        fields = {"level": self.level, "function": self.function, "hints": list(self.hints)}
        return super().as_dict() | fields | {"count": self.count, "others": others, "accepted": self.accepted}


def finding(origin: Origin, code: Code, text: str, details: Iterable[str] = (), function: str = "") -> Finding:
    """A finding at a statement of assembly. `//gotool:ignore` accepts it, on that line or in a macro that led to it."""
    found = finding_at(origin.position(), code, text, details, function)
    found.origin = origin
    if any(code in _ignored_on(step.text) for step in origin.chain()[1:]):
        found.accepted = Acceptance.IGNORE
    return found


def finding_at(position: Position, code: Code, text: str, details: Iterable[str] = (), function: str = "") -> Finding:
    """A finding at any place. `//gotool:ignore` on that line accepts it."""
    found = Finding(position, code, text, details)
    found.function = function
    if code in _ignored_on(position.text):
        found.accepted = Acceptance.IGNORE
    return found


@lru_cache(maxsize=64)  # One long line can have thousands of findings.
def _ignored_on(line: str) -> frozenset[str]:
    """The words of a line's comments of the form `//gotool:ignore CODE[,CODE] reason`."""
    return frozenset(word for comment in _IGNORE.findall(line) for word in re.split(r"[\s,]+", comment))


def level_of(diagnostic: Diagnostic) -> Level:
    """A diagnostic that is no finding, such as a syntax error, is an error."""
    return diagnostic.level if isinstance(diagnostic, Finding) else Level.ERROR


def is_accepted(diagnostic: Diagnostic) -> bool:
    return isinstance(diagnostic, Finding) and diagnostic.accepted is not None


def distinct(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The diagnostics in source order, each once, though several builds read the same file."""
    by_place: dict[tuple[str, int, int, str], Diagnostic] = {}
    for each in diagnostics:
        by_place.setdefault((each.file, each.line, each.column, each.message), each)
    return sorted(by_place.values(), key=lambda each: (each.file, each.line, each.column))
