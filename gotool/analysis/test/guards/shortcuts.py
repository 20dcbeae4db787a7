"""Leaves the common calls of a busy function to guards in guest code, which are far quicker than Python.

First it gets the runner's *general* guard. That declines a call whose buffers are large, whose shape has not been
sampled enough, or that may grow the stack. Such a call goes on to the function's door with nothing changed. A function
that stays busy also gets a `specialised` guard, which takes the plainest calls and leaves the rest to the general one.
"""

from __future__ import annotations

from gotool.abi.runtime import NOTE_BYTES
from gotool.analysis.test.guards import addresses
from gotool.arch import backend
from gotool.emu.engine import READ
from gotool.emu.memory import AccessError
from gotool.runner.guards.guest import GuestGuard
from gotool.runner.guards.plans import Extent, Reference, plan_call, uses_vectors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.test.assembly import AssemblyFunction, Buffer
    from gotool.analysis.test.guards.specialised import Specialised
    from gotool.emu.cpu import Stop
    from gotool.process.machine import Machine
    from gotool.runner.guards.plans import Plan

_LARGEST = (32 << 10) - 1  # Python copies a larger buffer sooner.
_DEEPEST_JUNK = 256


def can_have_shortcut(function: AssemblyFunction) -> bool:
    results = function.convention.results if function.convention else ()
    returns_number = len(function.addresses_returned) > sum(1 for each in results for _ in each.pointers())
    return not (function.leaves_assembly or returns_number or any(each.hinted for each in function.buffers))


class Shortcuts(GuestGuard):
    """A function's shortcut goes by the address of its general guard."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine.cpu, backend(machine.executable.arch), addresses.SHORTCUTS, addresses.SHORTCUT_DATA)
        self._shapes = machine.cpu.memory.map("the guards", addresses.SHAPES, self.numbers["shapeCount"], READ).data
        self.set(shapes=addresses.SHAPES, largest=_LARGEST)
        self._machine = machine
        self._plans: dict[int, Plan] = {}
        self._specialised: dict[int, Specialised] = {}
        self._specialised_end = addresses.SPECIALISED

    def open(self, function: AssemblyFunction, entry: int, door: int, notes: int | None, moves: bool) -> int:
        """Guard a function in guest code. Returns the address to call in place of its entry."""
        plan = _plan(function, notes)
        plan.references = plan.references if moves else []
        shortcut = self.wrap(entry, plan)
        self._store(self._sites[shortcut], "site", door=door)
        self._plans[shortcut] = plan
        return shortcut

    def specialise(self, function: AssemblyFunction, shortcut: int) -> int | None:
        """Give a function a guard of its own, if it can have one. Returns the address to call from now on."""
        from gotool.analysis.test.guards import specialised

        site, start = self._sites[shortcut], self._specialised_end
        places = specialised.Places(self._state, self._free, start, self._pools["small"])
        made = specialised.load(self._machine, function.symbols, self._plans[shortcut], self.numbers, places, _LARGEST)
        if not made:
            return None
        made.set(general=shortcut, **{name: self._load(site, f"site.{name}") for name in ("code", "door", "isSampled")})
        self._specialised[shortcut], self._specialised_end, self._free = made, made.code.stop, made.record.stop
        return start

    def accept_shape(self) -> None:
        """From now on, take calls of the shape that has just been declined."""
        self._shapes[self.get("shape")] = 1

    def accept_all_shapes(self, shortcut: int) -> None:
        self._store(self._sites[shortcut], "site", isSampled=1)
        if shortcut in self._specialised:
            self._specialised[shortcut].set(isSampled=1)

    def counts(self, entry: int) -> tuple[int, int]:
        calls, unguarded = super().counts(entry)
        return calls + (self._specialised[entry].get("calls") if entry in self._specialised else 0), unguarded

    @property
    def is_in_call(self) -> bool:
        return bool(self.get("depth") or self.get("specialised"))

    def is_busy(self, pc: int) -> bool:
        return pc in self.code or addresses.SPECIALISED <= pc < self._specialised_end or self.is_in_call

    def has_strayed(self, stop: Stop) -> bool:
        """Whether the call in progress has stopped for an access just outside one of its buffers."""
        if self.get("specialised"):
            slots = self._pools["small"]
            is_near = stop.access and slots["next"] <= stop.access.address < slots["end"]
            return bool(is_near or (stop.pc == self.alarm and self.get("problem")))
        problem = stop.access or (self.problem() if stop.pc == self.alarm else None)
        return isinstance(problem, AccessError) and bool(self.buffer_near(problem.address))

    def undo(self) -> int:
        """Go back to the start of the call in progress, and return the function's entry.

        What the function has written to memory that was left in place stays written.
        """
        if record := self.get("specialised"):
            self.set(specialised=0)
            return next(each for each in self._specialised.values() if each.record.start == record).undo()
        (call,), ((entry, link, stack_pointer),), abi = self._calls(), self.callers(), self._abi
        for buffer in range(self._load(call, "call.first"), self._load(call, "call.end"), self.numbers["buffer"]):
            if self._load(buffer, "buffer.shift"):
                self._put_back(buffer)
        site = self._load(call, "call.site")
        arguments = abi.integer_arguments[: self._load(site, "site.integers")]
        registers = {name: self._load(self._state + 8 * n, "state.integers") for n, name in enumerate(arguments)}
        registers |= {abi.link: link, abi.stack_pointer: stack_pointer, abi.g: self.get("g")}
        registers |= {abi.frame_pointer: self.get("framePointer")} if abi.frame_pointer else {}
        for name, value in registers.items():
            self._cpu.write(name, value)
        self._store(site, "site", calls=self._load(site, "site.calls") - 1)
        self.abandon()
        return entry

    def _put_back(self, buffer: int) -> None:
        """Restore a pointer that has been moved, and the note that it has used up."""
        fields = "home", "pointer", "start", "end", "reference"
        home, pointer, start, end, reference = (self._load(buffer, f"buffer.{name}") for name in fields)
        self._cpu.memory.write(home, self._words([pointer]))
        if self._load(reference, "reference.extent") == self.numbers["noted"]:
            self._cpu.memory.write(
                self._load(reference, "reference.countAt"), self._words([pointer, start, end - start])
            )


def _plan(function: AssemblyFunction, notes: int | None) -> Plan:
    assert function.convention
    buffers = {each.name: each for each in function.buffers}
    extents = {name: extent for name, each in buffers.items() if (extent := _extent(each, notes))}
    junk_depth = min(max(function.symbol.stack_size - 16, 0), _DEEPEST_JUNK)
    plan = plan_call(function.convention, extents, stack_check=function.stack_needed or None, junk_depth=junk_depth)
    for reference in plan.references:
        if buffer := buffers.get(reference.name):
            reference.is_read_only = buffer.is_read_only
            reference.alignment = max(reference.alignment, buffer.alignment)
    plan.references = [*plan.references, *(Reference("", word) for word in function.addresses_given)]
    plan.junks_vectors = uses_vectors(function.symbols)
    return plan


def _extent(buffer: Buffer, notes: int | None) -> Extent | None:
    if buffer.uses_capacity:
        return Extent(count=f"{buffer.name}.cap", scale=buffer.element_size)
    if buffer.note is not None and notes:
        return Extent(note=notes + NOTE_BYTES * buffer.note)
    return None if buffer.size is None else Extent(buffer.size)
