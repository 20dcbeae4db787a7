"""Adds the guards' code to a program, and sends the program's calls of assembly there."""

from __future__ import annotations

from collections import Counter
from functools import cache

from gotool.analysis.test.guards import addresses, shortcut
from gotool.analysis.test.guards.dialect import Routine
from gotool.analysis.test.guards.slots import guard_of
from gotool.analysis.test.linked import Branches
from gotool.emu.code import Code
from gotool.emu.engine import READ, WRITE
from gotool.obj.symbol import NEEDCTXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.findings import Finding
    from gotool.analysis.test.assembly import AssemblyFunction
    from gotool.analysis.test.linked import Linked
    from gotool.analysis.test.samples import Sample

RETURN = addresses.CODE  #: A function that Python has entered returns here.

_DOOR_BYTES = 8  # The first word becomes a jump to the shortcut, which may come back to the second.
_MOST_FUNCTIONS = (shortcut.SHAPES - shortcut.COUNTS) // 8


class Guarded:
    """A function in one run of one program, and what its calls have shown."""

    def __init__(self, function: AssemblyFunction, number: int, entry: int, notes: int | None) -> None:
        self.function = function
        self.number = number
        self.entry = entry
        self.notes = notes  #: The address of its package's notes of extents.
        self.door = RETURN + _DOOR_BYTES * (number + 1)
        self.calls = 0  #: Those that Python has seen.
        self.unguarded: Counter[str] = Counter()  #: The calls in which each pointer was left as it was.
        self.shapes: Counter[int] = Counter()  #: The calls of each that have been sampled.
        self.samples: list[Sample] = []
        self.sampled_bytes = 0
        self.findings: dict[tuple[str, int, int], Finding] = {}  #: By code, line and the place of the instruction.
        self.faults = 0
        self.shortcut: shortcut.Shortcut | None = None
        self.may_have_shortcut = shortcut.can_have_shortcut(function)


class Doors:
    def __init__(self, linked: Linked, functions: Sequence[AssemblyFunction]) -> None:
        self._machine = machine = linked.machine
        self._branches = Branches(machine.executable.arch)
        present = [each for each in functions if each.symbol in linked.entries][:_MOST_FUNCTIONS]
        self.all = [Guarded(each, n, linked.entries[each.symbol], self._notes(each)) for n, each in enumerate(present)]
        self.at = {door: each for each in self.all for door in (each.door, each.door + 4)}
        self._end = RETURN
        self._junk: dict[frozenset[str], int] = {}
        self._add(bytes(_DOOR_BYTES * (len(self.all) + 1)), [RETURN, *self.at])
        region = machine.cpu.memory.map("the guards", addresses.STATE, addresses.STATE_BYTES, READ | WRITE)
        region.data.write(shortcut.initial_state(machine.executable.order, map(guard_of, range(shortcut.MOST_BUFFERS))))
        self.state = region.data
        by_entry = {each.entry: each for each in self.all}
        for pc, target in list(linked.calls()):
            if target in by_entry:
                self._patch(pc, machine.cpu.code.word(pc, machine.executable.byte_order), by_entry[target].door)

    def _notes(self, function: AssemblyFunction) -> int | None:
        if all(buffer.note is None for buffer in function.buffers):
            return None
        suffix = f".{function.package.extents.variable}"
        return next((address for address, _, name in self._machine.executable.symbols if name.endswith(suffix)), None)

    def _add(self, code: bytes, stops: Sequence[int] = ()) -> int:
        address, self._end = self._end, self._end + len(code)
        self._machine.cpu.load(Code(address, code, stops, strict=False))
        return address

    def _patch(self, pc: int, branch: int, target: int) -> None:
        if word := self._branches.redirected(branch, target - pc):
            self._machine.cpu.load(Code(pc, word.to_bytes(4, self._machine.executable.byte_order), strict=False))

    def junk_for(self, function: AssemblyFunction) -> int:
        """The address of code that fills the registers in which the function is given nothing."""
        kept = function.argument_registers
        if function.symbol.flags & NEEDCTXT:
            kept |= {self._machine.abi.closure}
        if kept not in self._junk:
            self._junk[kept] = self._add(junk_code(self._machine.executable.arch, kept))
        return self._junk[kept]

    def open_shortcut(self, guarded: Guarded) -> None:
        guarded.may_have_shortcut = False
        if self._end + (64 << 10) < addresses.CODE_END:
            guarded.shortcut = made = shortcut.Shortcut(guarded.function, guarded.number, guarded.notes, self._machine)
            junk, leaving = self.junk_for(guarded.function), self._add(made.leaving(RETURN))
            entrance = self._add(made.entrance(guarded.door + 4, junk, guarded.entry, leaving))
            self._patch(guarded.door, self._branches.jump, entrance)

    def close_shortcut(self, guarded: Guarded) -> None:
        guarded.may_have_shortcut = False
        if guarded.shortcut:
            self._machine.cpu.add_stops([guarded.door])

    def word(self, offset: int) -> int:
        """One of the shortcuts' state."""
        return int.from_bytes(self.state[offset : offset + 8], self._machine.executable.byte_order)

    def set_word(self, offset: int, value: int) -> None:
        self.state[offset : offset + 8] = value.to_bytes(8, self._machine.executable.byte_order)

    def calls_of(self, guarded: Guarded) -> tuple[int, int]:
        """How many there have been, and how many of those the shortcut has taken."""
        taken = self.word(shortcut.COUNTS + 8 * guarded.number)
        return guarded.calls + taken, taken


@cache
def junk_code(arch: str, kept: frozenset[str]) -> bytes:
    routine = Routine(arch)
    routine.junk(kept)
    return routine.code()
