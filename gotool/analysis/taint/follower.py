"""An observer that decodes each instruction of a call before it runs."""

from __future__ import annotations

from functools import cached_property

from gotool.analysis.taint.places import Places
from gotool.arch.transfers import lanes_of
from gotool.isa.instruction import Flow
from gotool.obj.addr import PAIR
from gotool.runner.reports import inspection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.arch.transfers import Transfer
    from gotool.isa.instruction import Access, Instruction
    from gotool.runner.package import Function
    from gotool.runner.process import Process

_UNKNOWN_SIZE = 16  # of a vector access whose length is in a register


class Decoded:
    """What a follower needs to know of one instruction."""

    def __init__(self, process: Process, pc: int, instruction: Instruction) -> None:
        effects = self.effects = process.backend.effects(instruction)
        access = self.access = effects.access
        self.address_units = access.operand.units() if access else ()
        self.steers = effects.flow in (Flow.BRANCH, Flow.JUMP, Flow.CALL, Flow.RETURN)
        #: The Go function that it goes to, if that is not a part of the program.
        self.callee = process.stub_at(pc + effects.displacement) if effects.displacement is not None else None
        pairs = [operand for operand in instruction.operands if operand.kind == PAIR]
        is_plain = access and access.loads != access.stores and len(pairs) == 1
        #: The registers of a load or a store of two, each of which goes with its half of the memory.
        self.halves = [item.units() for item in pairs[0].items] if is_plain else []
        self._instruction = instruction
        self._arch = process.backend.arch

    @cached_property
    def transfers(self) -> list[Transfer]:
        """What it does to the lanes of vectors. The list is empty if it has no vector operand."""
        return lanes_of(self._arch).transfers(self._instruction, self.effects)


class Follower:
    """A `Conditions.observer` for one call. The CPU is running, so of its registers only the integers can be read."""

    places: Places

    def __init__(self, function: Function, decoded: dict[int, Decoded | None] | None = None) -> None:
        """Followers of one function may share what they have `decoded`."""
        self.function = function
        self.process = function.process
        self.last = 0  #: The address of the latest instruction.
        self.count = 0
        self.decoded = {} if decoded is None else decoded

    def __call__(self, pc: int) -> None:
        if not self.count:
            self.places = Places(self.function)
            self.begin()
        self.last = pc
        self.count += 1
        if pc not in self.decoded:
            instruction = self.process.instruction_at(pc)
            self.decoded[pc] = Decoded(self.process, pc, instruction) if instruction else None
        if decoded := self.decoded[pc]:
            self.step(pc, decoded)
        else:
            self.step_unknown(pc)

    def begin(self) -> None:
        """Called before the first instruction, when `places` has been made."""
        raise NotImplementedError

    def step(self, pc: int, decoded: Decoded) -> None:
        """Called before an instruction runs."""
        raise NotImplementedError

    def step_unknown(self, pc: int) -> None:
        """Called instead for an instruction that is in none of our tables."""

    def addresses(self, access: Access) -> range:
        found = inspection.addresses_of(self.process, access)
        return found or range(found.start, found.start + _UNKNOWN_SIZE)
