"""Follows the few kinds of value that the checks care about: constants, stack addresses and the return address.

Stack offsets count from SP as it was on entry, so the frame is below 0 and the arguments are above.
"""

from __future__ import annotations

from gotool.obj.addr import ADDRESS, CONSTANT, MEMORY, REGISTER, SHIFT, signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.subject import Subject
    from gotool.obj.addr import Addr

    #: A kind, and a number.
    Value = tuple[str, int]
    #: What is known of each register unit, and of each 8-byte stack slot by its offset.
    State = dict[str | int, Value]

NUMBER = "number"
STACK = "stack"  #: the address at this offset
SOMEWHERE_ON_STACK = ("somewhere on the stack", 0)
RETURN_ADDRESS = ("return address", 0)
LOST = "lost"  #: a register that should keep its value was overwritten, by the instruction at this pc

ZERO = (NUMBER, 0)
_MOVES, _ADDS, _SUBTRACTS = ("MOVD", "MOVV"), ("ADD", "ADDV", "ADDVU"), ("SUB", "SUBV", "SUBVU")


def is_on_stack(value: Value | None) -> bool:
    return value is not None and (value[0] == STACK or value is SOMEWHERE_ON_STACK)


def _sum(left: Value | None, right: Value | None, sign: int = 1) -> Value | None:
    if left and right and right[0] == NUMBER and (left[0] in (NUMBER, STACK) or not right[1]):
        return (left[0], signed(left[1] + sign * right[1])) if right[1] else left
    if left and right and left[0] == NUMBER and sign > 0:
        return _sum(right, left)
    return SOMEWHERE_ON_STACK if is_on_stack(left) != is_on_stack(right) else None


def _join(first: State, second: State) -> State:
    if first is second:
        return first
    joined = {}
    for key in first.keys() | second.keys():
        one, other = first.get(key), second.get(key)
        if one and (one == other or one[0] == LOST):
            joined[key] = one
        elif other and other[0] == LOST:
            joined[key] = other
        elif is_on_stack(one) or is_on_stack(other):
            joined[key] = SOMEWHERE_ON_STACK
    return joined


class Values:
    """`subject.fact(Values)`."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        backend = subject.backend
        (self.stack_pointer,), (self.link,) = backend.stack_pointer.units, backend.link_register.units
        self._kept: State = {self.link: RETURN_ADDRESS, **dict.fromkeys(backend.kept_zero, ZERO)}
        self.before = subject.graph.forward(self._kept | {self.stack_pointer: (STACK, 0)}, self.step, _join)

    def stack_offset(self, node: Node) -> int | None:
        """Where SP is before a node, if that is known."""
        kind, offset = self.before[node].get(self.stack_pointer, ("", 0))
        return offset if kind == STACK else None

    def address(self, node: Node, state: State | None = None) -> Value | None:
        """What a load or store accesses."""
        access, prog = node.effects.access, node.prog
        if not access:
            return None
        state = self.before[node] if state is None else state
        place = access.operand
        if prog.size > node.instruction.size and node.ends_prog and not (access.update or prog.code.surprise):
            place = next((operand for operand in prog.operands if operand.kind == MEMORY), place)
        place = self._subject.backend.on_stack(self._subject.function, place)
        if access.update == "post" and place.reg:
            return self._read(place.reg.operand, state)
        value = self._locate(place, state)
        # How SP is aligned beyond 8 bytes is not known, so neither is an address that the hardware rounds down.
        return SOMEWHERE_ON_STACK if access.align > 8 and is_on_stack(value) else value

    def _locate(self, place: Addr, state: State) -> Value | None:
        if not place.reg:
            return None
        start = _sum(self._read(place.reg.operand, state), (NUMBER, place.offset))
        return _sum(start, self._read(place.index, state)) if place.index else start

    def _read(self, operand: Addr, state: State) -> Value | None:
        if operand.kind == CONSTANT:
            return NUMBER, operand.offset
        if operand.kind == ADDRESS:
            return self._locate(self._subject.backend.on_stack(self._subject.function, operand), state)
        if operand.reg and (operand.kind == REGISTER or (operand.kind == SHIFT and not operand.offset)):
            return state.get(operand.reg.units[0]) if operand.reg.units else ZERO
        return None

    def _arithmetic(self, node: Node, state: State) -> tuple[tuple[str, ...], Value | None] | None:
        """The result of a move, sum or difference. Of an expansion, the line says more than its last instruction."""
        prog, effects = node.prog, node.effects
        operands = prog.operands
        if len(operands) > 1 and operands[0].kind in (CONSTANT, ADDRESS) and not prog.code.surprise:
            result, given = operands[-1], self._read(operands[0], state)
            if prog.mnemonic in _MOVES and result.kind == REGISTER and node.ends_prog:
                return result.units(), given
            if prog.mnemonic in _ADDS + _SUBTRACTS:  # the whole constant counts at the expansion's last instruction
                source, sign = self._read(operands[1], state), -1 if prog.mnemonic in _SUBTRACTS else 1
                return (result.units(), _sum(source, given, sign)) if node.ends_prog else (operands[1].units(), source)
        if not effects.op or not effects.sources:
            return None
        first, *others = [self._read(source, state) for source in effects.sources]
        if others:
            first = _sum(others[0], first, -1 if effects.op == "sub" else 1)
        return node.instruction.operands[-1].units(), first

    def step(self, node: Node, state: State) -> State:
        effects = node.effects
        changes: dict[str | int, Value | None] = {}
        if effects.flow == "call":
            changed = self._subject.changed_by_call(node)
            fixed = self._subject.build.fixed_units
            changes = {
                k: None for k in state if isinstance(k, str) and k not in fixed and (changed is None or k in changed)
            }
        if effects.writes:
            derived = any(is_on_stack(state.get(unit)) for unit in effects.reads) and not effects.flow
            for unit in effects.writes:
                changes[unit] = SOMEWHERE_ON_STACK if derived and unit[0] == "R" else None
            if found := self._arithmetic(node, state):
                changes |= dict.fromkeys(found[0], found[1])
            elif not effects.reads and node.instruction.row.name in ("xor", "subf"):  # of a register with itself
                changes |= dict.fromkeys(node.instruction.operands[-1].units(), ZERO)
        if effects.access:
            self._access(node, state, changes)
        for register, kept in self._kept.items():
            if changes.get(register, kept) != kept:
                changes[register] = LOST, node.pc
        if all(state.get(key) == value for key, value in changes.items()):
            return state
        return {key: value for key, value in (state | changes).items() if value}

    def _access(self, node: Node, state: State, changes: dict[str | int, Value | None]) -> None:
        access = node.effects.access
        assert access
        kind, offset = self.address(node, state) or ("", 0)
        if kind == STACK:
            data = [part for each in node.instruction.operands if each.kind != MEMORY for part in each.items or [each]]
            whole_words = access.size == 8 * len(data) and access.loads != access.stores
            if access.stores:
                changes |= {at: None for at in state if isinstance(at, int) and offset - 8 < at < offset + access.size}
            for number, operand in enumerate(data if whole_words else ()):
                if access.stores:
                    changes[offset + 8 * number] = self._read(operand, state)
                else:
                    changes |= dict.fromkeys(operand.units(), state.get(offset + 8 * number))
        if access.update and access.operand.reg:
            changes |= dict.fromkeys(access.operand.reg.units, self._locate(access.operand, state))
