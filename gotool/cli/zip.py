"""`gotool zip`: list, read, extract, verify, hash and compare archives."""

from __future__ import annotations

import argparse
import os
import sys

from gotool.archive.errors import ZipError
from gotool.archive.reader import open_zip
from gotool.cli import output
from gotool.cli.progress import Progress
from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from gotool.archive.entry import Entry
    from gotool.archive.reader import Archive
    from gotool.modzip.api import GoModule

EXAMPLE = "gotool zip verify --module .\n  gotool zip hash --version v1.2.3 ."

_UNITS = {"K": 10, "M": 20, "G": 30, "T": 40}


class _ActionParser(argparse.ArgumentParser):
    """Takes globs after options too, as in `extract m.zip -d out '*.go'`, which argparse alone would refuse."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        parsed, rest = super().parse_known_args(args, namespace)
        if "patterns" not in parsed or any(word.startswith("-") for word in rest):
            return parsed, rest
        parsed.patterns = [*parsed.patterns, *rest]
        return parsed, []


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True, parser_class=_ActionParser)

    def action(name: str, work: Callable[..., int], summary: str, example: str) -> argparse.ArgumentParser:
        epilog, formatter = f"example:\n  gotool zip {example}", parser.formatter_class
        sub = actions.add_parser(name, help=summary, description=summary, epilog=epilog, formatter_class=formatter)
        _add_shared_arguments(sub, work)
        return sub

    patterns = "only the members that match, or lie in a folder that does; * also matches /"
    sub = action("list", _list, "list the members", "list m.zip '*.go'")
    sub.add_argument("patterns", nargs="*", default=[], metavar="GLOB", help=patterns)
    sub.add_argument("--json", action="store_true", help="print an array of objects")
    sub = action("cat", _cat, "write members to standard output", "cat m.zip '*/go.mod'")
    sub.add_argument("names", nargs="+", metavar="GLOB", help="a member's name, or else a pattern")
    sub = action("extract", _extract, "write members into a folder", "extract m.zip -d out")
    sub.add_argument("patterns", nargs="*", default=[], metavar="GLOB", help=patterns)
    sub.add_argument(
        "-d", "--directory", default=".", type=_path, metavar="DIR", help="the folder (default: the current one)"
    )
    sub.add_argument("--overwrite", action="store_true", help="replace files that exist")
    sub.add_argument("--outside-links", action="store_true", help="also make links that lead out of the folder")
    sub = action("verify", _verify, "check an archive, or a module before it is tagged", "verify --module .")
    sub.add_argument("--module", action="store_true", help="also apply Go's rules for module zips")
    sub.add_argument("--sum", type=_path, metavar="GO.SUM", help="also compare the hash with this file's")
    action("hash", _hash, "print the go.sum lines", "hash --version v1.2.3 .")
    sub = action("diff", _diff, "name the files that differ", "diff m.zip checkout/")
    sub.add_argument("sides", nargs=2, metavar="PATH", help="an archive or a folder")


def _add_shared_arguments(sub: argparse.ArgumentParser, work: Callable[..., int]) -> None:
    """Add the arguments that several actions have, as far as this one takes them."""
    sub.set_defaults(work=work, max_size=None, version=None, path=None)
    if work in (_verify, _hash):
        sub.add_argument("archive", metavar="PATH", help="a zip, - for standard input, or a module's folder")
        sub.add_argument("--version", metavar="V", help="for a folder: the version that it is to be, such as v1.2.3")
        sub.add_argument("--path", metavar="MODULE", help="for a folder: the module's path (default: go.mod's)")
    elif work is not _diff:
        sub.add_argument("archive", metavar="ZIP", help="a path, or - for standard input")
    if work is not _list:
        sub.add_argument("--max-size", type=_size, metavar="SIZE", help="the most to expand to, such as 40G")


def run(args: argparse.Namespace) -> int:
    if "sides" in args:
        return _diff(args)
    if args.work in (_verify, _hash) and args.archive != "-" and os.path.isdir(args.archive):
        return _run_on_folder(args)
    if args.version is not None or args.path is not None:
        raise UsageError(f"--version and --path are for a folder, and {args.archive} is none")
    with _open(args.archive, args) as archive:
        return int(args.work(archive, args))


def _path(text: str) -> str:
    """Refuse an empty path, so that an unset shell variable does not pass for the option's absence."""
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return text


def _size(text: str) -> int:
    digits = text.upper().removesuffix("B")
    shift = _UNITS.get(digits[-1:], 0)
    digits = digits[:-1] if shift else digits
    if not digits.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 500M or 40G")
    return int(digits) << shift


def _open(path: str, args: argparse.Namespace) -> Archive:
    return open_zip(sys.stdin.buffer if path == "-" else path, max_size=args.max_size)


def _plain(text: str) -> str:
    """Names come from strangers: none may drive the terminal, or start a line of its own."""
    return output.printable(text, keep="")


def _select(archive: Archive, patterns: list[str]) -> Iterable[Entry]:
    if not patterns:
        return archive
    import fnmatch
    import re

    names, chosen = archive.names(), set()
    for pattern in patterns:
        folder = pattern.rstrip("/") + "/"
        globs = map(fnmatch.translate, (pattern, folder + "*"))
        matches = re.compile("|".join([*globs, re.escape(pattern) + r"\Z", re.escape(folder)])).match
        found = [index for index, name in enumerate(names) if matches(name)]
        if not found:
            raise ZipError(f"{archive.name}: no member matches {pattern}")
        chosen.update(found)
    return [archive[index] for index in sorted(chosen)]


def _list(archive: Archive, args: argparse.Namespace) -> int:
    from gotool.cli.zip_listing import json_text, table_text

    entries = _select(archive, args.patterns)
    sys.stdout.writelines(json_text(entries) if args.json else table_text(entries))
    return 0


def _cat(archive: Archive, args: argparse.Namespace) -> int:
    for entry in [entry for name in args.names for entry in _files_named(archive, name)]:
        sys.stdout.buffer.writelines(archive.chunks(entry))
    return 0


def _files_named(archive: Archive, name: str) -> list[Entry]:
    """The member of this very name, or else the files that it matches as a glob."""
    is_glob = any(sign in name for sign in "*?[") and name not in archive
    entries = _select(archive, [name]) if is_glob else [archive.entry(name)]
    if files := [entry for entry in entries if not entry.is_dir]:
        return files
    raise ZipError(f"{archive.name}: {_plain(name)} is a folder")


def _extract(archive: Archive, args: argparse.Namespace) -> int:
    entries = list(_select(archive, args.patterns))
    with Progress("extract", sum(entry.size for entry in entries)) as progress:
        archive.extract(
            args.directory,
            entries,
            overwrite=args.overwrite,
            outside_links=args.outside_links,
            progress=progress.advance,
        )
    return 0


def _verify(archive: Archive, args: argparse.Namespace) -> int:
    with Progress("verify", archive.total_size() * (2 if args.sum else 1)) as progress:
        advance = progress.advance if progress.enabled else None
        if args.module:
            problems = _as_module(archive, advance).verify(args.sum)
        else:
            problems = archive.verify(advance)
            if args.sum and not problems:
                problems = _as_module(archive, advance).sum_problems(args.sum)
    return _verdict(problems, f"{archive.name}: ok, {_count(len(archive), 'member')}")


def _hash(archive: Archive, args: argparse.Namespace) -> int:
    with Progress("hash", archive.total_size()) as progress:
        module = _as_module(archive, progress.advance if progress.enabled else None)
        lines = module.sum_lines() if module.path else [module.hash()]
    return _verdict([], *lines)


def _as_module(archive: Archive, advance: Callable[[int], None] | None) -> GoModule:
    from gotool.modzip.api import ModuleZip

    return ModuleZip(archive, advance)


def _run_on_folder(args: argparse.Namespace) -> int:
    from gotool.modzip.api import open_module

    if args.work is _verify and not (args.module or args.sum):
        raise UsageError(f"{args.archive} is a folder; --module checks it as a Go module")
    if args.version is None and (args.work is _hash or args.sum):
        raise UsageError("a folder's hash depends on its version, so give one, as in --version v1.2.3")
    with open_module(args.archive, args.version, path=args.path) as module:
        _print_messages(f"{module.name}: {note}" for note in module.notes)
        if args.work is _hash:
            return _verdict([], *module.sum_lines())
        summary = f"{module.name}: ok, {_count(len(module.names()), 'file')} of {module.path}"
        return _verdict(module.verify(args.sum), summary)


def _diff(args: argparse.Namespace) -> int:
    from contextlib import ExitStack

    from gotool.modzip.diff import Comparison

    with ExitStack() as stack:
        sides = [path if os.path.isdir(path) else stack.enter_context(_open(path, args)) for path in args.sides]
        progress = stack.enter_context(Progress("diff", sum(s.total_size() for s in sides if not isinstance(s, str))))
        found = Comparison(sides[0], sides[1], progress.advance)
    _print_messages(found.notes)
    sys.stdout.writelines(_plain(f"{name}: {how}") + "\n" for name, how in found.differences)
    return 1 if found.differences else 0


def _verdict(problems: list[str], *result: str) -> int:
    """Print the problems, or else the lines of the result, and give the exit status."""
    _print_messages(problems)
    if not problems:
        print(*map(_plain, result), sep="\n")
    return 1 if problems else 0


def _print_messages(messages: Iterable[str]) -> None:
    sys.stderr.writelines(f"{_plain(message)}\n" for message in messages)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
