"""Finds the command, runs it, and turns its outcome into an exit status.

A command is a module of this package with `configure(parser)` and `run(args) -> int`, and an `EXAMPLE` for its help.
"""

from __future__ import annotations

import gc
import os
import sys

from gotool import __version__
from gotool.cli import output
from gotool.cli.plain import PlainParser
from gotool.errors import Error, UsageError, describe_os_error
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from types import ModuleType
    from typing import Any

COMMANDS = {
    "run": "call an assembly or Go function, or run a snippet",
    "asm": "assemble Go assembly",
    "objdump": "disassemble, in Go's syntax and the CPU's own",
    "forms": "list the operands that an instruction takes",
    "check": "type-check Go packages",
    "vet": "check assembly without running it",
    "verify": "vet, then call every function under guards",
    "test": "run a package's own tests, with guards on each call into its assembly",
    "exec": "run a Linux program that Go built for one of the targets",
    "zip": "read zip archives and Go module zips",
}
_HELP = ("help", "--help", "-help", "-h")
#: These are mostly start-up. `PlainParser` can read their options, and they leave nothing for Python to clean up.
_SHORT = ("run", "asm", "objdump", "forms", "check")


def _overview() -> str:
    commands = "".join(f"  {name:<9}{summary}\n" for name, summary in COMMANDS.items())
    return (
        "usage: gotool COMMAND [ARGUMENT...]\n\nCheck Go, and assemble, run and verify Go assembly.\n\n"
        f"commands:\n{commands}\n`gotool help COMMAND` shows options and examples, and `gotool --version` the version."
    )


def _answer_without_command(argv: list[str]) -> None:
    if argv[0] in ("--version", "-version", "version"):
        print(f"gotool {__version__}")
    elif argv[0] in _HELP:
        print(_overview())
    elif argv[0].startswith("-"):
        raise UsageError("the command comes first; `gotool help` lists them")
    else:
        from difflib import get_close_matches

        guesses = get_close_matches(argv[0], COMMANDS, 1)
        advice = f"did you mean {guesses[0]}?" if guesses else f"choose from {', '.join(COMMANDS)}"
        raise UsageError(f"unknown command {argv[0]!r}; {advice}")


def _help_formatter(prog: str) -> argparse.HelpFormatter:
    """argparse makes one for each option. Left to find the width itself, it imports shutil and three compressors."""
    import argparse

    return argparse.RawDescriptionHelpFormatter(prog, width=min(output.terminal_columns(sys.stdout) or 100, 120) - 2)


def _parse(name: str, command: ModuleType, words: list[str]) -> Any:
    """Exits after `--help` or wrong usage."""
    if name in _SHORT:
        command.configure(plain := PlainParser())
        if args := plain.parse(words):
            return args
    return _parse_in_full(name, command, words)


def _parse_in_full(name: str, command: ModuleType, words: list[str]) -> argparse.Namespace:
    import argparse

    parser = argparse.ArgumentParser(
        prog=f"gotool {name}",
        description=COMMANDS[name],
        epilog=f"example:\n  {command.EXAMPLE}",
        formatter_class=_help_formatter,
    )
    command.configure(parser)
    if name == "test":  # whose arguments after -- are Go's
        end = words.index("--") if "--" in words else len(words)
        words, passed_on = words[:end], words[end + 1 :]
        parser.set_defaults(passed_on=passed_on)
    if name != "exec":  # whose arguments are another program's
        words = _in_long_form(words, parser)
    args, unknown = parser.parse_known_args(words)
    if unknown and name != "zip":  # options between paths; argparse cannot do that for a command with actions
        args, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        advice = "; the flags of `go test` go after --, as in `gotool test . -- -short`" if name == "test" else ""
        parser.error(f"unrecognized arguments: {output.printable(' '.join(unknown))}{advice}")
    return args


def _in_long_form(words: list[str], parser: argparse.ArgumentParser) -> list[str]:
    """Go's tools write one dash where we write two, as in `-tags` and `-json`, so both are understood."""
    end = words.index("--") if "--" in words else len(words)
    candidates = {word for word in words[:end] if word[:1] == "-" and word[1:3].isalpha() and len(word) > 2}
    if not candidates:
        return words
    import re

    options = {"-help", *re.findall(r"-(-[a-z][a-z-]+)", parser.format_usage())}
    longer = {word for word in candidates if word.partition("=")[0] in options}
    return [f"-{word}" if word in longer else word for word in words[:end]] + words[end:]


def _run(argv: list[str]) -> int:
    args = None
    try:
        try:
            if len(argv) > 1 and argv[0] in _HELP:
                argv = [*argv[1:], "--help"]
            if not argv or argv[0] not in COMMANDS:
                _answer_without_command(argv or ["help"])
                return 0
            command = __import__(f"gotool.cli.{argv[0]}", fromlist=["run"])
            args = _parse(argv[0], command, argv[1:])
            return int(command.run(args))
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        raise
    except SourceError as error:
        output.print_diagnostics(error.diagnostics, show_all=getattr(args, "all_errors", False))
        if getattr(args, "json", False):
            output.print_json({"diagnostics": [diagnostic.as_dict() for diagnostic in error.diagnostics]})
        return 1
    except Exception as error:
        status, message = _explain(error)
        output.print_error(message)
        if getattr(args, "json", False):
            output.print_json({"diagnostics": [], "failures": [message]})
        return status


def _explain(error: Exception) -> tuple[int, str]:
    """The exit status, and the message."""
    if isinstance(error, Error):
        return 2 if isinstance(error, UsageError) else 1, str(error)
    if isinstance(error, OSError):
        return 2, describe_os_error(error)
    if isinstance(error, MemoryError):
        return 1, "out of memory"
    if os.environ.get("GOTOOL_TRACEBACK"):
        raise error
    notes = [*getattr(error, "__notes__", ()), "please report it; GOTOOL_TRACEBACK=1 shows where it happened"]
    return 3, "\n\t".join([f"internal error, a bug in gotool: {type(error).__name__}: {error}", *notes])


def main(argv: list[str] | None = None) -> int:
    # Syntax trees and Progs live until the process ends, and collecting them halves the speed.
    gc.disable()
    output.prepare_streams()
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except BrokenPipeError:
        return 141
    except OSError:  # even the report of a failure could not be written
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        output.drop_unwritable()
        gc.freeze()  # or Python would walk all that we built, on its way out
        gc.enable()


def script() -> int:
    """The `gotool` program. Taking the interpreter apart would add a twentieth to a short command."""
    status = main()
    if sys.argv[1:] and sys.argv[1] in (*_SHORT, "vet", "verify", "test"):
        os._exit(status)
    return status
