"""The baseline: a file of findings that a project has accepted for now.

An entry names a finding by its file, function, level, code and the text of its statement. It has no line number, so
edits elsewhere do not disturb it. Entries are kept by *run*, which is the command with the options that narrow it. Any
run may use any entry, but it judges and rewrites only its own, and only those of the packages that it has checked.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from pathlib import PurePath
from typing import NamedTuple

from gotool.analysis.codes import Level, reports
from gotool.analysis.findings import Acceptance, Finding
from gotool.errors import UsageError
from gotool.files import write_atomically
from gotool.source import Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.results import Result

VERSION = 1
MAX_BYTES = 256 << 20
_LONGEST_STATEMENT = 200
_WRONG_SHAPE = "a value in it is of the wrong type; --update-baseline writes a new one once this is removed"


class Entry(NamedTuple):
    file: str  #: Relative to the baseline's folder, with forward slashes.
    function: str
    level: str
    code: str
    statement: str


class Baseline:
    def __init__(self, path: str | os.PathLike[str], *, may_be_missing: bool = False) -> None:
        """Read a baseline. Raises `UsageError` if it is none that this release understands."""
        self.path = os.fspath(path)
        self.runs: dict[str, Counter[Entry]] = {}  #: How many places each entry accepts.
        self._folder = os.path.dirname(os.path.abspath(path))
        self._lines: list[str] = []
        if os.path.exists(path):
            self._read()
        elif not may_be_missing:
            raise UsageError(f"{path}: no such baseline; --update-baseline writes one")

    def apply(self, result: Result, run: str = "") -> None:
        """Accept the findings that the entries name, and warn of this run's entries that name none."""
        allowed: Counter[Entry] = Counter()
        for entries in self.runs.values():
            allowed |= entries
        places = self._places(result)
        for entry, by_line in places.items():
            for line in sorted(by_line)[: allowed[entry]]:
                for found in by_line[line]:
                    found.accepted = Acceptance.BASELINE
        if _is_complete(result):
            ours = self._within(result, run)
            result.add(self._stale(ours - Counter({entry: len(by_line) for entry, by_line in places.items()})))

    def update(self, result: Result, run: str) -> bool:
        """Replace this run's entries by the result's findings, and write the file. False if that is not safe."""
        if not _is_complete(result):
            return False  # An error that hides other findings must not drop their entries.
        kept = self.runs.get(run, Counter()) - self._within(result, run)
        self.runs[run] = kept | Counter({entry: len(by_line) for entry, by_line in self._places(result).items()})
        sections = [
            f"    {json.dumps(name)}: [\n" + ",\n".join(_line(*each) for each in sorted(entries.items())) + "\n    ]"
            for name, entries in sorted(self.runs.items())
            if entries
        ]
        text = f'{{\n  "version": {VERSION},\n  "runs": {{\n' + ",\n".join(sections) + "\n  }\n}\n"
        write_atomically(self.path, text.encode(errors="backslashreplace"))
        return True

    def _read(self) -> None:
        with open(self.path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UsageError(f"{self.path} is larger than the limit of {MAX_BYTES >> 20} MB for a baseline")
        try:
            document = json.loads(data)
            if document["version"] > VERSION:
                raise UsageError(
                    f"{self.path} is a baseline of version {document['version']}; upgrade gotool to read it"
                )
            for run, entries in document["runs"].items():
                counts = self.runs[run] = Counter()
                for each in entries:
                    counts[Entry(*(str(each[field]) for field in Entry._fields))] += max(int(each["count"]), 0)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            is_syntax = isinstance(error, json.JSONDecodeError | UnicodeError)
            detail = f"it lacks {error}" if isinstance(error, KeyError) else error if is_syntax else _WRONG_SHAPE
            raise UsageError(f"{self.path} is not a baseline: {detail}") from None
        self._lines = data.decode(errors="replace").splitlines()

    def _places(self, result: Result) -> dict[Entry, dict[int, list[Finding]]]:
        """The findings that a baseline may accept, by entry and then by line."""
        places: dict[Entry, dict[int, list[Finding]]] = {}
        entries: dict[tuple[object, ...], Entry] = {}
        for found in result.everything():
            if isinstance(found, Finding) and found.accepted in (None, Acceptance.BASELINE):
                if (key := (found.file, found.line, found.function, found.level, found.code)) not in entries:
                    file, statement = self._relative(found.file), _statement(found)
                    entries[key] = Entry(file, found.function, str(found.level), str(found.code), statement)
                places.setdefault(entries[key], {}).setdefault(found.line, []).append(found)
        return places

    def _relative(self, path: str) -> str:
        return PurePath(os.path.relpath(os.path.realpath(path), os.path.realpath(self._folder))).as_posix()

    def _within(self, result: Result, run: str) -> Counter[Entry]:
        """A run's entries for the files that a result covers, and for files that are gone."""
        scope = {self._relative(path) for path in result.scope}

        def is_covered(file: str) -> bool:
            is_checked = file in scope or (os.path.dirname(file) or ".") in scope
            return is_checked or not (".zip/" in file or os.path.exists(os.path.join(self._folder, file)))

        return Counter(
            {entry: count for entry, count in self.runs.get(run, Counter()).items() if is_covered(entry.file)}
        )

    def _stale(self, unused: Counter[Entry]) -> Iterator[Finding]:
        numbers = {text.partition(', "count"')[0]: number for number, text in enumerate(self._lines, 1)}
        for entry in unused:
            number = numbers.get(_line(entry, 0).partition(', "count"')[0], 1)
            where = " in ".join(filter(None, (entry.statement, entry.function, entry.file)))
            yield Finding(Position(self.path, number, 1), reports.STALE_BASELINE, f"{entry.code} is gone from {where}")


def _line(entry: Entry, count: int) -> str:
    return " " * 6 + json.dumps(entry._asdict() | {"count": count}, ensure_ascii=False)


def _statement(found: Finding) -> str:
    """A finding's line, with no comment and plain spacing. That a whole function is undecided is about no line."""
    if found.function and found.code.level is Level.UNDECIDED and not found.origin:
        return ""
    text = found.position.text
    return " ".join((text.partition("//")[0].strip() or text).split())[:_LONGEST_STATEMENT]


def _is_complete(result: Result) -> bool:
    """Whether every package could be read and assembled, so that what was not found is not there."""
    return all(isinstance(each, Finding) for each in result.everything())
