"""Follows values through a running call, by what each instruction's row says that it reads and writes.

Each register and each byte of memory has a *taint*: the set of the sources that its value was computed from. A
register has one taint for all of its bits, so a taint may name a source that has no real effect, but misses none.
"""

from __future__ import annotations

from gotool.analysis.verify.tracing.places import Places, units_of
from gotool.emu.engine import READ
from gotool.isa.instruction import Flow
from gotool.obj.addr import PAIR
from gotool.runner.reports import inspection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable

    from gotool.analysis.verify.tracing.places import Cell
    from gotool.isa.instruction import Access, Effects, Instruction
    from gotool.runner.package import Function

    Taint = frozenset[Hashable]

CLEAN: Taint = frozenset()

_UNKNOWN_SIZE = 16  # of a vector access whose length is in a register
_LONGEST_COPY = 1 << 24


class Decoded:
    """What a follower needs to know of one instruction."""

    __slots__ = ("access", "address_units", "callee", "effects", "halves", "steers")

    def __init__(self, instruction: Instruction, effects: Effects, callee: str) -> None:
        self.effects = effects
        self.access = effects.access
        self.address_units = effects.access.operand.units() if effects.access else ()
        self.steers = effects.flow in (Flow.BRANCH, Flow.JUMP, Flow.CALL, Flow.RETURN)
        self.callee = callee  #: the Go function that it goes to, if any
        pairs = [operand for operand in instruction.operands if operand.kind == PAIR]
        is_plain = effects.access and effects.access.loads != effects.access.stores and len(pairs) == 1
        #: The registers of a load or a store of two, each of which goes with its half of the memory.
        self.halves = [item.units() for item in pairs[0].items] if is_plain else []


class Follower:
    """A `Conditions.observer` for one call. The CPU is running, so of its registers only the integers can be read."""

    places: Places

    def __init__(self, function: Function) -> None:
        self.function = function
        self.machine = function.machine
        self.last = 0  #: the latest instruction
        self.count = 0
        self._decoded: dict[int, Decoded | None] = {}

    def __call__(self, pc: int) -> None:
        if not self.count:
            self.places = Places(self.function)
            self.begin()
        self.last = pc
        self.count += 1
        if pc not in self._decoded:
            self._decoded[pc] = self._decode(pc)
        if decoded := self._decoded[pc]:
            self.step(pc, decoded)

    def begin(self) -> None:
        raise NotImplementedError

    def step(self, pc: int, decoded: Decoded) -> None:
        """Before the instruction runs."""
        raise NotImplementedError

    def addresses(self, access: Access) -> range:
        found = inspection.addresses_of(self.machine, access)
        return found or range(found.start, found.start + _UNKNOWN_SIZE)

    def _decode(self, pc: int) -> Decoded | None:
        instruction = inspection.instruction_at(self.machine, pc)
        if not instruction:
            return None
        effects = self.machine.backend.effects(instruction)
        stub = self.machine.stub_at(pc + effects.displacement) if effects.displacement is not None else None
        return Decoded(instruction, effects, stub.name if stub else "")


class Tracker(Follower):
    """A subclass says where taint comes from, and takes note of where it must not go."""

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self.taints: dict[Cell, Taint] = {}

    def untouched(self, cell: Cell, pc: int, merged: bool = False) -> Taint:
        """The taint of a cell that is not in `taints`, as an instruction reads it, or keeps a part of it."""
        return CLEAN

    def steered(self, pc: int, taint: Taint) -> None:
        """Where this instruction goes on depends on the taint."""

    def addressed(self, pc: int, taint: Taint) -> None:
        """The address that this instruction uses depends on the taint."""

    def taint_of(self, cells: Iterable[Cell], pc: int, merged: bool = False) -> Taint:
        taint, taints = CLEAN, self.taints
        for cell in cells:
            found = taints.get(cell)
            if found is None:
                found = self.untouched(cell, pc, merged)
            if found:
                taint = taint | found if taint else found
        return taint

    def step(self, pc: int, decoded: Decoded) -> None:
        effects = decoded.effects
        taint = self.taint_of(effects.reads, pc)
        if taint and decoded.steers:
            self.steered(pc, taint)
            if effects.flow is Flow.CALL:
                taint = CLEAN  # the return address
        if decoded.access:
            self._access(pc, decoded, decoded.access, taint)
        else:
            self._write(pc, effects, taint)
        if decoded.callee:
            self._call_go(pc, decoded)

    def _write(self, pc: int, effects: Effects, taint: Taint) -> None:
        for unit in effects.writes:
            self.taints[unit] = taint | self.taint_of((unit,), pc, merged=True) if unit in effects.merges else taint

    def _access(self, pc: int, decoded: Decoded, access: Access, read: Taint) -> None:
        taints, addresses = self.taints, self.addresses(access)
        if through := self.taint_of(decoded.address_units, pc):
            self.addressed(pc, through)
        if decoded.halves:
            middle = len(addresses) // 2
            for units, half in zip(decoded.halves, (addresses[:middle], addresses[middle:]), strict=True):
                source, destination = (half, units) if access.loads else (units, half)
                taints.update(dict.fromkeys(destination, through | self.taint_of(source, pc)))
            self._write_status(decoded)
        else:
            loaded = through | self.taint_of(addresses, pc) if access.loads else CLEAN
            if access.stores:
                taints.update(dict.fromkeys(addresses, read | loaded))
            self._write(pc, decoded.effects, read | loaded if access.loads else CLEAN)
        if access.update and access.operand.reg:
            taints.update(dict.fromkeys(access.operand.reg.units, through))

    def _write_status(self, decoded: Decoded) -> None:
        """An exclusive store says in a register whether it took place."""
        if decoded.access and decoded.access.stores:
            self.taints.update(dict.fromkeys(decoded.effects.writes, CLEAN))

    def _call_go(self, pc: int, decoded: Decoded) -> None:
        """Python stands in for the callee, so its instructions are not seen. Only memory's routines are known."""
        machine, target = self.machine, self.machine.target
        stub = machine.stub_at(pc + (decoded.effects.displacement or 0))
        start = machine.cpu.read(target.stack_pointer) + target.frame_header
        if stub and stub.internal:
            words = [machine.cpu.read(register) for register in target.integers[:4]]
            cells: list[Iterable[Cell]] = [units_of(machine, register) for register in target.integers[:4]]
        elif machine.cpu.memory.allows(start, 32, READ):
            cells = [range(start + offset, start + offset + 8) for offset in range(0, 32, 8)]
            words = [int.from_bytes(machine.cpu.memory.read(start + n, 8), target.byte_order) for n in range(0, 32, 8)]
        else:
            return
        count, read, written = _ROUTINES.get(decoded.callee, (0, (), None))
        if through := CLEAN.union(*(self.taint_of(each, pc) for each in cells[:count])):
            self.addressed(pc, through)
        sources = [range(words[at], words[at] + min(words[size], _LONGEST_COPY)) for at, size in read]
        if written:
            destination = range(words[written[0]], words[written[0]] + min(words[written[1]], _LONGEST_COPY))
            copied = [self.taint_of((cell,), pc) for cell in sources[0]] if sources else [CLEAN] * len(destination)
            self.taints.update(zip(destination, copied, strict=True))
        elif compared := CLEAN.union(*(self.taint_of(each, pc) for each in sources)):
            self.steered(pc, compared)


#: How many words each takes; and which of those are the address and the size of what it reads, and writes.
_ROUTINES: dict[str, tuple[int, tuple[tuple[int, int], ...], tuple[int, int] | None]] = {
    "runtime.memmove": (3, ((1, 2),), (0, 2)),
    "runtime.memclrNoHeapPointers": (2, (), (0, 1)),
    "runtime.memclrHasPointers": (2, (), (0, 1)),
    "runtime.memequal": (3, ((0, 2), (1, 2)), None),
    "runtime.cmpstring": (4, ((0, 1), (2, 3)), None),
}
