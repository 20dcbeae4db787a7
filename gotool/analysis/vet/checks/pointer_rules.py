"""Judges what a function does with each pointer. Few functions need this, so it is loaded on demand."""

from __future__ import annotations

from gotool.analysis.codes import Level, static, undecided
from gotool.analysis.vet.dataflow.pointers import Home, Pointers
from gotool.analysis.vet.dataflow.tracker import WORD, stored_operands
from gotool.analysis.vet.dataflow.values import STACK, Values
from gotool.analysis.vet.signature import operand_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.findings import Finding
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.dataflow.pointers import Pointer
    from gotool.analysis.vet.dataflow.tracker import State
    from gotool.analysis.vet.package import AsmFunction

#: A function that refers to one of these makes its own barriers.
_BARRIERS = ("runtime.writeBarrier", "runtime.gcWriteBarrier", "runtime.wbMove", "runtime.wbZero")


def check_pointers(function: AsmFunction) -> Iterator[Finding]:
    pointers = function.build.fact(Pointers)
    check = _PointerCheck(function, pointers)
    for inner, node, state in pointers.walk(function, pointers.on_entry(function), check.purpose):
        if node.effects.access and not node.prog.inserted:
            yield from check.access(inner, node, state)
        elif node.returns and inner is function:
            yield from check.results(node, state)
    for inner, node in pointers.gave_up[:1]:
        yield inner.finding(node.prog, undecided.NOT_CHECKED, "pointers are not followed from here on")
    pointers.gave_up.clear()


def _makes_barriers(function: AsmFunction) -> Iterator[bool]:
    return (each.symbol.name.startswith(_BARRIERS) for each in function.symbol.relocations if each.symbol)


class _PointerCheck:
    """Judges the loads and stores of one function, and those of its helpers on its behalf."""

    def __init__(self, function: AsmFunction, pointers: Pointers) -> None:
        self._function = function
        self._pointers = pointers
        self._is_noescape = function.build.go.has_directive(function.go_name, "//go:noescape")
        self._makes_barriers = any(function.with_callees(_makes_barriers))
        self._on_entry = pointers.on_entry(function)
        #: What a helper's findings depend on, besides its state.
        self.purpose = function if self._is_noescape else self._makes_barriers

    def access(self, inner: AsmFunction, node: Node, state: State[Pointer]) -> Iterator[Finding]:
        access = node.effects.access
        assert access
        place = self._pointers.place(inner, node, state)
        operands = stored_operands(node) if access.stores else []
        stored = [self._pointers.held(inner, node, each, state) for each in operands]
        if place and place.hidden_at:
            yield self._hidden(inner, node, place, state)
        if not place or not access.stores:
            return
        if place.home is Home.FRAME:
            yield from self._stack_store(inner, node, stored, state)
        else:
            yield from self._heap_store(inner, node, place, stored)
            yield from (self._hidden(inner, node, each, state) for each in stored if each and each.hidden_at)

    def results(self, node: Node, state: State[Pointer]) -> Iterator[Finding]:
        function = self._function
        for offset, pointer in state.items() if function.area else ():
            if isinstance(offset, int) and pointer.hidden_at and self._result_at(offset):
                yield self._hidden(function, node, pointer, state)

    def _result_at(self, offset: int) -> str:
        """The operand for the result at an offset from SP on entry, if that is a pointer."""
        area, at = self._function.area, offset - self._function.build.abi.frame_header
        word = area.at(at) if area and area.is_result(at) else None
        return operand_of(word) if word and word.is_pointer else ""

    def _hidden(self, inner: AsmFunction, node: Node, pointer: Pointer, state: State[Pointer]) -> Finding:
        """An argument that is still in its own slot keeps its object alive, and only a stack can move."""
        assert pointer.hidden_at
        what = "an address in the frame" if pointer.home is Home.FRAME else "a pointer"
        line = pointer.hidden_at.origin.outermost().line
        text = f"this uses {what} that the runtime could not see during the call on line {line}"
        is_kept = any(each.path == pointer.path and state.get(at) == each for at, each in self._on_entry.items())
        level = Level.WARNING if is_kept and not self._is_noescape else None
        return inner.finding(node.prog, static.HIDDEN_POINTER, text, pointer.hidden_at, level)

    def _stack_store(
        self, inner: AsmFunction, node: Node, stored: list[Pointer | None], state: State[Pointer]
    ) -> Iterator[Finding]:
        kind, start = inner.fact(Values).address(node) or ("", 0)
        if kind != STACK or inner is not self._function:
            return
        passed = inner.fact(_pointer_arguments_of_calls)
        for index, pointer in enumerate(stored):
            result = self._result_at(start + WORD * index)
            if pointer and pointer.hidden_at and start + WORD * index in passed:
                yield self._hidden(inner, node, pointer, state)
            elif pointer and result and pointer.home is Home.FRAME:
                yield inner.finding(node.prog, static.ESCAPE, f"an address in the frame is returned as {result}")
            elif pointer and result and pointer.argument and self._is_noescape:
                yield self._escape(inner, node, pointer, f"is returned as {result}")

    def _heap_store(
        self, inner: AsmFunction, node: Node, place: Pointer, stored: list[Pointer | None]
    ) -> Iterator[Finding]:
        assert node.effects.access
        size = node.effects.access.size
        words = place.pointer_words(size)
        changes: list[tuple[int, Pointer | None]]
        if not words and (not place.target or (place.phase is None and place.target.has_pointers)):
            # Of memory whose type is not known, only the value tells that it holds a pointer.
            changes = [(0, each) for each in stored if each and each.is_certain and each.home is not Home.STATIC]
        else:
            changes = [(at, stored[max(at, 0) * len(stored) // size] if stored else None) for at, _ in words]
        for at, pointer in changes:
            if size and (at < 0 or at + WORD > size):
                yield inner.finding(
                    node.prog, static.TORN_POINTER, f"this store of {size} bytes writes a part of a pointer"
                )
            elif not pointer or not _is_put_back(inner, node, place.moved(at), pointer):
                yield from self._changed_pointer(inner, node, place, pointer)

    def _changed_pointer(
        self, inner: AsmFunction, node: Node, place: Pointer, new: Pointer | None
    ) -> Iterator[Finding]:
        where = f"through {place.argument}" if place.argument else f"in {place.home.value}"
        if new and new.argument and self._is_noescape:
            yield self._escape(inner, node, new, f"is stored {where}")
        if not self._makes_barriers:
            text = f"a pointer is {'stored' if new else 'overwritten'} {where}, with no write barrier"
            yield inner.finding(node.prog, static.WRITE_BARRIER, text)

    def _escape(self, inner: AsmFunction, node: Node, pointer: Pointer, fate: str) -> Finding:
        text = f"{self._function.go_name} is declared //go:noescape, but a pointer from {pointer.argument} {fate}"
        return inner.finding(node.prog, static.ESCAPE, text)


def _pointer_arguments_of_calls(function: AsmFunction) -> set[int]:
    """The offsets of the words in which the function passes pointers to others."""
    values, found = function.fact(Values), set[int]()
    for call in function.calls:
        area, bottom = function.area_of_callee(call), values.stack_offset(call)
        if area and bottom is not None:
            start = bottom + function.build.abi.frame_header
            found.update(start + word.offset for whole in area.arguments for word in whole.pointers())
    return found


def _is_put_back(function: AsmFunction, store: Node, place: Pointer, pointer: Pointer) -> bool:
    """Whether a pointer goes back where it was loaded from, as in `s.rest = s.rest[n:]`.

    It then leads to the same object as before, so the collector need not be told.
    """
    if pointer.path and pointer.path == place.slot:
        return True
    load, target = pointer.loaded_by, store.effects.access
    if not load or not target or not load.effects.access or function.graph.node_at(load.pc) is not load:
        return False
    between = (function.graph.node_at(pc) for pc in range(load.pc, store.pc, 4))
    is_same_place = load.pc < store.pc and str(load.effects.access.operand) == str(target.operand)
    return is_same_place and not any(
        node.effects.all_writes.intersection(target.operand.units()) for node in between if node
    )
