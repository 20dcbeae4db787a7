"""A decoded instruction, and what it does to registers, memory and the flow of control."""

from __future__ import annotations

from enum import StrEnum

from gotool.isa.row import MERGE, READ, READ_WRITE, WRITE
from gotool.obj.addr import BRANCH, MEMORY, format_instruction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.row import Row
    from gotool.obj.addr import Addr


class Flow(StrEnum):
    """Where control goes after an instruction. The values are those of a row's `flow=` trait."""

    NEXT = ""  #: on to the next instruction. This is the only member that is false.
    JUMP = "jump"
    BRANCH = "branch"  #: to its target or to the next instruction
    CALL = "call"
    RETURN = "return"
    TRAP = "trap"  #: nowhere: the program stops
    SYSCALL = "syscall"


class Instruction:
    __slots__ = ("effects", "operands", "row", "word")

    def __init__(self, row: Row, word: int, operands: tuple[Addr, ...]) -> None:
        self.row = row
        self.word = word
        self.operands = operands  #: one for each of the row's fields; a BRANCH's offset is in bytes
        self.effects: Effects | None = None  #: kept here by `Backend.effects`

    @property
    def size(self) -> int:
        return self.row.size

    def __getitem__(self, field_name: str) -> Addr:
        return self.operands[self.row.field_names.index(field_name)]

    def __str__(self) -> str:
        return format_instruction(self.row.mnemonics[0] if self.row.mnemonics else self.row.name, self.operands)

    def __repr__(self) -> str:
        return f"<Instruction {self.word:08x} {self}>"


class Access:
    """A load, a store or both, at `operand`'s base, offset and index."""

    __slots__ = ("align", "loads", "operand", "size", "stores", "update")

    def __init__(self, operand: Addr, traits: dict[str, str]) -> None:
        self.operand = operand
        self.loads = "load" in traits
        self.stores = "store" in traits
        self.size = int(traits.get("load") or traits.get("store") or 0)  #: 0 if known only when it runs
        self.update = traits.get("update", "")  #: "pre", "post" or ""
        self.align = int(traits.get("align", 1))


class Effects:
    """What a row's roles and traits say of one instruction. Registers are given as `Register.units`."""

    __slots__ = ("access", "conditional", "displacement", "flow", "merges", "op", "reads", "sources", "writes")

    def __init__(self, instruction: Instruction) -> None:
        traits = instruction.row.traits
        #: Registers whose values it uses, those that form an address aside.
        self.reads = set(filter(None, traits.get("reads", "").split(",")))
        #: Registers that it changes, an updated base aside.
        self.writes = set(filter(None, traits.get("writes", "").split(",")))
        self.merges: set[str] = set()  #: those of `writes` that keep part of their old value
        self.sources: list[Addr] = []  #: the operands that it reads, in order
        self.access: Access | None = None
        self.op = traits.get("op", "")
        self.flow = Flow(traits.get("flow", ""))
        self.conditional = self.flow is Flow.BRANCH or "conditional" in traits
        self.displacement: int | None = None  #: bytes to its target, unless that is in a register
        for role, operand in zip(instruction.row.roles, instruction.operands, strict=True):
            if operand.kind == BRANCH:
                self.displacement = operand.offset
            elif operand.kind == MEMORY and ("load" in traits or "store" in traits):
                self.access = Access(operand, traits)
            else:
                self._use(role, operand)
        named = [str(source) for source in self.sources if source.units()]
        if "cancels" in traits and len(named) > 1 and len(set(named)) == 1:
            self.reads -= {unit for source in self.sources for unit in source.units()}

    def _use(self, role: str, operand: Addr) -> None:
        units = operand.units()
        if role in (READ, READ_WRITE):
            self.reads.update(units)
            self.sources.append(operand)
        if role in (WRITE, READ_WRITE, MERGE):
            self.writes.update(units)
        if role == MERGE:
            self.merges.update(units)

    @property
    def all_reads(self) -> set[str]:
        return self.reads.union(self.access.operand.units()) if self.access else self.reads

    @property
    def all_writes(self) -> set[str]:
        base = self.access.operand.reg if self.access and self.access.update else None
        return self.writes.union(base.units) if base else self.writes
