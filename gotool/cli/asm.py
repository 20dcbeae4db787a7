"""`gotool asm`."""

from __future__ import annotations

import os
import sys

from gotool.asm.api import assemble, assemble_paths, to_go_syntax
from gotool.asm.headers import Headers
from gotool.cli import output
from gotool.errors import UsageError
from gotool.files import check_outputs
from gotool.packages.folders import DiskFolder
from gotool.packages.locations import STDIN
from gotool.source import MAX_SOURCE_BYTES, SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Iterator

    from gotool.asm.assembler import Object

EXAMPLE = """gotool asm --arch arm64 -S ./...
  gotool asm --arch loong64 -c 'MOVV $0x12345678, R4'
  gotool asm --arch arm64 --native -c 'sabd v0.8h, v1.8h, v2.8h'\
"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a .s file, a package, folder/..., a module zip, or -")
    add("-c", dest="snippet", metavar="TEXT", help="assemble these instructions, and list them")
    add("--native", action="store_true", help="read the CPU's own syntax, and print it as Go assembly")
    output.add_target_option(parser)
    add("--tags", default="", help="build tags, separated by commas")
    add("-S", dest="dump", action="store_true", help="print the symbols, in the layout of Go's assembler")
    output.add_diagnostic_options(parser)
    add("-I", dest="include", action="append", default=[], metavar="DIR", help="also look here for #include")
    add("-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro")
    add("-p", dest="package", metavar="PKG", help="the import path (default: from go.mod)")
    add("-o", dest="output", metavar="FILE", help="write the result here")
    add("--format", choices=["elf", "bin"], default="elf", help="for -o: a relocatable object, or flat code")


def run(args: Namespace) -> int:
    check_outputs({"-o": args.output}, args.paths)
    if bool(args.paths) == (args.snippet is not None):
        raise UsageError("asm needs files, or -c and a snippet")
    if args.native:
        args.snippet = to_go_syntax(_native_source(args), arch=args.arch)
        if not (args.output or args.json or args.dump):
            output.print_lines(args.snippet.splitlines())
            return 0
    objects = _assemble(args)
    if args.output and not objects:
        raise UsageError(f"there is no assembly to write to {args.output}")
    if args.output:
        from gotool.asm.output import write_output

        check_outputs({"-o": args.output}, _sources(objects, args.include))
        write_output(args.output, objects, args.format)
    if args.json:
        symbols = [symbol.as_dict() for made in objects for symbol in made.symbols]
        output.print_json({"arch": objects[0].arch if objects else args.arch, "symbols": symbols, "diagnostics": []})
    elif args.dump:
        from gotool.asm.dump import dump

        output.print_lines(line for made in objects for line in dump(made))
    elif args.snippet is not None and not args.output:
        output.print_lines(str(objects[0].listing).splitlines())
    return 0


def _sources(objects: list[Object], include: list[str]) -> Iterator[str]:
    for made in objects:
        headers = Headers(DiskFolder(os.path.dirname(made.source.name)), include)
        yield from (each.name for each in headers.with_included(made.source))


def _native_source(args: Namespace) -> SourceFile:
    if args.snippet is not None:
        return SourceFile("<text>", args.snippet)
    path, *others = args.paths
    if others:
        raise UsageError("--native reads one file, or - for standard input")
    if path == "-":
        return SourceFile.decode(STDIN, sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1))
    with open(path, "rb") as file:
        return SourceFile.decode(path, file.read(MAX_SOURCE_BYTES + 1))


def _assemble(args: Namespace) -> list[Object]:
    defines = {name: value if equals else "1" for name, equals, value in (each.partition("=") for each in args.defines)}
    if args.snippet is not None:
        return [
            assemble(args.snippet + "\n", arch=args.arch, package=args.package, include=args.include, defines=defines)
        ]
    return assemble_paths(args.paths, args.arch, args.package, args.include, defines, args.tags)
