"""A forward analysis of what registers and stack words hold, which goes into helpers and comes back out."""

from __future__ import annotations

from functools import partial
from typing import Generic, TypeVar

from gotool.analysis.vet.dataflow.values import NUMBER, STACK, Values, transferred
from gotool.isa.instruction import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.flow import Node
    from gotool.analysis.vet.package import AsmFunction, Build
    from gotool.obj.addr import Addr

Held = TypeVar("Held")
#: What each register unit holds, and each word of the stack, by its offset from SP on entry.
State = dict[str | int, Held]

WORD = 8
_MOST_HELD = 1000  # With more values than this, no further word of the stack is followed.
_DEEPEST = 40  # A helper that is nested deeper is not followed.
_MOST_VISITS = 2000  # Nor is one that a package has already entered in this many different states.


def stored_operands(node: Node) -> list[Addr]:
    """The registers whose values a store writes to memory, in address order."""
    return [part for source in node.effects.sources for part in source.items or [source] if part.reg]


class Tracker(Generic[Held]):
    """A subclass says what instructions compute, and this class moves the values through the stack and calls."""

    def __init__(self, build: Build) -> None:
        self.build = build
        self.gave_up: list[tuple[AsmFunction, Node]] = []  #: The calls and stores that were past the limits.
        self._solved: dict[AsmFunction, dict[object, dict[Node, State[Held]]]] = {}
        self._walked: dict[object, set[object]] = {}
        self._depth = 0

    def join(self, one: Held | None, other: Held | None) -> Held | None:
        """What a place holds where two paths meet. None is a value of which nothing is known."""
        raise NotImplementedError

    def compute(self, function: AsmFunction, node: Node, state: State[Held]) -> dict[str | int, Held | None]:
        """The changes that a node makes, unless it is a call or moves whole words to or from the stack."""
        raise NotImplementedError

    def before_call(self, function: AsmFunction, call: Node, state: State[Held]) -> State[Held]:
        return state

    def after_call(self, function: AsmFunction, call: Node, state: State[Held]) -> State[Held]:
        """The state after a call that is not followed. The registers that it may change are already forgotten."""
        return state

    def held(self, function: AsmFunction, node: Node, operand: Addr, state: State[Held]) -> Held | None:
        units = operand.units()
        return state.get(units[0]) if units else None

    def number(self, function: AsmFunction, node: Node, operand: Addr) -> int | None:
        """An operand's value, if it is a constant or a register that is known to hold one."""
        values = function.fact(Values)
        kind, number = values.read(operand, values.before[node]) or ("", 0)
        return number if kind == NUMBER else None

    def states(self, function: AsmFunction, on_entry: State[Held]) -> dict[Node, State[Held]]:
        """The state before each node."""
        solved, key = self._solved.setdefault(function, {}), frozenset(on_entry.items())
        if key not in solved:
            self._depth += 1
            try:
                solved[key] = function.graph.forward(on_entry, partial(self.step, function), self._join_states)
            finally:
                self._depth -= 1
        return solved[key]

    def walk(
        self, function: AsmFunction, on_entry: State[Held], purpose: object = None
    ) -> Iterator[tuple[AsmFunction, Node, State[Held]]]:
        """Each node of a function and of the helpers that it enters, with the state before it.

        A helper is left out if an earlier walk with the same purpose entered it in the same state.
        """
        pending, seen = [(function, on_entry)], self._walked.setdefault(purpose, set())
        while pending:
            inner, entry = pending.pop()
            for node, state in self.states(inner, entry).items():
                yield inner, node, state
                if node.callee and (helper := inner.helper_called(node)):
                    passed = self._passed(inner, node, self.before_call(inner, node, state))
                    if (key := (helper, frozenset(passed.items()))) not in seen and self._is_solved(*key):
                        seen.add(key)
                        pending.append((helper, passed))

    def _is_solved(self, function: AsmFunction, key: object) -> bool:
        return key in self._solved.get(function, ())

    def _join_states(self, first: State[Held], second: State[Held]) -> State[Held]:
        if first is second or first == second:
            return first
        joined = ((key, self.join(first.get(key), second.get(key))) for key in first.keys() | second.keys())
        return {key: value for key, value in joined if value is not None}

    def step(self, function: AsmFunction, node: Node, state: State[Held]) -> State[Held]:
        """The state after a node."""
        if (node.effects.flow is Flow.CALL and node.prog.written) or node.is_tail_call:
            return self._call(function, node, self.before_call(function, node, state))
        changes = self.compute(function, node, state)
        if node.effects.access:
            changes |= self._through_stack(function, node, state)
        if all(state.get(key) == value for key, value in changes.items()):
            return state
        return {key: value for key, value in (state | changes).items() if value is not None}

    def _through_stack(self, function: AsmFunction, node: Node, state: State[Held]) -> dict[str | int, Held | None]:
        access = node.effects.access
        kind, start = function.fact(Values).address(node) or ("", 0)
        if kind != STACK or not access:
            return {}
        changes: dict[str | int, Held | None] = {}
        if access.stores:
            changes = {at: None for at in state if isinstance(at, int) and start - WORD < at < start + access.size}
        registers, words = transferred(node), range(start, start + access.size - WORD + 1, WORD)
        if access.loads == access.stores or not registers:
            return changes
        for index, at in enumerate(words):  # A vector takes several words, and counts as holding any of them.
            operand = registers[index * len(registers) // len(words)]
            if access.stores and len(state) > _MOST_HELD:
                self.gave_up.append((function, node))
            elif access.stores and len(words) == len(registers):
                changes[at] = self.held(function, node, operand, state)
            elif access.loads and at in state:
                changes |= dict.fromkeys(operand.units(), state[at])
        return changes

    def _call(self, function: AsmFunction, call: Node, state: State[Held]) -> State[Held]:
        if helper := function.helper_called(call):
            passed = self._passed(function, call, state)
            is_known = self._is_solved(helper, frozenset(passed.items()))
            if is_known or (self._depth < _DEEPEST and len(self._solved.get(helper, ())) < _MOST_VISITS):
                return self._returned(function, call, helper, passed, state)
            self.gave_up.append((function, call))
        changed, fixed = function.changed_by_call(call), self.build.fixed_units
        lost = {
            key for key in state if isinstance(key, str) and key not in fixed and (changed is None or key in changed)
        }
        return self.after_call(function, call, {key: value for key, value in state.items() if key not in lost})

    def _passed(self, function: AsmFunction, call: Node, state: State[Held]) -> State[Held]:
        """A state as a helper sees it, with offsets that count from SP at the call."""
        return _rebased(state, function.fact(Values).stack_offset(call), -1)

    def _returned(
        self, function: AsmFunction, call: Node, helper: AsmFunction, passed: State[Held], state: State[Held]
    ) -> State[Held]:
        exits = [(node, at) for node, at in self.states(helper, passed).items() if node.returns or node.is_tail_call]
        result: State[Held] | None = None
        for node, before in exits:
            after = self.step(helper, node, before)
            result = after if result is None else self._join_states(result, after)
        return state if result is None else _rebased(result, function.fact(Values).stack_offset(call), 1)


def _rebased(state: State[Held], offset: int | None, way: int) -> State[Held]:
    """Move a state into a helper that is called with SP at an offset, or with `way` 1 back out. Words below SP go."""
    moved: State[Held] = {key: value for key, value in state.items() if isinstance(key, str)}
    if offset is not None:
        lowest = offset if way < 0 else 0
        moved |= {key + way * offset: value for key, value in state.items() if isinstance(key, int) and key >= lowest}
    return moved
