"""Follows Go pointers, from the declared types of arguments and variables, through registers and the frame.

A register that holds a pointer on any path counts as holding one, since a pointer or nil is still a pointer.
"""

from __future__ import annotations

from enum import Enum
from itertools import islice
from typing import NamedTuple

from gotool.abi.layout import Kind, Part
from gotool.analysis.vet.dataflow.tracker import WORD, Tracker
from gotool.analysis.vet.dataflow.values import STACK, Values, is_on_stack, transferred
from gotool.analysis.vet.moves import LOCALS_MAP, moves_stack, stack_map
from gotool.analysis.vet.signature import pointee
from gotool.obj.addr import ELEMENT, REGISTER, VECTOR, SymbolRef

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.abi.layout import Layout
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.dataflow.tracker import State
    from gotool.analysis.vet.dataflow.values import Value
    from gotool.analysis.vet.package import AsmFunction
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Prog

_STACK_MAP_INDEX = 1
_NO_POINTERS = "no_pointers_stackmap"
_MOST_POINTERS = 256  # Of one argument, no more are followed.


class Home(Enum):
    """Where a pointer leads."""

    ANYWHERE = "the heap, or a caller's frame"
    FRAME = "this function's frame"
    STATIC = "a variable"


class Pointer(NamedTuple):
    home: Home = Home.ANYWHERE
    target: Layout | None = None  #: The type of what it points into, or of each element. None if that is untyped.
    phase: int | None = None  #: Its offset in `target`.
    offset: int | None = None  #: How far it has moved since it was loaded, which may be across many elements.
    #: Where it was loaded from: an argument or a variable, and then the offset of each further load.
    path: tuple[object, ...] | None = None
    loaded_by: Node | None = None
    argument: str = ""  #: The argument that it came from, through any number of loads.
    is_certain: bool = True  #: False if it was loaded from untyped memory, and so may be a mere number.
    hidden_at: Prog | None = None  #: A call during which it lay where the runtime does not look.

    def moved(self, by: int | None) -> Pointer:
        if by is None:
            return self._replace(phase=None, offset=None)
        phase = (self.phase + by) % self.target.size if self.phase is not None and self.target else None
        return self._replace(phase=phase, offset=None if self.offset is None else self.offset + by)

    @property
    def slot(self) -> tuple[object, ...] | None:
        """The `path` of a pointer that is loaded through this one."""
        return (*self.path, self.offset) if self.path and self.offset is not None else None

    def pointer_words(self, size: int) -> list[tuple[int, Part]]:
        """The pointers in the target that an access through this touches, each with its distance from the access."""
        target = self.target
        if not target or not target.has_pointers:
            return []
        whole = Part(target, 0, "")
        if self.phase is None:
            is_all_pointers = target.contents <= {Kind.POINTER, Kind.ARRAY, Kind.STRUCT}
            return [(at, next(whole.pointers())) for at in range(0, size, WORD)] if is_all_pointers else []
        words = ((at, whole.at((self.phase + at) % target.size)) for at in range(-(self.phase % WORD), size, WORD))
        return [(at, part) for at, part in words if part and part.is_pointer]


def pointer_in(word: Part, path: tuple[object, ...] | None, argument: str = "") -> Pointer:
    """The pointer that a word of some value holds."""
    return _pointer_to(pointee(word))._replace(path=path, argument=argument)


def _pointer_to(target: Layout | None) -> Pointer:
    return Pointer(target=target, phase=0, offset=0) if target and target.size > 0 else Pointer(offset=0)


def _words(parts: Iterable[Part]) -> list[tuple[Part, Part]]:
    return [(whole, word) for whole in parts for word in islice(whole.pointers(), _MOST_POINTERS)]


class Pointers(Tracker[Pointer]):
    def on_entry(self, function: AsmFunction) -> State[Pointer]:
        header, area = self.build.abi.frame_header, function.area
        words = _words(area.arguments if area else ())
        return {header + word.offset: pointer_in(word, (word.name,), whole.name) for whole, word in words}

    def join(self, one: Pointer | None, other: Pointer | None) -> Pointer | None:
        if not one or not other or one == other:
            return one or other
        same = Pointer(*(mine if mine == theirs else None for mine, theirs in zip(one, other, strict=True)))  # type: ignore[arg-type]
        return same._replace(
            home=same.home or Home.ANYWHERE,
            phase=same.phase if same.target else None,
            argument=one.argument or other.argument,
            is_certain=one.is_certain or other.is_certain,
            hidden_at=one.hidden_at or other.hidden_at,
        )

    def held(self, function: AsmFunction, node: Node, operand: Addr, state: State[Pointer]) -> Pointer | None:
        if operand.kind not in (REGISTER, VECTOR, ELEMENT):
            return None
        values = function.fact(Values)
        return super().held(function, node, operand, state) or self._known(values.read(operand, values.before[node]))

    def _known(self, value: Value | None) -> Pointer | None:
        """The pointer for an address in the stack, or in a variable."""
        if is_on_stack(value):
            return Pointer(Home.FRAME)
        if not value or not isinstance(value[0], SymbolRef):
            return None
        variable = self.build.go.variable(value[0])
        start = _pointer_to(variable.layout if variable else None)
        return start._replace(home=Home.STATIC, path=(value[0].name,)).moved(value[1])

    def place(self, function: AsmFunction, node: Node, state: State[Pointer]) -> Pointer | None:
        """Where a load or store goes."""
        access = node.effects.access
        assert access
        operand = access.operand
        base, index = operand.reg and operand.reg.operand, operand.index
        if not base or node.prog.code.relocations:
            return self._known(function.fact(Values).address(node))
        if index and not self.held(function, node, base, state):  # ppc64 allows the two registers in either order.
            base, index = index, base
        pointer = self.held(function, node, base, state)
        if not pointer or access.update == "post":
            return pointer
        return pointer.moved(self.number(function, node, index) if index else operand.offset)

    def compute(self, function: AsmFunction, node: Node, state: State[Pointer]) -> dict[str | int, Pointer | None]:
        effects = node.effects
        if effects.writes and effects.writes <= self.build.fixed_units:  # `Values` follows the stack pointer.
            return dict.fromkeys(effects.writes)
        changes: dict[str | int, Pointer | None] = dict.fromkeys(effects.writes - effects.merges)
        if access := effects.access:
            if access.loads and (source := self.place(function, node, state)) and source.home is not Home.FRAME:
                changes |= self._loaded(node, source, access.size)
            if access.update and (base := access.operand.reg) and (pointer := state.get(base.units[0])):
                index = access.operand.index
                step = self.number(function, node, index) if index else access.operand.offset
                changes[base.units[0]] = pointer.moved(step)
        elif effects.writes and not node.prog.code.relocations and (result := self._derived(function, node, state)):
            changes |= dict.fromkeys(effects.writes.intersection(node.instruction.operands[-1].units()), result)
        return changes

    def _loaded(self, node: Node, source: Pointer, size: int) -> dict[str | int, Pointer | None]:
        registers = [each for each in transferred(node) if node.effects.writes.intersection(each.units())]
        if size < WORD or not registers:
            return {}
        words = source.pointer_words(size)
        is_untyped = not source.target or (source.phase is None and source.target.has_pointers)
        if not words and is_untyped and source.argument:
            return dict.fromkeys(node.effects.writes, Pointer(argument=source.argument, is_certain=False))
        changes: dict[str | int, Pointer | None] = {}
        for at, word in words:
            pointer = pointer_in(word, source.moved(at).slot, source.argument)._replace(loaded_by=node)
            changes |= dict.fromkeys(registers[max(at, 0) * len(registers) // size].units(), pointer)
        return changes

    def _derived(self, function: AsmFunction, node: Node, state: State[Pointer]) -> Pointer | None:
        """The result of arithmetic, if it is a pointer. Of two pointers, the difference is not."""
        idioms, row, effects = self.build.idioms, node.instruction.row, node.effects
        held = [self.held(function, node, source, state) for source in effects.sources]
        pointers = list(filter(None, held))
        if not pointers or effects.flow or "op32" in row.traits:
            return None
        pointer = max(pointers, key=lambda each: each.is_certain)
        others = [
            self.number(function, node, each) for each, p in zip(effects.sources, held, strict=True) if p is not pointer
        ]
        if effects.op == "add":
            return pointer.moved(others[0]) if others else pointer
        if effects.op == "sub":
            is_difference = pointer is not held[-1] or (held[0] and held[0].is_certain >= pointer.is_certain)
            return None if is_difference else pointer.moved(others[0] and -others[0])
        if row.name in idioms.ands or row.name in idioms.clears:
            # A pointer that is rounded down is still one. Its low bits alone are a number.
            rounds = pointer is held[-1] if row.name in idioms.clears else any(n and n < 0 for n in others)
            return pointer.moved(None) if rounds else None
        if row.name in idioms.copies or (row.name in idioms.keep_pointers and len(effects.sources) == 1):
            return pointer
        return self.join(pointers[0], pointers[-1].moved(None)) if row.name in idioms.keep_pointers else None

    def before_call(self, function: AsmFunction, call: Node, state: State[Pointer]) -> State[Pointer]:
        """Mark the pointers in the frame that the runtime would neither keep alive nor adjust."""
        if call.is_tail_call or not moves_stack(function, call):
            return self._with_frame_addresses(function, call, state)
        return {
            key: pointer._replace(hidden_at=call.prog)
            if isinstance(key, int) and self._is_hidden(function, call, key, pointer)
            else pointer
            for key, pointer in self._with_frame_addresses(function, call, state).items()
        }

    def _with_frame_addresses(self, function: AsmFunction, call: Node, state: State[Pointer]) -> State[Pointer]:
        """A helper does not know the addresses that `Values` knows in its caller, so hand it those."""
        if not function.helper_called(call):
            return state
        known = function.fact(Values).before[call].items()
        free = ((key, value) for key, value in known if isinstance(key, str) and key not in self.build.fixed_units)
        passed: State[Pointer] = {key: pointer for key, value in free if (pointer := self._known(value))}
        return passed | state

    def _is_hidden(self, function: AsmFunction, call: Node, offset: int, pointer: Pointer) -> bool:
        if pointer.home is Home.STATIC or pointer.hidden_at or not pointer.is_certain:
            return False
        if offset < 0:
            locals_map = stack_map(function, LOCALS_MAP)
            return not locals_map or str(locals_map.symbol) == _NO_POINTERS
        area, at = function.area, offset - self.build.abi.frame_header
        if function.is_helper or not area or not (word := area.at(at)):
            return False
        is_scanned = word.is_pointer and at < function.symbol.args_size
        return not is_scanned or (area.is_result(at) and call.prog not in function.fact(_with_live_results))

    def after_call(self, function: AsmFunction, call: Node, state: State[Pointer]) -> State[Pointer]:
        """A Go function may change its arguments, and it sets its results."""
        area, bottom = function.area_of_callee(call), function.fact(Values).stack_offset(call)
        if bottom is None:
            return state
        start = bottom + self.build.abi.frame_header
        if not area:  # Its results could be in any word that the function does not name as a local.
            named = function.fact(_named_locals)
            return {key: each for key, each in state.items() if not isinstance(key, int) or key >= 0 or key in named}
        results = range(start + area.convention.results_offset, start + area.size)
        kept = {key: each for key, each in state.items() if key not in results}
        return kept | {start + word.offset: pointer_in(word, None) for _, word in _words(area.results)}


def _with_live_results(function: AsmFunction) -> set[Prog]:
    """The lines where GO_RESULTS_INITIALIZED is in force. It holds from its line on, whatever the branches."""
    index, found = 0, set()
    for prog in function.symbol.text:
        if prog.mnemonic == "PCDATA" and prog.operands[0].offset == _STACK_MAP_INDEX:
            index = prog.operands[1].offset
        elif index > 0:
            found.add(prog)
    return found


def _named_locals(function: AsmFunction) -> set[int]:
    """The words that are stored to by a name, as in `p-8(SP)`."""
    values, found = function.fact(Values), set[int]()
    for node in function.graph.nodes:
        access = node.effects.access
        if access and access.stores and any(operand.space == "SP" for operand in node.prog.operands):
            kind, start = values.address(node) or ("", 0)
            found.update(range(start, start + access.size, WORD) if kind == STACK else ())
    return found
