"""Guards that the guest sets up by itself, in well under the time of one trap into Python. See `guard.go`.

This serves wherever guest code calls assembly: in a batch, in compiled Go, and in a real Go binary. Its data lie in one
region, in this order:

    the state | its own stack | junk | the canary | extents | sites and references | slots, each between two holes
"""

from __future__ import annotations

from functools import lru_cache

from gotool.arch.abi import abi_of
from gotool.emu import canary
from gotool.emu.cpu import Code
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import PAGE, AccessError, round_up
from gotool.errors import Error
from gotool.runner.guards import gate
from gotool.runner.guards.junk import SEEDS_KEPT, junk_bytes, junk_registers
from gotool.runner.guards.plans import Extent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.abi.convention import Parameter
    from gotool.arch.base import Backend
    from gotool.emu.cpu import Cpu
    from gotool.runner.guards.plans import Place, Plan, Reference

CODE_BYTES = 128 << 10  #: the room that the guard needs among the code, with the entries of two thousand functions
MOST_JUNK = 64 << 10  #: the most bytes of the stack, or of the results, that are filled with junk
#: The size of a slot, and how many there are. A buffer that finds none stays in place.
SMALL_SLOTS, LARGE_SLOTS = (256 << 10, 256), (32 << 20, 6)
SLOT_OVERHEAD = 2 * PAGE  #: what a buffer may need of its slot for canaries and a gap

_HOLE_BYTES = 17 * PAGE  # an odd number of pages, so that the slots' ends do not evict each other from the TLB
_AREAS = {"stack": 2 * PAGE, "registers": PAGE, "junk": MOST_JUNK, "canary": 3 * PAGE, "extents": 2 * PAGE}
_TABLE_BYTES = 4 << 20


class Copy:
    """A buffer of a call in progress, where the function sees it."""

    __slots__ = ("address", "name", "size")

    def __init__(self, name: str, address: int, size: int) -> None:
        self.name = name
        self.address = address
        self.size = size


class GuestGuard:
    """The guard on one CPU."""

    def __init__(self, cpu: Cpu, backend: Backend, code_address: int, data_address: int) -> None:
        """Load the guard.

        It takes `CODE_BYTES` of the CPU's area for code, and 300 MB of addresses, which cost nothing until used.
        """
        self.code = range(code_address, code_address + CODE_BYTES)
        self.alarm = code_address + gate.ALARM  #: where the CPU stops when the guard has something to say
        self.batch_entry = code_address + gate.BATCH_GATE
        self._cpu, self._arch, self._order = cpu, backend.arch, backend.byte_order
        self._abi = abi_of(backend.arch)
        compiled = gate.compiled(backend.arch, code_address + gate.GATE_BYTES)
        self.numbers = compiled.numbers
        self._map(data_address)
        self._load_code(compiled)
        self.extents = self._areas["extents"]  #: see `Extent.GIVEN`
        self._sites: dict[int, int] = {}  # by their entries
        self._names: dict[int, str] = {}  # of the references, by their addresses
        self._seed: int | None = None
        self._junk_table = lru_cache(SEEDS_KEPT)(self._make_junk_table)
        self.set(junk=self._areas["junk"], junkRegisters=self._areas["registers"], canary=self._areas["canary"])
        self.set(ownStack=self._areas["registers"] - 256, extents=self.extents, frameHeader=self._abi.frame_header)
        self.set(alarm=self.alarm, returnGate=code_address + gate.RETURN_GATE)
        self.set(callersBytes=8 if self._abi.frame_pointer else 0)
        self._link_buffers()
        self.abandon()
        self.set_junk(1)

    def _map(self, start: int) -> None:
        self._state, self._areas = start, {}
        end = start + round_up(self.numbers["state"], PAGE)
        for name, size in _AREAS.items():
            self._areas[name], end = end, end + size
        self._free, self._tables_end = end, end + _TABLE_BYTES
        pages = bytearray([READ | WRITE]) * ((self._tables_end - start) // PAGE) + bytes(_HOLE_BYTES // PAGE)
        self._pools = {}
        for name, (size, count) in ("small", SMALL_SLOTS), ("large", LARGE_SLOTS):
            first, stride = start + len(pages) * PAGE, size + _HOLE_BYTES
            self._pools[name] = {"next": first, "end": first + count * stride, "size": size, "stride": stride}
            pages += (bytes([READ | WRITE]) * (size // PAGE) + bytes(_HOLE_BYTES // PAGE)) * count
        self._region = self._cpu.memory.map("the guard", start, len(pages) * PAGE, READ | WRITE)
        self._region.pages = pages

    def _load_code(self, compiled: gate.Compiled) -> None:
        start = self.code.start
        junked = junk_registers(self._cpu, self._abi, 0)
        code = gate.gate_code(self._arch, self._abi, self._state, self.numbers, junked)
        code = code.ljust(gate.GATE_BYTES, b"\0")
        self.set(dispatch=compiled.dispatch)
        self._cpu.load(Code(start, code + compiled.code, [self.alarm], strict=False))
        self._code_end = start + round_up(len(code) + len(compiled.code), 16)

    def _link_buffers(self) -> None:
        first, size = self._state + self.numbers["state.buffers"], self.numbers["buffer"]
        addresses = range(first, first + size * self.numbers["mostBuffers"], size)
        for address in addresses:
            self._store(address, "buffer", next=address + size, previous=address - size)
        self._store(addresses[-1], "buffer", next=0)

    # The guard's own memory.

    def _write(self, address: int, data: bytes) -> None:
        offset = address - self._region.start
        self._region.data[offset : offset + len(data)] = data

    def _store(self, address: int, struct: str, **fields: int) -> None:
        for name, value in fields.items():
            self._write(address + self.numbers[f"{struct}.{name}"], value.to_bytes(8, self._order))

    def _load(self, address: int, field: str) -> int:
        offset = address + self.numbers[field] - self._region.start
        return int.from_bytes(self._region.data[offset : offset + 8], self._order)

    def set(self, inside: str = "", **fields: int) -> None:
        """Set fields of the state, or of a struct `inside` it."""
        self._store(self._state, f"state.{inside}" if inside else "state", **fields)

    def get(self, field: str) -> int:
        return self._load(self._state, f"state.{field}")

    def set_junk(self, seed: int, inverts_canary: bool = False) -> None:
        """Choose the junk and the canary as `Conditions.junk` does. No call may be in progress."""
        pattern = canary.junk_pattern(seed) if seed else canary.PATTERN
        self._write(self._areas["canary"], pattern.translate(canary.INVERTED) if inverts_canary else pattern)
        if seed == self._seed:
            return
        self._seed, data = seed, junk_bytes(seed)
        table, integers = self._junk_table(seed)
        self._write(self._areas["junk"], (data * (MOST_JUNK // len(data) + 1))[:MOST_JUNK])
        self._write(self._areas["registers"], table)
        self._write(self._state + self.numbers["state.junkIntegers"], integers)
        self._write(self._state + self.numbers["state.junkFloats"], data[:128])

    def _make_junk_table(self, seed: int) -> tuple[bytes, bytes]:
        """The junk for all registers, as the gate loads it, and that for the integer arguments."""
        abi, values, images = self._abi, junk_registers(self._cpu, self._abi, seed), []
        for name, value in values.items():
            words = [value >> low & (1 << 64) - 1 for low in range(0, self._cpu.registers[name], 64)]
            images.append(self._words(words[::-1] if abi.high_word_first else words).ljust(gate.REGISTER_SPACING))
        return b"".join(images), self._words([values[name] for name in abi.integer_arguments])

    def _words(self, words: Sequence[int]) -> bytes:
        return b"".join([word.to_bytes(8, self._order) for word in words])

    # Guarding functions.

    def wrap(self, code: int, plan: Plan) -> int:
        """An address to call in place of the function at `code`."""
        site, entry = self.add_site(code, plan).start, self._code_end
        stub = gate.entry_code(self._arch, self._abi, site, self.code.start, plan.convention.internal)
        if entry + len(stub) > self.code.stop:
            raise Error(f"cannot guard more than {len(self._sites)} functions at once")
        self._cpu.load(Code(entry, stub, (), strict=False))
        self._code_end += round_up(len(stub), 16)
        self._sites[entry] = site
        return entry

    def set_side(self, entry: int, at_start: bool) -> None:
        """Choose which end of its copies a function finds at the guard, in place of its plan's."""
        self._store(self._sites[entry], "site", atStart=at_start)

    def remove_site(self, site: range) -> None:
        """Give back the room of a site, unless another has been put after it."""
        if self._free == site.stop:
            self._free = site.start

    def add_site(self, code: int, plan: Plan) -> range:
        """Describe a function to the guest. Returns the addresses of that description."""
        site, size = self._free, self.numbers["reference"]
        first = site + self.numbers["site"]
        results = first + size * len(plan.references)
        end = results + size * len(plan.result_places)
        if end > self._tables_end:
            raise Error(f"cannot guard more than {len(self._sites)} functions at once")
        self._write(site, bytes(end - site))
        self._write_references(first, plan.references)
        for address, place in zip(range(results, end, size), plan.result_places, strict=True):
            following = address + size if address + size < end else 0
            self._store(address, "reference", next=following, **self._place("at", "mask", place))
        self._store(site, "site", code=code, arguments=first if plan.references else 0)
        self._store(site, "site", results=results if results < end else 0)
        self._write_plan(site, plan)
        self._free = end
        return range(site, end)

    def _write_plan(self, site: int, plan: Plan) -> None:
        """Fill in the fields of a site that say how its function is called, and what gets junk."""
        convention = plan.convention
        integers, floats = count_registers(convention.arguments)
        self._store(site, "site", inRegisters=convention.internal, integers=integers, floats=floats)
        result_bytes = convention.spill_offset - convention.results_offset
        self._store(site, "site", resultsAt=convention.results_offset, resultsBytes=result_bytes)
        self._store(site, "site", resultsJunk=min(result_bytes, MOST_JUNK), junkDepth=min(plan.junk_depth, MOST_JUNK))
        self._store(site, "site", junksIntegers=plan.junks_integers, junksVectors=plan.junks_vectors)
        self._store(site, "site", isNested=any(each.parent for each in plan.references))
        stack_check = 0 if plan.stack_check is None else plan.stack_check + 1
        self._store(site, "site", stackCheck=stack_check, atStart=plan.at_start)

    def _write_references(self, first: int, references: Sequence[Reference]) -> None:
        addresses = {each: first + n * self.numbers["reference"] for n, each in enumerate(references)}
        given = 0
        for reference, address in addresses.items():
            self._names[address] = reference.name
            fields = self._place("at", "mask", reference.place)
            fields |= self._place("countAt", "countMask", reference.count_place)
            fields["mask"] = 0 if reference.is_absolute else fields.get("mask", 0)
            fields["next"] = 0 if reference is references[-1] else address + self.numbers["reference"]
            fields |= {"parent": addresses[reference.parent] if reference.parent else 0, "stride": reference.stride}
            fields |= {"readOnly": reference.is_read_only, "alignment": reference.alignment, "gap": reference.gap}
            if reference.extent is Extent.GIVEN:
                fields |= {"extent": self.numbers["given"], "countAt": 16 * given}
                given += 1
            elif reference.extent and reference.extent.note:
                fields |= {"extent": self.numbers["noted"], "countAt": reference.extent.note}
                fields["constant"] = reference.least_size
            elif extent := reference.extent:
                fields |= {"extent": self.numbers["counted"], "constant": extent.constant, "scale": extent.scale}
            else:
                fields |= {"extent": self.numbers["unknown"], "constant": reference.least_size}
            self._store(address, "reference", **fields)

    def _place(self, at: str, mask: str, place: Place) -> dict[str, int]:
        """A reference's two fields for a place."""
        if isinstance(place, str):
            return {at: self._state + self.numbers["state.integers"] + 8 * self._abi.integer_arguments.index(place)}
        return {at: place, mask: (1 << 64) - 1}

    # What has happened.

    def counts(self, entry: int) -> tuple[int, int]:
        """How many calls have gone through an entry, and how many of them left a buffer of known extent unguarded."""
        return self._load(self._sites[entry], "site.calls"), self._load(self._sites[entry], "site.unguarded")

    def is_way_in(self, pc: int) -> bool:
        """Whether other code goes to an address when it calls a guarded function, or returns from one."""
        return pc in self._sites or pc - self.code.start in (gate.RETURN_GATE, gate.RETURN_GATE + 4)

    def is_busy(self, pc: int) -> bool:
        """Whether a thread that is at `pc` is using the guard, so that no other thread may run."""
        return pc in self.code or bool(self.get("depth"))

    def _calls(self) -> list[int]:
        first = self._state + self.numbers["state.calls"]
        return [first + n * self.numbers["call"] for n in range(self.get("depth"))]

    def callers(self) -> list[tuple[int, int, int]]:
        """For each call in progress, innermost first: its function, its true return address, and its stack pointer."""
        return [
            (
                self._load(self._load(call, "call.site"), "site.code"),
                self._load(call, "call.link"),
                self._load(call, "call.sp"),
            )
            for call in reversed(self._calls())
        ]

    def true_return(self, address: int, stack_pointer: int) -> int:
        """A return address, or what it stands in for if it is the guard's. The function was entered with this SP."""
        links = (link for _, link, entered in self.callers() if entered == stack_pointer)
        return next(links, address) if address in self.code else address

    def copies(self) -> Iterator[Copy]:
        """The guarded buffers of the calls in progress."""
        for call in self._calls():
            for buffer in range(self._load(call, "call.first"), self._load(call, "call.end"), self.numbers["buffer"]):
                start, end, shift = (self._load(buffer, f"buffer.{name}") for name in ("start", "end", "shift"))
                if shift:
                    yield Copy(self._name(buffer), (start + shift) % (1 << 64), end - start)

    def _name(self, buffer: int) -> str:
        reference = self._load(buffer, "buffer.reference")
        name = self._names[reference]
        indexes: list[int] = []
        while parent := self._load(buffer, "buffer.parent"):
            stride = self._load(self._load(buffer, "buffer.reference"), "reference.stride")
            start = self._load(parent, "buffer.start") + self._load(parent, "buffer.shift")
            indexes.insert(0, (self._load(buffer, "buffer.home") - start) % (1 << 64) // stride)
            buffer = parent
        for index in indexes[len(indexes) - name.count("[]") :]:
            name = name.replace("[]", f"[{index}]", 1)
        return name

    def buffer_near(self, address: int) -> Copy | None:
        """The buffer that an access at this address was most likely meant for, if it is among the slots."""
        if not self._tables_end <= address < self._region.high:
            return None
        return min(
            self.copies(), key=lambda it: max(it.address - address, address - it.address - it.size + 1), default=None
        )

    def problem(self) -> AccessError | int | None:
        """At the alarm: a store that the function should not have made, or how far it moved the stack pointer.

        None means that a batch has paused.
        """
        problem, value = self.get("problem"), self.get("problemAddress")
        if problem == self.numbers["movedStack"]:
            return value - (value >> 63 << 64)
        return None if problem == self.numbers["paused"] else AccessError(value, 1, True)

    def abandon(self) -> None:
        """Forget the calls in progress, after a fault. Their callers' buffers stay as they were."""
        self.set(depth=0, extents=self.extents)
        for name, fields in self._pools.items():
            self.set(name, **fields)


def count_registers(parameters: Sequence[Parameter]) -> tuple[int, int]:
    """How many integer and how many floating-point registers some arguments or results take."""
    registers = [name for each in parameters for name in each.registers]
    floats = sum(name.startswith("F") for name in registers)
    return len(registers) - floats, floats
