"""`gotool objdump`."""

from __future__ import annotations

import os

from gotool.arch import backend
from gotool.asm import elf
from gotool.asm.api import assemble_paths, disassemble
from gotool.asm.listing import Listing
from gotool.asm.package import required_target
from gotool.cli import output
from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

EXAMPLE = "gotool objdump --arch arm64 ./...\n  gotool objdump --arch arm64 --hex '84 04 00 91'"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="assembly (as for asm), an ELF file, or a file of flat code")
    add("--hex", metavar="BYTES", help="decode these bytes, in memory order; 0x... is one instruction word")
    output.add_target_option(parser)
    add("--tags", default="", help="build tags, separated by commas")
    output.add_diagnostic_options(parser)


def run(args: Namespace) -> int:
    if bool(args.paths) == (args.hex is not None):
        raise UsageError("objdump needs a path, or --hex and bytes")
    if args.hex is not None:
        listing = disassemble(_from_hex(args.hex, args.arch), arch=args.arch)
    elif len(args.paths) == 1 and os.path.isfile(args.paths[0]) and not args.paths[0].endswith((".s", ".zip")):
        listing = _list_binary(args.paths[0], args.arch)
    else:
        objects = assemble_paths(args.paths, args.arch, tags=args.tags)
        listing = Listing(line for made in objects for line in made.listing)
    if args.json:
        output.print_json([line.as_dict() for line in listing])
    else:
        output.print_lines(str(listing).splitlines())
    return 0


def _from_hex(text: str, arch: str | None) -> bytes:
    order = backend(required_target(arch)).byte_order
    try:
        groups = text.replace(",", " ").split()
        return b"".join(int(g, 16).to_bytes(4, order) if g[:2] == "0x" else bytes.fromhex(g) for g in groups)
    except (ValueError, OverflowError):
        raise UsageError("--hex takes pairs of hexadecimal digits, or 32-bit words that start with 0x") from None


def _list_binary(path: str, arch: str | None) -> Listing:
    with open(path, "rb") as file:
        image = file.read()
    if not image.startswith(elf.MAGIC):
        return disassemble(image, arch=arch)
    found, functions = elf.read_functions(path, image)
    if arch and arch != found:
        raise UsageError(f"{path} is for {found}, not {arch}")
    return Listing(line for name, code in functions for line in Listing.of_code(backend(found), code, name))
