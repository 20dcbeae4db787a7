"""What is asked of a CPU, and the part of it that all targets share.

A CPU runs *guest* code on a unicorn engine. For arm64 and ppc64 the engine runs that code itself. For loong64 it
runs a translation, the *host* code, which lives in the CPU's private addresses (see `memory`). Data has the same
address for both. Stepping, tracing, coverage and faults are written here once, and rely on these invariants:

- Each guest instruction has host code of its own, at least one instruction, which starts at `host_address`.
- When the engine is about to run that first instruction, `read` gives the guest's exact registers, and running can
  resume there from nothing but those registers.
- When a host instruction faults on memory, the guest's address registers are not yet changed.

Unless the CPU is observed, the engine looks for a request to stop only between blocks. So a hook that ends a run saves
the registers and cuts off the memory, and what the rest of the block has computed is thrown away.
"""

from __future__ import annotations

from enum import StrEnum
from time import monotonic

from gotool.emu.code import Code, LoadedCode
from gotool.emu.engine import HOOK_CODE, HOOK_INTERRUPT, HOOK_NEW_BLOCK, HOOK_WRITE
from gotool.emu.memory import AccessError, Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

    from gotool.emu.canary import Canary
    from gotool.emu.engine import Block, Context, Engine

__all__ = ["Code", "Cpu", "Reason", "Stop"]


class Reason(StrEnum):
    """Why a CPU stopped."""

    REACHED = "reached"  #: it is at one of `Code.stops`
    STEPPED = "stepped"  #: `step` ran its instruction
    EXHAUSTED = "exhausted"  #: it has come to `Cpu.block_limit`, as it would on any host
    HALTED = "halted"  #: it is past `Cpu.deadline`, or was cancelled; that says nothing about the code
    MEMORY = "memory"  #: a load or store that `Stop.access` describes
    BAD_JUMP = "bad jump"  #: `Stop.pc` is not an instruction
    MISALIGNED = "misaligned"
    ILLEGAL = "illegal"  #: undefined or privileged: hardware would refuse it too
    UNSUPPORTED = "unsupported"  #: hardware would run it, but we cannot
    TRAP = "trap"  #: a breakpoint, or a trap or bounds check whose condition held
    SYSTEM_CALL = "system call"


REACHED, STEPPED, EXHAUSTED, HALTED, MEMORY, BAD_JUMP, MISALIGNED, ILLEGAL, UNSUPPORTED, TRAP, SYSTEM_CALL = Reason

EMULATED_BLOCKS = 1000  #: what an instruction that runs in Python counts as, since it takes about as long
NO_LIMIT = 1 << 62

_SLICE_BLOCKS = 1 << 16  # between two looks at the clock, when Python also handles signals
_HITS_A_PROBE = 40  # To set the probes anew costs about as much as this many hits of each.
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


class Cpu:
    """One emulated processor with its memory. A subclass supplies the methods down to `is_system_call`."""

    #: Width in bits of each register that `read` and `write` take, by its name in assembly, in the order to show them.
    #: Integer registers are R0 and up, and F0 and up give a floating-point register's 64 bits.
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
        self.code = LoadedCode(self.memory)
        self.blocks = 0  #: how many straight runs of instructions it has entered
        self.block_limit = NO_LIMIT  #: the value of `blocks` at which `run` stops
        self.deadline: float | None = None  #: the value of `time.monotonic` after which `run` stops
        self.reached: set[int] = set()  #: see `record`
        self.cancelled = False
        #: May make a system call without ending the run, which halves its cost. It returns whether it has.
        self.quick_call: Callable[[], bool] | None = None
        #: Gives the nanoseconds that the guest's cycle counter follows, if it runs a process that has a clock.
        self.now: Callable[[], int] | None = None
        self._uncounted = 0  # During that, the blocks of the slice that is running.
        self._host_pc = host_pc
        self._host_code = range(0)
        self._recorded = range(0)
        self._block_hooks: list[int] = []
        self._interrupt: int | None = None
        self._kept: Context | None = None  # The registers as they were when a hook ended the run.
        self._pending: Stop | None = None
        self._observer: Callable[[int], object] | None = None
        self._steps_left = -1
        self._code_hook = 0
        self._probes: dict[int, tuple[int, Callable[[int], object]]] = {}  # by host address
        self._probe_hooks: dict[int, int] = {}  # by host address
        self._idle_probe_hits = 0
        self._store_hooks: list[int] = []
        self._forbidden: Sequence[Canary] = ()
        engine.hook(HOOK_INTERRUPT, self._on_interrupt)
        engine.stop_within_blocks(False)

    def prepare(self) -> range:
        """Set up for the area that `code` has just been given. Returns where host code can be."""
        return self.code.make_runnable()

    def install(self, addresses: range, strict: bool) -> None:
        """Make the instructions that `code` now has at these addresses runnable, in place of any before them."""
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

    def restore_all_but(self, saved: object, kept: Collection[str]) -> None:
        values = list(map(self.read, kept))
        self.restore(saved)
        for register, value in zip(kept, values, strict=True):
            self.write(register, value)

    def host_address(self, pc: int) -> int | None:
        """Where a guest instruction's host code starts, translating it if need be. None if it is no instruction."""
        return pc

    def guest_address(self, host_pc: int) -> int | None:
        """The guest instruction that a host instruction is part of. None for code that they share."""
        return host_pc

    def guest_addresses(self, host_code: range) -> Iterable[int]:
        """The guest instructions that a block of host code is for."""
        return host_code[::4]

    def host_stretches(self, addresses: range) -> list[range]:
        """Where the blocks of host code for some guest instructions start, now or later."""
        return [addresses]

    def interrupted(self, number: int, host_pc: int) -> Stop | int:
        """The engine raised an exception. Say why, or deal with it and return the guest address to go on from.

        This runs with the engine stopped. It may raise `AccessError` from an instruction that it emulates.
        """
        raise NotImplementedError

    def is_system_call(self, number: int) -> bool:
        """In a hook: whether an exception is one, after which the engine can simply go on."""
        raise NotImplementedError

    @property
    def blocks_so_far(self) -> int:
        """`blocks`, but up to date in `quick_call` too."""
        return self.blocks + self._uncounted

    def set_features(self, present: Collection[str], absent: Collection[str]) -> None:
        self.features = present

    def read_cache(self, name: str) -> None:
        """Fetch what earlier runs have worked out about a large program, which need not exist yet.

        `name` only says where to look, so the program may have changed meanwhile.
        """

    def use_cache(self) -> None:
        """Apply that to the program, which has been loaded and has not run yet."""

    def save_cache(self) -> None:
        """Keep what this run has added to that."""

    def load(self, code: Code, room: int | None = None) -> None:
        """Add code, or replace some, with its stops. The first sets where all must lie: in `room` bytes from it."""
        if not self.code.area:
            self.code.reserve(code, room)
            self._host_code = self.prepare()
            self.engine.promise_no_stores(self._host_code)
        if code.data:
            self.install(self.code.write(code), code.strict)

    def add_stops(self, addresses: Iterable[int]) -> None:
        for pc in addresses:
            self.code.stops.add(pc)
            self.install(range(pc, pc + 4), self.code.is_strict(pc))

    def remove_stops(self, addresses: Iterable[int]) -> None:
        for pc in addresses:
            self.code.stops.discard(pc)
            self.install(range(pc, pc + 4), self.code.is_strict(pc))

    def run(self, pc: int, past_stop: bool = False) -> Stop:
        """Run from a guest address until something needs the caller. With `past_stop`, a stop there is passed once."""
        if past_stop and (stop := self.pass_stop(pc)):
            if stop.reason != EXHAUSTED or self.blocks >= self.block_limit:
                return stop
            pc = stop.pc
        while not self.cancelled:
            host_pc = self.host_address(pc)
            if host_pc is None:
                return Stop(BAD_JUMP, pc)
            if self.blocks >= self.block_limit:
                return Stop(EXHAUSTED, pc)
            outcome = self._run_slice(host_pc)
            if isinstance(outcome, Stop):
                return outcome
            pc = outcome
            self.check_deadline()
        return Stop(HALTED, pc)

    def check_deadline(self) -> None:
        """`run` does this between slices, so its caller must do it for code that stops before any slice is over."""
        if self.deadline and monotonic() > self.deadline:
            self.cancelled = True

    def pass_stop(self, pc: int) -> Stop:
        """Run one block as if there were no stop at its start. If all goes well, the reason is `EXHAUSTED`."""
        limit, self.block_limit = self.block_limit, self.blocks + 1
        self.remove_stops([pc])
        try:
            return self.run(pc)
        finally:
            self.block_limit = limit
            self.add_stops([pc])

    def _run_slice(self, host_pc: int) -> Stop | int:
        """Run a bounded number of blocks. Unless it stops, returns the guest address to go on from."""
        if self._idle_probe_hits > 0:  # A hook cannot be taken away while it runs.
            self.probe(dict(self._probes.values()))
        if self.memory.misses_left < 0:
            self.memory.grow_tlb()
        most = min(self.block_limit - self.blocks, _SLICE_BLOCKS)
        while True:
            entered = self.engine.start(host_pc, most)
            if entered <= most:
                self.blocks += entered
                return self._outcome()
            self.blocks += most
            host_pc, most = self.engine.read(self._host_pc), 1
            if self._pending or self.memory.bad_access:
                return self._outcome()
            pc = self.guest_address(host_pc)
            if pc is not None and self.host_address(pc) == host_pc:  # or else it is inside a guest instruction
                return pc

    def step(self, pc: int) -> Stop:
        """Run one guest instruction. The CPU must be observed, if only by a function that does nothing."""
        self._steps_left = 1
        try:
            return self.run(pc)
        finally:
            self._steps_left = -1

    def cancel(self) -> None:
        """End `run` from a hook, for good, and every later one until `cancelled` is cleared."""
        self.cancelled = True
        self.engine.stop()

    def halt(self, stop: Stop) -> None:
        """End `run` from a hook."""
        if not (self._pending or self.memory.is_cut_off):
            self._pending = stop
            if not self._is_exact:
                self._keep_registers()
                self.memory.cut_off()
        self.engine.stop()

    def recover(self) -> None:
        """Forget a run that an exception cut short."""
        self._interrupt = self._pending = None
        self.memory.recover()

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
        self.forget_code()

    def probe(self, callbacks: Mapping[int, Callable[[int], object]]) -> None:
        """Have only these instructions reported before they run, in place of any before. The rest keep their speed.

        A callback gets the address. It may read the integer registers, NZCV and CR, and is not called again once it
        has returned True.
        """
        before = self._probe_hooks
        for handle in before.values():
            self.engine.unhook(handle)
        self._probes = {host: (pc, each) for pc, each in callbacks.items() if (host := self.host_address(pc))}
        self._probe_hooks = {host: self.engine.hook(HOOK_CODE, self._on_probe, host, host) for host in self._probes}
        self._idle_probe_hits = -_HITS_A_PROBE * len(self._probes)
        for host in {*before, *self._probes}:
            self.engine.forget_code(host, host + 4)

    def _on_probe(self, _engine: int, host_pc: int, _size: int, _user: int) -> None:
        if self.memory.is_cut_off:
            return
        if host_pc not in self._probes:
            self._idle_probe_hits += 1
        elif (probe := self._probes[host_pc])[1](probe[0]):
            del self._probes[host_pc]

    def record(self, addresses: range) -> None:
        """From now on, have in `reached` those of these addresses that are in a block that has been entered."""
        self.reached, self._recorded = set(), addresses
        for handle in self._block_hooks:
            self.engine.unhook(handle)
        self._block_hooks = [  # The other blocks need not come to Python.
            self.engine.hook(HOOK_NEW_BLOCK, self._on_new_block, each.start, each.stop)
            for each in self.host_stretches(addresses)
        ]
        self._forget_blocks_of(addresses)

    def forget_code(self) -> None:
        """Have unicorn compile all code anew."""
        self.engine.stop_within_blocks(self._is_exact)
        self._forget_host_code()

    @property
    def _is_exact(self) -> bool:
        """Whether some hook needs the engine to stop at once."""
        return bool(self._code_hook or self._store_hooks)

    def _forget_blocks_of(self, addresses: range) -> None:
        """Have unicorn compile some guest instructions anew."""
        start, stop = max(addresses.start, self.code.start), min(addresses.stop, self.code.end)
        if start < stop:
            self.engine.forget_code(start, stop)

    def _forget_host_code(self) -> None:
        self._forget_blocks_of(self.code.area)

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
        before = self._store_hooks
        # A hook is chosen by a store's first byte, which may lie before the stretch.
        self._store_hooks = [
            self.engine.hook(HOOK_WRITE, self._on_store, each.start - _WIDEST_STORE + 1, each.stop - 1)
            for each in stretches
        ]
        for handle in before:
            self.engine.unhook(handle)
        if bool(before) != bool(stretches):  # unicorn compiles accesses in another way while it has such a hook
            self.forget_code()
            self.engine.flush_tlb()

    def _on_store(self, _engine: int, _access: int, address: int, size: int, _value: int, _user: int) -> None:
        if not self.memory.bad_access and self.memory.forbids(address, size):
            self.memory.bad_access = AccessError(address, size, True)
            self._keep_registers()
            self.engine.stop()

    def _outcome(self) -> Stop | int:
        memory = self.memory
        number, self._interrupt = self._interrupt, None
        if (memory.bad_access or memory.is_cut_off) and self._kept:
            self.engine.restore(self._kept)
            self.engine.flush_tlb()
            memory.is_cut_off = memory.bad_fetch = False
        if memory.bad_access:
            access, memory.bad_access, self._pending = memory.bad_access, None, None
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
        self._kept = self.engine.save()

    def _on_interrupt(self, _engine: int, number: int, _user: int) -> None:
        if self.quick_call and not self.memory.is_cut_off and self.is_system_call(number):
            self._uncounted = self.engine.entered
            is_made, self._uncounted = self.quick_call(), 0
            if is_made:
                return
        self._interrupt = number
        self.engine.stop()

    def _on_new_block(self, _engine: int, new: Sequence[Block], before: Sequence[Block], _user: int) -> None:
        # unicorn reports a block only together with the one before it, so an engine's very first comes as that.
        for block in (new[0], before[0]) if not (self.blocks or self.reached) else (new[0],):
            guests = self.guest_addresses(range(block.start, block.start + block.size))
            self.reached.update(filter(self._recorded.__contains__, guests))

    def _on_code(self, _engine: int, host_pc: int, _size: int, _user: int) -> None:
        pc = self.guest_address(host_pc)
        if pc is None or self.host_address(pc) != host_pc:
            return
        if not self._steps_left:
            self.halt(Stop(STEPPED, pc))
        elif self._observer and pc not in self.code.stops:
            self._steps_left -= 1
            self._observer(pc)
