"""`gotool objdump`."""

from __future__ import annotations

import os
import re

from gotool.arch import backend
from gotool.arch.disassembler import library_path
from gotool.asm.listing import Listing, with_headings
from gotool.cli import output
from gotool.errors import Error, UsageError
from gotool.libraries import preload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable, Iterable, Sized

    from gotool.asm.listing import Line

EXAMPLE = "gotool objdump --arch arm64 ./...\n  gotool objdump --arch arm64 --hex '84 04 00 91'"
_BEFORE, _AFTER = 48, 20  # the bytes around an address that --at shows
_OBJECT_TYPES = (b"\0\1", b"\1\0")  # an ELF file that is not yet linked, in each byte order
_EXECUTABLE_MAGICS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90\0")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="assembly (as for asm), an ELF file, or a file of flat code")
    add("--hex", metavar="BYTES", help="decode these bytes, in memory order; 0x... is one instruction word")
    add("-s", dest="pattern", metavar="REGEXP", help="list only the functions whose names match")
    add("--at", metavar="ADDRESS", help="show this place in an executable, such as the pc= of a traceback")
    output.add_target_option(parser)
    add("--tags", default="", help="build tags, separated by commas")
    output.add_diagnostic_options(parser)


def run(args: Namespace) -> int:
    if bool(args.paths) == (args.hex is not None):
        raise UsageError("objdump needs a path, or --hex and bytes")
    preload(library_path())
    is_binary = len(args.paths) == 1 and os.path.isfile(args.paths[0]) and not args.paths[0].endswith((".s", ".zip"))
    if is_binary and _is_executable(args.paths[0]):
        _list_executable(args)
    elif args.at is not None:
        raise UsageError("--at needs a linked executable")
    else:
        accepts = _name_test(args.pattern)
        lines = [line for line in _unlinked_lines(args, is_binary) if accepts(line.function)]
        _require_match(lines, args.pattern)
        _print(lines, args)
    return 0


def _print(lines: Iterable[Line], args: Namespace) -> None:
    if args.json:
        output.print_json([line.as_dict() for line in lines])
    else:
        output.print_lines(with_headings(lines))


def _name_test(pattern: str | None) -> Callable[[str], object]:
    try:
        return re.compile(pattern or "").search
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"-s takes a regular expression: {error}") from None


def _require_match(found: Sized, pattern: str | None) -> None:
    if pattern and not len(found):
        raise Error(f"no function's name matches {pattern}")


def _is_executable(path: str) -> bool:
    with open(path, "rb") as file:
        start = file.read(18)
    return start[:4] in _EXECUTABLE_MAGICS and start[16:] not in _OBJECT_TYPES


def _list_executable(args: Namespace) -> None:
    from gotool.link.disassembly import Disassembly
    from gotool.link.executable import Executable

    executable = Executable(args.paths[0], is_mapped=True)
    _check_target(executable.path, executable.arch, args.arch)
    disassembly = Disassembly(executable)
    if args.at is None:
        functions = disassembly.functions(_name_test(args.pattern))
        _require_match(functions, args.pattern)
        _print((line for function in functions for line in disassembly.lines(function)), args)
        return
    if args.pattern is not None:
        raise UsageError("give -s or --at, not both")
    address = _address(args.at)
    description, function = disassembly.describe(address), disassembly.function_at(address)
    assert function
    near = list(disassembly.lines(function, range((address & -4) - _BEFORE, (address & -4) + _AFTER)))
    marks = [0 <= address - line.address < len(line.data) for line in near]
    if args.json:
        output.print_json([line.as_dict() | {"at": mark} for line, mark in zip(near, marks, strict=True)])
    else:
        output.print_lines(description)
        output.print_lines(f"{'>' if mark else ' '}{line}" for line, mark in zip(near, marks, strict=True))


def _address(text: str) -> int:
    if not re.fullmatch(r"(?i)(pc=)?(0x)?[0-9a-f]{1,16}", text):
        raise UsageError("--at takes an address in hexadecimal, such as 0x7e3a8")
    return int(text.lower().removeprefix("pc="), 16)


def _check_target(path: str, found: str, chosen: str | None) -> None:
    if chosen and chosen != found:
        raise UsageError(f"{path} is for {found}, not {chosen}")


def _unlinked_lines(args: Namespace, is_binary: bool) -> list[Line]:
    from gotool.asm.api import assemble_paths, disassemble

    if args.hex is not None:
        return disassemble(_from_hex(args.hex, args.arch), arch=args.arch)
    if is_binary:
        return _list_binary(args.paths[0], args.arch)
    return [line for made in assemble_paths(args.paths, args.arch, tags=args.tags) for line in made.listing]


def _from_hex(text: str, arch: str | None) -> bytes:
    from gotool.asm.package import required_target

    order = backend(required_target(arch)).byte_order
    try:
        groups = text.replace(",", " ").split()
        return b"".join(int(g, 16).to_bytes(4, order) if g[:2] == "0x" else bytes.fromhex(g) for g in groups)
    except (ValueError, OverflowError):
        raise UsageError("--hex takes pairs of hexadecimal digits, or 32-bit words that start with 0x") from None


def _list_binary(path: str, arch: str | None) -> Listing:
    """An ELF object, or flat code."""
    from gotool.asm import elf
    from gotool.asm.api import disassemble

    with open(path, "rb") as file:
        image = file.read()
    if not image.startswith(elf.MAGIC):
        return disassemble(image, arch=arch)
    found, functions = elf.read_functions(path, image)
    _check_target(path, found, arch)
    return Listing(line for name, code in functions for line in Listing.of_code(backend(found), code, name))
