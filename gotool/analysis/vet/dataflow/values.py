"""Follows the few kinds of value that the checks care about: constants, addresses and the return address.

Stack offsets count from SP as it was on entry, so the frame is below 0 and the arguments are above.
"""

from __future__ import annotations

from gotool.isa.instruction import Flow
from gotool.obj.addr import ADDRESS, CONSTANT, MEMORY, REGISTER, SHIFT, SymbolRef, signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.package import AsmFunction
    from gotool.obj.addr import Addr
    from gotool.obj.prog import Prog

    #: A kind and a number, or a symbol and an offset from its address.
    Value = tuple[str | SymbolRef, int]
    #: What is known of each register unit, and of each 8-byte stack slot by its offset. Under `(unit,)` is the pc
    #: of the line that last changed SP, or that spoiled a register that should keep its value.
    Key = str | int | tuple[str]
    State = dict[Key, Value]

NUMBER = "number"
STACK = "stack"  #: The number is an offset from SP on entry.
IN_FRAME = ("somewhere", -1)  #: An unknown offset from an address in the frame.
ON_STACK = ("somewhere", 0)  #: An unknown offset from any stack address.
RETURN_ADDRESS = ("return address", 0)
ZERO = (NUMBER, 0)
_CULPRIT = "culprit"

_MOST_KNOWN = 96  # Past this many registers and slots no further slot is followed, so that each step stays cheap.


def is_on_stack(value: Value | None) -> bool:
    return value is not None and (value[0] == STACK or value in (IN_FRAME, ON_STACK))


def _somewhere(*values: Value | None) -> Value | None:
    """What is left of stack addresses after a change that we cannot follow."""
    offsets = [value[1] for value in values if value and is_on_stack(value)]
    return None if not offsets else IN_FRAME if max(offsets) < 0 else ON_STACK


def transferred(node: Node) -> list[Addr]:
    """The registers that a load or store moves, in address order."""
    return [part for each in node.instruction.operands if each.kind != MEMORY for part in each.items or [each]]


def _sum(left: Value | None, right: Value | None, sign: int = 1) -> Value | None:
    if (
        left
        and right
        and right[0] == NUMBER
        and (left[0] in (NUMBER, STACK) or isinstance(left[0], SymbolRef) or not right[1])
    ):
        return (left[0], signed(left[1] + sign * right[1])) if right[1] else left
    if left and right and left[0] == NUMBER and sign > 0:
        return _sum(right, left)
    return _somewhere(left, right) if is_on_stack(left) != is_on_stack(right) else None


def _shifted(value: Value | None, count: int) -> Value | None:
    return (NUMBER, signed(value[1] << count % 64)) if value and value[0] == NUMBER else None


def _join(first: State, second: State) -> State:
    if first is second or first == second:
        return first
    joined = {}
    for key in first.keys() | second.keys():
        one, other = first.get(key), second.get(key)
        if isinstance(key, tuple) or one == other:
            joined[key] = one or second[key]
        elif somewhere := _somewhere(one, other):
            joined[key] = somewhere
    return joined


def _zeros_spoiled(helper: AsmFunction) -> list[str]:
    """The zero registers that a helper may leave non-zero for its caller."""
    values, exits = helper.fact(Values), [node for node in helper.graph.nodes if node.returns]
    return [unit for unit in helper.backend.kept_zero if any(values.culprit(node, unit) for node in exits)]


class Values:
    """What is known of the registers and the stack before each node of a function."""

    def __init__(self, function: AsmFunction) -> None:
        self._function = function
        self._idioms, self._integers = function.build.idioms, function.build.integer_units
        backend = function.backend
        (self.stack_pointer,), (self.link,) = backend.stack_pointer.units, backend.link_register.units
        self._kept = {self.link: RETURN_ADDRESS, **dict.fromkeys(backend.kept_zero, ZERO)}
        self._followed = {*self._integers, *self._kept}
        on_entry: State = {self.stack_pointer: (STACK, 0)}
        on_entry.update(self._kept.items())
        self.before = function.graph.forward(on_entry, self.step, _join)

    def entered_with(self, state: State) -> dict[Node, State]:
        """The states before a helper's nodes, with offsets that count from its caller's SP on entry."""
        return self._function.graph.forward(state, self.step, _join)

    def stack_offset(self, node: Node) -> int | None:
        """Where SP is before a node, if that is known."""
        kind, offset = self.before[node].get(self.stack_pointer, ("", 0))
        return offset if kind == STACK else None

    def culprit(self, node: Node, unit: str) -> Prog | None:
        """The line that, on some path to a node, last changed SP, or spoiled the link or a zero register."""
        found = self.before[node].get((unit,))
        return self._function.symbol.prog_at(found[1]) if found else None

    def address(self, node: Node, state: State | None = None) -> Value | None:
        """What a load or store accesses, before any rounding by the hardware."""
        access, prog = node.effects.access, node.prog
        if not access:
            return None
        state = self.before[node] if state is None else state
        place = access.operand
        if prog.code.relocations:
            return next((self._locate(each, state) for each in prog.operands if each.kind == MEMORY), None)
        if prog.size > node.instruction.size and node.ends_prog and not (access.update or prog.code.surprise):
            place = next((operand for operand in prog.operands if operand.kind == MEMORY), place)
        place = self._function.backend.on_stack(self._function.symbol, place)
        if access.update == "post" and place.reg:
            return self.read(place.reg.operand, state)
        return self._locate(place, state)

    def _locate(self, place: Addr, state: State) -> Value | None:
        if place.space == "SB" and place.symbol:
            return None if place.index else (place.symbol, place.offset)
        if not place.reg:
            return None
        start = _sum(self.read(place.reg.operand, state), (NUMBER, place.offset))
        return _sum(start, self.read(place.index, state)) if place.index else start

    def read(self, operand: Addr, state: State) -> Value | None:
        """The value of a source operand, if it is known."""
        if operand.kind == CONSTANT:
            return NUMBER, operand.offset
        if operand.kind == ADDRESS:
            return self._locate(self._function.backend.on_stack(self._function.symbol, operand), state)
        if not operand.reg or operand.kind not in (REGISTER, SHIFT):
            return None
        value = state.get(operand.reg.units[0]) if operand.reg.units else ZERO
        if operand.kind == SHIFT and operand.offset:
            return _shifted(value, operand.offset) if operand.suffix == "<<" else None
        return value

    def _arithmetic(self, node: Node, state: State) -> tuple[tuple[str, ...], Value | None] | None:
        """The result of a move, sum or difference. Of an expansion, the line says more than its last instruction."""
        prog, effects, idioms = node.prog, node.effects, self._idioms
        operands = prog.operands
        if len(operands) > 1 and operands[0].kind in (CONSTANT, ADDRESS) and not prog.code.surprise:
            result, given = operands[-1], self.read(operands[0], state)
            if prog.mnemonic == idioms.move and result.kind == REGISTER and node.ends_prog:
                return result.units(), given
            if prog.mnemonic == idioms.left_shift:
                return result.units(), _shifted(self.read(operands[1], state), operands[0].offset)
            if sign := (prog.mnemonic in idioms.adds) - (prog.mnemonic in idioms.subtracts):
                source = self.read(operands[1], state)  # The whole constant counts at the expansion's end.
                return (result.units(), _sum(source, given, sign)) if node.ends_prog else (operands[1].units(), source)
        if not effects.op or not effects.sources or prog.code.relocations:
            return None
        first, *others = [self.read(source, state) for source in effects.sources]
        if others:
            first = _sum(others[0], first, -1 if effects.op == "sub" else 1)
        return node.instruction.operands[-1].units(), first

    def step(self, node: Node, state: State) -> State:
        effects = node.effects
        is_plain = not effects.flow and not effects.access and not effects.op
        if is_plain and effects.writes.isdisjoint(self._followed) and effects.writes.isdisjoint(state):
            return state  # This is the quick way for most vector instructions.
        changes = self._changes(node, state)
        for unit, kept in self._kept.items():
            if unit in changes:
                changes[(unit,)] = None if changes[unit] == kept else (_CULPRIT, node.pc)
        if self.stack_pointer in changes and not node.prog.inserted:
            changes[(self.stack_pointer,)] = _CULPRIT, node.pc
        if all(state.get(key) == value for key, value in changes.items()):
            return state
        return {key: value for key, value in (state | changes).items() if value}

    def _changes(self, node: Node, state: State) -> dict[Key, Value | None]:
        effects = node.effects
        changes: dict[Key, Value | None] = {}
        if effects.flow is Flow.CALL:
            changed = self._function.changed_by_call(node)
            free = {key for key in state if isinstance(key, str)} - self._function.build.fixed_units
            changes = dict.fromkeys(free if changed is None else free & changed)
        if node.callee and (helper := self._function.helper_called(node)):
            changes |= dict.fromkeys(helper.fact(_zeros_spoiled))
        if effects.writes:
            derived = None if effects.flow else _somewhere(*map(state.get, effects.reads))
            for unit in effects.writes:
                changes[unit] = derived if unit in self._integers else None
            if found := self._arithmetic(node, state):
                changes |= dict.fromkeys(found[0], found[1])
            elif not effects.reads and node.instruction.row.name in self._idioms.zeroing:
                changes |= dict.fromkeys(node.instruction.operands[-1].units(), ZERO)
            elif counter := self._idioms.counting.get(node.instruction.row.name):
                changes[counter] = _sum(state.get(counter), (NUMBER, -1))
        if effects.access:
            self._access(node, state, changes)
        return changes

    def _access(self, node: Node, state: State, changes: dict[Key, Value | None]) -> None:
        access = node.effects.access
        assert access
        kind, offset = self.address(node, state) or ("", 0)
        if kind == STACK:
            registers = transferred(node)
            whole_words = access.size == 8 * len(registers) and access.loads != access.stores
            if access.stores:
                changes |= {at: None for at in state if isinstance(at, int) and offset - 8 < at < offset + access.size}
            for number, operand in enumerate(registers if whole_words else ()):
                if access.loads:
                    changes |= dict.fromkeys(operand.units(), state.get(offset + 8 * number))
                elif len(state) < _MOST_KNOWN:
                    changes[offset + 8 * number] = self.read(operand, state)
        if access.update and access.operand.reg:
            changes |= dict.fromkeys(access.operand.reg.units, self._locate(access.operand, state))
