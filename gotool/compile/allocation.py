"""Drops dead instructions, and gives each IR register a machine register or a place in the frame.

This is a linear scan. The IR's invariants make data flow unnecessary: a register lives from the first instruction
that names it to the last, and to the end of any loop that it enters from outside. A call preserves no machine
register, so a value that lives across one is either saved around it or kept in the frame, whichever costs less.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate

from gotool.compile.ir import Label, Register, Slot, is_variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.compile.ir import Instruction, Operand

_LOOP_WEIGHT = 8  # how many times a loop is assumed to run
_DEEPEST = 6  # loops that are nested deeper than this add no weight


def without_dead_code(code: Sequence[Instruction]) -> list[Instruction]:
    """Drop the pure instructions whose results nothing reads.

    An operation whose result would only be moved into a variable is also made to set that variable itself.
    """
    read: set[Operand] = {each for instruction in code for each in instruction.arguments if is_variable(each)}
    kept: list[Instruction] = []
    last_reader: dict[Operand, Instruction] = {}
    for instruction in reversed(code):
        if instruction.is_pure:
            result = instruction.results[0]
            if result not in read:
                continue
            if not result.is_variable and last_reader[result] is kept[-1] and kept[-1].op == "move":
                instruction.results = kept.pop().results
        for argument in instruction.arguments:
            read.add(argument)
            last_reader.setdefault(argument, instruction)
        kept.append(instruction)
    return kept[::-1]


class Interval:
    """The stretch of code in which one IR register lives, and where its value is kept."""

    __slots__ = ("end", "is_float", "register", "slot", "start", "weight")

    def __init__(self, start: int, is_float: bool) -> None:
        self.start = self.end = start
        self.is_float = is_float
        self.weight = 0  #: how often it is expected to be read or set
        self.register: str | None = None
        self.slot: Slot | None = None  #: its home if it has no register, and else where it is saved around calls

    def density(self) -> float:
        return self.weight / (self.end - self.start + 1)


class Allocation:
    def __init__(self, code: Sequence[Instruction], integers: Sequence[str], floats: Sequence[str]) -> None:
        self.intervals: dict[Operand, Interval] = {}
        self.slots: list[Slot] = []
        self.saved: dict[Instruction, list[Interval]] = {}  #: the registers to save around each call
        self._code = code
        self._loops = _loops(code)
        self._weights = _weights(len(code), self._loops)
        self._calls = [at for at, instruction in enumerate(code) if instruction.op == "call"]
        self._measure()
        self._extend_over_loops()
        candidates = self._cheaper_in_registers()
        self._scan([each for each in candidates if not each.is_float], integers)
        self._scan([each for each in candidates if each.is_float], floats)
        self._assign_slots()

    def _measure(self) -> None:
        intervals = self.intervals
        for at, instruction in enumerate(self._code):
            for operand in (*instruction.arguments, *instruction.results):
                if isinstance(operand, Register):
                    interval = intervals.get(operand) or intervals.setdefault(operand, Interval(at, operand.is_float))
                    interval.end = at
                    interval.weight += self._weights[at]

    def _extend_over_loops(self) -> None:
        """Lengthen each interval to the end of every loop that it enters from outside.

        Loops are in the order of their starts, so an interval that one has lengthened meets the later ones too.
        """
        starts = [start for start, _ in self._loops]
        # One past the jump, so that the last instruction of the loop cannot reuse the register.
        ends = [end + 1 for _, end in self._loops]
        for interval in self.intervals.values():
            first = bisect_right(starts, interval.start)
            while (stop := bisect_right(starts, interval.end)) > first:
                interval.end, first = max(interval.end, *ends[first:stop]), stop

    def _calls_within(self, interval: Interval) -> range:
        return range(bisect_right(self._calls, interval.start), bisect_left(self._calls, interval.end))

    def _cheaper_in_registers(self) -> list[Interval]:
        """The intervals that cost less in a register than in the frame.

        A value in a register costs a store and a load for each call that it lives across. A value in the frame costs a
        store or a load for each use.
        """
        totals = [0, *accumulate(self._weights[at] for at in self._calls)]
        crossings = ((interval, self._calls_within(interval)) for interval in self.intervals.values())
        return [each for each, calls in crossings if 2 * (totals[calls.stop] - totals[calls.start]) < each.weight]

    @staticmethod
    def _scan(intervals: list[Interval], registers: Sequence[str]) -> None:
        """Hand out the registers. When none is free, the interval with the fewest uses for its length goes without."""
        free = list(reversed(registers))
        active: list[Interval] = []
        for interval in intervals:
            if ended := [each for each in active if each.end <= interval.start > each.start]:
                active = [each for each in active if each not in ended]
                free += [each.register for each in ended if each.register]
            if not free:
                victim = min(active, key=Interval.density)
                if victim.density() >= interval.density() or not victim.register:
                    continue
                active.remove(victim)
                free.append(victim.register)
                victim.register = None
            interval.register = free.pop()
            active.append(interval)

    def _assign_slots(self) -> None:
        for interval in self.intervals.values():
            calls = self._calls_within(interval)
            if calls or not interval.register:
                interval.slot = Slot(8)
                self.slots.append(interval.slot)
            for index in calls if interval.register else ():
                self.saved.setdefault(self._code[self._calls[index]], []).append(interval)


def _loops(code: Sequence[Instruction]) -> list[tuple[int, int]]:
    """The index of each label that is jumped back to, and of the last jump to it."""
    places: dict[Label, int] = {}
    ends: dict[int, int] = {}
    for at, instruction in enumerate(code):
        if instruction.op == "label":
            places[instruction.detail] = at
        elif isinstance(instruction.detail, Label) and instruction.detail in places:
            ends[places[instruction.detail]] = at
    return sorted(ends.items())


def _weights(count: int, loops: list[tuple[int, int]]) -> list[int]:
    """How often each instruction is expected to run, judging by the loops around it."""
    steps = [0] * (count + 1)
    for start, end in loops:
        steps[start] += 1
        steps[end + 1] -= 1
    return [_LOOP_WEIGHT ** min(depth, _DEEPEST) for depth in accumulate(steps)]
