"""The effects of instructions that depend on their operands' values, and so cannot be traits."""

from __future__ import annotations

from gotool.arch.ppc64.branches import IGNORES_CONDITION, IGNORES_COUNT
from gotool.isa.instruction import Access, Effects, Flow
from gotool.obj.addr import memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.isa.instruction import Instruction

_TRAP_IF_EQUAL, _TRAP_IF_LESS_OR_GREATER, _TRAP_IF_BELOW_OR_ABOVE = 0b00100, 0b11000, 0b00011


def effects_of(instruction: Instruction) -> Effects:
    effects = Effects(instruction)
    row = instruction.row
    if adjust := _ADJUSTMENTS.get(row.name):
        adjust(instruction, effects)
    access = effects.access
    if access and access.update and (index := access.operand.index) and index.reg and access.operand.reg:
        access.operand = memory(index.reg, 0, access.operand.reg.operand)  # the second register is the one updated
    return effects


def _branch(instruction: Instruction, effects: Effects) -> None:
    options = instruction["bo"].offset
    if options & IGNORES_CONDITION:
        effects.reads.difference_update(instruction["ba"].units())
    if not options & IGNORES_COUNT:
        effects.reads.add("CTR")
        effects.writes.add("CTR")
    effects.conditional = not (options & IGNORES_CONDITION and options & IGNORES_COUNT)
    if effects.conditional and instruction.row.name == "bc":
        effects.flow = Flow.BRANCH


def _trap(instruction: Instruction, effects: Effects) -> None:
    conditions, first, second = instruction.operands
    unequal = any(conditions.offset & both == both for both in (_TRAP_IF_LESS_OR_GREATER, _TRAP_IF_BELOW_OR_ABOVE))
    if conditions.offset & _TRAP_IF_EQUAL and (unequal or first is second):
        effects.flow = Flow.TRAP
        effects.reads.clear()


def _hint(instruction: Instruction, effects: Effects) -> None:
    """ORing a register with itself or with $0, in place, is a no-op or sets the thread's priority."""
    *sources, destination = instruction.operands
    if all(source is destination or (source.reg is None and not source.offset) for source in sources):
        effects.reads.clear()
        effects.writes.clear()
        effects.sources.clear()
        effects.op = ""


def _move_to_fields(instruction: Instruction, effects: Effects) -> None:
    effects.writes = {f"CR{field}" for field in range(8) if instruction.word >> 19 - field & 1}


def _float_test(instruction: Instruction, effects: Effects) -> None:
    effects.writes.add(f"CR{instruction['bf_number'].offset}")


def _several_registers(instruction: Instruction, effects: Effects) -> None:
    """Words go to or from consecutive registers: up to R31, or for a number of bytes."""
    first = instruction.word >> 21 & 31
    size = 4 * (32 - first) if instruction.row.name.endswith("mw") else instruction["nb"].offset or 32
    assert effects.access
    effects.access.size = size
    (effects.writes if effects.access.loads else effects.reads).update(
        f"R{(first + step) % 32}" for step in range((size + 3) // 4)
    )


def _address_in_registers(instruction: Instruction, effects: Effects) -> None:
    """Go writes these addresses as bare registers. The second is an index, or holds a length."""
    base, second = instruction["ra0"], instruction["rb"]
    index = second if instruction.row.name.endswith("vx") else None
    assert base.reg
    effects.access = Access(memory(base.reg, 0, index), instruction.row.traits)
    effects.sources = [*([] if index else [second]), *([instruction["xt"]] if effects.access.stores else [])]
    effects.reads = {unit for source in effects.sources for unit in source.units()}


_ADJUSTMENTS = {
    **dict.fromkeys(("bc", "bcl", "bclr", "bclrl", "bcctr", "bcctrl"), _branch),
    **dict.fromkeys(("tw", "td", "twi", "tdi"), _trap),
    **dict.fromkeys(("or", "ori"), _hint),
    **dict.fromkeys(("ftdiv", "ftsqrt"), _float_test),
    **dict.fromkeys(("lmw", "stmw", "lswi", "stswi"), _several_registers),
    **dict.fromkeys(("lxvx", "lxvl", "lxvll", "stxvx", "stxvl", "stxvll"), _address_in_registers),
    "mtcrf": _move_to_fields,
}
