"""All that this layer learns from outside the process: variables, folders and files.

A result is determined by what was observed on the way to it. So a `Trace` of the observations is a complete key for
the result: if making them again gives the same answers, the work would go the same way. For that to hold, the rest of
the layer reads the environment and the disk only through this module.
"""

from __future__ import annotations

import os
import stat
import time
from _blake2 import blake2b  # It is hashlib's, which would take 3 ms more to load OpenSSL.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any, TypeVar

    T = TypeVar("T")
    Status = tuple[int, int, int, int]  #: a file's size, modification time, change time and inode
    Answers = dict[tuple[str, str], Any]  #: by the name of the question, and what it was asked about

# A file system's clock may tick this slowly, so a file that changed within it can change again unnoticed.
_CLOCK_TICK_NS = 2_000_000_000
# On Windows `st_ctime` is when a file was created, so an edit that restores the modification time leaves no trace.
_HAS_CHANGE_TIME = os.name != "nt"
_DIGEST_BYTES = 16

_QUESTIONS: dict[str, Callable[[str], object]] = {}
_open_traces: list[Trace] = []


class Trace:
    """`with Trace() as trace:` records the observations that the process makes."""

    def __init__(self, answers: Answers | None = None) -> None:
        self.answers = answers or {}
        self.repeatable = True  #: false after reading a pipe, after a failure, or if an answer changed meanwhile

    def __enter__(self) -> Trace:
        _open_traces.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _open_traces.remove(self)

    def about_contents(self, paths: Collection[str]) -> Answers:
        """The answers that an edit of some files may change."""
        questions = ((name, path) for name in ("_status", "_contents") for path in paths)
        return {question: self.answers[question] for question in questions if question in self.answers}

    def note(self, question: tuple[str, str], answer: object) -> None:
        if self.answers.setdefault(question, answer) != answer:
            self.repeatable = False


def still_hold(answers: Answers) -> bool:
    """Whether each observation of an earlier trace has the same answer now."""
    try:
        return all(_QUESTIONS[name](subject) == answer for (name, subject), answer in answers.items())
    except OSError:
        return False


def adopt(trace: Trace) -> None:
    """Count the observations of another process, or of earlier work whose result is used again, as made now."""
    for own in _open_traces:
        own.repeatable &= trace.repeatable
        for question, answer in trace.answers.items():
            own.note(question, answer)


def cannot_repeat() -> None:
    """Say that the work in hand depends on something that cannot be observed again, such as standard input."""
    for trace in _open_traces:
        trace.repeatable = False


def _observed(question: Callable[[str], T]) -> Callable[[str], T]:
    name = question.__name__
    _QUESTIONS[name] = question

    def observe(subject: str) -> T:
        try:
            answer = question(subject)
        except OSError:
            cannot_repeat()
            raise
        for trace in _open_traces:
            trace.note((name, subject), answer)
        return answer

    return observe


@_observed
def variable(name: str) -> str:
    """An environment variable, or ""."""
    return os.environ.get(name, "")


@_observed
def is_file(path: str) -> bool:
    return os.path.isfile(path)


@_observed
def is_folder(path: str) -> bool:
    return os.path.isdir(path)


@_observed
def exists(path: str) -> bool:
    return os.path.exists(path)


@_observed
def real_path(path: str) -> str:
    return os.path.realpath(path)


@_observed
def listing(path: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The sorted names of a folder's files, and of its folders but for links to those. A missing folder has none.

    A broken link counts as a file, so that it is an error if it is needed, and only then.
    """
    files, folders = [], []
    try:
        with os.scandir(path) as entries:
            for entry in entries:
                is_file = not os.path.isdir(entry) if entry.is_symlink() else entry.is_file()
                if is_file:
                    files.append(entry.name)
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(entry.name)
    except (FileNotFoundError, NotADirectoryError):
        pass
    return tuple(sorted(files)), tuple(sorted(folders))


@_observed
def _status(path: str) -> Status:
    return _summary(os.stat(path))


@_observed
def _contents(path: str) -> bytes:
    state = blake2b(digest_size=_DIGEST_BYTES)
    with open(path, "rb") as file:
        while chunk := file.read(1 << 20):
            state.update(chunk)
    return state.digest()


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=_DIGEST_BYTES).digest()


def stamp(path: str) -> tuple[Status, bytes | None]:
    """Plain data that changes whenever the file does. Take it before reading the file."""
    status = _status(path)
    return status, None if _times_tell(status) else _contents(path)


def own_files(layers: Collection[str], without: Collection[str] = ()) -> list[str]:
    """gotool's top-level files, and those of some layers but for the inner folders of some names.

    This is not observed, since Python adds to the folders.
    """
    root = os.path.dirname(os.path.dirname(__file__))
    folders, paths = [root], []
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not entry.is_dir():
                    paths.append(entry.path)
                elif entry.name in layers if folder is root else entry.name not in ("__pycache__", *without):
                    folders.append(entry.path)
    return sorted(paths)


def depend_on(path: str) -> None:
    """Observe a file that other code is about to read."""
    if _open_traces:
        stamp(path)


def read(path: str, limit: int) -> bytes:
    """A file's contents. It may stop just past the limit."""
    try:
        with open(path, "rb") as file:
            details = os.fstat(file.fileno())
            status = _summary(details)
            needs_contents = not _times_tell(status)
            data = file.read(-1 if 0 < details.st_size <= limit else limit + 1)  # a pipe or a device has no size
    except OSError:
        cannot_repeat()
        raise
    for trace in _open_traces:
        trace.repeatable &= stat.S_ISREG(details.st_mode) and len(data) == details.st_size
        trace.note(("_status", path), status)
        if needs_contents:
            trace.note(("_contents", path), digest(data))
    return data


def _summary(details: os.stat_result) -> Status:
    return details.st_size, details.st_mtime_ns, details.st_ctime_ns, details.st_ino


def _times_tell(status: Status) -> bool:
    """Whether any later edit is sure to change the file's status."""
    return _HAS_CHANGE_TIME and max(status[1], status[2]) <= time.time_ns() - _CLOCK_TICK_NS
