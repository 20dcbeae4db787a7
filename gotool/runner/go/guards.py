"""Guards on the calls that compiled Go makes into assembly.

Go's slices lie side by side on its heap, or inside a larger array, so the guest's guard copies them to guard pages for
the length of each call. Each assembly function is called through one word, which holds either its own address or that
of its guarded entry.
"""

from __future__ import annotations

from struct import unpack

from gotool.abi.convention import Convention
from gotool.abi.layout import Kind
from gotool.abi.runtime import NOTE_BYTES, ROUTINES, is_panic
from gotool.compile.lower.calls import MOST_EXTENTS
from gotool.link.relocations import CALLS
from gotool.runner.guards import plans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from gotool.compile.definitions import AssemblyEntry
    from gotool.obj.symbol import Function
    from gotool.runner.conditions import Guarding
    from gotool.runner.guards.plans import Plan, Reference
    from gotool.runner.process import Process


class AssemblyGuards:
    def __init__(
        self,
        process: Process,
        set_word: Callable[[int, int], None],
        add_word: Callable[[int], int],
        state: tuple[int, int],
    ) -> None:
        """`state` has the addresses of the runtime's `isGuarded` and `extents`."""
        self._process = process
        self._set_word, self._add_word = set_word, add_word
        self._switch, self._notes = state
        self._words: dict[AssemblyEntry, int] = {}
        self._entries: dict[AssemblyEntry, int | None] = {}  # The guarded ones. None if a function cannot have one.
        self._guarding: Guarding | None = None

    def add(self, entry: AssemblyEntry) -> int:
        """Make the word through which Go calls a function, and return its address."""
        self._words[entry] = self._add_word(self._process.address_of(entry.symbol))
        self._point(entry)
        return self._words[entry]

    def switch(self, guarding: Guarding | None) -> None:
        """Guard the calls from now on, in some way or not at all."""
        was_guarding, self._guarding = self._guarding, guarding
        self._process.cpu.memory.write(self._switch, bytes([bool(guarding)]) * 8)
        for entry in self._words if guarding or was_guarding else ():
            self._point(entry)

    @property
    def calls(self) -> int:
        """How many calls have been guarded so far."""
        return sum(self._process.guest_guard.counts(entry)[0] for entry in self._entries.values() if entry)

    def noted_slice(self, argument: int, pointer: int) -> range | None:
        """The addresses of the slice from which Go code has taken an argument of the call that is starting."""
        if argument >= MOST_EXTENTS:
            return None
        note = self._process.cpu.memory.read(self._notes + NOTE_BYTES * argument, NOTE_BYTES)
        noted, start, size = unpack(f"{self._process.codecs.order}3Q", note)
        return range(start, start + size) if noted == pointer and start <= pointer < start + size else None

    def _point(self, entry: AssemblyEntry) -> None:
        process, guarding = self._process, self._guarding
        code = process.address_of(entry.symbol)
        if guarding and entry not in self._entries:
            plan = self._plan(entry)
            self._entries[entry] = process.guest_guard.wrap(code, plan) if plan else None
        if guarding and (guarded := self._entries[entry]):
            process.guest_guard.set_junk(guarding.junk, guarding.is_inverted)
            process.guest_guard.set_side(guarded, guarding.at_start)
            code = guarded
        self._set_word(self._words[entry], code)

    def _plan(self, entry: AssemblyEntry) -> Plan | None:
        process, symbol = self._process, entry.symbol
        reached = process.functions_reached(symbol)
        if _calls_go(reached):  # Go code could keep a pointer to a copy, or use the original meanwhile.
            return None
        convention = Convention(entry.signature, process.abi, process.codecs.layouts, internal=symbol.ref.abi != "ABI0")
        plan = plans.plan_call(convention, dict(self._extents(symbol, convention)), junk_depth=symbol.stack_size)
        plan.junks_vectors = plans.uses_vectors(reached)
        plan.references = [*plan.references, *plans.numbers_given(convention), *self._variables(symbol)]
        plan.result_places += plans.numbers_returned(convention)
        return plan

    def _extents(self, symbol: Function, convention: Convention) -> Iterator[tuple[str, plans.Extent]]:
        for index, argument in enumerate(convention.arguments):
            if argument.is_pointer and index < MOST_EXTENTS:
                yield argument.expression, plans.Extent(note=self._notes + NOTE_BYTES * index)
            for part in argument.find(Kind.SLICE):
                if part.layout.element and plans.reads_capacity(symbol, part):
                    yield part.expression, plans.Extent(count=f"{part.expression}.cap", scale=part.layout.element.size)

    def _variables(self, symbol: Function) -> Iterator[Reference]:
        """The variables that a function names, which its arguments may overlap, and in which it may leave pointers."""
        reached, variables = self._process.symbols_reached(symbol), self._process.variables
        names = (
            each.symbol.name for user in reached for each in user.relocations if each.symbol and each.kind not in CALLS
        )
        for name in dict.fromkeys(names):
            if place := variables.place(name):
                yield from plans.variable_references(name, place[1].type_layout, self._add_word(place[0]))


def _calls_go(functions: Sequence[Function]) -> bool:
    own = {function.name for function in functions}
    for relocation in (each for function in functions for each in function.relocations):
        name = relocation.symbol.name if relocation.symbol and relocation.kind in CALLS else ""
        is_harmless = (
            not name or name in own or name in ROUTINES or is_panic(name) or name.startswith("runtime.morestack")
        )
        if not relocation.size or not is_harmless:  # No size marks an indirect call.
            return True
    return False
