"""A linked program on a CPU, with all that lasts from one call to the next. `call.py` runs it."""

from __future__ import annotations

from _thread import RLock
from functools import cached_property

from gotool.asm.package import is_runtime_package
from gotool.emu.engine import READ
from gotool.emu.memory import HEAP_START
from gotool.link.program import Stub
from gotool.obj.symbol import Function
from gotool.runner.conditions import DEFAULT
from gotool.runner.faults import ArgumentError
from gotool.runner.guards.heap import Heap
from gotool.runner.guards.junk import SEEDS_KEPT, junk_registers
from gotool.runner.runtime import StandIn, built_in
from gotool.runner.stack import STACK_ADDRESSES, Stack
from gotool.runner.values.pointers import Loan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from gotool.arch.base import Backend
    from gotool.emu.cpu import Cpu, Stop
    from gotool.isa.instruction import Effects, Instruction
    from gotool.link.program import Program
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Symbol
    from gotool.runner.conditions import Guarding
    from gotool.runner.guards.buffers import Buffer
    from gotool.runner.guards.guest import GuestGuard
    from gotool.runner.variables import Saved, Variables
    from gotool.types.model import Signature

    State = tuple[Saved, list[object], list[bytes]]

DEFAULT_TIME_LIMIT = 10.0

_GUARD_DATA = 3 * HEAP_START + 0x5_C000


class Service:
    """Python code that guest code relies on, such as an allocator. It joins a process through `Process.services`.

    A call may run more than once: to try another placement, or to find the line of a fault. Each repeat starts from
    what `save` gave. What must happen only once, such as printing, is left out while `Process.is_repeating`.
    """

    def handle(self, stop: Stop) -> int | None:
        """Deal with a stop and return the address to go on from, or return None to leave it to others.

        The CPU is stopped. This may make calls of its own, and may raise, which ends the call.
        """
        return None

    def guard(self, guarding: Guarding | None) -> None:
        """Before a run, or the rest of one: guard the calls that this service's code makes into assembly, or do not."""

    @property
    def guarded_calls(self) -> int:
        """How many calls into assembly this service has had guarded."""
        return 0

    def save(self) -> object:
        """The state that a call can change. Two states are compared with `==`. Every call asks, so it must be quick."""
        return None

    def restore(self, state: Any) -> None:
        """Go back, or forward again, to a state that `save` gave."""


class Process:
    """A loaded program. Layers above the runner use only `backend`, `abi`, `codecs` and the methods from `functions`
    down.
    """

    def __init__(
        self, cpu: Cpu, program: Program, backend: Backend, variables: Variables, lacking: Mapping[int, str]
    ) -> None:
        """`lacking` has the instructions that the chosen CPU model cannot run, each with the words that say so."""
        self.cpu = cpu
        self.program = program
        self.backend = backend
        self.variables = variables
        self.lacking = lacking
        self.codecs = variables.codecs
        self.abi = self.codecs.abi
        self.stack = Stack(cpu.memory, self.abi, self.codecs.order, is_runtime=is_runtime_package(variables.go.path))
        self.heap = Heap(cpu.memory)
        self.time_limit: float | None = DEFAULT_TIME_LIMIT  #: for a call whose conditions give none
        self.services: list[Service] = []
        self.stand_ins: dict[str, StandIn] = {}
        self.callbacks: dict[int, StandIn] = {}  #: the Python functions that the calls in progress were given
        self.lock = RLock()  #: held for the length of a call
        self.depth = 0  #: how many calls are in progress, one inside another
        self.is_running = False  #: whether guest code is running, and not waiting for a service or a stand-in
        self.is_repeating = False  #: whether this run only repeats an earlier one
        self.conditions = DEFAULT  #: those of the innermost run
        self.loan = Loan(None)
        self.guarding: Guarding | None = None  #: of the calls that the present run makes into assembly
        self.outer_memory: list[memoryview] = []  #: the writable buffers and the stack of the calls around this one
        variables.adopt(program)
        cpu.load(program.code(list(lacking)))
        self._unset_registers = {0: cpu.save()}  # by seed of junk

    def save(self) -> State:
        """All that a call can change, but for the registers, and its own stack and buffers."""
        services = [service.save() for service in self.services]
        return self.variables.save(), services, list(map(bytes, self.outer_memory))

    def restore(self, state: State) -> None:
        self.variables.restore(state[0])
        for service, saved in zip(self.services, state[1], strict=False):  # one may have joined since
            service.restore(saved)
        for view, data in zip(self.outer_memory, state[2], strict=True):
            view[:] = data

    def restore_values(self, state: State) -> None:
        """Restore a state in the middle of a run, which may have other bytes around the variables."""
        slack = [(region, at, region.data[at : at + len(pattern)]) for region, at, pattern in self.variables.slack]
        self.restore(state)
        for region, at, data in slack:
            region.data[at : at + len(data)] = data

    def unset_registers(self, seed: int) -> object:
        """A saved state with zeros or junk in the registers. Making it may change the CPU's own."""
        known = self._unset_registers
        if seed not in known:
            if len(known) > SEEDS_KEPT:
                known.popitem()
            self.cpu.restore(known[0])
            self.scramble_registers(seed)
            known[seed] = self.cpu.save()
        return known[seed]

    def scramble_registers(self, seed: int) -> None:
        """Put junk in each register that a function may not rely on."""
        for register, value in junk_registers(self.cpu, self.abi, seed).items():
            self.cpu.write(register, value)

    def set_guarding(self, guarding: Guarding | None) -> None:
        if guarding or self.guarding:
            self.guarding = guarding
            for service in self.services:
                service.guard(guarding)

    @property
    def loaded_guard(self) -> GuestGuard | None:
        """`guest_guard`, if anything has needed it yet."""
        return self.__dict__.get("guest_guard")

    @cached_property
    def guest_guard(self) -> GuestGuard:
        """The guards for calls that guest code makes. Their code lies at the end of the CPU's area for code."""
        from gotool.runner.guards.guest import CODE_BYTES, GuestGuard

        return GuestGuard(self.cpu, self.backend, self.cpu.code.area.stop - CODE_BYTES, _GUARD_DATA)

    def code_address(self, function: Callable[..., Any], signature: Signature) -> int:
        """An address that calls a Python function, for the length of this call."""
        if len(self.callbacks) == len(self.program.callbacks):
            raise ArgumentError(f"a call can pass at most {len(self.callbacks)} functions")
        address = self.program.callbacks[len(self.callbacks)]
        self.callbacks[address] = StandIn(function, signature)
        return address

    def stand_in_for(self, pc: int, stub: Stub) -> StandIn | None:
        if stub.name not in self.stand_ins and (provided := built_in(stub.name, self.cpu.memory)):
            self.stand_ins[stub.name] = provided
        return self.callbacks.get(pc) or self.stand_ins.get(stub.name)

    # The program.

    @property
    def functions(self) -> list[Function]:
        """Every linked function, in the order of their addresses."""
        return self.program.functions

    def address_of(self, symbol: Symbol) -> int:
        return self.program.address_of[symbol]

    def locate(self, pc: int) -> tuple[Function, Prog] | None:
        """The function and the Prog at an address."""
        return self.program.locate(pc)

    def instruction_at(self, pc: int) -> Instruction | None:
        code = self.cpu.code
        offset = pc - code.start
        return self.backend.decode(code.data[offset : offset + 8]) if code.start <= pc < code.end else None

    def effects_at(self, pc: int) -> Effects | None:
        instruction = self.instruction_at(pc)
        return self.backend.effects(instruction) if instruction else None

    def stub_at(self, pc: int) -> Stub | None:
        """The Go function that the guest calls by jumping here."""
        if ref := self.program.missing_at(pc):
            return Stub(ref.name, ref.abi != "ABI0")
        return Stub("a function value", True) if pc in self.callbacks else self.program.stubs.get(pc)

    def symbols_reached(self, function: Function) -> list[Symbol]:
        """A function, and the linked functions and data that it names, directly or through others."""
        found: list[Symbol] = [function]
        names = set()
        for symbol in found:
            for relocation in symbol.relocations:
                if relocation.symbol and (name := relocation.symbol.name) not in names:
                    names.add(name)
                    found += [each for each in self.program.by_name.get(name, ()) if each is not function]
        return found

    def functions_reached(self, function: Function) -> list[Function]:
        return [symbol for symbol in self.symbols_reached(function) if isinstance(symbol, Function)]

    def units_of(self, register: str) -> tuple[str, ...]:
        """What data flow calls a register that `read` knows by this name."""
        known = self.backend.registers.get("g" if register == self.abi.g else register)
        return known.units if known else (register,)

    # The state of a call, for an observer, or just after the call.

    def read(self, register: str) -> int:
        """A register's bits. An observer may read only the integer registers; a stepper may read any."""
        return self.cpu.read(register)

    @property
    def blocks(self) -> int:
        """How many straight runs of instructions all calls so far have taken."""
        return self.cpu.blocks

    def probe(self, callbacks: Mapping[int, Callable[[int], object]]) -> None:
        """In all calls from now on, call back before these instructions. See `Cpu.probe`."""
        self.cpu.probe(callbacks)

    def start_coverage(self) -> set[int]:
        """A set that gets the address of each assembly instruction that runs, until this is called again."""
        self.cpu.record(range(self.program.text.start, self.program.exit))
        return self.cpu.reached

    @property
    def register_widths(self) -> Mapping[str, int]:
        """The number of bits in each register that `read` takes."""
        return self.cpu.registers

    @property
    def stack_pointer(self) -> int:
        return self.cpu.read(self.abi.stack_pointer)

    @property
    def stack_addresses(self) -> range:
        return STACK_ADDRESSES

    def read_memory(self, address: int, size: int) -> bytes | None:
        """Bytes of guest memory, or None if the guest could not read them."""
        return self.cpu.memory.read(address, size) if self.cpu.memory.allows(address, size, READ) else None

    @property
    def buffers(self) -> list[Buffer]:
        """The buffers of the calls in progress, each with its `name`, `address` and `size`."""
        return self.heap.buffers
