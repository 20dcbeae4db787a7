"""Finds the command, runs it, and turns its outcome into an exit status.

A command is a module of this package with `configure(parser)` and `run(args) -> int`, and an `EXAMPLE` for its help.
"""

from __future__ import annotations

import argparse
import gc
import os
import sys

from gotool import __version__
from gotool.cli import output
from gotool.errors import Error, UsageError
from gotool.source import SourceError

COMMANDS = {
    "run": "call an assembly function, or run a snippet",
    "asm": "assemble Go assembly",
    "objdump": "disassemble, in Go's syntax and the CPU's own",
    "check": "type-check Go packages",
    "vet": "check assembly without running it",
    "verify": "vet, then call every function under guards",
    "zip": "read zip archives and Go module zips",
}


def _top_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gotool", description="Check Go, and assemble, run and verify Go assembly.")
    parser.add_argument("--version", action="version", version=f"gotool {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _help_formatter(prog: str) -> argparse.HelpFormatter:
    """argparse makes one for each option. Left to find the width itself, it imports shutil and three compressors."""
    return argparse.RawDescriptionHelpFormatter(prog, width=min(_terminal_columns(), 120) - 2)


def _terminal_columns() -> int:
    return (sys.stdout.isatty() and os.get_terminal_size().columns) or 100


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0] not in COMMANDS:
        _top_parser().parse_args(argv)
        return 2
    command = __import__(f"gotool.cli.{argv[0]}", fromlist=["run"])
    parser = argparse.ArgumentParser(
        prog=f"gotool {argv[0]}",
        description=COMMANDS[argv[0]],
        epilog=f"example:\n  {command.EXAMPLE}",
        formatter_class=_help_formatter,
    )
    command.configure(parser)
    args = parser.parse_intermixed_args(argv[1:]) if argv[0] == "run" else parser.parse_args(argv[1:])
    try:
        return int(command.run(args))
    except SourceError as error:
        output.print_diagnostics(error.diagnostics, show_all=getattr(args, "all_errors", False))
        if getattr(args, "json", False):
            output.print_json({"diagnostics": [diagnostic.as_dict() for diagnostic in error.diagnostics]})
        return 1


def main(argv: list[str] | None = None) -> int:
    # Syntax trees and Progs live until the process ends, and collecting them halves the speed.
    gc.disable()
    output.use_utf8()
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        return 141
    except KeyboardInterrupt:
        return 130
    except Error as error:
        output.print_error(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        output.print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 2
    except MemoryError:
        output.print_error("out of memory")
        return 1
    except Exception as bug:
        if os.environ.get("GOTOOL_TRACEBACK"):
            raise
        notes = [*getattr(bug, "__notes__", ()), "please report it; GOTOOL_TRACEBACK=1 shows where it happened"]
        output.print_error("\n\t".join([f"internal error, a bug in gotool: {type(bug).__name__}: {bug}", *notes]))
        return 3
    finally:
        gc.freeze()  # or Python would walk all that we built, on its way out
        gc.enable()
