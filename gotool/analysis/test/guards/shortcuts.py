"""Leaves the common calls of a busy function to the runner's guard in guest code, which is far quicker than Python.

That guard declines a call whose buffers are large, whose shape has not been sampled enough, or that may grow the
stack. Such a call goes on to the function's door with nothing changed.
"""

from __future__ import annotations

from gotool.abi.runtime import NOTE_BYTES
from gotool.analysis.test.guards import addresses
from gotool.arch import backend
from gotool.emu.engine import READ
from gotool.runner.guards.guest import GuestGuard
from gotool.runner.guards.plans import Extent, Reference, plan_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.test.assembly import AssemblyFunction, Buffer
    from gotool.process.machine import Machine
    from gotool.runner.guards.plans import Plan

_LARGEST = (32 << 10) - 1  # Python copies a larger buffer sooner.
_DEEPEST_JUNK = 256


def can_have_shortcut(function: AssemblyFunction) -> bool:
    results = function.convention.results if function.convention else ()
    returns_number = len(function.addresses_returned) > sum(1 for each in results for _ in each.pointers())
    return not (function.leaves_assembly or returns_number or any(each.hinted for each in function.buffers))


class Shortcuts(GuestGuard):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine.cpu, backend(machine.executable.arch), addresses.SHORTCUTS, addresses.SHORTCUT_DATA)
        self._shapes = machine.cpu.memory.map("the guards", addresses.SHAPES, self.numbers["shapeCount"], READ).data
        self.set(shapes=addresses.SHAPES, largest=_LARGEST)

    def open(self, function: AssemblyFunction, entry: int, door: int, notes: int | None) -> int:
        """Guard a function in guest code. Returns the address to call in place of its entry."""
        plan = _plan(function)
        shortcut = self.wrap(entry, plan)
        site = self._sites[shortcut]
        self._store(site, "site", door=door)
        noted = {each.name: each.note for each in function.buffers if each.note is not None and notes}
        for index, reference in enumerate(plan.references):
            if (note := noted.get(reference.name)) is not None and notes:
                address = site + self.numbers["site"] + index * self.numbers["reference"]
                self._store(address, "reference", extent=self.numbers["noted"], countAt=notes + NOTE_BYTES * note)
        return shortcut

    def accept_shape(self) -> None:
        """From now on, take calls of the shape that has just been declined."""
        self._shapes[self.get("shape")] = 1

    def undo(self) -> int:
        """Go back to the start of the call in progress, and return the function's entry.

        What the function has written to memory that was left in place stays written.
        """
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


def _plan(function: AssemblyFunction) -> Plan:
    assert function.convention
    buffers = {each.name: each for each in function.buffers}
    extents = {name: extent for name, each in buffers.items() if (extent := _extent(each))}
    junk_depth = min(max(function.symbol.stack_size - 16, 0), _DEEPEST_JUNK)
    plan = plan_call(function.convention, extents, stack_check=function.stack_needed or None, junk_depth=junk_depth)
    for reference in plan.references:
        if buffer := buffers.get(reference.name):
            reference.is_read_only = buffer.is_read_only
            reference.alignment = max(reference.alignment, buffer.alignment)
    plan.references = [*plan.references, *(Reference("", word) for word in function.addresses_given)]
    return plan


def _extent(buffer: Buffer) -> Extent | None:
    if buffer.uses_capacity:
        return Extent(count=f"{buffer.name}.cap", scale=buffer.element_size)
    return None if buffer.size is None else Extent(buffer.size)
