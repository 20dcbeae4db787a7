"""What the compiler makes of a routine: machine code, and what the runner must know of it."""

from __future__ import annotations

from bisect import bisect_right

from gotool.obj.prog import Prog
from gotool.obj.symbol import ARGS_SIZE_UNKNOWN, NOSPLIT, Function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.compile.ir import Definition, Slot, Trap
    from gotool.obj.addr import SymbolRef
    from gotool.obj.origin import Origin

    #: Where a value is: in the machine register of that name, in a slot, or nowhere because it is that constant.
    Location = str | Slot | int


class TrapSite:
    """A trap in assembled code, with the places of its arguments and results."""

    __slots__ = ("arguments", "pc", "results", "trap")

    def __init__(self, pc: int, trap: Trap, arguments: list[Location], results: list[Location]) -> None:
        self.pc = pc  #: bytes from the start of the function
        self.trap = trap
        self.arguments = arguments
        self.results = results


class CompiledFunction(Function):
    """Once it is assembled, it keeps no Progs but its TEXT. It keeps only the line of each stretch of its code."""

    __slots__ = ("calls", "changes", "comparisons", "floats", "references", "stretches", "traps")

    def __init__(self, ref: SymbolRef, origin: Origin) -> None:
        # The stack never grows: below it lies unmapped memory.
        super().__init__(ref, Prog("TEXT", (), origin), NOSPLIT, 0, ARGS_SIZE_UNKNOWN)
        self.traps: list[TrapSite] = []
        self.calls: list[tuple[int, int]] = []  #: the offset of each call, and the position of its parenthesis
        self.references: dict[str, Definition] = {}  #: what its relocations name
        self.changes: set[Definition] = set()  #: the variables among those that it may change
        #: Those of integers, but for Go's own checks: the offset, whether it is of their order, and the two sides.
        self.comparisons: list[tuple[int, bool, Location, Location]] = []
        self.floats: list[float] = []  #: the constant floats that it uses
        #: The offset and the line of each stretch, and whether the assembler inserted it, as it does a prologue.
        self.stretches: list[tuple[int, Origin, bool]] = []

    def drop_progs(self) -> None:
        last = None
        for prog in self.text:
            if prog.size and (kind := (prog.origin, prog.inserted)) != last:
                self.stretches.append((prog.pc, *kind))
                last = kind
        self.text.link = None

    def prog_at(self, pc: int) -> Prog:
        """A Prog that stands for the whole stretch that holds an offset."""
        after = max(bisect_right(self.stretches, pc, key=lambda stretch: stretch[0]), 1)
        start, origin, is_inserted = self.stretches[after - 1]
        prog = Prog("GO", (), origin)
        prog.pc, prog.written = start, None if is_inserted else ("GO", ())
        prog.size = (self.stretches[after][0] if after < len(self.stretches) else self.size) - start
        return prog
