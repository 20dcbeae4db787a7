"""What the runner asks of a CPU, and the part of it that all targets share.

A CPU runs *guest* code on a unicorn engine. For arm64 and ppc64 the engine runs that code itself. For loong64 it
runs a translation, the *host* code, which lives in the CPU's private addresses (see `memory`). Data has the same
address for both. Stepping, tracing, coverage and faults are written here once, and rely on these invariants:

- Each guest instruction has host code of its own, at least one instruction, which starts at `host_address`.
- When the engine is about to run that first instruction, `read` gives the guest's exact registers, and running can
  resume there from nothing but those registers.
- When a host instruction faults on memory, the guest's address registers are not yet changed.
"""

from __future__ import annotations

from gotool.emu.engine import EXECUTE, HOOK_CODE, HOOK_INTERRUPT, HOOK_WRITE, READ
from gotool.emu.memory import AccessError, Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping, Sequence

    from gotool.emu.canary import Canary
    from gotool.emu.engine import Context, Engine

# Why a CPU stopped.
REACHED = "reached"  #: it is at one of `Code.stops`
STEPPED = "stepped"  #: `step` ran its instruction
HALTED = "halted"  #: another thread called `cancel`; the place is approximate, and running cannot resume
MEMORY = "memory"  #: a load or store that `Stop.access` describes
BAD_JUMP = "bad jump"  #: `Stop.pc` is not an instruction
MISALIGNED = "misaligned"
ILLEGAL = "illegal"  #: undefined or privileged: hardware would refuse it too
UNSUPPORTED = "unsupported"  #: hardware would run it, but we cannot
TRAP = "trap"  #: a breakpoint, or a trap or bounds check whose condition held
SYSTEM_CALL = "system call"
# What only its caller can tell, after a return.
DAMAGE = "damage"  #: a canary has changed, at `Stop.access`
UNBALANCED = "unbalanced"  #: the stack pointer is not where it was
BAD_RESULT = "bad result"  #: a result points to `Stop.access`

_PATCHED_OFFSET = 0x8000_0000
_WIDEST_STORE = 8  # unicorn makes a wider one in pieces


class Stop:
    """Why a CPU stopped, and the guest address of the instruction that it has not run."""

    __slots__ = ("access", "detail", "pc", "reason")

    def __init__(self, reason: str, pc: int, detail: str = "", access: AccessError | None = None) -> None:
        self.reason = reason
        self.pc = pc
        self.detail = detail  #: words for the user, if the reason alone does not say enough
        self.access = access

    def __repr__(self) -> str:
        return f"<Stop {self.reason} at {self.pc:#x} {self.detail or self.access or ''}>"


class Code:
    """A linked program's instructions. They never change."""

    __slots__ = ("data", "functions", "start", "stops")

    def __init__(self, start: int, data: bytes, functions: list[range], stops: Collection[int]) -> None:
        self.start = start
        self.data = data  #: in the guest's byte order, with relocations applied; constants may lie among it
        self.functions = functions  #: the addresses of each, in order; a stand-in for a Go function is one word
        #: Where to stop with `REACHED`, whatever the word there: stand-ins for Go functions, the address that a
        #: call returns to, and instructions that the chosen CPU model lacks.
        self.stops = stops


class Cpu:
    """One emulated processor with its memory. A subclass supplies the methods down to `interrupted`."""

    #: Width in bits of each register that `read` and `write` take, by Go's name for it, in the order to show them.
    #: Integer registers are R0 and up (g too), and F0 and up give a floating-point register's 64 bits.
    registers: Mapping[str, int]
    #: Those that are only a part of another, like F0 of V0. A trace does not list them separately.
    aliases: Collection[str] = ()
    #: What the model has beyond the baseline, by the names in the instruction tables. The guest can ask for these.
    features: Collection[str] = ()
    #: How far past an instruction that `interrupted` emulates the engine's program counter is.
    exception_lag = 0

    def __init__(self, engine: Engine, host_pc: int) -> None:
        """`host_pc` is unicorn's number for the engine's program counter."""
        self.engine = engine
        self.memory = Memory(engine, self._keep_registers)
        self.code = Code(0, b"", [], ())
        self.cancelled = False
        self.is_forbidding = False  #: see `forbid_stores`
        self._host_pc = host_pc
        self._host_code = range(0)
        self._interrupt: int | None = None
        self._before_fault: Context | None = None
        self._pending: Stop | None = None
        self._observer: Callable[[int], object] | None = None
        self._steps_left = -1
        self._code_hook = 0
        self._store_hooks: list[int] = []
        self._forbidden: Sequence[Canary] = ()
        engine.hook(HOOK_INTERRUPT, self._on_interrupt)

    def install(self, code: Code) -> range:
        """Make the code runnable, and readable by the guest at its own address. Returns where host code can be."""
        raise NotImplementedError

    def read(self, register: str) -> int:
        """A register's bits, as an unsigned number. A vector is the number that its most significant bit leads."""
        raise NotImplementedError

    def write(self, register: str, value: int) -> None:
        """`value` is unsigned, and fits."""
        raise NotImplementedError

    def save(self) -> object:
        """All registers, for `restore`, which starts every call and so must be quick."""
        return self.engine.save()

    def restore(self, saved: object) -> None:
        self.engine.restore(saved)  # type: ignore[arg-type]

    def host_address(self, pc: int) -> int | None:
        """Where a guest instruction's host code starts, translating it if need be. None if it is no instruction."""
        return pc

    def guest_address(self, host_pc: int) -> int | None:
        """The guest instruction that a host instruction is part of. None for code that they share."""
        return host_pc

    def interrupted(self, number: int, host_pc: int) -> Stop | int:
        """The engine raised an exception. Say why, or deal with it and return the guest address to go on from.

        This runs with the engine stopped. It may raise `AccessError` from an instruction that it emulates.
        """
        raise NotImplementedError

    def set_features(self, present: Collection[str], absent: Collection[str]) -> None:
        self.features = present

    def load(self, code: Code) -> None:
        self.code = code
        self._host_code = self.install(code)

    def run(self, pc: int) -> Stop:
        """Run from a guest address until something needs the runner."""
        while not self.cancelled:
            host_pc = self.host_address(pc)
            if host_pc is None:
                return Stop(BAD_JUMP, pc)
            self.engine.start(host_pc)
            outcome = self._outcome()
            if isinstance(outcome, Stop):
                return outcome
            pc = outcome
        return Stop(HALTED, pc)

    def step(self, pc: int) -> Stop:
        """Run one guest instruction. The CPU must be observed, if only by a function that does nothing."""
        self._steps_left = 1
        try:
            return self.run(pc)
        finally:
            self._steps_left = -1

    def cancel(self) -> None:
        """End `run` from another thread, and every later one until `cancelled` is cleared."""
        self.cancelled = True
        self.engine.stop()

    def halt(self, stop: Stop) -> None:
        """End `run` from a hook."""
        self._pending = self._pending or stop
        self.engine.stop()

    def recover(self) -> None:
        """Forget a run that an exception cut short."""
        self._interrupt = self._pending = self.memory.bad_access = None
        self.memory.bad_fetch = False
        self.memory.drop_journal()

    def observe(self, observer: Callable[[int], object] | None) -> None:
        """Have the address of each guest instruction reported before it runs, or with None no longer."""
        self._observer = observer
        if bool(observer) == bool(self._code_hook):
            return
        if observer:
            self._code_hook = self.engine.hook(HOOK_CODE, self._on_code, self._host_code[0], self._host_code[-1])
        else:
            self.engine.unhook(self._code_hook)
            self._code_hook = 0
        self.engine.forget_code(self._host_code.start, self._host_code.stop)

    def forbid_stores(self, canaries: Sequence[Canary]) -> None:
        """Make a store to these, and no others, fault. All accesses are slower until `allow_stores`."""
        if canaries != self._forbidden:
            self._forbidden = list(canaries)
            self.memory.forbidden = [range(r.start + at, r.start + at + len(pattern)) for r, at, pattern in canaries]
            if canaries:
                self._hook_stores(self.memory.forbidden)

    def allow_stores(self) -> None:
        self._forbidden = self.memory.forbidden = ()
        if self._store_hooks:
            self._hook_stores(())
            # unicorn lets go of a hook only as a run ends, so make one that stops at once.
            registers = self.engine.save()
            self.run_stub(0)
            self.engine.restore(registers)
            self.memory.bad_fetch = False

    def _hook_stores(self, stretches: Sequence[range]) -> None:
        before, self.is_forbidding = self._store_hooks, bool(stretches)
        # A hook is chosen by a store's first byte, which may lie before the stretch.
        self._store_hooks = [
            self.engine.hook(HOOK_WRITE, self._on_store, each.start - _WIDEST_STORE + 1, each.stop - 1)
            for each in stretches
        ]
        for handle in before:
            self.engine.unhook(handle)
        if bool(before) != bool(stretches):  # unicorn compiles accesses in another way while it has such a hook
            self.engine.forget_code(self._host_code.start, self._host_code.stop)
            self.engine.flush_tlb()

    def _on_store(self, _engine: int, _access: int, address: int, size: int, _value: int, _user: int) -> None:
        if not self.memory.bad_access and self.memory.forbids(address, size):
            self.memory.bad_access = AccessError(address, size, True)
            self._keep_registers()
            self.engine.stop()

    def _outcome(self) -> Stop | int:
        memory = self.memory
        number, self._interrupt = self._interrupt, None
        if memory.bad_access and self._before_fault:
            access, memory.bad_access = memory.bad_access, None
            self.engine.restore(self._before_fault)
            self.engine.flush_tlb()
            self._pending = None
            return Stop(MEMORY, self.pc(), access=access)
        if self._pending:
            stop, self._pending = self._pending, None
            return stop
        host_pc = self.engine.read(self._host_pc)
        if memory.bad_fetch:
            memory.bad_fetch = False
            return Stop(BAD_JUMP, host_pc)
        if number is not None:
            try:
                return self.interrupted(number, host_pc)
            except AccessError as error:
                return Stop(MEMORY, self.guest_address(host_pc - self.exception_lag) or 0, access=error)
        return Stop(HALTED if self.cancelled else ILLEGAL, self.pc())

    def run_stub(self, host_pc: int) -> None:
        """Run host code of the CPU's own, which ends in an exception."""
        self.engine.start(host_pc)
        self._interrupt = None

    def pc(self) -> int:
        """The guest instruction that the engine is at."""
        return self.guest_address(self.engine.read(self._host_pc)) or 0

    def _keep_registers(self) -> None:
        self._before_fault = self.engine.save()

    def _on_interrupt(self, _engine: int, number: int, _user: int) -> None:
        self._interrupt = number
        self.engine.stop()

    def _on_code(self, _engine: int, host_pc: int, _size: int, _user: int) -> None:
        pc = self.guest_address(host_pc)
        if pc is None or self.host_address(pc) != host_pc:
            return
        if not self._steps_left:
            self.halt(Stop(STEPPED, pc))
        elif self._observer and pc not in self.code.stops:
            self._steps_left -= 1
            self._observer(pc)


def patch(code: Code, patches: Mapping[int, bytes]) -> bytes:
    """The code, with other bytes at some addresses."""
    data = bytearray(code.data)
    for address, replacement in patches.items():
        data[address - code.start : address - code.start + len(replacement)] = replacement
    return bytes(data)


def map_native_code(memory: Memory, code: Code, patched: bytes) -> range:
    """Map code that the engine runs itself. Only fetching sees the patches: loads see the constants among it."""
    region = memory.map("the code", code.start, len(code.data), READ | EXECUTE)
    region.data.write(code.data)
    memory.map("the code", code.start + _PATCHED_OFFSET, len(patched), 0).data.write(patched)
    region.fetch_offset = _PATCHED_OFFSET
    return range(code.start, code.start + len(code.data))
