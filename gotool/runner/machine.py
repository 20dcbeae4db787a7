"""A linked program on a CPU, with all that lasts from one call to the next."""

from __future__ import annotations

from _thread import RLock

from gotool.asm.package import is_runtime_package
from gotool.emu import canary
from gotool.emu.memory import AccessError
from gotool.errors import UsageError
from gotool.link.program import Stub
from gotool.runner.arguments import Convention
from gotool.runner.call import Call
from gotool.runner.conditions import USUAL
from gotool.runner.faults import ArgumentError
from gotool.runner.guards.buffers import Heap
from gotool.runner.runtime import StandIn, built_in
from gotool.runner.stack import CallerFrame, Stack
from gotool.runner.targets import Target
from gotool.runner.values.codecs import Exchange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from gotool.arch.base import Backend
    from gotool.emu.cpu import Cpu
    from gotool.link.program import Program
    from gotool.obj.symbol import Function
    from gotool.runner.conditions import Conditions
    from gotool.runner.variables import Variables
    from gotool.types.model import Signature

DEFAULT_TIME_LIMIT = 10.0

_RESET_DEPTH = 2048  # bytes below a function's own frame that each call finds reset
_JUNK_DEPTH = 64 << 10
_REMEMBERED = 64  # seeds of junk for each routine


class Routine:
    """Code that can be called. A subclass says how values get in and out."""

    keeps_conventions = True  #: whether it must leave the stack pointer and its caller's frame alone
    exit: int | None = None  #: an address that ends the run, beside the return address

    def __init__(self, function: Function, argument_bytes: int) -> None:
        self.function = function
        self.argument_bytes = argument_bytes
        self.starts: dict[int, tuple[CallerFrame, object]] = {}  #: the stack and the registers, by seed of junk
        self.runs_long = False  #: whether a call has taken too long to have its stores hooked

    def flatten(self, arguments: Any, exchange: Exchange) -> list[Any]:
        raise NotImplementedError

    def enter(self, scalars: list[Any], machine: Machine, frame: CallerFrame, junk: int) -> None:
        raise NotImplementedError

    def leave(self, machine: Machine, frame: CallerFrame, exchange: Exchange) -> Any:
        raise NotImplementedError


class Machine:
    def __init__(
        self, cpu: Cpu, program: Program, backend: Backend, variables: Variables, lacking: Mapping[int, str]
    ) -> None:
        """`lacking` has the instructions that the chosen CPU model cannot run, each with the words that say so."""
        self.cpu = cpu
        self.program = program
        self.backend = backend
        self.target = Target(backend)
        self.variables = variables
        self.lacking = lacking
        self.codecs = variables.codecs
        self.stack = Stack(cpu.memory, self.target, is_runtime=is_runtime_package(variables.go.path))
        self.heap = Heap(cpu.memory)
        self.time_limit: float | None = DEFAULT_TIME_LIMIT
        #: Whether short calls look for a store beside a buffer that leaves the canary as it was.
        self.hooks_stores = True
        self.stand_ins: dict[str, StandIn] = {}
        self._callbacks: dict[int, StandIn] = {}
        self._lock = RLock()
        self._busy = False
        variables.adopt(program)
        cpu.load(program.code(list(lacking)))
        self._blank = cpu.save()

    def call(self, routine: Routine, arguments: Any, conditions: Conditions = USUAL) -> Any:
        """Raises `Fault`, and then the caller's buffers and the package's variables are as they were."""
        with self._lock:
            if self._busy:
                raise UsageError("a stand-in cannot call into the package that is calling it; load the package again")
            self._busy = True
            saved = self.variables.save()
            try:
                return Call(self, routine, arguments, conditions, saved).complete()
            except BaseException:
                self.cpu.recover()
                self.variables.restore(saved)
                raise
            finally:
                self._busy = False
                self._callbacks.clear()
                self.heap.release()

    @property
    def has_stand_ins(self) -> bool:
        return bool(self.stand_ins or self._callbacks)

    def code_address(self, function: Callable[..., Any], signature: Signature) -> int:
        """An address that calls a Python function, for the length of this call."""
        if len(self._callbacks) == len(self.program.callbacks):
            raise ArgumentError(f"a call can pass at most {len(self._callbacks)} functions")
        address = self.program.callbacks[len(self._callbacks)]
        self._callbacks[address] = StandIn(function, signature)
        return address

    def start_of(self, routine: Routine, junk: int) -> tuple[CallerFrame, object]:
        """The stack and the registers that a routine is entered with, but for its arguments."""
        cpu, target = self.cpu, self.target
        depth = routine.function.stack_size + (_JUNK_DEPTH if junk else _RESET_DEPTH)
        frame = CallerFrame(self.stack, routine.argument_bytes, depth, _junk_bytes(junk) if junk else b"")
        cpu.restore(self._blank)
        if junk:
            self._scramble(junk)
        cpu.write(target.stack_pointer, frame.pointer)
        cpu.write(target.link, self.program.exit)
        cpu.write(target.g, self.stack.g)
        if target.family == "arm64":
            cpu.write("R29", frame.pointer - 8)
        if len(routine.starts) > _REMEMBERED:
            routine.starts.clear()
        start = routine.starts[junk] = frame, cpu.save()
        return start

    def _scramble(self, junk: int) -> None:
        from random import Random

        random = Random(junk)
        for register, bits in self.cpu.registers.items():
            if register not in self.target.fixed and register not in self.cpu.aliases:
                self.cpu.write(register, random.getrandbits(bits))

    def stub_at(self, pc: int) -> Stub | None:
        """The Go function that the guest calls by jumping here."""
        if ref := self.program.missing_at(pc):
            return Stub(ref.name, ref.abi != "ABI0")
        return Stub("a function value", True) if pc in self._callbacks else self.program.stubs.get(pc)

    def stand_in_for(self, pc: int, stub: Stub) -> StandIn | None:
        if stub.name not in self.stand_ins and (provided := built_in(stub.name, self.cpu.memory)):
            self.stand_ins[stub.name] = provided
        return self._callbacks.get(pc) or self.stand_ins.get(stub.name)

    def call_stand_in(self, stand_in: StandIn, stub: Stub, junk: int) -> int:
        """Returns the address to go on from. Raises `AccessError`."""
        cpu, stack = self.cpu, self.stack
        if stub.internal not in stand_in.conventions:
            made = Convention(stand_in.signature, stub.internal, self.target, self.codecs)
            stand_in.conventions[stub.internal] = made
        convention = stand_in.conventions[stub.internal]
        address = cpu.read(self.target.stack_pointer) + self.target.frame_header
        if convention.size and not stack.region.low <= address <= stack.region.high - convention.size:
            raise AccessError(address, convention.size, False)
        base = address - stack.region.start if convention.size else 0
        exchange = Exchange(cpu.memory, self.code_address, in_place=True)
        returned = stand_in.function(*convention.arguments.load(cpu, stack.view, base, exchange))
        wanted = len(convention.results.codecs)
        results = [returned] if wanted == 1 else returned if wanted else []
        try:
            if not isinstance(results, list | tuple) or len(results) != wanted:
                raise ArgumentError(f"it must return {wanted} results")
            scalars = convention.results.flatten(results, exchange)
            self.heap.add(exchange.buffers)
        except ArgumentError as error:
            raise ArgumentError(f"the stand-in for {stub.name}: {error}") from None
        if junk:  # a Go function keeps no register for its caller
            self._scramble(junk)
        convention.results.store(scalars, cpu, stack.view, base)
        return cpu.read(self.target.link)


def _junk_bytes(seed: int) -> bytes:
    from random import Random

    return Random(seed).randbytes(len(canary.PATTERN))
