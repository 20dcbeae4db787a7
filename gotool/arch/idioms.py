"""What data flow needs to know of a target's instructions, beyond the roles and traits of their rows.

Each architecture's package has a module `idioms` that fills this in. Only analyses load it.
"""

from __future__ import annotations

import re
from enum import Enum

from gotool.arch import TARGETS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping

    from gotool.isa.instruction import Instruction
    from gotool.obj.addr import Addr


class Comparison(Enum):
    """Which two values an instruction compares, for the branch that follows it."""

    IN_ORDER = "its first source with its second"
    REVERSED = "its second source with its first"
    RESULT = "its result with zero"


class ControlAccess:
    """An instruction's use of the floating-point control register, which holds the rounding mode."""

    __slots__ = ("bits", "into", "source")

    def __init__(self, *, into: Addr | None = None, source: Addr | None = None, bits: int = -1) -> None:
        self.into = into  #: The register that gets the old value, if the instruction reads it.
        self.source = source  #: The register or constant with the new value, if the instruction writes it.
        self.bits = bits  #: The bits that are written.


class Idioms:
    """Capitals are Go's mnemonics, for lines that expand. Small letters are the names of rows."""

    move: str  #: Puts a 64-bit constant or an address in a register.
    adds: Collection[str]
    subtracts: Collection[str]
    left_shift: str

    #: These give zero when both sources are one register.
    zeroing: Collection[str] = ()
    #: Branches that count a register down, each with the register's unit.
    counting: Mapping[str, str] = {}
    #: How each branch compares two values: its own registers, or those of the comparison before it.
    branch_tests: Mapping[str, Callable[[int, int], bool]]
    comparisons: Mapping[str, Comparison] = {}

    #: Besides sums and differences, the result of these points where a source does: selections, moves and indexing.
    keep_pointers: Collection[str]
    ands: Collection[str]
    ors: Collection[str]  #: These can set only bits that a source has, so exclusive or is among them.
    clears: Collection[str] = ()  #: These give their second source without the bits of their first.
    copies: Collection[str] = ()  #: These move 64 bits between the integer and the floating-point registers.

    #: For some numbers of bytes, a pattern for the start of capstone's text of what reads no more of any register.
    narrow: Mapping[int, str]

    commutative: str  #: A pattern for capstone's mnemonics of the instructions whose two sources may be swapped.
    other_moves: Collection[str] = ()  #: These move a constant, though they lack the trait `op=add`.
    without_rows = ""  #: A pattern that is found in the text of an instruction whose extension has no rows.
    relative: tuple[str, ...]  #: The prefixes of the rows that compute an address from their own.

    #: The prefixes of the units that the system sets, so that a function may read them without having written them.
    system_units: tuple[str, ...]
    control_register: str
    control_bits: int  #: The bits of it that change results, or make exceptions trap. Go keeps them all zero.

    def control_access(self, instruction: Instruction) -> ControlAccess | None:
        """How an instruction reads or writes the floating-point control register, if it does."""
        raise NotImplementedError

    def bytes_read(self, text: str, register: int) -> int:
        """At most how many low bytes of an integer register an instruction reads, given capstone's text for it."""
        return next((size for size, pattern in self.narrow.items() if re.match(pattern, text)), 8)

    def is_harmless_truncation(self, truncated: Instruction, user: Instruction) -> bool:
        """Whether `user` reads only those bits of a result that Go's truncating of a constant leaves as meant."""
        return False


def idioms_of(arch: str) -> Idioms:
    """The idioms of a target, such as ppc64le."""
    found: Idioms = __import__(f"gotool.arch.{TARGETS[arch]}.idioms", fromlist=["IDIOMS"]).IDIOMS
    return found
