"""Package-level variables. Each Go variable is laid out when it is first named, in pages of its own.

It stays unmapped until it has a value, so reading it too early is a fault. `go/initialisation.py` gives it that value.

Most variables are only read. So one is saved, restored and checked for damage only once something has written to it.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict

from gotool.emu.canary import INVERTED, PATTERN, junk_pattern
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import HEAP_START, PAGE, round_up
from gotool.errors import Error
from gotool.link.program import MISSING_START, VARIABLES_START
from gotool.obj.symbol import Function, natural_alignment
from gotool.runner.faults import ArgumentError, unqualified
from gotool.runner.guards.buffers import MAX_BUFFER_BYTES, Text
from gotool.runner.models import PUBLIC_FLAGS
from gotool.runner.values.codecs import Address, Exchange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from gotool.emu.canary import Canary
    from gotool.emu.memory import Memory, Region
    from gotool.link.program import DataSegment, Program
    from gotool.obj.symbol import Symbol
    from gotool.runner.go_code import GoCode
    from gotool.runner.guards.buffers import Buffer
    from gotool.runner.models import Model
    from gotool.runner.values.codecs import Codec, Codecs
    from gotool.types.objects import Var

    Saved = list[tuple[Region, bytes]]
    Slack = list[tuple[Region, int, int]]  # each stretch's region, offset and length

MAX_VARIABLES = 1000  # unicorn aborts the process when it has too many regions

_POINTEES_START = 1 << 45
_MOST_APART = 64  # Up to this many buffers of one variable get pages of their own.


def _slack(offset: int, size: int) -> list[tuple[int, int]]:
    """The offset and length of what some bytes leave of their first page and of their last."""
    stretches = (offset & -PAGE, offset % PAGE), (offset + size, -(offset + size) % PAGE)
    return [stretch for stretch in stretches if stretch[1]]


class Variable:
    __slots__ = ("address", "buffers", "codec", "failure", "is_given", "name", "pointees", "region", "size")

    def __init__(self, name: str, address: int, size: int, region: Region, codec: Codec | None) -> None:
        self.name = name
        self.address = address
        self.size = size
        self.region = region
        self.codec = codec  #: None for data that only assembly declares
        self.pointees: Region | None = None  #: what its slices, strings and pointers lead to
        self.buffers: list[Buffer] = []  #: the names and places of those
        self.is_given = False  #: whether its value came from Python or from assembly's data, and not from Go code
        self.failure: Exception | None = None  #: why Go code could not give it a value

    @property
    def is_set(self) -> bool:
        return bool(self.region.permissions)


class Variables:
    def __init__(self, memory: Memory, codecs: Codecs, go: GoCode, model: Model) -> None:
        self.slack: list[Canary] = []  #: the canaries that are no part of any value
        self.inverted: Slack = []  #: the stretches that are inverted now
        self.memory = memory
        self.codecs = codecs
        self.go = go
        self._model = model
        self._known: dict[str, Variable] = {}
        self._in_assembly: dict[str, tuple[Symbol, int]] = {}
        self._set_by_guest: set[Region] = set()
        self._canaries: dict[Region, list[Canary]] = defaultdict(list)
        # The regions that may have changed since they were initialised, each with what it held until then.
        self._written: dict[Region, bytearray] = {}
        self._in_order: list[Variable] = []  # those with pages of their own, by address
        self._pointees: list[Buffer] | None = None
        self._opened: list[Region] = []  # those that initialisers may still change
        self._next = VARIABLES_START
        self._constants: tuple[Region, list[tuple[int, int]]] | None = None  # with the slack around each
        self._junk = 0

    def adopt(self, program: Program) -> None:
        """Map the data of the assembly that has just been linked, which can then be reached by name too."""
        region = self._map_segment(program.constants, READ)
        if region and not self._constants:
            slack = [each for at, size in program.constants.apart for each in _slack(at - region.start, size)]
            self._constants = region, slack
        if region := self._map_segment(program.data, READ | WRITE):
            for address, size in program.data.apart:
                if address >= region.start:
                    self._surround(region, address, size)
            self._note_write(region)
        for symbol, address in program.address_of.items():
            if not isinstance(symbol, Function):
                self._in_assembly.setdefault(symbol.name, (symbol, address))

    def _map_segment(self, segment: DataSegment, permissions: int) -> Region | None:
        start, data = segment.take_new()
        if not data:
            return None
        region = self.memory.map("the package's data", start, len(data), permissions)
        region.data.write(data)
        region.holes = segment.holes
        return region

    def _surround(self, region: Region, address: int, size: int) -> None:
        """Fill the rest of a variable's first and last pages with canaries."""
        for offset, length in _slack(address - region.start, size):
            region.data[offset : offset + length] = pattern = PATTERN[:length]
            self._canaries[region].append((region, offset, pattern))
            self.slack.append((region, offset, pattern))

    @property
    def canaries(self) -> list[Canary]:
        """Those that may be damaged."""
        return [canary for region in self._written for canary in self._canaries[region]]

    def slack_around(self, symbols: Iterable[tuple[int, int]]) -> Slack:
        """The region, offset and length of the readable bytes beside all writable data, and beside some constants.

        Those are given by their addresses and sizes.
        """
        stretches = [(region, offset, len(pattern)) for region, offset, pattern in self.slack]
        if self._constants:
            region = self._constants[0]
            for address, size in (each for each in symbols if each[0] < region.high):
                stretches += [(region, *each) for each in _slack(address - region.start, size)]
        return stretches

    def set_inverted(self, slack: Slack) -> None:
        """Invert some of the slack, and put back what was inverted before."""
        for region, offset, size in (*self.inverted, *slack):
            region.data[offset : offset + size] = region.data[offset : offset + size].translate(INVERTED)
        self.inverted = slack

    def surround_constants(self, junk: int) -> None:
        """Fill the rest of the pages of read-only data with zeros, or with junk that a stray read will show."""
        if self._constants and junk != self._junk:
            self._junk, pattern = junk, junk_pattern(junk) if junk else bytes(PAGE)
            region, stretches = self._constants
            for offset, length in stretches:
                region.data[offset : offset + length] = pattern[:length]

    def pointees(self) -> list[Buffer]:
        if self._pointees is None:
            self._pointees = [buffer for variable in self._known.values() for buffer in variable.buffers]
        return self._pointees

    def address(self, name: str) -> int | None:
        """Where a variable is, by its full name. None if there is none."""
        if name not in self._known:
            self._lay_out(name)
        return self._known[name].address if name in self._known else None

    def declare(self, name: str, declared: Var) -> int:
        """Where a variable is that compiled code names, which may be private to another package."""
        if name not in self._known:
            self._lay_out(name, declared)
        return self._known[name].address

    def is_unset(self, name: str) -> bool:
        return name in self._known and not self._known[name].is_set

    def is_given(self, name: str) -> bool:
        variable = self._known[name]
        return variable.is_given or (variable.is_set and variable.region in self._set_by_guest)

    def open(self, name: str) -> None:
        """Let the guest use a variable, which is zero, or has the CPU's flags, until something sets it."""
        variable = self._known[name]
        if not variable.is_set and not variable.failure:
            self._opened.append(variable.region)
            if variable.codec and (flags := self._model.flags(name, variable.codec)) is not None:
                self._store(variable, self._encode(variable, variable.codec, flags))
            else:
                self._open(variable)

    def close(self, name: str, failure: Exception) -> None:
        """Take a variable's value away, since a step that decides it has failed."""
        variable = self._known[name]
        variable.failure = failure
        if variable.is_set and variable.address >= VARIABLES_START:
            self.memory.protect(variable.region, variable.region.low, variable.region.high, 0)
            self._written.pop(variable.region, None)

    def keep_as_initial(self) -> None:
        """Initialisers have finished with all variables that are new since the last time."""
        for region in self._opened:
            if self._written.pop(region, None) is not None:
                region.before_write = self._note_write
                self.memory.flush_tlb()
        self._opened.clear()

    def _note_write(self, region: Region) -> None:
        data = bytearray(region.data)
        for start, size in (each[1:] for each in self.inverted if each[0] is region):
            data[start : start + size] = data[start : start + size].translate(INVERTED)
        self._written[region] = data

    def place(self, name: str) -> tuple[Address, Codec] | None:
        """A Go variable's address and type."""
        address = self.address(name)
        codec = None if address is None else self.codec(name)
        return (Address(address, self.memory), codec) if address and codec else None

    def at(self, address: int) -> Variable | None:
        """The Go variable in whose pages an address is, or right after them."""
        if not VARIABLES_START <= address < self._next:
            return None
        return self._in_order[bisect_right(self._in_order, address, key=lambda each: each.region.start) - 1]

    def accept_store(self, stretch: range) -> bool:
        """Let a store go ahead if it gives all of an unset variable a value."""
        variable = self.at(stretch.start)
        if not variable or variable.is_set or stretch != range(variable.address, variable.address + variable.size):
            return False
        self._set_by_guest.add(variable.region)
        self._reopen(variable.region)
        return True

    def _reopen(self, region: Region) -> None:
        self.memory.protect(region, region.low, region.high, READ | WRITE)
        self._note_write(region)

    def save(self) -> Saved:
        return [(region, region.data[:]) for region in self._written]

    def restore(self, saved: Saved) -> None:
        """Go back, or forward, to a saved state. A variable that the guest has set since then is unset again."""
        for region, data in saved:
            if not region.permissions and region in self._set_by_guest:
                self._reopen(region)
            region.will_change()
            region.data[:] = data
        kept = dict(saved)
        for region in [region for region in self._written if region not in kept]:
            if region in self._set_by_guest:
                self.memory.protect(region, region.low, region.high, 0)
                del self._written[region]
            else:
                region.data[:] = self._written[region]

    def codec(self, name: str) -> Codec | None:
        return self._known[name].codec

    def get(self, name: str) -> Any:
        variable = self._known[name]
        if not variable.is_set:
            raise Error(f"{name} has no value until you set one: {variable.failure}") from variable.failure
        data = self.memory.read(variable.address, variable.size)
        return variable.codec.decode(data, self.memory) if variable.codec else data

    def set(self, name: str, value: Any) -> None:
        variable = self._known[name]
        if not variable.codec and not isinstance(value, bytes | bytearray):
            raise ArgumentError(f"{name} has no Go declaration, so it takes bytes, not {type(value).__name__}")
        variable.region.will_change()
        self._store(variable, self._encode(variable, variable.codec, value) if variable.codec else value)
        variable.is_given, variable.failure = True, None

    def set_bytes(self, name: str, pointees: list[Buffer], complete: Callable[[], bytes]) -> None:
        """Once the pointees have addresses, `complete` fills in all pointers and gives the variable's own bytes."""
        variable = self._known[name]
        if pointees:
            self._opened.append(self._place_pointees(variable, pointees, complete))
        self._store(variable, complete())

    def _store(self, variable: Variable, data: bytes | bytearray) -> None:
        name = variable.name
        if len(data) != variable.size:
            raise ArgumentError(f"{name} has {variable.size} bytes, not {len(data)}")
        offset = variable.address - variable.region.start
        variable.region.data[offset : offset + variable.size] = data
        if not variable.is_set:
            self._open(variable)

    def _open(self, variable: Variable) -> None:
        self.memory.protect(variable.region, variable.region.low, variable.region.high, READ | WRITE)
        variable.region.before_write = self._note_write

    def _lay_out(self, name: str, declared: Var | None = None) -> None:
        declared = declared or self.go.variable(name)
        try:
            codec = self.codecs.of(declared.type) if declared else None
        except ArgumentError:  # its type has errors
            codec = None
        if name in self._in_assembly:
            symbol, address = self._in_assembly[name]
            if region := self.memory.region_at(address):
                codec = codec if codec and codec.size <= symbol.size else None
                self._known[name] = Variable(name, address, codec.size if codec else symbol.size, region, codec)
                self._known[name].is_given = not region.permissions & WRITE or not declared
        elif declared and codec:
            self._known[name] = self._allocate(name, codec)
            may_change = name.startswith(f"{PUBLIC_FLAGS}.")  # in an `init`, so it is opened like any other variable
            if not may_change and (flags := self._model.flags(name, codec)) is not None:
                self.set(name, flags)
                self._opened.append(self._known[name].region)

    def _allocate(self, name: str, codec: Codec) -> Variable:
        size = round_up(codec.size or 1, natural_alignment(codec.size))
        if not 0 <= codec.size < MISSING_START - self._next - 2 * PAGE or len(self._known) == MAX_VARIABLES:
            limit = f"{MAX_VARIABLES} variables in {(MISSING_START - VARIABLES_START) >> 20} MB"
            raise Error(f"no room for the variable {name}: the limit is {limit}")
        region = self.memory.map(name, self._next, size, 0)
        self._next = region.high + PAGE
        self._surround(region, region.high - size, codec.size)
        self._in_order.append(Variable(name, region.high - size, codec.size, region, codec))
        return self._in_order[-1]

    def _encode(self, variable: Variable, codec: Codec, value: Any) -> bytes:
        """The variable's own bytes. What they point to is copied into a region that it keeps."""
        exchange = Exchange(self.memory)
        scalars: list[Any] = []
        codec.flatten(value, scalars, exchange, unqualified(variable.name))
        if exchange.buffers:
            self._place_pointees(variable, exchange.buffers)
        return codec.layout.pack(*scalars)

    def _place_pointees(
        self, variable: Variable, buffers: list[Buffer], placed: Callable[[], object] = bytes
    ) -> Region:
        """Copy what a variable points to into a region of its own. `placed` is called once the buffers have addresses.

        Each ends at a hole, unless there are so many that saving their pages would slow every call.
        """
        start = end = _POINTEES_START + list(self._known).index(variable.name) * HEAP_START
        apart, holes = len(buffers) <= _MOST_APART, set()
        for buffer in buffers:
            if apart:
                size = round_up(buffer.size, natural_alignment(buffer.size))
                hole = round_up(end + size + 1, PAGE)
                buffer.settle(hole - size)
                holes.add(hole)
                end = hole + PAGE
            else:
                buffer.settle(round_up(end, 16))
                end = buffer.address + buffer.size
        if end - start > MAX_BUFFER_BYTES:
            raise ArgumentError(f"{variable.name} is larger than the limit of {MAX_BUFFER_BYTES >> 30} GB")
        placed()
        contents = [bytes(buffer.contents()) for buffer in buffers]
        if old := variable.pointees:
            self._written.pop(old, None)
            self._canaries.pop(old, None)
            self.slack = [each for each in self.slack if each[0] is not old]
            self._opened = [each for each in self._opened if each is not old]
            self.memory.unmap(old)
        region = variable.pointees = self.memory.map(variable.name, start, end - start, READ | WRITE)
        region.holes, region.before_write = holes, self._note_write
        variable.buffers, self._pointees = buffers, None
        for buffer, data in zip(buffers, contents, strict=True):
            offset = buffer.address - start
            region.data[offset : offset + len(data)] = data
            buffer.data.release()  # so that the caller can resize its object
            buffer.writable = not isinstance(buffer, Text)
            if apart:
                self._surround(region, buffer.address, buffer.size)
                if not buffer.writable:
                    self._canaries[region].append((region, offset, data))
        return region
