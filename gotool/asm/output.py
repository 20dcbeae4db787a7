"""What `asm -o` writes."""

from __future__ import annotations

from gotool.asm.assembler import join_code
from gotool.asm.elf import write_object
from gotool.files import write_atomically
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.asm.assembler import Object


def write_output(path: str, objects: Sequence[Object], file_format: str) -> None:
    write_atomically(path, write_object(objects) if file_format == "elf" else _flat_code(objects))


def _flat_code(objects: Sequence[Object]) -> bytes:
    """Flat code has no place for a relocation, and would be wrong without it."""
    advice = ["--format elf keeps such references for a linker"]
    problems = [
        prog.origin.diagnostic(f"flat code cannot refer to the symbol {relocation.symbol}", advice)
        for made in objects
        for prog in made.progs
        for relocation in prog.code.relocations[:1]
        if relocation.size
    ]
    if problems:
        raise SourceError(problems)
    return join_code([function for made in objects for function in made.functions])
