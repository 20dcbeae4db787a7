"""`gotool zip`: list, read, extract, verify, hash and compare archives."""

from __future__ import annotations

import argparse
import os
import sys

from gotool.archive.errors import ZipError
from gotool.archive.reader import open_zip
from gotool.cli import output
from gotool.cli.progress import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from gotool.archive.entry import Entry
    from gotool.archive.reader import Archive

EXAMPLE = "gotool zip verify --module --sum go.sum v1.2.3.zip"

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
        sub = actions.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=f"example:\n  gotool zip {example}",
            formatter_class=parser.formatter_class,
        )
        sub.set_defaults(work=work, max_size=None)
        if work is not _diff:
            sub.add_argument("archive", metavar="ZIP", help="a path, or - for standard input")
        if work is not _list:
            sub.add_argument("--max-size", type=_size, metavar="SIZE", help="the most to expand to, such as 40G")
        return sub

    patterns = "only the members that match, or lie in a folder that does; * also matches /"
    sub = action("list", _list, "list the members", "list m.zip '*.go'")
    sub.add_argument("patterns", nargs="*", default=[], metavar="GLOB", help=patterns)
    sub.add_argument("--json", action="store_true", help="print an array of objects")
    sub = action("cat", _cat, "write members to standard output", "cat zoneinfo.zip Europe/Paris")
    sub.add_argument("names", nargs="+", metavar="NAME")
    sub = action("extract", _extract, "write members into a folder", "extract m.zip -d out")
    sub.add_argument("patterns", nargs="*", default=[], metavar="GLOB", help=patterns)
    sub.add_argument(
        "-d", "--directory", default=".", type=_path, metavar="DIR", help="the folder (default: the current one)"
    )
    sub.add_argument("--overwrite", action="store_true", help="replace files that exist")
    sub.add_argument("--outside-links", action="store_true", help="also make links that lead out of the folder")
    sub = action("verify", _verify, "check each member's size and CRC", "verify --module m.zip")
    sub.add_argument("--module", action="store_true", help="also apply Go's rules for module zips")
    sub.add_argument("--sum", type=_path, metavar="GO.SUM", help="also compare the hash with this file's")
    action("hash", _hash, "print the go.sum lines", "hash m.zip")
    sub = action("diff", _diff, "name the files that differ", "diff m.zip checkout/")
    sub.add_argument("sides", nargs=2, metavar="PATH", help="an archive or a folder")


def run(args: argparse.Namespace) -> int:
    if "sides" in args:
        return _diff(args)
    with _open(args.archive, args) as archive:
        return int(args.work(archive, args))


def _path(text: str) -> str:
    """An unset shell variable must not pass for the option's absence."""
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
    for entry in [archive.entry(name) for name in args.names]:
        if entry.is_dir:
            raise ZipError(f"{archive.name}: {_plain(entry.name)} is a folder")
        sys.stdout.buffer.writelines(archive.chunks(entry))
    return 0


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
    from gotool.archive.module import MAX_MODULE_SIZE, module_problems

    sums = None
    if args.sum:
        with open(args.sum, encoding="utf-8-sig", errors="replace") as file:
            sums = file.read()
    problems = module_problems(archive) if args.module else []
    total = archive.total_size()
    if not args.module or total <= MAX_MODULE_SIZE:
        with Progress("verify", total if sums is None else 2 * total) as progress:
            advance = progress.advance if progress.enabled else None
            damage = archive.verify(advance)
            if sums is not None and not damage:
                from gotool.archive.checksum import sum_problems

                problems += sum_problems(archive, args.sum, sums, advance)
        problems += damage
    sys.stderr.writelines(f"{_plain(problem)}\n" for problem in problems)
    if not problems:
        print(f"{_plain(archive.name)}: ok, {len(archive)} member{'s' * (len(archive) != 1)}")
    return 1 if problems else 0


def _hash(archive: Archive, args: argparse.Namespace) -> int:
    from gotool.archive.checksum import sum_lines

    with Progress("hash", archive.total_size()) as progress:
        lines = sum_lines(archive, progress.advance)
    print(*map(_plain, lines), sep="\n")
    return 0


def _diff(args: argparse.Namespace) -> int:
    from contextlib import ExitStack

    from gotool.archive import diff

    first, second = args.sides
    with ExitStack() as stack:
        sides = [path if os.path.isdir(path) else stack.enter_context(_open(path, args)) for path in args.sides]
        progress = stack.enter_context(Progress("diff", sum(s.total_size() for s in sides if not isinstance(s, str))))
        found = diff.differences(sides[0], sides[1], progress.advance)
    wording = {
        diff.ONLY_FIRST: f"only in {first}",
        diff.ONLY_SECOND: f"only in {second}",
        diff.CONTENTS: "contents differ",
        diff.LINE_ENDINGS: "line endings differ",
    }
    sys.stdout.writelines(_plain(f"{name}: {wording[how]}") + "\n" for name, how in found)
    return 1 if found else 0
