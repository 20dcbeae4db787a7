"""`gotool asm`."""

from __future__ import annotations

import argparse
import pathlib

from gotool.asm.api import assemble
from gotool.asm.dump import dump

EXAMPLE = "gotool asm -S sum_arm64.s"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*")
    parser.add_argument("--arch")
    parser.add_argument("-S", action="store_true")
    parser.add_argument("-e", dest="all_errors", action="store_true")
    parser.add_argument("-I", action="append", default=[])
    parser.add_argument("-D", action="append", default=[])
    parser.add_argument("-p")
    parser.add_argument("-c")


def run(args: argparse.Namespace) -> int:
    defines = {d.partition("=")[0]: d.partition("=")[2] or "1" for d in args.D}
    for source in [args.c] if args.c else map(pathlib.Path, args.files):
        made = assemble(source, arch=args.arch, package=args.p, include=args.I, defines=defines)
        if args.S or args.c:
            print("\n".join(line for symbol in made.symbols for line in dump(symbol)))
    return 0
