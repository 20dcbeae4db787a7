"""Finds which ways each conditional branch goes, at the cost of two jumps and no call of Python.

The CPU tells only which code it has entered, and a branch's target may be entered by another way. So each branch is
replaced with a jump to a *fork*, where each direction has an instruction of its own:

    the branch, to the third word | a jump to what follows the branch | a jump to the branch's target
"""

from __future__ import annotations

from gotool.analysis.coverage.profile import sites
from gotool.analysis.test.guards.addresses import FORKS, FORKS_END
from gotool.arch import backend
from gotool.arch.patching import patching_of
from gotool.emu.code import Code
from gotool.isa.instruction import Flow
from gotool.obj.addr import BRANCH, branch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.test.linked import Linked
    from gotool.obj.symbol import Function

_FORK_BYTES = 12


class Forks:
    def __init__(self, linked: Linked) -> None:
        self._linked, self._executable = linked, linked.machine.executable
        self._backend, self._branches = backend(self._executable.arch), patching_of(self._executable.arch)
        self._forks: list[tuple[Function, int]] = []  # Each branch's function, and its offset there.
        for symbol in linked.entries:
            for offset in [pc for site in sites(self._backend, {symbol: 0}) for pc, _ in site.branches]:
                self._add(symbol, offset)

    def _add(self, symbol: Function, offset: int) -> None:
        pc, fork = self._linked.address_of(symbol, offset), FORKS + _FORK_BYTES * len(self._forks)
        words = self._fork_words(pc, fork) if fork + _FORK_BYTES <= FORKS_END else []
        if words and None not in words and pc not in self._linked.machine.cpu.code.stops:
            code = b"".join([(word or 0).to_bytes(4, self._executable.byte_order) for word in words])
            self._linked.machine.cpu.load(Code(fork, code[:_FORK_BYTES], strict=False))
            self._linked.machine.cpu.load(Code(pc, code[_FORK_BYTES:]))
            self._forks.append((symbol, offset))

    def _fork_words(self, pc: int, fork: int) -> list[int | None]:
        """The fork's words, and the jump to it."""
        instruction, jump = self._backend.decode(self._executable.read(pc, 8)), self._branches.jump_by
        effects = self._backend.effects(instruction) if instruction else None
        if not (instruction and effects and effects.conditional) or effects.flow in (Flow.CALL, Flow.TRAP):
            return []
        if effects.displacement is None:
            test, taken = self._branches.split_indirect(instruction.word)
            return [test, jump(pc - fork), taken, jump(fork - pc)]
        operands = tuple(branch(8) if each.kind == BRANCH else each for each in instruction.operands)
        return [
            instruction.row.encode(operands),
            jump(pc - fork),
            jump(pc + effects.displacement - fork - 8),
            jump(fork - pc),
        ]

    def directions(self) -> Iterator[tuple[Function, int, bool]]:
        """Each direction that a branch has gone in: the branch's function and offset, and whether it was taken."""
        reached = self._linked.machine.cpu.reached
        for index, (symbol, offset) in enumerate(self._forks):
            fork = FORKS + _FORK_BYTES * index
            yield from ((symbol, offset, is_taken) for is_taken in (False, True) if fork + 4 + 4 * is_taken in reached)
