"""Draws cases: an instruction from each row of a table, and the state to run it from."""

import random
import re

from emu.differential.target import SLOTS, WINDOW, WINDOW_SIZE
from emu.differential.values import Values

from gotool.isa.fields import Keyword
from gotool.isa.instruction import Access, Instruction
from gotool.obj.addr import BRANCH, CONSTANT, MEMORY, branch

SLOT_SIZE = 64  # a prefixed instruction may not cross such a boundary
INSTRUCTION_OFFSET = 32
_ATTEMPTS = 3000
_FLOATING = re.compile(r"x?v?b?f|[su]cvtf|x[sv]|v.*fp|vc[ft]|vrfi|st?f|d[a-z]+q?\.?$")


class State:
    """Registers and memory. After a case, also how it ended; what a signal left is not compared."""

    def __init__(self, registers, memory, ending=None):
        self.registers = registers
        self.memory = memory
        self.ending = ending


class Case:
    def __init__(self, instruction, effects, slot, start):
        self.instruction = instruction
        self.effects = effects
        self.name = instruction.row.name
        self.slot = slot
        self.address = slot + INSTRUCTION_OFFSET
        self.next = self.address + instruction.size
        #: Where a branch may go: one place on each side of the instruction.
        self.destinations = (self.address - 4, self.address + 12)
        self.start = start


def draw(target, rows, count, seed):
    """`count` cases for each row. A row's cases depend on the seed, but not on the other rows."""
    values, cases = Values(random.Random(seed)), []
    for row in rows:
        rng = random.Random(f"{seed} {row.name} {row.bits} {row.mask}")
        for _ in range(count):
            instruction = _instruction(target, row, rng)
            if instruction is None:
                break
            start = _state(target, values, rng, floating=bool(_FLOATING.match(row.name)))
            case = Case(instruction, target.backend.effects(instruction), SLOTS + SLOT_SIZE * len(cases), start)
            _aim_access(target, case, rng)
            _aim_jump(target, case, rng)
            target.prepare(case, rng)
            cases.append(case)
    return cases


def _instruction(target, row, rng):
    for _ in range(_ATTEMPTS):
        # Sparse and dense bits make extreme constants, and the same register in several places.
        a, b, c = (rng.getrandbits(64) for _ in range(3))
        word = row.bits | rng.choice((a, a, a, a & b, a & b & c, a | b | c)) & ~row.mask & (1 << 8 * row.size) - 1
        for field in row.fields:
            if isinstance(field, Keyword):  # few of its bit patterns may have a meaning
                word = word & ~field.mask | field.bits.insert(rng.choice(list(field.values.values())))
        operands = row.decode(word)
        if operands and "flow" in row.traits:
            operands = tuple(branch(rng.choice((-4, 12))) if each.kind == BRANCH else each for each in operands)
            word = row.encode(operands)
        if operands is None or word is None:
            continue
        instruction = Instruction(row, word, operands)
        effects = target.backend.effects(instruction)
        if _is_runnable(target, effects) and target.accepts(instruction, effects):
            return instruction
    return None


def _is_runnable(target, effects):
    if target.base in effects.all_reads | effects.all_writes:
        return False
    if effects.access:
        base, index = _address_registers(target, effects.access)
        return base != index
    return True


def _state(target, values, rng, floating):
    sizes = {name: -(-size // 8) for name, size in target.registers.items()}
    doublewords = values.doublewords(rng, sum(sizes.values()) + WINDOW_SIZE // 8, floating)
    data = b"".join([doubleword.to_bytes(8, "little") for doubleword in doublewords])
    registers, offset = {}, 0
    for name, size in sizes.items():
        registers[name] = int.from_bytes(data[offset : offset + 8 * size], "little")
        offset += 8 * size
    memory = target.pack(f"{WINDOW_SIZE // 8}Q", *doublewords[offset // 8 :])
    return State(registers | target.control_registers(rng), memory)


def _address_registers(target, access):
    index = access.operand.index if access.update != "post" else None
    return target.register_name(access.operand.reg), target.register_name(index and index.reg)


def _cache_operation(case):
    """Such an instruction moves no data, but may fault on a wild address."""
    places = [operand for operand in case.instruction.operands if operand.kind == MEMORY]
    return Access(places[0], {}) if places and not case.effects.flow else None


def _aim_access(target, case, rng):
    """Points a load or a store into the window, at an address that is usually aligned."""
    access, registers = case.effects.access or _cache_operation(case), case.start.registers
    if not access or not any(_address_registers(target, access)):
        return
    address = WINDOW + 128 + rng.choice((32 * rng.randrange(4), 32 * rng.randrange(4), rng.randrange(128)))
    base, index = _address_registers(target, access)
    if access.update != "post":
        address -= access.operand.offset
    if base and index:
        modifier = access.operand.index
        value = rng.randrange(0 if modifier.suffix == "UXTW" else -5000, 5000)
        garbage = rng.getrandbits(32) << 32 if modifier.suffix.endswith("XTW") else 0
        registers[index] = value % (1 << 64) ^ garbage
        address -= value << modifier.offset
    registers[base or index] = address % (1 << 64)


def _aim_jump(target, case, rng):
    """Points a jump through a register at one of the case's destinations."""
    effects = case.effects
    if effects.flow in ("jump", "call", "return", "branch") and effects.displacement is None:
        offsets = [each.offset for each in case.instruction.operands if each.kind == CONSTANT]
        destination = rng.choice(case.destinations) - (sum(offsets) if case.name == "jirl" else 0)
        for name in effects.reads & case.start.registers.keys():
            if target.registers[name] == 8 and name != "CR":
                case.start.registers[name] = destination
