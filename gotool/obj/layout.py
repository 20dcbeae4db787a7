"""Gives each Prog its address, and joins their machine code.

Invariants: every Prog is encoded before it is placed; only a Prog with a fix-up changes size; and a fix-up
that has relaxed never shrinks back, so the loop ends.
"""

from __future__ import annotations

import struct

from gotool.obj.addr import BRANCH
from gotool.obj.origin import AsmError
from gotool.obj.prog import Relocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function


def thread_jumps(function: Function) -> None:
    """Send each branch that lands on a JMP straight to where that JMP leads, as Go does.

    A branch into an endless ring of JMPs loses its target, and so branches to itself.
    """
    for prog in function.text:
        target, seen = prog.target, None
        if not target or prog.operands[-1].kind != BRANCH:
            continue
        while target and target.mnemonic == "JMP" and target.target:
            seen = seen or set()
            seen.add(target)
            target = None if target.target in seen else target.target
        prog.target = target


def assign_addresses(function: Function) -> list[Prog]:
    """Set every `pc` and `size`, and return the Progs that have fix-ups."""
    movable = []
    pc = 0
    for prog in function.text:
        prog.pc = pc
        code = prog.code
        if code.fixup:
            movable.append(prog)
            prog.size = code.fixup.size(prog)
        else:
            prog.size = 4 * len(code.words)
        pc += prog.size
    function.size = pc
    return movable


def lay_out(function: Function, encode_new_progs: Callable[[Function], None]) -> None:
    """Relax branches and settle alignment, until nothing moves."""
    while sum(prog.code.fixup.relax(prog) for prog in assign_addresses(function) if prog.code.fixup):
        encode_new_progs(function)


def emit(function: Function, byte_order: str, size_multiple: int) -> None:
    """Fill in the function's bytes and relocations."""
    words: list[int] = []
    for prog in function.text:
        code = prog.code
        try:
            words += code.fixup.words(prog) if code.fixup else code.words
        except AsmError as error:
            error.origin = prog.origin
            raise
        if code.relocations:
            start = prog.pc + prog.size - 4 * len(code.words)  # a fix-up's padding comes first
            function.relocations += [
                Relocation(start + r.offset, r.size, r.kind, r.symbol, r.addend) for r in code.relocations
            ]
    function.size += -function.size % size_multiple
    order = "<" if byte_order == "little" else ">"
    function.data = bytearray(struct.pack(f"{order}{len(words)}I", *words).ljust(function.size, b"\0"))
