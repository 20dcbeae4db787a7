"""Which bytes of a vector register an instruction moves where, for following values lane by lane.

The answer may name more sources than a byte really has, but never fewer. An instruction that is not known here is
taken to mix all that it reads into all that it writes.
"""

from __future__ import annotations

from gotool.arch import TARGETS
from gotool.isa.row import MERGE, READ_WRITE, WRITE
from gotool.obj.addr import ELEMENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gotool.isa.instruction import Effects, Instruction
    from gotool.obj.addr import Addr

    #: A register's unit or ACCESSED, and some of its bytes. None is all of a register that has no lanes.
    Span = tuple[str, range | None]

ACCESSED = "memory"  #: Stands for the bytes that the instruction loads or stores.


class Transfer:
    """Some bytes get values that are computed from others."""

    __slots__ = ("destination", "keeps", "lane", "sources")

    def __init__(self, destination: Span, sources: Sequence[Span], lane: int = 0, *, keeps: bool = False) -> None:
        self.destination = destination
        self.sources = sources
        self.lane = lane  #: Unless 0, each lane of this many bytes depends only on the same lane of each source.
        self.keeps = keeps  #: Whether the register's other bytes stay as they are. Otherwise they become zeros.


class Lanes:
    """A target's vector registers. A subclass says what is particular to it."""

    width = 16  #: The bytes of the widest register.
    banks: tuple[str, ...]  #: Those of the registers that are a vector or a part of one.
    element_sizes: Mapping[str, int]  #: By the suffix of an element.

    def source_bytes(self, instruction: Instruction, operand: Addr) -> range:
        """The bytes of a register that an instruction reads."""
        return range(self.width)

    def destination_bytes(self, instruction: Instruction, operand: Addr) -> range:
        return self.element(operand) if operand.kind == ELEMENT else range(self.width)

    def keeps_the_rest(self, operand: Addr) -> bool:
        return operand.kind == ELEMENT

    def lane(self, instruction: Instruction) -> int:
        """The bytes of the lanes that an instruction keeps apart, or 0."""
        return 0

    def is_in_order(self, instruction: Instruction) -> bool:
        """Whether a load or a store puts consecutive lanes at consecutive addresses, a register after the other."""
        return False

    def element(self, operand: Addr) -> range:
        size = self.element_sizes[operand.suffix]
        return range(operand.offset * size, (operand.offset + 1) * size)

    def transfers(self, instruction: Instruction, effects: Effects) -> list[Transfer]:
        """All that an instruction writes, but for an updated base. The list is empty if it has no vector operand."""
        roles = zip(instruction.row.roles, instruction.operands, strict=True)
        written = [each for role, operand in roles if role in (WRITE, READ_WRITE, MERGE) for each in _items(operand)]
        read = [each for operand in effects.sources for each in _items(operand) if effects.reads & {*each.units()}]
        if not any(map(self._is_vector, (*written, *read))):
            return []
        if effects.access and effects.access.size and self.is_in_order(instruction):
            return list(self._in_order(instruction, effects, written if effects.access.loads else read))
        spans = {each.units()[0]: each for each in read if self._is_vector(each) and len(each.units()) == 1}
        sources: list[Span] = [(unit, None) for unit in effects.reads if unit not in spans]
        sources += [
            (each.units()[0], self.source_bytes(instruction, each)) for each in read if each.units()[0] in spans
        ]
        sources += [(ACCESSED, None)] if effects.access and effects.access.loads else []
        return list(self._mixed(instruction, effects, written, sources))

    def _mixed(
        self, instruction: Instruction, effects: Effects, written: list[Addr], sources: list[Span]
    ) -> Iterator[Transfer]:
        vectors = {each.units()[0]: each for each in written if self._is_vector(each) and len(each.units()) == 1}
        for unit in effects.writes:
            operand = vectors.get(unit)
            old: list[Span] = (
                [(unit, None)] if unit in effects.merges and not (operand and operand.kind == ELEMENT) else []
            )
            if operand:
                destination = unit, self.destination_bytes(instruction, operand)
                yield Transfer(destination, sources + old, self.lane(instruction), keeps=self.keeps_the_rest(operand))
            else:
                yield Transfer((unit, None), sources + old)
        if effects.access and effects.access.stores:
            yield Transfer((ACCESSED, None), sources)

    def _in_order(self, instruction: Instruction, effects: Effects, registers: list[Addr]) -> Iterator[Transfer]:
        assert effects.access
        size, lane = effects.access.size // len(registers), self.lane(instruction) or 1
        for index, operand in enumerate(registers):
            register = operand.units()[0], self.element(operand) if operand.kind == ELEMENT else range(size)
            memory = ACCESSED, range(index * size, (index + 1) * size)
            if effects.access.loads:
                yield Transfer(register, [memory], lane, keeps=self.keeps_the_rest(operand))
            else:
                yield Transfer(memory, [register], lane)

    def _is_vector(self, operand: Addr) -> bool:
        return operand.reg is not None and operand.reg.bank in self.banks


def _items(operand: Addr) -> Sequence[Addr]:
    return operand.items or (operand,)


def lanes_of(arch: str) -> Lanes:
    found: Lanes = __import__(f"gotool.arch.{TARGETS[arch]}.transfers", fromlist=["LANES"]).LANES
    return found
