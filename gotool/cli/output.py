"""Printing that every command shares."""

from __future__ import annotations

import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser
    from collections.abc import Iterable, Sequence
    from typing import TextIO

    from gotool.source import Diagnostic, Position

SHOWN_BY_DEFAULT = 10
_LINES_AT_ONCE = 256
_BOLD, _RED, _RESET = "\x1b[1m", "\x1b[1;31m", "\x1b[0m"


def prepare_streams() -> None:
    """Go's text is UTF-8, whatever the locale says. A stream that the shell closed becomes the null device."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def drop_unwritable() -> None:
    """Python flushes the streams as it exits, and would complain of one that has failed already."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def is_terminal(stream: TextIO) -> bool:
    """Whether it understands escape sequences."""
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def terminal_columns(stream: TextIO) -> int:
    """The width of the terminal behind a stream, or 0 if that is unknown."""
    try:
        return os.get_terminal_size(stream.fileno()).columns
    except OSError:
        return 0


def printable(text: str, keep: str = "\t") -> str:
    """Spell out control characters, so that users' text cannot drive the terminal."""
    if text.replace("\t", " " if "\t" in keep else "\t").isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else c.encode("unicode_escape").decode() for c in text)


def add_target_option(parser: ArgumentParser, default: str = "from the file names") -> None:
    summary = f"arm64, ppc64, ppc64le or loong64 (default: GOARCH, else {default})"
    parser.add_argument("--arch", type=_go_architecture, help=summary)


def _go_architecture(name: str) -> str:
    from gotool.packages.ports import go_architecture

    return go_architecture(name)


def add_diagnostic_options(parser: ArgumentParser) -> None:
    parser.add_argument("-e", dest="all_errors", action="store_true", help="show all errors, not only the first ten")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def print_lines(lines: Iterable[str]) -> None:
    """Write many lines at a time, since an unbuffered stream makes a system call for each write."""
    batch: list[str] = []
    try:
        for line in lines:
            batch.append(line if line.isprintable() else printable(line))
            if len(batch) == _LINES_AT_ONCE:
                full, batch = batch, []
                print("\n".join(full))
    finally:  # The lines before an error still count.
        if batch:
            print("\n".join(batch))


def print_error(message: str) -> None:
    print("gotool:", printable(message, keep="\t\n"), file=sys.stderr)


def print_json(value: object) -> None:
    import json

    print(json.dumps(value))


def print_diagnostics(diagnostics: Sequence[Diagnostic], *, show_all: bool = False) -> None:
    """Write to standard error. A terminal also gets colour, and the source line with a caret."""
    shown = diagnostics if show_all else diagnostics[:SHOWN_BY_DEFAULT]
    terminal = sys.stderr.isatty()
    colour = is_terminal(sys.stderr) and not os.environ.get("NO_COLOR")
    bold, red, reset = (_BOLD, _RED, _RESET) if colour else ("", "", "")
    lines = []
    for diagnostic in shown:
        first, *rest = diagnostic.message.split("\n")
        lines.append(f"{bold}{printable(str(diagnostic.position))}:{reset} {red}{printable(first)}{reset}")
        source_line = diagnostic.position.text if terminal else ""
        notes = [note for note in (*rest, *diagnostic.notes) if not source_line or note.split() != source_line.split()]
        lines += ["\t" + printable(note.removeprefix("\t")) for note in notes]
        if source_line:
            text, padding = _excerpt(diagnostic.position)
            lines += [f"\t{text}", f"\t{padding}{red}^{reset}"]
    if len(shown) < len(diagnostics):
        lines.append(f"and {len(diagnostics) - len(shown)} more; -e shows all")
    sys.stderr.write("".join(f"{line}\n" for line in lines))


def _excerpt(position: Position, reach: int = 100) -> tuple[str, str]:
    """The source line around a position, and the blanks that lead up to it."""
    data = position.text.encode(errors="replace")
    before = printable(data[: position.column - 1].decode(errors="ignore")[-reach:])
    after = printable(data[position.column - 1 :].decode(errors="ignore")[:reach])
    return before + after, "".join(map(_blank, before))


def _blank(character: str) -> str:
    """What takes as much room on a terminal."""
    from unicodedata import category, east_asian_width

    if category(character) in ("Mn", "Me"):
        return ""
    return "\t" if character == "\t" else "  " if east_asian_width(character) in "WF" else " "
