"""Links a package's symbols into one program.

Nothing that is missing is an error here. A call to a function that no assembly defines goes to a stub of its own,
where the CPU stops, and a missing variable gets an address with nothing behind it.
"""

from __future__ import annotations

from bisect import bisect_right

from gotool.emu.cpu import Code
from gotool.emu.memory import PAGE, PROGRAM_START, round_up
from gotool.link.relocations import CALLS, PATCHES, relocate
from gotool.obj.symbol import RODATA, Function
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Literal

    from gotool.obj.addr import SymbolRef
    from gotool.obj.prog import Prog, Relocation
    from gotool.obj.symbol import Symbol

    FindVariable = Callable[[str], int | None]

MAX_CODE_BYTES = 30 << 20  # a ppc64 call reaches 32 MB
MAX_DATA_BYTES = 256 << 20
CALLBACKS = 32  #: how many Python functions one call can pass as Go function values

CONSTANTS_START, DATA_START, VARIABLES_START, MISSING_START = 0x0405_8000, 0x150A_8000, 0x260E_3000, 0x3800_0000
LINKAGE_START = 0x3C11_2000  #: the data of compiled Go code, other than its variables
_MISSING_SPACING = 0x1_0000
_MOST_APART = 2000  # symbols of a segment: each takes two pages, which every call pays for if they are writable


class Stub:
    """A place in the code that stands for a Go function."""

    __slots__ = ("internal", "name", "site")

    def __init__(self, name: str, internal: bool, site: int | None = None) -> None:
        self.name = name
        self.internal = internal  #: whether it is called with ABIInternal
        self.site = site  #: the instruction that jumps here, unless the jump is through a register


class Segment:
    """Symbols that lie one after another."""

    def __init__(self, start: int, limit: int, what: str) -> None:
        self.start = start
        self.data = bytearray()
        self.addresses: list[int] = []
        self.symbols: list[Symbol] = []
        self._limit = limit
        self._what = what
        self._taken = 0

    @property
    def end(self) -> int:
        return self.start + len(self.data)

    def add(self, symbol: Symbol, alignment: int) -> int:
        address = round_up(self.end, max(alignment, symbol.align))
        if address + symbol.size - self.start > self._limit:
            problem = f"the package's {self._what} is larger than the limit of {self._limit >> 20} MB"
            raise SourceError([symbol.origin.diagnostic(problem)])
        self.data += bytes(address - self.end) + symbol.data.ljust(symbol.size, b"\0")
        self.addresses.append(address)
        self.symbols.append(symbol)
        return address

    def take_new(self) -> tuple[int, bytes]:
        """The address and the bytes of what has been added since the last time."""
        start, self._taken = self._taken, len(self.data)
        return self.start + start, bytes(self.data[start:])

    def find(self, address: int) -> tuple[Symbol, int] | None:
        """The symbol that starts at or before an address in the segment, and the offset from its start."""
        index = bisect_right(self.addresses, address) - 1
        return (self.symbols[index], address - self.addresses[index]) if index >= 0 else None


class DataSegment(Segment):
    """Each symbol ends at a hole, as nearly as its alignment allows, so that no access runs on into the next."""

    def __init__(self, start: int, what: str) -> None:
        super().__init__(start, MAX_DATA_BYTES, what)
        self.holes: set[int] = set()
        self.apart: list[tuple[int, int]] = []  #: the address and size of each symbol that has pages of its own

    def add_data(self, symbol: Symbol) -> int:
        alignment = max(symbol.natural_alignment, symbol.align)
        if symbol.name.startswith("$") or len(self.apart) == _MOST_APART:  # only the assembler uses its own constants
            return self.add(symbol, alignment)
        size = round_up(symbol.size or 1, alignment)
        self._add_hole()
        self.data += bytes(-size % PAGE)
        address = self.add(symbol, alignment)
        self.apart.append((address, symbol.size))
        self._add_hole()
        return address

    def take_new(self) -> tuple[int, bytes]:
        """Take what has been added since the last time. That is mapped by itself, so it is made to end at a page."""
        self._add_hole()
        return super().take_new()

    def _add_hole(self) -> None:
        if self.data and self.end - PAGE not in self.holes:
            self.data += bytes(-self.end % PAGE + PAGE)
            self.holes.add(self.end - PAGE)


class Program:
    """Code and data at their addresses."""

    def __init__(
        self, files: Sequence[Sequence[Symbol]], byte_order: Literal["little", "big"], variable: FindVariable
    ) -> None:
        """Link the files' symbols. `variable` gives the address of a Go variable that they name, if there is one."""
        self.text = Segment(PROGRAM_START, MAX_CODE_BYTES, "code")
        self.constants = DataSegment(CONSTANTS_START, "read-only data")
        self.data = DataSegment(DATA_START, "data")
        self.address_of: dict[Symbol, int] = {}
        self.by_name: dict[str, list[Symbol]] = {}  #: the assembly's symbols, of which several files may each have one
        self.assembly: set[Symbol] = set()  #: the symbols that were not compiled from Go
        self.globals: dict[str, list[Symbol]] = {}  #: a function may be defined once for each ABI
        self.stubs: dict[int, Stub] = {}
        self.unlinked: dict[int, str] = {}  #: instructions that cannot be completed, and why
        self.byte_order = byte_order
        self._missing: list[SymbolRef] = []
        self._stops: set[int] = set()  # those in the code that `code` has not handed over yet
        self._variable = variable
        self.link(files, variable)
        self.functions = [symbol for symbol in self.text.symbols if isinstance(symbol, Function)]  #: the package's own
        self.exit = self._new_word()  #: where a call returns to
        self.callbacks = [self._new_word() for _ in range(CALLBACKS)]

    def link(self, files: Sequence[Sequence[Symbol]], variable: FindVariable) -> None:
        """Add one package's assembly."""
        self._variable = variable
        scopes = [self._place(symbols) for symbols in files]
        for symbols, statics in zip(files, scopes, strict=True):
            for symbol in symbols:
                if symbol in self.address_of:
                    self.assembly.add(symbol)
                    self.by_name.setdefault(symbol.name, []).append(symbol)
                    for relocation in symbol.relocations:
                        self._relocate(symbol, relocation, statics)

    def add_compiled(self, function: Function, addresses: Mapping[str, int], traps: Iterable[int]) -> Code:
        """Add a function whose relocations name assembly, or else one of the given addresses. `traps` are offsets."""
        start = self.address_of[function] = self.text.add(function, 16)
        self._new_word()
        for relocation in function.relocations:
            if relocation.symbol and relocation.symbol.name in addresses:
                place, target = start + relocation.offset, addresses[relocation.symbol.name]
                relocate(self.text.data, place - self.text.start, relocation, place, target, self.byte_order)
            else:
                self._relocate(function, relocation, {})
        return self.code([start + pc for pc in traps], strict=False)

    def add_stub(self, stub: Stub) -> int:
        address = self._new_word()
        self.stubs[address] = stub
        return address

    def _segment(self, symbol: Symbol) -> Segment:
        return self.text if isinstance(symbol, Function) else self._data_segment(symbol)

    def _data_segment(self, symbol: Symbol) -> DataSegment:
        return self.constants if symbol.flags & RODATA else self.data

    def _new_word(self) -> int:
        """A word at which the CPU stops."""
        self._stops.add(self.text.end)
        self.text.data += bytes(4)
        return self.text.end - 4

    def _place(self, symbols: Sequence[Symbol]) -> dict[str, Symbol]:
        """Give one file's symbols their addresses, and return those that only it can see."""
        statics = {}
        for symbol in symbols:
            if symbol.ref.static:
                statics[symbol.name] = symbol
            elif self._declare(symbol) is not symbol:
                continue
            if isinstance(symbol, Function):
                self.address_of[symbol] = self.text.add(symbol, 64)
                self._new_word()
            else:
                self.address_of[symbol] = self._data_segment(symbol).add_data(symbol)
        return statics

    def _declare(self, symbol: Symbol) -> Symbol:
        known = self.globals.setdefault(symbol.name, [])
        for earlier in known:
            if earlier.ref.abi == symbol.ref.abi:
                if earlier.may_repeat or symbol.may_repeat:
                    return earlier
                note = f"the other definition is at {earlier.origin.outermost()}"
                raise SourceError([symbol.origin.diagnostic(f"{symbol.name} is defined twice", [note])])
        known.append(symbol)
        return symbol

    def _relocate(self, symbol: Symbol, relocation: Relocation, statics: dict[str, Symbol]) -> None:
        if not relocation.size:  # it only marks an indirect call
            return
        segment, place = self._segment(symbol), self.address_of[symbol] + relocation.offset
        if relocation.kind != "R_ADDR" and relocation.kind not in PATCHES:
            what = "thread-local storage" if "TLS" in relocation.kind else f"the relocation {relocation.kind}"
            self._cannot_link(place, f"{what} is not supported")
            return
        site = place if relocation.kind in CALLS else None
        target = self._resolve(relocation.symbol, statics, site) if relocation.symbol else 0
        if not relocate(segment.data, place - segment.start, relocation, place, target, self.byte_order):
            self._cannot_link(
                place, f"{relocation.symbol}+{relocation.addend} is not aligned as this instruction needs"
            )

    def _cannot_link(self, place: int, reason: str) -> None:
        self.unlinked[place] = reason
        self._stops.add(place)

    def _resolve(self, ref: SymbolRef, statics: dict[str, Symbol], site: int | None) -> int:
        if ref.static:
            found = statics.get(ref.name)
        else:
            found = next((s for s in self.globals.get(ref.name, ()) if s.ref.abi == ref.abi), None)
        if found:
            return self.address_of[found]
        if site is not None:
            return self.add_stub(Stub(str(ref) if ref.static else ref.name, ref.abi != "ABI0", site))
        if not ref.static and (variable := self._variable(ref.name)) is not None:
            return variable
        names = [str(missing) for missing in self._missing]
        if str(ref) not in names:
            self._missing.append(ref)
            names.append(str(ref))
        return MISSING_START + _MISSING_SPACING * names.index(str(ref))

    def missing_at(self, address: int) -> SymbolRef | None:
        """The undefined symbol that an address belongs to."""
        index = (address - MISSING_START) // _MISSING_SPACING
        return self._missing[index] if 0 <= index < len(self._missing) else None

    def locate(self, pc: int) -> tuple[Function, Prog] | None:
        """The function and the Prog at an address."""
        found = self.text.find(pc)
        # The word after a function counts, as that is where one without a RET ends up.
        if found and isinstance(found[0], Function) and found[1] <= found[0].size:
            return found[0], found[0].prog_at(found[1])
        return None

    def code(self, more_stops: Iterable[int] = (), *, strict: bool = True) -> Code:
        """The code that has been added since the last time, for the CPU."""
        stops, self._stops = self._stops, set()
        return Code(*self.text.take_new(), stops.union(more_stops), strict=strict)
