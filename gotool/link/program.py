"""Links a package's symbols into one program.

Nothing that is missing is an error here. A call to a function that no assembly defines goes to a stub of its own,
where the CPU stops, and a missing variable gets an address with nothing behind it.
"""

from __future__ import annotations

from bisect import bisect_right

from gotool.emu.cpu import Code
from gotool.emu.memory import PAGE, PROGRAM_START, round_up
from gotool.link.relocations import CALLS, PATCHES, relocate
from gotool.obj.symbol import DUPOK, RODATA, Function
from gotool.source import SourceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Literal

    from gotool.obj.addr import SymbolRef
    from gotool.obj.prog import Prog, Relocation
    from gotool.obj.symbol import Symbol

MAX_CODE_BYTES = 30 << 20  # a ppc64 call reaches 32 MB
MAX_DATA_BYTES = 256 << 20
CALLBACKS = 32  #: how many Python functions one call can pass as Go function values

CONSTANTS_START, DATA_START, VARIABLES_START, MISSING_START = 0x0405_0000, 0x150A_0000, 0x260F_0000, 0x3800_0000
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

    def _add_hole(self) -> None:
        if self.data and self.end - PAGE not in self.holes:
            self.data += bytes(-self.end % PAGE + PAGE)
            self.holes.add(self.end - PAGE)


class Program:
    """Code and data at their addresses."""

    def __init__(
        self,
        files: Sequence[Sequence[Symbol]],
        byte_order: Literal["little", "big"],
        variable: Callable[[str], int | None],
    ) -> None:
        """`variable` gives the address of a Go variable that assembly names, if there is one."""
        self.text = Segment(PROGRAM_START, MAX_CODE_BYTES, "code")
        self.constants = DataSegment(CONSTANTS_START, "read-only data")
        self.data = DataSegment(DATA_START, "data")
        self.address_of: dict[Symbol, int] = {}
        self.globals: dict[str, list[Symbol]] = {}  #: a function may be defined once for each ABI
        self.stubs: dict[int, Stub] = {}
        self.ends: set[int] = set()  #: the word after each function
        self.unlinked: dict[int, str] = {}  #: instructions that cannot be completed, and why
        self._missing: list[SymbolRef] = []
        self.byte_order = byte_order
        self._variable = variable

        scopes = [self._place(symbols) for symbols in files]
        self.functions = [symbol for symbol in self.text.symbols if isinstance(symbol, Function)]
        self._text_end = self.text.end
        self.exit = self._new_word()  #: where a call returns to
        self.callbacks = [self._new_word() for _ in range(CALLBACKS)]
        for symbols, statics in zip(files, scopes, strict=True):
            for symbol in symbols:
                if symbol in self.address_of:
                    for relocation in symbol.relocations:
                        self._relocate(symbol, relocation, statics)

    def _segment(self, symbol: Symbol) -> Segment:
        return self.text if isinstance(symbol, Function) else self._data_segment(symbol)

    def _data_segment(self, symbol: Symbol) -> DataSegment:
        return self.constants if symbol.flags & RODATA else self.data

    def _new_word(self) -> int:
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
                self.ends.add(self._new_word())
            else:
                self.address_of[symbol] = self._data_segment(symbol).add_data(symbol)
        return statics

    def _declare(self, symbol: Symbol) -> Symbol:
        known = self.globals.setdefault(symbol.name, [])
        for earlier in known:
            if earlier.ref.abi == symbol.ref.abi:
                if (earlier.flags | symbol.flags) & DUPOK:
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
            self.unlinked[place] = f"{what} is not supported"
            return
        site = place if relocation.kind in CALLS else None
        target = self._resolve(relocation.symbol, statics, site) if relocation.symbol else 0
        if not relocate(segment.data, place - segment.start, relocation, place, target, self.byte_order):
            self.unlinked[place] = f"{relocation.symbol}+{relocation.addend} is not aligned as this instruction needs"

    def _resolve(self, ref: SymbolRef, statics: dict[str, Symbol], site: int | None) -> int:
        if ref.static:
            found = statics.get(ref.name)
        else:
            found = next((s for s in self.globals.get(ref.name, ()) if s.ref.abi == ref.abi), None)
        if found:
            return self.address_of[found]
        if site is not None:
            address = self._new_word()
            self.stubs[address] = Stub(str(ref) if ref.static else ref.name, ref.abi != "ABI0", site)
            return address
        if not ref.static and (variable := self._variable(ref.name)) is not None:
            return variable
        names = [str(missing) for missing in self._missing]
        if str(ref) not in names:
            self._missing.append(ref)
        return MISSING_START + _MISSING_SPACING * [*names, str(ref)].index(str(ref))

    def missing_at(self, address: int) -> SymbolRef | None:
        """The undefined symbol that an address belongs to."""
        index = (address - MISSING_START) // _MISSING_SPACING
        return self._missing[index] if 0 <= index < len(self._missing) else None

    def locate(self, pc: int) -> tuple[Function, Prog] | None:
        """The function and the Prog at an address."""
        found = self.text.find(pc) if pc < self._text_end else None
        return (found[0], found[0].prog_at(found[1])) if found and isinstance(found[0], Function) else None

    def code(self, more_stops: Sequence[int] = ()) -> Code:
        stops = {*range(self._text_end, self.text.end, 4), *self.ends, *self.unlinked, *more_stops}
        return Code(self.text.start, bytes(self.text.data), stops)
