"""Adds the guards' code to a program, and sends the program's calls of assembly there."""

from __future__ import annotations

import re
from collections import Counter

from gotool.analysis.test.guards import addresses
from gotool.analysis.test.guards.shortcuts import Shortcuts, can_have_shortcut
from gotool.arch.patching import patching_of
from gotool.emu.code import Code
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
_MOST_FUNCTIONS = (addresses.SPECIALISED - RETURN) // _DOOR_BYTES - 1
_MOST_SHORTCUTS = 1000
_BUSY = 4000  # The calls that take a shortcut about as long as it takes to specialise it.


class Guarded:
    """A function in one run of one program, and what its calls have shown."""

    def __init__(self, function: AssemblyFunction, number: int, entry: int, notes: int | None) -> None:
        self.function = function
        self.entry = entry
        self.notes = notes  #: The address of its package's notes of extents.
        self.door = RETURN + _DOOR_BYTES * (number + 1)
        self.calls = 0  #: Those that Python has seen.
        self.unguarded: Counter[str] = Counter()  #: The calls in which each pointer was left as it was.
        self.shapes: Counter[object] = Counter()  #: The calls of each that have been sampled.
        self.samples: list[Sample] = []
        self.sampled_bytes = 0
        self.findings: dict[tuple[str, int, int], Finding] = {}  #: By code, line and the place of the instruction.
        self.faults = 0
        self.shortcut = 0  #: The address of that, once it has one.
        self.may_have_shortcut = can_have_shortcut(function)


class Doors:
    def __init__(self, linked: Linked, functions: Sequence[AssemblyFunction]) -> None:
        self._machine = machine = linked.machine
        self._branches = patching_of(machine.executable.arch)
        present = [each for each in functions if each.symbol in linked.entries][:_MOST_FUNCTIONS]
        self.all = [Guarded(each, n, linked.entries[each.symbol], self._notes(each)) for n, each in enumerate(present)]
        self.at = {door: each for each in self.all for door in (each.door, each.door + 4)}
        self.shortcuts: Shortcuts | None = None
        self._general: list[Guarded] = []  # Those with a shortcut that may yet be specialised.
        self._by_entry = {each.entry: each for each in self.all}
        machine.cpu.load(Code(RETURN, bytes(_DOOR_BYTES * (len(self.all) + 1)), [RETURN, *self.at], strict=False))
        for pc, target in list(linked.calls()):
            if target in self._by_entry:
                self._patch(pc, machine.cpu.code.word(pc, machine.executable.byte_order), self._by_entry[target].door)

    def _notes(self, function: AssemblyFunction) -> int | None:
        if all(buffer.note is None for buffer in function.buffers):
            return None
        label = function.package.extents.label.encode()
        for segment in self._machine.executable.segments:
            if segment.is_writable and (found := re.search(re.escape(label), segment.data)):
                return segment.address + found.end()
        return None

    def _patch(self, pc: int, branch: int, target: int) -> None:
        if word := self._branches.redirected(branch, target - pc):
            self._machine.cpu.load(Code(pc, word.to_bytes(4, self._machine.executable.byte_order), strict=False))

    def with_entry(self, entry: int) -> Guarded:
        return self._by_entry[entry]

    def open_shortcut(self, guarded: Guarded, moves: bool) -> None:
        guarded.may_have_shortcut = False
        if sum(bool(each.shortcut) for each in self.all) < _MOST_SHORTCUTS:
            self.shortcuts = self.shortcuts or Shortcuts(self._machine)
            guarded.shortcut = self.shortcuts.open(
                guarded.function, guarded.entry, guarded.door + 4, guarded.notes, moves
            )
            self._patch(guarded.door, self._branches.jump_bytes[0] << 24, guarded.shortcut)
            if not guarded.function.symbol.flags & NEEDCTXT:
                self._general.append(guarded)

    def specialise_busy(self) -> None:
        for guarded in [each for each in self._general if self.shortcut_counts(each)[0] >= _BUSY]:
            self._general.remove(guarded)
            if self.shortcuts and (entry := self.shortcuts.specialise(guarded.function, guarded.shortcut)):
                self._patch(guarded.door, self._branches.jump_bytes[0] << 24, entry)

    def close_shortcut(self, guarded: Guarded) -> None:
        guarded.may_have_shortcut = False
        if guarded in self._general:
            self._general.remove(guarded)
        if guarded.shortcut:
            self._machine.cpu.add_stops([guarded.door])

    def shortcut_counts(self, guarded: Guarded) -> tuple[int, int]:
        """How many calls a function's shortcut has taken, and in how many it left a buffer of known extent in place."""
        return self.shortcuts.counts(guarded.shortcut) if self.shortcuts and guarded.shortcut else (0, 0)
