"""A function's control-flow graph, one node a decoded machine instruction, and data flow over it."""

from __future__ import annotations

from heapq import heappop, heappush
from operator import attrgetter

from gotool.isa.instruction import Flow
from gotool.obj.addr import BRANCH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import TypeVar

    from gotool.arch.base import Backend
    from gotool.isa.instruction import Effects, Instruction
    from gotool.obj.addr import SymbolRef
    from gotool.obj.prog import Prog
    from gotool.obj.symbol import Function

    #: The instruction of each word, with its effects, or None for a word that is unknown.
    Decoded = dict[int, tuple[Instruction, Effects] | None]
    State = TypeVar("State")
    Vertex = TypeVar("Vertex")


class Node:
    """One machine instruction, in its place in a function."""

    __slots__ = ("callee", "effects", "falls_out", "instruction", "pc", "predecessors", "prog", "successors")

    def __init__(self, pc: int, prog: Prog, instruction: Instruction, effects: Effects) -> None:
        self.pc = pc
        self.prog = prog
        self.instruction = instruction
        self.effects = effects
        self.callee: SymbolRef | None = None  #: The symbol that it calls or jumps to.
        self.successors: list[Node] = []
        self.predecessors: list[Node] = []
        self.falls_out = False  #: Whether it can go on into data, or into another function.

    @property
    def returns(self) -> bool:
        return self.effects.flow is Flow.RETURN

    @property
    def is_tail_call(self) -> bool:
        return self.effects.flow is Flow.JUMP and self.callee is not None

    @property
    def is_raw(self) -> bool:
        """Whether it is written as a number, so that the assembler knows nothing of it."""
        return self.prog.mnemonic in ("WORD", "DWORD", "LONG")

    @property
    def is_opaque(self) -> bool:
        """Whether it stores to a place that its row does not describe."""
        return "opaque" in self.instruction.row.traits

    @property
    def ends_prog(self) -> bool:
        return self.pc + self.instruction.size == self.prog.pc + self.prog.size


class Graph:
    """The instructions that a function's entry leads to. Tables among the code are not mistaken for instructions."""

    def __init__(self, function: Function, backend: Backend, decoded: Decoded | None = None) -> None:
        """Graphs for one target may share `decoded`, so that each word is decoded once."""
        self.function = function
        self.undecoded: dict[Prog, int] = {}  #: The reachable words that no row describes. Paths end at them.
        self._backend = backend
        self._decoded = {} if decoded is None else decoded
        self._callees = {relocation.offset: relocation.symbol for relocation in function.relocations if relocation.size}
        #: The Prog of each word of code. Literal pools and padding are left out.
        self._progs = {
            pc: prog
            for prog in function.text
            if not (prog.code.is_data and prog.inserted)
            for pc in range(prog.pc, prog.pc + prog.size, 4)
        }
        self._at: dict[int, Node | None] = {}
        pending = [first] if (first := self._add(0)) else []
        while pending:
            node = pending.pop()
            for pc in self._next_addresses(node) if node.effects.flow else (node.pc + node.instruction.size,):
                if pc in self._at:
                    following = self._at[pc]
                elif following := self._add(pc):
                    pending.append(following)
                if following:
                    node.successors.append(following)
                    following.predecessors.append(node)
                elif pc not in self._progs:
                    node.falls_out = True
        self.nodes = [node for pc in sorted(self._at) if (node := self._at[pc])]

    def node_at(self, pc: int) -> Node | None:
        """The instruction at an offset, if the entry leads to it."""
        return self._at.get(pc)

    def _add(self, pc: int) -> Node | None:
        self._at[pc] = None
        if not (prog := self._progs.get(pc)):
            return None
        backend = self._backend
        word = backend.fetch(self.function.data, pc)
        if word not in self._decoded:
            instruction = backend.table.decode(word) or backend.outline(word)
            self._decoded[word] = (instruction, backend.effects(instruction)) if instruction else None
        if not (decoded := self._decoded[word]):
            self.undecoded[prog] = word
            return None
        node = self._at[pc] = Node(pc, prog, *decoded)
        if node.effects.flow:
            node.callee = self._callees.get(pc)
        return node

    def _next_addresses(self, node: Node) -> Iterator[int]:
        effects, flow = node.effects, node.effects.flow
        if flow is Flow.CALL and not node.prog.written:
            return  # This call grows the stack, and then the function starts again as it first did.
        if flow in (Flow.CALL, Flow.SYSCALL) or effects.conditional:
            yield node.pc + node.instruction.size
        if flow in (Flow.JUMP, Flow.BRANCH) and not node.callee:
            if effects.displacement is not None:
                yield node.pc + effects.displacement
            else:  # A jump through a register may go to any label whose address is taken.
                taken = (prog for prog in self.function.text if prog.target and prog.operands[-1].kind != BRANCH)
                yield from {prog.target.pc for prog in taken if prog.target}

    def forward(
        self, initial: State, step: Callable[[Node, State], State], join: Callable[[State, State], State]
    ) -> dict[Node, State]:
        """The state before each node. `step` and `join` must not change the states that they are given."""
        return _solve(dict.fromkeys(self.nodes[:1], initial), step, join, 1)

    def backward(
        self, initial: State, step: Callable[[Node, State], State], join: Callable[[State, State], State]
    ) -> dict[Node, State]:
        """The state after each node; `step` gives the one before it."""
        return _solve(dict.fromkeys(self.nodes, initial), step, join, -1)


def _solve(
    states: dict[Node, State], step: Callable[[Node, State], State], join: Callable[[State, State], State], way: int
) -> dict[Node, State]:
    """Iterate until no state changes. Address order settles each loop before the code that follows it."""
    queued = {way * node.pc: node for node in states}
    order = sorted(queued)
    onwards, inwards = (attrgetter("successors"), attrgetter("predecessors"))[::way]
    while order:
        if not (node := queued.pop(heappop(order), None)):
            continue
        outcome, neighbours = step(node, states[node]), onwards(node)
        # Within a basic block there is nothing to join, or to queue.
        while len(neighbours) == 1 and len(inwards(neighbours[0])) == 1 and neighbours[0].pc and node.pc:
            node = neighbours[0]
            queued.pop(way * node.pc, None)
            states[node] = outcome
            outcome, neighbours = step(node, outcome), onwards(node)
        for neighbour in neighbours:
            if neighbour not in states:
                states[neighbour] = outcome
            elif (joined := join(states[neighbour], outcome)) != states[neighbour]:
                states[neighbour] = joined
            else:
                continue
            if way * neighbour.pc not in queued:
                queued[way * neighbour.pc] = neighbour
                heappush(order, way * neighbour.pc)
    return states


def components(vertices: Iterable[Vertex], successors: Callable[[Vertex], Iterable[Vertex]]) -> list[list[Vertex]]:
    """The strongly connected components of any graph, each after all that it leads to.

    This is Tarjan's algorithm with a stack of its own, since a chain of calls can be deeper than Python's.
    """
    found: list[list[Vertex]] = []
    lowest: dict[Vertex, float] = {}  # The lowest place in `waiting` that each can reach, or infinity once it is done.
    waiting: list[Vertex] = []
    path: list[tuple[Vertex, int, Iterator[Vertex]]] = []

    def enter(vertex: Vertex) -> None:
        lowest[vertex] = len(waiting)
        path.append((vertex, len(waiting), iter(successors(vertex))))
        waiting.append(vertex)

    for root in vertices:
        if root not in lowest:
            enter(root)
        while path:
            vertex, place, unvisited = path[-1]
            if (following := next((each for each in unvisited if each not in lowest), None)) is not None:
                enter(following)
                continue
            path.pop()
            lowest[vertex] = min(lowest[each] for each in (vertex, *successors(vertex)))
            if lowest[vertex] == place:
                found.append(waiting[place:])
                lowest |= dict.fromkeys(found[-1], float("inf"))
                del waiting[place:]
    return found
