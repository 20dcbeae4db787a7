"""Finds packages' assembly in a program that Go has linked, with the calls that lead to it, and walks its stacks."""

from __future__ import annotations

import os
import re
from array import array
from bisect import bisect_left, bisect_right
from functools import lru_cache

from gotool.arch.patching import patching_of
from gotool.emu.memory import AccessError
from gotool.emu.sieve import Sieve
from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator, Sequence

    from gotool.analysis.test.assembly import Assembly
    from gotool.arch.patching import Patching
    from gotool.link.function_table import LinkedFunction
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function
    from gotool.process.machine import Machine

_TEST = re.compile(r"\.((?:Test|Fuzz|Example|Benchmark)(?![a-z])\w*)(\..*)?$")
_DEEPEST = 200
_STRETCH = 1 << 16  # The bytes of code that share a sieve.
_LEAST_LIKENESS = 0.4


class Linked:
    def __init__(self, machine: Machine, packages: Sequence[Assembly]) -> None:
        table = machine.executable.functions
        if not table:
            raise Error("the test program has no table of functions")
        self.machine, self.table = machine, table
        self._frames: dict[int, tuple[LinkedFunction | None, int]] = {}
        self.entries: dict[Function, int] = {}  #: Where each function is, unless the linker has dropped it.
        self.differing: set[Function] = set()  #: Those in which Go has put quite other code than gotool has.
        #: Another release of Go may differ in a prologue or an expansion. Then this has each word's offset.
        self._places: dict[Function, list[int]] = {}
        self._ends: dict[Function, int] = {}
        candidates: dict[str, list[LinkedFunction]] = {}
        for function in table.assembly():
            candidates.setdefault(function.name.rpartition(".")[2], []).append(function)
        for package in packages:
            for symbol in package.symbols:
                self._find(package, symbol, candidates.get(symbol.name.rpartition(".")[2], ()))
        self._placed = sorted(((entry, symbol) for symbol, entry in self.entries.items()), key=lambda each: each[0])
        self._starts = [entry for entry, _ in self._placed]

    def _find(self, package: Assembly, symbol: Function, candidates: Iterable[LinkedFunction]) -> None:
        ours = os.path.realpath(symbol.origin.outermost().source.name)
        trimmed = f"{package.build.source.import_path}/{os.path.basename(ours)}"
        for function in candidates:
            file = function.line_at(function.entry)[0]
            if os.path.realpath(file) == ours or re.sub(r"@[^/]*", "", file) == trimmed:
                if self._has_same_code(symbol, function) or self._align(symbol, function):
                    self.entries[symbol], self._ends[symbol] = function.entry, function.end
                    self.differing.discard(symbol)
                    self.machine.load_strictly(function)
                    return
                self.differing.add(symbol)

    def _has_same_code(self, symbol: Function, function: LinkedFunction) -> bool:
        linked = bytearray(self.machine.executable.read(function.entry, len(symbol.data)))
        for each in symbol.relocations:
            linked[each.offset : each.offset + each.size] = symbol.data[each.offset : each.offset + each.size]
        return linked == symbol.data

    def _align(self, symbol: Function, function: LinkedFunction) -> bool:
        from difflib import SequenceMatcher

        ours = array("I", symbol.data[: len(symbol.data) & -4])
        theirs = array("I", self.machine.executable.read(function.entry, function.size & -4))
        matcher, places = SequenceMatcher(None, ours, theirs, autojunk=False), []
        for _, first, last, start, end in matcher.get_opcodes():
            places += [4 * min(start + n, max(end - 1, start), len(theirs) - 1) for n in range(last - first)]
        if is_alike := matcher.ratio() >= _LEAST_LIKENESS:
            self._places[symbol] = places
        return is_alike

    def address_of(self, symbol: Function, offset: int) -> int:
        """Where the program has the word that is at an offset in our function."""
        return self.entries[symbol] + (self._places[symbol][offset // 4] if symbol in self._places else offset)

    def offsets_in(self, symbol: Function, addresses: Container[int]) -> set[int]:
        """The offsets in our function of the words that are at some addresses."""
        return {offset for offset in range(0, len(symbol.data), 4) if self.address_of(symbol, offset) in addresses}

    @property
    def addresses(self) -> range:
        """A stretch that has all of the functions."""
        return range(self._starts[0], self._ends[self._placed[-1][1]]) if self._placed else range(0)

    def locate(self, pc: int) -> tuple[Function, Prog] | None:
        index = bisect_right(self._starts, pc) - 1
        entry, symbol = self._placed[index] if index >= 0 else (0, None)
        if not symbol or pc >= self._ends[symbol]:
            return None
        places = self._places.get(symbol)
        return symbol, symbol.prog_at(4 * bisect_left(places, pc - entry) if places else pc - entry)

    def calls(self) -> Iterator[tuple[int, int]]:
        """The address and the target of each direct call or jump from other code to one of the functions."""
        machine, wanted = self.machine, set(self._starts)
        branches, text = patching_of(machine.executable.arch), machine.text
        addresses = range(text.address, text.address + len(text.data) & -4)
        for start in range(0, len(addresses), _STRETCH) if wanted else ():
            stretch = addresses[start : start + _STRETCH]
            sieve = _jumps_by(branches, range(self._starts[0] - stretch.stop, self._starts[-1] - stretch.start + 1))
            for pc, word in machine.cpu.code.matching(sieve, stretch, machine.executable.order).items():
                target = pc + branches.displacement(word)
                if target in wanted and not self.locate(pc) and self.table.at(pc):
                    yield pc, target

    def tests(self) -> dict[int, str]:
        """The name of each test, by its address."""
        found = ((function, _TEST.search(function.name)) for function in self.table.matching(_TEST.search))
        named = [(function, match[1]) for function, match in found if match and not match[2]]
        return {each.entry: name for each, name in named if each.line_at(each.entry)[0].endswith("_test.go")}

    def _frame_at(self, pc: int) -> tuple[LinkedFunction | None, int]:
        if pc not in self._frames:
            function = self.table.at(pc)
            self._frames[pc] = function, function.frame_size_at(pc) if function else 0
        return self._frames[pc]

    def callers(self, pc: int, stack_pointer: int, link: int = 0) -> Iterator[tuple[LinkedFunction, int]]:
        """The function at an address and those that have led to it, each with the place that it is at."""
        machine = self.machine
        for _ in range(_DEEPEST):
            function, size = self._frame_at(pc)
            if not function or function.name == "runtime.goexit":
                return
            yield function, pc
            if size > 0:
                try:
                    link = int.from_bytes(machine.cpu.memory.read(stack_pointer, 8), machine.executable.byte_order)
                except AccessError:
                    return
                stack_pointer += size
            pc, link = link - 4, 0


def _jumps_by(branches: Patching, displacements: range) -> Sieve:
    """Passes the direct calls and jumps that go about so far."""
    rounded = range(displacements.start & -_STRETCH, displacements.stop, _STRETCH)
    words = [top << 24 | branches.field(0, each) for top in branches.jump_bytes for each in rounded]
    return Sieve((0xFC00_0000 | branches.field(0, -_STRETCH), words))


def test_among(callers: Iterable[tuple[LinkedFunction, int]]) -> str:
    """The outermost test function, or the test that has such a function literal in it."""
    names = (_test_of(function) for function, _ in reversed(list(callers)))
    return next((name for name in names if name not in ("", "TestMain")), "")


@lru_cache(256)
def _test_of(function: LinkedFunction) -> str:
    match = _TEST.search(function.name)
    return match[1] if match and function.line_at(function.entry)[0].endswith("_test.go") else ""
