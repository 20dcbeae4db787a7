"""`gotool asm`."""

from __future__ import annotations

import os

from gotool.asm.api import assemble, assemble_paths
from gotool.asm.headers import Headers
from gotool.cli import output
from gotool.errors import UsageError
from gotool.files import check_outputs
from gotool.packages.folders import DiskFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Iterator

    from gotool.asm.assembler import Object

EXAMPLE = "gotool asm --arch arm64 -S ./...\n  gotool asm --arch loong64 -c 'MOVV $0x12345678, R4'"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a .s file, a package, folder/..., a module zip, or -")
    add("-c", dest="snippet", metavar="TEXT", help="assemble these instructions, and list them")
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


def _assemble(args: Namespace) -> list[Object]:
    if bool(args.paths) == (args.snippet is not None):
        raise UsageError("asm needs files, or -c and a snippet")
    defines = {name: value if equals else "1" for name, equals, value in (each.partition("=") for each in args.defines)}
    if args.snippet is not None:
        return [
            assemble(args.snippet + "\n", arch=args.arch, package=args.package, include=args.include, defines=defines)
        ]
    return assemble_paths(args.paths, args.arch, args.package, args.include, defines, args.tags)
