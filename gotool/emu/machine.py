"""A linked program on a CPU, and the course of one call: place, run, check, and give back or explain."""

from __future__ import annotations

from _thread import RLock

from gotool.emu import cpu as stops
from gotool.emu.abi import Convention
from gotool.emu.buffers import CANARY, CANARY_PERIOD, Heap
from gotool.emu.cpu import Stop
from gotool.emu.faults import ArgumentError
from gotool.emu.inspection import access_at
from gotool.emu.link import Stub
from gotool.emu.memory import AccessError
from gotool.emu.runtime import StandIn, built_in
from gotool.emu.stack import CallerFrame, Stack
from gotool.emu.values import Exchange
from gotool.emu.watchdog import Watch
from gotool.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from gotool.arch.base import Backend
    from gotool.emu.cpu import Cpu
    from gotool.emu.faults import Fault
    from gotool.emu.link import Program
    from gotool.emu.variables import Saved, Variables
    from gotool.obj.symbol import Function
    from gotool.types.model import Signature

DEFAULT_TIME_LIMIT = 10.0

_RESET_DEPTH = 2048  # bytes below a function's own frame that each call finds reset
_JUNK_DEPTH = 64 << 10
_REMEMBERED = 64  # seeds of junk for each routine
_SEARCH_SECONDS = 3.0  # for running a call again, slowly, to find where it went wrong


class Conditions:
    """The circumstances of a call, which a correct function's results do not depend on, and who watches it."""

    __slots__ = ("gaps", "guard", "junk", "observer", "spare", "stepper")

    def __init__(
        self,
        *,
        guard: str = "end",
        gaps: Mapping[str, int] | None = None,
        junk: int = 0,
        spare: int = 0,
        observer: Callable[[int], object] | None = None,
        stepper: Callable[[int], object] | None = None,
    ) -> None:
        if guard not in ("end", "start") or not 0 <= spare < 1 << 62:
            raise UsageError('the guard is at the "end" or the "start", and the spare capacity cannot be negative')
        self.guard = guard  #: which side of each buffer touches unmapped memory: "end" or "start"
        self.gaps = gaps or {}  #: bytes between a buffer and its guard, by name; they change its alignment
        #: Unless 0, the seed of what fills unset registers, the stack, the result slots and the bytes around buffers.
        self.junk = junk
        self.spare = spare  #: how much larger than its length each slice's capacity is said to be
        self.observer = observer  #: gets the address of each instruction before it runs
        #: The same, ten times slower, but with the CPU stopped, so that it can read any register and memory.
        #: It also gets 0 when the run has ended.
        self.stepper = stepper


USUAL = Conditions()


class Routine:
    """Code that can be called. A subclass says how values get in and out."""

    keeps_conventions = True  #: whether it must leave the stack pointer and its caller's frame alone
    exit: int | None = None  #: an address that ends the run, beside the return address

    def __init__(self, function: Function, argument_bytes: int) -> None:
        self.function = function
        self.argument_bytes = argument_bytes
        self.starts: dict[int, tuple[CallerFrame, object]] = {}  #: the stack and the registers, by seed of junk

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
        self.target = program.target
        self.variables = variables
        self.lacking = lacking
        self.codecs = variables.codecs
        self.stack = Stack(cpu.memory, program.target)
        self.heap = Heap(cpu.memory)
        self.time_limit: float | None = DEFAULT_TIME_LIMIT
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
                return _Call(self, routine, arguments, conditions, saved).complete()
            except BaseException:
                self.cpu.recover()
                self.variables.restore(saved)
                raise
            finally:
                self._busy = False
                self._callbacks.clear()
                self.heap.release()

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

    return Random(seed).randbytes(len(CANARY))


class _Call:
    """One call. It can be run again from its start, with hooks, to find the instruction behind a fault."""

    __slots__ = ("conditions", "exchange", "frame", "machine", "registers", "routine", "saved", "scalars")

    def __init__(
        self, machine: Machine, routine: Routine, arguments: Any, conditions: Conditions, saved: Saved
    ) -> None:
        self.machine = machine
        self.routine = routine
        self.conditions = conditions
        self.saved = saved
        self.exchange = Exchange(machine.cpu.memory, machine.code_address)
        self.exchange.spare = conditions.spare
        self.scalars = routine.flatten(arguments, self.exchange)
        self.frame, self.registers = routine.starts.get(conditions.junk) or machine.start_of(routine, conditions.junk)

    def complete(self) -> Any:
        self._place()
        stop = self._run(self.conditions.observer, self.conditions.stepper, self.machine.time_limit)
        if stop is None:
            try:
                results = self.routine.leave(self.machine, self.frame, self.exchange)
                self.machine.heap.copy_back()
                return results
            except AccessError as access:
                stop = Stop(stops.BAD_RESULT, 0, access=access)
        raise self._explain(stop)

    def _place(self) -> None:
        machine, conditions = self.machine, self.conditions
        canary = _junk_canary(conditions.junk) if conditions.junk else CANARY
        machine.heap.place(self.exchange.buffers, conditions.guard == "start", conditions.gaps, canary)
        self.frame.reset()
        machine.cpu.restore(self.registers)
        junk = int.from_bytes(canary[:8]) if conditions.junk else 0
        self.routine.enter(self.scalars, machine, self.frame, junk)

    def _run(
        self, observer: Callable[[int], object] | None, stepper: Callable[[int], object] | None, seconds: float | None
    ) -> Stop | None:
        """None means a clean return."""
        machine, routine = self.machine, self.routine
        cpu = machine.cpu
        cpu.observe(observer or (stepper and _ignore))
        with Watch(cpu, seconds) as watch:
            stop = self._run_to_end(stepper)
        if stepper:
            stepper(0)
        if watch.error:
            raise watch.error
        if stop:
            return stop
        if (address := self._damage()) is not None:
            return Stop(stops.DAMAGE, 0, access=AccessError(address, 1, True))
        if routine.keeps_conventions and cpu.read(machine.target.stack_pointer) != self.frame.pointer:
            return Stop(stops.UNBALANCED, 0, str(cpu.read(machine.target.stack_pointer) - self.frame.pointer))
        return None

    def _run_to_end(self, stepper: Callable[[int], object] | None) -> Stop | None:
        machine = self.machine
        cpu, program = machine.cpu, machine.program
        pc = program.address_of[self.routine.function]
        while True:
            if stepper and pc not in cpu.code.stops and program.locate(pc):
                stepper(pc)
            stop = cpu.step(pc) if stepper else cpu.run(pc)
            pc = stop.pc
            if pc in (program.exit, self.routine.exit) and stop.reason != stops.HALTED:
                return None
            if stop.reason == stops.STEPPED or (stop.access and self._sets_variable(stop.access, pc)):
                continue
            stub = machine.stub_at(pc) if stop.reason in (stops.REACHED, stops.BAD_JUMP) else None
            if not stub or not (stand_in := machine.stand_in_for(pc, stub)):
                return stop
            try:
                pc = machine.call_stand_in(stand_in, stub, self.conditions.junk)
            except AccessError as access:
                return Stop(stops.MEMORY, pc, access=access)

    def _sets_variable(self, access: AccessError, pc: int) -> bool:
        stretch = access_at(self.machine, pc) if access.is_write and self.machine.variables.at(access.address) else None
        return stretch is not None and self.machine.variables.accept_store(stretch)

    def _damage(self) -> int | None:
        address = self.machine.heap.damage()
        return self.frame.damage() if address is None and self.routine.keeps_conventions else address

    def _explain(self, stop: Stop) -> Fault:
        from gotool.emu.diagnosis import Diagnosis

        diagnosis = Diagnosis(self.machine, self.routine.function, self.frame)
        # Damage came before whatever else ended the run, and may be its cause.
        if (address := self._damage()) is not None:
            return diagnosis.explain(self._find_store() or Stop(stops.DAMAGE, 0, access=AccessError(address, 1, True)))
        if diagnosis.needs_last_instruction(stop):
            return diagnosis.explain(stop, self._find_last_instruction())
        return diagnosis.explain(stop)

    def _place_again(self) -> None:
        self.machine.variables.restore(self.saved)
        self._place()

    def _find_last_instruction(self) -> int | None:
        program, last = self.machine.program, [0]

        def note(pc: int) -> None:
            if pc < program.exit and not pc % 4:
                last[0] = pc

        self._place_again()
        stop = self._run(note, None, _SEARCH_SECONDS)
        return last[0] if stop and stop.reason != stops.HALTED else None

    def _find_store(self) -> Stop | None:
        """The first store to a canary."""
        machine = self.machine
        self._place_again()
        machine.cpu.forbid_stores(machine.heap.forbidden() + self.frame.forbidden())
        try:
            stop = self._run(None, None, machine.time_limit)
        finally:
            machine.cpu.forbid_stores(())
        if stop and stop.reason == stops.MEMORY:
            return stop
        # unicorn's hooks miss a few kinds of store, such as dcbz, so look after each instruction.
        suspects: list[int] = []

        def look(pc: int) -> None:
            if pc and self._damage() is None:
                suspects[:] = [pc]

        self._place_again()
        self._run(None, look, _SEARCH_SECONDS)
        address = self._damage()
        return None if address is None else Stop(stops.DAMAGE, suspects[0], access=AccessError(address, 1, True))


def _ignore(_pc: int) -> None:
    pass


def _junk_canary(seed: int) -> bytes:
    """The canary in other values, which are just as unlikely to be stored."""
    shift = 1 + seed * 29 % (CANARY_PERIOD - 1)
    return CANARY[shift:] + CANARY[:shift]
